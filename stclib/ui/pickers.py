"""Choose a class or a document, and go on showing it while the settings change."""

import streamlit as st

from stclib.experiment.description import document_names, matching_documents
from stclib.ui.workspace import Workspace

_OFFERED = 500


def pick_class(work: Workspace, *, show_label: bool = True) -> int:
    labels = work.corpus.labels
    return st.selectbox(
        "Class",
        range(len(labels)),
        format_func=labels.__getitem__,
        key=f"class_{work.study.serial}",
        persist_state="session",
        label_visibility="visible" if show_label else "collapsed",
    )


def pick_document(work: Workspace) -> int | None:
    search, choice = st.columns([1, 3])
    key = f"document_{work.study.serial}"
    wanted = search.text_input(
        "Find a document", placeholder="words, or a row number", key=f"find_{key}", persist_state="session"
    )
    found = work.study.remember(("documents", wanted), lambda: matching_documents(work.corpus, wanted))
    if not len(found):
        st.caption("No document holds that text.")
        return None
    names = document_names(work.corpus, found[:_OFFERED])
    label = "Document" if len(found) <= _OFFERED else f"Document (the first {_OFFERED} of {len(found):,})"
    return choice.selectbox(label, list(names), format_func=names.__getitem__, key=key, persist_state="session")
