"""Scores per class, the confusion matrix, and the documents behind each cell."""

import streamlit as st

from stclib.experiment import mistakes
from stclib.ui import display
from stclib.ui.controls import tabs
from stclib.ui.explanation import show_explanation
from stclib.ui.page import page
from stclib.ui.text import literal, notice
from stclib.ui.waiting import evaluated, held_out
from stclib.views import tables
from stclib.views.chart import percent
from stclib.views.grids import confusion_matrix

USUAL_CLASSES, MOST_CLASSES = 15, 100
DOUBTFUL = 50

with page("Results") as work:
    settings, corpus, experiment = work.settings, work.corpus, work.experiment
    st.title("Results")
    result, majority = evaluated(work), experiment.majority_baseline(settings)
    literal(
        f"Macro-F1 {percent(result.macro_f1)} (95% interval {tables.span(*result.macro_f1_interval)}) and accuracy "
        f"{percent(result.accuracy)}. Always answering the majority class gives {percent(majority.macro_f1)} and "
        f"{percent(majority.accuracy)}."
    )
    classes = len(result.labels)
    scores, matrix = st.columns([2, 3], gap="large") if classes <= 8 else (st.container(), st.container())
    with scores:
        st.subheader("Per class")
        display.table(tables.per_class(result), "per-class", rows=8)
    with matrix:
        st.subheader("Confusion matrix")
        with st.container(horizontal=True, vertical_alignment="center"):
            unit = st.segmented_control(
                "Cells", ["Counts", "Row shares"], default="Counts", required=True, label_visibility="collapsed"
            )
            everything = f"All {classes} classes" if classes <= MOST_CLASSES else f"The {MOST_CLASSES} most confused"
            limit = MOST_CLASSES if classes > USUAL_CLASSES and st.toggle(everything) else USUAL_CLASSES
            st.caption(
                "Click a cell to list its documents below."
                + (f" These are the {limit} most confused classes." if classes > limit else "")
            )
        view = confusion_matrix(result, limit, shares=unit == "Row shares", clickable=True)
        picked = display.chart(
            view,
            key=f"confusion_{work.study.serial}",
            on_click=lambda _: st.session_state.update(results_tab="Documents"),
        )

    documents, confused, doubtful = tabs("results_tab", ["Documents", "Most confused", "Doubtful labels"])
    if documents.open:
        with documents:
            cell = mistakes.picked_cell(result, picked["order"], picked["column"]) if picked else None
            listed = mistakes.cell_documents(corpus, result, cell)
            true, predicted = mistakes.label_names(corpus, cell or (0, 0))
            literal(
                (f"True {true}, predicted {predicted}" if cell else "Every mistake")
                + f": {len(listed):,} test documents."
            )
            if len(listed):
                document = display.table(listed, "documents", rows=6, key=f"documents_{work.study.serial}_{cell}")
                st.subheader(f"Why row {listed.loc[document, 'row']} went that way")
                with st.spinner("Explaining…"):
                    model = experiment.model_that_tested(settings, document)
                title, abstract, body = corpus.texts.iloc[document]
                why = model.explain(body, title=title, abstract=abstract)
                show_explanation(model, why, corpus.labels, listed.loc[document, "label"])
    if confused.open:
        with confused:
            display.table(tables.confusions(result, 100), "most-confused")
    if doubtful.open:
        with doubtful:
            st.caption("Training documents that a model fitted without them puts most firmly in another class.")
            display.table(held_out(work).doubtful(DOUBTFUL), "doubtful-labels")
    notice("info", *result.notes)
