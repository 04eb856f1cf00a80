"""The one way from labelled rows to a fit: the pool teaches, and inner folds place the decision."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from stclib.cache import Cache
from stclib.data.splitting.splits import DEFAULT_FOLDS, Split, Splitter
from stclib.errors import StclibError
from stclib.features.text.index import Index
from stclib.model.classifiers import Rule, Weights
from stclib.model.prediction import Scores, join_scores
from stclib.model.rare_classes import fit_shifts, rare_classes
from stclib.model.thresholds import fit_thresholds
from stclib.model.training import TrainingSet
from stclib.model.unlabelled.pool import MOST_ROWS, MOST_ROWS_IN_A_FOLD, Examples, Pool
from stclib.model.unlabelled.teaching import taught
from stclib.settings import Settings
from stclib.threads import Progress

_KEPT_FOLD_ENTRIES = 150_000  # up to here, the inner folds are kept for the next slider move


@dataclass(frozen=True, eq=False)
class TrainingData:
    """All that a model may learn from, and nothing that has been learnt."""

    index: Index  # of the labelled rows
    codes: np.ndarray  # each one's class, or rows × separate labels
    splitter: Splitter  # deals those rows, and says which unlabelled ones are free to learn from
    pool: Pool | None = None
    weights: Weights = None

    @classmethod
    def of(cls, index: Index, splitter: Splitter, pool: Pool | None, split: Split) -> "TrainingData":
        """The training side of a split of all the rows."""
        return cls(index.rows(split.train), splitter.codes[split.train], splitter.within(split), pool)

    def within(self, split: Split) -> "TrainingData":
        weights = None if self.weights is None else self.weights[split.train]
        return replace(TrainingData.of(self.index, self.splitter, self.pool, split), weights=weights)

    @cached_property
    def given_sizes(self) -> np.ndarray:
        """The number of labelled rows in each class, by its code."""
        if self.codes.ndim == 2:
            return self.codes.sum(axis=0)
        return np.bincount(self.codes, minlength=self._named.max(initial=-1) + 1)

    @cached_property
    def sizes(self) -> np.ndarray:
        """As `given_sizes`, with one more for a named class's own text."""
        return self.given_sizes + np.bincount(self._named, minlength=len(self.given_sizes))

    @cached_property
    def classes(self) -> np.ndarray:
        """The codes of those that a model of this data knows."""
        return np.flatnonzero(self.sizes)

    @property
    def columns(self) -> np.ndarray:
        """`codes`, numbered among `classes`."""
        return self.codes[:, self.classes] if self.codes.ndim == 2 else np.searchsorted(self.classes, self.codes)

    @property
    def size(self) -> int:
        return len(self.codes) + len(self._named)

    @property
    def has_unlabelled(self) -> bool:
        """Which makes each fit far slower."""
        return self.pool is not None and len(self.pool.rows) > 0

    @cached_property
    def is_rare(self) -> np.ndarray:
        """A mask of `classes`."""
        if self.codes.ndim == 2:
            return np.zeros(len(self.classes), bool)
        return rare_classes(self.given_sizes[self.classes])

    def needs_shifts(self, settings: Settings) -> bool:
        return self.codes.ndim == 2 or (settings.rare_shift and bool(self.is_rare.any()))

    def shifts(self, held: "HeldOut") -> np.ndarray:
        """What to add to the scores of `classes`, judging by the held-out rows that have evidence."""
        counted = held.scores.has_evidence
        scores = held.scores.values[counted]
        true = self.columns[held.rows[counted]]
        if self.codes.ndim == 1:
            return fit_shifts(scores, true, self.is_rare)
        return -fit_thresholds(scores, true, Rule.for_labels(self.codes))

    @property
    def _named(self) -> np.ndarray:
        return self.pool.class_codes if self.pool else np.zeros(0, int)


class Learner:
    """Fits on `data`. An inner fold gives `final_size`: the size of the model that it stands in for.

    Such a fold takes that model's hyperparameters, and has no folds of its own.
    """

    def __init__(self, data: TrainingData, final_size: int | None = None) -> None:
        self.data = data
        self._final_size = final_size
        self._taught: Cache[TrainingSet] = Cache(2)

    @cached_property
    def given(self) -> TrainingSet:
        """The labelled rows alone."""
        data = self.data
        return self._training_set(Examples(data.index, data.codes, data.weights), replace(data, pool=None))

    def training(self, settings: Settings) -> TrainingSet:
        """What the model is fitted on: the labelled rows, the named classes' texts, and rows with guessed labels."""
        data = self.data
        pool = data.pool
        if pool is None:
            return self.given
        is_final = self._final_size is None

        def teach() -> TrainingSet:
            most = MOST_ROWS if is_final else MOST_ROWS_IN_A_FOLD
            rows = pool.among(data.splitter.learnable(), most=most, classes=len(data.classes))
            known = pool.with_class_texts(Examples(data.index, data.codes, data.weights))
            examples = taught(known, pool.index.rows(rows), settings, given=len(data.codes), with_trial=is_final)
            if len(examples.index) == len(data.index):
                return self.given
            return self._training_set(examples, _for_folds(data, examples.guessed))

        return self._taught.get((settings.term_edits, settings.classifier == "centroid"), teach)

    def data_for_folds(self, settings: Settings) -> TrainingData:
        return _for_folds(self.data, self.training(settings).guessed)

    def _training_set(self, examples: Examples, data: TrainingData) -> TrainingSet:
        return TrainingSet(
            examples.index,
            examples.codes,
            weights=examples.weights,
            size=self._final_size or data.size,
            shifts=None if self._final_size else _Shifts(data),
            guessed=examples.guessed,
        )


def _for_folds(data: TrainingData, guessed: int) -> TrainingData:
    """A fold guesses labels only if the model that it stands in for does."""
    return data if guessed or data.pool is None else replace(data, pool=data.pool.without_rows())


class HeldOut(NamedTuple):
    """The test rows of some inner folds, one fold after another, each scored by a model fitted without it."""

    rows: np.ndarray
    scores: Scores  # for the data's classes, before any shift
    cosines: np.ndarray  # to the nearest class centroid


def held_out_scores(
    data: TrainingData,
    splits: list[Split],
    settings: Settings,
    *,
    kept: Cache[Learner] | None = None,
    progress: Progress | None = None,
) -> HeldOut:
    """`kept` holds the folds' learners for a later call with the same splits.

    A fold can fail where all the rows do not: one class or no term is left, or a formula is not finite. Its rows are
    left out.
    """
    kept = kept or Cache(0)
    no_scores = Scores(np.zeros((0, len(data.classes))), np.zeros(0, bool))
    parts = [HeldOut(np.zeros(0, int), no_scores, np.zeros(0))]
    for number, split in enumerate(splits):
        with suppress(StclibError):
            parts.append(_scored(data, kept.get(number, partial(_stand_in, data, split)), split.test, settings))
        if progress:
            progress((number + 1) / len(splits))
    rows, scores, cosines = zip(*parts, strict=True)
    return HeldOut(np.concatenate(rows), join_scores(scores), np.concatenate(cosines))


def _scored(data: TrainingData, fold: Learner, rows: np.ndarray, settings: Settings) -> HeldOut:
    training = fold.training(settings)
    linear, centroids = training.classifier_and_centroids(settings)
    test = training.embedded(settings).space.embed(data.index.rows(rows)).weighted(settings)
    return HeldOut(rows, training.scores_for(data.classes, linear, test), centroids.scores(test.vectors).max(axis=1))


def _stand_in(data: TrainingData, split: Split) -> Learner:
    return Learner(data.within(split), final_size=data.size)


class _Shifts:
    """Each label's threshold, or each rare class's head start, as found on inner folds."""

    def __init__(self, data: TrainingData) -> None:
        self._data = data
        self._folds: Cache[Learner] = Cache(2 * DEFAULT_FOLDS if len(data.index.tf) < _KEPT_FOLD_ENTRIES else 0)

    @cached_property
    def _splits(self) -> list[Split]:
        """A rare class gets ten: a fold that lacks a fifth of its few texts would overstate the shift."""
        data = self._data
        folds = DEFAULT_FOLDS if data.codes.ndim == 2 or data.has_unlabelled else None
        return data.splitter.testing_picked_rows().out_of_fold(data.index.counts, sample=True, folds=folds)

    def __call__(self, settings: Settings) -> np.ndarray:
        data = self._data
        if not data.needs_shifts(settings):
            return np.zeros(len(data.classes))
        return data.shifts(held_out_scores(data, self._splits, settings, kept=self._folds))
