"""A workbook as a function: the blocks between some inputs and outputs, made ready to run again and again."""

import threading
from collections.abc import Sequence

import numpy as np

from ..book import PENDING, Block
from ..syntax.address import MAX_COLUMN, MAX_ROW, Place, Rect
from ..values import Values
from .calculation import Calculation, Inputs
from .graph import components
from .plain import Plain, positions_in

_Step = tuple[Block, Rect, Plain | None]
_FEW_CELLS = 100  # up to which plain floats beat numpy
_RUNS = 10_000  # after which the text that the runs have made is let go


class Program:
    def __init__(self, original: Calculation, fixed: Inputs, inputs: Sequence[Place], outputs: Sequence[Place]) -> None:
        self._original, self._fixed, self._inputs, self._outputs = original, list(fixed), inputs, outputs
        self._lock = threading.Lock()
        self._prepare()

    def _prepare(self) -> None:
        """One view is kept and overwritten in a fixed order, if there is an order that holds for any inputs."""
        original, book, graph = self._original, self._original.book, self._original.graph
        self._runs = 0
        self._steps: list[_Step] | None = None
        if any(place.rect.bottom == MAX_ROW or place.rect.right == MAX_COLUMN for place in self._inputs):
            return
        original.calculate()
        unknown = Values.filled((1, 1), PENDING)
        self._view = view = original.with_inputs([*self._fixed, *((place, unknown) for place in self._inputs)])

        def needs(block: Block) -> list[Block]:
            return [other for other in graph.precedents(block) if other in view.changed]

        pieces: list[tuple[Block, Rect]] = []
        results = [block for place in self._outputs for block in book.blocks_in(place)]
        for first, *others in components([block for block in results if block in view.changed], needs):
            found = graph.untangled([first, *others]) if others or first in needs(first) else [(first, first.rect)]
            if not found or graph.reads(first).computed:
                return
            pieces += found
        blocks = [*results, *(block for block, _ in pieces)]
        if any(block.kind == "spill" for block in view.changed) or any(block in original.unchecked for block in blocks):
            return
        for place in (*(block.place for block in blocks), *self._inputs):
            view.grid(place.sheet).views(place.rect)

        def compiled(block: Block, rect: Rect) -> Plain | None:
            worthwhile = rect.size <= _FEW_CELLS and not view.is_input(block.place)
            return Plain.of(view, Block(block.sheet, rect, block.formula, block.kind)) if worthwhile else None

        self._steps = [(block, rect, compiled(block, rect)) for block, rect in pieces]

    def run(self, inputs: Inputs) -> list[Values]:
        with self._lock, np.errstate(all="ignore"):
            if self._steps is not None and (results := self._overwritten(inputs, self._steps)):
                return results
            view = self._original.with_inputs([*self._fixed, *inputs])
            return [view.values(place) for place in self._outputs]

    def _overwritten(self, inputs: Inputs, steps: list[_Step]) -> list[Values] | None:
        """None if a cell turns out to have no value, which the general way explains."""
        view, reasons = self._view, len(self._view.reasons)
        view.inputs, view.ranges = [*self._fixed, *inputs], {}
        for place, values in inputs:
            view.grid(place.sheet).write(place.rect, values)
        for block, rect, compiled in steps:
            if compiled is None or compiled.fill(positions_in(rect)) is not None:
                view.evaluate_into(block, rect)
        failed = len(view.reasons) > reasons or any(block in view.unchecked for block, _, _ in steps)
        results = None if failed else [view.grid(place.sheet).read(place.rect).map(np.copy) for place in self._outputs]
        self._runs += 1
        if failed or self._runs > _RUNS:
            self._prepare()
        return results
