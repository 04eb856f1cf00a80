"""The index: all that weighting needs to know about each (document, term), and no label or position weight."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stclib.cache import Cache
from stclib.features.text.tokeniser import sorted_distinct

_LONGEST_PIECE = 5
PIECED_CHARACTERS = 1_000  # of a word: one pasted blob would otherwise have more pieces than the whole corpus
_PIECE_LENGTHS = {False: (3, 4, 5), True: (1, 2)}  # by whether the word is Han
_MUCH_LONGER = 4


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """A sorted list of terms. A subset remembers its place in the whole, so that matching the two hashes no string."""

    terms: pa.Array
    _whole: object = None  # a subset's: the `_identity` of the whole, whose other terms it does not keep
    _in_whole: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # a mask of the whole's terms
    _identity: object = field(default_factory=object)

    @classmethod
    def of(cls, terms: list[str]) -> "Vocabulary":
        return cls(pa.array(terms, pa.large_string()))

    @classmethod
    def union(cls, parts: Sequence["Vocabulary"]) -> "Vocabulary":
        """The largest of them itself, if it holds the others."""
        largest = max(parts, key=len)
        if all(part is largest or largest.holds(part).all() for part in parts):
            return largest
        return cls(sorted_distinct(pa.concat_arrays([part.terms.cast(pa.large_string()) for part in parts]))[0])

    def __len__(self) -> int:
        return len(self.terms)

    def names(self, ids: np.ndarray | None = None) -> list[str]:
        return (self.terms if ids is None else self.terms.take(ids)).to_pylist()

    def subset(self, wanted: np.ndarray) -> "Vocabulary":
        if wanted.all():
            return self
        return Vocabulary(self.terms.filter(wanted), _whole=self._identity, _in_whole=wanted.copy())

    def find(self, other: "Vocabulary") -> np.ndarray:
        """For each of the other's terms, its number here, or -1."""
        if other is self:
            return np.arange(len(self), dtype=np.int32)
        if other._whole is self._identity:
            return np.flatnonzero(other._in_whole).astype(np.int32)
        if self._whole is other._identity:
            return np.where(self._in_whole, np.cumsum(self._in_whole, dtype=np.int32) - 1, -1)
        if len(self) <= _MUCH_LONGER * len(other):
            return pc.index_in(other.terms, value_set=self.terms).fill_null(-1).to_numpy()
        # Hashing a long list costs far more than looking its terms up in a short one.
        shared = np.flatnonzero(other.holds(self))
        places = pc.index_in(other.terms, value_set=self.terms.take(shared)).fill_null(-1).to_numpy()
        return np.append(shared, -1).astype(np.int32)[places]

    def holds(self, other: "Vocabulary") -> np.ndarray:
        """For each of the other's terms, whether it is here."""
        return self.find(other) >= 0

    def matches(self, pattern: str) -> np.ndarray:
        return pc.match_substring_regex(self.terms, pattern).to_numpy(zero_copy_only=False)

    @cached_property
    def is_word(self) -> np.ndarray:
        """False for word pairs."""
        return ~pc.match_substring(self.terms, " ").to_numpy(zero_copy_only=False)

    @cached_property
    def pieces(self) -> tuple["Vocabulary", sparse.csr_array]:
        """The pieces, and the 0/1 matrix from terms to them. Word pairs have none."""
        return self._cut_into_pieces(PIECED_CHARACTERS)

    def pieces_within(self, limit: int | None) -> tuple["Vocabulary", sparse.csr_array]:
        """As `pieces`, from the first `limit` characters of each word."""
        return self.pieces if limit == PIECED_CHARACTERS else self._cut_into_pieces(limit)

    def _cut_into_pieces(self, limit: int | None) -> tuple["Vocabulary", sparse.csr_array]:
        is_han = self.matches(r"^\p{Han}")
        is_word = self.is_word
        found = []
        owners = []
        for han, lengths in _PIECE_LENGTHS.items():
            ids = np.flatnonzero(is_word & (is_han == han))
            words = [word[:limit] if han else f"<{word[:limit]}>" for word in self.names(ids)]
            characters = np.frombuffer("".join(words).encode("utf-32-le"), np.uint32)
            owner = np.repeat(ids, list(map(len, words)))
            for length in lengths:
                last = owner[length - 1 :]
                starts = np.flatnonzero(owner[: len(last)] == last)
                windows = np.zeros((len(starts), _LONGEST_PIECE), np.uint32)
                windows[:, :length] = characters[starts[:, None] + np.arange(length)]
                found.append(pa.chunked_array(pa.array(windows.view(f"U{_LONGEST_PIECE}").ravel(), pa.string())))
                owners.append(owner[starts])
        every = pa.chunked_array([part for column in found for part in column.chunks], pa.string())
        pieces, columns = sorted_distinct(every.cast(pa.large_string()).combine_chunks())
        rows = np.concatenate(owners).astype(np.int32)
        matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(self), len(pieces)))
        matrix.data[:] = 1
        return Vocabulary(pieces), matrix


ENTRY_FIELDS = ("term_ids", "tf", "zones", "zone_counts", "evenness")


@dataclass(frozen=True, eq=False)
class ZoneSums:
    """What an encoder made of the documents: the sum of the token vectors in each zone."""

    digest: str  # of the encoder
    vectors: np.ndarray  # shared by every subset of the documents
    slots: np.ndarray  # documents × 4: a row of `vectors`, or -1 for an empty zone
    whole_words: Vocabulary  # the terms that the encoder knows as one token
    plausible_words: Vocabulary  # those that it spells in a few long tokens, as it seldom does random letters
    notes: tuple[str, ...]

    def rows(self, documents: np.ndarray | slice) -> "ZoneSums":
        return replace(self, slots=self.slots[documents])

    def pooled(self, by_zone: np.ndarray) -> np.ndarray:
        """Each document's Σ by_zone · sum."""
        filled = self.slots >= 0
        weights = np.broadcast_to(by_zone.astype(np.float32), filled.shape)[filled]
        shape = (len(filled), len(self.vectors))
        return sparse.csr_array((weights, self.slots[filled], starts_of(filled.sum(axis=1))), shape) @ self.vectors


@dataclass(frozen=True, eq=False)
class Index:
    """Entries in compressed-row order: document d owns those from `starts[d]` to `starts[d + 1]`."""

    vocabulary: Vocabulary
    starts: np.ndarray
    zone_lengths: np.ndarray  # documents × 4
    term_ids: np.ndarray
    tf: np.ndarray
    zones: np.ndarray  # bits 0 to 2: the term is in the title, the abstract, the first paragraph
    zone_counts: np.ndarray  # entries × 4
    evenness: np.ndarray
    meaning: ZoneSums | None = None

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def cache(self) -> Cache[Any]:
        """For what every scheme works out alike from these documents and the same kept terms."""
        return Cache(4)

    def documents(self) -> np.ndarray:
        """Each entry's document."""
        return np.repeat(np.arange(len(self), dtype=np.int32), np.diff(self.starts))

    def matrix(self, values: np.ndarray) -> sparse.csr_array:
        """Documents × terms, given a value per entry."""
        return sparse.csr_array((values, self.term_ids, self.starts), shape=(len(self), len(self.vocabulary)))

    @property
    def counts(self) -> sparse.csr_array:
        """Documents × terms: how often each holds each."""
        return self.matrix(self.tf)

    def rows(self, documents: np.ndarray) -> "Index":
        sizes = np.diff(self.starts)[documents]
        if sizes.sum() == len(self.tf) and (np.diff(documents) > 0).all():
            entries = {}  # only empty rows are left out, so nothing need be copied
        else:
            entries = self._entries(ranges(self.starts[documents], sizes))
        return replace(
            self,
            starts=starts_of(sizes),
            zone_lengths=self.zone_lengths[documents],
            meaning=self.meaning and self.meaning.rows(documents),
            **entries,
        )

    def within(self, vocabulary: Vocabulary) -> "Index":
        """Only the entries of these terms, numbered as they are there. Positions do not move."""
        return self if vocabulary is self.vocabulary else self.cache.get(vocabulary, lambda: self._within(vocabulary))

    def _within(self, vocabulary: Vocabulary) -> "Index":
        term_ids = vocabulary.find(self.vocabulary)[self.term_ids]
        entries = np.flatnonzero(term_ids >= 0)
        if len(entries) == len(term_ids):
            return replace(self, vocabulary=vocabulary, term_ids=term_ids)
        return replace(self, vocabulary=vocabulary, term_ids=term_ids).keeping(entries)

    def keeping(self, entries: np.ndarray) -> "Index":
        """Only the entries at these rising places. Positions do not move."""
        return replace(self, starts=np.searchsorted(entries, self.starts).astype(np.int32), **self._entries(entries))

    def _entries(self, entries: np.ndarray) -> dict[str, Any]:
        return {name: getattr(self, name).take(entries, axis=0) for name in ENTRY_FIELDS}


def with_one_vocabulary(indexes: Sequence[Index]) -> list[Index]:
    """The same entries, with their terms numbered alike."""
    vocabulary = Vocabulary.union([index.vocabulary for index in indexes])
    return [index.within(vocabulary) for index in indexes]


def stacked(indexes: Sequence[Index]) -> Index:
    """The rows of each, one after another. They must have been built with the same options."""
    parts = with_one_vocabulary(indexes)
    sums = [part.meaning for part in parts if part.meaning]
    return Index(
        vocabulary=parts[0].vocabulary,
        starts=starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        meaning=_stacked_sums(sums) if sums else None,
        **{name: np.concatenate([getattr(part, name) for part in parts]) for name in (*ENTRY_FIELDS, "zone_lengths")},
    )


def _stacked_sums(parts: list[ZoneSums]) -> ZoneSums:
    filled = np.concatenate([part.slots >= 0 for part in parts])
    return replace(
        parts[0],
        vectors=np.concatenate([part.vectors[part.slots[part.slots >= 0]] for part in parts]),
        slots=np.where(filled, np.cumsum(filled).reshape(-1, 4) - 1, -1).astype(np.int32),
        whole_words=Vocabulary.union([part.whole_words for part in parts]),
        plausible_words=Vocabulary.union([part.plausible_words for part in parts]),
    )


def starts_of(sizes: np.ndarray) -> np.ndarray:
    # 32 bits, since scikit-learn's linear models take no wider sparse indices.
    return np.concatenate([[0], np.cumsum(sizes)]).astype(np.int32)


def ranges(starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """The runs start, start + 1, … of the given sizes, joined."""
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())
