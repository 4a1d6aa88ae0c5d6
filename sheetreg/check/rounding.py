"""Telling a difference that rounding explains from one that it does not."""

import numpy as np

from ..book import Block
from ..syntax.address import Rect
from ..values import NUMBER, Array, Values
from .compare import agreeing
from .replay import Replay, noise_of

_TRIALS = 6
_LOUDER = 1e4


def tolerance_of(digits: int) -> float:
    """How far apart, relatively, two spellings of one result can be."""
    return max(1e-12, 2 * noise_of(digits))


def explained_by_rounding(replay: Replay, block: Block, rect: Rect, saved: Values, suspect: Array) -> Array:
    """Which of the suspect cells have a saved value that follows from the saved values that they read."""
    relative, noise = tolerance_of(replay.book.saved_digits), noise_of(replay.book.saved_digits)
    exact = replay.values(block, rect)
    explained = agreeing(saved, exact, relative)
    if (suspect & ~explained).any():
        explained |= agreeing(saved, replay.values(block, rect, 0.0), relative)
    if not (suspect & ~explained).any():
        return explained

    quiet = [replay.values(block, rect, noise) for _ in range(_TRIALS)]
    loud = [replay.values(block, rect, noise * _LOUDER) for _ in range(_TRIALS // 2)]
    for trial in quiet:
        explained |= agreeing(saved, trial, relative)
    quiet_spread, loud_spread = (
        np.max([np.where(trial.tags == NUMBER, np.abs(trial.num - exact.num), 0.0) for trial in trials], 0)
        for trials in (quiet, loud)
    )
    # Cancellation grows with the noise. A jump, as when an IF flips, does not, and excuses nothing.
    smooth = loud_spread > 30 * quiet_spread
    allowance = np.where(smooth, 8 * np.maximum(quiet_spread, np.minimum(loud_spread / _LOUDER, _cap(quiet_spread, exact))), 0.0)
    return np.asarray(explained | agreeing(saved, exact, relative, allowance))


def _cap(quiet_spread: Array, exact: Values) -> Array:
    """Quiet noise may vanish in rounding while loud noise does not, but loud noise may also make a jump."""
    return np.where(quiet_spread > 0, 8 * quiet_spread, np.where(exact.num == 0, 1e-9, 1e-9 * np.abs(exact.num)))
