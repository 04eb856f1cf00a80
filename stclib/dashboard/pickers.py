"""Choose a class or a document, and go on showing it while the settings change."""

import numpy as np
import streamlit as st

from stclib.dashboard.controls import bound_among, choice, selectbox
from stclib.dashboard.workspace import Workspace
from stclib.data.finding import matching_documents
from stclib.evaluation.description import document_names

_OFFERED = 500


def chosen_class(work: Workspace) -> int:
    labels = work.corpus.labels
    chosen = work.chosen("class")
    return labels.index(chosen) if chosen in labels else 0


def pick_class(work: Workspace, *, show_label: bool = True) -> int:
    labels = work.corpus.labels
    codes = range(len(labels))
    shown = chosen_class(work)
    binding = bound_among(work, "class", codes, shown, lambda code: work.choose("class", labels[code]), labels)
    visibility = "visible" if show_label else "collapsed"
    return selectbox("Class", format_func=lambda code: labels[code], label_visibility=visibility, **binding)


def pick_document(work: Workspace) -> int | None:
    file_digest = work.source.files[0].digest[:16]
    search, box = st.columns([1, 3])
    binding = choice(work, "find_document", "", about=file_digest)
    wanted = search.text_input("Find a document", placeholder="words, or a row number", **binding)
    found = work.computed.remember(("documents", wanted), lambda: matching_documents(work.corpus, wanted))
    if not len(found):
        st.caption("No document has that row number, or holds all of those words.")
        return None
    about = f"{file_digest} {wanted}"  # a pick lasts until another search, which starts from its best match

    def pick(document: int) -> None:
        work.choose("document", int(work.project.row_ids[document]), about)

    row_id = work.chosen("document", None, about)
    picked = found[work.project.row_ids[found] == row_id] if type(row_id) is int else found[:0]
    offered = found[:_OFFERED]
    names = document_names(work.corpus, np.concatenate([np.setdiff1d(picked, offered), offered]))
    label = "Document" if len(found) <= _OFFERED else f"Document (the first {_OFFERED} of {len(found):,})"
    shown = int(picked[0] if len(picked) else found[0])
    binding = bound_among(work, "document", names, shown, pick, (work.computed.serial, wanted))
    return selectbox(label, place=box, format_func=names.__getitem__, **binding)
