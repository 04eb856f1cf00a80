"""One self-contained HTML file: no script, and nothing to fetch."""

from collections.abc import Callable

import pandas as pd

from stclib.catalogue import CLASSIFIERS, factors_of
from stclib.errors import StclibError
from stclib.experiment import compare
from stclib.experiment.experiment import Experiment
from stclib.experiment.folds import Progress
from stclib.experiment.sweep import Sweep
from stclib.experiment.weight_tables import WeightTables
from stclib.settings import Settings, scheme_of
from stclib.views import tables
from stclib.views.bars import f_score_bars
from stclib.views.chart import percent
from stclib.views.comparisons import paper_figure
from stclib.views.grids import confusion_matrix
from stclib.views.method import RECONSTRUCTED, TEMPLATES

_CHARTED_CLASSES = 20
_TOP_TERMS = 10


def report_html(
    experiment: Experiment,
    settings: Settings,
    *,
    sweeps: Callable[[Settings, int], Sweep] | None = None,
    exploratory: bool = False,
    progress: Progress | None = None,
) -> str:
    """`sweeps` lets the dashboard lend scores that it already has."""
    corpus, result = experiment.corpus, experiment.evaluate(settings)
    paper = compare.paper_experiment(experiment, settings)
    leaderboard: pd.DataFrame | str
    try:
        sweep = (
            sweeps(settings, compare.REPEATS) if sweeps else Sweep(experiment.training_folds(settings, compare.REPEATS))
        )
        leaderboard = tables.verdicts(compare.leaderboard(sweep, compare.contenders(settings), progress=progress))
    except StclibError as error:  # too few texts to cross-validate; the rest still stands
        leaderboard = str(error)
    weights = WeightTables(experiment.training_set(settings), settings)
    top_terms = [", ".join(weights.top_terms(code, _TOP_TERMS)["term"]) for code in range(len(corpus.labels))]
    is_cut = len(corpus.labels) > _CHARTED_CLASSES
    return TEMPLATES.get_template("report.html").render(
        corpus=corpus,
        result=result,
        split=experiment.split_summary,
        exploratory=exploratory,
        macro_f1=percent(result.macro_f1),
        interval=tables.span(*result.macro_f1_interval),
        accuracy=percent(result.accuracy),
        majority=percent(experiment.majority_baseline(settings).macro_f1),
        settings_line=tables.settings_line(settings),
        settings_table=tables.settings_table(settings),
        per_class=tables.per_class(result),
        leaderboard=leaderboard,
        paper_figure=paper_figure(compare.paper_table(paper), _CHARTED_CLASSES),
        paper_totals=tables.paper_totals(compare.paper_summary(paper)),
        f_scores=f_score_bars(result, _CHARTED_CLASSES),
        confusion=confusion_matrix(result, _CHARTED_CLASSES),
        cut_note=f" Only the {_CHARTED_CLASSES} most telling classes are drawn." if is_cut else "",
        top_terms=pd.DataFrame({"Class": corpus.labels, "Terms": top_terms}),
        scheme=scheme_of(settings),
        factors=factors_of(settings.scheme, settings.entropy),
        classifier=CLASSIFIERS[settings.classifier],
        reconstructed=RECONSTRUCTED,
    )
