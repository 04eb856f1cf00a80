"""A small table with its working beneath, as escaped HTML. A grid would push the working off the screen."""

from collections.abc import Sequence
from html import escape

import pandas as pd

from stclib.views.chart import ACCENT, NEUTRAL

_CELL = f"padding:2px 8px;text-align:left;border-bottom:1px solid {NEUTRAL}44"
_WORKING = f"margin-top:0.7rem;padding:0.4rem 0.7rem;border-radius:0.35rem;background:{ACCENT}1c;overflow-wrap:anywhere"


def on_paper(table: pd.DataFrame, chosen: str, working: Sequence[str]) -> str:
    """The row that starts with `chosen` is tinted, as the working is."""
    head = "".join(f'<th scope="col" style="{_CELL}">{escape(title)}</th>' for title in table.columns)
    rows = "".join(
        f'<tr style="background:{f"{ACCENT}1c" if row[0] == chosen else "none"}">{"".join(map(_cell, row))}</tr>'
        for row in table.itertuples(index=False)
    )
    lines = "".join(f"<div>{escape(line)}</div>" for line in working)
    return (
        '<div class="paper" style="font-size:0.92rem;font-variant-numeric:tabular-nums">'
        '<div style="max-height:22rem;overflow:auto" tabindex="0">'
        f'<table style="width:100%;border-collapse:collapse"><tr>{head}</tr>{rows}</table></div>'
        f'<div class="working" style="{_WORKING}">{lines}</div></div>'
    )


def _cell(value: object) -> str:
    shown = f"{abs(value):.4f}" if isinstance(value, float) else str(value)  # rounding can leave a U of -0
    return f'<td style="{_CELL}">{escape(shown)}</td>'
