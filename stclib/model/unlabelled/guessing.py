"""The steps that guess the classes of unlabelled rows, each on a matrix of rows × classes.

A row is *known* if it has a given label, or is the text of a named class.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import softmax

from stclib.features.weighting.statistics import inverse

_GUESS_WEIGHT = 0.3  # beside a given label's 1
_FEW_LABELS = 60  # past this, a guess counts for less
_SHARPNESS = 2.5
_PRIOR_ROWS = 2
_BALANCING_STEPS = 20
_SMOOTHING_STEPS = 10
_FROM_NEIGHBOURS = 0.7
_SUREST_AT_FIRST = 0.6
_SUREST = 0.9


def guess_weight(given: int) -> float:
    """The more labels are given, the less a guess can add to them, and the more its errors cost."""
    return _GUESS_WEIGHT / max(1, given / _FEW_LABELS) ** 0.5


def guess_label_sets(known: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For several labels on a text: the labels of the rows that have these scores, by a model of the `known` rows.

    They get as many labels, on average, as the known rows have. As in `balanced`, each label's own share counts half.
    """
    own_cuts = np.array([np.quantile(own, 1 - share) for own, share in zip(scores.T, known.mean(axis=0), strict=True)])
    leads = scores - own_cuts / 2
    return leads > np.quantile(leads, 1 - known.mean())


def guess_classes(
    classes: np.ndarray,
    scores: np.ndarray,
    links: sparse.csr_array,
    *,
    given: int,
    scores_with: Callable[[np.ndarray], np.ndarray],
) -> np.ndarray:
    """`classes` with a guess in place of -1 for the surest rows.

    `scores` are by a model of the known rows, and `scores_with(guesses)` by one that learns from guesses too. The
    first `given` rows have given labels, or none. A class that none of them has is taken to be of average size.
    """
    is_open = classes < 0
    sizes = np.bincount(classes[:given][~is_open[:given]], minlength=scores.shape[1])
    sizes = np.where(sizes > 0, sizes, sizes.sum() / max(1, np.count_nonzero(sizes))) + _PRIOR_ROWS
    first = as_chances(scores[is_open])

    def with_surest(chances: np.ndarray, share: float) -> np.ndarray:
        every = (classes[:, None] == np.arange(len(sizes))).astype(float)
        every[is_open] = balanced(chances, sizes / sizes.sum())
        spread = smoothed(every, links, held=~is_open)[is_open]
        guesses = classes.copy()
        guesses[is_open] = np.where(surest(spread, share), spread.argmax(axis=1), -1)
        return guesses

    second = as_chances(scores_with(with_surest(first, _SUREST_AT_FIRST))[is_open])
    return with_surest((first + second) / 2, _SUREST)


def _standardised(scores: np.ndarray) -> np.ndarray:
    centred = scores - scores.mean(axis=1, keepdims=True)
    return centred / (centred.std() or 1)


def as_chances(scores: np.ndarray) -> np.ndarray:
    """Rough probabilities, on one scale whatever gave the scores."""
    return softmax(_SHARPNESS * _standardised(scores), axis=1)


def balanced(chances: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Scales the columns until their means are halfway between `shares` and the shares that `chances` predict.

    Only halfway, since the unlabelled rows may have another mix of classes than the labelled ones.
    """
    leans = chances.max(axis=1) > chances.min(axis=1)  # a row that knows nothing must not be made to lean
    if not leans.any():
        return chances
    leaning = chances[leans]
    predicted = np.bincount(leaning.argmax(axis=1), minlength=len(shares)) / len(leaning)
    wanted = (shares + predicted) / 2
    for _ in range(_BALANCING_STEPS):
        leaning = leaning * (wanted * inverse(leaning.mean(axis=0)))
        leaning *= inverse(leaning.sum(axis=1, keepdims=True))
    result = chances.copy()
    result[leans] = leaning
    return result


def smoothed(chances: np.ndarray, links: sparse.csr_array, held: np.ndarray) -> np.ndarray:
    """Each row leans towards its neighbours, except those of the mask `held`."""
    spread = chances
    for _ in range(_SMOOTHING_STEPS):
        spread = (1 - _FROM_NEIGHBOURS) * chances + _FROM_NEIGHBOURS * (links @ spread)
        spread[held] = chances[held]
    return spread


def surest(chances: np.ndarray, share: float) -> np.ndarray:
    """A mask of this share of each guessed class. A row that leans to no class is never among them."""
    best = pd.Series(chances.max(axis=1))
    places = best.groupby(chances.argmax(axis=1)).rank(ascending=False, method="first", pct=True)
    return ((places <= share) & (best > chances.min(axis=1))).to_numpy()
