"""Scores to probabilities, learnt from each training document's scores by a model fitted without it.

A probability is softmax(score / T). A text's T serves all its classes, so no label changes. With several labels
on a text, each has a probability of its own, from a sigmoid.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import log_softmax, softmax

from stclib.cache import Cache
from stclib.data.splitting.splits import DEFAULT_FOLDS
from stclib.errors import StclibError
from stclib.features.weighting.space import Space, Weighted
from stclib.features.weighting.statistics import inverse
from stclib.model.classifiers import Linear, Rule, centroid
from stclib.model.confidence.routing import Ranked
from stclib.model.learner import TrainingData, held_out_scores
from stclib.model.prediction import Guesses, Scores, choose, matches
from stclib.model.thresholds import Sigmoid, fit_sigmoid
from stclib.model.training import own_centroids
from stclib.model.unlabelled.pool import Examples
from stclib.settings import Settings
from stclib.threads import Progress

MAX_POWER = 0.9  # at 1, every text of a two-class model would be equally sure
_LOG_RANGE = (-9.0, 9.0)  # of T, around the scores' own spread
_LEAST_SPREAD_QUANTILE = 0.25
_FEWEST_DRAWN = 50  # with fewer documents drawn at random, the promise also uses those that a model picked
_LATEST_SHARE = 0.25  # of the held-out documents: the last of the four periods
_NO_EVIDENCE = -1.0


class Temperature(NamedTuple):
    """T = scale · (spread / least_spread) ^ power, the spread being the standard deviation of a text's scores.

    Texts full of telling words have widely spread scores whether they are right or wrong, and one T for all leaves
    them too sure and the rest too doubtful. A spread under `least_spread` counts as that, or an off-topic text's
    faint scores would be magnified. No class gets more than 1 − `doubt`.
    """

    scale: float = 1.0
    power: float = 0.0
    least_spread: float = 1.0
    doubt: float = 0.0


def probabilities(scores: np.ndarray, temperature: Temperature) -> np.ndarray:
    spreads = np.maximum(scores.std(axis=1, keepdims=True) / temperature.least_spread, 1)
    chances = softmax(scores / (temperature.scale * spreads**temperature.power), axis=1)
    top = chances.max(axis=1, keepdims=True)
    even = 1 / scores.shape[1]
    excess = np.maximum(0, top - (1 - temperature.doubt)) * inverse(top - even)
    return chances + excess * (even - chances)


def _class_probabilities(scores: Scores, temperature: Temperature | Sigmoid, class_shares: np.ndarray) -> np.ndarray:
    """A text without evidence could be any training text, so it gets the classes' shares."""
    if isinstance(temperature, Sigmoid):
        chances = temperature.probabilities(scores.values)
    else:
        chances = probabilities(scores.values, temperature)
    return np.where(scores.has_evidence[:, None], chances, class_shares)


def fit_temperature(scores: np.ndarray, true: np.ndarray) -> Temperature:
    """The one of least log loss on held-out scores; T = 1 if there are none.

    As in Platt's scaling, a label is trusted only (n + 1) times in (n + 2). Without that, documents that are all
    classified rightly would drive T to 0 and every probability to 1. No probability is higher than that either.
    """
    from scipy.optimize import minimize

    spreads = scores.std(axis=1)
    if not spreads.any():
        return Temperature()
    least = float(np.quantile(spreads[spreads > 0], _LEAST_SPREAD_QUANTILE))
    gaps = (scores - scores.max(axis=1, keepdims=True)) / least
    log_spreads = np.log(np.maximum(spreads / least, 1))
    smoothing = 1 / (len(true) + 2)
    own_gaps = gaps[np.arange(len(true)), true]
    target_gaps = (1 - smoothing) * own_gaps + smoothing * (gaps.sum(axis=1) - own_gaps) / (gaps.shape[1] - 1)

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_scale, power = parameters
        sharpness = np.exp(-log_scale - power * log_spreads)
        logs = log_softmax(gaps * sharpness[:, None], axis=1)
        loss = np.mean(-logs.max(axis=1) - sharpness * target_gaps)
        slopes = sharpness * (target_gaps - np.einsum("dc,dc->d", np.exp(logs), gaps))
        return loss, np.array([slopes.mean(), (slopes * log_spreads).mean()])

    log_scale, power = minimize(loss_and_gradient, [0, 0], jac=True, bounds=[_LOG_RANGE, (0, MAX_POWER)]).x
    return Temperature(scale=least * float(np.exp(log_scale)), power=float(power), least_spread=least, doubt=smoothing)


@dataclass(frozen=True, eq=False)
class OutOfFold:
    """A class with one distinct text is never held out."""

    class_shares: np.ndarray
    documents: np.ndarray  # rising places in the index
    true: np.ndarray  # the column of each document's label, or documents × labels
    scores: Scores  # for the training data's `classes`
    cosines: np.ndarray  # to the nearest class centroid

    @cached_property
    def guesses(self) -> Guesses:
        return choose(self.scores, self.probabilities)

    @cached_property
    def temperature(self) -> Temperature | Sigmoid:
        values, has_evidence, rule = self.scores
        fit = fit_temperature if rule is Rule.ONE else fit_sigmoid
        return fit(values[has_evidence], self.true[has_evidence])

    @cached_property
    def probabilities(self) -> np.ndarray:
        return _class_probabilities(self.scores, self.temperature, self.class_shares)


def out_of_fold(
    data: TrainingData, settings: Settings, *, progress: Progress | None = None, sample: bool = False
) -> OutOfFold:
    """On the folds of `Splitter.out_of_fold`. Only rows with given labels are held out."""
    counts = data.index.counts
    splits = data.splitter.out_of_fold(counts, sample=sample, folds=DEFAULT_FOLDS if data.has_unlabelled else None)
    held = held_out_scores(data, splits, settings, progress=progress)
    shifts = data.shifts(held) if data.needs_shifts(settings) else 0
    order = np.argsort(held.rows)
    return OutOfFold(
        class_shares=data.sizes[data.classes] / max(1, data.size),
        documents=held.rows[order],
        true=data.columns[held.rows[order]],
        scores=Scores(held.scores.values[order] + shifts, held.scores.has_evidence[order], Rule.for_labels(data.codes)),
        cosines=held.cosines[order],
    )


@dataclass(frozen=True, eq=False)
class Calibration:
    """How sure a model should be, when it is right, and what a usual text is like."""

    temperature: Temperature | Sigmoid
    class_shares: np.ndarray
    centroids: Linear
    is_biased: bool
    # Of each held-out document:
    probability: np.ndarray  # that its answer is right
    confidence: np.ndarray  # _NO_EVIDENCE for none, since the file holds only finite numbers
    right: np.ndarray  # 0 or 1
    cosines: np.ndarray  # to the nearest centroid; sorted by themselves
    rare: np.ndarray  # the column of its class if that is rare, or else -1
    is_latest: np.ndarray  # 1 in the last period, if the documents have times
    rare_classes: tuple[int, ...]

    @property
    def is_checked(self) -> bool:
        """False if no labelled document could be held out, as for a model of class names alone."""
        return len(self.right) > 0

    def probabilities(self, scores: Scores) -> np.ndarray:
        return _class_probabilities(scores, self.temperature, self.class_shares)

    def familiarity(self, documents: Weighted) -> np.ndarray:
        """The percentage of held-out documents that lay further from every centroid; NaN if none was held out."""
        if not len(self.cosines):
            return np.full(len(documents.has_evidence), np.nan)
        further = np.searchsorted(self.cosines, self.centroids.highest_scores(documents.vectors))
        return np.where(documents.has_evidence, 100 * further / len(self.cosines), 0.0)

    def by_probability(self, labels: tuple[str, ...], min_confidence: float = 0) -> Ranked:
        sureness = np.where(self.confidence >= min_confidence, self.probability, np.nan)
        rare = {labels[column]: self.rare == column for column in self.rare_classes}
        return Ranked(sureness, self.right, is_biased=self.is_biased, rare=rare, is_latest=self.is_latest > 0)

    def by_confidence(self) -> Ranked:
        return Ranked(np.where(self.confidence >= 0, self.confidence, np.nan), self.right, is_biased=self.is_biased)


def calibrate(
    progress: Progress | None, *, data: TrainingData, fitted: Examples, settings: Settings, space: Space, linear: Linear
) -> Calibration:
    """For the model of `space` and `linear`. `fitted` holds what it was fitted on, with the classes as its columns."""
    picked = data.splitter.picked
    is_biased = picked is not None and picked.any() and (~picked).sum() < _FEWEST_DRAWN
    if is_biased:
        data = replace(data, splitter=data.splitter.testing_picked_rows())
    held = out_of_fold(data, settings, progress=progress, sample=True)
    centroids = own_centroids(linear, settings)
    if centroids is None:
        centroids = centroid(space.embed(fitted.index).compact_vectors(settings), fitted.codes, fitted.weights)
    temperature = held.temperature
    if temperature == Temperature():  # nothing was held out, so a probability can only follow the scores' own scale
        scores = linear.scores(space.embed(fitted.index).compact_vectors(settings))
        temperature = Temperature(scale=float(scores.std(axis=1).mean()) or 1, doubt=1 / (data.size + 2))
    rare = np.full(len(held.true), -1)
    if data.is_rare.any():
        rare = np.where(data.is_rare[held.true], held.true, -1)
    return Calibration(
        temperature=temperature,
        class_shares=held.class_shares,
        centroids=centroids,
        is_biased=bool(is_biased),
        probability=np.nan_to_num(held.guesses.probability),
        confidence=np.nan_to_num(held.guesses.confidence, nan=_NO_EVIDENCE),
        right=matches(held.guesses.best, held.true).astype(np.int8),
        cosines=np.sort(np.where(held.scores.has_evidence, held.cosines, 0.0)),
        rare=rare,
        is_latest=_are_latest(data.splitter.times, held.documents).astype(np.int8),
        rare_classes=tuple(np.flatnonzero(data.is_rare).tolist()),
    )


def _are_latest(times: np.ndarray | None, documents: np.ndarray) -> np.ndarray:
    if times is None or not len(documents):
        return np.zeros(len(documents), bool)
    return times[documents] >= np.quantile(times[documents], 1 - _LATEST_SHARE)


class LazyCalibration:
    """Calibration takes up to ten fits, so it waits until it is needed. A pickle, like a model file, carries it."""

    def __init__(self, source: Calibration | Callable[[Progress | None], Calibration] | None = None) -> None:
        self._source = source
        self._once: Cache[Calibration] = Cache(1)

    @property
    def is_possible(self) -> bool:
        return self._source is not None

    @property
    def is_done(self) -> bool:
        return isinstance(self._source, Calibration)

    def __call__(self, progress: Progress | None = None) -> Calibration:
        source = self._source
        if source is None:
            raise StclibError(
                "This model was trained by an earlier stclib (file version 1) and holds no calibration. It still "
                "predicts, but for probabilities, familiarity or a target accuracy it must be trained again."
            )
        if isinstance(source, Calibration):
            return source
        calibration = self._once.get(None, lambda: source(progress))
        self._source = calibration  # which lets go of the training documents
        return calibration

    def __reduce__(self) -> tuple[Any, ...]:
        return LazyCalibration, (self() if self.is_possible else None,)
