import io
import json
import shlex

import numpy as np
import pandas as pd
import pytest

import stclib
from stclib import Settings, StclibError
from stclib.cli.options import settings_from
from stclib.model.model_file import model_bytes
from stclib.views.reproduce import python_code, shell_command
from tests.made import NEWS, experiment_on, random_frame, weights_of

EDITS = {"w1": 8, "c0w1": 0, "c1w2": 0.5}
TEXTS = pd.DataFrame({"label": ["a", "b"], "body": ["Running late again", "refund my card"]})


def raw_weights(**settings):
    return weights_of(TEXTS, Settings(**settings))["raw_weight"].droplevel("document")


def test_an_edit_multiplies_its_term_and_the_pairs_that_hold_it():
    ratios = raw_weights(word_pairs=True, term_edits={"LATE": 2, "late again": 3, "card": 0}) / raw_weights(
        word_pairs=True
    )
    changed = ratios[~np.isclose(ratios, 1)].to_dict()
    assert changed == pytest.approx({"late": 2, "running late": 2, "late again": 6, "card": 0, "my card": 0})


@pytest.mark.parametrize("typed", ["running", "run"])
def test_an_edit_outlasts_stemming(typed):
    assert raw_weights(stem="english", term_edits={typed: 0})["run"] == 0


def test_the_rescorer_agrees_with_a_whole_fit():
    settings = Settings(term_edits=EDITS)
    fold = experiment_on(random_frame(0, 300, signal=0.05)).test_folds(settings)[0]
    np.testing.assert_array_equal(fold.rescored(settings), fold.refitted(settings))
    assert (fold.predict(settings) != fold.predict(Settings())).any()


@pytest.mark.parametrize("preset", ["fast", "accurate"])
def test_a_saved_model_keeps_the_edits_and_explains_them_exactly(preset):
    model = experiment_on(random_frame(0, 90)).train(Settings.preset(preset).replace(term_edits=EDITS))
    why = stclib.load_model(io.BytesIO(model_bytes(model))).explain("c0w1 c1w2 w1")
    assert (why.contributions.loc["c0w1"] == 0).all()
    pd.testing.assert_series_equal(why.scores, model.explain("c0w1 c1w2 w1").scores)
    np.testing.assert_allclose((why.contributions.sum() + why.intercepts)[why.scores.index], why.scores)


def test_edits_travel_in_the_settings_file_the_command_and_the_code():
    settings = Settings(term_edits={"the team": 0.125, "said": 0, "c++": 2})
    assert json.loads(settings.to_json())["settings"]["term_edits"] == {"c++": 2, "said": 0, "the team": 0.125}
    assert Settings.load(io.BytesIO(settings.to_json().encode())) == settings
    flag, value = shlex.split(shell_command([NEWS], {}, {}, settings))[-2:]
    assert (flag, settings_from({"term_edits": value})) == ("--term-edits", settings)
    names = {}
    exec(python_code([NEWS], {}, {}, settings), names)
    assert names["settings"] == settings


def test_an_edit_of_a_term_that_no_text_holds_is_pointed_out():
    notes = experiment_on(random_frame(0)).evaluate(Settings(term_edits="w1=2, nowhere=2")).notes
    assert 'No text here holds these edited terms: "nowhere".' in notes


@pytest.mark.parametrize("edits", ["refund", "refund=x", "=2", {"a": -1}, {"a": np.nan}, {"a": True}, ["a"], 3])
def test_a_malformed_edit_is_refused(edits):
    with pytest.raises(StclibError, match=r"term|factor"):
        Settings(term_edits=edits)
