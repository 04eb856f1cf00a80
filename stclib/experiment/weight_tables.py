"""Weights as tables, with every factor: by document, by class and by term."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
import pandas as pd

from stclib.catalogue import SCHEMES, WEIGHTS
from stclib.model.training import TrainingSet
from stclib.settings import Settings, scheme_of
from stclib.text.index import Index
from stclib.text.vocabulary import Vocabulary
from stclib.threads import slices
from stclib.weighting import local
from stclib.weighting.factors import global_weights, named_factors
from stclib.weighting.space import Embedded
from stclib.weighting.statistics import inverse, row_lengths, unit_rows

_DOCUMENTS_PER_BATCH = 5_000


class WeightTables:
    """Whole words only: with subwords, this is the word block at length 1."""

    def __init__(self, training: TrainingSet, settings: Settings) -> None:
        self._training, self._settings = training, settings
        self._embedded = training.embedded(settings)
        self._kept = np.flatnonzero(training.kept(settings))  # from the space's term numbers to the index's

    @cached_property
    def _factors(self) -> dict[str, np.ndarray]:
        factors = named_factors(self._training.stats, self._settings)
        return {name: values[self._kept] for name, values in factors.items()}

    def of_every_document(self) -> Iterator[pd.DataFrame]:
        words = self._embedded.words
        for batch in slices(len(words), _DOCUMENTS_PER_BATCH):
            table = self.of_documents(words.rows(np.arange(batch.start, batch.stop)))
            yield table.assign(document=table["document"] + batch.start)

    def of_documents(self, index: Index, sliders: Settings | None = None) -> pd.DataFrame:
        """A row per (document, term). `raw_weight` is the product of the factors, `weight` it at length 1."""
        settings, space, scheme = (sliders or self._settings, self._embedded.space, scheme_of(self._settings))
        words = index.within(space.vocabulary)
        raw = Embedded(space, words, None, None).word_weights(settings)
        columns = {
            "document": words.documents() + 1,
            "term": _names(space.vocabulary, words.term_ids),
            "weight": raw.data * inverse(row_lengths(raw))[words.documents()],
            "tf": words.tf,
        }
        if scheme.local == "saturated":
            columns["x"] = local.weighted_counts(words, settings, space.mean_zone_lengths)
        columns["local"] = local.count_weights(words, settings, space.mean_zone_lengths)
        columns |= {name: values[words.term_ids] for name, values in self._factors.items()}
        if scheme.positions:
            columns["Ws"], columns["U"] = local.zone_sums(settings)[words.zones], words.evenness
            columns["position_factor"] = local.position_factor(words, settings)
        return pd.DataFrame(columns | {"raw_weight": raw.data})

    def top_terms(self, code: int, limit: int) -> pd.DataFrame:
        """The terms of highest mean weight in a class's training documents."""
        weights = self._class_means(code)[1]
        found = np.flatnonzero(weights > 0)
        if len(found) > limit:
            found = found[weights[found] >= np.partition(weights[found], -limit)[-limit]]
        top = found[np.argsort(-weights[found], kind="stable")[:limit]]
        return pd.DataFrame({"term": self._embedded.space.vocabulary.names(top), "weight": weights[top]})

    def of_class(self, code: int) -> pd.DataFrame:
        """Every term of a class. tf and the position parts are means over the documents that hold the term."""
        words, weights = self._class_means(code)
        holders = np.bincount(words.term_ids, minlength=len(weights))
        entries = self.of_documents(words).drop(columns=["document", "term", "weight", "raw_weight"])
        table = entries.groupby(words.term_ids).mean().rename(columns={"position_factor": "P"})
        ids = table.index.to_numpy()
        leading = {
            "term": _names(words.vocabulary, ids),
            "weight": weights[ids],
            "n_c": holders[ids],
            "n": self._training.stats.df[self._kept[ids]],
        }
        table = pd.concat([pd.DataFrame(leading, index=ids), table], axis=1)
        return table.sort_values("weight", ascending=False, kind="stable", ignore_index=True)

    def _class_means(self, code: int) -> tuple[Index, np.ndarray]:
        members = np.flatnonzero(self._training.codes[self._training.classes()] == code)
        words = self._embedded.words.rows(members)
        vectors = unit_rows(Embedded(self._embedded.space, words, None, None).word_weights(self._settings))
        return words, vectors.sum(axis=0) / max(1, len(members))


def document_weights(training: TrainingSet, settings: Settings, index: Index, document: int) -> pd.DataFrame:
    """One document's table by term, heaviest first, with `flat`: the weight with every position weight at 0."""
    row, tables = index.rows(np.array([document])), WeightTables(training, settings)
    flat = tables.of_documents(row, settings.replace(**dict.fromkeys(WEIGHTS, 0)))["weight"]
    table = tables.of_documents(row).assign(flat=flat).set_index("term", drop=False)
    return table.sort_values("weight", ascending=False, kind="stable")


def term_across_schemes(training: TrainingSet, settings: Settings, term: str) -> pd.DataFrame:
    """A term's mean weight in each class under each scheme: scheme, code, weight. Empty for an unknown term."""
    term_id = training.index.vocabulary.find(Vocabulary.of([term]))[0]
    kept = training.kept(settings)
    if term_id < 0 or not kept[term_id]:
        return pd.DataFrame(columns=["scheme", "code", "weight"])
    holders = training.index.documents()[training.index.term_ids == term_id]
    index, means, sizes = (
        training.index.rows(holders),
        training.index.zone_lengths.mean(axis=0),
        training.stats.class_sizes,
    )
    tables = []
    for scheme in SCHEMES:
        variant = settings.replace(scheme=scheme)
        weights = (global_weights(training.stats, variant) * kept)[index.term_ids]
        vectors = unit_rows(index.matrix(weights * local.local_weights(index, variant, means)))
        totals = np.bincount(training.classes()[holders], vectors.data[index.term_ids == term_id], len(sizes))
        tables.append(pd.DataFrame({"scheme": scheme, "code": training.codes, "weight": totals / sizes}))
    return pd.concat(tables, ignore_index=True)


def _names(vocabulary: Vocabulary, ids: np.ndarray) -> pd.api.extensions.ExtensionArray:
    return pd.Series(vocabulary.terms.take(ids), dtype="str").array
