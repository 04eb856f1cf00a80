"""Which documents are trained on, and which are tested."""

from functools import partial
from typing import Any

import streamlit as st

from stclib.dashboard import intake
from stclib.dashboard.controls import action, bound, optional_choice
from stclib.dashboard.text import literal, notice
from stclib.dashboard.workspace import Workspace
from stclib.data.cautions import warnings_for
from stclib.data.splitting.split_plan import DEFAULT_TEST_SHARE, MAX_FOLDS
from stclib.data.splitting.splits import DEFAULT_FOLDS
from stclib.project.inputs import TEST
from stclib.project.project import FROZEN_SPLIT

_OWN, _RANDOM, _K_FOLD = "The corpus's own", "Random share", "K-fold"
_BY_TIME = {_RANDOM: "Latest share", _K_FOLD: "Period by period"}
SPLIT_ROLES = {
    "group": "Rows with one value here, such as a thread, a customer or a patient, stay on one side of the split.",
    "time": "The latest rows are tested, on a model of the earlier ones.",
}


def split_tab(work: Workspace) -> None:
    if not work.corpus.has_labels:
        notice("info", "Nothing is tested until there are labels.")
        _related_rows(work)
        notice("warning", *warnings_for(work.corpus))
        return
    with st.container(width=620):
        _controls(work)
    _related_rows(work)
    if any(file.part == TEST for file in work.source.files) and not work.project.documents.is_frozen:
        st.button("Drop the test file", on_click=action(work, intake.test_on, work, ()))
    literal(f"{work.experiment.split_summary}.")
    notice("warning", *work.experiment.warnings)


def _related_rows(work: Workspace) -> None:
    """The group and the time columns, and whether near copies stay together."""
    columns = work.source.columns
    others = [name for name in work.source.table.frame if name not in columns.used_up]

    def assign(role: str, name: str | None) -> None:
        intake.reread(work, intake.with_role(work.source, role, name))

    def keep_together(value: bool) -> None:
        intake.change_reading(work, near_copies=None if value else False)

    if others:
        for (role, tip), place in zip(SPLIT_ROLES.items(), st.columns(2, width=620), strict=True):
            held = getattr(columns, role)
            label = f"{role.capitalize()} column"
            optional_choice(work, label, f"{role}_column", others, held, partial(assign, role), place=place, help=tip)
    st.toggle(
        "Keep near copies on one side",
        help="Texts that differ only in numbers or a few words. Exact copies always stay together.",
        **bound(work, "near_copies", work.corpus.near_copies, keep_together),
    )


def _controls(work: Workspace) -> None:
    if work.project.documents.is_frozen:
        st.caption(f"{FROZEN_SPLIT} Undo every change on the Label page to choose another split.")
        return
    experiment = work.experiment

    def change(**changes: Any) -> None:
        work.resplit(work.split | changes)

    def choose(kind: str) -> None:
        change(
            test_share=DEFAULT_TEST_SHARE if kind == _RANDOM else None, folds=DEFAULT_FOLDS if kind == _K_FOLD else None
        )

    kinds = [_RANDOM, _K_FOLD] if work.corpus.is_test is None else [_OWN, _RANDOM, _K_FOLD]
    kind = _RANDOM
    if experiment.folds:
        kind = _K_FOLD
    elif experiment.plan.uses_given_split:
        kind = _OWN
    tip = "To test on a separate file, upload it above."
    names = _BY_TIME if work.corpus.columns.time else {}
    binding = bound(work, "split_kind", kind, choose, (kinds, names))
    index = kinds.index(binding.pop("value"))
    st.radio("Split", kinds, index, horizontal=True, help=tip, format_func=lambda one: names.get(one, one), **binding)
    size, seed = st.columns(2)
    if kind == _RANDOM:
        share = experiment.plan.test_share
        ends = min(0.05, share), max(0.95, share)
        binding = bound(work, "test_share", share, lambda value: change(test_share=round(value, 4)), ends)
        size.number_input("Share to test on", *ends, step=0.05, **binding)
    if kind == _K_FOLD:
        binding = bound(work, "folds", experiment.folds, lambda value: change(folds=value))
        size.number_input("Folds", 2, MAX_FOLDS, **binding)
    seed.number_input("Seed", 0, **bound(work, "seed", experiment.seed, lambda value: change(seed=value)))
