"""Every classifier is linear: score = vector · coefficients + intercept. That makes explanations exact."""

import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from stclib.catalogue import CLASSIFIERS
from stclib.errors import StclibError
from stclib.features.weighting.joined import Joined, Vectors, as_matrix
from stclib.features.weighting.statistics import inverse, membership, row_lengths, unit_rows
from stclib.threads import map_blocks, slices

Part = TypeVar("Part")
Weights = np.ndarray | None  # how much each training document counts
DENSE_CELLS = 1 << 24  # centroids stay sparse above this many features × classes
SCORE_BLOCK_CELLS = 1 << 17
_BLEND_DOCUMENTS = 5_000  # where the centroid and the SVM count alike; see benchmarks/blend.py
_FEW_DOCUMENTS = 1_250  # past this, the SVM leans less on meaning
_LIBLINEAR_ENTRIES = 12_000_000  # about 20,000 short texts with meaning

# liblinear keeps one random generator for the whole process, so two fits at once would not repeat.
LIBLINEAR = threading.Lock()


class Rule(StrEnum):
    """How scores become labels."""

    ONE = "one"  # the class of highest score
    ANY = "any"  # every label whose score is above 0
    AT_LEAST_ONE = "at least one"  # those or, failing them, the highest

    @classmethod
    def for_labels(cls, labels: np.ndarray) -> "Rule":
        """If every training text has a label, so will every new one."""
        if labels.ndim == 1:
            return cls.ONE
        return cls.AT_LEAST_ONE if labels.any(axis=1).all() else cls.ANY


@dataclass(frozen=True, eq=False)
class Linear:
    coefficients: np.ndarray | sparse.csr_array  # features × classes
    intercepts: np.ndarray
    rule: Rule = Rule.ONE

    @cached_property
    def _fastest(self) -> np.ndarray | sparse.csr_array:
        fits = np.prod(self.coefficients.shape) <= DENSE_CELLS
        return dense(self.coefficients) if fits else self.coefficients

    def products(self, vectors: sparse.csr_array) -> np.ndarray:
        return dense(vectors @ self._fastest)

    def scores(self, vectors: Vectors) -> np.ndarray:
        """Documents × classes."""
        if not isinstance(vectors, Joined):
            return self.products(vectors) + self.intercepts
        words = vectors.words.shape[1]
        of_meaning = vectors.meaning @ dense(self._fastest[words:]).astype(np.float32)
        return dense(vectors.words @ self._fastest[:words]) + vectors.scales[:, None] * of_meaning + self.intercepts

    def map_scores(self, vectors: sparse.csr_array, use: Callable[[np.ndarray, slice], Part]) -> list[Part]:
        """`use(scores, rows)` for each block of rows. Every score at once could fill the memory."""
        _ = self._fastest  # once, before the threads start
        blocks = slices(vectors.shape[0], SCORE_BLOCK_CELLS // len(self.intercepts))
        return map_blocks(lambda rows: use(self.scores(vectors[rows]), rows), blocks)

    def highest_scores(self, vectors: sparse.csr_array) -> np.ndarray:
        return np.concatenate(self.map_scores(vectors, lambda scores, _: scores.max(axis=1)))


def dense(matrix: Any) -> np.ndarray:
    return matrix.toarray() if sparse.issparse(matrix) else matrix


def words_and_meaning(vectors: Vectors) -> tuple[sparse.csr_array, np.ndarray]:
    """The sparse columns and the dense ones, of which there may be none."""
    if isinstance(vectors, Joined):
        return vectors.words, vectors.meaning * vectors.scales[:, None].astype(np.float32)
    return vectors, np.zeros((vectors.shape[0], 0), np.float32)


def tie_break(classes: int) -> np.ndarray:
    """A factor just above rounding error, so that equal cosines go to the first label."""
    return 1 - 1e-13 * np.arange(classes)


def centroid(vectors: Vectors, classes: np.ndarray, weights: Weights = None, discount: float = 0) -> Linear:
    """Each class is the weighted mean of its documents, scaled to length 1, so only weights within a class matter.

    A class's squared length includes each document's product with itself, which lowers a small class's cosines
    most. `discount` is the share of those products to leave out.
    """
    members = membership(classes) if weights is None else membership(classes) @ sparse.diags_array(weights)
    sums = vectors.totals(members) if isinstance(vectors, Joined) else members @ vectors
    factors = tie_break(sums.shape[0])
    if discount:
        own_shares = np.minimum(1, members.sum(axis=1) * inverse(row_lengths(sums)) ** 2)
        factors /= np.sqrt(1 - discount * own_shares)
    centroids = unit_rows(sums).T.tocsr()
    centroids.data *= factors[centroids.indices]
    return Linear(centroids, np.zeros(centroids.shape[1]))


def svm(vectors: Vectors, classes: np.ndarray, weights: Weights = None) -> Linear:
    if isinstance(vectors, Joined):
        return _svm_with_meaning(vectors, classes, weights, cost=1, meaning_cost=1)
    return _liblinear(vectors, classes, weights, cost=1)


def _svm_with_meaning(
    vectors: Joined, classes: np.ndarray, weights: Weights, cost: float, meaning_cost: float
) -> Linear:
    """C is `meaning_cost` for the encoder's columns, and `cost` for the others and the intercept."""
    costs = np.repeat([cost, meaning_cost], [vectors.words.shape[1], vectors.meaning.shape[1]])
    if vectors.entries > _LIBLINEAR_ENTRIES:
        from stclib.model.large_svm import fit_large_svm

        counts = np.ones(len(classes)) if weights is None else weights
        return Linear(*fit_large_svm(vectors, classes, counts, np.append(costs, cost)))
    # liblinear has one C, and a column that is shortened costs less.
    shortened = replace(vectors, scales=vectors.scales * np.sqrt(meaning_cost / cost))
    fitted = _liblinear(shortened.matrix(), classes, weights, cost)
    return replace(fitted, coefficients=fitted.coefficients * np.sqrt(costs / cost)[:, None])


def _liblinear(vectors: sparse.csr_array, classes: np.ndarray, weights: Weights, cost: float) -> Linear:
    from sklearn.svm import LinearSVC

    with LIBLINEAR:
        return _from_scikit_learn(LinearSVC(C=cost, class_weight="balanced", random_state=0), vectors, classes, weights)


def logistic_regression() -> Any:
    from sklearn.linear_model import LogisticRegression

    return LogisticRegression(C=10, class_weight="balanced", solver="newton-cg")


def logistic(vectors: Vectors, classes: np.ndarray, weights: Weights = None) -> Linear:
    return _from_scikit_learn(logistic_regression(), as_matrix(vectors), classes, weights)


def naive_bayes(vectors: Vectors, classes: np.ndarray, weights: Weights = None) -> Linear:
    from sklearn.naive_bayes import ComplementNB

    vectors = as_matrix(vectors)
    refuse_negative_weights(vectors)
    fitted = fit_quietly(ComplementNB(), vectors, classes, sample_weight=weights)
    coefficients = fitted.feature_log_prob_.T
    # Centring moves every class's score alike, and lets a word count for or against a class.
    centred = np.ascontiguousarray(coefficients - coefficients.mean(axis=1, keepdims=True))
    return Linear(centred, np.zeros(len(fitted.classes_)))


def refuse_negative_weights(vectors: sparse.csr_array) -> None:
    if vectors.data.min(initial=0) < 0:
        raise StclibError(
            "naive-bayes cannot take negative weights. Choose another classifier, or wrap the formula in max(0, …)."
        )


def blend(vectors: Vectors, classes: np.ndarray, weights: Weights, documents: int) -> Linear:
    """The centroid wins with few documents and the SVM with many, so the centroid's share falls as they grow."""
    share = _BLEND_DOCUMENTS / documents
    if isinstance(vectors, Joined):
        # A higher C offsets the shrinking of the word features when they are joined to meaning.
        cost = 1 + min(1, vectors.meaning_weight**2)
        meaning_cost = cost * min(1, max(0.5, _FEW_DOCUMENTS / documents))
        margins = _svm_with_meaning(vectors, classes, weights, cost=cost, meaning_cost=meaning_cost)
        share /= cost**2
        # At most half: a full discount would let a class of one or two documents take the others' texts.
        centroids = centroid(vectors, classes, weights, discount=(cost - 1) / 2)
    else:
        margins = svm(vectors, classes, weights)
        centroids = centroid(vectors, classes, weights)
    cosines = sparse.coo_array(centroids.coefficients)
    margins.coefficients[cosines.coords] += share * cosines.data
    return margins


def fit_quietly(estimator: Any, inputs: Any, classes: np.ndarray | None, **options: Any) -> Any:
    """Neither a last solver step nor a class with few documents is anything that a user can act on."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return estimator.fit(inputs, classes, **options)


def _from_scikit_learn(estimator: Any, vectors: sparse.csr_array, classes: np.ndarray, weights: Weights) -> Linear:
    fitted = fit_quietly(estimator, vectors, classes, sample_weight=weights)
    coefficients, intercepts = fitted.coef_, fitted.intercept_
    if len(fitted.classes_) == 2:  # one row, which favours the second class
        coefficients = np.vstack([-coefficients, coefficients])
        intercepts = np.append(-intercepts, intercepts)
    return Linear(np.ascontiguousarray(coefficients.T), intercepts)


def fit_classifier(
    name: str, vectors: Vectors, classes: np.ndarray, *, documents: int | None = None, weights: Weights = None
) -> Linear:
    """The hyperparameters are those for this many `documents`; by default, for as many as there are."""
    check_size(name, vectors.shape[1], int(classes.max()) + 1)
    if name == "blend":
        return blend(vectors, classes, weights, documents or len(classes))
    fit = {"centroid": centroid, "svm": svm, "logistic": logistic, "naive-bayes": naive_bayes}[name]
    return fit(vectors, classes, weights)


def check_size(name: str, features: int, classes: int) -> None:
    limit = CLASSIFIERS[name].max_cells
    if limit and features * classes > limit:
        raise StclibError(
            f"{name} would hold {features:,} features × {classes:,} classes in memory, past its limit of "
            f"{limit:,} cells. Use the centroid classifier, or keep fewer terms with min_df or a selector."
        )
