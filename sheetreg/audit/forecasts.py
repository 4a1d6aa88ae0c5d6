"""Where a regression's line is read off, and at which x."""

from collections.abc import Iterator

import numpy as np

from ..functions.paired import with_gaps
from ..syntax.address import Place
from ..syntax.tree import Binary, walk
from .model import Model
from .regression import Forecast, Regression


def forecasts_of(model: Model, regression: Regression) -> Iterator[Forecast]:
    yield from _by_function(model, regression)
    yield from _by_slope(model, regression)


def _by_function(model: Model, regression: Regression) -> Iterator[Forecast]:
    """FORECAST and TREND."""
    for use in regression.uses:
        if use.at is not None and not regression.several_x:
            cells = (
                use.cell
                if use.slides
                else Place(use.block.sheet, use.block.origins.overlap(use.place.rect) or use.cell.rect)
            )
            at = with_gaps(model.evaluated(use.at, cells, array=cells.rect.size == 1)).ravel()
            yield Forecast(use.place, at)


def _by_slope(model: Model, regression: Regression) -> Iterator[Forecast]:
    """Any formula that multiplies something by the slope to give the line's height."""
    if (fit := regression.fit) is None or regression.slides:
        return
    slopes = [use.place for use in regression.uses if use.function in ("SLOPE", "LINEST")]
    slopes += regression.figures.get("slope", [])
    blocks = dict.fromkeys(block for place in slopes for block in (*model.book.blocks_in(place), *model.readers(place)))
    for block in list(blocks)[:100]:
        heights = with_gaps(model.values(block.place)).ravel()
        for node in walk(model.tree(block)) if block.kind == "filled" else ():
            for side in (node.left, node.right) if isinstance(node, Binary) and node.operator == "*" else ():
                at = np.broadcast_to(with_gaps(model.evaluated(side, block.place)).ravel(), heights.shape)
                on_the_line = np.abs(fit.intercept + fit.slope * at - heights) <= 1e-7 * (
                    np.abs(heights) + abs(fit.intercept)
                )
                on_the_line &= ~np.isclose(at, fit.slope, atol=0)  # that side of the product is the slope itself
                if on_the_line.any():
                    yield Forecast(block.place, np.where(on_the_line, at, np.nan))
