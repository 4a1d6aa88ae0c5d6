"""Comparing each formula's saved value with its recalculated one, and tracing differences to their roots."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ..book import UNSAVED, Block, Grid, Sheet
from ..book.blocks import rectangles_in
from ..engine.calculation import Calculation
from ..syntax.address import Place
from ..values import Array
from .compare import agreeing
from .replay import Replay
from .results import CheckedCells, CheckReport, Counts
from .rounding import explained_by_rounding, tolerance_of

_ROOTS_TRACED = 100  # past this many, their consequences are found together

_CONVERGED = 0.001  # Excel stops iterating at this change, so a cycle's readers may be a step behind it


class Opinion(NamedTuple):
    """Another engine's values, and the blocks that it is not trusted with, each with the reason."""

    engine: str
    grid: Callable[[str], Grid]
    lacking: dict[Block, str]


def check(calculation: Calculation, opinion: Opinion | None = None) -> CheckReport:
    calculation.calculate()
    with np.errstate(all="ignore"):
        return _Checker(calculation, opinion).report()


class _Checker:
    def __init__(self, calculation: Calculation, opinion: Opinion | None) -> None:
        self._calculation, self._book, self._opinion = calculation, calculation.book, opinion
        self._grid = opinion.grid if opinion else calculation.grid
        self._replay = Replay(calculation)
        self._report = CheckReport(path=self._book.path, engine=opinion.engine if opinion else "sheetreg")
        self._tolerance = tolerance_of(self._book.saved_digits)
        circular = [place for place, reason in calculation.not_calculated() if "circular" in reason]
        # Iteration is a setting of the running program, so a file may have been iterated without saying so.
        self._after_cycle = (self._tolerance, _CONVERGED) if self._book.iterates else (max(self._tolerance, 1e-9), 0.0)
        self._iterated = calculation.downstream(circular) if circular else {}
        self._roots: dict[Block, Array] = {}
        self._others: dict[Block, Array] = {}
        """Cells that differ though their saved value follows from the saved values that they read."""

    def report(self) -> CheckReport:
        report = self._report
        for sheet in self._book.sheets.values():
            counts = report.sheets[sheet.name] = Counts()
            counts.agree = sum(block.rect.size for block in sheet.blocks)
            doubtful = self._doubtful(sheet)
            for block in sheet.blocks:
                if doubtful is None or block in doubtful or block in self._calculation.unchecked:
                    self._compare(block, counts)
        self._trace()
        if self._opinion:
            for block, cells in self._others.items():
                self._excuse(block, cells, self._opinion.engine)
        for key in ("agree", "differ", "unsaved", "unchecked"):
            setattr(report, key, sum(getattr(counts, key) for counts in report.sheets.values()))
        report.cells.sort(key=lambda cells: (cells.status != "differ", not cells.root, -cells.moves))
        return report

    def _doubtful(self, sheet: Sheet) -> set[Block] | None:
        """The blocks in which anything differs, found for the whole sheet at once. None if that cannot be done."""
        grid = self._grid(sheet.name) if sheet.blocks and not self._opinion else None
        if grid is None or [panel.rect for panel in grid.panels] != [panel.rect for panel in sheet.saved.panels]:
            return None
        found: set[Block] = set()
        for (rect, num, tag), (_, new_num, new_tag) in zip(sheet.saved.panels, grid.panels):
            changed = (num != new_num) | (tag != new_tag)
            # Transposed, since a tall panel is stored by columns.
            old, new = ((n.T[changed.T], t.T[changed.T]) for n, t in ((num, tag), (new_num, new_tag)))
            changed.T[changed.T.copy()] = ~agreeing(sheet.saved.values_of(*old), grid.values_of(*new), self._tolerance)
            found.update(sheet.blocks_at(rect, changed))
        return found

    def _compare(self, block: Block, counts: Counts) -> None:
        saved_grid, grid = self._book.sheets[block.sheet].saved, self._grid(block.sheet)
        saved, calculated = saved_grid.read(block.rect), grid.read(block.rect)
        suspect = ~agreeing(saved, calculated, *(self._after_cycle if block in self._iterated else (self._tolerance,)))
        skipped = self._note_unchecked(block)
        if skipped is None and not np.count_nonzero(suspect):
            return
        unsaved = saved.tags == UNSAVED
        if skipped is not None:
            suspect, unsaved = suspect & ~skipped, unsaved & ~skipped
        counts.unsaved += (missing := int(unsaved.sum()))
        counts.agree -= missing
        if (suspect := suspect & ~unsaved).any():
            explained = np.zeros(suspect.shape, bool)
            explained[suspect] = explained_by_rounding(self._replay, block, np.flatnonzero(suspect), saved[suspect])
            for kept, cells in ((self._roots, suspect & ~explained), (self._others, suspect & explained)):
                if cells.any():
                    kept[block] = cells

    def _note_unchecked(self, block: Block) -> Array | None:
        if self._opinion:
            if block not in self._opinion.lacking:
                return None
            skipped = np.ones((block.rect.height, block.rect.width), bool)
            self._add(block, skipped, "unchecked", self._opinion.lacking[block])
            return skipped
        if (codes := self._calculation.unchecked.get(block)) is None:
            return None
        # Cells refused one by one for the same cause read as one.
        found, inverse = np.unique(codes, return_inverse=True)
        causes = [self._calculation.reasons[code] for code in found.tolist()]
        reasons = [self._calculation.spelled(cause, block) for cause in causes]
        for reason in dict.fromkeys(filter(None, reasons)):
            cells = np.array([other == reason for other in reasons])[inverse].reshape(codes.shape)
            self._add(block, cells, "unchecked", reason, root=reason == causes[reasons.index(reason)].cause)
        return np.asarray(codes != 0)

    def _trace(self) -> None:
        """List the roots, and the cells downstream of each. Whatever else differed did so by rounding."""
        reason = "the saved value does not follow from the saved values of the cells that it reads"
        roots = [self._add(block, cells, "differ", reason) for block, cells in self._roots.items()]
        moved = {block: cells.copy() for block, cells in self._others.items()}
        rest = [entry for entries in roots[_ROOTS_TRACED:] for entry in entries]
        for entries in filter(None, [*roots[:_ROOTS_TRACED], rest]) if moved else ():
            places = [entry.place for entry in entries] if len(entries) < 50 else list({e.block: 0 for e in entries})
            cause = "another cell that differs" if entries is rest else entries[0].cell
            for block, rect in self._calculation.downstream(places).items():
                if block in moved:
                    entries[0].moves += int(moved[block][rect.within(block.rect)].sum()) * (entries is not rest)
                    cells = np.zeros_like(moved[block])
                    cells[rect.within(block.rect)] = self._others[block][rect.within(block.rect)]
                    self._others[block] &= ~cells
                    self._add(block, cells, "differ", f"it follows from {cause}", root=False)

    def _excuse(self, block: Block, cells: Array, engine: str) -> None:
        """Where sheetreg bears the saved value out and the other engine does not, the workbook is not to blame."""
        saved, theirs = (
            self._book.sheets[block.sheet].saved.read(block.rect),
            self._grid(block.sheet).read(block.rect),
        )
        ours = self._calculation.grid(block.sheet).read(block.rect)
        noise = 1e-9 * max(float(np.abs(panel.num).max()) for panel in self._book.sheets[block.sheet].saved.panels)
        close = agreeing(saved, theirs, 1e-9) | (agreeing(saved, theirs, 0, noise * 1e-4) & (np.abs(ours.num) < noise))
        reason = f"{engine} lacks a function here or has another rule for it; sheetreg gives the saved value"
        self._add(block, cells & ~close, "unchecked", reason)

    def _add(self, block: Block, cells: Array, status: str, reason: str, root: bool = True) -> list[CheckedCells]:
        counts, count = self._report.sheets[block.sheet], int(cells.sum())
        counts.agree -= count
        setattr(counts, status, getattr(counts, status) + count)
        entries = list(self._entries(block, cells, status == "differ", reason, root))
        self._report.cells += entries
        return entries

    def _entries(self, block: Block, cells: Array, differ: bool, reason: str, root: bool) -> Iterator[CheckedCells]:
        for rect, _ in rectangles_in(cells, block.rect):
            yield CheckedCells(
                Place(block.sheet, rect),
                "differ" if differ else "unchecked",
                block.text_at(rect.top, rect.left),
                self._book.sheets[block.sheet].saved.read(rect.first).item(),
                self._grid(block.sheet).read(rect.first).item() if differ else None,
                reason,
                block.place,
                root,
            )
