"""Sums of products of columns, as integers: exactly, or quickly with a bound on the error."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from math import frexp, ldexp, sqrt
from operator import mul
from typing import NamedTuple, TypeAlias

import numpy as np

from ..values import Array
from .floats import ROUNDOFF, grid_and_centre, keep_memory_warm, rounder, two_part_sum

Column: TypeAlias = Array | Sequence[float]

FEW = 250
"""Up to this many points, Python's integers are quicker than numpy."""

_CHUNK = 131_072  # points handled at once, so that the work stays in the processor's cache
_RUN, _BITS = 512, 22  # a run of 2**9 products of 22-bit slices adds up without rounding
_ONES = np.ones(8)
_MOST_SLICES = 8
_SAFE = 2.0**200  # between its inverse and this, no product overflows or underflows


class Products(NamedTuple):
    """Each column is its centre plus deviations, both counted in units of 2**exponent."""

    n: int
    exponents: list[int]
    centres: list[int]
    sums: list[int]
    products: dict[tuple[int, int], int]
    error: float = 0.0
    """No sum or product of deviations is off by more than this times the product of their norms."""

    def total(self, i: int) -> int:
        return self.n * self.centres[i] + self.sums[i]

    def centred(self, i: int, j: int) -> int:
        """n times the sum of products about the means."""
        return self.n * self.products[min(i, j), max(i, j)] - self.sums[i] * self.sums[j]


def integers(column: Column) -> tuple[list[int], int]:
    """Finite doubles as integers times one power of two."""
    ratios = [v.as_integer_ratio() for v in (column.tolist() if isinstance(column, np.ndarray) else column)]
    scale = max([denominator for _, denominator in ratios], default=1)
    return [numerator * (scale // denominator) for numerator, denominator in ratios], 1 - scale.bit_length()


def exact_products(columns: Sequence[Column]) -> Products:
    if len(columns[0]) > FEW and (sliced := sliced_products([np.asarray(c, float) for c in columns])):
        return sliced
    whole, exponents = zip(*map(integers, columns))
    pairs = combinations_with_replacement(range(len(whole)), 2)
    products = {(i, j): sum(map(mul, whole[i], whole[j])) for i, j in pairs}
    return Products(len(whole[0]), list(exponents), [0] * len(whole), list(map(sum, whole)), products)


def rounded_products(x: Array, y: Array, rough_yy: bool = False) -> Products | None:
    """Plain floating point about a rough centre, with only 32 terms added before an exact sum.

    With `rough_yy`, y's squares are good only for bounding an error.
    """
    keep_memory_warm()
    n, samples = len(x), [column[:: len(column) // 512 + 1] for column in (x, y)]
    centres = [float(s.mean()) if abs(s.mean()) > 0.2 * s.std() else 0.0 for s in samples]
    buffers, partial = np.empty((2, _CHUNK)), np.empty((5, _CHUNK // 8))
    totals = np.empty((5, -(-n // _CHUNK), _CHUNK // 32))
    for index, start in enumerate(range(0, n, _CHUNK)):
        sides = []
        for column, centre, buffer in zip((x, y), centres, buffers):
            part = column[start : start + _CHUNK]
            if centre or len(part) < _CHUNK:
                np.subtract(part, centre, out=buffer[: len(part)])
                buffer[len(part) :], part = 0, buffer
            sides.append(part.reshape(8, -1))
        dx, dy = sides
        np.matmul(_ONES, dx, out=partial[0])
        np.matmul(_ONES, dy, out=partial[1])
        np.einsum("ij,ij->j", dx, dx, out=partial[2])
        np.einsum("ij,ij->j", dx, dy, out=partial[3])
        if rough_yy:
            partial[4, 0], partial[4, 1:] = np.vecdot(dy, dy).sum(), 0
        else:
            np.einsum("ij,ij->j", dy, dy, out=partial[4])
        np.matmul(_ONES[:4], partial.reshape(5, 4, -1), out=totals[:, index])
    coarse, fine = (part.tolist() for part in two_part_sum(totals.reshape(5, -1)))
    if not all(_SAFE**-2 < coarse[row] < _SAFE**2 for row in (2, 4)) or max(map(abs, centres)) > _SAFE:
        return None
    ex, ey = (frexp(sqrt(coarse[row]))[1] - 150 for row in (2, 4))
    sx, sy, xx, xy, yy = (
        int(ldexp(a, -unit)) + int(ldexp(b, -unit))
        for a, b, unit in zip(coarse, fine, (ex, ey, 2 * ex, ex + ey, 2 * ey))
    )
    whole_centres = [int(ldexp(centres[0], -ex)), int(ldexp(centres[1], -ey))]
    # Roundings: two subtractions, one product, and seven and three additions.
    return Products(n, [ex, ey], whole_centres, [sx, sy], {(0, 0): xx, (0, 1): xy, (1, 1): yy}, 13.1 * ROUNDOFF)


def sliced_products(columns: Sequence[Array], exact: bool = True) -> Products | None:
    """Cut each column into slices so narrow that BLAS multiplies them without rounding (Ozaki's scheme).

    Unless `exact`, there is one slice and a small remainder. None if the magnitudes are too extreme.
    """
    plans = [_plan(column, exact) for column in columns]
    if not all(plans):
        return None
    grids, centres, counts = zip(*filter(None, plans))
    owners = [i for i, count in enumerate(counts) for _ in range(count)]
    n, size = len(columns[0]), len(owners)
    pieces = np.ones((size + 1, min(_CHUNK // 8, -(-n // _RUN) * _RUN)))
    runs, partial = pieces.reshape(size + 1, -1, _RUN), []
    for start in range(0, n, pieces.shape[1]):
        length = min(pieces.shape[1], n - start)
        for i, column in enumerate(columns):
            rows = pieces[owners.index(i) :][: counts[i], :length]
            _cut(column[start : start + length], grids[i], centres[i], rows)
        pieces[:, length:] = 0
        partial.append(np.concatenate([np.vecdot(runs[p], runs[p:]) for p in range(size)]))
    totals = zip(*(part.tolist() for part in two_part_sum(np.concatenate(partial, 1))))

    exponents = [frexp(grid)[1] - _BITS * (count if exact else 6) for grid, count in zip(grids, counts)]
    sums, squares = [0] * len(columns), []
    products = dict.fromkeys(combinations_with_replacement(range(len(columns)), 2), 0)
    for p, i in enumerate(owners):
        for q, (coarse, fine) in zip(range(p, size + 1), totals):
            unit = exponents[i] + (exponents[owners[q]] if q < size else 0)
            total = int(ldexp(coarse, -unit)) + int(ldexp(fine, -unit))
            if q == size:
                sums[i] += total
            else:
                products[i, owners[q]] += total * (2 if owners[q] == i and p != q else 1)
            if p == q:
                squares.append(coarse + fine)
    error = 0.0
    if not exact:
        remainder = max(sqrt(low / high) if high else 1.0 for high, low in zip(squares[::2], squares[1::2]))
        error = (_RUN + 2) * ROUNDOFF * remainder * (2.1 + remainder) + 2.0**-100
    whole_centres = [int(ldexp(centre, -exponent)) for centre, exponent in zip(centres, exponents)]
    return Products(n, exponents, whole_centres, sums, products, error)


def _plan(column: Array, exact: bool) -> tuple[float, float, int] | None:
    """A column's first grid, its centre, and how many pieces to cut it into."""
    low, high = float(column.min()), float(column.max())
    if not 1 / _SAFE < max(high, -low) < _SAFE:
        return None
    grid, centre = map(float, grid_and_centre(low, high, _BITS))
    if not exact:
        return grid, centre, 2
    smallest = np.abs(column).min(where=column != 0, initial=np.inf)
    count = 2 + max(0, frexp(grid)[1] - frexp(smallest)[1] + 51) // _BITS
    return (grid, centre, count) if count <= _MOST_SLICES else None


def _cut(rest: Array, grid: float, centre: float, pieces: Array) -> None:
    """Fill the rows of `pieces` so that they add up, exactly, to the numbers less their centre."""
    for piece in pieces[:-1]:
        shift = rounder(grid)
        np.add(rest, shift - centre, out=piece)
        if centre:
            rest = np.subtract(rest, np.subtract(piece, shift - centre, out=pieces[-1]), out=pieces[-1])
            piece -= shift
        else:
            piece -= shift
            rest = np.subtract(rest, piece, out=pieces[-1])
        grid, centre = grid / 2**_BITS, 0.0
