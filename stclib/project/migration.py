"""Project files of earlier formats, as the values that today's format holds."""

import io
import json
import re
import zipfile
from contextlib import suppress
from dataclasses import replace
from typing import Any

from stclib.data.formats.decoding import decode
from stclib.data.formats.files import NamedBytes
from stclib.data.formats.limits import MAX_FILE_BYTES
from stclib.data.formats.members import zip_members
from stclib.data.labels import JOINED
from stclib.data.reading import file_choices, read_table
from stclib.errors import StclibError
from stclib.explain.lesson import EXAMPLE, FLIPPING, texts_from
from stclib.labelling.history import FROZEN, UNDO
from stclib.project.documents import subject_under_sheets
from stclib.project.formulas import Formulas, with_name
from stclib.project.inputs import ADDED, zipped
from stclib.project.records import Stored, dumps, source_from
from stclib.project.source import PLAIN_SPLIT, Source, file_of, id_on_sheet
from stclib.settings import from_version_2

_EVIDENCE_STEP = 2**12


def from_version_1(stored: Stored) -> Stored:
    """The same rows, labels and split in format 2. Each step changes `stored.state` or `stored.choices` in place."""
    state = stored.state
    state["files"] = version_1_file_records(state)
    stored = _without_ignored_files(stored)
    _fix_encodings(stored)
    _fix_header_rows(stored)
    _move_work_out_of_choices(stored)
    # Version 1 knew no groups, times, near copies, markers or placeholders, and each combination of labels was a class.
    state["reading"] = state["reading"] | PLAIN_SPLIT | {"several_labels": JOINED, "keep_placeholders": True}
    state["columns"] = state["columns"] | {"group": None, "time": None}
    for name in ("settings", "pinned", "tuned"):
        if state[name] is not None:
            state[name] = from_version_2(state[name])
    if stored.steps or any(file["part"] == ADDED for file in state["files"]):
        source = source_from(stored).settled()
        repeats = {file.number: file.repeats for file in source.files if file.repeats is not None}
        stored = replace(stored, repeats=repeats, steps=_steps_by_row(stored.steps, source))
    return stored


def _fix_encodings(stored: Stored) -> None:
    """Version 1 guessed an encoding from the block that held the first byte beyond ASCII, and not from the start."""
    reading, files = stored.state["reading"], stored.state["files"]
    chosen = {file["name"]: file_choices(file["name"], reading).get("encoding") for file in files}
    guessed = {}
    for file in files:
        data = b"" if chosen[file["name"]] else stored.content(file["number"])
        first = None if data.isascii() else re.search(rb"[\x80-\xff]", data)
        if first and first.start() >= _EVIDENCE_STEP:
            block_start = first.start() // _EVIDENCE_STEP * _EVIDENCE_STEP
            with suppress(StclibError):
                guessed[file["name"]] = decode("", data[block_start:], None).encoding
    if set(guessed.values()) - {"utf-8"}:  # which is found either way
        reading["encoding"] = {name: encoding for name, encoding in (chosen | guessed).items() if encoding}


def _move_work_out_of_choices(stored: Stored) -> None:
    """Version 1 held named formulas and the lesson's texts among the pages' view state."""
    choices = stored.choices
    _, named = choices.pop("formulas_kept", ("", {}))
    formulas: dict[str, Formulas] = {}
    if isinstance(named, dict):
        for name, pair in named.items():
            with suppress(StclibError):  # version 1 passed over a damaged one too
                formulas = with_name(formulas, name, pair)
    shown, put_by = (texts_from(choices.pop(key, ("", None))[1]) for key in ("learn_texts", "learn_edited_texts"))
    lessons = [texts for texts in dict.fromkeys([shown, put_by]) if texts not in (EXAMPLE, FLIPPING)]
    if shown in lessons:
        choices["learn_shown"] = ("", "My texts 1")
    stored.state.update(formulas=formulas, lessons=json.loads(dumps(lessons)))


def version_1_file_records(state: Any) -> list[dict[str, Any]]:
    """Version 1 recognised rows by their text alone, and knew fewer of the files' layouts."""
    return [
        {"number": number, "name": name, "part": part, "id_column": "", "verbatim": True}
        for number, name, part in state["files"]
    ]


def _without_ignored_files(stored: Stored) -> Stored:
    """Version 1 zipped a whole folder, even past the size that it could read again."""

    def content(number: int) -> Any:
        data = stored.content(number)
        if len(data) <= MAX_FILE_BYTES:
            return data
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return zipped("The folder", zip_members("The folder", archive), verbatim=True)

    return replace(stored, content=content)


def _fix_header_rows(stored: Stored) -> None:
    """`header` said whether a file has a header, and `header_row` says where."""
    reading = stored.state["reading"]
    header = reading.pop("header", None)
    if header is None:
        return
    rows = {}
    for file in stored.state["files"]:
        name = file["name"]
        choices = file_choices(name, reading)
        has_header = header.get(name) if isinstance(header, dict) else header
        row = choices.get("header_row")
        if row is None and has_header:
            row = _header_row(NamedBytes(name, stored.content(file["number"]), verbatim=True), choices)
        elif row is None and has_header is not None:
            row = 0
        rows[name] = row
    reading["header_row"] = {name: row for name, row in rows.items() if row is not None}
    if len(set(rows.values())) == 1:
        reading["header_row"] = next(iter(rows.values()))
    if reading["header_row"] is None:
        del reading["header_row"]


def _header_row(file: NamedBytes, choices: dict[str, Any]) -> int | None:
    """None where only the guess reads it alike: a format without header rows, or a header of several rows."""
    table = read_table(file, **choices)
    guessed, first_row = table.readings[0].header_row, int(table.rows[0])
    if guessed == 0:
        return first_row
    return guessed if guessed == first_row - 1 else None


def _steps_by_row(steps: list[tuple[Any, Any]], source: Source) -> list[tuple[Any, Any]]:
    """Version 1 had a history for each label column's place and set of sheets, and its IDs named no sheet."""
    readings = {old: _reading_of(old, source) for old in {subject for subject, _ in steps}}
    standing: dict[str, list[list[int]]] = {old: [] for old in readings}
    migrated = []
    for old, step in steps:
        subject, sheets = readings[old]
        rows = [id_on_sheet(row, sheets.get(file_of(row))) for row in step["rows"]]
        if step["action"] == UNDO:
            if not standing[old]:
                continue
            rows = standing[old].pop()
        elif step["action"] != FROZEN:
            standing[old].append(rows)
        migrated.append((subject, step | {"rows": rows}))
    return migrated


def _reading_of(old_subject: str, source: Source) -> tuple[str, dict[int, int]]:
    """Today's subject for an old one, and by file's number the place of the sheet that it was about."""
    place, *sheets = json.loads(old_subject)
    workbooks = [reading.name for reading in source.as_read.readings if reading.sheet]
    is_in_use = sheets == source.sheet_names
    try:
        if not is_in_use:
            source = source.changed(sheet=dict(zip(workbooks, sheets, strict=False)))
        column = "" if place is None else list(source.as_read.frame)[place]
    except (StclibError, IndexError):  # version 1 could not return to it either
        return old_subject, {}
    if not is_in_use and len(source.files) > 1:  # it was put by, so it must not show on the other files' rows now
        return subject_under_sheets(column, source.sheet_names), source.sheet_places
    return column, source.sheet_places
