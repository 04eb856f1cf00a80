"""Rows of cells, perhaps under a title and a header, as a Table."""

from collections.abc import Iterable
from itertools import chain, dropwhile, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from stclib.data.formats.dialect import SAMPLE_ROWS
from stclib.data.formats.files import ReadOptions, suffix_of
from stclib.data.formats.header import Layout, find_layout
from stclib.data.formats.table import Record, Table, collect, column_names, frame_of

ORANGE_MISSING = ["?", "~", ".", "NA", "nan"]


def read_grid(name: str, records: Iterable[Record], options: ReadOptions) -> Table:
    """For sources whose cells are already in their columns."""
    records = dropwhile(lambda record: record[0] < (options.header_row or 0), records)
    head = list(islice(records, SAMPLE_ROWS))
    layout = find_layout(name, head, options.header_row)
    numbers, columns = collect(name, (r for r in chain(head, records) if r[0] >= layout.first_row))
    return grid_table(name, layout, numbers, columns, options)


def grid_table(
    name: str, layout: Layout, rows: np.ndarray, columns: list[pa.ChunkedArray], options: ReadOptions
) -> Table:
    """Name the columns, dropping those with neither a name nor a value."""
    header = layout.header
    cells = ((header.names if header else []) + [""] * len(columns))[: len(columns)]
    kept = [
        place
        for place, column in enumerate(columns)
        if cells[place].strip() or pc.max(pc.binary_length(column)).as_py()
    ]
    if kept and not header:  # places are all that identify these columns
        kept = list(range(kept[-1] + 1))
    names = column_names(cells)
    frame = frame_of([names[place] for place in kept], [columns[place] for place in kept])
    label = next((names[place] for place in kept if header and place == header.label_place), None)
    is_orange = (header and header.is_orange) or suffix_of(name) == ".tab"
    if options.verbatim and label:
        frame[label] = frame[label].mask(frame[label] == "?", "")
    elif not options.verbatim and is_orange:
        frame = frame.mask(frame.isin(ORANGE_MISSING), "")
    places = {names[place]: place for place in kept}
    rows = rows[: len(frame)]  # none, if no column was kept
    table = Table(name, frame, rows, layout.notes, has_header=bool(header), stated_label=label, column_places=places)
    return table.read_as(header_row=layout.header_row)
