"""What the Label page keeps between two key presses, and the rules for the edits that it records."""

import numpy as np

from stclib.data.formats.limits import MAX_CLASSES
from stclib.data.labels import label_key
from stclib.data.named_classes import MAX_NAME_CHARACTERS
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.labelling.doubts import LabelReview
from stclib.labelling.history import FROZEN, CurrentLabels, LabelEdit, RowIds
from stclib.labelling.suggesting import LabelQueue


class LabelSession:
    """For one table, read one way. The queue and the review are kept until the labels have moved on from them."""

    def __init__(self, experiment: Experiment, ids: np.ndarray, read_as: object = None) -> None:
        self.ids = RowIds(ids)
        self.read_as = read_as  # all that the texts depend on
        self.has_separate_labels = experiment.corpus.has_separate_labels
        self.queue: LabelQueue | None = None
        self.review: LabelReview | None = None
        self._indexes = experiment.indexes
        self._cuts = experiment.corpus.cuts
        self._choices: object = None

    def follow(self, experiment: Experiment, choices: object, now: CurrentLabels) -> None:
        """Drops what is out of date. `choices` is all but the labels that the queue and the review depend on."""
        if experiment.corpus.cuts != self._cuts:  # the labels have shown a marker, so the texts are other ones
            self._indexes = experiment.indexes
            self._cuts = experiment.corpus.cuts
            self.queue = self.review = None
        if choices != self._choices:
            self._choices = choices
            self.queue = self.review = None
        experiment.indexes = self._indexes  # new labels make a new experiment, but the texts are the same
        self.has_separate_labels = experiment.corpus.has_separate_labels
        if self.queue and self.queue.is_outdated(now):
            self.queue = None
        if self.review and self.review.is_outdated(now):
            self.review = None

    def freezing(self, experiment: Experiment) -> LabelEdit:
        """The edit that fixes this experiment's test documents for good."""
        return LabelEdit(FROZEN, self.ids.at(experiment.plan.test_rows))


def has_score(experiment: Experiment) -> bool:
    """Whether there is a test document, and there are two classes to train on."""
    corpus = experiment.corpus
    tests = experiment.plan.test_rows
    return len(tests) > 0 and bool(corpus.classes_of(np.setdiff1d(corpus.documents, tests)).sum() > 1)


def class_named(typed: str, classes: list[str]) -> str:
    """The class that the user means: one that is there already, in any case or spacing, or else a new one."""
    name = " ".join(typed.split())
    for known in classes:
        if label_key(known) == label_key(name):
            return known
    if not 0 < len(name) <= MAX_NAME_CHARACTERS:
        raise StclibError(f"A new class needs a name, of at most {MAX_NAME_CHARACTERS} characters.")
    if len(classes) >= MAX_CLASSES:
        raise StclibError(f"There are {MAX_CLASSES:,} classes already, which is the limit. Merge some on Corpus.")
    return name
