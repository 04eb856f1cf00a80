"""Draw charts and tables, each with its downloads."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import pandas as pd
import streamlit as st

from stclib.dashboard.controls import action, current
from stclib.dashboard.text import notice
from stclib.dashboard.transfers import download, send
from stclib.views import exports
from stclib.views.chart import PICK, Chart
from stclib.views.latex import latex

SHOWN_ROWS = 5_000
_SHOWN_CHARACTERS = 400
_ROW_PIXELS = 33
_PICTURES = {"SVG": "image/svg+xml", "PNG": "image/png", "PDF": "application/pdf"}
_PERCENTAGE = r"(?:[1-9][0-9]{0,2}|0)\.[0-9]%|–"


@dataclass
class _Clicks:
    count: int = 0


def chart(view: Chart, *, on_click: Callable[[dict[str, Any]], object] | None = None) -> None:
    """`on_click` gets the fields of a mark that is clicked."""
    width: Literal["content", "stretch"] = "content" if view.width else "stretch"
    if on_click is None:
        st.vega_lite_chart(view.table, view.sized_spec(), width=width)
    else:
        work = current()
        clicks = work.state(_Clicks)
        key = f"chart_{view.name}_{clicks.count}"

        def clicked() -> None:
            clicks.count += 1  # a new chart, so that the same mark can be clicked again
            if marks := st.session_state[key]["selection"].get(PICK):
                action(work, on_click, marks[0])()

        st.vega_lite_chart(view.table, view.sized_spec(), width=width, key=key, on_select=clicked)
    save_figure(view.name, lambda: view)


def save_figure(name: str, draw: Callable[[], Chart]) -> None:
    # One element, since each one on the page slows the redraw after a slider move.
    if kind := st.menu_button(
        ":small[Save figure]", list(_PICTURES), key=f"figure_{name}", type="tertiary", icon=":material/download:"
    ):
        send(getattr(draw(), kind.lower()), f"{name}.{kind.lower()}", _PICTURES[kind])


def table(
    frame: pd.DataFrame,
    name: str,
    *,
    rows: int = 10,
    for_papers: bool = False,
    key: str | None = None,
    first: Sequence[str] = (),
    also: Container[Any] = (),
    for_excel: Callable[[pd.DataFrame], pd.DataFrame] = lambda frame: frame,
) -> Any:
    """With `key` a row can be picked, and this returns its index label, by default the first's.

    A pick stays with its label wherever the row moves, and after it has left the table if it is in `also`.
    """
    shown = _clipped(frame.head(SHOWN_ROWS))
    number = partial(st.column_config.NumberColumn, alignment="left")  # as the grid aligns its headings
    figures = {title: number() for title in shown.select_dtypes("integer")}
    figures |= {title: number(format="%.4f") for title in shown.select_dtypes("float")}
    for title in shown.columns[1:].intersection(shown.select_dtypes("str").columns):
        if len(shown) and shown[title].str.fullmatch(_PERCENTAGE).all():  # as text, 100% would sort below 20%
            shown[title] = pd.to_numeric(shown[title].str.rstrip("%"), errors="coerce")
            figures[title] = number(format="%.1f%%")
    picked, options = _row_picker(key, shown.index, also) if key else (None, {})
    with st.container(gap=None):
        st.dataframe(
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
            is_sent = download("CSV", lambda: exports.spreadsheet_csv(frame), f"{name}.csv", "text/csv", small=True)
            download("Excel", lambda: exports.xlsx(for_excel(frame)), f"{name}.xlsx", exports.XLSX_MIME, small=True)
            if for_papers:
                download("Markdown", lambda: exports.markdown(frame), f"{name}.md", "text/markdown", small=True)
                download("LaTeX", lambda: latex(frame), f"{name}.tex", "application/x-tex", small=True)
        if is_sent and (guarded := exports.guard_note(frame)):
            notice("info", guarded)
    return picked


def _row_picker(key: str, labels: pd.Index, also: Container[Any]) -> tuple[Any, dict[str, Any]]:
    """The picked label and the grid's arguments. A grid knows only positions, so other rows get a new one."""
    work = current()
    listed = labels.tolist()
    about = work.computed.digest
    grid = f"{key}_{hash(tuple(listed)):x}"
    picked = work.chosen(key, None, about)
    if not (isinstance(picked, int | str) and (picked in listed or picked in also)):
        picked = listed[0] if listed else None

    def pick() -> None:
        selection = st.session_state[grid]["selection"]
        if rows := [row for row, _ in selection.get("cells", ())] or selection["rows"]:
            work.choose(key, listed[rows[0]], about)
        if selection.get("cells"):  # a click anywhere in a row ticks it
            st.session_state[grid] = {"selection": {"rows": rows, "cells": []}}

    is_listed = picked in listed
    return picked, {
        "key": grid,
        "on_select": pick,
        "selection_mode": ["single-row-required" if is_listed else "single-row", "single-cell"],
        "selection_default": {"selection": {"rows": [listed.index(picked)]}} if is_listed else None,
    }


def preview(frame: pd.DataFrame, height: Literal["auto", "content"] = "content") -> None:
    st.dataframe(_clipped(frame.head(SHOWN_ROWS)), hide_index=True, height=height)


def ticked_rows(frame: pd.DataFrame, key: str, *, rows: int, height: int, formats: dict[str, Any]) -> list[int]:
    """The positions of the rows that the user has ticked. More than `rows` of them scroll, within `height` pixels."""
    event: Any = st.dataframe(
        _clipped(frame),
        hide_index=True,
        height="content" if len(frame) <= rows else height,
        column_config=formats,
        key=key,
        on_select="rerun",
        selection_mode="multi-row",
    )
    return event["selection"]["rows"]


def _clipped(frame: pd.DataFrame) -> pd.DataFrame:
    """A grid shows only the start of a long text, so the browser need not be sent the rest."""
    return frame.apply(lambda cells: cells.str.slice(0, _SHOWN_CHARACTERS) if cells.dtype == "str" else cells)
