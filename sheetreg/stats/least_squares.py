"""Least squares with several x, as LINEST defines it.

The normal equations are formed exactly and solved in 120-digit decimals, so their conditioning
costs nothing that a double could hold.
"""

from collections.abc import Iterable
from decimal import Context, Decimal, localcontext
from math import nan
from typing import NamedTuple

import numpy as np

from ..values import Array
from .products import exact_products

_PRECISION = Context(prec=120, Emin=-99_999, Emax=99_999)
_COLLINEAR = Decimal("1e-29")  # of a column's squared length: all that rounding to doubles leaves over
_NOTHING = Decimal("1e-80")


class LeastSquares(NamedTuple):
    """A fit. A column that the earlier ones explain has a coefficient and a standard error of 0."""

    coefficients: list[float]
    intercept: float
    standard_errors: list[float]
    intercept_error: float
    rsq: float
    steyx: float
    f: float
    df: int
    explained_ss: float
    residual_ss: float
    inverse: list[list[float]]
    """Of the sums of products of x."""
    origin: list[float]
    height: float
    """The fitted value at `origin`, a point amid the data from which predictions cancel least."""

    def predict(self, x: Array) -> Array:
        return np.asarray(self.height + (x - self.origin) @ self.coefficients)


def least_squares(y: Array, x: Array, constant: bool = True) -> LeastSquares:
    """Fit y, of shape (n,), to the columns of x, of shape (n, k)."""
    n, k = x.shape
    sums = exact_products([*x.T, y])
    with localcontext(_PRECISION):
        units = [Decimal(2) ** exponent for exponent in sums.exponents]
        totals = [sums.total(i) for i in range(k + 1)]

        def product(i: int, j: int, centred: bool) -> Decimal:
            whole = sums.centred(i, j) + (0 if centred else totals[i] * totals[j])
            return Decimal(whole * units[i] * units[j] / n)

        matrix = [[product(i, j, constant) for j in range(k + 1)] for i in range(k + 1)]
        means = [total * unit * constant / n for total, unit in zip(totals, units)]
        total_ss, kept = matrix[k][k], []
        for column in range(k):
            if matrix[column][column] > _COLLINEAR * product(column, column, False):
                _sweep(matrix, column)
                kept.append(column)

        residual_ss = matrix[k][k] if matrix[k][k] > _NOTHING * total_ss else Decimal(0)
        explained_ss = total_ss - residual_ss
        df = n - len(kept) - constant
        if kept == [] and n <= k + constant:
            # Excel counts the columns it dropped against so few points, and calls the fit perfect.
            df, explained_ss, residual_ss = 0, total_ss, Decimal(0)
        variance = residual_ss / df if df > 0 else Decimal(0)
        slopes = [
            matrix[i][k] if i in kept and matrix[i][k] ** 2 > _NOTHING * matrix[i][i] * total_ss else Decimal(0)
            for i in range(k)
        ]
        origin = [float(mean) for mean in means[:k]]
        leverage = Decimal(1) / n + sum(means[i] * matrix[i][j] * means[j] for i in kept for j in kept)
        return LeastSquares(
            coefficients=[float(slope) for slope in slopes],
            intercept=_total([means[k], *(-slope * mean for slope, mean in zip(slopes, means))]),
            standard_errors=[float((variance * matrix[i][i]).sqrt()) if i in kept else 0.0 for i in range(k)],
            intercept_error=float((variance * leverage).sqrt()) if constant else nan,
            rsq=float(explained_ss / total_ss) if total_ss else 1.0,
            steyx=float(variance.sqrt()),
            f=float(explained_ss / len(kept) / variance) if variance and kept else nan,
            df=df,
            explained_ss=float(explained_ss),
            residual_ss=float(residual_ss),
            inverse=[[float(matrix[i][j]) if i in kept and j in kept else 0.0 for j in range(k)] for i in range(k)],
            origin=origin,
            height=_total([means[k], *(b * (Decimal(at) - m) for b, at, m in zip(slopes, origin, means))]),
        )


def _total(terms: Iterable[Decimal]) -> float:
    terms = list(terms)
    total = sum(terms, Decimal(0))
    return float(total) if abs(total) > _NOTHING * max(map(abs, terms)) else 0.0


def _sweep(matrix: list[list[Decimal]], pivot: int) -> None:
    """Goodnight's sweep operator: take one more column into the regression, in place."""
    size = matrix[pivot][pivot]
    pivot_row = matrix[pivot] = [entry / size for entry in matrix[pivot]]
    pivot_row[pivot] = 1 / size
    for index, row in enumerate(matrix):
        if index != pivot:
            factor = row[pivot]
            matrix[index] = [entry - factor * above for entry, above in zip(row, pivot_row)]
            matrix[index][pivot] = -factor / size
