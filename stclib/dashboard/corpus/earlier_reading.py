"""A project from an earlier version is read as it was then, until the user takes today's way."""

import streamlit as st

from stclib.dashboard import intake
from stclib.dashboard.controls import action
from stclib.dashboard.text import notice
from stclib.dashboard.workspace import Workspace
from stclib.project.source import PLAIN_SPLIT


def offers(work: Workspace) -> None:
    if work.computed.remember("plain split", lambda: work.project.is_flattered_by_plain_split):
        notice(
            "warning",
            "This project is scored as an earlier version did it, which ignores near copies, groups, dates and markers "
            "that give the label away. These texts have some, so the score may be too high.",
        )
        reread = action(work, intake.change_reading, work, **dict.fromkeys(PLAIN_SPLIT))
        st.button("Take them into account", on_click=reread)
    if work.computed.remember("joined labels", lambda: work.project.joins_many_labels):
        notice("warning", "Many texts have several labels, and this project makes each combination a class of its own.")
        reread = action(work, intake.change_reading, work, several_labels=None)
        st.button("Make each label a yes-or-no question", on_click=reread)
