"""The tabs of Selection: which terms are enough?"""

from functools import partial
from typing import Literal

import streamlit as st

from stclib.catalogue import SELECTORS, usable_selectors
from stclib.dashboard import display
from stclib.dashboard.controls import action, choice, choice_among, optional_number, panel, selectbox
from stclib.dashboard.pickers import pick_document
from stclib.dashboard.sidebar import beta_input
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import asked, may_sweep, progress, remembered
from stclib.dashboard.word_edits import term_buttons
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.explain.selection import frequency_by_rank, overlapping_terms, ranked_terms
from stclib.glossary import GLOSSARY, explained
from stclib.settings import DEFAULT_KEEP, Settings, effective, scheme_needs_labels
from stclib.stop_lists import STOP_LISTS, likely_language
from stclib.studies import clustering, vocabulary_size
from stclib.studies.clustering import MOST_GROUPS, Clustering
from stclib.studies.vocabulary_size import SizeCurves
from stclib.threads import Progress
from stclib.views.selection import clustering_line, clusters_table, frequency_chart, size_advice, size_chart, size_table
from stclib.views.shapes import histogram

_CHARTED_RANKS = 60


def _usable(work: Workspace) -> Settings:
    """The sidebar's settings, less whatever needs labels that the corpus lacks."""
    settings = work.settings
    if work.corpus.has_labels:
        return settings
    select = settings.select if settings.select in usable_selectors(labels=False) else None
    scheme = clustering.SCHEME if scheme_needs_labels(settings) else settings.scheme
    return settings.replace(select=select, scheme=scheme)


def pinto_button(work: Workspace) -> None:
    """Stop words and stemming in one click."""
    guess = work.computed.remember(
        "language", lambda: likely_language(" ".join(work.corpus.texts.head(50).to_numpy().ravel()))
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        binding = choice_among(work, "selection_language", STOP_LISTS, guess, about=work.source.files[0].digest[:16])
        language = selectbox("Language", width=130, **binding)
        wanted = {"stop_words": language, "stem": None if language == "chinese" else language}
        is_used = work.settings.replace(**wanted) == work.settings
        st.button("Use Pinto's preprocessing", disabled=is_used, on_click=action(work, work.change, **wanted))
        st.caption("Removes stop words and stems. Without it, df and tp lead with the commonest little words.")


def sizes_tab(work: Workspace) -> None:
    if not work.corpus.has_labels:
        notice("info", "Scoring a vocabulary needs labels. The other tabs work without them.")
        return
    task_place, selector_place = st.columns([1, 2])
    binding = choice_among(work, "selection_task", ["Classification", "Clustering"])
    classifying = task_place.segmented_control("Judged by", required=True, **binding) == "Classification"
    offered = usable_selectors(labels=classifying)
    default = [name for name in ("df", "ts", "tp", "tp-per-text", "chi2", "ig") if name in offered]
    key = "classifying_selectors" if classifying else "clustering_selectors"
    binding = choice_among(work, key, offered, default)
    selectors = selector_place.multiselect("Selectors", help=_summaries(offered), **binding)
    if not selectors:
        return
    candidates = vocabulary_size.selections(work.experiment, work.settings, selectors)
    if curves := (_classification if classifying else _clustering)(work, candidates):
        _show(work, curves)


def _classification(work: Workspace, candidates: list[Settings]) -> SizeCurves | None:
    st.caption(
        "Five-fold cross-validation on the training documents, selecting in each fold. "
        "Home scores the test documents, so its figure differs.",
        help=GLOSSARY["cross-validation"],
    )
    sweep = work.computed.sweep(work.settings)
    if not may_sweep(sweep, candidates, "Draw the curves"):
        return None
    with progress("Cross-validating…") as step:
        return vocabulary_size.classification_curves(work.experiment, sweep, candidates, step)


def _clustering(work: Workspace, candidates: list[Settings]) -> SizeCurves | None:
    st.caption(
        "K-means on the training documents' itc weights of whole words, the mean of three seeds. Labels only score "
        "it, by clustering F, which cannot be compared with Home's score.",
        help=GLOSSARY["clustering F"],
    )
    words = {"scheme": clustering.SCHEME, "classifier": "centroid", "subwords": False, "meaning": None}
    itc = [effective(each.replace(**words)) for each in candidates]
    key = ("clustering curves", *itc)
    why = f"It clusters at {len(itc)} vocabularies, so it waits for you."
    if key not in work.computed.memory and not asked("Draw the curves", why):
        return None
    return remembered(work, key, "Clustering…", partial(vocabulary_size.clustering_curves, work.experiment, itc))


def _summaries(names: list[str]) -> str:
    return "\n".join(f"- **{name}**: {SELECTORS[name].title}. {SELECTORS[name].summary}" for name in names)


def _show(work: Workspace, curves: SizeCurves) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        smallest = curves.smallest
        notice("info" if smallest is None else "success", size_advice(curves))
        if smallest is not None:
            apply = action(work, work.change, select=smallest["selector"], keep=int(smallest["terms"]))
            st.button("Apply to the sidebar", type="primary", on_click=apply)
    display.chart(size_chart(curves))
    st.caption("Bands and brackets are 95% intervals: where they overlap, the selectors may be equally good.")
    display.table(size_table(curves), "vocabulary-size", rows=12, for_papers=True)
    notice("info", *curves.notes)


def ranking_tab(work: Workspace) -> None:
    settings = _usable(work)
    training = work.experiment.training_set(settings)
    selectors = usable_selectors(labels=work.corpus.has_labels)
    binding = choice_among(work, "rank_by", selectors, settings.select or "df", about=settings.select or "")
    name = selectbox("Rank by", width=260, **binding)
    chosen = settings.replace(select=name)
    scope = "the training documents" if work.corpus.has_labels else "all documents"
    literal(f"{SELECTORS[name].title}, on {scope}. {SELECTORS[name].summary}", quiet=True)
    with st.spinner("Ranking…", show_time=True):
        ranking = training.ranking(chosen)
    terms, similarities = st.columns(2, gap="large")
    with terms:
        ranked = ranked_terms(training, chosen).set_index("term", drop=False)
        term_buttons(work, display.table(ranked, "ranked-terms", rows=10, key="ranked_term"), "ranked")
    if strength := ranking.strength:
        with similarities:
            beta_input(work, "page_beta")
            counts, edges = strength.histogram
            display.chart(histogram("similarities", counts, edges, "Cosine of two documents", "Pairs", strength.beta))
            notice("info", strength.summary, *ranking.notes)
    panel(work, "Overlap with another selector", lambda _: _overlap(work, chosen, selectors))


def _overlap(work: Workspace, settings: Settings, selectors: list[str]) -> None:
    left, right = st.columns(2)
    other = selectbox("Another selector", place=left, **choice_among(work, "overlap_other", selectors, "tp"))
    typed = right.text_input("Terms that each keeps", placeholder=DEFAULT_KEEP, **choice(work, "overlap_keep", "100"))
    settings = settings.replace(keep=typed.strip() or None)
    with st.spinner("Ranking…", show_time=True):
        groups = overlapping_terms(work.experiment.training_set(settings), settings, settings.replace(select=other))
    titles = ["Both", f"Only {settings.select}", f"Only {other}"]
    for number, (title, terms, place) in enumerate(zip(titles, groups, st.columns(3), strict=True), 1):
        with place:
            st.metric(title, f"{len(terms):,}")
            display.table(terms, f"overlap-{number}")


def transition_tab(work: Workspace) -> None:
    document = pick_document(work)
    if document is None:
        return
    table, point = frequency_by_rank(work.experiment.index(work.settings), document, work.settings.transition)
    plot, terms = st.columns([3, 2], gap="large")
    with plot:
        display.chart(frequency_chart(table.head(_CHARTED_RANKS), point))
        st.caption(f"Its most frequent terms. The transition point is {point:.3g}, and idtp = 1 / (|TP − tf| + 1).")
    with terms:
        display.table(table, "idtp")


def _cluster_count(work: Workspace) -> int | None:
    def is_possible(count: object) -> bool:
        return type(count) is int and 1 <= count <= len(work.corpus)

    def choose(count: float | None) -> None:
        if count is not None and not is_possible(count):
            raise StclibError(f"The number of clusters must be a whole number from 1 to {len(work.corpus):,}.")
        work.choose("cluster_count", count, work.computed.digest)

    chosen = work.chosen("cluster_count", None, work.computed.digest)
    count = chosen if is_possible(chosen) else None
    optional_number(work, "Clusters", "cluster_count", count, choose, placeholder="automatic", width=150)
    return count


def clusters_tab(work: Workspace) -> None:
    """Every document is clustered, as by the command. Nothing here is learnt from a label, or feeds a score."""
    corpus = work.corpus
    itc = effective(work.settings.replace(scheme=clustering.SCHEME))
    terms = f"the best {itc.keep or DEFAULT_KEEP} of the terms by {itc.select}" if itc.select else "all terms"
    with st.container(horizontal=True, vertical_alignment="bottom"):
        count = _cluster_count(work)
        st.caption(
            f"K-means on all documents, with the itc weights of {terms}. Labels only score it. "
            f"Automatic finds the number, up to {MOST_GROUPS}, from how the texts resemble each other.",
            help=explained("clustering F", "NMI"),
        )
    wanted: int | Literal["auto"] = count or "auto"

    def cluster(step: Progress) -> Clustering:
        return clustering.cluster(work.experiment.whole_set(itc), itc, wanted, work.experiment.seed, progress=step)

    found = remembered(work, ("clusters", itc, wanted), "Clustering…", cluster)
    notice("info", clustering_line(found), *found.notes)
    display.table(clusters_table(found), "clusters")
    members = clustering.members(found, corpus)
    shown = selectbox(
        "Members, the most typical first",
        format_func=lambda number: f"Cluster {number}" if number else "Every cluster",
        help="`cosine` is the document's likeness to its cluster's centre.",
        width=260,
        **choice_among(work, "cluster_shown", [0, *found.clusters["cluster"].tolist()]),
    )
    display.table(members[members["cluster"] == shown] if shown else members, "cluster-members")
