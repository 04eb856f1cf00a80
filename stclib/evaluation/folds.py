"""Fit a method on one side of a split and predict the other: our settings, the baselines, or a user's pipeline."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stclib.cache import Cache
from stclib.data.splitting.splits import Split, Splitter
from stclib.errors import StclibError
from stclib.evaluation import rescoring
from stclib.features.text.index import Index
from stclib.features.weighting.space import Embedded
from stclib.model.classifiers import LIBLINEAR, check_size, dense, fit_quietly, logistic_regression
from stclib.model.learner import Learner, TrainingData
from stclib.model.prediction import decide, guess
from stclib.model.training import TrainingSet
from stclib.model.unlabelled.pool import Pool
from stclib.settings import Settings, Stage, stage_key

SCIKIT_LEARN = "scikit-learn TF-IDF + LinearSVC"
MAJORITY = "majority class"
ENCODER = "encoder + logistic regression"  # needs an index with meaning
Method = Settings | str  # a string names one of the baselines
_PREPARED_ENTRIES = 30_000_000  # about 2 GB of the folds' copies of the index


class Fold:
    def __init__(self, index: Index, splitter: Splitter, split: Split, pool: Pool | None = None) -> None:
        """`index` and `splitter` are those of all the rows."""
        self.learner = Learner(TrainingData.of(index, splitter, pool, split))
        self._test = index.rows(split.test)
        self._embedded: Cache[Embedded] = Cache(1)
        self._rescorers: Cache[rescoring.Rescorer] = Cache(1)
        self._asked_spaces: set[Hashable] = set()

    @property
    def given(self) -> TrainingSet:
        return self.learner.given

    def training(self, settings: Settings) -> TrainingSet:
        return self.learner.training(settings)

    def predict(self, method: Method) -> np.ndarray:
        """The test documents' answers, with the classes numbered as in the corpus.

        The rescorer is slow to prepare and quick to ask again, so it waits for the second question about a space.
        """
        if isinstance(method, str):
            self.given.classes()  # refuses too few
            return self.given.as_given({SCIKIT_LEARN: self._scikit_learn, ENCODER: self._encoder}[method]())
        is_plain = self.training(method).weights is None and not self.learner.data.needs_shifts(method)
        if is_plain and rescoring.applies_to(method):
            space = stage_key(method, Stage.SPACE)
            if space in self._asked_spaces:
                return self.rescored(method)
            self._asked_spaces.add(space)
        return self.refitted(method)

    def refitted(self, settings: Settings) -> np.ndarray:
        training = self.training(settings)
        training.classes()  # refuses too few
        guesses = guess(training.classifier(settings), self._embedded_test(settings).weighted(settings))
        return training.as_given(decide(guesses, settings.min_confidence).classes)

    def rescored(self, settings: Settings) -> np.ndarray:
        training = self.training(settings)

        def prepare() -> rescoring.Rescorer:
            test = self._embedded_test(settings)
            return rescoring.Rescorer(training.embedded(settings), training.classes(), test, settings)

        rescorer = self._rescorers.get(stage_key(settings, Stage.SPACE), prepare)
        return training.as_given(rescorer.predict(settings))

    def _embedded_test(self, settings: Settings) -> Embedded:
        space = self.training(settings).embedded(settings).space
        return self._embedded.get(space, lambda: space.embed(self._test))

    def _encoder(self) -> np.ndarray:
        """The encoder's usual vectors, the mean of the tokens at length 1, under our `logistic`."""
        from sklearn.preprocessing import normalize

        train, test = self.given.index.meaning, self._test.meaning
        assert train is not None
        assert test is not None
        return _fit_and_predict(
            logistic_regression(),
            normalize(train.pooled(np.ones(4))),
            self.given.classes(),
            normalize(test.pooled(np.ones(4))),
        )

    def _scikit_learn(self) -> np.ndarray:
        """scikit-learn's defaults, given our tokens so that Chinese is segmented for it too."""
        from sklearn.feature_extraction.text import TfidfTransformer
        from sklearn.svm import LinearSVC

        seen = self.given.frequent(Settings())
        check_size("svm", int(seen.sum()), len(self.given.codes))
        weighting = TfidfTransformer()
        train = weighting.fit_transform(self.given.stats.counts[:, seen])
        test = weighting.transform(self._test.counts[:, seen])
        with LIBLINEAR:
            return _fit_and_predict(LinearSVC(random_state=0), train, self.given.classes(), test)


def _fit_and_predict(estimator: Any, train: Any, classes: np.ndarray, test: Any) -> np.ndarray:
    """With several labels, one copy of the estimator for each."""
    if classes.ndim == 1:
        return fit_quietly(estimator, train, classes).predict(test)
    columns = [
        np.ones(test.shape[0], bool) if has.all() else _fit_and_predict(estimator, train, has, test)
        for has in classes.T
    ]
    return np.column_stack(columns).astype(np.int8)


class Folds:
    """Pickles as the index, labels and splits alone, which is all that a worker needs."""

    def __init__(self, index: Index, splitter: Splitter, splits: list[Split], pool: Pool | None = None) -> None:
        self._splitter = splitter
        self.pool = pool
        self.index = index
        self.codes = splitter.codes
        self.splits = splits
        entries = np.diff(index.starts)
        labelled = max(entries[split.train].sum() + entries[split.test].sum() for split in splits)
        unlabelled = 0 if pool is None else entries[pool.rows].sum()
        room = _PREPARED_ENTRIES // max(1, int(labelled + unlabelled))
        # Folds are visited in turn, so one cache that is too small for all would never hold the next.
        self._places: list[Cache[Fold]] = [Cache(1) for _ in splits[: max(1, room)]]

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, number: int) -> Fold:
        place = self._places[min(number, len(self._places) - 1)]  # those without room share the last
        return place.get(number, lambda: Fold(self.index, self._splitter, self.splits[number], self.pool))

    def predict(self, number: int, method: Method) -> np.ndarray:
        if method == MAJORITY:
            return np.repeat(self._majority_answer[None], len(self.splits[number].test), axis=0)
        return self[number].predict(method)

    @cached_property
    def _majority_answer(self) -> np.ndarray:
        """One for all folds. Among equal classes, a fold's own would be the one that its test part has least of."""
        trained_on = np.zeros(len(self.codes), bool)
        for split in self.splits:
            trained_on[split.train] = True
        if self.codes.ndim == 1:
            return np.asarray(np.bincount(self.codes[trained_on]).argmax())
        sizes = self.codes[trained_on].sum(axis=0)
        return (np.arange(len(sizes)) == sizes.argmax()).astype(np.int8)


@dataclass(frozen=True, eq=False)
class Pipeline:
    """A user's own object with `fit` and `predict`."""

    estimator: Any

    @property
    def name(self) -> str:
        steps = [step for _, step in getattr(self.estimator, "steps", [("", self.estimator)])]
        return " + ".join(type(step).__name__ for step in steps)

    def inputs(self, texts: pd.DataFrame) -> pd.DataFrame | list[str]:
        """The title, abstract and body for what can read them apart; otherwise one string for each text."""
        from sklearn.compose import ColumnTransformer

        from stclib.model.estimators import ShortTextClassifier, ShortTextVectorizer

        first = self.estimator
        while hasattr(first, "steps") or hasattr(first, "estimator"):
            first = first.steps[0][1] if hasattr(first, "steps") else first.estimator
        if isinstance(first, ShortTextClassifier | ShortTextVectorizer | ColumnTransformer):
            return texts
        return [" ".join(filter(None, fields)) for fields in texts.to_numpy().tolist()]


@dataclass(frozen=True, eq=False)
class TextFolds:
    """As `Folds`, with the texts themselves in place of an index."""

    texts: pd.DataFrame
    labels: tuple[str, ...]
    codes: np.ndarray
    splits: list[Split]

    def predict(self, number: int, method: Pipeline) -> np.ndarray:
        from sklearn.base import clone

        split = self.splits[number]
        labels = pd.Index(self.labels, dtype=object)
        train = method.inputs(self.texts.iloc[split.train])
        test = method.inputs(self.texts.iloc[split.test])
        try:
            estimator = clone(method.estimator, safe=False)
            if self.codes.ndim == 2:
                estimator.fit(train, self.codes[split.train].astype(int))
                return (dense(estimator.predict(test)) > 0).astype(np.int8).reshape(len(test), len(labels))
            estimator.fit(train, labels.to_numpy()[self.codes[split.train]])
            predicted = np.asarray(estimator.predict(test), object).reshape(len(test))
        except Exception as error:  # someone else's code, which can fail in any way
            raise StclibError(" ".join(f"{type(error).__name__}: {error}".split())[:300]) from error
        return labels.get_indexer(predicted)  # anything but a class is no label
