"""What the cells of a sheet's XML mean: their values, and their formulas gathered into blocks."""

import re
from collections.abc import Iterator
from datetime import datetime, time
from itertools import islice
from typing import TypeVar

import numpy as np
from fastnumbers import try_array

from .. import limits
from ..book import UNSAVED, Block, Book, Grid, Sheet
from ..book.blocks import rectangles
from ..stats.floats import keep_memory_warm
from ..syntax.address import MAX_COLUMN, MAX_ROW, Rect
from ..syntax.formula import Formula
from ..values import BLANK, LOGICAL, NUMBER, TAG_OF, TEXT, Array, CellError
from ..values.dates import serial_of
from .rows import RawCells, SheetStream, parse_cells
from .scanner import scan_cells

_TYPES = ("n", "s", "str", "inlineStr", "b", "e", "d")
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")
_ERROR_TAGS = {error.value: tag for error, tag in TAG_OF.items()}
_NONE = -1
_Item = TypeVar("_Item")


def unescaped(texts: list[str]) -> list[str]:
    """Undo `_x000D_`, a file's way to spell what XML cannot hold."""
    if not _ESCAPE.search("".join(texts)):
        return texts
    plain = (_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) for text in texts)
    return [text.encode("utf-16", "surrogatepass").decode("utf-16", "replace") for text in plain]


def _one_ahead(items: Iterator[_Item]) -> Iterator[_Item]:
    """From the third item on, the next is made in a thread. Inflating and scanning let go of the GIL."""
    yield from islice(items, 2)
    if (item := next(items, None)) is not None:
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(1) as pool:
            while item is not None:
                upcoming = pool.submit(next, items, None)
                yield item
                item = upcoming.result()


def raw_chunks(stream: SheetStream) -> Iterator[tuple[bytes, RawCells]]:
    last_row = 0
    for chunk, cells in _one_ahead((chunk, scan_cells(chunk)) for chunk in stream):
        if cells is None:
            sheet = stream.parse(chunk)
            cells = parse_cells(sheet, last_row)
            for row in sheet.iterfind("{*}sheetData/{*}row"):
                last_row = int(row.get("r") or last_row + 1)
        elif len(cells.rows):
            last_row = int(cells.rows[-1])
        yield chunk, cells


class Formulas:
    """The distinct formulas of a workbook, each with a number."""

    def __init__(self) -> None:
        self.by_number: list[Formula] = []
        self._numbers: dict[Formula, int] = {}
        self._latest: dict[int, int] = {}

    def number(self, text: str, row: int, column: int) -> int:
        # A column's formula tends to come again after a gap, and that is quicker to test than to look up.
        if (number := self._latest.get(column)) is None or self.by_number[number].text_at(row, column) != text:
            formula = Formula(text, row, column)
            if (number := self._numbers.setdefault(formula, len(self.by_number))) == len(self.by_number):
                self.by_number.append(formula)
            self._latest[column] = number
        return number

    def numbers(self, texts: list[str], rows: Array, columns: Array, down: bool) -> Array:
        """For cells in column or row order. The cells after a formula are compared with its filled copies."""
        numbers = np.empty(len(texts), np.int32)
        row_list, column_list, start = rows.tolist(), columns.tolist(), 0
        neighbours = (np.diff(rows) == down) & (np.diff(columns) == (not down))
        for end in [*(np.flatnonzero(~neighbours) + 1).tolist(), len(texts)]:
            step = 2048  # a run is tried whole at first, and gingerly once it has turned out to be mixed
            while start < end:
                row, column = row_list[start], column_list[start]
                number, stop = self.number(texts[start], row, column), start + 1
                formula = self.by_number[number]
                more = stop < end and texts[stop] == formula.text_at(row_list[stop], column_list[stop])
                while more and stop < end:
                    ahead, row, column = (texts[stop : min(stop + step, end)], row_list[stop], column_list[stop])
                    run = (
                        range(row, row + (len(ahead) if down else 1)),
                        range(column, column + (1 if down else len(ahead))),
                    )
                    stop += (count := formula.copies_among(ahead, *run))
                    more, step = count == len(ahead), min(step * 4, 2048) if count == len(ahead) else 16
                numbers[start:stop], start = number, stop
        return numbers


class SheetReader:
    def __init__(self, book: Book, name: str, shared_strings: int, formulas: Formulas) -> None:
        self._book, self._name, self._shared_strings, self._formulas = book, name, shared_strings, formulas
        self._chunks: list[tuple[Array, ...]] = []
        self._shared: dict[int, int] = {}
        self._arrays: list[Block] = []

    def read(self, stream: SheetStream) -> Sheet:
        count = 0
        keep_memory_warm()
        for _, cells in raw_chunks(stream):
            if len(cells.rows):
                self._take(cells)
                if (count := count + len(self._chunks[-1][0])) > limits.CELLS:
                    raise ValueError(f"it has more than the limit of {limits.CELLS:,} cells")
        if not count:
            return Sheet(self._name, Grid(self._book.strings), [])
        rows, columns, num, tag, numbers = map(np.concatenate, zip(*self._chunks))
        self._chunks.clear()
        saved = Grid.of_cells(self._book.strings, rows, columns, num, tag)
        for block in self._arrays:
            _, tags = saved.views(block.rect)
            tags[tags == BLANK] = UNSAVED
        sheet = Sheet(self._name, saved, self._filled_blocks(rows, columns, numbers) + self._arrays)
        sheet.filtered = stream.without_rows().find("{*}autoFilter/{*}filterColumn") is not None
        return sheet

    def _take(self, cells: RawCells) -> None:
        if cells.rows.min() < 1 or cells.rows.max() > MAX_ROW or cells.columns.max() > MAX_COLUMN:
            raise ValueError("a cell lies outside the sheet")
        num, tag = self._values(cells)
        numbers = np.full(len(num), _NONE, np.int32)
        if len(cells.with_formula):
            numbers[cells.with_formula] = self._formula_numbers(cells)
            tag[(numbers != _NONE) & (tag == BLANK)] = UNSAVED
        chunk = cells.rows.astype(np.int32), cells.columns.astype(np.int32), num, tag, numbers
        kept = tag != BLANK
        self._chunks.append(chunk if kept.all() else tuple(array[kept] for array in chunk))

    def _values(self, cells: RawCells) -> tuple[Array, Array]:
        kinds = [attributes.get("t", "n") for attributes in cells.attributes]
        if unknown := set(kinds) - set(_TYPES):
            raise ValueError(f"a cell has the unknown type {unknown.pop()!r}")
        kind_of = np.array([_TYPES.index(kind) for kind in kinds], np.uint8)[cells.attributes_of]
        num, tag = np.zeros(len(kind_of)), np.full(len(kind_of), BLANK, np.uint8)
        for kind in set(kinds):
            here = np.flatnonzero((kind_of == _TYPES.index(kind)) & cells.has_value)
            texts = cells.values(here)
            if kind in ("str", "inlineStr"):
                num[here], tag[here] = self._book.strings.add(unescaped(texts)), TEXT
            elif kind == "e":
                tag[here] = [_ERROR_TAGS.get(text, TAG_OF[CellError.UNKNOWN] if text else BLANK) for text in texts]
            elif texts:
                parsed = self._numbers(kind, texts)
                if not np.isfinite(parsed).all() or kind == "s":
                    bad = ~np.isfinite(parsed) | ((kind == "s") & ((parsed < 0) | (parsed >= self._shared_strings)))
                    # A script may have put anything in a formula's cell. It then counts as not saved.
                    for index in np.flatnonzero(bad & ~np.isin(here, cells.with_formula)).tolist():
                        if texts[index].strip():
                            cell = Rect.cell(cells.rows.item(here[index]), cells.columns.item(here[index]))
                            what = "the number of a shared string" if kind == "s" else "a value of its type"
                            raise ValueError(f"{cell} holds {texts[index]!r:.40}, which is not {what}")
                    here, parsed = here[~bad], parsed[~bad]
                num[here], tag[here] = parsed, {"s": TEXT, "b": LOGICAL}.get(kind, NUMBER)
        return num, tag

    def _numbers(self, kind: str, texts: list[str]) -> Array:
        if kind == "d":
            moments = [(datetime if "-" in text[:5] else time).fromisoformat(text) if text else None for text in texts]
            return np.array([None if m is None else serial_of(m, self._book.date1904) for m in moments], float)
        if kind == "b":
            return np.array(
                [{"1": 1, "true": 1, "0": 0, "false": 0}.get(text.strip().lower()) for text in texts], float
            )
        return try_array(texts, on_fail=np.nan)

    def _formula_numbers(self, cells: RawCells) -> Array:
        """Each formula's number. A shared one is -2 - its index, since its text may come later."""
        rows, columns = cells.rows[cells.with_formula], cells.columns[cells.with_formula]
        numbers = np.full(len(rows), _NONE, np.int32)
        if len(written := np.flatnonzero(cells.has_text)):
            down = bool(rows[-1] - rows[0] >= np.count_nonzero(np.bincount(columns)) - 1)
            if down:
                written = written[np.argsort(columns[written].astype(np.int16), kind="stable")]
            texts = unescaped(cells.formulas(written))
            numbers[written] = self._formulas.numbers(texts, rows[written], columns[written], down)

        kinds = [attributes.get("t") for attributes in cells.formula_attributes]
        if "shared" in kinds:
            indices = [
                int(a.get("si", "-1")) if kind == "shared" else -1 for a, kind in zip(cells.formula_attributes, kinds)
            ]
            shared = np.array(indices, np.int32)[cells.formula_attributes_of]
            masters = np.flatnonzero((shared >= 0) & cells.has_text)
            self._shared.update(zip(shared[masters].tolist(), numbers[masters].tolist()))
            numbers = np.where((shared >= 0) & ~cells.has_text, -2 - shared, numbers)
        if "array" in kinds or "dataTable" in kinds:
            is_array = np.array([kind in ("array", "dataTable") for kind in kinds])[cells.formula_attributes_of]
            for index in np.flatnonzero(is_array).tolist():
                self._add_array(cells, index, int(numbers[index]))
            numbers[is_array] = _NONE
        return numbers

    def _add_array(self, cells: RawCells, index: int, number: int) -> None:
        attributes, cell = (cells.formula_attributes[cells.formula_attributes_of[index]], cells.with_formula[index])
        anchor = Rect.cell(cells.rows.item(cell), cells.columns.item(cell))
        rect = Rect.parse(ref).hull(anchor) if (ref := attributes.get("ref")) else anchor
        if attributes.get("t") == "dataTable":
            formula = Formula(f"TABLE({attributes.get('r1', '')},{attributes.get('r2', '')})", rect.top, rect.left)
        else:
            formula = self._formulas.by_number[number] if number >= 0 else Formula("")
        spills = cells.attributes[cells.attributes_of[cell]].get("cm") is not None
        self._arrays.append(Block(self._name, rect, formula, "spill" if spills else "array"))

    def _filled_blocks(self, rows: Array, columns: Array, numbers: Array) -> list[Block]:
        if len(followers := np.flatnonzero(numbers < _NONE)):
            indices, masters = np.array(sorted({**self._shared, 2**31: 0}.items())).T
            wanted = -2 - numbers[followers]
            places = np.searchsorted(indices, wanted)
            numbers[followers] = np.where(indices[places] == wanted, masters[places], self._formulas.number("", 1, 1))
        for block in self._arrays:
            if block.rect.size > 1 and len(self._arrays) * len(rows) < 1e8:
                top, left, bottom, right = block.rect
                numbers[(rows >= top) & (rows <= bottom) & (columns >= left) & (columns <= right)] = _NONE
        kept = numbers != _NONE
        found = rectangles(rows[kept], columns[kept], numbers[kept])
        return [Block(self._name, rect, self._formulas.by_number[number]) for rect, number in found]
