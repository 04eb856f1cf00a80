"""Which texts are copies of each other. Each function gives a number for each row, which a text's copies share."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stclib.data.strings import arrow_strings, bare_words
from stclib.threads import map_blocks, slices

_BLOCK_TEXTS = 2_000
_LONGEST_CHAIN = 0.1  # as a share of the rows


def same_text(texts: pd.DataFrame, rows: np.ndarray) -> np.ndarray:
    """For the given rows. Texts are the same if they differ only in case, spacing or ASCII punctuation."""
    fields = [arrow_strings(texts[name]) for name in texts]
    separator = pa.scalar("|", pa.large_string())

    def keys(block: slice) -> pa.Array:
        return pc.binary_join_element_wise(*(bare_words(field.take(rows[block])) for field in fields), separator)

    all_keys = pa.chunked_array(map_blocks(keys, slices(len(rows), _BLOCK_TEXTS)))
    return pd.factorize(pd.Series(all_keys, dtype="str"))[0]


def same_terms(term_counts: sparse.csr_array) -> np.ndarray:
    """Texts that a model cannot tell apart, since they hold the same terms equally often."""
    term_hashes = np.random.default_rng(0).integers(1, 1 << 62, term_counts.shape[1])
    return pd.factorize(term_counts.astype(np.int64) @ term_hashes)[0]  # overflow only wraps round


def linked(groups: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """Rows are together if they share a group or are copies, directly or through other rows.

    A stock phrase such as "Thanks" would chain most threads into one. If that happens, texts that stand in more
    than two groups link none and, if it still happens, no text does.
    """
    # The groups and the texts are the nodes of a graph, in which each row links its two.
    offset = groups.max(initial=0) + 1
    nodes = offset + copies.max(initial=0) + 1
    largest = max(np.bincount(numbers).max(initial=0) for numbers in (groups, copies))
    is_link = np.ones(len(groups), bool)
    for _ in range(2):
        joined = components(nodes, groups[is_link], offset + copies[is_link])[groups]
        if np.bincount(joined).max(initial=0) <= max(_LONGEST_CHAIN * len(groups), 2 * largest):
            return pd.factorize(joined)[0]
        is_link = pd.Series(groups).groupby(copies).transform("nunique").to_numpy() <= 2
    return pd.factorize(groups)[0]


def components(nodes: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each node, which it shares with all that the links from `first` to `second` join it to."""
    from scipy.sparse.csgraph import connected_components

    links = sparse.coo_array((np.ones(len(first), bool), (first, second)), shape=(nodes, nodes))
    return connected_components(links, directed=False)[1]


def is_first_copy(groups: np.ndarray) -> np.ndarray:
    return ~pd.Series(groups).duplicated().to_numpy()
