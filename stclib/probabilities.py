"""Scores to probabilities: softmax(score / T). One T serves every class, so no label changes."""

import numpy as np
from scipy.special import logsumexp, softmax

_LOG_RANGE = (-9.0, 9.0)  # of T, around the scores' own spread


def probabilities(scores: np.ndarray, temperature: float) -> np.ndarray:
    return softmax(scores / temperature, axis=1)


def fit_temperature(scores: np.ndarray, true: np.ndarray) -> float:
    """The T of least log loss on held-out scores; 1 if there are none.

    As in Platt's scaling, a label is trusted only (n + 1) times in (n + 2). Without that, documents that are all
    classified rightly would drive T to 0 and every probability to 1.
    """
    from scipy.optimize import minimize_scalar

    if not len(scores):
        return 1.0
    behind = scores - scores.max(axis=1, keepdims=True)
    spread = float(-behind.mean()) or 1.0
    doubt, own = 1 / (len(true) + 2), behind[np.arange(len(true)), true]
    others = (behind.sum(axis=1) - own) / (behind.shape[1] - 1)
    expected = np.mean((1 - doubt) * own + doubt * others)

    def log_loss(log_scale: float) -> float:
        temperature = spread * np.exp(log_scale)
        return logsumexp(behind / temperature, axis=1).mean() - expected / temperature

    return spread * float(np.exp(minimize_scalar(log_loss, bounds=_LOG_RANGE, method="bounded").x))
