"""scikit-learn estimators over the same code as the dashboard."""

from dataclasses import fields
from inspect import Parameter, Signature
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, is_classifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, column_or_1d

from stclib.classifiers import UNLABELLED
from stclib.errors import StclibError
from stclib.model.inputs import text_frame
from stclib.model.model import fit_model
from stclib.model.training import TrainingSet
from stclib.settings import Settings, needs_labels, text_options
from stclib.text.indexing import build_index

_DEFAULTS = {setting.name: setting.default for setting in fields(Settings)}
_SIGNATURE = Signature(
    [Parameter("self", Parameter.POSITIONAL_OR_KEYWORD)]
    + [Parameter(name, Parameter.KEYWORD_ONLY, default=default) for name, default in _DEFAULTS.items()]
)


class _SettingsEstimator(BaseEstimator):
    """Takes the fields of `Settings` as parameters."""

    def __init__(self, **settings: Any) -> None:
        _SIGNATURE.bind(self, **settings)
        vars(self).update(_DEFAULTS | settings)

    __init__.__signature__ = _SIGNATURE  # type: ignore[attr-defined]  # where scikit-learn reads the parameters

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags

    def _training_set(self, X: Any, y: Any) -> tuple[TrainingSet, np.ndarray]:
        self.settings_ = Settings(**self.get_params())
        texts, codes, classes = text_frame(X), None, np.zeros(0)
        if y is not None and (is_classifier(self) or needs_labels(self.settings_)):
            # Sorted by value, as scorers assume, whatever order a Categorical has.
            is_plain = isinstance(y, pd.Series) and not isinstance(y.dtype, pd.CategoricalDtype)
            codes, classes = pd.factorize(y if is_plain else column_or_1d(np.asarray(y)), sort=True)
            if classes.dtype.kind == "f" and (np.asarray(classes) % 1 != 0).any():
                raise StclibError("The labels are fractions, which look like measurements. Give classes.")
            if len(codes) != len(texts):
                raise StclibError(f"There are {len(texts):,} texts but {len(codes):,} labels.")
            if (codes < 0).any():
                raise StclibError(f"Label number {np.argmin(codes)} is missing. Drop that text or label it.")
        return TrainingSet(build_index(texts, text_options(self.settings_)), codes), np.asarray(classes)


class ShortTextVectorizer(TransformerMixin, _SettingsEstimator):
    """Texts to sparse vectors of length 1. `classifier` and `min_confidence` have no effect here."""

    def fit(self, X: Any, y: Any = None) -> Self:
        self._space = self._training_set(X, y)[0].embedded(self.settings_).space
        return self

    def fit_transform(self, X: Any, y: Any = None) -> sparse.csr_matrix:
        embedded = self._training_set(X, y)[0].embedded(self.settings_)
        self._space = embedded.space
        return sparse.csr_matrix(embedded.vectors(self.settings_))

    def transform(self, X: Any) -> sparse.csr_matrix:
        check_is_fitted(self, "_space")
        index = build_index(text_frame(X), text_options(self.settings_))
        return sparse.csr_matrix(self._space.embed(index).vectors(self.settings_))

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        """The terms, then any subword pieces, each after a `#`."""
        check_is_fitted(self, "_space")
        return np.array(self._space.feature_names(), dtype=object)


class ShortTextClassifier(ClassifierMixin, _SettingsEstimator):
    """Texts to classes.

    Scorers expect a class for every text, so `predict` gives the most frequent training class to a text with
    no known term, and ignores `min_confidence`. `model_.predict` leaves such texts unlabelled.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        training, self.classes_ = self._training_set(X, y)
        self._most_frequent = np.bincount(training.classes()).argmax()
        self.model_ = fit_model(training, tuple(map(str, self.classes_)), self.settings_)
        return self

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "model_")
        winners, _ = self.model_.decide(text_frame(X), min_confidence=0)
        return self.classes_[np.where(winners == UNLABELLED, self._most_frequent, winners)]

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores, not probabilities. With two classes, the second's lead over the first."""
        check_is_fitted(self, "model_")
        vectors, linear = self.model_.vectors(text_frame(X)), self.model_.linear
        scores = linear.products(vectors) + linear.intercepts
        scores[vectors.sum(axis=1) == 0] = 1e-9 * (np.arange(len(self.classes_)) == self._most_frequent)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        check_is_fitted(self, "model_")
        return np.array(self.model_.space.feature_names(), dtype=object)
