"""Comparisons: the paper's experiment, the leaderboard and the ablation."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np
import pandas as pd

from stclib.catalogue import ENTROPIES, ZONE_WEIGHTS
from stclib.errors import StclibError
from stclib.experiment import significance
from stclib.experiment.experiment import Experiment
from stclib.experiment.folds import MAJORITY, SCIKIT_LEARN, Method, Progress
from stclib.experiment.result import Result
from stclib.experiment.sweep import Sweep
from stclib.settings import Settings, with_defaults

PAPER_SCHEMES = ("tfidf", "itc", "improved-itc", "contrast-itc")
REPEATS = 2
BASELINE = "baseline"


def paper_experiment(experiment: Experiment, settings: Settings) -> dict[str, Result]:
    """The paper's three schemes and ours, with its classifier on whole words, on the test documents."""
    plain = with_defaults(settings, ("classifier", "subwords", "meaning", "min_confidence"))
    return {scheme: experiment.evaluate(plain.replace(scheme=scheme)) for scheme in PAPER_SCHEMES}


def plain_tfidf(settings: Settings) -> Settings:
    """What a score is set against: the same classifier, threshold and text options, on all whole words."""
    return with_defaults(settings, ("subwords", "meaning", "select", "keep")).replace(scheme="tfidf")


def paper_table(results: Mapping[str, Result]) -> pd.DataFrame:
    """A row per scheme and tested class."""
    table = pd.concat({scheme: result.per_class for scheme, result in results.items()}, names=["scheme"])
    return table[table["support"] > 0].reset_index()[["scheme", "class", "recall", "precision", "f1"]]


def paper_summary(results: Mapping[str, Result]) -> pd.DataFrame:
    """A row per scheme. Verdicts belong to the leaderboard, which corrects for comparing many."""
    rows = [(scheme, result.macro_f1, *result.macro_f1_interval, result.accuracy) for scheme, result in results.items()]
    return pd.DataFrame(rows, columns=["scheme", "macro_f1", "low", "high", "accuracy"])


def usual_schemes(settings: Settings) -> list[str]:
    return list(dict.fromkeys([*PAPER_SCHEMES, settings.scheme]))


def contenders(settings: Settings, schemes: Sequence[str] = (), classifiers: Sequence[str] = ()) -> dict[str, Method]:
    """Schemes × classifiers, by default the paper's and the current ones, and the two baselines."""
    suffix = " + subwords" if settings.subwords else ""
    ours: dict[str, Method] = {
        f"{scheme}{suffix}, {classifier}": settings.replace(scheme=scheme, classifier=classifier, min_confidence=0)
        for scheme, classifier in product(schemes or usual_schemes(settings), classifiers or [settings.classifier])
    }
    return ours | {SCIKIT_LEARN: SCIKIT_LEARN, MAJORITY: MAJORITY}


def leaderboard(
    sweep: Sweep, methods: Mapping[str, Method], baseline: str = SCIKIT_LEARN, progress: Progress | None = None
) -> pd.DataFrame:
    """`baseline` is a row's name, or the start of one: the first such row is taken."""
    rows = [row for row, name in enumerate(methods) if name.startswith(baseline)]
    if not rows:
        raise StclibError(f"The baseline must be one of the rows: {'; '.join(methods)}. Got {baseline!r}.")
    references = np.full(len(methods), rows[0])
    table = _paired_table(sweep, methods, references, progress)
    return table.sort_values("macro_f1", ascending=False, kind="stable", ignore_index=True)


def ablation_steps(settings: Settings) -> dict[str, Method]:
    """From TF-IDF to improved-itc if that is the scheme, or else to contrast-itc, one part at a time."""
    scheme = settings.scheme if settings.scheme == "improved-itc" else "contrast-itc"
    full = settings.replace(scheme=scheme, min_confidence=0)
    return {
        "tf · idf": full.replace(scheme="tfidf"),
        "+ log tf": full.replace(scheme="itc"),
        "+ E" if scheme == "improved-itc" else "+ K": full.replace(a=0, **dict.fromkeys(ZONE_WEIGHTS, 0)),
        "+ zone weights": full.replace(a=0),
        "+ evenness": full,
    }


def ablation(sweep: Sweep, steps: Mapping[str, Method], progress: Progress | None = None) -> pd.DataFrame:
    """Each step against the one before it."""
    return _paired_table(sweep, steps, np.maximum(np.arange(len(steps)) - 1, 0), progress)


def entropy_readings(settings: Settings) -> dict[str, Method]:
    return {name: settings.replace(scheme="improved-itc", entropy=name, min_confidence=0) for name in ENTROPIES}


def score_table(scores: np.ndarray, test_to_train: float) -> pd.DataFrame:
    """The mean of each row of fold scores, with its 95% interval."""
    mean, margin = scores.mean(axis=1), significance.half_width(scores, test_to_train)
    return pd.DataFrame({"macro_f1": mean, "low": np.maximum(mean - margin, 0), "high": np.minimum(mean + margin, 1)})


def _paired_table(
    sweep: Sweep, methods: Mapping[str, Method], references: np.ndarray, progress: Progress | None
) -> pd.DataFrame:
    scores, ratio = sweep.scores(list(methods.values()), progress), sweep.folds.test_to_train
    differences = scores - scores[references]
    compared = references != np.arange(len(methods))
    p = np.ones(len(methods))
    p[compared] = significance.holm(significance.p_values(differences[compared], ratio))
    table = score_table(scores, ratio).assign(difference=differences.mean(axis=1), p_value=p)
    table.insert(0, "method", list(methods))
    table["verdict"] = [
        significance.verdict(difference, clear=bool(p_value < significance.LEVEL)) if is_compared else BASELINE
        for difference, p_value, is_compared in zip(table["difference"], p, compared, strict=True)
    ]
    return table
