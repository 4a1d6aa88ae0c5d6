"""A forecast lies far outside the range of x.

The data says nothing of whether the line still holds there, and no interval allows for that.

It is a warning when the forecast is further beyond the data than the data is wide. For a time series
it must also be more than six periods ahead. Nearer than that, it is a note.
"""

from collections.abc import Iterator

import numpy as np

from ..cells import cell_of
from ..findings import Suspicion
from ..model import Model

SEVERITY, ORDER, SYMPTOM = "warning", 60, True


def find(model: Model) -> Iterator[Suspicion]:
    for regression in model.regressions:
        if (fit := regression.fit) is None:
            continue
        low, high, steps = float(fit.x.min()), float(fit.x.max()), np.diff(fit.x)
        periods = 6.5 * abs(steps.mean()) if np.ptp(steps) <= 0.15 * abs(steps.mean()) else 0
        for place, at in regression.forecasts:
            # The line at 0 is just the intercept.
            beyond = np.nan_to_num(np.maximum(at - high, low - at)) * (at != 0)
            if beyond.max() <= 0.1 * (high - low):
                continue
            far = np.flatnonzero(beyond > max(high - low, periods))
            if far.size and at.size == place.rect.size and 1 in (place.rect.height, place.rect.width):
                place = place._replace(rect=cell_of(place, int(far[0])).rect.hull(cell_of(place, int(far[-1])).rect))
            message = (
                f"The forecast at {at[beyond.argmax()]:.6g} is {beyond.max():.6g} outside the data, "
                f"where {regression.x_name} runs "
                f"from {low:.6g} to {high:.6g}. That is {beyond.max() / (high - low):.2g} times the data's whole range."
            )
            yield Suspicion(
                [place], message, regression, severity=None if far.size else "note", cause=(place.sheet, low, high)
            )
