"""Weights as tables, with every factor: by document, by class and by term."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.catalogue import CUSTOM, SCHEMES, WEIGHTS
from stclib.errors import StclibError
from stclib.features.text.index import Index, Vocabulary
from stclib.features.weighting import local
from stclib.features.weighting.edits import edit_factors
from stclib.features.weighting.factors import Terms, term_weights
from stclib.features.weighting.statistics import inverse, row_lengths, unit_rows
from stclib.formula.names import LOCAL_NAMES
from stclib.formula.tree import Node
from stclib.model.training import TrainingSet
from stclib.settings import Settings, scheme_of, without_position
from stclib.threads import slices

_DOCUMENTS_PER_BATCH = 5_000
_DISTINCTIVE = 3  # a term sets a class apart if it is this many times as common there as in the other documents
_POSITION = {"Ws": "Ws", "U": "U", "P": "position_factor"}
_COUNTS = [name for name in LOCAL_NAMES if name not in ("tf", *_POSITION, *WEIGHTS)]


class WeightTables:
    """Whole words only: with subwords, this is the word block at length 1."""

    def __init__(self, training: TrainingSet, settings: Settings) -> None:
        self._training = training
        self._chosen = settings
        self._settings = training.weighting(settings)
        self._embedded = training.embedded(settings)
        self._kept = np.flatnonzero(training.kept(settings))  # from the space's term numbers to the index's

    @cached_property
    def _factors(self) -> dict[str, np.ndarray]:
        terms = Terms(self._training.stats, self._settings.entropy)
        factors = {name: terms.values(Node(name), self._kept) for name in scheme_of(self._settings).factors}
        if self._settings.scheme == CUSTOM:
            factors["global"] = self._embedded.space.weights
        if self._settings.term_edits:
            factors["edit"] = edit_factors(self._embedded.space.vocabulary, self._settings)
        return factors

    def of_every_document(self) -> Iterator[pd.DataFrame]:
        words = self._embedded.words
        for batch in slices(len(words), _DOCUMENTS_PER_BATCH):
            table = self.of_documents(words.rows(np.arange(batch.start, batch.stop)))
            yield table.assign(document=table["document"] + batch.start)

    def of_documents(self, index: Index, sliders: Settings | None = None) -> pd.DataFrame:
        """A row per (document, term). `raw_weight` is the product of the factors, `weight` it at length 1."""
        settings = self._training.weighting(sliders or self._chosen)
        space = self._embedded.space
        scheme = scheme_of(self._settings)
        words = space.embed(index).words
        raw = self._word_weights(words, settings)
        columns = {
            "document": words.documents() + 1,
            "term": _names(space.vocabulary, words.term_ids),
            "weight": raw.data * inverse(row_lengths(raw))[words.documents()],
            "tf": words.tf,
        }

        def values(tree: Node) -> np.ndarray:
            return local.local_values(tree, words, settings, space.mean_zone_lengths)

        read = set(scheme.local_tree.names)
        if "P" in read:
            read |= {"Ws", "U"}
        columns |= {name: values(Node(name)) for name in _COUNTS if name in read}
        columns["local"] = values(scheme.count_part if scheme.positions else scheme.local_tree)
        columns |= {name: factor[words.term_ids] for name, factor in self._factors.items()}
        columns |= {title: values(Node(name)) for name, title in _POSITION.items() if name in read}
        return pd.DataFrame(columns | {"raw_weight": raw.data})

    def top_weights(self, code: int, limit: int) -> dict[str, float]:
        """A class's first terms, in the order of `of_class`, with their mean weight in its training documents."""
        words, weights = self._class_means(code)
        top = self._ranked(words, weights, np.flatnonzero(weights), limit)
        return dict(zip(words.vocabulary.names(top), weights[top].tolist(), strict=True))

    def top_terms(self, code: int, limit: int) -> pd.DataFrame:
        """`top_weights` as a table: term, weight."""
        top = self.top_weights(code, limit)
        return pd.DataFrame({"term": list(top), "weight": list(top.values())})

    def of_class(self, code: int) -> pd.DataFrame:
        """Every term of a class. tf and the position parts are means over the documents that hold the term."""
        words, weights = self._class_means(code)
        holders = np.bincount(words.term_ids, minlength=len(weights))
        entries = as_shown(self.of_documents(words), self._settings)
        table = entries.drop(columns=["document", "term", "weight", "product"]).groupby(words.term_ids).mean()
        ids = table.index.to_numpy()
        leading = {
            "term": _names(words.vocabulary, ids),
            "weight": weights[ids],
            "n_c": holders[ids],
            "n": self._training.stats.df[self._kept[ids]],
        }
        if self._training.has_several_labels:
            leading["label's factor"] = self._own_factors(code)[ids]
        table = pd.concat([pd.DataFrame(leading, index=ids), table], axis=1)
        return table.loc[self._ranked(words, weights, ids, len(ids))].reset_index(drop=True)

    def _ranked(self, words: Index, weights: np.ndarray, ids: np.ndarray, limit: int) -> np.ndarray:
        """First the terms that set the class apart, then the rest; each heaviest first.

        By weight alone, a scheme that ignores the classes would lead with words such as "its" and "will".
        """
        in_class = np.bincount(words.term_ids, minlength=len(weights))[ids]
        elsewhere = self._training.stats.df[self._kept[ids]] - in_class
        other_documents = len(self._training.index) - len(words)
        is_distinctive = in_class * other_documents >= _DISTINCTIVE * elsewhere * len(words)
        sizes = np.abs(weights[ids])
        if 0 < limit < is_distinctive.sum():  # every frame asks for a few of thousands, so only those are sorted
            least = np.partition(sizes[is_distinctive], -limit)[-limit]
            wanted = is_distinctive & (sizes >= least)
            return ids[wanted][np.argsort(-sizes[wanted], kind="stable")][:limit]
        return ids[np.lexsort((-sizes, ~is_distinctive))][:limit]

    def _class_means(self, code: int) -> tuple[Index, np.ndarray]:
        words = self._training.words_of_class(self._chosen, code)
        vectors = unit_rows(self._word_weights(words, self._settings))
        return words, self._own_factors(code) * vectors.sum(axis=0) / max(1, len(words))

    def _own_factors(self, code: int) -> np.ndarray:
        """With several labels on a text, the label's own global factor over the shared one."""
        training = self._training
        if not training.has_several_labels or code not in training.codes:
            return np.ones(len(self._kept))
        return training.label_factors(self._chosen)[0][:, np.searchsorted(training.codes, code)]

    def _word_weights(self, words: Index, settings: Settings) -> sparse.csr_array:
        space = self._embedded.space
        return space.words.match(words, space.mean_zone_lengths).rows(settings)


def as_shown(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """`of_documents` in the pages' words. The command's `local` column leaves P out; theirs is the whole formula."""
    if scheme_of(settings).positions:
        table = table.assign(local=table["local"] * table["position_factor"])
    return table.rename(columns={"position_factor": "P", "raw_weight": "product"})


def document_weights(training: TrainingSet, settings: Settings, row: Index) -> pd.DataFrame:
    """One document's table by term, heaviest first, with `flat`: the weight with every position weight at 0."""
    tables = WeightTables(training, settings)
    table = tables.of_documents(row).assign(flat=np.nan)
    with suppress(StclibError):  # a formula of one's own may divide by a slider
        table["flat"] = tables.of_documents(row, without_position(settings))["weight"]
    table = table.set_index("term", drop=False)
    return table.sort_values("weight", key=np.abs, ascending=False, kind="stable")


def weightless_words(training: TrainingSet, settings: Settings, row: Index) -> tuple[list[str], list[str]]:
    """One document's words that no training document has, and those that min_df or the selector left out."""
    row = row.within(training.index.vocabulary)
    ids = row.term_ids[~training.kept(settings)[row.term_ids]]
    holders = dict(zip(row.vocabulary.names(ids), training.stats.df[ids], strict=True))
    words = [term for term in holders if " " not in term]  # not word pairs
    return [word for word in words if not holders[word]], [word for word in words if holders[word]]


def term_across_schemes(training: TrainingSet, settings: Settings, term: str) -> pd.DataFrame:
    """A term's mean weight in each class under each scheme: scheme, code, weight. Empty for an unknown term."""
    term_id = training.index.vocabulary.find(Vocabulary.of([term]))[0]
    kept = training.kept(settings)
    if term_id < 0 or not kept[term_id]:
        return pd.DataFrame(columns=["scheme", "code", "weight"])
    holders = training.index.documents()[training.index.term_ids == term_id]
    index = training.index.rows(holders).within(training.index.vocabulary.subset(kept))
    means = training.index.zone_lengths.mean(axis=0)
    sizes = training.stats.class_sizes
    own = index.term_ids == kept[:term_id].sum()
    tables = []
    for scheme in dict.fromkeys([*SCHEMES, settings.scheme]):
        variant = settings.replace(scheme=scheme)
        weights = term_weights(training.stats, variant, training.index.vocabulary, kept)
        vectors = unit_rows(index.matrix(local.local_weights(index, variant, means, weights)))
        totals = np.bincount(training.classes()[holders], vectors.data[own], len(sizes))
        tables.append(pd.DataFrame({"scheme": scheme, "code": training.codes, "weight": totals / sizes}))
    return pd.concat(tables, ignore_index=True)


def _names(vocabulary: Vocabulary, ids: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.Series(vocabulary.terms.take(ids), dtype="str").array
