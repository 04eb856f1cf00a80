"""Whether a text holds real evidence, and so may get a label.

Any string shares a few pieces with the training words, and an encoder gives a vector for anything. So evidence is
judged by words: function words are none, and what random letters would often achieve is weak.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stclib.features.text.index import Index, Vocabulary
from stclib.features.text.tokeniser import stems, stopped_words
from stclib.features.weighting.statistics import TermStatistics
from stclib.stop_lists import STOP_LISTS

_SHORT_BYTES = 3  # random letters often spell a known word this short
_LONG_WORD = 8  # random letters never share half the pieces of a word this long
_RECOGNISED = 0.16  # one word in six: a Chinese headline may have no more
_TELLING_SHARE = 0.75  # a function word with this share of its use in one class is evidence
_TELLING_DOCUMENTS = 5


@dataclass(frozen=True, eq=False)
class Evidence:
    masked_words: Vocabulary  # seen in training, but left out by `min_df` or a selector
    function_words: Vocabulary
    phrase_words: Vocabulary  # those of training texts that hold nothing else, such as "who are you"

    def found_in(self, index: Index, terms: Vocabulary, pieces: Vocabulary | None, by_meaning: bool) -> np.ndarray:
        """A document needs a known word; or a short one, with some of its words recognised; or to be a phrase.

        Failing those, it needs plausible unseen words: a long one, or most of its content words.
        """
        words = index.vocabulary
        encoded = index.meaning if by_meaning else None
        content = words.is_word & ~self.function_words.holds(words)
        known = terms.holds(words) | self.masked_words.holds(words)
        if encoded:
            known |= encoded.whole_words.holds(words)
        strong = content & known & (pc.binary_length(words.terms).to_numpy() > _SHORT_BYTES)
        found = _counts(index, strong) > 0
        if found.all():
            return found

        doubtful = index.rows(np.flatnonzero(~found))
        unseen = content & ~known & (np.bincount(doubtful.term_ids, minlength=len(words)) > 0)
        plausible = [unseen & encoded.plausible_words.holds(words)] if encoded else []
        if pieces is not None:
            resembles_known = unseen.copy()
            resembles_known[unseen] = _resemble(words.subset(unseen), terms, pieces)
            plausible.append(resembles_known)
        every = _counts(doubtful, words.is_word)
        contents = _counts(doubtful, content)
        implausible = unseen.copy()
        for kind in plausible:
            implausible &= ~kind
        recognised = every - _counts(doubtful, implausible)
        enough = (_counts(doubtful, content & known) > 0) & (recognised >= _RECOGNISED * every)
        enough |= (every > 0) & (_counts(doubtful, self.phrase_words.holds(words)) == every)
        is_long = pc.utf8_length(words.terms).to_numpy() >= _LONG_WORD
        for kind in plausible:
            enough |= (_counts(doubtful, kind & is_long) > 0) | (2 * _counts(doubtful, kind) > contents)
        found[~found] = enough
        return found


def fit_evidence(index: Index, stats: TermStatistics, masked: Vocabulary, stem: str | None) -> Evidence:
    """The function words are the built-in list that fits the training texts, less any that mark one class."""
    words = index.vocabulary
    listed = function_words(words, stats.df, stem)
    is_listed = listed.holds(words)
    is_function = is_listed.copy()
    if stats.classes is not None and is_function.any():
        cells = stats.class_df
        shares = cells.data / stats.class_sizes[cells.row]
        totals = np.bincount(cells.col, shares, stats.terms)
        telling = (shares >= _TELLING_SHARE * totals[cells.col]) & (cells.data >= _TELLING_DOCUMENTS)
        is_function[cells.col[telling]] = False
    phrases = np.flatnonzero(_counts(index, words.is_word & ~is_function) == 0)
    in_phrases = np.bincount(index.rows(phrases).term_ids, minlength=len(words)) > 0
    exempt = words.subset(is_listed & ~is_function)
    return Evidence(masked, listed.subset(~exempt.holds(listed)), words.subset(in_phrases & is_function))


def function_words(words: Vocabulary, df: np.ndarray, stem: str | None) -> Vocabulary:
    """The built-in list that fits texts in which each of `words` has this document frequency."""
    return max(_function_words(stem), key=lambda each: df[each.holds(words)].sum())


@cache
def _function_words(stem: str | None) -> list[Vocabulary]:
    lists = map(stopped_words, STOP_LISTS.values())
    return [Vocabulary.of(sorted(set(stems(words, stem) if stem else words))) for words in lists]


def _counts(index: Index, wanted: np.ndarray) -> np.ndarray:
    """How many of each document's distinct terms are wanted."""
    filled = np.flatnonzero(np.diff(index.starts))
    counts = np.zeros(len(index), np.int32)
    counts[filled] = np.add.reduceat(wanted.take(index.term_ids), index.starts[filled], dtype=np.int32)
    return counts


def _resemble(unseen: Vocabulary, terms: Vocabulary, pieces: Vocabulary) -> np.ndarray:
    """Which words look like misspelt or inflected training words."""
    own, to_pieces = unseen.pieces
    known = pieces.holds(own)
    share = (to_pieces @ known) / np.maximum(1, np.diff(to_pieces.indptr))
    starts_alike = to_pieces @ (known & own.matches("^<...$")) > 0
    letters = pc.utf8_length(unseen.terms).to_numpy()
    found = (share >= 0.5) & (starts_alike | (letters >= _LONG_WORD))
    found |= unseen.matches(r"^\p{Han}") & (share >= 0.3)
    slips = np.flatnonzero(~found & (share >= 0.2) & (letters >= 4) & (letters < 12))
    if len(slips):
        near = terms.subset(terms.is_word & (pc.utf8_length(terms.terms).to_numpy() <= 12))
        hits = pc.is_in(_shortened(unseen.terms.take(slips)), value_set=_shortened(near.terms))
        found[slips] = hits.to_numpy(zero_copy_only=False).reshape(-1, len(slips)).any(axis=0)
    return found


def _shortened(words: pa.Array) -> pa.Array:
    """The words, and each without one letter. Two that are a slip of the keys apart share one of these."""
    return pa.concat_arrays([words, *(pc.utf8_replace_slice(words, place, place + 1, "") for place in range(1, 12))])
