"""Many methods on many corpora: what runs, on which splits, the checkpoint, and what was found."""

import hashlib
import io
import json
import numbers
import os
import platform
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from importlib import metadata
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from stclib.catalogue import SCHEMES, SELECTORS
from stclib.data.corpus import Corpus
from stclib.data.splitting.split_plan import SplitOptions
from stclib.data.splitting.splits import DEFAULT_FOLDS, Split
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.folds import MAJORITY, Folds, Pipeline
from stclib.evaluation.metrics import score_name
from stclib.evaluation.sweep import AnyMethod, CorpusFolds, Fit, Outcome, classify, method_key, run_fits
from stclib.evaluation.workers import WorkerError, Workers, run_ahead
from stclib.settings import Settings, check_choice, scheme_needs_labels, with_defaults
from stclib.studies import clustering
from stclib.studies.methods import named_methods
from stclib.studies.ranks import Ranking, rank
from stclib.studies.vocabulary_size import CLUSTERING_SEEDS
from stclib.threads import Progress
from stclib.wording import capitalised, counted, quoted

SIZES = (20, 50, 100, 200, 500, 1000, 2000)
ALL_TERMS = "all terms"
ONE_CLUSTER = "one cluster"
TASKS = ("classification", "clustering")


class Entry(NamedTuple):
    name: str
    method: AnyMethod
    terms: int = 0  # kept by a selector


@dataclass(frozen=True)
class Lineup:
    """What runs on each corpus: methods, or selectors at several vocabulary sizes."""

    entries: tuple[Entry, ...]
    references: tuple[str, ...] = ()  # shown, but not ranked
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(entry.name for entry in self.entries))

    @property
    def sizes(self) -> list[int]:
        return sorted({entry.terms for entry in self.entries} - {0})


def lineup_of(
    methods: Any = None, selectors: Sequence[str] = (), sizes: Sequence[Any] = (), by: str = "classification"
) -> Lineup:
    check_choice("by", by, TASKS)
    selectors = [selectors] if isinstance(selectors, str) else list(dict.fromkeys(selectors))
    if not selectors:
        if len(sizes) or by == "clustering":
            raise StclibError(
                "Vocabulary sizes and clustering are for comparing selectors. Name some, such as df and tp."
            )
        named = named_methods(SCHEMES.keys() if methods is None else methods)
        return Lineup(tuple(Entry(name, method) for name, method in named.items()))
    start, *others = named_methods(Settings() if methods is None else methods).values()
    if others or not isinstance(start, Settings):
        raise StclibError("Selectors are compared under one method, which must be a scheme or a Settings.")
    return _selector_lineup(start, selectors, list(sizes) or SIZES, by == "clustering")


def _selector_lineup(start: Settings, selectors: list[str], sizes: Sequence[int], clusters: bool) -> Lineup:
    if not all(isinstance(size, numbers.Integral) and size > 0 for size in sizes):
        raise StclibError(f"Vocabulary sizes must be whole numbers above 0; got {', '.join(map(str, sizes))}.")
    for name in selectors:
        check_choice("A selector", name, SELECTORS)
        if clusters and SELECTORS[name].needs_labels:
            raise StclibError(f"Clustering must not see labels, and the selector {name} needs them.")
    whole = with_defaults(start, ("select", "keep", "min_confidence"))
    notes = []
    if clusters and scheme_needs_labels(whole):
        notes.append(f"Clustering must not see labels, so it uses {clustering.SCHEME} in place of {whole.scheme}.")
        whole = whole.replace(scheme=clustering.SCHEME)
    if clusters and not whole.stop_words:
        notes.append("Pinto et al. remove stop words and stem first. This run keeps stop words.")
    references = [Entry(ALL_TERMS, whole)]
    if clusters:
        references.append(Entry(ONE_CLUSTER, MAJORITY))
    counts = sorted(set(map(int, sizes)))
    selected = [Entry(name, whole.replace(select=name, keep=size), size) for name in selectors for size in counts]
    return Lineup((*selected, *references), tuple(entry.name for entry in references), tuple(notes))


def _cluster(seeds: list[int], folds: Folds, number: int, method: AnyMethod) -> Outcome:
    """A scorer for which a fold is one seed of k-means on every document."""
    training = folds[0].given
    assignments = np.zeros(len(training.index), int)
    if isinstance(method, Settings):
        assignments = clustering.cluster(training, method, seed=seeds[number]).assignments
    return Outcome(score=clustering.clustering_f(training.classes(), assignments))


MAX_REPEATS = 100
_HOLDOUTS = 5


@dataclass(frozen=True)
class Protocol:
    """Repeat r uses the splits of `Experiment` with the seed + r."""

    folds: int | None = None
    test_share: float | None = None
    own_split: bool = False
    repeats: int | None = None
    seed: int = 0
    clustering: bool = False

    def __post_init__(self) -> None:
        SplitOptions(self.test_share, self.folds, self.seed)  # refuses impossible ones
        repeats = self.repeats
        if repeats is not None and not (isinstance(repeats, numbers.Integral) and 1 <= repeats <= MAX_REPEATS):
            raise StclibError(f"repeats must be a whole number from 1 to {MAX_REPEATS}; got {repeats!r}.")
        if self.own_split and (self.folds or self.test_share or repeats):
            raise StclibError("A corpus's own split takes no folds, test share or repeats.")
        if self.clustering and (self.folds or self.test_share or self.own_split):
            raise StclibError("Clustering uses every document, so it takes no folds, test share or own split.")

    @property
    def seeds(self) -> list[int]:
        usual = 1
        if self.clustering:
            usual = CLUSTERING_SEEDS
        elif self.test_share:
            usual = _HOLDOUTS
        return [(int(self.seed) + repeat) % 2**32 for repeat in range(self.repeats or usual)]

    @property
    def _folds(self) -> int | None:
        return None if self.test_share or self.own_split else self.folds or DEFAULT_FOLDS

    def apply(self, corpus: Corpus) -> tuple[CorpusFolds, tuple[str, ...]]:
        """The corpus's folds, and the notes on it and on them."""
        corpus.require_labels("A benchmark")
        if self.clustering:
            corpus.required_codes("Scoring clusters")
            every_document = Split(corpus.documents, np.zeros(0, int))
            return CorpusFolds(Experiment(corpus), [every_document] * len(self.seeds)), corpus.notes
        if self.own_split and corpus.is_test is None:
            raise StclibError("It has no split of its own.")
        repeats = [Experiment(corpus, folds=self._folds, test_share=self.test_share, seed=seed) for seed in self.seeds]
        notes = repeats[0].notes
        if not self.own_split and (corpus.columns.time or corpus.columns.group):
            notes += (repeats[0].plan.explanation,)
        return CorpusFolds(repeats[0], [split for each in repeats for split in each.splits]), notes

    @property
    def summary(self) -> str:
        first, last = self.seeds[0], self.seeds[-1]
        seeds = f"seed {first}" if first == last else f"seeds {first} to {last}"
        if self.clustering:
            return f"k-means on all documents, with as many clusters as classes, {seeds}"
        if self.own_split:
            return "each corpus's own training and test split"
        if self.test_share:
            splits = counted(len(self.seeds), "random stratified split")
            return f"{splits} with {100 * self.test_share:g}% for testing, {seeds}"
        repeated = f", repeated {len(self.seeds)} times" if len(self.seeds) > 1 else ""
        return f"stratified {self._folds}-fold cross-validation{repeated}, {seeds}"


class CorpusRecord(NamedTuple):
    """What a paper says of a corpus."""

    documents: int
    classes: int
    sha256: str  # of the file if it is one, and otherwise `content_digest`
    of_file: bool
    has_several_labels: bool = False

    @classmethod
    def of(cls, corpus: Corpus, source: Any = None) -> "CorpusRecord":
        digest = None
        if isinstance(source, str | os.PathLike) and Path(source).is_file():
            with Path(source).open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        elif isinstance(source, io.BytesIO):
            digest = hashlib.sha256(source.getvalue()).hexdigest()
        return cls(
            documents=len(corpus),
            classes=len(corpus.labels),
            sha256=digest or content_digest(corpus),
            of_file=digest is not None,
            has_several_labels=corpus.has_separate_labels,
        )


def content_digest(corpus: Corpus, rows: np.ndarray | None = None) -> str:
    """Of the texts, labels and own split as they were read. The rows are by default the documents."""
    rows = corpus.documents if rows is None else rows
    digest = hashlib.sha256("\0".join(corpus.labels).encode())
    for _, column in corpus.texts.iloc[rows].items():
        digest.update("\0".join(column.tolist()).encode())
    digest.update(corpus.targets[rows].astype("<i4").tobytes())
    for marks in (corpus.is_test, corpus.picked, corpus.group_codes, corpus.times):  # which shape the splits
        digest.update(b"" if marks is None else marks[rows].tobytes())
    digest.update(b"" if corpus.near_copies else b"exact copies only")
    return digest.hexdigest()


_PACKAGES = {"stclib": "stclib", "scikit-learn": "scikit-learn", "SciPy": "scipy", "NumPy": "numpy"}


@cache
def versions() -> dict[str, str]:
    found = {}
    for name, package in _PACKAGES.items():
        with suppress(metadata.PackageNotFoundError):  # stclib, when run from a checkout that is not installed
            found[name] = metadata.version(package)
    return found | {"Python": platform.python_version()}


_FIRST_LINE = "stclib checkpoint 1\n"


class Checkpoint:
    """Scores noted as they come, so that an interrupted benchmark resumes.

    They are kept in memory and, given a path, as a line for each fit in that file. It holds no text.
    """

    def __init__(self, path: str | Path | None = None) -> None:
        self.scores: dict[str, tuple[float, float]] = {}
        self._path = Path(path) if path else None
        self._append("")
        text = self._path.read_text(encoding="utf-8", errors="replace") if self._path else ""
        if text and not text.startswith(_FIRST_LINE):
            raise StclibError(f"{path} is not a checkpoint, and would be damaged. Choose another name.")
        for line in text.splitlines()[1:]:
            with suppress(ValueError, TypeError):  # a line that the interruption cut short
                key, score, accuracy = json.loads(line)
                self.scores[key] = float(score), float(accuracy)
        self._append("\n" if text else _FIRST_LINE)

    def note(self, key: str, score: float, accuracy: float) -> None:
        self.scores[key] = score, accuracy
        self._append(json.dumps([key, score, accuracy]) + "\n")

    def _append(self, text: str) -> None:
        if self._path is None:
            return
        try:
            with self._path.open("a", encoding="utf-8") as file:
                file.write(text)
        except OSError as error:
            raise CheckpointError(f"Cannot write the checkpoint {self._path}: {error.strerror}.") from error


class CheckpointError(StclibError):
    """No fault of the corpus that was being scored."""


@dataclass(frozen=True, eq=False, repr=False)
class Benchmark:
    lineup: Lineup
    protocol: Protocol
    data: dict[str, CorpusRecord]
    fits: pd.DataFrame  # corpus, method, terms, fold, score, accuracy
    failures: tuple[str, ...]
    remarks: tuple[str, ...]  # on the corpora, and on the run

    def __repr__(self) -> str:
        return f"<Benchmark: {self.ranking.conclusion}>\n{self.table.round(4)}"

    @property
    def measure(self) -> str:
        if self.protocol.clustering:
            return "Clustering F"
        kinds = {record.has_several_labels for record in self.data.values()}
        return "Macro-F1 (micro-F1 with several labels)" if len(kinds) > 1 else capitalised(score_name(kinds.pop()))

    def _by_corpus(self, column: str, statistic: str) -> pd.DataFrame:
        """A selector's score on a fold is its mean over the sizes."""
        by_fold = self.fits.groupby(["corpus", "method", "fold"])[column].mean()
        table = by_fold.groupby(["corpus", "method"]).agg(statistic).unstack()
        return table.reindex(index=self.fits["corpus"].unique(), columns=self.lineup.names)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Corpora × methods: the mean over the folds, or NaN where a method could not run."""
        return self._by_corpus("score", "mean")

    @cached_property
    def spread(self) -> pd.DataFrame:
        """As `table`: the standard deviation over the folds."""
        return self._by_corpus("score", "std")

    @cached_property
    def accuracy(self) -> pd.DataFrame:
        return self._by_corpus("accuracy", "mean")

    @cached_property
    def curves(self) -> pd.DataFrame:
        """For selectors, a row for each corpus, selector and number of terms."""
        selected = self.fits[self.fits["terms"] > 0].rename(columns={"method": "selector"})
        scores = selected.groupby(["corpus", "selector", "terms"], sort=False)["score"]
        return scores.agg(score="mean", spread="std").reset_index()

    @property
    def mean_curves(self) -> pd.Series:
        """By selector and number of terms, over the corpora of `complete`."""
        curves = self.curves
        comparable = curves["corpus"].isin(self.complete.index) & curves["selector"].isin(self.complete.columns)
        return curves[comparable].groupby(["selector", "terms"], sort=False)["score"].mean()

    @property
    def mean_references(self) -> dict[str, float]:
        return self.complete.filter(self.lineup.references).mean().to_dict()

    @cached_property
    def complete(self) -> pd.DataFrame:
        """The part of `table` that can be compared: methods that ran somewhere, on corpora where they all ran."""
        ran = self.table.dropna(axis=1, how="all")
        return ran.dropna() if len(ran.dropna()) else ran.dropna(axis=1)

    @cached_property
    def ranking(self) -> Ranking:
        return rank(self.complete.drop(columns=list(self.lineup.references), errors="ignore"))

    @property
    def scores(self) -> dict[str, dict[str, float]]:
        return _nested(self.table)

    @property
    def mean_ranks(self) -> dict[str, float]:
        return self.ranking.mean_ranks

    @property
    def friedman_p(self) -> float | None:
        return self.ranking.friedman_p

    @property
    def pairs(self) -> list[dict[str, Any]]:
        return self.ranking.pairs

    @property
    def warnings(self) -> list[str]:
        """What limits the conclusion."""
        found = list(self.failures)
        unranked = [
            *self.table.index.difference(self.complete.index),
            *self.table.columns.difference(self.complete.columns),
        ]
        if unranked:
            found.append(f"Left out of the means, ranks and tests, for lack of a score: {quoted(*unranked)}.")
        digests = pd.Series({name: record.sha256 for name, record in self.data.items()})
        copies = list(digests.index[digests.duplicated(keep=False)])
        if copies:
            found.append(f"The tests take corpora to be independent, but some are the same data: {quoted(*copies)}.")
        if self.ranking.too_few:
            found.append(self.ranking.too_few)
        return found

    @property
    def notes(self) -> list[str]:
        return [*self.warnings, *self.lineup.notes, *self.remarks]

    def to_dict(self) -> dict[str, Any]:
        curves = self.curves.replace(np.nan, None).to_dict("records")
        return {
            "scores": self.scores,
            "spread": _nested(self.spread),
            "mean_ranks": self.mean_ranks,
            "friedman_p": self.friedman_p,
            "pairs": self.pairs,
            **({"curves": curves} if curves else {}),
            "notes": self.notes,
        }


def _nested(table: pd.DataFrame) -> dict[str, dict[str, float]]:
    return {corpus: row.dropna().to_dict() for corpus, row in table.iterrows()}


_COLUMNS = ["corpus", "method", "terms", "fold", "score", "accuracy"]


class _Prepared(NamedTuple):
    """A corpus that is ready to be scored."""

    folds: CorpusFolds
    notes: tuple[str, ...]
    record: CorpusRecord
    digest: str  # of all that a score depends on


@dataclass
class BenchmarkRun:
    lineup: Lineup
    protocol: Protocol
    checkpoint: Checkpoint
    read: Callable[[Any], Corpus]
    workers: Workers = field(default_factory=Workers)

    def over(self, corpora: Mapping[str, Any], progress: Progress | None = None) -> Benchmark:
        """The next corpus is read and split while this one is scored. One that fails costs only its own row."""
        self._data: dict[str, CorpusRecord] = {}
        self._rows: list[tuple] = []
        self._failures: list[str] = []
        self._remarks: list[str] = []
        self._earlier_keys = set(self.checkpoint.scores)
        self._resumed = 0
        preparations = run_ahead(partial(self._prepare, source) for source in corpora.values())
        for number, (name, prepare) in enumerate(zip(corpora, preparations, strict=True)):
            for done in self._guarded(name, prepare):
                if progress:
                    progress((number + done) / len(corpora))
        if not self._rows:
            raise StclibError(" ".join(["Nothing could be scored.", *self._failures[:3]]))
        if self._resumed:
            self._remarks.insert(0, f"Resumed: the scores of {counted(self._resumed, 'fit')} came from an earlier run.")
        return Benchmark(
            lineup=self.lineup,
            protocol=self.protocol,
            data=self._data,
            fits=pd.DataFrame(self._rows, columns=_COLUMNS),
            failures=tuple(self._failures),
            remarks=tuple(self._remarks),
        )

    def _prepare(self, source: Any) -> _Prepared:
        corpus = self.read(source)
        folds, notes = self.protocol.apply(corpus)
        # A model also learns from the unlabelled rows, and from the names and descriptions of the classes.
        digest = content_digest(corpus, np.append(corpus.documents, corpus.pool))
        if corpus.named_classes:
            digest += repr(corpus.named_classes)
        return _Prepared(folds, notes, CorpusRecord.of(corpus, source), digest)

    def _guarded(self, name: str, prepare: Callable[[], _Prepared]) -> Iterator[float]:
        yield 0
        try:
            yield from self._score(name, prepare())
        except (WorkerError, CheckpointError):
            raise
        except (StclibError, MemoryError) as error:
            self._failures.append(f"{name} failed and is left out: {str(error) or 'Out of memory.'}")
        yield 1

    def _score(self, name: str, prepared: _Prepared) -> Iterator[float]:
        """Yields the share that is done."""
        folds = prepared.folds
        methods = {entry: method_key(entry.method) for entry in self.lineup.entries}
        fits = list(product(dict.fromkeys(methods.values()), range(len(folds))))
        keys = self._checkpoint_keys(prepared.digest, fits)
        self._resumed += len(self._earlier_keys.intersection(keys.values()))
        scores = {fit: self.checkpoint.scores[key] for fit, key in keys.items() if key in self.checkpoint.scores}
        pending = [fit for fit in fits if fit not in scores]

        is_clustering = self.protocol.clustering
        scorer = partial(_cluster, self.protocol.seeds) if is_clustering else classify
        errors = {}
        for done, (fit, outcome) in enumerate(run_fits(self.workers, folds, pending, scorer), 1):
            if outcome.error:
                errors[fit[0]] = outcome.error
            else:
                scores[fit] = outcome.score, outcome.accuracy
                if fit in keys:
                    self.checkpoint.note(keys[fit], outcome.score, outcome.accuracy)
            yield 1 - (len(pending) - done) / len(fits)

        failed = {entry.name: errors[method] for entry, method in methods.items() if method in errors}
        if len(failed) == len(self.lineup.names):
            raise StclibError(next(iter(failed.values())))
        self._failures += [f"{quoted(method)} failed on {name}: {reason}" for method, reason in failed.items()]
        fitted = (method for method, _ in pending if method not in errors)  # a resumed corpus is not encoded again
        self._remarks += [f"{name}: {note}" for note in (*prepared.notes, *folds.notes(fitted))]
        self._data[name] = prepared.record
        for entry, method in methods.items():
            if entry.name not in failed:
                for fold in range(len(folds)):
                    self._rows.append((name, entry.name, entry.terms, fold, *scores[method, fold]))

    def _checkpoint_keys(self, digest: str, fits: list[Fit]) -> dict[Fit, str]:
        """A user's pipeline gets none: its code may have been edited since, and we could not tell."""
        context = repr((digest, self.protocol, versions()))
        return {
            (method, fold): hashlib.sha256(f"{context} {method!r} {fold}".encode()).hexdigest()[:32]
            for method, fold in fits
            if not isinstance(method, Pipeline)
        }
