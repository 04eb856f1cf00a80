"""How few terms are enough? F against vocabulary size, on the training documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.experiment import clustering
from stclib.experiment.experiment import Experiment
from stclib.experiment.folds import Progress
from stclib.experiment.sweep import Sweep
from stclib.selection.strength import EXACT_DOCUMENTS
from stclib.settings import Settings

TOLERANCE = 0.01
CLUSTERING_SEEDS = 3


@dataclass(frozen=True, eq=False)
class SizeCurves:
    points: pd.DataFrame  # selector, terms, f
    all_terms: float
    vocabulary: int
    one_cluster: float | None
    notes: tuple[str, ...]

    @property
    def smallest(self) -> pd.Series | None:
        """The fewest terms that come within one point of all terms."""
        enough = self.points[self.points["f"] >= self.all_terms - TOLERANCE]
        return None if enough.empty else enough.sort_values(["terms", "f"], ascending=[True, False]).iloc[0]


def sizes_below(vocabulary: int) -> list[int]:
    sizes = [step * 10**power for power in range(1, 8) for step in (1, 2, 5)]
    return [size for size in sizes if size < vocabulary] or list(range(1, max(2, vocabulary)))


def selections(experiment: Experiment, settings: Settings, selectors: Sequence[str]) -> list[Settings]:
    """All terms first, then each selector at each size that every fold can supply."""
    whole = settings.replace(select=None, keep=None, min_confidence=0)
    # A fold's vocabulary is smaller than that of all the training documents.
    sizes = sizes_below(int(experiment.training_folds(settings)[0].training.frequent(settings).sum()))
    return [whole, *(whole.replace(select=name, keep=size) for name in selectors for size in sizes)]


def classification_curves(
    experiment: Experiment, sweep: Sweep, candidates: list[Settings], progress: Progress | None = None
) -> SizeCurves:
    return _curves(experiment, candidates, sweep.scores(candidates, progress).mean(axis=1), None)


def clustering_curves(
    experiment: Experiment, candidates: list[Settings], progress: Progress | None = None
) -> SizeCurves:
    """K-means learns nothing from labels, so it needs no folds; seeds are averaged instead."""
    training, scores, baseline = experiment.training_set(candidates[0]), [], None
    for done, settings in enumerate(candidates, 1):
        runs = [clustering.cluster(training, settings, seed=seed).scores for seed in range(CLUSTERING_SEEDS)]
        scores.append(np.mean([run["f"] for run in runs]))
        baseline = runs[0]["baseline_f"]
        if progress:
            progress(done / len(candidates))
    return _curves(experiment, candidates, np.array(scores), baseline)


def _curves(
    experiment: Experiment, candidates: list[Settings], scores: np.ndarray, baseline: float | None
) -> SizeCurves:
    whole, *selected = candidates
    points = pd.DataFrame(
        {"selector": [each.select for each in selected], "terms": [each.keep for each in selected], "f": scores[1:]}
    )
    training = experiment.training_set(whole)
    sampled = len(training.index) > EXACT_DOCUMENTS and (points["selector"] == "ts").any()
    notes = (f"Term Strength uses a seeded sample of at most {EXACT_DOCUMENTS:,} documents.",) if sampled else ()
    return SizeCurves(points, float(scores[0]), int(training.frequent(whole).sum()), baseline, notes)
