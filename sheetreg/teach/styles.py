"""How the workbooks look."""

from math import floor, isfinite, log10
from typing import Literal, NamedTuple

import numpy as np

from ..values import Array

INK, BLUE, ORANGE, GREY, GREEN, RED = "1F2937", "1F4E79", "C55A11", "6B7280", "1E7B34", "B91C1C"


class Style(NamedTuple):
    number_format: str = "General"
    bold: bool = False
    italic: bool = False
    size: int = 11
    colour: str = INK
    fill: str | None = None
    align: Literal["left", "center", "right"] | None = None
    wrap: bool = False
    rule: Literal["above", "below", "around"] | None = None

    def showing(self, number_format: str) -> "Style":
        return self._replace(number_format=number_format)


PLAIN = Style()
TITLE = Style(bold=True, size=15, colour=BLUE)
HEADING = Style(bold=True, size=12, colour=BLUE)
NOTE = Style(italic=True, size=10, colour=GREY)
ASIDE = NOTE._replace(align="left")
PARAGRAPH = Style(wrap=True, align="left")
HEADER = Style(bold=True, colour="FFFFFF", fill=BLUE, align="right")
LEFT_HEADER = HEADER._replace(align="left")
SUBHEADER = Style(size=10, colour=BLUE, fill="DDE8F3", align="right", wrap=True, rule="below")
NUMBER = Style(align="right")
INPUT = Style(colour="0000CC", fill="FFF9DB", align="right", rule="around")
ANSWER = Style(fill="EEF5FC", align="right", rule="around")
TOTAL = Style(bold=True, fill="F3F4F6", align="right", rule="above")
MEAN = TOTAL._replace(rule=None)
VERDICT = Style(align="left")


def decimals_format(decimals: int) -> str:
    return "#,##0" + ("." + "0" * decimals if decimals > 0 else "")


def format_for(size: float, digits: int = 4) -> str:
    """A number format that shows numbers of this size to about so many digits."""
    if not size or not isfinite(size):
        return decimals_format(2)
    power = floor(log10(abs(size)))
    return decimals_format(digits - 1 - power) if -5 <= power < 11 else "0." + "0" * min(digits - 1, 5) + "E+00"


def places_in(numbers: Array, most: int = 6) -> int | None:
    """How many decimals show all the numbers exactly, if so few do."""
    sample = numbers[np.isfinite(numbers)][:2000]
    with np.errstate(all="ignore"):
        slack = 1e-12 * min(np.abs(sample).max(initial=0), 1e3)
        return next((n for n in range(most + 1) if (np.abs(np.round(sample, n) - sample) <= slack).all()), None)


def column_format(numbers: Array, most: int = 2) -> str:
    """Exact where that takes few decimals, and otherwise to suit the column's scale."""
    size = float(np.abs(numbers[np.isfinite(numbers)]).max(initial=0))
    places = places_in(numbers, most)
    if places is None or size >= 1e11:
        return decimals_format(1) if 1e3 <= size < 1e7 else format_for(size)
    return decimals_format(places)
