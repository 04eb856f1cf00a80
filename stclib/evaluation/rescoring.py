"""The fast path for slider moves: the centroid's predictions, without rebuilding any vector.

A weight is base · (1 + Ws + a·U), where only Ws and a move, and Ws takes one of eight values. So document
lengths, class centroids and cosines are each a product of a fixed sparse matrix with a few numbers. Meaning is
a weighted sum of four fixed vectors, so the same holds for it. Tests hold the outcome equal to that of
`model.prediction`, and `applies_to` must refuse any setting for which it would not be.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from stclib.features.text.index import Index, ZoneSums, starts_of
from stclib.features.weighting.local import count_weights, position_terms
from stclib.features.weighting.space import Embedded, meaning_share, zone_factors
from stclib.features.weighting.statistics import inverse, with_data
from stclib.model.classifiers import tie_break
from stclib.model.prediction import UNLABELLED
from stclib.settings import Settings
from stclib.threads import map_blocks, slices

_DOCUMENTS_AT_ONCE = 2_000
_SCORES_AT_ONCE = 1 << 19
_COMMON = 1 / 9  # of the classes: a term in more is quicker to multiply as a dense row


def applies_to(settings: Settings) -> bool:
    plain = settings.classifier == "centroid" and not settings.subwords and not settings.min_confidence
    return plain and settings.select != "weight" and position_terms(settings) is not None


class Rescorer:
    def __init__(self, train: Embedded, classes: np.ndarray, test: Embedded, settings: Settings) -> None:
        self._classes = int(classes.max()) + 1
        self._train = _Words(train, settings)
        self._test = _Words(test, settings)
        self._embedded_test = test
        self._cells = _Cells(self._train, classes)
        cells = self._cells.by_term
        is_common = np.diff(cells.indptr) > _COMMON * self._classes
        self._common = _TestTerms(self._test, cells, is_common)
        self._rare = _TestTerms(self._test, cells, ~is_common)
        self._weighted = test.words.matrix(np.abs(self._test.base)).sum(axis=1) > 0
        self._meaning = None
        if settings.meaning and train.index.meaning and test.index.meaning:
            self._meaning = _Meaning(train.index.meaning, classes, test.index.meaning)

    def predict(self, settings: Settings) -> np.ndarray:
        terms = position_terms(settings)
        assert terms is not None
        by_zones, a = terms
        share = meaning_share(settings)
        meaning = self._meaning if share else None
        scale = inverse(self._train.lengths(by_zones, a))
        squares = np.zeros(self._classes)
        if meaning:
            factors = zone_factors(settings)
            whole, centres = meaning.centroids(factors, share, scale > 0)
            scale = scale * whole
            squares = np.square(centres).sum(axis=1)
        sums = self._cells.sums(scale, by_zones, a)
        squares += np.bincount(self._cells.classes, sums * sums, self._classes)
        to_unit = inverse(np.sqrt(squares)) * tie_break(self._classes)
        sums *= to_unit.take(self._cells.classes)
        common = self._common.coefficients(sums).toarray()
        rare = self._rare.coefficients(sums)
        word_scale = inverse(self._test.lengths(by_zones, a)) / share if meaning else np.zeros(0)

        def winners(block: slice) -> np.ndarray:
            scores = self._common.vectors(block, by_zones, a) @ common
            if rare.nnz:
                more = (self._rare.vectors(block, by_zones, a) @ rare).tocoo(copy=False)
                np.add.at(scores.reshape(-1), more.row * self._classes + more.col, more.data)
            if meaning:
                scores = scores * word_scale[block, None] + meaning.products(block, factors, centres) * to_unit
            return scores.argmax(axis=1)

        blocks = slices(len(self._weighted), _SCORES_AT_ONCE // self._classes)
        has_evidence = self._embedded_test.has_real_words(settings)
        if not meaning:
            has_evidence = has_evidence & self._weighted
        return np.where(has_evidence, np.concatenate(map_blocks(winners, blocks)), UNLABELLED)


class _Cells:
    """Each (class, term) that occurs in training. In this order, a class's documents stay in the processor's cache."""

    def __init__(self, train: "_Words", classes: np.ndarray) -> None:
        index = train.index
        order = _by_class_and_term(index, classes)
        documents = index.documents().take(order)
        entry_classes = classes.astype(np.int32).take(documents)
        entry_terms = index.term_ids.take(order)
        firsts = np.flatnonzero(np.diff(entry_classes, prepend=-1) | np.diff(entry_terms, prepend=-1))
        starts = np.append(firsts, len(order)).astype(np.int32)
        base = train.base.take(order)
        slots = 8 * documents + index.zones.take(order)  # a document and a set of zones
        self._by_zones = sparse.csr_array((base, slots, starts), shape=(len(firsts), 8 * len(index)))
        even = base * index.evenness.take(order)
        self._by_evenness = sparse.csr_array((even, documents, starts), shape=(len(firsts), len(index)))
        self.classes = entry_classes.take(firsts)
        numbers = np.arange(len(firsts), dtype=np.int32)
        shape = (len(index.vocabulary), classes.max() + 1)
        self.by_term = sparse.csr_array((numbers, (entry_terms.take(firsts), self.classes)), shape)

    def sums(self, scale: np.ndarray, by_zones: np.ndarray, a: float) -> np.ndarray:
        """Each cell's weight, summed over its documents, each times its `scale`."""
        return self._by_zones @ np.outer(scale, by_zones).ravel() + self._by_evenness @ (a * scale)


class _TestTerms:
    """The test documents' entries of some terms, and those terms' cells."""

    def __init__(self, test: "_Words", cells: sparse.csr_array, wanted: np.ndarray) -> None:
        index = test.index
        entries = np.flatnonzero(wanted.take(index.term_ids))
        in_test = np.bincount(index.term_ids[entries], minlength=len(wanted)) > 0
        self._cells = cells[np.flatnonzero(in_test)]
        self._columns = (np.cumsum(in_test, dtype=np.int32) - 1).take(index.term_ids[entries])
        self._starts = np.searchsorted(entries, index.starts).astype(np.int32)
        self._zones = index.zones[entries]
        self._evenness = index.evenness[entries]
        self._base = test.base[entries]

    def coefficients(self, by_cell: np.ndarray) -> sparse.csr_array:
        return with_data(self._cells, by_cell.take(self._cells.data))

    def vectors(self, block: slice, by_zones: np.ndarray, a: float) -> sparse.csr_array:
        """Not scaled to length 1, which alone would change no winner."""
        starts = self._starts[block.start : block.stop + 1]
        entries = slice(starts[0], starts[-1])
        weights = (by_zones.take(self._zones[entries]) + a * self._evenness[entries]) * self._base[entries]
        shape = (len(starts) - 1, self._cells.shape[0])
        return sparse.csr_array((weights, self._columns[entries], starts - starts[0]), shape=shape)


class _Words:
    def __init__(self, embedded: Embedded, settings: Settings) -> None:
        space = embedded.space
        self.index = embedded.words
        self.base = count_weights(self.index, settings, space.mean_zone_lengths, space.weights)

    def lengths(self, by_zones: np.ndarray, a: float) -> np.ndarray:
        squares, mixed, even_squares = self._sums
        squared = np.einsum("dz,z->d", squares, by_zones**2) + a * a * even_squares
        return np.sqrt(squared + np.einsum("dz,z->d", mixed, 2 * a * by_zones))

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        index = self.index
        base = self.base
        documents = index.documents()
        even = base * index.evenness
        slots = 8 * documents + index.zones
        squares, mixed = (np.bincount(slots, base * other, 8 * len(index)).reshape(-1, 8) for other in (base, even))
        return squares, mixed, np.bincount(documents, even * even, len(index))


class _Meaning:
    def __init__(self, train: ZoneSums, classes: np.ndarray, test: ZoneSums) -> None:
        self._train_products = _zone_products(train)
        self._test_products = _zone_products(test)
        documents, zones = np.nonzero(train.slots >= 0)
        order = np.argsort(classes[documents], kind="stable")
        self._documents = documents[order]
        self._zones = zones[order]
        self._slots = train.slots[self._documents, self._zones]
        self._starts = starts_of(np.bincount(classes[documents], minlength=classes.max() + 1))
        self._vectors = train.vectors
        # A copy in reading order, so that a block of test documents is one dense product.
        self._filled = test.slots >= 0
        self._test_vectors = test.vectors[test.slots[self._filled]]
        self._test_starts = starts_of(self._filled.sum(axis=1))

    def centroids(self, factors: np.ndarray, share: float, has_words: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """What scales each training document's two parts together to length 1, and each class's sum of meaning."""
        lengths = _lengths(self._train_products, factors)
        whole = inverse(np.sqrt(has_words + share * share * (lengths > 0)))
        weights = (share * whole * inverse(lengths)).take(self._documents) * factors.take(self._zones)
        shape = (len(self._starts) - 1, len(self._vectors))
        members = sparse.csr_array((weights.astype(np.float32), self._slots, self._starts), shape)
        return whole, members @ self._vectors

    def products(self, block: slice, factors: np.ndarray, centres: np.ndarray) -> np.ndarray:
        """Of these test documents' meaning, at length 1, with each class's."""
        starts = self._test_starts[block.start : block.stop + 1]
        weights = np.outer(inverse(_lengths(self._test_products[block], factors)), factors)[self._filled[block]]
        pooling = sparse.csr_array(
            (weights, np.arange(len(weights)), starts - starts[0]), (len(starts) - 1, len(weights))
        )
        return pooling @ (self._test_vectors[starts[0] : starts[-1]] @ centres.T)


def _zone_products(sums: ZoneSums) -> np.ndarray:
    """Documents × 16: the product of each zone's sum with each."""
    products = np.zeros((len(sums.slots), 4, 4))
    for block in slices(len(products), _DOCUMENTS_AT_ONCE):
        slots = sums.slots[block]
        zones = sums.vectors[slots] * (slots >= 0)[:, :, None]
        products[block] = zones @ zones.transpose(0, 2, 1)
    return products.reshape(-1, 16)


def _lengths(products: np.ndarray, factors: np.ndarray) -> np.ndarray:
    return np.sqrt(np.einsum("dp,p->d", products, np.outer(factors, factors).ravel()))


def _by_class_and_term(index: Index, classes: np.ndarray) -> np.ndarray:
    """The order of the entries. Both sorts only count, which is far quicker than comparing."""
    by_term = index.matrix(np.arange(len(index.tf), dtype=np.int32)).tocsc()
    narrow_classes = classes.astype(np.min_scalar_type(classes.max()))  # NumPy's radix sort takes up to 16 bits
    return by_term.data.take(np.argsort(narrow_classes.take(by_term.indices), kind="stable"))
