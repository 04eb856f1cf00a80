"""Classify a file, and show what in it is unfamiliar."""

import io
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from stclib.cache import Cache
from stclib.dashboard import display
from stclib.dashboard.controls import choice_among, selectbox
from stclib.dashboard.explanation import calibrated
from stclib.dashboard.reading_controls import reading_controls
from stclib.dashboard.text import literal, notice
from stclib.dashboard.transfers import uploader
from stclib.dashboard.use.model import model_in_use
from stclib.dashboard.workspace import Workspace
from stclib.data.corpus import TEXT_FIELDS
from stclib.data.formats.table import Table
from stclib.data.new_texts import Reading, table_for, texts_for
from stclib.errors import StclibError
from stclib.model.confidence.unfamiliar import RANKS_ONLY
from stclib.model.labelled_rows import LabelledTable
from stclib.project.inputs import Input
from stclib.project.opening import project_in
from stclib.project.source import Source

ALL, AUTOMATIC, PERSON = "All rows", "Labelled automatically", "For a person"


@dataclass(eq=False)
class Upload:
    """Kept as bytes, even if refused, since another encoding or separator may put it right."""

    file: Input
    choices: dict[str, Any] = field(default_factory=dict)
    tables: Cache[Table | str] = field(default_factory=lambda: Cache(1))
    labelled: Cache[LabelledTable] = field(default_factory=lambda: Cache(1))

    def table(self, reading: Reading) -> Table | str:
        """Or why there is none."""
        choices = {name: value for name, value in self.choices.items() if value is not None}

        def read() -> Table | str:
            try:
                project = project_in([self.file.opened()], choices)
                return project.table if project else table_for(reading, [self.file.opened()], **choices)
            except StclibError as error:
                return str(error)

        return self.tables.get(repr((choices, reading)), read)


@dataclass
class _ToLabel:
    upload: Upload | None = None


def file_tab(work: Workspace) -> None:
    model = model_in_use(work)
    state = work.state(_ToLabel)

    def take(files: tuple[io.BytesIO, ...]) -> None:
        state.upload = Upload(Source.of(files).files[0])

    uploader(work, "Texts to label, in any format that the Corpus page reads", "texts_upload", take)
    upload = state.upload
    if upload is None:
        return
    with st.spinner("Reading…"):
        table = upload.table(model.reading)
    columns = _how_to_read(work, upload, table if isinstance(table, Table) else None)
    if isinstance(table, str):
        notice("error", table)
        return
    has_target = model.settings.target_accuracy is not None
    is_calibrated = calibrated(work, model, "file", is_wanted=has_target)
    if has_target and not is_calibrated:
        return

    def label() -> LabelledTable:
        return LabelledTable(model, table, *texts_for(model.reading, table, **columns), is_calibrated)

    with st.spinner("Labelling…", show_time=True):
        key = (model.linear, model.settings, is_calibrated, table, *columns.values())
        labelled = upload.labelled.get(key, label)
    _show_rows(work, labelled, table)
    if is_calibrated:
        _show_unfamiliar(labelled, table)


def _how_to_read(work: Workspace, upload: Upload, table: Table | None) -> dict[str, Any]:
    """The text columns that the user chose, for this file only."""
    with st.expander("Choose the text columns, sheet, header or encoding", expanded=table is None):
        reading_controls([upload.file.name], table, upload.choices, upload.choices.update, "to_label")
        if table is None:
            return {}
        chosen = {}
        for zone, place in zip(TEXT_FIELDS, st.columns(len(TEXT_FIELDS)), strict=True):
            binding = choice_among(work, f"to_label_{zone}", table.frame, None, about=upload.file.digest)
            chosen[f"{zone}_column"] = selectbox(zone.capitalize(), place=place, placeholder="guessed", **binding)
        return chosen


def _show_rows(work: Workspace, labelled: LabelledTable, table: Table) -> None:
    promise = labelled.model.promise
    if promise is None:
        notice("info", *labelled.summary)
    else:
        notice("success" if promise.accepted and not promise.is_biased else "warning", *labelled.summary)
    if labelled.drift and labelled.drift.has_drifted:
        notice("warning", labelled.drift.summary)
    binding = choice_among(work, "to_label_group", [ALL, AUTOMATIC, PERSON])
    group = st.segmented_control("Rows", required=True, label_visibility="collapsed", **binding)
    show = partial(display.table, for_excel=table.with_cell_types)
    if group == PERSON:
        show(labelled.for_a_person, "for-a-person", first=labelled.guess_columns)
    elif group == AUTOMATIC:
        show(labelled.automatic, "labelled-automatically", first=labelled.label_columns)
    else:
        show(labelled.rows, "predictions", first=labelled.label_columns)
    notice("info", *labelled.notes)


def _show_unfamiliar(labelled: LabelledTable, table: Table) -> None:
    if labelled.groups.empty or labelled.drift is None:
        return
    st.subheader("Least familiar texts")
    steady = "" if labelled.drift.has_drifted else f" {labelled.drift.summary}"
    literal(f"Grouped by the terms that set them apart; pick a group to list it. {RANKS_ONLY}{steady}", quiet=True)
    group = display.table(labelled.groups, "unfamiliar-groups", key="unfamiliar_group")
    display.table(
        labelled.group(group),
        "unfamiliar-texts",
        rows=6,
        first=["familiarity", "first guess"],
        for_excel=table.with_cell_types,
    )
