"""The hidden sheet behind a lesson: the data as Python saw it, and gapless columns for charts and LINEST."""

from collections.abc import Sequence

from ..syntax.address import Rect, column_letters
from .charts import Plotted
from .draft import Draft, Live
from .lesson import Lesson
from .styles import HEADING, NOTE, PLAIN

_HEADERS = ("x for Python", "y for Python", "Pairs so far", "Row of pair", "x", "y", "Residual")
_TOP = 4


class Helpers:
    def __init__(self, draft: Draft, lesson: Lesson, rows: int) -> None:
        self.page = page = draft.page("Helpers", [14] * len(_HEADERS) + [3, 34, *[16] * 6])
        page.sheet.sheet_state = "hidden"
        page.line("The data that the Python column was calculated from, and the pairs without their gaps.", style=NOTE)
        page.line(*_HEADERS, style=HEADING)
        page.put(_HEADERS.index("Pairs so far"), 0.0)
        saved_x, saved_y, count, source, x, y, residual = (Rect(_TOP, n, _TOP + rows - 1, n) for n in range(1, 8))
        so_far, row_of = column_letters(count.left), column_letters(source.left)
        for rect, values in ((saved_x, lesson.x), (saved_y, lesson.y)):
            page.fill(rect, lambda row, v=values: v[row - _TOP] if row - _TOP < len(v) else None)  # type: ignore[misc]
        position, counts = (
            f"ROW()-ROW({count.first.shifted(-1).spelled('$')})",
            count._replace(top=_TOP - 1).spelled("$"),
        )
        both = f"ISNUMBER(INDEX(known_x,{position}))*ISNUMBER(INDEX(known_y,{position}))"
        page.fill(count, lambda row: Live(f"{so_far}{row - 1}+{both}"))
        # Rows past the last pair repeat it, which no chart shows.
        page.fill(source, lambda row: Live(f"MATCH(MIN({position},n_pairs)-0.5,{counts})"))
        for rect, name in ((x, "known_x"), (y, "known_y"), (residual, "residuals")):
            page.fill(rect, lambda row, name=name: Live(f"INDEX({name},{row_of}{row})"))  # type: ignore[misc]
        self.x, self.y, self.residuals = map(page.address, (x, y, residual))
        self.is_a_pair = f"{page.address(source)}<>{page.address(source.shifted(-1))}"
        """False in the rows that only repeat the last pair."""
        self.observations = Plotted("Observations", self.x, self.y)
        self.only_pairs = [f"{page.address(rect.first)}:INDEX({page.address(rect)},n_pairs)" for rect in (y, x)]
        """y and x for LINEST, which takes no blanks."""

        page.row, page.left = 2, len(_HEADERS) + 2
        changes = (
            f"SUMPRODUCT(1*({known}<>{old.spelled('$')}))+ABS(COUNT({known})-COUNT({old.spelled('$')}))"
            for known, old in (("known_x", saved_x), ("known_y", saved_y))
        )
        self.named("data_changed", "The data has changed", f"IFERROR({'+'.join(changes)}>0,TRUE)")
        cancelled = "(ABS(mean_y)+ABS(slope_by_hand*mean_x))/SQRT(s_yy/n_pairs)+ABS(mean_x)/SQRT(s_xx/n_pairs)"
        self.named("tolerance", "Relative difference put down to rounding", f"1E-09+1E-14*IFERROR({cancelled},0)")
        self.named("lowest_x", "Lowest x", f"MIN({x.spelled('$')})")
        self.named("highest_x", "Highest x", f"MAX({x.spelled('$')})")

    def named(self, name: str | None, label: str, *formulas: str) -> str:
        """A labelled row of formulas, where `\\0` and a digit stand for an earlier cell. Returns its last address."""
        page = self.page
        page.put(0, label)
        cells = [page.cell(offset) for offset in range(1, len(formulas) + 1)]
        for offset, formula in enumerate(formulas, 1):
            for index, cell in enumerate(cells[: offset - 1]):
                formula = formula.replace(f"\0{index}", str(cell))
            page.put(offset, Live(formula), PLAIN, name if offset == len(formulas) else None)
        page.row += 1
        return page.address(cells[-1])

    def curves(
        self, formulas: Sequence[str], points: int = 2, low: str = "lowest_x", high: str = "highest_x"
    ) -> list[str]:
        """Evenly spaced x and some functions of `{x}`, for a chart. Returns the address of each column."""
        page = self.page
        page.row += 1
        page.put(0, "Points for a chart")
        first = page.cell(1)
        for step in range(points):
            x = page.put(1, Live(f"{low}+({high}-{low})*{step}/{points - 1}")).replace("$", "")
            for offset, formula in enumerate(formulas, 2):
                page.put(offset, Live(formula.format(x=x)))
            page.row += 1
        return [page.address(first.hull(first.shifted(points - 1)).shifted(0, n)) for n in range(len(formulas) + 1)]

    def line(self, formula: str) -> list[str]:
        return self.curves([formula])
