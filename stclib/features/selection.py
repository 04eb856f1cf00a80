"""Rank terms with any selector: Term Strength, Transition Point, or the classics that need labels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import rel_entr

from stclib.features.text.index import Index
from stclib.features.weighting.space import fit_space
from stclib.features.weighting.statistics import TermStatistics, inverse, with_data
from stclib.settings import Settings
from stclib.threads import map_blocks, slices

EXACT_DOCUMENTS = 20_000
NEIGHBOURS = 10
_PROBES = 1_000  # documents whose similarities set the default β and fill the histogram
_BLOCK_CELLS = 3_000_000  # of similarities, held at a time
_TABLE_CELLS = 1 << 18  # of terms × classes, held at a time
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


def transition_points(index: Index, method: str) -> np.ndarray:
    """TP of each document; 0 for an empty one."""
    documents = index.documents()
    if method == "booth":
        once = np.bincount(documents, index.tf == 1, len(index))
        return (np.sqrt(8 * once + 1) - 1) / 2
    highest = int(index.tf.max(initial=0))
    # Document and tf are packed into one number, so one sort puts each document's frequencies in falling order.
    falling = np.sort(documents * np.int64(highest + 1) + (highest - index.tf))
    repeats = np.flatnonzero(falling[1:] == falling[:-1])
    # One past the frequency that we want: the first repeated one, or else the document's end.
    after = index.starts[1:].astype(np.int64)
    np.minimum.at(after, documents[repeats], repeats)
    filled = np.diff(index.starts) > 0
    points = np.zeros(len(index))
    points[filled] = highest - falling[np.maximum(after - 1, index.starts[:-1])[filled]] % (highest + 1)
    return points


def idtp(index: Index, method: str) -> np.ndarray:
    """Per entry: 1 / (|TP − tf| + 1)."""
    return 1 / (np.abs(transition_points(index, method)[index.documents()] - index.tf) + 1)


def transition_scores(index: Index, method: str) -> np.ndarray:
    return np.bincount(index.term_ids, idtp(index, method), len(index.vocabulary))


def first_rounds(index: Index, method: str, tie_scores: np.ndarray) -> np.ndarray:
    """The first round in which any document offers each term."""
    documents = index.documents()
    order = np.lexsort((-tie_scores[index.term_ids], -idtp(index, method), documents))
    rounds = np.full(len(index.vocabulary), np.inf)
    np.minimum.at(rounds, index.term_ids[order], np.arange(1.0, len(order) + 1) - index.starts[documents])
    return rounds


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


@dataclass(frozen=True, eq=False)
class Ranking:
    order: np.ndarray  # the training documents' terms, best first
    scores: np.ndarray  # by term number
    strength: Strength | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return self.strength.notes if self.strength else ()


def rank_terms(index: Index, stats: TermStatistics, settings: Settings) -> Ranking:
    """Equal scores go to the term in more documents (for `tp-per-text`, the higher `tp`), then by alphabet."""
    strength = None
    ties = stats.df
    match settings.select:
        case "df":
            scores = stats.df.astype(float)
        case "tf":
            scores = np.bincount(index.term_ids, index.tf, stats.terms)
        case "ts":
            strength = term_strength(index, settings.beta)
            scores = strength.scores
        case "tp":
            scores = transition_scores(index, settings.transition)
        case "tp-per-text":
            ties = _comparable(transition_scores(index, settings.transition))
            scores = 1 / first_rounds(index, settings.transition, ties)
        case "weight":
            words_only = settings.replace(subwords=False, meaning=None)
            space = fit_space(index, stats, np.ones(stats.terms, bool), words_only)
            scores = space.embed(index).vectors(words_only).sum(axis=0)
        case name:
            scores = classic_scores(str(name), stats)
    scores = _comparable(scores)
    order = np.lexsort((-ties, -scores))
    return Ranking(order[stats.df[order] > 0], scores, strength)


def _comparable(scores: np.ndarray) -> np.ndarray:
    """Rounded, so that the order of summing cannot break a tie."""
    return np.round(scores, 11) + 0.0  # which turns -0.0 into 0.0
