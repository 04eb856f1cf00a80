"""A zip or a folder: either files that are tables, or a document in each file."""

import re
from collections.abc import Callable
from dataclasses import replace

from stclib.corpus.columns import choose_columns
from stclib.corpus.documents import read_documents
from stclib.corpus.files import File, ReadOptions, explained
from stclib.corpus.members import Member
from stclib.corpus.names import split_part_in
from stclib.corpus.parts import join_parts
from stclib.corpus.table import Table
from stclib.corpus.wording import counted, quoted
from stclib.errors import StclibError

TABLE_SUFFIXES = {".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".parquet"}
TABLE_SUFFIXES |= {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
OTHER_SUFFIXES = {".pdf", ".doc", ".docx", ".rtf", ".png", ".jpg", ".jpeg", ".gif", ".zip", ".py", ".npz"}
ABOUT = re.compile(r"(read_?me|licen[cs]e|copying|citation|changelog)\b", re.IGNORECASE)
# So few plain files may be tables, as train.txt and test.txt are.
FEW_FILES = 12
MIN_TABLE_ROWS = 5

FileReader = Callable[..., Table]


def read_members(name: str, members: list[Member], options: ReadOptions, read_file: FileReader) -> Table:
    def table_of(member: Member) -> Table:
        with explained(f"{member.path} in {name}"):
            return read_file(File(member.path, member.read()), options, in_archive=True)

    usable = [m for m in members if m.suffix not in OTHER_SUFFIXES and not ABOUT.match(m.name)]
    if not usable:
        raise StclibError(
            f"{name} holds no tables or plain text files. Put in CSV files, or a folder of .txt files "
            "for each class."
        )
    tables = [member for member in usable if member.suffix in TABLE_SUFFIXES]
    plain = [member for member in usable if member.suffix not in TABLE_SUFFIXES]
    parts: dict[str, Table] = {}
    if len(usable) == 1 or (tables and len(plain) <= max(len(tables), 3)):
        parts = {member.path: table_of(member) for member in tables or plain}
    elif len(plain) <= FEW_FILES and not _in_class_folders(plain):
        parts = _labelled_tables(plain, table_of) or {member.path: table_of(member) for member in tables}
    if parts := {path: part for path, part in parts.items() if len(part)}:
        table, used = _joined(parts), set(parts)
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


def _joined(parts: dict[str, Table]) -> Table:
    """Join the tables. Names such as train.csv and test.csv give the split."""
    splits = [next(filter(None, map(split_part_in, reversed(path.split("/")))), "") for path in parts]
    if not {"train", "test"} <= set(splits):
        return join_parts(list(parts.values()))
    # Beside those, other tables are lists of classes or sample answers.
    for path, split in zip(list(parts), splits, strict=True):
        if not split:
            del parts[path]
    table = join_parts(list(parts.values()), list(filter(None, splits)))
    return replace(table, notes=(f"The names of the files give the split: {quoted(*parts)}.", *table.notes))
