import io
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from stclib import Settings, ShortTextClassifier, load_model
from stclib.catalogue import CLASSIFIERS
from stclib.data.splitting.splits import MANY_DOCUMENTS
from stclib.evaluation.routed import calibration_error, reliability
from stclib.model.confidence import calibration
from stclib.model.confidence.calibration import Temperature, fit_temperature, out_of_fold, probabilities
from stclib.model.model_file import model_bytes
from tests.made import FIELDS, experiment_on, random_frame


def overlapping_frame(seed, documents):
    """Every class uses every word, some more than others, so evidence comes by degrees."""
    tastes, random = np.random.default_rng(0).dirichlet(np.full(120, 2.0), 4), np.random.default_rng(seed)
    codes = np.arange(documents) % 4
    bodies = [" ".join(f"w{word}" for word in random.choice(120, 14, p=tastes[code])) for code in codes]
    return pd.DataFrame({"label": [f"class {code}" for code in codes], "title": "", "abstract": "", "body": bodies})


HARD, FRESH = overlapping_frame(1, 400), overlapping_frame(2, 2000)


@pytest.mark.parametrize("power", [0, 0.6])
def test_the_temperature_that_made_the_labels_is_found(power):
    random = np.random.default_rng(0)
    scores = random.normal(size=(20_000, 5)) * random.uniform(1, 9, (20_000, 1)) - 40
    least = np.quantile(scores.std(axis=1), 0.25)
    chances = softmax(scores / (1.7 * np.maximum(scores.std(axis=1, keepdims=True) / least, 1) ** power), axis=1)
    found = fit_temperature(scores, (chances.cumsum(axis=1) < random.random((len(scores), 1))).sum(axis=1))
    assert found[:3] == pytest.approx((1.7, power, least), abs=0.06)
    np.testing.assert_allclose(probabilities(scores, found), chances, atol=0.02)


def test_faint_scores_are_not_magnified():
    faint = probabilities(np.array([[0.01, 0, 0]]), Temperature(0.2, 0.9, 0.3))
    np.testing.assert_allclose(faint[0], softmax([0.05, 0, 0]))


def test_documents_that_are_all_right_do_not_make_it_certain():
    scores = np.tile([1.0, 0.0], (18, 1))
    assert probabilities(scores, fit_temperature(scores, np.zeros(18, int)))[0, 0] == pytest.approx(19 / 20, abs=1e-3)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_probabilities_are_calibrated_on_new_texts_and_change_no_label(classifier):
    model = experiment_on(HARD).train(Settings(classifier=classifier))
    texts = FRESH[FIELDS].set_axis(FRESH.index + 7)
    before, chances = model.predict(texts), model.predict_proba(texts)
    assert list(chances) == list(model.labels)
    assert chances.index.equals(texts.index)
    np.testing.assert_allclose(chances.sum(axis=1), 1)
    assert (chances.idxmax(axis=1) == before["predicted"]).all()
    assert model.predict(texts).equals(before)
    right = before["predicted"].to_numpy() == FRESH["label"].to_numpy()
    assert 0.5 < right.mean() < 0.95
    assert calibration_error(reliability(chances.max(axis=1).to_numpy(), right)) < 0.05


def test_the_calibration_error_weighs_each_bin_by_its_documents():
    bins = reliability(np.array([0.55, 0.95, 0.95, 1.0, np.nan]), np.array([True, True, False, True, False]))
    assert calibration_error(bins) == pytest.approx((0.45 + 3 * (2.9 / 3 - 2 / 3)) / 4)


def test_a_text_without_evidence_gets_the_class_shares_and_no_familiarity():
    fitted = ShortTextClassifier().fit(["a", "b", "b c", "b d"], ["rare", "usual", "usual", "usual"])
    assert fitted.predict_proba(["zzz", ""]).tolist() == [[0.25, 0.75]] * 2
    assert fitted.model_.familiarity(["zzz", ""]).tolist() == [0, 0]
    assert fitted.model_.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize("texts", [["a", "b"], ["a x", "a y", "b x"]])
@pytest.mark.parametrize("classifier", ["centroid", "blend"])
def test_a_model_of_too_few_texts_to_calibrate_still_saves(texts, classifier):
    fitted = ShortTextClassifier(classifier=classifier, target_accuracy=0.9).fit(texts, [text[0] for text in texts])
    model = load_model(io.BytesIO(model_bytes(fitted.model_)))
    assert model.predict_proba(["b"]).idxmax(axis=1).item() == "b"
    assert model.predict(["b"])["predicted"].item() == ""
    assert "too few documents to tell" in model.notes[0]


def test_a_fold_that_cannot_be_fitted_is_left_out():
    texts = [f"{'ticket ' * (number > 0)}kind{number % 2}" for number in range(40)]
    texts = [f"{text} own{number}" for number, text in enumerate(texts)]
    # Without the first text, every document holds "ticket".
    fitted = ShortTextClassifier(scheme="custom", global_formula="log((N - n) / n)").fit(texts, np.arange(40) % 2)
    assert len(load_model(io.BytesIO(model_bytes(fitted.model_))).calibration().right) == 36


def test_calibration_is_paid_once_and_only_when_needed(monkeypatch):
    calls = []
    monkeypatch.setattr(calibration, "out_of_fold", lambda *a, **k: calls.append(1) or out_of_fold(*a, **k))
    experiment, settings = experiment_on(HARD), Settings(target_accuracy=0.9)
    assert experiment.evaluate(settings).macro_f1 == experiment.evaluate().macro_f1
    experiment.train(settings)
    experiment.train().predict(["w1"])
    experiment.train().explain("w1")
    assert not calls
    experiment.train(settings).predict(["w1"])
    experiment.train(Settings(target_accuracy=0.8, min_confidence=0.01)).predict_proba(["w1"])
    pickle.loads(pickle.dumps(experiment.train())).familiarity(["w1"])
    assert len(calls) == 1


def test_copies_of_a_text_never_vouch_for_each_other():
    noise = random_frame(0, 150, signal=0)
    experiment = experiment_on(pd.concat([noise, noise, noise]))
    held = out_of_fold(experiment.learner_for_use(Settings()).data, Settings(classifier="svm"))
    assert len(held.documents) == 450
    assert (held.scores.values.argmax(axis=1) == held.true).mean() < 0.6  # a third by chance; nearly all with a leak


def test_a_large_corpus_is_calibrated_from_fewer_folds():
    fitted = ShortTextClassifier().fit([f"c{n % 2} w{n}" for n in range(24_000)], np.arange(24_000) % 2)
    assert MANY_DOCUMENTS <= len(fitted.model_.calibration().right) < MANY_DOCUMENTS + 2_400


def test_folds_take_the_final_models_blend():
    experiment, blend = experiment_on(HARD), Settings(classifier="blend")
    data = experiment.learner_for_use(blend).data
    both, margins, cosines = (out_of_fold(data, Settings(classifier=c)).scores for c in ("blend", "svm", "centroid"))
    np.testing.assert_allclose(both.values, margins.values + 5_000 / len(HARD) * cosines.values)
