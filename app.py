"""Home: the score, and what is behind it, beside the sliders."""

import streamlit as st

from stclib.experiment.compare import plain_tfidf
from stclib.experiment.significance import UNCLEAR
from stclib.experiment.weight_tables import WeightTables
from stclib.ui import display
from stclib.ui.navigation import link
from stclib.ui.page import page
from stclib.ui.pickers import pick_class
from stclib.ui.text import literal, notice
from stclib.ui.waiting import evaluated
from stclib.views.bars import f_score_bars, term_bars
from stclib.views.chart import percent, points
from stclib.views.grids import confusion_matrix
from stclib.views.tables import span

SHOWN_CLASSES = 8
TOP_TERMS = 18

with page("Home") as work:
    settings, experiment = work.settings, work.experiment
    result, baseline = evaluated(work), evaluated(work, plain_tfidf(settings))
    gain = work.study.remember(("gain", settings), lambda: result.gain_over(baseline))
    is_cut = len(result.labels) > SHOWN_CLASSES

    score, change, accuracy = st.columns(3, border=True, gap="small")
    with score:
        st.metric("Macro-F1", percent(result.macro_f1), help="The mean of the classes' F-scores on the test documents.")
        st.caption(f"95% interval {span(*result.macro_f1_interval)}")
    with change:
        st.metric(
            "Change against TF-IDF",
            f"{points(gain.difference)} points",
            help=f"TF-IDF on whole words, with this classifier and text options, scores {percent(baseline.macro_f1)}.",
        )
        st.caption(f"{gain.verdict.capitalize()}: {points(gain.low)} to {points(gain.high)}")
    with accuracy:
        st.metric("Accuracy", percent(result.accuracy))
        st.caption(
            f"{result.test:,} test documents" + (f", {result.unlabelled:,} unlabelled" if result.unlabelled else "")
        )

    with st.container(horizontal=True, vertical_alignment="center"):
        lines = []
        if settings.min_confidence:
            lines.append(f"Texts under the confidence threshold of {settings.min_confidence:g} count as errors.")
        if gain.is_loss:
            lines.append(f"These settings lose to TF-IDF here{', though within noise' * (gain.verdict == UNCLEAR)}.")
        if work.study.explored:
            lines.append(
                "This score is exploratory: you have seen the test documents' results while changing settings."
            )
        if lines:
            notice("warning", " ".join(lines))
        else:
            literal(f"{work.corpus.name}: {experiment.split_summary}. Move a slider to see what changes.", quiet=True)
        if gain.is_loss:
            link("Compare", "Compare")
        elif work.study.explored:
            link("Tune", "Tune fairly")
        elif work.source.sample:
            link("Corpus", "Upload your own texts")
        else:
            link("Results", "See the mistakes")

    scores, terms = st.columns([3, 2], gap="large")
    with scores:
        st.subheader(f"F-score: the {SHOWN_CLASSES} weakest classes" if is_cut else "F-score by class", anchor=False)
        display.chart(f_score_bars(result, SHOWN_CLASSES, height=130))
        st.subheader(f"The {SHOWN_CLASSES} most confused classes" if is_cut else "Confusion matrix", anchor=False)
        display.chart(confusion_matrix(result, SHOWN_CLASSES, height=160))
    with terms:
        st.subheader("Top terms of a class", anchor=False)
        code = pick_class(work, show_label=False)
        top = WeightTables(experiment.training_set(settings), settings).top_terms(code, TOP_TERMS)
        display.chart(term_bars(top, code))
    notice("info", *experiment.warnings)
