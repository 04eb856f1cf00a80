"""Ignoring a word, or making it count more or less. In a text, a click on the word does it: see `live/page.js`."""

from functools import partial
from typing import Literal

import streamlit as st

from stclib.dashboard.controls import action, bound
from stclib.dashboard.text import literal
from stclib.dashboard.workspace import Workspace
from stclib.term_edits import MAX_FACTOR

_FACTORS = {"Ignore it": 0.0, "Count it half": 0.5, "As usual": 1.0, "Count it double": 2.0}


def term_buttons(work: Workspace, term: str | None, key: str) -> None:
    """For the term that is picked in a table."""
    if not term:
        return
    now = dict(work.settings.term_edits).get(term, 1)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(width="content"):
            literal(f"“{term}”:")
        for label, factor in _FACTORS.items():
            edit = action(work, work.edit_term, term, factor)
            kind: Literal["secondary", "tertiary"] = "tertiary" if factor == now else "secondary"
            st.button(label, key=f"{key}_{factor}", type=kind, disabled=factor == now, on_click=edit)


def _edited_term(work: Workspace, term: str, factor: float) -> None:
    literal(term)
    name = f"edit_{term.encode().hex()}"
    binding = bound(work, name, factor, partial(work.edit_term, term))
    highest = float(MAX_FACTOR)
    st.number_input("Factor", 0.0, highest, step=0.5, format="%g", width=70, label_visibility="collapsed", **binding)
    remove = action(work, work.edit_term, term, 1)
    tip = "Remove this edit"
    st.button("", key=f"remove_{name}", icon=":material/close:", help=tip, type="tertiary", on_click=remove)


def edits_list(work: Workspace) -> None:
    for term, factor in work.settings.term_edits:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _edited_term(work, term, factor)
    binding = bound(work, "ignore_word", "", lambda typed: work.edit_term(typed, 0) if typed.strip() else None)
    st.text_input("Ignore a word", placeholder="Type it, then Enter", **binding)
    st.caption("Or click any word in a text or among the top terms. A factor of 0 ignores a word, and 2 doubles it.")
