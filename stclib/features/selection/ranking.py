"""Rank terms with any selector."""

from dataclasses import dataclass

import numpy as np

from stclib.features.selection.classics import classic_scores
from stclib.features.selection.term_strength import Strength, term_strength
from stclib.features.selection.transition_point import first_rounds, transition_scores
from stclib.features.text.index import Index
from stclib.features.weighting.space import fit_space
from stclib.features.weighting.statistics import TermStatistics
from stclib.settings import Settings


@dataclass(frozen=True, eq=False)
class Ranking:
    order: np.ndarray  # the training documents' terms, best first
    scores: np.ndarray  # by term number
    strength: Strength | None = None

    @property
    def notes(self) -> tuple[str, ...]:
        return self.strength.notes if self.strength else ()


def rank_terms(index: Index, stats: TermStatistics, settings: Settings) -> Ranking:
    """Equal scores go to the term in more documents (for `tp-per-text`, the higher `tp`), then by alphabet."""
    strength = None
    ties = stats.df
    match settings.select:
        case "df":
            scores = stats.df.astype(float)
        case "tf":
            scores = np.bincount(index.term_ids, index.tf, stats.terms)
        case "ts":
            strength = term_strength(index, settings.beta)
            scores = strength.scores
        case "tp":
            scores = transition_scores(index, settings.transition)
        case "tp-per-text":
            ties = _comparable(transition_scores(index, settings.transition))
            scores = 1 / first_rounds(index, settings.transition, ties)
        case "weight":
            words_only = settings.replace(subwords=False, meaning=None)
            space = fit_space(index, stats, np.ones(stats.terms, bool), words_only)
            scores = space.embed(index).vectors(words_only).sum(axis=0)
        case name:
            scores = classic_scores(str(name), stats)
    scores = _comparable(scores)
    order = np.lexsort((-ties, -scores))
    return Ranking(order[stats.df[order] > 0], scores, strength)


def _comparable(scores: np.ndarray) -> np.ndarray:
    """Rounded, so that the order of summing cannot break a tie."""
    return np.round(scores, 11) + 0.0  # which turns -0.0 into 0.0
