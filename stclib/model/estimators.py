"""scikit-learn estimators over the same code as the dashboard."""

from dataclasses import fields, replace
from inspect import Parameter, Signature
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from stclib.data.new_texts import as_trained, training_texts
from stclib.data.splitting.copies import same_terms
from stclib.data.splitting.splits import Splitter, Unlabelled
from stclib.errors import StclibError
from stclib.features.meaning.encoding import index_texts
from stclib.features.weighting.space import Embedded
from stclib.model.classifiers import Weights
from stclib.model.given_labels import GivenLabels, given_labels
from stclib.model.learner import Learner, TrainingData
from stclib.model.model import fit_model
from stclib.model.prediction import UNLABELLED
from stclib.model.training import TrainingSet
from stclib.model.unlabelled.pool import Pool, drawn_rows
from stclib.settings import Settings, describe_parameters, needs_labels, text_options, with_defaults

_DEFAULTS: dict[str, Any] = {setting.name: setting.default for setting in fields(Settings)}
_SIGNATURE = Signature(
    [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    + [Parameter(name, Parameter.KEYWORD_ONLY, default=default) for name, default in _DEFAULTS.items()]
)
_FITTED = ("settings_", "classes_", "model_", "_space", "_reading", "_known", "_most_frequent")


class _FitInput(NamedTuple):
    settings: Settings
    texts: pd.DataFrame
    reading: dict[str, str]
    labels: GivenLabels | None

    def learner(self, weights: Weights = None) -> Learner:
        """A text of weight 0 is left out."""
        assert self.labels is not None
        options = text_options(self.settings)
        index = index_texts(self.texts, options)
        is_counted = np.ones(len(index), bool) if weights is None else weights > 0
        rows = np.flatnonzero(is_counted & self.labels.is_labelled)
        unlabelled = np.flatnonzero(is_counted & ~self.labels.is_labelled)
        codes = self.labels.codes[rows]
        data = TrainingData(
            index.rows(rows), codes, Splitter(codes), weights=None if weights is None else weights[rows]
        )
        if not len(unlabelled):
            return Learner(data)
        copies = same_terms(index.counts)
        splitter = Splitter(codes, groups=copies[rows], unlabelled=Unlabelled(unlabelled, copies[unlabelled], None))
        pool = Pool.of(index, drawn_rows(unlabelled, len(index)), {}, options)
        return Learner(replace(data, splitter=splitter, pool=pool))


class _SettingsEstimator(BaseEstimator):
    """Takes the fields of `Settings` as parameters."""

    _reading: dict[str, str]  # the columns that `fit` took

    def __init__(self, **settings: Any) -> None:
        _SIGNATURE.bind(self, **settings)
        self.__dict__.update(_DEFAULTS | settings)

    __init__.__signature__ = _SIGNATURE  # type: ignore[attr-defined]  # where scikit-learn reads the parameters

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _start_fit(self, X: Any, y: Any) -> _FitInput:
        """Forgets any earlier fit, so that one which fails leaves the estimator unfitted."""
        for name in _FITTED:
            self.__dict__.pop(name, None)
        # A subclass may have parameters of its own, and need not have all of these.
        settings = Settings(**{name: getattr(self, name, default) for name, default in _DEFAULTS.items()})
        texts, reading = training_texts(X)
        if y is None or not (is_classifier(self) or needs_labels(settings)):
            return _FitInput(settings, texts, reading, labels=None)
        labels = given_labels(y, len(texts), allow_unlabelled=settings.use_unlabelled)
        return _FitInput(settings, texts, reading, labels)

    def _zones(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self, "settings_")
        return as_trained(X, self._reading)


class ShortTextVectorizer(TransformerMixin, _SettingsEstimator, auto_wrap_output_keys=None):  # type: ignore[call-arg]
    """Texts to sparse vectors of length 1. The classifier and the thresholds have no effect here.

    Like `TfidfTransformer`'s, its output stays sparse under `set_config(transform_output="pandas")`.

    {parameters}

    Examples
    --------
    >>> vectorizer = ShortTextVectorizer(scheme="itc").fit(["late parcel", "late refund"])
    >>> vectorizer.get_feature_names_out().tolist(), vectorizer.transform(["parcel"]).toarray().tolist()
    (['late', 'parcel', 'refund'], [[0.0, 1.0, 0.0]])
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is a list of strings or a DataFrame. `y`, their labels, is needed by most schemes."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_matrix:
        """`fit` on the texts `X` and their labels `y`, and give their vectors."""
        return sparse.csr_matrix(self._fit(X, y).vectors(self.settings_))

    def transform(self, X: Any) -> sparse.csr_matrix:
        """A row for each text of `X`, which is a list of strings or a DataFrame."""
        texts = self._zones(X)
        return sparse.csr_matrix(self._space.embed_texts(texts, text_options(self.settings_)).vectors(self.settings_))

    def set_output(self, *, transform: str | None = None) -> Self:
        """Changes nothing, but lets a pipeline set the output of its other steps."""
        return self

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The terms, then any subword pieces, each after a `#`."""
        check_is_fitted(self, "settings_")
        return np.array(self._space.feature_names(), dtype=object)

    def _fit(self, X: Any, y: Any) -> Embedded:
        given = self._start_fit(X, y)
        settings = with_defaults(given.settings, ["classifier"])
        if given.labels is None:
            training = TrainingSet(index_texts(given.texts, text_options(settings)), None)
        else:
            training = given.learner().training(settings)
        embedded = training.embedded(settings, with_evidence=False)
        if given.labels is not None and not given.labels.is_labelled.all():  # `fit_transform` owes a row for each text
            embedded = embedded.space.embed_texts(given.texts, text_options(settings))
        self.settings_ = settings
        self._space = embedded.space
        self._reading = given.reading
        return embedded


class ShortTextClassifier(ClassifierMixin, _SettingsEstimator):
    """Texts to classes.

    Scorers expect a class for every text, so `predict` gives the most frequent training class to a text with no
    evidence, and ignores `min_confidence` and `target_accuracy`. `model_.predict` leaves such texts unlabelled.

    {parameters}

    Attributes
    ----------
    classes_ : the labels, sorted; for an indicator matrix, its columns' numbers or a DataFrame's names
    model_ : the fitted model, which can explain a text and be saved
    settings_ : the parameters as `Settings`

    Examples
    --------
    >>> texts = ["late parcel", "lost parcel", "parcel damaged", "refund my card", "card charged twice"]
    >>> fitted = ShortTextClassifier().fit(texts, ["delivery"] * 3 + ["billing"] * 2)
    >>> fitted.predict(["the parcel is late"]).tolist(), fitted.predict_proba(["card"]).round().tolist()
    (['delivery'], [[1.0, 0.0]])
    """

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Learn the classes.

        Parameters
        ----------
        X : a list of strings, or a DataFrame
        y : a label for each text or, for several labels on a text, an indicator matrix of texts × labels. With
            `use_unlabelled`, -1 or None marks an unlabelled text, and so does a row of -1
        sample_weight : how much each text counts within its class. A centroid is scaled to length 1, so under
            `centroid` raising the weight of a whole class changes nothing. Term statistics count each text once,
            unless its weight is 0
        """
        given = self._start_fit(X, y)
        if given.labels is None:
            raise StclibError(
                "Classifying needs labels, and there are none. It requires y to be passed, but y is None."
            )
        weights = None if sample_weight is None else _checked_weights(sample_weight, len(given.texts))
        learner = given.learner(weights)
        classes = given.labels.classes
        self.model_ = fit_model(learner, tuple(map(str, classes)), given.settings, given.reading)
        self.settings_ = given.settings
        self._reading = given.reading
        self._known = learner.data.classes
        self.classes_ = classes if self.model_.has_several_labels else classes[self._known]
        self._most_frequent = learner.data.sizes[self._known].argmax()
        return self

    def predict(self, X: Any) -> np.ndarray:
        """A class for each text, or an indicator matrix if `fit` was given one."""
        texts = self._zones(X)
        best = self.model_.guesses(texts).best
        if self.model_.has_several_labels:
            return self._for_every_label(best > 0, absent=0)
        return self.classes_[np.where(best == UNLABELLED, self._most_frequent, best)]

    def predict_proba(self, X: Any) -> np.ndarray:
        """Calibrated, in the order of `classes_`. The first call cross-validates the training texts."""
        texts = self._zones(X)
        chances = self.model_.calibration().probabilities(self.model_.scores(texts))
        return self._for_every_label(chances, absent=0.0) if self.model_.has_several_labels else chances

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores, not probabilities. With two classes, the second's lead over the first."""
        texts = self._zones(X)
        scores, has_evidence, _ = self.model_.scores(texts)
        if self.model_.has_several_labels:
            return self._for_every_label(np.where(has_evidence[:, None], scores, -1), absent=-1.0)
        scores[~has_evidence] = 0
        scores[~has_evidence, self._most_frequent] = 1e-9  # so that it agrees with `predict`
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _for_every_label(self, values: np.ndarray, absent: float) -> np.ndarray:
        """A label that no training text had keeps its column."""
        every = np.full((len(values), len(self.classes_)), absent)
        every[:, self._known] = values
        return every

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "settings_")
        return np.array(self.model_.space.feature_names(), dtype=object)


describe_parameters(ShortTextVectorizer)
describe_parameters(ShortTextClassifier)


def _checked_weights(sample_weight: Any, texts: int) -> np.ndarray:
    weights = np.full(texts, sample_weight, float) if np.isscalar(sample_weight) else np.array(sample_weight, float)
    if weights.shape != (texts,):
        raise StclibError(f"There are {texts:,} texts, but sample_weight has the shape {weights.shape}.")
    if not (np.isfinite(weights).all() and (weights >= 0).all() and weights.any()):
        raise StclibError("Each sample_weight must be a finite number, 0 or more, and not all may be zero.")
    return weights
