"""The whole process of `sheetreg check`, against each peer's opening and recalculating."""

import json
import sys
from math import isclose
from pathlib import Path

import openpyxl
from timing import SHEETREG, duration, process, table
from workloads import across, deviations, forecasts, growing, ledger, rolling, write

from sheetreg.files.libreoffice import convert

PEERS = ("formualizer", "ironcalc", "cellrune", "libreoffice")
RUNNER = Path(__file__).with_name("peers.py")
PATIENCE = 10
"""Seconds. A peer that needs more is stopped."""


def by_libreoffice(path):
    path.write_bytes(convert(path.read_bytes(), str(path)))


def by_openpyxl(path):
    openpyxl.load_workbook(path).save(path)


# The title, the layout, how it is written, and what saves it again.
WORKBOOKS = [
    ("Deviations, 120,000 rows", lambda: deviations(120_000), {}, None),
    ("The same, shared formulas", lambda: deviations(120_000), {"shared": True}, None),
    ("Rolling, 60,000 rows", lambda: rolling(60_000), {}, None),
    ("FORECAST, 16,000 rows", lambda: forecasts(16_000), {}, None),
    ("Ledger, 80,000 rows", lambda: ledger(80_000), {}, None),
    ("Styles, blanks and errors, 100,000 rows", lambda: deviations(100_000, True, True), {"styled": True}, None),
    ("Filled across, 16,000 columns", lambda: across(16_000), {}, None),
    ("Growing windows, 20,000 rows", lambda: growing(20_000), {}, None),
    ("100 sheets of 1,000 rows", lambda: deviations(1000), {"sheets": 100}, None),
    ("Saved by LibreOffice, 70,000 rows", lambda: deviations(70_000), {}, by_libreoffice),
    ("Saved by openpyxl, 70,000 rows", lambda: deviations(70_000), {}, by_openpyxl),
    ("Deviations, 200 rows", lambda: deviations(200), {}, None),
]


def checked(path, has_values=True):
    measured = process([SHEETREG, "check", path, "--format", "json"])
    (report,) = json.loads(measured.output)["workbooks"]
    assert report["formulas"] == report["agree" if has_values else "unsaved"] > 0, report
    return measured


def is_right(measured, value):
    try:
        return isclose(float(measured.output), value, rel_tol=1e-6)
    except ValueError:
        return False


def compare(folder):
    def rows():
        for title, layout, options, save_again in WORKBOOKS:
            row, column, value = write(path := folder / "book.xlsx", layout(), **options)
            if save_again:
                save_again(path)
            ours = checked(path, save_again is not by_openpyxl)
            names = (*PEERS, "formulas") if path.stat().st_size < 100_000 else PEERS
            runs = {name: process([sys.executable, RUNNER, name, row, column, path], limit=PATIENCE) for name in names}
            right = {name: run for name, run in runs.items() if is_right(run, value)}
            cells = [
                duration(run.seconds) if name in right else "no right result" if run.finished else f"over {PATIENCE} s"
                for name, run in runs.items()
            ]
            best = min((run.seconds for run in right.values()), default=PATIENCE)
            ratio = f"{'' if right else 'over '}{best / ours.seconds:.1f}×"
            memory = f"{ours.megabytes:.0f} / {runs['formualizer'].megabytes:.0f}"
            yield title, duration(ours.seconds), *(*cells, "")[:5], ratio, memory

    table(("Workbook", "sheetreg", *PEERS, "formulas", "Ratio", "MB, ours / formualizer"), rows())


def scale(folder):
    def rows():
        for layout in (deviations, rolling, forecasts, ledger):
            runs = []
            for size in (30_000, 300_000):
                write(folder / "book.xlsx", layout(size))
                runs.append(checked(folder / "book.xlsx"))
            yield layout.__name__, *(f"{duration(run.seconds)}, {run.megabytes:.0f} MB" for run in runs)

    table(("Workbook", "30,000 rows", "300,000 rows"), rows())


def real(folder):
    """The results are not verified here: score.py does that."""
    paths = sorted(folder.glob("*.xls[xm]"))
    ours = process([SHEETREG, "check", *paths])
    theirs = process([sys.executable, RUNNER, "formualizer", 1, 1, *paths])
    times = duration(ours.seconds), duration(theirs.seconds), f"{theirs.seconds / ours.seconds:.2f}×"
    table(("In one process", "sheetreg", "formualizer", "Ratio"), [(f"{len(paths)} real workbooks", *times)])
