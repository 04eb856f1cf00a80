"""Links between texts that are alike, and the texts that those links leave far from every labelled one."""

import math

import numpy as np
from scipy import sparse

from stclib.features.weighting.joined import Vectors
from stclib.features.weighting.statistics import inverse
from stclib.model.classifiers import words_and_meaning
from stclib.threads import Progress, slices

_NEIGHBOURS = 10
_CANDIDATES = 30  # of which the neighbours are chosen
_HUB_PENALTY = 0.5
_ROWS_COMPARED = 5_000  # neighbours are sought within blocks of so many rows, so the time grows linearly
_ROWS_AT_ONCE = 1_000
_COMMON = 0.1  # a feature in a larger share of the rows says little about who is a neighbour, and costs the most
_WALK_STEPS = 12
_LEAST_REACH = 0.5  # beside the median known row's


def neighbour_links(vectors: Vectors, progress: Progress) -> sparse.csr_array:
    """Rows × rows: each row is linked to its nearest by cosine, both ways, and its links sum to 1."""
    words, meaning = words_and_meaning(vectors)
    words = _telling_words(words)
    meaning = _centred(meaning)
    count = words.shape[0]
    sources, targets = [], []
    blocks = math.ceil(count / _ROWS_COMPARED)
    for number in range(blocks):
        block = np.arange(number, count, blocks)
        rows, neighbours = _neighbours(*_nearest(words[block], meaning[block]))
        sources.append(block[rows])
        targets.append(block[neighbours])
        progress((number + 1) / blocks)
    ends = np.concatenate(sources), np.concatenate(targets)
    links = sparse.csr_array((np.ones(len(ends[0])), ends), shape=(count, count))
    links = links + links.T
    return sparse.csr_array(sparse.diags_array(inverse(links.sum(axis=1))) @ links)


def _telling_words(words: sparse.csr_array) -> sparse.csr_array:
    holders = np.bincount(words.indices, minlength=words.shape[1])
    return words[:, (holders > 1) & (holders <= max(_COMMON * words.shape[0], 100))].astype(np.float32)


def _centred(meaning: np.ndarray) -> np.ndarray:
    """What all the texts share says nothing of which are alike. Each row keeps its length."""
    centred = meaning - meaning.mean(axis=0)
    stretch = np.linalg.norm(meaning, axis=1) * inverse(np.linalg.norm(centred, axis=1))
    return centred * stretch[:, None].astype(np.float32)


def _nearest(words: sparse.csr_array, meaning: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's candidates for a neighbour, and its cosines to them."""
    from sklearn.utils.extmath import safe_sparse_dot

    count = words.shape[0]
    wanted = min(_CANDIDATES, count)
    columns = words.T.tocsr()
    candidates, their_cosines = [], []
    for part in slices(count, _ROWS_AT_ONCE):
        # Most pairs share a piece of a word, so a sparse product would take far longer.
        cosines = safe_sparse_dot(words[part], columns, dense_output=True)
        if meaning.size:
            cosines += meaning[part] @ meaning.T
        np.fill_diagonal(cosines[:, part], 0)
        nearest = np.argpartition(-cosines, wanted - 1, axis=1)[:, :wanted]
        candidates.append(nearest)
        their_cosines.append(np.take_along_axis(cosines, nearest, axis=1))
    return np.concatenate(candidates), np.concatenate(their_cosines)


def _neighbours(candidates: np.ndarray, cosines: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of a row and a neighbour. A hub, which is near to many, counts less: it would join the classes."""
    hubness = np.sort(cosines, axis=1)[:, -_NEIGHBOURS:].mean(axis=1)
    merits = np.where(cosines > 0, cosines - _HUB_PENALTY * hubness[candidates], -np.inf)
    best = np.argsort(-merits, axis=1, kind="stable")[:, :_NEIGHBOURS]
    rows, places = np.nonzero(np.take_along_axis(cosines, best, axis=1) > 0)
    return rows, candidates[rows, best[rows, places]]


def are_off_topic(links: sparse.csr_array, classes: np.ndarray) -> np.ndarray:
    """A mask of the rows without a class (-1) from which a walk along the links seldom ends at a row with one.

    They would be the surest guesses of whichever class they fell to. A class with few known rows counts as one of
    average size, so that its own texts are not taken for strangers.
    """
    known = np.flatnonzero(classes >= 0)
    sizes = np.bincount(classes[known])
    reach = np.zeros(len(classes))
    reach[known] = np.maximum(1, sizes.mean() / sizes[classes[known]])
    for _ in range(_WALK_STEPS):
        reach = links @ reach
    return (classes < 0) & (reach < _LEAST_REACH * np.median(reach[known]))
