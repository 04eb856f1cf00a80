"""From vectors to labels: scores, then probabilities, then the decision.

Models, test folds and calibration all come through here. `choose` picks each text's labels by the classifier's
rule, and `decide` withholds them where a threshold says so. An answer is a class's code or, with several labels on a
text, a row of 0 and 1; either is -1 if there is none.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stclib.features.weighting.space import Weighted
from stclib.model.classifiers import Linear, Rule

UNLABELLED = -1
NO_TERMS = "no known term that carries weight"
UNSURE = "confidence below the threshold"
BELOW_TARGET = "probability below the threshold for the target accuracy"
OUT_OF_REACH = "the target accuracy cannot be reached"


class Scores(NamedTuple):
    values: np.ndarray  # texts × classes
    has_evidence: np.ndarray
    rule: Rule = Rule.ONE


class Guesses(NamedTuple):
    """What a model makes of each text before any threshold. Without evidence, classes are -1 and figures NaN."""

    best: np.ndarray
    confidence: np.ndarray  # the lead over the runner-up's score, or the nearest label's distance from its threshold
    # Only from a calibrated model:
    probability: Any = None
    runner_up: Any = None
    runner_up_probability: Any = None
    familiarity: Any = None


class Decisions(NamedTuple):
    classes: np.ndarray  # -1 for no label
    refusals: dict[str, np.ndarray]  # each reason for giving no label, and the texts that it applies to

    @property
    def reasons(self) -> Any:
        """The first reason that applies to each text, or ""."""
        numbers = np.select(list(self.refusals.values()), range(1, len(self.refusals) + 1))
        return pd.array(["", *self.refusals], dtype="str").take(numbers)


def score(linear: Linear, documents: Weighted) -> Scores:
    return Scores(linear.scores(documents.vectors), documents.has_evidence, linear.rule)


def choose(scores: Scores, probabilities: np.ndarray | None = None) -> Guesses:
    values, has_evidence, rule = scores
    best, runner_up, confidence = _best_classes(values) if rule is Rule.ONE else _best_sets(values, rule)
    guesses = Guesses(best=withheld(best, ~has_evidence), confidence=np.where(has_evidence, confidence, np.nan))
    if probabilities is None:
        return guesses
    return guesses._replace(
        probability=np.where(has_evidence, _probability_of(best, probabilities, rule), np.nan),
        runner_up=withheld(runner_up, ~has_evidence),
        runner_up_probability=np.where(has_evidence, _probability_of(runner_up, probabilities, rule), np.nan),
    )


def _best_classes(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's best class, its runner-up, and the lead. Ties go to the first."""
    rows = np.arange(len(scores))
    best = scores.argmax(axis=1)
    others = scores.copy()
    others[rows, best] = -np.inf
    runner_up = others.argmax(axis=1)
    return best, runner_up, scores[rows, best] - others[rows, runner_up]


def _best_sets(scores: np.ndarray, rule: Rule) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each text's labels, the same set with its closest decision turned, and how close that decision is."""
    rows = np.arange(len(scores))
    best = scores > 0
    margins = np.abs(scores)
    if rule is Rule.AT_LEAST_ONE:
        first, second, lead = _best_classes(scores)
        best[rows, first] = True
        # A text's only label cannot be dropped, but it can give way to the next.
        margins[rows, first] = np.where(best.sum(axis=1) == 1, lead, np.inf)
    closest = margins.argmin(axis=1)
    runner_up = best.copy()
    runner_up[rows, closest] ^= True
    if rule is Rule.AT_LEAST_ONE:
        runner_up[rows, second] |= ~runner_up.any(axis=1)
    return best, runner_up, margins[rows, closest]


def _probability_of(answers: np.ndarray, probabilities: np.ndarray, rule: Rule) -> np.ndarray:
    """That each answer is right. For a set, as if the labels were independent."""
    if rule is Rule.ONE:
        return probabilities[np.arange(len(answers)), answers]
    of_set = np.where(answers, probabilities, 1 - probabilities).prod(axis=1)
    if rule is Rule.ANY:
        return of_set
    of_any_label = 1 - (1 - probabilities).prod(axis=1)
    return np.minimum(1, of_set / np.maximum(of_any_label, 1e-300))


def withheld(answers: np.ndarray, is_refused: np.ndarray) -> np.ndarray:
    if answers.ndim == 1:
        return np.where(is_refused, UNLABELLED, answers)
    return np.where(is_refused[:, None], np.int8(UNLABELLED), answers)


def is_unanswered(answers: np.ndarray) -> np.ndarray:
    return (answers if answers.ndim == 1 else answers[:, 0]) < 0


def matches(answers: np.ndarray, true: np.ndarray) -> np.ndarray:
    """Which answers are right. With several labels, the whole set must be."""
    return answers == true if true.ndim == 1 else (answers == true).all(axis=1)


def among_all(answers: np.ndarray, codes: np.ndarray, classes: int) -> np.ndarray:
    """From a model that knows only the classes with these `codes`, to the numbering of all the `classes`."""
    if answers.ndim == 1:
        return np.append(codes, UNLABELLED)[answers]
    widened = np.zeros((len(answers), classes), np.int8)
    widened[:, codes] = answers
    return withheld(widened, is_unanswered(answers))


def guess(
    linear: Linear, documents: Weighted, to_probabilities: Callable[[Scores], np.ndarray] | None = None
) -> Guesses:
    """Score and choose, a block of texts at a time, so that memory does not grow with texts × classes."""

    def guess_block(values: np.ndarray, rows: slice) -> Guesses:
        scores = Scores(values, documents.has_evidence[rows], linear.rule)
        return choose(scores, to_probabilities(scores) if to_probabilities else None)

    return join_guesses(linear.map_scores(documents.vectors, guess_block))


def decide(guesses: Guesses, min_confidence: float, min_probability: float | None = None) -> Decisions:
    """An infinite `min_probability` stands for a target accuracy that no threshold reaches."""
    refusals = {NO_TERMS: is_unanswered(guesses.best), UNSURE: guesses.confidence < min_confidence}
    if min_probability is not None:
        reason = OUT_OF_REACH if math.isinf(min_probability) else BELOW_TARGET
        refusals[reason] = guesses.probability < min_probability
    is_refused = np.logical_or.reduce(list(refusals.values()))
    return Decisions(withheld(guesses.best, is_refused), refusals)


def join_guesses(parts: Sequence[Guesses]) -> Guesses:
    fields = zip(*parts, strict=True)
    return Guesses(*(np.concatenate(field) for field in fields if field[0] is not None))


def join_scores(parts: Sequence[Scores]) -> Scores:
    values = np.concatenate([part.values for part in parts])
    return Scores(values, np.concatenate([part.has_evidence for part in parts]), parts[-1].rule)
