import pandas as pd
import pytest

from stclib import StclibError, read_corpus
from stclib.data.building import texts_of
from stclib.data.cautions import warnings_for
from stclib.data.columns import choose_columns
from stclib.data.reading import read_table
from tests.data.samples import delimited, frame, labels_of, said, upload


def labelled(labels, texts=None, **others):
    return pd.DataFrame({"label": labels, "text": texts or [f"text {n}" for n in range(len(labels))], **others})


def test_labels_stay_as_typed():
    labels = ["NA", "None", "007", "7", "null", "=1+1"]
    assert labels_of(read_corpus(upload(labelled(labels).to_csv(index=False)))) == labels


def test_spellings_merge_into_the_commonest():
    corpus = read_corpus(labelled(["Café ", "café", "cafe\u0301", "café", "tea"]))
    assert labels_of(corpus) == ["café"] * 4 + ["tea"]
    assert '"Café "' in said(corpus)


def test_rows_without_text_or_label_are_set_aside():
    corpus = read_corpus(upload(delimited() + "extra, ,\n,,\n,a title,a body\n"))
    assert corpus.labels == ("fruit", "tool")
    assert corpus.set_aside.to_numpy().tolist() == [
        [14, "no text", "extra", " ", ""],
        [16, "no label", "", "a title", "a body"],
    ]
    assert "row 14" in said(corpus) and "row 16" in said(corpus)


def test_merging_and_leaving_out():
    corpus = read_corpus(labelled(list("aabbccdd")), merge={"A": "ab", "b": "ab"}, leave_out=["d"])
    assert labels_of(corpus) == ["ab"] * 4 + ["c"] * 2
    assert corpus.set_aside["reason"].tolist() == ["class left out"] * 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"merge": {"nut": "fruit"}}, 'no class "nut"'),
        ({"leave_out": ["nut"]}, 'no class "nut"'),
        ({"merge": {"tool": "Fruit"}}, "two classes"),
        ({"leave_out": ["tool", "fruit"]}, "No row"),
        ({"title_from": "first-line"}, "already has its titles"),
    ],
)
def test_impossible_options_are_explained(options, message):
    with pytest.raises(StclibError, match=message):
        read_corpus(frame(), **options)


def test_texts_without_words_are_refused():
    with pytest.raises(StclibError, match="holds a word"):
        read_corpus(labelled(["a", "b"], ["?", "..."]))


@pytest.mark.parametrize(
    ("title_from", "text", "title", "body"),
    [
        ("first-line", "\nOne. Two\r\n\r\nThree", "One. Two", "Three"),
        ("first-line", "Only this", "Only this", ""),
        ("first-sentence", "Up 2.5 today! Then down.", "Up 2.5 today!", "Then down."),
        ("first-sentence", "Dr. Li left the U.S. today. Why?", "Dr. Li left the U.S. today.", "Why?"),
        ("first-sentence", "A heading\nText. More.", "A heading", "Text. More."),
        ("first-sentence", "他说：“好。”我们走了。", "他说：“好。”", "我们走了。"),
    ],
)
def test_titles_from_the_text(title_from, text, title, body):
    table = read_table(pd.DataFrame({"text": [text, ""]}))
    texts = texts_of(table, choose_columns(table), title_from)
    assert texts.to_numpy().tolist() == [[title, "", body], ["", "", ""]]


def test_split_synonyms_and_validation_rows():
    corpus = read_corpus(labelled(list("abab"), split=["Training", "dev", " TEST", ""]))
    assert corpus.is_test.tolist() == [False, False, True, False]
    assert "validation" in said(corpus) and "row 4" in said(corpus)


def test_a_split_is_found_by_content_or_as_yes_and_no():
    for column in ({"part": ["train", "train", "test", "test"]}, {"is_test": [0, 0, 1, 1]}):
        assert read_corpus(labelled(list("abab"), **column)).is_test.tolist() == [False, False, True, True]


def test_an_unknown_split_value_is_refused():
    source = labelled(list("abab"), split=["train", "test", "tset", "train"])
    with pytest.raises(StclibError, match='"tset" in row 3'):
        read_corpus(source)
    assert read_corpus(source, split_column="").is_test is None


def test_a_healthy_corpus_has_no_warnings():
    assert warnings_for(read_corpus(frame())) == []


def test_repeats_and_conflicts_are_warned_of():
    repeats, conflicts = warnings_for(read_corpus(labelled(list("abab"), ["one", "two", "six", "ONE "])))
    assert "1 document of 4" in repeats and "rows 1 and 4" in repeats
    assert 'rows 1 and 4 as "a" and "b"' in conflicts


def test_heavy_imbalance_is_warned_of():
    (imbalance,) = warnings_for(read_corpus(labelled(["a"] * 19 + ["b"])))
    assert "95%" in imbalance


def test_labels_that_nearly_match_are_noted():
    assert '"1" and "1.0" are separate' in said(read_corpus(labelled(["1", "1.0", "2"])))
