"""The weights themselves: by class, by term and by document."""

import streamlit as st

from stclib.experiment.weight_tables import WeightTables, document_weights, term_across_schemes
from stclib.settings import scheme_of, text_options
from stclib.text.spans import mark_terms, typed_term
from stclib.ui import display
from stclib.ui.controls import tabs
from stclib.ui.page import page
from stclib.ui.pickers import pick_class, pick_document
from stclib.ui.text import literal, notice
from stclib.views.arithmetic import arithmetic
from stclib.views.bars import document_bars, term_bars
from stclib.views.chart import colours
from stclib.views.grids import term_map
from stclib.views.shading import shaded_document

TOP_TERMS = 15

with page("Weights") as work:
    settings, corpus, scheme = work.settings, work.corpus, scheme_of(work.settings)
    st.title("Weights")
    st.markdown(f"**{settings.scheme}**: `weight = {scheme.formula}`. {scheme.summary}")
    parts = [f"`{name} = {factor.formula}`" for name, factor in scheme.factor_records(settings.entropy).items()]
    parts += ["`P = 1 + Ws + a·U` (reconstructed)"] * scheme.positions
    st.caption("\u2003".join([*parts, "Learnt from the training documents; Method explains each symbol."]))
    if settings.subwords:
        st.caption("Whole words are shown here. The Classify page shows what their pieces add.")
    training = work.experiment.training_set(settings)
    with st.spinner("Weighting…"):
        weights = WeightTables(training, settings)
    by_class, by_term, by_document = tabs("weights_tab", ["A class", "A term", "A document"])

    if by_class.open:
        with by_class:
            top, every = st.columns([1, 2], gap="large")
            with top:
                code = pick_class(work)
                display.chart(term_bars(weights.top_terms(code, TOP_TERMS), code))
            with every:
                wanted = st.text_input("Search its terms", placeholder="part of a term").strip().lower()
                table = work.study.remember(("class", settings, code), lambda: weights.of_class(code))
                display.table(table[table["term"].str.contains(wanted, regex=False)], "class-weights", rows=11)
            st.caption(
                "weight: the mean over the class's training documents. n_c and n: the documents that hold the term, in "
                "the class and in all. tf, local, Ws, U and P: means over the n_c."
            )

    if by_term.open:
        with by_term:
            suggestion = "".join(weights.top_terms(training.codes[0], 1)["term"])
            typed = st.text_input("Term", placeholder=suggestion, width=320, key="term", persist_state="session")
            term = typed_term(typed, text_options(settings)) if typed.strip() else suggestion
            table = work.study.remember(("term", settings, term), lambda: term_across_schemes(training, settings, term))
            if table.empty:
                notice("info", f"“{typed}” is not among the terms kept from the training documents.")
            else:
                literal(f"The mean weight of “{term}” in each class's training documents, under each scheme.")
                display.chart(term_map(table, corpus.labels, limit=15))

    if by_document.open:
        with by_document:
            if (document := pick_document(work)) is None:
                st.stop()
            code = corpus.required_codes()[document]
            text = mark_terms(corpus.texts.iloc[[document]], text_options(settings))
            table = document_weights(training, settings, work.experiment.index(settings), document)
            if table.empty:
                st.html(shaded_document(text, {}, "#000000"))
                notice(
                    "info", "None of this document's terms is kept from the training documents, so it has no weights."
                )
                st.stop()
            shading = st.empty()
            bars, steps = st.columns(2, gap="large")
            with steps:
                # In the order of the alphabet, which a slider does not change.
                terms = sorted(table.index)
                key = f"term_{work.study.serial}_{document}"
                if st.session_state.get(key) not in terms:
                    st.session_state[key] = table.index[0]
                term = st.selectbox("The arithmetic for", terms, key=key)
                display.table(arithmetic(table.loc[term], text, settings), "arithmetic", rows=12)
            shading.html(shaded_document(text, table["weight"].to_dict(), colours(code).item(), chosen=term))
            with bars:
                display.chart(document_bars(table.head(TOP_TERMS), code))
                st.caption("Bars are the weights now; ticks are where they would be with all four sliders at 0.")
