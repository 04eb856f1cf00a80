"""Anything that holds a corpus, as a Table or a Corpus."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import IO, Any, TypeAlias

import pandas as pd

from stclib.corpus.archives import read_members
from stclib.corpus.building import build_corpus
from stclib.corpus.columns import Choice, choose_columns
from stclib.corpus.corpus import Corpus
from stclib.corpus.files import ReadOptions, explained, load_path, load_stream, name_of
from stclib.corpus.formats import read_file
from stclib.corpus.members import folder_members
from stclib.corpus.parts import join_parts
from stclib.errors import StclibError
from stclib.formats.table import Table, are_blank
from stclib.formats.typed_columns import read_frame

Part: TypeAlias = str | os.PathLike[str] | IO[Any] | pd.DataFrame
Source: TypeAlias = Part | Sequence[Part]


def read_table(
    source: Source,
    *,
    test: Source | None = None,
    encoding: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
) -> Table:
    """Every data row of the source, then of `test`, with each cell as text. See `read_corpus`."""
    options = ReadOptions(encoding or None, sheet, header)
    training = [_read_part(part, options) for part in _parts(source)]
    if not training:
        raise StclibError("No file was given. Choose at least one.")
    tests = [_read_part(part, options) for part in _parts(test)]
    splits = ["train"] * len(training) + ["test"] * len(tests) if tests else None
    return replace(join_parts(training + tests, splits), has_test_file=bool(tests))


def _parts(source: Source | None) -> list[Any]:
    return [] if source is None else list(source) if isinstance(source, list | tuple) else [source]


def _read_part(part: Any, options: ReadOptions) -> Table:
    name = name_of(part)
    with explained(os.fspath(part) if isinstance(part, str | os.PathLike) else name):
        if isinstance(part, pd.DataFrame):
            table = read_frame(name, part)
        elif isinstance(part, str | os.PathLike):
            path = Path(part).expanduser()
            if path.is_dir():
                table = read_members(name, folder_members(path, options.budget), options, read_file)
            else:
                table = read_file(load_path(path, name), options)
        elif hasattr(part, "read"):
            table = read_file(load_stream(part, name), options)
        else:
            raise StclibError(
                f"A corpus cannot be read from {type(part).__name__}. Give a path, an open file, a "
                "DataFrame, or a list of those."
            )
    if are_blank(table.frame.head(1)).all() and are_blank(table.frame).all():
        raise StclibError(f"{name} has no rows of data. Check that the export worked, or choose another file.")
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
        table, label=label_column, title=title_column, abstract=abstract_column, body=body_column, split=split_column
    )
    return build_corpus(table, columns, title_from=title_from, merge=merge, leave_out=leave_out)
