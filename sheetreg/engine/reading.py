"""Reading a batch's rectangles from the sheets, and what one evaluation learns on the way."""

from collections.abc import Mapping
from typing import NamedTuple, Protocol

import numpy as np

from ..book import PENDING, UNKNOWN, Book, Grid
from ..functions import Function
from ..functions.context import Area, Diverges, Windows, allow, groups, same
from ..syntax.address import MAX_COLUMN, MAX_ROW, Place, Rect
from ..values import TAG_OF, Array, CellError, Values

_BATCH_CELLS = 1 << 20


class Reason(NamedTuple):
    """Why a cell has no value: the cause, and the cell that it arises in."""

    cause: str
    root: Place | None = None


class Cells(Protocol):
    """Where an evaluation gets its cells and its functions from."""

    book: Book
    functions: Mapping[str, Function]
    reasons: list[Reason]
    """An UNKNOWN cell holds its place in this."""
    ranges: dict[tuple[str, Rect], Values]
    """Ranges that were read lately, with the indexes that lookups made of them."""

    def grid(self, sheet: str) -> Grid: ...

    def spill_of(self, place: Place) -> Rect | None: ...


class Pending(Exception):
    """These cells have to be calculated first."""

    def __init__(self, sheet: str, rows: Array, columns: Array) -> None:
        self.sheet, self.rows, self.columns = sheet, rows, columns


class ReadFurther(Exception):
    """A whole column has to be read further down than one before it was, so the formula starts again."""


class Run:
    """One evaluation of one formula."""

    def __init__(self, cells: Cells, least: tuple[int, int] = (0, 0)) -> None:
        self.cells = cells
        self.refused: list[tuple[Array | None, Reason]] = []
        """Which cells of the block (None for all) have no value, and why."""
        self.visited: list[Place] = []
        self.edges = list(least)
        """The row and the column at which whole columns and rows are cut off."""
        self.cut = [False, False]
        self.counts_blanks = False

    def rectangle(self, sheet: str, rect: Rect, batch: Array | None) -> Values:
        """One rectangle, shaped (1, rows, columns)."""
        single = rect.top == rect.bottom and rect.left == rect.right
        if not single:
            if rect.bottom >= MAX_ROW or rect.right >= MAX_COLUMN:
                rect = self._cut_off(sheet, rect)
            if known := self.cells.ranges.get((sheet, rect)):
                return known
            if rect.size > _BATCH_CELLS:
                allow(rect.size)
        grid = self.cells.grid(sheet)
        num, tag = grid.raw(rect)
        highest = tag.item() if single else tag.max()
        if highest >= UNKNOWN:
            return self._checked(sheet, num[None], tag[None], rect.top, rect.left, batch)
        values = grid.values_of(num[None], tag[None]) if highest else Values(num[None])
        if not single:
            if len(self.cells.ranges) > 64:
                del self.cells.ranges[next(iter(self.cells.ranges))]
            self.cells.ranges[sheet, rect] = values
        return values

    def neighbours(self, sheet: str, rect: Rect, batch: Array | None) -> Values:
        """The cells of a rectangle, one for each cell of the batch."""
        num, tag = self.cells.grid(sheet).raw(rect)
        if not np.count_nonzero(tag):
            return Values(num.reshape(-1, 1, 1))
        if tag.max() < UNKNOWN:
            return self.cells.grid(sheet).values_of(num.reshape(-1, 1, 1), tag.reshape(-1, 1, 1))
        rows, columns = np.divmod(np.arange(rect.size), rect.width)
        return self._checked(
            sheet, num.reshape(-1, 1, 1), tag.reshape(-1, 1, 1), rows + rect.top, columns + rect.left, batch
        )

    def gathered(self, area: Area, size: int, batch: Array | None) -> Values:
        """A rectangle for each cell of the batch."""
        height, width = same(area.bottom - area.top) + 1, same(area.right - area.left) + 1
        hull = hull_of(area)
        if size > 1 and (hull.bottom >= MAX_ROW or hull.right >= MAX_COLUMN) and height * width > 10_000:
            raise Diverges(groups(np.broadcast_to(area.top * MAX_COLUMN + area.left, size)))
        if size > 1 and max(size * height * width, hull.size // 16) > _BATCH_CELLS:
            raise Diverges(np.array_split(np.arange(size), min(size, 2 + size * height * width // _BATCH_CELLS)))
        if hull.size == height * width:
            return self.rectangle(area.sheet, hull, batch)
        corners = area.top - hull.top, area.left - hull.left
        num, tag = self.cells.grid(area.sheet).raw(hull)

        def pick(array: Array) -> Array:
            if height * width == 1:
                return np.reshape(array[corners], (-1, 1, 1))
            return np.asarray(np.lib.stride_tricks.sliding_window_view(array, (height, width))[corners])

        if not np.count_nonzero(tag):
            return Values(pick(num))
        return self._checked(area.sheet, pick(num), pick(tag), area.top, area.left, batch)

    def windows(self, area: Area) -> Windows | None:
        hull = hull_of(area)
        if hull.width > 1 and hull.height > 1:
            for first, last, start, end in (
                (area.left, area.right, area.top, area.bottom),
                (area.top, area.bottom, area.left, area.right),
            ):
                if (
                    np.all(first == last)
                    and np.max(end - start) > 32
                    and np.ndim(first)
                    and np.ptp(first) * 32 < len(first)
                ):
                    raise Diverges(groups(first))
            return None
        num, tag = self.cells.grid(area.sheet).raw(hull)
        if tag.max() >= UNKNOWN:
            return None
        starts, ends = np.broadcast_arrays(*((area.top, area.bottom) if hull.width == 1 else (area.left, area.right)))
        origin = hull.top if hull.width == 1 else hull.left
        series = self.cells.grid(area.sheet).values_of(num.ravel(), tag.ravel())
        return Windows(series, starts - origin, ends - origin + 1) if starts.ndim else None

    def _checked(
        self, sheet: str, num: Array, tag: Array, top: Array | int, left: Array | int, batch: Array | None
    ) -> Values:
        """Wait for cells that are pending, and give up the cells of the batch that read an unknown one."""
        highest = tag.max()
        if highest == PENDING:
            member, down, across = np.nonzero(tag == PENDING)
            tops, lefts = (np.broadcast_to(edge, len(tag))[member] for edge in (top, left))
            raise Pending(sheet, tops + down, lefts + across)
        if highest == UNKNOWN:
            unknown = tag == UNKNOWN
            causes = np.where(unknown, num, -1).max((1, 2)).astype(int)
            for members in groups(causes):
                if (cause := causes[members[0]]) >= 0:
                    readers = batch if len(tag) == 1 else members if batch is None else batch[members]
                    self.refused.append((readers, self.cells.reasons[cause]))
            num, tag = np.where(unknown, 0.0, num), np.where(unknown, np.uint8(TAG_OF[CellError.NA]), tag)
        return self.cells.grid(sheet).values_of(num, tag)

    def _cut_off(self, sheet: str, rect: Rect) -> Rect:
        """End a whole column just below the data, at the same row throughout the formula."""
        used = self.cells.grid(sheet).used(rect) or rect.first
        ends = [rect.bottom, rect.right]
        for axis, (limit, needed) in enumerate(((MAX_ROW, used.bottom + 1), (MAX_COLUMN, used.right + 1))):
            if ends[axis] >= limit:
                if min(needed, limit) > self.edges[axis]:
                    self.edges[axis] = min(needed, limit)
                    if self.cut[axis]:
                        raise ReadFurther
                ends[axis] -= limit - self.edges[axis]
                self.cut[axis] = self.edges[axis] < limit
        return Rect(rect.top, rect.left, *ends)


def hull_of(area: Area) -> Rect:
    if area.uniform:
        return Rect(*area[1:5])
    return Rect(int(np.min(area.top)), int(np.min(area.left)), int(np.max(area.bottom)), int(np.max(area.right)))
