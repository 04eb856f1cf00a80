import numpy as np
import pytest

from stclib import Settings, StclibError
from stclib.explain import flips
from stclib.explain.frames import STEP
from stclib.views.sliders import SHOWN_CLASSES, score_chart
from tests.made import FIELDS, experiment_on, random_frame

FRAME = random_frame(0, 60, signal=0.08)


def curves_of(experiment, settings, document, slider="title_weight"):
    training, row = flips.training_without(experiment, settings, document), np.array([document])
    return flips.score_curves(training, experiment.index(settings).rows(row), settings, slider)


@pytest.mark.parametrize("settings", [Settings(), Settings.preset("accurate"), Settings(select="weight", keep=40)])
def test_a_curve_is_the_score_of_a_model_fitted_at_each_stop(settings):
    experiment = experiment_on(FRAME)
    document = int(experiment.holdout.test[0])
    scores, text = curves_of(experiment, settings, document).scores, FRAME.loc[document, FIELDS]
    for value in (0, 1.25, 5):
        model = experiment_on(FRAME).holdout_model(settings.replace(title_weight=value))
        why = model.explain(text["body"], title=text["title"], abstract=text["abstract"])
        assert scores.loc[value].tolist() == pytest.approx(why.scores.sort_index().tolist())


@pytest.mark.parametrize("split", [{}, {"folds": 3}])
def test_the_flips_are_those_of_the_scores_and_of_the_curves(split):
    experiment, settings = experiment_on(FRAME, **split), Settings()
    found, now = flips.flipped(experiment, settings, "title_weight"), experiment.evaluate(settings)
    changed = np.any(
        [experiment.evaluate(s).predicted != now.predicted for s in flips.stops(settings, "title_weight")], 0
    )
    assert found.examined == len(FRAME)
    assert set(found.table.index) & set(now.tested) == set(now.tested[changed]) != set()
    for document, flip in found.table.head(6).iterrows():
        curves = curves_of(experiment, settings, document)
        winners = curves.scores.idxmax(axis=1)
        assert (winners[1.0], winners[flip["value"]]) == (flip["now"], flip["then"])
        assert min(abs(crossing.value - flip["value"]) for crossing in curves.crossings) <= STEP


def test_only_sliders_with_an_effect_are_offered():
    experiment = experiment_on(FRAME[["label", "body"]])
    assert flips.live_sliders(experiment, Settings()) == ["first_paragraph_weight", "a"]
    assert flips.live_sliders(experiment, Settings(scheme="tfidf")) == []


def test_a_text_of_unknown_words_has_no_curve():
    frame = FRAME.copy()
    frame.loc[0, FIELDS] = "zzz"
    assert curves_of(experiment_on(frame), Settings(), 0).scores.empty


def test_of_many_classes_the_chart_keeps_the_winners_and_says_so():
    experiment = experiment_on(random_frame(0, 120, 20, signal=0.05))
    curves = curves_of(experiment, Settings(), 3)
    chart = score_chart(curves, experiment.corpus.labels, 1, "Score")
    drawn = set(chart.data.query("kind == 'stop'")["name"])
    assert {experiment.corpus.labels[code] for code in curves.scores.idxmax(axis=1)} <= drawn
    assert (len(drawn), chart.note) == (SHOWN_CLASSES, "The 8 nearest of 20 classes.")


def test_a_stop_at_which_a_formula_divides_by_zero_is_left_out():
    experiment = experiment_on(FRAME)
    settings = Settings(scheme="custom", local_formula="tf + tf_title / title_weight", global_formula="idf")
    document = int(experiment.holdout.test[0])
    assert curves_of(experiment, settings, document).scores.index.tolist() == np.arange(0.25, 5.1, 0.25).tolist()
    assert flips.flipped(experiment, settings, "title_weight").table["value"].min() > 0
    with pytest.raises(StclibError, match="not finite"):
        curves_of(experiment, settings.replace(title_weight=0), document)
