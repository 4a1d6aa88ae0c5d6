"""A regression: the data that it fits, and every cell, chart and pasted table that fits it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..book import Block
from ..files.charts import ChartSeries
from ..functions.paired import with_gaps
from ..stats.fit import Fit
from ..stats.line import Line
from ..syntax.address import Place
from ..syntax.tree import Call, Constant, Node, walk
from ..values import Array, Values
from .cells import cell_of

if TYPE_CHECKING:
    from .by_hand import Working
    from .toolpak import ToolPak

_LINEST_ENTRIES: dict[tuple[object, ...], str] = {
    (1,): "SLOPE",
    (1, 1): "SLOPE",
    (2,): "INTERCEPT",
    (1, 2): "INTERCEPT",
    (3, 1): "RSQ",
    (3, 2): "STEYX",
}


class Series(NamedTuple):
    text: str
    """Its address, or the expression that computes it."""
    values: Values
    place: Place | None
    """The cells that it is, or that it is computed from."""
    computed: bool = False

    @property
    def cells(self) -> Place | None:
        """The place, if the series is just one row or column of cells."""
        return self.place if self.place and not self.computed and 1 in self.values.shape else None

    @property
    def numbers(self) -> Array:
        return with_gaps(self.values).ravel()


class Use(NamedTuple):
    """A call of a regression function."""

    block: Block
    place: Place
    """The cells of the block that make this call on this data."""
    tree: Node
    call: Call
    y: Node
    x: Node | None
    at: Node | None
    slides: bool = False
    """The ranges move along the data from cell to cell, and the regression is that of the first cell."""

    @property
    def function(self) -> str:
        return self.call.name.removesuffix(".LINEAR")

    @property
    def role(self) -> str:
        """The function, or the one that INDEX makes of LINEST."""
        for node in walk(self.tree) if self.call.name == "LINEST" else ():
            if isinstance(node, Call) and node.name == "INDEX" and node.arguments[:1] == (self.call,):
                position = tuple(index.value for index in node.arguments[1:] if isinstance(index, Constant))
                return _LINEST_ENTRIES.get(position, "LINEST")
        return "FORECAST" if self.function == "TREND" else self.function

    @property
    def cell(self) -> Place:
        return Place(self.place.sheet, self.place.rect.first)


class Forecast(NamedTuple):
    place: Place
    at: Array


@dataclass(eq=False)
class Regression:
    y: Series
    x: Series
    y_header: str = ""
    x_header: str = ""
    uses: list[Use] = field(default_factory=list)
    working: "Working | None" = None
    charts: list[ChartSeries] = field(default_factory=list)
    toolpaks: list["ToolPak"] = field(default_factory=list)
    forecasts: list[Forecast] = field(default_factory=list)

    @property
    def several_x(self) -> bool:
        return self.x.values.size > self.y.values.size and min(self.x.values.shape) > 1

    @cached_property
    def kept(self) -> Array:
        """Which positions are pairs of numbers."""
        if self.x.values.size != self.y.values.size:
            return np.zeros(self.y.values.size, bool)
        return np.asarray(~np.isnan(self.y.numbers + self.x.numbers))

    @cached_property
    def fit(self) -> Fit | None:
        """None unless there is one x and a line to be had."""
        if self.kept.sum() < 2:
            return None
        y, x = self.y.numbers[self.kept], self.x.numbers[self.kept]
        line = Line.through(y, x)
        return Fit(y, x, line, y_name=self.y_name, x_name=self.x_name) if line.xx else None

    @property
    def y_name(self) -> str:
        return self.y_header or self.y.text

    @property
    def x_name(self) -> str:
        return self.x_header or self.x.text

    @property
    def slides(self) -> bool:
        return bool(self.uses) and all(use.slides for use in self.uses)

    @property
    def figures(self) -> dict[str, list[Place]]:
        """The cells of each figure that is worked by hand."""
        return self.working.figures if self.working else {}

    @property
    def roles(self) -> set[str]:
        return {use.role for use in self.uses}

    @property
    def places(self) -> list[Place]:
        """The cells that hold its results."""
        by_hand = (place for places in self.figures.values() for place in places)
        return list(
            dict.fromkeys([*(use.place for use in self.uses), *by_hand, *(pasted.place for pasted in self.toolpaks)])
        )

    @property
    def data(self) -> list[Place]:
        return [series.place for series in (self.y, self.x) if series.place]

    def cell_at(self, index: int) -> Place | None:
        """The y cell of a pair that counts."""
        return self.y.place and cell_of(self.y.place, int(np.flatnonzero(self.kept)[index]))
