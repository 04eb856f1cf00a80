"""The position sliders. Their script also reports the page's clicks on words and cells."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from stclib.catalogue import WEIGHTS
from stclib.dashboard.controls import action, listening
from stclib.dashboard.workspace import Workspace
from stclib.evaluation.description import zone_totals
from stclib.settings import effective, text_options
from stclib.studies.tune import idle_weights
from stclib.views.frames import SCRIPT, Steps
from stclib.views.guides import guide_frame, guide_steps, sliders_markup

Event = dict[str, Any]
_PAGES_WITH_CURVES = ("Home", "Weights")
_CURVES_SHARE = 0.5  # of the time that the frames get


@dataclass
class _Events:
    confirmed: int = 0
    handlers: dict[str, Callable[[Event], object]] = field(default_factory=dict)


def on_click(work: Workspace, kind: str, handle: Callable[[Event], object]) -> None:
    """For the kinds that only some pages know what to do with: "cell" and "word"."""
    work.state(_Events).handlers[kind] = handle


def sliders(work: Workspace) -> None:
    settings = work.settings
    words = settings.replace(meaning=None)  # the zones' lengths need no encoder
    zones = work.computed.remember(("zones", text_options(words)), lambda: zone_totals(work.experiment.index(words)))
    # On Compare the weights also go to other schemes and other corpora.
    idle = {} if work.page == "Compare" else idle_weights(settings, zones)
    binding = listening(work, "sliders", lambda state: _take(work, state.get("events") or []))
    with work.lock:
        data = {
            "key": f"{binding['key']} {work.page}",
            "markup": sliders_markup(settings, idle, guide_frame(settings, {})),
            "values": [(name, getattr(work.settings, name)) for name in WEIGHTS],
            "confirmed": work.state(_Events).confirmed,
            "guides": _guides(work),
        }
    component = st.components.v2.component("sliders", js=_script(), isolate_styles=False)
    component(key=binding["key"], data=data, on_events_change=binding["on_change"])
    if idle:
        st.caption(" ".join(dict.fromkeys(idle.values())))


def _guides(work: Workspace) -> str:
    if work.page not in _PAGES_WITH_CURVES or not work.corpus.has_labels:
        return ""
    computed, settings = work.computed, effective(work.settings).replace(min_confidence=0)

    def steps() -> Steps:
        return guide_steps(computed.experiment, lambda: computed.sweep(settings), settings)

    return computed.feeds.address("guides", settings, steps, share=_CURVES_SHARE)


def _take(work: Workspace, events: list[Event]) -> None:
    """Each event once, though the browser repeats it until it hears that it has arrived."""
    state = work.state(_Events)
    for event in events:
        if event["id"] > state.confirmed:
            state.confirmed = event["id"]
            action(work, _act, work, event)()


def _act(work: Workspace, event: Event) -> None:
    if event["kind"] == "slider" and event["name"] in WEIGHTS:
        work.change(**{event["name"]: event["value"]})
    elif event["kind"] == "edit":
        work.edit_term(event["term"], event["factor"])
    elif handle := work.state(_Events).handlers.get(event["kind"]):
        handle(event)


@cache
def _script() -> str:
    return SCRIPT + (Path(__file__).parent / "page.js").read_text(encoding="utf-8")
