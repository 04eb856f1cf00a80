"""The split plan, which deals every fold: for testing, tuning, calibration, doubts and benchmarks.

`SplitOptions` is what the user asks for, `Splitter` deals rows, and `SplitPlan` applies both to a corpus.
`read_split` and `with_draws` read the split that a file brings with it.
"""

import numbers
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.data.copies import linked, same_terms
from stclib.data.corpus import DRAW_COLUMN, NO_LABEL, Corpus, warnings_for
from stclib.data.formats.names import SPLIT_PARTS, key_of
from stclib.data.formats.table import Table
from stclib.data.timeline import Timeline, start_of_test_period, too_late_to_train
from stclib.errors import StclibError
from stclib.wording import counted, quoted, where

DEFAULT_TEST_SHARE = 0.4
DEFAULT_FOLDS = 5
MAX_FOLDS = 100
MANY_DOCUMENTS = 5_000
_OUT_OF_FOLD_FOLDS = 10
_FORWARD_FOLDS = 4
_FORWARD_SHARE = 0.5  # of the rows: what folds that look forward test between them
_MANY_RELATED = 0.1
_NEVER_TESTED = -1
_YES = ("1", "true", "yes", "y")
_NO = ("0", "false", "no", "n")

# The values of DRAW_COLUMN. A label that came with the first file has none.
DRAWN_TO_TRAIN = "random"
DRAWN_TO_TEST = "test"
ADVISED_TEST = "test, changed on advice"
SKIPPED_TEST = "test, skipped"
DRAWN_BY_MODEL = "picked"
DRAWN_BY_SEARCH = "searched"

Seed = int | tuple[int, int]


class Split(NamedTuple):
    """The positions of the training rows and of the test rows, each in rising order."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True)
class SplitOptions:
    """With neither a share nor folds, the corpus's own split is used, or else `DEFAULT_TEST_SHARE`."""

    test_share: float | None = None
    folds: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        share, folds, seed = self.test_share, self.folds, self.seed
        if share is not None and folds is not None:
            raise StclibError("Give a test share or a number of folds, not both.")
        if share is not None and not (isinstance(share, numbers.Real) and 0 < share < 1):
            raise StclibError(f"The test share must lie between 0 and 1, such as 0.4; got {share!r}.")
        if folds is not None and not (isinstance(folds, numbers.Integral) and 2 <= folds <= MAX_FOLDS):
            raise StclibError(f"folds must be a whole number from 2 to {MAX_FOLDS}; got {folds!r}.")
        if not (isinstance(seed, numbers.Integral) and 0 <= seed < 2**32):
            raise StclibError(f"The seed must be a whole number from 0 to {2**32 - 1}; got {seed!r}.")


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
        timeline = self.timeline(_FORWARD_SHARE + shift)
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


@dataclass(frozen=True, eq=False)
class SplitPlan:
    """A corpus divided into training and test documents, and what could make a score on them misleading."""

    corpus: Corpus
    options: SplitOptions = SplitOptions()

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter.of(self.corpus)

    @cached_property
    def holdout(self) -> Split:
        """One training and one test part, under k-fold too. Whatever is tuned sees only the first."""
        corpus = self.corpus
        is_plain = not corpus.near_copies and corpus.group_codes is None and corpus.times is None
        if self._holds_out_given and corpus.frozen and not is_plain:
            split = self.splitter.testing_apart(np.asarray(corpus.is_test))
        elif self._holds_out_given:
            split = self.splitter.testing(np.asarray(corpus.is_test))
        else:
            split = self.splitter.holdout(self.test_share, self.options.seed)
        if not (len(split.train) and len(split.test)):
            raise self._nothing_to_test()
        return split

    @cached_property
    def splits(self) -> list[Split]:
        """What a score is measured on: the folds, or the one `holdout`."""
        folds = self.options.folds
        if folds is None:
            return [self.holdout]
        splits = self.splitter.k_fold(folds, self.options.seed)
        if not splits:
            raise self._nothing_to_test()
        if len(splits) < folds:
            units = "different texts" if self.corpus.group_codes is None else "groups"
            raise StclibError(f"Only {len(splits)} {units} can be tested. Use at most that many folds.")
        return splits

    def tuning_splits(self, repeats: int = 1) -> list[Split]:
        """Repeated five-fold cross-validation within the training part of `holdout`."""
        train = self.holdout.train
        splitter = self.splitter.within(self.holdout).testing_picked_rows()
        splits = []
        for repeat in range(1, repeats + 1):
            for inner in splitter.k_fold(DEFAULT_FOLDS, (self.options.seed, repeat)):
                splits.append(Split(train[inner.train], train[inner.test]))
        if not splits:
            raise StclibError("Cross-validation needs a class with two different training texts. Add documents.")
        return splits

    @property
    def test_rows(self) -> np.ndarray:
        """The test part of `holdout`, even while there are too few labels for a score."""
        try:
            return self.holdout.test
        except StclibError:
            is_test = self.corpus.is_test if self.corpus.has_labels else None
            return np.zeros(0, int) if is_test is None else np.flatnonzero(is_test)

    @property
    def test_share(self) -> float:
        return self.options.test_share or DEFAULT_TEST_SHARE

    @property
    def uses_given_split(self) -> bool:
        return self._holds_out_given and self.options.folds is None

    @property
    def trains_on_all(self) -> bool:
        """Whether the model for use is fitted on the test documents too. A file's own test part is kept out."""
        return not self._holds_out_given or self.corpus.frozen or not self.corpus.has_labels

    @property
    def training_summary(self) -> str:
        if not self.corpus.has_labels:
            return f"the class names and {counted(len(self.corpus), 'unlabelled text')}"
        if self.trains_on_all:
            return f"all {len(self.corpus):,} documents"
        return f"the {counted(len(self.holdout.train), 'training document')} of the corpus's own split"

    @property
    def summary(self) -> str:
        dealt = f"stratified, seed {self.options.seed}"
        if self.corpus.group_codes is not None:
            dealt = f"in whole groups, {dealt}"
        if self.options.folds and self.corpus.times is not None:
            return f"{self.options.folds} periods of the later half, each tested on a model of all before it"
        if self.options.folds:
            return f"{self.options.folds}-fold cross-validation, {dealt}"
        sizes = f"{len(self.holdout.train):,} training and {counted(len(self.holdout.test), 'test document')}"
        if not self.uses_given_split:
            return f"{sizes}, {dealt if self.corpus.times is None else 'the latest'}"
        if self.corpus.frozen:
            return f"{sizes}, frozen, {'from the latest' if self.looks_forward else 'drawn at random'}"
        return f"{sizes}, the corpus's own split"

    @property
    def looks_forward(self) -> bool:
        """Whether the test documents come after the training documents."""
        if self.corpus.times is None:
            return False
        return not self.uses_given_split or start_of_test_period(self.corpus.times, *self.holdout) < np.inf

    @cached_property
    def near_copy_count(self) -> int:
        """The documents that are a near copy of an earlier one, and no exact copy."""
        documents = self.corpus.documents
        return int(self.corpus.text_groups[documents].max() - self.corpus.copies[documents].max())

    @cached_property
    def explanation(self) -> str:
        """How the test documents were chosen, in a sentence."""
        corpus = self.corpus
        if self.uses_given_split and not corpus.frozen:
            return "The test documents are those that the corpus's own split names."
        time = quoted(corpus.columns.time or "")
        if self.uses_given_split:
            chosen = f"from the latest by {time}" if self.looks_forward else "at random"
            chosen = f"The test documents were drawn {chosen} and are now frozen"
        elif corpus.times is not None and self.options.folds:
            chosen = f"The later half by {time} is tested period by period, each on a model of all before it"
        elif corpus.times is not None:
            chosen = f"The test documents are the latest {len(self.holdout.test) / len(corpus):.0%} by {time}"
        elif self.options.folds:
            chosen = f"Every document is tested once, in one of {self.options.folds} random folds"
        else:
            chosen = f"The test documents are a random {self.test_share:.0%} of each class"
        together = []
        if corpus.columns.group:
            together.append(f"rows with the same {quoted(corpus.columns.group)}")
        if self.near_copy_count:
            together.append("near copies")
        return f"{chosen}, with {' and '.join(together)} kept on one side." if together else f"{chosen}."

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What could make a score misleading."""
        found = warnings_for(self.corpus)
        tested = np.concatenate([split.test for split in self.splits])
        if untested := self._classes_missing_from(tested):
            cause = "Too small to test" if self.corpus.group_codes is None else "In too few groups to test"
            if self.uses_given_split:
                cause = "No test documents in the given split"
            elif self.corpus.times is not None:
                cause = "Absent from the test period"
            found.append(f"{cause}, so kept in training and left out of macro-F1: {untested}.")
        if self.uses_given_split:
            train, test = self.holdout
            groups = self.corpus.text_groups
            if untrained := self._classes_missing_from(train):
                found.append(f"No training documents, so never predicted: {untrained}.")
            if repeated := int(np.isin(groups[test], groups[train]).sum()):
                found.append(
                    f"{repeated:,} of the {len(test):,} test texts are also in training, which flatters the score."
                )
            return (*found, *self._given_split_warnings())
        if self.corpus.is_test is not None:
            found.append("The corpus's own split is not used for this score: its training and test rows are pooled.")
        if len(self.corpus.template_classes):
            found.append(
                f"All the texts of {self._names(self.corpus.template_classes)} are near copies of one. They are "
                "tested on each other, so their score holds only for more of the same."
            )
        return (*found, *self._time_warnings())

    def _given_split_warnings(self) -> Iterator[str]:
        corpus = self.corpus
        train, test = self.holdout
        if corpus.frozen:
            if unused := len(corpus) - len(train) - len(test):
                yield (
                    f"The score's model leaves out {counted(unused, 'labelled document')} from a test document's "
                    "group or period. The model for use learns from all."
                )
            return
        is_repeated = np.isin(corpus.text_groups[test], corpus.text_groups[train])
        related = int((np.isin(corpus.groups[test], corpus.groups[train]) & ~is_repeated).sum())
        if related >= _MANY_RELATED * len(test):
            relative = "a near copy" if corpus.group_codes is None else "a near copy or a row of their group"
            yield f"{related:,} of the {len(test):,} test texts have {relative} in training, which flatters the score."

    def _time_warnings(self) -> Iterator[str]:
        corpus = self.corpus
        if corpus.times is None:
            return
        if undated := int(np.isnan(corpus.times[corpus.documents]).sum()):
            column = quoted(corpus.columns.time or "")
            yield f"Never tested, for want of a date in {column}: {counted(undated, 'document')}."
        timeline = self.splitter.timeline(_FORWARD_SHARE if self.options.folds else self.test_share)
        if timeline.is_by_class:
            yield "The latest documents are all of one class, so each class is tested on its own latest instead."
        elif len(late := timeline.late_classes[timeline.late_classes < len(corpus.labels)]):
            yield (
                f"Found only in the test period: {self._names(late)}. Each such class is trained on its own "
                "earliest documents, and tested on its latest."
            )
        unused = 0 if self.options.folds else len(corpus) - sum(map(len, self.holdout))
        if unused:
            yield (
                "Many groups run through the whole period, so some give only their early rows for training and the "
                f"others only their late rows for testing. That leaves {counted(unused, 'document')} out of the score."
            )

    def _names(self, codes: np.ndarray) -> str:
        return quoted(*(self.corpus.labels[code] for code in codes))

    @property
    def _holds_out_given(self) -> bool:
        return self.corpus.is_test is not None and self.options.test_share is None

    def _classes_missing_from(self, rows: np.ndarray) -> str:
        is_missing = ~self.corpus.classes_of(rows) & (self.corpus.class_sizes > 0)
        return quoted(*compress(self.corpus.labels, is_missing))

    def _nothing_to_test(self) -> StclibError:
        if self.corpus.frozen:
            return StclibError(
                f"There are no test documents yet. Label more texts{where('Label')}: some are drawn at random."
            )
        for role in ("time", "group"):
            if column := getattr(self.corpus.columns, role):
                return StclibError(
                    f"There is nothing to test on once the {role} column {quoted(column)} is respected. Add "
                    f"documents, or choose no {role} column" + where("Corpus", f'--{role}-column ""') + "."
                )
        return StclibError(
            "There is nothing to test on: a class needs at least two different texts, or the corpus's own split "
            "needs both training and test rows."
        )


def read_split(table: Table, column: str, is_document: np.ndarray) -> tuple[np.ndarray | None, list[str]]:
    """Which rows the column marks as test documents (None unless both parts have some), and notes."""
    codes, values = pd.factorize(table.frame[column])
    meanings = _split_meanings(column)
    parts = np.full(len(values), "", dtype="U5")
    for code in np.unique(codes[is_document]):
        value = values[code].strip()
        if not value:
            continue
        if key_of(value) not in meanings:
            raise StclibError(
                f"The split column {quoted(column)} holds {quoted(value)} in "
                f"{table.describe_rows(is_document & (codes == code))}, which is neither train, test nor dev. "
                "Correct it, or choose no split column" + where("Corpus", '--split-column ""') + "."
            )
        parts[code] = meanings[key_of(value)]
    is_test, is_dev, is_blank = (is_document & (parts == part)[codes] for part in ("test", "dev", ""))

    if not is_test.any():
        return None, [
            "The given split has no usable test documents, so it is ignored. "
            f"Texts that have no labels can be classified{where('Use', 'stclib predict')}."
        ]
    if is_test.sum() == is_document.sum():
        if table.has_test_file and column == table.split_column:
            raise StclibError(
                "No row of the training file has both a text and a label. Give its columns the same names as the "
                "test file's."
            )
        return None, ["The given split has no usable training documents, so it is ignored."]
    notes = []
    if is_dev.any():
        notes.append(f"The validation set ({counted(int(is_dev.sum()), 'document')}) is used for training.")
    if is_blank.any():
        notes.append(
            f"Documents with nothing in the split column {quoted(column)} are used for training: "
            f"{table.describe_rows(is_blank)}."
        )
    return is_test, notes


def with_draws(corpus: Corpus) -> Corpus:
    """Honours what an export of the Label page says of how each row was drawn, so that its score stays fair."""
    if DRAW_COLUMN not in corpus.extra or not corpus.has_labels:
        return corpus
    draws = corpus.extra[DRAW_COLUMN]

    def drawn_as(*values: str) -> np.ndarray:
        return draws.isin(values).to_numpy()

    picked = drawn_as(DRAWN_BY_MODEL, DRAWN_BY_SEARCH) & corpus.is_labelled
    is_test = drawn_as(DRAWN_TO_TEST, ADVISED_TEST) & corpus.is_labelled
    if not (picked.any() or is_test.any()):
        return corpus
    notes = [f"Rows that the column {quoted(DRAW_COLUMN)} marks as picked or searched are never tested."]
    if corpus.is_test is None:
        notes.append("The test documents are those that it marks as test.")
    else:
        is_test = corpus.is_test & ~picked
    return replace(
        corpus,
        is_test=is_test,
        frozen=corpus.is_test is None,
        picked=picked,
        advised=np.flatnonzero(drawn_as(ADVISED_TEST)),
        skipped_tests=np.flatnonzero(drawn_as(SKIPPED_TEST) & ~corpus.is_labelled),
        notes=(*corpus.notes, " ".join(notes)),
    )


def are_test_rows(table: Table, column: str) -> np.ndarray:
    codes, values = pd.factorize(table.frame[column])
    meanings = _split_meanings(column)
    return np.array([meanings.get(key_of(value)) == "test" for value in values])[codes]


def _split_meanings(column: str) -> dict[str, str]:
    """The part that each value names. Yes and no name one only in a column such as `is_test`."""
    if key_of(column) in ("istest", "test"):
        return SPLIT_PARTS | dict.fromkeys(_YES, "test") | dict.fromkeys(_NO, "train")
    if key_of(column) in ("istrain", "train"):
        return SPLIT_PARTS | dict.fromkeys(_YES, "train") | dict.fromkeys(_NO, "test")
    return SPLIT_PARTS
