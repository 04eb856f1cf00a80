"""A rare class seldom wins outright, so its score is shifted until it is predicted as often as it occurs."""

import numpy as np

_TIMES_SMALLER = 5  # than the mean of the other classes: of two classes, under a sixth of the documents
_FEW_CLASSES = 5
_DOMINANT_SHARE = 2 / 3
_PASSES = 3  # one rare class's shift moves what the next needs


def rare_classes(sizes: np.ndarray) -> np.ndarray:
    """A mask of the rare classes, given each class's number of documents.

    Many classes with no dominant one form a long tail, whose small classes gain nothing from a shift. Among three
    or more classes, a single document is taken for a stray label.
    """
    classes = np.count_nonzero(sizes)
    is_long_tail = classes > _FEW_CLASSES and sizes.max() < _DOMINANT_SHARE * sizes.sum()
    if classes < 2 or is_long_tail:
        return np.zeros(len(sizes), bool)
    mean_of_others = (sizes.sum() - sizes) / (classes - 1)
    fewest = 1 if classes == 2 else 2
    return (sizes >= fewest) & (_TIMES_SMALLER * sizes < mean_of_others)


def fit_shifts(scores: np.ndarray, true: np.ndarray, is_rare: np.ndarray) -> np.ndarray:
    """What to add to each class's score, so that each rare class wins as many held-out texts as it has."""
    shifts = np.zeros(len(is_rare))
    sizes = np.bincount(true, minlength=len(is_rare))
    for _ in range(_PASSES):
        for rare in np.flatnonzero(is_rare & (sizes > 0)):
            leads = scores[:, rare] - np.delete(scores + shifts, rare, axis=1).max(axis=1)
            shifts[rare] = -_cut(leads, sizes[rare])
    return shifts


def _cut(leads: np.ndarray, count: int) -> float:
    """A value that so many of the leads exceed. It lies between two of them, so that rounding decides no label."""
    values, counts = np.unique(leads.round(9), return_counts=True)
    if len(values) < 2:
        return 0.0
    above = len(leads) - np.cumsum(counts)[:-1]
    gap = np.abs(above - count).argmin()
    return float(values[gap] + values[gap + 1]) / 2
