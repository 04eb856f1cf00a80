"""One slider over its whole range: a document's class scores, and the documents whose class changes.

The training documents are weighted by the slider too, so the classifier is fitted again at each stop.
"""

from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from stclib.cache import Cache
from stclib.catalogue import WEIGHTS
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.folds import Folds
from stclib.explain import frames
from stclib.features.text.index import Index
from stclib.features.weighting.evaluation import NotFinite
from stclib.features.weighting.space import Embedded
from stclib.model.prediction import UNLABELLED
from stclib.model.training import TrainingSet
from stclib.settings import Settings, Stage, stage_key
from stclib.threads import Progress

SLIDERS = WEIGHTS | {"meaning_weight": "Meaning"}


class Crossing(NamedTuple):
    value: float
    score: float
    before: int  # the winning class's code, below and above that value
    after: int


@dataclass(frozen=True, eq=False)
class ScoreCurves:
    slider: str
    scores: pd.DataFrame  # the slider's stops × class codes, less the stops at which the text gets no label

    @property
    def crossings(self) -> list[Crossing]:
        """Where the winner changes, on the straight lines between two stops."""
        found = []
        for (low, left), (high, right) in pairwise(self.scores.iterrows()):
            before, after = left.idxmax(), right.idxmax()
            if before != after:
                lead = left[before] - left[after]
                lag = right[after] - right[before]
                part = lead / (lead + lag)
                score = left[before] + part * (right[before] - left[before])
                found.append(Crossing(low + part * (high - low), score, before, after))
        return found


def live_sliders(experiment: Experiment, settings: Settings) -> list[str]:
    """Those that can change the result: the position sliders, and with an encoder its weight too."""
    sliders = frames.live_sliders(experiment, settings)
    return [*sliders, "meaning_weight"] if settings.meaning else sliders


def stops(settings: Settings, slider: str) -> list[Settings]:
    """The slider's own stops, and its present value."""
    values = sorted({*np.arange(0, frames.HIGHEST + frames.STEP, frames.STEP).tolist(), getattr(settings, slider)})
    return [settings.replace(min_confidence=0, **{slider: value}) for value in values]


def _skipping_undefined(moved: Settings, settings: Settings, slider: str) -> AbstractContextManager[None]:
    """A formula of one's own may divide by a slider. That is an error only where the slider now stands."""
    return nullcontext() if getattr(moved, slider) == getattr(settings, slider) else suppress(NotFinite)


def score_curves(
    training: TrainingSet, document: Index, settings: Settings, slider: str, progress: Progress | None = None
) -> ScoreCurves:
    moves = stops(settings, slider)
    scores = {}
    embeddings: Cache[Embedded] = Cache(1)

    def embedded_at(moved: Settings) -> Embedded:
        return embeddings.get(stage_key(moved, Stage.SPACE), lambda: training.embedded(moved).space.embed(document))

    for done, moved in enumerate(moves, 1):
        with _skipping_undefined(moved, settings, slider):
            vectors, has_evidence = embedded_at(moved).weighted(moved)
            if has_evidence[0]:
                scores[getattr(moved, slider)] = training.classifier(moved).scores(vectors)[0]
        if progress:
            progress(done / len(moves))
    return ScoreCurves(slider, pd.DataFrame.from_dict(scores, orient="index", columns=training.codes.tolist()))


def hiding_folds(experiment: Experiment, settings: Settings) -> list[tuple[Folds, int]]:
    """Between them these hide each document once: the test part, then the folds of the training part."""
    groups = [experiment.test_folds(settings)]
    if experiment.folds is None:
        with suppress(StclibError):  # too few training texts to fold
            groups.append(experiment.training_folds(settings))
    return [(folds, number) for folds in groups for number in range(len(folds))]


def training_without(experiment: Experiment, settings: Settings, document: int) -> TrainingSet | None:
    """None for a document that is never hidden, such as the only one of its class."""
    for folds, number in hiding_folds(experiment, settings):
        if document in folds.splits[number].test:
            return folds[number].training(settings)
    return None


@dataclass(frozen=True, eq=False)
class Flips:
    table: pd.DataFrame  # by document: true, now, value, then; the smallest move first
    examined: int

    @property
    def mended(self) -> int:
        return int((self.table["then"] == self.table["true"]).sum())

    @property
    def spoilt(self) -> int:
        return int((self.table["now"] == self.table["true"]).sum())


def flipped(experiment: Experiment, settings: Settings, slider: str, progress: Progress | None = None) -> Flips:
    """For each document whose class changes, the stop nearest the present value at which it does."""
    present = getattr(settings, slider)
    hiding = hiding_folds(experiment, settings)
    moves = sorted(stops(settings, slider), key=lambda moved: abs(getattr(moved, slider) - present))
    values = np.array([getattr(moved, slider) for moved in moves])
    tables = []
    for done, (folds, number) in enumerate(hiding):
        documents = folds.splits[number].test
        classes = np.full((len(moves), len(documents)), UNLABELLED)
        for row, moved in enumerate(moves):
            with _skipping_undefined(moved, settings, slider):
                classes[row] = folds[number].predict(moved)
            if progress:
                progress((done + (row + 1) / len(moves)) / len(hiding))
        first_change = ((classes != classes[0]) & (classes != UNLABELLED)).argmax(axis=0)
        then = classes[first_change, np.arange(len(documents))]
        tables.append(pd.DataFrame({"now": classes[0], "value": values[first_change], "then": then}, documents))
    table = pd.concat(tables).sort_index()
    changed = table[table["now"] != table["then"]]
    changed = changed.assign(true=experiment.corpus.required_codes()[changed.index])
    return Flips(changed.sort_values("value", key=lambda value: abs(value - present), kind="stable"), len(table))
