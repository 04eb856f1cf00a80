"""Take the result away: a model, a report, the settings, or the code."""

import streamlit as st

from stclib.model.storage import model_bytes
from stclib.ui import display
from stclib.ui.page import page
from stclib.ui.settings_file import save_settings
from stclib.ui.text import literal
from stclib.ui.waiting import evaluated
from stclib.views import reproduce
from stclib.views.chart import percent
from stclib.views.report import report_html
from stclib.views.tables import settings_line

with page("Export") as work:
    settings, experiment, study = work.settings, work.experiment, work.study
    st.title("Export")
    literal(f"{work.corpus.name} with {settings_line(settings)}: macro-F1 {percent(evaluated(work).macro_f1)}.")

    model, report, saved = st.columns(3, border=True)
    with model:
        st.subheader("Model")
        display.download(
            "Download the model", lambda: model_bytes(experiment.train(settings)), "model.stclib", "application/zip"
        )
        st.caption(
            f"Fitted on {experiment.training_summary}. "
            "Use it with `stclib predict model.stclib FILE`, or on the Classify page."
        )
    with report:
        st.subheader("Report")
        display.download(
            "Download the report",
            lambda: report_html(experiment, settings, sweeps=study.sweep, exploratory=study.explored),
            "report.html",
            "text/html",
        )
        st.caption("One HTML file that needs no network. It includes the leaderboard, so a large corpus takes a while.")
    with saved:
        st.subheader("Settings")
        save_settings(settings, "export_settings")
        st.caption(
            "Load them in the sidebar, or pass them to any command with `--settings`. "
            "This page's address holds them too."
        )

    st.header("Get the same score from code")
    recipe = (work.source.file_names, work.source.named_options, work.split, settings)
    st.code(reproduce.python_code(*recipe), language="python", wrap_lines=True)
    st.code(reproduce.shell_command(*recipe), language="bash", wrap_lines=True)
