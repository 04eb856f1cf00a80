"""Columns that have types or lists, from a DataFrame, Parquet or JSON, as text."""

from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from stclib.data.formats import limits
from stclib.data.formats.cells import ITEM_MARK, cell_text
from stclib.data.formats.label_lists import answer_cell
from stclib.data.formats.names import name_rank
from stclib.data.formats.nested import flattened
from stclib.data.formats.table import Table, column_names, frame_of, string_array
from stclib.wording import quoted

SAMPLE_CELLS = 1_000


def as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(column.type):
        return as_text(column.dictionary).take(column.indices).fill_null("")
    if not pa.types.is_floating(column.type):  # Arrow would write 1e+10 and nan
        try:
            return pc.cast(column, pa.large_string()).fill_null("")
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            pass
    return _texts(column.to_pylist())


def _texts(values: list[Any]) -> pa.Array:
    return string_array(list(map(cell_text, values)))


def read_frame(name: str, frame: pd.DataFrame) -> Table:
    """Rows are numbered from 1. A named index counts as a column."""
    if any(level is not None and level not in frame.columns for level in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    limits.check_shape(name, *frame.shape)
    has_header = list(frame.columns) != list(range(frame.shape[1]))
    names = column_names([cell_text(label) if has_header else "" for label in frame.columns])
    columns: list[tuple[str, pa.Array]] = []
    untyped: list[int] = []  # the places of the columns that may hold lists
    for title, (_, cells) in zip(names, frame.items(), strict=True):
        if isinstance(cells.dtype, pd.StringDtype):
            columns.append((title, pa.array(cells, pa.large_string()).fill_null("")))
            continue
        values = [
            v.tolist() if isinstance(v, np.ndarray) else v for v in cells.astype(object).where(cells.notna(), None)
        ]
        found = nested_columns(title, values) if cells.dtype == object else [(title, _texts(values))]
        untyped += range(len(columns), len(columns) + len(found))
        columns += found
    names = column_names([title for title, _ in columns])
    table = with_lists_joined(frame_of(names, [cells for _, cells in columns]), [names[place] for place in untyped])
    return Table(name, table, np.arange(1, len(frame) + 1), has_header=has_header)


def nested_columns(name: str, values: list[Any]) -> list[tuple[str, pa.Array]]:
    """The cells of a column that may hold objects and lists. An object's fields become columns, as in JSON."""
    if not any(isinstance(value, dict | list) for value in values):
        return [(name, _texts(values))]
    rows = [{} if value is None else flattened({name: value}) for value in values]
    names = dict.fromkeys(chain.from_iterable(rows)) or [name]
    limits.check_shape(f"The column {quoted(name)}", len(rows), len(names))
    return [(inner, string_array([row.get(inner, "") for row in rows])) for inner in names]


def with_lists_joined(frame: pd.DataFrame, names: list[str] | None = None) -> pd.DataFrame:
    """Cells that were lists become several labels, or else words with spaces between."""
    for name in frame if names is None else names:
        cells = frame[name]
        if not cells.str.contains(ITEM_MARK, regex=False).any():
            continue
        if _are_labels(name, cells):
            codes, distinct = pd.factorize(cells)
            joined = [cell and answer_cell(set(cell.split(ITEM_MARK)) - {""}) for cell in distinct]
            frame[name] = pd.array(joined, dtype="str").take(codes)
        else:
            frame[name] = cells.mask(cells == ITEM_MARK, "").str.replace(ITEM_MARK, " ", regex=False)
    return frame


def _are_labels(name: str, cells: pd.Series) -> bool:
    """Lists of labels often hold just one, and their items repeat."""
    if name == "accept":  # the options that were chosen in Prodigy
        return True
    filled = cells[~cells.isin(["", ITEM_MARK])]
    if filled.empty:
        return False
    lists = [cell.split(ITEM_MARK) for cell in filled.iloc[:: 1 + len(filled) // SAMPLE_CELLS]]
    items = [item for cell in lists for item in cell]
    are_often_single = sum(len(cell) == 1 for cell in lists) * 4 >= len(lists)
    return name_rank(name, "label") is not None or (are_often_single and len(set(items)) * 2 <= len(items))
