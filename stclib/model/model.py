"""A fitted model: it labels new texts, says how likely each label is, and says why."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from stclib.data.corpus import TEXT_FIELDS
from stclib.data.label_sets import written_sets
from stclib.data.new_texts import as_trained
from stclib.features.text.zones import mark_terms
from stclib.features.weighting.space import Embedded, Space
from stclib.files import write_atomically
from stclib.model.classifiers import Linear, Rule
from stclib.model.confidence.calibration import LazyCalibration, calibrate
from stclib.model.confidence.routing import Promise, Ranked
from stclib.model.explanation import Explanation, explain
from stclib.model.learner import Learner
from stclib.model.prediction import Decisions, Guesses, Scores, decide, guess, join_guesses, join_scores, score
from stclib.model.unlabelled.pool import Examples
from stclib.settings import Settings, TextOptions, text_options
from stclib.threads import slices

_BATCH_WITH_MEANING = 20_000  # texts, each of which then has a dense vector
_BATCH_BYTES = 32_000_000
_BATCH_BYTES_WITH_SUBWORDS = 4_000_000


@cache
def _pystemmer() -> str:
    return metadata.version("PyStemmer")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Model:
    """What `Experiment.train` and `load_model` give. `texts` is a list of strings or a DataFrame.

    The first call that needs probabilities cross-validates the training documents, and so takes up to ten fits.

    >>> import stclib
    >>> model = stclib.Experiment(stclib.read_corpus("sample_data/news_en.csv")).train()
    >>> text = "The team won the final after extra time"
    >>> model.predict([text, ""])["reason"].tolist() == ["", model.explain("").reason]
    True
    >>> model.predict_proba([text]).idxmax(axis=1).item() == model.explain(text).predicted
    True
    >>> model.familiarity(["zqxj"]).tolist()
    [0.0]
    """

    settings: Settings
    labels: tuple[str, ...]
    space: Space
    linear: Linear
    reading: dict[str, str]  # see `Corpus.reading`
    calibration: LazyCalibration
    tokeniser: int = TextOptions.tokeniser
    pystemmer: str = field(default_factory=_pystemmer)  # the version that stemmed its terms; empty if unknown

    def __repr__(self) -> str:
        return f"<Model {self.settings.scheme}, {self.settings.classifier}: {len(self.labels):,} classes>"

    def predict(self, texts: Any) -> pd.DataFrame:
        """A row per text: `predicted` (empty if none), `confidence` (the lead over the runner-up), `reason`.

        With several labels, `predicted` is a JSON list, and `confidence` how far the closest label is from its
        threshold.
        """
        predictions = self.predict_zones(as_trained(texts, self.reading))
        return predictions.set_axis(_index_of(texts, predictions))

    def predict_proba(self, texts: Any) -> pd.DataFrame:
        """Texts × classes; each row sums to 1, unless a text can have several labels.

        A text without evidence gets the classes' shares of the training.
        """
        chances = self.calibration().probabilities(self.scores(as_trained(texts, self.reading)))
        return pd.DataFrame(chances, _index_of(texts, chances), list(self.labels))

    def familiarity(self, texts: Any) -> pd.Series:
        """A percentile, 0 to 100, low for a text unlike the training texts. It ranks texts and detects nothing."""
        found = self.guesses(as_trained(texts, self.reading), calibrated=True).familiarity
        return pd.Series(found, _index_of(texts, found), name="familiarity")

    def explain(self, text: str = "", *, title: str = "", abstract: str = "") -> Explanation:
        """Each class's score for one document, split exactly by word.

        `text` is its body or, with no `title` or `abstract`, is read as a bare string is by `predict`.
        """
        if title or abstract:
            zones = pd.DataFrame({"title": [title], "abstract": [abstract], "body": [text]}, dtype=object)
            document = as_trained(zones, {name: name for name in TEXT_FIELDS})
        else:
            document = as_trained([text], self.reading)
        embedded = self.embed(document)
        guesses = self.guesses_for(embedded, calibrated=self.settings.target_accuracy is not None)
        decisions = self.decide(guesses)
        return explain(
            self,
            mark_terms(document, self.text_options),
            embedded,
            predicted=self._names(decisions.classes)[0],
            confidence=float(guesses.confidence[0]),
            reason=decisions.reasons[0],
        )

    def save(self, path: str | Path) -> None:
        """Write the model to `path`, with its calibration, for `load_model` and `stclib predict`."""
        from stclib.model.model_file import model_bytes  # which imports this module

        write_atomically(path, model_bytes(self))

    @property
    def has_several_labels(self) -> bool:
        return self.linear.rule is not Rule.ONE

    @property
    def text_options(self) -> TextOptions:
        return replace(text_options(self.settings), tokeniser=self.tokeniser)

    @property
    def ranked(self) -> Ranked:
        """The held-out training documents, by the probability that decides whether they would get a label."""
        return self.calibration().by_probability(self.labels, self.settings.min_confidence)

    @property
    def promise(self) -> Promise | None:
        target = self.settings.target_accuracy
        return None if target is None else self.ranked.promise(target)

    @property
    def notes(self) -> tuple[str, ...]:
        """What whoever uses its labels should know."""
        promise = self.promise
        return (promise.summary, *self.cautions) if promise else self.cautions

    @property
    def cautions(self) -> tuple[str, ...]:
        if not self.settings.stem or self.pystemmer in ("", _pystemmer()):
            return ()
        return (
            f"This model's words were stemmed by PyStemmer {self.pystemmer}, and {_pystemmer()} is installed. "
            "Some words may now stem differently and go unrecognised: train it again, or install that version.",
        )

    def with_thresholds(self, min_confidence: float, target_accuracy: float | None) -> "Model":
        """Thresholds change nothing that was fitted, so the two models share their calibration."""
        settings = self.settings.replace(min_confidence=min_confidence, target_accuracy=target_accuracy)
        return self if settings == self.settings else replace(self, settings=settings)

    def probabilities_of(self, scores: pd.Series) -> pd.Series:
        """For an explanation's scores."""
        one_text = Scores(scores.to_numpy()[None], has_evidence=np.ones(1, bool))
        return pd.Series(self.calibration().probabilities(one_text)[0], scores.index)

    # From here on, texts already stand in their title, abstract and body.

    def predict_zones(self, texts: pd.DataFrame, *, calibrated: bool = False) -> pd.DataFrame:
        """As `predict`. `calibrated` adds probabilities, familiarity and the best two guesses before `reason`."""
        guesses = self.guesses(texts, calibrated=calibrated or self.settings.target_accuracy is not None)
        decisions = self.decide(guesses)
        columns = {"predicted": self._names(decisions.classes), "confidence": guesses.confidence}
        if calibrated:
            columns |= {
                "probability": guesses.probability,
                "familiarity": guesses.familiarity,
                "first guess": self._names(guesses.best),
                "second guess": self._names(guesses.runner_up),
                "second probability": guesses.runner_up_probability,
            }
        return pd.DataFrame(columns | {"reason": decisions.reasons}, index=texts.index)

    def scores(self, texts: pd.DataFrame) -> Scores:
        return join_scores([score(self.linear, batch.weighted(self.settings)) for batch in self._batches(texts)])

    def guesses(self, texts: pd.DataFrame, *, calibrated: bool = False) -> Guesses:
        return join_guesses([self.guesses_for(batch, calibrated=calibrated) for batch in self._batches(texts)])

    def decide(self, guesses: Guesses) -> Decisions:
        promise = self.promise
        return decide(guesses, self.settings.min_confidence, promise.threshold if promise else None)

    def embed(self, texts: pd.DataFrame) -> Embedded:
        return self.space.embed_texts(texts, self.text_options)

    def guesses_for(self, batch: Embedded, *, calibrated: bool) -> Guesses:
        documents = batch.weighted(self.settings)
        if not calibrated:
            return guess(self.linear, documents)
        calibration = self.calibration()
        guesses = guess(self.linear, documents, calibration.probabilities)
        return guesses._replace(familiarity=calibration.familiarity(documents))

    def _names(self, classes: np.ndarray) -> Any:
        if self.has_several_labels:
            return pd.array(written_sets(self.labels, classes), dtype="str")
        # The empty name goes last, where -1 finds it.
        return pd.array([*self.labels, ""], dtype="str").take(classes)

    def _batches(self, texts: pd.DataFrame) -> Iterator[Embedded]:
        limit = _BATCH_BYTES_WITH_SUBWORDS if self.settings.subwords else _BATCH_BYTES
        rows = len(texts) * limit // max(1, int(texts.memory_usage(index=False).sum()))
        if self.settings.meaning:
            rows = min(rows, _BATCH_WITH_MEANING)
        for batch in slices(len(texts), rows):
            yield self.embed(texts[batch])


def fit_model(
    learner: Learner, labels: tuple[str, ...], settings: Settings, reading: dict[str, str] | None = None
) -> Model:
    training = learner.training(settings)
    fitted = Examples(training.index, training.classes(), training.weights)
    space = training.embedded(settings).space
    linear = training.classifier(settings)
    # It takes the parts and not the learner, whose caches would then live as long as the model.
    calibrate_later = partial(
        calibrate, data=learner.data_for_folds(settings), fitted=fitted, settings=settings, space=space, linear=linear
    )
    return Model(
        settings=settings,
        labels=tuple(labels[code] for code in training.codes),
        space=space,
        linear=linear,
        reading=reading or {},
        calibration=LazyCalibration(calibrate_later),
    )


def _index_of(texts: Any, rows: Any) -> pd.Index:
    return texts.index if isinstance(texts, pd.DataFrame | pd.Series) else pd.RangeIndex(len(rows))
