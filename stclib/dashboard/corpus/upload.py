"""The one upload box. If the user's own corpus is open, it asks what the new file is for."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from stclib.dashboard import intake
from stclib.dashboard.controls import action
from stclib.dashboard.corpus import adding, reading
from stclib.dashboard.navigation import link
from stclib.dashboard.text import notice
from stclib.dashboard.transfers import uploader
from stclib.dashboard.workspace import Workspace
from stclib.project.opening import is_project
from stclib.views.summaries import corpus_size
from stclib.wording import quoted

Files = tuple[io.BytesIO, ...]
_FORMATS = (
    "CSV and other delimited text, workbooks, JSON, Parquet, mail, reference libraries, a zip with a folder for each "
    "class, or a project file. Several files are read as parts of one corpus."
)


@dataclass
class _Waiting:
    files: Files = ()  # until the user says what they are for


def upload_box(work: Workspace) -> None:
    waiting = work.state(_Waiting)

    def take(files: Files) -> None:
        waiting.files = ()
        if work.source.sample or any(map(is_project, files)):
            intake.upload(work, files)
        else:
            waiting.files = files

    uploader(work, "Upload your texts", "corpus_upload", take, several=True, help=_FORMATS)
    with st.container(gap="small"):
        if waiting.files:
            _ask_purpose(work, waiting)
        adding.waiting_addition(work)
        reading.refused_files(work)
        if work.reopened:
            with st.container(horizontal=True, vertical_alignment="center"):
                notice("info", f"You have opened this file before, so here is its project, {work.project.title}.")
                st.button("Start again from the file", on_click=action(work, intake.start, work, work.reopened))
        _status(work)


def _ask_purpose(work: Workspace, waiting: _Waiting) -> None:
    def answer(use: Callable[[Workspace, Files], object] | None) -> None:
        if use and waiting.files:  # a second click finds none
            use(work, waiting.files)
        waiting.files = ()

    with st.container(border=True, key="purpose"):
        notice("info", f"What would you like to do with {quoted(*(file.name for file in waiting.files))}?")
        with st.container(horizontal=True):
            st.button("Open as a new corpus", type="primary", on_click=action(work, answer, intake.upload))
            st.button("Add its rows to this corpus", on_click=action(work, answer, adding.offer))
            if not work.project.documents.is_frozen:
                st.button("Test this corpus on it", on_click=action(work, answer, intake.test_on))
            st.button("Cancel", key="cancel_upload", type="tertiary", on_click=action(work, answer, None))


def _status(work: Workspace) -> None:
    line = f"{work.corpus.name} is open: {corpus_size(work.corpus)}."
    with st.container(horizontal=True, vertical_alignment="center"):
        if work.corpus.has_labels:
            notice("info" if work.draft else "success", line)
            link("Home", "See its score")
        else:
            notice("warning", line, intake.no_labels(work.source))
            link("Label", "Start labelling")
