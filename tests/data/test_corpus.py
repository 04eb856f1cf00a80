"""One table holds every row, so the rows that are no documents must change no result."""

import numpy as np
import pandas as pd
import pytest

import stclib
from stclib.data.cautions import warnings_for
from stclib.data.corpus import LabelClass
from stclib.data.finding import matching_documents
from stclib.evaluation.description import class_sizes, document_names
from stclib.evaluation.mistakes import cell_documents
from stclib.features import corpus_index
from stclib.studies.benchmarking import content_digest
from stclib.studies.clustering import cluster, members
from tests.made import random_frame

SETTINGS = stclib.Settings()
CLEAN = random_frame(0, 90, signal=0.15)


@pytest.fixture(scope="module")
def both():
    """The same 90 documents alone, and with an unlabelled, an empty or a left-out row before each."""
    others = random_frame(1, 90).assign(label=["", "", "junk"] * 30)
    others.loc[1::3, ["label", "title", "abstract", "body"]] = [CLEAN["label"][0], "", "", ""]
    mixed = pd.concat([others, CLEAN]).sort_index(kind="stable").reset_index(drop=True)
    return stclib.read_corpus(CLEAN), stclib.read_corpus(mixed, leave_out=["junk"])


def test_every_row_is_in_the_table_and_only_the_labelled_ones_are_counted(both):
    clean, mixed = both
    assert (len(mixed), len(mixed.texts), len(mixed.set_aside), mixed.labels) == (90, 180, 90, clean.labels)
    assert mixed.unlabelled.tolist() == list(range(0, 180, 6))
    assert mixed.label_matrix.shape == (180, 3)
    assert mixed.label_matrix.sum(axis=1).tolist() == mixed.is_labelled.tolist() == [0, 1] * 90
    assert mixed.label_names(np.array([0, 1])).tolist() == ["", CLEAN["label"][0]]
    assert class_sizes(mixed, 10)[1].tolist() == [30, 30, 30]
    assert content_digest(mixed) == content_digest(clean)
    assert warnings_for(mixed) == []


@pytest.mark.parametrize("every_row", [False, True])
@pytest.mark.parametrize("split", [{}, {"folds": 3}])
@pytest.mark.parametrize("preset", ["paper", "accurate"])
def test_scores_and_models_ignore_the_other_rows(both, preset, split, every_row):
    settings = stclib.Settings.preset(preset).replace(use_unlabelled=False)
    clean, mixed = (stclib.Experiment(corpus, **split) for corpus in both)
    mixed.index(settings, every_row=every_row)
    alone, among_others = clean.evaluate(settings), mixed.evaluate(settings)
    assert among_others.tested.tolist() == (2 * alone.tested + 1).tolist()
    assert among_others.predicted.tolist() == alone.predicted.tolist()
    assert among_others.macro_f1_interval == alone.macro_f1_interval
    pd.testing.assert_frame_equal(*(each.train(settings).predict_proba(each.corpus) for each in (clean, mixed)))


def test_studies_and_doubts_ignore_the_other_rows(both):
    pd.testing.assert_frame_equal(*(stclib.leaderboard(corpus, ["tfidf", "itc"], jobs=1) for corpus in both))
    pd.testing.assert_frame_equal(*(stclib.doubts(corpus).drop(columns="row") for corpus in both))
    for study in ({"methods": ["tfidf", "itc"]}, {"selectors": ["df", "tp"], "sizes": [20], "by": "clustering"}):
        scores = stclib.benchmark({"clean": both[0], "mixed": both[1]}, jobs=1, **study).scores
        assert scores["clean"] == scores["mixed"]


def test_tables_of_documents_show_each_with_its_own_text_and_label(both):
    mixed = both[1]
    experiment = stclib.Experiment(mixed)
    clusters = members(cluster(experiment.whole_set(SETTINGS), stclib.Settings(scheme="itc"), 3, 0), mixed)
    for table in (clusters, cell_documents(mixed, experiment.evaluate(), None)):
        assert len(table)
        assert len(table.merge(CLEAN, on=["label", "body"])) == len(table)
    assert matching_documents(mixed, "").tolist() == mixed.documents.tolist()
    assert matching_documents(mixed, "rows 1, 2").tolist() == [1]
    assert CLEAN["label"][0] in document_names(mixed, np.array([1]))[1]


def test_unlabelled_rows_are_indexed_only_when_they_are_needed(both, monkeypatch):
    indexed = []
    index_texts = corpus_index.index_texts
    monkeypatch.setattr(corpus_index, "index_texts", lambda *args: indexed.append(len(args[0])) or index_texts(*args))
    experiment = stclib.Experiment(both[1])
    experiment.evaluate()
    assert np.shares_memory(experiment.whole_set(SETTINGS).index.tf, experiment.index(SETTINGS).tf)
    whole = experiment.index(SETTINGS, every_row=True)
    assert indexed == [90, 180]
    assert experiment.index(SETTINGS) is whole
    assert experiment.training_set(SETTINGS).index.vocabulary is whole.vocabulary


def test_a_class_can_exist_before_any_row_has_it(both):
    clean = both[0]
    named = clean.with_classes([LabelClass("a new class", "Not seen yet", ("new",))])
    assert named.labels == ("a new class", *clean.labels)
    assert named.class_sizes.tolist() == [0, 30, 30, 30]
    before, after = (stclib.Experiment(corpus).evaluate() for corpus in (clean, named))
    assert (after.macro_f1, after.notes) == (before.macro_f1, before.notes)
    pd.testing.assert_frame_equal(stclib.doubts(named), stclib.doubts(clean))

    unlabelled = stclib.read_corpus(CLEAN.drop(columns="label")).with_classes(named.classes)
    assert (len(unlabelled), unlabelled.labels, unlabelled.has_labels) == (90, named.labels, False)
