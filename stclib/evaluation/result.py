"""The outcome of one evaluation. Everything past the predictions is worked out when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.data.label_sets import shown_sets
from stclib.evaluation import metrics, uncertainty
from stclib.evaluation.uncertainty import LEVEL, verdict
from stclib.features.weighting.statistics import inverse
from stclib.model.prediction import is_unanswered, matches
from stclib.settings import Settings

NO_LABEL = "(no label)"


class Gain(NamedTuple):
    """A difference in the score on the same test documents, with its paired 95% interval."""

    difference: float
    low: float
    high: float

    @property
    def is_loss(self) -> bool:
        """By enough to show in a tenth of a point."""
        return round(100 * self.difference, 1) < 0

    @property
    def verdict(self) -> str:
        return verdict(self.difference, clear=self.low > 0 or self.high < 0)


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    settings: Settings
    labels: tuple[str, ...]
    tested: np.ndarray  # the test documents' places in the corpus
    true: np.ndarray  # a code for each or, with several labels, a row of 0 and 1
    predicted: np.ndarray  # likewise, and -1 for a document left unlabelled
    documents: int
    train: int  # under k-fold, the mean over the folds
    seed: int
    notes: tuple[str, ...]
    groups: np.ndarray | None = None  # a number per test document, shared by copies of one text and within a group

    def __repr__(self) -> str:
        return f"<Result: {self.score_name} {self.score:.4f}, accuracy {self.accuracy:.4f}, {self.test:,} tested>"

    @property
    def test(self) -> int:
        return len(self.tested)

    @cached_property
    def _counts(self) -> metrics.ClassCounts:
        return metrics.class_counts(self.true, self.predicted, len(self.labels))

    @property
    def has_several_labels(self) -> bool:
        return self.true.ndim == 2

    @property
    def score_name(self) -> str:
        return metrics.score_name(self.has_several_labels)

    @property
    def score(self) -> float:
        """Macro-F1 or, with several labels on a text, micro-F1."""
        return self.micro_f1 if self.has_several_labels else self.macro_f1

    @property
    def interval(self) -> tuple[float, float]:
        """The score's, at 95%."""
        return self.micro_f1_interval if self.has_several_labels else self.macro_f1_interval

    @property
    def micro_f1(self) -> float:
        return self._counts.micro_f1

    @property
    def macro_f1(self) -> float:
        return self._counts.macro_f1

    @property
    def f_scores(self) -> np.ndarray:
        """Each class's F1."""
        return metrics.f_scores(*self._counts)

    @cached_property
    def is_right(self) -> np.ndarray:
        """For each test document. With several labels, the whole set must be right."""
        return matches(self.predicted, self.true)

    @property
    def accuracy(self) -> float:
        return float(self.is_right.mean())

    @cached_property
    def predicted_names(self) -> np.ndarray:
        return names_of(self.labels, self.predicted)

    def subset(self, wanted: np.ndarray) -> "Result":
        """On some of the test documents, given as a mask of them or as places among them."""
        return replace(
            self,
            tested=self.tested[wanted],
            true=self.true[wanted],
            predicted=self.predicted[wanted],
            groups=None if self.groups is None else self.groups[wanted],
        )

    @property
    def unlabelled(self) -> int:
        return int(is_unanswered(self.predicted).sum())

    @property
    def _texts(self) -> np.ndarray:
        return np.arange(self.test) if self.groups is None else self.groups

    @cached_property
    def macro_f1_interval(self) -> tuple[float, float]:
        return uncertainty.interval(self.true, self.predicted, self._texts, self._counts, self.seed)

    @cached_property
    def micro_f1_interval(self) -> tuple[float, float]:
        return uncertainty.micro_interval(self.true, self.predicted, self._texts)

    @cached_property
    def confusion(self) -> np.ndarray:
        """Rows true, columns predicted. Unlabelled documents are counted in `per_class`.

        With several labels, the diagonal counts those that were found, and any other cell the documents in which
        the row's label was missed and the column's was wrongly added.
        """
        if self.has_several_labels:
            found, given, belongs = metrics.label_marks(self.true, self.predicted)
            missed = sparse.csr_array(belongs & ~found, dtype=int)
            added = sparse.csr_array(given & ~found, dtype=int)
            return (missed.T @ added).toarray() + np.diag(self._counts.right)
        size = len(self.labels)
        cells = np.bincount(self.true.astype(np.int64) * (size + 1) + self.predicted + 1, minlength=size * (size + 1))
        return cells.reshape(size, size + 1)[:, 1:]

    @cached_property
    def per_class(self) -> pd.DataFrame:
        right, given, support = self._counts
        columns = {
            "precision": right * inverse(given),
            "recall": right * inverse(support),
            "f1": self.f_scores,
            "support": support,
        }
        if self.has_several_labels:
            columns |= {"found": right, "missed": support - right, "wrongly added": given - right}
        else:
            columns["unlabelled"] = support - self.confusion.sum(axis=1)
        return pd.DataFrame(columns, index=pd.Index(self.labels, name="class"))

    def gain_over(self, other: "Result") -> Gain:
        difference = self.score - other.score
        shares = uncertainty.shares_of_gain(self.true, self.predicted, other.predicted, self._texts, len(self.labels))
        margin = uncertainty.paired_margin(shares)
        if uncertainty.sign_test(self.true, self.predicted, other.predicted, self._texts) >= LEVEL:
            margin = max(margin, abs(difference))
        return Gain(difference, difference - margin, difference + margin)

    def to_dict(self) -> dict[str, Any]:
        return {
            "documents": self.documents,
            "labels": list(self.labels),
            "train": self.train,
            "test": self.test,
            "accuracy": self.accuracy,
            "macro_f1": self.macro_f1,
            "macro_f1_interval": list(self.macro_f1_interval),
            "micro_f1": self.micro_f1,
            "micro_f1_interval": list(self.micro_f1_interval),
            "per_class": self.per_class.to_dict("index"),
            "confusion": self.confusion.tolist(),
            "unlabelled": self.unlabelled,
            "settings": self.settings.to_dict(),
            "notes": list(self.notes),
        }


def names_of(labels: tuple[str, ...], given: np.ndarray) -> np.ndarray:
    """Each document's label, or its several labels, as shown."""
    if given.ndim == 2:
        return shown_sets(labels, given, no_answer=NO_LABEL)
    return np.array([*labels, NO_LABEL], dtype=object).take(given)
