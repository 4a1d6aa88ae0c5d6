"""A formula as a function of plain floats, for blocks that have to be taken a cell at a time.

numpy costs tens of microseconds for a step that Python does in one. Whatever part of the formula does
not wait on the sweep is still evaluated for the whole block at once.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from ..book import PENDING, UNSAVED, Block
from ..functions.operators import ARITHMETIC, CLOSE, COMPARISONS, NEGLIGIBLE
from ..syntax.address import Rect
from ..syntax.tree import Binary, Brackets, Call, Node, Reference, Unary
from ..values import BLANK, ERROR, LOGICAL, Array
from .evaluation import evaluate
from .reading import Cells, Pending

Step: TypeAlias = Callable[[Any], Any]
"""From a cell's position in its block, as `position_in` gives it, to its value."""


class NotPlain(Exception):
    """This formula, or this cell of it, needs the full evaluator."""


class Failed(Exception):
    """The cell's value is the error with this tag."""


class Waiting(Exception):
    """The cell with this sheet, row and column comes first."""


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
    if block.kind != "filled" or block.rect.size < 8 or isinstance(tree, Exception):
        return None
    try:
        return _Compiler(cells, block, tree).number(tree)
    except (NotPlain, RecursionError):
        return None


class _Compiler:
    def __init__(self, cells: Cells, block: Block, tree: Node) -> None:
        self._cells, self._block, self._tree = cells, block, tree

    def number(self, node: Node, tolerated: tuple[int, ...] = (BLANK,)) -> Step:
        """`tolerated` are the types that count as numbers here."""
        if isinstance(node, Reference) and node.form == "cell":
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
            case Call("MAX" | "MIN" as name, arguments) if arguments and not any(map(_may_be_range, arguments)):
                pick, steps = max if name == "MAX" else min, [self.number(argument, ()) for argument in arguments]
                return lambda at: pick([_finite(step(at)) for step in steps])
            case Call("ABS", (inner,)):
                operand = self.number(inner)
                return lambda at: abs(operand(at))
        raise NotPlain

    def _hoisted(self, node: Node, tolerated: tuple[int, ...]) -> Step | None:
        try:
            values, refused, visited = evaluate(self._cells, self._tree, self._block.place, part=node)
        except Pending:
            return None
        if refused or visited:
            raise NotPlain
        return self._leaf(values.num, values.tags, tolerated, None)

    def _cell(self, node: Reference, tolerated: tuple[int, ...]) -> Step:
        sheet, swept = self._cells.book.sheet_name(node.sheet or self._block.sheet), node.swept(self._block.rect)
        if sheet is None or node.last_sheet or swept.size > self._block.rect.size:
            raise NotPlain
        num, tag = self._cells.grid(sheet).raw(swept)
        return self._leaf(num, tag, tolerated, lambda at: Waiting(sheet, *node.at(*cell_at(self._block.rect, at)[:2])[:2]))

    def _leaf(self, num: Array, tag: Array, tolerated: tuple[int, ...], waiting: Step | None) -> Step:
        numbers, tags = indexable(num, self._block.rect), indexable(tag, self._block.rect)
        if not tag.any():
            return numbers.__getitem__  # type: ignore[no-any-return]

        def read(at: Any) -> Any:
            if (kind := tags[at]) and kind not in tolerated:
                raise waiting(at) if waiting and kind == PENDING else Failed(kind) if ERROR <= kind < UNSAVED else NotPlain
            return numbers[at]

        return read


def _may_be_range(node: Node) -> bool:
    return node.form != "cell" if isinstance(node, Reference) else type(node).__name__ not in ("Binary", "Constant", "Unary")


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
        if (base := _finite(left(at))) <= 0:
            raise NotPlain
        return base * base if (exponent := _finite(right(at))) == 2 else float(operate(base, exponent))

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
        except Failed:
            return fallback(at)

    return step
