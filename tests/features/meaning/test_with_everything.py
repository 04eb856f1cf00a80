import pickle

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

import stclib
from stclib import Settings
from stclib.catalogue import CLASSIFIERS
from stclib.evaluation import rescoring
from stclib.evaluation.folds import ENCODER
from stclib.evaluation.sweep import Sweep
from stclib.explain.document_map import document_map
from stclib.features.meaning.sources import ENGLISH
from stclib.features.weighting.space import BETWEEN_WORDS
from stclib.model import explanation
from tests.made import FIELDS

MEANING = Settings.preset("meaning")
TEXT = {"title": "Goalkeeper's acadmy", "abstract": "新款汽车", "text": "The car maker fell.\n\nA car, a truck"}


@pytest.mark.parametrize(
    "changes",
    [
        *({"classifier": name} for name in CLASSIFIERS),
        {"subwords": False, "scheme": "tfidf", "meaning_weight": 3, "title_weight": 4},
        {"stop_words": "english", "stem": "english", "word_pairs": True, "first_terms": 6, "select": "weight"},
    ],
)
def test_the_parts_add_up_to_the_score(small, changes):
    why = small.train(MEANING.replace(**changes)).explain(**TEXT)
    total = sum(part.sum() for part in why.parts.values()) + why.intercepts
    np.testing.assert_allclose(total[why.scores.index], why.scores, atol=1e-5)
    assert set(why.contributions.index) >= {BETWEEN_WORDS, *(span.term for span in why.text.spans)}
    assert why.parts["meaning"].loc[why.text.spans[0].term].any() == (changes.get("classifier") != "naive-bayes")


def test_a_real_word_unseen_in_training_counts_and_nonsense_does_not(small, monkeypatch):
    monkeypatch.setattr(explanation, "_CANDIDATES", 400)
    model = small.train(MEANING)
    why = model.explain("minivan")
    assert (why.unseen, why.predicted) == ({"minivan"}, model.explain("truck").predicted)
    assert why.predicted
    assert {"truck", "trucks", "car", "cars", "vehicle", "suv", "sedan"} & set(
        explanation.nearest_words(model, ["minivan"]).loc["minivan", "meaning"]
    )
    nonsense = ["the blorf of wibble", "xqzvk jjwpt grrnm", "", "?!", "the of and", "xq zj 1987"]
    assert model.predict(nonsense)["predicted"].tolist() == [""] * 6
    assert small.train(MEANING.replace(meaning_weight=0, subwords=False)).explain("minivan").predicted == ""


@pytest.mark.parametrize("weights", [(1, 1, 0.5), (0, 5, 2), (4, 0, 0), (0.3, 2, 1)])
def test_a_slider_move_gives_what_a_refit_gives(small, weights):
    settings = Settings(meaning=ENGLISH, **dict(zip(("meaning_weight", "title_weight", "a"), weights, strict=True)))
    fold = small.holdout_fold(settings)
    assert rescoring.applies_to(settings)
    np.testing.assert_array_equal(fold.rescored(settings), fold.refitted(settings))


def test_the_baseline_is_logistic_regression_on_the_encoder_alone(small):
    flat = {"title_weight": 0, "abstract_weight": 0, "first_paragraph_weight": 0, "meaning_weight": 1e9}
    vectorizer = stclib.ShortTextVectorizer(scheme="itc", meaning=ENGLISH, **flat)
    vectors, (train, test) = vectorizer.fit_transform(small.corpus.texts)[:, -384:], small.holdout
    theirs = LogisticRegression(C=10, class_weight="balanced", tol=1e-6).fit(vectors[train], small.corpus.codes[train])
    np.testing.assert_array_equal(small.holdout_fold(MEANING).predict(ENCODER), theirs.predict(vectors[test]))


def test_the_estimators_pickle_and_search(small, short_news):
    texts, labels = short_news[FIELDS], short_news["label"]
    best = GridSearchCV(stclib.ShortTextClassifier(meaning=ENGLISH), {"meaning_weight": [0, 2]}, cv=2).fit(
        texts, labels
    )
    assert best.best_params_ == {"meaning_weight": 2}
    again = pickle.loads(pickle.dumps(best.best_estimator_))
    np.testing.assert_array_equal(again.predict_proba(texts), best.predict_proba(texts))
    assert again.get_feature_names_out()[-1] == "~384"


def test_a_dask_cluster_gives_the_same_scores_and_encodes_nothing(small, encoded):
    distributed = pytest.importorskip("distributed")
    folds, methods = small.training_folds(MEANING), [MEANING, Settings(meaning=ENGLISH), ENCODER]
    encoded.clear()
    options = {"n_workers": 1, "processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, Sweep(folds, scheduler=cluster.scheduler_address) as sweep:
        np.testing.assert_array_equal(sweep.scores(methods), Sweep(folds).scores(methods))
    assert encoded == []


def test_the_commands_run(small, short_news, run, tmp_path):
    short_news.to_csv(file := tmp_path / "news.csv", index=False)
    meaning = ("--meaning", ENGLISH)
    assert ENCODER in run("compare", file, *meaning, "--schemes", "itc", "--classifiers", "centroid", "--json").out
    assert '"meaning_weight"' in run("tune", file, *meaning, "--trials", 4, "--json").out
    assert '"nmi"' in run("cluster", file, *meaning, "--json").out
    run("report", file, *meaning, "-o", tmp_path / "report.html")
    assert ENGLISH in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("corpus", "settings"), [("news", Settings()), ("small", MEANING)])
def test_the_map_puts_a_class_together(request, corpus, settings):
    experiment = request.getfixturevalue(corpus)
    places = document_map(experiment, experiment.evaluate(settings))
    points, true = places[["x", "y"]].to_numpy(), places["true"].to_numpy()
    distances = np.linalg.norm(points[:, None] - points, axis=2) + np.diag(np.full(len(points), np.inf))
    assert np.mean(true[distances.argmin(axis=1)] == true) > 2 / len(experiment.corpus.labels)
    assert places["document"].tolist() == experiment.holdout.test.tolist()
