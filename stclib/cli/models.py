"""train and predict: save a model, and label a file with it."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stclib
from stclib.cli import terminal
from stclib.cli.options import Files, Flags, Output, check_output, open_experiment, settings_from
from stclib.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from `stclib train` or the dashboard.")],
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="The texts to label.")],
    table: Flags,
    text_columns: Flags,
    probabilities: Annotated[
        bool, typer.Option("--probabilities", help="Add probabilities and `familiarity`, and check for drift.")
    ] = False,
    target_accuracy: Annotated[
        float | None, typer.Option(help="Label only texts sure enough to be this accurate, such as 0.95.")
    ] = None,
    min_confidence: Annotated[float | None, typer.Option(help="Replaces the model's threshold.")] = None,
    settings: Annotated[Path | None, typer.Option(help="A settings file; only its thresholds apply.")] = None,
    meaning: Annotated[
        str | None, typer.Option(help="The model's encoder: its name, to fetch it, or its folder.")
    ] = None,
    spreadsheet: Annotated[
        bool, typer.Option("--spreadsheet", help="CSV for Excel: with a BOM, and no cell that it would run.")
    ] = False,
) -> None:
    """Print the input's rows as CSV, with `predicted` and `confidence` added."""
    from stclib.data.new_texts import table_for, texts_for
    from stclib.model.confidence.unfamiliar import drift_of
    from stclib.model.labelled_rows import PLAIN, WITH_PROBABILITIES, Unlabelled, labelled_rows
    from stclib.project.opening import project_in

    loaded = stclib.load_model(model, meaning=meaning)
    given = Settings.load(settings) if settings else loaded.settings
    loaded = loaded.with_thresholds(
        given.min_confidence if min_confidence is None else min_confidence,
        given.target_accuracy if target_accuracy is None else target_accuracy,
    )
    about_model = loaded.notes
    unlabelled = Unlabelled()
    familiarity: list[float] = []
    project = project_in(files, table)
    rows = project.table if project else table_for(loaded.reading, files, **table)
    texts, how = texts_for(loaded.reading, rows, **text_columns)

    def batches() -> Iterator["pd.DataFrame"]:
        for batch in labelled_rows(loaded, rows, texts, WITH_PROBABILITIES if probabilities else PLAIN):
            unlabelled.add(batch)
            if probabilities:
                familiarity.extend(batch["familiarity"])
            yield batch.iloc[:, :-1]  # the last column is the reason, which the notes sum up

    if spreadsheet and not sys.stdout.isatty():
        _print_for_spreadsheet(batches())
    else:
        terminal.print_csv(batches())
    terminal.notes([*rows.notes, *how, *about_model, *unlabelled.notes(rows)])
    if probabilities:
        drift = drift_of(loaded, texts, familiarity)
        if drift.has_drifted:
            terminal.notes([drift.summary])


def _print_for_spreadsheet(batches: Iterable["pd.DataFrame"]) -> None:
    import pandas as pd

    from stclib.views.exports import guarded_cells, spreadsheet_csv

    rows = pd.concat(batches)
    sys.stdout.buffer.write(spreadsheet_csv(rows))
    if guarded := guarded_cells(rows):
        terminal.notes([f"Cells that a spreadsheet would run, and that now start with an apostrophe: {guarded:,}."])


def train(files: Files, output: Output, reading: Flags, choices: Flags) -> None:
    """Fit a model on every document that the corpus does not mark as test, and save it."""
    settings = settings_from(choices)
    check_output(output, files, reading, choices.get("settings"))
    experiment = open_experiment(files, reading)
    model = experiment.train(settings)
    with terminal.progress("Calibrating") as progress:
        model.calibration(progress)
    model.save(output)
    training = experiment.learner_for_use(settings).training(settings)
    terminal.notes([*experiment.corpus.notes, *training.notes(settings), *model.notes])
    terminal.saved(output, f": {len(model.labels):,} classes, fitted on {experiment.training_summary}")
