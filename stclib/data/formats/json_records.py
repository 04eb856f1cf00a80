"""JSON and JSON Lines, in the shapes that programs write tables."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from operator import length_hint
from typing import Any

import numpy as np

from stclib.data.formats import limits
from stclib.data.formats.cells import cell_text
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.grid import read_grid
from stclib.data.formats.label_studio import Tasks, is_task
from stclib.data.formats.names import exact_role, split_part_in
from stclib.data.formats.nested import flattened
from stclib.data.formats.table import Item, Record, Table, collect, column_names, frame_of
from stclib.data.formats.typed_columns import with_lists_joined
from stclib.errors import StclibError
from stclib.threads import slices
from stclib.wording import quoted

SUFFIXES = (".json", ".jsonl", ".ndjson")
OPENING = re.compile(r'\s*(?:\[\s*)*\{\s*"(?:[^"\\\n]|\\.)*"\s*:|\s*\[\s*\[?\s*"')
EXAMPLE_LISTS = ("patterns", "utterances", "examples")
TEXT_ROLES = frozenset(("title", "abstract", "body"))

# Parsed whole, a value takes around ten times the memory of its text.
MAX_WHOLE_BYTES = 2**27
MAX_WHOLE_ITEMS = 10_000_000
# Numbers stay as typed; `strict=False` lets a text hold a raw tab or line end.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
GAP = re.compile(r"(?:[\s,\ufeff]+|(?://|```)[^\n]*\n?)*")
ARRAY_PER_LINE = re.compile(r'\[(?:"(?:[^"\\\n]|\\.)*+"|[^"\[\]{}\n])*+\][ \t]*\n\s*\[')
NOT_MARKS = bytes(set(range(256)) - set(b'"[]{}'))


def is_json(start: str, suffix: str) -> bool:
    if suffix in SUFFIXES:
        return start.lstrip().startswith(("{", "[", '"', "//", "```")) or '{"' in start
    return bool(OPENING.match(start))


def read_json(text: EncodedText, options: ReadOptions) -> Table:
    """Rows are numbered by line in JSON Lines, and by place otherwise."""
    notes: list[str] = []
    first, items = _rows(text, notes)
    if _is_annotated_text(first) and not options.verbatim:
        pairs = ((n, {"text": item[0], **item[1]} if _is_annotated_text(item) else item) for n, item in items)
        table = _read_objects(text.name, pairs, options)
    elif isinstance(first, list):
        grid = ((n, list(map(cell_text, _as_list(row)))) for n, row in items)
        table = read_grid(text.name, grid, options)
    elif is_task(first):
        tasks = Tasks(by_date=not options.verbatim)
        table = replace(_read_objects(text.name, tasks.rows(items), options), stated_label=tasks.label)
        notes += tasks.notes()
    else:
        table = _read_objects(text.name, _one_per_example(items), options)
    return replace(table, frame=with_lists_joined(table.frame), notes=(*notes, *table.notes))


def _rows(text: EncodedText, notes: list[str]) -> tuple[Any, Iterator[Item]]:
    """The first row, which shows their shape, and all of them. They may lie within one object, or in pages."""
    is_array, items = _json_values(text)
    head = list(islice(items, 2))
    if len(head) == 1 and not is_array and isinstance(head[0][1], dict) and not is_task(head[0][1]):
        rows = _rows_within(head[0][1], notes)
        limits.check_shape(text.name, length_hint(rows), 1)
        items = enumerate(rows, 1)
        head = list(islice(items, 1))
    first: Any = head[0][1] if head else None
    if _is_page(first):
        records = chain.from_iterable(_as_list(page) for _, page in chain(head, items))
        return first[0], enumerate(records, 1)
    return first, chain(head, items)


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _is_page(item: Any) -> bool:
    """A list of objects, as a web service gives them page by page."""
    return isinstance(item, list) and bool(item) and all(isinstance(record, dict) for record in item)


def _is_annotated_text(item: Any) -> bool:
    """A text and an object about it, as spaCy's training data has them."""
    return isinstance(item, list) and len(item) == 2 and isinstance(item[0], str) and isinstance(item[1], dict)


def _one_per_example(items: Iterable[Item]) -> Iterator[Item]:
    """A chatbot's intents file has an object for each class, which lists that class's texts."""
    for number, item in items:
        lists = [key for key in EXAMPLE_LISTS if isinstance(item, dict) and isinstance(item.get(key), list)]
        lists_texts = bool(lists) and all(isinstance(example, str) for example in item[lists[0]])
        if lists_texts and TEXT_ROLES.isdisjoint(map(exact_role, item)):
            examples = item.pop(lists[0]) or [""]
            yield from ((number, item | {"text": example}) for example in examples)
        else:
            yield number, item


def _read_objects(name: str, items: Iterable[Item], options: ReadOptions) -> Table:
    places: dict[str, int] = {}

    def records() -> Iterator[Record]:
        for number, item in items:
            fields = flattened(item if isinstance(item, dict) else {"text": item}, verbatim=options.verbatim)
            if not fields.keys() <= places.keys():
                for key in fields:
                    places.setdefault(key, len(places))
                limits.check_shape(name, 1, len(places))
            yield number, [fields.get(key, "") for key in places]

    rows, columns = collect(name, records())
    return Table(name, frame_of(column_names(list(places)), columns), rows if columns else rows[:0])


def _rows_within(document: dict[str, Any], notes: list[str]) -> Iterable[Any]:
    """The rows of a file that is one object."""
    values = list(document.values())
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if "columns" in lists and "data" in lists and isinstance(lists["data"][0], list):
        names = list(map(cell_text, lists["columns"]))
        return (dict(zip(names, row, strict=True)) for row in lists["data"])
    if tables := {key: rows for key, rows in lists.items() if isinstance(rows[0], dict | list)}:
        return _rows_of_tables(tables, notes)
    if lists and all(isinstance(value, list) for value in values):
        has_text = any(exact_role(key) in ("title", "body") for key in lists)
        if has_text and len(set(map(len, values))) == 1:
            return (dict(zip(document, row, strict=True)) for row in zip(*values, strict=True))
        return _keyed_rows(lists, notes)
    if values and all(isinstance(value, dict) for value in values):
        if len(values) == 1 and not all(key.isdecimal() for key in values[0]):
            return _rows_within(values[0], notes)
        if all(key.isdecimal() for key in values[0]) or any(map(exact_role, document)):  # as pandas writes
            index = dict.fromkeys(chain.from_iterable(values))
            return ({name: column.get(key) for name, column in document.items()} for key in index)
        return ({"key": key, **row} for key, row in document.items())
    return [document]


def _rows_of_tables(tables: dict[str, list[Any]], notes: list[str]) -> Iterable[Any]:
    if len(tables) > 1:
        is_split = all(map(split_part_in, tables))
        firsts = [rows[0] for rows in tables.values()]
        are_objects = all(isinstance(row, dict) for row in firsts)
        if are_objects and (is_split or len(set(map(frozenset, firsts))) == 1):
            return _keyed_rows(tables, notes)
        if is_split:
            return ([*row, split_part_in(key)] for key, rows in tables.items() for row in rows)
    longest = max(tables, key=lambda key: len(tables[key]))
    if others := [key for key in tables if key != longest]:
        notes.append(f"The list {quoted(longest)} was read, and not {quoted(*others)}.")
    return tables[longest]


def _keyed_rows(lists: dict[str, list[Any]], notes: list[str]) -> Iterator[dict[str, Any]]:
    """Lists of documents under the names of their classes, or of the parts of a split."""
    is_split = all(map(split_part_in, lists))
    if len(lists) > 1:
        notes.append(f"The lists {quoted(*lists)} were read as one corpus.")
    for key, rows in lists.items():
        origin = {"split": split_part_in(key)} if is_split else {"group": key}
        for row in rows:
            yield {**origin, **(row if isinstance(row, dict) else {"text": row})}


def _json_values(text: EncodedText) -> tuple[bool, Iterator[Item]]:
    """Whether the file is an array; then its elements with their places, or else its values with their lines."""
    start = text.start(2**20)
    at = _past_gap(start, 0)
    is_array = start.startswith("[", at) and not ARRAY_PER_LINE.match(start, at)
    brackets = sum(map(text.data.count, b"[{"))
    if brackets > limits.MAX_DOCUMENTS and text.encoding.lower().startswith(("utf-8", "ascii")):
        _check_rows(text, depth=1 if is_array else 0)
    if len(text.data) <= MAX_WHOLE_BYTES and brackets + text.data.count(b",") <= MAX_WHOLE_ITEMS:
        return is_array, _values(text.name, text.open().read(), line=1, is_array=is_array)
    if is_array:
        return True, _streamed(text)
    if not start[at:].partition("\n")[0].rstrip(" \t,").endswith(("}", "]", '"')):
        raise _too_large(text.name)
    by_line = (_values(text.name, source, line=n, is_array=False) for n, source in enumerate(text.lines(), 1))
    return False, chain.from_iterable(by_line)


def _check_rows(text: EncodedText, depth: int) -> None:
    """Counts the brackets that open at this depth, which is far quicker than parsing what they hold."""
    marks = text.data.replace(b"\\\\", b"").replace(b'\\"', b"").translate(None, NOT_MARKS)
    rows = quotes = 0
    for block in slices(len(marks), 2**20):
        codes = np.frombuffer(marks[block], np.uint8)
        is_quote = codes == ord('"')
        passed = quotes + np.cumsum(is_quote)
        opens = np.isin(codes[~is_quote & (passed % 2 == 0)], list(b"[{"))
        steps = np.where(opens, 1, -1)
        rows += int(np.count_nonzero(opens & (np.cumsum(steps) == depth + 1)))
        quotes += int(is_quote.sum())
        depth -= int(steps.sum())  # each block counts its depths from 0
        limits.check_shape(text.name, rows, 1)


def _past_gap(source: str, at: int) -> int:
    gap = GAP.match(source, at)
    return gap.end() if gap else at


def _values(name: str, source: str, *, line: int, is_array: bool) -> Iterator[Item]:
    """Value by value, since files written by hand or joined end to end have stray commas and comments."""
    at = counted = place = 0
    is_open = False
    while (at := _past_gap(source, at)) < len(source) or is_open:
        if is_array and source.startswith("]" if is_open else "[", at):
            at += 1
            is_open = not is_open
            continue
        line += source.count("\n", counted, at)
        counted = at
        place += 1
        try:
            if is_array and not is_open:
                raise json.JSONDecodeError("More follows the end of the list", source, at)
            value, at = DECODER.raw_decode(source, at)
        except json.JSONDecodeError as error:
            end = line + source.count("\n", at, error.pos)
            within = f", in the value that starts on line {line}" if end != line else ""
            raise StclibError(
                f"{name} is not valid JSON on line {end}{within} ({error.msg.removesuffix(' at').lower()}). "
                "Correct it there, or export the file again."
            ) from None
        except RecursionError:
            raise StclibError(f"{name} nests its values too deeply, from line {line}. Save a flat table.") from None
        yield place if is_array else line, value


def _streamed(text: EncodedText) -> Iterator[Item]:
    import ijson

    stream = text.open()
    found = ijson.sendable_list()
    parser = ijson.items_coro(found, "item")
    place = pending = 0
    while block := stream.read(2**20):
        parser.send(block.encode())
        pending = 0 if found else pending + len(block)
        if pending > MAX_WHOLE_ITEMS:
            raise _too_large(text.name)
        yield from enumerate(found, place + 1)
        place += len(found)
        found.clear()
    parser.close()


def _too_large(name: str) -> StclibError:
    return StclibError(
        f"{name} holds a single JSON value past the limit for reading at once. Save it as JSON Lines, a "
        "document a line."
    )
