"""Rasa's training data, parsed by PyYAML: a row for each example of each intent."""

import re
from collections.abc import Iterator
from typing import Any

from stclib.data.formats import limits
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.table import Table, table_from
from stclib.errors import StclibError

SUFFIXES = (".yml", ".yaml")
OPENING = re.compile(r"^nlu:[ \t]*(?:#.*)?\n(?:\s*+#.*\n)*+\s*-\s+\w+:", re.MULTILINE)
# [March](period), [March]{"entity": "period"} and [March][{"entity": "period"}, {"entity": "date"}]
ENTITY = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\{[^{}]*\}|\[\s*\{[^\[\]]*\])")


def is_rasa(start: str, suffix: str) -> object:
    return suffix in SUFFIXES or (suffix not in (".csv", ".tsv") and OPENING.search(start))


def holds_examples(data: bytes) -> bool:
    """A project's responses and stories may have an empty "nlu" list, or mention one."""
    return bool(re.search(rb"(?m)^(?:\xef\xbb\xbf)?nlu:", data) and re.search(rb"\bexamples:", data))


def read_rasa(text: EncodedText, options: ReadOptions) -> Table:
    """Rows are numbered from 1. Synonyms, patterns, lookup tables and stories are no examples."""
    import yaml

    limits.check_parsed_whole(text.name, len(text.data))
    try:
        # This loader builds only strings, lists and dicts, so the intents `yes` and `no` stay as typed.
        document = yaml.load(text.open(), yaml.BaseLoader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise StclibError(
            f"{text.name} is not valid YAML on line {line} ({error.problem}). Correct it there."
        ) from None
    items = document.get("nlu") if isinstance(document, dict) else None
    if not isinstance(items, list):
        raise StclibError(f'{text.name} is YAML, but has no "nlu" list of Rasa\'s intents. Give nlu.yml, or a table.')

    def rows() -> Iterator[list[str]]:
        for item in items:
            if "intent" in item:
                for example in _examples(item.get("examples", "")):
                    options.budget.spend(text.name, len(example))  # an alias repeats a text at no cost in the file
                    yield [item["intent"], ENTITY.sub(r"\1", example).strip()]

    return table_from(text.name, ["intent", "text"], enumerate(rows(), 1), stated_label="intent")


def _examples(examples: Any) -> list[str]:
    if isinstance(examples, str):
        return [line.strip()[1:] for line in examples.split("\n") if line.strip().startswith("-")]
    return [example["text"] if isinstance(example, dict) else example for example in examples]
