"""Where a table starts, and whether its first row names the columns."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median

from stclib.data.formats.names import BOOKKEEPING, NUMBER, SYNONYMS, header_score, key_of, name_rank
from stclib.data.formats.table import Record
from stclib.errors import StclibError
from stclib.wording import quoted, row_list

Rows = list[list[str]]
QUALTRICS_ID = re.compile(r"""\{\s*["']ImportId["']""")
QUESTION_NAME = re.compile(r"Q(?:ID)?\d+\w*(?:\.\d+)?", re.IGNORECASE)
ORANGE_TYPES = {"c", "continuous", "d", "discrete", "s", "string", "text", "t", "time", "basket"}
ORANGE_FLAGS = re.compile(r"(?:(?:class|meta|weight|ignore|[cmwi]|\S+=(?:\\ |\S)*)(?: +|$))*")
ORANGE_NAME = re.compile(r"([cim]?[CDST]|[CDST]?[cim])#(\w.*)")
MISSING = {"na", "nan", "null", "none", "unknown", "missing", "tbd", ""}

MAX_ROWS_ABOVE = 20


@dataclass(frozen=True)
class Header:
    """One row, or several as survey tools and Orange write them. `start` and `stop` are places among the rows."""

    start: int
    stop: int
    names: list[str]
    label_place: int | None = None
    is_orange: bool = False


@dataclass(frozen=True)
class Layout:
    first_row: int  # the number of the first row that may hold data
    header: Header | None = None
    header_row: int = 0
    notes: tuple[str, ...] = ()


def filled(cells: list[str]) -> list[str]:
    return [cell.strip() for cell in cells if cell.strip()]


def find_layout(name: str, head: list[Record], header_row: int | None) -> Layout:
    """Decide from a table's first rows. `header_row` is the user's answer, if they gave one: 0 for no header."""
    numbers = [number for number, cells in head if filled(cells)]
    rows = [cells for _, cells in head if filled(cells)]
    if header_row and numbers[:1] != [header_row]:
        raise StclibError(f"Row {header_row} of {name} is empty, so it cannot be the header. Choose another row.")
    if not rows:
        return Layout(first_row=1)

    header, is_doubtful = None, False
    if header_row:
        header = tool_header(rows[:3], at=0) or Header(0, 1, rows[0])
    elif header_row is None:
        header, is_doubtful = _guessed_header(numbers, rows)
    start = header.start if header else _title_rows(numbers, rows)

    notes = []
    if start:
        notes.append(f"Skipped {row_list(numbers[:start])} above the table, starting {quoted(filled(rows[0])[0])}.")
    if header is None:
        return Layout(first_row=numbers[start], notes=tuple(notes))
    if is_doubtful:
        notes.append(f"Row {numbers[start]} was taken as the header: {quoted(*filled(rows[start]))}.")
    if more := numbers[start + 1 : header.stop]:
        notes.append(
            f"Row {numbers[start]} names the columns. Skipped {row_list(more)} as more of the header, starting "
            f"{quoted(filled(rows[start + 1])[0])}."
        )
    first_row = max(numbers[start : header.stop]) + 1
    return Layout(first_row=first_row, header=header, header_row=numbers[start], notes=tuple(notes))


def _guessed_header(numbers: list[int], rows: Rows) -> tuple[Header | None, bool]:
    """The header, if there is one; and whether the only sign of it is that it differs from the rows below."""
    named = named_header(rows)
    start = _title_rows(numbers, rows) if named is None else named
    header = tool_header(rows[:MAX_ROWS_ABOVE]) or _tall_header(rows, start)
    if header is None and (named is not None or _stands_out(rows[start:])):
        return Header(start, start + 1, rows[start]), named is None
    return header, False


def tool_header(rows: Rows, at: int | None = None) -> Header | None:
    """A header with the marks of Qualtrics, SurveyMonkey or Orange. `at` is its first row's place, if that is known."""
    rows = [[cell.strip() for cell in row] for row in rows]
    for place, row in enumerate(rows[1:], 1):
        if _mostly([bool(QUALTRICS_ID.match(cell)) for cell in row]):
            start = max(0, place - 2) if at is None else at
            return Header(start, place + 1, rows[start])
    if len(rows) < 2:
        return None
    starts = range(min(len(rows) - 1, 4)) if at is None else [at]
    for start in starts:
        names, second = rows[start : start + 2]
        has_respondents = key_of(names[0]) == "respondentid" and any(row[0] for row in rows[start + 2 : start + 3])
        if (has_respondents and not any(second[:3])) or ("Open-Ended Response" in second and not second[0]):
            # SurveyMonkey, whose second row is in the survey's language
            return Header(start, start + 2, _with_parts(names, second))
        if header := _orange(rows, start):
            return header
    return None


def _with_parts(names: list[str], parts: list[str]) -> list[str]:
    """A question of several columns is named only above the first."""
    full, question = [], ""
    for name, part in zip_longest(names, parts, fillvalue=""):
        question = name or question
        full.append(f"{question} {part}" if part and not name else name)
    return full


def _mostly(checks: list[bool]) -> bool:
    """A column may have been added in a spreadsheet."""
    return sum(checks) * 2 > len(checks)


def _orange(rows: Rows, start: int) -> Header | None:
    names, types, *rest = rows[start:]
    prefixed = [ORANGE_NAME.fullmatch(name) for name in names]
    if start == 0 and any(match and len(match[1]) == 2 for match in prefixed):
        label = next((place for place, match in enumerate(prefixed) if match and "c" in match[1]), None)
        bare = [match[2] if match else name for match, name in zip(prefixed, names, strict=True)]
        return Header(0, 1, bare, label, is_orange=True)
    flags = rest[0] if rest and _mostly([bool(ORANGE_FLAGS.fullmatch(cell)) for cell in rest[0]]) else []
    # A class column may list its values in place of a type, which only the flags tell from a text.
    is_typed = [kind in ORANGE_TYPES or not kind or (bool(flags) and " " in kind) for kind in types]
    has_text = not {"s", "string", "text"}.isdisjoint(types)
    are_types = _mostly(is_typed) if any(flags) else all(is_typed)
    if len(names) < 2 or not has_text or not are_types or types in rest[1:]:
        return None
    label = next((place for place, flag in enumerate(flags) if {"c", "class"} & set(flag.split())), None)
    return Header(start, start + (3 if flags else 2), names, label, is_orange=True)


def _tall_header(rows: Rows, start: int) -> Header | None:
    """The row at `start` and those under it that describe the columns, told from data by their content."""
    stop = start + 1
    while stop < start + 3 and len(rows) >= stop + 4 and _describes(rows[start], rows[stop], rows[stop + 2 :]):
        stop += 1
    if stop == start + 1:
        return None
    upper, lower = rows[start : start + 2]
    if all(lower) and sum(map(bool, upper)) * 2 <= len(lower):  # a title, or the names of groups
        return Header(start + 1, stop, lower)
    return Header(start, stop, _with_parts(upper, lower))


def _describes(names: list[str], row: list[str], data: Rows) -> bool:
    if row == names or any(NUMBER.fullmatch(cell) for cell in (*names, *row)):
        return False
    above_numbers, questions, echoes = [], [], 0
    for place, (name, cell) in enumerate(zip(names, row, strict=False)):
        values = [other[place] for other in data if place < len(other) and other[place].strip() and other != names]
        is_new = key_of(cell) not in MISSING and cell not in values
        if cell.strip() and cell in values:
            return False
        echoes += is_new and key_of(cell) == key_of(name)
        if name and values and all(map(NUMBER.fullmatch, values)):
            above_numbers.append(is_new)
        if QUESTION_NAME.fullmatch(name) and values:
            asks = cell.endswith("?") and sum(value.endswith("?") for value in values) * 10 < len(values)
            questions.append(is_new and (asks or (" " in cell and len(set(values)) * 3 <= len(values))))
    is_full = all(map(str.strip, row[: len(names)]))
    is_survey = echoes > 0 or any(cell.endswith("?") for cell in row)
    return (is_full and any(questions)) or (all(above_numbers) and len(above_numbers) >= (1 if is_survey else 2))


def named_header(rows: list[list[str]]) -> int | None:
    """The place of the row that holds the most usual column names."""
    best, best_score = None, 0
    for place, cells in enumerate(rows[:MAX_ROWS_ABOVE]):
        score = header_score(cells)
        above = [row for row in rows[:place] if not _is_comment(row)]
        is_widest = all(len(filled(row)) < len(filled(cells)) for row in above)
        if score >= 2:
            # After rows of data, this is the header of a second file pasted below the first.
            fits = is_widest or len(above) <= 3 or all(len(filled(row)) <= 2 < len(cells) for row in above)
        else:
            fits = is_widest and _are_names(cells) and not _recurs(cells, rows[place + 1 :])
        wins_tie = score == best_score and is_widest and bool(above)
        if fits and score > 0 and (score > best_score or wins_tie):
            best, best_score = place, score
    return best


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("# ", "//")) and cells[0].strip() != "#"


def _title_rows(numbers: list[int], rows: Rows) -> int:
    """How many lone cells stand above a table of several columns."""
    sizes = [1 if _is_comment(cells) else len(filled(cells)) for cells in rows]
    if Counter(sizes).most_common(1)[0][0] < 2:
        return 0
    count = next(place for place, size in enumerate(sizes) if size > 1)
    if not 0 < count < MAX_ROWS_ABOVE:
        return 0
    is_apart = numbers[count] > numbers[count - 1] + 1 or _is_comment(rows[0])
    return count if is_apart or _stands_out(rows[count:]) else 0


def _are_names(cells: list[str]) -> bool:
    names = filled(cells)
    numbers = sum(bool(NUMBER.fullmatch(name)) for name in names)
    return numbers * 2 < len(names) and all(len(name) <= 80 for name in names)


def _recurs(cells: list[str], rows: list[list[str]]) -> bool:
    """Whether a cell comes again in its column, as a label does and a column's name does not."""
    is_lone_cell = len(cells) > 1 and len(filled(cells)) == 1
    others = [row for row in rows if row != cells or is_lone_cell]  # a header may be repeated whole
    return any(cell.strip() and cell == other for row in others for cell, other in zip(cells, row, strict=False))


def _stands_out(rows: list[list[str]]) -> bool:
    """Whether the first row differs from the rest as a header with unusual names would."""
    first, rest = rows[0], rows[1:]
    names = filled(first)
    if len(names) > 1 and names == [str(place) for place in range(len(names))]:
        return True  # pandas writes these for a frame without column names
    if not rest or not _are_names(first) or _recurs(first, rest):
        return False
    votes = 0
    for place, cell in enumerate(first):
        values = filled([row[place] for row in rest if place < len(row)])
        if cell.strip() and values:
            votes += _vote(cell.strip(), values, alone=len(names) == 1)
    return votes > 0


def _vote(cell: str, values: list[str], *, alone: bool) -> int:
    """Positive if the cell looks like the name of the values, negative if like one of them."""
    length = median(map(len, values))
    is_short = len(cell) * 2 <= length and cell[-1] not in ".!。！"
    is_usual = key_of(cell) in BOOKKEEPING or any(name_rank(cell, role) is not None for role in SYNONYMS)
    if alone:
        is_only_word = cell.isidentifier() and len(values) >= 5 and all(" " in value for value in values)
        return int(is_short and (is_only_word or (is_usual and len(cell.split()) <= 2)))
    if all(NUMBER.fullmatch(value) for value in values):
        return -2 if NUMBER.fullmatch(cell) else 2
    if len(values) >= 6 and len(set(values)) * 3 <= len(values):
        return 1
    if is_usual and len(cell.split()) <= 2:
        return 1
    if length >= 15:
        return 1 if is_short and len(cell.split()) <= 3 else -1
    return 0
