"""Open and recalculate workbooks with another engine, in a process of its own, and print one cell.

python benchmarks/peers.py ENGINE ROW COLUMN BOOK...
"""

import sys


def formualizer(path, row, column):
    import formualizer

    book = formualizer.load_workbook(path)
    book.evaluate_all()
    return book.get_value(book.sheet_names[0], row, column)


def ironcalc(path, row, column):
    import ironcalc

    book = ironcalc.load_from_xlsx(path, "en", "UTC", "en")
    book.evaluate()
    return book.get_cell_value(0, row, column)


def cellrune(path, row, column):
    import cellrune

    book = cellrune.Workbook.open_path(path)
    book.calculate()
    address = _letters(column) + str(row)
    return book.read_range("S1", address, address)["cells"][0]["calculated"]["value"]["value"]


def libreoffice(path, row, column):
    """It recalculates and writes the first sheet as text, which is its quickest way to show a result."""
    import csv
    import subprocess
    import tempfile
    from pathlib import Path

    profile = Path(path).with_name("profile")  # kept from run to run, since making one takes a second
    (profile / "user").mkdir(parents=True, exist_ok=True)
    (profile / "user" / "registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry">'
        '<item oor:path="/org.openoffice.Office.Calc/Formula/Load">'
        '<prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>'
    )
    with tempfile.TemporaryDirectory() as folder:
        unformatted = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,false,false"
        options = f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", unformatted
        subprocess.run(["soffice", *options, "--outdir", folder, path], capture_output=True, check=True)
        return next(csv.reader([next(Path(folder).iterdir()).read_text().splitlines()[row - 1]]))[column - 1]


def formulas(path, row, column):
    import formulas

    results = formulas.ExcelModel().loads(path).finish().calculate()
    return next(value.value[0, 0] for key, value in results.items() if key.endswith(f"]S1'!{_letters(column)}{row}"))


def _letters(column):
    return (_letters((column - 1) // 26) if column > 26 else "") + chr(65 + (column - 1) % 26)


if __name__ == "__main__":
    engine, row, column, *paths = sys.argv[1:]
    for path in paths:
        try:
            print(globals()[engine](path, int(row), int(column)))
        except BaseException as failure:  # a panic in Rust is no Exception
            print(f"failed: {failure!r:.100}")
