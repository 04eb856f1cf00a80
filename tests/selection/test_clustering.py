import numpy as np
import pytest

from stclib import Settings, StclibError
from stclib.experiment import vocabulary_size
from stclib.experiment.clustering import cluster, clustering_f
from stclib.experiment.sweep import Sweep
from tests.made import experiment_on, random_frame

ITC = Settings(scheme="itc")


def clustered(frame, settings=ITC, clusters=None):
    return cluster(experiment_on(frame).whole_set(settings), settings, clusters)


def test_clustering_f():
    classes = np.array([0, 0, 0, 1])
    assert clustering_f(classes, np.array([0, 0, 1, 1])) == pytest.approx(3 / 4 * 4 / 5 + 1 / 4 * 2 / 3)
    assert clustering_f(classes, np.zeros(4, int)) == pytest.approx(3 / 4 * 6 / 7 + 1 / 4 * 2 / 5)


def test_clear_classes_are_found_with_their_own_terms():
    found = clustered(random_frame(0, signal=0.8))
    assert found.scores == pytest.approx({"f": 1, "nmi": 1, "baseline_f": 0.5})
    assert {terms[0][:2] for terms in found.clusters["terms"]} == {"c0", "c1", "c2"}


@pytest.mark.parametrize("select", [None, "df", "ts", "tp", "tp-per-text", "tf", "weight"])
def test_labels_cannot_move_a_cluster(select):
    frame, settings = random_frame(0), ITC.replace(select=select)
    permuted = frame.assign(label=np.random.default_rng(0).permutation(frame["label"]))
    found = clustered(frame, settings)
    for other in (permuted, frame.drop(columns="label")):
        np.testing.assert_array_equal(found.assignments, clustered(other, settings, 3).assignments)
    assert clustered(permuted, settings).scores != found.scores


@pytest.mark.parametrize("settings", [Settings(), Settings(scheme="improved-itc"), ITC.replace(select="chi2")])
def test_whatever_needs_labels_is_refused(settings):
    with pytest.raises(StclibError, match="must not see labels"):
        clustered(random_frame(0), settings)


def test_the_smallest_vocabulary_is_the_first_within_a_point():
    experiment = experiment_on(random_frame(0, 300))
    candidates = vocabulary_size.selections(experiment, Settings(), ["df", "chi2"])
    curves = vocabulary_size.classification_curves(experiment, Sweep(experiment.training_folds(ITC)), candidates)
    smaller = curves.points[curves.points["terms"] < curves.smallest["terms"]]
    assert curves.smallest["f"] >= curves.all_terms - 0.01 > smaller["f"].max()
