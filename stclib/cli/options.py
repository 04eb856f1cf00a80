"""Flags that commands share, and what they open. A command asks for a group by naming it as a parameter."""

import glob
import inspect
import os
import re
from collections.abc import Callable
from dataclasses import Field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import stclib
from stclib.catalogue import PRESETS
from stclib.errors import StclibError
from stclib.files import check_writable, read_bytes
from stclib.project.opening import project_defaults
from stclib.settings import MAX_SETTINGS_BYTES, Settings, load_settings_file
from stclib.stop_lists import STOP_LISTS, typed_words
from stclib.wording import without_thousands

if TYPE_CHECKING:
    from stclib.evaluation.experiment import Experiment


Flags = dict[str, Any]  # the flags of one group that were given
Files = Annotated[list[str], typer.Argument(metavar="FILE", help="A corpus: a file, a folder, or its parts.")]
Output = Annotated[Path, typer.Option("--output", "-o", help="The file to write.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")]


_COLUMN = 'The {} column: a name, a number, or "" for none. Default: guessed.'
_TABLE = {
    "encoding": (list[str], "The text encoding, such as gbk. Default: detected."),
    "sheet": (list[str], "A workbook's sheet, by name or number. FILE=SHEET gives each file its own."),
    "header_row": (list[str], "The row that names the columns, from 1; 0 for none. Default: guessed."),
    "separator": (
        list[str],
        'What parts the cells: any text, "tab", or " " for the first white space. Default: guessed.',
    ),
}
_TEXT_COLUMNS = {
    **{f"{role}_column": (str, _COLUMN.format(role)) for role in ("title", "abstract", "body")},
    "title_from": (str, "Take titles from the one text column: first-line or first-sentence."),
}
_LABELS = {
    **{f"{role}_column": (str, _COLUMN.format(role)) for role in ("label", "split")},
    "group_column": (str, "Rows with one value in it stay on one side of the split. " + _COLUMN.format("group")),
    "time_column": (str, "The latest rows are tested. " + _COLUMN.format("time")),
    "near_copies": (bool, "Keep near copies on one side of the split. Default: yes."),
    "keep_placeholders": (
        bool,
        'Keep cells such as "Uncategorized" or "No abstract available". Default: read as empty.',
    ),
    "keep_markers": (bool, "Keep a tag or line that gives the label away, and a banner that opens most texts."),
    "test": (list[str], "A file of test documents; the others are then for training."),
    "merge": (list[str], r"OLD=NEW relabels a class; repeatable. Write = within OLD as \=."),
    "leave_out": (list[str], "A class to leave out; repeatable."),
    "classes": (list[str], "Class names with commas, or one NAME=DESCRIPTION; repeatable. No row need have them."),
    "several_labels": (
        str,
        "separate: each label is a yes-or-no question. joined: each combination is a class. "
        "Default: separate if over 2% of the labelled rows have several.",
    ),
}
_SEED = {"seed": (int, "Seeds every random choice. Default: 0.")}
_SPLIT = {
    "test_share": (float, "The share to test on. Default: the corpus's own split, or else 0.4."),
    "folds": (int, "Cross-validate with this many folds instead."),
}


def _flag(setting: Field[Any]) -> tuple[type, str]:
    """A setting that is a number or a switch and nothing else is typed as one; the rest are text."""
    kind = next((kind for kind in (bool, int, float) if setting.type in (kind, kind | None)), str)
    return kind, setting.metadata["help"] + (f" Default: {setting.default}." if setting.default else "")


_SETTINGS = {
    "settings": (Path, "Start from a settings file."),
    "preset": (str, f"Start from a preset. One of {', '.join(PRESETS)}."),
    **{setting.name: _flag(setting) for setting in fields(Settings)},
}
_WORKERS = {
    "jobs": (int, "Workers on this machine; -1 for every core. Default: 1."),
    "scheduler": (str, "A Dask scheduler's address. Needs the dask extra."),
}
# By a command's parameter: its section of --help, and its flags.
_GROUPS: dict[str, tuple[str, dict[str, tuple[Any, str]]]] = {
    "reading": ("Reading", _TABLE | _TEXT_COLUMNS | _LABELS),
    "table": ("Reading", _TABLE),
    "text_columns": ("Reading", _TEXT_COLUMNS),
    "split": ("Split", _SPLIT | _SEED),
    "seeding": ("Split", _SEED),
    "choices": ("Settings", _SETTINGS),
    "workers": ("Parallel work", _WORKERS),
}


def with_shared_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's flags in place of the parameter, and hand the command those that were given."""
    own = inspect.signature(command).parameters
    groups = [name for name in own if name in _GROUPS]

    def run(**values: Any) -> None:
        for group in groups:
            flags = {name: values.pop(name) for name in _GROUPS[group][1]}
            values[group] = {name: value for name, value in flags.items() if value not in (None, [])}
        if values.get("files"):
            values["files"] = [path for name in values["files"] for path in _expanded(name)]
        for group in values.keys() & {"reading", "table"}:
            values[group] = _file_choices(values[group], values.get("files") or [])
        _take_saved_choices(values)
        command(**values)

    parameters = [own[name].replace(kind=inspect.Parameter.KEYWORD_ONLY) for name in own if name not in groups]
    for group in groups:
        section, flags = _GROUPS[group]
        parameters += [_parameter(name, kind, text, section) for name, (kind, text) in flags.items()]
    run.__name__ = command.__name__
    run.__doc__ = command.__doc__
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameter(name: str, kind: Any, text: str, section: str) -> inspect.Parameter:
    option = typer.Option(help=text, rich_help_panel=section, parser=_whole_number if kind is int else None)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


def _whole_number(typed: str) -> int:
    try:
        return int(without_thousands(typed))
    except ValueError:
        raise typer.BadParameter(f"{typed!r} is not a whole number.") from None


def _expanded(name: str) -> list[str]:
    """Windows shells leave a pattern such as *.csv to the program."""
    return [name] if os.path.lexists(name) else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _file_choices(flags: Flags, files: list[str]) -> Flags:
    """A value holds for every file, unless it is written FILE=VALUE."""
    names = [Path(file).name for file in [*files, *flags.get("test", [])]]
    chosen = {}
    for flag in flags.keys() & _TABLE.keys():
        by_file = {}
        for text in flags[flag]:
            name = next((name for name in names if text.startswith(f"{name}=")), None)
            value = text if name is None else text.removeprefix(f"{name}=")
            if flag == "header_row" and not value.isdecimal():
                raise StclibError(f"--header-row takes a row's number, or 0 for none; got {value!r}.")
            by_file[name] = int(value) if flag == "header_row" else value
        common = by_file.pop(None, None)
        chosen[flag] = {name: by_file.get(name, common) for name in names} if by_file else common
    return flags | chosen


def _take_saved_choices(values: dict[str, Any]) -> None:
    """A settings file, or else a project given as FILE, supplies the settings and split that no flag gives."""
    choices = values.get("choices")
    if choices is None:
        return
    settings, split = project_defaults(values.get("files") or []) or (None, {})
    if "settings" in choices:
        settings, file_split = load_settings_file(choices["settings"])
        split = file_split or split
    choices["saved"] = settings  # no flag: `settings_from` starts from it
    for group in values.keys() & {"split", "seeding"}:
        # --folds replaces a saved test share, and --test-share saved folds.
        still_open = _SEED if values[group].keys() & _SPLIT.keys() else _GROUPS[group][1]
        values[group] = {name: value for name, value in split.items() if name in still_open} | values[group]


def settings_from(choices: Flags) -> Settings:
    """Flags override the settings file or preset, which overrides a project's settings."""
    changes = dict(choices)
    if "settings" in changes and "preset" in changes:
        raise StclibError("Give --settings or --preset, not both. Other flags can change either.")
    changes.pop("settings", None)
    start = changes.pop("saved", None)
    if "preset" in changes:
        start = Settings.preset(changes.pop("preset"))
    if changes.keys() & {"local_formula", "global_formula"}:
        changes.setdefault("scheme", "custom")
    if "stop_words" in changes:
        changes["stop_words"] = _stop_words(changes["stop_words"])
    settings = (start or Settings()).replace(**changes)
    if "keep" in changes and settings.select is None:
        raise StclibError("--keep needs --select, to say which terms to keep.")
    return settings


def reading_from(flags: Flags) -> Flags:
    """The keyword arguments of `read_corpus`."""
    arguments = dict(flags)
    if "classes" in flags:
        arguments["classes"] = _classes(flags["classes"])
    if "merge" in flags:
        pairs = [re.split(r"(?<!\\)=", pair, maxsplit=1) for pair in flags["merge"]]
        if any(len(pair) != 2 for pair in pairs):
            raise StclibError("--merge takes OLD=NEW, such as --merge football=sports.")
        arguments["merge"] = {old.replace(r"\=", "="): new for old, new in pairs}
    return arguments


def _classes(values: list[str]) -> dict[str, str]:
    classes: dict[str, str] = {}
    for value in values:
        name, has_description, description = value.partition("=")
        if has_description:
            classes[name.strip()] = description
        else:
            for name in filter(None, map(str.strip, value.split(","))):
                classes.setdefault(name, "")
    return classes


def _stop_words(value: str) -> str | tuple[str, ...]:
    if value in STOP_LISTS:
        return value
    if os.path.isfile(value):  # noqa: PTH113 (pathlib raises for a list too long to be a name)
        from stclib.data.formats.decoding import decode

        return typed_words(decode(value, read_bytes(value, MAX_SETTINGS_BYTES), None).open().read())
    if value and "," not in value:
        raise StclibError(
            f"--stop-words {value} is no file and no built-in list ({', '.join(STOP_LISTS)}). "
            "To stop a single word, put a comma after it."
        )
    return typed_words(value)


def open_experiment(files: list[str], reading: Flags, split: Flags | None = None) -> "Experiment":
    return stclib.Experiment(stclib.read_corpus(files, **reading_from(reading)), **(split or {}))


def check_output(path: Path, files: list[str], reading: Flags, settings: Path | None = None) -> None:
    """Before any long work: the output has somewhere to go, and would not replace an input."""
    check_writable(path)
    if any(path.resolve() == Path(name).resolve() for name in [*files, *reading.get("test", []), settings] if name):
        raise StclibError(f"{path} is an input, and would be overwritten. Choose another name.")


def names_in(text: str) -> list[str]:
    return text.replace(",", " ").split()
