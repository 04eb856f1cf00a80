"""The Corpus page's controls for the split."""

from typing import Any

import streamlit as st

from stclib.experiment.experiment import CV_FOLDS, DEFAULT_TEST_SHARE, MAX_FOLDS
from stclib.ui.controls import bound
from stclib.ui.workspace import Workspace

_OWN, _RANDOM, _K_FOLD = "The corpus's own", "Random share", "K-fold"


def split_controls(work: Workspace) -> None:
    experiment = work.experiment

    def change(**changes: Any) -> None:
        work.split_anew({name: value for name, value in (work.split | changes).items() if value})

    def choose(kind: str) -> None:
        change(test_share=DEFAULT_TEST_SHARE if kind == _RANDOM else None, folds=CV_FOLDS if kind == _K_FOLD else None)

    kinds = [_RANDOM, _K_FOLD] if work.corpus.is_test is None else [_OWN, _RANDOM, _K_FOLD]
    kind = _K_FOLD if experiment.folds else _OWN if experiment.uses_given_split else _RANDOM
    st.radio("Split", kinds, horizontal=True, **bound(work, "split_kind", kind, choose))
    size, seed = st.columns(2)
    if kind == _RANDOM:
        share = experiment.test_share or DEFAULT_TEST_SHARE
        binding = bound(work, "test_share", share, lambda value: change(test_share=round(value, 4)))
        size.number_input("Share to test on", min(0.05, share), max(0.95, share), step=0.05, **binding)
    if kind == _K_FOLD:
        size.number_input(
            "Folds", 2, MAX_FOLDS, **bound(work, "folds", experiment.folds, lambda value: change(folds=value))
        )
    seed.number_input("Seed", 0, **bound(work, "seed", experiment.seed, lambda value: change(seed=value)))
