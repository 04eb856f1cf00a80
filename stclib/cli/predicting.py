"""predict: label a file with a saved model."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stclib
from stclib.cli import terminal
from stclib.cli.options import Flags
from stclib.settings import Settings

if TYPE_CHECKING:
    import pandas as pd


def predict(
    model: Annotated[Path, typer.Argument(help="A file from `stclib train` or the dashboard.")],
    files: Annotated[list[str], typer.Argument(metavar="FILE...", help="The texts to label.")],
    table: Flags,
    text_columns: Flags,
    min_confidence: Annotated[float | None, typer.Option(help="Replaces the model's threshold.")] = None,
    settings: Annotated[Path | None, typer.Option(help="A settings file; only its threshold applies.")] = None,
) -> None:
    """Print the input's rows as CSV, with `predicted` and `confidence` added."""
    from stclib.model.labelling import Unlabelled, labelled_rows, table_for, texts_for

    loaded = stclib.load_model(model)
    if min_confidence is None:
        min_confidence = (Settings.load(settings) if settings else loaded.settings).min_confidence
    loaded = replace(loaded, settings=loaded.settings.replace(min_confidence=min_confidence))
    rows, unlabelled = table_for(loaded, files, **table), Unlabelled()
    texts, how = texts_for(loaded, rows, **text_columns)

    def batches() -> Iterator["pd.DataFrame"]:
        for batch in labelled_rows(loaded, rows, texts):
            unlabelled.add(batch)
            yield batch.iloc[:, :-1]

    terminal.print_csv(batches())
    terminal.notes([*rows.notes, *how, *unlabelled.notes(rows)])
