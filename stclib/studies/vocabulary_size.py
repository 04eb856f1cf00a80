"""How few terms are enough? F against vocabulary size, on the training documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.evaluation.experiment import Experiment
from stclib.evaluation.sweep import Sweep
from stclib.evaluation.uncertainty import half_width
from stclib.features.selection.term_strength import EXACT_DOCUMENTS
from stclib.settings import Settings
from stclib.studies import clustering
from stclib.threads import Progress

TOLERANCE = 0.01
CLUSTERING_SEEDS = 3
_RESAMPLES = 60
_ROUND_SIZES = [step * 10**power for power in range(1, 8) for step in (1, 2, 5)]  # 10, 20, 50, 100 and so on


@dataclass(frozen=True, eq=False)
class SizeCurves:
    points: pd.DataFrame  # selector, terms, f, and its 95% interval: low, high
    all_terms: float
    vocabulary: int
    one_cluster: float | None
    score_name: str
    notes: tuple[str, ...]

    @property
    def peak(self) -> pd.Series | None:
        """The best selection, if it is clearly better than all terms."""
        best = self.points.loc[self.points["f"].idxmax()]
        return best if best["low"] > self.all_terms + TOLERANCE else None

    @property
    def beats_one_cluster(self) -> pd.Series:
        return self.points["low"] > (-1 if self.one_cluster is None else self.one_cluster)

    @property
    def smallest(self) -> pd.Series | None:
        """The fewest terms within one point of `peak` or, with none, from which a curve stays that near all terms.

        A lone lucky point on a jagged curve is no advice, nor is a clustering no better than one cluster.
        """
        points = self.points.sort_values("terms", ascending=False)
        peak = self.peak
        if peak is not None:
            is_near = points["f"] >= peak["f"] - TOLERANCE
        else:
            is_near = points.groupby("selector")["f"].cummin() >= self.all_terms - TOLERANCE
        enough = points[is_near & self.beats_one_cluster[points.index]]
        return None if enough.empty else enough.sort_values(["terms", "f"], ascending=[True, False]).iloc[0]


def selections(experiment: Experiment, settings: Settings, selectors: Sequence[str]) -> list[Settings]:
    """All terms first, then each selector at each size that every fold can supply."""
    whole = settings.replace(select=None, keep=None, min_confidence=0)
    # A fold's vocabulary is smaller than that of all the training documents.
    vocabulary = int(experiment.training_folds(settings)[0].training(settings).frequent(settings).sum())
    sizes = [size for size in _ROUND_SIZES if size < vocabulary] or list(range(1, max(2, vocabulary)))
    return [whole, *(whole.replace(select=name, keep=size) for name in selectors for size in sizes)]


def classification_curves(
    experiment: Experiment, sweep: Sweep, candidates: list[Settings], progress: Progress | None = None
) -> SizeCurves:
    scores = sweep.scores(candidates, progress)
    return _curves(experiment, candidates, scores.mean(axis=1), half_width(scores, sweep.test_to_train), None)


def clustering_curves(
    experiment: Experiment, candidates: list[Settings], progress: Progress | None = None
) -> SizeCurves:
    """K-means learns nothing from labels, so it needs no folds; seeds are averaged instead."""
    experiment.corpus.required_codes("Scoring clusters")
    training = experiment.holdout_fold(candidates[0]).given
    finished = 0

    def report(share_of_run: float) -> None:
        if progress:
            progress((finished + share_of_run) / (len(candidates) * CLUSTERING_SEEDS))

    scores, margins = [], []
    for settings in candidates:
        runs = []
        for seed in range(CLUSTERING_SEEDS):
            runs.append(clustering.cluster(training, settings, seed=seed, progress=report))
            finished += 1
        scores.append(np.mean([run.scores["f"] for run in runs]))
        margins.append(_margin(training.classes(), [run.assignments for run in runs]))
    return _curves(experiment, candidates, np.array(scores), np.array(margins), runs[0].scores["baseline_f"])


def _margin(classes: np.ndarray, runs: list[np.ndarray]) -> float:
    """How far F moves with the seed and with the documents that are scored. Seeds alone often agree exactly."""
    random = np.random.default_rng(0)
    draws = (random.integers(len(classes), size=len(classes)) for _ in range(_RESAMPLES))
    scores = [clustering.clustering_f(classes[drawn], run[drawn]) for drawn in draws for run in runs]
    return 1.96 * float(np.std(scores))


def _curves(
    experiment: Experiment, candidates: list[Settings], scores: np.ndarray, margins: np.ndarray, baseline: float | None
) -> SizeCurves:
    whole, *selected = candidates
    points = pd.DataFrame({"selector": [each.select for each in selected], "terms": [each.keep for each in selected]})
    points = points.assign(f=scores[1:], low=(scores - margins).clip(0)[1:], high=(scores + margins).clip(0, 1)[1:])
    training = experiment.training_set(whole)
    sampled = len(training.index) > EXACT_DOCUMENTS and (points["selector"] == "ts").any()
    notes = (f"Term Strength uses a seeded sample of at most {EXACT_DOCUMENTS:,} documents.",) if sampled else ()
    return SizeCurves(
        points=points,
        all_terms=float(scores[0]),
        vocabulary=int(training.frequent(whole).sum()),
        one_cluster=baseline,
        score_name=experiment.score_name,
        notes=notes,
    )
