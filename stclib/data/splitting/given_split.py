"""The split that a file brings with it: a split column, or the Label page's record of how each row was drawn."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stclib.data.corpus import DRAW_COLUMN, Corpus
from stclib.data.formats.names import SPLIT_PARTS, key_of
from stclib.data.formats.table import Table
from stclib.errors import StclibError
from stclib.wording import counted, quoted, where

_YES = ("1", "true", "yes", "y")
_NO = ("0", "false", "no", "n")
_UNKNOWN = "?"  # in place of a part, for a value that names none

# The values of DRAW_COLUMN. A label that came with the first file has none.
DRAWN_TO_TRAIN = "random"
DRAWN_TO_TEST = "test"
ADVISED_TEST = "test, changed on advice"
SKIPPED_TEST = "test, skipped"
DRAWN_BY_MODEL = "picked"
DRAWN_BY_SEARCH = "searched"


def read_split(table: Table, column: str, is_document: np.ndarray) -> tuple[np.ndarray | None, list[str]]:
    """Which rows the column marks as test documents (None unless both parts have some), and notes."""
    codes, parts = _parts(table, column)
    is_unknown = is_document & (parts == _UNKNOWN)[codes]
    if is_unknown.any():
        rows = is_unknown & (codes == codes[is_unknown].min())
        raise StclibError(
            f"The split column {quoted(column)} holds {quoted(table.frame[column][rows].iloc[0].strip())} in "
            f"{table.describe_rows(rows)}, which is neither train, test nor dev. "
            "Correct it, or choose no split column" + where("Corpus", '--split-column ""') + "."
        )
    is_test, is_dev, is_blank = (is_document & (parts == part)[codes] for part in ("test", "dev", ""))

    if not is_test.any():
        return None, [
            "The given split has no usable test documents, so it is ignored. "
            f"Texts that have no labels can be classified{where('Use', 'stclib predict')}."
        ]
    if is_test.sum() == is_document.sum():
        if table.has_test_file and column == table.split_column:
            raise StclibError(
                "No row of the training file has both a text and a label. Give its columns the same names as the "
                "test file's."
            )
        return None, ["The given split has no usable training documents, so it is ignored."]
    notes = []
    if is_dev.any():
        notes.append(f"The validation set ({counted(int(is_dev.sum()), 'document')}) is used for training.")
    if is_blank.any():
        notes.append(
            f"Documents with nothing in the split column {quoted(column)} are used for training: "
            f"{table.describe_rows(is_blank)}."
        )
    return is_test, notes


def with_draws(corpus: Corpus) -> Corpus:
    """Honours what an export of the Label page says of how each row was drawn, so that its score stays fair."""
    if DRAW_COLUMN not in corpus.extra or not corpus.has_labels:
        return corpus
    draws = corpus.extra[DRAW_COLUMN]

    def drawn_as(*values: str) -> np.ndarray:
        return draws.isin(values).to_numpy()

    picked = drawn_as(DRAWN_BY_MODEL, DRAWN_BY_SEARCH) & corpus.is_labelled
    is_test = drawn_as(DRAWN_TO_TEST, ADVISED_TEST) & corpus.is_labelled
    if not (picked.any() or is_test.any()):
        return corpus
    notes = [f"Rows that the column {quoted(DRAW_COLUMN)} marks as picked or searched are never tested."]
    if corpus.is_test is None:
        notes.append("The test documents are those that it marks as test.")
    else:
        is_test = corpus.is_test & ~picked
    return replace(
        corpus,
        is_test=is_test,
        frozen=corpus.is_test is None,
        picked=picked,
        advised=np.flatnonzero(drawn_as(ADVISED_TEST)),
        skipped_tests=np.flatnonzero(drawn_as(SKIPPED_TEST) & ~corpus.is_labelled),
        notes=(*corpus.notes, " ".join(notes)),
    )


def are_test_rows(table: Table, column: str) -> np.ndarray:
    codes, parts = _parts(table, column)
    return (parts == "test")[codes]


def _parts(table: Table, column: str) -> tuple[np.ndarray, np.ndarray]:
    """Each row's place among the column's distinct values, and the part of a split that each of those names."""
    meanings = SPLIT_PARTS
    # Yes and no name a part only in a column such as `is_test`.
    if key_of(column) in ("istest", "test"):
        meanings = meanings | dict.fromkeys(_YES, "test") | dict.fromkeys(_NO, "train")
    elif key_of(column) in ("istrain", "train"):
        meanings = meanings | dict.fromkeys(_YES, "train") | dict.fromkeys(_NO, "test")
    codes, values = pd.factorize(table.frame[column])
    return codes, np.array([meanings.get(key_of(value), _UNKNOWN) if value else "" for value in map(str.strip, values)])
