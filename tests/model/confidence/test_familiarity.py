import numpy as np
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn.metrics import roc_auc_score

from stclib import Settings
from stclib.model.confidence.unfamiliar import NO_GROUP, drift_of, unfamiliar_groups
from tests.made import FIELDS, experiment_on, random_frame

KNOWN, NEW = random_frame(0, 400, 4), random_frame(1, 500, 5)
IS_NEW = (NEW["label"] == "class 0004").to_numpy()


@pytest.fixture(scope="module")
def model():
    return experiment_on(KNOWN).train()


def drift(model, frame):
    return drift_of(model, frame[FIELDS], model.familiarity(frame[FIELDS]))


def test_familiarity_is_a_percentile_that_ranks_an_unseen_class_low(model):
    familiarity = model.familiarity(NEW[FIELDS])
    assert familiarity.between(0, 100).all()
    assert ks_2samp(familiarity[~IS_NEW], np.linspace(0, 100, len(KNOWN))).pvalue > 0.001
    assert roc_auc_score(~IS_NEW, familiarity) > 0.95
    assert experiment_on(KNOWN).train(Settings(classifier="svm")).familiarity(NEW[FIELDS]).equals(familiarity)


def test_drift_is_reported_for_a_new_kind_and_not_for_more_of_the_same(model):
    assert drift(model, NEW).has_drifted
    assert not any(drift(model, random_frame(seed, 200, 4)).has_drifted for seed in range(2, 10))
    one_odd_text_repeated = pd.concat([NEW[~IS_NEW], *[NEW[IS_NEW][:1]] * 200])
    assert not drift(model, one_odd_text_repeated).has_drifted
    assert "Too few texts" in drift(model, NEW[IS_NEW][:5]).summary


def test_a_new_kind_leads_the_groups_under_its_own_terms(model):
    groups = unfamiliar_groups(model, NEW[FIELDS], model.familiarity(NEW[FIELDS]).to_numpy())
    first = groups.iloc[0]
    assert all(term.startswith("c4") for term in first.split(", "))
    assert IS_NEW[groups.index[groups == first]].all()
    assert (groups == first).sum() > 60


def test_a_file_that_is_all_of_a_new_kind_is_still_grouped(model):
    texts = NEW[IS_NEW][FIELDS]
    assert unfamiliar_groups(model, texts, model.familiarity(texts).to_numpy()).iloc[0].startswith("c4")


@pytest.mark.parametrize("bodies", [["", ""], ["?!"], ["w1"], ["same text"] * 40])
def test_files_with_nothing_to_group(model, bodies):
    texts = pd.DataFrame({"title": "", "abstract": "", "body": bodies})
    assert set(unfamiliar_groups(model, texts, model.familiarity(texts).to_numpy())) <= {NO_GROUP}
