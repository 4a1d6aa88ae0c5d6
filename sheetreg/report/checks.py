"""A check in the terminal: root causes first, and a line for a block."""

from collections.abc import Iterator

from ..check.results import CheckedCells, CheckReport, Counts
from .terminal import clipped, counted, shown

_MOST = 20


def check_lines(report: CheckReport, sheet: str | None = None, everything: bool = False) -> Iterator[str]:
    counts: Counts = report if sheet is None else report.sheets[sheet]
    tally = (
        f"{getattr(counts, key):,} {key}" for key in ("agree", "differ", "unsaved", "unchecked") if getattr(counts, key)
    )
    engine = "" if report.engine == "sheetreg" else f" against {report.engine}"
    yield f"{report.path}: {counted(counts.formulas, 'formula')}{engine}" + (
        f": {', '.join(tally)}" if counts.formulas else ""
    )

    groups: dict[object, list[CheckedCells]] = {}
    for cells in report.cells:
        if sheet in (None, cells.place.sheet) and (cells.root or sheet or everything):
            groups.setdefault((cells.block, cells.root) if cells.status == "differ" else cells.reason, []).append(cells)
    for group in list(groups.values())[: None if everything else _MOST]:
        yield from _differing(group) if group[0].status == "differ" else _unchecked(group)
    if len(groups) > _MOST and not everything:
        yield f"  … and {len(groups) - _MOST:,} more; --all lists them"
    if counts.unsaved:
        yield "  An unsaved formula has no value in the file to compare with. `sheetreg recalc` writes them."
    if counts.formulas and not counts.agree + counts.differ:
        yield "  No formula could be compared, so this is not a pass."


def _places(group: list[CheckedCells]) -> str:
    first, count = group[0].place, sum(cells.place.rect.size for cells in group)
    places = ", ".join([str(first), *(cells.place.seen_from(first.sheet) for cells in group[1:3])])
    return places + (", …" if len(group) > 3 else "") + (f" ({count:,} cells)" if count > 1 else "")


def _differing(group: list[CheckedCells]) -> Iterator[str]:
    first, moves = group[0], sum(cells.moves for cells in group)
    yield f"  {_places(group)}  differs  {clipped(first.formula)}"
    consequence = (
        f"; {counted(moves, 'more cell')} {'differs' if moves == 1 else 'differ'} because of it" if moves else ""
    )
    where = f"{first.place.rect.first}: " if len(group) > 1 or first.place.rect.size > 1 else ""
    yield (
        f"    {where}saved {shown(first.saved)}, "
        f"calculated {shown(first.calculated)}{consequence if first.root else '; ' + first.reason}"
    )


def _unchecked(group: list[CheckedCells]) -> Iterator[str]:
    yield f"  {_places(group)}  unchecked  {clipped(group[0].reason, 300)}"
