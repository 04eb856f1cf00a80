"""Several tables as one: parts of a corpus, or its training and test files."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from stclib.data.columns import choose_columns
from stclib.data.corpus import TEXT_FIELDS
from stclib.data.formats import limits, mail
from stclib.data.formats.names import key_of, split_part_in
from stclib.data.formats.table import Table, frame_of, repeated, unused_name
from stclib.errors import StclibError
from stclib.wording import listed, quoted


def named_split(paths: Sequence[str]) -> list[str | None]:
    """The part of a split that each path names, or nothing unless training and test are both there."""
    splits = [_split_part_of(path) for path in paths]
    return splits if {"train", "test"} <= set(splits) else []


def _split_part_of(path: str) -> str | None:
    """The file's own name counts before its folders'."""
    for name in reversed(path.split("/")):
        if part := split_part_in(name):
            return part
    return None


def join_named(parts: Sequence[Table], kind: str) -> Table:
    """Names such as train.csv and test.csv give the split. A part with another name is for training."""
    names = [part.name for part in parts]
    splits = named_split(names)
    table = join_parts(parts, [split or "train" for split in splits])
    if splits:
        return replace(table, notes=(f"The names of the {kind} give the split: {quoted(*names)}.", *table.notes))
    return table


def join_parts(parts: Sequence[Table], splits: Sequence[str] | None = None) -> Table:
    """`splits` gives each part's place in the split."""
    if len(parts) == 1:
        return parts[0]
    name = listed([part.name for part in parts])
    # The other parts' columns are lined up with those of the first part that names its own.
    template = next((part for part in parts if part.has_header), parts[0])
    notes = [note if note == mail.NOTE else f"{part.name}: {note}" for part in parts for note in part.notes]
    frames = [_own_frame(part).rename(columns=_lined_up(part, template, notes)) for part in parts]
    names = list(dict.fromkeys([*_own_frame(template), *(column for frame in frames for column in frame)]))
    limits.check_shape(name, sum(map(len, parts)), len(names))
    columns = [[frame[column] if column in frame else repeated("", len(frame)) for frame in frames] for column in names]

    file_column = unused_name("file", names)
    columns.append([_files(part) for part in parts])
    has_inner_split = any(part.split_column for part in parts)
    split_column = unused_name("split", names) if splits or has_inner_split else None
    if splits:
        columns.append([repeated(split, len(part)) for split, part in zip(splits, parts, strict=True)])
        if split_column != "split" or has_inner_split:
            notes.append("The training and test files give the split, in place of the one within them.")
    elif has_inner_split:
        columns.append([p.frame[p.split_column] if p.split_column else repeated("", len(p)) for p in parts])
    names += filter(None, [file_column, split_column])
    return replace(
        template,
        name=name,
        frame=frame_of(names, [pd.concat(pieces, ignore_index=True) for pieces in columns]),
        rows=np.concatenate([part.rows for part in parts]),
        readings=tuple(reading for part in parts for reading in part.readings),
        stated_label=next((part.stated_label for part in parts if part.stated_label in names), template.stated_label),
        notes=tuple(dict.fromkeys(notes)),
        file_column=file_column,
        split_column=split_column,
    )


def _files(part: Table) -> pd.Series:
    if part.file_column:
        return f"{part.name}/" + part.frame[part.file_column]
    return repeated(part.name, len(part))


def _own_frame(part: Table) -> pd.DataFrame:
    return part.frame.drop(columns=part.added_columns)


def _roles(part: Table) -> dict[str, str]:
    try:
        roles = choose_columns(part).roles
    except StclibError:
        return {}
    return {role: name for role, name in roles.items() if name != part.split_column}


def _lined_up(part: Table, template: Table, notes: list[str]) -> dict[str, str]:
    """For each of a part's columns, its name in the joined table."""
    own, wanted = list(_own_frame(part)), list(_own_frame(template))
    if own == wanted and part.has_header:
        return {}
    renames = _by_name(own, wanted) if part.has_header else {}
    if len(renames) < min(len(own), len(wanted)):
        by_role = _by_role(_roles(part), _roles(template), renames)
        by_place = dict(zip(own, wanted, strict=False))
        # A part with one class has no column that looks like a label; its places still line up.
        if len(own) == len(wanted) and not part.has_header and by_role.items() <= by_place.items():
            by_role = by_place
        renames |= by_role
        if changes := [f"{quoted(old)} as {quoted(new)}" for old, new in by_role.items() if old != new]:
            notes.append(f"{part.name}: read {listed(changes)}, to match {template.name}.")
    if not renames:
        raise StclibError(
            f"{part.name} has the columns {quoted(*own)}, and {template.name} has {quoted(*wanted)}. Give the "
            "files the same column names, or read them one at a time."
        )
    if missing := [name for name in wanted if name not in renames.values()]:
        notes.append(f"{part.name} has no column {quoted(*missing)}, so those cells are empty.")
    for name in own:
        if name not in renames:
            renames[name] = unused_name(name, [*wanted, *renames.values()])
    return renames


def _by_name(own: list[str], wanted: list[str]) -> dict[str, str]:
    renames = {name: name for name in own if name in wanted}
    free = {key_of(name) or name: name for name in wanted if name not in renames}
    for name in own:
        if name not in renames and key_of(name) in free:
            renames[name] = free.pop(key_of(name))
    return renames


def _by_role(own: dict[str, str], wanted: dict[str, str], matched: dict[str, str]) -> dict[str, str]:
    pairs = [(own[role], wanted[role]) for role in own if role in wanted]
    own_texts = [own[field] for field in TEXT_FIELDS if field in own]
    wanted_texts = [wanted[field] for field in TEXT_FIELDS if field in wanted]
    if len(own_texts) == len(wanted_texts):
        pairs += zip(own_texts, wanted_texts, strict=True)
    renames: dict[str, str] = {}
    for old, new in pairs:
        if old not in matched | renames and new not in (matched | renames).values():
            renames[old] = new
    return renames
