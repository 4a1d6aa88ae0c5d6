"""Statistics of order: medians, percentiles, ranks and modes."""

from collections import Counter
from typing import Any

import numpy as np

from ..values import NUMBER, Array, CellError, FormulaError, Values
from ..values.array import ERROR_OF
from .registry import Kind, only, spilling, unless, vectorised
from .sample import Sample, aggregate

N, ARRAY = Kind.NUMBER, Kind.ARRAY


def numbers_in(table: Values) -> Array:
    """A range's numbers, row by row. Its first error is raised."""
    if (errors := table.errors) is not None:
        raise FormulaError(ERROR_OF[errors[errors != 0].item(0)])
    return table.num.ravel() if table.tag is None else table.num[table.tag == NUMBER]


def _sorted(table: Values) -> Array:
    ordered: Array = table.remember("sorted", lambda: np.sort(numbers_in(table)))
    if not ordered.size:
        raise FormulaError(CellError.NUM)
    return ordered


def _at_position(ordered: Array, position: Any) -> Array:
    """Between the numbers on either side. The first is at 0."""
    below = np.clip(np.floor(position), 0, len(ordered) - 1).astype(int)
    low, high = ordered[below], ordered[np.minimum(below + 1, len(ordered) - 1)]
    return only((position >= 0) & (position <= len(ordered) - 1), low + (position - below) * (high - low))


@aggregate("MEDIAN")
def median(sample: Sample) -> Any:
    ordered = np.sort(np.where(sample.counted, sample.num, np.nan), 1)
    rows, n = np.arange(len(ordered)), sample.n.astype(int)
    return (ordered[rows, (n - 1) // 2] + ordered[rows, n // 2]) / 2


@aggregate("_xlfn.MODE.SNGL MODE")
def mode(sample: Sample) -> Values:
    commonest = [Counter(row.tolist()).most_common(1) for row in sample.rows()]
    return Values.from_list([top[0][0] if top and top[0][1] > 1 else CellError.NA for top in commonest])


@vectorised("_xlfn.PERCENTILE.INC PERCENTILE", Kind.RANGE, N)
def percentile(table: Values, share: Array) -> Array:
    ordered = _sorted(table)
    return only((share >= 0) & (share <= 1), _at_position(ordered, share * (len(ordered) - 1)))


@vectorised("_xlfn.PERCENTILE.EXC", Kind.RANGE, N)
def exclusive_percentile(table: Values, share: Array) -> Array:
    ordered = _sorted(table)
    return _at_position(ordered, np.round(share * (len(ordered) + 1) - 1, 13))


@vectorised("_xlfn.QUARTILE.INC QUARTILE", Kind.RANGE, N)
def quartile(table: Values, quarter: Array) -> Array:
    return percentile(table, np.floor(quarter) / 4)


@vectorised("_xlfn.QUARTILE.EXC", Kind.RANGE, N)
def exclusive_quartile(table: Values, quarter: Array) -> Array:
    return exclusive_percentile(table, np.floor(quarter) / 4)


@vectorised("SMALL", Kind.RANGE, N)
def small(table: Values, k: Array) -> Array:
    ordered = _sorted(table)
    return only(k <= len(ordered), _at_position(ordered, np.floor(k) - 1))


@vectorised("LARGE", Kind.RANGE, N)
def large(table: Values, k: Array) -> Array:
    ordered = _sorted(table)
    return only(k >= 1, _at_position(ordered, len(ordered) - np.ceil(k)))


@vectorised("TRIMMEAN", Kind.RANGE, N)
def trimmed_mean(table: Values, share: Array) -> Array:
    ordered = _sorted(table)
    cuts = np.floor(np.clip(share, 0, 0.999999) * len(ordered) / 2 + 1e-12).astype(int)
    means = [ordered[cut : len(ordered) - cut].mean() for cut in cuts.flat]
    return only((share >= 0) & (share < 1), np.reshape(means, cuts.shape))


def _rank(number: Array, table: Values, ascending: Any, share_of_ties: float) -> Values:
    ordered = table.remember("ranked", lambda: np.sort(table.num[table.tags == NUMBER]))
    below, up_to = np.searchsorted(ordered, number, "left"), np.searchsorted(ordered, number, "right")
    ahead = np.where(ascending, below, len(ordered) - up_to)
    return unless(below == up_to, CellError.NA, ahead + 1 + (up_to - below - 1) * share_of_ties)


@vectorised("_xlfn.RANK.EQ RANK", N, Kind.RANGE, Kind.LOGICAL)
def rank(number: Array, table: Values, ascending: Any = False) -> Values:
    return _rank(number, table, ascending, 0.0)


@vectorised("_xlfn.RANK.AVG", N, Kind.RANGE, Kind.LOGICAL)
def average_rank(number: Array, table: Values, ascending: Any = False) -> Values:
    return _rank(number, table, ascending, 0.5)


@spilling("FREQUENCY", ARRAY, ARRAY)
def frequency(data: Values, bins: Values) -> Array:
    numbers, edges = numbers_in(data), numbers_in(bins)
    edges = edges if edges.size else np.zeros(1)
    order = np.argsort(edges, kind="stable")
    slots = np.append(order, len(edges))[np.searchsorted(edges[order], numbers)]
    return np.bincount(slots, minlength=len(edges) + 1)[:, None]
