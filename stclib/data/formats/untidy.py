"""Delimited text read row by row, mending stray quotes and rows with too many or too few cells."""

import csv
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from stclib.data.formats import limits
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.dialect import Dialect
from stclib.data.formats.header import filled
from stclib.data.formats.limits import MAX_ROW_CHARACTERS
from stclib.data.formats.table import Record
from stclib.errors import StclibError
from stclib.wording import SHOWN, counted, listed, row_list


@dataclass(frozen=True)
class RowShape:
    width: int
    text_place: int  # the column with the longest cells
    usual: tuple[frozenset[str], ...]  # per column, the short values that repeat, such as labels
    is_numbered: bool = False  # the first column holds IDs

    @classmethod
    def of(cls, rows: list[list[str]], header: list[str] | None) -> "RowShape":
        width = _table_width(rows, header)
        whole = [row[:width] for row in rows if len(row) >= width and not any(row[width:])]
        columns = list(zip(*(whole or [row[:width] for row in rows if len(row) > width]), strict=True))
        if not columns:
            return cls(width, width - 1, (frozenset(),) * width)
        sizes = [sum(map(len, column)) for column in columns]
        usual = tuple(
            frozenset(cell for cell in column if 0 < len(cell) <= 40)
            if len(set(column)) <= max(2, 0.8 * len(column))
            else frozenset()
            for column in columns
        )
        return cls(width, sizes.index(max(sizes)), usual, _start_with_ids(rows))

    def familiar_places(self, cells: list[str]) -> set[int]:
        return {place for place, cell in enumerate(cells[: self.width]) if cell in self.usual[place]}

    def are_rows(self, lines: list[list[str]], separator: str) -> bool:
        """A sound cell leaves a label or an ID on its first or last line only; rows each have one."""
        rows = [self.narrowed(cells, separator) for cells in lines if len(cells) >= self.width]
        if len(rows) < 2:
            return False
        if self.is_numbered and _start_with_ids(rows):
            return True
        for place, usual in enumerate(self.usual):
            # In a sorted file the first rows show only the first class, so repeats count as well.
            counts = Counter(row[place] for row in rows if 0 < len(row[place]) <= 40)
            # Two in a row are enough only for the first line's own label, which stands before the quote.
            opening = rows[0][place] if place < self.text_place else None
            known = sum(n for cell, n in counts.items() if cell in usual or n >= (2 if cell == opening else 3))
            if usual and place != self.text_place and known > 0.75 * len(rows):
                return True
        return False

    def narrowed(self, cells: list[str], separator: str) -> list[str]:
        """Put a row's surplus cells back into its text, leaving the other cells in their columns."""
        start = self.text_place
        end = start + len(cells) - self.width + 1
        split_text = [*cells[:start], separator.join(cells[start:end]), *cells[end:]]
        trailing = cells[: self.width]
        trailing[start] = separator.join([cells[start], *cells[self.width :]])
        return max(split_text, trailing, key=lambda row: len(self.familiar_places(row)))


def _start_with_ids(rows: list[list[str]]) -> bool:
    return all(row[0][-1:].isdigit() and " " not in row[0] for row in rows)


def _table_width(rows: list[list[str]], header: list[str] | None) -> int:
    """The number of columns, not counting separators that only some rows have."""
    if header is not None:
        named = max(place for place, name in enumerate(header, 1) if name.strip())
        in_use = sum(any(row[named : len(header)]) for row in rows)
        return len(header) if in_use * 2 > len(rows) else named
    widths = Counter(map(len, rows))
    # Unquoted separators in the text make rows wider, never narrower.
    common = [width for width, count in widths.items() if width > 1 and count * 10 >= len(rows)]
    if not common:
        return max(widths, key=widths.__getitem__, default=1)
    most = max(common, key=widths.__getitem__)
    return most if widths[most] >= 0.8 * len(rows) else min(common)


csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))


class RecordReader:
    """Without a `shape` to check against, it reads any line that it cannot parse as a row of its own."""

    def __init__(self, text: EncodedText, dialect: Dialect, shape: RowShape | None = None) -> None:
        self.name = text.name
        self.dialect = dialect
        self.shape = shape
        self.stray_quote_lines: list[int] = []
        self.suspect_rows: list[int] = []  # of several lines, most of which look like rows
        self.unchecked_rows: list[int] = []  # of several lines, in a table with no labels to tell by
        self.has_multiline_cells = False
        self.lines_done = 0
        self._lines = text.lines()
        self._held: list[str] = []  # the lines of the row being read

    def __iter__(self) -> Iterator[Record]:
        number = 0
        held = self._held
        unread = None
        while True:
            try:
                for cells in self.dialect.reader(self._feed(unread)):
                    if len(held) > 1 and self.holds_whole_rows(held, number + 1):
                        break
                    number += 1
                    self.lines_done += len(held)
                    held.clear()
                    yield number, cells
                else:
                    return
            except csv.Error:
                pass
            self.stray_quote_lines.append(self.lines_done + 1)
            # The line at which the parser gave up may well start a sound row.
            unread = held.pop() if len(held) > 1 else None
            for line in held:
                number += 1
                yield number, self._alone(line, self.lines_done + 1)
            self.lines_done += len(held)
            held.clear()

    def _feed(self, unread: str | None) -> Iterator[str]:
        """The lines for the parser, from `unread` on. Each is held until its row is complete."""
        held = self._held
        size = 0
        if unread is not None:
            held.append(unread)
            yield unread
        for line in self._lines:
            size = size + len(line) if held else 0
            held.append(line)
            if size > MAX_ROW_CHARACTERS:
                raise csv.Error
            yield line

    def _split(self, line: str) -> list[str]:
        cells = next(replace(self.dialect, quote=None, escape=None).reader([line]), [])
        quote = self.dialect.quote
        bare = [cell.strip() for cell in cells]
        return [
            text[1:-1] if len(text) > 1 and text[0] == text[-1] == quote else cell
            for cell, text in zip(cells, bare, strict=True)
        ]

    def holds_whole_rows(self, held: list[str], number: int) -> bool:
        """Whether a quoted cell of several lines is really the rows between two stray quotes."""
        shape = self.shape
        separator = self.dialect.separator
        lines = [line for line in held if line.strip()]
        if shape is None or len(lines) < 2:
            return False
        wide_enough = [line for line in lines if line.count(separator) >= shape.width - 1]
        # Doubled quotes show that whoever wrote the cell knew how to quote it.
        is_escaped = any(str(self.dialect.quote) * 2 in line for line in lines)
        if is_escaped or len(wide_enough) < 0.8 * len(lines):
            self.has_multiline_cells = True
            return False
        are_rows = shape.width > 1 and shape.are_rows([self._split(line) for line in wide_enough], separator)
        if are_rows and len(wide_enough) == len(lines):
            return True
        if are_rows:
            self.suspect_rows.append(number)
        elif shape.width == 1 or not any(shape.usual):
            self.unchecked_rows.append(number)
        return False

    def _alone(self, line: str, quote_line: int) -> list[str]:
        """A line near a stray quote as a row of its own, with or without heeding its quotes."""
        shape, separator = self.shape, self.dialect.separator
        cells = self._split(line)
        if shape is None or len(cells) == shape.width or not line.strip():
            return cells
        lenient = next(self.dialect.reader([line.rstrip("\n")], strict=False))
        readings = [lenient] if len(lenient) == shape.width else []
        if len(cells) > shape.width:
            readings.append(cells)
        if readings:
            return max(readings, key=lambda row: len(shape.familiar_places(shape.narrowed(row, separator))))
        if sum(map(len, self._held)) > MAX_ROW_CHARACTERS:
            raise limits.text_too_long(self.name, f"or a quote that never closes, from line {quote_line}")
        raise StclibError(
            f"{self.name} has an unbalanced quote in the row that starts on line {quote_line}, so it is "
            "not clear where that row ends. Close or remove the quote; inside a quoted cell, "
            'write it twice ("").'
        )

    def notes(self) -> Iterator[str]:
        if lines := self.stray_quote_lines:
            where = listed([f"line {line}" for line in lines[:SHOWN]], len(lines))
            yield f"A stray quote on {where} was read as part of the text, not as the start of a quoted cell."
        if doubtful := self.suspect_rows + ([] if self.has_multiline_cells else self.unchecked_rows):
            yield f"Quotes join several lines into one text in {row_list(sorted(doubtful))}."


@dataclass
class RowFitter:
    """Gives every row the table's width, and remembers the rows that had another."""

    name: str
    shape: RowShape
    dialect: Dialect
    first_row: int
    wide: list[int] = field(default_factory=list)
    narrow: list[int] = field(default_factory=list)

    def fit(self, records: Iterable[Record]) -> Iterator[Record]:
        width = self.shape.width
        last = self.first_row - 1
        for number, cells in records:
            if number < self.first_row:
                continue
            if number > last + 1:  # so that blank lines cannot go on for ever
                limits.check_shape(self.name, number - last, 1)
            if len(cells) != width:
                if not cells or (len(cells) == 1 and cells[0].isspace()):
                    continue
                cells = self._resized(number, cells)
            if width == 1 and number > last + 1:  # here a blank line between two texts is an empty cell
                yield from ((blank, [""]) for blank in range(last + 1, number))
            last = number
            yield number, cells

    def _resized(self, number: int, cells: list[str]) -> list[str]:
        width = self.shape.width
        if len(cells) < width:
            if filled(cells):
                self.narrow.append(number)
            return cells + [""] * (width - len(cells))
        used = max((place for place, cell in enumerate(cells, 1) if cell.strip()), default=0)
        if used <= width:
            return cells[:width]
        self.wide.append(number)
        padding = " " if self.dialect.padded else ""
        return self.shape.narrowed(cells[:used], self.dialect.separator + padding)

    def notes(self) -> Iterator[str]:
        columns = counted(self.shape.width, "column")
        if self.wide:
            yield (
                f"{counted(len(self.wide), 'row')} had more cells than the table's {columns} "
                f"({row_list(self.wide)}). The surplus was joined to the text in column "
                f"{self.shape.text_place + 1}; if that is wrong, put quotes around cells that "
                "hold the separator."
            )
        if self.narrow:
            yield (
                f"{counted(len(self.narrow), 'row')} had fewer cells than the table's {columns} "
                f"({row_list(self.narrow)}). The last cells were taken to be empty."
            )
