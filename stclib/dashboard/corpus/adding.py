"""Adding a file's rows to the open corpus, and taking them out again."""

import io
from dataclasses import dataclass
from typing import Any

import streamlit as st

from stclib.dashboard import display, intake
from stclib.dashboard.controls import action, optional_choice
from stclib.dashboard.reading_controls import reading_controls
from stclib.dashboard.text import literal, notice
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.project.inputs import ADDED, Input
from stclib.project.preview import Addition, changes_lost_without
from stclib.project.source import Source
from stclib.wording import counted, quoted

_PREVIEW_ROWS = 5


@dataclass
class _Adding:
    uploads: tuple[io.BytesIO, ...] = ()  # not in the project until the user has seen what they would add
    addition: Addition | None = None
    taking_out: Input | None = None  # the file about which the user is being asked


def offer(work: Workspace, uploads: tuple[io.BytesIO, ...]) -> None:
    _revise(work, work.source.adding(uploads))
    work.state(_Adding).uploads = uploads


def waiting_addition(work: Workspace) -> None:
    if addition := _offered(work):
        with st.container(border=True, key="addition"):
            _preview(work, addition)


def added_files(work: Workspace) -> None:
    for file in work.source.files:
        if file.part == ADDED:
            _added_file(work, file)


def _offered(work: Workspace) -> Addition | None:
    """The waiting addition, worked out again if the project has changed since."""
    state = work.state(_Adding)
    if state.addition is None:
        return None
    before = state.addition.before
    now = work.project.documents
    if before.source.files[0].digest != now.source.files[0].digest:  # another corpus is open
        _withdraw(work)
    elif before.source is not now.source:
        _revise(work, now.source.adding(state.uploads))
    elif before is not now:
        _revise(work, state.addition.source)
    return state.addition


def _withdraw(work: Workspace) -> None:
    state = work.state(_Adding)
    state.uploads = ()
    state.addition = None


def _preview(work: Workspace, addition: Addition) -> None:
    def read_another_way(**changes: Any) -> None:
        if latest := _offered(work):
            _revise(work, latest.source.changed(**changes))

    if addition.problem:
        notice("error", addition.problem, "Nothing was added.")
    else:
        _effect(work, addition)
    names = [file.name for file in addition.source.files]
    own = [file.name for file in addition.files]
    reading_controls(names, addition.table, addition.source.options, read_another_way, "added_reading", shown=own)
    with st.container(horizontal=True):
        is_useless = bool(addition.problem) or not addition.changes_anything
        st.button("Add to the corpus", type="primary", disabled=is_useless, on_click=action(work, _accept, work))
        st.button("Cancel", key="cancel_addition", on_click=_withdraw, args=(work,))


def _effect(work: Workspace, addition: Addition) -> None:
    notice("info", *addition.notes)
    if classes := addition.new_classes:
        count = "a new class" if len(classes) == 1 else f"{len(classes):,} new classes"
        notice("warning", f"It would bring {count}: {quoted(*classes)}.")
    for file in addition.files:
        if id_columns := addition.id_columns[file.number]:
            _id_question(work, file, id_columns)
    if len(addition.new_rows):
        literal("The first of the new rows", quiet=True)
        display.preview(addition.new_rows.head(_PREVIEW_ROWS))


def _id_question(work: Workspace, file: Input, id_columns: list[str]) -> None:
    def recognise(column: str | None) -> None:
        if latest := _offered(work):
            _revise(work, latest.source.recognising(file.number, column or ""))

    if not file.id_column:
        literal(f"{file.name} shares values of {quoted(*id_columns)} with the corpus. Do they name the same rows?")
    tip = "A row with a known ID is not added, even if its text has changed. The earlier text stays."
    key = f"added_id_{file.number}"
    optional_choice(work, "ID column", key, id_columns, file.id_column, recognise, "none: go by the text", help=tip)


def _revise(work: Workspace, source: Source) -> None:
    work.state(_Adding).addition = Addition(work.project.documents, source)


def _accept(work: Workspace) -> None:
    addition = _offered(work)
    if addition is None:  # a second click
        return
    if addition.problem:
        raise StclibError(addition.problem)
    work.apply(lambda project: project.holding(addition.after))
    _withdraw(work)
    work.say("success", " ".join(map(work.source.added_note, addition.files)))


def _added_file(work: Workspace, file: Input) -> None:
    state = work.state(_Adding)

    def ask_about(asked: Input | None) -> None:
        state.taking_out = asked

    def take_out() -> None:
        ask_about(None)
        if file.number in [other.number for other in work.source.files]:
            intake.reread(work, work.source.without(file.number))
            if not work.draft:
                work.say("success", f"{file.name} was taken out.")

    with st.container(horizontal=True, vertical_alignment="center"):
        literal(f"Added later: {file.name}")
        st.button("Take out", key=f"take_out_{file.number}", on_click=ask_about, args=(file,))
    if state.taking_out is not file:
        return
    with st.container(border=True):
        lines = [f"Take the rows of {file.name} out of the corpus?"]
        if lost := changes_lost_without(work.project.documents, file):
            lines.append(f"The labels that you gave to {counted(lost, 'row')} of it go with them.")
        notice("warning", *lines)
        with st.container(horizontal=True):
            st.button("Take its rows out", type="primary", on_click=action(work, take_out))
            st.button("Keep it", on_click=ask_about, args=(None,))
