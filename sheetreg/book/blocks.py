"""Gathering cells that hold the same formula into rectangles."""

from collections.abc import Iterator

import numpy as np

from ..syntax.address import Rect
from ..values import Array


def rectangles(rows: Array, columns: Array, keys: Array) -> Iterator[tuple[Rect, int]]:
    """Cells with equal keys as runs down each column, joined where they stand side by side."""
    if not len(rows):
        return
    order = (
        np.argsort(columns.astype(np.int16), kind="stable")
        if (np.diff(rows) >= 0).all()
        else np.lexsort((rows, columns))
    )
    rows, columns, keys = rows[order], columns[order], keys[order]
    breaks = np.flatnonzero((np.diff(rows) != 1) | (np.diff(columns) != 0) | (np.diff(keys) != 0))
    firsts = np.append(0, breaks + 1)
    runs = np.stack([columns[firsts], keys[firsts], rows[np.append(breaks, -1)], rows[firsts]])
    lefts, keys, bottoms, tops = runs = runs[:, np.lexsort(runs)]
    breaks = np.flatnonzero((np.diff(lefts) != 1) | np.diff(runs[1:]).any(0))
    firsts = np.append(0, breaks + 1)
    found = np.stack([tops[firsts], lefts[firsts], bottoms[firsts], lefts[np.append(breaks, -1)], keys[firsts]], 1)
    for top, left, bottom, right, key in sorted(found.tolist()):
        yield Rect(top, left, bottom, right), key


def rectangles_in(marks: Array, rect: Rect) -> Iterator[tuple[Rect, int]]:
    """The same for the non-zero cells of an array that lies on a rectangle."""
    if marks.size == 1 or marks.min() == marks.max():
        return iter([(rect, int(marks.item(0)))] if marks.item(0) else [])
    rows, columns = np.nonzero(marks)
    return rectangles(rows + rect.top, columns + rect.left, marks[rows, columns].astype(int))
