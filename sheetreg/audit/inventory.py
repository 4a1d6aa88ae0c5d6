"""Gathering a workbook's regressions, by the data that they fit."""

from collections.abc import Iterator
from itertools import product, takewhile

import numpy as np

from ..engine.calculation import Calculation
from ..errors import FormulaSyntaxError, InputError
from ..files.charts import ChartSeries, chart_series
from ..files.package import Package
from ..functions.paired import with_gaps
from ..stats.fit import Fit
from ..syntax.address import Place
from ..syntax.parser import parse
from ..syntax.tree import Binary, Name, walk
from ..values import NUMBER
from .by_hand import multiplied_pairs, working_of
from .calls import POSITIONS, SYMMETRIC, data_of, series_at, uses_in
from .cells import Cells, cell_of, is_across, span
from .quantities import close, results
from .regression import Forecast, Regression, Series, Use
from .toolpak import Sources, ToolPak, toolpaks

_SEEDS = {"SUM", "AVERAGE", "SUMPRODUCT", "COVAR", "COVARIANCE.S", "COVARIANCE.P", *SYMMETRIC}
_MOST_TRACED = 150


def _are_deviations(regression: Regression, others: list[Fit]) -> bool:
    """Whether its data is another regression's less the means, and so a step of that one's working."""

    def is_centred(fit: Fit) -> bool:
        return close(fit.mean_x + fit.sd_x, fit.sd_x) and close(fit.mean_y + fit.sd_y, fit.sd_y)

    if regression.uses or (fit := regression.fit) is None or not is_centred(fit):
        return False
    spread = sorted((fit.sd_x, fit.sd_y))
    return any(not is_centred(other) and all(map(close, sorted((other.sd_x, other.sd_y)), spread)) for other in others)


class Model(Cells):
    """A workbook as the rules see it."""

    def __init__(self, calculation: Calculation, package: Package) -> None:
        super().__init__(calculation)
        self._found: dict[tuple[object, object], Regression] = {}
        self.plotted: list[tuple[ChartSeries, Place, Place | None]] = []
        """Each series of each chart, with its y and its x or categories."""
        self.stale_toolpaks: list[tuple[ToolPak, Regression]] = []
        self.not_checked: list[str] = []

        correlations: list[Use] = []
        pairs: dict[tuple[Place, Place], None] = {}
        for block in self.book.blocks:
            calls = self.calls(block)
            if not calls.isdisjoint([*POSITIONS, *SYMMETRIC]) or any(
                type(node) is Name for node in walk(self.tree(block))
            ):
                for use in uses_in(self, block, symmetric=True):
                    if use.function in SYMMETRIC:
                        correlations.append(use)
                    else:
                        self._add_use(use)
            if not calls.isdisjoint(_SEEDS):
                pairs |= dict.fromkeys(multiplied_pairs(self, block))
        self._settle_symmetric_uses()
        self._add_charts(package)
        self._add_working(list(pairs))
        self._add_toolpaks()
        for use in correlations:
            y, x = data_of(self, use)
            if known := self.fitting(y, x) or self.fitting(x, y):
                known.uses.append(use)
        for regression in self.regressions:
            regression.forecasts = list(self._forecasts(regression))

    @property
    def regressions(self) -> list[Regression]:
        return list(self._found.values())

    def _key(self, y: Series, x: Series) -> tuple[object, object]:
        """Headers and blanks that both ranges take in make no other regression."""
        if not (y.cells and x.cells and y.values.size == x.values.size):
            return y.text + str(y.place), x.text + str(x.place)
        filled = np.flatnonzero((y.values.tags.ravel() == NUMBER) | (x.values.tags.ravel() == NUMBER))
        ends = filled[[0, -1]].tolist() if filled.size else [0, y.values.size - 1]
        first, second = (tuple(cell_of(place, end) for end in ends) for place in (y.cells, x.cells))
        return first, second

    def fitting(self, y: Series, x: Series) -> Regression | None:
        return self._found.get(self._key(y, x))

    def described(self, y: Series, x: Series) -> Regression:
        y_header, x_header = (next(iter(self.headers(series.cells)), "") if series.cells else "" for series in (y, x))
        return Regression(y, x, y_header, x_header)

    def _regression(self, y: Series, x: Series) -> Regression:
        if (key := self._key(y, x)) not in self._found:
            self._found[key] = self.described(y, x)
        return self._found[key]

    def _add_use(self, use: Use) -> None:
        if use.block in self.calculation.unchecked and any(
            self.calculation.outcome(n, use.cell, True).refused for n in (use.y, use.x) if n
        ):
            reason = self.calculation.reason_at(use.block, use.cell.rect)
            self.not_checked.append(f"The data of {use.function} in {use.place} cannot be calculated: {reason}.")
        else:
            self._regression(*data_of(self, use)).uses.append(use)

    def _settle_symmetric_uses(self) -> None:
        """RSQ is the same either way round, so it belongs with the functions that are not."""
        for key, regression in list(self._found.items()):
            mirror = self.fitting(regression.x, regression.y)
            if regression.roles == {"RSQ"} and mirror and mirror is not regression:
                mirror.uses += self._found.pop(key).uses

    def _add_charts(self, package: Package) -> None:
        try:
            all_series = list(chart_series(package))
        except InputError as failure:
            self.not_checked.append(f"The charts cannot be read: {failure}.")
            return
        for series in all_series:
            y, x = (self._charted(text, series.sheet) for text in (series.y, series.x))
            if y:
                self.plotted.append((series, y, x))
            if series.linear_trend and series.kind == "scatter" and y and x and y.rect.size == x.rect.size:
                self._regression(series_at(self, y), series_at(self, x)).charts.append(series)
            elif series.linear_trend and (not y or (series.x and not x)):
                self.not_checked.append(
                    f"A trendline on {series.sheet} is of {series.y}, which is not one range of this workbook."
                )

    def _charted(self, text: str | None, sheet: str) -> Place | None:
        try:
            place = self.place_of(parse(text), Place.cell(sheet, 1, 1)) if text else None
        except FormulaSyntaxError:
            return None
        return place and self.clipped(place)

    def _add_working(self, pairs: list[tuple[Place, Place]]) -> None:
        both_ways = [(series_at(self, a), series_at(self, b)) for pair in pairs for a, b in (pair, pair[::-1])]
        candidates = {self._key(y, x): self.fitting(y, x) or Regression(y, x) for y, x in both_ways}
        seeds = set(candidates)
        candidates |= {
            key: known
            for key, known in self._found.items()
            if known.uses and not known.slides and self._is_built_on(known)
        }
        fits = [fit for known in (*candidates.values(), *self.regressions) if not known.slides and (fit := known.fit)]
        candidates = {key: each for key, each in candidates.items() if not _are_deviations(each, fits)}
        if len(candidates) > 2 * _MOST_TRACED:
            self.not_checked.append(
                f"Only {2 * _MOST_TRACED} of {len(candidates):,} pairs of series were searched for by-hand working."
            )
        traced = []
        for key, regression in list(candidates.items())[: 2 * _MOST_TRACED]:
            if regression.y.cells and regression.x.cells and (fit := regression.fit) and fit.n > 2:
                working = working_of(self, regression.y.cells, regression.x.cells, fit)
                right = sum(
                    close(self.number(p), results(fit)[f]) for f, places in working.figures.items() for p in places
                )
                if "slope" not in working.figures or key in seeds or right:
                    traced.append(((key in seeds and "slope" in working.figures, right, fit.n), regression, working))
        # Regressions of overlapping ranges all reach the same working, which belongs to the one that it fits best.
        claimed: set[Place] = set()
        for _, regression, working in sorted(traced, key=lambda each: each[0], reverse=True):
            figures = {place for places in working.figures.values() for place in places}
            if claimed.isdisjoint(figures) or (
                "slope" in working.figures and claimed.isdisjoint(working.figures["slope"])
            ):
                claimed |= figures
                regression.working = working
                if "slope" in working.figures:
                    self._regression(regression.y, regression.x).working = working

    def _is_built_on(self, regression: Regression) -> bool:
        """Whether anything but forecasts reads its results."""
        return any(
            use.function not in ("TREND", "FORECAST")
            or use.place.rect.size >= regression.kept.sum()
            or use.tree is not use.call
            for use in regression.uses
        )

    def _add_toolpaks(self) -> None:
        sources = Sources(self)
        for pasted in toolpaks(self):
            if pasted.figures["k"] != 1:
                self.not_checked.append(f"The pasted multiple regression at {pasted.corner} was not recalculated.")
                continue
            n = pasted.figures["n"]
            known = [
                (r.y.cells, r.x.cells)
                for r in self._near(pasted)
                if r.y.cells and r.x.cells and r.y.values.size == r.x.values.size
            ]
            ys, xs = sources.with_spread(n, pasted.figures["total_ss"]), sources.with_spread(n, pasted.sxx)
            pairs = [
                *known,
                *((x, y) for y, x in known),
                *((y, x) for y in ys[:30] for x in sources.beside(y)),
                *product(ys[:30], xs[:30]),
            ]
            if match := next((pair for pair in pairs if pasted.fits(*map(sources.numbers, pair))), None):
                found = self._regression(*(series_at(self, place) for place in match))
                found.toolpaks.append(pasted)
                if grown := self._with_more_rows(found, known):
                    self.stale_toolpaks.append((pasted, grown))
            elif source := self._likely_source(pasted, sources, known, ys, xs):
                source.toolpaks.append(pasted)
                self.stale_toolpaks.append((pasted, source))
            else:
                self.not_checked.append(f"The data behind the pasted regression at {pasted.corner} was not found.")

    def _near(self, pasted: ToolPak) -> list[Regression]:
        """First those whose sheet is named most like the output's."""

        def likeness(regression: Regression) -> tuple[bool, int]:
            sheet = regression.data[0].sheet if regression.data else ""
            alike = takewhile(lambda letters: letters[0] == letters[1], zip(sheet, pasted.corner.sheet))
            return f"{pasted.corner.sheet} ".startswith(sheet + " "), len(list(alike))

        return sorted((r for r in self.regressions if not r.slides), key=likeness, reverse=True)

    def _with_more_rows(self, old: Regression, known: list[tuple[Place, Place]]) -> Regression | None:
        """The live regression of the same columns, if rows were added since the output was pasted."""
        for y, x in known if not (old.uses or old.charts or old.working) else ():
            if all(
                a and b.sheet == a.sheet and b.rect.covers(a.rect) and b.rect.top == a.rect.top
                for a, b in ((old.y.cells, y), (old.x.cells, x))
            ):
                grown = self.fitting(series_at(self, y), series_at(self, x))
                if grown and (grown.uses or grown.figures):
                    return grown
        return None

    def _likely_source(
        self, pasted: ToolPak, sources: Sources, known: list[tuple[Place, Place]], ys: list[Place], xs: list[Place]
    ) -> Regression | None:
        """Data that once gave this output: one side is unchanged or has its label, and the line is much the same."""
        labelled = sources.headed(pasted.x_label)
        pairs = [
            *known,
            *((y, x) for x in (*labelled[:20], *xs[:20]) for y in sources.beside(x)),
            *((y, x) for y in ys[:20] for x in sources.beside(y)),
        ]
        for y, x in pairs:
            candidate = self.fitting(series_at(self, y), series_at(self, x)) or Regression(
                series_at(self, y), series_at(self, x)
            )
            if (fit := candidate.fit) and fit.rsq < 1 - 1e-9 and abs(fit.n - pasted.figures["n"]) <= 0.5 * fit.n:
                same_y, same_x = (
                    any(place.overlaps(other) for other in others) for place, others in ((y, ys), (x, [*xs, *labelled]))
                )
                height = pasted.figures["intercept"] + pasted.figures["slope"] * fit.mean_x
                live = bool(candidate.places or candidate.charts)
                alike = abs(height - fit.mean_y) < 0.5 * fit.sd_y and abs(pasted.figures["slope"] - fit.slope) < (
                    0.6 if live else 0.25
                ) * abs(fit.slope)
                unchanged = close(fit.slope, pasted.figures["slope"]) and close(fit.rsq, pasted.figures["rsq"])
                if unchanged:
                    return None  # the same line but for where x starts, so its own x is somewhere else
                if alike and (live or ((same_x or same_y) and y.sheet == x.sheet and (same_y or x in labelled))):
                    return self._regression(candidate.y, candidate.x)
        return None

    def _forecasts(self, regression: Regression) -> Iterator[Forecast]:
        """FORECAST and TREND, and any formula that multiplies something by the slope to give the line's height."""
        for use in regression.uses:
            if use.at is not None and not regression.several_x:
                cells = (
                    use.cell
                    if use.slides
                    else Place(use.block.sheet, use.block.origins.overlap(use.place.rect) or use.cell.rect)
                )
                at = with_gaps(self.evaluated(use.at, cells, array=cells.rect.size == 1)).ravel()
                yield Forecast(use.place, at)
        if (fit := regression.fit) is None or regression.slides:
            return
        slopes = [use.place for use in regression.uses if use.function in ("SLOPE", "LINEST")] + regression.figures.get(
            "slope", []
        )
        blocks = dict.fromkeys(
            block for place in slopes for block in (*self.book.blocks_in(place), *self.readers(place))
        )
        for block in list(blocks)[:100]:
            heights = with_gaps(self.values(block.place)).ravel()
            for node in walk(self.tree(block)) if block.kind == "filled" else ():
                for side in (node.left, node.right) if isinstance(node, Binary) and node.operator == "*" else ():
                    at = np.broadcast_to(with_gaps(self.evaluated(side, block.place)).ravel(), heights.shape)
                    on_the_line = np.abs(fit.intercept + fit.slope * at - heights) <= 1e-7 * (
                        np.abs(heights) + abs(fit.intercept)
                    )
                    if on_the_line.any():
                        yield Forecast(block.place, np.where(on_the_line, at, np.nan))

    def testable(self) -> Iterator[tuple[Regression, Fit, Place]]:
        """The lines with enough scatter round them to judge, each with a cell to report it at."""
        for regression in self.regressions:
            fit, places = regression.fit, regression.places or regression.data
            curves = regression.roles & {"LOGEST", "GROWTH"}
            if fit and fit.n > 4 and fit.rsq < 1 - 1e-12 and places and not regression.slides and not curves:
                yield regression, fit, places[0]

    def same_columns(self, regression: Regression) -> list[Regression]:
        """The other regressions of the same two columns, over other rows."""

        def lines(other: Regression) -> object:
            return [(p.sheet, span(p.rect, not is_across(p.rect))) for p in (other.y.cells, other.x.cells) if p]

        return [other for other in self.regressions if other is not regression and lines(other) == lines(regression)]
