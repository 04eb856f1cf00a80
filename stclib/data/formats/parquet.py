"""Parquet files, measured before they are expanded."""

import json
from itertools import cycle
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from stclib.data.formats import limits
from stclib.data.formats.cells import cell_text
from stclib.data.formats.files import File, ReadOptions
from stclib.data.formats.label_lists import answer_cell
from stclib.data.formats.limits import UnpackBudget
from stclib.data.formats.table import Table, column_names, frame_of, string_array
from stclib.data.formats.typed_columns import as_text, nested_columns, with_lists_joined
from stclib.threads import slices

BATCH_ROWS = 10_000
# These store each text as a change to the one before, so even a few rows can be very large.
DELTA_ENCODINGS = {"DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"}
DELTA_BATCH_ROWS = 100


def read_parquet(file: File, options: ReadOptions) -> Table:
    metadata = _measured(file, options.budget)
    parquet = pq.ParquetFile(pa.BufferReader(file.data), metadata=metadata)
    stored = parquet.read(use_threads=False)
    stored.validate(full=True)  # a damaged file may hold text that is not UTF-8
    class_names = {} if options.verbatim else _class_names(parquet.schema_arrow)
    columns: list[tuple[str, pa.Array | pa.ChunkedArray]] = []
    for name, column in zip(column_names(stored.column_names), stored.columns, strict=True):
        if name.startswith("__index_level_"):
            continue
        if name in class_names:
            columns.append((name, string_array([_named(code, class_names[name]) for code in column.to_pylist()])))
        elif pa.types.is_nested(column.type) and not options.verbatim:
            columns += nested_columns(name, column.to_pylist())
        else:
            pieces = [as_text(chunk[block]) for chunk in column.chunks for block in slices(len(chunk), BATCH_ROWS)]
            columns.append((name, pa.chunked_array(pieces, pa.large_string())))
    frame = frame_of(column_names([name for name, _ in columns]), [cells for _, cells in columns])
    flat = {
        field.name for field in stored.schema if pa.types.is_string(field.type) or pa.types.is_primitive(field.type)
    }
    frame = with_lists_joined(frame, [name for name in frame if name not in flat])
    return Table(file.name, frame, np.arange(1, len(frame) + 1))


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """By column, the names that Hugging Face's datasets keep for its numbered classes."""
    about = json.loads((schema.metadata or {}).get(b"huggingface", b"{}"))
    found = {}
    for column, feature in (about.get("info", {}).get("features") or {}).items():
        feature = feature[0] if isinstance(feature, list) else feature.get("feature", feature)  # a list of classes
        if isinstance(feature, dict) and feature.get("_type") == "ClassLabel" and feature.get("names"):
            found[column] = feature["names"]
    return found


def _named(code: Any, names: list[str]) -> str:
    """A test set has -1 for each label that is withheld."""
    if isinstance(code, list):
        return answer_cell([name for each in code if (name := _named(each, names))])
    if isinstance(code, int) and code < len(names):
        return names[code] if code >= 0 else ""
    return cell_text(code)


def _measured(file: File, budget: UnpackBudget) -> pq.FileMetaData:
    """Refuses a file that would expand past the limits."""
    metadata = pq.read_metadata(pa.BufferReader(file.data))
    chunks = [
        metadata.row_group(group).column(place)
        for group in range(metadata.num_row_groups)
        for place in range(metadata.num_columns)
    ]
    limits.check_shape(file.name, metadata.num_rows, metadata.num_columns)
    stored = sum(chunk.total_uncompressed_size for chunk in chunks)
    widths = [max(8, metadata.schema.column(place).length) for place in range(metadata.num_columns)]
    stored += sum(chunk.num_values * width for chunk, width in zip(chunks, cycle(widths)))
    budget.spend(file.name, stored)

    # A text stored once may be used by every row: keep it stored once until the total is known.
    delta = {chunk.path_in_schema for chunk in chunks if DELTA_ENCODINGS & set(chunk.encodings)}
    texts = {chunk.path_in_schema for chunk in chunks if chunk.physical_type == "BYTE_ARRAY"} - delta
    parquet = pq.ParquetFile(pa.BufferReader(file.data), metadata=metadata, read_dictionary=sorted(texts))
    batch_rows = DELTA_BATCH_ROWS if delta else BATCH_ROWS
    expanded = rows = 0
    for batch in parquet.iter_batches(batch_rows, use_threads=False):
        rows += batch.num_rows
        limits.check_shape(file.name, rows, batch.num_columns)
        expanded += sum(map(_expanded_size, batch.columns))
        if expanded > stored:
            budget.spend(file.name, expanded - stored)
            stored = expanded
    return metadata


def _expanded_size(column: pa.Array) -> int:
    kind = column.type
    if pa.types.is_dictionary(kind):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    if isinstance(column, pa.ExtensionArray):
        return _expanded_size(column.storage)
    if pa.types.is_struct(kind):
        return sum(map(_expanded_size, column.flatten()))
    if pa.types.is_nested(kind):
        return _expanded_size(column.values)
    return column.nbytes
