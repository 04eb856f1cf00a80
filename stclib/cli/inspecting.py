"""weights, terms, cluster, doubts and suggest: each looks at the whole file, with no test part."""

from typing import TYPE_CHECKING, Annotated

import typer

from stclib.catalogue import SELECTORS, usable_selectors
from stclib.cli import terminal
from stclib.cli.options import AsJson, Files, Flags, open_experiment, settings_from
from stclib.errors import StclibError
from stclib.settings import Settings, kept_count, scheme_needs_labels

if TYPE_CHECKING:
    from stclib.evaluation.experiment import Experiment


def weights(files: Files, reading: Flags, choices: Flags) -> None:
    """Print every document's term weights and their factors as CSV."""
    from stclib.explain.weight_tables import WeightTables

    settings = settings_from(choices)
    experiment = open_experiment(files, reading)
    training = experiment.whole_set(settings)
    tables = WeightTables(training, settings)
    pieces = ["Only whole words are listed, at length 1; subword pieces are not."] if settings.subwords else []
    terminal.notes([*experiment.corpus.notes, *training.notes(settings), *pieces])
    terminal.print_csv(tables.of_every_document())


def terms(files: Files, reading: Flags, choices: Flags) -> None:
    """Print terms and their scores under --select as CSV, best first."""
    from stclib.explain.selection import ranked_terms

    settings = settings_from(choices)
    if settings.select is None:
        raise StclibError(f"Name a selector with --select: {', '.join(SELECTORS)}.")
    experiment = open_experiment(files, reading)
    training = experiment.whole_set(settings)
    table = ranked_terms(training, settings)[["term", "score"]]
    terminal.notes([*experiment.corpus.notes, *training.notes(settings)])
    terminal.print_csv([table.head(kept_count(settings.keep or "100%", len(table)))])


def cluster(
    files: Files,
    reading: Flags,
    seeding: Flags,
    choices: Flags,
    clusters: Annotated[
        str | None,
        typer.Option(metavar="K", help="A number, or auto. Default: the number of classes, or 5 with no labels."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Cluster with k-means, on itc weights unless --scheme names another that needs no labels."""
    from stclib.studies import clustering
    from stclib.views.selection import clustering_line, clusters_table

    settings = settings_from(choices)
    if not choices.keys() & {"scheme", "settings", "local_formula", "global_formula"}:
        # The defaults, a preset or a project: all were chosen for classifying.
        keeps_selector = "select" in choices or settings.select in usable_selectors(labels=False)
        scheme = clustering.SCHEME if scheme_needs_labels(settings) else settings.scheme
        settings = settings.replace(scheme=scheme, select=settings.select if keeps_selector else None)
    experiment = open_experiment(files, reading, seeding)
    count = clustering.count_from(clusters)
    with terminal.progress("Clustering") as progress:
        training = experiment.whole_set(settings)
        found = clustering.cluster(training, settings, count, experiment.seed, progress=progress)
    notes = [*experiment.corpus.notes, *found.notes]
    if as_json:
        terminal.print_json(found.to_dict() | {"notes": notes})
        return
    terminal.say(f"{experiment.corpus.name}: {clustering_line(found)}")
    terminal.print_table("Clusters", clusters_table(found), words=(2,))
    terminal.say()
    terminal.notes(notes, terminal.say)


def doubts(files: Files, reading: Flags, choices: Flags) -> None:
    """Print the labelled rows as CSV, the most doubtful label first. The probability is the suggested class's."""
    from stclib.labelling.doubts import doubts_in

    settings = settings_from(choices)
    experiment = open_experiment(files, reading)
    with terminal.progress("Checking every label") as progress:
        found = doubts_in(experiment, settings, progress)
    terminal.notes(_labelling_notes(experiment, settings))
    terminal.print_csv([found])


def suggest(
    files: Files, reading: Flags, choices: Flags, count: Annotated[int, typer.Option(help="How many rows.")] = 20
) -> None:
    """Print the rows without a label that are most worth labelling as CSV, best first."""
    from stclib.labelling.suggesting import suggestions_in

    settings = settings_from(choices)
    experiment = open_experiment(files, reading)
    found = suggestions_in(experiment, settings, count)
    terminal.notes(_labelling_notes(experiment, settings))
    if found.empty:
        terminal.notes(["Every row that has a text has a label already."])
    terminal.print_csv([found])


def _labelling_notes(experiment: "Experiment", settings: Settings) -> tuple[str, ...]:
    unselected = settings.replace(select=None, keep=None)  # a selector may need labels that are not there yet
    return *experiment.corpus.notes, *experiment.whole_set(settings).notes(unselected)
