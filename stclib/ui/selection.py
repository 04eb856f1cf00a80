"""The Selection page's larger parts."""

import streamlit as st

from stclib.catalogue import usable_selectors
from stclib.experiment import clustering, vocabulary_size
from stclib.experiment.vocabulary_size import SizeCurves
from stclib.settings import Settings, effective, scheme_needs_labels
from stclib.stop_lists import STOP_LISTS, likely_language
from stclib.ui import display
from stclib.ui.text import notice
from stclib.ui.waiting import asked, may_sweep, progress
from stclib.ui.workspace import Workspace
from stclib.views.chart import percent
from stclib.views.curves import size_chart


def usable(work: Workspace) -> Settings:
    """The sidebar's settings, less whatever needs labels that the corpus lacks."""
    settings = work.settings
    if work.corpus.codes is not None:
        return settings
    select = settings.select if settings.select in usable_selectors(labels=False) else None
    return settings.replace(
        select=select, scheme=clustering.SCHEME if scheme_needs_labels(settings) else settings.scheme
    )


def pinto_button(work: Workspace) -> None:
    """Stop words and stemming in one click."""
    languages = list(STOP_LISTS)
    guess = work.study.remember(
        "language", lambda: likely_language(" ".join(work.corpus.texts.head(50).to_numpy().ravel()))
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        language = st.selectbox("Language", languages, languages.index(guess), width=130, label_visibility="collapsed")
        wanted = work.settings.replace(stop_words=language, stem=None if language == "chinese" else language)
        st.button("Use Pinto's preprocessing", disabled=wanted == work.settings, on_click=work.use, args=(wanted,))
        st.caption("Removes stop words and stems. Without it, df and tp lead with the commonest little words.")


def size_curves(work: Workspace) -> None:
    if work.corpus.codes is None:
        notice("info", "Scoring a vocabulary needs labels. The other tabs work without them.")
        return
    task_place, selector_place = st.columns([1, 2])
    task = task_place.segmented_control(
        "Judged by", ["Classification", "Clustering"], default="Classification", required=True
    )
    classifying = task == "Classification"
    usual = ["df", "ts", "tp", "chi2", "ig"] if classifying else ["df", "ts", "tp"]
    selectors = selector_place.multiselect("Selectors", usable_selectors(labels=classifying), usual)
    if not selectors:
        return
    candidates = vocabulary_size.selections(work.experiment, work.settings, selectors)
    if curves := (_classification if classifying else _clustering)(work, candidates):
        _show(work, curves)


def _classification(work: Workspace, candidates: list[Settings]) -> SizeCurves | None:
    st.caption("Five-fold cross-validation on the training documents, with terms selected inside each fold.")
    sweep = work.study.sweep(work.settings)
    if not may_sweep(sweep, candidates, "Draw the curves"):
        return None
    with progress("Cross-validating…") as step:
        return vocabulary_size.classification_curves(work.experiment, sweep, candidates, step)


def _clustering(work: Workspace, candidates: list[Settings]) -> SizeCurves | None:
    st.caption("K-means on the training documents' itc weights, the mean of three seeds. Labels only score it.")
    itc = [
        effective(each.replace(scheme=clustering.SCHEME, classifier="centroid", subwords=False)) for each in candidates
    ]
    key = ("clustering curves", *itc)
    if key not in work.study.memory and not asked(
        "Draw the curves", f"It clusters at {len(itc)} vocabularies, so it waits for you."
    ):
        return None
    with progress("Clustering…") as step:
        return work.study.remember(key, lambda: vocabulary_size.clustering_curves(work.experiment, itc, step))


def _show(work: Workspace, curves: SizeCurves) -> None:
    whole = f"{percent(curves.all_terms)} with all {curves.vocabulary:,}"
    with st.container(horizontal=True, vertical_alignment="center"):
        if (smallest := curves.smallest) is None:
            notice("info", f"No smaller vocabulary here comes within one point of the {whole} terms.")
        else:
            choice = {"select": smallest["selector"], "keep": int(smallest["terms"])}
            notice(
                "success",
                f"Smallest within one point: {choice['keep']:,} terms by {choice['select']} score "
                f"{percent(smallest['f'])}, against {whole}.",
            )
            st.button("Apply to the sidebar", type="primary", on_click=work.change, kwargs=choice)
    display.chart(size_chart(curves))
    notice("info", *curves.notes)
