"""Delimited text parsed by Arrow, which is several times quicker, where nothing in it needs mending."""

import io
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from stclib.data.formats import limits
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.dialect import Dialect
from stclib.data.formats.untidy import RecordReader
from stclib.data.strings import string_buffers, strings_from

# Arrow refuses a row that spans more than two blocks, so none that it takes is past our own limit.
_BLOCK_BYTES = 2**20


def read_tidy(
    text: EncodedText, reader: RecordReader, first_row: int
) -> tuple[np.ndarray, list[pa.ChunkedArray]] | None:
    """The rows' numbers and the columns, just as `reader` would find them; or None if it has anything to mend."""
    dialect = reader.dialect
    width = reader.shape.width if reader.shape else 0
    is_plain = len(dialect.separator.encode()) == 1 and dialect.separator != " "
    if width < 2 or not is_plain or dialect.padded or dialect.escape:
        return None
    for _ in islice(reader, first_row - 1):
        pass
    if reader.stray_quote_lines:
        return None
    data = _utf8_after(text, reader.lines_done)
    lines = data.count(b"\n") + 1
    is_within_limits = lines <= limits.MAX_DOCUMENTS and lines * width <= limits.MAX_CELLS
    if not is_within_limits or not _is_well_quoted(data, dialect):
        return None
    names = list(map(str, range(width)))
    try:
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES, use_threads=False),
            csv.ParseOptions(delimiter=dialect.separator, quote_char=dialect.quote or False, newlines_in_values=True),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:  # a row of another width, or a very long one
        return None
    if len(table) < lines and not _are_sound_cells(table, data, lines, reader, first_row):
        return None
    del data
    # One chunk a column keeps later look-ups by row fast.
    return np.arange(first_row, first_row + len(table)), table.combine_chunks().columns


def _utf8_after(text: EncodedText, lines: int) -> bytes:
    """The rest of the text, without the line ends at its end."""
    stream, data = text.open(), io.BytesIO()
    for _ in range(lines):
        stream.readline()
    end = 0
    while block := stream.read(_BLOCK_BYTES).encode():
        if content := block.rstrip(b"\n"):
            end = data.tell() + len(content)
        data.write(block)
    data.truncate(end)
    return data.getvalue()


def _is_well_quoted(data: bytes, dialect: Dialect) -> bool:
    """Arrow passes over a stray quote, and can swallow the rows after it. It would also drop a byte order mark."""
    if data.startswith("\ufeff".encode()):
        return False
    if not dialect.quote or dialect.quote.encode() not in data:
        return True
    quote, end = dialect.quote, rf"\x{ord(dialect.separator):02x}\n"
    cell = f"(?:{quote}(?:[^{quote}]|{quote}{quote})*{quote}|[^{quote}{end}][^{end}]*)?"
    whole = strings_from(np.array([0, len(data)]), data).view(pa.large_binary())
    return pc.match_substring_regex(whole, rf"\A{cell}(?:[{end}]{cell})*\z")[0].as_py()


def _are_sound_cells(table: pa.Table, data: bytes, lines: int, reader: RecordReader, first_row: int) -> bool:
    """Whether the extra lines all lie within quoted cells, none of which is really rows between two stray quotes."""
    sizes = np.ones(len(table), int)
    for column in table.columns:
        sizes += np.concatenate([_counts("\n", chunk) for chunk in column.chunks])
    if sizes.sum() != lines:  # Arrow skipped blank lines, which have row numbers too
        return False
    line_bounds = np.concatenate([[0], _places("\n", data) + 1, [len(data)]])
    rows = np.flatnonzero(sizes > 1)
    their_lines = strings_from(line_bounds, data).filter(np.repeat(sizes > 1, sizes))
    is_wide = _counts(reader.dialect.separator, their_lines) >= table.num_columns - 1
    # A closer look is slow, and needless unless two of a row's lines have separators enough to be rows.
    doubtful = np.flatnonzero(np.bincount(np.repeat(rows, sizes[rows]), is_wide) > 1)
    reader.has_multiline_cells |= len(doubtful) < len(rows)
    bounds = line_bounds[np.concatenate([[0], np.cumsum(sizes)])]
    return not any(
        reader.holds_whole_rows(io.StringIO(data[bounds[row] : bounds[row + 1]].decode()).readlines(), first_row + row)
        for row in doubtful.tolist()
    )


def _places(sign: str, data: bytes | memoryview) -> np.ndarray:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(sign))


def _counts(sign: str, strings: pa.Array) -> np.ndarray:
    """How often an ASCII sign occurs in each. Arrow's own count is several times slower."""
    offsets, data = string_buffers(strings)
    return np.diff(np.searchsorted(_places(sign, data), offsets))
