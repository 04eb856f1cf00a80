"""Is more labelling worth it? Scores on the same test documents, with fewer labels and with earlier ones."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.data.corpus import Corpus
from stclib.data.splitting.splits import MANY_DOCUMENTS, Split
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.result import Gain, Result
from stclib.labelling.history import CHANGES, CurrentLabels, LabelEdit, RowIds
from stclib.labelling.suggesting import BATCH
from stclib.model.prediction import among_all
from stclib.settings import Settings
from stclib.threads import Progress
from stclib.wording import counted

SHARES = (1 / 8, 1 / 4, 1 / 2, 3 / 4)
FEW_TESTS = 30
_DRAWS = 5  # random parts for each point
_DRAWS_WHEN_LARGE = 2
_MOST_BATCHES = 15
_WORTH = 0.02  # a doubling that gains less is not worth its cost


@dataclass(frozen=True, eq=False)
class LearningCurve:
    points: pd.DataFrame  # labels, score, low, high
    tests: int
    gain: Gain | None  # of all the training labels over half of them

    @property
    def sentence(self) -> str:
        if self.gain is None or self.tests < FEW_TESTS:
            return (
                f"Too early to tell, with {counted(int(self.points['labels'].iloc[-1]), 'training label')} and "
                f"{counted(self.tests, 'test document')}. Keep labelling."
            )
        # Adding 0.0 turns -0.0 into 0.0.
        gain, low, high = (f"{round(100 * value, 1) + 0.0:+.1f}" for value in self.gain)
        doubling = f"the last doubling of the training labels moved the score by {gain} points ({low} to {high})."
        if self.gain.high < _WORTH:
            return f"Probably not: {doubling} Checking the labels or tuning may now pay better."
        if self.gain.low > 0:
            answer = "Yes" if self.gain.difference >= _WORTH else "A little"
            return f"{answer}: {doubling} Expect less from the next doubling."
        return f"It is not clear: {doubling} On {self.tests:,} test documents, that could be chance."


def learning_curve(experiment: Experiment, settings: Settings, progress: Progress | None = None) -> LearningCurve:
    """Each point, with its 95% interval, is the mean over random parts of the training documents."""
    train, test = experiment.holdout

    def scored(part: np.ndarray) -> Result:
        split = Split(np.sort(part), test)
        return experiment.result(settings, [split], [experiment.folds_of([split], settings).predict(0, settings)])

    random = np.random.default_rng(experiment.seed)
    draws = _DRAWS if len(train) <= MANY_DOCUMENTS else _DRAWS_WHEN_LARGE
    orders = [random.permutation(train) for _ in range(draws)]
    whole = scored(train)
    found = {1.0: [whole]}
    for share in SHARES:
        with suppress(StclibError):  # a part that is too small to learn from
            found[share] = [scored(order[: max(1, round(share * len(train)))]) for order in orders]
        if progress:
            progress(len(found) / (len(SHARES) + 1))
    points = pd.concat([_points(results) for results in found.values()]).groupby("labels", as_index=False).mean()
    gains = [whole.gain_over(half) for half in found.get(1 / 2, ())]
    return LearningCurve(points, len(test), Gain(*np.mean(gains, axis=0)) if gains else None)


def batch_scores(
    experiment: Experiment,
    ids: RowIds,
    now: CurrentLabels,
    corpus_after: Callable[[Sequence[LabelEdit]], Corpus],
    settings: Settings,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """The training labels as they stood after each batch of changes, all scored on today's test documents."""
    assert now.frozen is not None
    today = pd.Index(experiment.corpus.labels)
    test = experiment.holdout.test
    never_trained = ids.positions(now.test_rows)

    # changes[n] is the number of labels that the first n edits changed.
    changes = np.cumsum([0, *(len(edit.rows) if edit.action in CHANGES else 0 for edit in now.edits)])
    spacing = BATCH * max(1, math.ceil(changes[-1] / (BATCH * _MOST_BATCHES)))
    ends = np.unique(np.searchsorted(changes, [*range(0, changes[-1], spacing), changes[-1]]))
    results = {}
    for done, end in enumerate(ends, 1):
        with suppress(StclibError):  # before there were two classes
            then = corpus_after([now.frozen, *now.edits[:end]])
            split = Split(np.setdiff1d(then.documents, never_trained), test)
            earlier = Experiment(then)
            earlier.indexes = experiment.indexes
            earlier.index(settings, every_row=True)  # today's test documents had no label then
            predicted = earlier.folds_of([split], settings).predict(0, settings)
            results[changes[end]] = experiment.result(settings, [split], [_as_today(predicted, then.labels, today)])
        if progress:
            progress(done / len(ends))
    return _points(results.values()).assign(changes=list(results))


def _as_today(predicted: np.ndarray, labels: tuple[str, ...], today: pd.Index) -> np.ndarray:
    """Answers in today's numbering. A class that has since gone counts as no label."""
    codes = today.get_indexer(pd.Index(labels))
    if predicted.ndim == 1:
        return among_all(predicted, codes, len(today))
    return among_all(predicted[:, codes >= 0], codes[codes >= 0], len(today))


def _points(results: Iterable[Result]) -> pd.DataFrame:
    rows = [(result.train, result.score, *result.interval) for result in results]
    return pd.DataFrame(rows, columns=["labels", "score", "low", "high"])
