import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from stclib import StclibError, read_corpus
from stclib.data.cautions import warnings_for
from tests.data.samples import (
    HEADER,
    ROWS,
    class_files,
    delimited,
    frame,
    json_lines,
    objects,
    upload,
    workbook,
    zipped,
)

SAMPLES = {
    "a.csv": delimited().encode(),
    "a.tsv": delimited(ROWS, delimiter="\t").encode(),
    "a.csv.gz": gzip.compress(delimited().encode(), mtime=0),
    "a.jsonl": json_lines(objects()).encode(),
    "a.json": frame().to_json().encode(),
    "a.txt": "".join(f"__label__{label} {body}\n" for label, _, body in ROWS).encode(),
    "a.parquet": frame().to_parquet(compression=None),
    "a.zip": zipped(class_files()),
    "a.xls": workbook({"A": [HEADER, *ROWS]}, "xls"),
    "a.xlsx": workbook({"A": [HEADER, *ROWS]}),
}
INSERTS = st.sampled_from([b"", b'"', b"'", b",", b"\t", b"\n", b"\r", b"\0", b"\xff", b"{", b"]"]) | st.binary(
    max_size=4
)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.sampled_from([0, 1, 4, 60, 10**6]), INSERTS), min_size=1, max_size=4)


def mangled(data, edits):
    for thousandths, removed, inserted in edits:
        at = len(data) * thousandths // 1000
        data = data[:at] + inserted + data[at + removed :]
    return data


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=20)
@given(edits=EDITS)
def test_a_mangled_file_gives_a_corpus_or_our_error(name, edits):
    try:
        corpus = read_corpus(upload(mangled(SAMPLES[name], edits), name))
    except StclibError as error:
        assert str(error) and "\n" not in str(error)
    else:
        assert len(corpus.rows) == len(corpus.extra) >= len(corpus) > 0
        assert not corpus.texts.isna().any(axis=None)
        assert corpus.codes is None or set(corpus.codes[corpus.documents]) == set(range(len(corpus.labels)))
        assert all(warnings_for(corpus))
