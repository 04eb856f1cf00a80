"""The settings for which frames are worked out ahead: along each slider for a drag, and on a grid for a report."""

from collections.abc import Mapping, Sequence
from itertools import product
from math import prod

from stclib.catalogue import WEIGHTS
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.sweep import Sweep
from stclib.settings import Settings
from stclib.studies.tune import GRID, idle_weights

STEP = 0.25
HIGHEST = GRID[-1]
# Every stop of a slider, in rounds from coarse to fine.
_ROUNDS = (
    (0.0, 2.0, 5.0),
    (1.0, 3.0, 4.0),
    tuple(whole + 0.5 for whole in range(5)),
    tuple(half / 2 + STEP for half in range(10)),
)
_GRID_BY_WORTH = (0.0, 2.0, 5.0, 1.0, 0.5, 3.0, 0.25, 1.5)  # a coarse grid takes the first few
MOST_EFFORT = 2_000_000_000  # of one step in the background, for which a click may have to wait: some ten seconds
_MOST_FRAMES = 1_300
_GRID_EFFORT = 160_000_000  # some five seconds
_LEAST_GRID_EFFORT = 6_000_000_000  # two stops a slider are worth a few minutes


def slider_values(settings: Settings) -> tuple[float, ...]:
    return tuple(getattr(settings, name) for name in WEIGHTS)


def live_sliders(experiment: Experiment, settings: Settings) -> list[str]:
    """Those that can change the result."""
    idle = idle_weights(settings, experiment.index(settings).zone_lengths)
    return [name for name in WEIGHTS if name not in idle]


def drag_stops(experiment: Experiment, settings: Settings) -> list[Settings]:
    """These settings, and then each slider alone at each of its stops, coarse to fine; unless one fit takes long."""
    if Sweep(experiment.test_folds(settings)).effort([settings]) > MOST_EFFORT:
        return [settings]
    sliders = live_sliders(experiment, settings)
    moves = [settings.replace(**{name: value}) for values in _ROUNDS for name in sliders for value in values]
    return list(dict.fromkeys([settings, *moves]))


def report_grid(experiment: Experiment, settings: Settings) -> dict[str, list[float]]:
    """Each slider's stops, its present value among them: as many as their combinations leave time for.

    A slider that does nothing has one stop, and so have all if even two would take too long.
    """
    sliders = live_sliders(experiment, settings.replace(a=settings.a or 1))  # a can be raised from 0
    effort = Sweep(experiment.test_folds(settings)).effort([settings])
    grid = {name: [getattr(settings, name)] for name in WEIGHTS}
    for count in range(2, len(GRID) + 1):
        finer = dict(grid)
        for name in sliders:
            finer[name] = sorted(list(dict.fromkeys([getattr(settings, name), *_GRID_BY_WORTH]))[:count])
        frames = prod(map(len, finer.values()))
        if frames > _MOST_FRAMES or frames * effort > (_LEAST_GRID_EFFORT if count == 2 else _GRID_EFFORT):
            break
        grid = finer
    return grid


def grid_stops(settings: Settings, grid: Mapping[str, Sequence[float]]) -> list[Settings]:
    return [settings.replace(**dict(zip(grid, values, strict=True))) for values in product(*grid.values())]
