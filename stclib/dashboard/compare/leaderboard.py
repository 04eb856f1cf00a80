"""One leaderboard: on the open corpus's training documents, or on several corpora with tests across them."""

import io
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import streamlit as st

from stclib.api import corpus_of
from stclib.catalogue import CLASSIFIERS, usable_selectors
from stclib.dashboard import display, intake
from stclib.dashboard.compare.paper import comparison_of, show_verdicts
from stclib.dashboard.controls import choice_among, selectbox
from stclib.dashboard.page import require_labels
from stclib.dashboard.samples import SAMPLE_NOTE, SAMPLES, sample_path
from stclib.dashboard.schemes import COMPARED, scheme_name, schemes_on_offer
from stclib.dashboard.text import literal, notice
from stclib.dashboard.transfers import download, uploader
from stclib.dashboard.waiting import asked, may_sweep, progress
from stclib.dashboard.workspace import Workspace
from stclib.data.corpus import Corpus
from stclib.errors import StclibError
from stclib.evaluation.folds import SCIKIT_LEARN
from stclib.evaluation.sweep import AnyMethod, is_quick
from stclib.project.store import Listed
from stclib.settings import Settings
from stclib.studies.benchmarking import SIZES, Benchmark, BenchmarkRun, Checkpoint, Lineup, Protocol, lineup_of
from stclib.studies.compare import PAPER_SCHEMES, PROTOCOL, contenders
from stclib.studies.methods import BASELINES, distinct, method_named
from stclib.views.benchmark import benchmark_write_up, critical_difference, pairs_table, scores_table, sizes_table
from stclib.views.comparison import comparison_write_up
from stclib.views.latex import Table
from stclib.views.write_up import MIMES, WriteUp
from stclib.wording import counted

_OTHERS = "compare_corpora"
_REMEMBERED_FITS = 200_000
_KINDS = {"Schemes": "", "Selectors, by classification": "classification", "Selectors, by clustering": "clustering"}
_USUAL_SELECTORS = ["df", "ts", "tp", "tp-per-text"]
_SPLITS: dict[str, dict[str, Any]] = {
    "5 folds": {},
    "10 folds": {"folds": 10},
    "Five 60/40 splits": {"test_share": 0.4},
    "Each corpus's own": {"own_split": True},
}
_FILES = {".tex": "LaTeX", ".md": "Markdown", ".xlsx": "Excel", ".csv": "CSV", ".txt": "Methods paragraph"}


@dataclass
class _Benchmarks:
    scores: Checkpoint = field(default_factory=Checkpoint)  # so that a stopped or changed run does only what is left
    question: object = None
    answer: Benchmark | None = None


def leaderboard_tab(work: Workspace) -> None:
    methods, corpora, more = st.columns([5, 4, 2], vertical_alignment="bottom")
    options = more.popover("More choices", width="stretch")
    chosen = _corpora(work, corpora, options)
    if len(chosen) == 1 and work.corpus in chosen.values():
        _on_the_open_corpus(work, methods, options)
    else:
        _on_several(work, chosen, methods, options)


def _corpora(work: Workspace, place: Any, options: Any) -> dict[str, Any]:
    """By name: each a corpus, a sample's path, or a project in the visitor's list."""
    projects = [listed for listed in work.listing if not work.file or listed.key != work.file.key]
    samples = {f"{name}.csv": sample_path(name) for name in SAMPLES if name != work.source.sample}
    offered = distinct([(work.project.title, work.corpus), *((each.name, each) for each in projects), *samples.items()])
    default = list(offered)[:1]
    about = work.file.key if work.file else work.source.digest

    def add(files: tuple[io.BytesIO, ...]) -> None:
        chosen = list(names)
        for file in files:
            try:
                chosen.append(intake.keep_unopened(work, file).name)
            except StclibError as error:
                work.say("error", str(error))
        work.choose(_OTHERS, list(dict.fromkeys(chosen)), about)

    tip = "Add your other projects, or the samples, to see whether a method wins on them too."
    binding = choice_among(work, _OTHERS, offered, default, about=about)
    names = place.multiselect("Corpora", wrap=True, help=tip, **binding) or default
    with options:
        uploader(work, "Add corpora: each file becomes a project", "compare_upload", add, several=True)
    return {name: offered[name] for name in names}


def _methods(work: Workspace, place: Any, options: Any, *, always_baselines: bool) -> dict[str, AnyMethod]:
    settings = comparison_of(work).settings.replace(min_confidence=0)
    schemes = schemes_on_offer(work, settings)
    others = {"accurate": method_named("accurate", settings)}
    if work.project.pinned:
        others["pinned"] = work.project.pinned.replace(min_confidence=0)
    if not always_baselines:
        others |= BASELINES
    usual = list(dict.fromkeys([*PAPER_SCHEMES, scheme_name(work)]))
    tip = "Each scheme runs with the sidebar's other settings. The formulas that you named are here too."
    binding = choice_among(work, COMPARED, schemes | others, usual)
    names = place.multiselect("Methods", wrap=True, help=tip, **binding) or usual
    binding = choice_among(work, "compare_classifiers", CLASSIFIERS, [settings.classifier], about=settings.classifier)
    classifiers = options.multiselect("Classifiers", **binding)

    chosen_schemes = [name for name in names if name in schemes]
    methods: dict[str, AnyMethod] = {name: others[name] for name in names if name not in schemes}
    for name, method in contenders(settings, chosen_schemes, classifiers, schemes).items():
        is_wanted = bool(chosen_schemes) if isinstance(method, Settings) else always_baselines
        if is_wanted:
            methods[name] = method
    return methods


def _on_the_open_corpus(work: Workspace, place: Any, options: Any) -> None:
    methods = _methods(work, place, options, always_baselines=True)
    baseline = selectbox("Baseline", place=options, **choice_among(work, "compare_baseline", methods, SCIKIT_LEARN))
    require_labels(work)
    comparison = comparison_of(work)
    st.caption(f"{PROTOCOL} {comparison.threshold_note}")
    if may_sweep(comparison.sweep, methods.values(), "Run the leaderboard"):
        with progress("Cross-validating…") as step:
            table = comparison.leaderboard(methods, baseline, step)
        show_verdicts(table, "leaderboard")
        _for_a_paper(comparison_write_up(comparison, methods, {"leaderboard": table}))


def _on_several(work: Workspace, corpora: dict[str, Any], place: Any, options: Any) -> None:
    kind = selectbox("Compare", place=options, **choice_among(work, "benchmark_kind", _KINDS))
    judged_by = _KINDS[kind]
    is_clustering = judged_by == "clustering"
    split: dict[str, Any] = {}
    if not is_clustering:
        split = _SPLITS[selectbox("Split", place=options, **choice_among(work, "benchmark_split", _SPLITS))]
    if judged_by:
        offered = usable_selectors(labels=not is_clustering)
        binding = choice_among(work, "benchmark_selectors", offered, _USUAL_SELECTORS)
        selectors = place.multiselect("Selectors", wrap=True, **binding) or _USUAL_SELECTORS
        sizes = st.pills("Terms to keep", selection_mode="multi", **choice_among(work, "benchmark_sizes", SIZES, SIZES))
        lineup = lineup_of(comparison_of(work).settings.replace(min_confidence=0), selectors, sizes, judged_by)
    else:
        lineup = lineup_of(_methods(work, place, options, always_baselines=False))
    if any(isinstance(source, str) for source in corpora.values()):
        st.caption(f"About the samples. {SAMPLE_NOTE}")
    protocol = Protocol(**split, seed=work.split.get("seed", 0), clustering=is_clustering)
    if found := _run(work, corpora, lineup, protocol):
        _show(found)


def _run(work: Workspace, corpora: dict[str, Any], lineup: Lineup, protocol: Protocol) -> Benchmark | None:
    """Quick methods on the samples run unasked."""

    def read(source: Any) -> Corpus:
        return work.store.file(source.key).load().corpus if isinstance(source, Listed) else corpus_of(source)

    state = work.state(_Benchmarks)
    question = (corpora, lineup, protocol)
    if question == state.question:
        return state.answer
    are_samples = bool(work.source.sample) and not any(isinstance(source, Listed) for source in corpora.values())
    if not (are_samples and not lineup.sizes and all(is_quick(entry.method) for entry in lineup.entries)):
        cells = f"{counted(len(lineup.entries) * len(corpora), 'cell')} by {protocol.summary}"
        if not asked("Run the leaderboard", f"{cells}. Moving any control stops it; it then goes on where it was."):
            return None
    if len(state.scores.scores) > _REMEMBERED_FITS:
        state.scores = Checkpoint()
    with progress("Scoring every corpus…") as step:
        state.answer = BenchmarkRun(lineup, protocol, state.scores, read=read).over(corpora, step)
        state.question = question
    return state.answer


def _show(found: Benchmark) -> None:
    write_up = benchmark_write_up(found)
    notice("info", found.ranking.conclusion, *found.lineup.notes)
    notice("warning", *found.warnings)
    if len(found.curves):
        display.chart(write_up.figure)
        _table(sizes_table(found), "by-vocabulary-size")
    _table(scores_table(found), "benchmark-scores")
    if found.pairs:
        st.subheader("Mean ranks", anchor=False)
        diagram = critical_difference(found.ranking)
        st.caption(diagram.note)
        display.chart(diagram)
        st.subheader("Wins, ties and losses", anchor=False)
        _table(pairs_table(found), "benchmark-pairs")
    _for_a_paper(write_up)
    if found.remarks:
        with st.expander("Notes on the corpora"):
            for remark in found.remarks:
                literal(remark)


def _table(table: Table, name: str) -> None:
    literal(table.caption, quiet=True)
    display.table(table.shown, name, rows=14, for_papers=True)


def _for_a_paper(write_up: WriteUp) -> None:
    st.subheader("For a paper", anchor=False)
    st.caption("The LaTeX, Markdown and Excel files hold every table, the methods paragraph and its references.")
    remarks = []
    with st.container(horizontal=True):
        for suffix, label in _FILES.items():
            if download(label, partial(write_up.file, suffix), f"comparison{suffix}", MIMES[suffix]):
                remarks.append(write_up.remark(suffix))
    notice("info", *filter(None, remarks))
    with st.expander("Methods paragraph"):
        for paragraph in write_up.paragraphs:
            literal(paragraph)
