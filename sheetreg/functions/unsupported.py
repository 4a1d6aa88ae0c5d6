"""Why a function that is not in the registry has no value here."""

LOST = "LOST_IN_CONVERSION"
"""Stands for a part of a formula that LibreOffice could not read from another format."""

_VOLATILE = {"RAND", "RANDBETWEEN", "RANDARRAY", "NOW", "TODAY", "INFO"}
_OUTSIDE = {"WEBSERVICE", "RTD", "STOCKHISTORY", "IMAGE", "GETPIVOTDATA", "PY", "CALL", "DDE"}


def never_reproducible(name: str) -> bool:
    """No engine can get this function's value from the cells."""
    return name in _VOLATILE | _OUTSIDE | {"TABLE", "CELL"} or name.startswith(("CUBE", "FORECAST.ETS", "__XLUDF"))


def why_unsupported(name: str) -> str:
    if name in _VOLATILE:
        return f"{name} is volatile: it changes at every calculation"
    if name in _OUTSIDE or name.startswith("CUBE"):
        return f"{name} takes its value from outside the cells"
    if name.startswith("FORECAST.ETS"):
        return f"{name} uses a method that Excel does not publish"
    if name.endswith("DUMMYFUNCTION"):
        return "it stands for a function that only Google Sheets has (DUMMYFUNCTION)"
    if name == LOST:
        return "LibreOffice could not read all of its formula; save the file as .xlsx in the program that made it"
    if name == "CELL":
        return "CELL depends on more than the values in the cells"
    if name == "TABLE":
        return "it is a what-if data table (TABLE)"
    return f"{name} is not supported: it is a macro, an add-in, or not on the list of `sheetreg functions`"
