"""Take the result away: a model, a report, the settings, or the code."""

from functools import partial

import streamlit as st

from stclib.catalogue import EXAMPLES, MAX_EXAMPLES
from stclib.dashboard.controls import choice, panel
from stclib.dashboard.corpus.projects import download_project
from stclib.dashboard.page import require_labels
from stclib.dashboard.scores import score_line
from stclib.dashboard.sidebar import save_settings
from stclib.dashboard.text import literal, notice
from stclib.dashboard.transfers import download
from stclib.dashboard.use.model import loaded_model
from stclib.dashboard.waiting import progress
from stclib.dashboard.workspace import Workspace
from stclib.labelling.session import has_score
from stclib.model.model_file import model_bytes
from stclib.views import reproduce
from stclib.views.live_report import example_documents, texts_note
from stclib.views.report import report_html


def export_tab(work: Workspace) -> None:
    if len(work.corpus.named_classes) < 2:
        require_labels(work)
    if loaded_model(work):
        notice("info", f"These are made from {work.corpus.name} and the sidebar's settings, not the loaded model.")
    if has_score(work.experiment):
        score_line(work)
    model, report, settings = st.columns(3, border=True)
    with model:
        st.subheader("Model", anchor=False)
        st.caption("Use it with `stclib predict model.stclib FILE`, or load it above.")
        download("Download the model", partial(_model, work), "model.stclib", "application/zip")
    with report:
        st.subheader("Report", anchor=False)
        if has_score(work.experiment):
            _report_controls(work)
        else:
            st.caption("A report needs a score, and so labels.")
    with settings:
        st.subheader("Settings", anchor=False)
        st.caption("With the split and seed. Load them in the sidebar, or pass them to any command with `--settings`.")
        save_settings(work, work.settings, "export_settings")
    if work.corpus.has_labels:
        panel(work, "Get the same score from code", _code, is_open=True)


def _report_controls(work: Workspace) -> None:
    st.caption("One HTML file with live sliders, which needs no network. A large corpus takes a while.")
    binding = choice(work, "report_examples", EXAMPLES, within=(0, MAX_EXAMPLES))
    examples = st.number_input("Your texts in it, at most", 0, MAX_EXAMPLES, **binding)
    literal(texts_note(work.corpus, example_documents(work.experiment, work.settings, examples)), quiet=True)
    download("Download the report", partial(_report, work, examples), "report.html", "text/html")


def _model(work: Workspace) -> bytes:
    with progress("Fitting and calibrating…") as step:
        model = work.experiment.train(work.settings)
        model.calibration(step)
        return model_bytes(model)


def _report(work: Workspace, examples: int) -> str:
    warnings: list[str] = []
    with progress("Cross-validating…") as step:
        html = report_html(
            work.experiment,
            work.settings,
            examples=examples,
            sweeps=work.computed.sweep,
            progress=step,
            exploratory=work.project.exploratory,
            tuned=work.project.is_tuned,
            warn=warnings.append,
        )
    notice("warning", *warnings)
    return html


def _code(work: Workspace) -> None:
    recipe = reproduce.recipe(work.project)
    if recipe[0] == [reproduce.PROJECT_FILE]:
        st.caption("Only the project's file holds your label changes, added files and choices for each file.")
        download_project(work.project, reproduce.PROJECT_FILE)
    st.code(reproduce.python_code(*recipe), language="python", wrap_lines=True)
    st.caption("Or in a POSIX shell, such as bash or zsh. On Windows, use Git Bash or WSL.")
    st.code(reproduce.shell_command(*recipe), language="bash", wrap_lines=True)
