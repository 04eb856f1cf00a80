import numpy as np
import pytest
from scipy import stats
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from stclib import Settings
from stclib.experiment import compare, significance
from stclib.experiment.folds import MAJORITY, SCIKIT_LEARN
from stclib.experiment.sweep import Sweep
from tests.made import EQUAL_METHODS, FIELDS, experiment_on, random_frame, twin_zones_frame


def test_the_corrected_test_is_the_t_test_with_a_wider_error():
    differences = np.array([0.01, 0.03, -0.01, 0.02, 0.05])
    assert significance.p_values(differences, 0) == pytest.approx(stats.ttest_1samp(differences, 0).pvalue)
    t = differences.mean() / np.sqrt(differences.var(ddof=1) * (1 / 5 + 1 / 4))
    assert significance.p_values(differences, 1 / 4) == pytest.approx(2 * stats.t.sf(t, 4))


def test_holm():
    assert significance.holm(np.array([0.04, 0.01, 0.03, 0.5])) == pytest.approx([0.09, 0.04, 0.09, 0.5])


def test_equal_methods_are_seldom_called_different():
    """benchmarks/false_alarms.py runs many more."""
    verdicts = []
    for seed in range(60):
        sweep = Sweep(experiment_on(twin_zones_frame(seed, 120)).training_folds(Settings(), compare.REPEATS))
        table = compare.leaderboard(sweep, EQUAL_METHODS, "titles")
        verdicts.append(table.set_index("method").loc["abstracts", "verdict"])
    assert stats.binomtest(60 - verdicts.count(significance.UNCLEAR), 60, 0.05, "greater").pvalue > 0.05


def test_the_leaderboard_has_both_baselines_and_real_differences_are_named(news):
    sweep = Sweep(news.training_folds(Settings(), compare.REPEATS))
    methods = compare.contenders(Settings(), ["tfidf", "bm25f"], ["centroid", "naive-bayes"])
    table = compare.leaderboard(sweep, methods).set_index("method")
    assert len(table) == 6
    assert table["macro_f1"].is_monotonic_decreasing
    assert table.loc[[SCIKIT_LEARN, MAJORITY], "verdict"].tolist() == ["baseline", "worse"]
    assert set(compare.leaderboard(sweep, methods, MAJORITY)["verdict"]) == {"better", "baseline"}
    assert not set(np.concatenate([np.concatenate(split) for split in sweep.folds.splits])) & set(news.holdout.test)


def test_the_scikit_learn_baseline_is_scikit_learns():
    frame = random_frame(0, 200, signal=0.05)
    experiment, texts = experiment_on(frame), frame[FIELDS].agg(" ".join, axis=1)
    train, test = experiment.holdout
    script = make_pipeline(TfidfVectorizer(), LinearSVC(random_state=0)).fit(
        texts[train], experiment.corpus.codes[train]
    )
    np.testing.assert_array_equal(
        experiment.holdout_fold(Settings()).predict(SCIKIT_LEARN), script.predict(texts[test])
    )


@pytest.mark.parametrize(("scheme", "factor"), [("improved-itc", "+ E"), ("contrast-itc", "+ K")])
def test_the_ablations_steps_add_up_to_the_whole(news, scheme, factor):
    settings = Settings(scheme=scheme)
    sweep = Sweep(news.training_folds(settings))
    table = compare.ablation(sweep, compare.ablation_steps(settings))
    assert table["method"].tolist() == ["tf · idf", "+ log tf", factor, "+ zone weights", "+ evenness"]
    whole, plain = sweep.scores([settings, Settings(scheme="tfidf")]).mean(axis=1)
    assert table["difference"].sum() == pytest.approx(whole - plain)
