"""Export: the file with its labels as they now stand."""

import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.text import literal
from stclib.dashboard.transfers import download
from stclib.dashboard.workspace import Workspace
from stclib.labelling.exporting import labelled_table
from stclib.labelling.history import current_labels
from stclib.views import exports


def export_labels(work: Workspace) -> None:
    project = work.project
    now = current_labels(project.history)
    frame = work.computed.remember(
        "labelled table", lambda: labelled_table(project.table, project.columns, project.row_ids, now, work.corpus)
    )
    sources = frame.iloc[:, -1].replace("", "no label").value_counts()
    literal(
        f"Every row and column in order, with each label's source in the last column: "
        f"{', '.join(f'{source} ({count:,})' for source, count in sources.items())}. No prediction is written."
    )
    with st.container(horizontal=True):
        download("CSV", lambda: exports.spreadsheet_csv(frame), "labelled.csv", "text/csv")
        download(
            "Excel", lambda: exports.xlsx(project.table.with_cell_types(frame)), "labelled.xlsx", exports.XLSX_MIME
        )
    if note := work.computed.remember("labelled table's guard", lambda: exports.guard_note(frame)):
        literal(note, quiet=True)
    display.preview(frame, height="auto")
    if project.documents.is_frozen:
        st.caption("Keep the column `drawn_as`: it says which rows are test documents when this file is read again.")
