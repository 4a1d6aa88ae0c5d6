"""VLOOKUP, MATCH, XLOOKUP and their kin."""

from typing import Any

import numpy as np

from ..syntax.tree import Call, Constant, Name, Node, Omitted
from ..values import BLANK, ERROR, TAG_OF, Array, CellError, FormulaError, Values
from ..values.coerce import blanks_as_zero
from .context import Area, Context, Unsupported, same
from .logic import take_branches
from .matching import MISSING, find_by_halving, find_exact, find_nearest, find_sorted
from .references import index
from .registry import Kind, special, unless, vectorised

N, VALUE, ARRAY = Kind.NUMBER, Kind.VALUE, Kind.ARRAY
_OMITTED = Omitted()


def _line(table: Values, error: CellError) -> Values:
    if min(table.shape) > 1:
        raise FormulaError(error)
    line: Values = table.remember("line", lambda: table.reshape(-1))
    return line


def _position(sought: Values, line: Values, way: Any) -> Array:
    """By MATCH's third argument: 0 exactly, 1 in ascending data, -1 in descending data."""
    sought, blank = blanks_as_zero(sought), sought.tags == BLANK
    found = np.full(np.broadcast_shapes(sought.shape, np.shape(way)), MISSING)
    for sign in set(np.sign(way).ravel().tolist()):
        here = find_sorted(sought, line, sign < 0) if sign else find_exact(sought, line)
        found = np.where(np.sign(way) == sign, here, found)
    return np.where(blank & (way == 0), MISSING, found)


@vectorised("MATCH", VALUE, ARRAY, N)
def match(sought: Values, table: Values, way: Any = 1.0) -> Values:
    found = _position(sought, _line(table, CellError.NA), way)
    return unless(found == MISSING, CellError.NA, found + 1)


@vectorised("VLOOKUP", VALUE, Kind.RANGE, N, Kind.LOGICAL)
def vlookup(sought: Values, table: Values, column: Array, approximate: Any = True) -> Values:
    found = _position(sought, table.remember("first column", lambda: table[:, 0]), approximate * 1.0)
    result = table[found, np.clip(column, 1, table.shape[1]).astype(int) - 1]
    result = result.failing(column >= table.shape[1] + 1, CellError.REF).failing(column < 1, CellError.VALUE)
    return result.failing(found == MISSING, CellError.NA)


@vectorised("HLOOKUP", VALUE, Kind.RANGE, N, Kind.LOGICAL)
def hlookup(sought: Values, table: Values, row: Array, approximate: Any = True) -> Values:
    return vlookup(sought, table.remember("transposed", lambda: table.map(np.transpose)), row, approximate)


@vectorised("LOOKUP", VALUE, ARRAY, ARRAY)
def lookup(sought: Values, table: Values, results: Values | None = None) -> Values:
    wide = table.shape[1] > table.shape[0]
    found = _position(sought, table.remember("keys", lambda: table[0] if wide else table[:, 0]), 1.0)
    line = (table[-1] if wide else table[:, -1]) if results is None else _line(results, CellError.NA)
    return line[np.minimum(found, line.size - 1)].failing((found == MISSING) | (found >= line.size), CellError.NA)


@vectorised("_xlfn.XMATCH", VALUE, ARRAY, N, N, skippable=True)
def xmatch(sought: Values, table: Values, how: Any = 0.0, direction: Any = 1.0) -> Values:
    line, result = _line(table, CellError.VALUE), Values.of(CellError.VALUE)
    how, direction = np.broadcast_arrays(np.trunc(how), np.trunc(direction))
    for mode, order in set(zip(how.ravel().tolist(), direction.ravel().tolist())):
        if mode == 3:
            raise Unsupported("matching by regular expression is not supported")
        if mode in (-1, 0, 1, 2) and order in (-2, -1, 1, 2) and (mode, abs(order)) != (2, 2):
            if abs(order) == 2:
                found = find_by_halving(sought, line, mode, order < 0)
            elif abs(mode) == 1:
                found = find_nearest(sought, line, mode > 0, order < 0)
            else:
                found = find_exact(sought, line, mode == 2, order < 0)
            here = unless(found == MISSING, CellError.NA, found + 1)
            result = Values.where((how == mode) & (direction == order), here, result)
    return result


@special("_xlfn.XLOOKUP", 3, 6)
def xlookup(context: Context, sought: Node, keys: Node, results: Node, fallback: Node = _OMITTED, *how: Node) -> Any:
    """INDEX of XMATCH, so that it too gives a reference."""
    key_table, result_table = context.operand(keys, array=True), context.operand(results, array=True)
    wanted = context.values(sought)
    context = context.binding("?sought", wanted).binding("?keys", key_table).binding("?results", result_table)
    found = context.values(Call("XMATCH", (Name("?sought"), Name("?keys"), *how)))
    key_shape, result_shape = (
        (same(t.bottom - t.top + 1), same(t.right - t.left + 1)) if isinstance(t, Area) else context.read(t).shape[1:]
        for t in (key_table, result_table)
    )
    axis = 0 if key_shape[1] == 1 and (key_shape[0] > 1 or result_shape[0] == 1) else 1
    if key_shape[axis] != result_shape[axis]:
        return Values.of(CellError.VALUE).overlaid(wanted.errors)
    context = context.binding("?found", found)
    place: list[Node] = [Name("?found"), Constant(0.0)]
    place = place[::-1] if axis else place
    if isinstance(fallback, Omitted):
        return index(context, Name("?results"), *place)
    absent = (found.tags == TAG_OF[CellError.NA]) & (wanted.tags < ERROR)
    return take_branches(context, absent.astype(int), [Call("INDEX", (Name("?results"), *place)), fallback], found)
