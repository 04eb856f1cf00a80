"""A corpus with its split: index once, then evaluate any settings."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from stclib.cache import Cache
from stclib.data.cautions import labelling_cautions
from stclib.data.corpus import Corpus
from stclib.data.splitting.split_plan import SplitOptions, SplitPlan
from stclib.data.splitting.splits import Split, Splitter
from stclib.errors import StclibError
from stclib.evaluation.folds import MAJORITY, Fold, Folds
from stclib.evaluation.metrics import score_name
from stclib.evaluation.result import Result
from stclib.evaluation.routed import HoldoutGuesses, Routed
from stclib.evaluation.segments import segment_scores
from stclib.features.corpus_index import CorpusIndexes
from stclib.features.text.index import Index
from stclib.model.learner import Learner, TrainingData
from stclib.model.model import Model, fit_model
from stclib.model.prediction import is_unanswered
from stclib.model.training import TrainingSet
from stclib.model.unlabelled.pool import Pool, drawn_rows
from stclib.settings import Settings, Stage, stage_key, text_options
from stclib.threads import Progress
from stclib.wording import where

_KEPT_RESULTS = 5_000_000  # test labels: every stop of the sliders on a small corpus, a dozen on a large one
_RESULT_OVERHEAD = 20_000


class Experiment:
    """A corpus with its split: the corpus's own, unless `test_share` or `folds` is given, and otherwise 60/40.

    Parameters
    ----------
    corpus : what `read_corpus` returns
    test_share : the fraction of the documents to test on
    folds : test on every document instead, by cross-validation in this many folds
    seed : decides which documents go where

    Examples
    --------
    >>> import stclib
    >>> experiment = stclib.Experiment(stclib.read_corpus("sample_data/news_en.csv"), folds=5)
    >>> experiment.evaluate(stclib.Settings(title_weight=2)).test == len(experiment.corpus)
    True
    """

    def __init__(
        self, corpus: Corpus, *, test_share: float | None = None, folds: int | None = None, seed: int = 0
    ) -> None:
        self.corpus = checked_corpus(corpus, "Experiment")
        self.folds = folds
        self.seed = seed
        self.plan = SplitPlan(corpus, SplitOptions(test_share=test_share, folds=folds, seed=seed))
        self.indexes = CorpusIndexes(corpus.texts)
        # A cache for each kind of thing, so that slider moves never push out a fold. Only results are small.
        self._whole_sets: Cache[TrainingSet] = Cache(1)
        self._pools: Cache[Pool] = Cache(2)
        self._learners: Cache[Learner] = Cache(1)
        self._holdout_folds: Cache[Fold] = Cache(1)
        self._test_folds: Cache[Folds] = Cache(3)
        self._training_folds: Cache[Folds] = Cache(2)
        self._models: Cache[Model] = Cache(3)
        self._guesses: Cache[HoldoutGuesses] = Cache(1)
        self._results: Cache[Result] = Cache(_KEPT_RESULTS, size_of=_size_of)

    @property
    def holdout(self) -> Split:
        return self.plan.holdout

    @property
    def splits(self) -> list[Split]:
        return self.plan.splits

    @property
    def score_name(self) -> str:
        return score_name(self.corpus.has_separate_labels)

    @property
    def split_summary(self) -> str:
        return self.plan.summary

    @property
    def training_summary(self) -> str:
        return self.plan.training_summary

    @property
    def warnings(self) -> tuple[str, ...]:
        return self.plan.warnings

    @property
    def notes(self) -> tuple[str, ...]:
        return (*self.corpus.notes, *labelling_cautions(self.corpus), *self.plan.warnings)

    def evaluate(self, settings: Settings | None = None, *, progress: Progress | None = None) -> Result:
        """Fit on the training documents and score the test documents. K-fold pools its folds.

        `settings` are the defaults if left out; `target_accuracy` changes no score: see `routing`. `progress` is
        called with the share that is done.
        """
        settings = checked_settings(settings)

        def run() -> Result:
            folds = self.test_folds(settings)
            predictions = []
            for number in range(len(folds)):
                predictions.append(folds.predict(number, settings))
                if progress:
                    progress((number + 1) / len(folds))
            notes = self.notes + folds[len(folds) - 1].training(settings).notes(settings)
            return self.result(settings, self.splits, predictions, notes)

        result = self._results.get(stage_key(settings, Stage.DECISION), run)
        return result if result.settings == settings else replace(result, settings=settings)

    def train(self, settings: Settings | None = None) -> Model:
        """A model for use, fitted with `settings` on every document that the corpus itself does not mark as test.

        >>> import stclib
        >>> experiment = stclib.Experiment(stclib.read_corpus("sample_data/news_en.csv"))
        >>> list(experiment.train(stclib.Settings.preset("fast")).predict(["The team won the final"]))
        ['predicted', 'confidence', 'reason']
        """
        settings = checked_settings(settings)
        return self._model(settings, "whole" if self.plan.trains_on_all else "holdout", self.learner_for_use)

    def segments(self, settings: Settings | None = None, *, by: str) -> pd.DataFrame:
        """The score under `settings` for each value of the column `by`; for dates, for each period.

        The columns are `segment`, `documents`, `score`, the interval's `low` and `high`, `accuracy`, and
        `clearly_worse`, which is true where chance does not explain how much worse it does than the rest.

        >>> import pandas as pd, stclib
        >>> frame = pd.read_csv("sample_data/news_en.csv").assign(desk=lambda rows: rows.index % 2)
        >>> sorted(stclib.Experiment(stclib.read_corpus(frame)).segments(by="desk")["segment"])
        ['0', '1']
        """
        return segment_scores(self.corpus, self.evaluate(settings), by)

    def routing(self, settings: Settings, *, progress: Progress | None = None) -> Routed:
        """What the training documents promise at `settings.target_accuracy`, and what the test documents deliver.

        `progress` is called with the share of the calibration that is done.

        >>> import stclib
        >>> experiment = stclib.Experiment(stclib.read_corpus("sample_data/news_en.csv"))
        >>> routed = experiment.routing(stclib.Settings(target_accuracy=0.8))
        >>> routed.promise.accuracy >= 0.8, routed.delivered.documents == len(experiment.holdout.test)
        (True, True)
        """
        if checked_settings(settings).target_accuracy is None:
            raise StclibError("Routing needs a target: set target_accuracy, such as 0.95.")
        return Routed(self.tested(settings, progress=progress), self.holdout_model(settings))

    def tested(self, settings: Settings, *, progress: Progress | None = None) -> HoldoutGuesses:
        """The probabilities that `holdout_model` gives the test documents."""

        def run() -> HoldoutGuesses:
            model = self.holdout_model(settings)
            test = self.holdout.test
            model.calibration(progress)
            guesses = model.guesses_for(model.space.embed(self.index(settings).rows(test)), calibrated=True)
            return HoldoutGuesses(self.corpus.labels, self.corpus.targets[test], model.labels, guesses)

        return self._guesses.get(stage_key(settings, Stage.CLASSIFIER), run)

    def holdout_model(self, settings: Settings) -> Model:
        return self._model(settings, "holdout", lambda _: self.holdout_fold(settings).learner)

    def model_that_tested(self, settings: Settings, document: int) -> Model:
        """The model, fitted without this test document, that labelled it in `evaluate`."""
        settings = settings.replace(target_accuracy=None)
        if self.folds is None:
            return self.holdout_model(settings)
        number = next(number for number, split in enumerate(self.splits) if document in split.test)
        fold = self.test_folds(settings)[number]
        return self._model(settings, number, lambda _: fold.learner)

    def index(self, settings: Settings, *, every_row: bool = False) -> Index:
        """A row for each of the corpus's. Those that no model learns from may be empty, unless `every_row` is set."""
        rows = self.corpus.documents
        if self.corpus.has_labels and settings.use_unlabelled:
            rows = np.append(rows, self._drawn_rows)
        return self.indexes.get(text_options(settings), None if every_row else rows)

    def has_read(self, settings: Settings) -> bool:
        """Whether scoring these settings needs no encoder to run."""
        return not settings.meaning or text_options(settings) in self.indexes

    def pool(self, settings: Settings) -> Pool | None:
        """None if there is nothing to learn from but labelled rows. Without those, unlabelled ones are always used."""
        corpus = self.corpus
        uses_rows = settings.use_unlabelled or not corpus.has_labels
        rows = self._drawn_rows if uses_rows else np.zeros(0, int)
        if not (len(rows) or corpus.named_classes):
            return None
        index = self.index(settings)
        options = text_options(settings)
        return self._pools.get((index, uses_rows), lambda: Pool.of(index, rows, corpus.named_classes, options))

    @cached_property
    def _drawn_rows(self) -> np.ndarray:
        return drawn_rows(self.corpus.pool, len(self.corpus.texts))

    def whole_set(self, settings: Settings) -> TrainingSet:
        """Every document, numbered from 0, and nothing else."""
        index = self.index(settings)
        documents = self.corpus.documents
        codes = self.corpus.targets[documents] if self.corpus.has_labels else None
        return self._whole_sets.get(index, lambda: TrainingSet(index.rows(documents), codes))

    def learner_of(self, rows: np.ndarray, settings: Settings) -> Learner:
        """Of these labelled rows. The others are held out, with their copies and groups."""
        splitter = self.plan.splitter if self.corpus.has_labels else Splitter.without_labels(self.corpus)
        data = TrainingData(self.index(settings).rows(rows), splitter.codes[rows], splitter.subset(rows))
        return Learner(replace(data, pool=self.pool(settings)))

    def learner_for_use(self, settings: Settings) -> Learner:
        if len(self.corpus.labels) == 1:
            raise StclibError(
                f"Classifying needs two classes or more, and only one is named{where('Corpus', '--classes')}."
            )
        if len(self.corpus.named_classes) < 2:
            self.corpus.require_labels()
        if not self.plan.trains_on_all:
            return self.holdout_fold(settings).learner
        rows = np.flatnonzero(self.corpus.is_labelled)
        return self._learners.get(self._reading(settings), lambda: self.learner_of(rows, settings))

    def training_set(self, settings: Settings) -> TrainingSet:
        """What `holdout_model` is fitted on; with no labels there is no split, so every document."""
        return self.holdout_fold(settings).training(settings) if self.corpus.has_labels else self.whole_set(settings)

    def holdout_fold(self, settings: Settings) -> Fold:
        if self.folds is None:
            return self.test_folds(settings)[0]
        return self._holdout_folds.get(self._reading(settings), lambda: self.folds_of([self.holdout], settings)[0])

    def test_folds(self, settings: Settings) -> Folds:
        return self._test_folds.get(self._reading(settings), lambda: self.folds_of(self.splits, settings))

    def training_folds(self, settings: Settings, repeats: int = 1) -> Folds:
        """Repeated five-fold cross-validation within the training part."""
        key = (stage_key(settings, Stage.POOL), repeats)
        return self._training_folds.get(key, lambda: self.folds_of(self.plan.tuning_splits(repeats), settings))

    def folds_of(self, splits: list[Split], settings: Settings) -> Folds:
        """They serve any settings that read the texts and use the unlabelled rows as these do."""
        return Folds(self.index(settings), self.plan.splitter, splits, self.pool(settings))

    def _reading(self, settings: Settings) -> Hashable:
        return self.index(settings), self.pool(settings)

    def majority_baseline(self, settings: Settings) -> Result:
        def run() -> Result:
            folds = self.test_folds(settings)
            return self.result(settings, self.splits, [folds.predict(number, MAJORITY) for number in range(len(folds))])

        return self._results.get(MAJORITY, run)

    def result(
        self, settings: Settings, splits: list[Split], predictions: list[np.ndarray], notes: tuple[str, ...] = ()
    ) -> Result:
        tested = np.concatenate([split.test for split in splits])
        predicted = np.concatenate(predictions)
        unlabelled = int(is_unanswered(predicted).sum())
        if unlabelled:
            cause = "no known term or too little confidence" if settings.min_confidence else "no known term"
            notes += (f"Test documents left unlabelled for {cause}, and counted as errors: {unlabelled:,}.",)
        return Result(
            settings=settings,
            labels=self.corpus.labels,
            tested=tested,
            true=self.corpus.targets[tested],
            predicted=predicted,
            documents=len(self.corpus),
            train=round(float(np.mean([len(split.train) for split in splits]))),
            seed=self.seed,
            notes=notes,
            groups=self.corpus.groups[tested],
        )

    def _model(self, settings: Settings, part: Hashable, learner: Callable[[Settings], Learner]) -> Model:
        def fit() -> Model:
            return fit_model(learner(settings), self.corpus.labels, settings, self.corpus.reading)

        return replace(self._models.get((stage_key(settings, Stage.CLASSIFIER), part), fit), settings=settings)


def _size_of(result: Result) -> int:
    return min(_RESULT_OVERHEAD + result.true.size + len(result.labels) ** 2, _KEPT_RESULTS // 12)


def checked_corpus(corpus: Corpus, caller: str) -> Corpus:
    if not isinstance(corpus, Corpus):
        raise StclibError(f"{caller} takes what stclib.read_corpus returns, not a {type(corpus).__name__}.")
    return corpus


def checked_settings(settings: Settings | None) -> Settings:
    if not isinstance(settings, Settings | None):
        raise StclibError(f"Pass stclib.Settings(...) or Settings.preset(name), not a {type(settings).__name__}.")
    return settings or Settings()
