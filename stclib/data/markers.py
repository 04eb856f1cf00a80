"""What a machine put in the texts: a marker that gives the label away, and a banner that opens most of them.

Each is found on a sample and then cut from every row by one pattern, which never looks at the row's own label.
A model keeps the patterns, and cuts them from new texts too. Arrow matches in linear time, whatever a file holds.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import pandas as pd
import pyarrow.compute as pc
import regex

from stclib.data.strings import arrow_strings
from stclib.wording import quoted, where

SAMPLE_ROWS = 300
_FEWEST_ROWS = 8
_NEARLY_ALL = 0.8
_READ_CHARACTERS = 1_000  # at each end of a text
_SLOT = "\0"
_BRACKETS = r"\[[^\[\]\n]{1,60}\]|\([^()\n]{1,60}\)|\{[^{}\n]{1,60}\}|<[^<>\n]{1,60}>|【[^【】\n]{1,60}】"
_TAG = re.compile(rf"{_BRACKETS}|(?<!\S)(?:[#@]|__label__|\w{{1,20}}=)[\w/-]{{1,40}}")
_CLAUSE_END = r"\n|[.!?;:,](?:\s|$)|[|。！？：；，]|\s[-–—/>]+\s"
_CLAUSE_ENDS = re.compile(_CLAUSE_END)
_HEADER = re.compile(r"^[ \t]*([^\n:：=]{1,30}[:：=])[ \t]*([^\n]{1,60}?)[ \t]*$", re.MULTILINE)
_KEYED = re.compile(rf"((?:\w+ )?[\w-]{{1,20}}[:：] ?{_SLOT})")
_NUMBER = re.compile(r"\d+")

_WORD = regex.compile(r"\p{Han}|[^\s\p{Han}]+")
_BANNER_CHARACTERS = 6_000
_BANNER_WORDS = 12  # the fewest
_OPENING_WORDS = 3  # by which texts with one banner are found
_ANY_WORD = r"\S+"


def without(texts: pd.DataFrame, cuts: Mapping[str, str]) -> pd.DataFrame:
    """`cuts` has patterns under keys such as "body_marker", as `Corpus.cuts` and a model's reading do."""
    for kind in ("marker", "banner"):
        for field in texts:
            if pattern := cuts.get(f"{field}_{kind}"):
                texts = texts.assign(**{str(field): _cut(texts[field], pattern)})
    return texts


def find_cuts(sample: pd.DataFrame, names: Sequence[Sequence[str]]) -> tuple[dict[str, str], list[str]]:
    """The patterns, as `without` takes them, and a note on each. `names` holds what each row's label is called."""
    cuts, notes = {}, []
    undo = f"Put it back{where('Corpus', '--keep-markers')}."
    labelled = [number for number, own in enumerate(names) if own]
    for field in map(str, sample):
        cells = sample[field]
        if not (cells != "").any():
            continue
        marker = _marker(cells.iloc[labelled].tolist(), [names[number] for number in labelled])
        if marker and _leaves_text(sample, field, _cut(cells, marker.pattern)):
            cuts[f"{field}_marker"] = marker.pattern
            cells = _cut(cells, marker.pattern)
            notes.append(
                f"The marker {quoted(marker.example)} and its like give the label away, so are left out. {undo}"
            )
        banner = _banner(cells.tolist(), names)
        if banner and _leaves_text(sample, field, _cut(cells, banner.pattern)):
            cuts[f"{field}_banner"] = banner.pattern
            notes.append(f"The banner that opens most texts, {quoted(banner.example)}, is left out. {undo}")
    return cuts, notes


class _Found(NamedTuple):
    pattern: str
    example: str


def _cut(cells: pd.Series, pattern: str) -> pd.Series:
    cut = pc.utf8_trim_whitespace(pc.replace_substring_regex(arrow_strings(cells), pattern, " "))
    return pd.Series(cut, dtype="str").set_axis(cells.index)


def _leaves_text(sample: pd.DataFrame, field: str, cut: pd.Series) -> bool:
    """What is all that the texts say is no marker or banner."""
    rest = sample.assign(**{field: cut})
    return bool(rest.apply(lambda cells: cells.str.contains(r"\pL")).any(axis=1).mean() >= _NEARLY_ALL)


def _marker(texts: list[str], names: Sequence[Sequence[str]]) -> _Found | None:
    """A marker stands apart, as a line, a tag or a clause, in the same form in nearly every row.

    A class's name within a sentence that varies is evidence, however telling.
    """
    classes = [own[0] for own in names]
    if len(texts) < _FEWEST_ROWS or len(set(classes)) < 2:
        return None
    ends = [_ends_of(text) for text in texts]
    found = [*_coded(ends, classes), *_naming(ends, names)]
    if not found:
        return None
    return _Found("(?im)" + "|".join(marker.pattern for marker in found), found[0].example)


def _ends_of(text: str) -> str:
    if len(text) <= 2 * _READ_CHARACTERS:
        return text
    return f"{text[:_READ_CHARACTERS]}\n{text[-_READ_CHARACTERS:]}"


def _coded(texts: list[str], classes: list[str]) -> Iterator[_Found]:
    """Header lines, and tags that open or close a text, whose value tells the class even if it is a code."""
    # By whether it is a header, and then by its key or, for a tag, by its first mark and the end at which it stands.
    values: dict[tuple[bool, str], dict[int, str]] = defaultdict(dict)
    for row, text in enumerate(texts):
        for key, value in _HEADER.findall(text):
            values[True, key.lower()].setdefault(row, value.lower())
        for tag in _TAG.finditer(text):
            if tag.start() == 0 or tag.end() == len(text.rstrip()):
                values[False, tag[0][0] + str(tag.start() == 0)].setdefault(row, tag[0].lower())
    for (is_header, key), by_row in values.items():
        if len(by_row) < _NEARLY_ALL * len(texts) or not _tell_the_class(by_row, classes):
            continue
        first = next(iter(by_row.values()))
        is_whole = is_header and sum(text.strip().count("\n") == 0 for text in texts) > len(texts) / 2
        known = "|".join(map(_literal, sorted(set(by_row.values()))))
        if is_whole:  # a new text of one line may go on after it
            yield _Found(rf"^[ \t]*{_literal(key)}[ \t]*(?:{known})", f"{key} {first}")
        elif is_header:
            yield _Found(rf"^[ \t]*{_literal(key)}[^\n]{{0,60}}$", f"{key} {first}")
        else:
            yield _Found(known, first)


def _tell_the_class(values: Mapping[int, str], classes: list[str]) -> bool:
    """Whether there are few values, and each nearly always comes with one class."""
    by_value: dict[str, Counter[str]] = defaultdict(Counter)
    for row, value in values.items():
        by_value[value][classes[row]] += 1
    if len(by_value) > min(2 * len(set(classes)), len(values) / 3):
        return False
    wrong = sum(counts.total() - max(counts.values()) for counts in by_value.values())
    wrong_without = len(values) - max(Counter(classes[row] for row in values).values())
    return wrong < (1 - _NEARLY_ALL) * wrong_without / 2


def _naming(texts: list[str], names: Sequence[Sequence[str]]) -> Iterator[_Found]:
    """Tags and clauses that are the same in nearly every row, but for the name of the row's own class."""
    rows_of: dict[str, list[int]] = defaultdict(list)
    finders: dict[Sequence[str], re.Pattern[str]] = {}
    for row, (text, own) in enumerate(zip(texts, names, strict=True)):
        if own not in finders:
            finders[own] = re.compile(rf"(?<![a-z0-9])(?:{_any_name(own)})(?![a-z0-9])")
        for form in _forms(finders[own].sub(_SLOT, text.lower())):
            rows_of[form].append(row)

    sizes = Counter(own[0] for own in names)
    any_name = f"(?:{_any_name([name for own in finders for name in own])})"
    taken: list[str] = []
    for form in sorted(rows_of, key=lambda form: (-len(form), form)):
        counts = Counter(names[row][0] for row in rows_of[form])
        marked = [name for name, count in counts.items() if count >= _NEARLY_ALL * sizes[name]]
        is_everywhere = len(marked) > 1 and counts.total() >= _NEARLY_ALL * len(texts)
        # A filter may tag one class alone, as with "[SPAM]".
        tags_a_class = _TAG.fullmatch(form.replace(_SLOT, "x")) and any(sizes[name] >= _FEWEST_ROWS for name in marked)
        if not (is_everywhere or tags_a_class) or any(form in longer for longer in taken):
            continue
        taken.append(form)
        yield _Found(_form_pattern(form, any_name), form.replace(_SLOT, names[rows_of[form][0]][0]).strip())


def _forms(masked: str) -> set[str]:
    """The tags and clauses that hold the slot. A clause starts or ends with a line break if it does so in the text."""
    if _SLOT not in masked:
        return set()
    masked = re.sub(rf"{_SLOT}(?:[,;/+ ]+{_SLOT})+", _SLOT, _NUMBER.sub("0", masked))  # several labels, as one
    lettered = masked.replace(_SLOT, "x")
    forms = {masked[tag.start() : tag.end()] for tag in _TAG.finditer(lettered)}
    forms.update(_KEYED.findall(masked), re.findall(rf"[\w-]{{1,20}}[:：] ?{_SLOT}", masked))
    clauses = [clause.strip() for clause in _CLAUSE_ENDS.split(masked) if clause.strip()]
    if len(clauses) > 1:
        forms.update(clause for clause in clauses if len(clause) <= 80 and clause != _SLOT)
        # The bare name is a marker only in a fixed place, and not after a key or a comma.
        if clauses[0] == _SLOT:
            forms.add(f"\n{_SLOT}")
        if re.search(rf"(?:\n|[.!?|]|\s[-–—/]+) *{_SLOT}\W*$", masked):
            forms.add(f"{_SLOT}\n")
    return {form for form in forms if _SLOT in form}


def _form_pattern(form: str, any_name: str) -> str:
    names = rf"{any_name}(?:[,;/+ ]+{any_name})*"
    if form == f"\n{_SLOT}":
        return rf"\A\s*{names} *(?:{_CLAUSE_END})"
    if form == f"{_SLOT}\n":
        return rf"(?:\n|[.!?|]|\s[-–—/]+) *{names}[ .!]*\s*\z"
    pattern = names.join(_literal(part).replace("0", r"\d+") for part in form.split(_SLOT))
    is_bare_start, is_bare_end = (mark == _SLOT or mark.isalnum() for mark in (form[0], form[-1]))
    # Arrow knows word boundaries only beside ASCII letters, so the end takes the next character along.
    start = r"\b" if is_bare_start and form[0].isascii() and form[0] != _SLOT else ""
    return start + pattern + (r"(?:[^\pL\pN\n]|$)" if is_bare_end else "")


def _any_name(names: Sequence[str]) -> str:
    """The class card_arrival is also written with a space or a hyphen."""
    spelt = {"[ _-]?".join(map(_literal, re.split(r"[\s_-]+", name.lower().strip("_- ")))) for name in names}
    return "|".join(sorted(filter(None, spelt), key=lambda name: (-len(name), name))) or _SLOT


def _literal(text: str) -> str:
    """For both Python and Arrow, which refuses an escaped space."""
    return re.sub(r"([\\.^$*+?()\[\]{}|])", r"\\\1", text)


def _banner(texts: list[str], names: Sequence[Sequence[str]]) -> _Found | None:
    """The openings that together start most texts. One that only a single class has is evidence, and stays."""
    if len(texts) < _FEWEST_ROWS:
        return None
    by_opening: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for row, text in enumerate(texts):
        by_opening[tuple(_WORD.findall(text[:100])[:_OPENING_WORDS])].append(row)
    banners, opened = [], 0
    for rows in by_opening.values():
        if len(rows) < max(_FEWEST_ROWS / 2, len(texts) / 10) or _are_of_one_class(rows, names):
            continue
        words = _common_opening([_WORD.findall(texts[row][:_BANNER_CHARACTERS]) for row in rows])
        if len(words) >= _BANNER_WORDS:
            banners.append((words, texts[rows[0]]))
            opened += len(rows)
    if opened <= len(texts) / 2:
        return None
    patterns = [r"\s*".join(word if word == _ANY_WORD else _literal(word) for word in words) for words, _ in banners]
    return _Found(rf"\A\s*(?:{'|'.join(patterns)})", " ".join(banners[0][1].split())[:40] + "…")


def _are_of_one_class(rows: list[int], names: Sequence[Sequence[str]]) -> bool:
    classes = [names[row][0] for row in rows if names[row]]
    return len(classes) > 1 and len(set(classes)) == 1


def _common_opening(texts: list[list[str]]) -> list[str]:
    """The words with which nearly all start. A word or two between them may vary, such as the sender's address."""
    words: list[str] = []
    for place in range(max(map(len, texts))):
        word, count = Counter(text[place] for text in texts if len(text) > place).most_common(1)[0]
        words.append(word if count >= _NEARLY_ALL * len(texts) else _ANY_WORD)
        if words[-3:] == [_ANY_WORD] * 3:
            break
    # It ends with three words of its own and, if a sentence ends just before, there.
    while words and _ANY_WORD in words[-3:]:
        words.pop()
    ends = [place for place, word in enumerate(words, 1) if not word[-1].isalnum() and word != _ANY_WORD]
    return words[: ends[-1]] if ends and len(words) - ends[-1] <= 3 else words
