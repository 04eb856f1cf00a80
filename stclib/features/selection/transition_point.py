"""Transition Point: a term scores by how near its frequency is to where a document's common and rare terms meet."""

import numpy as np

from stclib.features.text.index import Index


def transition_points(index: Index, method: str) -> np.ndarray:
    """TP of each document; 0 for an empty one."""
    documents = index.documents()
    if method == "booth":
        once = np.bincount(documents, index.tf == 1, len(index))
        return (np.sqrt(8 * once + 1) - 1) / 2
    highest = int(index.tf.max(initial=0))
    # Document and tf are packed into one number, so one sort puts each document's frequencies in falling order.
    falling = np.sort(documents * np.int64(highest + 1) + (highest - index.tf))
    repeats = np.flatnonzero(falling[1:] == falling[:-1])
    # One past the frequency that we want: the first repeated one, or else the document's end.
    after = index.starts[1:].astype(np.int64)
    np.minimum.at(after, documents[repeats], repeats)
    filled = np.diff(index.starts) > 0
    points = np.zeros(len(index))
    points[filled] = highest - falling[np.maximum(after - 1, index.starts[:-1])[filled]] % (highest + 1)
    return points


def idtp(index: Index, method: str) -> np.ndarray:
    """Per entry: 1 / (|TP − tf| + 1)."""
    return 1 / (np.abs(transition_points(index, method)[index.documents()] - index.tf) + 1)


def transition_scores(index: Index, method: str) -> np.ndarray:
    return np.bincount(index.term_ids, idtp(index, method), len(index.vocabulary))


def first_rounds(index: Index, method: str, tie_scores: np.ndarray) -> np.ndarray:
    """The first round in which any document offers each term."""
    documents = index.documents()
    order = np.lexsort((-tie_scores[index.term_ids], -idtp(index, method), documents))
    rounds = np.full(len(index.vocabulary), np.inf)
    np.minimum.at(rounds, index.term_ids[order], np.arange(1.0, len(order) + 1) - index.starts[documents])
    return rounds
