"""Naming and describing classes, and seeing how the unlabelled texts fall into them."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import streamlit as st

from stclib.dashboard import display, intake
from stclib.dashboard.controls import action, bound
from stclib.dashboard.navigation import link
from stclib.dashboard.pickers import pick_class
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import remembered
from stclib.dashboard.workspace import Workspace
from stclib.data.corpus import LabelClass
from stclib.data.labels import label_key
from stclib.data.named_classes import as_option, named_classes
from stclib.labelling.typical import MOST_TEXTS, Sorting, classes_never_mentioned
from stclib.views.shapes import class_bars
from stclib.wording import counted, quoted

_TEXTS = 30
_CHARTED_CLASSES = 12
Named = dict[str, LabelClass]  # by `label_key`


def without_labels(work: Workspace) -> None:
    """Home, for a corpus that has no labels."""
    if len(work.corpus.named_classes) < 2:
        notice("info", f"{work.corpus.name} has no labels. Name the classes, and every text is classified at once.")
    else:
        notice("info", "With no labels there is no score and no promise. Read the texts below, and mend a description.")
    with st.container(horizontal=True):
        link("Label", "Label a few texts, and get a first honest score")
        link("Corpus", "Choose a label column")
        if len(work.corpus.named_classes) > 1:
            link("Use", "Classify a file")
    describe_classes(work)


def describe_classes(work: Workspace) -> None:
    corpus = work.corpus
    _add_names(work)
    if not corpus.labels:
        return
    code = _description(work)
    if len(corpus.labels) > 1 and len(corpus.unlabelled):
        _without_encoder(work)
        _sorted_texts(work, code)


def _edit(work: Workspace, change: Callable[[Named], Named]) -> None:
    named = {label_key(each.name): each for each in work.corpus.named_classes.values()}
    changes: dict[str, Any] = {"classes": as_option(change(named).values())}
    if work.source.columns.label:  # a guessed one stays, though it holds none of the new names
        changes["label_column"] = work.source.columns.label
    intake.change_reading(work, **changes)
    if not work.corpus.has_labels:  # or the first two labels would end the help of the other rows
        work.change(use_unlabelled=True)


def _add_names(work: Workspace) -> None:
    def add() -> None:
        names = re.split("[,，、;]", st.session_state["class_names"])
        typed = {label_key(name): name for name in names if name.strip()}
        new = dict(zip(typed, named_classes(list(typed.values())), strict=True))
        _edit(work, lambda named: new | named)

    with (
        st.form("naming", border=False, clear_on_submit=True),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        label = "Name more classes" if work.corpus.labels else "Class names"
        st.text_input(label, key="class_names", placeholder="With commas between, such as billing, delivery, login")
        st.form_submit_button("Add", type="secondary" if work.corpus.labels else "primary", on_click=action(work, add))


def _description(work: Workspace) -> int:
    picker, about, words, last = st.columns([2, 4, 3, 1.3], vertical_alignment="bottom")
    with picker:
        code = pick_class(work)
    name = work.corpus.labels[code]
    shown, key = work.corpus.classes[code], label_key(name)

    def describe(**changes: Any) -> None:
        _edit(work, lambda named: named | {key: replace(named.get(key, LabelClass(name)), **changes)})

    binding = bound(work, "class_description", shown.description, lambda text: describe(description=text), name)
    about.text_input("Description", placeholder="What its texts are about", **binding)
    typed = ", ".join(shown.keywords)
    binding = bound(work, "class_keywords", typed, lambda text: describe(keywords=tuple(text.split(","))), name)
    words.text_input("Keywords", placeholder="With commas between", **binding)
    forget = action(work, _edit, work, lambda named: {other: each for other, each in named.items() if other != key})
    tip = "Forgets the name and the description. A class that has labelled texts stays."
    last.button("Remove", key="remove_class", disabled=not shown.is_named, help=tip, on_click=forget)
    return code


def _without_encoder(work: Workspace) -> None:
    corpus = work.corpus
    if work.settings.meaning or corpus.class_sizes.all():
        return
    lines = ["Without an encoder, a name works only where its words, or those of its description, occur in the texts."]
    if unmentioned := classes_never_mentioned(work.experiment, work.settings):
        lines.append(f"No text holds a word of {quoted(*unmentioned)}.")
    with st.container(horizontal=True, vertical_alignment="center"):
        notice("warning", " ".join(lines))
        st.button("Use the encoder", key="use_encoder", on_click=action(work, work.use_preset, "meaning"))


def _sorted_texts(work: Workspace, code: int) -> None:
    corpus = work.corpus
    settings = work.settings
    sorting = remembered(work, ("sorting", settings), "Classifying…", lambda _: Sorting.of(work.experiment, settings))
    typical, misfits = st.columns(2, gap="large")
    with typical:
        literal(f"The most typical of the {counted(int(sorting.sizes[code]), 'text')} taken for {corpus.labels[code]}")
        display.table(sorting.typical(code, _TEXTS), "typical-texts", rows=6)
    with misfits:
        literal("The texts that fit no class well. They may need a class of their own")
        display.table(sorting.misfits(_TEXTS), "texts-that-fit-none", rows=6)
    codes = np.argsort(-sorting.sizes, kind="stable")[:_CHARTED_CLASSES]
    title = "Unlabelled texts, by guessed class"
    display.chart(class_bars("guessed-classes", title, corpus.labels, codes, sorting.sizes[codes], ","))
    sample = f" They are for a random {MOST_TEXTS:,} of the texts." if len(corpus.unlabelled) > MOST_TEXTS else ""
    st.caption(f"These are the model's guesses, and never become labels.{sample}")
