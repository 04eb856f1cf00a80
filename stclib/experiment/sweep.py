"""Score many methods on the same folds: here through joblib, or on a Dask cluster."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

import numpy as np
from joblib import Parallel, delayed

from stclib.errors import StclibError
from stclib.experiment.folds import SCIKIT_LEARN, Folds, Method, Progress
from stclib.settings import Settings, effective
from stclib.threads import slices

_METHODS_PER_TASK = 8
_REMEMBERED = 50_000
_FIT_OVERHEAD = 50_000


class Sweep:
    """Remembers each (method, fold) score, so an interrupted or repeated sweep only does what is left."""

    def __init__(self, folds: Folds, *, jobs: int = 1, scheduler: str | None = None) -> None:
        if jobs == 0:
            raise StclibError("jobs must be 1 or more, or -1 for every core.")
        self.folds, self._jobs = folds, jobs
        self._known: dict[tuple[Method, int], float] = {}
        self._client = _connect(scheduler) if scheduler else None
        if self._client:
            [self._remote_folds] = self._client.scatter([folds], broadcast=True, hash=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._client:
            self._client.close()

    def pending(self, methods: Iterable[Method]) -> list[Method]:
        distinct = dict.fromkeys(map(_key, methods))
        return [key for key in distinct if any((key, fold) not in self._known for fold in range(len(self.folds)))]

    def effort(self, methods: Iterable[Method]) -> float:
        """A rough cost, in passes over an index entry, for deciding whether to ask before starting."""
        documents = len(self.folds.splits[0].train) + len(self.folds.splits[0].test)
        entries = len(self.folds.index.tf) * documents / len(self.folds.index)
        return len(self.folds) * sum(_FIT_OVERHEAD + entries * _passes(method) for method in methods)

    def scores(self, methods: Sequence[Method], progress: Progress | None = None) -> np.ndarray:
        """Macro-F1, methods × folds."""
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        pending, tasks = self.pending(methods), []
        slow = any(map(_uses_liblinear, pending))
        for fold in range(len(self.folds)):
            left = [method for method in pending if (method, fold) not in self._known]
            size = 1 if slow and self._jobs == 1 else _METHODS_PER_TASK
            tasks += [(fold, left[part]) for part in slices(len(left), size) if left]
        for done, ((fold, part), scores) in enumerate(zip(tasks, self._run(tasks, slow), strict=True), 1):
            self._known |= {(method, fold): score for method, score in zip(part, scores, strict=True)}
            if progress:
                progress(done / len(tasks))
        return np.array([[self._known[key, fold] for fold in range(len(self.folds))] for key in map(_key, methods)])

    def _run(self, tasks: list[tuple[int, list[Method]]], need_processes: bool) -> Iterator[list[float]]:
        if self._client:
            futures = [self._client.submit(Folds.scores, self._remote_folds, *task, pure=False) for task in tasks]
            return (future.result() for future in futures)
        # Threads share the prepared folds. max_nbytes keeps processes from writing the index to disk.
        backend = "loky" if need_processes else "threading"
        parallel = Parallel(self._jobs, backend=backend, return_as="generator", max_nbytes=None)
        return parallel(delayed(Folds.scores)(self.folds, *task) for task in tasks)


def _key(method: Method) -> Method:
    return effective(method) if isinstance(method, Settings) else method


def _passes(method: Method) -> int:
    if isinstance(method, str):
        return 40 if method == SCIKIT_LEARN else 0
    fitting = 1 if method.classifier in ("centroid", "naive-bayes") else 40
    return (fitting + 5 * bool(method.select)) * (15 if method.subwords else 1)


def _uses_liblinear(method: Method) -> bool:
    """Such fits run one at a time in a process."""
    return method.classifier in ("svm", "blend") if isinstance(method, Settings) else method == SCIKIT_LEARN


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise StclibError('--scheduler needs the dask extra: pip install ".[dask]" in the checkout.') from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise StclibError(f"Cannot reach a Dask scheduler at {address}: {error}") from error
