"""One visitor's state. It lives in the session alone, so nothing in it is shared between visitors."""

import itertools
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

import pandas as pd

from stclib.cache import Cache
from stclib.catalogue import PRESETS
from stclib.corpus.corpus import Corpus
from stclib.experiment.experiment import Experiment
from stclib.experiment.result import Result
from stclib.experiment.sweep import Sweep
from stclib.experiment.tune import Search, Tuned
from stclib.formats.table import Table
from stclib.model.model import Model
from stclib.settings import Settings, text_options
from stclib.ui.source import Source

Value = TypeVar("Value")
_SERIALS = itertools.count()


@dataclass(eq=False)
class Study:
    """What has been worked out for one corpus and split. It is dropped whole when either changes."""

    experiment: Experiment
    serial: int = field(default_factory=lambda: next(_SERIALS))  # keys the widgets that name its classes
    explored: bool = False
    pinned: Result | None = None
    search: Search | None = None
    tuned: Tuned | None = None
    memory: Cache[Any] = field(default_factory=lambda: Cache(16))
    _sweeps: Cache[Sweep] = field(default_factory=lambda: Cache(2))

    def remember(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return self.memory.get(key, compute)

    def sweep(self, settings: Settings, repeats: int = 1) -> Sweep:
        key = (text_options(settings), repeats)
        return self._sweeps.get(key, lambda: Sweep(self.experiment.training_folds(settings, repeats)))


class Workspace:
    def __init__(self, source: Source, split: dict[str, Any], settings: Settings) -> None:
        self.settings = settings
        self.own: Source | None = None  # the visitor's latest corpus, kept while a sample is open
        self.model: Model | None = None  # loaded from a file
        self.to_label: Table | None = None
        self.labelled: Cache[tuple[pd.DataFrame, list[str]]] = Cache(1)
        self.messages: list[tuple[str, str]] = []  # (kind, text), shown once
        self.page = ""
        self.widgets: dict[str, object] = {}  # see controls.bound
        self.open(source, split)

    @property
    def experiment(self) -> Experiment:
        return self.study.experiment

    @property
    def corpus(self) -> Corpus:
        return self.experiment.corpus

    def open(self, source: Source, split: dict[str, Any] | None = None) -> None:
        """A source that failed to read stays as the draft, to be corrected, and changes nothing else."""
        self.draft = source
        if source.corpus is None:
            return
        split = self.split if split is None else split
        self.study = Study(Experiment(source.corpus, **split))
        self.source = source
        self.split: dict[str, Any] = split
        if source.sample is None:
            self.own = source

    def open_new(self, source: Source) -> None:
        """A corpus's own split must not be overridden by one that was chosen for the last corpus."""
        has_own = source.corpus is not None and source.corpus.is_test is not None
        self.open(source, {name: value for name, value in self.split.items() if name == "seed" or not has_own})

    def split_anew(self, split: dict[str, Any]) -> None:
        self.study, self.split = Study(Experiment(self.corpus, **split), explored=self.study.explored), split

    def use(self, settings: Settings) -> None:
        self.study.explored |= settings != self.settings
        self.settings = settings

    def change(self, **changes: Any) -> None:
        self.use(self.settings.replace(**changes))

    @property
    def preset(self) -> str | None:
        return next((name for name in PRESETS if Settings.preset(name) == self.settings), None)
