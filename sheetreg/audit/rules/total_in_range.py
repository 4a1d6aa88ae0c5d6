"""A row of totals or averages is taken in as an observation.

A total lies far beyond the data, so it pulls the line through itself and makes R² look excellent.
An average leaves the line alone, but counts as one more observation and shrinks the standard errors.

    =SLOPE(C5:C17,B5:B17)    where row 17 has =SUM(C5:C16)
    =SLOPE(C5:C16,B5:B16)    is what was meant
"""

from collections.abc import Iterator

import numpy as np

from ...syntax.address import Place
from ..cells import cell_of, is_across, span, with_span
from ..edits import with_ranges
from ..findings import Suspicion
from ..model import Model
from ..regression import Regression

SEVERITY, ORDER = "error", 20


def find(model: Model) -> Iterator[Suspicion]:
    for regression in model.regressions:
        y, x = regression.y.cells, regression.x.cells
        if not (y and x and regression.fit and regression.fit.n > 3):
            continue
        counted = np.flatnonzero(regression.kept).tolist()
        totals = [index for index in sorted({counted[0], *counted[-3:]}) if _is_total(model, regression, y, x, index)]
        if totals:
            rest = [index for index in counted if index not in totals]
            trimmed = [_part(place, rest[0], rest[-1]) for place in (y, x)]
            cell = cell_of(y, totals[0])
            message = f"{cell.rect} is a total or an average, and is fitted as an observation."
            places = regression.places or [cell]
            yield Suspicion(places, message, regression, with_ranges(regression, *trimmed))


def _part(place: Place, first: int, last: int) -> Place:
    start = span(place.rect, across := is_across(place.rect))[0]
    return Place(place.sheet, with_span(place.rect, start + first, start + last, across))


def _is_total(model: Model, regression: Regression, y: Place, x: Place, index: int) -> bool:
    if any(model.summarises(cell_of(place, index), is_across(place.rect)) for place in (y, x)):
        return True
    before = np.flatnonzero(regression.kept[:index])
    if len(before) < 3:
        return False
    # Typed in: the sum of both columns, or a label that says so over the sum or mean of one.
    matches = [
        [
            abs(numbers[index] - figure) <= slack * abs(figure)
            for figure in (numbers[before].sum(), numbers[before].mean())
        ]
        for slack in (1e-9, 0.01)
        for numbers in (regression.y.numbers, regression.x.numbers)
    ]
    return (matches[0][0] and matches[1][0]) or (
        any(matches[2] + matches[3]) and model.is_summary(cell_of(y, index), is_across(y.rect))
    )
