"""What a workbook is about: the data, its fit, and how both are to be shown."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import floor, log10

import numpy as np

from ..stats.fit import Fit
from ..stats.wording import DAYS, Unit
from ..values import Value
from ..values.coerce import text_of
from .styles import column_format, decimals_format, format_for, places_in

_COUNTING = re.compile(r"[1-9][0-9]{0,8}").fullmatch


@dataclass(frozen=True)
class Lesson:
    fit: Fit
    y: Sequence[Value]
    x: Sequence[Value]
    """Every row, even one whose pair the fit has dropped."""
    labels: Sequence[Value]
    label_header: str = "Observation"
    at: Sequence[float] = ()
    x_unit: Unit = Unit()  # noqa: RUF009
    y_unit: Unit = Unit()  # noqa: RUF009
    note: str = ""

    def name_of(self, index: int) -> str:
        label = as_label(self.labels[index])
        return label if isinstance(label, str) and label else f"{self.label_header} {text_of(label or index + 1)}"

    @property
    def forecasts(self) -> Sequence[float]:
        return self.at or [self.fit.mean_x]

    @property
    def x_title(self) -> str:
        return self.fit.x_name + (f" ({self.x_unit.text})" if self.x_unit.text and self.x_unit is not DAYS else "")

    @property
    def y_title(self) -> str:
        return self.fit.y_name + (f" ({self.y_unit.text})" if self.y_unit.text else "")

    @property
    def x_axis_format(self) -> str:
        return self.formats["x"] if self.x_unit is DAYS else "General"

    @cached_property
    def formats(self) -> dict[str, str]:
        """A number format for each kind of figure."""
        fit = self.fit
        with np.errstate(all="ignore"):
            dx, dy = fit.x - fit.mean_x, fit.y - fit.mean_y
            columns = {"dx": dx, "dy": dy, "product": dx * dy, "dx2": dx * dx, "dy2": dy * dy}
            scatter = max(float(np.abs(fit.residuals).max()), fit.sd_y * 1e-4)
            formats = {key: column_format(numbers) for key, numbers in columns.items()}
        dated = "yyyy-mm-dd" + ("" if places_in(fit.x, 0) == 0 else " hh:mm")
        fitted = (
            format_for(scatter) if np.abs(fit.y).max() < 1e5 * scatter else format_for(float(np.abs(fit.y).max()), 8)
        )
        return formats | {
            "x": dated if self.x_unit is DAYS else "General",
            "y": "General"
            if (places := places_in(fit.y)) is None or np.abs(fit.y).max() > 1e15
            else decimals_format(places),
            "fitted": fitted,
            "residual": format_for(scatter),
            "residual2": format_for(scatter * scatter),
            "mean_x": dated if self.x_unit is DAYS else _mean_format(fit.mean_x, fit.sd_x),
            "mean_y": _mean_format(fit.mean_y, fit.sd_y),
        }

    def noise_decimals(self, variable: str) -> int:
        """Rounding a sum that should be 0 to so many decimals removes what floating point adds, and no more."""
        size = float(np.abs(self.fit.x if variable == "x" else self.fit.y).max())
        size += abs(self.fit.slope * self.fit.mean_x) if variable == "y" else 0
        return max(-300, min(300, 11 - floor(log10(min(size, 1e300) * self.fit.n or 1))))


def as_label(label: Value) -> Value:
    """A label that is a plain whole number is one, and not a number stored as text."""
    return float(label) if isinstance(label, str) and _COUNTING(label) else label


def _mean_format(mean: float, spread: float) -> str:
    places = places_in(np.array([mean]), 3)
    return (
        decimals_format(places)
        if places is not None and abs(mean) < 1e15
        else format_for(spread if abs(mean) < 1e9 * spread else mean, 5)
    )
