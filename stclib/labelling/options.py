"""The classes to offer for one text, each with the words that speak for it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.model.explanation import Explanation
from stclib.model.model import Model

KEYS, LIKELIEST, _WORDS = 9, 5, 4


@dataclass(frozen=True)
class Option:
    label: str
    probability: float | None = None
    words: tuple[str, ...] = ()


def explained(adviser: Model | None, text: pd.Series) -> Explanation | None:
    """None if there is no model yet, or it has nothing to go by."""
    why = adviser and adviser.explain(text["body"], title=text["title"], abstract=text["abstract"])
    return why if why and why.predicted else None


def advised_options(adviser: Model, why: Explanation, classes: list[str]) -> list[Option]:
    """The likeliest first. Classes that the model has not learnt yet follow, so that they too have a key."""
    chances = adviser.probabilities_of(why.scores)
    leads = why.contributions[why.scores.index].to_numpy()
    leads = leads - leads.mean(axis=1, keepdims=True)
    options = []
    for column, label in enumerate(why.scores.index[: KEYS if len(classes) <= KEYS else LIKELIEST]):
        best = np.argsort(-leads[:, column], kind="stable")[:_WORDS]
        options.append(Option(label, chances[label], tuple(why.contributions.index[best[leads[best, column] > 0]])))
    return [*options, *(Option(label) for label in classes if label not in why.scores.index)][:KEYS]


def plain_options(why: Explanation | None, classes: list[str]) -> list[Option]:
    """In alphabetical order and with no hint, so as not to lead the user. Of many classes, the likeliest."""
    likeliest = list(dict.fromkeys([*(why.scores.index if why else ()), *classes]))[:KEYS]
    return [Option(label) for label in classes if label in likeliest]
