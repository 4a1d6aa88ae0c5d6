"""A workbook as the rules see it: its cells, and its regressions by the data that they fit."""

from collections.abc import Iterator

import numpy as np

from ..engine.calculation import Calculation
from ..files.charts import ChartSeries
from ..stats.fit import Fit
from ..syntax.address import Place
from ..values import NUMBER
from .cells import Cells, cell_of, is_across, span
from .regression import Regression, Series
from .toolpak import ToolPak


class Model(Cells):
    def __init__(self, calculation: Calculation) -> None:
        super().__init__(calculation)
        self.found: dict[tuple[object, object], Regression] = {}
        self.plotted: list[tuple[ChartSeries, Place, Place | None]] = []
        """Each series of each chart, with its y and its x or categories."""
        self.stale_toolpaks: list[tuple[ToolPak, Regression]] = []
        self.not_checked: list[str] = []

    @property
    def regressions(self) -> list[Regression]:
        return list(self.found.values())

    def key(self, y: Series, x: Series) -> tuple[object, object]:
        """Headers and blanks that both ranges take in make no other regression."""
        if not (y.cells and x.cells and y.values.size == x.values.size):
            return y.text + str(y.place), x.text + str(x.place)
        filled = np.flatnonzero((y.values.tags.ravel() == NUMBER) | (x.values.tags.ravel() == NUMBER))
        ends = filled[[0, -1]].tolist() if filled.size else [0, y.values.size - 1]
        first, second = (tuple(cell_of(place, end) for end in ends) for place in (y.cells, x.cells))
        return first, second

    def fitting(self, y: Series, x: Series) -> Regression | None:
        return self.found.get(self.key(y, x))

    def described(self, y: Series, x: Series) -> Regression:
        y_header, x_header = (next(iter(self.headers(series.cells)), "") if series.cells else "" for series in (y, x))
        return Regression(y, x, y_header, x_header)

    def regression_of(self, y: Series, x: Series) -> Regression:
        if (key := self.key(y, x)) not in self.found:
            self.found[key] = self.described(y, x)
        return self.found[key]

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
