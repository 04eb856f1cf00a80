"""The one place where a space and a classifier are fitted. Nothing here ever sees a test document."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from stclib.cache import Cache
from stclib.catalogue import CUSTOM, SELECTORS
from stclib.errors import StclibError
from stclib.features.selection.ranking import Ranking, rank_terms
from stclib.features.text.index import Index
from stclib.features.weighting.edits import edit_notes
from stclib.features.weighting.joined import Vectors
from stclib.features.weighting.label_factors import label_factors, shared_settings
from stclib.features.weighting.space import Embedded, Weighted, fit_space
from stclib.features.weighting.statistics import TermStatistics
from stclib.model.classifiers import Linear, Rule, Weights, centroid, fit_classifier
from stclib.model.prediction import Scores, among_all, score
from stclib.model.yes_or_no import fit_yes_or_no
from stclib.settings import Settings, Stage, kept_count, scheme_needs_labels, stage_key


class TrainingSet:
    """Training documents, and what has been learnt from them under the latest settings.

    `codes` gives each document's class or, with several labels on a text, is documents × labels. `weights` say how
    much each document counts in the classifier, whose hyperparameters are those for `size` documents: by default,
    for as many as there are. `shifts` gives what to add to each class's intercept. The last `guessed` documents have
    labels that a model guessed.
    """

    def __init__(
        self,
        index: Index,
        codes: np.ndarray | None,
        *,
        weights: Weights = None,
        size: int | None = None,
        shifts: Callable[[Settings], np.ndarray] | None = None,
        guessed: int = 0,
    ) -> None:
        self.index = index
        self.weights = weights
        self.guessed = guessed
        self._size = size
        self._shifts = shifts
        self._given = codes
        # A class with no training document must not count, so the others are renumbered.
        self.codes: np.ndarray = np.zeros(0, int)
        classes = None
        if codes is not None and codes.ndim == 2:
            self.codes = np.flatnonzero(codes.any(axis=0))
            classes = codes[:, self.codes]
        elif codes is not None:
            self.codes = np.flatnonzero(np.bincount(codes))
            classes = np.searchsorted(self.codes, codes)
        self.has_several_labels = codes is not None and codes.ndim == 2
        self.stats = TermStatistics(index.counts, classes)
        self._rankings: Cache[Ranking] = Cache(4)
        self._embedded: Cache[Embedded] = Cache(2)
        self._class_words: Cache[Index] = Cache(1)
        self._classifiers: Cache[Linear] = Cache(1)
        self._label_factors: Cache[list[np.ndarray]] = Cache(1)

    def weighting(self, settings: Settings) -> Settings:
        """What the vectors are built with. With several labels, each label's own factor comes on top."""
        return shared_settings(settings) if self.has_several_labels else settings

    def label_factors(self, settings: Settings) -> list[np.ndarray]:
        def fit() -> list[np.ndarray]:
            return label_factors(self.index, self.stats, self.embedded(settings).space, settings)

        return self._label_factors.get(stage_key(settings, Stage.SPACE), fit)

    def members(self, code: int) -> np.ndarray:
        """A mask of the documents that have the class with this code in the corpus."""
        assert self._given is not None
        return self._given[:, code] if self.has_several_labels else self._given == code

    def as_given(self, answers: np.ndarray) -> np.ndarray:
        """A classifier's answers, with the classes numbered as in `codes` when it was passed in."""
        assert self._given is not None
        return among_all(answers, self.codes, self._given.shape[-1])

    def scores_for(self, classes: np.ndarray, linear: Linear, test: Weighted) -> Scores:
        """With a column for each of these class codes. One that the documents lack gets the text's lowest score."""
        found = score(linear, test)
        lowest = found.values.min(axis=1, keepdims=True)
        values = np.repeat(np.minimum(lowest, -1) if self.has_several_labels else lowest, len(classes), axis=1)
        values[:, np.searchsorted(classes, self.codes)] = found.values
        return found._replace(values=values)

    def ranking(self, settings: Settings) -> Ranking:
        """The terms that pass `min_df`, best first by `settings.select`."""
        assert settings.select is not None
        if SELECTORS[settings.select].needs_labels:
            self._require_labels(f"The selector {settings.select}", "df, ts, tp, tp-per-text or tf")
        if settings.select == "weight":
            self._check_scheme(settings)
        key = stage_key(settings, Stage.RANKING)
        ranking = self._rankings.get(key, lambda: rank_terms(self.index, self.stats, self.weighting(settings)))
        is_frequent = self.frequent(settings)[ranking.order]
        return Ranking(ranking.order[is_frequent], ranking.scores, ranking.strength)

    def frequent(self, settings: Settings) -> np.ndarray:
        """Which terms pass `min_df`."""
        df = self.stats.df
        if not df.any():
            raise StclibError(
                "The stop list removes every term. Shorten it or turn it off."
                if settings.stop_words
                else "No training text holds a word. Check which columns are read as text."
            )
        if settings.min_df > df.max():
            raise StclibError(
                f"A minimum document frequency (min_df) of {settings.min_df} removes every term: none is in more "
                f"than {df.max()} training documents. Lower it."
            )
        return df >= settings.min_df

    def selected(self, settings: Settings) -> np.ndarray:
        """The terms that the selector keeps, best first."""
        order = self.ranking(settings).order
        return order[: kept_count(settings.keep, len(order))]

    def kept(self, settings: Settings) -> np.ndarray:
        if settings.select is None:
            return self.frequent(settings)
        kept = np.zeros(self.stats.terms, bool)
        kept[self.selected(settings)] = True
        return kept

    def embedded(self, settings: Settings, *, with_evidence: bool = True) -> Embedded:
        """The space that these settings learn, with the training documents in it."""

        def fit() -> Embedded:
            self._check_scheme(settings)
            kept = self.kept(settings)
            space = fit_space(self.index, self.stats, kept, self.weighting(settings), with_evidence=with_evidence)
            return space.embed(self.index)

        return self._embedded.get((stage_key(settings, Stage.SPACE), with_evidence), fit)

    def words_of_class(self, settings: Settings, code: int) -> Index:
        """The entries of the space's own terms in one class's documents."""

        def select() -> Index:
            return self.embedded(settings).words.rows(np.flatnonzero(self.members(code)))

        return self._class_words.get((stage_key(settings, Stage.SPACE), code), select)

    def classifier(self, settings: Settings) -> Linear:
        def fit() -> Linear:
            return self._fit(settings, self.embedded(settings).compact_vectors(settings))

        return self._classifiers.get(stage_key(settings, Stage.CLASSIFIER), fit)

    def classifier_and_centroids(self, settings: Settings) -> tuple[Linear, Linear]:
        """Familiarity is measured to the class centroids, whichever classifier decides."""
        vectors = self.embedded(settings).compact_vectors(settings)
        linear = self._fit(settings, vectors)
        return linear, own_centroids(linear, settings) or centroid(vectors, self.classes(), self.weights)

    def _fit(self, settings: Settings, vectors: Vectors) -> Linear:
        classes = self.classes()
        if self.has_several_labels:
            linear = fit_yes_or_no(settings.classifier, vectors, classes, self.label_factors(settings), self.weights)
        else:
            linear = fit_classifier(settings.classifier, vectors, classes, documents=self._size, weights=self.weights)
        if self._shifts is None:
            return linear
        return replace(linear, intercepts=linear.intercepts + self._shifts(settings))

    def classes(self) -> np.ndarray:
        self._require_labels("Classifying")
        assert self.stats.classes is not None
        return self.stats.classes

    def notes(self, settings: Settings) -> tuple[str, ...]:
        notes = edit_notes(self.index.vocabulary, settings)
        if settings.meaning and self.index.meaning:
            notes += self.index.meaning.notes
        if settings.meaning and settings.classifier == "naive-bayes":
            notes.append("naive-bayes ignores meaning: it needs counts, and an encoder gives none.")
        if settings.scheme != CUSTOM and (settings.local_formula or settings.global_formula):
            notes.append(f"The formulas have no effect under the scheme {settings.scheme}. Set scheme to custom.")
        if settings.select:
            notes += self.ranking(settings).notes
        elif settings.keep is not None:
            notes.append("keep has no effect without a selector.")
        return tuple(notes)

    def _check_scheme(self, settings: Settings) -> None:
        if scheme_needs_labels(settings):
            self._require_labels(f"The scheme {settings.scheme}", "itc, tfidf or bm25f")

    def _require_labels(self, what: str, instead: str = "") -> None:
        if self.stats.classes is None:
            advice = f" Give it labels (in scikit-learn, y), or use {instead}." if instead else ""
            raise StclibError(f"{what} needs labels, and there are none.{advice}")
        if self.has_several_labels and not len(self.codes):
            raise StclibError(f"{what} needs labels, and none applies to any training document.")
        if not self.has_several_labels and len(self.codes) < 2:
            raise StclibError(f"{what} needs at least two classes, and the training documents have {len(self.codes)}.")


def own_centroids(linear: Linear, settings: Settings) -> Linear | None:
    """The cosines to the class centroids, if its scores are those but for a shift."""
    if settings.classifier != "centroid" or linear.rule is not Rule.ONE:
        return None
    return Linear(linear.coefficients, np.zeros_like(linear.intercepts)) if linear.intercepts.any() else linear
