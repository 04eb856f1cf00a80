"""A project's files and the choices of how to read them, as one table whose rows have stable IDs."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from stclib.data.columns import choose_columns
from stclib.data.corpus import Columns
from stclib.data.formats.files import suffix_of
from stclib.data.formats.table import FileReading, Table
from stclib.data.named_classes import named_classes
from stclib.data.reading import FILE_CHOICES, file_choices, read_table
from stclib.errors import StclibError
from stclib.project.adding import RowMatcher, fill_labels, reading_like
from stclib.project.inputs import ADDED, FIRST, PAIR, TEST, Given, Input
from stclib.wording import counted

ROLES = ("label", "title", "abstract", "body", "split", "group", "time")
COLUMN_OPTIONS = tuple(f"{role}_column" for role in ROLES)
CLASS_OPTIONS = ("merge", "leave_out")
SWITCHES = ("near_copies", "keep_markers", "keep_placeholders")
CORPUS_OPTIONS = ("title_from", "several_labels", *SWITCHES, *CLASS_OPTIONS)
# A project of format 1 was split at random, with only exact copies together, and its texts were read whole.
PLAIN_SPLIT = {"group_column": "", "time_column": "", "near_copies": False, "keep_markers": True}
# A row's ID is its file's number, its member's within an archive, and its row number, side by side in 63 bits.
_MEMBER_SHIFT, _FILE_SHIFT = 24, 46
MAX_FILES = 2 ** (63 - _FILE_SHIFT)
# A workbook's sheet is counted in with the member, so that no two sheets share an ID.
_SHEET_SHIFT, _MAX_SHEETS = 36, 1023


@dataclass(frozen=True, eq=False)
class _Rows:
    table: Table
    ids: np.ndarray
    heirs: dict[int, int] = field(default_factory=dict)
    brought: dict[int, str] = field(default_factory=dict)  # in words, by added file's number


@dataclass(frozen=True, eq=False)
class Source:
    """`options` are the arguments of `read_corpus`. Each stage is read on first use, and may raise."""

    files: tuple[Input, ...] = ()
    options: dict[str, Any] = field(default_factory=dict)
    sample: str | None = None
    numbered: int = 0  # how many files it has ever had

    @classmethod
    def of(cls, files: Iterable[Given], options: dict[str, Any] | None = None, sample: str | None = None) -> "Source":
        options = dict(options or {})
        tests = options.pop("test", ())
        return cls((), options, sample)._with(files, FIRST)._with(tests, TEST)

    def _with(self, given: Iterable[Given], part: str) -> "Source":
        files, numbered = list(self.files), self.numbered
        for file in given:
            files.append(Input.of(file, numbered, part, [other.name for other in files]))
            numbered += 1
        return replace(self, files=tuple(files), numbered=numbered)

    def tested_on(self, files: Iterable[Given]) -> "Source":
        """With these as its test files, in place of any earlier ones."""
        source = self._keeping([file for file in self.files if file.part != TEST])
        return source.changed(split_column=None)._with(files, TEST)

    def adding(self, given: Iterable[Given]) -> "Source":
        """The files are read as the first was. Their rows must not change the guess of which column is which."""
        options = self.options | {f"{role}_column": name for role, name in self.columns.roles.items()}
        options |= {f"{role}_column": getattr(self.columns, role) or "" for role in ("split", "group", "time")}
        if options["split_column"] == self.table.split_column:  # the reader's own, which it may now name otherwise
            del options["split_column"]
        source = self._with(given, ADDED)
        choices = {file.name: file_choices(file.name, self.options) for file in self.files}
        wanted = [name for name in self.columns.roles.values() if name not in self.table.added_columns]
        readings = {reading.name: reading for reading in self.as_read.readings}
        for file in source.files[len(self.files) :]:
            first = next((old for old in self.files if suffix_of(old.name) == suffix_of(file.name)), self.files[0])
            reading = readings.get(first.name, FileReading())
            choices[file.name] = reading_like(file, reading, choices[first.name], wanted)
        for option in FILE_CHOICES:
            options[option] = {name: chosen[option] for name, chosen in choices.items() if option in chosen}
        return replace(source, options=_without_defaults(options), sample=None)._following(self)

    def without(self, number: int) -> "Source":
        """An added file is taken out."""
        return self._keeping([file for file in self.files if file.number != number])._following(self)

    def _keeping(self, files: list[Input]) -> "Source":
        names, options = {file.name for file in files}, dict(self.options)
        for option in FILE_CHOICES:
            if isinstance(options.get(option), dict):
                options[option] = {name: value for name, value in options[option].items() if name in names}
        return Source(tuple(files), _without_defaults(options), numbered=self.numbered)

    def changed(self, **changes: Any) -> "Source":
        """None restores a default. A chosen column is followed to its new name, or else guessed again."""
        source = replace(self, options=_without_defaults(self.options | changes))
        if changes.keys() & set(FILE_CHOICES):
            for file in self.files:
                is_read_anew = file_choices(file.name, source.options) != file_choices(file.name, self.options)
                if file.part == ADDED and is_read_anew:  # it has other rows, to be compared afresh
                    source = source._with_repeats(file.number, file.id_column or None, None)
            return source._following(self)
        source._sharing(self, "as_read", "ids_as_read", "_parts")
        return source if changes.keys() & {*COLUMN_OPTIONS, "classes"} else source._sharing(self, "columns", "_rows")

    def recognising(self, number: int, id_column: str) -> "Source":
        """The rows of that added file are recognised by this column too, or with "" by their text alone."""
        return self._with_repeats(number, id_column, None)._sharing(self, "as_read", "columns")

    def settled(self) -> "Source":
        """With a record, for each newly added file, of the rows that were there already. No column choice alters it."""
        file = next((file for file in self.files if file.part == ADDED and file.repeats is None), None)
        if file is None:
            return self
        matcher = self.matcher(file)
        id_column = matcher.likely_id_column() if file.id_column is None else file.id_column
        own, earlier = matcher.pairs(id_column)
        pairs = np.empty(len(own), PAIR)
        pairs["own"], pairs["earlier"] = self.ids_as_read[own], self.ids_as_read[earlier]
        source = self._with_repeats(file.number, id_column, pairs.tobytes())
        return source._sharing(self, "as_read", "columns", "ids_as_read").settled()

    def _with_repeats(self, number: int, id_column: str | None, repeats: bytes | None) -> "Source":
        record: dict[str, Any] = {"id_column": id_column, "repeats": repeats}
        return replace(self, files=tuple(replace(old, **record) if old.number == number else old for old in self.files))

    def matcher(self, file: Input) -> RowMatcher:
        """For comparing an added file with the files before it."""
        ids = self.ids_as_read
        before = [other for other in self.files if other.number < file.number]
        is_earlier = (file_of(ids) < file.number) & (_twins(ids, before)[0] < 0)
        own = np.flatnonzero(file_of(ids) == file.number)
        return RowMatcher(self.as_read, self.columns, np.flatnonzero(is_earlier), own)

    def renamed_columns(self, before: "Source") -> dict[str, str]:
        """Each column's new name, where only an encoding or a header can have changed it."""
        old, new = list(before.as_read.frame), list(self.as_read.frame)
        is_same_grid = len(self.files) == len(before.files) and self.sheet_names == before.sheet_names
        if not is_same_grid or len(old) != len(new):
            return {}
        return {name: name if name in new else renamed for name, renamed in zip(old, new, strict=True)}

    def _following(self, before: "Source") -> "Source":
        try:
            lost, renamed = set(before.as_read.frame) - set(self.as_read.frame), self.renamed_columns(before)
        except StclibError:
            return self
        gone = [name for name in COLUMN_OPTIONS if self.options.get(name) in lost]
        return self.changed(**{name: renamed.get(self.options[name]) for name in gone})

    def _sharing(self, other: "Source", *stages: str) -> "Source":
        """Takes over the stages that `other` has worked out already."""
        vars(self).update({stage: vars(other)[stage] for stage in stages if stage in vars(other)})
        return self

    @cached_property
    def as_read(self) -> Table:
        """Every row of every file."""
        training = [file.opened() for file in self.files if file.part != TEST]
        test = [file.opened() for file in self.files if file.part == TEST]
        return read_table(training, test=test, **self._only(FILE_CHOICES))

    @cached_property
    def columns(self) -> Columns:
        chosen: dict[str, Any] = {role: self.options.get(f"{role}_column") for role in ROLES}
        return choose_columns(self.as_read, **chosen, classes=list(self.options.get("classes") or ()))

    @property
    def sheet_names(self) -> list[str]:
        return [reading.sheet for reading in self.as_read.readings if reading.sheet]

    @property
    def sheet_places(self) -> dict[int, int]:
        """By file's number, the place in its workbook of the sheet that is read."""
        numbers = {file.name: file.number for file in self.files}
        workbooks = [reading for reading in self.as_read.readings if reading.name in numbers]
        return {numbers[book.name]: book.sheets.index(book.sheet) for book in workbooks if book.sheet}

    @property
    def table(self) -> Table:
        """Less the rows of added files that were already there."""
        return self._rows.table

    @property
    def row_ids(self) -> np.ndarray:
        return self._rows.ids

    def added_note(self, file: Input, verb: str = "added") -> str:
        """What an added file brought."""
        return f"{file.name} {verb} {self._rows.brought[file.number]}"

    def present(self, rows: tuple[Any, ...]) -> tuple[Any, ...]:
        """The same tuple if all the rows are here. A row whose file or sheet is not becomes its heir, or else None."""
        parts = self._parts
        if all(row >> _MEMBER_SHIFT in parts for row in rows):
            return rows
        return tuple(row if row >> _MEMBER_SHIFT in parts else self._rows.heirs.get(row) for row in rows)

    @cached_property
    def _parts(self) -> set[int]:
        return set(pd.unique(self.ids_as_read >> _MEMBER_SHIFT).tolist())

    @cached_property
    def ids_as_read(self) -> np.ndarray:
        ids = _row_ids(self.as_read, self.files)
        for number, place in self.sheet_places.items():
            ids[file_of(ids) == number] += id_on_sheet(0, place)
        return ids

    @cached_property
    def _rows(self) -> _Rows:
        table, ids = self.as_read, self.ids_as_read
        added = [file for file in self.settled().files if file.part == ADDED]
        if not added:
            return _Rows(table, ids)
        twins, heirs = _twins(ids, added)
        label = self.columns.label
        labels = table.frame[label].copy() if label else None
        brought = {}
        for file in added:
            is_own = file_of(ids) == file.number
            repeats = np.flatnonzero(is_own & (twins >= 0))
            new_rows = counted(int(is_own.sum()) - len(repeats), "row")
            sentences = [f"{new_rows}; already there: {len(repeats):,}."]
            if labels is not None:
                sentences += fill_labels(labels, repeats, twins[repeats])
            brought[file.number] = " ".join(sentences)
        stays = twins < 0
        frame = table.frame if labels is None else table.frame.assign(**{str(label): labels})
        frame = frame[stays].reset_index(drop=True)
        notes = [f"{file.name} added {brought[file.number]}" for file in added]
        table = replace(table, frame=frame, rows=table.rows[stays], notes=(*table.notes, *notes))
        return _Rows(table, ids[stays], heirs, brought)

    @cached_property
    def corpus_options(self) -> dict[str, Any]:
        """The arguments of `build_corpus`."""
        return self._only(CORPUS_OPTIONS) | {"classes": named_classes(self.options.get("classes"))}

    @cached_property
    def digest(self) -> str:
        files = [
            (file.number, file.name, file.part, file.digest, hashlib.sha256(file.repeats or b"").hexdigest())
            for file in self.files
        ]
        return hashlib.sha256(json.dumps([files, self.options], sort_keys=True).encode()).hexdigest()

    def _only(self, names: tuple[str, ...]) -> dict[str, Any]:
        return {name: self.options[name] for name in names if name in self.options}


def file_of(row: Any) -> Any:
    """The number of the file that a row's ID names. It takes an array of IDs too."""
    return row >> _FILE_SHIFT


def id_on_sheet(row: int, place: int | None) -> int:
    """The ID of that row on the sheet at `place`, which is None for a file without sheets."""
    return row if place is None else row + ((place % _MAX_SHEETS + 1) << _SHEET_SHIFT)


def _without_defaults(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, {}, [])}


def _twins(ids: np.ndarray, files: Iterable[Input]) -> tuple[np.ndarray, dict[int, int]]:
    """For each row, the place of the earlier row that it repeats, or -1; and the heirs of earlier rows that are gone.

    Where the earlier row's file has been taken out, the first row that repeated it is its heir, and stays.
    """
    index, twins = pd.Index(ids), np.full(len(ids), -1)
    heirs: dict[int, int] = {}
    for file in files:
        pairs = np.frombuffer(file.repeats or b"", PAIR)
        pairs = pairs[index.get_indexer(pd.Index(pairs["own"])) >= 0]
        earlier = pairs["earlier"].copy()
        for place in np.flatnonzero(index.get_indexer(pd.Index(earlier)) < 0):
            earlier[place] = heirs.setdefault(int(earlier[place]), int(pairs["own"][place]))
        is_repeat = earlier != pairs["own"]
        twins[index.get_indexer(pd.Index(pairs["own"][is_repeat]))] = index.get_indexer(pd.Index(earlier[is_repeat]))
    return twins, heirs


def _row_ids(table: Table, files: tuple[Input, ...]) -> np.ndarray:
    """The same for a row whatever the encoding, the header, the columns and the other files."""
    starts = np.full(len(table), files[0].number << _FILE_SHIFT)
    if table.file_column:
        codes, origins = pd.factorize(table.frame[table.file_column])
        numbers = {file.name: file.number for file in files}
        owners = pd.Series([numbers.get(origin.partition("/")[0], files[0].number) for origin in origins.tolist()])
        members = owners.groupby(owners).cumcount().to_numpy()
        starts = (owners.to_numpy() << _FILE_SHIFT | members << _MEMBER_SHIFT)[codes]
    ids = starts + table.rows
    return ids if pd.Index(ids).is_unique else starts + pd.Series(starts).groupby(starts).cumcount().to_numpy()
