"""A corpus with its split: index once, then evaluate any settings."""

import numbers
from dataclasses import replace
from functools import cached_property

import numpy as np

from stclib.cache import Cache
from stclib.corpus.corpus import Corpus
from stclib.corpus.health import warnings_for
from stclib.errors import StclibError
from stclib.experiment.folds import MAJORITY, Fold, Folds, Progress
from stclib.experiment.result import Result
from stclib.experiment.splits import Split, holdout, k_fold
from stclib.model.model import Model, fit_model
from stclib.model.training import TrainingSet
from stclib.settings import Settings, effective, text_options
from stclib.text.index import Index
from stclib.text.indexing import build_index
from stclib.wording import quoted

DEFAULT_TEST_SHARE = 0.4
MAX_FOLDS = 100
CV_FOLDS = 5


class Experiment:
    """The corpus's own split is used unless `test_share` or `folds` is given; with neither, 60/40."""

    def __init__(
        self, corpus: Corpus, *, test_share: float | None = None, folds: int | None = None, seed: int = 0
    ) -> None:
        if not isinstance(corpus, Corpus):
            raise StclibError(f"Experiment takes what stclib.read_corpus returns, not a {type(corpus).__name__}.")
        _check_options(test_share, folds, seed)
        self.corpus, self.test_share, self.folds, self.seed = corpus, test_share, folds, seed
        self._indexes: Cache[Index] = Cache(2)
        self._test_folds: Cache[Folds] = Cache(1)
        self._training_folds: Cache[Folds] = Cache(2)
        self._training_sets: Cache[TrainingSet] = Cache(2)
        self._results: Cache[Result] = Cache(12)
        self._models: Cache[Model] = Cache(2)

    def evaluate(self, settings: Settings | None = None, *, progress: Progress | None = None) -> Result:
        """Fit on the training documents and score the test documents. K-fold pools its folds."""
        settings = _or_defaults(settings)

        def run() -> Result:
            folds, predictions = self.test_folds(settings), []
            for number in range(len(folds)):
                predictions.append(folds[number].predict(settings))
                if progress:
                    progress((number + 1) / len(folds))
            notes = self.notes + folds[len(folds) - 1].training.notes(settings)
            return self.result(settings, self.splits, predictions, notes)

        result = self._results.get(effective(settings), run)
        return result if result.settings == settings else replace(result, settings=settings)

    def train(self, settings: Settings | None = None) -> Model:
        """A model for use, fitted on every document that the corpus itself does not mark as test."""
        settings = _or_defaults(settings)

        def fit() -> Model:
            self.corpus.required_codes()
            training = self.training_set(settings) if self._holds_out_given else self.whole_set(settings)
            return replace(fit_model(training, self.corpus.labels, settings), reading=self.corpus.reading)

        return self._models.get(settings, fit)

    @property
    def training_summary(self) -> str:
        """What `train` fits on."""
        if self._holds_out_given:
            return f"the {len(self.holdout.train):,} training documents of the corpus's own split"
        return f"all {len(self.corpus):,} documents"

    @property
    def _holds_out_given(self) -> bool:
        return self.corpus.is_test is not None and self.test_share is None

    @property
    def uses_given_split(self) -> bool:
        return self._holds_out_given and self.folds is None

    @cached_property
    def holdout(self) -> Split:
        """One training and one test part, under k-fold too. Whatever is tuned sees only the first."""
        codes = self.corpus.required_codes()
        if self._holds_out_given:
            return _checked([Split.of(np.asarray(self.corpus.is_test))])[0]
        return _checked([holdout(codes, self.corpus.text_groups, self.test_share or DEFAULT_TEST_SHARE, self.seed)])[0]

    @cached_property
    def splits(self) -> list[Split]:
        if self.folds is None:
            return [self.holdout]
        splits = _checked(k_fold(self.corpus.required_codes(), self.corpus.text_groups, self.folds, self.seed))
        if len(splits) < self.folds:
            raise StclibError(f"Only {len(splits)} different texts can be tested. Use at most that many folds.")
        return splits

    @property
    def split_summary(self) -> str:
        if self.folds:
            return f"{self.folds}-fold cross-validation, stratified, seed {self.seed}"
        sizes = f"{len(self.holdout.train):,} training and {len(self.holdout.test):,} test documents"
        return f"{sizes}, " + ("the corpus's own split" if self.uses_given_split else f"stratified, seed {self.seed}")

    @cached_property
    def notes(self) -> tuple[str, ...]:
        return (*self.corpus.notes, *self.warnings)

    @cached_property
    def warnings(self) -> tuple[str, ...]:
        """What could make a score misleading."""
        found = list(warnings_for(self.corpus))
        codes, groups = self.corpus.required_codes(), self.corpus.text_groups
        tested = np.concatenate([codes[split.test] for split in self.splits])
        if untested := self._classes_missing_from(tested):
            cause = "No test documents in the given split" if self.uses_given_split else "Too small to test"
            found.append(f"{cause}, so kept in training and left out of macro-F1: {untested}.")
        if self.corpus.is_test is not None and not self.uses_given_split:
            found.append("The corpus's own split is not used for this score: its training and test rows are pooled.")
        if self.uses_given_split:
            train, test = self.holdout
            if untrained := self._classes_missing_from(codes[train]):
                found.append(f"No training documents, so never predicted: {untrained}.")
            if repeated := int(np.isin(groups[test], groups[train]).sum()):
                found.append(
                    f"{repeated:,} of the {len(test):,} test texts are also in training, which flatters the score."
                )
        return tuple(found)

    def index(self, settings: Settings) -> Index:
        options = text_options(settings)
        return self._indexes.get(options, lambda: build_index(self.corpus.texts, options))

    def whole_set(self, settings: Settings) -> TrainingSet:
        key = ("whole", text_options(settings))
        return self._training_sets.get(key, lambda: TrainingSet(self.index(settings), self.corpus.codes))

    def training_set(self, settings: Settings) -> TrainingSet:
        """The training part of `holdout`; with no labels there is no split, so every document."""
        if self.corpus.codes is None:
            return self.whole_set(settings)
        if self.folds is None:
            return self.test_folds(settings)[0].training
        return self._training_sets.get(("part", text_options(settings)), lambda: self.holdout_fold(settings).training)

    def holdout_fold(self, settings: Settings) -> Fold:
        if self.folds is None:
            return self.test_folds(settings)[0]
        return Fold(self.index(settings), self.corpus.required_codes(), self.holdout)

    def test_folds(self, settings: Settings) -> Folds:
        codes = self.corpus.required_codes()
        return self._test_folds.get(text_options(settings), lambda: Folds(self.index(settings), codes, self.splits))

    def training_folds(self, settings: Settings, repeats: int = 1) -> Folds:
        """Repeated five-fold cross-validation within the training part."""

        def make() -> Folds:
            codes, train = self.corpus.required_codes(), self.holdout.train
            splits = [
                Split(train[inner.train], train[inner.test])
                for repeat in range(repeats)
                for inner in k_fold(codes[train], self.corpus.text_groups[train], CV_FOLDS, (self.seed, repeat + 1))
            ]
            if not splits:
                raise StclibError("Cross-validation needs a class with two different training texts. Add documents.")
            return Folds(self.index(settings), codes, splits)

        return self._training_folds.get((text_options(settings), repeats), make)

    def model_that_tested(self, settings: Settings, document: int) -> Model:
        """The model, fitted without this test document, that labelled it in `evaluate`."""
        number = next(number for number, split in enumerate(self.splits) if document in split.test)
        training = self.test_folds(settings)[number].training
        return self._models.get((settings, number), lambda: fit_model(training, self.corpus.labels, settings))

    def majority_baseline(self, settings: Settings) -> Result:
        def run() -> Result:
            folds = self.test_folds(settings)
            return self.result(settings, self.splits, [folds[n].predict(MAJORITY) for n in range(len(folds))])

        return self._results.get(MAJORITY, run)

    def result(
        self, settings: Settings, splits: list[Split], predictions: list[np.ndarray], notes: tuple[str, ...] = ()
    ) -> Result:
        tested = np.concatenate([split.test for split in splits])
        true, predicted = self.corpus.required_codes()[tested], np.concatenate(predictions)
        if unlabelled := int((predicted < 0).sum()):
            cause = "no known term" + (" or too little confidence" if settings.min_confidence else "")
            notes += (f"Test documents left unlabelled for {cause}, and counted as errors: {unlabelled:,}.",)
        train = round(float(np.mean([len(split.train) for split in splits])))
        return Result(settings, self.corpus.labels, tested, true, predicted, len(self.corpus), train, self.seed, notes)

    def _classes_missing_from(self, codes: np.ndarray) -> str:
        missing = np.flatnonzero(np.bincount(codes, minlength=len(self.corpus.labels)) == 0)
        return quoted(*(self.corpus.labels[code] for code in missing))


def _or_defaults(settings: Settings | None) -> Settings:
    if not isinstance(settings, Settings | None):
        raise StclibError(f"Pass stclib.Settings(...) or Settings.preset(name), not a {type(settings).__name__}.")
    return settings or Settings()


def _check_options(test_share: float | None, folds: int | None, seed: int) -> None:
    if test_share is not None and folds is not None:
        raise StclibError("Give a test share or a number of folds, not both.")
    if test_share is not None and not (isinstance(test_share, numbers.Real) and 0 < test_share < 1):
        raise StclibError(f"The test share must lie between 0 and 1, such as 0.4; got {test_share!r}.")
    if folds is not None and not (isinstance(folds, numbers.Integral) and 2 <= folds <= MAX_FOLDS):
        raise StclibError(f"folds must be a whole number from 2 to {MAX_FOLDS}; got {folds!r}.")
    if not (isinstance(seed, numbers.Integral) and 0 <= seed < 2**32):
        raise StclibError(f"The seed must be a whole number from 0 to {2**32 - 1}; got {seed!r}.")


def _checked(splits: list[Split]) -> list[Split]:
    if not splits or not len(splits[0].test) or not len(splits[0].train):
        raise StclibError(
            "There is nothing to test on: a class needs at least two different texts, or the corpus's own split "
            "needs both training and test rows."
        )
    return splits
