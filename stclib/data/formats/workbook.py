"""xlsx, xls and ods workbooks, read by `sheet_worker.py` in a process of its own."""

import contextlib
import json
import subprocess
import sys
from collections.abc import Generator, Iterator
from dataclasses import replace
from itertools import chain, dropwhile
from pathlib import Path
from typing import Any

from stclib.data.formats import limits
from stclib.data.formats.files import File, ReadOptions
from stclib.data.formats.grid import read_grid
from stclib.data.formats.names import split_part_in
from stclib.data.formats.table import Record, Table
from stclib.errors import StclibError
from stclib.wording import quoted

WORKER = Path(__file__).with_name("sheet_worker.py")
# The worker's memory: room for Python, and for what a workbook of that size can honestly hold.
BASE_MEMORY = 384 * 2**20
MEMORY_PER_BYTE = 10


def read_workbook(file: File, unpacked_size: int, options: ReadOptions) -> list[Table]:
    """One sheet; or, under their own names, the sheets that are named like `train` and `test`."""
    wanted = "" if options.sheet is None else str(options.sheet)
    memory = min(BASE_MEMORY + MEMORY_PER_BYTE * unpacked_size, 2 * limits.MAX_UNPACKED_BYTES)
    with contextlib.closing(_messages(file, wanted, memory)) as messages:
        about = next(messages)
        sheets, sheet = tuple(about["sheets"]), about["sheet"]
        if sheet is None:
            raise StclibError(f"{file.name} has no sheet {quoted(wanted)}. Choose one of {quoted(*sheets)}.")
        parts = {name: part for name in sheets if (part := split_part_in(name))}
        if not wanted and {"train", "test"} <= set(parts.values()):
            messages.close()
            read = {name: read_workbook(file, unpacked_size, replace(options, sheet=name))[0] for name in parts}
            return [replace(table, name=name).read_as(sheet=None) for name, table in read.items()]
        kinds: dict[int, str] = {}
        table = read_grid(file.name, _records(messages, kinds), options)
    others = [name for name in sheets if name != sheet]
    if others and not len(table):
        raise StclibError(f"Sheet {quoted(sheet)} of {file.name} has no rows. Choose one of {quoted(*others)}.")
    notes = table.notes
    if others and not wanted:
        notes = (f"Sheet {quoted(sheet)} was read; the workbook also has {quoted(*others)}.", *notes)
    return [replace(table, notes=notes, cell_kinds=kinds).read_as(format="workbook", sheets=sheets, sheet=sheet)]


def _records(batches: Iterator[Any], kinds: dict[int, str]) -> Iterator[Record]:
    """The rows from the first that holds something. `kinds` gains those that hold more than text."""
    for number, cells, letters in dropwhile(lambda row: not any(row[1]), chain.from_iterable(batches)):
        if letters.strip():
            kinds[number] = sys.intern(letters)
        yield number, cells


def _messages(file: File, sheet: str, memory: int) -> Generator[Any, None, None]:
    command = [sys.executable, "-P", str(WORKER), json.dumps(sheet), str(memory)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as worker:
        assert worker.stdin and worker.stdout
        try:
            # If the worker stops early, its exit status says so below.
            with contextlib.suppress(OSError), worker.stdin:
                worker.stdin.write(file.data)
            for line in worker.stdout:
                message = json.loads(line) if line.endswith(b"\n") else {"error": "MemoryError"}
                if isinstance(message, dict) and "error" in message:
                    raise _failure(file.name, message["error"])
                yield message
            if worker.wait():  # a failed allocation aborts it without a word
                raise _failure(file.name, "MemoryError")
        finally:
            worker.kill()


def _failure(name: str, error: str) -> StclibError:
    if error == "PasswordError":
        return StclibError(f"{name} is protected by a password. Save a copy without one.")
    if error == "OverflowError":
        return StclibError(
            f"{name} has a duration of millions of years in a cell. Correct it, or save the file as xlsx."
        )
    if error == "MemoryError":
        return StclibError(
            f"{name} unpacks to more memory than the limit for a workbook of its size. This happens when a "
            "stray cell lies far from the table, or the file is damaged. Copy the table to a new "
            "workbook, or save it as CSV."
        )
    return StclibError(
        f"{name} cannot be read as a workbook: it is damaged, or another kind of document. "
        "Open it in a spreadsheet program and save it again, as xlsx or CSV."
    )
