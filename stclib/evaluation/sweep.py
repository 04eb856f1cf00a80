"""Score many methods on the same folds. Every comparison, search and benchmark goes through here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from stclib.cache import Cache
from stclib.data.splitting.splits import Split
from stclib.errors import StclibError
from stclib.evaluation import metrics, rescoring
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.folds import MAJORITY, Folds, Method, Pipeline, TextFolds
from stclib.evaluation.workers import Workers
from stclib.features.text.index import Index
from stclib.model.prediction import matches
from stclib.model.rare_classes import rare_classes
from stclib.settings import Settings, Stage, effective, stage_key
from stclib.threads import Progress, map_blocks, slices

AnyMethod = Method | Pipeline
Fit = tuple[AnyMethod, int]  # a method and a fold

_METHODS_PER_TASK = 12
_LIGHT_DOCUMENTS = 200_000  # below this, several quick fits at once need little memory
_KEPT_PREDICTIONS = 100_000_000
_OUTCOME_SIZE = 2_000  # what an outcome counts for beside its predictions
_FIT_OVERHEAD = 50_000  # in passes over an index entry
_INNER_FOLDS_EFFORT = 20  # several labels and a rare class need those, and have no fast path


class Outcome(NamedTuple):
    """Of one method on one fold. A method that could not run has NaN scores and an `error`."""

    score: float = np.nan
    accuracy: float = np.nan
    predicted: np.ndarray | None = None
    error: str = ""


Scorer = Callable[[Any, int, Any], Outcome]  # takes the folds, a fold's number and a method


def classify(folds: Any, number: int, method: AnyMethod) -> Outcome:
    predicted = folds.predict(number, method)
    true = folds.codes[folds.splits[number].test]
    smallest_type = np.min_scalar_type(-1 - int(predicted.max(initial=0)))
    return Outcome(
        score=metrics.score(true, predicted),
        accuracy=float(matches(predicted, true).mean()),
        predicted=predicted.astype(smallest_type),
    )


def _run_task(scorer: Scorer, folds: Any, number: int, methods: list[AnyMethod]) -> list[Outcome]:
    """One worker's task. A method that cannot run gives its reason, and the others go on."""

    def outcome(method: AnyMethod) -> Outcome:
        try:
            return scorer(folds, number, method)
        except StclibError as error:
            return Outcome(error=str(error))

    if scorer is classify and folds.codes.ndim == 1 and _share_a_rescorer(methods):
        return map_blocks(outcome, methods)
    return [outcome(method) for method in methods]


def _share_a_rescorer(methods: list[AnyMethod]) -> bool:
    """If so, they can be scored side by side."""
    spaces = set()
    for method in methods:
        if not (isinstance(method, Settings) and rescoring.applies_to(method)):
            return False
        spaces.add(stage_key(method, Stage.SPACE))
    return len(spaces) == 1


class CorpusFolds:
    """The same splits for methods that read the texts differently: each gets its own index, or the texts."""

    def __init__(self, experiment: Experiment, splits: list[Split], baselines: Settings | None = None) -> None:
        self._baselines = baselines or Settings()  # the built-in baselines take their tokens from these
        self._experiment = experiment
        self.splits = splits
        self.codes = experiment.corpus.targets
        self._suited: Cache[Folds | TextFolds] = Cache(1)

    def __len__(self) -> int:
        return len(self.splits)

    @property
    def index(self) -> Index:
        return self._experiment.index(self._baselines)

    def suited_to(self, method: AnyMethod) -> Folds | TextFolds:
        def make() -> Folds | TextFolds:
            corpus = self._experiment.corpus
            if isinstance(method, Pipeline):
                return TextFolds(corpus.texts, corpus.labels, self.codes, self.splits)
            return self._experiment.folds_of(self.splits, self._settings(method))

        return self._suited.get(self.reading(method), make)

    def notes(self, methods: Iterable[AnyMethod]) -> list[str]:
        """What training says of their encoders and selectors, each thing once."""
        kinds = {
            (self.reading(each), each.select, each.classifier): each
            for each in methods
            if isinstance(each, Settings) and (each.meaning or each.select)
        }
        found: list[str] = []
        for settings in kinds.values():
            folds = self.suited_to(settings)
            assert isinstance(folds, Folds)
            found += folds[0].training(settings).notes(settings)
        return list(dict.fromkeys(found))

    def reading(self, method: AnyMethod) -> Hashable:
        return None if isinstance(method, Pipeline) else stage_key(self._settings(method), Stage.POOL)

    def _settings(self, method: Method) -> Settings:
        return method if isinstance(method, Settings) else self._baselines


def run_fits(
    workers: Workers, folds: Folds | CorpusFolds, fits: Iterable[Fit], scorer: Scorer = classify
) -> Iterator[tuple[Fit, Outcome]]:
    """Fold by fold within each way of reading the texts, so that nothing is prepared twice."""
    by_reading: dict[Hashable, dict[int, list[AnyMethod]]] = defaultdict(lambda: defaultdict(list))
    for method, fold in fits:
        reading = folds.reading(method) if isinstance(folds, CorpusFolds) else None
        by_reading[reading][fold].append(method)
    is_clustering = not len(folds.splits[0].test)
    for by_fold in by_reading.values():
        methods = [method for some in by_fold.values() for method in some]
        is_slow = is_clustering or any(map(_is_slow, methods))
        size = 1 if is_slow and not workers.are_several else _METHODS_PER_TASK  # so that progress is heard
        tasks = [(fold, some[part]) for fold, some in sorted(by_fold.items()) for part in slices(len(some), size)]
        results: Iterable[list[Outcome]]
        try:
            shared = folds.suited_to(methods[0]) if isinstance(folds, CorpusFolds) else folds
            is_light = all(map(is_quick, methods)) and sum(map(len, folds.splits[0])) < _LIGHT_DOCUMENTS
            results = workers.map(partial(_run_task, scorer), shared, tasks, processes=is_slow, is_light=is_light)
        except StclibError as error:  # such as an encoder that is missing
            results = [[Outcome(error=str(error))] * len(some) for _, some in tasks]
        for outcomes, (fold, some) in zip(results, tasks, strict=True):
            for method, outcome in zip(some, outcomes, strict=True):
                yield (method, fold), outcome


def method_key(method: AnyMethod) -> AnyMethod:
    return effective(method) if isinstance(method, Settings) else method


def is_quick(method: AnyMethod) -> bool:
    return passes(method, 2) <= 1


def passes(method: AnyMethod, classes: int) -> int:
    """A rough cost for each index entry."""
    solving = 20 + 2 * classes  # a solver fits each class in turn
    if not isinstance(method, Settings):
        return 0 if method == MAJORITY else solving
    cost = 1 if method.classifier in ("centroid", "naive-bayes") else solving
    if method.select:
        cost += 5
    if method.subwords:
        cost *= 15
    if method.meaning:
        cost *= 5
    return cost


def _is_slow(method: AnyMethod) -> bool:
    """Such fits run one at a time in a process: liblinear takes a lock, and a pipeline the GIL."""
    return method.classifier in ("svm", "blend") if isinstance(method, Settings) else method != MAJORITY


class Sweep:
    """Remembers each fit's outcome, so an interrupted or repeated sweep only does what is left."""

    def __init__(self, folds: Folds | CorpusFolds, *, jobs: int = 1, scheduler: str | None = None) -> None:
        self.folds = folds
        self._workers = Workers(jobs, scheduler)
        self._known: Cache[Outcome] = Cache(_KEPT_PREDICTIONS, size_of=_size_of)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    def on(self, folds: Folds | CorpusFolds) -> "Sweep":
        """A sweep of other folds, with the same workers."""
        other = Sweep(folds)
        other._workers = self._workers
        return other

    @property
    def test_to_train(self) -> float:
        return float(np.mean([len(split.test) / len(split.train) for split in self.folds.splits]))

    def pending(self, methods: Iterable[AnyMethod]) -> list[AnyMethod]:
        distinct = dict.fromkeys(map(method_key, methods))
        return [key for key in distinct if any((key, fold) not in self._known for fold in range(len(self.folds)))]

    def effort(self, methods: Iterable[AnyMethod]) -> float:
        """A rough cost, in passes over an index entry, for deciding whether to ask before starting."""
        documents = len(self.folds.splits[0].train) + len(self.folds.splits[0].test)
        indexed = int(np.count_nonzero(np.diff(self.folds.index.starts)))
        entries = len(self.folds.index.tf) * documents / max(1, indexed)
        codes = self.folds.codes
        classes = int(codes.max()) + 1 if codes.ndim == 1 else codes.shape[1]
        may_shift = codes.ndim == 1 and rare_classes(np.bincount(codes[codes >= 0])).any()

        def effort_of(method: AnyMethod) -> float:
            settings = method if isinstance(method, Settings) else Settings(rare_shift=False)
            has_inner_folds = codes.ndim == 2 or (may_shift and settings.rare_shift)
            read = len(self.folds.index.tf) if settings.use_unlabelled else entries
            return (_INNER_FOLDS_EFFORT if has_inner_folds else 1) * (_FIT_OVERHEAD + read * passes(method, classes))

        return len(self.folds) * sum(map(effort_of, methods))

    def scores(
        self, methods: Sequence[AnyMethod], progress: Progress | None = None, *, lenient: bool = False
    ) -> np.ndarray:
        """The score, methods × folds. A fit that fails raises its error or, if `lenient`, scores NaN."""
        outcomes = self._outcomes(methods, progress, lenient=lenient, with_predictions=False)
        return np.array([[outcome.score for outcome in row] for row in outcomes])

    def outcomes(self, methods: Sequence[AnyMethod], progress: Progress | None = None) -> list[list[Outcome]]:
        """Methods × folds, each with its predictions or its error."""
        return self._outcomes(methods, progress, lenient=True, with_predictions=True)

    def _outcomes(
        self, methods: Sequence[AnyMethod], progress: Progress | None, *, lenient: bool, with_predictions: bool
    ) -> list[list[Outcome]]:
        keys = [method_key(method) for method in methods]
        folds = range(len(self.folds))
        found: dict[Fit, Outcome] = {}

        def accept(fit: Fit, outcome: Outcome) -> None:
            if outcome.error and not lenient:
                raise StclibError(outcome.error)
            found[fit] = outcome

        missing = []
        for fit in product(dict.fromkeys(keys), folds):
            known = self._known.find(fit)
            if known is None or (with_predictions and known.predicted is None and not known.error):
                missing.append(fit)
            else:
                accept(fit, known)
        for done, (fit, outcome) in enumerate(run_fits(self._workers, self.folds, missing), 1):
            if not with_predictions:
                outcome = outcome._replace(predicted=None)
            self._known.put(fit, outcome)
            accept(fit, outcome)
            if progress and (done % _METHODS_PER_TASK == 0 or done == len(missing) or not is_quick(fit[0])):
                progress(done / len(missing))
        return [[found[key, fold] for fold in folds] for key in keys]


def _size_of(outcome: Outcome) -> int:
    return _OUTCOME_SIZE + (0 if outcome.predicted is None else outcome.predicted.size)
