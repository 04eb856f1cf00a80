"""Which texts are near copies of each other, in time that grows linearly.

A text is the set of its word pairs, without numbers. Pairs that many texts hold are a template or a signature, and
count for nothing. MinHash proposes texts that share much of the rest, and each proposal is then measured exactly.
"""

import hashlib
from itertools import chain
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from stclib.cache import Cache
from stclib.data.splitting.copies import components, same_text
from stclib.data.strings import arrow_strings, folded, string_buffers
from stclib.threads import map_blocks, slices

_FEWEST_WORDS = 4  # in a shorter text, a number or a word may be all that it says
_LEAST_SHARED = 0.6  # of two texts' pairs, by Dice's coefficient
_SMALL_EDIT = 4  # the pairs that two changed words make
_RARE_TEXTS = 3  # a pair that more texts hold counts for less
_BANDS = 8  # of two MinHash values each
_BLOCK_BYTES = 1 << 20
_BLOCK_TEXTS = 10_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_SPACE = ord(" ")
_WIDE_PUNCTUATION = r"[\x{85}\x{a0}\x{1680}\x{2000}-\x{205f}\x{3000}-\x{3002}\x{ff01}-\x{ff0f}\x{ff1a}-\x{ff1f}]"
_UNSPACED = (0xE3, 0xE9)  # the first bytes of kana and Han characters, each of which counts as a word

# Each new label makes a new corpus of the same texts.
_FOUND: Cache[np.ndarray] = Cache(32 << 20, size_of=lambda numbers: numbers.nbytes)


class _Pairs(NamedTuple):
    """Some texts' word pairs."""

    hashes: np.ndarray  # text after text; each text's are distinct and sorted
    sizes: np.ndarray  # how many each text has
    keys: np.ndarray  # equal for texts that differ only in their numbers; 0 for a very short text


def near_copies(texts: pd.DataFrame) -> np.ndarray:
    """A number for each row, which its copies and near copies share."""
    fields = [arrow_strings(texts[name]) for name in texts]
    digest = hashlib.sha1(usedforsecurity=False)
    for part in chain.from_iterable(map(string_buffers, fields)):
        digest.update(np.asarray(part).data)
    found = _FOUND.find(digest.digest())
    if found is None:
        found = _near_copies(texts, fields)
        _FOUND.put(digest.digest(), found)
    return found


def _near_copies(texts: pd.DataFrame, fields: list[pa.Array]) -> np.ndarray:
    count = len(fields[0])
    size = sum(len(string_buffers(field)[1]) for field in fields)
    blocks = slices(count, count * _BLOCK_BYTES // max(1, size))
    parts = map_blocks(lambda block: _word_pairs([field[block] for field in fields]), blocks)
    hashes, sizes, keys = map(np.concatenate, zip(*parts, strict=True))
    del parts

    # From here on, the texts with one key are one text.
    short = np.flatnonzero(keys == 0)
    keys[short] = same_text(texts, short)
    numbers = pd.factorize(keys)[0]
    is_first = np.append(True, np.diff(np.maximum.accumulate(numbers)) > 0)[:count]
    hashes = hashes[np.repeat(is_first, sizes)]
    sizes = sizes[is_first]
    most_copies = max(10, round(2 * len(sizes) ** 0.5))
    candidates = _Candidates(hashes, sizes, most_copies)
    del hashes

    clusters = components(len(sizes), *candidates.alike())
    is_chain = np.bincount(clusters)[clusters] > most_copies  # each is like the next, but no copy of the rest
    clusters = np.where(is_chain, len(sizes) + np.arange(len(sizes)), clusters)
    return clusters.astype(np.int32)[numbers]


def _word_pairs(fields: list[pa.Array]) -> _Pairs:
    space = pa.scalar(" ", pa.large_string())
    nothing = pa.scalar("", pa.large_string())
    joined = pc.binary_join_element_wise(*fields, nothing, space)
    if not bytes(string_buffers(joined)[1]).isascii():
        joined = pc.replace_substring_regex(pc.utf8_lower(joined), _WIDE_PUNCTUATION, " ")
    words, starts = _word_hashes(folded(joined))
    sizes = np.diff(starts)
    owners = np.repeat(np.arange(len(sizes), dtype=np.uint64), sizes)

    # A text's first word pairs with its last, so that each word is in two pairs.
    before = np.roll(words, 1)
    before[starts[:-1][sizes > 0]] = words[starts[1:][sizes > 0] - 1]
    pairs = _mixed(before + (words << np.uint64(1)) + words)
    keys = np.diff(np.append(np.uint64(0), np.cumsum(pairs))[starts])
    packed = np.sort((owners << np.uint64(32)) | (pairs >> np.uint64(32)))
    packed = packed[np.append(True, packed[1:] != packed[:-1])[: len(packed)]]
    distinct = np.bincount((packed >> np.uint64(32)).astype(np.intp), minlength=len(sizes))
    return _Pairs(packed.astype(np.uint32), distinct, keys * (sizes >= _FEWEST_WORDS))


def _word_hashes(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """A hash of each word that starts with no digit, and where each text's words start. Each text ends in a space."""
    offsets, data = string_buffers(texts)
    padded = np.frombuffer(b" " * 8 + bytes(data) + b" " * 8, np.uint8)
    is_letter = padded > _SPACE
    is_unspaced = (padded >= _UNSPACED[0]) & (padded <= _UNSPACED[1])
    is_edge = (is_letter[1:] != is_letter[:-1]) | is_unspaced[1:]
    is_edge[2:] |= is_unspaced[:-3]
    edges = np.flatnonzero(is_edge) + 1
    first = padded[edges[:-1]]
    is_word = first > ord("9")
    starts, stops = edges[:-1][is_word], edges[1:][is_word]

    # A word is known by its first and its last eight bytes, which one read each can fetch.
    eights = np.ndarray(len(padded) - 7, "<u8", padded, strides=(1,))
    spare_bits = (8 * np.maximum(8 - (stops - starts), 0)).astype(np.uint64)
    hashes = _mixed(_mixed(eights[starts] << spare_bits) + (eights[stops - 8] >> spare_bits))
    return hashes, np.searchsorted(starts, offsets + 8)


def _mixed(values: np.ndarray) -> np.ndarray:
    return (values ^ (values >> np.uint64(32))) * _MIXER


class _Candidates:
    """The texts that share enough with others to be near copies, by their pairs that are no template's."""

    def __init__(self, hashes: np.ndarray, sizes: np.ndarray, most_copies: int) -> None:
        starts = np.append(0, np.cumsum(sizes))
        holders = _counts(hashes)
        is_own = holders <= most_copies
        is_shared = is_own & (holders > 1)
        weights = np.minimum(1, np.float32(_RARE_TEXTS) / holders, dtype=np.float32)
        weights *= is_own
        own, shared, weight = (_sums(values, starts) for values in (is_own, is_shared, weights))
        least = _LEAST_SHARED / (2 - _LEAST_SHARED)  # of its own pairs, beside a text that has nothing more
        is_candidate = (shared >= _FEWEST_WORDS) & (shared >= least * own)
        is_shared &= np.repeat(is_candidate, sizes)

        self._numbers = np.flatnonzero(is_candidate)
        self._sizes = own[is_candidate]
        self._weights = weight[is_candidate]
        columns = (hashes[is_shared] >> np.uint32(1)).view(np.int32)
        row_starts = np.append(0, np.cumsum(shared[is_candidate].astype(np.int64))).astype(np.int32)
        self._shared = sparse.csr_array((weights[is_shared], columns, row_starts), (len(self._numbers), 2**31 - 1))

    def alike(self) -> tuple[np.ndarray, np.ndarray]:
        """Enough pairs of near copies to link all that were found, as the first of each and the second."""
        count = len(self._numbers)
        if not count:
            return self._numbers, self._numbers
        bands = np.concatenate(map_blocks(self._bands, slices(count, _BLOCK_TEXTS)))
        links = np.zeros((0, 2), np.int64)
        clusters = np.arange(count)
        for band in bands.T:
            # Each text is measured against its neighbour in the bucket, so a full bucket costs no more than others.
            packed = np.sort((band.astype(np.int64) << 31) | np.arange(count))
            order = packed & (2**31 - 1)
            proposed = np.column_stack([order[:-1], order[1:]])[np.diff(packed >> 31) == 0]
            proposed = proposed[clusters[proposed[:, 0]] != clusters[proposed[:, 1]]]
            found = map_blocks(
                self._near_copies_among, [proposed[part] for part in slices(len(proposed), _BLOCK_TEXTS)]
            )
            links = np.concatenate([links, *found])
            clusters = components(count, *links.T)
        return self._numbers[links[:, 0]], self._numbers[links[:, 1]]

    def _bands(self, block: slice) -> np.ndarray:
        from rensa import RMinHash

        starts = self._shared.indptr[block.start : block.stop + 1]
        hashes = _mixed(self._shared.indices[starts[0] : starts[-1]].astype(np.uint64))
        offsets = (starts - starts[0]).astype(np.uint64)
        digests = RMinHash.digest_matrix_from_flat_token_hashes(hashes, offsets, 2 * _BANDS, 0).to_rows()
        values = np.fromiter(chain.from_iterable(digests), np.uint32).reshape(-1, _BANDS, 2)
        return values[..., 0] * np.uint32(0x9E3779B1) + values[..., 1]

    def _near_copies_among(self, proposed: np.ndarray) -> np.ndarray:
        """Two texts are near copies if they share most of their pairs, and differ little or share what is rare."""
        first, second = proposed.T
        common = self._shared[first].minimum(self._shared[second])
        shared = np.diff(common.indptr)
        sizes = self._sizes[first], self._sizes[second]
        shares_most = (shared >= _FEWEST_WORDS) & (2 * shared >= _LEAST_SHARED * (sizes[0] + sizes[1]))
        differs_little = np.maximum(*sizes) - shared <= _SMALL_EDIT
        weight = _sums(common.data, common.indptr)
        shares_rare = 2 * weight >= _LEAST_SHARED * (self._weights[first] + self._weights[second])
        return proposed[shares_most & (differs_little | shares_rare)]


def _counts(hashes: np.ndarray) -> np.ndarray:
    """How often each one occurs. Sorting a sixteenth of the values at a time saves memory."""
    counts = np.empty(len(hashes), np.uint16)
    shares = (hashes >> np.uint32(28)).astype(np.uint8)

    def count(share: int) -> None:
        places = np.flatnonzero(shares == share)
        packed = np.sort((hashes[places].astype(np.int64) << 31) | places)
        runs = np.diff(np.flatnonzero(np.diff(packed >> 31, prepend=-1, append=-1)))
        counts[packed & (2**31 - 1)] = np.repeat(np.minimum(runs, 2**16 - 1), runs)

    map_blocks(count, range(16))
    return counts


def _sums(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Of each run of values, which may be empty."""
    sums = np.zeros(len(starts) - 1, np.float32)
    for block in slices(len(sums), _BLOCK_TEXTS):
        bounds = starts[block.start : block.stop + 1]
        totals = np.append(0, np.cumsum(values[bounds[0] : bounds[-1]], dtype=np.float64))
        sums[block] = np.diff(totals[bounds - bounds[0]])
    return sums
