"""The settings in the page's address, so that a link to a sample reproduces the view."""

import json
from collections.abc import Mapping
from typing import Any

from stclib.errors import StclibError
from stclib.settings import SETTING_NAMES, Settings, check_choice
from stclib.stop_lists import STOP_LISTS, typed_words
from stclib.ui.samples import SAMPLES
from stclib.ui.source import CLASS_OPTIONS, ROLES, Source
from stclib.ui.workspace import Workspace
from stclib.views.reproduce import settings_options

_SPLIT_OPTIONS = ("test_share", "folds", "seed")
# Nothing that names a file: a link must not make the server read one.
_READING_OPTIONS = (*(f"{role}_column" for role in ROLES), "title_from", *CLASS_OPTIONS)


def query_of(work: Workspace) -> dict[str, str]:
    values = settings_options(work.settings) | work.split
    if isinstance(values.get("stop_words"), list):
        values["stop_words"] = ",".join(values["stop_words"]) + ","
    if work.source.sample:
        reading = {name: value for name, value in work.source.options.items() if name in _READING_OPTIONS}
        values = {"sample": work.source.sample} | reading | values
    return {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in values.items()
    }


def follow(query: Mapping[str, str], start: Source, split: dict[str, Any], settings: Settings) -> Workspace:
    """The workspace that a link describes; the other arguments fill in for a link that says nothing."""
    changes = {name: _value(query[name]) for name in SETTING_NAMES if name in query}
    if "stop_words" in query and query["stop_words"] not in STOP_LISTS:
        changes["stop_words"] = typed_words(query["stop_words"])
    linked_split = {name: _value(query[name]) for name in _SPLIT_OPTIONS if name in query}
    if not (changes or linked_split or "sample" in query):
        return Workspace(start, split, settings)
    if "sample" in query:
        check_choice("sample", query["sample"], SAMPLES)
        start = Source.of_sample(query["sample"], _reading(query))
        if start.error:
            raise StclibError(start.error)
    work = Workspace(start, linked_split, Settings(**changes))
    work.study.explored = bool(changes)
    return work


def _reading(query: Mapping[str, str]) -> dict[str, Any]:
    reading: dict[str, Any] = {name: query[name] for name in _READING_OPTIONS if name in query}
    for name, kind in {"merge": dict, "leave_out": list}.items():
        if name in reading:
            reading[name] = value = _value(reading[name])
            labels = [*value, *value.values()] if isinstance(value, dict) else value
            if not isinstance(value, kind) or not all(isinstance(label, str) for label in labels):
                raise StclibError(f"{name} must name classes.")
    return reading


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
