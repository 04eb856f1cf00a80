"""Comparisons on one corpus: the paper's experiment, the leaderboard and the ablation."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from stclib.catalogue import CUSTOM, ENTROPIES, PRESETS, ZONE_WEIGHTS
from stclib.errors import StclibError
from stclib.evaluation import uncertainty
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.folds import ENCODER, MAJORITY, SCIKIT_LEARN, Method
from stclib.evaluation.metrics import score_key
from stclib.evaluation.result import Result
from stclib.evaluation.sweep import AnyMethod, CorpusFolds, Outcome, Sweep
from stclib.settings import Settings, changed_from_defaults, effective, with_defaults
from stclib.studies.methods import method_named, shown
from stclib.threads import Progress

PAPER_SCHEMES = ("tfidf", "itc", "improved-itc", "contrast-itc")
REPEATS = 2
BASELINE = "baseline"
PROTOCOL = (
    "Five-fold cross-validation, repeated twice, on the training documents, so the scores differ from those on the "
    "test documents. With a time column, each fold is a period that is tested on all before it. "
    "Differences are in points; verdicts use the corrected resampled t-test with Holm's correction, "
    "at the 5% level."
)
Methods = Mapping[str, AnyMethod]


def open_sweep(experiment: Experiment, settings: Settings, **workers: Any) -> Sweep:
    """The leaderboard's folds, for methods of any kind."""
    return Sweep(CorpusFolds(experiment, experiment.training_folds(settings, REPEATS).splits, settings), **workers)


class Comparison:
    """The page, the command and the report all ask this. `sweeps` lends a sweep that has workers, or scores already."""

    def __init__(
        self, experiment: Experiment, settings: Settings, sweeps: Callable[[Settings, int], Sweep] | None = None
    ) -> None:
        self.experiment = experiment
        self.settings = settings
        self._sweeps = sweeps

    @cached_property
    def sweep(self) -> Sweep:
        return self._sweeps(self.settings, REPEATS) if self._sweeps else open_sweep(self.experiment, self.settings)

    @cached_property
    def _paper_settings(self) -> Settings:
        plain = with_defaults(self.settings, ("classifier", "subwords", "meaning", "use_unlabelled", "min_confidence"))
        return plain.replace(rare_shift=False)

    @cached_property
    def paper(self) -> dict[str, Result]:
        """The paper's three schemes and ours, with its classifier on whole words, on the test documents."""
        return {name: self.experiment.evaluate(self._paper_settings.replace(scheme=name)) for name in PAPER_SCHEMES}

    @property
    def paper_note(self) -> str:
        """The settings that `paper` follows and the paper's set-up lacks, or ""."""
        changed = changed_from_defaults(effective(self._paper_settings.replace(scheme="improved-itc")))
        named = [f"{name} is {shown(value)}" for name, value in changed.items() if name not in PRESETS["paper"]]
        return f"This departs from the paper's set-up as stclib reconstructs it: {', '.join(named)}." if named else ""

    @property
    def threshold_note(self) -> str:
        if not self.settings.min_confidence:
            return ""
        return "Comparisons ignore the confidence threshold, since each method's confidence has its own scale."

    def leaderboard(
        self, methods: Methods | None = None, baseline: str | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Best first. If the baseline cannot run, the first method that can takes its place."""
        methods = methods or contenders(self.settings)
        baseline = _baseline_name(methods, baseline)
        outcomes, failures = self._run(methods, progress)
        row = list(outcomes).index(baseline) if baseline in outcomes else 0
        table = self._verdicts(outcomes, references=np.full(len(outcomes), row))
        best_first = table.sort_values(score_key(self.experiment.score_name), ascending=False, kind="stable")
        return _with_failures(best_first, failures)

    def ablation(self, progress: Progress | None = None) -> pd.DataFrame:
        """Each step against the one before it."""
        outcomes, failures = self._run(ablation_steps(self.settings), progress)
        previous = np.maximum(np.arange(len(outcomes)) - 1, 0)
        return _with_failures(self._verdicts(outcomes, references=previous), failures)

    def entropy(self, progress: Progress | None = None) -> pd.DataFrame:
        return self.leaderboard(entropy_readings(self.settings), "off", progress)

    def _run(self, methods: Methods, progress: Progress | None) -> tuple[dict[str, list[Outcome]], dict[str, str]]:
        """The outcomes of the methods that ran on every fold, and why each of the others did not."""
        outcomes, failures = {}, {}
        for name, row in zip(methods, self.sweep.outcomes(list(methods.values()), progress), strict=True):
            errors = [outcome.error for outcome in row if outcome.error]
            if errors:
                failures[name] = errors[0]
            else:
                outcomes[name] = row
        if not outcomes:
            raise StclibError(next(iter(failures.values())))
        return outcomes, failures

    def _verdicts(self, outcomes: dict[str, list[Outcome]], references: np.ndarray) -> pd.DataFrame:
        """Each method against the row that `references` gives for it. A baseline refers to itself."""
        ratio = self.sweep.test_to_train
        scores = np.array([[outcome.score for outcome in row] for row in outcomes.values()])
        differences = scores - scores[references]
        is_compared = references != np.arange(len(outcomes))

        # A few texts that differ in every repeat would look like a steady gain to the t-test alone.
        corpus = self.experiment.corpus
        tested = np.concatenate([split.test for split in self.sweep.folds.splits])
        true = corpus.targets[tested]
        predicted = [np.concatenate([outcome.predicted for outcome in row]) for row in outcomes.values()]
        sign_tests = [
            uncertainty.sign_test(true, ours, predicted[reference], corpus.groups[tested])
            for ours, reference in zip(predicted, references, strict=True)
        ]
        uncorrected = np.maximum(uncertainty.p_values(differences, ratio), sign_tests)
        p_values = np.ones(len(outcomes))
        p_values[is_compared] = uncertainty.holm(uncorrected[is_compared])

        table = uncertainty.score_table(scores, ratio).assign(difference=differences.mean(axis=1), p_value=p_values)
        table.insert(0, "method", list(outcomes))
        table["verdict"] = [
            uncertainty.verdict(difference, clear=bool(p_value < uncertainty.LEVEL))
            for difference, p_value in zip(table["difference"], p_values, strict=True)
        ]
        table.loc[~is_compared, "verdict"] = BASELINE
        return table.rename(columns={"score": score_key(self.experiment.score_name)})


def _with_failures(table: pd.DataFrame, failures: dict[str, str]) -> pd.DataFrame:
    """A method that could not run comes last, with no figures and the reason as its verdict."""
    rows = table.to_dict("records")
    rows += [{"method": name, "verdict": f"failed: {reason}"} for name, reason in failures.items()]
    return pd.DataFrame(rows)


def _baseline_name(methods: Methods, typed: str | None) -> str:
    if not typed:
        return next((name for name, method in methods.items() if method == SCIKIT_LEARN), next(iter(methods)))
    if typed in methods:
        return typed
    for name in methods:
        if name.startswith(typed):
            return name
    raise StclibError(f"The baseline must be one of the rows: {'; '.join(methods)}. Got {typed!r}.")


def plain_tfidf(settings: Settings) -> Settings:
    """What a score is set against: the same classifier, threshold and text options, on all whole words."""
    return with_defaults(settings, ("subwords", "meaning", "select", "keep")).replace(scheme="tfidf")


def contenders(
    settings: Settings,
    schemes: Sequence[str] = (),
    classifiers: Sequence[str] = (),
    formulas: Mapping[str, Settings] | None = None,
) -> dict[str, Method]:
    """Schemes × classifiers, by default the paper's and the current ones, and the baselines.

    A scheme may be one of `formulas`, each of which is `settings` with a named formula.
    """
    suffix = ""
    baselines = [SCIKIT_LEARN, MAJORITY]
    if settings.subwords:
        suffix += " + subwords"
    if settings.meaning:
        suffix += " + meaning"
        baselines.insert(0, ENCODER)
    if CUSTOM in schemes:
        method_named(CUSTOM, settings)  # refuses it if there is no formula
    ours: dict[str, Method] = {}
    schemes = schemes or [*PAPER_SCHEMES, settings.scheme]
    for scheme, classifier in product(schemes, classifiers or [settings.classifier]):
        method = (formulas or {}).get(scheme) or settings.replace(scheme=scheme)
        ours[f"{scheme}{suffix}, {classifier}"] = method.replace(classifier=classifier, min_confidence=0)
    return ours | {name: name for name in baselines}


def ablation_steps(settings: Settings) -> dict[str, Method]:
    """From TF-IDF to improved-itc if that is the scheme, or else to contrast-itc, one part at a time."""
    scheme = settings.scheme if settings.scheme == "improved-itc" else "contrast-itc"
    full = settings.replace(scheme=scheme, min_confidence=0)
    words = full.replace(meaning=None)
    steps: dict[str, Method] = {
        "tf · idf": words.replace(scheme="tfidf"),
        "+ log tf": words.replace(scheme="itc"),
        "+ E" if scheme == "improved-itc" else "+ K": words.replace(a=0, **dict.fromkeys(ZONE_WEIGHTS, 0)),
        "+ zone weights": words.replace(a=0),
        "+ evenness": words,
    }
    if settings.meaning:
        steps["+ meaning"] = full
    return steps


def entropy_readings(settings: Settings) -> dict[str, Method]:
    return {name: settings.replace(scheme="improved-itc", entropy=name, min_confidence=0) for name in ENTROPIES}
