"""Tables as files in which users' text stays text."""

import re
import string
from collections.abc import Callable

import pandas as pd

_FORMULA_START = r"[\s\x00]*[=+\-@＝＋－＠]|[\t\r]"
_PLAIN_NUMBER = r"[+-]?\d+(?:[.,]\d+)?%?"
_MARKDOWN = str.maketrans({mark: f"\\{mark}" for mark in string.punctuation if mark not in ".,%+-'\"/;?"})
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}"}
)


def spreadsheet_csv(table: pd.DataFrame) -> bytes:
    """A cell that a spreadsheet would run gets a leading apostrophe. The BOM tells Excel that it is UTF-8."""
    safe = table.apply(lambda column: column if pd.api.types.is_numeric_dtype(column) else _defused(column))
    header = _defused(pd.Series(table.columns)).tolist()
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def _defused(cells: pd.Series) -> pd.Series:
    text = cells.astype("str")
    risky = text.str.match(f"(?:{_FORMULA_START})") & ~text.str.fullmatch(_PLAIN_NUMBER)
    return text.mask(risky, "'" + text)


def markdown(table: pd.DataFrame) -> str:
    header, *rows = _cells(table, lambda text: text.translate(_MARKDOWN))
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def latex(table: pd.DataFrame) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in _cells(table, lambda text: text.translate(_LATEX)))
    layout = "l" + "r" * (len(table.columns) - 1)
    return "\n".join(
        [rf"\begin{{tabular}}{{{layout}}}", r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", ""]
    )


def _cells(table: pd.DataFrame, escape: Callable[[str], str]) -> list[list[str]]:
    return [[escape(re.sub(r"\s+", " ", str(cell))) for cell in row] for row in [table.columns, *table.to_numpy()]]
