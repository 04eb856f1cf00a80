"""A result as a paper needs it: tables, a figure and a methods paragraph, in any of several files."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from stclib.views import exports
from stclib.views.chart import Chart
from stclib.views.latex import Table, latex

MIMES = {
    ".tex": "application/x-tex",
    ".md": "text/markdown",
    ".csv": "text/csv",
    ".xlsx": exports.XLSX_MIME,
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".txt": "text/plain",
}


@dataclass(frozen=True, eq=False)
class WriteUp:
    tables: Sequence[Table]  # a CSV holds the first
    figure: Chart
    paragraphs: Sequence[str]  # the methods, then notes and references

    @property
    def text(self) -> str:
        return "\n\n".join(self.paragraphs) + "\n"

    @property
    def _sheets(self) -> dict[str, pd.DataFrame]:
        return {table.name: table.shown if table.numbers is None else table.numbers for table in self.tables}

    def remark(self, suffix: str) -> str:
        """What the user should know of that file, or ""."""
        if suffix == ".tex":
            return f"Compile it with {self.file(suffix).decode().splitlines()[0].split()[-1]}."
        return exports.guard_note(self._sheets[self.tables[0].name]) if suffix == ".csv" else ""

    def file(self, suffix: str) -> bytes:
        match suffix:
            case ".tex":
                return latex(self.tables, self.paragraphs).encode()
            case ".md":
                return self._markdown().encode()
            case ".csv":
                return exports.spreadsheet_csv(self._sheets[self.tables[0].name])
            case ".xlsx":
                return exports.xlsx(self._sheets | {"Methods": pd.DataFrame({"Methods": self.paragraphs})})
            case ".pdf":
                return self.figure.pdf()
            case ".svg":
                return self.figure.svg().encode()
        return self.text.encode()

    def _markdown(self) -> str:
        parts = [
            f"## {table.name}\n\n{exports.markdown_text(table.caption)}\n\n{exports.markdown(table.shown, table.bold)}"
            for table in self.tables
        ]
        return "\n".join([*parts, "## Methods\n", *(exports.markdown_text(each) + "\n" for each in self.paragraphs)])
