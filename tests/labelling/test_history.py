import json

import numpy as np
import pandas as pd
import pytest

import stclib
from stclib.data.cautions import labelling_cautions
from stclib.data.columns import choose_columns
from stclib.data.reading import read_table
from stclib.labelling.exporting import labelled_table
from stclib.labelling.history import (
    ADVISED,
    CORRECTED,
    FROZEN,
    KEPT,
    LABELLED,
    PICKED,
    RANDOM,
    RESTORED,
    SEARCHED,
    SET_ASIDE,
    SKIPPED,
    TEST,
    UNDO,
    LabelEdit,
    current_labels,
    labelled_corpus,
)
from stclib.views.exports import spreadsheet_csv
from tests.made import random_frame

A, B, C = (f"class {number:04}" for number in range(3))
FREEZE = LabelEdit(FROZEN, tuple(range(100, 112)))
DAMAGE = {"action": ["drop", []], "rows": [[[1]], [2**70], "1"], "labels": [[], [" "], [1]], "how": ["advised", {}]}


def partly():
    frame = random_frame(0, 60).assign(id=[f"00{number}" for number in range(60)])
    frame.loc[30:, "label"] = ""
    return frame


def applied(frame, *history, **options):
    """The corpus and the export. Row IDs count from 100."""
    table = read_table(frame)
    read = table, choose_columns(table), 100 + np.arange(len(table))
    corpus = labelled_corpus(*read, history, **options)
    return corpus, labelled_table(*read, current_labels(history), corpus)


def test_a_step_survives_json():
    step = LabelEdit(CORRECTED, (2**50, 3), ("é", "=1"), ADVISED)
    assert LabelEdit.from_dict(json.loads(json.dumps(step.to_dict()))) == step


@pytest.mark.parametrize("damage", [{name: value} for name, values in DAMAGE.items() for value in values], ids=str)
def test_a_damaged_step_is_refused(damage):
    with pytest.raises(stclib.StclibError, match="damaged"):
        LabelEdit.from_dict(LabelEdit(LABELLED, (1,), ("a",), PICKED).to_dict() | damage)


def test_undo_walks_back_and_the_last_undo_thaws_the_split():
    history = [FREEZE, LabelEdit(LABELLED, (130,), (A,), PICKED), LabelEdit(CORRECTED, (130,), (B,))]
    assert [current_labels(history + [LabelEdit(UNDO)] * count).labels for count in range(4)] == [
        {130: B},
        {130: A},
        {},
        {},
    ]
    corpus, _ = applied(partly(), *history, LabelEdit(UNDO), LabelEdit(UNDO))
    assert (len(corpus), corpus.is_test, corpus.frozen) == (30, None, False)


@pytest.mark.parametrize("split", [{}, {"seed": 5}, {"folds": 3}, {"test_share": 0.5}])
def test_a_picked_text_is_never_tested(split):
    picks = LabelEdit(LABELLED, tuple(range(130, 145)), (A, B, C) * 5, PICKED)
    corpus, _ = applied(partly(), FREEZE, picks, LabelEdit(LABELLED, (150,), (C,), TEST))
    tested = set(stclib.Experiment(corpus, **split).evaluate().tested)
    assert not tested & set(range(30, 45))
    if split.keys() <= {"seed"}:
        assert tested == {*range(12), 50}


def test_the_model_for_use_still_learns_from_the_frozen_test():
    corpus, _ = applied(partly(), FREEZE, LabelEdit(CORRECTED, (100,), ("only in the test",)))
    assert "only in the test" in stclib.Experiment(corpus).train().labels


def test_only_advised_changes_of_test_labels_are_counted():
    history = [
        FREEZE,
        LabelEdit(CORRECTED, (100, 120), (B, B), ADVISED),
        LabelEdit(CORRECTED, (101,), (A,)),
        LabelEdit(KEPT, (102,)),
    ]
    history.append(LabelEdit(SET_ASIDE, (103,), how=ADVISED))
    corpus, _ = applied(partly(), *history)
    assert labelling_cautions(corpus)[0].startswith("2 test labels were")
    assert labelling_cautions(corpus)[0] in stclib.Experiment(corpus).evaluate().notes
    assert 3 not in {*corpus.documents, *corpus.unlabelled}
    assert applied(partly(), *history, LabelEdit(RESTORED, (103,)))[0].advised.tolist() == [0]


def test_the_first_labels_are_neither_too_few_nor_an_id():
    frame = partly().drop(columns=["label", "id"])
    assert applied(frame, LabelEdit(LABELLED, (100,), ("a",), PICKED))[0].codes is None
    names = tuple(f"kind {number}" for number in range(12))
    corpus, exported = applied(frame, LabelEdit(LABELLED, tuple(range(100, 112)), names, PICKED))
    assert set(corpus.labels) == set(names)
    assert exported["label"].tolist() == [*names, *[""] * 48]


@pytest.mark.parametrize("name", ["unknown", "?", "-1", "none", "b; a", "x | y"])
def test_a_typed_class_is_taken_as_typed(name):
    corpus, _ = applied(partly(), FREEZE, LabelEdit(LABELLED, (130, 131), (name, name), TEST))
    assert corpus.labels == tuple(sorted([A, B, C, name]))


def test_a_files_placeholder_does_not_become_a_class():
    table = read_table(partly().assign(label="?"))
    history = [LabelEdit(LABELLED, (0, 1), ("a", "b"), PICKED)]
    corpus = labelled_corpus(table, choose_columns(table, label="label"), np.arange(60), history)
    assert (corpus.labels, len(corpus.unlabelled)) == (("a", "b"), 58)


def test_the_export_has_every_row_and_column_and_says_where_each_label_is_from(tmp_path):
    frame = partly()
    frame.loc[59, ["title", "abstract", "body"]] = ""
    history = [
        FREEZE,
        LabelEdit(CORRECTED, (100,), (B,)),
        LabelEdit(SET_ASIDE, (101,)),
        LabelEdit(LABELLED, (130,), ("new",), PICKED),
    ]
    corpus, exported = applied(frame, *history, merge={C: "merged"})
    assert list(exported) == [*frame, "drawn_as", "label_source"]
    pd.testing.assert_frame_equal(exported[list(frame)[1:]], frame.iloc[:, 1:])
    assert exported.loc[[0, 1, 2, 30, 31], ["label", "label_source"]].to_numpy().tolist() == [
        [B, "corrected"],
        ["", "set aside"],
        ["merged", "file"],
        ["new", "labelled here"],
        ["", ""],
    ]
    (tmp_path / "out.csv").write_bytes(spreadsheet_csv(exported))
    again = stclib.read_corpus(tmp_path / "out.csv")
    assert (again.labels, again.codes.tolist()) == (corpus.labels, corpus.codes.tolist())


DRAWS = [
    FREEZE,
    LabelEdit(CORRECTED, (100,), (B,), ADVISED),
    LabelEdit(LABELLED, tuple(range(130, 142)), (A, B, C) * 4, PICKED),
    LabelEdit(LABELLED, (142,), (A,), SEARCHED),
    LabelEdit(LABELLED, (143,), (A,), RANDOM),
    LabelEdit(LABELLED, (144,), (C,), TEST),
    LabelEdit(SKIPPED, (145, 146), how=TEST),
    LabelEdit(SKIPPED, (147,), how=PICKED),
]


def saved(frame, folder):
    (folder / "out.csv").write_bytes(spreadsheet_csv(frame))
    return folder / "out.csv"


def test_skipped_test_texts_are_counted_beside_the_score_until_they_are_offered_again():
    def notes(*more):
        return " ".join(stclib.Experiment(applied(partly(), *DRAWS, *more)[0]).evaluate().notes)

    assert "2 texts drawn to test on were skipped" in notes()
    assert "1 text drawn to test on was skipped" in notes(LabelEdit(RESTORED, (145,)))
    assert "skipped" not in notes(LabelEdit(RESTORED, (145, 146)))


@pytest.mark.parametrize("split", [{}, {"folds": 3}, {"test_share": 0.5}])
def test_the_export_scores_as_its_project_does(tmp_path, split):
    corpus, exported = applied(partly(), *DRAWS)
    again = stclib.read_corpus(saved(exported, tmp_path))
    ours, theirs = (stclib.Experiment(each, **split).evaluate() for each in (corpus, again))
    assert not set(theirs.tested) & set(range(30, 43))
    assert (theirs.tested.tolist(), theirs.macro_f1) == (ours.tested.tolist(), ours.macro_f1)
    assert len(labelling_cautions(again)) == 2
    assert labelling_cautions(again) == labelling_cautions(corpus)
    assert stclib.Experiment(again).plan.trains_on_all


def test_a_split_of_the_users_own_wins_over_the_export_but_tests_no_picked_text(tmp_path):
    exported = applied(partly(), *DRAWS)[1].assign(split=["train"] * 25 + ["test"] * 35)
    tested = stclib.Experiment(stclib.read_corpus(saved(exported, tmp_path))).evaluate().tested
    assert tested.tolist() == [25, 26, 27, 28, 29, 43, 44]


def test_labelling_an_export_further_keeps_what_it_recorded():
    first = applied(partly(), *DRAWS)[1]
    freeze = LabelEdit(FROZEN, (*FREEZE.rows, 144))
    corpus, second = applied(first, freeze, LabelEdit(LABELLED, (145,), (A,), PICKED))
    assert np.flatnonzero(corpus.picked).tolist() == [*range(30, 43), 45]
    assert (corpus.frozen, corpus.advised.tolist(), corpus.skipped_tests.tolist()) == (True, [0], [46])
    assert np.flatnonzero(second["drawn_as"] != first["drawn_as"]).tolist() == [45]


def test_a_column_of_that_name_with_other_values_is_ignored():
    corpus = stclib.read_corpus(partly().assign(drawn_as=["pencil", "ink"] * 30))
    assert (corpus.is_test, corpus.picked) == (None, None)
