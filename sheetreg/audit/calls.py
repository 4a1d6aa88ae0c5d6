"""The calls of regression functions in a block, with the data that each reads."""

from collections.abc import Iterator

import numpy as np

from ..book import Block
from ..syntax.address import Place
from ..syntax.printer import printed
from ..syntax.tree import Call, Name, Node, Omitted, Reference, TableReference, walk
from ..values import Values
from .cells import Cells, cell_of, is_across, span
from .regression import Series, Use

# Where y, x and the x to forecast at come among each function's arguments.
POSITIONS: dict[str, tuple[int, int, int | None]] = {
    **dict.fromkeys(["SLOPE", "INTERCEPT", "RSQ", "STEYX", "LINEST", "LOGEST"], (0, 1, None)),
    **dict.fromkeys(["TREND", "GROWTH"], (0, 1, 2)),
    **dict.fromkeys(["FORECAST", "FORECAST.LINEAR"], (1, 2, 0)),
}
SYMMETRIC = ("CORREL", "PEARSON")
_CELLS_FOLLOWED = 300  # of a block in which each cell fits other data


def uses_in(cells: Cells, block: Block, symmetric: bool = False) -> Iterator[Use]:
    tree = cells.spelled_out(block)
    for call in walk(tree):
        if type(call) is Call and (call.name in POSITIONS or (symmetric and call.name in SYMMETRIC)):
            given = [None if type(node) is Omitted else node for node in call.arguments] + [None] * 3
            y, x, at = (None if index is None else given[index] for index in POSITIONS.get(call.name, (0, 1, None)))
            if y is not None:
                yield from _spread(cells, Use(block, block.place, tree, call, y, x, at))


def _spread(cells: Cells, use: Use) -> Iterator[Use]:
    """One use for a block whose ranges stay put or slide along the data, and else one for each cell."""
    origins = Place(use.block.sheet, use.block.origins)
    first, last = origins, cell_of(origins, origins.rect.size - 1)
    ends = [(_source(cells, node, first), _source(cells, node, last)) for node in (use.y, use.x) if node]
    moved = [(a.rect, b.rect) for a, b in ends if a and b and a != b]
    if not moved:
        yield use
    elif all(span(a, not is_across(b)) == span(b, not is_across(b)) for a, b in moved):
        yield use._replace(slides=True)
    else:
        for index in range(min(origins.rect.size, _CELLS_FOLLOWED)):
            yield use._replace(place=cell_of(origins, index))


def _source(cells: Cells, node: Node, cell: Place) -> Place | None:
    """The range that an argument is, or the only one that it is computed from."""
    if place := cells.place_of(node, cell):
        return place
    inside = (cells.place_of(part, cell) for part in walk(node) if isinstance(part, Reference | Name | TableReference))
    ranges = {place for place in inside if place and place.rect.size > 1}
    return ranges.pop() if len(ranges) == 1 else None


def series_at(cells: Cells, place: Place) -> Series:
    return Series(str(place), cells.values(place), place)


def data_of(cells: Cells, use: Use) -> tuple[Series, Series]:
    """y and x. Whole columns are cut off alike."""
    # A growing window starts with too few cells to be a regression, so it is known by its last.
    cell = use.cell
    if use.slides and (start := _source(cells, use.y, cell)) and start.rect.size < 3:
        cell = cell_of(use.place, use.place.rect.size - 1)
    places = [cells.place_of(node, cell) if node else None for node in (use.y, use.x)]
    whole = [(place, cells.clipped(place)) for place in places if place and cells.clipped(place) != place]
    found: list[Series] = []
    for node, place in zip((use.y, use.x), places):
        if node is None:
            counting = np.arange(1.0, found[0].values.size + 1).reshape(found[0].values.shape)
            found.append(Series("1, 2, 3, …", Values(counting), None, True))
        elif place is None:
            text = printed(node, *cell.rect[:2])
            found.append(Series(text, cells.evaluated(node, cell, array=True), _source(cells, node, cell), True))
        else:
            if any(place == long for long, _ in whole):
                bottom, right = (max(short.rect[edge] for _, short in whole) for edge in (2, 3))
                place = Place(
                    place.sheet,
                    place.rect._replace(bottom=min(place.rect.bottom, bottom), right=min(place.rect.right, right)),
                )
            found.append(series_at(cells, place))
    return found[0], found[1]
