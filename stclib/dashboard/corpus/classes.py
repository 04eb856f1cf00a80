"""The classes: their sizes, merging them and leaving them out."""

from collections.abc import Callable
from dataclasses import dataclass

import streamlit as st

from stclib.dashboard import display, intake
from stclib.dashboard.controls import action, panel
from stclib.dashboard.naming import describe_classes
from stclib.dashboard.text import literal, notice
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.evaluation.description import class_sizes
from stclib.labelling.history import RowId
from stclib.project.documents import Documents
from stclib.project.source import CLASS_OPTIONS
from stclib.views.shapes import class_bars
from stclib.wording import counted, quoted

_CHARTED_CLASSES = 20
_ROWS_ASKED = 10
_SHOWN_CHARACTERS = 200


@dataclass
class _Restoring:
    documents: Documents | None = None  # those about whose rows the user is being asked


def classes_tab(work: Workspace) -> None:
    corpus = work.corpus
    if not corpus.has_labels:
        describe_classes(work)
        return
    sizes, edits = st.columns(2, gap="large")
    with sizes:
        codes, counts = class_sizes(corpus, _CHARTED_CLASSES)
        display.chart(class_bars("class-sizes", "Documents", corpus.labels, codes, counts, ","))
        if len(codes) < len(corpus.labels):
            st.caption(f"The largest and the smallest of {len(corpus.labels):,} classes.")
    with edits:
        _controls(work)
    panel(work, "Name or describe a class", describe_classes)


def _controls(work: Workspace) -> None:
    labels = work.corpus.labels
    classes_key = f"chosen_classes_{work.computed.serial}"
    name_key = f"merged_name_{work.computed.serial}"
    chosen = st.multiselect("Classes", labels, key=classes_key, placeholder="Choose classes to merge or leave out")
    st.text_input("Name when merged", key=name_key, placeholder=" + ".join(chosen))

    # The boxes are read at the click: a name typed just before it arrives with it.
    def merge(documents: Documents) -> Documents:
        classes = st.session_state[classes_key]
        if len(classes) < 2:
            raise StclibError("Choose two classes or more to merge.")
        return documents.merging(classes, st.session_state[name_key].strip() or " + ".join(classes))

    def button(label: str, edit: Callable[[Documents], Documents], *, is_ready: object) -> None:
        st.button(label, disabled=not is_ready, on_click=action(work, intake.edit_classes, work, edit))

    with st.container(horizontal=True):
        button("Merge", merge, is_ready=len(chosen) > 1)
        button("Leave out", lambda documents: documents.leaving_out(st.session_state[classes_key]), is_ready=chosen)
        is_edited = bool(work.source.options.keys() & set(CLASS_OPTIONS))
        st.button("Restore all classes", disabled=not is_edited, on_click=action(work, _restore, work))
    if work.state(_Restoring).documents is work.project.documents:
        with st.container(border=True, key="restoring"):
            _ask_about_rows(work, work.project.documents)


def _restore(work: Workspace) -> None:
    if work.project.documents.rows_in_merged_classes():
        work.state(_Restoring).documents = work.project.documents
    else:
        intake.edit_classes(work, Documents.restored)


def _ask_about_rows(work: Workspace, documents: Documents) -> None:
    """The first rows have a box each, and the others a box for each merged class."""
    stranded = documents.rows_in_merged_classes()
    notice("warning", f"You gave {counted(len(stranded), 'row')} a merged class. Choose what to give instead.")
    keys: dict[RowId, str] = {}

    def ask(rows: list[RowId], merged: str, about: str) -> None:
        key = f"restored_class_{work.computed.serial}_{rows[0]}"
        keys.update(dict.fromkeys(rows, key))
        literal(about, quiet=True)
        st.selectbox(
            "Class",
            [*documents.merged_into(merged), merged],
            index=None,
            format_func=lambda name: f"{name} (stays a class of its own)" if name == merged else name,
            key=key,
            placeholder="Choose a class",
            label_visibility="collapsed",
        )

    rows = list(stranded)
    for row in rows[:_ROWS_ASKED]:
        ask([row], stranded[row], _described(documents, row))
    for merged in dict.fromkeys(stranded[row] for row in rows[_ROWS_ASKED:]):
        others = [row for row in rows[_ROWS_ASKED:] if stranded[row] == merged]
        ask(others, merged, f"{counted(len(others), 'more row')} of {quoted(merged)}")

    def restore(latest: Documents) -> Documents:
        answers = {row: st.session_state.get(key) for row, key in keys.items()}
        return latest.restored_with({row: label for row, label in answers.items() if label})

    with st.container(horizontal=True):
        st.button("Restore with these", type="primary", on_click=action(work, intake.edit_classes, work, restore))
        st.button("Stay merged", on_click=setattr, args=(work.state(_Restoring), "documents", None))


def _described(documents: Documents, row: RowId) -> str:
    table, columns = documents.source.table, documents.source.columns
    is_row = documents.source.row_ids == row
    cells = table.frame[is_row].iloc[0]
    text = " ".join(cells[name] for name in (columns.title, columns.abstract, columns.body) if name)
    return f"{table.describe_rows(is_row)}: {text[:_SHOWN_CHARACTERS]}"
