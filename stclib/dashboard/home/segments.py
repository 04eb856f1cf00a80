"""Where the score is better and where it is worse: by another column's values, or by period."""

import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.controls import choice_among, selectbox
from stclib.dashboard.scores import evaluated
from stclib.dashboard.text import literal, notice
from stclib.dashboard.workspace import Workspace
from stclib.evaluation.random_split import random_split_note, randomly_split
from stclib.evaluation.segments import segment_columns
from stclib.views.segments import Segments, notable_segments


def has_segments(work: Workspace) -> bool:
    return bool(work.computed.remember("segment columns", lambda: segment_columns(work.corpus)))


def segments_tab(work: Workspace) -> None:
    names = list(work.corpus.extra)
    notable = _notable(work)
    first = notable[0].column if notable else names[0]
    column = selectbox("Break the score down by", width=320, **choice_among(work, "segment_by", names, first))
    segments = Segments.of(work.corpus, evaluated(work), column)
    if segments.finding:
        notice("warning", segments.finding)
    else:
        literal(segments.summary)
    display.chart(segments.chart)
    st.caption("In brackets: each segment's test documents, and its score's 95% interval.")


def random_split_notice(work: Workspace) -> None:
    twin = work.computed.remember("random split", lambda: randomly_split(work.experiment))
    if twin and (note := random_split_note(work.experiment, evaluated(work), twin.evaluate(work.settings))):
        notice("info", note)


def worse_segments_notice(work: Workspace) -> None:
    notice("warning", *(each.finding for each in _notable(work) if each.finding))


def _notable(work: Workspace) -> list[Segments]:
    if not has_segments(work):
        return []
    return work.computed.remember(("segments", work.settings), lambda: notable_segments(work.corpus, evaluated(work)))
