"""A file, a zip or a folder as one table.

The last two hold tables, mail, a document in each file, or a file for each class with a text on each line.
"""

import mimetypes
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import compress
from pathlib import PurePosixPath
from statistics import median

from stclib.data.columns import choose_columns
from stclib.data.formats import dialogflow, limits, mail, rasa
from stclib.data.formats.answers import with_answers
from stclib.data.formats.decoding import NotTextError, decode
from stclib.data.formats.files import File, ReadOptions, explained
from stclib.data.formats.members import Member, zip_members
from stclib.data.formats.names import name_rank, split_part_in, words_of
from stclib.data.formats.registry import open_file, table_suffixes
from stclib.data.formats.table import Record, Table, collect, frame_of
from stclib.data.label_columns import with_repeats_as_lists
from stclib.data.parts import join_named, named_split
from stclib.errors import StclibError
from stclib.wording import counted, listed, quoted

OTHER_SUFFIXES = {".pdf", ".doc", ".docx", ".rtf", ".png", ".jpg", ".jpeg", ".gif", ".zip", ".py", ".npz"}
ABOUT = re.compile(r"(read_?me|licen[cs]e|copying|citation|changelog)(\.\w+)?", re.IGNORECASE)
# So few plain files may be tables, as train.txt and test.txt are.
FEW_FILES = 12
MIN_TABLE_ROWS = 5
MAX_BYTES_PER_CHARACTER = 4
MIN_LINES = 3
SAMPLE_FILES = 20
MAIL_INDEX_SUFFIXES = (".msf", ".plist", ".dat", ".idx")
_KINDS = mimetypes.MimeTypes().types_map[True]  # Python's own table, the same on every machine
MAIL_STORES = ("cur", "new", "tmp", "mbox", "Messages")  # levels of Maildir and Apple Mail that name no class


def read_file(file: File, options: ReadOptions, *, in_archive: bool = False) -> Table:
    found = open_file(file, options)
    if not isinstance(found, list):
        if in_archive:
            raise StclibError(f"{file.name} is a zip inside another archive or folder. Give it on its own.")
        return read_members(file.name, zip_members(file.name, found), options)
    found = [with_labels(table, options) for table in found]
    return found[0] if len(found) == 1 else replace(join_named(found, "sheets"), name=file.name)


def with_labels(table: Table, options: ReadOptions) -> Table:
    """With the labels in one column, where an annotation tool or a tracker spread them over several."""
    return with_repeats_as_lists(with_answers(table)) if options.labelled and not options.verbatim else table


def may_hold_texts(member: Member) -> bool:
    return member.suffix not in OTHER_SUFFIXES and not ABOUT.fullmatch(member.name)


def read_members(name: str, members: list[Member], options: ReadOptions) -> Table:
    def table_of(member: Member) -> Table:
        with explained(f"{member.path} in {name}"):
            return read_file(File(member.path, member.read()), options, in_archive=True)

    usable = list(filter(may_hold_texts, members))
    if not usable:
        raise StclibError(
            f"{name} holds no tables or plain text files. Put in CSV files, or a folder of .txt files for each class."
        )
    if not options.verbatim and dialogflow.is_agent(usable):
        return dialogflow.read_agent(name, usable)
    suffixes = table_suffixes(options)
    tables = [member for member in usable if member.suffix in suffixes]
    plain = [member for member in usable if member.suffix not in suffixes]
    is_mail = not options.verbatim and _is_mail_folder(plain, tables)
    found = {} if is_mail else _tables_among(tables, plain, table_of, options)
    if is_mail:
        table, used = _read_mail_folder(name, plain, options.encoding)
    elif parts := {path: part for path, part in found.items() if len(part)}:
        parts = _with_folder_labels(parts)
        # Beside train.csv and test.csv, other tables are class lists or sample answers.
        splits = named_split(list(parts))
        used = set(compress(parts, splits)) if splits else set(parts)
        table = join_named([part for path, part in parts.items() if path in used], "files")
    elif plain:
        table = _read_documents(name, plain, options.encoding)
        table = _read_class_files(table) or table
        used = {member.path for member in plain}
    else:
        raise StclibError(f"The tables in {name} have no rows. Check that the export worked.")
    skipped = [member.path for member in members if member.path not in used]
    notes = [f"{counted(len(skipped), 'file')} in {name} not read: {quoted(*skipped)}."] if skipped else []
    return replace(table, name=name, notes=(*table.notes, *notes))


def _tables_among(
    tables: list[Member], plain: list[Member], table_of: Callable[[Member], Table], options: ReadOptions
) -> dict[str, Table]:
    """The files to read as tables, by their paths. Empty, if the plain files are a document each."""
    yaml_files = [member for member in plain if member.suffix in rasa.SUFFIXES]
    if options.verbatim:
        rasa_files = [member for member in yaml_files if not tables and b"nlu:" in member.read()]
    else:
        rasa_files = [member for member in yaml_files if rasa.holds_examples(member.read())]
    if rasa_files:
        chosen = rasa_files
    elif len(plain) <= len(tables) or (len(plain) == 1 and not tables):
        chosen = tables or plain
    elif len(plain) > FEW_FILES or _in_class_folders(plain):
        chosen = []
    elif tables:
        chosen = tables
    else:
        return _labelled_tables(plain, table_of)
    return {member.path: table_of(member) for member in chosen}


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
    return {
        path: replace(part, frame=part.frame.assign(label=folders[path]), stated_label="label")
        for path, part in parts.items()
    }


def _is_mail_folder(plain: list[Member], tables: list[Member]) -> bool:
    """Judged on a few of the files. A mail program keeps an index beside each mailbox, and may keep settings."""
    files = [member for member in plain if _may_be_mail(member)]
    sample = files[:: 1 + len(files) // SAMPLE_FILES]
    found = [member for member in sample if mail.is_mail(File(member.path, member.read()), among_files=True)]
    return len(files) >= len(tables) and len(found) * 2 >= len(sample) > 0


def _may_be_mail(member: Member) -> bool:
    """By its name alone, since a project stores every file that is opened. Maildir's names end in anything."""
    kind = _KINDS.get(member.suffix, "text/")
    return member.size > 0 and member.suffix not in MAIL_INDEX_SUFFIXES and kind.startswith(("text/", "message/"))


def _read_mail_folder(name: str, members: list[Member], encoding: str | None) -> tuple[Table, set[str]]:
    """The messages, with their folder or their mbox file as their class; and the paths of the files that held any."""
    places = {}
    for member in members:
        file = File(member.path, member.read())
        if mail.is_mail(file, among_files=True):
            steps = [*member.folders, member.name] if mail.is_mbox(file.data) else member.folders
            places[member] = [mail.mailbox_name(step) for step in steps if step not in MAIL_STORES]
    splits, folders = _without_split(list(places.values()))
    depth = _class_depth(folders, splits)

    def records() -> Iterator[Record]:
        for member, split, path in zip(places, splits, folders, strict=True):
            label = path[depth] if depth is not None and len(path) > depth else ""
            with explained(f"{member.path} in {name}"):
                for number, cells in mail.messages(File(member.path, member.read()), encoding):
                    yield number, [*cells, label, member.path, split]

    table = mail.mail_table(name, records(), ["label", "file", "split"])
    table = replace(table, file_column="file", split_column="split" if any(splits) else None)
    if depth is not None:
        table = replace(table, stated_label="label", notes=(*table.notes, *_inner_folder_notes(folders, depth)))
    return table, {member.path for member in places}


def _inner_folder_notes(folders: list[list[str]], depth: int | None) -> list[str]:
    inner = [] if depth is None else sorted({path[depth + 1] for path in folders if len(path) > depth + 1})
    if not inner:
        return []
    return [
        f"The outer folders are the classes, and not those within them ({quoted(*inner)}). "
        "To use those, give just one outer folder."
    ]


def _read_documents(name: str, members: list[Member], encoding: str | None) -> Table:
    """A document in each file, with its folders as its class and its part of the split.

    Rows are numbered from 1, in the order of the files' paths.
    """
    splits, folders = _without_split([member.folders for member in members])
    depth = _class_depth(folders, splits)
    skipped: dict[str, list[str]] = defaultdict(list)
    encodings: dict[str, list[str]] = defaultdict(list)

    def records() -> Iterator[Record]:
        number = 0
        for member, split, path in zip(members, splits, folders, strict=True):
            if depth is not None and len(path) <= depth:
                skipped["outside the class folders"].append(member.path)
                continue
            if member.size > MAX_BYTES_PER_CHARACTER * limits.MAX_TEXT_CHARACTERS:
                raise limits.text_too_long(name, member.path)
            try:
                text = decode(member.path, member.read(), encoding)
            except NotTextError:
                skipped["not text"].append(member.path)
                continue
            with explained(f"{member.path} in {name}"):
                content = text.open().read()
            if not content.isascii():
                encodings[text.encoding.lower().removesuffix("-sig")].append(member.path)
            if depth is None and not content.strip():
                skipped["empty"].append(member.path)
                continue
            number += 1
            yield number, ["" if depth is None else path[depth], content, member.path, split]

    rows, columns = collect(name, records())
    if not len(rows):
        raise StclibError(f"{name} holds no plain text. Save each document as a .txt file.")
    frame = frame_of(["label", "text", "file", "split"], columns)
    if depth is None:
        frame = frame.drop(columns="label")
    split_column = "split" if any(splits) else None
    if not split_column:
        frame = frame.drop(columns="split")
    notes = [f"{counted(len(paths), 'file')} skipped ({why}): {quoted(*paths)}." for why, paths in skipped.items()]
    notes += _inner_folder_notes(folders, depth)
    if not encoding and encodings.keys() - {"utf-8"}:
        found = [f"{kind} for {quoted(paths[0])}" + _others(paths) for kind, paths in encodings.items()]
        notes.append(f"The encoding was detected as {listed(found)}. If the text looks wrong, choose another.")
    usual = max(encodings, key=lambda kind: len(encodings[kind]), default=encoding or "ascii")
    table = Table(name, frame, rows, tuple(notes), file_column="file", split_column=split_column)
    return table.read_as(format="documents", encoding=usual)


def _others(paths: list[str]) -> str:
    return f" and {counted(len(paths) - 1, 'other file')}" if len(paths) > 1 else ""


def _without_split(folders: list[list[str]]) -> tuple[list[str], list[list[str]]]:
    """Find the level whose folders are all named like train and test, and take it out of the paths."""
    for depth in range(max(map(len, folders))):
        parts = {name: split_part_in(name) for name in {path[depth] for path in folders if len(path) > depth}}
        found = set(parts.values())
        if None not in found and "train" in found and len(found) > 1:
            splits = [(parts[path[depth]] or "") if len(path) > depth else "" for path in folders]
            return splits, [path[:depth] + path[depth + 1 :] for path in folders]
    return [""] * len(folders), folders


def _class_depth(folders: list[list[str]], splits: list[str]) -> int | None:
    """The first level at which the folders branch, unless most files lie loose above it. Test files may lie loose."""
    folders = [path for path, split in zip(folders, splits, strict=True) if split != "test"]
    for depth in range(max(map(len, folders))):
        sizes = Counter(path[depth] for path in folders if len(path) > depth)
        if sizes.total() * 2 < len(folders):
            return None
        if len(sizes) > 1:
            return depth
    return None


def _read_class_files(documents: Table) -> Table | None:
    """Reads each file as a class with a text on each line, unless the files look like documents."""
    frame = documents.frame
    if "label" in frame or not 2 <= len(frame) <= limits.MAX_CLASSES:
        return None
    paths = list(map(PurePosixPath, frame["file"]))
    names = [path.stem for path in paths]
    if len(set(names)) == 1:  # reviews.pos and reviews.neg
        names = [path.suffix[1:] for path in paths]
    # Documents are numbered or have titles; classes have short names.
    unnumbered = {re.sub(r"\d+", "", name) for name in names}
    if len(unnumbered) < 2 or len(unnumbered) != len(set(names)) or any(len(words_of(name)) > 4 for name in names):
        return None
    if all(map(split_part_in, names)) or median(map(_listed_lines, frame["text"])) < MIN_LINES:
        return None
    rest = frame.drop(columns="text")
    records = (
        (number, [name, line[0], *others])
        for name, text, others in zip(names, frame["text"], rest.to_numpy().tolist(), strict=True)
        for number, line in enumerate(re.finditer(r"(?m)^.*$", text), 1)
        if line[0].strip()
    )
    rows, columns = collect(documents.name, records)
    note = (
        f"Each file was read as a class ({quoted(*dict.fromkeys(names))}), with a text on each line. If each is "
        "one document, put the files in a folder for each class."
    )
    lines = frame_of(["label", "text", *rest], columns)
    return replace(documents, frame=lines, rows=rows, notes=(note, *documents.notes))


def _listed_lines(text: str) -> int:
    """How many lines the text starts with, or 0 if they are paragraphs or were wrapped at a margin."""
    lines = text[:100_000].strip().split("\n")
    filled = [line for line in lines if line.strip()]
    widest = max(map(len, filled), default=0)
    full = sum(len(line) > widest - 15 and line.rstrip()[-1] not in ".!?" for line in filled)
    is_wrapped = 60 <= widest <= 100 and full > 0.6 * len(filled)
    return 0 if is_wrapped or len(filled) < 0.7 * len(lines) else len(filled)
