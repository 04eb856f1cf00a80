"""Every score of predictions against labels comes from here.

Labels are a code for each document or, with several labels on a text, a documents × labels matrix of 0 and 1. In
predictions, -1 stands for no answer.
"""

from typing import NamedTuple

import numpy as np

from stclib.features.weighting.statistics import inverse
from stclib.model.prediction import is_unanswered

MACRO_F1 = "macro-F1"
MICRO_F1 = "micro-F1"


class ClassCounts(NamedTuple):
    """Numbers of test documents, by class."""

    right: np.ndarray
    given: np.ndarray  # those predicted to be in the class
    support: np.ndarray  # those really in it

    @property
    def macro_f1(self) -> float:
        return float(macro(self.right, self.given, self.support))

    @property
    def micro_f1(self) -> float:
        return float(2 * self.right.sum() / max(1, self.given.sum() + self.support.sum()))


def class_counts(true: np.ndarray, predicted: np.ndarray, classes: int | None = None) -> ClassCounts:
    """A document without an answer counts against recall."""
    if true.ndim == 2:
        return ClassCounts(*(marks.sum(axis=0) for marks in label_marks(true, predicted)))
    if classes is None:
        classes = int(max(true.max(), predicted.max())) + 1
    return ClassCounts(
        right=np.bincount(true[true == predicted], minlength=classes),
        given=np.bincount(predicted + 1, minlength=classes + 1)[1:],
        support=np.bincount(true, minlength=classes),
    )


def label_marks(true: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For several labels: where a label was rightly given, where it was given, and where it belongs."""
    belongs = true > 0
    given = predicted > 0
    return belongs & given, given, belongs


def errors(true: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """How many of each document's labels were missed or wrongly added; with one label, 0 or 1."""
    if true.ndim == 1:
        return (true != predicted).astype(np.int8)
    return np.maximum(((true > 0) != (predicted > 0)).sum(axis=1), is_unanswered(predicted))


def f_scores(right: np.ndarray, given: np.ndarray, support: np.ndarray) -> np.ndarray:
    return 2 * right * inverse(given + support)


def macro(right: np.ndarray, given: np.ndarray, support: np.ndarray) -> np.ndarray:
    """The mean F over the classes that have test documents, which run along the last axis."""
    tested = support > 0
    return (f_scores(right, given, support) * tested).sum(axis=-1) / np.maximum(1, tested.sum(axis=-1))


def score(true: np.ndarray, predicted: np.ndarray) -> float:
    """The one figure by which methods are compared and tuned."""
    counts = class_counts(true, predicted)
    return counts.micro_f1 if true.ndim == 2 else counts.macro_f1


def score_name(has_several_labels: bool) -> str:
    return MICRO_F1 if has_several_labels else MACRO_F1


def score_key(name: str) -> str:
    """The score's name as a column's or in JSON: `macro_f1` or `micro_f1`."""
    return name.lower().replace("-", "_")
