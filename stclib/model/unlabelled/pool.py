"""What a model can learn from besides its labelled rows: unlabelled rows, and the names of classes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from stclib.data.corpus import LabelClass
from stclib.data.splitting.copies import is_first_copy, same_terms
from stclib.features.meaning.encoding import index_texts
from stclib.features.text.index import Index, stacked, with_one_vocabulary
from stclib.features.weighting.evidence import function_words
from stclib.model.classifiers import Weights
from stclib.settings import TextOptions

MOST_ROWS = 20_000
MOST_ROWS_IN_A_FOLD = 3_000  # of a fold that only calibrates, and is one of several
_MOST_CELLS = 10_000_000  # rows × classes


@dataclass(frozen=True, eq=False)
class Examples:
    """Rows with their classes. The last `guessed` of them have classes that a model guessed."""

    index: Index
    codes: np.ndarray
    weights: Weights = None
    guessed: int = 0

    def extended(self, index: Index, codes: np.ndarray, weight: float) -> "Examples":
        if not len(index):
            return self
        weights = np.ones(len(self.codes)) if self.weights is None else self.weights
        return Examples(
            index=stacked([self.index, index]),
            codes=np.concatenate([self.codes, codes]),
            weights=np.append(weights, np.full(len(codes), weight)),
        )


@dataclass(frozen=True, eq=False)
class Pool:
    index: Index  # in which at least `rows` have been read
    rows: np.ndarray  # the different unlabelled texts, in random order
    class_texts: Index  # a text for each class that the user named
    class_codes: np.ndarray

    @classmethod
    def of(cls, index: Index, rows: np.ndarray, classes: dict[int, LabelClass], options: TextOptions) -> "Pool":
        """`rows` are from `drawn_rows`, and `classes` are the named ones by their codes."""
        unlabelled = index.rows(rows)
        is_useful = is_first_copy(same_terms(unlabelled.counts)) & (np.diff(unlabelled.starts) > 0)
        class_texts = index.rows(rows[:0])
        if classes:
            texts = pd.DataFrame({"title": [each.text for each in classes.values()], "abstract": "", "body": ""})
            index, class_texts = with_one_vocabulary([index, index_texts(texts, options)])
            class_texts = _without_function_words(class_texts, index, options)
        return cls(index, rows[is_useful], class_texts, np.array(list(classes), int))

    def among(self, learnable: np.ndarray, *, most: int, classes: int) -> np.ndarray:
        """The rows to learn from, of those that the split allows."""
        return self.rows[np.isin(self.rows, learnable)][: min(most, _MOST_CELLS // max(1, classes))]

    def without_rows(self) -> "Pool | None":
        return replace(self, rows=self.rows[:0]) if len(self.class_codes) else None

    def with_class_texts(self, labelled: Examples) -> Examples:
        """Each counts as one labelled row, and so for less as the labels grow."""
        codes = self.class_codes
        if labelled.codes.ndim == 2:
            codes = codes[:, None] == np.arange(labelled.codes.shape[1])
        return labelled.extended(self.class_texts, codes, weight=1)


def _without_function_words(class_texts: Index, index: Index, options: TextOptions) -> Index:
    """Or "Science and technology" would take every text with an "and". A name of nothing else keeps its words."""
    words = index.vocabulary
    listed = function_words(words, np.bincount(index.term_ids, minlength=len(words)), options.stem)
    is_content = ~listed.holds(words)[class_texts.term_ids]
    owners = class_texts.documents()
    has_content = np.bincount(owners, is_content, len(class_texts)) > 0
    return class_texts.keeping(np.flatnonzero(is_content | ~has_content[owners]))


def drawn_rows(unlabelled: np.ndarray, table_rows: int) -> np.ndarray:
    """At most `MOST_ROWS` of them, in random order. Each row has a fixed turn, whatever has been labelled."""
    turns = np.random.default_rng(1).permutation(table_rows)
    return unlabelled[np.argsort(turns[unlabelled])][:MOST_ROWS]
