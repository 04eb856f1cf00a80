"""Home's Tune tab: find better weights without looking at the test documents."""

from typing import Any

import streamlit as st

from stclib.catalogue import WEIGHTS
from stclib.dashboard import display
from stclib.dashboard.controls import action, choice, choice_among, selectbox
from stclib.dashboard.sidebar import save_settings
from stclib.dashboard.text import notice
from stclib.dashboard.waiting import may_sweep, progress
from stclib.dashboard.workspace import Workspace
from stclib.studies.tune import CHOICES, Search, Tuned, grid_points, landscape, tunable_weights
from stclib.views.sliders import landscape_map, tuning_table, weight_curve
from stclib.wording import capitalised, counted

_MOST_SECONDS = 3600


def tuning_tab(work: Workspace) -> None:
    train, test = work.experiment.holdout
    st.caption(
        f"Tuning cross-validates on {counted(len(train), 'training document')}, so its scores differ from the one "
        f"above. The test part, {counted(len(test), 'document')}, is held back and scores only a search's winner."
    )
    _search(work)
    if work.computed.tuned:
        _winner(work, work.computed.tuned)
    _landscape(work)


def _search(work: Workspace) -> None:
    computed = work.computed
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = choice_among(work, "tune_also", CHOICES, [])
        also = st.pills("Besides the weights, search", selection_mode="multi", **binding)
        binding = choice(work, "tune_seconds", 60, within=(1, _MOST_SECONDS))
        seconds = st.number_input("Time budget in seconds", 1, _MOST_SECONDS, step=10, width=190, **binding)
        is_started = st.button("Search", type="primary", icon=":material/search:")
        stop = st.empty()
    with st.container():
        if is_started:
            # Any click ends this run. The next one finds the search, and reports its best so far.
            stop.button("Stop", icon=":material/stop:")
            computed.tuned = None
            sweep = computed.sweep(work.settings)
            computed.search = Search(work.experiment, sweep, work.settings, also, thorough=True)
            with progress("Searching…") as step:
                computed.search.run(seconds, step)
            stop.empty()
        if computed.search and computed.search.scores:
            with st.spinner("Scoring the winner…"):
                computed.tuned = computed.search.outcome()
        elif computed.search:
            notice("info", "Nothing had been scored before it was stopped.")
        computed.search = None


def _winner(work: Workspace, tuned: Tuned) -> None:
    notice("success" if tuned.helped else "warning", tuned.conclusion, tuned.summary, *tuned.notes)
    display.table(tuning_table(tuned), "tuning")
    with st.container(horizontal=True):
        is_in_use = tuned.settings == work.settings and not work.project.exploratory
        label = "These settings are in use" if is_in_use else "Use these settings"
        st.button(label, key="use_tuned", disabled=is_in_use, on_click=action(work, work.use_tuned, tuned.settings))
        save_settings(work, tuned.settings, "save_tuned")


def _landscape(work: Workspace) -> None:
    settings = work.settings
    names = tunable_weights(work.experiment, settings)
    if not names:
        notice("info", f"{settings.scheme} has no position weight that matters here. Try contrast-itc or improved-itc.")
        return
    axes = _axes(work, names)
    sweep = work.computed.sweep(settings)
    wanted = grid_points(settings, axes)
    for name in names:
        wanted += grid_points(settings, [name])
    if not may_sweep(sweep, wanted, "Draw the heat map and curves"):
        return
    with progress("Cross-validating…") as step:
        sweep.scores(wanted, step, lenient=True)

    def set_sliders(cell: dict[str, Any]) -> None:
        work.change(**{axes[0]: cell["column"], axes[1]: abs(cell["order"])})

    if len(axes) == 2:
        table = landscape(sweep, settings, axes)
        if work.computed.tuned and (line := work.computed.tuned.beaten_by(table["score"].max())):
            notice("info", line)
        st.caption(
            f"{capitalised(work.experiment.score_name)} in percent. ● current, ★ best. Click a cell to set the sliders."
        )
        display.chart(landscape_map(table, *axes), on_click=set_sliders)
    st.caption("One weight at a time. The band is the 95% interval; the large dot is the current value.")
    for row in (names[:2], names[2:]):
        for name, place in zip(row, st.columns(2, gap="large"), strict=False):
            with place:
                display.chart(weight_curve(landscape(sweep, settings, [name]), name))


def _axes(work: Workspace, names: list[str]) -> list[str]:
    if len(names) == 1:
        return names
    look: dict[str, Any] = {"format_func": WEIGHTS.__getitem__, "width": 220}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        across = selectbox("Across", **look, **choice_among(work, "tune_across", names))
        others = [name for name in names if name != across]
        up = selectbox("Up", **look, **choice_among(work, "tune_up", others))
    return [across, up]
