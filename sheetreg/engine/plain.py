"""A formula as a function of plain floats, for blocks that have to be taken a cell at a time.

numpy costs tens of microseconds for a step that Python does in one. Whatever part of the formula does
not wait on the sweep is still evaluated for the whole block at once.
"""

from collections.abc import Callable, Iterator
from functools import cache
from itertools import product
from math import sqrt
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..book import PENDING, UNSAVED, Block
from ..book.names import definition
from ..functions.operators import ARITHMETIC, CLOSE, COMPARISONS, NEGLIGIBLE
from ..syntax.address import Rect
from ..syntax.tree import Binary, Brackets, Call, Constant, Name, Node, Reference, Unary
from ..values import BLANK, ERROR, LOGICAL, NUMBER, TEXT, Array
from .evaluation import evaluate
from .reading import Cells, Pending

Step: TypeAlias = Callable[[Any], Any]
"""From a cell's position in its block, as `position_in` gives it, to its value."""
_FEW_CELLS = 200


class NotPlain(Exception):
    """This formula, or this cell of it, needs the full evaluator."""


class Settled(Exception):
    """The cell's value is no number. It has this tag, and this number in the grid."""


class Waiting(Exception):
    """The cell with this sheet, row and column comes first."""

    position: Any = None
    """Of the cell that waits."""


def position_in(rect: Rect, down: int, across: int) -> Any:
    """One number in a single row or column, since that is much the quicker index."""
    return down + across if 1 in (rect.height, rect.width) else (down, across)


def cell_at(rect: Rect, position: Any) -> Rect:
    return rect.first.shifted(*position if isinstance(position, tuple) else divmod(position, rect.width))


def indexable(array: Array, rect: Rect) -> Any:
    """A view that Python indexes by position without going through numpy."""
    shape = rect.height, rect.width
    whole = array if array.shape == shape else np.broadcast_to(array, shape)
    return (whole[0] if rect.height == 1 else whole[:, 0] if rect.width == 1 else whole).data


def compile_plain(cells: Cells, block: Block) -> Step | None:
    tree = block.formula.parsed
    if block.kind != "filled" or isinstance(tree, Exception):
        return None
    try:
        return _Compiler(cells, block, tree).number(tree, (BLANK, TEXT))
    except (NotPlain, RecursionError):
        return None


class _Compiler:
    def __init__(self, cells: Cells, block: Block, tree: Node) -> None:
        self._cells, self._block, self._tree = cells, block, tree

    def number(self, node: Node, tolerated: tuple[int, ...] = (BLANK,)) -> Step:
        """`tolerated` are the types that count as numbers here, and TEXT if this is the cell's result."""
        if isinstance(node := self._resolved(node), Reference) and node.form == "cell":
            return self._cell(node, tolerated)
        if hoisted := self._hoisted(node, tolerated):
            return hoisted
        match node:
            case Brackets(inner) | Unary("+", inner):
                return self.number(inner, tolerated)
            case Unary("-", inner):
                operand = self.number(inner)
                return lambda at: 0.0 - operand(at)
            case Binary(symbol, left, right) if symbol in ARITHMETIC and len(node.chain()[1]) < 30:
                return _arithmetic(symbol, self.number(left), self.number(right), node is self._tree)
            case Binary(symbol, left, right) if symbol in COMPARISONS and LOGICAL in tolerated:
                return _comparison(COMPARISONS[symbol], self.number(left), self.number(right))
            case Call("IF", (test, then, otherwise)):
                holds = self.number(test, (BLANK, LOGICAL))
                first, second = self.number(then, tolerated), self.number(otherwise, tolerated)
                return lambda at: first(at) if _finite(holds(at)) else second(at)
            case Call("IFERROR", (tried, fallback)):
                return _caught(self.number(tried, tolerated), self.number(fallback, tolerated))
            case Call("SUM" | "COUNT" | "AVERAGE" as name, (only,)) if isinstance(
                only := self._resolved(only), Reference
            ):
                return self._over_range(name, only)
            case Call("MAX" | "MIN" as name, arguments) if arguments and not any(map(_may_be_range, arguments)):
                pick, steps = (max if name == "MAX" else min, [self.number(argument, ()) for argument in arguments])
                return lambda at: pick([_finite(step(at)) for step in steps])
            case Call("ABS" | "SQRT" as name, (inner,)):
                operand, function = self.number(inner), abs if name == "ABS" else _root
                return lambda at: function(operand(at))
        raise NotPlain

    def _resolved(self, node: Node) -> Node:
        meaning = definition(self._cells.book, node, self._block.place) if isinstance(node, Name) else node
        return meaning if isinstance(meaning, Reference) and meaning.fixed else node

    def _hoisted(self, node: Node, tolerated: tuple[int, ...]) -> Step | None:
        try:
            values, refused, visited = evaluate(self._cells, self._tree, self._block.place, part=node)
        except Pending:
            return None
        if refused or visited:
            raise NotPlain
        return self._leaf(self._cells.grid(self._block.sheet).stored(values), values.tags, tolerated, None)

    def _views(self, node: Reference) -> tuple[str, Rect, Array, Array]:
        """Of all that a reference reads. They have to be the grid's own arrays, since it changes under them."""
        sheet, swept = (self._cells.book.sheet_name(node.sheet or self._block.sheet), node.swept(self._block.rect))
        if sheet is None or node.last_sheet or not any(p.rect.covers(swept) for p in self._cells.grid(sheet).panels):
            raise NotPlain
        return sheet, swept, *self._cells.grid(sheet).raw(swept)

    def _cell(self, node: Reference, tolerated: tuple[int, ...]) -> Step:
        sheet, swept, num, tag = self._views(node)
        if swept.size > self._block.rect.size:
            raise NotPlain
        return self._leaf(
            num, tag, tolerated, lambda at: Waiting(sheet, *node.at(*cell_at(self._block.rect, at)[:2])[:2])
        )

    def _leaf(self, num: Array, tag: Array, tolerated: tuple[int, ...], waiting: Step | None) -> Step:
        numbers, tags = indexable(num, self._block.rect), indexable(tag, self._block.rect)
        if not tag.any():
            return numbers.__getitem__  # type: ignore[no-any-return]

        def read(at: Any) -> Any:
            if not (kind := tags[at]) or (kind in tolerated and kind != TEXT):
                return numbers[at]
            if kind in tolerated or ERROR <= kind < UNSAVED:
                raise Settled(kind, numbers[at])
            raise waiting(at) if waiting and kind == PENDING else NotPlain

        return read

    def _over_range(self, name: str, node: Reference) -> Step:
        rect, (_, swept, num, tag) = self._block.rect, self._views(node)
        if (
            max(swept.size, rect.size) > _FEW_CELLS * 1000
            or node.at(*rect[2:]).size + node.at(*rect[:2]).size > 2 * _FEW_CELLS
        ):
            raise NotPlain

        @cache
        def views(at: Any) -> tuple[Any, Any]:
            if 1 not in ((own := node.at(*cell_at(rect, at)[:2])).height, own.width):
                raise NotPlain
            return indexable(num[own.within(swept)], own), indexable(tag[own.within(swept)], own)

        def step(at: Any) -> float:
            numbers, tags = views(at)
            if max(kinds := tags.tolist()) >= ERROR:
                raise NotPlain
            if name == "COUNT":
                return float(kinds.count(NUMBER))
            total = 0.0
            for number, kind in zip(numbers, kinds):
                total += 0.0 if kind else number
            if name == "AVERAGE":
                return float(total / kinds.count(NUMBER))
            return 0.0 if not kinds[-1] and abs(total) < abs(numbers[-1]) * NEGLIGIBLE else total

        return step


def _may_be_range(node: Node) -> bool:
    return node.form != "cell" if isinstance(node, Reference) else not isinstance(node, Binary | Constant | Unary)


def _root(number: float) -> float:
    if not number >= 0:
        raise NotPlain
    return sqrt(number)


def _finite(number: float) -> float:
    if number - number:
        raise NotPlain
    return number


def _arithmetic(symbol: str, left: Step, right: Step, last: bool) -> Step:
    operate = ARITHMETIC[symbol]

    def snapped(at: Any) -> float:
        result: float = operate(first := left(at), right(at))
        return 0.0 if abs(result) < abs(first) * NEGLIGIBLE else result

    def power(at: Any) -> float:
        base, exponent = _finite(left(at)), _finite(right(at))
        if exponent != 2 and base <= 0:
            raise NotPlain
        return base * base if exponent == 2 else float(operate(base, exponent))

    if symbol == "/":
        return lambda at: operate(left(at), _finite(right(at)))
    return power if symbol == "^" else snapped if last and symbol in "+-" else lambda at: operate(left(at), right(at))


def _comparison(compare: Callable[[float, float], bool], left: Step, right: Step) -> Step:
    def step(at: Any) -> bool:
        a, b = _finite(left(at)), _finite(right(at))
        if a != b and abs(a - b) < abs(a) * CLOSE:
            raise NotPlain
        return compare(a, b)

    return step


def _caught(tried: Step, fallback: Step) -> Step:
    def step(at: Any) -> Any:
        try:
            return _finite(tried(at))
        except Settled as settled:
            if settled.args[0] < ERROR:
                raise
            return fallback(at)

    return step


class Plain(NamedTuple):
    """A compiled block, with the cells that it fills."""

    step: Step
    numbers: Any
    tags: Any

    @classmethod
    def of(cls, cells: Cells, block: Block) -> "Plain | None":
        step = compile_plain(cells, block)
        return step and cls(
            step, *(indexable(array, block.rect) for array in cells.grid(block.sheet).views(block.rect))
        )

    def fill(self, positions: Iterator[Any], only_pending: bool = False) -> Any:
        """Calculate cells until one cannot be, and return its position. Raises Waiting as a step does."""
        step, numbers, tags = self
        for at in positions:
            if only_pending and tags[at] != PENDING:
                continue
            try:
                if (value := step(at)) - value:
                    return at
                numbers[at], tags[at] = value, NUMBER
            except Settled as settled:
                tags[at], numbers[at] = settled.args
            except (NotPlain, ArithmeticError):
                return at
            except Waiting as waiting:
                waiting.position = at
                raise
        return None


def positions_in(rect: Rect) -> Iterator[Any]:
    return iter(range(rect.size)) if 1 in (rect.height, rect.width) else product(range(rect.height), range(rect.width))
