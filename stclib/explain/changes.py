"""What a change of settings did to the test documents, and the words that turned each."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest

import numpy as np
import pandas as pd

from stclib.evaluation.experiment import Experiment
from stclib.evaluation.result import Gain, Result
from stclib.features.text.zones import mark_terms
from stclib.model.explanation import Explanation, explain
from stclib.model.model import Model
from stclib.model.training import TrainingSet
from stclib.settings import Settings

_TURNING_WORDS = 4
_LEAST_SHARE = 0.1  # of the strongest word's push


@dataclass(frozen=True, eq=False)
class Change:
    """Two results on the same test documents. A document is named by its place among them."""

    before: Result
    after: Result

    @cached_property
    def fixed(self) -> np.ndarray:
        return np.flatnonzero(self.after.is_right & ~self.before.is_right)

    @cached_property
    def broken(self) -> np.ndarray:
        return np.flatnonzero(self.before.is_right & ~self.after.is_right)

    @cached_property
    def gain(self) -> Gain:
        return self.after.gain_over(self.before)

    def place_of(self, document: int) -> int:
        return int(np.argmax(self.after.tested == document))

    def examples(self, count: int) -> list[int]:
        """Fixed and broken documents in turn, so that a few show both sides."""
        pairs = zip_longest(self.fixed[:count].tolist(), self.broken[:count].tolist())
        return [place for place in chain.from_iterable(pairs) if place is not None][:count]


def model_for(experiment: Experiment, settings: Settings, document: int) -> Model:
    """The model that was scored on a document or, for a training document, the one that learnt from it."""
    settings = settings.replace(target_accuracy=None)  # as in every score
    if is_tested(experiment, document):
        return experiment.model_that_tested(settings, document)
    return experiment.holdout_model(settings)


def training_behind(experiment: Experiment, settings: Settings, document: int) -> TrainingSet:
    """What `model_for` was fitted on."""
    for number, split in enumerate(experiment.splits):
        if document in split.test:
            return experiment.test_folds(settings)[number].training(settings)
    return experiment.training_set(settings)


def is_tested(experiment: Experiment, document: int) -> bool:
    return any(document in split.test for split in experiment.splits)


def explain_row(experiment: Experiment, settings: Settings, document: int) -> Explanation:
    """The scores that `model_for` gives one of the corpus's documents, by word. It leaves the decision out."""
    model = model_for(experiment, settings, document)
    text = mark_terms(experiment.corpus.texts.iloc[[document]], model.text_options)
    embedded = model.space.embed(experiment.index(settings).rows(np.array([document])))
    return explain(model, text, embedded, predicted="", confidence=np.nan, reason="")


@dataclass(frozen=True, eq=False)
class Turn:
    """Why one document's label changed."""

    place: int
    why: Explanation  # under the new settings
    pushes: pd.Series  # by term: how much further it now leans to the new label. The largest first

    @property
    def words(self) -> pd.Series:
        """The few terms that did most."""
        pushes = self.pushes[self.pushes > 0]
        return pushes[pushes >= _LEAST_SHARE * pushes.max()].head(_TURNING_WORDS)


def turns(experiment: Experiment, change: Change, places: list[int]) -> list[Turn]:
    """The pushes of a document's terms add up to the change in its lead, less what the intercepts did.

    Two classifiers score on different scales, so then each lead is taken as a share of all that its words say.
    """
    before, after = change.before, change.after
    explained = {}
    for place in sorted(places):  # which is fold by fold, so that no model is fitted twice
        document = int(after.tested[place])
        explained[place] = [explain_row(experiment, result.settings, document) for result in (before, after)]
    found = []
    for place in places:
        old, new = explained[place]
        direction = _direction(change, place, new)
        leads = [why.contributions @ direction.reindex(why.contributions.columns, fill_value=0.0) for why in (old, new)]
        if before.settings.classifier != after.settings.classifier:
            leads = [lead / (lead.abs().sum() or 1) for lead in leads]
        pushes = leads[1].sub(leads[0], fill_value=0.0).sort_values(ascending=False, kind="stable")
        found.append(Turn(place=place, why=new, pushes=pushes))
    return found


def _direction(change: Change, place: int, why: Explanation) -> pd.Series:
    """By class: 1 for one that the document gained, and -1 for one that it lost."""
    labels = change.after.labels
    old, new = change.before.predicted[place], change.after.predicted[place]
    if change.after.has_several_labels:
        return pd.Series(1.0 * (new > 0) - (old > 0), labels)
    codes = np.arange(len(labels))
    direction = pd.Series(1.0 * (codes == new) - (codes == old), labels)
    if min(old, new) < 0:  # with no label on one side, the class is set against its nearest rival
        rival = next(label for label in why.scores.index if not direction[label])
        direction[rival] = -direction.sum()
    return direction
