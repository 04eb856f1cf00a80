"""One self-contained HTML file: live sliders, and nothing to fetch."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from markupsafe import Markup

from stclib.catalogue import CLASSIFIERS, EXAMPLES
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.folds import SCIKIT_LEARN
from stclib.evaluation.random_split import random_split_note, randomly_split
from stclib.evaluation.sweep import Sweep
from stclib.explain.weight_tables import WeightTables
from stclib.settings import Settings, scheme_of, with_defaults
from stclib.studies import compare
from stclib.studies.methods import shown
from stclib.studies.tune import k_fold_note
from stclib.threads import Progress
from stclib.views.chart import Chart, escape_controls, pictures
from stclib.views.comparison import comparison_paragraphs, paper_figure, paper_totals, verdicts_table
from stclib.views.frames import STYLE
from stclib.views.guides import CURVE_HELP
from stclib.views.live_report import LiveReport
from stclib.views.method import RECONSTRUCTED, TEMPLATES
from stclib.views.overview import SHOWN_CLASSES
from stclib.views.routing import RoutingReport, routing_report
from stclib.views.scores import confusion_matrix, per_class_table
from stclib.views.segments import notable_segments
from stclib.views.summaries import corpus_size, settings_line
from stclib.wording import percent, span

_CHARTED_CLASSES = 20
_TOP_TERMS = 10
_EFFORT = 600_000_000  # allowed for each part that is cross-validated: about a quarter of a minute


def report_html(
    experiment: Experiment,
    settings: Settings,
    *,
    examples: int = EXAMPLES,
    sweeps: Callable[[Settings, int], Sweep] | None = None,
    exploratory: bool = False,
    tuned: bool = False,
    progress: Progress | None = None,
    warn: Callable[[str], object] | None = None,
) -> str:
    """`sweeps` lets the dashboard lend scores that it already has. `tuned` settings are a search's winner.

    `examples` is the most of the user's texts that go into it. `warn` hears why the report has no charts, if it has
    none.
    """

    def between(start: float, stop: float) -> Progress:
        return lambda done: progress and progress(start + (stop - start) * done)

    corpus = experiment.corpus
    result = experiment.evaluate(settings, progress=between(0, 0.1))
    live = LiveReport(experiment, settings, examples, _training_sweep(experiment, settings, sweeps), between(0.1, 0.4))
    twin = randomly_split(experiment)
    comparison = compare.Comparison(experiment, settings, sweeps)
    charts = {"paper": paper_figure(comparison.paper, _CHARTED_CLASSES)}
    if len(corpus.labels) > SHOWN_CLASSES and not result.has_several_labels:  # more than the live one has room for
        charts["confusion"] = confusion_matrix(result, _CHARTED_CLASSES)
    leaderboard = _leaderboard(comparison, between(0.4, 0.65))
    routing = _routing(comparison, between(0.65, 0.85))
    if not isinstance(routing, str):
        charts |= {"routing": routing.curve, "reliability": routing.reliability}
    weights = WeightTables(experiment.training_set(settings), settings)
    top_terms = []
    for code in range(len(corpus.labels)):
        top_terms.append(", ".join(weights.top_weights(code, _TOP_TERMS)))
        if code % 50 == 0:
            between(0.85, 0.95)(code / len(corpus.labels))
    html = TEMPLATES.get_template("report.html").render(
        leaderboard,
        live=live,
        style=Markup(STYLE),
        curve_help=CURVE_HELP,
        corpus=corpus,
        size=corpus_size(corpus),
        result=result,
        split=experiment.split_summary,
        how_split=experiment.plan.explanation,
        random_split=twin and random_split_note(experiment, result, twin.evaluate(settings)),
        segments=notable_segments(corpus, result),
        exploratory=exploratory,
        tuned=tuned,
        routing=routing,
        k_fold_note=k_fold_note(experiment, settings) if tuned and experiment.folds else "",
        score=percent(result.score),
        interval=span(*result.interval),
        accuracy=percent(result.accuracy),
        majority=percent(experiment.majority_baseline(settings).score),
        settings_line=settings_line(settings),
        settings={name: shown(value) for name, value in vars(settings).items()},
        per_class=per_class_table(result),
        comparison=comparison,
        paper_totals=paper_totals(comparison.paper),
        figures=_drawn(charts, warn),
        top_terms=pd.DataFrame({"Class": corpus.labels, "Terms": top_terms}),
        scheme=scheme_of(settings),
        classifier=CLASSIFIERS[settings.classifier],
        reconstructed=RECONSTRUCTED,
    )
    return escape_controls(html)


def _training_sweep(
    experiment: Experiment, settings: Settings, sweeps: Callable[[Settings, int], Sweep] | None
) -> Sweep | None:
    try:
        return sweeps(settings, 1) if sweeps else Sweep(experiment.training_folds(settings))
    except StclibError:  # too few texts to cross-validate
        return None


def _leaderboard(comparison: compare.Comparison, progress: Progress) -> dict[str, Any]:
    """Where the whole of it would take minutes, the schemes alone, with the paper's classifier."""
    methods = compare.contenders(comparison.settings)
    note = ""
    try:
        if comparison.sweep.effort(comparison.sweep.pending(methods.values())) > _EFFORT:
            methods = compare.contenders(with_defaults(comparison.settings, ("classifier", "subwords", "meaning")))
            del methods[SCIKIT_LEARN]
            note = "With the centroid on whole words only, since more would take long here."
        table: pd.DataFrame | str = verdicts_table(comparison.leaderboard(methods, progress=progress))
    except StclibError as error:  # too few texts to cross-validate; the rest still stands
        table = str(error)
    paragraphs = comparison_paragraphs(comparison, methods)
    return {"leaderboard": table, "leaderboard_note": f"{compare.PROTOCOL} {note}", "paragraphs": paragraphs}


def _routing(comparison: compare.Comparison, progress: Progress) -> RoutingReport | str:
    """The section, or why there is none. Calibrating takes about as many fits as one row of the leaderboard."""
    settings = comparison.settings
    try:
        if not settings.target_accuracy and comparison.sweep.effort([settings]) > _EFFORT:
            return "Calibrating takes long here. Set a target accuracy to have it in the report."
        return routing_report(comparison.experiment, settings, progress)
    except StclibError as error:
        return str(error)


def _drawn(charts: dict[str, Chart], warn: Callable[[str], object] | None) -> dict[str, str]:
    """Each chart as markup, or why there is none. A chart's own heading says when it shows only some classes."""
    try:
        svgs = pictures(list(charts.values()), "svg")
    except StclibError as error:
        if warn:
            warn(f"The report has its tables, but no charts. {error}")
        return dict.fromkeys(charts, str(error))
    return {name: Markup(svg.decode()) for name, svg in zip(charts, svgs, strict=True)}
