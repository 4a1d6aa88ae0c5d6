"""The residuals curve, so a straight line is the wrong shape.

Adding x² improves the fit by more than chance would (an F test at 1%). The line is too high in
one stretch and too low in another, however good R² is. Plot the residuals; try a transformation or a
quadratic.
"""

from collections.abc import Iterator

from ...stats.diagnostics import curvature_p
from ..findings import Suspicion
from ..model import Model

SEVERITY, ORDER, SYMPTOM = "note", 82, True


def find(model: Model) -> Iterator[Suspicion]:
    for regression, fit, place in model.testable():
        if (p := curvature_p(fit)) < 0.01:
            message = (
                f"{regression.y_name} curves against {regression.x_name}: a squared term fits better (p = {p:.2g})."
            )
            yield Suspicion([place], message, regression)
