"""The data does not show that the slope differs from 0.

Its two-sided t test gives p above 5%, so the 95% interval for the slope takes in 0. A forecast from
this line is no better founded than the plain mean of y.
"""

from collections.abc import Iterator

from ..findings import Suspicion
from ..model import Model

SEVERITY, ORDER, SYMPTOM = "note", 86, True


def find(model: Model) -> Iterator[Suspicion]:
    for regression, fit, place in model.testable():
        if fit.slope_p > 0.05:
            low, high = fit.slope_interval
            message = (
                f"The slope of {regression.y_name} on {regression.x_name} could be 0: "
                f"its 95% interval is {low:.4g} to {high:.4g} (p = {fit.slope_p:.2g})."
            )
            yield Suspicion([place], message, regression)
