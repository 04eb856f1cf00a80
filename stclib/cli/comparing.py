"""compare and benchmark."""

import hashlib
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import stclib
from stclib.catalogue import CUSTOM, SCHEMES
from stclib.cli import terminal
from stclib.cli.options import (
    AsJson,
    Files,
    Flags,
    check_output,
    names_in,
    open_experiment,
    reading_from,
    settings_from,
)
from stclib.errors import StclibError
from stclib.files import write_atomically
from stclib.settings import Settings

if TYPE_CHECKING:
    from stclib.views.latex import Table
    from stclib.views.write_up import WriteUp


MethodFiles = Annotated[
    list[Path] | None, typer.Option("--method", help="A settings file: one more method, under its name; repeatable.")
]

Outputs = Annotated[
    list[Path] | None,
    typer.Option(
        "--output", "-o", help="Tables as .tex, .md, .csv or .xlsx, or the figure as .pdf or .svg; repeatable."
    ),
]
_WITH_METHODS = {".tex", ".md", ".xlsx", ".txt"}


def compare(
    files: Files,
    reading: Flags,
    split: Flags,
    choices: Flags,
    workers: Flags,
    schemes: Annotated[str, typer.Option(help="Schemes for the leaderboard, with commas.")] = "",
    classifiers: Annotated[str, typer.Option(help="Classifiers for the leaderboard, with commas.")] = "",
    method_files: MethodFiles = None,
    baseline: Annotated[
        str, typer.Option(help="A leaderboard row's name, or its start. Default: scikit-learn's.")
    ] = "",
    outputs: Outputs = None,
    as_json: AsJson = False,
) -> None:
    """On one corpus: the paper's experiment, a leaderboard with verdicts, and an ablation."""
    from stclib.studies import compare as comparing
    from stclib.studies.methods import distinct
    from stclib.views.comparison import comparison_write_up, paper_totals, verdict_tables
    from stclib.views.scores import per_class_table

    settings = settings_from(choices)
    _check_outputs(outputs, files, method_files, reading, choices)
    usual = comparing.contenders(settings, _with_formula(schemes, settings), names_in(classifiers))
    methods = distinct([*usual.items(), *_loaded(method_files)])
    experiment = open_experiment(files, reading, split)
    with (
        comparing.open_sweep(experiment, settings, **workers) as sweep,
        terminal.progress("Cross-validating") as progress,
    ):
        comparison = comparing.Comparison(experiment, settings, lambda *_: sweep)
        compared = {
            "leaderboard": comparison.leaderboard(methods, baseline, progress),
            "ablation": comparison.ablation(progress),
            "entropy": comparison.entropy(progress),
        }
    notes = []
    if len(files) > 1:
        notes.append(f"The {len(files)} files are pooled into one corpus. To keep each apart, use stclib benchmark.")
    notes += [note for note in (comparison.paper_note, comparison.threshold_note) if note]
    notes += [*experiment.notes, *experiment.training_set(settings).notes(settings)]
    if as_json:
        terminal.print_json(
            {
                "paper": {scheme: result.to_dict() for scheme, result in comparison.paper.items()},
                **{name: table.replace(float("nan"), None).to_dict("records") for name, table in compared.items()},
                "settings": settings.to_dict(),
                "notes": notes,
            }
        )
    else:
        terminal.say(f"{experiment.corpus.name}: {experiment.split_summary}")
        terminal.print_table("The paper's experiment, on the test documents", paper_totals(comparison.paper))
        for scheme, result in comparison.paper.items():
            terminal.print_table(scheme, per_class_table(result))
        _print(verdict_tables(compared))
        terminal.notes(notes, terminal.say)
    if outputs:
        source = files[0] if len(files) == 1 and "test" not in reading else None
        _save(comparison_write_up(comparison, methods, compared, source), outputs)


def benchmark(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="The corpora: each file or folder is one.")],
    reading: Flags,
    split: Flags,
    choices: Flags,
    workers: Flags,
    schemes: Annotated[
        str,
        typer.Option(
            help="Schemes, with commas; also custom, a preset, scikit-learn or majority. Default: the built-in ones."
        ),
    ] = "",
    method_files: MethodFiles = None,
    selectors: Annotated[str, typer.Option(help="Compare these term selectors instead, with commas.")] = "",
    sizes: Annotated[str, typer.Option(help="Terms for the selectors to keep, with commas. Default: 20 to 2000.")] = "",
    by: Annotated[str, typer.Option(help="Judge the selectors by classification or clustering.")] = "classification",
    repeats: Annotated[
        int | None, typer.Option(help="Seeds to run. Default: 1; 5 of --test-share; 3 of clustering.")
    ] = None,
    own_split: Annotated[
        bool, typer.Option("--own-split", help="Use each corpus's own split, not five folds.")
    ] = False,
    checkpoint: Annotated[
        Path | None, typer.Option(help="Keep the scores in this file, and reuse those in it.")
    ] = None,
    outputs: Outputs = None,
    as_json: AsJson = False,
) -> None:
    """Many methods on many corpora, by five-fold cross-validation. If interrupted, the same command resumes."""
    from stclib.evaluation.workers import Workers
    from stclib.studies.benchmarking import BenchmarkRun, Checkpoint, Protocol, lineup_of
    from stclib.studies.methods import distinct, method_named, named_corpora
    from stclib.views.benchmark import benchmark_paragraphs, benchmark_tables, benchmark_write_up

    if "test" in reading:
        raise StclibError("--test belongs to one corpus. Give each corpus a split column, and use --own-split.")
    settings = settings_from(choices)
    _check_outputs(outputs, files, method_files, reading, choices)
    names = _with_formula(schemes, settings)
    if not (names or method_files or selectors):
        names = list(dict.fromkeys([*SCHEMES, settings.scheme]))
    if method_files and not names and settings.scheme == CUSTOM:
        names = [CUSTOM]
    methods = distinct([*((name, method_named(name, settings)) for name in names), *_loaded(method_files)])
    counts = [int(size) if size.isdecimal() else size for size in names_in(sizes)]
    lineup = lineup_of(methods or settings, names_in(selectors), counts, by)
    protocol = Protocol(**split, own_split=own_split, repeats=repeats, clustering=by == "clustering")
    scratch = None if checkpoint else _scratch_checkpoint(files, protocol)
    read = partial(stclib.read_corpus, **reading_from(reading))
    with closing(Workers(**workers)) as pool, terminal.progress("Benchmarking") as progress:
        run = BenchmarkRun(lineup, protocol, Checkpoint(checkpoint or scratch), read=read, workers=pool)
        found = run.over(named_corpora(files), progress)
    if as_json:
        terminal.print_json(found.to_dict() | {"methods": "\n\n".join(benchmark_paragraphs(found))})
        terminal.notes(found.failures)
    else:
        _print([table for table in benchmark_tables(found) if table.name != "Pairs"])
        terminal.notes(found.notes, terminal.say)
    if outputs:
        _save(benchmark_write_up(found), outputs)
    if scratch:
        scratch.unlink(missing_ok=True)


def _with_formula(schemes: str, settings: Settings) -> list[str]:
    """A formula that was given is compared, whether or not it is named among the schemes."""
    names = names_in(schemes)
    return list(dict.fromkeys([*names, CUSTOM])) if names and settings.scheme == CUSTOM else names


def _loaded(method_files: list[Path] | None) -> list[tuple[str, Settings]]:
    loaded = []
    for path in method_files or []:
        try:
            loaded.append((path.stem, Settings.load(path)))
        except StclibError as error:
            raise StclibError(f"--method {path}: {error}") from error
    return loaded


def _scratch_checkpoint(files: list[str], protocol: object) -> Path | None:
    """In the user's cache, if that can be written. It goes once the benchmark is done."""
    import platformdirs

    run = repr(([Path(name).absolute() for name in files], protocol))
    path = platformdirs.user_cache_path("stclib") / f"benchmark-{hashlib.sha256(run.encode()).hexdigest()[:16]}.txt"
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path
    terminal.note(f"Note: {path.parent} cannot be written, so this run cannot resume. Give --checkpoint FILE.")
    return None


def _print(tables: Sequence["Table"]) -> None:
    for table in tables:
        terminal.print_table(table.caption, table.shown)
    terminal.say()


def _check_outputs(outputs: Outputs, files: Files, method_files: MethodFiles, reading: Flags, choices: Flags) -> None:
    from stclib.views.write_up import MIMES

    for path in outputs or []:
        if path.suffix.lower() not in MIMES:
            raise StclibError(f"Cannot tell what to write to {path}. End its name in one of {', '.join(MIMES)}.")
        check_output(path, [*files, *map(str, method_files or [])], reading, choices.get("settings"))


def _save(write_up: "WriteUp", outputs: list[Path]) -> None:
    """The methods paragraph gets a file of its own if none of these can hold it."""
    if not _WITH_METHODS & {path.suffix.lower() for path in outputs}:
        outputs = [*outputs, outputs[0].with_name(f"{outputs[0].name}.methods.txt")]
    for path in outputs:
        write_atomically(path, write_up.file(path.suffix.lower()))
        terminal.note(f"Saved {path}. {write_up.remark(path.suffix.lower())}".strip())
