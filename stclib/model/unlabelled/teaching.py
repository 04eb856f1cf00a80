"""Unlabelled rows become training rows, with the labels that a teacher guesses for them.

The teacher has fixed settings. So the guesses stand still while a slider moves, and compared methods learn from the
same rows.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from stclib.catalogue import CUSTOM
from stclib.features.meaning.progress import report
from stclib.features.text.index import Index, stacked
from stclib.model.classifiers import centroid
from stclib.model.training import TrainingSet
from stclib.model.unlabelled.guessing import guess_classes, guess_label_sets, guess_weight
from stclib.model.unlabelled.neighbours import are_off_topic, neighbour_links
from stclib.model.unlabelled.pool import Examples
from stclib.settings import Settings

_FEWEST_ROWS = 20  # fewer have no neighbourhoods to learn from
_FEWEST_LABELS = 20  # fewer are no sample of what the texts are about
_STRAY_SHARE = 0.05  # of the unlabelled rows: so few off the topic do no harm
_TRIAL_FOLDS = 5
_STANDARD_ERRORS = 0.5  # by which guessing must do harm to be given up
_WORKING = "Learning from the unlabelled rows"
_LINKING_SHARE = 0.3  # of that work


def taught(known: Examples, unlabelled: Index, settings: Settings, *, given: int, with_trial: bool) -> Examples:
    """The known rows, and then the unlabelled ones of whose class the teacher is surest.

    The first `given` known rows have given labels. In a trial, guessing is first tried on those, and given up if it
    misleads.
    """
    teacher = TrainingSet(known.index, known.codes, weights=known.weights)
    if len(unlabelled) < _FEWEST_ROWS or len(teacher.codes) < 2 or not len(known.index.tf):
        return known
    fixed = Settings(
        subwords=True,
        classifier="centroid" if settings.classifier == "centroid" else "blend",
        meaning=settings.meaning,
        term_edits=settings.term_edits,
    )
    if teacher.has_several_labels:
        labels = guess_label_sets(teacher.classes(), _scores(teacher, unlabelled, fixed))
        sure = np.flatnonzero(labels.any(axis=1))
        guesses = teacher.as_given(labels[sure]) > 0
    else:
        guesser = _Guesser(teacher, unlabelled, fixed, given)
        on_topic = guesser.rows_on_topic()
        if len(on_topic) < _FEWEST_ROWS:
            return known
        if len(on_topic) < len(unlabelled):
            unlabelled = unlabelled.rows(on_topic)
            guesser = _Guesser(teacher, unlabelled, fixed, given)
        classes = guesser.classes_of_unlabelled(with_trial=with_trial)
        sure = np.flatnonzero(classes >= 0)
        guesses = teacher.codes[classes[sure]]
    return replace(known.extended(unlabelled.rows(sure), guesses, guess_weight(given)), guessed=len(sure))


class _Guesser:
    """For the known rows, followed by the unlabelled ones. In any `classes`, -1 stands for a row that has none."""

    def __init__(self, known: TrainingSet, unlabelled: Index, settings: Settings, given: int) -> None:
        report(_WORKING, 0)
        self._given = given
        self._index = stacked([known.index, unlabelled])
        self._classes = np.append(known.classes(), np.full(len(unlabelled), -1))
        self._is_unlabelled = self._classes < 0
        self._settings = settings
        self._quick = settings.replace(classifier="centroid")
        label_free = settings.replace(scheme=CUSTOM, local_formula="log10(1 + tf) * P", global_formula="idf")
        embedded = TrainingSet(self._index, None).embedded(label_free, with_evidence=False)
        self._vectors = embedded.compact_vectors(label_free)
        self._links = neighbour_links(self._vectors, lambda done: report(_WORKING, _LINKING_SHARE * done))

    def rows_on_topic(self) -> np.ndarray:
        """Numbered among the unlabelled rows."""
        if self._given >= _FEWEST_LABELS:
            is_off_topic = are_off_topic(self._links, self._classes)[self._is_unlabelled]
            if is_off_topic.mean() > _STRAY_SHARE:
                return np.flatnonzero(~is_off_topic)
        return np.arange(self._is_unlabelled.sum())

    def classes_of_unlabelled(self, *, with_trial: bool) -> np.ndarray:
        classes = self._classes
        if not (with_trial and self._misleads()):
            classes = self._guesses(classes, self._first_scores(classes, self._settings))
        report(_WORKING, 1)
        return classes[self._is_unlabelled]

    def _first_scores(self, classes: np.ndarray, settings: Settings) -> np.ndarray:
        """Every row's scores by a model of the known rows alone."""
        known = np.flatnonzero(classes >= 0)
        if np.bincount(classes[known]).max() > 1:
            return _scores(TrainingSet(self._index.rows(known), classes[known]), self._index, settings)
        # One text a class shows nothing of which words tell classes apart.
        weights = (classes >= 0).astype(float)
        return centroid(self._vectors, np.maximum(classes, 0), weights).scores(self._vectors)

    def _guesses(self, classes: np.ndarray, first_scores: np.ndarray) -> np.ndarray:
        """`classes` with the surest guesses filled in."""

        def scores_with(guesses: np.ndarray) -> np.ndarray:
            return _scores(self._student(classes, guesses), self._index, self._quick)

        return guess_classes(classes, first_scores, self._links, given=self._given, scores_with=scores_with)

    def _student(self, classes: np.ndarray, guesses: np.ndarray) -> TrainingSet:
        used = np.flatnonzero(guesses >= 0)
        weights = np.where(classes[used] >= 0, 1, guess_weight(self._given))
        return TrainingSet(self._index.rows(used), guesses[used], weights=weights)

    def _misleads(self) -> bool:
        """Whether guessing does harm to the given labels, when they are hidden in turn.

        That happens where texts cluster by something else than their class, such as bug reports by project.
        """
        classes = self._classes
        # Each class keeps a known row, its last, so that no fold lacks a class.
        rows = np.flatnonzero(pd.Series(classes).duplicated(keep="last").to_numpy()[: self._given])
        rows = rows[np.argsort(classes[rows], kind="stable")]
        before, after = classes.copy(), classes.copy()
        for fold in range(min(_TRIAL_FOLDS, len(rows))):
            hidden = rows[fold::_TRIAL_FOLDS]
            known = classes.copy()
            known[hidden] = -1
            scores = self._first_scores(known, self._quick)
            before[hidden] = scores[hidden].argmax(axis=1)
            guesses = self._guesses(known, scores)
            guesses[hidden] = -1
            after[hidden] = _scores(self._student(known, guesses), self._index.rows(hidden), self._quick).argmax(axis=1)
            report(_WORKING, _LINKING_SHARE + (1 - _LINKING_SHARE) * (fold + 1) / (_TRIAL_FOLDS + 1))
        return _is_worse(classes[rows], before=before[rows], after=after[rows])


def _is_worse(true: np.ndarray, *, before: np.ndarray, after: np.ndarray) -> bool:
    """More is broken than mended, and macro-F1 falls: a large class may lose a few texts for a small one's sake."""
    from sklearn.metrics import f1_score

    mended = np.sum((after == true) & (before != true))
    broken = np.sum((after != true) & (before == true))
    if broken - mended <= _STANDARD_ERRORS * (broken + mended) ** 0.5:
        return False
    return bool(f1_score(true, after, average="macro") < f1_score(true, before, average="macro"))


def _scores(training: TrainingSet, index: Index, settings: Settings) -> np.ndarray:
    vectors = training.embedded(settings).space.embed(index).compact_vectors(settings)
    return training.classifier(settings).scores(vectors)
