"""The choice between the samples and the visitor's own corpus."""

import streamlit as st

from stclib.ui.controls import bound
from stclib.ui.samples import SAMPLE_NOTE, SAMPLES
from stclib.ui.source import Source
from stclib.ui.workspace import Workspace
from stclib.views.tables import corpus_size

_OWN = "own"


def corpus_picker(work: Workspace, key: str) -> None:
    names = ({_OWN: work.own.corpus.name} if work.own and work.own.corpus else {}) | SAMPLES

    def choose(name: str) -> None:
        work.open_new(work.own if name == _OWN and work.own else Source.of_sample(name))

    # The name is in the key because a widget does not notice that only its labels changed.
    binding = bound(work, f"{key}_{work.study.serial}", work.source.sample or _OWN, choose)
    st.selectbox(
        "Corpus", list(names), format_func=names.__getitem__, help="Upload your own on the Corpus page.", **binding
    )
    st.caption(SAMPLE_NOTE if work.source.sample else corpus_size(work.corpus))
