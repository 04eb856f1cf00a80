"""Rows of cells, perhaps under a title and a header, as a Table."""

from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stclib.corpus.dialect import SAMPLE_ROWS
from stclib.corpus.header import find_layout
from stclib.formats.table import Record, Table, collect, column_names, frame_of


def read_grid(name: str, records: Iterable[Record], header: bool | None) -> Table:
    """For sources whose cells are already in their columns."""
    records = iter(records)
    head = list(islice(records, SAMPLE_ROWS))
    layout = find_layout(head, header)
    numbers, columns = collect(name, (r for r in chain(head, records) if r[0] >= layout.first_row))
    return grid_table(name, layout.header, numbers, columns, notes=layout.notes)


def grid_table(
    name: str, header: list[str] | None, rows: np.ndarray, columns: list[pa.ChunkedArray], **details: Any
) -> Table:
    """Name the columns, dropping those with neither a name nor a value."""
    cells = ((header or []) + [""] * len(columns))[: len(columns)]
    is_used = [
        bool(cell.strip() or pc.max(pc.binary_length(column)).as_py())
        for cell, column in zip(cells, columns, strict=True)
    ]
    if header is None and any(is_used):  # places are all that identify these columns
        last = max(place for place, used in enumerate(is_used) if used)
        is_used[:last] = [True] * last
    names = column_names(cells)
    kept = [place for place, used in enumerate(is_used) if used]
    frame = frame_of([names[place] for place in kept], [columns[place] for place in kept])
    return Table(name, frame, rows[: len(frame)], has_header=header is not None, **details)
