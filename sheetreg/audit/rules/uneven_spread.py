"""The residuals fan out, so the standard errors and intervals cannot be trusted.

Their size changes with x by more than chance would give (Koenker's form of the Breusch–Pagan test, at
5%). The slope is still unbiased, but intervals are too narrow at one end and too wide at the other.
Logarithms or weights usually help.
"""

from collections.abc import Iterator

from ...stats.diagnostics import uneven_spread_p
from ..findings import Suspicion
from ..model import Model

SEVERITY, ORDER, SYMPTOM = "note", 84, True


def find(model: Model) -> Iterator[Suspicion]:
    for regression, fit, place in model.testable():
        if (p := uneven_spread_p(fit)) < 0.05:
            message = (
                f"The scatter of {regression.y_name} round the line changes with {regression.x_name} (p = {p:.2g})."
            )
            yield Suspicion([place], message, regression)
