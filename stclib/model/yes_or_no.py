"""Several labels on a text: one yes-or-no linear classifier for each, fitted side by side.

Each label sees the same vectors through its own factors. scikit-learn would need a copy of the vectors for each label,
and a pass over them for each; here one pass serves many labels.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse
from scipy.special import expit

from stclib.features.weighting.joined import Vectors
from stclib.features.weighting.statistics import inverse, with_data
from stclib.model.classifiers import Linear, Rule, Weights, check_size, refuse_negative_weights, words_and_meaning
from stclib.threads import WORKERS, map_blocks, slices

SVM_COST = 1.0
LOGISTIC_COST = 10.0
BLEND_COST = 0.3
BLEND_SHARE = 0.5
_LABELS_AT_ONCE = 32
_THREADED_STEPS = 5_000_000  # entries × labels; below this, threads cost more than they save
_TOLERANCE = 0.005  # of the gradient's length, against its first
_MOST_STEPS = 30
_INNER_STEPS = 6
_LINE_STEPS = 4
_TINY = 1e-20

# From signs and scores to the first and second derivatives of each document's loss.
Loss = Callable[[np.ndarray, np.ndarray], tuple[np.ndarray, np.ndarray]]


def fit_yes_or_no(
    name: str, vectors: Vectors, labels: np.ndarray, factors: list[np.ndarray], weights: Weights = None
) -> Linear:
    """`labels` is documents × labels, and `factors` what `label_factors` gives. The thresholds are yet to be set."""
    check_size("svm" if name == "centroid" else name, vectors.shape[1], labels.shape[1])
    words, meaning = words_and_meaning(vectors)
    words = with_data(words, words.data.astype(np.float32))  # which halves the time of every pass
    own = _keeping_lengths(words, factors)
    counts = np.ones(len(labels), np.float32) if weights is None else weights.astype(np.float32)
    solutions = np.empty((vectors.shape[1] + 1, labels.shape[1]))

    def fit(some: slice) -> None:
        problem = _Problem(words, meaning, np.ascontiguousarray(own[:, some]), labels[:, some], counts)
        solutions[:, some] = _CLASSIFIERS[name](problem)

    if (words.nnz + meaning.size) * labels.shape[1] > _THREADED_STEPS:
        per_thread = math.ceil(labels.shape[1] / WORKERS)
        map_blocks(fit, slices(labels.shape[1], min(_LABELS_AT_ONCE, per_thread)))
    else:
        for some in slices(labels.shape[1], _LABELS_AT_ONCE):
            fit(some)
    solutions[: len(own)] *= own
    return Linear(solutions[:-1], solutions[-1], Rule.for_labels(labels))


def _keeping_lengths(words: sparse.csr_array, factors: list[np.ndarray]) -> np.ndarray:
    """The blocks' factors as one array, scaled so that each block keeps its mean squared length."""
    squares = np.bincount(words.indices, np.square(words.data), words.shape[1])
    by_block = np.split(squares, np.cumsum([len(block) for block in factors])[:-1])
    scaled = []
    for block, before in zip(factors, by_block, strict=True):
        after = np.einsum("f,fl,fl->l", before, block, block)
        scaled.append(block * np.sqrt(before.sum() * inverse(after)).astype(np.float32))
    return np.concatenate(scaled)


class _Problem:
    """Some labels' view of the documents. A solution has a row for each feature, and a last for the intercept."""

    def __init__(
        self, words: sparse.csr_array, meaning: np.ndarray, factors: np.ndarray, labels: np.ndarray, counts: np.ndarray
    ) -> None:
        self.words = words
        self._meaning = meaning
        self._factors = factors
        self.signs = np.where(labels, np.float32(1), np.float32(-1))
        self.yes = labels * counts[:, None]
        self.no = ~labels * counts[:, None]

    def scores(self, solution: np.ndarray) -> np.ndarray:
        of_words, of_meaning = np.split(solution[:-1], [len(self._factors)])
        scores = self.words @ (self._factors * of_words) + solution[-1]
        return scores + self._meaning @ of_meaning if of_meaning.size else scores

    def sums(self, counts: np.ndarray) -> np.ndarray:
        """For each label, the sum of the documents, each taken this many times."""
        of_words = self.words.T @ counts
        of_words *= self._factors
        return np.concatenate([of_words, self._meaning.T @ counts, counts.sum(axis=0, keepdims=True)])

    @property
    def balanced(self) -> np.ndarray:
        """How much each document counts, if those with the label and those without count alike."""
        half = (self.yes + self.no).sum(axis=0) / 2
        return half * (_shares(self.yes) + _shares(self.no))


def _shares(counts: np.ndarray) -> np.ndarray:
    return counts / (counts.sum(axis=0) + _TINY)


def _dot(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    return np.einsum("rl,rl->l", left, right)


def _centroid(problem: _Problem) -> np.ndarray:
    """The cosine to the label's centroid, less that to the centroid of the rest."""
    inside, outside = problem.sums(problem.yes), problem.sums(problem.no)
    for sums in (inside, outside):
        sums[-1] = 0
        sums /= np.sqrt(_dot(sums, sums)) + _TINY
    return inside - outside


def _naive_bayes(problem: _Problem) -> np.ndarray:
    """The log of a feature's share of the label's weight, over its share of the rest's."""
    refuse_negative_weights(problem.words)
    features = problem.words.shape[1]
    inside, outside = problem.sums(problem.yes), problem.sums(problem.no)
    solution = np.zeros_like(inside)
    solution[:features] = np.log(_shares(np.abs(inside[:features]) + 1) / _shares(np.abs(outside[:features]) + 1))
    return _between_the_sides(problem, solution)


def _between_the_sides(problem: _Problem, solution: np.ndarray) -> np.ndarray:
    """Moved and scaled so that the label's documents score 1 on average and the rest -1, as one threshold needs."""
    scores = problem.scores(solution)
    inside, outside = _dot(_shares(problem.yes), scores), _dot(_shares(problem.no), scores)
    solution[-1] -= (inside + outside) / 2
    return solution * 2 * inverse(inside - outside)


def _blend(problem: _Problem) -> np.ndarray:
    return _minimise(problem, _squared_hinge, BLEND_COST) + BLEND_SHARE * _centroid(problem)


def _squared_hinge(signs: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    curvatures = np.float32(2) * (signs * scores < 1)
    return curvatures * (scores - signs), curvatures


def _log_loss(signs: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    wrong = expit(-signs * scores)
    return -signs * wrong, wrong * (1 - wrong)


def _minimise(problem: _Problem, loss: Loss, cost: float) -> np.ndarray:
    """liblinear's problem, |w|² / 2 + C · Σ count · loss, by Newton's method."""
    counts = (cost * problem.balanced).astype(np.float32)
    scores = np.zeros_like(problem.signs)
    solution = np.zeros_like(problem.sums(scores))
    goal = None
    for _ in range(_MOST_STEPS):
        slopes, curvatures = loss(problem.signs, scores)
        gradient = solution + problem.sums(counts * slopes)
        squares = _dot(gradient, gradient)
        goal = _TOLERANCE**2 * squares if goal is None else goal
        is_unsolved = squares > goal
        if not is_unsolved.any():
            break
        # A solved label stays as it is, so that its answer does not depend on the labels fitted beside it.
        step, change = _newton_step(problem, gradient * is_unsolved, counts * curvatures)
        along, step_squares = _dot(solution, step), _dot(step, step)
        length = np.ones_like(along)
        for _ in range(_LINE_STEPS):
            slopes, curvatures = loss(problem.signs, scores + length * change)
            slope = along + length * step_squares + _dot(counts * slopes, change)
            length -= slope / (step_squares + _dot(counts * curvatures * change, change) + _TINY)
        solution += length * step
        scores += length * change
    return solution


def _newton_step(problem: _Problem, gradient: np.ndarray, curvatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A few steps of conjugate gradients: the step, and what it adds to the scores."""
    residual = -gradient
    direction = residual.copy()
    squares = _dot(residual, residual)
    step = np.zeros_like(gradient)
    change = np.zeros_like(curvatures)
    for _ in range(_INNER_STEPS):
        scores = problem.scores(direction)
        curved = problem.sums(curvatures * scores)
        curved += direction
        length = squares / (_dot(direction, curved) + _TINY)
        step += length * direction
        change += length * scores
        residual -= length * curved
        earlier = squares
        squares = _dot(residual, residual)
        direction *= squares / (earlier + _TINY)
        direction += residual
    return step, change


_CLASSIFIERS: dict[str, Callable[[_Problem], np.ndarray]] = {
    "centroid": _centroid,
    "svm": partial(_minimise, loss=_squared_hinge, cost=SVM_COST),
    "logistic": partial(_minimise, loss=_log_loss, cost=LOGISTIC_COST),
    "naive-bayes": _naive_bayes,
    "blend": _blend,
}
