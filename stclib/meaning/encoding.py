"""Encode each text once, and keep the sum of its token vectors for each zone."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby

import numpy as np

from stclib.meaning.encoder import Encoder, Tokens
from stclib.meaning.progress import report
from stclib.threads import WORKERS, slices

_KEPT_BYTES = 512 << 20
_TOKENISED_AT_ONCE = 2_000


class Encodings:
    """The latest texts' sums, so that a new split, label or stop list, or a restart after Stop, encodes nothing twice.

    They are views of the array that last held them, and so take no memory of their own while it is in use.
    """

    def __init__(self) -> None:
        self.sums: OrderedDict[bytes, np.ndarray] = OrderedDict()
        self._bytes = 0
        self._lock = threading.Lock()

    def keep(self, key: bytes, sums: np.ndarray) -> None:
        with self._lock:
            if self.sums.pop(key, None) is None:
                self._bytes += sums.nbytes
            self.sums[key] = sums
            while self._bytes > _KEPT_BYTES:
                self._bytes -= self.sums.popitem(last=False)[1].nbytes

    def clear(self) -> None:
        with self._lock:
            self.sums, self._bytes = OrderedDict(), 0


ENCODINGS = Encodings()


def zone_sums(encoder: Encoder, documents: Sequence[tuple[str, ...]]) -> tuple[np.ndarray, np.ndarray]:
    """A vector for each zone with text in each distinct document; and documents × 4, the vector's number or -1."""
    numbers: dict[tuple[str, ...], int] = {}
    places = [numbers.setdefault(zones, len(numbers)) for zones in documents]
    distinct = list(numbers)
    filled = np.array([[bool(text) for text in zones] for zones in distinct], bool).reshape(-1, 4)
    starts = np.append(0, np.cumsum(filled.sum(axis=1)))
    vectors = np.empty((starts[-1], encoder.width), np.float32)
    keys = [hashlib.blake2b(repr((encoder.digest, zones)).encode(), digest_size=16).digest() for zones in distinct]

    def fill(number: int, sums: np.ndarray) -> None:
        own = vectors[starts[number] : starts[number + 1]]
        own[:] = sums
        ENCODINGS.keep(keys[number], own)

    missing = []
    for number in np.flatnonzero(filled.any(axis=1)).tolist():
        if (known := ENCODINGS.sums.get(keys[number])) is None:
            missing.append(number)
        else:
            fill(number, known)
    for place, sums in _encoded(encoder, [distinct[number] for number in missing]):
        fill(missing[place], sums[filled[missing[place]]])
    slots = np.where(filled, np.cumsum(filled).reshape(-1, 4) - 1, -1).astype(np.int32)
    return vectors, slots[places]


def _encoded(encoder: Encoder, documents: list[tuple[str, ...]]) -> Iterator[tuple[int, np.ndarray]]:
    """Each document's number and its four sums, in order of length."""
    if not documents:
        return
    label = f"Encoding {len(documents):,} text{'s' * (len(documents) > 1)}"
    tokens: list[Tokens] = []
    for part in slices(len(documents), _TOKENISED_AT_ONCE):
        report(label, 0)
        tokens += encoder.tokenise(documents[part])
    lengths = [len(each.ids) for each in tokens]
    batches = []
    for length, run in groupby(np.argsort(lengths, kind="stable").tolist(), lengths.__getitem__):
        alike = list(run)
        batches += [alike[part] for part in slices(len(alike), encoder.batch_tokens // max(1, length))]

    def sums_of(batch: list[int]) -> np.ndarray:
        ids, zones = map(np.array, zip(*(tokens[number] for number in batch), strict=True))
        in_zone = zones[:, None, :] == np.arange(4)[:, None]
        return np.einsum("dzt,dtw->dzw", in_zone.astype(np.float32), encoder.token_vectors(ids))

    done, total, pool = 0, max(1, sum(lengths)), ThreadPoolExecutor(WORKERS)
    try:
        for batch, sums in zip(batches, pool.map(sums_of, batches), strict=True):
            yield from zip(batch, sums, strict=True)
            done += len(batch) * lengths[batch[0]]
            report(label, done / total)
    finally:
        pool.shutdown(cancel_futures=True)
