import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

import stclib
from stclib import Settings, StclibError
from stclib.api import benchmark
from stclib.evaluation import uncertainty
from stclib.evaluation.sweep import classify
from stclib.studies import benchmarking, clustering
from stclib.studies.ranks import corpora_needed, rank
from tests.made import FIELDS, experiment_on, random_frame

FRAMES = {f"c{seed}": random_frame(seed, 60, signal=0.06) for seed in range(3)}
FORMULA = Settings(scheme="custom", local_formula="log10(1 + tf) * P", global_formula="sqrt(idf * K)")


def test_ours_and_a_pipeline_are_scored_on_the_folds_of_evaluate():
    pipeline, stemmed = make_pipeline(TfidfVectorizer(), ComplementNB()), Settings(word_pairs=True)
    found = benchmark(FRAMES, {"pairs": stemmed, "peer": pipeline, "tfidf": "tfidf"}, seed=3)
    for name, frame in FRAMES.items():
        experiment, texts = experiment_on(frame, folds=5, seed=3), frame[FIELDS].agg(" ".join, axis=1)
        result, labels = experiment.evaluate(stemmed), frame["label"]
        predicted = pd.Series(np.array(result.labels)[result.predicted], result.tested)
        ours = [f1_score(labels[test], predicted[test], average="macro") for _, test in experiment.splits]
        theirs = [
            f1_score(labels[test], pipeline.fit(texts[train], labels[train]).predict(texts[test]), average="macro")
            for train, test in experiment.splits
        ]
        assert [found.scores[name]["pairs"], found.scores[name]["peer"]] == pytest.approx(np.mean([ours, theirs], 1))
        assert found.spread.loc[name, "peer"] == pytest.approx(np.std(theirs, ddof=1))


def test_a_formula_and_our_estimator_score_as_the_scheme_does_and_lists_get_names():
    methods = ["contrast-itc", FORMULA, stclib.ShortTextClassifier(), Settings(), Settings(classifier="svm", a=2)]
    found = benchmark([FRAMES["c0"], stclib.read_corpus(FRAMES["c1"])], methods)
    assert list(found.table) == [
        "contrast-itc",
        "log10(1 + tf) · P · sqrt(idf · K)",
        "ShortTextClassifier",
        "contrast-itc (2)",
        "contrast-itc, a 2, svm",
    ]
    assert (found.table.iloc[:, :4].round(12).nunique(axis=1) == 1).all()
    assert len(found.scores) == 2


def test_the_own_split_gives_the_score_of_evaluate():
    frame = FRAMES["c0"].assign(split=["train"] * 40 + ["test"] * 20)
    found = benchmark({"split": frame, "none": FRAMES["c1"]}, ["itc"], own_split=True)
    assert found.scores == {
        "split": {"itc": pytest.approx(experiment_on(frame).evaluate(Settings(scheme="itc")).macro_f1)}
    }
    assert "none failed and is left out: It has no split of its own." in found.notes


def test_the_statistics_are_scipys():
    random = np.random.default_rng(0)
    scores = pd.DataFrame(random.normal([0.7, 0.8, 0.702, 0.6], 0.01, (12, 4)), columns=list("abcd"))
    ranking = rank(scores)
    assert ranking.mean_ranks == pytest.approx(dict(zip(scores, stats.rankdata(-scores, axis=1).mean(0), strict=True)))
    assert ranking.friedman_p == pytest.approx(stats.friedmanchisquare(*scores.to_numpy().T).pvalue)
    raw = np.array([stats.wilcoxon(scores[pair["method"]], scores[pair["rival"]]).pvalue for pair in ranking.pairs])
    assert [pair["p_value"] for pair in ranking.pairs] == pytest.approx(uncertainty.holm(raw))
    assert {key: ranking.pairs[0][key] for key in ("method", "wins", "ties", "losses", "verdict")} == {
        "method": "b", "wins": 12, "ties": 0, "losses": 0, "verdict": "better"
    }  # fmt: skip
    assert [set(group) for group in ranking.groups] == [{"a", "c"}]


@pytest.mark.parametrize("methods", [2, 3, 9])
def test_too_few_corpora_is_said_exactly_when_a_clean_sweep_proves_nothing(methods):
    for corpora, is_enough in ((corpora_needed(methods) - 1, False), (corpora_needed(methods), True)):
        ranking = rank(pd.DataFrame(np.outer(np.arange(1, corpora + 1), np.arange(methods))).rename(columns=str))
        assert (ranking.pairs[0]["verdict"] == "better", not ranking.too_few) == (is_enough, is_enough)


def test_methods_that_tie_everywhere_give_plain_json():
    found = benchmark(FRAMES, [Settings()] * 3)
    content = json.loads(json.dumps(found.to_dict(), allow_nan=False))
    assert (content["friedman_p"], set(content["mean_ranks"].values()), content["pairs"][0]["ties"]) == (1, {2}, 3)


def test_a_corpus_or_a_method_that_fails_costs_nothing_else(tmp_path):
    corpora = FRAMES | {"gone": tmp_path / "gone.csv", "unlabelled": FRAMES["c0"][["body"]]}
    found = benchmark(corpora, {"itc": "itc", "tfidf": "tfidf", "broken": DummyClassifier(strategy="constant")})
    assert found.scores == benchmark(FRAMES, ["itc", "tfidf"]).scores
    assert set(found.mean_ranks) == {"itc", "tfidf"}
    assert all(any(name in note for note in found.failures) for name in ("gone", "unlabelled", '"broken" failed on c2'))
    with pytest.raises(StclibError, match="Nothing could be scored"):
        benchmark([tmp_path / "gone.csv"])


class Constant:
    answer = "class 0000"

    def fit(self, texts, labels):
        return self

    def predict(self, texts):
        return [self.answer] * len(texts)


def test_an_edit_to_a_pipelines_code_is_never_hidden_by_a_checkpoint(tmp_path, monkeypatch):
    before = benchmark(FRAMES, {"mine": Constant(), "itc": "itc"}, checkpoint=tmp_path / "checkpoint")
    monkeypatch.setattr(Constant, "answer", "no class")
    after = benchmark(FRAMES, {"mine": Constant(), "itc": "itc"}, checkpoint=tmp_path / "checkpoint")
    assert before.scores["c0"]["mine"] > after.scores["c0"]["mine"] == 0
    assert "Resumed: the scores of 15 fits came from an earlier run." in after.notes


@pytest.mark.parametrize("gains", [[1], [1, -1], [1, 1, 1, -1, 2, 2, -3, 4], [2] * 6 + [-2, 1], [1, 2, -3, 4, 5]])
def test_wilcoxon_with_ties_is_that_of_trying_every_sign(gains):
    ranks = stats.rankdata(np.abs(gains))
    sums = np.array(list(product([-1, 1], repeat=len(gains)))) @ ranks
    expected = np.mean(np.abs(sums) >= abs(np.sign(gains) @ ranks))
    assert rank(pd.DataFrame({"a": [*gains, 0], "b": 0})).pairs[0]["wilcoxon_p"] == pytest.approx(expected)


@pytest.mark.parametrize("corpora", [13, 14, 50])
def test_winning_everywhere_by_the_same_gain_has_the_exact_p(corpora):
    scores = pd.DataFrame({"a": [0.8] * corpora, "b": 0.7})
    assert rank(scores).pairs[0]["wilcoxon_p"] == pytest.approx(2 / 2**corpora, rel=1e-9, abs=0)


def test_it_resumes_with_only_what_is_left_and_notices_changed_data(tmp_path, monkeypatch):
    def interrupt(done):
        if done > 0.6:
            raise KeyboardInterrupt

    path, methods, fits = tmp_path / "checkpoint", ["itc", Settings(classifier="svm")], []
    monkeypatch.setattr(benchmarking, "classify", lambda *a, **k: fits.append(1) or classify(*a, **k))
    with pytest.raises(KeyboardInterrupt):
        benchmark(FRAMES, methods, checkpoint=path, progress=interrupt)
    assert 0 < len(fits) < 30
    path.write_text(path.read_text() + '["cut sho')
    resumed = benchmark(FRAMES, methods, checkpoint=path)
    assert len(fits) == 30
    assert resumed.scores == benchmark(FRAMES, methods).scores
    changed = {"c0": FRAMES["c0"].assign(title=FRAMES["c1"]["title"])}
    assert benchmark(changed, ["itc"], checkpoint=path).scores == benchmark(changed, ["itc"]).scores


def test_a_checkpoint_notices_unlabelled_rows_and_class_descriptions(tmp_path):
    frame, methods = random_frame(0, 300, signal=0.06), [Settings(use_unlabelled=True)]
    labelled = frame[:60]
    with_unlabelled = pd.concat([labelled, frame[60:].assign(label="")])
    described = stclib.read_corpus(labelled, classes={"class 0000": "c1w0 c1w1 c1w2 c1w3 c2w1"})
    before = benchmark([labelled], methods, checkpoint=tmp_path / "checkpoint").table.to_numpy()
    for corpus in (with_unlabelled, described):
        after = benchmark([corpus], methods, checkpoint=tmp_path / "checkpoint").table.to_numpy()
        assert after == benchmark([corpus], methods).table.to_numpy() != before


def test_a_checkpoint_never_damages_another_file(tmp_path):
    (tmp_path / "mine").write_text("precious")
    with pytest.raises(StclibError, match="not a checkpoint"):
        benchmark(FRAMES, ["itc"], checkpoint=tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == "precious"


def test_selectors_by_classification_and_by_clustering():
    found = benchmark(FRAMES, selectors=["df", "chi2"], sizes=[5, 20])
    curves = found.curves.set_index(["corpus", "selector", "terms"])["score"]
    assert curves["c1", "chi2", 5] == benchmark(FRAMES, {"it": Settings(select="chi2", keep=5)}).scores["c1"]["it"]
    assert set(found.mean_ranks) == {"df", "chi2"}
    found = benchmark(FRAMES, selectors=["tp"], sizes=[20], by="clustering", repeats=1, seed=2)
    settings = Settings(scheme="itc", select="tp", keep=20)
    alone = clustering.cluster(experiment_on(FRAMES["c1"]).whole_set(settings), settings, seed=2).scores
    assert [found.scores["c1"][name] for name in ("tp", "one cluster")] == pytest.approx(
        [alone["f"], alone["baseline_f"]]
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": ["tfdif"]}, "must be one of tfidf"),
        ({"methods": [TfidfVectorizer()]}, "fit and predict"),
        ({"methods": []}, "no method"),
        ({"methods": ["custom"]}, "needs a formula"),
        ({"corpora": []}, "no corpus"),
        ({"folds": 1}, "folds must be"),
        ({"repeats": 0}, "repeats must be"),
        ({"selectors": ["chi2"], "by": "clustering"}, "must not see labels"),
        ({"selectors": ["df"], "sizes": ["many"]}, "whole numbers"),
    ],
)
def test_bad_requests_are_refused(arguments, message):
    with pytest.raises(StclibError, match=message):
        benchmark(**{"corpora": FRAMES} | arguments)
