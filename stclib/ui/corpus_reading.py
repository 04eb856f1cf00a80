"""The Corpus page's controls for reading a file: upload, encoding, columns and classes."""

from functools import partial
from typing import Any

import streamlit as st

from stclib.corpus.titles import TITLE_PATTERNS
from stclib.ui import display
from stclib.ui.controls import bound, optional_choice
from stclib.ui.source import ROLES, Source
from stclib.ui.text import literal, notice
from stclib.ui.uploads import uploader
from stclib.ui.workspace import Workspace
from stclib.views.tables import corpus_size

_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "shift_jis", "euc-kr", "mac-roman")
_HEADERS = {"is a header": True, "is data": False}
_PREVIEW_ROWS = 8
_FORMATS = (
    "CSV or other delimited text, xlsx, xls, ods, JSON, JSON Lines, Parquet, fastText, or a zip with a folder per "
    "class; text may be gzipped. Several files are read as parts of one corpus. Uploads stay in memory."
)


def upload(work: Workspace) -> None:
    uploader(
        work,
        "Upload labelled texts",
        "corpus_upload",
        lambda files: work.open_new(Source(files).read()),
        accept_multiple_files=True,
    )
    st.caption(_FORMATS)


def status(work: Workspace) -> None:
    if work.draft.error:
        notice("error", work.draft.error, f"Until that is put right, {work.corpus.name} stays open.")
    else:
        notice("success", f"{work.corpus.name} is open: {corpus_size(work.corpus)}.")


def _reread(work: Workspace, name: str, value: Any) -> None:
    work.open(work.draft.changed(**{name: value}))


def columns(work: Workspace) -> None:
    draft, table = work.draft, work.draft.table
    if table is not None:
        taken = {role: getattr(draft.columns, role, None) for role in ROLES}

        def assign(role: str, name: str | None) -> None:
            # The other roles stay as shown, and one that held this column gives it up.
            roles = {other: None if held == name else held for other, held in taken.items()} | {role: name}
            changes = {f"{other}_column": held or "" for other, held in roles.items()}
            work.open(draft.changed(**(changes if draft.columns else {f"{role}_column": name or ""})))

        for role, place in zip(ROLES, st.columns(len(ROLES)), strict=True):
            with place:
                optional_choice(
                    work, role.capitalize(), f"{role}_column", list(table.frame), taken[role], partial(assign, role)
                )
    _file_options(work)
    if table is not None:
        literal(
            f"The first rows of {table.name}, as read" + (f" in {table.encoding}" if table.encoding else ""), quiet=True
        )
        st.dataframe(display.clipped(table.frame.head(_PREVIEW_ROWS)), hide_index=True, height="content")


def _file_options(work: Workspace) -> None:
    options, table = work.draft.options, work.draft.table
    titles, encoding, header, sheet = st.columns(4)
    with titles:
        optional_choice(
            work,
            "Title from the text",
            "title_from",
            list(TITLE_PATTERNS),
            options.get("title_from"),
            partial(_reread, work, "title_from"),
            none="no",
            help="For a file with one text column.",
        )
    if work.draft.sample:
        return
    with encoding:
        chosen = options.get("encoding")
        known = list(dict.fromkeys([*_ENCODINGS, *filter(None, [chosen])]))
        optional_choice(
            work,
            "Encoding",
            "encoding",
            known,
            chosen,
            partial(_reread, work, "encoding"),
            none="detected",
            accept_new_options=True,
            disabled=table is not None and not (table.encoding or chosen),
            help="For text files. Workbooks and Parquet need none.",
        )
    with header:
        said = next((text for text, value in _HEADERS.items() if value is options.get("header")), None)
        guess = "guessed" if table is None else f"{'is a header' if table.has_header else 'is data'} (guessed)"
        optional_choice(
            work,
            "First row",
            "header",
            list(_HEADERS),
            said,
            lambda text: _reread(work, "header", _HEADERS.get(text)),
            none="guessed" if said else guess,
        )
    if table is not None and len(table.sheets) > 1 and table.sheet in table.sheets:
        sheet.selectbox("Sheet", table.sheets, **bound(work, "sheet", table.sheet, partial(_reread, work, "sheet")))


def test_file(work: Workspace) -> None:
    if work.draft.sample:
        return

    def use(files: Any) -> None:
        work.open_new(work.draft.changed(test=files, split_column=None))

    uploader(work, "Or test on a separate file", "test_upload", use, accept_multiple_files=True)
    if "test" in work.draft.options:
        st.button("Drop the test file", on_click=use, args=(None,))


def classes(work: Workspace) -> None:
    """Merge classes or leave them out. A change that fails is reported and not kept."""
    source, labels, serial = work.source, work.corpus.labels, work.study.serial
    merged, left_out = source.options.get("merge", {}), source.options.get("leave_out", [])

    def edit(**changes: Any) -> None:
        edited = source.changed(**changes)
        if edited.error:
            work.messages.append(("error", edited.error))
        else:
            work.open(edited)

    chosen = st.multiselect(
        "Classes", labels, key=f"chosen_classes_{serial}", placeholder="Choose classes to merge or leave out"
    )
    name = st.text_input("Name when merged", key=f"merged_name_{serial}", placeholder=" + ".join(chosen)).strip()

    def merge() -> None:
        edit(merge=merged | dict.fromkeys(source.labels_in_file(chosen), name or " + ".join(chosen)))

    with st.container(horizontal=True):
        st.button("Merge", disabled=len(chosen) < 2, on_click=merge, help="Needs two classes or more.")
        st.button("Leave out", disabled=not chosen, on_click=edit, kwargs={"leave_out": [*left_out, *chosen]})
        st.button(
            "Restore all classes",
            disabled=not (merged or left_out),
            on_click=edit,
            kwargs={"merge": None, "leave_out": None},
        )
