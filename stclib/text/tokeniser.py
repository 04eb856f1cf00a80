"""Text to terms.

Text is first cut, at byte speed, into chunks at ASCII spaces and punctuation. Only the distinct chunks
are then cleaned, and an ASCII chunk is already a word.
"""

import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex
import Stemmer

from stclib.corpus.strings import folded
from stclib.settings import TextOptions

CHUNK = regex.compile(r"[0-9A-Za-z\x80-\U0010ffff]+")  # what `folded` leaves standing

_UNSPACED = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Hiragana}\p{Katakana}ー"
# A mark with no letter before it, such as an emoji's variation selector, starts no word.
_RUN = regex.compile(
    rf"""(?V1x)
      ([\p{{Han}}&&[\p{{L}}\p{{N}}]]+)
    | ([[{_UNSPACED}]&&[\p{{L}}\p{{M}}]]+)
    | ([[\p{{L}}\p{{N}}]--\p{{Han}}] [[\p{{L}}\p{{M}}\p{{N}}]--[\p{{Han}}[[{_UNSPACED}]--\p{{N}}]]]*)"""
)


def normalised(text: str) -> str:
    return unicodedata.normalize("NFKC", text).lower()


def placed_words(text: str) -> Iterator[tuple[int, str]]:
    """Each word, with where it starts in the normalised text."""
    for run in _RUN.finditer(normalised(text)):
        han, unspaced, word = run.groups()
        if han:
            import rjieba  # loads a large dictionary

            words = rjieba.cut(han)
            yield from zip(accumulate(map(len, words), initial=run.start()), words, strict=False)
        elif unspaced:
            for start in range(max(1, len(unspaced) - 1)):
                yield run.start() + start, unspaced[start : start + 2]
        else:
            yield run.start(), word


def words_in(text: str) -> list[str]:
    return [word for _, word in placed_words(text)]


def split_chunks(texts: pa.Array) -> tuple[np.ndarray, pa.DictionaryArray]:
    """Where each text's chunks start, and the chunks, some of them empty."""
    chunks = pc.ascii_split_whitespace(folded(texts))
    return chunks.offsets.to_numpy(), chunks.values.dictionary_encode()


@dataclass(frozen=True)
class ChunkTerms:
    """The terms of each distinct chunk: `counts[i]` numbers in `term_ids`, from `starts[i]`."""

    terms: pa.Array
    starts: np.ndarray
    counts: np.ndarray
    term_ids: np.ndarray


def terms_of_chunks(chunks: pa.Array, options: TextOptions) -> ChunkTerms:
    is_ascii = pc.string_is_ascii(chunks).to_numpy(zero_copy_only=False)
    plain = np.flatnonzero(is_ascii & (pc.binary_length(chunks).to_numpy() > 0))
    other = np.flatnonzero(~is_ascii)
    cleaned = pa.array(map(words_in, chunks.take(other).to_pylist()), pa.large_list(pa.large_string()))
    words = pa.concat_arrays([chunks.take(plain), cleaned.flatten()])
    owners = np.concatenate([plain, other[cleaned.value_parent_indices().to_numpy()]])
    if options.stop_words:
        wanted = pc.invert(pc.is_in(words, pa.array(stopped_words(options.stop_words), pa.large_string())))
        words, owners = words.filter(wanted), owners[wanted.to_numpy(zero_copy_only=False)]
    if options.stem:
        words = pa.array(stems(words.to_pylist(), options.stem), pa.large_string())
    terms, term_ids = sorted_distinct(words)
    counts = np.bincount(owners, minlength=len(chunks))
    return ChunkTerms(terms, np.cumsum(counts) - counts, counts, term_ids[np.argsort(owners, kind="stable")])


def stopped_words(entries: Iterable[str]) -> list[str]:
    """An entry is read as any text is, so "Don't" stops `don` and `t`."""
    return [word for entry in entries for word in words_in(entry)]


def stems(words: list[str], language: str) -> list[str]:
    stemmed = Stemmer.Stemmer(language, 0).stemWords(words)
    return [stem or word for stem, word in zip(stemmed, words, strict=True)]


def sorted_distinct(strings: pa.Array) -> tuple[pa.Array, np.ndarray]:
    """The distinct strings in order, and each string's place among them."""
    encoded = strings.dictionary_encode()
    order = pc.sort_indices(encoded.dictionary).to_numpy()
    places = np.empty(len(order), np.int32)
    places[order] = np.arange(len(order))
    return encoded.dictionary.take(order), places[encoded.indices.to_numpy()]
