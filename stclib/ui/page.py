"""The frame around every page: state, navigation, sidebar and errors."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import streamlit as st

from stclib.errors import StclibError
from stclib.ui import links
from stclib.ui.launch import START
from stclib.ui.navigation import link, navigation
from stclib.ui.sidebar import sidebar
from stclib.ui.text import notice
from stclib.ui.uploads import keep_uploads_in_memory
from stclib.ui.workspace import Workspace


@contextmanager
def page(name: str, *, needs_labels: bool = True) -> Iterator[Workspace]:
    st.set_page_config(page_title=f"{name} · stclib", page_icon="📊", layout="wide")
    st.html(_prepare_process())
    work = _workspace()
    work.page = name
    navigation(name)
    with st.sidebar:
        sidebar(work)
    if st.query_params.to_dict() != (query := links.query_of(work)):
        st.query_params.from_dict(query)
    # Always there, so that a message does not shift, and so redraw, all that follows.
    with st.container():
        while work.messages:
            notice(*work.messages.pop(0))
    if needs_labels and work.corpus.codes is None:
        st.title(name)
        notice("info", f"{name} needs labelled texts, and {work.corpus.name} has no label column.")
        link("Corpus", "Choose a label column, or upload another file")
        link("Selection", "Rank its terms and cluster it, which needs no labels")
        st.stop()
    try:
        yield work
    except StclibError as error:
        notice("error", str(error))


def _workspace() -> Workspace:
    if "workspace" not in st.session_state:
        start = START.source
        try:
            work = links.follow(st.query_params.to_dict(), start, START.split, START.settings)
        except StclibError as error:
            work = Workspace(start, START.split, START.settings)
            work.messages.append(("warning", f"The settings in this link were not applied. {error}"))
        work.own = START.given
        st.session_state["workspace"] = work
    return st.session_state["workspace"]


@cache
def _prepare_process() -> str:
    """Once per server. Returns the style sheet."""
    keep_uploads_in_memory()
    # Streamlit collects garbage after every run; the imported libraries need not be walked each time.
    gc.collect()
    gc.freeze()
    return f"<style>{(Path(__file__).parent / 'style.css').read_text(encoding='utf-8')}</style>"
