"""A rare class gets predicted, and is not sacrificed to a promise."""

import io
import json

import numpy as np
import pandas as pd
import pytest

from stclib import Settings, load_model
from stclib.model.confidence.routing import Ranked
from stclib.model.model_file import model_bytes
from stclib.model.rare_classes import rare_classes
from stclib.studies.compare import Comparison
from tests.made import experiment_on, random_frame

RARE = "class 0001"


@pytest.fixture(scope="module")
def screening():
    frame = random_frame(3, 1600, 2, signal=0.008, words=3000)
    return experiment_on(frame[(frame["label"] != RARE) | (frame.index < 140)])


@pytest.mark.parametrize(
    ("sizes", "rare"),
    [
        ([900, 100], [1]),
        ([600, 400], []),
        ([300, 300, 20], [2]),
        ([300, 300, 1], []),
        ([400, 200, 100, 50, 20, 10, 5], []),
    ],
)
def test_which_classes_are_rare(sizes, rare):
    assert np.flatnonzero(rare_classes(np.array(sizes))).tolist() == rare


@pytest.mark.parametrize("classifier", ["svm", "logistic"])
def test_it_is_predicted_about_as_often_as_it_occurs(screening, classifier):
    shifted, plain = (screening.evaluate(Settings(classifier=classifier, rare_shift=shift)) for shift in (True, False))
    occurs = shifted.true.sum()
    assert abs(shifted.predicted.sum() - occurs) < occurs / 2
    assert shifted.predicted.sum() > plain.predicted.sum()


def test_the_shift_is_an_intercept_and_the_file_holds_it(screening):
    model = screening.holdout_model(Settings(target_accuracy=0.9))
    plain = screening.holdout_model(Settings(rare_shift=False))
    assert (model.linear.coefficients != plain.linear.coefficients).nnz == 0
    why = model.explain(screening.corpus.texts["body"][0])
    assert why.intercepts[RARE] != 0
    np.testing.assert_allclose((why.contributions.sum() + why.intercepts)[why.scores.index], why.scores)
    again = load_model(io.BytesIO(model_bytes(model)))
    assert again.promise == model.promise
    pd.testing.assert_frame_equal(again.predict(screening.corpus), model.predict(screening.corpus))
    pd.testing.assert_series_equal(again.familiarity(screening.corpus), model.familiarity(screening.corpus))


def test_the_paper_keeps_the_plain_cosine(screening):
    assert not screening.train(Settings.preset("paper")).linear.intercepts.any()
    assert not any(result.settings.rare_shift for result in Comparison(screening, Settings()).paper.values())
    stored = {"format": "stclib-settings", "version": 2, "settings": {"scheme": "improved-itc"}}
    assert Settings.load(io.BytesIO(json.dumps(stored).encode())) == Settings.preset("paper")


def test_a_promise_is_not_kept_by_losing_the_class():
    is_rare = np.arange(1000) >= 960
    sureness = np.where(is_rare, 0.8, np.linspace(1, 0.6, 1000))
    assert Ranked(sureness, ~is_rare).promise(0.95).share == 1
    promise = Ranked(sureness, ~is_rare, rare={"relevant": is_rare}).promise(0.95)
    assert promise.threshold > 0.8
    assert promise.summary.startswith('Found, by the right label or by a person: 40 of the 40 held-out texts of "rel')


def test_the_test_documents_of_the_class_are_found(screening):
    routed = screening.routing(Settings(target_accuracy=0.9))
    ((label, documents, found),) = routed.delivered.rare
    assert routed.promise.accepted and label == RARE
    assert found >= 0.8 * documents


@pytest.mark.parametrize("rows", [2, 8, 30])
def test_few_texts_support_no_high_probability(rows):
    model = experiment_on(random_frame(0, rows, 2, signal=0.9)).train()
    chances = model.predict_proba(random_frame(1, 40, 2, signal=0.9))
    assert chances.max(axis=None) <= (rows + 1) / (rows + 2)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
