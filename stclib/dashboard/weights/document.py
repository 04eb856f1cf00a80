"""One document on the Weights page: its words shaded, and one term's arithmetic."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.controls import choice_among, panel, selectbox
from stclib.dashboard.explanation import explain_document
from stclib.dashboard.live.sliders import Event, on_click
from stclib.dashboard.live.views import live_view
from stclib.dashboard.pickers import pick_document
from stclib.dashboard.slider_curves import slider_curves
from stclib.dashboard.text import notice
from stclib.dashboard.word_edits import term_buttons
from stclib.dashboard.workspace import Workspace
from stclib.explain.arithmetic import Arithmetic
from stclib.explain.changes import training_behind
from stclib.explain.weight_tables import as_shown, document_weights, weightless_words
from stclib.features.text.index import Index
from stclib.features.text.zones import mark_terms
from stclib.model.training import TrainingSet
from stclib.settings import text_options
from stclib.views.arithmetic import class_table, legend, steps_table
from stclib.views.chart import NEUTRAL, colours
from stclib.views.document import DocumentView
from stclib.views.explanation import shaded_document
from stclib.views.weights import document_bars

_BARS = 15
_TERM = "weights_step"


@dataclass
class _FirstTerm:
    """The heaviest term at first sight. It is held, so that a slider move shows the same term's new weight."""

    document: str = ""
    term: str = ""


def document_tab(work: Workspace) -> None:
    picker, term_box = st.columns([4, 1])
    with picker:
        document = pick_document(work)
    if document is None:
        return
    training = training_behind(work.experiment, work.settings, document)
    row = work.experiment.index(work.settings).rows(np.array([document]))
    row = training.embedded(work.settings).space.accents.restored(row)
    table = document_weights(training, work.settings, row)
    with term_box:
        term = _pick_term(work, document, table) if len(table) else ""
    _live(work, document)
    _arithmetic(work, training, document, row, table, term)
    panel(work, "What each word adds to the score", lambda _: explain_document(work, document))
    panel(work, "What each slider does", lambda _: slider_curves(work, document, training))
    if len(table):
        panel(work, "Every term's weight", lambda _: _every_term(work, document, table))


def _live(work: Workspace, document: int) -> None:
    view = work.computed.remember(
        ("document view", work.settings, document), lambda: DocumentView(work.experiment, work.settings, document)
    )
    live = live_view(work, ("document", document), view.frame)
    terms, classes = st.columns(2, gap="large")
    with terms:
        live.show(view.terms(live.frame))
    with classes:
        live.show(view.class_scores(live.frame))


def _first_class(work: Workspace, document: int) -> int:
    return int(work.corpus.label_matrix[[document]].argmax())


def _every_term(work: Workspace, document: int, table: pd.DataFrame) -> None:
    bars, figures = st.columns([2, 3], gap="medium")
    with bars:
        display.chart(document_bars(table.head(_BARS), _first_class(work, document)))
        st.caption("Bars are the weights now; ticks are where they would be with all four sliders at 0.")
    with figures:
        shown = as_shown(table.drop(columns=["document", "flat"]), work.settings)
        picked = display.table(shown, "document-weights", rows=11, key="weighed", first=["term", "weight", "product"])
        term_buttons(work, picked, "document")


def _arithmetic(
    work: Workspace, training: TrainingSet, document: int, row: Index, table: pd.DataFrame, term: str
) -> None:
    settings = work.settings
    text = mark_terms(work.corpus.texts.iloc[[document]], text_options(settings))
    text = training.embedded(settings).space.accents.restored_text(text)
    colour = colours(_first_class(work, document)).item()
    weights = table["weight"]
    unseen, dropped = weightless_words(training, settings, row)
    left, right = st.columns([2, 3], gap="medium")
    words = left.container(gap="xsmall", key="weighted_document")
    words.html(shaded_document(text, weights.to_dict(), colour, NEUTRAL, chosen=term, unseen=unseen))
    words.html(legend(colour, dropped, has_unseen=bool(unseen), has_negative=bool((weights < 0).any())))
    with right:
        if not term:
            notice("info", "None of this document's terms is kept from the training documents, so it has no weights.")
            return
        arithmetic = Arithmetic(training, settings, row, text, term)
        st.html(steps_table(arithmetic.steps()))
    words.html(class_table(arithmetic.by_class(), work.corpus.labels))


def _pick_term(work: Workspace, document: int, table: pd.DataFrame) -> str:
    about = f"{work.computed.digest} {work.project.row_ids[document]}"
    terms = sorted(table.index)
    first = work.state(_FirstTerm)
    if first.document != about or first.term not in terms:
        first.document = about
        first.term = table.index[0]

    def clicked(event: Event) -> None:
        if event["term"] in terms:
            work.choose(_TERM, event["term"], about)

    on_click(work, "word", clicked)
    return selectbox("The arithmetic for", **choice_among(work, _TERM, terms, first.term, about=about))
