import tracemalloc
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import stclib
from stclib import Settings, StclibError
from stclib.catalogue import CLASSIFIERS, SCHEMES, SELECTORS
from stclib.evaluation import mistakes, rescoring
from stclib.explain.changes import Change
from stclib.views.changes import changed_table
from tests.made import FIELDS, experiment_on, random_frame, seeds, sliders

EVERY_KIND = [
    *(Settings(scheme=name) for name in SCHEMES),
    *(Settings(select=name, keep=60) for name in SELECTORS),
    *(Settings(classifier=name) for name in CLASSIFIERS if name != "centroid"),
    Settings.preset("accurate"),
    Settings(word_pairs=True, min_df=2),
]


@given(seeds, st.integers(2, 6), st.sampled_from([None, 3]), st.sampled_from([0, 0.05]))
def test_scores_equal_scikit_learns(seed, classes, folds, threshold):
    result = experiment_on(random_frame(seed, 50, classes, 0.1), folds=folds).evaluate(
        Settings(min_confidence=threshold)
    )
    outcome, labels = (result.true, result.predicted), {"labels": range(classes)}
    assert result.accuracy == pytest.approx(metrics.accuracy_score(*outcome))
    assert result.macro_f1 == pytest.approx(metrics.f1_score(*outcome, **labels, average="macro", zero_division=0))
    np.testing.assert_array_equal(result.confusion, metrics.confusion_matrix(*outcome, **labels))
    expected = metrics.precision_recall_fscore_support(*outcome, **labels, average=None, zero_division=0)
    np.testing.assert_allclose(result.per_class[["precision", "recall", "f1", "support"]].T, expected)


def test_the_interval_is_that_of_resampling_the_documents(news):
    result, random = news.evaluate(), np.random.default_rng(1)
    draws = (random.integers(result.test, size=result.test) for _ in range(600))
    scores = [metrics.f1_score(result.true[rows], result.predicted[rows], average="macro") for rows in draws]
    assert result.macro_f1_interval == pytest.approx(np.percentile(scores, [2.5, 97.5]), abs=0.02)
    assert tuple(result.gain_over(result)) == (0, 0, 0)


@pytest.fixture(scope="module")
def shuffled():
    """Many rare words, so that anything fitted on test labels would score far above chance."""
    frame = random_frame(0, 600, 2, words=5_000)
    return experiment_on(frame.assign(label=np.random.default_rng(0).permutation(frame["label"])), folds=3)


@pytest.mark.parametrize("settings", EVERY_KIND)
def test_shuffled_labels_score_at_chance(shuffled, settings):
    result = shuffled.evaluate(settings)
    assert result.confusion.trace() / result.confusion.sum() == pytest.approx(0.5, abs=0.09)


@pytest.mark.parametrize("settings", EVERY_KIND)
def test_other_test_documents_cannot_change_a_prediction(settings):
    frame = random_frame(0, 90, signal=0.08).assign(split=["train"] * 60 + ["test"] * 30)
    other = frame.copy()
    other.loc[75:, FIELDS] = random_frame(1, 90, signal=0.9).loc[75:, FIELDS]
    other.loc[60:, "label"] = ["a class that only the test has", *np.roll(frame["label"][61:], 1)]
    predicted = [
        mistakes.label_names(experiment.corpus, experiment.evaluate(settings).predicted[:15]).tolist()
        for experiment in map(experiment_on, (frame, other))
    ]
    assert predicted[0] == predicted[1]


@given(seeds, sliders, st.sampled_from(["contrast-itc", "improved-itc"]), st.sampled_from([1, 3]), st.floats(0, 1))
def test_quick_rescoring_equals_building_every_vector(seed, values, scheme, min_df, common):
    settings = Settings(scheme=scheme, min_df=min_df, **values)
    fold = experiment_on(random_frame(seed, signal=0.05)).holdout_fold(settings)
    assert rescoring.applies_to(settings)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(rescoring, "_COMMON", common)
        patch.setattr(rescoring, "_SCORES_AT_ONCE", 30)
        fold.rescored(settings.replace(title_weight=7, a=3))
        np.testing.assert_array_equal(fold.rescored(settings), fold.refitted(settings))


def test_the_rescorer_is_prepared_for_a_slider_move_and_not_for_one_score():
    experiment = experiment_on(random_frame(0))
    with mock.patch.object(rescoring, "Rescorer", wraps=rescoring.Rescorer) as prepare:
        experiment.evaluate(Settings(classifier="svm"))
        experiment.evaluate()
        assert prepare.call_count == 0
        for weight in (2, 3):
            experiment.evaluate(Settings(title_weight=weight))
        assert prepare.call_count == 1


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_text_with_no_known_term_is_an_error_and_is_reported(classifier):
    frame = random_frame(0, signal=0.9).assign(split=["train"] * 45 + ["test"] * 15)
    frame.loc[59, FIELDS] = "zzz"
    result = experiment_on(frame).evaluate(Settings(classifier=classifier))
    assert (result.unlabelled, result.accuracy, result.confusion.sum()) == (1, 14 / 15, 14)
    assert result.per_class["unlabelled"].tolist() == [0, 0, 1]
    assert "counted as errors: 1" in result.notes[-1]


def test_equal_cosines_go_to_the_first_label():
    frame = pd.DataFrame(
        {"label": list("baba"), "body": ["x p", "x q", "x", "x x"], "split": ["train"] * 2 + ["test"] * 2}
    )
    for scheme in ("tfidf", "improved-itc"):
        assert experiment_on(frame).evaluate(Settings(scheme=scheme)).predicted.tolist() == [0, 0]


def test_a_thousand_classes_need_no_dense_terms_by_classes_array():
    rows = np.arange(6_000)
    bodies = [f"own{row % 1000} " + " ".join(f"rare{row}x{word}" for word in range(20)) for row in rows]
    experiment = experiment_on(pd.DataFrame({"label": [f"c{row % 1000}" for row in rows], "body": bodies}))
    dense_bytes = 8 * 1_000 * 20 * len(experiment.holdout.train)
    tracemalloc.start()
    for settings in [*(Settings(scheme=name) for name in SCHEMES), Settings(select="ig", keep=1_000)]:
        assert experiment.evaluate(settings).accuracy == 1
    assert tracemalloc.get_traced_memory()[1] < dense_bytes / 3
    tracemalloc.stop()
    with pytest.raises(StclibError, match="Use the centroid"):
        experiment.evaluate(Settings(classifier="svm"))


def test_fixed_and_broken_documents_account_for_the_change(news):
    before, after = news.evaluate(), news.evaluate(Settings(title_weight=5))
    table = changed_table(news.corpus, Change(before, after))
    fixed, broken = (table[table["change"] == kind] for kind in ("fixed", "broken"))
    assert len(fixed) - len(broken) == round((after.accuracy - before.accuracy) * after.test) != 0
    assert (fixed["now"] == fixed["label"]).all()
    assert (broken["before"] == broken["label"]).all()


def test_the_accurate_preset_reaches_74_percent_on_ohsumed(shared):
    experiment = stclib.Experiment(stclib.read_corpus(shared / "corpora" / "ohsumed.csv.gz"))
    assert experiment.evaluate(Settings.preset("accurate")).accuracy >= 0.74


@pytest.mark.parametrize("folds", [None, 3])
def test_the_interval_surrounds_the_score_when_classes_are_many_and_small(folds):
    result = experiment_on(random_frame(0, 3_000, 1_000, 0.1), folds=folds).evaluate()
    low, high = result.macro_f1_interval
    assert (low + high) / 2 == pytest.approx(result.macro_f1, abs=(high - low) / 10)


def test_the_wrong_kind_of_argument_names_the_right_one(news):
    with pytest.raises(StclibError, match="read_corpus"):
        stclib.Experiment("news.csv")
    with pytest.raises(StclibError, match="preset"):
        news.evaluate("accurate")
    with pytest.raises(StclibError, match="finite"):
        Settings(a=10**400)


def test_two_fixed_documents_are_never_a_clear_gain():
    experiment = experiment_on(random_frame(0, 1_000, 5))
    true, random = experiment.corpus.codes[experiment.holdout.test], np.random.default_rng(0)
    for _ in range(20):
        wrong = random.choice(len(true), 30, replace=False)
        before, after = true.copy(), true.copy()
        before[wrong], after[wrong[2:]] = (true[wrong] + 1) % 5, (true[wrong[2:]] + 1) % 5
        worse, better = (experiment.result(Settings(), experiment.splits, [each]) for each in (before, after))
        assert better.gain_over(worse).verdict == worse.gain_over(better).verdict == "no clear difference"


def test_under_k_fold_the_majority_baseline_of_equal_classes_is_chance():
    experiment = experiment_on(random_frame(0, 24, 3), folds=5)
    assert experiment.majority_baseline(Settings()).accuracy == pytest.approx(1 / 3)


@pytest.mark.parametrize("settings", [*EVERY_KIND, Settings(min_confidence=0.05)])
def test_a_model_predicts_what_the_evaluation_scored(settings):
    frame = random_frame(0, 90, signal=0.08).assign(split=["train"] * 60 + ["test"] * 30)
    experiment = experiment_on(frame)
    scored = np.array([*experiment.corpus.labels, ""])[experiment.evaluate(settings).predicted]
    assert experiment.train(settings).predict(frame[60:])["predicted"].tolist() == scored.tolist()
