import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import pytest

from stclib import StclibError, read_corpus
from stclib.data.formats import json_records
from stclib.data.reading import read_table
from tests.data.samples import (
    HEADER,
    ROWS,
    class_files,
    delimited,
    documents,
    frame,
    json_lines,
    labels_of,
    objects,
    said,
    upload,
    workbook,
    zipped,
)

JSON_SHAPES = {
    "lines": json_lines(objects()),
    "lines, gzipped": gzip.compress(json_lines(objects()).encode()),
    "lines of arrays": json_lines(ROWS),
    "array": json.dumps(objects(), indent=2),
    "array of arrays": json.dumps([HEADER, *ROWS]),
    "wrapped": json.dumps({"version": 1, "data": objects()}),
    "wrapped twice": json.dumps({"result": {"items": objects()}}),
    "nested": json_lines({"meta": {"label": a}, "title": b, "body": c} for a, b, c in ROWS),
    "lists by column": json.dumps(frame().to_dict("list")),
    **{orient: frame().to_json(orient=orient) for orient in ("columns", "index", "split", "table")},
}


@pytest.mark.parametrize("name", ["data.json", "data.txt"])
@pytest.mark.parametrize("shape", JSON_SHAPES)
def test_json_in_every_usual_shape(shape, name):
    assert documents(read_corpus(upload(JSON_SHAPES[shape], name))) == ROWS


@pytest.mark.parametrize("shape", ["lines", "lines of arrays", "array", "array of arrays"])
def test_json_too_large_to_hold_is_streamed(shape, monkeypatch):
    monkeypatch.setattr(json_records, "MAX_WHOLE_BYTES", 7)
    assert documents(read_corpus(upload(JSON_SHAPES[shape], "data.json"))) == ROWS


def test_json_texts_under_their_class_names():
    corpus = read_corpus(upload('{"hi": ["hello there", "good day to you"], "bye": ["see you later"]}'))
    assert labels_of(corpus) == ["hi", "hi", "bye"]


def test_json_lists_named_train_and_test_give_the_split():
    corpus = read_corpus(upload(json.dumps({"train": objects()[:9], "test": objects()[9:]})))
    assert corpus.is_test.tolist() == [False] * 9 + [True] * 3


def test_json_values_stay_as_typed_and_rows_are_lines():
    lines = '{"label": 1.50, "text": "half \\ud83d"}\n\n{"label": true, "text": null, "new": ["a", "b"]}\n'
    table = read_table(upload(lines, "a.jsonl"))
    assert table.frame.to_numpy().tolist() == [["1.50", "half ?", ""], ["true", "", "a b"]]
    assert table.rows.tolist() == [1, 3]


def test_broken_json_names_its_line():
    with pytest.raises(StclibError, match="not valid JSON on line 13"):
        read_corpus(upload(json_lines(objects()) + '{"label": oops}\n', "a.jsonl"))


@pytest.mark.parametrize("line", ["__label__{0} {1}", "__label__{0} , {1}", "{1}\t__label__{0}"])
def test_fasttext(line):
    corpus = read_corpus(upload("\n".join(line.format(a, c) for a, _, c in ROWS), "a.txt"))
    assert documents(corpus) == [[label, "", body] for label, _, body in ROWS]


def test_fasttext_lines_with_several_labels_or_none():
    corpus = read_corpus(upload("__label__b __label__a both\n__label__a one\nnone\n", "a.txt"))
    assert labels_of(corpus) == ["a + b", "a"]
    assert "1 row had several labels" in said(corpus)
    assert corpus.set_aside["row"].tolist() == [3]


@pytest.mark.parametrize("kind", ["xlsx", "xls", "ods"])
def test_workbooks_with_a_cover_sheet_and_an_offset_table(kind):
    rows = [[None] * 4, [None, "Export", None, None], *([None, *row] for row in [HEADER, *ROWS])]
    data = workbook({"Cover": [["Made in March"]], "Data": rows}, kind)
    table, corpus = read_table(upload(data, f"a.{kind}")), read_corpus(upload(data, "misnamed.csv"))
    assert (table.readings[0].sheets, table.sheet, list(table.frame)) == (("Cover", "Data"), "Data", HEADER)
    assert documents(corpus) == ROWS
    assert corpus.rows[0] == 4


def test_a_sheet_can_be_chosen():
    data = workbook({"All": [HEADER, *ROWS], "Few": [HEADER, *ROWS[4:8]]})
    assert [len(read_corpus(upload(data), sheet=sheet)) for sheet in ("few", 2, None)] == [4, 4, 12]
    with pytest.raises(StclibError, match=r'no sheet "Other".*"All" and "Few"'):
        read_corpus(upload(data), sheet="Other")


def test_workbook_cells_read_as_shown():
    values = [1, 2.5, "007", True, datetime.datetime(2024, 3, 1)]
    table = read_table(upload(workbook({"A": [["label", "text"], *([value, "x"] for value in values)]})))
    assert table.frame["label"].tolist() == ["1", "2.5", "007", "TRUE", "2024-03-01"]


def test_a_label_merged_down_applies_to_each_row():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [HEADER, *ROWS]:
        book.active.append(row)
    book.active.merge_cells("A2:A7")
    book.save(stream)
    assert documents(read_corpus(stream)) == ROWS


def test_parquet_with_typed_columns():
    typed = frame().astype({"label": "category"}).assign(score=[1.0, None] * 6, words=[["a", "b"]] * 12)
    corpus = read_corpus(upload(typed.set_axis(range(24, 0, -2)).to_parquet(), "a.parquet"))
    assert documents(corpus) == ROWS
    assert corpus.extra.head(2).to_numpy().tolist() == [["1", "a b"], ["", "a b"]]


def test_a_data_frame_with_missing_values():
    corpus = read_corpus(pd.DataFrame({"label": [1, 2, None], "text": ["one", 22, "three"]}, index=[7, 8, 9]))
    assert documents(corpus) == [["1", "", "one"], ["2", "", "22"]]
    assert corpus.set_aside["row"].tolist() == [3]


def test_open_files_are_rewound_and_left_open(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(delimited())
    with path.open() as text, path.open("rb") as binary:
        for source in (text, binary, io.BytesIO(path.read_bytes()), io.StringIO(delimited())):
            source.read()
            assert documents(read_corpus(source)) == ROWS
            assert not source.closed


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "is empty"),
        (b"label,text\n", "no rows"),
        (b"\n \n", "no rows"),
        (b"[]", "no rows"),
        (b"<!DOCTYPE html><html></html>", "web page"),
        (bytes(range(32)) * 9, "not text"),
        (gzip.compress(delimited().encode())[:60], "damaged"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\xd0\xcf\x11\xe0" + bytes(600), "damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_files_say_why(data, message):
    with pytest.raises(StclibError, match=message):
        read_corpus(upload(data, "a.json"))


@pytest.mark.parametrize(("source", "message"), [("absent.csv", "does not exist"), (7, "int"), ([], "No file")])
def test_unusable_sources_say_why(source, message):
    with pytest.raises(StclibError, match=message):
        read_corpus(source)


def test_sheets_named_train_and_test_give_the_split():
    book = workbook({"Train": [HEADER, *ROWS[:-2]], "Test": [HEADER, *ROWS[-2:]]})
    assert read_corpus(upload(book, "book.xlsx")).is_test.tolist() == [False] * (len(ROWS) - 2) + [True] * 2
    assert len(read_corpus(upload(book, "book.xlsx"), sheet="Train")) == len(ROWS) - 2


def test_an_intents_file_gives_a_row_for_each_example():
    intents = [
        {
            "tag": "greet",
            "patterns": ["hello there", "good morning"],
            "responses": ["Hello, how can I help you today?"],
        },
        {"tag": "leave", "patterns": ["see you later"], "responses": ["Goodbye, and come back soon."]},
    ]
    corpus = read_corpus(upload(json.dumps({"intents": intents}).encode(), "intents.json"))
    assert labels_of(corpus) == ["greet", "greet", "leave"]
    assert corpus.texts["body"].tolist() == ["hello there", "good morning", "see you later"]


def test_folders_within_the_class_folders_are_named():
    corpus = read_corpus(upload(zipped(class_files("articles/") | class_files("summaries/")), "bbc.zip"))
    assert corpus.labels == ("articles", "summaries")
    assert "not those within them" in said(corpus)


def test_a_pasted_part_with_its_columns_swapped_is_refused():
    rows = [("label", "text"), *[("a", "one two"), ("b", "three four")] * 3, ("text", "label"), ("five six", "a")]
    with pytest.raises(StclibError, match=r"another order \(row 8\)"):
        read_corpus(upload(delimited(rows)))


def test_a_zip_from_macos_may_hold_a_folders_icon():
    """Its names are UTF-8 without the flag that says so, and the icon's name ends in a carriage return."""
    files = {"cafXX/1.txt": "black coffee", "thXX/1.txt": "green tea", "thXX/Icon\r": ""}
    data = zipped(files).replace(b"XX/", "é/".encode())
    assert labels_of(read_corpus(upload(data, "a.zip"))) == ["café", "thé"]
