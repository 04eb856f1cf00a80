"""A model of the labels so far, with probabilities, for texts that are already indexed."""

from dataclasses import dataclass

import numpy as np

from stclib.corpus.corpus import Corpus
from stclib.errors import StclibError
from stclib.model.held_out import out_of_fold
from stclib.model.model import Model, fit_model
from stclib.model.training import TrainingSet
from stclib.probabilities import probabilities
from stclib.settings import Settings
from stclib.text.index import Index
from stclib.threads import slices

_BLOCK_TEXTS = 20_000


@dataclass(frozen=True, eq=False)
class Guesses:
    """For each text, the likeliest class ("" without evidence), its probability and its lead over the next."""

    suggested: np.ndarray
    probability: np.ndarray
    margin: np.ndarray

    @classmethod
    def of(cls, chances: np.ndarray, has_evidence: np.ndarray, labels: tuple[str, ...]) -> "Guesses":
        second, first = np.where(has_evidence, np.partition(chances, -2, axis=1)[:, -2:].T, np.nan)
        winners = np.where(has_evidence, chances.argmax(axis=1), -1)
        return cls(np.array([*labels, ""], dtype=object)[winners], first, first - second)

    @classmethod
    def none(cls, count: int) -> "Guesses":
        return cls(np.full(count, "", dtype=object), np.full(count, np.nan), np.full(count, np.nan))


@dataclass(frozen=True, eq=False)
class Adviser:
    model: Model
    temperature: float

    def chances(self, scores: np.ndarray) -> np.ndarray:
        return probabilities(scores, self.temperature)

    def guesses(self, index: Index, texts: np.ndarray) -> Guesses:
        """For these rows of the index, a block at a time, so that memory does not grow with them."""
        found, settings = Guesses.none(len(texts)), self.model.settings
        for block in slices(len(texts), _BLOCK_TEXTS) if len(texts) else ():
            embedded = self.model.space.embed(index.rows(texts[block]))
            chances = self.chances(self.model.linear.scores(embedded.vectors(settings)))
            part = Guesses.of(chances, embedded.evidence(settings), self.model.labels)
            found.suggested[block], found.probability[block] = part.suggested, part.probability
            found.margin[block] = part.margin
        return found


def fit_adviser(
    index: Index, codes: np.ndarray, labels: tuple[str, ...], settings: Settings, temperature: float | None = None
) -> Adviser | None:
    """None while the labelled texts are too few to learn from."""
    training = TrainingSet(index, codes) if len(np.unique(codes)) > 1 else None
    if training is None or training.stats.df.max(initial=0) < settings.min_df:
        return None
    model = fit_model(training, labels, without_thresholds(settings))
    return Adviser(model, temperature or out_of_fold(index, codes, settings, sample=True).temperature)


def without_thresholds(settings: Settings) -> Settings:
    """An unsure guess is just what labelling wants to see."""
    return settings.replace(min_confidence=0, target_accuracy=None)


def checked_arguments(call: str, corpus: Corpus, settings: Settings | None) -> Settings:
    if not isinstance(corpus, Corpus):
        raise StclibError(f"{call} takes what stclib.read_corpus returns, not a {type(corpus).__name__}.")
    if not isinstance(settings, Settings | None):
        raise StclibError(f"Pass stclib.Settings(...) or Settings.preset(name), not a {type(settings).__name__}.")
    return settings or Settings()
