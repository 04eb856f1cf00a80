"""A file's cells as text, before any column has a meaning."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from stclib.data.formats import limits
from stclib.data.formats.cells import cell_value
from stclib.wording import SHOWN, row_list

Record = tuple[int, list[str]]  # a row's number and its cells
Item = tuple[int, Any]  # a row's number and its value in JSON
BATCH_ROWS = 500


@dataclass(frozen=True)
class FileReading:
    """How a file was read, by choice or by guess. None stands for what its format does not have."""

    name: str = ""
    format: str = ""
    encoding: str | None = None
    separator: str | None = None  # "" for a text a line
    header_row: int | None = None  # 0 for no header
    sheets: tuple[str, ...] = ()
    sheet: str | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    name: str
    frame: pd.DataFrame  # Arrow-backed strings as typed, "" where empty, numbered from 0
    rows: np.ndarray  # each row's number, as a spreadsheet shows it
    notes: tuple[str, ...] = ()
    readings: tuple[FileReading, ...] = (FileReading(),)  # one for each file given
    has_header: bool = True
    stated_label: str | None = None  # the label column, where the file itself says; "" if it says there is none
    file_column: str | None = None  # added by the reader: the file that each row is from
    split_column: str | None = None  # added by the reader: a test file, or train and test folders
    one_hot: tuple[str, ...] = ()  # the columns from which the reader made `stated_label`
    unmarked_class: str = ""  # where labels are joined, the class of a row that none of those columns marks
    is_verbatim: bool = False  # see `ReadOptions`
    has_test_file: bool = False  # named as such by the user
    cell_kinds: Mapping[int, str] = field(default_factory=dict)  # by a sheet's row number, `cell_kind` of each cell
    column_places: Mapping[str, int] = field(default_factory=dict)  # where each column stands in a row of the file

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {len(self):,} rows, columns {list(self.frame.columns)}>"

    def read_as(self, **details: Any) -> "Table":
        return replace(self, readings=(replace(self.readings[0], **details),))

    @property
    def encoding(self) -> str | None:
        return self.readings[0].encoding

    @property
    def sheet(self) -> str | None:
        return self.readings[0].sheet

    @property
    def added_columns(self) -> list[str]:
        return [name for name in (self.file_column, self.split_column) if name]

    def with_cell_types(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`frame` with a sheet's numbers, dates and truth values back in place of their text.

        It holds some of this table's rows, and starts with its columns. A cell that has been changed stays as it is.
        """
        if not self.cell_kinds or len(self.readings) > 1 or self.file_column:  # joined sheets share row numbers
            return frame
        typed = frame.copy()
        kinds = [self.cell_kinds.get(row, "") for row in self.rows[frame.index].tolist()]
        for name, title in zip(self.frame, frame, strict=False):
            if name not in self.column_places:
                continue
            place, as_read = self.column_places[name], self.frame[name].iloc[frame.index].tolist()
            values = [
                cell_value(text, letters[place : place + 1]) if text == original else text
                for text, original, letters in zip(frame[title].tolist(), as_read, kinds, strict=True)
            ]
            typed[title] = pd.Series(values, frame.index, dtype=object)
        return typed

    def describe_rows(self, chosen: np.ndarray) -> str:
        """Name the rows where `chosen` is true."""
        places = np.flatnonzero(chosen)
        files = self.frame[self.file_column].iloc[places[:SHOWN]].tolist() if self.file_column else []
        return row_list(self.rows[places], files)


def unused_name(name: str, taken: Iterable[str]) -> str:
    used = set(taken)
    candidate, copy = name, 1
    while candidate in used:
        copy += 1
        candidate = f"{name} ({copy})"
    return candidate


def column_names(header: Sequence[str]) -> list[str]:
    """Tidy, unique names; a column without one is named after its place."""
    names: list[str] = []
    for place, cell in enumerate(header, 1):
        names.append(unused_name(" ".join(cell.replace("\ufeff", "").split()) or f"column {place}", names))
    return names


def frame_of(names: Sequence[str], columns: Sequence[pa.Array | pa.ChunkedArray]) -> pd.DataFrame:
    cells = {name: pd.Series(column, dtype="str") for name, column in zip(names, columns, strict=True)}
    return pd.DataFrame(cells, copy=False)


def repeated(value: str, count: int) -> pd.Series:
    return pd.Series(pa.repeat(pa.scalar(value, pa.large_string()), count), dtype="str")


def are_blank(frame: pd.DataFrame) -> np.ndarray:
    blank = np.ones(len(frame), dtype=bool)
    for name in frame:
        if not blank.any():
            break
        blank &= ((frame[name] == "") | frame[name].str.isspace()).to_numpy()
    return blank


def string_array(cells: Sequence[str]) -> pa.Array:
    try:
        return pa.array(cells, pa.large_string())
    except UnicodeEncodeError:  # half an emoji, as left by cutting a JSON text short
        return pa.array([cell.encode(errors="replace") for cell in cells], pa.large_string())


def table_from(name: str, names: Sequence[str], records: Iterable[Record], **details: Any) -> Table:
    """For a format whose columns are known beforehand. Without rows, the table has no columns either."""
    rows, columns = collect(name, records)
    return Table(name, frame_of(names[: len(columns)], columns), rows, **details)


def collect(name: str, records: Iterable[Record]) -> tuple[np.ndarray, list[pa.ChunkedArray]]:
    """Turn rows into columns a batch at a time, so that few cells are ever Python strings at once.

    Rows are padded to the width of the widest.
    """
    records = iter(records)
    numbers: list[np.ndarray] = []
    chunks: list[list[pa.Array]] = []
    count = 0
    while batch := list(islice(records, BATCH_ROWS)):
        batch_numbers, rows = zip(*batch, strict=True)
        width = max(len(chunks), *map(len, rows))
        limits.check_shape(name, count + len(rows), width)
        chunks += [[string_array([""] * count)] for _ in range(width - len(chunks))]
        if min(map(len, rows)) < width:
            rows = tuple(cells + [""] * (width - len(cells)) for cells in rows)
        for column, cells in zip(chunks, zip(*rows, strict=True), strict=True):
            column.append(string_array(cells))
        numbers.append(np.array(batch_numbers, dtype=np.int64))
        count += len(rows)
    # One chunk a column keeps later look-ups by row fast; popping frees each column's pieces at once.
    columns = [pa.chunked_array([pa.concat_arrays(chunks.pop(0))]) for _ in range(len(chunks))]
    return np.concatenate(numbers or [np.empty(0, np.int64)]), columns
