import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import sparse

from stclib import StclibError
from stclib.data.splitting.splits import Splitter
from tests.made import experiment_on, random_frame, seeds


def test_the_default_is_a_seeded_stratified_60_40():
    frame = random_frame(0, 150)
    experiment = experiment_on(frame)
    assert np.bincount(experiment.corpus.codes[experiment.holdout.test]).tolist() == [20, 20, 20]
    assert len(experiment.holdout.train) == 90
    assert experiment_on(frame).holdout.test.tolist() == experiment.holdout.test.tolist()
    assert experiment_on(frame, seed=1).holdout.test.tolist() != experiment.holdout.test.tolist()
    assert experiment_on(frame, test_share=0.2).evaluate().test == 30


def test_k_fold_tests_every_document_once():
    result = experiment_on(random_frame(0), folds=4).evaluate()
    assert sorted(result.tested) == list(range(60))
    assert result.train == 45


@given(seeds)
def test_identical_texts_stay_on_one_side(seed):
    frame = random_frame(seed, 30)
    copies = frame.sample(40, replace=True, random_state=seed)
    copies["label"] = np.roll(copies["label"], 1)
    frame = pd.concat([frame, copies], ignore_index=True)
    texts = frame["title"] + frame["abstract"] + frame["body"]
    experiment = experiment_on(frame, folds=3, seed=seed)
    for train, test in [experiment.holdout, *experiment.splits]:
        assert len(test)
        assert not set(texts[train]) & set(texts[test])


def test_a_given_split_is_used_and_its_repeats_are_reported():
    frame = random_frame(0).assign(split=["train"] * 45 + ["test"] * 15)
    result = experiment_on(pd.concat([frame, frame[:2].assign(split="test")])).evaluate()
    assert (result.train, result.test) == (45, 17)
    assert any("2 of the 17 test texts are also in training" in note for note in result.notes)
    assert experiment_on(frame, test_share=0.5).evaluate().test == 30


@pytest.mark.parametrize("split", [{}, {"folds": 3}])
def test_a_class_too_small_to_test_stays_in_training_and_is_named(split):
    frame = random_frame(0, signal=0.9)
    frame.loc[len(frame)] = ["lonely", "one", "of a", "kind"]
    result = experiment_on(frame, **split).evaluate()
    assert result.per_class.loc["lonely", "support"] == 0
    assert result.macro_f1 == 1
    assert any("Too small to test" in note and "lonely" in note for note in result.notes)


@pytest.mark.parametrize(
    "split",
    [{"test_share": 1}, {"test_share": float("nan")}, {"folds": 1}, {"folds": 2, "test_share": 0.5}, {"seed": -1}],
)
def test_impossible_splits_are_refused(split):
    with pytest.raises(StclibError):
        experiment_on(random_frame(0), **split)


def test_texts_that_give_the_same_terms_count_as_identical():
    texts = ["Where is my order?", "where  is my\torder", " WHERE IS MY ORDER. ", "where is myorder", "Été", "été !"]
    corpus = experiment_on(pd.DataFrame({"label": list("ababab"), "text": texts})).corpus
    assert corpus.text_groups.tolist() == [0, 0, 0, 1, 2, 2]


def test_overriding_a_given_split_is_noted():
    frame = random_frame(0).assign(split=["train"] * 45 + ["test"] * 15)
    assert any("own split is not used" in note for note in experiment_on(frame, folds=3).notes)


def test_calibration_keeps_together_both_a_group_and_texts_with_the_same_terms():
    term_counts = sparse.csr_array(np.eye(40, dtype=int)[[0, 0, *range(2, 40)]])
    groups = np.array([0, 1, 1, *range(3, 40)])
    splits = Splitter(np.arange(40) % 2, groups).out_of_fold(term_counts)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(40))
    assert {len({0, 1, 2} & set(split.test)) for split in splits} == {0, 3}


def test_tuning_never_sees_a_test_document_or_an_unlabelled_row():
    frame = random_frame(0, 120)
    frame.loc[::4, "label"] = ""
    plan = experiment_on(frame).plan
    assert len(plan.holdout.train) + len(plan.holdout.test) == 90
    for split in plan.tuning_splits(repeats=2):
        assert sorted([*split.train, *split.test]) == plan.holdout.train.tolist()


@given(seeds)
def test_a_rare_separate_label_is_on_both_sides(seed):
    labels = np.random.default_rng(seed).random((80, 6)) < 0.3
    labels[:, :3] = False
    labels[[0, 1], 0] = labels[[1, 2, 3], 1] = labels[[0, 3, 4, 5], 2] = True
    splitter = Splitter(labels)
    train, test = splitter.holdout(0.4, seed)
    assert (labels[train].any(axis=0) & labels[test].any(axis=0)).all()
    assert 26 <= len(test) <= 38
    folds = splitter.k_fold(4, seed)
    assert sorted(np.concatenate([split.test for split in folds])) == list(range(80))
    assert all(labels[split.train].any(axis=0).all() for split in folds)


def test_no_unlabelled_copy_of_a_test_document_may_be_learnt_from():
    frame = random_frame(0, 60)
    plan = experiment_on(pd.concat([frame, frame.assign(label="")], ignore_index=True)).plan
    train = plan.holdout.train
    assert plan.splitter.learnable().tolist() == list(range(60, 120))
    assert plan.splitter.learnable(plan.holdout).tolist() == (train + 60).tolist()
    inner = plan.splitter.within(plan.holdout)
    for split in inner.k_fold(3, 0):
        assert inner.learnable(split).tolist() == (train[split.train] + 60).tolist()
