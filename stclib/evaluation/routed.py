"""A promise made from the training documents, held against the test documents."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stclib.evaluation.metrics import class_counts
from stclib.model.confidence.routing import Promise, Ranked, Tally, exact_interval, target_text
from stclib.model.model import Model
from stclib.model.prediction import Guesses, among_all, decide, is_unanswered, matches
from stclib.wording import counted

BINS = 10


def reliability(probability: np.ndarray, right: np.ndarray) -> pd.DataFrame:
    """For each tenth of the scale that holds documents: their number, mean probability and accuracy."""
    known = ~np.isnan(probability)
    documents = pd.DataFrame({"probability": probability[known], "right": right[known]})
    bins = documents.groupby(np.minimum(probability[known] * BINS, BINS - 1).astype(int)).agg(
        documents=("right", "size"), probability=("probability", "mean"), accuracy=("right", "mean")
    )
    low, high = exact_interval((bins["accuracy"] * bins["documents"]).round().to_numpy(), bins["documents"].to_numpy())
    return bins.assign(low=low, high=high).reset_index(drop=True)


def calibration_error(bins: pd.DataFrame) -> float:
    """The expected calibration error: how far probability is from accuracy, on average over the documents."""
    gaps = (bins["probability"] - bins["accuracy"]).abs()
    return float(np.average(gaps, weights=bins["documents"])) if len(bins) else np.nan


@dataclass(frozen=True, eq=False)
class HoldoutGuesses:
    """A calibrated model's guesses for the test documents, before any threshold."""

    labels: tuple[str, ...]
    true: np.ndarray
    model_labels: tuple[str, ...]  # fewer, if a class has no training documents
    guesses: Guesses

    @cached_property
    def best(self) -> np.ndarray:
        return among_all(self.guesses.best, pd.Index(self.labels).get_indexer(self.model_labels), len(self.labels))

    @cached_property
    def reliability(self) -> pd.DataFrame:
        return reliability(self.guesses.probability, matches(self.best, self.true))

    @property
    def calibration_error(self) -> float:
        return calibration_error(self.reliability)


@dataclass(frozen=True, eq=False, repr=False)
class Routed:
    """`promise` and `delivered` each have `share`, `accuracy`, `interval`, `accepted` and `documents`."""

    tested: HoldoutGuesses
    model: Model

    def __repr__(self) -> str:
        return f"<Routed: {self.promise.summary} {self.delivery}>"

    @cached_property
    def promise(self) -> Promise:
        promise = self.model.promise
        assert promise is not None
        return promise

    @cached_property
    def ranked(self) -> Ranked:
        guesses = self.tested.guesses
        is_refused = is_unanswered(decide(guesses, self.model.settings.min_confidence).classes)
        probability = np.where(is_refused, np.nan, guesses.probability)
        labels, true = self.tested.labels, self.tested.true
        rare = {label: true == labels.index(label) for label in self.model.ranked.rare}
        return Ranked(probability, matches(self.tested.best, true), rare=rare)

    @cached_property
    def delivered(self) -> Tally:
        return self.ranked.at(self.promise.threshold)

    @property
    def falls_short(self) -> bool:
        """By more than chance would explain."""
        return self.delivered.interval[1] < self.promise.target

    @property
    def delivery(self) -> str:
        delivered = self.delivered
        tested = counted(delivered.documents, "test document")
        if not delivered.accepted:
            return f"None of the {tested} got a label."
        low, high = delivered.interval
        said = (
            f"{delivered.found_text('test text')} "
            f"Of {tested}, {delivered.share:.1%} got a label, and {delivered.accuracy:.1%} of those were right "
            f"(95% interval {low:.1%} to {high:.1%})."
        ).lstrip()
        if self.falls_short:
            target = target_text(self.promise.target)
            said += f" That is clearly under {target}: do not rely on the promise for such texts."
        return said

    @cached_property
    def per_class(self) -> pd.DataFrame:
        """`share` of a class's test documents that got a label; `accuracy` of the `given` labels that name it."""
        tested = self.tested
        accepted = ~is_unanswered(self.model.decide(tested.guesses).classes)
        classes = len(tested.labels)
        documents = pd.Series(class_counts(tested.true, tested.best, classes).support)
        right, given, labelled = map(pd.Series, class_counts(tested.true[accepted], tested.best[accepted], classes))
        table = {"documents": documents, "share": labelled / documents, "given": given, "accuracy": right / given}
        return pd.DataFrame(table).set_axis(pd.Index(tested.labels, name="class"))

    def to_dict(self) -> dict[str, Any]:
        def finite(value: float) -> float | None:
            return value if np.isfinite(value) else None

        def tally(counts: Tally) -> dict[str, Any]:
            return {
                "documents": counts.documents,
                "share": counts.share,
                "accuracy": finite(counts.accuracy),
                "rare_classes": [found._asdict() for found in counts.rare],
            }

        return {
            "target": self.promise.target,
            "threshold": finite(self.promise.threshold),
            "promised": tally(self.promise),
            "delivered": tally(self.delivered),
            "per_class": self.per_class.astype(object).where(self.per_class.notna(), None).to_dict("index"),
            "calibration_error": finite(self.tested.calibration_error),
            "notes": [self.promise.summary, self.delivery],
        }
