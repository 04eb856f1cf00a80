"""Build the index, in blocks small enough for the processor's cache and with no loop over tokens."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stclib.data.corpus import TEXT_FIELDS
from stclib.data.strings import arrow_strings, string_buffers
from stclib.features.text.index import ENTRY_FIELDS, Index, Vocabulary, ranges, starts_of
from stclib.features.text.tokeniser import TOKENISERS, ChunkTerms, terms_of_chunks
from stclib.features.text.zones import zone_texts
from stclib.settings import TextOptions
from stclib.threads import map_blocks

_BLOCK_BYTES = 1 << 20
_BLOCK_DOCUMENTS = 1 << 12


@dataclass(frozen=True)
class _Tokens:
    """A block's tokens in reading order."""

    term_ids: np.ndarray
    places: np.ndarray  # document, position and zone, packed around a gap for the term
    zone_lengths: np.ndarray


# A token sorts as one integer: document (12 bits), term (27), position (23), zone (2).
_TERM_SHIFT = np.uint64(25)
_DOCUMENT_SHIFT = np.uint64(52)
_MAX_POSITION = (1 << 23) - 1


def build_index(texts: pd.DataFrame, options: TextOptions) -> Index:
    fields = [arrow_strings(texts[name]) for name in TEXT_FIELDS]

    def split(block: slice) -> tuple[np.ndarray, pa.DictionaryArray]:
        title, abstract, body = (field[block] for field in fields)
        return TOKENISERS[options.tokeniser].split_chunks(zone_texts(title, abstract, body, options.strip_html))

    blocks = map_blocks(split, _blocks(fields))
    distinct = pa.concat_arrays([chunks.dictionary for _, chunks in blocks]).dictionary_encode()
    chunk_terms = terms_of_chunks(distinct.dictionary, options)
    bounds = np.cumsum([len(chunks.dictionary) for _, chunks in blocks])
    chunk_ids = np.split(distinct.indices.to_numpy(), bounds[:-1])

    def tokens_of(number: int) -> _Tokens:
        offsets, chunks = blocks[number]
        return _tokens(offsets, chunks.indices.to_numpy(), chunk_ids[number], chunk_terms, options.first_terms)

    terms = chunk_terms.terms
    if options.word_pairs:
        terms, paired = _with_pairs(terms, map_blocks(tokens_of, range(len(blocks))))
        parts = map_blocks(_entries, paired)
    else:
        parts = map_blocks(lambda number: _entries(tokens_of(number)), range(len(blocks)))
    # Field by field, so that only one of them is ever held twice.
    joined: dict[str, Any] = {
        name: np.concatenate([part.pop(name) for part in parts]) for name in (*ENTRY_FIELDS, "zone_lengths", "sizes")
    }
    return Index(Vocabulary(terms), starts_of(joined.pop("sizes")), **joined)


def _blocks(fields: list[pa.Array]) -> list[slice]:
    """As full as they may be, since each block's distinct chunks are merged on one thread."""
    size_before = np.sum([string_buffers(field)[0] for field in fields], axis=0)
    count = len(fields[0])
    cuts = [0]
    while cuts[-1] < count or len(cuts) < 2:
        full = int(np.searchsorted(size_before, size_before[cuts[-1]] + _BLOCK_BYTES))
        cuts.append(min(full, cuts[-1] + _BLOCK_DOCUMENTS, count))
    return [slice(*ends) for ends in pairwise(cuts)]


def _tokens(
    offsets: np.ndarray, chunks: np.ndarray, chunk_ids: np.ndarray, known: ChunkTerms, limit: int | None
) -> _Tokens:
    counts = known.counts[chunk_ids].take(chunks)
    starts = known.starts[chunk_ids].take(chunks)
    term_ids = known.term_ids.take(ranges(starts, counts))
    zone_lengths = np.diff(starts_of(counts)[offsets]).reshape(-1, 4)
    limit = min(limit or _MAX_POSITION, _MAX_POSITION)
    lengths = zone_lengths.sum(axis=1)
    if lengths.max(initial=0) > limit:
        term_ids = term_ids[ranges(np.cumsum(lengths) - lengths, np.minimum(lengths, limit))]
        zone_lengths = np.diff(np.minimum(zone_lengths.cumsum(axis=1), limit), prepend=0).astype(np.int32)
        lengths = zone_lengths.sum(axis=1)
    # Subtracting the document's start turns a token's number in the block into its position.
    documents = (np.arange(len(lengths)) << int(_DOCUMENT_SHIFT)) + 4 * (1 + lengths - np.cumsum(lengths))
    places = np.repeat((documents[:, None] + np.arange(4)).ravel(), zone_lengths.ravel())
    places += np.arange(0, 4 * len(term_ids), 4)
    return _Tokens(term_ids, places.view(np.uint64), zone_lengths)


def _with_pairs(words: pa.Array, blocks: list[_Tokens]) -> tuple[pa.Array, list[_Tokens]]:
    """Add each pair of neighbours within a zone as a term, at its first word's position."""
    firsts = [np.flatnonzero(np.diff(block.places) == 4) for block in blocks]
    # A space sorts before any letter, so terms sort as (first word, second word), with a lone word's second at -1.
    width = len(words) + 1
    keys = [np.arange(len(words)) * width]
    for block, first in zip(blocks, firsts, strict=True):
        keys.append(block.term_ids[first].astype(np.int64) * width + block.term_ids[first + 1] + 1)
    ids, distinct = pd.factorize(np.concatenate(keys), sort=True)
    left, right = np.divmod(distinct, width)
    second_words = words.take(pa.array(right - 1, mask=right == 0))
    terms = pc.binary_join_element_wise(
        words.take(left), second_words, pa.scalar(" ", words.type), null_handling="skip"
    )
    new_ids, *by_block = np.split(ids.astype(np.int32), np.cumsum([len(part) for part in keys])[:-1])
    return terms, [
        replace(
            block,
            term_ids=np.concatenate([new_ids[block.term_ids], ids]),
            places=np.concatenate([block.places, block.places[first]]),
        )
        for block, first, ids in zip(blocks, firsts, by_block, strict=True)
    ]


def _entries(tokens: _Tokens) -> dict[str, np.ndarray]:
    keys = tokens.term_ids.astype(np.uint64) << _TERM_SHIFT
    keys |= tokens.places
    keys.sort(kind="stable")  # which gains from the documents being in order already
    pairs = keys >> _TERM_SHIFT
    is_first = np.ones(len(keys) + 1, bool)
    np.not_equal(pairs[1:], pairs[:-1], out=is_first[1:-1])
    bounds = np.flatnonzero(is_first)
    tf = np.diff(bounds).astype(np.int32)
    entry_keys = pairs.take(bounds[:-1])
    first_keys = np.arange(len(tokens.zone_lengths), dtype=np.uint64) << (_DOCUMENT_SHIFT - _TERM_SHIFT)
    sizes = np.diff(np.searchsorted(entry_keys, first_keys), append=len(tf))

    low = keys.astype(np.int32)
    # Most terms occur once in a short text, so the repeats are added to what the first occurrences give.
    repeats = np.flatnonzero(~is_first)
    repeated = repeats - np.arange(1, len(repeats) + 1)  # their entries
    zone_counts = np.eye(4, dtype=np.min_scalar_type(tf.max(initial=0))).take(low.take(bounds[:-1]) & 3, axis=0)
    np.add.at(zone_counts.reshape(-1), 4 * repeated + (low.take(repeats) & 3), zone_counts.dtype.type(1))
    present = (zone_counts > 0).view(np.uint8)
    end = np.repeat(tokens.zone_lengths.sum(axis=1) + 1.0, sizes)
    return {
        "term_ids": entry_keys.astype(np.int32) & ((1 << 27) - 1),
        "tf": tf,
        "zones": present[:, 0] + 2 * present[:, 1] + 4 * present[:, 2],
        "zone_counts": zone_counts,
        "evenness": _evenness((low >> 2) & _MAX_POSITION, repeats, repeated, bounds, tf, end),
        "zone_lengths": tokens.zone_lengths,
        "sizes": sizes,
    }


def _evenness(
    positions: np.ndarray,
    repeats: np.ndarray,
    repeated: np.ndarray,
    bounds: np.ndarray,
    tf: np.ndarray,
    end: np.ndarray,
) -> np.ndarray:
    """U = 1 − D / (2 · tf · g), where `end` is L + 1."""
    even_gap = end / (tf + 1)
    first_gap = positions.take(bounds[:-1])
    last_gap = end - positions.take(bounds[1:] - 1)
    deviation = np.abs(first_gap - even_gap)
    np.add.at(
        deviation, repeated, np.abs(positions.take(repeats) - positions.take(repeats - 1) - even_gap.take(repeated))
    )
    deviation += np.abs(last_gap - even_gap)
    return 1 - deviation / (2 * tf * even_gap)
