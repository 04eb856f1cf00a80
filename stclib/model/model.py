"""A fitted model: it labels new texts, and says why."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.classifiers import UNLABELLED, Linear
from stclib.files import write_atomically
from stclib.model.inputs import as_trained, text_frame
from stclib.model.training import TrainingSet
from stclib.settings import Settings, text_options
from stclib.text.indexing import build_index
from stclib.text.spans import MarkedText, mark_terms
from stclib.threads import slices
from stclib.weighting.space import Placed, Space

NO_TERMS = "no known term that carries weight"
UNSURE = "confidence below the threshold"
_BATCH_CHARACTERS = {False: 32_000_000, True: 4_000_000}  # by subwords, which take far more memory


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


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    settings: Settings
    labels: tuple[str, ...]
    space: Space
    linear: Linear
    reading: dict[str, str] = field(default_factory=dict)  # see `Corpus.reading`

    def __repr__(self) -> str:
        return f"<Model {self.settings.scheme}, {self.settings.classifier}: {len(self.labels):,} classes>"

    def predict(self, texts: Any) -> pd.DataFrame:
        """A row per text: `predicted` (empty if none), `confidence` (the lead over the runner-up), `reason`."""
        predictions = self.predict_zones(as_trained(texts, self.reading))
        return predictions.set_axis(texts.index) if isinstance(texts, pd.DataFrame | pd.Series) else predictions

    def predict_zones(self, texts: pd.DataFrame) -> pd.DataFrame:
        """`predict`, for texts that already stand in their title, abstract and body."""
        winners, confidence = self.decide(texts, self.settings.min_confidence)
        return pd.DataFrame(
            {
                "predicted": pd.array([*self.labels, ""], dtype="str").take(winners),
                "confidence": confidence,
                "reason": _reasons(winners, confidence),
            },
            index=texts.index,
        )

    def explain(self, text: str = "", *, title: str = "", abstract: str = "") -> Explanation:
        zones = pd.DataFrame({"title": [title], "abstract": [abstract], "body": [text]}, dtype=object)
        document = text_frame(zones) if title or abstract else as_trained([text], self.reading)
        placed = self._place(document)
        terms, by_word = placed.vector_by_word(self.settings)
        vector = placed.vectors(self.settings)
        winners, confidence = self.linear.decide(vector, self.settings.min_confidence)
        scores = pd.Series(self.linear.products(vector)[0] + self.linear.intercepts, self.labels)
        return Explanation(
            text=mark_terms(document, text_options(self.settings)),
            contributions=pd.DataFrame(self.linear.products(by_word), terms, list(self.labels)),
            intercepts=pd.Series(self.linear.intercepts, self.labels),
            scores=scores.sort_values(ascending=False, kind="stable"),
            predicted=(*self.labels, "")[winners[0]],
            confidence=float(confidence[0]),
            reason=_reasons(winners, confidence)[0],
        )

    def save(self, path: str | Path) -> None:
        from stclib.model.storage import model_bytes

        write_atomically(path, model_bytes(self))

    def decide(self, texts: pd.DataFrame, min_confidence: float) -> tuple[np.ndarray, np.ndarray]:
        parts = [self.linear.decide(self.vectors(texts[batch]), min_confidence) for batch in self._batches(texts)]
        winners, confidence = map(np.concatenate, zip(*parts, strict=True))
        return winners, confidence

    def vectors(self, texts: pd.DataFrame) -> sparse.csr_array:
        return self._place(texts).vectors(self.settings)

    def _place(self, texts: pd.DataFrame) -> Placed:
        return self.space.place(build_index(texts, text_options(self.settings)))

    def _batches(self, texts: pd.DataFrame) -> list[slice]:
        size = max(1, int(texts.memory_usage(index=False).sum()))
        return slices(len(texts), len(texts) * _BATCH_CHARACTERS[self.settings.subwords] // size)


def fit_model(training: TrainingSet, labels: tuple[str, ...], settings: Settings) -> Model:
    linear = training.classifier(settings)
    return Model(settings, tuple(labels[code] for code in training.codes), training.placed(settings).space, linear)


def _reasons(winners: np.ndarray, confidence: np.ndarray) -> Any:
    kinds = (winners == UNLABELLED) * 1 + np.isnan(confidence)
    return pd.array(["", UNSURE, NO_TERMS], dtype="str").take(kinds)
