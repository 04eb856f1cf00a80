"""Learning from unlabelled rows, and from class names alone."""

import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest

import stclib
from stclib import Settings, ShortTextClassifier, ShortTextVectorizer, StclibError
from stclib.evaluation.pool_gain import pool_note
from stclib.labelling.typical import Sorting, classes_never_mentioned
from stclib.model import learner
from stclib.model.model_file import model_bytes
from stclib.model.unlabelled import teaching
from stclib.views import reproduce
from tests.made import experiment_on, several_labels_frame

POOLED = Settings(use_unlabelled=True)
NAMES = ["apple", "hammer", "violin"]


def topical_frame(seed, documents=600):
    """Each class has many words of its own, so a few labels show only some of them. Its name is one."""
    random = np.random.default_rng(seed)
    labels = [NAMES[row % 3] for row in range(documents)]

    def text(label):
        own = [f"{label[0]}{number}x" if number > 2 else label for number in random.integers(90, size=4)]
        return " ".join(random.permutation([*own, "and", *(f"w{rank}" for rank in random.integers(300, size=4))]))

    return pd.DataFrame({"label": labels, "body": [text(label) for label in labels]})


def partly_labelled(frame, labels=18, tests=200):
    rows = np.arange(len(frame))
    is_test = rows >= len(frame) - tests
    return frame.assign(
        label=frame["label"].where((rows < labels) | is_test, ""), split=np.where(is_test, "test", "train")
    )


@pytest.fixture(scope="module")
def few():
    return experiment_on(partly_labelled(topical_frame(0)))


@pytest.mark.parametrize("settings", [POOLED, Settings.preset("accurate")], ids=["centroid", "accurate"])
def test_unlabelled_rows_raise_the_score_and_the_note_says_so(few, settings):
    without = few.evaluate(settings.replace(use_unlabelled=False))
    assert few.evaluate(settings).score > without.score + 0.1
    assert f"Without them it is {without.score:.1%}" in pool_note(few, settings)
    learnt_from = len(few.training_set(settings).index) - len(few.holdout.train)
    assert learnt_from < len(few.corpus.unlabelled)
    assert f"learnt from {learnt_from:,} of them" in pool_note(few, settings)


def test_without_unlabelled_rows_the_setting_changes_nothing(news):
    assert news.evaluate(POOLED).predicted.tolist() == news.evaluate().predicted.tolist()
    pd.testing.assert_frame_equal(*(news.train(each).predict_proba(news.corpus) for each in (POOLED, Settings())))


def test_guesses_are_never_counted_as_labels(few):
    model = few.train(POOLED)
    assert few.training_set(POOLED).guessed > 100
    assert (few.evaluate(POOLED).train, len(model.ranked.right), len(few.corpus)) == (18, 18, 218)
    assert model.predict_proba(few.corpus).max(axis=None) <= 19 / 20


def test_the_result_is_an_ordinary_model(few):
    model = few.train(Settings.preset("accurate"))
    again = stclib.load_model(io.BytesIO(model_bytes(model)))
    pd.testing.assert_frame_equal(again.predict_proba(few.corpus), model.predict_proba(few.corpus))
    tested = model.predict(few.corpus.texts.iloc[few.holdout.test])["predicted"]
    assert tested.tolist() == few.evaluate(model.settings).predicted_names.tolist()
    why = again.explain("a7x h9x h11x w3")
    np.testing.assert_allclose((why.contributions.sum() + why.intercepts)[why.scores.index], why.scores)


@pytest.mark.parametrize("column", [None, "thread", "created"])
@pytest.mark.parametrize("split", [{}, {"folds": 3}])
def test_nothing_of_a_test_document_is_in_the_pool(monkeypatch, column, split):
    frame = topical_frame(1, 450)
    frame["body"] += [f" row{row}x" for row in frame.index]
    frame["label"] = frame["label"].where(frame.index % 5 == 0, "")
    frame = pd.concat([frame, frame[::5].assign(label="")])  # an unlabelled copy of each labelled row
    columns = {"thread": [f"T{row // 7:03}" for row in frame.index], "created": pd.to_datetime(frame.index, unit="D")}
    experiment = experiment_on(frame.assign(**{column: columns[column]}) if column else frame, **split)
    pools = []

    def watched(known, unlabelled, *arguments, **options):
        terms = unlabelled.vocabulary.names(np.unique(unlabelled.term_ids))
        pools.append([int(term[3:-1]) for term in terms if term.startswith("row")])
        return known

    monkeypatch.setattr(learner, "taught", watched)
    experiment.evaluate(POOLED)
    for pool, (_, test) in zip(pools, experiment.splits, strict=True):
        assert pool and not set(pool) & set(test)
        if column == "thread":
            assert not {row // 7 for row in pool} & set(test // 7)
        if column == "created":
            assert max(pool) < min(test)


def test_guessing_is_given_up_where_texts_cluster_by_something_else():
    frame = topical_frame(2, 900)
    labels = np.random.default_rng(0).choice(["bug", "wish"], len(frame))
    frame = frame.assign(body=frame["body"] + " " + frame["body"] + " " + labels, label=labels)
    experiment = experiment_on(partly_labelled(frame, labels=60))
    assert experiment.evaluate(POOLED).score >= experiment.evaluate().score - 0.01


def test_a_leaderboard_sets_the_pool_against_none(few):
    table = stclib.leaderboard(few, {"plain": Settings(), "pooled": POOLED})
    assert table["method"].tolist() == ["pooled", "plain"]


def test_several_labels_learn_from_the_pool_too():
    experiment = experiment_on(partly_labelled(several_labels_frame(0, 700), labels=40))
    assert experiment.training_set(POOLED).guessed > 100
    assert experiment.evaluate(POOLED).score > experiment.evaluate().score


@pytest.mark.parametrize("mark", [-1, None])
def test_the_estimators_take_scikit_learns_mark(mark):
    frame, new = topical_frame(0, 400), topical_frame(5, 200)
    y = [label if row < 18 else mark for row, label in enumerate(frame["label"])]
    pooled = ShortTextClassifier(use_unlabelled=True).fit(frame["body"], y)
    plain = ShortTextClassifier().fit(frame["body"][:18], y[:18])
    assert pooled.classes_.tolist() == NAMES
    assert pooled.score(new["body"], new["label"]) > plain.score(new["body"], new["label"]) + 0.1
    assert ShortTextVectorizer(use_unlabelled=True).fit_transform(frame["body"], y).shape[0] == 400


def test_minus_one_stays_a_class_unless_it_can_mean_unlabelled():
    texts = topical_frame(0, 30)["body"]
    assert ShortTextClassifier().fit(texts, [-1, 0, 1] * 10).classes_.tolist() == [-1, 0, 1]
    assert ShortTextClassifier(use_unlabelled=True).fit(texts, [-1, 1] * 15).classes_.tolist() == [-1, 1]


def accuracy(model, frame):
    return (model.predict(frame["body"])["predicted"].str.split().str[0] == frame["label"]).mean()


def test_names_alone_classify_and_promise_nothing():
    corpus = stclib.read_corpus(topical_frame(0)[["body"]], classes=["apple", "hammer", "violin and viola"])
    experiment = stclib.Experiment(corpus)
    model = experiment.train()
    assert accuracy(model, topical_frame(5)) > 0.9
    assert not corpus.has_labels
    assert not model.with_thresholds(0, 0.8).promise.accepted
    with pytest.raises(StclibError, match="needs labels"):
        experiment.evaluate()
    typical = Sorting.of(experiment, Settings()).typical(1, 10)
    assert set(topical_frame(0)["label"][typical.index]) == {"hammer"}


def test_a_description_stands_in_for_a_name_that_never_occurs():
    texts = topical_frame(0)[["body"]]
    bare = stclib.Experiment(stclib.read_corpus(texts, classes=["apple", "tool", "violin"]))
    assert classes_never_mentioned(bare, Settings()) == ["tool"]
    for about in ("such as a hammer", {"keywords": ["hammer"]}):
        corpus = stclib.read_corpus(texts, classes={"apple": "", "tool": about, "violin": ""})
        assert stclib.Experiment(corpus).train().predict(["h5x h6x h7x"])["predicted"].item() == "tool"


def test_a_class_can_be_named_beside_labelled_ones():
    frame = topical_frame(0)
    frame["label"] = frame["label"].where((frame.index < 30) & (frame["label"] != "violin"), "")
    corpus = stclib.read_corpus(frame, classes=["Apple", "violin"])
    assert (corpus.labels, corpus.class_sizes.tolist()) == (tuple(NAMES), [10, 10, 0])
    assert accuracy(stclib.Experiment(corpus).train(POOLED), topical_frame(5).query("label == 'violin'")) > 0.6


@pytest.mark.parametrize("classes", ["a,b", ["a", "A "], ["a", ""], {"a": 1}, [1, 2], {"a": {"about": "x"}}])
def test_bad_classes_are_refused(classes):
    with pytest.raises(StclibError, match="class"):
        stclib.read_corpus(topical_frame(0, 30), classes=classes)


def test_train_and_predict_from_names_on_the_command_line(run, tmp_path):
    frame = topical_frame(0)
    frame[["body"]].to_csv(texts := tmp_path / "texts.csv", index=False)
    run("train", texts, "--classes", "apple, violin", "--classes", "tool=a hammer, say", "-o", tmp_path / "model")
    predicted = pd.read_csv(io.StringIO(run("predict", tmp_path / "model", texts).out))["predicted"]
    assert (predicted == frame["label"].replace("hammer", "tool")).mean() > 0.9


def test_the_exported_command_keeps_the_descriptions(run, tmp_path):
    partly_labelled(topical_frame(0)).to_csv(path := tmp_path / "texts.csv", index=False)
    reading = {"classes": {"apple": {"description": "a7x, a8x", "keywords": ["a9x"]}}}
    expected = stclib.Experiment(stclib.read_corpus(path, **reading)).evaluate(POOLED)
    command = shlex.split(reproduce.shell_command([str(path)], reading, {}, POOLED))
    assert json.loads(run(*command[1:], "--json").out) == expected.to_dict()


def test_rows_marked_as_test_are_not_learnt_from_though_they_have_no_label():
    frame = partly_labelled(topical_frame(0))
    frame.loc[500:, "label"] = ""
    frame.loc[100, "body"] = frame.loc[599, "body"]
    experiment = experiment_on(frame)
    assert experiment.plan.splitter.learnable().tolist() == [row for row in range(18, 400) if row != 100]
    other = frame.assign(body=frame["body"].mask(frame.index.isin(range(500, 599)), "apple hammer " + frame["body"]))
    scores = [each.train(POOLED).predict(frame["body"][:50]) for each in (experiment, experiment_on(other))]
    pd.testing.assert_frame_equal(*scores)


def test_a_column_that_holds_none_of_the_named_classes_is_not_taken_for_the_label():
    frame = topical_frame(0).rename(columns={"label": "x1"}).assign(channel=["web", "mail"] * 300)
    assert stclib.read_corpus(frame, classes=NAMES).columns.label == "x1"
    assert stclib.read_corpus(frame.drop(columns="x1"), classes=iter(NAMES)).labels == tuple(NAMES)


def test_one_named_class_is_too_few():
    with pytest.raises(StclibError, match="only one is named"):
        stclib.Experiment(stclib.read_corpus(topical_frame(0)[["body"]], classes=["apple"])).train(POOLED)
    frame = topical_frame(0).assign(label=lambda rows: rows["label"].where(rows["label"] == "apple", ""))
    with pytest.raises(StclibError, match="two classes or more"):
        stclib.doubts(stclib.read_corpus(frame, classes=NAMES))


def test_a_missing_value_among_whole_numbers_is_an_unlabelled_row():
    frame = topical_frame(0, 90)
    labels = pd.Series([row % 3 if row < 30 else None for row in range(90)], dtype="Int64")
    assert list(ShortTextClassifier(use_unlabelled=True).fit(frame["body"], labels).classes_) == [0, 1, 2]


def test_rows_on_another_topic_get_no_guessed_label():
    frame = partly_labelled(topical_frame(0), labels=30)
    random = np.random.default_rng(0)
    strangers = [" ".join([f"z{number}" for number in random.integers(60, size=8)] + ["w1"]) for _ in range(300)]
    experiment = experiment_on(pd.concat([frame, pd.DataFrame({"label": "", "body": strangers, "split": "train"})]))
    assert 250 < experiment.training_set(POOLED).guessed <= 0.9 * 370


@pytest.mark.parametrize(("labels", "weight"), [(18, 0.3), (60, 0.3), (240, 0.15)])
def test_a_guess_counts_for_less_as_the_labels_grow(labels, weight):
    training = experiment_on(partly_labelled(topical_frame(0, 900), labels=labels)).training_set(POOLED)
    assert training.guessed
    assert training.weights.tolist() == pytest.approx([1] * labels + [weight] * training.guessed)


def test_a_trial_lets_a_large_class_lose_a_few_texts_for_a_small_one():
    true = np.array([0] * 95 + [1] * 5)
    all_large = np.zeros(100, int)
    assert not teaching._is_worse(true, before=all_large, after=np.array([0] * 87 + [1] * 13))
    assert teaching._is_worse(true, before=all_large, after=np.array([1] * 8 + [0] * 92))
