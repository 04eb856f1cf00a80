"""What the sliders do to the documents of the open corpus."""

from collections.abc import Hashable, Sequence
from functools import partial

import numpy as np
import streamlit as st

from stclib.catalogue import CLASSIFIERS
from stclib.dashboard import display
from stclib.dashboard.controls import choice_among
from stclib.dashboard.explanation import plain_document
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import asked, remembered
from stclib.dashboard.workspace import Workspace
from stclib.evaluation.sweep import Sweep
from stclib.explain import flips
from stclib.model.training import TrainingSet
from stclib.settings import effective
from stclib.views.sliders import crossing_line, flips_line, flips_table, score_chart

_UNASKED_EFFORT = 45_000_000  # a second or two, since each slider move asks again
_NO_WINNER = "This shows where one class overtakes another, and several labels do not compete. Drag a slider instead."
_NO_SLIDER = "No slider has any effect under these settings. Choose a scheme that uses position, such as contrast-itc."


def slider_curves(work: Workspace, document: int, training: TrainingSet) -> None:
    """Each class's score for this document, over each slider that has an effect."""
    sliders = flips.live_sliders(work.experiment, work.settings)
    if work.corpus.has_separate_labels:
        st.caption(_NO_WINNER)
    elif not sliders:
        st.caption(_NO_SLIDER)
    elif _may_fit(work, sliders, document, "Draw the curves"):
        _curves(work, document, training, sliders)


def corpus_flips(work: Workspace) -> None:
    sliders = flips.live_sliders(work.experiment, work.settings)
    if work.corpus.has_separate_labels or not sliders:
        notice("info", _NO_WINNER if work.corpus.has_separate_labels else _NO_SLIDER)
        return
    binding = choice_among(work, "flips_slider", sliders)
    name = flips.SLIDERS.__getitem__
    slider = st.segmented_control("Slider", format_func=name, required=True, label_visibility="collapsed", **binding)
    if not _may_fit(work, [slider], None, "Find them"):
        return
    find = partial(flips.flipped, work.experiment, work.settings, slider)
    found = remembered(work, _key(work, slider, None), "Moving the slider…", find)
    notice("info", flips_line(found, slider, getattr(work.settings, slider)))
    if found.table.empty:
        return
    table = flips_table(found, work.corpus)
    order = [title for title in table if title != "Text"]
    documents, curve = st.columns([3, 2], gap="large")
    with documents:
        document = display.table(table, "flips", rows=5, key="flipped", first=order)
        plain_document(work, document)
    with curve:
        training = flips.training_without(work.experiment, work.settings, document)
        _curves(work, document, training or work.experiment.training_set(work.settings), [slider])


def _curves(work: Workspace, document: int, training: TrainingSet, sliders: Sequence[str]) -> None:
    settings = work.settings
    labels = work.corpus.labels
    row = work.experiment.index(settings).rows(np.array([document]))
    score = f"Score ({CLASSIFIERS[settings.classifier].score})"
    for number, slider in enumerate(sliders):
        if number % 2 == 0:
            places = st.columns(min(2, len(sliders)), gap="large")
        with places[number % 2]:
            trace = partial(flips.score_curves, training, row, settings, slider)
            curves = remembered(work, _key(work, slider, document), "Moving the slider…", trace)
            if curves.scores.empty:
                notice("info", "The training documents say nothing about this text, so it has no scores.")
                return
            chart = score_chart(curves, labels, getattr(settings, slider), score)
            literal(f"{crossing_line(curves, labels)} {chart.note}")
            display.chart(chart)
    st.caption("A ring marks a flip. At each stop of the slider the classes are learnt again.")


def _key(work: Workspace, slider: str, document: int | None) -> Hashable:
    return "flips", work.page, effective(work.settings), slider, document


def _may_fit(work: Workspace, sliders: Sequence[str], document: int | None, label: str) -> bool:
    """For one document or, with None, for them all."""
    settings, experiment = work.settings, work.experiment
    pending = [slider for slider in sliders if _key(work, slider, document) not in work.computed.memory]
    folds = len(flips.hiding_folds(experiment, settings)) if document is None else 1
    moves = [moved for slider in pending for moved in flips.stops(settings, slider)]
    tests = experiment.test_folds(settings)
    is_quick = Sweep(tests).effort(moves) / len(tests) * folds < _UNASKED_EFFORT
    return is_quick or asked(label, f"It takes {folds * len(moves):,} fits, so it waits for you.")
