"""Score many methods on the same folds. Every comparison, search and benchmark goes through here."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from stclib.cache import Cache
from stclib.errors import StclibError
from stclib.experiment import rescoring
from stclib.experiment.experiment import Experiment
from stclib.experiment.folds import MAJORITY, Folds, Method, Progress
from stclib.experiment.pipelines import Pipeline, TextFolds
from stclib.experiment.scores import macro_f1
from stclib.experiment.workers import Workers
from stclib.model.splits import Split
from stclib.model.training import space_key
from stclib.settings import Settings, effective, text_options
from stclib.text.index import Index
from stclib.threads import map_blocks, slices

AnyMethod = Method | Pipeline
Fit = tuple[AnyMethod, int]  # a method and a fold

_METHODS_PER_TASK = 12
_REMEMBERED_FITS, _REMEMBERED_PREDICTIONS = 50_000, 100_000_000
_FIT_OVERHEAD = 50_000


class Outcome(NamedTuple):
    score: float
    accuracy: float
    predicted: np.ndarray


def classify(folds: Any, number: int, methods: list[AnyMethod], once: bool = False) -> list[Outcome | StclibError]:
    """One worker's task. A method that cannot run gives its reason, and the others go on.

    A method that is scored only `once` is not worth preparing for slider moves.
    """
    true, fold = folds.codes[folds.splits[number].test], folds[number]

    def outcome(method: AnyMethod) -> Outcome | StclibError:
        try:
            predicted = fold.decide(method)[0] if once and isinstance(method, Settings) else fold.predict(method)
        except StclibError as error:
            return StclibError(str(error))  # without the traceback, which would keep the fold in memory
        compact = predicted.astype(np.min_scalar_type(-1 - int(predicted.max(initial=0))))
        return Outcome(macro_f1(true, predicted), float(np.mean(true == predicted)), compact)

    # Slider moves share one rescorer, so they can go side by side.
    spaces = {space_key(m) if isinstance(m, Settings) and rescoring.applies_to(m) else None for m in methods}
    together = len(spaces) == 1 and None not in spaces and not once
    return map_blocks(outcome, methods) if together else list(map(outcome, methods))


class CorpusFolds:
    """The same splits for methods that read the texts differently: each gets its own index, or the texts."""

    def __init__(self, experiment: Experiment, splits: list[Split], baselines: Settings | None = None) -> None:
        self._baselines = baselines or Settings()  # the built-in baselines take their tokens from these
        self._experiment, self.splits, self.codes = experiment, splits, experiment.corpus.required_codes()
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
            return Folds(self._experiment.index(self._settings(method)), self.codes, self.splits)

        return self._suited.get(self.reading(method), make)

    def reading(self, method: AnyMethod) -> Hashable:
        return None if isinstance(method, Pipeline) else text_options(self._settings(method))

    def _settings(self, method: Method) -> Settings:
        return method if isinstance(method, Settings) else self._baselines


def run_fits(
    workers: Workers, folds: Folds | CorpusFolds, fits: Iterable[Fit], judge: Callable[..., list] = classify
) -> Iterator[tuple[Fit, Outcome | StclibError]]:
    """Fold by fold within each way of reading the texts, so that nothing is prepared twice."""
    wanted: dict[Hashable, dict[int, list[AnyMethod]]] = defaultdict(lambda: defaultdict(list))
    for method, fold in fits:
        wanted[folds.reading(method) if isinstance(folds, CorpusFolds) else None][fold].append(method)
    for by_fold in wanted.values():
        methods = [method for some in by_fold.values() for method in some]
        slow = any(map(_is_slow, methods)) or not len(folds.splits[0].test)  # clustering has no test part
        size = 1 if slow and not workers.are_several else _METHODS_PER_TASK
        tasks = [(fold, some[part]) for fold, some in sorted(by_fold.items()) for part in slices(len(some), size)]
        results: Iterable[list]
        try:
            shared = folds.suited_to(methods[0]) if isinstance(folds, CorpusFolds) else folds
            results = workers.map(judge, shared, tasks, processes=slow)
        except StclibError as error:  # such as an encoder that is missing
            results = [[error] * len(some) for _, some in tasks]
        for outcomes, (fold, some) in zip(results, tasks, strict=True):
            yield from (((method, fold), outcome) for method, outcome in zip(some, outcomes, strict=True))


class Sweep:
    """Remembers each fit's outcome, so an interrupted or repeated sweep only does what is left."""

    def __init__(self, folds: Folds | CorpusFolds, *, jobs: int = 1, scheduler: str | None = None) -> None:
        self.folds, self._workers = folds, Workers(jobs, scheduler)
        self._known: dict[Fit, Outcome | StclibError] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._workers.close()

    @property
    def test_to_train(self) -> float:
        return float(np.mean([len(split.test) / len(split.train) for split in self.folds.splits]))

    def pending(self, methods: Iterable[AnyMethod]) -> list[AnyMethod]:
        distinct = dict.fromkeys(map(method_key, methods))
        return [key for key in distinct if any((key, fold) not in self._known for fold in range(len(self.folds)))]

    def effort(self, methods: Iterable[AnyMethod]) -> float:
        """A rough cost, in passes over an index entry, for deciding whether to ask before starting."""
        documents = len(self.folds.splits[0].train) + len(self.folds.splits[0].test)
        entries = len(self.folds.index.tf) * documents / len(self.folds.index)
        classes = int(self.folds.codes.max()) + 1
        return len(self.folds) * sum(_FIT_OVERHEAD + entries * _passes(method, classes) for method in methods)

    def outcomes(
        self, methods: Sequence[AnyMethod], progress: Progress | None = None, *, lenient: bool = False
    ) -> list[list[Outcome]]:
        """Methods × folds. If `lenient`, a fit that fails scores NaN."""
        if len(self._known) > min(_REMEMBERED_FITS, _REMEMBERED_PREDICTIONS // len(self.folds.splits[0].test)):
            self._known = {}
        known, keys, folds = self._known, list(map(method_key, methods)), range(len(self.folds))
        fits = [(key, fold) for key in dict.fromkeys(keys) for fold in folds if (key, fold) not in known]
        for done, (fit, outcome) in enumerate(run_fits(self._workers, self.folds, fits), 1):
            known[fit] = outcome
            _checked(outcome, lenient)
            if progress and (done % _METHODS_PER_TASK == 0 or done == len(fits) or _is_slow(fit[0])):
                progress(done / len(fits))
        return [[_checked(known[key, fold], lenient) for fold in folds] for key in keys]

    def scores(
        self, methods: Sequence[AnyMethod], progress: Progress | None = None, *, lenient: bool = False
    ) -> np.ndarray:
        """Macro-F1, methods × folds."""
        return np.array(
            [[outcome.score for outcome in row] for row in self.outcomes(methods, progress, lenient=lenient)]
        )


def _checked(outcome: Outcome | StclibError, lenient: bool) -> Outcome:
    if isinstance(outcome, StclibError) and not lenient:
        raise StclibError(str(outcome))
    return outcome if isinstance(outcome, Outcome) else Outcome(np.nan, np.nan, np.zeros(0, int))


def method_key(method: AnyMethod) -> AnyMethod:
    return effective(method) if isinstance(method, Settings) else method


def is_quick(method: AnyMethod) -> bool:
    return _passes(method, 2) <= 1


def _passes(method: AnyMethod, classes: int) -> int:
    solving = 20 + 2 * classes  # a solver fits each class in turn
    if not isinstance(method, Settings):
        return 0 if method == MAJORITY else solving
    fitting = 1 if method.classifier in ("centroid", "naive-bayes") else solving
    return (fitting + 5 * bool(method.select)) * (15 if method.subwords else 1) * (5 if method.meaning else 1)


def _is_slow(method: AnyMethod) -> bool:
    """Such fits run one at a time in a process: liblinear takes a lock, and a pipeline the GIL."""
    return method.classifier in ("svm", "blend") if isinstance(method, Settings) else method != MAJORITY
