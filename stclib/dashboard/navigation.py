"""The pages, and links between them."""

from contextlib import suppress

import streamlit as st
from streamlit.errors import StreamlitAPIException

from stclib.dashboard.samples import DASHBOARD

PAGES = {"Home": "app.py"} | {
    path.stem.partition("_")[2]: f"pages/{path.name}" for path in sorted((DASHBOARD / "pages").glob("*.py"))
}


def navigation() -> None:
    with st.container(horizontal=True, gap="xsmall", key="navigation"):
        for name in PAGES:
            link(name, name, icon=None)


def link(name: str, text: str, icon: str | None = ":material/arrow_forward:") -> None:
    """With the address's query, so that it leads to the same work when opened in a new tab."""
    with suppress(StreamlitAPIException):  # a page that is run on its own has no others
        st.page_link(PAGES[name], label=text, icon=icon, query_params=st.query_params.to_dict())
