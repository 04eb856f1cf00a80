"""Tables as files in which users' text stays text."""

import datetime
import io
import re
import string
from collections.abc import Collection, Mapping
from typing import Any

import pandas as pd

from stclib.data.formats.formula_guard import guarded, marked_header, needs_guard
from stclib.errors import StclibError
from stclib.wording import counted

XLSX_MIME = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767
_COLUMN_PIXELS = 420
_TIME_FORMATS = {
    datetime.date: "yyyy-mm-dd",
    datetime.datetime: "yyyy-mm-dd hh:mm:ss",
    datetime.time: "hh:mm:ss",
    datetime.timedelta: "[h]:mm:ss",
}
_MARKDOWN = str.maketrans({mark: f"\\{mark}" for mark in string.punctuation if mark not in ".,%+-'\"/;?"})


def spreadsheet_csv(table: pd.DataFrame) -> bytes:
    """A cell that a spreadsheet would run gets a leading apostrophe. The BOM tells Excel that it is UTF-8."""
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else guarded(column))
    names = guarded(pd.Series(table.columns)).tolist()
    if guarded_cells(table):
        text = f"{marked_header(names)}\r\n" + safe.to_csv(index=False, header=False, lineterminator="\r\n")
    else:
        text = safe.to_csv(index=False, header=names, lineterminator="\r\n")
    return text.encode("utf-8-sig")


def guarded_cells(table: pd.DataFrame) -> int:
    """How many cells `spreadsheet_csv` changes."""
    columns = [pd.Series(table.columns), *(cells for _, cells in table.items())]
    return sum(int(needs_guard(cells.astype("str")).sum()) for cells in columns if cells.dtype.kind not in "biuf")


def guard_note(table: pd.DataFrame) -> str:
    """What to say beside the table's CSV download, or "" if the file holds every cell as it is."""
    count = guarded_cells(table)
    if not count:
        return ""
    return (
        f"The CSV puts an apostrophe before {counted(count, 'cell')} that a spreadsheet would run as a formula. "
        "The Excel file changes nothing."
    )


def _check_fits_a_sheet(table: pd.DataFrame) -> None:
    if len(table) >= _SHEET_ROWS or table.shape[1] > _SHEET_COLUMNS:
        raise StclibError(f"An Excel sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns. Use CSV.")
    texts = (cells.astype("str") for _, cells in table.items() if cells.dtype.kind not in "biuf")
    if any((cells.str.len() > _CELL_CHARACTERS).any() for cells in texts):
        raise StclibError(f"An Excel cell holds {_CELL_CHARACTERS:,} characters, and a text here is longer. Use CSV.")


def xlsx(tables: pd.DataFrame | Mapping[str, pd.DataFrame]) -> bytes:
    """A sheet for each table. Text is stored as text, so it needs no guard."""
    import xlsxwriter

    sheets = {"Sheet1": tables} if isinstance(tables, pd.DataFrame) else tables
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True, "nan_inf_to_errors": True}) as book:
        bold = book.add_format({"bold": True})
        time_formats = {kind: book.add_format({"num_format": code}) for kind, code in _TIME_FORMATS.items()}
        for name, table in sheets.items():
            _check_fits_a_sheet(table)
            sheet = book.add_worksheet(name)
            sheet.freeze_panes(1, 0)
            for column, (title, cells) in enumerate(table.items()):
                _write_text(sheet, 0, column, str(title), bold)
                for row, cell in enumerate(cells.astype(object).where(cells.notna(), "").tolist(), 1):
                    if isinstance(cell, int | float):
                        sheet.write(row, column, cell)
                    elif type(cell) in time_formats:
                        sheet.write_datetime(row, column, cell, time_formats[type(cell)])
                    elif text := str(cell):
                        _write_text(sheet, row, column, text)
            sheet.autofit(_COLUMN_PIXELS)
    return file.getvalue()


def _write_text(sheet: Any, row: int, column: int, text: str, *style: Any) -> None:
    if text.startswith("<r>") and text.endswith("</r>"):  # XlsxWriter would copy it into the file as markup
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], *style)
    else:
        sheet.write_string(row, column, text, *style)


def markdown(table: pd.DataFrame, bold: Collection[tuple[int, int]] = ()) -> str:
    """`bold` holds rows and columns."""
    header = list(map(_markdown_cell, table.columns))
    rows = [list(map(_markdown_cell, cells)) for cells in table.to_numpy(object)]
    for row, column in bold:
        rows[row][column] = f"**{rows[row][column]}**"
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def markdown_text(text: str) -> str:
    """Prose stays readable: only what could begin markup is escaped."""
    return re.sub(r"[\\`*\[\]<>&$~#|{]|:(?=\S)|(?<![^\W_])_", r"\\\g<0>", _one_line(text))


def _markdown_cell(value: object) -> str:
    return _one_line(str(value)).translate(_MARKDOWN)


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
