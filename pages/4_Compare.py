"""Which scheme is best here, and is the difference real?"""

import pandas as pd
import streamlit as st

from stclib.catalogue import CLASSIFIERS, SCHEMES
from stclib.experiment import compare
from stclib.experiment.folds import SCIKIT_LEARN
from stclib.experiment.mistakes import changed_documents
from stclib.ui import display
from stclib.ui.controls import tabs
from stclib.ui.page import page
from stclib.ui.text import literal, notice
from stclib.ui.waiting import evaluated, may_sweep, progress
from stclib.views import tables
from stclib.views.chart import percent, points
from stclib.views.comparisons import interval_chart, paper_figure

CHARTED_CLASSES = 15
CROSS_VALIDATED = (
    "Five-fold cross-validation, repeated twice, on the training documents. Differences are in points; verdicts use "
    "the corrected resampled t-test with Holm's correction, at the 5% level."
)


def show_verdicts(table: pd.DataFrame, name: str) -> None:
    display.table(tables.verdicts(table), name, rows=20, for_papers=True)
    display.chart(interval_chart(name, table))


with page("Compare") as work:
    settings, study = work.settings, work.study
    st.title("Compare")
    paper, leaders, parts, pinned = tabs(
        "compare_tab", ["The paper's experiment", "Leaderboard", "Ablation", "Pinned settings"]
    )

    if paper.open:
        with paper:
            with st.spinner("Scoring four schemes…"):
                results = compare.paper_experiment(work.experiment, settings)
            table = compare.paper_table(results)
            literal(
                f"Li and Qu's three schemes and contrast-itc on {work.corpus.name}, with the centroid classifier and "
                f"your weights: {work.experiment.split_summary}. These are this corpus's scores, not the paper's.",
                quiet=True,
            )
            st.subheader("F-score by class, as in its Figure 1")
            if len(work.corpus.labels) > CHARTED_CLASSES:
                st.caption(f"The {CHARTED_CLASSES} classes on which the schemes differ most.")
            display.chart(paper_figure(table, CHARTED_CLASSES))
            st.subheader("Recall and precision, as in its Tables 1 to 3")
            display.table(tables.paper_scores(table, "recall", "precision"), "recall-and-precision", for_papers=True)
            st.subheader("The figure's F-scores")
            display.table(tables.paper_scores(table, "f1"), "f-scores", for_papers=True)
            st.subheader("Overall")
            display.table(tables.paper_totals(compare.paper_summary(results)), "overall", for_papers=True)

    if leaders.open:
        with leaders:
            left, middle, right = st.columns([5, 3, 4])
            schemes = left.multiselect("Schemes", list(SCHEMES), compare.usual_schemes(settings))
            classifiers = middle.multiselect("Classifiers", list(CLASSIFIERS), [settings.classifier])
            methods = compare.contenders(settings, schemes, classifiers)
            baseline = right.selectbox("Baseline", list(methods), index=list(methods).index(SCIKIT_LEARN))
            st.caption(CROSS_VALIDATED)
            sweep = study.sweep(settings, compare.REPEATS)
            if may_sweep(sweep, methods.values(), "Run the leaderboard"):
                with progress("Cross-validating…") as step:
                    table = compare.leaderboard(sweep, methods, baseline, step)
                show_verdicts(table, "leaderboard")

    if parts.open:
        with parts:
            st.caption(CROSS_VALIDATED)
            sweep = study.sweep(settings, compare.REPEATS)
            steps, readings = compare.ablation_steps(settings), compare.entropy_readings(settings)
            if may_sweep(sweep, [*steps.values(), *readings.values()], "Run the ablation"):
                with progress("Cross-validating…") as step:
                    added = compare.ablation(sweep, steps, step)
                    entropies = compare.leaderboard(sweep, readings, "off", step)
                st.subheader("What each part adds to the row above")
                st.caption("Under improved-itc the third step is E; otherwise it is contrast-itc's K and square root.")
                show_verdicts(added, "ablation")
                st.subheader("The four readings of improved-itc's entropy")
                show_verdicts(entropies, "entropy-readings")

    if pinned.open:
        with pinned:
            result = evaluated(work)
            if st.button("Pin the current settings", type="primary", icon=":material/push_pin:"):
                study.pinned = result
            if study.pinned is None:
                st.caption("Pin, then move the sliders, to see which test documents get fixed and which get broken.")
                st.stop()
            gain = result.gain_over(study.pinned)
            notice(
                "info",
                f"Pinned: {tables.settings_line(study.pinned.settings)}. Macro-F1 {percent(study.pinned.macro_f1)}.",
                f"Now: {tables.settings_line(settings)}. Macro-F1 {percent(result.macro_f1)}, "
                f"{points(gain.difference)} points ({gain.verdict}; exploratory, since these are the test documents).",
            )
            for name, documents in zip(
                ("Fixed", "Broken"), changed_documents(work.corpus, study.pinned, result), strict=True
            ):
                st.subheader(f"{name}: {len(documents):,}")
                if len(documents):
                    display.table(documents, name.lower(), rows=6)
