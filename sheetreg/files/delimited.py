"""A text file as rows of cells."""

import csv
import io
import re
import sys
from typing import NamedTuple

from .. import limits
from ..errors import InputError
from ..values import Value
from .xlsx import read_bytes


class Rows(NamedTuple):
    name: str
    """Of the file, and of the sheet if there is one."""
    cells: list[list[Value]]
    delimiter: str = ""
    totals: tuple[tuple[int, int], ...] = ()
    """The row and column of each formula that sums up the cells above it."""


def read_delimited(path: str) -> Rows:
    """`-` is standard input."""
    from charset_normalizer import from_bytes
    from clevercsv import Detector

    name = "standard input" if path == "-" else path
    data = sys.stdin.buffer.read(limits.PART_BYTES + 1) if path == "-" else read_bytes(path, limits.PART_BYTES)
    if len(data) > limits.PART_BYTES:
        raise InputError(f"{name}: it is longer than the limit of {limits.PART_BYTES:,} bytes")
    readings = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, language_threshold=2)
    # Nearly any bytes read as Windows-1252, so it comes last however plausible it looks.
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    text = str(decoded or "").replace("\r\n", "\n").replace("\r", "\n")
    if decoded is None or "\0" in text:
        raise InputError(
            f"{name}: it is not text in UTF-8, UTF-16 or Windows-1252; is it a workbook under another name?"
        )
    if not text.strip():
        raise InputError(f"{name}: the file is empty")
    if declared := re.match(r'"?sep=(.)"?[,;\t]*(?=\n)', text, re.IGNORECASE):
        delimiter, text = declared[1], text[declared.end() :]
    else:
        dialect = Detector().detect(text[: text.rfind("\n", 0, 5000)] if len(text) > 5000 else text, [",", ";", "\t"])
        delimiter = (dialect and dialect.delimiter) or ","
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        return Rows(name, list(reader), delimiter)  # type: ignore[arg-type]
    except csv.Error as failure:
        raise InputError(f"{name}, line {reader.line_num}: {failure}; is a quote left open?") from None
