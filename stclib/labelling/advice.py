"""A model of the labels so far, and what it advises: for many indexed rows, or for the one text on screen."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.data.label_sets import shown_sets
from stclib.evaluation.experiment import Experiment
from stclib.features.text.index import Index
from stclib.model.explanation import Explanation
from stclib.model.model import Model, fit_model
from stclib.model.prediction import Guesses, guess
from stclib.settings import Settings
from stclib.threads import slices

KEYS = 9  # the digits that choose a class
LIKELIEST = 5  # classes on offer, when there are more than keys
_TELLING_WORDS = 4
_BLOCK_TEXTS = 20_000


def fit_adviser(experiment: Experiment, rows: np.ndarray, settings: Settings) -> Model | None:
    """A model of these labelled rows and the named classes; None while they are too few to learn from."""
    corpus = experiment.corpus
    classes = {*np.flatnonzero(corpus.classes_of(rows)).tolist(), *corpus.named_classes}
    if len(classes) < 2:
        return None
    learner = experiment.learner_of(rows, settings)
    if learner.training(settings).stats.df.max(initial=0) < settings.min_df:
        return None
    settings = settings.replace(min_confidence=0, target_accuracy=None)  # an unsure guess is just what is wanted
    return fit_model(learner, corpus.labels, settings)


def advice_on(adviser: Model | None, index: Index, rows: np.ndarray) -> pd.DataFrame:
    """`advice_from` for these rows of the index, a block at a time, so that memory does not grow with them."""
    if adviser is None or not len(rows):
        return pd.DataFrame({"suggested": "", "probability": np.nan, "margin": np.nan}, index=rows)
    parts = []
    for block in slices(len(rows), _BLOCK_TEXTS):
        documents = adviser.space.embed(index.rows(rows[block])).weighted(adviser.settings)
        guesses = guess(adviser.linear, documents, adviser.calibration().probabilities)
        parts.append(advice_from(guesses, adviser.labels))
    return pd.concat(parts).set_axis(pd.Index(rows))


def advice_from(guesses: Guesses, labels: tuple[str, ...]) -> pd.DataFrame:
    """Each text's likeliest answer ("" without evidence), its probability, and its margin over the next."""
    if guesses.best.ndim == 2:
        suggested = pd.array(shown_sets(labels, guesses.best), dtype="str")
    else:
        suggested = pd.array([*labels, ""], dtype="str").take(guesses.best)
    margin = np.abs(guesses.probability - guesses.runner_up_probability)
    return pd.DataFrame({"suggested": suggested, "probability": guesses.probability, "margin": margin})


@dataclass(frozen=True)
class Option:
    """A class to offer for one text, with the words that speak for it."""

    label: str
    probability: float | None = None
    words: tuple[str, ...] = ()
    applies: bool = False  # with several labels on a text: the model would give this one


def explained(adviser: Model | None, text: pd.Series) -> Explanation | None:
    """None if there is no model yet, or it has nothing to go by."""
    if adviser is None:
        return None
    why = adviser.explain(text["body"], title=text["title"], abstract=text["abstract"])
    return why if why.predicted else None


def advised_options(adviser: Model, why: Explanation, classes: list[str]) -> list[Option]:
    """The likeliest first. Classes that the model has not learnt yet follow, so that they too have a key."""
    probabilities = adviser.probabilities_of(why.scores)
    contributions = why.contributions[why.scores.index]
    leads = contributions  # of each word for each class
    offered = KEYS
    if not adviser.has_several_labels:
        leads = contributions.sub(contributions.mean(axis=1), axis=0)
        offered = KEYS if len(classes) <= KEYS else LIKELIEST
    options = []
    for label in why.scores.index[:offered]:
        best = leads[label].nlargest(_TELLING_WORDS)
        probability = probabilities[label] if adviser.calibration().is_checked else None
        options.append(Option(label, probability, tuple(best.index[best > 0]), applies=label in why.labels))
    options += [Option(label) for label in classes if label not in why.scores.index]
    return options[:KEYS]


def plain_options(why: Explanation | None, classes: list[str]) -> list[Option]:
    """In alphabetical order and with no hint, so as not to lead the user. Of many classes, the likeliest."""
    ranked = list(why.scores.index) if why else []
    likeliest = list(dict.fromkeys(ranked + classes))[:KEYS]
    return [Option(label) for label in classes if label in likeliest]
