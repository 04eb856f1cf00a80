"""Choosing an encoder, and what stands between that and a page: the download, and the encoding."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from stclib.dashboard.controls import action, bound_among, selectbox, setting
from stclib.dashboard.internals import is_serving
from stclib.dashboard.server import START
from stclib.dashboard.text import literal, notice
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.features.meaning import sources
from stclib.features.meaning.encoding import is_english, language_warning
from stclib.features.meaning.progress import reporting
from stclib.features.meaning.sources import ENGLISH, HOST, MENU, MULTILINGUAL
from stclib.studies.tune import GRID

HOST.is_serving = is_serving
HOST.own_encoder = lambda: START.settings.meaning

_QUIET_SECONDS = 0.4
_HELP = "A sentence encoder reads each text, so that a word unseen in training still counts. It runs on this machine."
_SUITS = {
    True: "These texts look English, so the English encoder suits them.",
    False: "These texts do not look English, so the multilingual encoder suits them.",
    None: "The language of these texts is unclear. Unless it is English, choose the multilingual encoder.",
}

# The page may be scrolled far from where the bar is drawn.
_IN_VIEW = """<style>[class*="st-key-meaning_progress"] { position: fixed; top: 35%; right: 5%; z-index: 999;
    width: min(30rem, 90vw); background: Canvas; box-shadow: 0 4px 24px #0005; }</style>"""


@dataclass
class _Encoding:
    is_stopped: bool = False
    megabytes: dict[str, int] = field(default_factory=dict)  # of each encoder's download


class _StoppedError(Exception):
    pass


def meaning_controls(work: Workspace) -> None:
    name = work.settings.meaning
    names = dict.fromkeys(["", *MENU, START.settings.meaning or "", name or ""])
    english = work.computed.remember("is English", lambda: is_english(work.corpus.texts))
    suited = {True: ENGLISH, False: MULTILINGUAL, None: None}[english]

    def title(option: str) -> str:
        if option not in MENU:
            return option or "off"
        return f"{MENU[option].title} (suits these texts)" if option == suited else MENU[option].title

    binding = bound_among(work, "meaning", names, name or "", lambda new: work.change(meaning=new or None), suited)
    selectbox("Meaning", format_func=title, help=f"{_HELP} {_SUITS[english]}", **binding)
    if name:
        highest = max(GRID[-1], work.settings.meaning_weight)
        text = "At 1, meaning counts as much as the words."
        st.slider("Meaning weight", 0.0, highest, step=0.25, help=text, **setting(work, "meaning_weight", highest))
        if name == ENGLISH and english is None:
            st.caption(_SUITS[None])


@contextmanager
def gate(work: Workspace) -> Iterator[None]:
    """Around a page's body, which runs only once the corpus is encoded. Any other encoding shows progress too."""
    name = work.settings.meaning
    with shown_progress(work):
        if name and work.page != "Corpus":
            with st.container():
                if work.computed.remember(("language", name), lambda: language_warning(work.corpus.texts, name)):
                    notice("warning", "These texts do not look English, and this encoder knows only English.")
                    st.button("Use the multilingual encoder", on_click=action(work, work.change, meaning=MULTILINGUAL))
                if not ready(work, name):
                    _offer_to_go_without(work)
                    st.stop()
                work.experiment.index(work.settings)
        yield


def ready(work: Workspace, name: str | None) -> bool:
    """Whether the encoder is at hand. If not, this says why, or offers the download."""
    if name is None:
        return True
    try:
        sources.require_extra()
        if sources.files_at_hand(name):
            return True
        state = work.state(_Encoding)
        if name not in state.megabytes:
            state.megabytes[name] = sources.download_megabytes(name)
        size = state.megabytes[name]
        place = st.empty()
        with place.container():
            notice(
                "info",
                f"Meaning needs the encoder {name}, a download of {size:,} MB from Hugging Face.",
                "It is fetched once, and runs on this machine: no text is sent anywhere.",
            )
            if not st.button(f"Download {size:,} MB", key="download_encoder", type="primary"):
                return False
        place.empty()
        state.is_stopped = False
        sources.download(name)
    except StclibError as error:
        notice("error", str(error))
        if sources.is_permitted(name):
            st.button("Try again", key="retry_encoder", type="primary")  # back to the offer, with its size
        return False
    return True


@contextmanager
def shown_progress(work: Workspace) -> Iterator[None]:
    state = work.state(_Encoding)
    try:
        with reporting(_Progress(state)):
            yield
    except _StoppedError as stopped:
        literal(f"Stopped, and what was done is kept. Still to do: {str(stopped).lower()}.")
        with st.container(horizontal=True):
            go_on = partial(setattr, state, "is_stopped", False)
            st.button("Continue", key="continue_meaning", type="primary", on_click=go_on)
            _offer_to_go_without(work)
        st.stop()
    state.is_stopped = False


def _offer_to_go_without(work: Workspace) -> None:
    if work.settings.meaning:
        st.button("Go on without meaning", key="without_meaning", on_click=action(work, work.change, meaning=None))


class _Progress:
    """A bar and a Stop button, once the work has lasted. A click reruns the page, which abandons this run."""

    def __init__(self, state: _Encoding) -> None:
        self._state = state
        self._drawn = 0
        self._started: float | None = None
        self._place: Any = None

    def __call__(self, label: str, done: float) -> None:
        if self._state.is_stopped:
            raise _StoppedError(label)
        self._started = self._started or time.monotonic()
        if done >= 1:
            if self._place is not None:
                self._place.empty()
            self._started = self._place = None
        elif time.monotonic() - self._started > _QUIET_SECONDS:
            if self._place is None:
                self._place = st.empty()
                self._drawn += 1
                box = self._place.container(key=f"meaning_progress_{self._drawn}", border=True)
                box.html(_IN_VIEW)
                self._bar = box.empty()
                stop = partial(setattr, self._state, "is_stopped", True)
                box.button("Stop", key=f"stop_meaning_{self._drawn}", on_click=stop)
            self._bar.progress(done, f"{label}… {done:.0%}")
