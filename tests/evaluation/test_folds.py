"""Which folds stay prepared between one setting and the next."""

import pytest

from stclib import Settings


@pytest.mark.parametrize(("room", "kept"), [(5, 5), (4, 3), (2, 1), (0, 0)])
def test_folds_stay_prepared_as_far_as_there_is_room(news, monkeypatch, room, kept):
    entries = len(news.index(Settings()).rows(news.holdout.train).tf)
    monkeypatch.setattr("stclib.evaluation.folds._PREPARED_ENTRIES", room * entries)
    folds = news.folds_of(news.plan.tuning_splits(1), Settings())
    first_round = [folds[number] for number in range(5)]
    assert sum(folds[number] is fold for number, fold in enumerate(first_round)) == kept
