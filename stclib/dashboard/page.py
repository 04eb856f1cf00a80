"""The frame around every page: state, navigation, sidebar and errors."""

import gc
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import pyarrow as pa
import streamlit as st

from stclib.dashboard import links
from stclib.dashboard.controls import action, current, take_changes
from stclib.dashboard.home.changes import after_word_edit
from stclib.dashboard.internals import drop_expired_sessions, is_fragment_run, is_from_st_stop, patch_server
from stclib.dashboard.meaning import gate, shown_progress
from stclib.dashboard.navigation import link, navigation
from stclib.dashboard.server import START, is_loopback
from stclib.dashboard.sidebar import sidebar
from stclib.dashboard.text import notice
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.views.frames import STYLE

_OUT_OF_MEMORY = "There is not enough memory for this, and nothing is lost. Try the preset fast, or a smaller corpus."
_SWEEP_SECONDS = 30


@contextmanager
def page(name: str, *, show_title: bool = True) -> Iterator[Workspace]:
    st.set_page_config(page_title=f"{name} · stclib", page_icon="📊", layout="wide")
    st.html(_prepare_process())
    if "workspace" not in st.session_state:
        st.session_state["workspace"] = links.follow(st.query_params.to_dict(), st.context.cookies, hosted=_is_hosted())
    st.session_state["page"] = name
    work = current()
    take_changes(work)
    action(work, work.turn_to, name)()
    with _saying_once(work), work.computed.feeds.paused():
        _remember_in_browser(work)
        _update_address(work)
        navigation()
        _messages(work)
        with _showing_errors():
            with st.sidebar:
                sidebar(work)
            with gate(work):
                with st.container(key="word_edit"):
                    after_word_edit(work)
                if show_title:
                    st.title(name, anchor=False)
                yield work
    gc.collect()  # a corpus that has been replaced may hang in a cycle


@contextmanager
def part(work: Workspace) -> Iterator[None]:
    """The frame for the body of an `st.fragment`, which reruns without `page`."""
    if is_fragment_run():
        take_changes(work)
        if work.messages or work.has_outgrown_page:
            st.rerun()
        _update_address(work)
    with _showing_errors(), shown_progress(work):
        yield


@contextmanager
def _showing_errors() -> Iterator[None]:
    try:
        yield
    except StclibError as error:
        notice("error", str(error))
    except MemoryError:
        notice("error", _OUT_OF_MEMORY)


def _is_hosted() -> bool:
    """Whether other people can reach the server. Streamlit is asked, since it may have been started directly."""
    return START.has_proxy or not is_loopback(st.get_option("server.address") or "")


def _remember_in_browser(work: Workspace) -> None:
    with st.container(key="cookie"):
        if work.is_hosted and work.listing:
            keys = [listed.key for listed in work.listing]
            script = links.remembering_script(keys, st.get_option("server.baseUrlPath").strip("/"))
            st.html(script, unsafe_allow_javascript=True)


@contextmanager
def _saying_once(work: Workspace) -> Iterator[None]:
    """Messages are dropped when a run that showed them has finished. One that was cut short may have sent nothing."""
    shown = list(work.messages)
    try:
        yield
    except BaseException as error:
        if is_from_st_stop(error):
            work.drop_messages(shown)
        raise
    work.drop_messages(shown)


def _update_address(work: Workspace) -> None:
    query = links.query_of(work)
    if st.query_params.to_dict() != query:
        st.query_params.from_dict(query)


def _messages(work: Workspace) -> None:
    # Always there, so that a message does not shift, and so redraw, all that follows.
    with st.container(key="messages", horizontal=True, vertical_alignment="center"):
        messages = list(work.messages)
        if work.lost:
            messages.insert(0, ("warning", work.lost))
        if messages:
            with st.container(gap="xsmall"):
                for message in messages:
                    notice(*message)
            st.button("Dismiss", key="dismiss", type="tertiary", on_click=setattr, args=(work, "lost", ""))


def require_labels(work: Workspace) -> None:
    """Ends the page, with what to do instead, if the corpus has no labels."""
    if work.corpus.has_labels:
        return
    notice("info", f"This needs labelled texts, and {work.corpus.name} has no label column yet.")
    if not work.corpus.named_classes:
        link("Home", "Name the classes, and have every text classified at once")
    link("Corpus", "Choose a label column, or upload another file")
    link("Label", "Label some of its texts")
    link("Selection", "Rank its terms and cluster it, which needs no labels")
    st.stop()


def _clear_up(hosted: bool) -> None:
    """Free what closed tabs hold, even if no other visitor comes."""
    while True:
        time.sleep(_SWEEP_SECONDS)
        drop_expired_sessions()
        gc.collect()
        pa.default_memory_pool().release_unused()
        if hosted:
            START.memory.forget_absent(time.time())


@cache
def _prepare_process() -> str:
    """Once per server. Returns the style sheet."""
    patch_server()
    threading.Thread(target=_clear_up, args=(_is_hosted(),), daemon=True).start()
    return f"<style>{(Path(__file__).parent / 'style.css').read_text(encoding='utf-8')}{STYLE}</style>"
