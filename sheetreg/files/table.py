"""Picking columns of numbers from rows of cells: below any title, and above any totals."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import compress, islice
from typing import NamedTuple

import numpy as np

from ..errors import InputError, UnknownName
from ..syntax.address import Rect, column_letters, column_number
from ..values import Array, Value
from ..values.coerce import text_of
from .delimited import Rows
from .numbers import Spelling, is_missing, is_numeric, marks_that_read, read_numbers

_HEADER_ROWS = 200
_SUMMARY_WORD = (
    r"(?:grand |sub-? ?|overall )?(?:totals?|totale|totaal|sums?|summe|suma|somme|soma|gesamt(?:summe)?|insgesamt"
    r"|итого|всего"
    r"|сумма|合计|合計|总计|mean|average|avg|mittelwert|durchschnitt|media|média|moyenne|promedio|среднее|σ)"
)


def is_summary_label(text: str) -> bool:
    """Whether a row's label says that it holds totals or means."""
    return bool(re.fullmatch(rf"\W*{_SUMMARY_WORD}(?: general| général)?\s*(?:\(.*\))?\W*", text.strip().lower()))


class Column(NamedTuple):
    header: str
    rows: Sequence[int]
    """The number that the user sees beside each cell."""
    cells: list[Value]
    rect: Rect


class Table(NamedTuple):
    name: str
    headers: list[str]
    numbers: list[Array]
    """For each column, the rows in which all are numbers."""
    are_dates: list[bool]
    rows: Array
    label_header: str | None
    labels: list[Value] | None
    dropped: list[tuple[int, str]]
    first_cells: list[Rect]


def _key(text: Value) -> str:
    return " ".join(unicodedata.normalize("NFKC", text_of(text)).casefold().replace("_", " ").split())


def _is_blank(cell: Value) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


class Picker:
    """Finds the header row from the columns that are asked for: by header, by letter, or as a range."""

    def __init__(self, source: Rows, wanted: Sequence[str]) -> None:
        self._source, self._cells = source, source.cells
        keys = {_key(name) for name in wanted}
        top = self._cells[:_HEADER_ROWS]
        words = {key for key in keys if len(key) > 1}  # a letter beside numbers is a row's label, and no header
        matches = [
            (
                len((words if any(map(is_numeric, row)) else keys) & set(map(_key, row))),
                sum(not _is_blank(cell) for cell in row),
            )
            for row in top
        ]
        best = max(matches, default=(0, 0))
        self.found_headers = best[0]
        self.start = matches.index(best) + 1 if best[0] else self._first_numeric_row()
        above = (index for index in range(self.start)[::-1] if matches[index][1])
        self.header_row = next((index for index in above if matches[index][1] > 1 or best[0]), None)
        self.headers = [] if self.header_row is None else [" ".join(text_of(c).split()) for c in top[self.header_row]]

    def _first_numeric_row(self) -> int:
        counts = [sum(map(is_numeric, row)) for row in self._cells[:_HEADER_ROWS]]
        return next(
            (index for index, count in enumerate(counts) if count >= min(2, max(counts)) > 0), 1 if counts else 0
        )

    def column(self, name: str) -> Column:
        where = self._source.name
        found = [index for index, header in enumerate(self.headers) if header == name.strip()]
        found = found or [index for index, header in enumerate(self.headers) if header and _key(header) == _key(name)]
        if len(found) > 1:
            letters = " and ".join(column_letters(index + 1) for index in found)
            raise InputError(f"{where}: columns {letters} are both headed {name!r}; pick one by its letter")
        if found:
            return self.at(found[0])
        if lettered := re.fullmatch(r"\$?([A-Za-z]{1,3})(?::\$?\1)?", name.strip()):
            if (index := column_number(lettered[1]) - 1) < max(map(len, self._cells[:_HEADER_ROWS]), default=0):
                return self.at(index)
        with suppress(ValueError):
            if 1 in ((rect := Rect.parse(name.strip())).height, rect.width) and rect.size > 1:
                return self._range(rect)
        if not any(self.headers):
            raise InputError(
                f"{where}: there is no header row with a column {name!r}; pick columns by letter, as in --x A"
            )
        raise UnknownName.among("column", name, filter(None, self.headers), where)

    def require_even_rows(self, matters: Callable[[list[Value]], bool]) -> None:
        """A delimiter inside an unquoted cell, as in 1,200, would shift the cells after it."""
        source, width = self._source, len(self.headers)
        if source.delimiter and width and max(map(len, self._cells)) > width:
            for number, row in enumerate(self._cells[self.start :], self.start + 1):
                if not all(map(_is_blank, row[width:])) and matters(row):
                    raise InputError(
                        f"{source.name}, row {number}: it has {len(row)} cells and the header has {width}; "
                        f"put quotes round a cell that holds {source.delimiter!r}"
                    )

    def at(self, index: int) -> Column:
        header = self.headers[index] if index < len(self.headers) else ""
        cells = [row[index] if index < len(row) else None for row in islice(self._cells, self.start, None)]
        rect = Rect(self.start + 1, index + 1, len(self._cells), index + 1)
        return Column(header or f"column {column_letters(index + 1)}", range(rect.top, rect.bottom + 1), cells, rect)

    def _range(self, rect: Rect) -> Column:
        def cell(row: int, column: int) -> Value:
            inside = 1 <= row <= len(self._cells) and 1 <= column <= len(self._cells[row - 1])
            return self._cells[row - 1][column - 1] if inside else None

        across = rect.height == 1
        before = cell(rect.top, rect.left - 1) if across else cell(rect.top - 1, rect.left)
        if not is_numeric(first := cell(rect.top, rect.left)) and not is_missing(first):
            before, rect = (first, rect._replace(left=rect.left + 1) if across else rect._replace(top=rect.top + 1))
        header = before.strip() if isinstance(before, str) and not is_numeric(before) else ""
        numbers = range(rect.left, rect.right + 1) if across else range(rect.top, rect.bottom + 1)
        return Column(header or str(rect), numbers, [cell(*at) for at in rect.cells()], rect)


def read_table(source: Rows, wanted: Sequence[str], label: str | None = None, spelling: Spelling = Spelling()) -> Table:
    picker = Picker(source, [*wanted, *([label] if label else [])])
    columns = [picker.column(name) for name in wanted]
    if len({column.rect for column in columns}) < len(columns):
        raise InputError(f"{source.name}: the same column is picked twice")
    labels = picker.column(label) if label else _leading_column(picker, columns)
    if (
        len(lengths := [len(column.cells) for column in (*columns, *([labels] if labels else []))])
        and len(set(lengths)) > 1
    ):
        raise InputError(f"{source.name}: the columns are of different lengths: {' and '.join(map(str, lengths))}")
    picker.require_even_rows(lambda row: any(map(is_numeric, row)))
    spelling = spelling._replace(points_may_group=_points_may_group(source, picker.start))

    read = [read_numbers(c.cells, c.rows, f"{source.name}, column {c.header!r}", spelling) for c in columns]
    for column, (values, unreadable, _) in zip(columns, read):
        if len(unreadable) > np.count_nonzero(~np.isnan(values)):
            example = f"{column.cells[unreadable[0]]!r:.40} in row {column.rows[unreadable[0]]}"
            raise InputError(f"{source.name}, column {column.header!r}: most of it is not numbers, such as {example}")
    matrix = np.array([numbers.values for numbers in read])
    kept, rows = ~np.isnan(matrix).any(0), columns[0].rows
    lines = source.cells[rows[0] - 1 : rows[-1]] if columns[0].rect.width == 1 and rows else []
    reasons = {index: _why_dropped(columns, matrix, index, lines) for index in np.flatnonzero(~kept).tolist()}
    fitted = {column.rect.left for column in columns if column.rect.width == 1}
    summed = [rows.index(row) for row, column in source.totals if row in rows and column in fitted]
    for index in (*summed, *_summary_rows(matrix, kept, lines)):
        kept[index], reasons[index] = False, "it is a row of totals or means"
    return Table(
        source.name,
        [column.header for column in columns],
        list(matrix[:, kept]),
        [numbers.are_dates for numbers in read],
        np.flatnonzero(kept) + (rows[0] if rows else 0),
        labels and labels.header,
        labels and [cell.strip() if isinstance(cell, str) else cell for cell in compress(labels.cells, kept.tolist())],
        [(rows[index], reason) for index, reason in sorted(reasons.items()) if reason],
        [
            column.rect.first.shifted(*((int(kept.argmax()), 0) if column.rect.width == 1 and kept.any() else (0, 0)))
            for column in columns
        ],
    )


def _leading_column(picker: Picker, columns: list[Column]) -> Column | None:
    """A table's first column names its rows, unless it is one of the variables."""
    first = next((index for index, header in enumerate(picker.headers) if header), None)
    if first is None or any(c.rect.left == first + 1 or c.rect.top != picker.start + 1 for c in columns):
        return None
    return leading if len((leading := picker.at(first)).cells) == len(columns[0].cells) else None


def _points_may_group(source: Rows, start: int) -> bool:
    sample = (
        cell for row in source.cells[start : start + 100] for cell in row if isinstance(cell, str) and len(cell) < 60
    )
    evidence = {mark for found in map(marks_that_read, sample) if len(found) == 1 for mark in found}
    return "comma" in evidence or (source.delimiter == ";" and not evidence)


def _why_dropped(columns: list[Column], matrix: Array, index: int, lines: list[list[Value]]) -> str:
    """Empty for an empty row, which is not worth a word."""
    if lines and (index >= len(lines) or all(map(_is_blank, lines[index]))):
        return ""
    failed = ((c.header, c.cells[index]) for c, values in zip(columns, matrix) if np.isnan(values[index]))
    return " and ".join(
        f"{header} is {'blank' if _is_blank(cell) else repr(str(cell))[:40]}" for header, cell in failed
    )


def _summary_rows(matrix: Array, kept: Array, lines: list[list[Value]]) -> list[int]:
    """Rows that say they are totals or means, and a last row that adds up the others whatever it says."""
    rows = np.flatnonzero(kept)
    labelled = [
        index
        for index in (rows if len(rows) < 5000 else rows[-20:]).tolist()
        if index < len(lines)
        and any(isinstance(c, str) and c[:1] not in "0123456789" and is_summary_label(c) for c in lines[index])
    ]
    rest = rows[~np.isin(rows, labelled)]
    if len(rest) > 3:
        above = matrix[:, rest[:-1]]
        close = np.abs(above.sum(1) - matrix[:, rest[-1]]) <= 1e-9 * np.abs(above).sum(1)
        if close.all():
            labelled.append(int(rest[-1]))
    return labelled
