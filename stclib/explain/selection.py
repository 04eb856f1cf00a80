"""Selectors' scores as tables."""

import numpy as np
import pandas as pd

from stclib.features.selection.transition_point import idtp, transition_points
from stclib.features.text.index import Index
from stclib.model.training import TrainingSet
from stclib.settings import Settings


def ranked_terms(training: TrainingSet, settings: Settings) -> pd.DataFrame:
    """term, score, documents; best first."""
    ranking = training.ranking(settings)
    order = ranking.order
    terms = training.index.vocabulary.names(order)
    return pd.DataFrame({"term": terms, "score": ranking.scores[order], "documents": training.stats.df[order]})


def overlapping_terms(training: TrainingSet, first: Settings, second: Settings) -> list[pd.DataFrame]:
    """The terms that both keep, that only the first keeps, and that only the second keeps; best first."""
    one, other = training.selected(first), training.selected(second)
    names = training.index.vocabulary.names
    shared = np.isin(one, other)
    groups = one[shared], one[~shared], other[~np.isin(other, one)]
    return [pd.DataFrame({"term": names(ids), "documents": training.stats.df[ids]}) for ids in groups]


def frequency_by_rank(index: Index, number: int, method: str) -> tuple[pd.DataFrame, float]:
    """One document's terms (rank, term, tf, idtp), and its transition point."""
    document = index.rows(np.array([number]))
    terms = document.vocabulary.names(document.term_ids)
    table = pd.DataFrame({"term": terms, "tf": document.tf, "idtp": idtp(document, method)})
    table = table.sort_values("tf", ascending=False, kind="stable", ignore_index=True)
    table.insert(0, "rank", table.index + 1)
    return table, float(transition_points(document, method)[0])
