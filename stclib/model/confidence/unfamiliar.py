"""What a file holds that the training texts did not: its least familiar texts in groups, and any drift."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.data.splitting.copies import is_first_copy, same_terms
from stclib.features.text.indexing import build_index
from stclib.model.model import Model
from stclib.stop_lists import STOP_LISTS

RANKS_ONLY = (
    "Familiarity ranks texts; it does not detect new kinds. Many texts of a new kind look familiar, "
    "and some unfamiliar ones are only oddly worded."
)
NO_GROUP = "(no shared term)"
TAIL = 0.1  # drift shows as too many texts among the least familiar tenth
FEWEST_TEXTS = 20
_LEVEL = 0.01
_LEAST_RISE = 1.5  # of the share in the tail, over the usual one
_GROUPED_SHARE = 0.2  # of a file's texts
_GROUPED_BOUNDS = (10, 2_000)  # on their number
_GROUPS = 8
_SMALLEST_GROUP = 3
_NAMING_TERMS = 3
_ORDINARY = 25  # the file's texts of this familiarity or more show what is usual
_COMPARED_TEXTS = 20_000


@dataclass(frozen=True)
class Drift:
    texts: int
    share: float  # of them in the tail
    usual: float  # of the held-out training documents
    has_drifted: bool

    @property
    def summary(self) -> str:
        if self.texts < FEWEST_TEXTS:
            return f"Too few texts to tell whether the file has drifted: it takes {FEWEST_TEXTS}."
        found = (
            f"{self.share:.0%} of its texts have a familiarity under {100 * TAIL:.0f}, where {self.usual:.0%} is usual"
        )
        if self.has_drifted:
            return (
                f"This file has drifted from the training texts: {found}. "
                "Probabilities and any promised accuracy may not hold for it."
            )
        return f"No clear drift from the training texts: {found}."


def drift_of(model: Model, texts: pd.DataFrame, familiarity: Sequence[float] | np.ndarray) -> Drift:
    """Fisher's test against the held-out training documents, and a rise large enough to matter."""
    from scipy.stats import hypergeom

    percentiles = np.asarray(familiarity, float)
    reference = model.calibration().cosines
    # Copies are no independent evidence, and an empty row is no text.
    counted = (~texts.duplicated() & (texts != "").any(axis=1)).to_numpy() & ~np.isnan(percentiles)
    count = int(counted.sum())
    low = int((percentiles[counted] < 100 * TAIL).sum())
    if count < FEWEST_TEXTS:
        return Drift(texts=count, share=np.nan, usual=np.nan, has_drifted=False)
    usual = int((np.searchsorted(reference, reference) < TAIL * len(reference)).sum())
    chance = hypergeom.sf(low - 1, count + len(reference), low + usual, count)
    share = low / count
    usual_share = usual / len(reference)
    has_drifted = bool(chance < _LEVEL and share >= _LEAST_RISE * usual_share)
    return Drift(texts=count, share=share, usual=usual_share, has_drifted=has_drifted)


def unfamiliar_groups(model: Model, texts: pd.DataFrame, familiarity: np.ndarray) -> pd.Series:
    """The name of the group of each of the least familiar texts, by position; the most telling group first.

    Groups are picked greedily. Each is the texts that share the term most peculiar to those that are left.
    """
    filled = np.flatnonzero((texts != "").any(axis=1).to_numpy() & ~np.isnan(familiarity))
    ranked = filled[np.argsort(familiarity[filled], kind="stable")]
    least = ranked[: int(np.clip(_GROUPED_SHARE * len(ranked), *_GROUPED_BOUNDS))]
    rest = ranked[len(least) :: 1 + len(ranked) // _COMPARED_TEXTS]
    stop_words = (*model.settings.stop_words, *(word for words in STOP_LISTS.values() for word in words))
    options = replace(model.text_options, stop_words=stop_words, word_pairs=False, meaning=None)
    index = build_index(texts.iloc[np.concatenate([least, rest[familiarity[rest] >= _ORDINARY]])], options)
    holds = index.matrix(np.ones(len(index.tf)))
    ordinary = holds[len(least) :]
    holds = holds[: len(least)]
    # A term that no training text holds is rare there, however common in this file.
    seen_rate = (ordinary.sum(axis=0) + 1) / (ordinary.shape[0] + 1)
    rates = np.where(model.space.has_seen(index.vocabulary), seen_rate, 1 / (len(model.calibration().cosines) + 1))
    # Ten copies of a text are no group.
    is_first = is_first_copy(same_terms(index.counts)[: len(least)])
    names = np.full(len(least), NO_GROUP, object)
    numbers = np.full(len(least), _GROUPS)
    for number in range(_GROUPS):
        ungrouped = numbers == _GROUPS
        leading = _peculiar(holds[ungrouped & is_first], rates)[:1]
        if not len(leading):
            break
        members = ungrouped & (holds[:, leading].sum(axis=1) > 0)
        terms = pd.unique(np.append(leading, _peculiar(holds[members & is_first], rates)))[:_NAMING_TERMS]
        names[members] = ", ".join(index.vocabulary.names(terms))
        numbers[members] = number
    return pd.Series(names, least, dtype="str", name="group").iloc[np.argsort(numbers, kind="stable")]


def _peculiar(group: sparse.csr_array, rates: np.ndarray) -> np.ndarray:
    """The terms over twice as common in the group as `rates`, by the texts that hold each × the log of that excess."""
    holding = group.sum(axis=0)
    terms = np.flatnonzero((holding >= _SMALLEST_GROUP) & (holding > 2 * rates * group.shape[0]))
    excess = holding[terms] / (2 * rates[terms] * group.shape[0])
    return terms[np.argsort(-holding[terms] * np.log(excess), kind="stable")]
