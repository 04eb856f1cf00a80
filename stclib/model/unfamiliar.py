"""What a file holds that the training texts did not: its least familiar texts in groups, and any drift."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.corpus.corpus import TEXT_FIELDS
from stclib.model.held_out import copies
from stclib.model.model import Model
from stclib.settings import TextOptions
from stclib.text.indexing import build_index
from stclib.weighting.statistics import with_data

RANKS_ONLY = (
    "Familiarity ranks texts; it does not detect new kinds. Many texts of a new kind look familiar, "
    "and some unfamiliar ones are only oddly worded."
)
NO_GROUP = "(no shared term)"
TAIL = 0.1  # drift shows as too many texts among the least familiar tenth
FEWEST_TEXTS = 20
_LEVEL, _LEAST_RISE = 0.01, 1.5
_LEAST_FAMILIAR, _LISTED = 0.2, (10, 2_000)  # the share of a file that is grouped, and the bounds on their number
_GROUPS, _SMALLEST_GROUP, _NAMING_TERMS = 8, 3, 4
_COMPARED_TEXTS = 20_000


@dataclass(frozen=True)
class Drift:
    texts: int
    share: float  # of them in the tail
    has_drifted: bool

    @property
    def summary(self) -> str:
        if self.texts < FEWEST_TEXTS:
            return f"Too few texts to tell whether the file has drifted: it takes {FEWEST_TEXTS}."
        found = f"{self.share:.0%} of its texts have a familiarity under {100 * TAIL:.0f}, where {TAIL:.0%} is usual"
        if self.has_drifted:
            return (
                f"This file has drifted from the training texts: {found}. "
                "Probabilities and any promised accuracy may not hold for it."
            )
        return f"No clear drift from the training texts: {found}."


def drift_of(model: Model, texts: pd.DataFrame, familiarity: Sequence[float] | np.ndarray) -> Drift:
    """Fisher's test against the held-out training documents, and a rise large enough to matter."""
    from scipy.stats import hypergeom

    percentiles, reference = np.asarray(familiarity, float), model.calibration().cosines
    # Copies are no independent evidence, and an empty row is no text.
    counted = (~texts.duplicated() & (texts != "").any(axis=1)).to_numpy() & ~np.isnan(percentiles)
    count, low = int(counted.sum()), int((percentiles[counted] < 100 * TAIL).sum())
    if count < FEWEST_TEXTS:
        return Drift(count, np.nan, False)
    usual = int((np.searchsorted(reference, reference) < TAIL * len(reference)).sum())
    chance = hypergeom.sf(low - 1, count + len(reference), low + usual, count)
    return Drift(count, low / count, bool(chance < _LEVEL and low / count >= _LEAST_RISE * usual / len(reference)))


def unfamiliar_groups(model: Model, texts: pd.DataFrame, familiarity: np.ndarray) -> pd.Series:
    """The name of the group of each of the least familiar texts, by position; the most telling group first.

    Groups are picked greedily. Each is the texts that share the term most peculiar to those that are left.
    """
    filled = np.flatnonzero((texts != "").any(axis=1).to_numpy() & ~np.isnan(familiarity))
    count = int(np.clip(_LEAST_FAMILIAR * len(filled), *_LISTED))
    ranked = filled[np.argsort(familiarity[filled], kind="stable")]
    least, rest = ranked[:count], ranked[count :: 1 + len(ranked) // _COMPARED_TEXTS]
    options = TextOptions(stop_words=model.settings.stop_words, strip_html=model.settings.strip_html)
    index = build_index(texts.iloc[np.concatenate([least, rest])][list(TEXT_FIELDS)], options)
    holds = with_data(index.matrix(index.tf), np.ones(len(index.tf)))
    is_first = ~pd.Series(copies(index)).duplicated().to_numpy()  # so that one text sent ten times is no group
    names, left, ungrouped = np.full(len(least), NO_GROUP, object), holds[: len(least)], np.ones(len(least), bool)
    order, others = np.full(len(least), _GROUPS), holds[len(least) :]
    for number in range(_GROUPS if len(index.vocabulary) else 0):
        peculiarity = _peculiarity(left[ungrouped & is_first[: len(least)]], others)
        if peculiarity.max() <= 0:
            break
        members = ungrouped & (left[:, [peculiarity.argmax()]].toarray().ravel() > 0)
        telling = _peculiarity(left[members & is_first[: len(least)]], others)
        terms = [peculiarity.argmax(), *np.argsort(-telling, kind="stable")[: min(_NAMING_TERMS, (telling > 0).sum())]]
        names[members] = ", ".join(index.vocabulary.names(pd.unique(np.array(terms))[:_NAMING_TERMS]))
        order[members], ungrouped = number, ungrouped & ~members
    return pd.Series(names, least, dtype="str", name="group").iloc[np.argsort(order, kind="stable")]


def _peculiarity(group: sparse.csr_array, others: sparse.csr_array) -> np.ndarray:
    """For each term, the group's texts that hold it × the log of how much commoner it is there; 0 unless well so."""
    inside, outside = group.sum(axis=0), others.sum(axis=0)
    ratio = np.maximum(inside, 1) / max(1, group.shape[0]) / ((outside + 1) / (others.shape[0] + 1))
    return np.where((inside >= _SMALLEST_GROUP) & (ratio > 2), inside * np.log(ratio / 2), 0)
