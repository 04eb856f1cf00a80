"""Anything that holds a corpus, as a Table or a Corpus."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import IO, Any, TypeAlias, TypeVar

import pandas as pd

from stclib.data.building import build_corpus
from stclib.data.columns import Choice, choose_columns
from stclib.data.corpus import Corpus
from stclib.data.folders import read_file, read_members, with_labels
from stclib.data.formats.answers import with_decisions
from stclib.data.formats.files import NamedBytes, ReadOptions, explained, load_path, load_stream, name_of
from stclib.data.formats.mail import with_mailboxes_as_classes
from stclib.data.formats.members import folder_members
from stclib.data.formats.table import Table, are_blank
from stclib.data.formats.typed_columns import read_frame
from stclib.data.label_columns import with_one_hot_label
from stclib.data.named_classes import ClassNames, named_classes
from stclib.data.parts import join_named, join_parts
from stclib.errors import StclibError
from stclib.wording import quoted

Part: TypeAlias = str | os.PathLike[str] | IO[Any] | pd.DataFrame
Source: TypeAlias = Part | Sequence[Part]
T = TypeVar("T")
PerFile: TypeAlias = T | Mapping[str, T] | None  # one choice for all the files, or one for each by its name

FILE_CHOICES = ("encoding", "sheet", "header_row", "separator")
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


def read_table(
    source: Source,
    *,
    test: Source | None = None,
    encoding: PerFile[str] = None,
    sheet: PerFile[str | int] = None,
    header_row: PerFile[int] = None,
    separator: PerFile[str] = None,
    labelled: bool = True,
) -> Table:
    """Every data row of the source, then of `test`, with each cell as text. See `read_corpus`.

    Unless `labelled`, no label column is made from the others.
    """
    choices = {"encoding": encoding, "sheet": sheet, "header_row": header_row, "separator": separator}
    shared = ReadOptions(labelled=labelled)  # with one budget for all the files
    training = [_read_part(part, _options(name_of(part), choices, shared)) for part in parts_of(source)]
    tests = [_read_part(part, _options(name_of(part), choices, shared)) for part in parts_of(test)]
    if not training:
        raise StclibError("No file was given. Choose at least one.")
    if tests:
        table = join_parts(training + tests, ["train"] * len(training) + ["test"] * len(tests))
        table = replace(table, has_test_file=True)
    else:
        table = join_named(training, "files")
    return with_one_hot_label(with_mailboxes_as_classes(table)) if labelled else table


def file_choices(name: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of FILE_CHOICES that the options make for the file of this name."""
    chosen = {}
    for option in FILE_CHOICES:
        choice = options.get(option)
        if isinstance(choice, Mapping):
            choice = choice.get(name)
        if choice is not None:
            chosen[option] = choice
    return chosen


def _options(name: str, choices: dict[str, Any], shared: ReadOptions) -> ReadOptions:
    encoding, sheet, row, separator = map(file_choices(name, choices).get, FILE_CHOICES)
    if row is not None:
        if isinstance(row, bool) or not isinstance(row, Integral) or row < 0:
            raise StclibError(f"The header row is a row's number from 1, or 0 for no header, not {quoted(str(row))}.")
        row = int(row)
    if separator is not None and (not isinstance(separator, str) or set(separator) & set('\r\n"')):
        raise StclibError('A separator is a text without a line end or a double quote, such as ";", "tab" or "_!_".')
    if separator and separator < "\t":  # such as Hive's, for which chardet would call the file binary
        encoding = encoding or "utf-8"
    separator = SEPARATOR_NAMES.get(separator or "", separator)
    return replace(shared, encoding=encoding or None, sheet=sheet, header_row=row, separator=separator)


def parts_of(source: Source | None) -> list[Any]:
    if source is None:
        return []
    return list(source) if isinstance(source, list | tuple) else [source]


def _read_part(part: Any, options: ReadOptions) -> Table:
    name = name_of(part)
    with explained(os.fspath(part) if isinstance(part, str | os.PathLike) else name):
        if isinstance(part, pd.DataFrame):
            table = with_labels(read_frame(name, part), options)
        elif isinstance(part, str | os.PathLike):
            path = Path(part).expanduser()
            if path.is_dir():
                table = read_members(name, folder_members(path, options.budget), options)
            else:
                table = read_file(load_path(path, name), options)
        elif hasattr(part, "read"):
            options = replace(options, verbatim=isinstance(part, NamedBytes) and part.verbatim)
            table = read_file(load_stream(part, name), options)
        else:
            raise StclibError(
                f"A corpus cannot be read from {type(part).__name__}. Give a path, an open file, a "
                "DataFrame, or a list of those."
            )
    if are_blank(table.frame.head(1)).all() and are_blank(table.frame).all():
        raise StclibError(f"{name} has no rows of data. Check that the export worked, or choose another file.")
    table = with_decisions(table, verbatim=options.verbatim) if options.labelled else table
    return replace(table, is_verbatim=options.verbatim).read_as(name=name)


def read_corpus(
    source: Source,
    *,
    test: Source | None = None,
    encoding: PerFile[str] = None,
    sheet: PerFile[str | int] = None,
    header_row: PerFile[int] = None,
    separator: PerFile[str] = None,
    label_column: Choice = None,
    title_column: Choice = None,
    abstract_column: Choice = None,
    body_column: Choice = None,
    split_column: Choice = None,
    group_column: Choice = None,
    time_column: Choice = None,
    title_from: str | None = None,
    merge: Mapping[str, str] | None = None,
    leave_out: Collection[str] = (),
    classes: ClassNames | None = None,
    several_labels: str | None = None,
    near_copies: bool = True,
    keep_markers: bool = False,
    keep_placeholders: bool = False,
) -> Corpus:
    """Read labelled or unlabelled texts. The result's `notes` say what was guessed or set aside.

    Parameters
    ----------
    source : a path to a file or folder, an open file, a DataFrame, or a list of those
    test : like `source`; its rows become the test documents
    encoding : the encoding of text files; detected by default
    sheet : a workbook's sheet, by name or 1-based number
    header_row : the 1-based number of the row that names the columns, or 0 for none; guessed by default
    separator : any text between cells; " " splits at the first white space only, and "" never; guessed by default.
        This and the three above may also be a dict from a file's name to the choice for that file
    label_column, title_column, abstract_column, body_column, split_column :
        a name or a 1-based number; "" for none; guessed by default
    group_column : likewise. Rows with one value in it, such as a thread or a customer, stay on one side of any split
    time_column : likewise. With it, the test documents are the latest
    title_from : "first-line" or "first-sentence", to take titles from the one text column
    merge : maps old labels to new ones
    leave_out : labels whose rows are set aside; a separate label is only taken off its rows
    classes : names of classes, which no row need have yet; or a dict from each name to a description, or to a dict
        of `description` and `keywords`. Each counts as one labelled text, so a model can be trained with no labels
    several_labels : "separate" makes each label a yes-or-no question, and "joined" makes each combination a class.
        By default they are separate if more than 2% of the labelled rows have several
    near_copies : whether near copies stay on one side of any split, as exact copies always do
    keep_markers : keep a tag or header line that gives the label away, and a banner that opens most texts
    keep_placeholders : keep cells such as "Uncategorized" or "No abstract available", which are otherwise read as empty

    Raises
    ------
    StclibError
        If the source cannot be read. The message names the cause and the fix.

    Examples
    --------
    >>> import io
    >>> read_corpus(io.StringIO("spam Win a prize now\\nham See you at six"), separator=" ").labels
    ('ham', 'spam')
    """
    named = named_classes(classes)
    table = read_table(source, test=test, encoding=encoding, sheet=sheet, header_row=header_row, separator=separator)
    columns = choose_columns(
        table,
        label=label_column,
        title=title_column,
        abstract=abstract_column,
        body=body_column,
        split=split_column,
        group=group_column,
        time=time_column,
        classes=[each.name for each in named],
    )
    return build_corpus(
        table,
        columns,
        title_from=title_from,
        merge=merge,
        leave_out=leave_out,
        classes=named,
        several_labels=several_labels,
        near_copies=near_copies,
        keep_markers=keep_markers,
        keep_placeholders=keep_placeholders,
    )
