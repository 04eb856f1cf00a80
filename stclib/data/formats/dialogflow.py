"""An agent exported from Dialogflow ES or CX: a row for each training phrase of each intent."""

import json
import re
from collections.abc import Iterator
from typing import Any

from stclib.data.formats.files import explained
from stclib.data.formats.members import Member
from stclib.data.formats.table import Table, table_from

# Each gives the path of the intent's own file without its suffix, and the language.
_ES_PHRASES = re.compile(r"(?P<intent>.+)_usersays_(?P<language>[\w-]+)\.json")
_CX_PHRASES = re.compile(r"(?P<intent>.+)/trainingPhrases/(?P<language>[\w-]+)\.json")


def is_agent(members: list[Member]) -> bool:
    return any(_phrases_file(member.path) for member in members)


def _phrases_file(path: str) -> re.Match[str] | None:
    return _ES_PHRASES.fullmatch(path) or _CX_PHRASES.fullmatch(path)


def read_agent(name: str, members: list[Member]) -> Table:
    """Rows are numbered from 1, in the order of the files' paths."""
    by_path = {member.path: member for member in members}

    def parsed(path: str) -> Any:
        return json.loads(by_path[path].read()) if path in by_path else {}

    def rows() -> Iterator[list[str]]:
        for found in filter(None, map(_phrases_file, by_path)):
            with explained(f"{found[0]} in {name}"):
                # A file's name cannot hold every character that an intent's can.
                stem = found["intent"].rpartition("/")[2]
                about = parsed(f"{found['intent']}.json") or parsed(f"{found['intent']}/{stem}.json")
                intent = about.get("displayName") or about.get("name") or stem
                phrases = parsed(found[0])
                for phrase in phrases.get("trainingPhrases", []) if isinstance(phrases, dict) else phrases:
                    parts = phrase.get("data") or phrase.get("parts") or []
                    yield [intent, "".join(part.get("text", "") for part in parts), found["language"]]

    table = table_from(name, ["intent", "text", "language"], enumerate(rows(), 1), stated_label="intent")
    return table.read_as(format="Dialogflow")
