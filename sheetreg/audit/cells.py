"""Looking round a calculated workbook as an analyst would: values, headers, labels and where data ends."""

import re
from collections.abc import Iterator

import numpy as np

from ..book import Block
from ..book.names import definition
from ..engine.calculation import Calculation
from ..files.numbers import marks_that_read
from ..files.table import is_summary_label
from ..syntax.address import MAX_COLUMN, MAX_ROW, WHOLE_SHEET, Place, Rect
from ..syntax.tree import Call, Name, Node, Omitted, Reference, rewritten, walk
from ..values import NUMBER, Value, Values

SUMMARIES = {
    *("SUM", "AVERAGE", "SUBTOTAL", "AGGREGATE", "MEDIAN", "MIN", "MAX"),
    *("COUNT", "STDEV", "STDEV.S", "STDEV.P", "VAR", "VAR.S", "VAR.P", "SUMPRODUCT"),
}


def is_across(rect: Rect) -> bool:
    return rect.width > rect.height


def along(rect: Rect, steps: int, across: bool | None = None) -> Rect:
    """Moved along a series' own direction."""
    return rect.shifted(0, steps) if (is_across(rect) if across is None else across) else rect.shifted(steps)


def span(rect: Rect, across: bool) -> tuple[int, int]:
    return (rect.left, rect.right) if across else (rect.top, rect.bottom)


def with_span(rect: Rect, first: int, last: int, across: bool) -> Rect:
    return rect._replace(left=first, right=last) if across else rect._replace(top=first, bottom=last)


def cell_of(place: Place, index: int) -> Place:
    return Place(place.sheet, place.rect.first.shifted(*divmod(index, place.rect.width)))


def is_text_number(value: Value) -> bool:
    return isinstance(value, str) and len(value) < 40 and bool(marks_that_read(value))


class Cells:
    def __init__(self, calculation: Calculation) -> None:
        self.calculation, self.book, self.graph = calculation, calculation.book, calculation.graph

    def values(self, place: Place) -> Values:
        return self.calculation.grid(place.sheet).read(place.rect)

    def value(self, place: Place) -> Value:
        """Of the first cell, or None off the sheet."""
        return (
            self.values(Place(place.sheet, place.rect.first)).item() if WHOLE_SHEET.covers(place.rect.first) else None
        )

    def number(self, place: Place) -> float:
        return value if type(value := self.value(place)) is float else np.nan

    def tree(self, block: Block | None) -> Node:
        return Omitted() if block is None or isinstance(block.formula.parsed, Exception) else block.formula.parsed

    def spelled_out(self, block: Block) -> Node:
        """A block's formula with LET's variables, and names that hold calls, written in their places."""

        def inline(node: Node, bound: dict[str, Node], depth: int) -> Node | None:
            if isinstance(node, Call) and node.name == "LET" and node.arguments:
                for name, value in zip(node.arguments[:-1:2], node.arguments[1::2]):
                    if isinstance(name, Name) and len(bound) < 12:
                        bound = bound | {name.name.casefold(): expand(value, bound, depth)}
                return expand(node.arguments[-1], bound, depth)
            if isinstance(node, Name) and node.name.casefold() not in bound and depth < 3:
                meaning = definition(self.book, node, block.place)
                return expand(meaning, {}, depth + 1) if isinstance(meaning, Call) else None
            return bound.get(node.name.casefold()) if isinstance(node, Name) else None

        def expand(node: Node, bound: dict[str, Node], depth: int) -> Node:
            return rewritten(node, lambda part: inline(part, bound, depth))

        tree = self.tree(block)
        return expand(tree, {}, 0) if any(type(node) is Name for node in walk(tree)) else tree

    def evaluated(self, node: Node, place: Place, array: bool = False) -> Values:
        """Part of a formula, over some of its cells. Blank where it cannot be calculated."""
        outcome = self.calculation.outcome(node, place, array, part=node)
        return Values.filled((1, 1)) if outcome.refused else outcome.values

    def place_of(self, node: Node, cell: Place) -> Place | None:
        if isinstance(node, Reference) and not node.sheet:
            return Place(cell.sheet, node.at(*cell.rect[:2]))
        return self.calculation.place_of(node, cell)

    def swept(self, node: Node, cells: Place) -> Place | None:
        """All that a reference or a name points to from some cells."""
        first = self.place_of(node, cells)
        last = first if cells.rect.size == 1 else self.place_of(node, cell_of(cells, cells.rect.size - 1))
        return first and last and Place(first.sheet, first.rect.hull(last.rect))

    def clipped(self, place: Place) -> Place:
        """A whole column or row, as far as its sheet is used."""
        if place.rect.bottom < MAX_ROW and place.rect.right < MAX_COLUMN:
            return place
        used = self.calculation.grid(place.sheet).used(place.rect) or place.rect.first
        return Place(place.sheet, used.hull(place.rect.first))

    def calls(self, block: Block | None) -> set[str]:
        return {node.name for node in walk(self.tree(block)) if type(node) is Call}

    def readers(self, place: Place) -> list[Block]:
        return list(dict.fromkeys(block for block, _ in self.graph.readers_of(place)))

    def _texts(self, cell: Place, down: int, across: int, reach: int) -> Iterator[str]:
        for step in range(reach):
            value = self.value(Place(cell.sheet, cell.rect.first.shifted(down * step, across * step)))
            if isinstance(value, str) and value.strip() and not is_text_number(value):
                yield " ".join(value.split())

    def headers(self, place: Place) -> list[str]:
        """The texts before a series, nearest first."""
        across = is_across(place.rect)
        first, _ = span(self.extent(place), across)
        start = Place(place.sheet, with_span(place.rect.first, first, first, across))
        return list(self._texts(start, -(not across), -across, 6))

    def label(self, cell: Place) -> str:
        """The texts to the left of a cell and above it."""
        left, above = (Place(cell.sheet, cell.rect.first.shifted(*step)) for step in ((0, -1), (-1, 0)))
        return " / ".join([*list(self._texts(left, 0, -1, 4))[:1], *list(self._texts(above, -1, 0, 3))[:1]])

    def says(self, cell: Place, pattern: str) -> bool:
        return bool(re.search(pattern, self.label(cell), re.IGNORECASE))

    def summarises(self, cell: Place, across: bool) -> bool:
        """Whether a cell adds up or averages the cells before it in its own column or row."""
        block, position = self.book.block_at(cell), span(cell.rect, across)[0]
        if block is None or not self.calls(block) & SUMMARIES:
            return False
        for sheet, reference in self.graph.reads(block).sources:
            rect = reference.at(*cell.rect[:2])
            same_line = sheet == cell.sheet and span(rect, not across) == span(cell.rect, not across)
            if same_line and rect.size > 2 and not span(rect, across)[0] <= position <= span(rect, across)[1]:
                # A moving average sums its neighbours too, but as a block along the series.
                return (block.rect.width if across else block.rect.height) == 1
        return False

    def is_summary(self, cell: Place, across: bool) -> bool:
        before = self._texts(cell, -across, -(not across), 8)
        return self.summarises(cell, across) or any(map(is_summary_label, before))

    def extent(self, place: Place) -> Rect:
        """The run of data that a series lies in: from its first number, as far as numbers go on either way."""
        across = is_across(place.rect)
        line = with_span(place.rect.first, 1, MAX_COLUMN if across else MAX_ROW, across)
        used = self.calculation.grid(place.sheet).used(line) or place.rect.first
        start = span(used, across)[0]
        numeric = self.calculation.grid(place.sheet).raw(used)[1].ravel() == NUMBER
        low, high = (position - start for position in span(place.rect, across))
        if not (inside := np.flatnonzero(numeric[max(low, 0) : max(high + 1, 0)]) + max(low, 0)).size:
            return place.rect

        def at(index: int) -> Place:
            return Place(place.sheet, with_span(line, start + index, start + index, across))

        gaps = np.concatenate([[-1], np.flatnonzero(~numeric), [len(numeric)]])
        first, last = int(gaps[gaps < inside[0]][-1]) + 1, int(gaps[gaps > inside[-1]][0]) - 1
        near = sorted(
            {
                *range(max(first + 2, int(inside[-1]) - 3), min(last, int(inside[-1]) + 30) + 1),
                *range(max(first + 2, last - 8), last + 1),
            }
        )
        last = next((index - 1 for index in near if self.is_summary(at(index), across)), last)
        return with_span(line, start + first, start + last, across)
