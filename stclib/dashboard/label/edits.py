"""What the tabs share: the session, recording a step, and buttons that carry a class's name."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import streamlit as st

from stclib.dashboard.controls import action
from stclib.dashboard.internals import is_fragment_run
from stclib.dashboard.workspace import Workspace
from stclib.data.formats.label_lists import labels_in
from stclib.evaluation.experiment import Experiment
from stclib.labelling.history import CHANGES, LABELLED, UNDO, CurrentLabels, LabelEdit, current_labels
from stclib.labelling.session import LabelSession
from stclib.wording import counted, quoted

_BUTTON_CHARACTERS = 80


@dataclass
class _Labelling:
    session: LabelSession | None = None
    experiment: Experiment | None = None  # as of the last whole run of the page


def session_of(work: Workspace) -> tuple[LabelSession, CurrentLabels]:
    """A key redraws only a fragment, which goes on with the experiment that it has, and so rebuilds nothing."""
    project = work.project
    state = work.state(_Labelling)
    options = project.source.corpus_options
    read_as = project.table, project.columns, options.get("title_from")
    if state.experiment is None or not is_fragment_run():
        state.experiment = work.experiment
    if state.session is None or state.session.read_as != read_as:
        state.session = LabelSession(state.experiment, project.row_ids, read_as)
    now = current_labels(project.history)
    state.session.follow(state.experiment, (project.settings, options, project.chosen_split), now)
    return state.session, now


def recording(work: Workspace, make: Callable[[], LabelEdit | None]) -> Callable[[], None]:
    """A widget's callback. It does nothing if the page that the user saw is out of date."""
    seen = work.project.table, work.project.history

    def act() -> None:
        if (work.project.table, work.project.history) != seen:
            return
        step = make()
        if step and step.action in CHANGES and not work.project.documents.is_frozen:
            session, _ = session_of(work)
            work.record(session.freezing(work.experiment), step)  # the first change freezes the test documents
        elif step:
            work.record(step)

    return action(work, act)


def step_button(work: Workspace, label: str, name: str, step: LabelEdit, key: str | None = None, **look: Any) -> None:
    """Its identity changes with each step, so that a key pressed twice cannot label a text unseen."""
    identity = f"label_{name}_{len(work.project.history)}"
    st.button(label, key=identity, shortcut=key, on_click=recording(work, lambda: step), **look)


def another_class(
    work: Workspace, classes: Sequence[str], key: str, step_for: Callable[[str], LabelEdit | None], **look: Any
) -> None:
    """A select box for the classes that have no key of their own."""
    look |= {"placeholder": "Another class (O)", "label_visibility": "collapsed"}
    chosen = recording(work, lambda: step_for(st.session_state[key]))
    st.selectbox("Another class", classes, index=None, key=key, on_change=chosen, **look)


def undo_button(work: Workspace, now: CurrentLabels) -> None:
    step_button(work, "Undo", "undo", LabelEdit(UNDO), "U", disabled=not now.edits)


def class_label(name: str) -> str:
    """A button's label is Markdown, in which only a code span is shown as typed."""
    name = " ".join(name.split()).replace(":material/", ":material\u2060/")  # an icon's prefix, even there
    name = name if len(name) <= _BUTTON_CHARACTERS else f"{name[:45]} … {name[-30:]}"
    fence = "`" * (1 + max(map(len, re.findall("`+", name)), default=0))
    return f"{fence} {name} {fence}"


def last_step(work: Workspace, session: LabelSession, now: CurrentLabels) -> str:
    """Confirms the latest step, which is saved by then."""
    if not (now.undone or now.edits):
        return ""
    step = now.undone or now.edits[-1]
    places = session.ids.positions(list(step.rows))
    rows = f"row {work.project.table.rows[places[0]]}" if len(places) == 1 else counted(len(step.rows), "row")
    to = ""
    if len(set(step.labels)) == 1:
        names = labels_in(step.labels[0]) if session.has_separate_labels else step.labels[:1]
        to = f" {'as' if step.action == LABELLED else 'to'} {quoted(*names) or 'having no label'}"
    return f"{'Undone: ' if now.undone else 'Last: '}{rows} {step.action}{to}."


@cache
def keys_html() -> str:
    return (Path(__file__).parent / "keys.html").read_text(encoding="utf-8")
