"""What R² does not show: a curve, a funnel, or one point that holds up the line."""

from math import erfc, sqrt

import numpy as np

from .fit import Fit
from .line import Line
from .student import two_sided_p


def most_influential(fit: Fit) -> tuple[int, float] | None:
    """The point with a Cook's distance above 1, if any, and the slope without it."""
    distances = np.where(fit.leverage > 1 - 1e-9, np.inf, np.nan_to_num(fit.cooks_distance))
    if distances[index := int(distances.argmax())] <= 1:
        return None
    return index, Line.through(np.delete(fit.y, index), np.delete(fit.x, index)).slope


def curvature_p(fit: Fit) -> float:
    """The p of a squared term, from the residuals and the part of x² that x does not explain."""
    z = (fit.x - fit.mean_x) / fit.sd_x
    bend = z * z - (z * z).mean()
    bend -= z * (bend @ z) / (z @ z)
    if (size := float(bend @ bend)) < 1e-9 * fit.n:
        return 1.0
    share = min(float(bend @ (fit.residuals / fit.steyx)) ** 2 / size / fit.df, 1 - 1e-15)
    return float(two_sided_p(sqrt(share * (fit.n - 3) / (1 - share)), fit.n - 3))


def uneven_spread_p(fit: Fit) -> float:
    """Koenker's test: n·R² of the squared residuals on x is χ² with one degree of freedom."""
    squares = (fit.residuals / fit.steyx) ** 2
    if squares.std() < 1e-9:
        return 1.0
    return erfc(sqrt(fit.n * np.corrcoef(squares, (fit.x - fit.mean_x) / fit.sd_x)[0, 1] ** 2 / 2))
