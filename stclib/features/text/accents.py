"""A word typed without its accents stands for the word that was learnt with them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stclib.features.text.index import Index, Vocabulary
from stclib.features.text.zones import MarkedText

_MAY_HAVE_ACCENTS = r"[\x{c0}-\x{52f}\x{1e00}-\x{1fff}]"  # Latin, Greek and Cyrillic
_STROKED = {"ł": "l", "ø": "o", "đ": "d", "\u0131": "i"}  # which Unicode does not take apart


@dataclass(frozen=True, eq=False)
class Accents:
    bare: Vocabulary
    learnt: Vocabulary  # for each of `bare`, in its order

    @classmethod
    def of(cls, words: Vocabulary, masked: Vocabulary) -> "Accents":
        """Only where it is clear which word is meant: training has neither the bare form nor a rival for it."""
        accented = words.terms.filter(words.matches(_MAY_HAVE_ACCENTS))
        stripped = pc.replace_substring_regex(pc.utf8_normalize(accented, "NFD"), r"[\x{300}-\x{36f}]", "")
        for letter, plain in _STROKED.items():
            stripped = pc.replace_substring(stripped, letter, plain)
        bare = Vocabulary(pc.utf8_normalize(stripped, "NFC"))
        is_clear = ~pd.Series(bare.names()).duplicated(keep=False).to_numpy() & ~words.holds(bare) & ~masked.holds(bare)
        return cls(Vocabulary(bare.terms.filter(is_clear)), Vocabulary(accented.filter(is_clear)))

    def restored(self, index: Index) -> Index:
        """A text that has a word in both spellings keeps the learnt one's entry."""
        if not len(self.bare):
            return index
        restored = index.cache.get(self, lambda: self._restored(index))
        return index if restored is None else restored

    def _restored(self, index: Index) -> Index | None:
        """None if no text has a bare word, since an index that its own cache held would be freed late."""
        is_bare = self.bare.holds(index.vocabulary)
        if not is_bare.any() or not is_bare[index.term_ids].any():
            return None
        meant = self.learnt.subset(index.vocabulary.holds(self.bare))
        index = index.within(Vocabulary.union([index.vocabulary, meant]))
        places = self.bare.find(index.vocabulary)[index.term_ids]
        term_ids = np.where(places >= 0, index.vocabulary.find(self.learnt)[places], index.term_ids).astype(np.int32)
        keys = index.documents() * np.int64(len(index.vocabulary)) + term_ids
        is_learnt = self.learnt.holds(index.vocabulary)[index.term_ids]
        is_repeat = places >= 0
        is_repeat[is_repeat] = np.isin(keys[is_repeat], keys[is_learnt])
        return replace(index, term_ids=term_ids).keeping(np.flatnonzero(~is_repeat))

    def restored_text(self, text: MarkedText) -> MarkedText:
        places = self.bare.find(Vocabulary.of([span.term for span in text.spans])).tolist()
        spans = [
            span if place < 0 else replace(span, term=self.learnt.terms[place].as_py())
            for span, place in zip(text.spans, places, strict=True)
        ]
        return replace(text, spans=spans)


NO_ACCENTS = Accents(Vocabulary.of([]), Vocabulary.of([]))
