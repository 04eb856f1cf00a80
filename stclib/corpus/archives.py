"""A zip or a folder: either files that are tables, or a document in each file."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath

from stclib.corpus.columns import choose_columns
from stclib.corpus.documents import read_documents
from stclib.corpus.files import File, ReadOptions, explained
from stclib.corpus.members import Member
from stclib.corpus.names import name_rank, split_part_in
from stclib.corpus.parts import join_parts
from stclib.errors import StclibError
from stclib.formats.table import Table
from stclib.wording import counted, quoted

TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet"}
TABLE_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
OTHER_SUFFIXES = {".pdf", ".doc", ".docx", ".rtf", ".png", ".jpg", ".jpeg", ".gif", ".zip", ".py", ".npz"}
ABOUT = re.compile(r"(read_?me|licen[cs]e|copying|citation|changelog)(\.\w+)?", re.IGNORECASE)
# So few plain files may be tables, as train.txt and test.txt are.
FEW_FILES = 12
MIN_TABLE_ROWS = 5

FileReader = Callable[..., Table]


def read_members(name: str, members: list[Member], options: ReadOptions, read_file: FileReader) -> Table:
    def table_of(member: Member) -> Table:
        with explained(f"{member.path} in {name}"):
            return read_file(File(member.path, member.read()), options, in_archive=True)

    usable = [m for m in members if m.suffix not in OTHER_SUFFIXES and not ABOUT.fullmatch(m.name)]
    if not usable:
        raise StclibError(
            f"{name} holds no tables or plain text files. Put in CSV files, or a folder of .txt files for each class."
        )
    tables = [member for member in usable if member.suffix in TABLE_SUFFIXES]
    plain = [member for member in usable if member.suffix not in TABLE_SUFFIXES]
    parts: dict[str, Table] = {}
    if len(usable) == 1 or len(plain) <= len(tables):
        parts = {member.path: table_of(member) for member in tables or plain}
    elif len(plain) <= FEW_FILES and not _in_class_folders(plain):
        parts = {member.path: table_of(member) for member in tables} or _labelled_tables(plain, table_of)
    if parts := {path: part for path, part in parts.items() if len(part)}:
        parts = _with_folder_labels(parts)
        splits = _splits(parts)
        used = set(splits or parts)
        table = join_parts([parts[path] for path in splits or parts], list(splits.values()))
        if splits:
            note = f"The names of the files give the split: {quoted(*splits)}."
            table = replace(table, notes=(note, *table.notes))
    elif plain:
        table = read_documents(name, plain, options.encoding)
        used = {member.path for member in plain}
    else:
        raise StclibError(f"The tables in {name} have no rows. Check that the export worked.")
    notes = table.notes
    if skipped := [member.path for member in members if member.path not in used]:
        notes = (*notes, f"{counted(len(skipped), 'file')} in {name} not read: {quoted(*skipped)}.")
    return replace(table, name=name, notes=notes)


def _in_class_folders(members: list[Member]) -> bool:
    folders = {tuple(member.folders) for member in members if member.folders}
    return len({path for path in folders if not split_part_in(path[-1])}) > 1


def _labelled_tables(members: list[Member], table_of: Callable[[Member], Table]) -> dict[str, Table]:
    tables = {}
    for member in members:
        try:
            table = table_of(member)
            if len(table) >= MIN_TABLE_ROWS and choose_columns(table).label:
                tables[member.path] = table
        except StclibError:
            continue  # a document, not a table
    return tables


def _with_folder_labels(parts: dict[str, Table]) -> dict[str, Table]:
    """Tables that have no label column take their class from the folder that holds them."""
    folders = {path: PurePosixPath(path).parent.name for path in parts}
    classes = set(folders.values())
    if len(classes) < 2 or "" in classes or all(map(split_part_in, classes)):
        return parts
    if any(name_rank(column, "label") is not None for part in parts.values() for column in part.frame):
        return parts
    if choose_columns(max(parts.values(), key=len)).label:
        return parts
    return {path: replace(part, frame=part.frame.assign(label=folders[path])) for path, part in parts.items()}


def _splits(parts: dict[str, Table]) -> dict[str, str]:
    """The tables named like train.csv and test.csv. Any others are class lists or sample answers."""
    splits = {path: part for path in parts for step in path.split("/") if (part := split_part_in(step))}
    return splits if {"train", "test"} <= set(splits.values()) else {}
