"""doubts and suggest: which labels to check, and which rows to label next."""

from typing import Annotated

import typer

from stclib.cli import terminal
from stclib.cli.opening import open_experiment
from stclib.cli.options import Files, Flags, settings_from


def doubts(files: Files, reading: Flags, choices: Flags) -> None:
    """Print the labelled rows as CSV, the most doubtful label first. The probability is the suggested class's."""
    from stclib.labelling.doubts import doubts

    settings, corpus = settings_from(choices), open_experiment(files, reading).corpus
    found = doubts(corpus, settings)
    terminal.notes(corpus.notes)
    terminal.print_csv([found])


def suggest(
    files: Files, reading: Flags, choices: Flags, count: Annotated[int, typer.Option(help="How many rows.")] = 20
) -> None:
    """Print the rows without a label that are most worth labelling as CSV, best first."""
    from stclib.labelling.suggesting import suggest

    settings, corpus = settings_from(choices), open_experiment(files, reading).corpus
    found = suggest(corpus, settings, count)
    terminal.notes([*corpus.notes, *([] if len(found) else ["Every row that has a text has a label already."])])
    terminal.print_csv([found])
