"""Many lines at once, right to 12 digits: one for each row of a matrix or window of a series.

Each number is split into a short part, whose sums of products are exact, and a small remainder.
A line whose estimated error is still too large is done again in integers. NaN marks a missing value.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..values import Array
from .floats import ROUNDOFF, determinant, grid_and_centre, rounder, two_product, two_sum
from .line import Line, Statistic, window_lines

Results: TypeAlias = dict[Statistic, Array]
Totals: TypeAlias = Callable[[Array], Array]

_CHUNK = 16_384
_DIGITS = 2e12
_CANCELS = 2e-3  # a difference smaller than this part of its terms is redone in doubled precision


def fit_rows(y: Array, x: Array, wanted: Sequence[Statistic], at: Array | None = None) -> Results:
    """A line for each row of y and x, either of which may be one row for all.

    With `at`, each intercept is the line's height at that x in place of 0.
    """
    count, width = max(len(y), len(x)), y.shape[1]
    results, doubtful = _in_chunks(y, x, width, 1, lambda terms: terms.sum(-1, keepdims=True), wanted, at)
    for row in np.flatnonzero(doubtful).tolist():
        row_y, row_x = y[row % len(y)], x[row % len(x)]
        kept = ~(np.isnan(row_y) | np.isnan(row_x))
        _put(results, row, Line.through(row_y[kept], row_x[kept]), at)
    return {name: values[:count] for name, values in results.items()}


def fit_windows(
    y: Array, x: Array, starts: Array, stops: Array, wanted: Sequence[Statistic], at: Array | None = None
) -> Results:
    """A line for each window [start, stop) of one series."""
    count, width = len(starts), int((stops - starts).max())
    if stops[-1] == len(x) == count + width - 1 and _slide_by_one(starts) and _slide_by_one(stops):
        step = min(count, max(32, 8 * width))
        spare = np.full(-count % step, 1.0)

        def segments(series: Array) -> Array:
            return sliding_window_view(np.concatenate([series, spare * series[-1]]), step + width - 1)[::step]

        totals = _window_totals(slice(step), slice(width, None))
        results, doubtful = _in_chunks(segments(y), segments(x), width, step, totals, wanted, at)
    else:
        results, doubtful = _in_chunks(y[None], x[None], width, count, _window_totals(starts, stops), wanted, at)
    if len(redone := np.flatnonzero(doubtful[:count])):
        for index, line in zip(redone.tolist(), window_lines(y, x, starts[redone], stops[redone])):
            _put(results, index, line, at)
    return {name: values[:count] for name, values in results.items()}


def _slide_by_one(positions: Array) -> bool:
    return bool((np.diff(positions) == 1).all())


def _window_totals(starts: Array | slice, stops: Array | slice) -> Totals:
    def totals(terms: Array) -> Array:
        running = np.empty((len(terms), terms.shape[1] + 1), terms.dtype)
        running[:, 0] = 0
        np.cumsum(terms, 1, out=running[:, 1:])
        return np.subtract(running[:, stops], running[:, starts])

    return totals


def _put(results: Results, index: int, line: Line, at: Array | None) -> None:
    for name, values in results.items():
        values[index] = line.at(at.item(index)) if name == "intercept" and at is not None else getattr(line, name)


def _in_chunks(
    y: Array, x: Array, width: int, each: int, totals: Totals, wanted: Sequence[Statistic], at: Array | None
) -> tuple[Results, Array]:
    """Fit `each` lines in every segment (a row of y and x), a few segments at a time."""
    count = max(len(y), len(x))
    results = {name: np.empty((count, each)) for name in wanted}
    doubtful = np.empty((count, each), bool)
    targets = None if at is None else np.resize(at, (count, each))
    step = max(1, _CHUNK * (4 if each == 1 else 1) // max(1, y.shape[1]))
    with np.errstate(all="ignore"):
        for start in range(0, count, step):
            rows = slice(start, start + step)
            sums = _Sums(y[rows] if len(y) > 1 else y, x[rows] if len(x) > 1 else x, width, totals)
            sums.at = 0.0 if targets is None else targets[rows]
            for name in wanted:
                results[name][rows] = getattr(sums, name)
            doubtful[rows] = ~sums.trusted
    return {name: values.ravel() for name, values in results.items()}, doubtful.ravel()


class _Split:
    """Segments of one variable, less their centres, as `high` on a coarse grid plus `low`."""

    def __init__(self, values: Array, missing: Array | None, bits: int) -> None:
        if missing is not None:
            values = np.where(missing, np.nan, values)
        least, most = (np.nan_to_num(end.reduce(values, 1, keepdims=True)) for end in (np.fmin, np.fmax))
        grid, self.centre = grid_and_centre(least, most, bits)
        if missing is not None:
            np.copyto(values, self.centre, where=missing)
        shift = rounder(grid)
        self.high = values + (shift - self.centre)
        self.low = self.high - (shift - self.centre)
        np.subtract(values, self.low, out=self.low)
        self.high -= shift
        self.whole = self.high + self.low
        self.reach = (most - least) / 2 + grid
        self.remainder = grid * self.low.any(1, keepdims=True)
        self.ordinary = (self.reach > 1e-35) & (np.maximum(most, -least) < 1e35)


class _Sums:
    """The statistics of a chunk of lines. Reading one narrows `trusted` to where it is accurate."""

    at: Any

    def __init__(self, y: Array, x: Array, width: int, totals: Totals) -> None:
        length = y.shape[1]
        missing = np.isnan(y) | np.isnan(x) if np.isnan(y.max() + x.max()) else None
        bits = (53 - max(length, width * width).bit_length()) // 2
        self.x, self.y = (_Split(values, missing, bits) for values in (x, y))
        self._totals = totals
        self.n: Any = totals(np.ones((1, length)) if missing is None else 1.0 - missing)
        self.sum_x, self.sum_y = (self._total(v.high, v.low) for v in (self.x, self.y))
        self._rounding = 4 * ROUNDOFF * np.sqrt(width * length) * width
        self.trusted = self.x.ordinary & self.y.ordinary
        self.xx, self.xx_parts, self.xx_error = self._centred(self.x, self.sum_x, self.x, self.sum_x)
        self.xy, self.xy_parts, self.xy_error = self._centred(self.x, self.sum_x, self.y, self.sum_y)

    def _total(self, high: Array, low: Array) -> tuple[Array, Array]:
        # As one complex array, two running totals cost no more than one.
        both = np.empty(np.broadcast_shapes(high.shape, low.shape), complex)
        both.real, both.imag = high, low
        both = self._totals(both)
        return both.real.copy(), both.imag.copy()

    def _centred(self, a: _Split, sum_a: Any, b: _Split, sum_b: Any) -> tuple[Array, Any, Array]:
        """n times a centred sum of products: whole, in two parts, and its estimated error."""
        rest = a.low * (a.whole + a.high) if a is b else a.high * b.low + a.low * b.whole
        high, low = self._total(a.high * b.high, rest)
        high *= self.n
        high -= sum_a[0] * sum_b[0]
        low *= self.n
        low -= sum_a[0] * sum_b[1] + sum_a[1] * (sum_b[0] + sum_b[1])
        whole = high + low
        error = self._rounding * (a.reach * b.remainder + b.reach * a.remainder)
        self._require(whole, error)
        return whole, (high, low), error

    def _require(self, value: Array, error: Array) -> None:
        self.trusted = self.trusted & (np.abs(value) >= error * _DIGITS)

    @cached_property
    def _yy(self) -> tuple[Array, Any, Array]:
        return self._centred(self.y, self.sum_y, self.y, self.sum_y)

    @cached_property
    def slope(self) -> Array:
        return np.divide(self.xy, self.xx)

    @cached_property
    def _steepness(self) -> Array:
        return np.abs(self.slope)

    @property
    def correl(self) -> Any:
        return np.clip(self.xy / np.sqrt(self.xx * self._yy[0]), -1.0, 1.0)

    @property
    def rsq(self) -> Any:
        return np.minimum(self.slope * self.xy / self._yy[0], 1.0)

    @property
    def sample_covariance(self) -> Any:
        return self.xy / (self.n * (self.n - 1))

    @property
    def population_covariance(self) -> Any:
        return self.xy / self.n**2

    @property
    def steyx(self) -> Any:
        yy, yy_parts, yy_error = self._yy
        unexplained = yy - self.slope * self.xy

        def precisely(pick: Callable[[Any], Any]) -> Any:
            xx, xy, yy = (tuple(map(pick, parts)) for parts in (self.xx_parts, self.xy_parts, yy_parts))
            return determinant(xx, yy, xy, xy) / pick(self.xx)

        _redo(unexplained, unexplained < _CANCELS * yy, precisely)
        error = yy_error + self._steepness * (2 * self.xy_error + self._steepness * self.xx_error)
        self.trusted = self.trusted & ~(unexplained < error * (_DIGITS / 2))
        return np.sqrt(unexplained / np.where(self.n > 2, self.n * (self.n - 2), np.nan))

    @property
    def intercept(self) -> Any:
        mean_y = self.y.centre + (self.sum_y[0] + self.sum_y[1]) / self.n
        run = (self.x.centre - self.at) + (self.sum_x[0] + self.sum_x[1]) / self.n
        height = mean_y - self.slope * run

        def precisely(pick: Callable[[Any], Any]) -> Any:
            n, xx, xy = pick(self.n), tuple(map(pick, self.xx_parts)), tuple(map(pick, self.xy_parts))
            total_x = _uncentred(n, two_sum(pick(self.x.centre), -pick(self.at)), tuple(map(pick, self.sum_x)))
            total_y = _uncentred(n, (pick(self.y.centre), 0.0), tuple(map(pick, self.sum_y)))
            return determinant(total_y, xx, total_x, xy) / (n * pick(self.xx))

        size = np.abs(self.y.centre) + self.y.reach + self._steepness * self.x.reach
        _redo(height, np.abs(height) < _CANCELS * size, precisely)
        error = (np.abs(run) + self.x.reach) * (self.xy_error + self._steepness * self.xx_error) / self.xx
        self.trusted = self.trusted & ~(np.abs(height) < error * _DIGITS)
        return height


def _uncentred(n: Array, centre: Any, total: Any) -> tuple[Array, Array]:
    """n × centre + total, all in two parts."""
    product, product_rest = two_product(n, centre[0])
    whole, rest = two_sum(product, total[0])
    return whole, rest + product_rest + n * centre[1] + total[1]


def _redo(values: Array, where: Array, precisely: Callable[[Callable[[Any], Any]], Any]) -> None:
    """Replace some values. `precisely` is given a way to pick their places from its own arrays."""
    count = np.count_nonzero(where)
    if count > values.size // 3:
        values[...] = precisely(lambda array: array)
    elif count:
        places = np.nonzero(where)
        values[places] = precisely(lambda array: np.broadcast_to(array, values.shape)[places])
