"""Splits that look forward: each tests on a period, and trains on what came before it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

_UNDATED = -1.0
_SAME_TIME_SLACK = 0.1  # how far a cut may move, as a share of the rows, to keep rows of one time together
_MOST_LATE_IN_OLD_GROUPS = 0.25
_LEAST_EARLIER = 0.25


@dataclass(frozen=True, eq=False)
class Timeline:
    """Each row has a place from 0 to 1, the share of the dated rows that came before it."""

    places: np.ndarray
    groups: np.ndarray  # numbered from 0
    cut: float  # where testing starts
    late_classes: np.ndarray  # those with no row before the cut, whose rows are placed among their own
    is_by_class: bool  # every class is placed so, since the period after the cut holds only one

    @classmethod
    def of(cls, times: np.ndarray, groups: np.ndarray, labels: sparse.csr_array, cut: float) -> "Timeline":
        """`labels` is rows × classes. Rows without a time come before all others."""
        groups = pd.factorize(groups)[0]
        # A file's order often follows its classes, so rows of one time are ordered by lot.
        lots = np.random.default_rng(0).permutation(len(groups))[groups]
        places = _places(times, lots)
        cut = _between_times(times, cut)
        is_early = _group_starts(places, groups) < cut
        has_rows, is_trained, is_tested = (
            np.bincount(labels[rows].indices, minlength=labels.shape[1]) > 0
            for rows in (slice(None), is_early, places >= cut)
        )
        is_by_class = bool(is_tested.sum() < 2)
        late_classes = np.flatnonzero(has_rows & ~is_trained)
        by_class = labels.tocsc()
        for code in np.flatnonzero(has_rows) if is_by_class else late_classes:
            rows = by_class.indices[by_class.indptr[code] : by_class.indptr[code + 1]]
            places[rows] = _places(times[rows], lots[rows])
        return cls(places=places, groups=groups, cut=cut, late_classes=late_classes, is_by_class=is_by_class)

    def split(self, start: float, stop: float = 1) -> tuple[np.ndarray, np.ndarray]:
        """Masks of the rows to train on and of the rows to test, for the period between two places."""
        began = _group_starts(self.places, self.groups)
        if not _groups_span(is_late=self.places >= start, began_early=began < start):
            return began < start, (began >= start) & (began < stop)
        # Half of the groups that run across the cut give their late rows, and the other half their early ones.
        by_lot = np.random.default_rng(0).permutation(self.groups.max() + 1)[self.groups] % 2 == 0
        is_test = (self.places >= start) & (self.places < stop) & ((began >= start) | by_lot)
        return (self.places < start) & ~np.isin(self.groups, self.groups[is_test]), is_test


def start_of_test_period(times: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """When the test period begins; infinity if the test rows are no later than the others, as in a random split."""
    start = float(np.fmin.reduce(times[test], initial=np.inf))
    dated = times[train][~np.isnan(times[train])]
    return start if len(dated) and np.mean(dated < start) >= _LEAST_EARLIER else np.inf


def too_late_to_train(times: np.ndarray, groups: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
    """A mask of the rows of `train` that come from the test period, for test rows that are already fixed."""
    start = start_of_test_period(times, train, test)
    rows = np.append(train, test)
    is_late = times[rows] > start
    began_early = ~(_group_starts(np.nan_to_num(times[rows], nan=-np.inf), pd.factorize(groups[rows])[0]) > start)
    if not _groups_span(is_late=is_late, began_early=began_early):
        is_late &= ~began_early
    return is_late[: len(train)]


def _groups_span(*, is_late: np.ndarray, began_early: np.ndarray) -> bool:
    """Threads are short, and the few that run across a cut stay whole in training. Customers may last throughout."""
    return bool((is_late & began_early).sum() > _MOST_LATE_IN_OLD_GROUPS * is_late.sum())


def _places(times: np.ndarray, lots: np.ndarray) -> np.ndarray:
    dated = np.flatnonzero(~np.isnan(times))
    places = np.full(len(times), _UNDATED)
    places[dated[np.lexsort((lots[dated], times[dated]))]] = np.arange(len(dated)) / max(1, len(dated))
    return places


def _between_times(times: np.ndarray, cut: float) -> float:
    """The nearest place at which the time changes, if one is near."""
    dated = np.sort(times[~np.isnan(times)])
    changes = (np.flatnonzero(np.diff(dated)) + 1) / max(1, len(dated))
    near = changes[np.abs(changes - cut) <= _SAME_TIME_SLACK]
    return float(near[np.abs(near - cut).argmin()]) if len(near) else cut


def _group_starts(places: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """For each row, the least place in its group."""
    starts = np.full(groups.max(initial=0) + 1, np.inf)
    np.minimum.at(starts, groups, places)
    return starts[groups]
