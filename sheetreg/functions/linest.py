"""LINEST, TREND, LOGEST and GROWTH. Unlike SLOPE they drop nothing: any cell that is no number is #VALUE!."""

from typing import Any

import numpy as np

from ..stats.least_squares import LeastSquares, least_squares
from ..values import BLANK, ERROR, LOGICAL, TEXT, Array, CellError, Dialect, FormulaError, Value, Values
from ..values.coerce import to_logicals
from .registry import Kind, spilling

ARRAY, FLAG = Kind.ARRAY, Kind.ANYTHING


class _Data:
    """y as a vector and x as a column for each variable, however they lie on the sheet."""

    def __init__(self, y: Values, x: Values | None, new_x: Values | None = None) -> None:
        self._known_x = x = Values(np.arange(1.0, y.size + 1).reshape(y.shape)) if x is None else x
        self._new_x = new_x = x if new_x is None else new_x
        self._single = x.shape == y.shape
        self._in_rows = not self._single and y.shape[1] != 1
        along = 1 if self._in_rows else 0
        if not self._single:
            if y.shape[1 - along] != 1 or x.shape[along] != y.shape[along]:
                if y.size != 1 or x.shape[1] != 1:
                    raise FormulaError(CellError.REF, f"y is {_size(y)} and x is {_size(x)}, which do not fit")
                self._in_rows, along = True, 1
            if new_x.shape[1 - along] != x.shape[1 - along]:
                raise FormulaError(CellError.REF, f"x is {_size(x)} and the new x is {_size(new_x)}, which do not fit")
        for name, side in (("y", y), ("x", x), ("the new x", new_x)):
            if np.count_nonzero(side.tags):
                position = int((side.tags != 0).argmax())
                tag = side.tags.item(position)
                what = {BLANK: "a blank", TEXT: "text", LOGICAL: "a boolean"}.get(tag, "an error")
                raise FormulaError(CellError.VALUE, f"{name} has {what} at index {position}, and only numbers will do")
        if not y.size:
            raise FormulaError(CellError.VALUE, "y is empty")
        self._y = y

    def _columns(self, x: Values) -> Array:
        return x.num.reshape(-1, 1) if self._single else x.num.T if self._in_rows else x.num

    def fit(self, constant: Value, logarithms: bool) -> LeastSquares:
        y = self._y.num.ravel()
        if logarithms and (y <= 0).any():
            raise FormulaError(CellError.NUM, "an exponential curve needs every y to be above 0")
        return least_squares(np.log(y) if logarithms else y, self._columns(self._known_x), _flag(constant))

    def predictions(self, fit: LeastSquares) -> Array:
        shape = self._new_x.shape if self._single else (1, -1) if self._in_rows else (-1, 1)
        return fit.predict(self._columns(self._new_x)).reshape(shape)


def _size(values: Values) -> str:
    return "{} by {}".format(*values.shape)


def _flag(value: Value) -> bool:
    truth = to_logicals(Values.of(value))
    if truth.tags.item() >= ERROR:
        raise FormulaError(CellError.VALUE, f"{value} is not TRUE or FALSE")
    return bool(truth.num.item())


def _table(fit: LeastSquares, constant: bool, statistics: bool, first_row: Any) -> Values:
    """Excel's layout, in which the last variable comes first."""
    rows: list[list[Any]] = [first_row([*fit.coefficients[::-1], fit.intercept]).tolist()]
    if statistics:
        rows.append([*fit.standard_errors[::-1], fit.intercept_error if constant else CellError.NA])
        pairs = (fit.rsq, fit.steyx), (fit.f, float(fit.df)), (fit.explained_ss, fit.residual_ss)
        rows += [[*pair, *[CellError.NA] * (len(fit.coefficients) - 1)] for pair in pairs]
    cells = [CellError.NUM if isinstance(cell, float) and cell - cell != 0 else cell for row in rows for cell in row]
    return Values.from_list(cells, (len(rows), -1))


@spilling("LINEST", ARRAY, ARRAY, FLAG, FLAG)
def linest(y: Values, x: Values | None = None, constant: Value = True, statistics: Value = False) -> Values:
    return _table(_Data(y, x).fit(constant, False), _flag(constant), _flag(statistics), np.array)


@spilling("LOGEST", ARRAY, ARRAY, FLAG, FLAG)
def logest(y: Values, x: Values | None = None, constant: Value = True, statistics: Value = False) -> Values:
    return _table(_Data(y, x).fit(constant, True), _flag(constant), _flag(statistics), np.exp)


@spilling("TREND", ARRAY, ARRAY, ARRAY, FLAG, needs="dialect")
def trend(
    y: Values, x: Values | None = None, new_x: Values | None = None, constant: Value = True, *, dialect: Dialect
) -> Values:
    data = _Data(y, x, new_x)
    if dialect == "sheets" and y.size == 1:
        raise FormulaError(CellError.NA, "Google Sheets needs at least 2 points")
    return Values.numbers(data.predictions(data.fit(constant, False)))


@spilling("GROWTH", ARRAY, ARRAY, ARRAY, FLAG)
def growth(y: Values, x: Values | None = None, new_x: Values | None = None, constant: Value = True) -> Values:
    data = _Data(y, x, new_x)
    return Values.numbers(np.exp(data.predictions(data.fit(constant, True))))
