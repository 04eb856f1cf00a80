"""Label next: one text, the classes as keys, and the next text at once."""

from html import escape

import pandas as pd
import streamlit as st

from stclib.dashboard.controls import choice
from stclib.dashboard.explanation import shading_key
from stclib.dashboard.label.edits import (
    another_class,
    class_label,
    last_step,
    recording,
    session_of,
    step_button,
    undo_button,
)
from stclib.dashboard.page import part
from stclib.dashboard.scores import pool_line, score_line
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import progress
from stclib.dashboard.workspace import Workspace
from stclib.data.formats.label_lists import labels_cell
from stclib.features.text.zones import mark_terms
from stclib.labelling.advice import Option, advised_options, explained, plain_options
from stclib.labelling.history import (
    LABELLED,
    PICKED,
    RANDOM,
    RESTORED,
    SEARCHED,
    SKIPPED,
    TEST,
    CurrentLabels,
    LabelEdit,
)
from stclib.labelling.session import LabelSession, class_named, has_score
from stclib.labelling.suggesting import BATCH, LabelQueue, Offer
from stclib.settings import text_options
from stclib.views.chart import ACCENT, AGAINST
from stclib.views.explanation import shaded_document
from stclib.wording import counted

_WHY = {
    TEST: "drawn at random to test on, so the model gives no hint",
    RANDOM: "drawn at random, so that the labels keep a fair sample",
    SEARCHED: "found by your search",
}


def label_next(work: Workspace) -> None:
    session, now = session_of(work)
    if session.queue is None:
        with progress("Choosing the next texts…"):
            session.queue = LabelQueue(work.experiment, session.ids, now, work.settings)
    _one_text(work, work.corpus.texts)
    if has_score(work.experiment):
        score_line(work, "At the last refit")
        pool_line(work)


@st.fragment
def _one_text(work: Workspace, texts: pd.DataFrame) -> None:
    """A key redraws only this. The whole page runs again for a refit, or to show a message."""
    with part(work):
        session, now = session_of(work)
        if session.queue is None:
            st.rerun()
        _show(work, session, session.queue, now, texts)


def _show(work: Workspace, session: LabelSession, queue: LabelQueue, now: CurrentLabels, texts: pd.DataFrame) -> None:
    query = work.chosen("label_search", "", work.source.digest).strip()
    offer = queue.offer(now, query)
    classes = queue.classes(now)
    with st.container(key="label_progress"):
        literal(
            f"{len(now.drawn):,} labelled here, {queue.left(now):,} without a label; "
            f"{counted(queue.counts(now)[TEST], 'test document')}. {last_step(work, session, now)}"
        )
    text, keys = st.columns([3, 2], gap="medium")
    with text, st.container(key="label_row"):
        if offer:
            shown, options, why = _advice(work, queue, offer, classes, texts)
            found = f", with {len(queue.found(now, query)):,} left" if query else ""
            st.html(f'<p class="quiet">Row {work.project.table.rows[offer.place]}: {why}{found}.</p>{shown}')
        else:
            notice("info", _nothing_left(queue, now, query))
    with keys:
        with st.container(key="label_classes", gap="xsmall"):
            if offer and session.has_separate_labels:
                _toggles(work, session, offer, options, classes)
            elif offer:
                _keys(work, session, offer, options, classes)
        with st.container(horizontal=True):
            if offer:
                step_button(work, "Skip", "skip", LabelEdit(SKIPPED, session.ids.at([offer.place]), how=offer.how), "S")
            elif now.skipped:
                step_button(work, "Offer the skipped texts again", "again", LabelEdit(RESTORED, tuple(now.skipped)))
            undo_button(work, now)
        search = choice(work, "label_search", "", about=work.source.digest)
        st.text_input("Search", placeholder="Find texts by their words (F)", label_visibility="collapsed", **search)


def _advice(
    work: Workspace, queue: LabelQueue, offer: Offer, classes: list[str], texts: pd.DataFrame
) -> tuple[str, list[Option], str]:
    """The text as HTML, the classes to offer, and why this text."""
    why = explained(queue.adviser, texts.iloc[offer.place])
    if why and queue.adviser and offer.how != TEST:
        first = why.scores.index[0]
        second = None if queue.adviser.has_several_labels else why.scores.index[1]
        shown = shaded_document(why.text, why.for_against(first, second).to_dict(), ACCENT, AGAINST)
        shown += f'<p class="literal quiet">{escape(shading_key(first, second))}</p>'
        return shown, advised_options(queue.adviser, why, classes), _WHY.get(offer.how, "the model is least sure of it")
    marked = why.text if why else mark_terms(texts.iloc[[offer.place]], text_options(work.settings))
    reason = _WHY[offer.how] if offer.how != PICKED else "unlike the texts labelled so far, and like many others"
    return shaded_document(marked, {}, ACCENT), plain_options(why, classes), reason


def _option_label(option: Option) -> str:
    label = class_label(option.label)
    if option.probability is not None:
        label += f" **{option.probability:.0%}**"
        if option.words:
            label += f" {class_label(', '.join(option.words))}"
    return label


def _toggles(work: Workspace, session: LabelSession, offer: Offer, options: list[Option], classes: list[str]) -> None:
    """Several labels on a text. In a form, a key ticks its box in the browser, and only Enter reaches the server."""
    turn = f"{len(work.project.history)}_{offer.place}"
    boxes = {option.label: f"label_tick{number}_{turn}" for number, option in enumerate(options, 1)}
    other, new = f"label_other_{turn}", f"label_new_{turn}"

    def confirmed() -> LabelEdit:
        labels = [label for label, key in boxes.items() if st.session_state.get(key)]
        labels += st.session_state.get(other) or []
        if typed := st.session_state.get(new, "").strip():
            labels.append(class_named(typed, classes))
        return LabelEdit(LABELLED, session.ids.at([offer.place]), (labels_cell(labels),), offer.how)

    with st.form(f"label_several_{turn}", border=False), st.container(gap="xsmall"):
        for number, option in enumerate(options, 1):
            st.checkbox(f":gray-badge[{number}] {_option_label(option)}", option.applies, key=boxes[option.label])
        if others := [label for label in classes if label not in boxes]:
            st.multiselect(
                "Other labels", others, key=other, placeholder="Other labels (O)", label_visibility="collapsed"
            )
        with st.container(horizontal=True, gap="xsmall"):
            st.text_input("New label", key=new, placeholder="New label (N)", label_visibility="collapsed")
            st.form_submit_button("Confirm", type="primary", on_click=recording(work, confirmed))
    st.caption("A digit ticks a label, and Enter confirms. With none ticked, no label applies.")


def _keys(work: Workspace, session: LabelSession, offer: Offer, options: list[Option], classes: list[str]) -> None:
    def step(label: str) -> LabelEdit:
        return LabelEdit(LABELLED, session.ids.at([offer.place]), (label,), offer.how)

    def named(name: str | None) -> LabelEdit | None:
        return step(class_named(name, classes)) if name and name.strip() else None

    for number, option in enumerate(options, 1):
        label = _option_label(option)
        step_button(work, label, f"class{number}", step(option.label), str(number), width="stretch", wrap=True)
    other, new = (f"label_{name}_{len(work.project.history)}" for name in ("other", "new"))
    if len(classes) > len(options):
        another_class(work, classes, other, named)
    # In a form, leaving the box does not make a class of half a name.
    with st.form(f"{new}_form", border=False), st.container(horizontal=True, gap="xsmall"):
        st.text_input("New class", key=new, placeholder="New class (N), then Enter", label_visibility="collapsed")
        st.form_submit_button("Add", on_click=recording(work, lambda: named(st.session_state[new])))
    if not classes:
        st.caption(
            f"Name the first text's class. From then on a key chooses, and the model refits every {BATCH} texts."
        )


def _nothing_left(queue: LabelQueue, now: CurrentLabels, query: str) -> str:
    if query:
        return "No text that is still to label holds those words. Empty the search to go on."
    if left := queue.left(now):
        return f"Nothing is left to offer. Without a label, but skipped or a copy of another: {counted(left, 'text')}."
    return "Every text has a label. Add a file with more texts on the Corpus page, or check the labels."
