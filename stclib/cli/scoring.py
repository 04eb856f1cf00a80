"""evaluate, compare and tune."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from stclib.catalogue import TRIALS
from stclib.cli import terminal
from stclib.cli.opening import check_output, open_experiment
from stclib.cli.options import AsJson, Files, Flags, settings_from
from stclib.errors import StclibError

_PRINTED_MATRIX = 12  # classes; past that, only the largest confusions


def evaluate(files: Files, reading: Flags, split: Flags, choices: Flags, as_json: AsJson = False) -> None:
    """Fit on the training documents and score the test documents."""
    settings = settings_from(choices)
    experiment = open_experiment(files, reading, split)
    with terminal.progress("Scoring") as progress:
        result = experiment.evaluate(settings, progress=progress)
    if as_json:
        terminal.print_json(result.to_dict())
        return
    from stclib.views import tables

    terminal.say(f"{experiment.corpus.name}: {result.documents:,} documents; {experiment.split_summary}")
    terminal.say(f"Settings: {tables.settings_line(settings)}")
    terminal.say(f"Macro-F1 {result.macro_f1:.1%} (95% interval {tables.span(*result.macro_f1_interval)})")
    terminal.say(
        f"Accuracy {result.accuracy:.1%} (majority class {experiment.majority_baseline(settings).accuracy:.1%})"
    )
    terminal.print_table("Per class", tables.per_class(result))
    if len(result.labels) <= _PRINTED_MATRIX:
        terminal.print_table("Confusion matrix", tables.confusion(result))
    else:
        terminal.print_table("Most confused", tables.confusions(result, _PRINTED_MATRIX), words=(0, 1))
    terminal.say()
    terminal.notes(result.notes, terminal.say)


def compare(
    files: Files,
    reading: Flags,
    split: Flags,
    choices: Flags,
    workers: Flags,
    schemes: Annotated[str, typer.Option(help="Schemes for the leaderboard, with commas.")] = "",
    classifiers: Annotated[str, typer.Option(help="Classifiers for the leaderboard, with commas.")] = "",
    baseline: Annotated[
        str, typer.Option(help="A leaderboard row's name, or its start. Default: scikit-learn's.")
    ] = "",
    as_json: AsJson = False,
) -> None:
    """The paper's experiment, a leaderboard with verdicts, and an ablation."""
    from stclib.experiment import compare as comparing
    from stclib.experiment.folds import SCIKIT_LEARN
    from stclib.experiment.sweep import Sweep
    from stclib.views import tables

    settings = settings_from(choices)
    methods = comparing.contenders(settings, schemes.replace(",", " ").split(), classifiers.replace(",", " ").split())
    experiment = open_experiment(files, reading, split)
    paper = comparing.paper_experiment(experiment, settings)
    folds = experiment.training_folds(settings, comparing.REPEATS)
    with Sweep(folds, **workers) as sweep, terminal.progress("Cross-validating") as progress:
        compared = {
            "leaderboard": comparing.leaderboard(sweep, methods, baseline or SCIKIT_LEARN, progress),
            "ablation": comparing.ablation(sweep, comparing.ablation_steps(settings), progress),
            "entropy": comparing.leaderboard(sweep, comparing.entropy_readings(settings), "off", progress),
        }
    if as_json:
        terminal.print_json(
            {
                "paper": {scheme: result.to_dict() for scheme, result in paper.items()},
                **{name: table.to_dict("records") for name, table in compared.items()},
                "settings": settings.to_dict(),
                "notes": experiment.notes,
            }
        )
        return
    terminal.say(f"{experiment.corpus.name}: {experiment.split_summary}")
    terminal.print_table(
        "The paper's experiment, on the test documents", tables.paper_totals(comparing.paper_summary(paper))
    )
    for scheme, result in paper.items():
        terminal.print_table(scheme, tables.per_class(result))
    for name, table in compared.items():
        terminal.print_table(f"{name.capitalize()}, cross-validated on the training documents", tables.verdicts(table))
    terminal.say()
    terminal.notes(experiment.notes, terminal.say)


def tune(
    files: Files,
    reading: Flags,
    split: Flags,
    choices: Flags,
    workers: Flags,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Save the chosen settings here.")] = None,
    also: Annotated[str, typer.Option(help="Search these too, with commas: scheme, entropy, classifier.")] = "",
    trials: Annotated[int, typer.Option(help="Combinations of weights to try.")] = TRIALS,
    seconds: Annotated[float | None, typer.Option(min=0, help="Stop after about this long.")] = None,
    as_json: AsJson = False,
) -> None:
    """Search the position weights by cross-validation on the training documents. Ctrl-C keeps the best so far."""
    from stclib.experiment.sweep import Sweep
    from stclib.experiment.tune import Search
    from stclib.views import tables

    settings = settings_from(choices)
    if output:
        check_output(output, files, reading)  # the starting settings file may be replaced
    experiment = open_experiment(files, reading, split)
    with Sweep(experiment.training_folds(settings), **workers) as sweep:
        search = Search(experiment, sweep, settings, also.replace(",", " ").split(), trials)
        with suppress(KeyboardInterrupt), terminal.progress("Searching") as progress:
            search.run(seconds, progress)
    if not search.scores:
        raise StclibError("The search was stopped before it had scored any settings.")
    tuned = search.outcome()
    if output:
        tuned.settings.save(output)
    if as_json:
        terminal.print_json(tuned.to_dict() | {"notes": experiment.notes + tuned.notes})
        return
    terminal.say(tuned.summary)
    terminal.print_table("On the test documents", tables.tuning(tuned), words=(0, 3))
    terminal.say()
    terminal.say(tuned.conclusion)
    terminal.notes(experiment.notes + tuned.notes, terminal.say)
