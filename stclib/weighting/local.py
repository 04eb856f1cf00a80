"""The parts of a weight that come from the document itself: its count and its position factor."""

from collections.abc import Callable

import numpy as np

from stclib.catalogue import ZONE_WEIGHTS
from stclib.settings import Settings, scheme_of
from stclib.text.index import Index
from stclib.weighting.statistics import inverse

ZONE_SETS = (np.arange(8)[:, None] >> np.arange(3)) & 1  # the zones that each value of `Index.zones` names
_OF_COUNT: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tf": lambda tf: tf,
    "log": lambda tf: np.log10(1 + tf),
    "sqrt": np.sqrt,
}


def zone_weights(settings: Settings) -> np.ndarray:
    return np.array([getattr(settings, name) for name in ZONE_WEIGHTS])


def zone_sums(settings: Settings) -> np.ndarray:
    """Ws for each value of `Index.zones`."""
    return ZONE_SETS @ zone_weights(settings)


def position_factor(index: Index, settings: Settings) -> np.ndarray:
    """P = 1 + Ws + a·U."""
    factor = settings.a * index.evenness
    factor += (1 + zone_sums(settings))[index.zones]
    return factor


def count_weights(index: Index, settings: Settings, mean_zone_lengths: np.ndarray) -> np.ndarray:
    local = scheme_of(settings).local
    if local == "saturated":
        x = weighted_counts(index, settings, mean_zone_lengths)
        return x / (1.2 + x)
    return _OF_COUNT[local](np.arange(index.tf.max(initial=0) + 1.0))[index.tf]


def weighted_counts(index: Index, settings: Settings, mean_zone_lengths: np.ndarray) -> np.ndarray:
    """BM25F's x. A zone that no training document has is skipped."""
    weights = (1 + np.append(zone_weights(settings), 0)) * (mean_zone_lengths > 0)
    per_count = weights / (0.25 + 0.75 * index.zone_lengths * inverse(mean_zone_lengths))
    sizes = np.diff(index.starts)
    by_zone = (np.repeat(per_count[:, zone], sizes) * index.zone_counts[:, zone] for zone in range(4))
    return sum(by_zone, np.zeros(len(index.tf)))


def local_weights(index: Index, settings: Settings, mean_zone_lengths: np.ndarray) -> np.ndarray:
    weights = count_weights(index, settings, mean_zone_lengths)
    if scheme_of(settings).positions:
        weights *= position_factor(index, settings)
    return weights
