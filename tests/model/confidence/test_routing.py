import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from stclib import Experiment, Settings, StclibError, read_corpus
from stclib.model.confidence.routing import Ranked
from stclib.model.prediction import BELOW_TARGET, OUT_OF_REACH
from tests.made import FIELDS, experiment_on, random_frame

FRAME = random_frame(0, 600, 4, signal=0.06)
GIVEN = FRAME.assign(split=np.where(np.arange(600) < 400, "train", "test"))
TARGET = Settings(target_accuracy=0.9)


@given(st.lists(st.tuples(st.sampled_from([0.3, 0.5, 0.8, 0.9, math.nan]), st.booleans())), st.floats(0.05, 0.95))
def test_the_threshold_is_the_lowest_that_meets_the_rule(documents, target):
    def meets(threshold):
        accepted = [right for sure, right in documents if sure >= threshold]
        return sum(accepted) / (len(accepted) + 1) >= target

    ranked = Ranked(np.array([d[0] for d in documents], float), np.array([d[1] for d in documents], bool))
    promise = ranked.promise(target)
    assert promise.threshold == min((sure for sure, _ in documents if meets(sure)), default=math.inf)
    assert promise.accepted == sum(sure >= promise.threshold for sure, _ in documents)
    for point in ranked.curve().itertuples():
        tally = ranked.at(point.threshold)
        interval = binomtest(tally.right, tally.accepted).proportion_ci()
        assert point[2:] == pytest.approx((tally.share, tally.accuracy, *interval), abs=1e-6)


def test_it_says_why_a_target_is_out_of_reach_and_what_is_within_it():
    few = Ranked(np.linspace(1, 0.5, 18), np.ones(18, bool)).promise(0.95)
    assert "too few documents to tell" in few.summary
    assert "at least 19" in few.summary
    assert Ranked(np.linspace(1, 0.5, 19), np.ones(19, bool)).promise(0.95).share == 1
    assert "100% accuracy cannot be reached" in Ranked(np.ones(500), np.ones(500, bool)).promise(1).summary
    poor = Ranked(np.linspace(1, 0.5, 100), np.arange(100) % 5 > 0).promise(0.95)
    assert "cannot be reached" in poor.summary
    assert "can be reached is 79%: about 100% labelled automatically, 0% to a person" in poor.summary


def test_test_labels_cannot_move_the_threshold():
    wrong = GIVEN.assign(label=GIVEN["label"].mask(GIVEN["split"] == "test", GIVEN["label"].shift(1)))
    honest, spoilt = (experiment_on(frame).routing(TARGET) for frame in (GIVEN, wrong))
    assert honest.promise == spoilt.promise == experiment_on(wrong).train(TARGET).promise
    assert 0.2 < honest.promise.share < 1
    assert (honest.falls_short, spoilt.falls_short) == (False, True)
    moved = GIVEN.assign(label=GIVEN["label"].mask(GIVEN.index < 20, GIVEN["label"].shift(-1)))
    assert experiment_on(moved).routing(TARGET).promise.threshold != honest.promise.threshold


def test_what_is_delivered_is_what_the_model_does():
    experiment, settings = experiment_on(GIVEN), TARGET.replace(min_confidence=0.05)
    routed, model, test = experiment.routing(settings), experiment.train(settings), GIVEN[400:]
    predicted = model.predict(test[FIELDS])["predicted"]
    right = (predicted == test["label"])[predicted != ""]
    assert (routed.delivered.accepted, routed.delivered.accuracy) == (len(right), right.mean())
    assert routed.per_class["share"].to_dict() == (predicted != "").groupby(test["label"]).mean().to_dict()
    assert routed.per_class["accuracy"].to_dict() == right.groupby(predicted).mean().to_dict()


def test_texts_under_the_threshold_get_no_label_and_a_reason():
    model, texts = experiment_on(FRAME).train(TARGET), random_frame(1, 3000, 4, signal=0.06)
    predictions = model.predict(texts[FIELDS])
    assert list(predictions) == ["predicted", "confidence", "reason"]
    accepted = model.predict_proba(texts[FIELDS]).max(axis=1) >= model.promise.threshold
    assert (predictions["reason"] == np.where(accepted, "", BELOW_TARGET)).all()
    assert ((predictions["predicted"] != "") == accepted).all()
    assert accepted.mean() == pytest.approx(model.promise.share, abs=0.05)
    assert (predictions["predicted"] == texts["label"])[accepted].mean() > 0.87
    title, abstract, body = texts[FIELDS][~accepted].iloc[0]
    assert model.explain(body, title=title, abstract=abstract).reason == BELOW_TARGET
    assert set(model.with_thresholds(0, 0.999).predict(texts[FIELDS])["reason"]) == {OUT_OF_REACH}


def test_a_confidence_threshold_delivers_its_promised_share_under_the_blend():
    model = experiment_on(FRAME).train(Settings.preset("accurate"))
    curve = model.calibration().by_confidence().curve()
    half = curve.iloc[(curve["share"] - 0.5).abs().argmin()]
    predicted = model.with_thresholds(half["threshold"], None).predict(random_frame(1, 3000, 4, signal=0.06)[FIELDS])
    assert (predicted["predicted"] != "").mean() == pytest.approx(0.5, abs=0.07)  # three standard errors


def test_routing_without_a_target_says_so():
    with pytest.raises(StclibError, match="set target_accuracy"):
        experiment_on(FRAME).routing(Settings())


def test_a_class_that_only_the_test_documents_have_shifts_no_other():
    frame = pd.concat([GIVEN, GIVEN[-3:].assign(label="a first", title="other")], ignore_index=True)
    per_class = experiment_on(frame).routing(TARGET).per_class
    assert per_class.loc["a first", "given"] == 0
    assert per_class["accuracy"].min() > 0.7


@pytest.mark.parametrize("drawn", [300, 10])
def test_documents_that_a_model_picked_make_no_promise_or_a_biased_one(drawn):
    corpus = replace(read_corpus(FRAME), picked=np.arange(600) >= drawn)
    promise = Experiment(corpus).train(TARGET).promise
    assert (promise.documents, "biased" in promise.summary) == ((600, True) if drawn == 10 else (300, False))
    for experiment in (Experiment(corpus), Experiment(corpus, folds=3)):
        assert not any(corpus.picked[split.test].any() for split in experiment.splits)


def test_frozen_test_documents_are_tested_and_then_train_the_model_for_use():
    experiment = Experiment(replace(read_corpus(GIVEN), frozen=True))
    assert (experiment.routing(TARGET).promise.documents, experiment.train(TARGET).promise.documents) == (400, 600)
    with pytest.raises(StclibError, match="no test documents yet"):
        Experiment(replace(experiment.corpus, is_test=np.zeros(600, bool))).evaluate()


def test_a_promise_goes_by_the_latest_texts_if_they_fare_clearly_worse():
    sureness, is_latest = np.tile(np.linspace(1, 0.5, 100), 4), np.arange(400) >= 300
    steady = np.arange(400) % 20 != 19
    assert Ranked(sureness, steady, is_latest=is_latest).promise(0.9).share == 1
    drifting = steady & ~(is_latest & (np.arange(400) % 6 == 5))
    assert Ranked(sureness, drifting).promise(0.9).share == 1
    promise = Ranked(sureness, drifting, is_latest=is_latest).promise(0.9)
    assert not promise.accepted and "changing over time" in promise.summary
