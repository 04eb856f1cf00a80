"""The classic selectors, which score a term by how it is spread over the classes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import rel_entr

from stclib.features.weighting.statistics import TermStatistics, inverse
from stclib.threads import map_blocks, slices

_TABLE_CELLS = 1 << 18  # of terms × classes, held at a time


class Tables(NamedTuple):
    """Terms × classes: documents in the class with the term (a), outside with it (b), and without (c, d)."""

    a: np.ndarray
    b: np.ndarray
    c: np.ndarray
    d: np.ndarray


def chi2(tables: Tables) -> np.ndarray:
    a, b, c, d = tables
    margins = (a + b) * (c + d) * (a + c) * (b + d)
    return ((a + b + c + d) * (a * d - b * c) ** 2 * inverse(margins)).max(axis=1)


def mutual_information(tables: Tables) -> np.ndarray:
    a, b, c, d = (cell + 0.5 for cell in tables)
    return np.log2((a * (a + b + c + d) / ((a + b) * (a + c))).max(axis=1))


def odds_ratio(tables: Tables) -> np.ndarray:
    a, b, c, d = (cell + 0.5 for cell in tables)
    return np.log2((a * d / (b * c)).max(axis=1))


def expected_cross_entropy(tables: Tables) -> np.ndarray:
    a, b, c, d = tables
    total = a + b + c + d
    return (rel_entr(a, (a + b) * (a + c) / total) / total).sum(axis=1) / np.log(2)


def information_gain(tables: Tables) -> np.ndarray:
    """The cross entropy of the term's presence, plus that of its absence."""
    a, b, c, d = tables
    return expected_cross_entropy(tables) + expected_cross_entropy(Tables(c, d, a, b))


CLASSICS: dict[str, Callable[[Tables], np.ndarray]] = {
    "chi2": chi2,
    "ig": information_gain,
    "mi": mutual_information,
    "odds-ratio": odds_ratio,
    "ece": expected_cross_entropy,
}


def classic_scores(name: str, stats: TermStatistics) -> np.ndarray:
    by_term = stats.class_df.T.tocsr()
    sizes = stats.class_sizes
    df = stats.df

    def score(block: slice) -> np.ndarray:
        a = by_term[block].toarray().astype(float)
        b = df[block, None] - a
        return CLASSICS[name](Tables(a, b, sizes - a, stats.documents - sizes - b))

    return np.concatenate(map_blocks(score, slices(stats.terms, _TABLE_CELLS // len(sizes))))
