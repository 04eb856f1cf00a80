"""The vector space learnt from training documents, and documents embedded in it."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from stclib.settings import Settings
from stclib.text.index import Index
from stclib.text.vocabulary import Vocabulary
from stclib.weighting.factors import global_weights
from stclib.weighting.local import local_weights
from stclib.weighting.statistics import TermStatistics, inverse, row_lengths, unit_rows


@dataclass(frozen=True, eq=False)
class Subwords:
    pieces: Vocabulary
    weights: np.ndarray
    dropped: Vocabulary  # training words that were masked: unlike unseen words, they lend no pieces


@dataclass(frozen=True, eq=False)
class Space:
    """Nothing here depends on the position weights."""

    vocabulary: Vocabulary
    weights: np.ndarray
    mean_zone_lengths: np.ndarray
    subwords: Subwords | None = None

    def feature_names(self) -> list[str]:
        pieces = self.subwords.pieces.names() if self.subwords else []
        return self.vocabulary.names() + [f"#{piece}" for piece in pieces]

    def embed(self, index: Index) -> "Embedded":
        words = index.within(self.vocabulary)
        if self.subwords is None:
            return Embedded(self, words, None, None)
        pieces, to_pieces = index.vocabulary.pieces
        lends = self.subwords.dropped.find(index.vocabulary) < 0
        known = _mapping(self.subwords.pieces.find(pieces), self.subwords.weights)
        return Embedded(self, words, index, sparse.diags_array(lends * 1.0, format="csr") @ to_pieces @ known)


@dataclass(frozen=True, eq=False)
class Embedded:
    """Documents matched to a space, ready for any position weights."""

    space: Space
    words: Index  # the entries of the space's own terms
    every_word: Index | None  # with subwords, all entries
    to_pieces: sparse.csr_array | None  # from those entries' terms to weighted pieces

    def word_weights(self, settings: Settings) -> sparse.csr_array:
        """Before scaling to length 1."""
        weights = local_weights(self.words, settings, self.space.mean_zone_lengths)
        weights *= self.space.weights[self.words.term_ids]
        return self.words.matrix(weights)

    def vectors(self, settings: Settings) -> sparse.csr_array:
        vectors = unit_rows(self.word_weights(settings))
        if self.every_word is None:
            return vectors
        pieces = unit_rows(self._local(self.every_word, settings) @ self.to_pieces)
        return unit_rows(sparse.hstack([vectors, pieces], format="csr"))

    def vector_by_word(self, settings: Settings) -> tuple[list[str], sparse.csr_array]:
        """For one document: its terms, and a row for each. The rows sum to its vector."""
        index = self.words if self.every_word is None else self.every_word
        terms = Vocabulary(index.vocabulary.terms.take(index.term_ids))
        local = sparse.diags_array(self._local(index, settings).data, format="csr")
        rows = _unit_sum(local @ _mapping(self.space.vocabulary.find(terms), self.space.weights))
        if self.to_pieces is not None:
            pieces = _unit_sum(local @ self.to_pieces[index.term_ids])
            rows = _unit_sum(sparse.hstack([rows, pieces], format="csr"))
        return terms.names(), rows

    def _local(self, index: Index, settings: Settings) -> sparse.csr_array:
        return index.matrix(local_weights(index, settings, self.space.mean_zone_lengths))


def fit_space(index: Index, stats: TermStatistics, kept: np.ndarray, settings: Settings) -> Space:
    subwords = None
    if settings.subwords:
        pieces, to_pieces = index.vocabulary.pieces
        counts = stats.counts @ (sparse.diags_array(kept * 1.0, format="csr") @ to_pieces)
        piece_stats = TermStatistics(counts, stats.classes)
        seen = piece_stats.df > 0
        dropped = index.vocabulary.subset(~kept & (stats.df > 0))
        subwords = Subwords(pieces.subset(seen), global_weights(piece_stats, settings)[seen], dropped)
    weights = global_weights(stats, settings)[kept]
    return Space(index.vocabulary.subset(kept), weights, index.zone_lengths.mean(axis=0), subwords)


def _mapping(columns: np.ndarray, weights: np.ndarray) -> sparse.csr_array:
    """Row i holds the weight of column `columns[i]`, or nothing where that is -1."""
    rows = np.flatnonzero(columns >= 0).astype(np.int32)
    return sparse.csr_array((weights[columns[rows]], (rows, columns[rows])), shape=(len(columns), len(weights)))


def _unit_sum(rows: sparse.csr_array) -> sparse.csr_array:
    total = sparse.csr_array(np.ones((1, rows.shape[0]))) @ rows
    return rows * inverse(row_lengths(total))[0]
