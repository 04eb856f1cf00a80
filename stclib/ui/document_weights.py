"""One document on the Weights page: its words shaded, and one term's arithmetic."""

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from stclib.experiment.weight_steps import Arithmetic
from stclib.experiment.weight_tables import document_weights, weightless_words
from stclib.settings import text_options
from stclib.text.spans import mark_terms
from stclib.ui import display
from stclib.ui.controls import choice
from stclib.ui.text import notice
from stclib.ui.workspace import Workspace
from stclib.views.arithmetic import class_table, legend, steps_table
from stclib.views.bars import document_bars
from stclib.views.chart import NEUTRAL, colours
from stclib.views.shading import shaded_document

_BARS = 15


def show_weights(work: Workspace, document: int, term_box: DeltaGenerator) -> None:
    settings, code = work.settings, work.corpus.required_codes()[document]
    training, row = work.experiment.training_set(settings), work.experiment.index(settings).rows(np.array([document]))
    text = mark_terms(work.corpus.texts.iloc[[document]], text_options(settings))
    table, colour = document_weights(training, settings, row), colours(code).item()
    shades = legend(colour, *weightless_words(training, settings, row), has_negative=bool((table["weight"] < 0).any()))
    if table.empty:
        st.html(shaded_document(text, {}, colour) + shades)
        notice("info", "None of this document's terms is kept from the training documents, so it has no weights.")
        return
    with term_box:
        term = _pick_term(work, document, table)
    arithmetic = Arithmetic(training, settings, row, text, term)
    words, sums = st.columns([2, 3], gap="medium")
    with words, st.container(gap="xsmall", key="weighted_document"):
        st.html(shaded_document(text, table["weight"].to_dict(), colour, NEUTRAL, chosen=term))
        st.html(shades)
        st.html(class_table(arithmetic.by_class(), work.corpus.labels))
    with sums:
        st.html(steps_table(arithmetic.steps()))
    bars, every = st.columns([2, 3], gap="medium")
    with bars:
        display.chart(document_bars(table.head(_BARS), code))
        st.caption("Bars are the weights now; ticks are where they would be with all four sliders at 0.")
    with every:
        shown = table.drop(columns=["document", "flat"]).rename(
            columns={"position_factor": "P", "raw_weight": "product"}
        )
        display.table(shown, "document-weights", rows=11, first=["term", "weight", "product"])


def _pick_term(work: Workspace, document: int, table: pd.DataFrame) -> str:
    """At first the heaviest. It is then held, so that a slider move shows the same term's new weight."""
    about, terms = f"{work.study.digest} {work.project.row_ids[work.corpus.places[document]]}", sorted(table.index)
    if work.chosen("weights_step", None, about) not in terms:
        work.choose("weights_step", table.index[0], about)
    return st.selectbox("The arithmetic for", terms, **choice(work, "weights_step", terms[0], among=terms, about=about))
