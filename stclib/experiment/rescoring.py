"""The centroid's predictions after a slider move, without rebuilding any vector.

A weight is base · (1 + Ws + a·U), where only Ws and a move, and Ws takes one of eight values. So document
lengths, class centroids and cosines are each a product of a fixed sparse matrix with a few numbers.
"""

import numpy as np
from scipy import sparse

from stclib.classifiers import DENSE_CELLS, SCORE_BLOCK_CELLS, UNLABELLED, dense, tie_break
from stclib.settings import Settings, scheme_of
from stclib.threads import map_blocks, slices
from stclib.weighting.local import count_weights, zone_sums
from stclib.weighting.space import Embedded
from stclib.weighting.statistics import inverse


def applies_to(settings: Settings) -> bool:
    plain = settings.classifier == "centroid" and not settings.subwords and not settings.min_confidence
    return plain and scheme_of(settings).positions and settings.select != "weight"


class Rescorer:
    def __init__(self, train: Embedded, classes: np.ndarray, test: Embedded, settings: Settings) -> None:
        self._classes = int(classes.max()) + 1
        index, base = train.words, _base(train, settings)
        documents, even = index.documents(), base * index.evenness
        slots = 8 * documents + index.zones  # a document and a set of zones
        self._squares = np.bincount(slots, base * base, 8 * len(index)).reshape(-1, 8)
        self._mixed = np.bincount(slots, base * even, 8 * len(index)).reshape(-1, 8)
        self._even_squares = np.bincount(documents, even * even, len(index))

        # A cell is a (term, class) that occurs in training.
        keys, order, starts = _runs(index.term_ids * np.int64(self._classes) + classes[documents])
        self._by_zones = sparse.csr_array((base[order], slots[order], starts), shape=(len(keys), 8 * len(index)))
        self._by_evenness = sparse.csr_array((even[order], documents[order], starts), shape=(len(keys), len(index)))
        cell_terms, self._cell_classes = np.divmod(keys, self._classes)

        # Only the test documents' terms need a row of coefficients.
        in_test = np.bincount(test.words.term_ids, minlength=len(index.vocabulary)) > 0
        rows = (np.cumsum(in_test) - 1).astype(np.int32)
        self._shape = (int(in_test.sum()), self._classes)
        self._needed = np.flatnonzero(in_test[cell_terms])
        self._needed_rows, self._needed_classes = (rows[cell_terms[self._needed]], self._cell_classes[self._needed])
        self._test, self._test_base = test.words, _base(test, settings)
        self._test_columns = rows[test.words.term_ids]
        self._weightless = test.words.matrix(self._test_base).sum(axis=1) == 0

    def predict(self, settings: Settings) -> np.ndarray:
        by_zones, a = 1 + zone_sums(settings), settings.a
        coefficients = self._centroids(by_zones, a)

        def winners(block: slice) -> np.ndarray:
            return dense(self._test_vectors(block, by_zones, a) @ coefficients).argmax(axis=1)

        predicted = np.concatenate(map_blocks(winners, slices(len(self._test), SCORE_BLOCK_CELLS // self._classes)))
        predicted[self._weightless] = UNLABELLED
        return predicted

    def _centroids(self, by_zones: np.ndarray, a: float) -> np.ndarray | sparse.csr_array:
        squared = np.einsum("dz,z->d", self._squares, by_zones**2) + a * a * self._even_squares
        scale = inverse(np.sqrt(squared + np.einsum("dz,z->d", self._mixed, 2 * a * by_zones)))
        sums = self._by_zones @ np.outer(scale, by_zones).ravel() + self._by_evenness @ (a * scale)
        lengths = np.sqrt(np.bincount(self._cell_classes, sums * sums, self._classes))
        values = sums[self._needed] * (inverse(lengths) * tie_break(self._classes))[self._needed_classes]
        if self._shape[0] * self._shape[1] > DENSE_CELLS:
            return sparse.csr_array((values, (self._needed_rows, self._needed_classes)), shape=self._shape)
        coefficients = np.zeros(self._shape)
        coefficients[self._needed_rows, self._needed_classes] = values
        return coefficients

    def _test_vectors(self, block: slice, by_zones: np.ndarray, a: float) -> sparse.csr_array:
        """Not scaled to length 1, which would change no winner."""
        test = self._test
        starts = test.starts[block.start : block.stop + 1]
        entries = slice(starts[0], starts[-1])
        weights = (by_zones.take(test.zones[entries]) + a * test.evenness[entries]) * self._test_base[entries]
        shape = (len(starts) - 1, self._shape[0])
        return sparse.csr_array((weights, self._test_columns[entries], starts - starts[0]), shape=shape)


def _base(embedded: Embedded, settings: Settings) -> np.ndarray:
    space, index = embedded.space, embedded.words
    return count_weights(index, settings, space.mean_zone_lengths) * space.weights[index.term_ids]


def _runs(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The distinct keys, the order that sorts them all, and where each key's run starts in it."""
    order = np.argsort(keys)
    ordered = keys[order]
    starts = np.flatnonzero(np.diff(ordered, prepend=-1, append=-1))
    return ordered[starts[:-1]], order, starts.astype(np.int32)
