"""A project as plain JSON values, and back. What comes back is untrusted."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from stclib.data.formats.limits import MAX_UNPACKED_BYTES
from stclib.data.reading import FILE_CHOICES
from stclib.errors import StclibError
from stclib.explain.lesson import texts_from
from stclib.labelling.history import LabelEdit
from stclib.project.documents import Documents
from stclib.project.formulas import Formulas, with_name
from stclib.project.inputs import PAIR, PARTS, Input
from stclib.project.project import Project, tidy_name
from stclib.project.source import COLUMN_OPTIONS, MAX_FILES, ROLES, SWITCHES, Source
from stclib.settings import SPLIT_OPTIONS, Settings

_FILE_FIELDS = ("number", "name", "part", "id_column", "verbatim")


@dataclass(frozen=True)
class Stored:
    """What a project file's tables hold, with the JSON parsed."""

    state: Any
    content: Callable[[int], Any]  # gives a file's bytes, by its number
    repeats: Mapping[Any, Any]  # `Input.repeats`, by file's number
    steps: list[tuple[Any, Any]]
    choices: dict[Any, Any]


def dumps(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda number: number.item())  # NumPy's


def state_of(project: Project) -> dict[str, Any]:
    """All but the files' bytes, the label history and the pages' choices."""
    source = project.source
    return {
        "name": project.name,
        "rows": len(project.table),
        "files": [{name: getattr(file, name) for name in _FILE_FIELDS} for file in source.settled().files],
        "numbered": source.numbered,
        "reading": source.options,
        "columns": asdict(source.columns),
        "split": project.chosen_split,
        "split_in_use": project.split,
        "settings": project.settings.to_dict(),
        "pinned": project.pinned and project.pinned.to_dict(),
        "tuned": project.tuned and project.tuned.to_dict(),
        "explored": project.explored,
        "formulas": project.formulas,
        "lessons": project.lessons,
    }


def project_from(stored: Stored, known: Project | None) -> Project:
    """What is unchanged from `known` is not read again."""
    state = stored.state
    source = source_from(stored, known.source if known else None)
    documents = Documents(source, tuple((subject, LabelEdit.from_dict(step)) for subject, step in stored.steps))
    for subject, step in documents.steps:
        require(isinstance(subject, str) and all(isinstance(row, int) for row in step.rows))
    if known and known.source is source and known.documents.steps == documents.steps:
        documents = known.documents
    require(state["split"].keys() <= set(SPLIT_OPTIONS))
    pinned, tuned = (None if state[name] is None else Settings.from_dict(state[name]) for name in ("pinned", "tuned"))
    formulas: dict[str, Formulas] = {}
    for name, pair in state["formulas"].items():
        formulas = with_name(formulas, name, pair)
    return Project(
        documents=documents,
        chosen_split=state["split"],
        settings=Settings.from_dict(state["settings"]),
        name=tidy_name(state["name"]) if state["name"] else "",
        choices={str(key): (about, value) for key, (about, value) in stored.choices.items()},
        pinned=pinned,
        explored=bool(state["explored"]),
        tuned=tuned,
        formulas=formulas,
        lessons=tuple(texts_from(texts) for texts in state["lessons"]),
    )


def source_from(stored: Stored, known: Source | None = None) -> Source:
    state = stored.state
    held = {file.number: file for file in known.files if file.data is not None} if known else {}
    files: dict[int, Input] = {}
    size = 0
    require(type(state["numbered"]) is int and 0 < len(state["files"]) <= state["numbered"] < MAX_FILES)
    for record in state["files"]:
        number, name, part, id_column, verbatim = (record[field] for field in _FILE_FIELDS)
        require(type(number) is int and 0 <= number < state["numbered"] and part in PARTS)
        require(isinstance(name, str) and "/" not in name and name.encode())
        repeats = stored.repeats.get(number)
        require(repeats is None or (isinstance(repeats, bytes) and len(repeats) % PAIR.itemsize == 0))
        require(isinstance(id_column, str | None))
        file = held.get(number) or Input(number, name, part, stored.content(number), verbatim=bool(verbatim))
        if (file.id_column, file.repeats) != (id_column, repeats):
            file = replace(file, id_column=id_column, repeats=repeats)
        require(isinstance(file.data, bytes) and number not in files)
        files[number] = file
        size += len(file.data or b"")
        require(size <= MAX_UNPACKED_BYTES)
    require(all(_is_option(name, value) for name, value in state["reading"].items()))
    source = Source(tuple(files.values()), state["reading"], numbered=state["numbered"])
    if known and not known.sample and known.digest == source.digest:
        return known
    try:
        if asdict(source.columns) == state["columns"]:
            return source
    except StclibError:
        _ = source.as_read  # raises again if the fault is in the files, and not in the guess of the columns
    # A later release may guess otherwise, and the labels belong to the columns that they were made on.
    return source.changed(**{f"{role}_column": str(state["columns"][role] or "") for role in ROLES})


def _is_option(name: str, value: Any) -> bool:
    if name in FILE_CHOICES:
        kinds = {"encoding": str, "separator": str, "sheet": str | int}.get(name, int)
        return all(isinstance(each, kinds | None) for each in (value.values() if isinstance(value, dict) else [value]))
    if name in SWITCHES:
        return isinstance(value, bool)
    if name == "classes":
        return isinstance(value, dict)  # whose entries are checked when the corpus is built
    if name == "merge":
        return all(isinstance(new, str) for new in value.values())
    if name == "leave_out":
        return isinstance(value, list) and all(isinstance(label, str) for label in value)
    return name in (*COLUMN_OPTIONS, "title_from", "several_labels") and isinstance(value, str | int)


def require(is_sound: object) -> None:
    if not is_sound:
        raise ValueError("not what stclib writes")
