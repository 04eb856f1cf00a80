"""The split that the user asks for, applied to a corpus and put into words."""

import numbers
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from stclib.data.cautions import warnings_for
from stclib.data.corpus import Corpus
from stclib.data.splitting.splits import DEFAULT_FOLDS, FORWARD_SHARE, Split, Splitter
from stclib.data.splitting.timeline import start_of_test_period
from stclib.errors import StclibError
from stclib.wording import counted, quoted, where

DEFAULT_TEST_SHARE = 0.4
MAX_FOLDS = 100
_MANY_RELATED = 0.1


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
        timeline = self.splitter.timeline(FORWARD_SHARE if self.options.folds else self.test_share)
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
