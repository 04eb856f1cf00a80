"""A script that reads one sheet of the workbook on standard input and writes JSON lines.

calamine lays a sheet out in full, so one far-away cell can ask for hundreds of gigabytes, and a failed
allocation aborts the process. In a process of its own, with a memory cap, that costs nothing.

The first line describes the sheets. Each later one is a batch of rows. Starting is quick because the
package, and with it pandas, is never imported.
"""

import contextlib
import io
import json
import runpy
import sys
import zipfile
from collections.abc import Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

import python_calamine as calamine

BATCH_ROWS = 200
ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
Range = tuple[tuple[int, int], tuple[int, int]]
_CELLS = runpy.run_path(str(Path(__file__).with_name("cells.py")))
cell_text, cell_kind = _CELLS["cell_text"], _CELLS["cell_kind"]


def cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put the upload on disk
        with contextlib.suppress(ValueError, OSError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


class Workbook:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))

    def rows(self, name: str) -> Iterator[tuple[int, list[str], str]]:
        """Each row's number, its cells as text, and a letter for each cell's kind."""
        sheet, ranges = self.sheet_and_merges(name)
        if sheet.start is None or sheet.end is None:
            return
        top, left = sheet.start
        # A cell merged down over several rows shows its value beside each of them.
        merged = {
            (row, first[1])
            for first, last in ranges
            if first[1] == last[1] and first[0] >= top
            for row in range(first[0] + 1, min(last[0], sheet.end[0]) + 1)
        }
        above: list[Any] = []
        for index, values in enumerate(self.values(sheet)):
            values = [""] * (left + sheet.width - len(values)) + values
            if merged and above:
                values = [above[place] if (index, place) in merged else value for place, value in enumerate(values)]
            above = values
            cells = [str(value).upper() if isinstance(value, bool) else cell_text(value) for value in values]
            yield index + 1, cells, "".join(map(cell_kind, values))

    def sheet_and_merges(self, name: str) -> tuple[calamine.CalamineSheet, list[Range]]:
        try:
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            return self.book.get_sheet_by_name(name, load_merged_cells=False), self.ods_merges.get(name, [])
        return sheet, sheet.merged_cell_ranges

    def values(self, sheet: calamine.CalamineSheet) -> Iterator[list[Any]]:
        rows, plain = sheet.iter_rows(), None
        for index in range(sheet.total_height + 1):
            try:
                yield next(rows, [])
            except OverflowError:  # a duration too long for Python, which without its format is only a number
                if plain is None:
                    unformatted = self.without_formats().get_sheet_by_name(sheet.name, load_merged_cells=False)
                    plain = unformatted.to_python(skip_empty_area=False)
                yield plain[index]

    def without_formats(self) -> calamine.CalamineWorkbook:
        if not self.data.startswith(b"PK"):
            raise OverflowError
        copy = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(self.data)) as source, zipfile.ZipFile(copy, "w") as target:
            for name in source.namelist():
                if not name.startswith("xl/styles."):
                    target.writestr(name, source.read(name))
        copy.seek(0)
        return calamine.CalamineWorkbook.from_filelike(copy)

    @cached_property
    def ods_merges(self) -> dict[str, list[Range]]:
        """calamine reports none for ods."""
        merges: dict[str, list[Range]] = {}
        archive = zipfile.ZipFile(io.BytesIO(self.data))
        if "content.xml" not in archive.namelist() or b"number-rows-spanned" not in archive.read("content.xml"):
            return merges
        row = 0
        ranges: list[Range] = []
        for _, element in iterparse(archive.open("content.xml")):
            if element.tag == f"{ODS}table-row":
                column = 0
                for cell in element:
                    down, across = (int(cell.get(f"{ODS}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                    if down > 1:
                        ranges.append(((row, column), (row + down - 1, column + across - 1)))
                    column += int(cell.get(f"{ODS}number-columns-repeated", 1))
                row += int(element.get(f"{ODS}number-rows-repeated", 1))
                element.clear()
            elif element.tag == f"{ODS}table":
                merges[element.get(f"{ODS}name", "")] = ranges
                row, ranges = 0, []
        return merges

    def fullest_first(self, names: list[str]) -> str:
        """The first sheet that is not small beside the others, as a cover sheet or a read-me is."""
        if len(names) == 1:
            return names[0]
        sizes = {name: sum(len(cell) for _, cells, _ in self.rows(name) for cell in cells) for name in names}
        return next(name for name in names if sizes[name] * 4 >= max(sizes.values()))


def send(message: Any) -> None:
    sys.stdout.write(json.dumps(message) + "\n")


def main(wanted: str, memory: int) -> None:
    cap_memory(memory)
    workbook = Workbook(sys.stdin.buffer.read())
    sheets = [sheet for sheet in workbook.book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == wanted]
        by_name = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        chosen = next(iter(by_name + by_number), None)
    else:
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        chosen = workbook.fullest_first(visible or names)
    send({"sheets": names, "sheet": chosen})
    if chosen is not None:
        rows = workbook.rows(chosen)
        while batch := list(islice(rows, BATCH_ROWS)):
            send(batch)


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), int(sys.argv[2]))
    except BaseException as error:  # a Rust panic is not an Exception
        is_too_large = "limit exceeded" in str(error)
        send({"error": "MemoryError" if is_too_large else type(error).__name__})
        sys.exit(1)
