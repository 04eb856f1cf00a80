"""Comma-, semicolon-, tab- and bar-separated text, and plain lists of texts."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile

from stclib.data.formats import limits
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.dialect import NO_SEPARATOR, SAMPLE_ROWS, guess_dialect, separator_notes
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.formula_guard import without_guards
from stclib.data.formats.grid import grid_table, read_grid
from stclib.data.formats.header import filled, find_layout
from stclib.data.formats.table import Record, Table, collect
from stclib.data.formats.tagged import refuse_tagged_records
from stclib.data.formats.tidy import read_tidy
from stclib.data.formats.untidy import RecordReader, RowFitter, RowShape
from stclib.errors import StclibError
from stclib.wording import quoted

SAMPLE_CHARACTERS = 2**19
EXCEL_HINT = re.compile(r'"?sep=([^\w\s"\\\']|\t)"?\n')
WEB_OF_SCIENCE_HEADER = re.compile(r"(?=.*\tTI\t)PT(?:\t[A-Z][A-Z0-9]){5,}\t?\n(?!\")")
CODE_FENCE = re.compile(r"```\w*")


def read_delimited(text: EncodedText, options: ReadOptions) -> Table:
    sample = text.start(SAMPLE_CHARACTERS)
    hint = EXCEL_HINT.match(sample)
    separator = hint[1] if hint and options.separator is None else options.separator
    top = options.header_row or 1
    dialect = guess_dialect(sample.split("\n", top - 1)[-1], text.suffix, separator)
    if hint:  # it is no row of the table
        top = max(top, 2)
    is_fenced = sample.startswith("```")

    def content(reader: RecordReader) -> Iterator[Record]:
        records = dropwhile(lambda record: record[0] < top, reader)
        return (r for r in records if not CODE_FENCE.fullmatch("".join(r[1]))) if is_fenced else records

    head = _head(text.name, content(RecordReader(text, dialect)))
    if options.separator and head and all(len(cells) < 2 for _, cells in head):
        raise StclibError(
            f"The separator {quoted(options.separator)} splits no row of {text.name}, which starts "
            f"{quoted(head[0][1][0])}. Choose another, or let it be guessed."
        )
    if options.separator is None and not options.verbatim:
        refuse_tagged_records(text.name, head)
    is_one_column = dialect.separator == NO_SEPARATOR
    is_plain_list = is_one_column and dialect.quote is None and options.header_row is None
    layout = find_layout(text.name, head, 0 if is_plain_list else options.header_row)
    rows = [cells for number, cells in head if number >= layout.first_row and filled(cells)]
    header = layout.header
    if header and _lacks_index_name(header.names, rows):
        header = replace(header, names=["", *header.names])
    shape = RowShape.of(rows, header.names if header else None)
    reader = RecordReader(text, dialect, shape)
    fitter = RowFitter(text.name, shape, dialect, layout.first_row)
    parsed = None if is_fenced else read_tidy(text, reader, max(layout.first_row, top))
    if parsed is None:
        reader = RecordReader(text, dialect, shape)
        parsed = collect(text.name, fitter.fit(content(reader)))
    notes = (*layout.notes, *reader.notes(), *fitter.notes())
    if is_one_column and separator is None:
        notes += tuple(separator_notes([cells[0] for cells in rows]))
    table = grid_table(text.name, replace(layout, header=header, notes=notes), *parsed, options)
    if not options.verbatim:
        table = without_guards(table, sample, text.encoding)
    return table.read_as(separator="" if is_one_column else dialect.separator)


def is_web_of_science(start: str, suffix: str) -> object:
    return WEB_OF_SCIENCE_HEADER.match(start)


def read_web_of_science(text: EncodedText, options: ReadOptions) -> Table:
    """Its table has tags as the header and no quoting. As in any library, no field is guessed to be the label."""
    rows = (line.rstrip("\n").split("\t") for line in text.lines())
    return replace(read_grid(text.name, enumerate(rows, 1), replace(options, header_row=1)), stated_label="")


def _head(name: str, records: Iterable[Record]) -> list[Record]:
    head = []
    for number, cells in records:
        limits.check_shape(name, number - SAMPLE_ROWS, len(cells))
        if filled(cells):
            head.append((number, cells))
            if len(head) == SAMPLE_ROWS:
                break
    return head


def _lacks_index_name(names: list[str], rows: list[list[str]]) -> bool:
    """R writes row numbers without a place for them in the header."""
    is_numbered = all(len(row) == len(names) + 1 and row[0].isdigit() for row in rows)
    return is_numbered and len(rows) > 2 and len({row[0] for row in rows}) == len(rows)
