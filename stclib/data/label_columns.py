"""Labels that are spread over several columns, joined into one."""

import re
from dataclasses import replace
from itertools import groupby

import numpy as np
import pandas as pd

from stclib.data.columns import choose_columns
from stclib.data.formats.label_lists import answer_cell
from stclib.data.formats.names import SCREENING, SURE_LABELS, key_of, name_rank, words_of
from stclib.data.formats.table import Table, unused_name
from stclib.data.label_sets import distinct_rows
from stclib.errors import StclibError
from stclib.wording import quoted

# "Labels (2)" as we name a second "Labels", "Labels.1" as pandas does, and "Tag 2" as people do
REPEAT = re.compile(r"(?P<name>.+?)(?: \(\d+\)|[ ._#-]?\d{1,2})?")
CODING_WORDS = ("code", "codes", "theme", "themes", "reason")  # of the people who code a survey's answers
MAX_ITEM_CHARACTERS = 40  # on average

# A column of 0 and 1 for each class
ON = ["1", "1.0", "true", "True", "TRUE", "yes", "Yes", "YES", "x", "X"]
OFF = ["0", "0.0", "false", "False", "FALSE", "no", "No", "NO"]
UNKNOWN = ["", "-1", "?"]
NOT_CLASSES = {*SURE_LABELS, *SCREENING[:-2], "target", "y", "istest", "istrain"}
NO_CLASS = "none"


def with_repeats_as_lists(table: Table) -> Table:
    """Trackers and survey coders give a row's second label a second column of the same name."""
    if not table.has_header:
        return table
    frame, notes = table.frame, list(table.notes)
    runs = groupby(table.frame, lambda name: found["name"] if (found := REPEAT.fullmatch(name)) else name)
    for name, run in runs:
        names = list(run)
        if len(names) < 2 or not _is_one_list(name, frame[names]):
            continue
        codes, combinations = pd.factorize(pd.MultiIndex.from_frame(frame[names]))
        lists = [[item.strip() for item in items if item.strip()] for items in combinations]
        cells = pd.array([answer_cell(items) if items else "" for items in lists], dtype="str").take(codes)
        frame = frame.assign(**{names[0]: cells}).drop(columns=names[1:])
        frame = frame.rename(columns={names[0]: unused_name(name, frame.columns.drop(names[0]))})
        notes.append(f"The columns {quoted(*names)} were read as one list.")
    return table if frame is table.frame else replace(table, frame=frame, notes=tuple(notes))


def _is_one_list(name: str, columns: pd.DataFrame) -> bool:
    """Two annotators' columns would agree on some rows, and a class and its subclass would share no values."""
    is_label = name_rank(name, "label") is not None or key_of(name) in CODING_WORDS
    is_repeated = all(title == name or title.endswith(")") for title in columns)
    if not (is_label or is_repeated):
        return False
    cells = columns.to_numpy()
    is_filled = cells != ""
    if sum(columns[title].str.len().sum() for title in columns) > MAX_ITEM_CHARACTERS * is_filled.sum():
        return False
    if is_label and is_repeated:
        return True
    is_packed = (is_filled[:, :-1] >= is_filled[:, 1:]).all() and is_filled[:, -1].sum() < is_filled[:, 0].sum()
    if is_repeated or not is_packed:
        return bool(is_packed)
    firsts, seconds = set(cells[:, 0]) - {""}, set(cells[:, 1]) - {""}
    agreeing = (cells[:, 0] == cells[:, 1])[is_filled[:, 1]]
    return 2 * len(firsts & seconds) >= len(seconds) > 0 and agreeing.mean() < 0.1


def with_one_hot_label(table: Table) -> Table:
    """Joins a run of 0/1 columns into one label column, unless the table has a label or the flags look unrelated."""
    runs = [list(run) for is_flag, run in groupby(table.frame, lambda name: _is_flag(table, name)) if is_flag]
    names = max(runs, key=len, default=[])
    if len(names) < 2 or table.stated_label is not None:
        return table
    on = table.frame[names].isin(ON).to_numpy()
    is_answered = ~table.frame[names].isin(UNKNOWN).to_numpy().all(axis=1)
    counts = on.sum(axis=1)[is_answered]
    try:
        rival = choose_columns(replace(table, frame=table.frame.drop(columns=names))).label
    except StclibError:
        return table
    is_exclusive = (counts == 1).sum() >= 0.9 * len(counts)
    is_named = rival is not None and name_rank(rival, "label") is not None
    # spaCy's "cats.billing" and "cats.login" say what they are.
    are_stated = not table.is_verbatim and all(name.startswith(("cats.", "labels.")) for name in names)
    may_overlap = are_stated or (not rival and (len(names) > 2 or counts.all()))
    if on.any(axis=0).sum() < 2 or is_named or not (is_exclusive or may_overlap):
        return table

    classes = np.array(_without_shared_prefix(names), dtype=object)
    # Each distinct combination of flags is named once, rather than each row.
    firsts, codes = distinct_rows(on)
    labels = pd.array([answer_cell(classes[on[first]]) for first in firsts], dtype="str")
    name = unused_name("label", table.frame)
    note = f"The columns {quoted(*names)} each mark a class, and were joined into the column {quoted(name)}."
    frame = table.frame.assign(**{name: pd.Series(labels.take(codes)).where(is_answered, "")})
    # A few rows without a class were missed; many are a class, as the harmless ones among toxic comments are.
    unmarked = NO_CLASS if (counts == 0).mean() >= 0.25 else ""
    notes = (*table.notes, note)
    return replace(table, frame=frame, stated_label=name, one_hot=tuple(names), unmarked_class=unmarked, notes=notes)


def _is_flag(table: Table, name: str) -> bool:
    cells = table.frame[name]
    marks = ON + OFF + UNKNOWN
    is_class_name = table.has_header and key_of(name) not in NOT_CLASSES and "id" not in words_of(name)
    return bool(is_class_name and cells.head(100).isin(marks).all() and cells.isin(marks).all() and (cells != "").any())


def _without_shared_prefix(names: list[str]) -> list[str]:
    """`label_billing` and `label_login`, as pandas names them, are `billing` and `login`."""
    prefix = re.sub(r"[^_.:=]*$", "", names[0])
    while not all(name.startswith(prefix) for name in names):
        prefix = re.sub(r"[^_.:=]*.$", "", prefix)
    return [name.removeprefix(prefix).strip() or name for name in names]
