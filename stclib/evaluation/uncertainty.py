"""How far a score can be trusted, and whether a difference is real.

Over folds, which share training documents, the t-test is corrected. On test documents the unit is the group: a
text's copies, or the rows of one thread, count as one piece of evidence.
"""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import bdtr, ndtri, stdtr, stdtrit

from stclib.evaluation.metrics import ClassCounts, class_counts, errors, f_scores, label_marks, macro
from stclib.features.weighting.statistics import inverse, membership
from stclib.model.confidence.routing import exact_interval
from stclib.model.prediction import matches

LEVEL = 0.05
BETTER = "better"
WORSE = "worse"
UNCLEAR = "no clear difference"


def corrected_error(scores: np.ndarray, test_to_train: float) -> np.ndarray:
    """Nadeau and Bengio's standard error of the mean over overlapping folds, which run along the last axis."""
    return np.sqrt(scores.var(axis=-1, ddof=1) * (1 / scores.shape[-1] + test_to_train))


def half_width(scores: np.ndarray, test_to_train: float) -> np.ndarray:
    return stdtrit(scores.shape[-1] - 1, 1 - LEVEL / 2) * corrected_error(scores, test_to_train)


def score_table(scores: np.ndarray, test_to_train: float) -> pd.DataFrame:
    """The mean of each row of fold scores, with its 95% interval."""
    mean = scores.mean(axis=1)
    margin = half_width(scores, test_to_train)
    return pd.DataFrame({"score": mean, "low": np.maximum(mean - margin, 0), "high": np.minimum(mean + margin, 1)})


def p_values(differences: np.ndarray, test_to_train: float) -> np.ndarray:
    """The corrected resampled t-test, two-sided."""
    error = np.maximum(corrected_error(differences, test_to_train), 1e-12)
    return 2 * stdtr(differences.shape[-1] - 1, -np.abs(differences.mean(axis=-1)) / error)


def holm(p: np.ndarray) -> np.ndarray:
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def points(difference: float) -> str:
    """A difference as it is shown: never "-0.0"."""
    return f"{round(100 * difference, 1) + 0.0:+.1f}"


def verdict(difference: float, *, clear: bool) -> str:
    if not clear:
        return UNCLEAR
    return BETTER if difference > 0 else WORSE


_Z = float(ndtri(1 - LEVEL / 2))
_RESAMPLES = 1000
_RESAMPLED_OUTCOMES = 40  # past this a bootstrap would hold up a slider
_RARE_TEXTS = 5
_MOST_MIXED = 0.05
FEW_TEXTS = 25


def interval(
    true: np.ndarray, predicted: np.ndarray, texts: np.ndarray, counts: ClassCounts, seed: int
) -> tuple[float, float]:
    """Macro-F1's 95% interval. Resampling cannot invent an outcome, so a rare one takes the exact bound for a share."""
    if true.ndim == 2 or _are_mixed(true, predicted, texts):
        below = above = _quantile(texts) * _error_over_groups(true, predicted, texts, counts)
    else:
        below, above = _margins(true, predicted, texts, counts, seed)
    return _bounded(counts.macro_f1, below, above, matches(predicted, true), texts)


def micro_interval(true: np.ndarray, predicted: np.ndarray, texts: np.ndarray) -> tuple[float, float]:
    """Micro-F1's 95% interval, by the jackknife over texts."""
    right, size = (np.bincount(np.unique(texts, return_inverse=True)[1], each) for each in _totals(true, predicted))
    without_each = 2 * (right.sum() - right) * inverse(size.sum() - size)
    margin = _quantile(texts) * float(np.sqrt(len(without_each) * without_each.var()))
    return _bounded(class_counts(true, predicted).micro_f1, margin, margin, matches(predicted, true), texts)


def _totals(true: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each document, its right labels, and its true and given labels together: micro-F1 is twice their ratio."""
    if true.ndim == 1:
        return 1 * (true == predicted), 1 + (predicted >= 0)
    right, given, belongs = (marks.sum(axis=1) for marks in label_marks(true, predicted))
    return right, given + belongs


def _are_mixed(true: np.ndarray, predicted: np.ndarray, texts: np.ndarray) -> bool:
    """Whether groups often hold different outcomes, as a customer's rows do and a text's copies do not."""
    last = np.zeros(texts.max() + 1, int)
    last[texts] = np.arange(len(texts))
    other = last[texts]
    return bool(np.mean((true != true[other]) | (predicted != predicted[other])) > _MOST_MIXED)


def _quantile(texts: np.ndarray) -> float:
    """Student's, since the groups may be few however many the documents are."""
    return float(stdtrit(max(1, np.count_nonzero(np.bincount(texts)) - 1), 1 - LEVEL / 2))


def _marks(true: np.ndarray, predicted: np.ndarray, classes: int) -> list[sparse.csr_array]:
    """As `label_marks`, for one label too."""
    if true.ndim == 2:
        return [sparse.csr_array(marks) for marks in label_marks(true, predicted)]
    found = []
    for codes in (np.where(true == predicted, true, -1), predicted, true):
        rows = np.flatnonzero(codes >= 0)
        found.append(sparse.csr_array((np.ones(len(rows)), (rows, codes[rows])), shape=(len(true), classes)))
    return found


def _error_over_groups(true: np.ndarray, predicted: np.ndarray, texts: np.ndarray, counts: ClassCounts) -> float:
    """Macro-F1's, by the jackknife. Leaving a group out changes the F of the labels that it has or was given."""
    members = membership(np.unique(texts, return_inverse=True)[1])
    right, given, belongs = (members @ marks for marks in _marks(true, predicted, len(counts.support)))
    sizes = (given + belongs).tocoo()
    if not sizes.nnz:
        return 0.0
    text, label = sizes.coords
    without = (
        2 * (counts.right[label] - right[text, label]) * inverse((counts.given + counts.support)[label] - sizes.data)
    )
    changes = np.bincount(text, without - f_scores(*counts)[label], members.shape[0])
    return float(np.sqrt(len(changes) * changes.var()) / max(1, np.count_nonzero(counts.support)))


def _bounded(score: float, below: float, above: float, right: np.ndarray, texts: np.ndarray) -> tuple[float, float]:
    low, high = max(0, score - below), min(1, score + above)
    distinct = int(np.count_nonzero(np.bincount(texts)))
    wrong = np.count_nonzero(np.bincount(texts[~right]))
    exact_low, exact_high = exact_interval(score * distinct, distinct)
    if wrong < _RARE_TEXTS:
        low = min(low, float(exact_low))
    if distinct - wrong < _RARE_TEXTS:
        high = max(high, float(exact_high))
    return low, high


def _margins(
    true: np.ndarray, predicted: np.ndarray, texts: np.ndarray, counts: ClassCounts, seed: int
) -> tuple[float, float]:
    """How far the interval reaches below and above the score.

    Texts with the same class, prediction and number of copies are interchangeable: only such outcomes are counted.
    """
    classes = len(counts.support)
    copies = np.bincount(texts)[texts]
    # Copies, class and prediction are packed into one number, counted, and unpacked again.
    keys, documents = np.unique((copies * classes + true) * (classes + 1) + predicted + 1, return_counts=True)
    rest, guess = np.divmod(keys, classes + 1)
    size, actual = np.divmod(rest, classes)
    outcomes = actual, guess - 1, size, documents / size
    if len(keys) > _RESAMPLED_OUTCOMES:
        margin = _Z * _jackknife_error(*outcomes, counts)
        return margin, margin
    # From the median: resampling drops small classes, which biases macro-F1.
    low, middle, high = np.percentile(_bootstrap(*outcomes, seed), [2.5, 50, 97.5])
    return float(middle - low), float(high - middle)


def _bootstrap(actual: np.ndarray, guess: np.ndarray, size: np.ndarray, texts: np.ndarray, seed: int) -> np.ndarray:
    draws = np.random.default_rng(seed).multinomial(round(texts.sum()), texts / texts.sum(), _RESAMPLES)
    tested = np.unique(actual)
    in_class = actual[:, None] == tested
    given = guess[:, None] == tested
    documents = (draws * size).astype(np.float32)
    return macro(documents @ (in_class & given), documents @ given, documents @ in_class)


def _jackknife_error(
    actual: np.ndarray, guess: np.ndarray, size: np.ndarray, texts: np.ndarray, counts: ClassCounts
) -> float:
    """Leaving a text out changes the F of two classes at most: its own, and the one that it was given."""
    right, given, support = counts
    f = f_scores(right, given, support)
    hit = np.where(actual == guess, size, 0)
    own = f_scores(right[actual] - hit, given[actual] - hit, support[actual] - size) - f[actual]
    other = f_scores(right[guess], given[guess] - size, support[guess]) - f[guess]
    changes = (own + other * ((guess >= 0) & (guess != actual))) / np.count_nonzero(support)
    return float(np.sqrt(texts @ (changes - np.average(changes, weights=texts)) ** 2))


def shares_of_gain(
    true: np.ndarray, ours: np.ndarray, theirs: np.ndarray, texts: np.ndarray, classes: int
) -> np.ndarray:
    """The difference in the score, split exactly among the texts on which the two disagree."""
    if true.ndim == 2:
        return _shares_of_micro_gain(true, ours, theirs, texts)
    right, given, support = class_counts(true, ours, classes)
    their_right, their_given, _ = class_counts(true, theirs, classes)
    scale = inverse(given + support)
    their_scale = inverse(their_given + support)
    per_right = scale + their_scale
    per_given = np.append((right + their_right) * scale * their_scale, 0)  # the last is for no label
    differ = np.flatnonzero(ours != theirs)
    true = true[differ]
    ours = ours[differ]
    theirs = theirs[differ]
    shares = per_right[true] * (1.0 * (ours == true) - (theirs == true)) - per_given[ours] + per_given[theirs]
    return np.bincount(np.unique(texts[differ], return_inverse=True)[1], shares / np.count_nonzero(support))


def _shares_of_micro_gain(true: np.ndarray, ours: np.ndarray, theirs: np.ndarray, texts: np.ndarray) -> np.ndarray:
    right, size = _totals(true, ours)
    their_right, their_size = _totals(true, theirs)
    scale = 1 / max(1, size.sum())
    their_scale = 1 / max(1, their_size.sum())
    per_size = (right.sum() + their_right.sum()) * scale * their_scale
    shares = (scale + their_scale) * (right - their_right) - per_size * (size - their_size)
    differ = (ours != theirs).any(axis=1)
    return np.bincount(np.unique(texts[differ], return_inverse=True)[1], shares[differ])


def paired_margin(shares: np.ndarray) -> float:
    """Half the 95% interval of their sum: if two methods are alike, each text could as well have gone the other way.

    With equal shares this is McNemar's test with its continuity correction.
    """
    squares = float(np.square(shares).sum())  # a long `@` would wake BLAS's threads, which then spin on a core
    return _Z * squares**0.5 + squares / float(np.abs(shares).sum()) if squares else 0.0


def sign_test(true: np.ndarray, ours: np.ndarray, theirs: np.ndarray, texts: np.ndarray) -> float:
    """The exact p-value of texts fixed against texts broken while they are few, and 0 once they are many.

    A handful of texts in a small class can move macro-F1 far, so a verdict that rests on few must pass this too.
    """
    change = errors(true, theirs) - errors(true, ours)
    changed = np.flatnonzero(change)
    by_text = np.bincount(texts[changed], change[changed])
    fixed, broken = int((by_text > 0).sum()), int((by_text < 0).sum())
    if fixed + broken >= FEW_TEXTS:
        return 0.0
    return min(1.0, 2 * float(bdtr(min(fixed, broken), fixed + broken, 0.5)))
