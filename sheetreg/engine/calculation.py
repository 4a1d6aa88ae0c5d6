"""A workbook's values, calculated as they are asked for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from ..book import PENDING, UNKNOWN, UNSAVED, Block, Book, Grid
from ..book.blocks import rectangles_in
from ..errors import FormulaSyntaxError, NotCalculated
from ..functions import FUNCTIONS, Function
from ..functions.context import Area, Mode
from ..syntax.address import MAX_COLUMN, MAX_ROW, WHOLE_SHEET, Place, Rect
from ..syntax.tree import Node
from ..values import BLANK, Array, CellError, Values
from .evaluation import Outcome, evaluate, fitted_to
from .graph import Graph, components
from .reading import Pending, Reason, Run
from .scope import Scope
from .sweep import Sweep

Inputs = Sequence[tuple[Place, Values]]
_NOT_YET = Values(np.zeros((1, 1)), np.full((1, 1), PENDING, np.uint8))
_NOTHING = Values.filled((1, 1))


class Calculation:
    def __init__(self, book: Book, cell_by_cell: bool = False) -> None:
        """`cell_by_cell` treats every cell as a block of one, to test that blocks change nothing."""
        self.book, self.graph = book, Graph(book)
        self.functions: Mapping[str, Function] = FUNCTIONS
        self.reasons = [Reason("")]
        self.ranges: dict[tuple[str, Rect], Values] = {}
        self.unchecked: dict[Block, Array] = {}
        """For blocks with cells that have no value: each cell's place in `reasons`, or 0."""
        self.visited: dict[Block, dict[str, Rect]] = {}
        self.inputs: Inputs = ()
        self.changed: Mapping[Block, Rect] = {}
        """The cells downstream of `inputs`, whose saved values no longer hold."""
        self.spills: dict[Block, Rect] = {}
        self.progress: Callable[[float], object] | None = None
        self._pending = {block: block.rect for block in book.blocks}
        self._block_count = len(self._pending)
        self._spilling = [block for block in self._pending if block.kind == "spill"]
        self._discovered: dict[Block, list[Block]] = {}
        self._changed_by: dict[tuple[Place, ...], Mapping[Block, Rect]] = {}
        self._moved: list[Place] = []
        self._source: Callable[[str], Grid] = lambda sheet: book.sheets[sheet].saved
        self._grids: dict[str, Grid] = {}
        self._cell_by_cell = cell_by_cell

    def downstream(self, places: Iterable[Place]) -> dict[Block, Rect]:
        self.calculate(self._computing_references)
        grown = [(block, rect) for block, rect in self.spills.items() if not block.rect.covers(rect)]
        places = list(places)
        while True:
            found = self.graph.affected(places, self.visited)
            more = [Place(b.sheet, rect) for b, rect in grown if b in found and Place(b.sheet, rect) not in places]
            if not more:
                return found
            places += more

    @cached_property
    def _computing_references(self) -> list[Block]:
        return [block for block in self.book.blocks if self.graph.reads(block).computed]

    def with_inputs(self, inputs: Inputs) -> "Calculation":
        """Another calculation, which takes from this one all that the inputs leave as it is."""
        places = tuple(dict.fromkeys(place for place, _ in inputs))
        if (changed := self._changed_by.get(places)) is None:
            if len(self._changed_by) > 100:
                self._changed_by.clear()
            changed = self._changed_by[places] = self.downstream(places)
            self.calculate(p for block in changed for p in self.graph.precedents(block) if p not in changed)
        view = Calculation.__new__(Calculation)
        view.__dict__ = self.__dict__ | {"inputs": inputs, "changed": changed, "progress": None}
        view.ranges, view._grids, view._moved, view._discovered = {}, {}, [], {}
        view.visited, view.spills, view._pending = (dict(self.visited), dict(self.spills), {**changed, **self._pending})
        view._changed_by = {}
        view.unchecked = {block: codes.copy() for block, codes in self.unchecked.items()}
        view._source = self.grid
        for place, _ in inputs:
            for block in self.book.blocks_in(place) if view.unchecked else ():
                view._clear_reasons(block, block.rect.overlap(place.rect) or block.rect)
        return view

    def grid(self, sheet: str) -> Grid:
        if (grid := self._grids.get(sheet)) is None:
            grid = self._grids[sheet] = self._source(sheet).copy()
            for block in self.book.sheets[sheet].blocks:
                if rect := self._pending.get(block):
                    grid.views(rect)[1].fill(PENDING)
            self._apply_inputs(Place(sheet, WHOLE_SHEET))
        return grid

    def is_input(self, place: Place) -> bool:
        return any(place.overlaps(given) for given, _ in self.inputs)

    def is_changed(self, cell: Place) -> bool:
        """Whether a formula's cell is downstream of the inputs."""
        block = self.book.block_at(cell)
        return bool(block and (rect := self.changed.get(block)) and rect.overlap(cell.rect))

    def spill_of(self, place: Place) -> Rect | None:
        block = self.book.block_at(place)
        if block is None or block.kind == "filled" or block.rect.first != place.rect:
            return None
        return self.spills.get(block, block.rect)

    def values(self, place: Place) -> Values:
        """The calculated values of a rectangle. Raises NotCalculated if a cell of it has none."""
        self.calculate(blocks := self.book.blocks_in(place))
        for block in blocks:
            if block in self.unchecked and (part := block.rect.overlap(place.rect)):
                for down, across in np.argwhere(self.unchecked[block][part.within(block.rect)])[:1].tolist():
                    cell = Place(place.sheet, part.first.shifted(down, across))
                    raise NotCalculated(f"{cell} cannot be calculated: {self.reason_at(block, cell.rect)}")
        return self.grid(place.sheet).read(place.rect)

    def reason_at(self, block: Block, cell: Rect) -> str:
        return self.spelled(self.reasons[self.unchecked[block][cell.within(block.rect)].item(0)], block)

    @staticmethod
    def spelled(reason: Reason, block: Block | None = None) -> str:
        if reason.root is None or (block and block.place.overlaps(reason.root)):
            return reason.cause
        return f"it needs {reason.root}, where {reason.cause}"

    def outcome(self, tree: Node | FormulaSyntaxError, place: Place, array: bool, part: Node | None = None) -> Outcome:
        """A formula that is not in the workbook, as if it stood at a place."""
        self.calculate([])
        while True:
            try:
                with np.errstate(all="ignore"):
                    return evaluate(self, tree, place, array, part)
            except Pending as pending:
                self.calculate(self._owners(pending))

    def place_of(self, node: Node, at: Place) -> Place | None:
        """The cells that part of a formula refers to, or None if it is not one rectangle."""
        while True:
            try:
                with np.errstate(all="ignore"):
                    area = Scope(Run(self, (MAX_ROW, MAX_COLUMN)), at.sheet, at.rect.first, Mode.ARRAY, node).operand(
                        node
                    )
                return area.place if isinstance(area, Area) else None
            except Pending as pending:
                self.calculate(self._owners(pending))

    def not_calculated(self) -> Iterator[tuple[Place, str]]:
        for block, codes in self.unchecked.items():
            for rect, _ in rectangles_in(codes != 0, block.rect):
                yield Place(block.sheet, rect), self.reason_at(block, rect.first)

    def calculate(self, blocks: Iterable[Block] | None = None) -> None:
        wanted = list(self._pending if blocks is None else blocks)
        with np.errstate(all="ignore"):
            # A spill may reach any cell below it, so those are settled first, and again if one has moved.
            for _ in range(len(self._spilling) + 1 if self._spilling else 0):
                self._calculate(self._spilling)
                if not self._moved:
                    break
                self._redo_after_spills()
            self._calculate(self._pending if blocks is None else wanted)

    def _calculate(self, blocks: Iterable[Block]) -> None:
        pending = self._pending
        waiting: list[Iterator[list[Block]]] = [components([b for b in blocks if b in pending], self._needs)]
        while waiting:
            if (component := next(waiting[-1], None)) is None:
                waiting.pop()
            elif component := [block for block in component if block in pending]:
                try:
                    self._calculate_component(component)
                except Pending as surprise:
                    # A computed reference led somewhere that the formula's text does not show.
                    for block in component:
                        self._discovered.setdefault(block, []).extend(self._owners(surprise))
                    waiting.append(components(component, self._needs))

    def _needs(self, block: Block) -> list[Block]:
        known = self.graph.precedents(block)
        return [
            other
            for other in (known + self._discovered[block] if block in self._discovered else known)
            if other in self._pending
        ]

    def _owners(self, pending: Pending) -> list[Block]:
        hull = Rect(*(int(end(edge)) for end in (np.min, np.max) for edge in (pending.rows, pending.columns)))
        return [block for block in self.book.blocks_in(Place(pending.sheet, hull)) if block in self._pending]

    def _calculate_component(self, blocks: list[Block]) -> None:
        first = blocks[0]
        if len(blocks) == 1 and not (
            self._cell_by_cell or first in self.graph.precedents(first) or first in self._discovered.get(first, ())
        ):
            self.evaluate_into(first, self._pending[first])
        elif not self._cell_by_cell and (pieces := self.graph.untangled(blocks)):
            for block, rect in pieces:
                self.evaluate_into(block, rect)
        else:
            Sweep(self, blocks, plain=not self._cell_by_cell).run()
        for block in blocks:
            del self._pending[block]
        if self.progress:
            self.progress(1 - len(self._pending) / self._block_count)

    def evaluate_into(self, block: Block, rect: Rect) -> None:
        place = Place(block.sheet, rect)
        values, refused, visited = evaluate(self, block.formula.parsed, place, block.kind != "filled")
        if self.book.rounds_as_displayed:
            refused = [(None, Reason("the workbook rounds each result to its format (precision as displayed)"))]
        if block.kind == "array":
            values = fitted_to(values, rect)
        if block.kind == "spill" and not refused:
            self._spill(block, values)
        else:
            self.grid(block.sheet).write(rect, values[:1, :1] if block.kind == "spill" else values)
        if block in self.unchecked:
            self._clear_reasons(block, rect)
        if refused:
            self.refuse(block, rect, refused)
        for sheet, seen in visited:
            known = self.visited.get(block, {})
            self.visited[block] = known | {sheet: seen.hull(known.get(sheet, seen))}
        if self.inputs:
            self._apply_inputs(place, block)

    def refuse(self, block: Block, rect: Rect, refused: list[tuple[Array | None, Reason]]) -> None:
        """Some cells have no value. Each lends its saved one, unless something that it reads has changed."""
        codes: Array = np.zeros(rect.size, np.int32)
        for members, reason in refused[::-1]:
            own = rect if members is None else rect.first.shifted(*divmod(int(members[0]), rect.width))
            root = Place(block.sheet, own)
            codes[slice(None) if members is None or block.kind != "filled" else members] = len(self.reasons)
            self.reasons.append(Reason(reason.cause, reason.root or root))
        codes = codes.reshape(rect.height, rect.width)
        whole = self.unchecked.setdefault(block, np.zeros((block.rect.height, block.rect.width), np.int32))
        whole[rect.within(block.rect)] = codes

        saved_num, saved_tag = self.book.sheets[block.sheet].saved.raw(rect)
        lends = saved_tag != UNSAVED
        if (stale := self.changed.get(block)) and (stale := stale.overlap(rect)):
            lends[stale.within(rect)] = False
        num, tag = self.grid(block.sheet).views(rect)
        np.copyto(num, np.where(lends, saved_num, codes), where=codes != 0)
        np.copyto(tag, np.where(lends, saved_tag, np.uint8(UNKNOWN)), where=codes != 0)

    def _clear_reasons(self, block: Block, rect: Rect) -> None:
        if block in self.unchecked:
            self.unchecked[block][rect.within(block.rect)] = 0

    def _apply_inputs(self, over: Place, block: Block | None = None) -> None:
        for place, values in self.inputs:
            if place.sheet == over.sheet and (part := place.rect.overlap(over.rect)):
                self._grids[place.sheet].write(place.rect, values)
                if block:
                    self._clear_reasons(block, part)

    def _spill(self, block: Block, values: Values) -> None:
        grid, (top, left, _, _) = self.grid(block.sheet), block.rect
        before = self.spills.get(block, block.rect)
        rect = Rect(top, left, top + values.shape[0] - 1, left + values.shape[1] - 1)
        grid.write(block.rect, _NOTHING)
        grid.write(before, _NOTHING)
        if not WHOLE_SHEET.covers(rect) or (grid.raw(rect)[1] != BLANK).any():
            rect, values = rect.first, Values.of(CellError.SPILL)[0]
        grid.write(rect, values)
        self.spills[block] = rect
        for reach in {before, rect}:
            if reach.bottom > block.rect.bottom:
                self._moved.append(Place(block.sheet, reach._replace(top=block.rect.bottom + 1)))
            if reach.right > block.rect.right:
                self._moved.append(Place(block.sheet, reach._replace(left=block.rect.right + 1)))

    def _redo_after_spills(self) -> None:
        reached, self._moved = self.graph.affected(self._moved, self.visited), []
        self.ranges.clear()
        self.changed = {**self.changed, **{block: block.rect for block in reached}}
        for block in reached:
            self._pending[block] = block.rect
            self.grid(block.sheet).write(block.rect, _NOT_YET)
            self._apply_inputs(block.place)
