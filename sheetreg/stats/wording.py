"""A fit in plain sentences. Python and the lesson workbook both fill in these same templates."""

import re
from collections.abc import Callable, Mapping
from datetime import date
from decimal import ROUND_HALF_UP, Context, Decimal
from math import floor, isfinite, log10
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ..values.coerce import text_of
from ..values.dates import day_of_serial

if TYPE_CHECKING:
    from .fit import Fit


class When(NamedTuple):
    fact: str
    yes: "Wording"
    no: "Wording" = ""


Wording: TypeAlias = "str | When | list[Wording]"

SENTENCES: dict[str, Wording] = {
    "Slope": [
        "Where {x} is higher by {one_x}, {y} is ",
        When("flat", "no different", ["{slope_size} ", When("rises", "higher", "lower")]),
        ", on average. This is an association, and does not show that one causes the other.",
    ],
    "Intercept": [
        "Where {x} is 0, the line gives {y} as {intercept}. ",
        When(
            "zero_within",
            "That is a forecast, since 0 lies within the data ({lowest} to {highest}).",
            "That only anchors the line and is no forecast, since 0 lies outside the data ({lowest} to {highest}).",
        ),
    ],
    "R²": When(
        "varies",
        "The line accounts for {explained} of the variation in {y}. A typical observation is {steyx} away from it.",
        "{y} does not vary, so there is nothing for the line to account for.",
    ),
    "Test": When(
        "testable",
        [
            "If {x} and {y} were unrelated, a slope this far from 0 would turn up with a probability ",
            When("tiny_p", "below 0.0001", "of {p}"),
            ". The {level} interval for the slope runs from {low} to {high}, so the data ",
            When("significant", "shows", "does not show"),
            " a linear relation at that level.",
        ],
        "The points lie exactly on the line, so there is no scatter to test the slope against.",
    ),
    "Residuals": When(
        "testable",
        "{above} lies furthest above the line: its {y} is {above_by} more than its {x} predicts. "
        "{below} lies furthest below it, by {below_by}.",
        "Every residual is 0.",
    ),
}

_SCALES = {"thousand": 1e3, "k": 1e3, "'000": 1e3, "000": 1e3, "million": 1e6, "mn": 1e6, "billion": 1e9, "bn": 1e9}


class Unit(NamedTuple):
    """`€ thousands` is the sign €, the scale 1000 and no word. `m²` is only a word."""

    text: str = ""
    sign: str = ""
    word: str = ""
    scale: float = 1.0

    @classmethod
    def parse(cls, text: str | None) -> "Unit":
        rest = text = " ".join((text or "").split())
        sign = re.search(r"[$€£¥₹]", rest)
        rest = rest.replace(sign[0], " ", 1) if sign else rest
        pattern = r"(?<!\S)(?:in )?(thousand|million|billion|k|mn|bn|'?000)s?(?: of)?(?!\S)"
        scale = re.search(pattern, rest, re.IGNORECASE) if rest != "K" or sign else None
        rest = rest.replace(scale[0], " ", 1) if scale else rest
        return cls(text, sign[0] if sign else "", " ".join(rest.split()), _SCALES[scale[1].lower()] if scale else 1.0)

    @property
    def suffix(self) -> str:
        return f" {self.word}" if self.word else ""

    @property
    def one(self) -> str:
        return f"{self.sign}{self.scale:,.0f}{self.suffix}" if self.text else "one unit"

    def amount(self, value: float) -> str:
        """Three significant digits, but never coarser than whole units. Money shows its cents."""
        size, sign = abs(value * self.scale), ("-" if value < 0 else "") + self.sign
        if not isfinite(size) or size >= 1e15 or 0 < size < 1e-12:
            return f"{sign}{size:.2E}{self.suffix}"
        decimals = max(0, 2 - floor(log10(size))) if size else 0
        shown = 2 if self.sign and decimals == 1 else decimals
        return f"{sign}{rounded(size, decimals):,.{shown}f}{self.suffix}"


DAYS = Unit("day", word="day")


def rounded(value: float, decimals: int) -> Decimal:
    return Decimal(f"{value:.15g}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP, Context(60))


def spelled_x(value: float, unit: Unit) -> str:
    if unit is DAYS and 61 <= value < 2_958_466:
        return date(*day_of_serial(int(value))).isoformat()
    return text_of(float(value))


def filled(wording: Wording, facts: Mapping[str, object]) -> str:
    if isinstance(wording, When):
        return filled(wording.yes if facts[wording.fact] else wording.no, facts)
    return wording.format_map(facts) if isinstance(wording, str) else "".join(filled(part, facts) for part in wording)


def observation(index: int) -> str:
    return f"Observation {index + 1}"


def sentences(fit: "Fit", x_unit: Unit, y_unit: Unit, name_of: Callable[[int], str] = observation) -> dict[str, str]:
    """`name_of` names a pair by its place among those that count."""
    above, below = int(fit.residuals.argmax()), int(fit.residuals.argmin())
    testable = fit.df > 0 and 1 - fit.rsq > 1e-14
    facts = {
        "x": fit.x_name,
        "y": fit.y_name,
        "one_x": x_unit.one,
        "flat": fit.slope == 0,
        "rises": fit.slope > 0,
        "slope_size": y_unit.amount(abs(fit.slope)),
        "intercept": y_unit.amount(fit.intercept),
        "zero_within": fit.x.min() <= 0 <= fit.x.max(),
        "lowest": spelled_x(fit.x.min(), x_unit),
        "highest": spelled_x(fit.x.max(), x_unit),
        "varies": fit.sd_y > 0,
        "explained": f"{rounded(100 * fit.rsq, 1)}%" if fit.sd_y else "",
        "steyx": y_unit.amount(fit.steyx if fit.df else 0.0),
        "testable": testable,
        "tiny_p": fit.slope_p < 0.0001,
        "p": rounded(fit.slope_p, 4) if testable else "",
        "level": f"{text_of(100 * fit.confidence)}%",
        "low": y_unit.amount(fit.slope_interval.low),
        "high": y_unit.amount(fit.slope_interval.high),
        "significant": fit.slope_p < 1 - fit.confidence,
        "above": name_of(above),
        "below": name_of(below),
        "above_by": y_unit.amount(fit.residuals[above]),
        "below_by": y_unit.amount(-fit.residuals[below]),
    }
    return {title: filled(wording, facts) for title, wording in SENTENCES.items()}
