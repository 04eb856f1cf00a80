"""Dealing rows into every fold: for testing, tuning, calibration, doubts and benchmarks."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy import sparse

from stclib.data.corpus import NO_LABEL, Corpus
from stclib.data.splitting.copies import linked, same_terms
from stclib.data.splitting.timeline import Timeline, start_of_test_period, too_late_to_train

DEFAULT_FOLDS = 5
MANY_DOCUMENTS = 5_000
_OUT_OF_FOLD_FOLDS = 10
_FORWARD_FOLDS = 4
FORWARD_SHARE = 0.5  # of the rows: what folds that look forward test between them
_NEVER_TESTED = -1

Seed = int | tuple[int, int]


class Split(NamedTuple):
    """The positions of the training rows and of the test rows, each in rising order."""

    train: np.ndarray
    test: np.ndarray


class Unlabelled(NamedTuple):
    """Unlabelled rows that a model may learn from, with the group and the time of each."""

    rows: np.ndarray  # their positions in the corpus, whatever subset the splitter deals
    groups: np.ndarray
    times: np.ndarray | None


@dataclass(frozen=True, eq=False)
class Splitter:
    """Deals rows into seeded, stratified splits, or by time. It needs no corpus, so the estimators use it too."""

    codes: np.ndarray  # each row's class, negative for a row in neither part; or rows × separate labels
    groups: np.ndarray | None = None  # rows with the same number stay on one side
    picked: np.ndarray | None = None  # rows that are no random sample: they and their groups are never tested
    times: np.ndarray | None = None  # in seconds, NaN where unknown; with them, every split looks forward
    is_labelled: np.ndarray | None = None  # for separate labels, where an empty row may be either; by default all
    unlabelled: Unlabelled | None = None

    @classmethod
    def of(cls, corpus: Corpus) -> "Splitter":
        """The one place that says which of a corpus's rows must stay together, and which come first."""
        corpus.require_labels()
        rows, times = corpus.pool, corpus.times
        return cls(
            codes=corpus.targets,
            groups=corpus.groups,
            picked=corpus.picked,
            times=times,
            is_labelled=corpus.is_labelled,
            unlabelled=Unlabelled(rows, corpus.groups[rows], _at(times, rows)),
        )

    @classmethod
    def without_labels(cls, corpus: Corpus) -> "Splitter":
        """It has no row to deal, and every row to learn from."""
        rows = corpus.pool
        return cls(codes=np.full(len(corpus.texts), NO_LABEL), unlabelled=Unlabelled(rows, rows, None))

    def subset(self, rows: np.ndarray) -> "Splitter":
        """For these rows alone, numbered from 0. The other labelled rows count as held out from the unlabelled too."""
        is_held_out = self._has_label.copy()
        is_held_out[rows] = False
        return self._taking(rows, held_out=np.flatnonzero(is_held_out))

    def within(self, split: Split) -> "Splitter":
        """For the split's training rows alone, numbered from 0, with the unlabelled rows that they may learn from."""
        return self._taking(split.train, held_out=split.test)

    def learnable(self, split: Split | None = None) -> np.ndarray:
        """The positions in the corpus of the unlabelled rows that a model trained on `split` may learn from.

        None is a copy of a test row or in its group and, if the split looks forward, none is from the test period.
        Without a split, nothing more is held out than `subset` or `within` has held out already.
        """
        unlabelled = self.unlabelled if split is None else self._unlabelled_beside(split)
        return np.zeros(0, int) if unlabelled is None else unlabelled.rows

    def testing_picked_rows(self) -> "Splitter":
        return replace(self, picked=None)

    def testing_every_row(self) -> "Splitter":
        """For judging labels and not a model. Folds that look forward would leave the earlier half unjudged."""
        return replace(self, picked=None, times=None)

    def holdout(self, test_share: float, seed: Seed) -> Split:
        """Each class keeps a group for training and, if it has a second, gives one for testing."""
        if self.times is not None:
            timeline = self.timeline(test_share)
            return self._period(timeline, timeline.cut, 1)
        shuffled = self._shuffled(seed)
        is_test = np.zeros(len(shuffled.sizes), bool)
        for run in shuffled.classes:
            # The rows of this class that a test of none, one, two or more of the run's groups would hold.
            dealt_tests = is_test[run.earlier].sum()
            tested = dealt_tests + np.append(0, np.cumsum(shuffled.sizes[run.groups]))
            total = tested[-1] - dealt_tests + len(run.earlier)
            on_both_sides = np.flatnonzero((tested > 0) & (tested < total))
            if len(on_both_sides):
                nearest = on_both_sides[np.abs(tested[on_both_sides] - test_share * total).argmin()]
                is_test[run.groups.start : run.groups.start + nearest] = True
        return self.testing(shuffled.rows[is_test[shuffled.places]])

    def k_fold(self, folds: int, seed: Seed) -> list[Split]:
        """Fewer than `folds` splits only if there are too few groups. A class with one group is never tested."""
        if self.times is not None:
            return self._periods(folds, seed)
        shuffled = self._shuffled(seed)
        group_folds = np.full(len(shuffled.sizes), _NEVER_TESTED)
        dealt = 0
        for run in shuffled.classes:
            count = run.groups.stop - run.groups.start
            if count > 1 or len(run.earlier):
                turns = (dealt + np.arange(folds)) % folds
                held = (group_folds[run.earlier] == turns[:, None]).sum(axis=1)
                turns = turns[np.argsort(held, kind="stable")]  # the folds that have least of the class go first
                largest_first = run.groups.start + np.argsort(-shuffled.sizes[run.groups], kind="stable")
                group_folds[largest_first] = turns[np.arange(count) % folds]
                dealt += count
        row_folds = group_folds[shuffled.places]
        return [self.testing(shuffled.rows[row_folds == fold]) for fold in range(folds) if fold in group_folds]

    def out_of_fold(
        self, term_counts: sparse.csr_array, *, sample: bool = False, folds: int | None = None
    ) -> list[Split]:
        """The folds that score each training row by a model that has not seen its terms.

        There are by default ten, or five on a large set. A `sample` is as many as test `MANY_DOCUMENTS`.
        With times there are four, over the later half of the rows.
        """
        if self.codes.ndim == 1 and len(np.unique(self.codes)) < 2:
            return []
        groups = same_terms(term_counts)
        if self.groups is not None:
            groups = linked(self.groups, groups)
        if self.times is not None:
            return replace(self, groups=groups).k_fold(_FORWARD_FOLDS, seed=0)
        if folds is None:
            folds = _OUT_OF_FOLD_FOLDS if sample or len(groups) <= MANY_DOCUMENTS else DEFAULT_FOLDS
        splits = replace(self, groups=groups).k_fold(folds, seed=0)
        if sample:
            tested = np.cumsum([len(split.test) for split in splits])
            return splits[: np.searchsorted(tested, MANY_DOCUMENTS) + 1]
        return splits

    def testing(self, rows: np.ndarray) -> Split:
        """The split that tests these rows, given as positions or as a mask, and trains on the others."""
        is_test = np.zeros(len(self.codes), bool)
        is_test[rows] = True
        return Split(np.flatnonzero(self._has_label & ~is_test), np.flatnonzero(self._has_label & is_test))

    def testing_apart(self, rows: np.ndarray) -> Split:
        """As `testing`, without training on the test rows' groups or period, unless a class has nothing else."""
        train, test = self.testing(rows)
        is_kept = ~np.isin(self._groups[train], self._groups[test])
        if self.times is not None:
            is_kept &= ~too_late_to_train(self.times, self._groups, train, test)
        labels = self._label_matrix[train]
        is_lost = np.bincount(labels[is_kept].indices, minlength=labels.shape[1]) == 0
        return Split(train[is_kept | (labels @ is_lost)], test)

    def timeline(self, test_share: float) -> Timeline:
        """Of the labelled rows."""
        assert self.times is not None
        rows = np.flatnonzero(self._has_label)
        return Timeline.of(self.times[rows], self._groups[rows], self._label_matrix[rows], cut=1 - test_share)

    def _periods(self, folds: int, seed: Seed) -> list[Split]:
        """The later half, in equal periods. Another seed moves the start, or a repeat would add nothing."""
        shift = 0 if seed == 0 else np.random.default_rng(seed).uniform(-0.1, 0.1)
        timeline = self.timeline(FORWARD_SHARE + shift)
        splits = [self._period(timeline, *ends) for ends in pairwise(np.linspace(timeline.cut, 1, folds + 1))]
        return [split for split in splits if len(split.train) and len(split.test)]

    def _period(self, timeline: Timeline, start: float, stop: float) -> Split:
        rows = np.flatnonzero(self._has_label)
        is_train, is_test = timeline.split(start, stop)
        return Split(rows[is_train], rows[is_test & self._can_be_tested[rows]])

    def _taking(self, rows: np.ndarray, held_out: np.ndarray) -> "Splitter":
        return Splitter(
            codes=self.codes[rows],
            groups=_at(self.groups, rows),
            picked=_at(self.picked, rows),
            times=_at(self.times, rows),
            is_labelled=_at(self.is_labelled, rows),
            unlabelled=self._unlabelled_beside(Split(rows, held_out)),
        )

    def _unlabelled_beside(self, split: Split) -> Unlabelled | None:
        if self.unlabelled is None or not len(self.unlabelled.rows):
            return None
        rows, groups, times = self.unlabelled
        is_free = ~np.isin(groups, self._groups[split.test])
        if self.times is not None and times is not None:
            start = start_of_test_period(self.times, *split)
            if start < np.inf:
                is_free &= times < start  # which an unknown time is not
        return Unlabelled(rows[is_free], groups[is_free], _at(times, is_free))

    @property
    def _groups(self) -> np.ndarray:
        return np.arange(len(self.codes)) if self.groups is None else self.groups

    @property
    def _has_label(self) -> np.ndarray:
        if self.codes.ndim == 1:
            return self.codes >= 0
        return np.ones(len(self.codes), bool) if self.is_labelled is None else self.is_labelled

    @property
    def _can_be_tested(self) -> np.ndarray:
        if self.picked is None:
            return self._has_label
        return self._has_label & ~np.isin(self._groups, self._groups[self.picked])

    @property
    def _label_matrix(self) -> sparse.csr_array:
        """Rows × classes. Among separate labels, having none of them is one more class."""
        if self.codes.ndim == 2:
            marks = self.codes > 0
            return sparse.csr_array(np.column_stack([marks, self._has_label & ~marks.any(axis=1)]))
        has_label = self._has_label
        entries = np.ones(has_label.sum(), bool), self.codes[has_label], np.append(0, np.cumsum(has_label))
        return sparse.csr_array(entries, shape=(len(self.codes), self.codes.max(initial=0) + 1))

    def _shuffled(self, seed: Seed) -> "_ShuffledGroups":
        rows = np.flatnonzero(self._can_be_tested)
        labels = self._label_matrix[rows]
        _, groups, sizes = np.unique(self._groups[rows], return_inverse=True, return_counts=True)

        # A group under two labels is dealt with the rarer class, which can spare it least.
        by_rarity = np.argsort(np.bincount(labels.indices), kind="stable")
        rarity = np.argsort(by_rarity)
        marked_groups = np.repeat(groups, np.diff(labels.indptr))
        rarest = np.full(len(sizes), len(by_rarity))
        np.minimum.at(rarest, marked_groups, rarity[labels.indices])

        # Separate labels are dealt from the rarest up, each making up for what the rarer ones took of its rows.
        are_separate = self.codes.ndim == 2
        turns = rarest if are_separate else by_rarity[rarest]
        order = np.random.default_rng(seed).permutation(len(sizes))
        order = order[np.argsort(turns[order], kind="stable")]
        places = np.argsort(order)
        runs = []
        for turn, start, count in zip(*np.unique(turns[order], return_index=True, return_counts=True), strict=True):
            own = places[marked_groups[labels.indices == by_rarity[turn]]] if are_separate else places[:0]
            runs.append(_Run(groups=slice(start, start + count), earlier=own[own < start]))
        return _ShuffledGroups(rows=rows, places=places[groups], sizes=sizes[order], classes=runs)


class _Run(NamedTuple):
    """The groups that are dealt with one class."""

    groups: slice
    earlier: np.ndarray  # for each of a separate label's rows that a rarer label has dealt, its group's place


class _ShuffledGroups(NamedTuple):
    """The groups that can be tested, class after class, and in random order within each class."""

    rows: np.ndarray
    places: np.ndarray  # for each of `rows`, its group's place in that order
    sizes: np.ndarray  # of the groups, in that order
    classes: list[_Run]


def _at(values: np.ndarray | None, rows: np.ndarray) -> np.ndarray | None:
    return None if values is None else values[rows]
