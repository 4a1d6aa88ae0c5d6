"""One observation holds up the line.

Its Cook's distance is above 1: without it, the line would be quite another. R² does not show this.
Check that the observation is right, and report the fit with it and without it.
"""

from collections.abc import Iterator

from ...stats.diagnostics import most_influential
from ..findings import Suspicion
from ..model import Model

SEVERITY, ORDER, SYMPTOM = "note", 80, True


def find(model: Model) -> Iterator[Suspicion]:
    for regression, fit, place in model.testable():
        if found := most_influential(fit):
            index, slope = found
            without = "there is no slope" if slope != slope else f"the slope is {slope:.4g} and not {fit.slope:.4g}"
            message = (
                f"The point at x = {fit.x[index]:.6g}, y = {fit.y[index]:.6g} holds up the line. Without it {without}."
            )
            yield Suspicion([regression.cell_at(index) or place], message, regression)
