import numpy as np

from stclib import Settings
from stclib.explain.weight_tables import document_weights
from stclib.views.weights import document_bars
from tests.made import experiment_on, random_frame


def test_a_formula_with_no_value_at_0_is_not_compared_with_it():
    experiment = experiment_on(random_frame(0))
    settings = Settings(scheme="custom", local_formula="tf / title_weight")
    row = experiment.index(settings).rows(np.array([0]))
    table = document_weights(experiment.training_set(settings), settings, row)
    assert document_bars(table, 0).data["figure"].tolist() == [f"{weight:.3f}" for weight in table["weight"]]
