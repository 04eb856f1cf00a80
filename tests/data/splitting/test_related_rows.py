"""Near copies, groups, times and markers, which would each flatter a score."""

import json

import numpy as np
import pandas as pd
import pytest

import stclib
from stclib import StclibError
from stclib.evaluation.random_split import random_split_note, randomly_split
from tests.data.samples import said
from tests.made import experiment_on, random_frame


def sentences(count, seed=0, words=14):
    random = np.random.default_rng(seed)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    return [" ".join(map("".join, random.choice(letters, (words, 6)))) for _ in range(count)]


def labels_for(count):
    return [f"class {row % 3}" for row in range(count)]


def every_split(experiment):
    return [*experiment.splits, *experiment.plan.tuning_splits()]


def test_near_copies_stay_together_and_the_random_score_is_shown_beside():
    texts = [f"{text} {ending}" for ending in ("today", "again", "please") for text in sentences(60)]
    experiment = experiment_on(pd.DataFrame({"label": labels_for(180), "text": texts}))
    for train, test in every_split(experiment):
        assert not set(train % 60) & set(test % 60)
    ours, random = experiment.evaluate(), randomly_split(experiment).evaluate()
    assert ours.score < 0.5 < random.score
    assert "near copies of the test documents" in random_split_note(experiment, ours, random)


def test_a_shared_template_makes_no_copies():
    (template,) = sentences(1, seed=1, words=40)
    frame = pd.DataFrame({"label": labels_for(90), "text": [f"{text} {template}" for text in sentences(90, words=8)]})
    assert len(set(stclib.read_corpus(frame).groups)) == 90


def threads():
    frame = pd.DataFrame({"label": np.repeat(labels_for(30), 4), "text": sentences(120)})
    return frame.assign(thread_id=np.repeat(range(500, 530), 4), channel=["web", "mail", "chat"] * 40)


@pytest.mark.parametrize("split", [{}, {"folds": 4}])
def test_a_group_stays_on_one_side_and_a_channel_is_no_group(split):
    experiment = experiment_on(threads(), **split)
    assert experiment.corpus.columns.group == "thread_id"
    for train, test in every_split(experiment):
        assert not set(train // 4) & set(test // 4)
    assert stclib.read_corpus(threads(), group_column="").columns.group is None


def test_intervals_count_a_group_as_one():
    frame = random_frame(0, 60, signal=0.08)
    frame = frame.loc[frame.index.repeat(6)].assign(split=lambda rows: np.where(rows.index < 30, "train", "test"))
    frame = frame.assign(thread=frame.index, body=frame["body"] + " " + sentences(360, words=60))
    grouped, apart = (
        stclib.Experiment(stclib.read_corpus(frame, group_column=column, near_copies=False)).evaluate()
        for column in ("thread", "")
    )
    assert np.ptp(grouped.interval) > 1.5 * np.ptp(apart.interval)


DAYS = pd.date_range("2023-12-01", periods=120)[np.random.default_rng(0).permutation(120)]


@pytest.mark.parametrize(
    "spelling", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y %I:%M %p", "%d.%m.%Y", "%b %d, %Y", "%Y年%m月%d日"]
)
def test_the_latest_are_tested_and_every_fold_looks_forward(spelling):
    experiment = experiment_on(random_frame(0, 120).assign(created=DAYS.strftime(spelling)))
    assert experiment.plan.explanation == 'The test documents are the latest 40% by "created".'
    for train, test in every_split(experiment):
        assert DAYS[train].max() < DAYS[test].min()


def test_an_ambiguous_day_and_month_gets_a_message():
    frame = random_frame(0, 120).assign(created=[f"{1 + row % 12}/{1 + row // 12}/2024" for row in range(120)])
    assert "day or the month first" in said(stclib.read_corpus(frame))
    with pytest.raises(StclibError, match="day or the month first"):
        stclib.read_corpus(frame, time_column="created")


def test_a_class_that_occurs_only_late_is_still_trained_and_named():
    frame = random_frame(0, 120).assign(created=DAYS.sort_values())
    frame.loc[100:, "label"] = "newcomer"
    experiment = experiment_on(frame)
    assert 'Found only in the test period: "newcomer"' in " ".join(experiment.warnings)
    assert all("newcomer" in experiment.corpus.label_names(side) for side in experiment.holdout)


def test_the_corpus_own_split_wins():
    frame = random_frame(0, 120).assign(created=DAYS, split=["test"] * 30 + ["train"] * 90)
    assert experiment_on(frame).holdout.test.tolist() == list(range(30))


@pytest.mark.parametrize("marker", ["Queue: {}\n{}", "[{}] {}"])
def test_a_marker_is_left_out_of_the_corpus_and_of_new_texts(marker):
    labels = ["billing", "delivery", "login"] * 20
    frame = pd.DataFrame({"label": labels, "text": list(map(marker.format, labels, sentences(60)))})
    assert experiment_on(frame).evaluate().score < 0.5
    assert experiment_on(frame).train().predict([marker.format("login", "zzz")])["predicted"].item() == ""
    assert stclib.Experiment(stclib.read_corpus(frame, keep_markers=True)).evaluate().score == 1


def test_a_word_that_is_merely_telling_stays():
    labels = ["python", "java", "rust"] * 20
    texts = [text.replace(" ", f" {label} ", 1) for label, text in zip(labels, sentences(60), strict=True)]
    assert experiment_on(pd.DataFrame({"label": labels, "text": texts})).evaluate().score == 1


def test_a_segment_that_is_clearly_worse_is_pointed_out(run, tmp_path):
    parts = [random_frame(0, 240, signal=0.5).assign(desk="mail"), random_frame(1, 120, signal=0).assign(desk="chat")]
    pd.concat(parts).to_csv(path := tmp_path / "mine.csv", index=False)
    segments = json.loads(run("evaluate", path, "--by", "desk", "--json").out)["segments"]
    assert {each["segment"]: each["clearly_worse"] for each in segments} == {"mail": False, "chat": True}
    assert 'Clearly worse than the rest by "desk": "chat"' in run("evaluate", path, "--by", "desk").out
    assert 'no column "team"' in run("evaluate", path, "--by", "team", status=2).err


def test_on_real_issues_a_promise_holds_for_the_latest_or_accepts_next_to_none(shared):
    corpus = stclib.read_corpus(pd.read_csv(shared / "corpora" / "github_issues.csv.gz").drop(columns="split"))
    delivered = stclib.Experiment(corpus).routing(stclib.Settings(target_accuracy=0.9)).delivered
    assert delivered.share < 0.05 or delivered.accuracy >= 0.85
