"""The test documents in two dimensions: near each other where their vectors are alike."""

import numpy as np
import pandas as pd

from stclib.experiment.experiment import Experiment
from stclib.experiment.result import Result

MAPPED = 800
_PERPLEXITY = 30


def document_map(experiment: Experiment, result: Result) -> pd.DataFrame:
    """document, true, predicted, x and y, for every test document or a random `MAPPED` of them."""
    settings, dice = result.settings, np.random.default_rng(experiment.seed)
    chosen = np.sort(dice.permutation(len(result.tested))[:MAPPED])
    space = experiment.test_folds(settings)[0].training.embedded(settings).space
    vectors = space.embed(experiment.index(settings).rows(result.tested[chosen])).vectors(settings)
    x, y = _layout((vectors @ vectors.T).toarray()).T
    columns = {"document": result.tested, "true": result.true, "predicted": result.predicted}
    return pd.DataFrame({name: values[chosen] for name, values in columns.items()} | {"x": x, "y": y})


def _layout(cosines: np.ndarray) -> np.ndarray:
    """t-SNE from the first two principal components, so that a small slider move makes a like map."""
    from sklearn.decomposition import KernelPCA
    from sklearn.manifold import TSNE

    count = len(cosines)
    if count < 4 or np.ptp(cosines) < 1e-9:  # nothing to lay out, so a row
        return np.column_stack([np.arange(count), np.zeros(count)])
    start = KernelPCA(2, kernel="precomputed", random_state=0).fit_transform(cosines)
    start = 1e-4 * start / (start.std() or 1) + np.random.default_rng(0).normal(0, 1e-6, start.shape)
    options = {"perplexity": min(_PERPLEXITY, (count - 1) / 3), "max_iter": 400, "angle": 0.7, "random_state": 0}
    return TSNE(metric="precomputed", init=start, **options).fit_transform(np.sqrt(np.maximum(0, 2 - 2 * cosines)))
