"""Records with objects and lists in them, from JSON, Parquet or a DataFrame, as flat cells."""

import json
from functools import lru_cache
from typing import Any

from stclib.data.formats.cells import cell_text
from stclib.data.formats.names import NUMBER, name_rank

VOTES = ".responses"  # ends the name of a column that lists each annotator's answer, as Argilla has it
UNSUBMITTED = ("discarded", "draft")
_NAME_KEYS = ("name", "displayName", "display_name")
_LABEL_KEYS = (*_NAME_KEYS, "label", "category", "value", "title")  # where the field's own name says "label"


def flattened(record: dict[str, Any], prefix: str = "", *, verbatim: bool = False) -> dict[str, str]:
    """Nested keys become `outer.inner`. An object that stands for a label becomes its name."""
    cells = {}
    for key, value in record.items():
        name = f"{prefix}{key}"
        if isinstance(value, str):
            cells[name] = value
        elif not verbatim and isinstance(value, list):
            cells |= _list_cells(name, value, record)
        elif not isinstance(value, dict):
            cells[name] = cell_text(value)
        elif not verbatim and value.get("type") == "doc" and "content" in value:
            cells[name] = _document_text(value).strip()
        elif len(value) == 1 and "choices" in value:  # Label Studio's short export, where a text has several
            cells[name] = cell_text(value["choices"])
        elif not verbatim and _names_a_label(str(key)) and (label := _name_of(value, _LABEL_KEYS)):
            cells[name] = label
        else:
            cells |= flattened(value, f"{name}.", verbatim=verbatim)
    return cells


def _document_text(node: Any) -> str:
    """Rich text as a tree of blocks and runs of text, which is how Jira and other editors store it."""
    if not isinstance(node, dict):
        return ""
    if isinstance(node.get("content"), list):
        return "".join(map(_document_text, node["content"])) + "\n"
    return cell_text(node.get("text", "\n" if node.get("type") == "hardBreak" else " "))


def _list_cells(name: str, value: list[Any], record: dict[str, Any]) -> dict[str, str]:
    if name.endswith((VOTES, f"{VOTES}.status")) and not (value and isinstance(value[0], dict)):
        return {name: json.dumps(value, ensure_ascii=False, default=str)}
    if name == "accept" and isinstance(record.get("options"), list):
        value = [_option_name(chosen, record["options"]) for chosen in value]
    if value and all(isinstance(item, dict) for item in value):
        if all("user_id" in item and ("value" in item or "values" in item) for item in value):
            return _votes(name, value)
        keys = _LABEL_KEYS if _names_a_label(name) else _NAME_KEYS
        names = [_name_of(item.get("node", item), keys) for item in value]  # GraphQL wraps each item in a node
        if all(names):
            value = names
    return {name: cell_text(value)}


@lru_cache(maxsize=1024)
def _names_a_label(key: str) -> bool:
    return name_rank(key, "label") is not None


def _name_of(item: Any, keys: tuple[str, ...]) -> str | None:
    """None for a span of a text, which is no label of the whole, and for an object that holds a text."""
    if not isinstance(item, dict) or not {"start", "start_offset", "text", "body"}.isdisjoint(item):
        return None
    names = (item.get(key) for key in keys)
    return next((name for name in names if isinstance(name, str) and name and not NUMBER.fullmatch(name)), None)


def _option_name(chosen: Any, options: list[Any]) -> Any:
    """Prodigy records an option's ID. Where that is a mere number, its text says more."""
    if not cell_text(chosen).isdecimal():
        return chosen
    texts = (option.get("text") for option in options if isinstance(option, dict) and option.get("id") == chosen)
    return next(texts, None) or chosen


def _votes(name: str, responses: list[dict[str, Any]]) -> dict[str, str]:
    """A column for each question, which lists the answers that were submitted."""
    question = name.removeprefix("responses.").removesuffix(VOTES)
    votes: dict[str, list[Any]] = {}
    for response in responses:
        answers = (response["values"] or {}) if "values" in response else {question: response}
        for asked, answer in answers.items():
            given = votes.setdefault(asked + VOTES, [])
            if response.get("status") not in UNSUBMITTED and isinstance(answer, dict):
                given.append(answer.get("value"))
    return {column: json.dumps(given, ensure_ascii=False, default=str) for column, given in votes.items()}
