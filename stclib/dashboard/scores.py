"""The test score, and what a reader must know before trusting it, in the same words on every page."""

import streamlit as st

from stclib.dashboard.controls import action
from stclib.dashboard.text import literal
from stclib.dashboard.waiting import progress, remembered
from stclib.dashboard.workspace import Workspace
from stclib.data.cautions import labelling_cautions
from stclib.evaluation.pool_gain import pool_note
from stclib.evaluation.result import Result
from stclib.settings import Settings
from stclib.studies.tune import k_fold_note
from stclib.wording import percent, span


def evaluated(work: Workspace, settings: Settings | None = None) -> Result:
    """By default, under the settings in force."""
    with progress("Scoring…") as step:
        return work.experiment.evaluate(settings or work.settings, progress=step)


def cautions(work: Workspace) -> list[str]:
    settings = work.settings
    lines = []
    if settings.min_confidence:
        lines.append(f"Texts under the confidence threshold of {settings.min_confidence:g} count as errors.")
    if work.project.exploratory:
        lines.append("This score is exploratory, since you saw it while you chose the settings.")
    if work.project.tuned_on_tested:
        lines.append(work.computed.remember(("k-fold note", settings), lambda: k_fold_note(work.experiment, settings)))
    return lines + labelling_cautions(work.corpus)


def score_line(work: Workspace, opening: str = "On the test documents") -> None:
    result = evaluated(work)
    literal(
        f"{opening}, {result.score_name} is {percent(result.score)} (95% interval {span(*result.interval)}): "
        f"{work.experiment.split_summary}."
    )
    if lines := cautions(work):
        literal(" ".join(lines), quiet=True)


def pool_line(work: Workspace) -> None:
    """What the unlabelled rows add to the score, or an offer to find out."""
    settings = work.settings
    if not len(work.corpus.unlabelled):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        label = "Scoring without the unlabelled rows…"
        literal(remembered(work, ("pool", settings), label, lambda _: pool_note(work.experiment, settings)), quiet=True)
        if not settings.use_unlabelled:
            use = action(work, work.change, use_unlabelled=True)
            st.button("Learn from them", key="use_pool", type="tertiary", icon=":material/school:", on_click=use)
