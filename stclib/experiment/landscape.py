"""Which position weights matter, and the cross-validated score over a grid of them."""

from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from stclib.catalogue import WEIGHTS, ZONE_WEIGHTS, ZONES
from stclib.experiment.compare import score_table
from stclib.experiment.experiment import Experiment
from stclib.experiment.sweep import Sweep
from stclib.settings import Settings, scheme_of

GRID = (0.0, 0.25, 0.5, 1.0, 1.5, 2.0, 3.0, 5.0)


def idle_weights(settings: Settings, zone_lengths: np.ndarray) -> dict[str, str]:
    """The position weights that cannot affect the result, each with the reason."""
    scheme, present = scheme_of(settings), zone_lengths.sum(axis=0) > 0
    idle = {}
    for zone, name in enumerate(ZONE_WEIGHTS):
        if not present[zone]:
            idle[name] = f"No text here has {'an' if zone == 1 else 'a'} {ZONES[zone]}."
        elif present.sum() == 1 and scheme.positions and settings.a == 0:
            idle[name] = f"Every word is in the {ZONES[zone]}, so with a = 0 this scales them all alike."
    unused = "ignores where words stand" if not scheme.weights else "has no evenness term"
    return idle | {name: f"{settings.scheme} {unused}." for name in WEIGHTS if name not in scheme.weights}


def tunable_weights(experiment: Experiment, settings: Settings) -> list[str]:
    idle = idle_weights(settings.replace(a=1), experiment.index(settings).zone_lengths[experiment.holdout.train])
    return [name for name in WEIGHTS if name not in idle]


def grid_points(settings: Settings, names: Sequence[str]) -> list[Settings]:
    """Every combination of these weights on the grid, which is extended by their current values."""
    axes = [sorted({*GRID, getattr(settings, name)}) for name in names]
    return [settings.replace(min_confidence=0, **dict(zip(names, point, strict=True))) for point in product(*axes)]


def landscape(sweep: Sweep, settings: Settings, names: Sequence[str]) -> pd.DataFrame:
    """Cross-validated macro-F1 at each of `grid_points`, with the current and the best one marked."""
    points = grid_points(settings, names)
    table = score_table(sweep.scores(points), sweep.folds.test_to_train)
    for name in names:
        table[name] = [getattr(point, name) for point in points]
    table["current"] = [point == settings.replace(min_confidence=0) for point in points]
    table["best"] = table.index == table.sort_values(["macro_f1", "current"], ascending=False).index[0]
    return table
