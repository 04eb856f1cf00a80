"""Precision, recall and F from counts, and their bootstrap."""

import numpy as np
from scipy import sparse

from stclib.classifiers import UNLABELLED
from stclib.threads import slices
from stclib.weighting.statistics import inverse

_RESAMPLES = 1000
_BLOCK_CELLS = 2_000_000


def class_counts(true: np.ndarray, predicted: np.ndarray, classes: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Per class: documents got right, documents given the class, documents in it."""
    return (
        np.bincount(true[true == predicted], minlength=classes),
        np.bincount(predicted + 1, minlength=classes + 1)[1:],
        np.bincount(true, minlength=classes),
    )


def f_scores(right: np.ndarray, given: np.ndarray, support: np.ndarray) -> np.ndarray:
    return 2 * right * inverse(given + support)


def macro(right: np.ndarray, given: np.ndarray, support: np.ndarray) -> np.ndarray:
    """The mean F over the classes that have test documents, which run along the last axis."""
    tested = support > 0
    return (f_scores(right, given, support) * tested).sum(axis=-1) / tested.sum(axis=-1)


def macro_f1(true: np.ndarray, predicted: np.ndarray) -> float:
    return float(macro(*class_counts(true, predicted, int(max(true.max(), predicted.max())) + 1)))


def resampled_macro_f1(true: np.ndarray, predictions: list[np.ndarray], classes: int, seed: int) -> np.ndarray:
    """Methods × resamples. Every method sees the same resamples, so differences are paired.

    Documents with the same outcome are interchangeable, so only the outcomes' counts are drawn.
    """
    shape = (classes + 1,) * (1 + len(predictions))
    keys, counts = np.unique(np.ravel_multi_index([true, *predictions], shape, mode="wrap"), return_counts=True)
    actual, *guesses = np.unravel_index(keys, shape)

    def tally(draws: np.ndarray, codes: np.ndarray) -> np.ndarray:
        places = (np.arange(len(codes)), codes)
        return (draws @ sparse.csr_array((np.ones(len(codes)), places), shape=(len(codes), classes + 1)))[:, :-1]

    random, blocks = np.random.default_rng(seed), []
    for block in slices(_RESAMPLES, _BLOCK_CELLS // len(keys)):
        draws = random.multinomial(len(true), counts / len(true), block.stop - block.start)
        support = tally(draws, actual)
        hits = [np.where(guess == actual, actual, UNLABELLED % (classes + 1)) for guess in guesses]
        blocks.append(
            [macro(tally(draws, hit), tally(draws, guess), support) for hit, guess in zip(hits, guesses, strict=True)]
        )
    return np.concatenate(blocks, axis=1)


def interval(samples: np.ndarray, estimate: float) -> tuple[float, float]:
    """Centred on the estimate: with many small classes, resampling drops some, which biases macro-F1."""
    low, middle, high = np.percentile(samples, [2.5, 50, 97.5])
    return max(0, estimate + float(low - middle)), min(1, estimate + float(high - middle))


def difference_interval(samples: np.ndarray, estimate: float) -> tuple[float, float]:
    """Not centred: pairing cancels most of the bias, and a shift would lift a bound of exactly 0 off it."""
    low, high = np.percentile(samples, [2.5, 97.5])
    return min(float(low), estimate), max(float(high), estimate)
