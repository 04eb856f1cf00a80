"""A fitted model: it labels new texts, and says why."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.classifiers import UNLABELLED, Linear
from stclib.files import write_atomically
from stclib.model.explanation import Explanation, explain
from stclib.model.inputs import as_trained, text_frame
from stclib.model.training import TrainingSet
from stclib.settings import Settings, text_options
from stclib.text.indexing import build_index
from stclib.text.spans import mark_terms
from stclib.threads import slices
from stclib.weighting.space import Embedded, Space

NO_TERMS = "no known term that carries weight"
UNSURE = "confidence below the threshold"
_BATCH_CHARACTERS = {False: 32_000_000, True: 4_000_000}  # by subwords, which take far more memory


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
        embedded = self._embed(document)
        winners, confidence = self.linear.decide(embedded.vectors(self.settings), self.settings.min_confidence)
        decision = (*self.labels, "")[winners[0]], float(confidence[0]), _reasons(winners, confidence)[0]
        text_marked = mark_terms(document, text_options(self.settings))
        return explain(text_marked, embedded, self.linear, self.labels, self.settings, *decision)

    def save(self, path: str | Path) -> None:
        from stclib.model.storage import model_bytes

        write_atomically(path, model_bytes(self))

    def decide(self, texts: pd.DataFrame, min_confidence: float) -> tuple[np.ndarray, np.ndarray]:
        parts = [self.linear.decide(self.vectors(texts[batch]), min_confidence) for batch in self._batches(texts)]
        winners, confidence = map(np.concatenate, zip(*parts, strict=True))
        return winners, confidence

    def vectors(self, texts: pd.DataFrame) -> sparse.csr_array:
        return self._embed(texts).vectors(self.settings)

    def _embed(self, texts: pd.DataFrame) -> Embedded:
        return self.space.embed(build_index(texts, text_options(self.settings)))

    def _batches(self, texts: pd.DataFrame) -> list[slice]:
        size = max(1, int(texts.memory_usage(index=False).sum()))
        return slices(len(texts), len(texts) * _BATCH_CHARACTERS[self.settings.subwords] // size)


def fit_model(training: TrainingSet, labels: tuple[str, ...], settings: Settings) -> Model:
    linear = training.classifier(settings)
    return Model(settings, tuple(labels[code] for code in training.codes), training.embedded(settings).space, linear)


def _reasons(winners: np.ndarray, confidence: np.ndarray) -> Any:
    kinds = (winners == UNLABELLED) * 1 + np.isnan(confidence)
    return pd.array(["", UNSURE, NO_TERMS], dtype="str").take(kinds)
