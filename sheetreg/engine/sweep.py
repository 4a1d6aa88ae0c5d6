"""Blocks that read themselves or each other, such as running totals, taken a cell at a time."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from ..book import PENDING, Block
from ..syntax.address import Place, Rect
from .graph import components
from .plain import Plain, Waiting, cell_at, position_in, positions_in
from .reading import Pending, Reason

if TYPE_CHECKING:
    from .calculation import Calculation

Cell: TypeAlias = tuple[Block, Any]
"""A block and a position in it. An array formula is one cell."""

_CELLS_NAMED = 8
_WORTH_COMPILING = 4


class Sweep:
    def __init__(self, calculation: "Calculation", blocks: list[Block], plain: bool) -> None:
        self._calculation, self._book, self._blocks = calculation, calculation.book, blocks
        plain = plain and all(block.kind != "spill" for block in blocks)
        for block in blocks:
            # Have all the panels merged that will be, before keeping any view of them.
            for sheet, reference in calculation.graph.reads(block).sources if plain else ():
                if reference.form == "cell" and 1 < (swept := reference.swept(block.origins)).size <= block.rect.size:
                    calculation.grid(sheet).views(swept)
            calculation.grid(block.sheet).views(block.rect)
        self._plain = {
            b: Plain.of(calculation, b) if plain and b.rect.size >= _WORTH_COMPILING else None for b in blocks
        }

    def run(self) -> None:
        """Raises Pending if it turns out to need a block that is not one of its own."""
        for block, positions in self._likely_order():
            compiled = self._plain[block]
            while True:
                try:
                    at = compiled.fill(positions, only_pending=True) if compiled else next(positions, None)
                except Waiting as waiting:
                    at = waiting.position
                if at is None:
                    break
                self._settle((block, at))

    def _likely_order(self) -> Iterator[tuple[Block, Iterator[Any]]]:
        """Row by row, or column by column for blocks that run across. A wrong guess only costs time."""
        rects = [block.origins for block in self._blocks]
        if len(rects) == 1:
            yield self._blocks[0], positions_in(rects[0])
            return
        owners = np.repeat(np.arange(len(rects)), [rect.size for rect in rects])
        down, across = np.concatenate([np.divmod(np.arange(rect.size), rect.width) for rect in rects], 1)
        tops, lefts = np.array(rects)[owners, :2].T
        tall = sum(rect.height - rect.width for rect in rects) >= 0
        order = np.lexsort((across + lefts, down + tops)[:: 1 if tall else -1])
        flat = [1 in (rect.height, rect.width) for rect in rects]
        for owner, row, column in zip(owners[order].tolist(), down[order].tolist(), across[order].tolist()):
            yield self._blocks[owner], iter((row + column if flat[owner] else (row, column),))

    def _settle(self, first: Cell) -> None:
        """Calculate a cell, after those that it turns out to need."""
        path: dict[Cell, Iterator[Cell]] = {first: iter(())}
        while path:
            cell = next(reversed(path))
            needed = next(path[cell], None)
            if needed is None:
                if self._is_pending(cell) and (needs := self._attempt(cell)):
                    path[cell] = iter(needs)
                else:
                    del path[cell]
            elif self._is_pending(needed):
                if needed in path:
                    self._give_up(list(path)[list(path).index(needed) :])
                else:
                    path[needed] = iter(())

    def _attempt(self, cell: Cell) -> list[Cell]:
        """Calculate a cell, or say what has to come first."""
        block, at = cell
        if compiled := self._plain[block]:
            try:
                if compiled.fill(iter((at,))) is None:
                    return []
            except Waiting as waiting:
                if (needed := self._cell_at(*waiting.args))[0] in self._plain:
                    return [needed]
        try:
            self._calculation.evaluate_into(block, _rect_of(cell))
        except Pending as pending:
            places = zip(pending.rows.tolist(), pending.columns.tolist())
            needs = [self._cell_at(pending.sheet, row, column) for row, column in places]
            if any(owner not in self._plain for owner, _ in needs):
                raise
            return needs
        return []

    def _cell_at(self, sheet: str, row: int, column: int) -> Cell:
        block = self._book.sheets[sheet].block_at(row, column)
        assert block
        return block, position_in(
            block.rect, row - block.rect.top, column - block.rect.left
        ) if block.kind == "filled" else 0

    def _is_pending(self, cell: Cell) -> bool:
        if compiled := self._plain[cell[0]]:
            return bool(compiled.tags[cell[1]] == PENDING)
        return bool(self._calculation.grid(cell[0].sheet).raw(_rect_of(cell))[1].max() == PENDING)

    def _give_up(self, cycle: list[Cell]) -> None:
        """A real cycle. Its cells, and those on other cycles through them, have no value."""
        tangle = next(part for part in components(cycle[:1], self._may_need) if cycle[0] in part)
        names = [str(Place(block.sheet, _rect_of((block, at)))) for block, at in cycle[:_CELLS_NAMED]]
        if len(cycle) > _CELLS_NAMED:
            names.append(f"{len(cycle) - _CELLS_NAMED:,} more")
        reason = Reason(f"it is on a circular reference: {' → '.join([*names, names[0]])}")
        for cell in dict.fromkeys([*cycle, *tangle]):
            self._calculation.refuse(cell[0], _rect_of(cell), [(None, reason)])

    def _may_need(self, cell: Cell) -> Iterator[Cell]:
        for sheet, reference in self._calculation.graph.reads(cell[0]).sources:
            grid = self._calculation.grid(sheet)
            if rect := grid.used(reference.at(*_rect_of(cell)[:2])):
                for down, across in np.argwhere(grid.raw(rect)[1] == PENDING).tolist():
                    if (other := self._cell_at(sheet, rect.top + down, rect.left + across))[0] in self._plain:
                        yield other


def _rect_of(cell: Cell) -> Rect:
    block, position = cell
    return cell_at(block.rect, position) if block.kind == "filled" else block.rect
