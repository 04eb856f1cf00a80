"""Which unlabelled rows may be drawn to test on, and which to train on, so that labelling keeps to the split plan."""

from typing import NamedTuple

import numpy as np

from stclib.data.corpus import Corpus
from stclib.data.splitting.split_plan import DEFAULT_TEST_SHARE
from stclib.data.splitting.timeline import start_of_test_period


class Sides(NamedTuple):
    """Masks of the corpus's rows. Without groups and times, most rows may go to either side."""

    may_test: np.ndarray
    may_train: np.ndarray


def sides_of(corpus: Corpus, train: np.ndarray, test: np.ndarray) -> Sides:
    """Beside the training and test documents that there are so far."""
    joins_training = np.isin(corpus.groups, corpus.groups[train])
    joins_test = np.isin(corpus.groups, corpus.groups[test])
    is_late = _is_in_test_period(corpus, train, test)
    if is_late is not None:
        return Sides(may_test=is_late & ~joins_training, may_train=~is_late & ~joins_test)
    if corpus.group_codes is None:
        return Sides(may_test=~joins_training, may_train=~joins_test)
    # Each group has its side from the start, or the model's picks would take the hard groups out of the test.
    by_lot = np.random.default_rng(0).random(len(corpus.texts))[corpus.group_codes] < DEFAULT_TEST_SHARE
    is_test = joins_test | (by_lot & ~joins_training)
    return Sides(may_test=is_test, may_train=~is_test)


def _is_in_test_period(corpus: Corpus, train: np.ndarray, test: np.ndarray) -> np.ndarray | None:
    """None without times, or if the test documents so far are no later than the others."""
    times = corpus.times
    if times is None:
        return None
    start = float(np.nanquantile(times, 1 - DEFAULT_TEST_SHARE, method="higher"))
    if len(train) and len(test):
        known_start = start_of_test_period(times, train, test)
        if known_start == np.inf:
            return None
        start = min(start, known_start)
    return times >= start
