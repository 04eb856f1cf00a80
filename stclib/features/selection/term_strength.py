"""Term Strength: how often a term of one document is also in the documents that are similar to it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from stclib.features.text.index import Index
from stclib.features.weighting.space import fit_space
from stclib.features.weighting.statistics import TermStatistics, inverse, with_data
from stclib.settings import Settings
from stclib.threads import slices

EXACT_DOCUMENTS = 20_000
NEIGHBOURS = 10
_PROBES = 1_000  # documents whose similarities set the default β and fill the histogram
_BLOCK_CELLS = 3_000_000  # of similarities, held at a time
_DENSE_TERMS = 256  # the commonest terms cost less as a dense product
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Strength:
    scores: np.ndarray
    beta: float
    pairs: int  # unordered pairs that β admits
    documents: int
    histogram: tuple[np.ndarray, np.ndarray]  # pairs and edges, estimated from the probes
    notes: tuple[str, ...]

    @property
    def summary(self) -> str:
        estimate = f" The histogram is estimated from {_PROBES:,} documents." if self.documents > _PROBES else ""
        return (
            f"β = {self.beta:.3f} admits {self.pairs:,} pairs of documents, "
            f"{2 * self.pairs / self.documents:,.1f} neighbours for each.{estimate}"
        )


class _Cosines:
    def __init__(self, index: Index) -> None:
        stats = TermStatistics(index.counts, None)
        itc = Settings(scheme="itc")
        vectors = fit_space(index, stats, np.ones(stats.terms, bool), itc).embed(index).vectors(itc)
        by_df = np.argsort(-stats.df, kind="stable")
        common = min(_DENSE_TERMS, int((stats.df > len(index) / 25).sum()))
        self._dense = vectors[:, by_df[:common]].toarray()
        self._sparse = vectors[:, by_df[common:]]

    def between(self, rows: slice | np.ndarray, columns: slice) -> np.ndarray:
        """Columns × rows."""
        cosines = (self._sparse[columns] @ self._sparse[rows].T).toarray()
        cosines += self._dense[columns] @ self._dense[rows].T
        return cosines


def term_strength(index: Index, beta: float | None) -> Strength:
    """Worked out in blocks: neither all similarities nor all qualifying pairs are ever held."""
    notes: tuple[str, ...] = ()
    random = np.random.default_rng(0)
    if len(index) > EXACT_DOCUMENTS:
        notes = (f"Term Strength used a seeded sample of {EXACT_DOCUMENTS:,} of the {len(index):,} documents.",)
        index = index.rows(np.sort(random.choice(len(index), EXACT_DOCUMENTS, replace=False)))
    count = len(index)
    cosines = _Cosines(index)
    histogram, usual_beta = _probe(cosines, count, random.permutation(count)[:_PROBES])
    beta = usual_beta if beta is None else beta

    holds = index.matrix(np.ones(len(index.tf), np.float32))
    neighbours = np.zeros(count)
    in_both = np.zeros(len(index.vocabulary))
    for block in slices(count, _BLOCK_CELLS // max(count, 1)):
        earlier = slice(0, block.stop)
        # Similarity is symmetric, so each document meets only those before it.
        similar = cosines.between(block, earlier) >= beta - _ROUNDING
        similar[block] = np.triu(similar[block], 1)
        neighbours[block] += similar.sum(axis=0)
        neighbours[earlier] += similar.sum(axis=1)
        in_both += 2 * _pairs_sharing(similar, holds[earlier], holds[block])
    scores = in_both * inverse(holds.T @ neighbours)
    pairs = int(neighbours.sum()) // 2
    return Strength(scores=scores, beta=beta, pairs=pairs, documents=count, histogram=histogram, notes=notes)


def _pairs_sharing(similar: np.ndarray, earlier: sparse.csr_array, block: sparse.csr_array) -> np.ndarray:
    """For each term, the similar (earlier, block) pairs in which both documents hold it."""
    if np.count_nonzero(similar) < similar.size / 100:
        holders = (sparse.csr_array(similar.T) @ earlier).multiply(block).tocsr()
        return np.bincount(holders.indices, holders.data, block.shape[1])
    terms, places = np.unique(block.indices, return_inverse=True)
    documents = np.repeat(np.arange(block.shape[0]), np.diff(block.indptr))
    by_term = earlier[:, terms].T.tocsr()
    weights = similar.astype(np.float32)
    shared = np.zeros(block.nnz)
    for part in slices(len(terms), _BLOCK_CELLS // block.shape[0]):
        inside = (places >= part.start) & (places < part.stop)
        shared[inside] = (by_term[part] @ weights)[places[inside] - part.start, documents[inside]]
    return with_data(block, shared).sum(axis=0)


def _probe(cosines: _Cosines, count: int, probes: np.ndarray) -> tuple[tuple[np.ndarray, np.ndarray], float]:
    """The histogram of similarities, and the β that gives a document about ten neighbours."""
    wanted = max(1, int(len(probes) * min(NEIGHBOURS, (count - 1) / 2)))
    histogram = np.zeros(100)
    highest = np.zeros(0)
    for block in slices(len(probes), _BLOCK_CELLS // max(count, 1)):
        values = cosines.between(probes[block], slice(None))
        values[probes[block], np.arange(values.shape[1])] = -1
        histogram += np.histogram(np.minimum(values, 1), bins=100, range=(0, 1))[0]
        highest = np.concatenate([highest, values[values > 0]])
        if len(highest) > wanted:
            highest = np.partition(highest, -wanted)[-wanted:]
    pairs = histogram * count / (2 * max(len(probes), 1))
    return (pairs, np.linspace(0, 1, 101)), float(highest.min(initial=1))
