"""Every classifier is linear: score = vector · coefficients + intercept. That makes explanations exact."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from stclib.catalogue import CLASSIFIERS
from stclib.errors import StclibError
from stclib.threads import map_blocks, slices
from stclib.weighting.statistics import membership, unit_rows

UNLABELLED = -1
DENSE_CELLS = 1 << 24  # centroids stay sparse above this many features × classes
SCORE_BLOCK_CELLS = 1 << 17
_BLEND_DOCUMENTS = 5_000  # where the centroid and the SVM count alike; see benchmarks/blend.py

# liblinear keeps one random generator for the whole process, so two fits at once would not repeat.
LIBLINEAR = threading.Lock()


@dataclass(frozen=True, eq=False)
class Linear:
    coefficients: np.ndarray | sparse.csr_array  # features × classes
    intercepts: np.ndarray

    @cached_property
    def _fastest(self) -> np.ndarray | sparse.csr_array:
        fits = np.prod(self.coefficients.shape) <= DENSE_CELLS
        return dense(self.coefficients) if fits else self.coefficients

    def products(self, vectors: sparse.csr_array) -> np.ndarray:
        return dense(vectors @ self._fastest)

    def decide(self, vectors: sparse.csr_array, min_confidence: float = 0) -> tuple[np.ndarray, np.ndarray]:
        """Each document's class and its confidence: the winner's lead over the runner-up, or NaN with no terms."""

        def decide_block(block: slice) -> tuple[np.ndarray, np.ndarray]:
            rows = vectors[block]
            scores = self.products(rows) + self.intercepts
            winners = scores.argmax(axis=1)
            places = np.arange(len(winners)), winners
            best = scores[places]
            scores[places] = -np.inf
            return winners, np.where(rows.sum(axis=1) > 0, best - scores.max(axis=1), np.nan)

        _ = self._fastest  # once, before the threads start
        blocks = slices(vectors.shape[0], SCORE_BLOCK_CELLS // len(self.intercepts))
        winners, confidence = map(np.concatenate, zip(*map_blocks(decide_block, blocks), strict=True))
        return np.where(confidence >= min_confidence, winners, UNLABELLED), confidence


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def tie_break(classes: int) -> np.ndarray:
    """A factor just above rounding error, so that equal cosines go to the first label."""
    return 1 - 1e-13 * np.arange(classes)


def centroid(vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    centroids = unit_rows(membership(classes) @ vectors).T.tocsr()
    centroids.data *= tie_break(centroids.shape[1])[centroids.indices]
    return Linear(centroids, np.zeros(centroids.shape[1]))


def svm(vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    from sklearn.svm import LinearSVC

    with LIBLINEAR:
        return _from_scikit_learn(LinearSVC(class_weight="balanced", random_state=0), vectors, classes)


def logistic(vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    from sklearn.linear_model import LogisticRegression

    return _from_scikit_learn(LogisticRegression(C=10, class_weight="balanced", solver="newton-cg"), vectors, classes)


def naive_bayes(vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    from sklearn.naive_bayes import ComplementNB

    fitted = fit_quietly(ComplementNB(), vectors, classes)
    coefficients = fitted.feature_log_prob_.T
    # Centring moves every class's score alike, and lets a word count for or against a class.
    centred = np.ascontiguousarray(coefficients - coefficients.mean(axis=1, keepdims=True))
    return Linear(centred, np.zeros(len(fitted.classes_)))


def blend(vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    """The centroid wins with few documents and the SVM with many, so the centroid's share falls as they grow."""
    margins = svm(vectors, classes)
    cosines = dense(centroid(vectors, classes).coefficients)
    return Linear(margins.coefficients + _BLEND_DOCUMENTS / len(classes) * cosines, margins.intercepts)


def fit_quietly(estimator: Any, inputs: Any, classes: np.ndarray | None) -> Any:
    """Neither a last solver step nor a class with few documents is anything that a user can act on."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return estimator.fit(inputs, classes)


def _from_scikit_learn(estimator: Any, vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    fitted = fit_quietly(estimator, vectors, classes)
    coefficients, intercepts = fitted.coef_, fitted.intercept_
    if len(fitted.classes_) == 2:  # one row, which favours the second class
        coefficients, intercepts = (np.vstack([-coefficients, coefficients]), np.append(-intercepts, intercepts))
    return Linear(np.ascontiguousarray(coefficients.T), intercepts)


_FITTERS: dict[str, Callable[[sparse.csr_array, np.ndarray], Linear]] = {
    "centroid": centroid,
    "svm": svm,
    "logistic": logistic,
    "naive-bayes": naive_bayes,
    "blend": blend,
}


def fit_classifier(name: str, vectors: sparse.csr_array, classes: np.ndarray) -> Linear:
    check_size(name, vectors.shape[1], int(classes.max()) + 1)
    return _FITTERS[name](vectors, classes)


def check_size(name: str, features: int, classes: int) -> None:
    limit = CLASSIFIERS[name].max_cells
    if limit and features * classes > limit:
        raise StclibError(
            f"{name} would hold {features:,} features × {classes:,} classes in memory, past its limit of "
            f"{limit:,} cells. Use the centroid classifier, or keep fewer terms with min_df or a selector."
        )
