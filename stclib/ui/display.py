"""Draw charts and tables, each with its downloads."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from stclib.views import exports
from stclib.views.chart import PICK, Chart

SHOWN_ROWS = 5_000
_SHOWN_CHARACTERS = 400
_ROW_PIXELS = 33
_PERCENTAGE = r"(?:[1-9][0-9]{0,2}|0)\.[0-9]%|–"


def chart(
    view: Chart, *, key: str | None = None, on_click: Callable[[dict[str, Any]], object] | None = None
) -> dict[str, Any] | None:
    """With `key` the chart is clickable, and this returns the fields of the picked mark."""
    width: Literal["content", "stretch"] = "content" if view.width else "stretch"
    picked = None
    with st.container(gap=None):
        if key is None:
            st.vega_lite_chart(view.data, view.sized_spec(), width=width)
        else:

            def clicked() -> None:
                if on_click and (mark := _picked(st.session_state[key])):
                    on_click(mark)

            picked = _picked(st.vega_lite_chart(view.data, view.sized_spec(), width=width, key=key, on_select=clicked))
        with st.container(horizontal=True, horizontal_alignment="right"):
            download("SVG", view.svg, f"{view.name}.svg", "image/svg+xml", small=True)
            download("PNG", view.png, f"{view.name}.png", "image/png", small=True)
    return picked


def _picked(event: Any) -> dict[str, Any] | None:
    marks = event["selection"].get(PICK)
    return marks[0] if marks else None


def table(
    frame: pd.DataFrame,
    name: str,
    *,
    rows: int = 10,
    for_papers: bool = False,
    key: str | None = None,
    first: Sequence[str] = (),
) -> Any:
    """With `key` a row can be picked, and this returns its index label, by default the first's."""
    shown = clipped(frame.head(SHOWN_ROWS))
    number = partial(st.column_config.NumberColumn, alignment="left")  # as the grid aligns its headings
    figures = {title: number() for title in shown.select_dtypes("integer")}
    figures |= {title: number(format="%.4f") for title in shown.select_dtypes("float")}
    for title in shown.columns[1:].intersection(shown.select_dtypes("str").columns):
        if len(shown) and shown[title].str.fullmatch(_PERCENTAGE).all():  # as text, 100% would sort below 20%
            shown[title] = pd.to_numeric(shown[title].str.rstrip("%"), errors="coerce")
            figures[title] = number(format="%.1f%%")
    options: dict[str, Any] = {"key": key, "on_select": "rerun", "selection_mode": "single-row-required"} if key else {}
    with st.container(gap=None):
        event: Any = st.dataframe(
            shown,
            hide_index=True,
            placeholder="–",
            height="content" if len(shown) <= rows else _ROW_PIXELS * (rows + 1),
            column_config=figures,
            column_order=list(dict.fromkeys([*first, *shown])) if first else None,
            **options,
        )
        with st.container(horizontal=True, horizontal_alignment="right", vertical_alignment="center"):
            if len(frame) > len(shown):
                st.caption(f"The first {len(shown):,} of {len(frame):,} rows; the download has them all.")
            download("CSV", lambda: exports.spreadsheet_csv(frame), f"{name}.csv", "text/csv", small=True)
            if for_papers:
                download("Markdown", lambda: exports.markdown(frame), f"{name}.md", "text/markdown", small=True)
                download("LaTeX", lambda: exports.latex(frame), f"{name}.tex", "application/x-tex", small=True)
    if key is None or shown.empty:
        return None
    return shown.index[min([*event["selection"]["rows"], 0][0], len(shown) - 1)]


def clipped(frame: pd.DataFrame) -> pd.DataFrame:
    """A grid shows only the start of a long text, so the browser need not be sent the rest."""
    return frame.apply(lambda cells: cells.str.slice(0, _SHOWN_CHARACTERS) if cells.dtype == "str" else cells)


def download(label: str, content: Callable[[], str | bytes], file_name: str, mime: str, *, small: bool = False) -> None:
    """`content` runs only on a click."""
    st.download_button(
        f":small[{label}]" if small else label,
        content,
        file_name,
        mime,
        key=f"download_{file_name}",
        on_click="ignore",
        type="tertiary" if small else "primary",
        icon=":material/download:",
    )
