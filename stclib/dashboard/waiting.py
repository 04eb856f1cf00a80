"""Long work: a progress bar once it lasts, and a button before it starts."""

import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from stclib.dashboard.computed import Value
from stclib.dashboard.workspace import Workspace
from stclib.evaluation.sweep import AnyMethod, Sweep
from stclib.threads import Progress

_QUIET_SECONDS = 0.4
_UNASKED_EFFORT = 60_000_000  # a few seconds


@contextmanager
def progress(label: str) -> Iterator[Progress]:
    """Each step also lets Streamlit abandon the work if a control has moved. What is drawn inside goes with the bar."""
    started = time.monotonic()
    place = st.empty()

    def step(done: float) -> None:
        if time.monotonic() - started > _QUIET_SECONDS:
            place.progress(done, f"{done:.0%}")

    try:
        with place, st.spinner(label, show_time=True):
            yield step
    finally:
        if time.monotonic() - started > _QUIET_SECONDS:
            place.empty()


def remembered(work: Workspace, key: Hashable, label: str, compute: Callable[[Progress], Value]) -> Value:
    """Worked out once for this corpus, under a progress bar. `compute` gets the bar's step."""
    with progress(label) as step:
        return work.computed.remember(key, lambda: compute(step))


def may_sweep(sweep: Sweep, methods: Iterable[AnyMethod], label: str) -> bool:
    """True if the scores are known or quick to get, or if the user has just asked for them."""
    pending = sweep.pending(methods)
    if sweep.effort(pending) < _UNASKED_EFFORT:
        return True
    fits = len(pending) * len(sweep.folds)
    return asked(label, f"It takes {fits:,} fits, so it waits for you. Moving any control stops it.")


def asked(label: str, why: str) -> bool:
    place = st.empty()
    with place.container():
        pressed = st.button(label, type="primary", icon=":material/play_arrow:")
        st.caption(why)
    if pressed:
        place.empty()
    return pressed
