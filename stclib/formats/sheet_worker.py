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
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import python_calamine as calamine

BATCH_ROWS = 200
cell_text = runpy.run_path(str(Path(__file__).with_name("cells.py")))["cell_text"]


def cap_memory(size: int) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a core dump would put the upload on disk
        with contextlib.suppress(ValueError, OSError):  # a lower cap is already in force
            resource.setrlimit(resource.RLIMIT_AS, (size, size))


def rows_of(sheet: calamine.CalamineSheet) -> Iterator[tuple[int, list[str]]]:
    if sheet.start is None or sheet.end is None:
        return
    top, left = sheet.start
    # A cell merged down over several rows shows its value beside each of them.
    merged = {
        (row, first[1])
        for first, last in sheet.merged_cell_ranges or []
        if first[1] == last[1] and first[0] >= top
        for row in range(first[0] + 1, min(last[0], sheet.end[0]) + 1)
    }
    above: list[str] = []
    for index, values in enumerate(sheet.iter_rows()):
        cells = [str(value).upper() if isinstance(value, bool) else cell_text(value) for value in values]
        cells = [""] * (left + sheet.width - len(cells)) + cells
        if merged and above:
            cells = [above[place] if (index, place) in merged else cell for place, cell in enumerate(cells)]
        above = cells
        yield index + 1, cells


def fullest_first(workbook: calamine.CalamineWorkbook, names: list[str]) -> str:
    """The first sheet that is not small beside the others, as a cover sheet or a read-me is."""
    sizes = {
        name: sum(len(cell) for _, cells in rows_of(workbook.get_sheet_by_name(name)) for cell in cells)
        for name in (names if len(names) > 1 else [])
    }
    return next(name for name in names if sizes.get(name, 0) * 4 >= max(sizes.values(), default=0))


def send(message: Any) -> None:
    sys.stdout.write(json.dumps(message) + "\n")


def main(wanted: str, memory: int) -> None:
    cap_memory(memory)
    workbook = calamine.CalamineWorkbook.from_filelike(io.BytesIO(sys.stdin.buffer.read()))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if wanted:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == wanted]
        by_name = [name for name in names if name.strip().casefold() == wanted.strip().casefold()]
        chosen = next(iter(by_name + by_number), None)
    else:
        visible = [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        chosen = fullest_first(workbook, visible or names)
    send({"sheets": names, "sheet": chosen})
    if chosen is not None:
        rows = rows_of(workbook.get_sheet_by_name(chosen))
        while batch := list(islice(rows, BATCH_ROWS)):
            send(batch)


if __name__ == "__main__":
    try:
        main(json.loads(sys.argv[1]), int(sys.argv[2]))
    except BaseException as error:  # a Rust panic is not an Exception
        is_too_large = "limit exceeded" in str(error)
        send({"error": "MemoryError" if is_too_large else type(error).__name__})
        sys.exit(1)
