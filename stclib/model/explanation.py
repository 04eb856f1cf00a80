"""Why a text got its label: each class's score, split exactly by word."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.classifiers import Linear
from stclib.settings import Settings
from stclib.text.spans import MarkedText
from stclib.weighting.space import Embedded


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each class, its column of `contributions` and its intercept sum to its score."""

    text: MarkedText
    contributions: pd.DataFrame  # terms × classes
    intercepts: pd.Series
    scores: pd.Series  # highest first
    predicted: str  # empty when the text gets no label
    confidence: float
    reason: str

    def for_against(self, label: str, rival: str) -> pd.Series:
        """What each term adds to one class's lead over another, the largest first."""
        lead = self.contributions[label] - self.contributions[rival]
        return lead[lead != 0].sort_values(key=np.abs, ascending=False, kind="stable")

    def lead_parts(self, label: str, rival: str, leading: int) -> tuple[float, float, float, float]:
        """From the `leading` terms, from the others, from the intercepts, and the lead that they add up to."""
        terms = self.for_against(label, rival).to_numpy()
        intercept, lead = (values[label] - values[rival] for values in (self.intercepts, self.scores))
        return terms[:leading].sum(), terms[leading:].sum(), intercept, lead


def explain(
    text: MarkedText,
    document: Embedded,
    linear: Linear,
    labels: tuple[str, ...],
    settings: Settings,
    predicted: str,
    confidence: float,
    reason: str,
) -> Explanation:
    terms, by_word = document.vector_by_word(settings)
    scores = pd.Series(linear.products(document.vectors(settings))[0] + linear.intercepts, labels)
    return Explanation(
        text=text,
        contributions=pd.DataFrame(linear.products(by_word), terms, list(labels)),
        intercepts=pd.Series(linear.intercepts, labels),
        scores=scores.sort_values(ascending=False, kind="stable"),
        predicted=predicted,
        confidence=confidence,
        reason=reason,
    )
