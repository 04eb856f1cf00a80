"""What each change to a project keeps."""

import io
import zipfile

import pandas as pd
import pytest

from stclib import Settings, StclibError
from stclib.dashboard import intake
from stclib.dashboard.sidebar import load_settings
from stclib.data.finding import matching_documents
from stclib.labelling.history import LABELLED, RANDOM, LabelEdit
from tests.made import random_frame
from tests.project.making import correct, labels_by_text, named, opened, workbook

FRAME = random_frame(0, 60, 5, signal=0.1)
A, B, C, D, E = sorted(set(FRAME["label"]))


def merge(work, classes, name):
    intake.edit_classes(work, lambda documents: documents.merging(classes, name))


def leave_out(work, *classes):
    intake.edit_classes(work, lambda documents: documents.leaving_out(classes))


def test_class_edits_outlast_other_columns_and_another_encoding():
    frame = FRAME.replace({A: "café", C: "thé"})
    work = opened(named(frame), encoding="cp1252")
    merge(work, ["cafÃ©", B], "drinks")
    leave_out(work, "thÃ©")
    for change in (lambda source: intake.with_role(source, "title", None), lambda s: s.changed(encoding="utf-8")):
        intake.reread(work, change(work.source))
        assert (work.corpus.labels, len(work.corpus), work.draft, work.messages) == ((D, E, "drinks"), 48, None, [])
    assert work.corpus.columns.title is None


def test_merging_into_a_name_that_is_left_out_loses_no_row():
    work = opened(named(FRAME))
    leave_out(work, A)
    with pytest.raises(StclibError, match="is left out, so these rows would be too"):
        merge(work, [B, C], A.upper())
    assert len(work.corpus) == 48


def test_a_class_that_others_were_merged_into_merges_on_with_them():
    work = opened(named(FRAME))
    merge(work, [A, B], B)
    merge(work, [B, C], "three")
    assert list(labels_by_text(work.corpus).values()).count("three") == 36


def test_two_classes_do_not_merge_into_a_third_unasked():
    work = opened(named(FRAME))
    with pytest.raises(StclibError, match="Choose it too"):
        merge(work, [A, B], C.upper())
    assert work.corpus.labels == (A, B, C, D, E)


def test_restoring_needs_a_class_for_a_row_that_was_corrected_to_a_merged_one():
    work = opened(named(FRAME))
    merge(work, [A, B], "both")
    correct(work, 2, "both")
    correct(work, 3, E)
    documents, row = work.project.documents, int(work.project.row_ids[2])
    assert (documents.rows_in_merged_classes(), documents.merged_into("both")) == ({row: "both"}, [A, B])
    with pytest.raises(StclibError, match="Choose a class"):
        documents.restored_with({})
    corpus = documents.restored_with({row: B}).corpus
    assert (corpus.labels, labels_by_text(corpus)[FRAME["body"][2]]) == ((A, B, C, D, E), B)


@pytest.mark.parametrize(
    ("stray", "cause"),
    [
        (named(FRAME[["body"]].assign(Queue="billing"), "one.csv"), "Queue"),
        (named(FRAME[["body"]].assign(topic="billing"), "one.csv"), "topic"),
        (named(b"Remember to send the figures on Monday.\nAnd ring the bank about it.\n", "notes.txt"), "only text"),
    ],
)
def test_a_file_without_classes_does_not_displace_an_upload(stray, cause):
    work = opened(named(FRAME))
    intake.upload(work, [stray])
    assert cause in work.draft.problem
    intake.reread(work, work.source.tested_on([named(random_frame(1, 20, 5), "later.csv")]))
    assert (len(work.corpus), work.corpus.is_test.sum()) == (80, 20)


def test_each_workbook_has_its_own_sheet():
    other = random_frame(1, 10, 2)
    work = opened(workbook("a.xlsx", old=other, new=FRAME[:30]), workbook("b.xlsx", data=FRAME[30:], spare=other))
    intake.reread(work, work.source.changed(sheet={"a.xlsx": "new", "b.xlsx": "data"}))
    assert work.corpus.texts["title"].tolist() == FRAME["title"].tolist()


def test_a_corrected_label_stays_with_its_row_however_the_file_is_read():
    work = opened(named(FRAME.assign(team=["x", "y"] * 30)))
    correct(work, 7, A)
    expected = labels_by_text(work.corpus)
    assert expected[FRAME["body"][7]] == A != FRAME["label"][7]
    for change in ({"encoding": "cp1252"}, {"title_column": ""}, {"header_row": 0}, {"header_row": None}):
        intake.reread(work, work.source.changed(**change))
        assert work.draft is None
        assert labels_by_text(work.corpus)[FRAME["body"][7]] == A
    intake.reread(work, intake.with_role(work.source, "label", "team"))
    assert (work.corpus.labels, work.project.history) == (("x", "y"), ())
    intake.reread(work, intake.with_role(work.source, "label", "label"))
    assert labels_by_text(work.corpus) == expected


def test_rows_of_an_archive_and_of_files_with_one_name_have_distinct_lasting_ids():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for start in (0, 20):
            archive.writestr(f"part{start}.csv", FRAME[start : start + 20].to_csv(index=False))
    work = opened(named(content.getvalue(), "parts.zip"))
    before = work.project.row_ids.tolist()
    intake.reread(work, work.source.adding([named(FRAME[40:50]), named(FRAME[50:])]))
    assert (len(set(work.project.row_ids)), work.project.row_ids[:40].tolist()) == (60, before)


def test_a_later_file_adds_only_new_rows_and_earlier_labels_stay():
    first = pd.concat([FRAME[:40], FRAME[:1]], ignore_index=True)
    first.loc[5, "label"] = ""
    work = opened(named(first))
    correct(work, 7, A)
    later = pd.concat([FRAME[::-1], FRAME[:1], FRAME[:1]], ignore_index=True)
    later.loc[later["body"] == FRAME["body"][9], "label"] = A
    later["body"] = later["body"].str.replace("\n", "\r\n")
    intake.reread(work, work.source.adding([named(later[["body", "title", "abstract", "label"]], encoding="utf-16")]))
    assert len(work.corpus) == 62
    assert labels_by_text(work.corpus) == dict(zip(FRAME["body"], FRAME["label"], strict=True)) | {FRAME["body"][7]: A}
    assert "added 21 rows; already there: 41. Of those, 1 had no label" in work.project.table.notes[-1]
    assert "gives 1 row another label" in work.project.table.notes[-1]


def test_labels_made_on_an_unlabelled_file_stay_when_a_labelled_one_is_added():
    work = opened(named(FRAME[["body"]][:30]))
    work.record(LabelEdit(LABELLED, tuple(work.project.row_ids[:2].tolist()), ("mine", "mine too"), RANDOM))
    intake.reread(work, work.source.adding([named(FRAME[["label", "body"]][30:], "more.csv")]))
    assert {"mine", "mine too", A} <= set(work.corpus.labels)


def test_frozen_test_documents_give_way_to_no_other_split():
    work = opened(named(FRAME.assign(part=["train", "test"] * 30)), split_column="")
    correct(work, 0, B)
    for source in (work.source.tested_on([named(FRAME, "t.csv")]), intake.with_role(work.source, "split", "part")):
        with pytest.raises(StclibError, match="frozen"):
            intake.reread(work, source)
    with pytest.raises(StclibError, match="frozen"):
        work.resplit({"folds": 3})


def test_an_added_file_does_not_change_the_split():
    work = opened(named(FRAME[:40], "train.csv"))
    work.resplit({"folds": 3})
    intake.reread(work, work.source.adding([named(FRAME[40:], "test.csv")]))
    assert (len(work.corpus), work.corpus.is_test, work.split) == (60, None, {"folds": 3})


def test_labelling_rebuilds_nothing_until_the_page_catches_up(monkeypatch):
    work = opened(named(FRAME))
    table = work.project.table
    monkeypatch.setattr("stclib.project.documents.labelled_corpus", lambda *_, **__: pytest.fail("rebuilt"))
    work.record(LabelEdit(LABELLED, (int(work.project.row_ids[0]),), ("new",), RANDOM))
    work.change(a=2)
    assert (len(work.project.history), work.project.table, work.split) == (1, table, {})


def test_only_a_fair_search_on_this_split_is_not_exploratory():
    work, winner = opened(named(FRAME)), Settings(a=3)
    work.change(min_confidence=0.1)
    assert not work.project.exploratory
    work.change(a=1)
    assert work.project.exploratory
    work.use_tuned(winner)
    work.change(min_confidence=0.2)
    assert (work.project.exploratory, work.project.tuned_on_tested) == (False, False)
    work.change(a=2)
    assert work.project.exploratory
    work.use(winner)
    assert work.project.is_tuned
    work.resplit({"folds": 3})
    assert work.project.exploratory
    work.use_tuned(winner)
    assert (work.project.exploratory, work.project.tuned_on_tested) == (False, True)


def test_a_settings_file_whose_split_is_refused_changes_nothing():
    work = opened(named(FRAME))
    with pytest.raises(StclibError, match="folds"):
        load_settings(work, io.BytesIO(Settings(a=3).to_json({"folds": 100}).encode()))
    assert (work.settings, work.split) == (Settings(), {})


@pytest.mark.parametrize(
    ("wanted", "rows"),
    [
        ("3", [3, 5]),
        ("row 4", [4]),
        ("rows 2, 4", [2, 4]),
        ("  Late   PARCEL ", [4, 2]),
        ("parcel refund", [2]),
        ("c++ (", []),
    ],
)
def test_a_document_is_found_by_its_row_or_by_words_in_any_order(wanted, rows):
    frame = pd.DataFrame(
        {
            "label": ["a", "b", "a", "b"],
            "title": ["My parcel", "Hello", "A late parcel", "Bill"],
            "body": ["is late, refund it", "good morning", "again and again", "for 3 months"],
        }
    )
    corpus = opened(named(frame)).corpus
    assert corpus.rows[matching_documents(corpus, wanted)].tolist() == rows


def test_a_named_class_that_no_row_has_can_be_merged_or_left_out():
    work = opened(named(FRAME), classes=dict.fromkeys(["spare", "typo", "other typo", "kept"], ""))
    leave_out(work, "spare")
    merge(work, ["typo", A], A)
    merge(work, ["other typo", "kept"], "new")
    assert (work.corpus.labels, len(work.corpus), work.draft) == ((A, B, C, D, E, "new"), 60, None)
    leave_out(work, "new")
    assert (work.corpus.labels, work.draft) == ((A, B, C, D, E), None)


def test_merged_classes_keep_every_description_and_keyword():
    about = {A: {"description": "Bills.", "keywords": ["pay"]}, B: {"description": "Refunds.", "keywords": ["back"]}}
    work = opened(named(FRAME), classes=about | {C: ""})
    merge(work, [A, B, C], "money")
    (merged,) = work.corpus.named_classes.values()
    assert (merged.name, merged.description, merged.keywords) == ("money", "Bills. Refunds.", ("pay", "back"))
