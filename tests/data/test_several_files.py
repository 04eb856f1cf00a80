import json
import zipfile

import pytest

from stclib import StclibError, read_corpus
from stclib.data.cautions import warnings_for
from tests.data.samples import HEADER, ROWS, class_files, delimited, documents, labels_of, said, upload, zipped

BODIES = [[label, "", body] for label, _, body in ROWS]
FIRST = delimited([HEADER, *ROWS[:8]])


@pytest.mark.parametrize(
    "second",
    [
        [HEADER, *ROWS[8:]],
        [["BODY", "Title", "Label"], *(row[::-1] for row in ROWS[8:])],
        [["Category", "Headline", "Text"], *ROWS[8:]],
        ROWS[8:],
    ],
    ids=["same", "case and order", "synonyms", "no header"],
)
def test_parts_line_up(second):
    corpus = read_corpus([upload(FIRST, "a.csv"), upload(delimited(second), "b.csv")])
    assert documents(corpus) == ROWS
    assert corpus.extra["file"].tolist() == ["a.csv"] * 8 + ["b.csv"] * 4
    assert corpus.is_test is None


def test_a_test_file_gives_the_split_and_notes_name_the_file():
    test = upload(delimited([HEADER, *ROWS[8:], ["", "no", "label"]]), "b.csv")
    corpus = read_corpus(upload(FIRST), test=test)
    assert corpus.is_test[corpus.documents].tolist() == [False] * 8 + [True] * 4
    assert "row 6 (b.csv)" in said(corpus)


def test_a_warning_names_a_rows_file_though_the_files_have_a_column_of_that_name():
    content = delimited([[*HEADER, "file"], *([*row, "scan.pdf"] for row in ROWS)])
    corpus = read_corpus([upload(content, "a.csv"), upload(content, "b.csv")])
    assert "rows 2 (a.csv) and 2 (b.csv) are the same" in warnings_for(corpus)[0]


@pytest.mark.parametrize("mark", [None, "", "-1", "?", "unknown"])
def test_a_test_file_with_no_labels_or_a_placeholder_holds_unlabelled_documents(mark):
    rows = [HEADER, *([mark, *row[1:]] for row in ROWS[8:])]
    unlabelled = delimited(row[mark is None :] for row in rows)
    for corpus in (
        read_corpus(upload(FIRST), test=upload(unlabelled)),
        read_corpus(upload(zipped({"train.csv": FIRST, "test.csv": unlabelled}), "both.zip")),
    ):
        assert (corpus.labels, corpus.is_test) == (("fruit", "tool"), None)
        assert corpus.texts["body"][corpus.unlabelled].tolist() == [row[2] for row in ROWS[8:]]
        assert "no usable test documents" in said(corpus)


def test_files_named_train_and_test_give_the_split():
    corpus = read_corpus([upload(delimited([HEADER, *ROWS[8:]]), "news_test.csv"), upload(FIRST, "news_train.csv")])
    assert corpus.is_test.tolist() == [True] * 4 + [False] * 8


def test_the_file_can_be_the_label():
    files = [upload("\n".join(c for a, _, c in ROWS if a == label), label) for label in ("fruit", "tool")]
    assert documents(read_corpus(files, label_column="file")) == BODIES


def test_unrelated_parts_are_refused():
    with pytest.raises(StclibError, match="same column names"):
        read_corpus([upload(FIRST), upload("x,y,z,w\n1,2,3,4\n")])


def test_a_zip_with_a_folder_per_class():
    litter = {"__MACOSX/set/fruit/._00.txt": b"\0\5", "set/.DS_Store": b"\0", "set/notes.txt": "Two classes"}
    corpus = read_corpus(upload(zipped(class_files("set/all/") | litter | {"set/all/tool/x.bin": bytes(99)})))
    assert documents(corpus) == BODIES
    assert "notes.txt" in said(corpus) and "x.bin" in said(corpus) and "MACOSX" not in said(corpus)


def test_a_folder_with_a_folder_per_class(tmp_path):
    for name, text in class_files().items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "tool" / "empty.txt").touch()
    corpus = read_corpus(tmp_path)
    assert documents(corpus) == BODIES
    assert corpus.set_aside["file"].tolist() == ["tool/empty.txt"]


def test_train_and_test_folders_give_the_split():
    files = class_files("news/news-train/", ROWS[::2]) | class_files("news/news-test/", ROWS[1::2])
    corpus = read_corpus(upload(zipped(files)))
    assert corpus.labels == ("fruit", "tool")
    assert corpus.is_test.tolist() == corpus.extra["file"].str.contains("-test").tolist()


def test_folder_names_in_a_legacy_encoding():
    names = ["体育新闻", "汽车市场"]
    data = zipped({f"{mark * 8}/{n}.txt": f"text {n}" for mark in "AB" for n in range(5)})
    for mark, name in zip(b"AB", names, strict=True):
        data = data.replace(bytes([mark]) * 8, name.encode("gbk"))
    assert read_corpus(upload(data)).labels == tuple(names)


def test_loose_files_have_no_labels():
    corpus = read_corpus(upload(zipped({f"texts/{n:02}.txt": row[2] for n, row in enumerate(ROWS)})))
    assert corpus.codes is None
    assert corpus.texts["body"].tolist() == [row[2] for row in ROWS]


def test_records_in_class_folders_take_the_folder_as_label():
    files = {f"{a}/{n:02}.json": json.dumps({"title": b, "body": c}) for n, (a, b, c) in enumerate(ROWS)}
    assert documents(read_corpus(upload(zipped(files)))) == ROWS


def test_a_zip_of_tables():
    files = {"a.csv": FIRST, "b.tsv": delimited([HEADER, *ROWS[8:]], delimiter="\t"), "README.md": "Hello"}
    corpus = read_corpus(upload(zipped(files), "both.zip"))
    assert (corpus.name, documents(corpus)) == ("both.zip", ROWS)


@pytest.mark.parametrize("suffix", ["csv", "txt"])
def test_tables_named_train_and_test_give_the_split(suffix):
    files = {f"train.{suffix}": delimited(ROWS[::2]), f"test.{suffix}": delimited(ROWS[1::2])}
    corpus = read_corpus(upload(zipped(files | {f"classes.{suffix}": "fruit\ntool\n"})))
    assert (sorted(labels_of(corpus)), corpus.is_test.sum()) == ([row[0] for row in ROWS], 6)
    assert f'not read: "classes.{suffix}"' in said(corpus)


def test_unreadable_zips_say_why():
    locked = bytearray(zipped({"a.csv": FIRST}))
    locked[locked.index(b"PK\x01\x02") + 8] |= 1
    cases = {
        "password": bytes(locked),
        "compression method": zipped({"a.csv": FIRST}, zipfile.ZIP_BZIP2),
        "no tables or plain text": zipped({"a.png": b"\x89PNG"}),
        "inside another": zipped({"a.csv": zipped({"a.csv": FIRST})}),
    }
    for message, data in cases.items():
        with pytest.raises(StclibError, match=message):
            read_corpus(upload(data))
