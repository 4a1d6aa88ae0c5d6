"""COUNTIF, SUMIFS and their kin."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..syntax.tree import Name, Node
from ..values import BLANK, LOGICAL, NUMBER, TAG_OF, TEXT, Array, CellError, Value, Values
from ..values.coerce import number_of_text
from . import aggregates
from .context import Area, Context, aligned
from .matching import has_wildcards, wildcards
from .operators import COMPARISONS, collation_key, difference
from .references import not_a_reference
from .registry import MANY, as_values, own_errors, special
from .sample import Sample

_ERRORS = {error.value.lower(): error for error in CellError}


class _Cells:
    """A range made ready for many criteria: each distinct text is looked at once."""

    def __init__(self, cells: Values) -> None:
        self.num, self.tags = cells.num.ravel(), cells.tags.ravel()
        is_text = self.tags == TEXT
        self._codes: dict[str, int] = {}
        self._text_code = np.full(len(self.tags), -1)
        texts = cells.text_array.ravel()[is_text].tolist()
        self._text_code[is_text] = [self._codes.setdefault(text.lower(), len(self._codes)) for text in texts]
        self._numeric_texts: dict[float | None, list[int]] = {}
        for text, code in self._codes.items():
            self._numeric_texts.setdefault(number_of_text(text), []).append(code)

    def _texts_where(self, test: Callable[[str], Any]) -> Array:
        return np.array([*(bool(test(text)) for text in self._codes), False]).take(self._text_code)

    def meeting(self, criterion: Value) -> Any:
        symbol, target = "", 0.0 if criterion is None else criterion
        if isinstance(criterion, str):
            symbol, rest = re.findall(r"^(<>|<=|>=|[<>=]|)(.*)$", criterion.lower(), re.DOTALL)[0]
            number = number_of_text(rest)
            words: dict[str, bool | CellError] = {"true": True, "false": False, **_ERRORS}
            target = number if number is not None else words.get(rest, rest)
        if target == "" and symbol in ("", "=", "<>"):
            blank = self.tags == BLANK
            return ~blank if symbol == "<>" else blank if symbol else blank | self._equal("", False)
        if symbol in ("", "=", "<>"):
            equal = self._equal(target, symbol != "<>")
            return ~equal if symbol == "<>" else equal
        compare = COMPARISONS[symbol]
        if isinstance(target, str):
            return self._texts_where(lambda text: target and compare(collation_key(text), collation_key(target)))
        if isinstance(target, CellError):
            return (self.tags > TEXT) & compare(self.tags, TAG_OF[target])
        wanted = LOGICAL if isinstance(target, bool) else NUMBER
        return (self.tags == wanted) & compare(difference(self.num, np.array(float(target))), 0)

    def _equal(self, target: Any, numeric_text: bool) -> Any:
        if isinstance(target, CellError):
            return self.tags == TAG_OF[target]
        if isinstance(target, str):
            if has_wildcards(target):
                return self._texts_where(wildcards(target).fullmatch)
            return self._text_code == self._codes.get(target, -2)
        equal = (self.num == target) & (self.tags == (LOGICAL if isinstance(target, bool) else NUMBER))
        if numeric_text and not isinstance(target, bool) and target in self._numeric_texts:
            equal |= np.isin(self._text_code, self._numeric_texts[target])
        return equal


def _where(
    context: Context, reduce: Callable[[Sample], Any] | None, summed: Node | None, tests: Sequence[Node]
) -> Values:
    """Reduce, or else count, the cells that meet every (range, criterion) of `tests`."""
    operands = [context.operand(node) for node in (*tests[::2], *([summed] if summed else []))]
    for operand in operands:
        if not isinstance(operand, Area):
            return not_a_reference(operand)
    tables, criteria = ([context.read(operand) for operand in operands], [context.values(n) for n in tests[1::2]])
    if len(tests) % 2 or len({table.shape[1:] for table in tables}) > 1:
        return Values.of(CellError.VALUE)
    batch = max(len(table.num) for table in tables)
    shape = np.broadcast_shapes((batch, 1, 1), *(c.shape for c in aligned(criteria)))
    questions = zip(*(c.broadcast(shape).reshape(-1).tolist() for c in aligned(criteria)))
    answers: dict[Any, Value] = {}
    results, each = [], shape[1] * shape[2]
    for position, question in enumerate(questions):
        cell = position // each if batch > 1 else 0
        if (key := (cell, question, *map(type, question))) not in answers:
            own = [table if len(table.num) == 1 else table[cell] for table in tables]
            met = [t.remember("cells", partial(_Cells, t)).meeting(c) for t, c in zip(own, question)]
            chosen = np.logical_and.reduce(met)
            if chosen[-1] and reduce is None:
                context.counts_blanks()
            answers[key] = float(np.count_nonzero(chosen)) if reduce is None else _reduced(reduce, own[-1], chosen)
        results.append(answers[key])
    result = Values.from_list(results, shape)
    for operand in operands:
        result = result.overlaid(own_errors(operand))
    return result


def _reduced(reduce: Callable[[Sample], Any], cells: Values, chosen: Array) -> Value:
    some = cells.reshape(1, -1)[:, chosen] if chosen.any() else Values.filled((1, 1))
    sample = Sample(some)
    return as_values(reduce(sample)).overlaid(sample.errors).item()


@special("COUNTIF COUNTIFS", 2, MANY)
def count_where(context: Context, *tests: Node) -> Values:
    return _where(context, None, None, tests)


def _declare_many(name: str, reduce: Callable[[Sample], Any]) -> None:
    special(name, 3, MANY)(lambda context, summed, *tests: _where(context, reduce, summed, tests))


def _declare_one(name: str, reduce: Callable[[Sample], Any]) -> None:
    @special(name, 2, 3)
    def one_test(context: Context, tested: Node, criterion: Node, summed: Node | None = None) -> Values:
        """Of the range to add up only the corner counts: it takes the size of the range that is tested."""
        first, second = context.operand(tested), context.operand(summed or tested)
        if isinstance(first, Area) and isinstance(second, Area):
            bottom, right = second.top + first.bottom - first.top, second.left + first.right - first.left
            if np.any(bottom != second.bottom) or np.any(right != second.right):
                second = context.visited(second._replace(bottom=bottom, right=right))
        context = context.binding("?tested", first).binding("?summed", second)
        return _where(context, reduce, Name("?summed"), (Name("?tested"), criterion))


_declare_one("SUMIF", aggregates.total)
_declare_one("AVERAGEIF", aggregates.average)
_declare_many("SUMIFS", aggregates.total)
_declare_many("AVERAGEIFS", aggregates.average)
_declare_many("_xlfn.MAXIFS", aggregates.maximum)
_declare_many("_xlfn.MINIFS", aggregates.minimum)
