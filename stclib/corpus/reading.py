"""Anything that holds a corpus, as a Table or a Corpus."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from stclib.corpus.building import build_corpus
from stclib.corpus.columns import Choice, choose_columns
from stclib.corpus.corpus import Corpus
from stclib.corpus.decoding import decode
from stclib.corpus.delimited import read_delimited
from stclib.corpus.files import gunzip, load_path, load_stream, name_of
from stclib.corpus.limits import UnpackBudget
from stclib.corpus.table import Table
from stclib.errors import StclibError

Source = Any


def read_table(
    source: Source,
    *,
    test: Source | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
) -> Table:
    name = name_of(source)
    file = load_stream(source, name) if hasattr(source, "read") else load_path(Path(source), name)
    if file.data.startswith(b"\x1f\x8b"):
        file = gunzip(file, UnpackBudget())
    table = read_delimited(decode(name, file.data, file.encoding or encoding), file.suffix, header)
    if not len(table):
        raise StclibError(f"{name} has no rows.")
    return table


def read_corpus(
    source: Source,
    *,
    test: Source | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
    label_column: Choice = None,
    title_column: Choice = None,
    abstract_column: Choice = None,
    body_column: Choice = None,
    split_column: Choice = None,
    title_from: str | None = None,
    merge: Mapping[str, str] | None = None,
    leave_out: Collection[str] = (),
) -> Corpus:
    """Read labelled or unlabelled texts. The result's `notes` say what was guessed or set aside.

    Parameters
    ----------
    source : a path to a file or folder, an open file, a DataFrame, or a list of those
    test : like `source`; its rows become the test documents
    encoding : the encoding of text files; detected by default
    sheet : a workbook's sheet, by name or 1-based number
    header : whether the first row names the columns; guessed by default
    label_column, title_column, abstract_column, body_column, split_column :
        a name or a 1-based number; "" for none; guessed by default
    title_from : "first-line" or "first-sentence", to take titles from the one text column
    merge : maps old labels to new ones
    leave_out : labels whose rows are set aside

    Raises
    ------
    StclibError
        If the source cannot be read. The message names the cause and the fix.
    """
    table = read_table(source, test=test, encoding=encoding, sheet=sheet, header=header)
    columns = choose_columns(
        table,
        label=label_column,
        title=title_column,
        abstract=abstract_column,
        body=body_column,
        split=split_column,
    )
    return build_corpus(table, columns, title_from=title_from, merge=merge, leave_out=leave_out)
