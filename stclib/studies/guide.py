"""Where to move a slider: the cross-validated score of the training documents along it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stclib.evaluation.sweep import Sweep
from stclib.evaluation.uncertainty import LEVEL, half_width, holm, p_values, points
from stclib.settings import Settings, without_position
from stclib.studies.tune import GRID
from stclib.wording import percent

COARSE = (0.0, 2.0, 5.0)
_LITTLE = 0.01  # of score: a difference under this is worth little, however sure


@dataclass(frozen=True, eq=False)
class Guide:
    """Differences from the score at the slider's present value. They are paired by fold, and so is their interval."""

    values: np.ndarray
    gains: np.ndarray
    margins: np.ndarray  # half of each gain's 95% interval
    is_clear: np.ndarray  # after Holm's correction for the number of values tried

    @property
    def advice(self) -> str:
        clear_gains = np.where(self.is_clear, self.gains, 0)
        if round(100 * clear_gains.max(), 1) > 0:
            best = clear_gains.argmax()
            return f"{points(self.gains[best])} at {self.values[best]:g}"
        return "flat" if np.ptp(self.gains) < _LITTLE else "no clear gain"


def guide_points(settings: Settings, slider: str, values: Sequence[float] = GRID) -> list[Settings]:
    return [settings.replace(**{slider: value}) for value in sorted({*values, getattr(settings, slider)})]


def guide(sweep: Sweep, settings: Settings, slider: str, values: Sequence[float] = GRID) -> Guide:
    moves = guide_points(settings, slider, values)
    differences = sweep.scores(moves, lenient=True) - sweep.scores([settings])
    runs = ~np.isnan(differences).any(axis=1)  # a formula may not be finite everywhere
    differences = differences[runs]
    return Guide(
        values=np.array([getattr(moved, slider) for moved in moves])[runs],
        gains=differences.mean(axis=1),
        margins=half_width(differences, sweep.test_to_train),
        is_clear=holm(p_values(differences, sweep.test_to_train)) < LEVEL,
    )


def position_worth(sweep: Sweep, settings: Settings) -> str:
    """In a sentence: these position weights against none. It is empty where they cannot be compared."""
    flat = without_position(settings)
    scores = sweep.scores([settings, flat], lenient=True)
    if flat == settings or np.isnan(scores).any():
        return ""
    gain = float(np.mean(scores[0] - scores[1]))
    figures = f"cross-validation gives {percent(scores[0].mean())}, and {percent(scores[1].mean())} with all at 0"
    if abs(gain) < _LITTLE:
        return f"Position is worth little at these weights: {figures}."
    if p_values(scores[0] - scores[1], sweep.test_to_train) >= LEVEL:
        return f"Position makes no clear difference at these weights: {figures}."
    return f"Position {'helps' if gain > 0 else 'hurts'} at these weights: {figures}."
