"""The pages, in the order of the work, and links between them."""

from contextlib import suppress

import streamlit as st
from streamlit.errors import StreamlitAPIException

_NAMES = ("Corpus", "Weights", "Results", "Compare", "Tune", "Selection", "Classify", "Export", "Method")
PAGES = {"Home": "app.py"} | {name: f"pages/{number}_{name}.py" for number, name in enumerate(_NAMES, 1)}


def navigation(current: str) -> None:
    with st.container(horizontal=True, gap="xsmall", key="navigation"):
        for other in PAGES:
            link(other)


def link(name: str, text: str | None = None) -> None:
    with suppress(StreamlitAPIException):  # a page that is run on its own has no others
        st.page_link(PAGES[name], label=text or name, icon=":material/arrow_forward:" if text else None)
