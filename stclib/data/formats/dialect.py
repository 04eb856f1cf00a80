"""Which separator and quotes a delimited file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from stclib.data.formats.header import filled, named_header, tool_header
from stclib.data.formats.names import header_score
from stclib.wording import quoted

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\uffff"  # not a character, so no text holds it
SAMPLE_ROWS = 300
TIE_EVIDENCE = 2**13  # characters, since CleverCSV is slow
FIRST_SPACE = re.compile(r"[^\S\n]+")

MARKS = re.compile(r"[\x01-\x1f!#-&*-/:-@\\^_|~¦§]+")
PUNCTUATION = re.compile(r"[.,!?/-]|[.!?]+")


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str | None = '"'
    escape: str | None = None
    padded: bool = False  # a space follows each separator

    def reader(self, lines: Iterable[str], *, strict: bool = True) -> Iterator[list[str]]:
        if self.separator == " " or len(self.separator) > 1:  # beyond the csv module, so stand another in for it
            rows = replace(self, separator=NO_SEPARATOR).reader(map(self._marked, lines), strict=strict)
            return map(lambda cells: [cell.replace(NO_SEPARATOR, self.separator) for cell in cells], rows)  # noqa: C417 (a generator would end at the first error)
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            quoting=csv.QUOTE_MINIMAL if self.quote else csv.QUOTE_NONE,
            escapechar=self.escape,
            skipinitialspace=self.padded,
            strict=strict,
        )

    def _marked(self, line: str) -> str:
        if self.separator == " ":
            return FIRST_SPACE.sub(NO_SEPARATOR, line.lstrip(" \t"), count=1)
        return line.replace(self.separator, NO_SEPARATOR)


def _sample_rows(sample: str, dialect: Dialect) -> tuple[list[list[str]], int]:
    """The first rows that hold something, and how many others the dialect cannot read."""
    reader = dialect.reader(io.StringIO(sample))
    rows: list[list[str]] = []
    failures = 0
    while len(rows) + failures < SAMPLE_ROWS:
        try:
            cells = next(reader)
        except StopIteration:
            break
        except csv.Error:
            failures += 1
        else:
            if filled(cells):
                rows.append(cells)
    return rows, failures


def guess_dialect(sample: str, suffix: str, separator: str | None = None) -> Dialect:
    """CleverCSV finds a table in any prose with commas, so it only chooses among separators that fit alike."""
    if separator == " ":
        return Dialect(separator, quote=None)
    if separator:
        return _with_quotes(sample, separator) if len(separator) == 1 else Dialect(separator)
    first = next(filter(str.strip, io.StringIO(sample)), "")
    is_one_named_column = header_score([first]) > 0 and set(first).isdisjoint(SEPARATORS)
    marks = SEPARATORS if separator is None else ""  # the user may have asked for no separator
    candidates = [_with_quotes(sample, mark) for mark in marks if mark in sample]
    evidence = {dialect: _evidence(sample, dialect, suffix) for dialect in candidates}
    most = max(evidence.values(), default=0)
    if most > (2 if is_one_named_column else 0):
        return _likeliest(sample, {each.separator: each for each in candidates if evidence[each] == most})
    # In a plain list of texts, quotes are part of the text.
    return Dialect(NO_SEPARATOR, quote='"' if is_one_named_column or suffix in (".csv", ".tsv", "") else None)


def _likeliest(sample: str, dialects: dict[str, Dialect]) -> Dialect:
    first, *others = dialects.values()
    if not others:
        return first
    from clevercsv import Detector

    found = Detector().detect(sample[:TIE_EVIDENCE].replace("\0", ""), delimiters=list(dialects))
    return dialects.get(found.delimiter or "", first) if found else first


def _with_quotes(sample: str, separator: str) -> Dialect:
    """Not CleverCSV's choice, which can be a text's apostrophes."""

    def faults(dialect: Dialect) -> int:
        rows, failures = _sample_rows(sample, dialect)
        return failures + len(rows) - max(Counter(map(len, rows)).values(), default=0)

    lines = [line for line in islice(io.StringIO(sample), SAMPLE_ROWS) if separator in line]
    spaced = sum(line.partition(separator)[2].startswith(" ") for line in lines)
    plain = Dialect(separator, padded=separator != "\t" and spaced > 0 and spaced >= 0.8 * len(lines))
    options = [plain, replace(plain, escape="\\")] if '\\"' in sample else [plain]
    single, double = (len(re.findall(f"(?m)(?:^|{re.escape(separator)} ?){mark}", sample)) for mark in "'\"")
    if single > double:  # and first if every row is quoted, though no cell may need it
        options.insert(0 if single >= len(lines) else len(options), replace(plain, quote="'"))
    return min(options, key=faults)


def _evidence(sample: str, dialect: Dialect, suffix: str) -> int:
    """Above 2 for a usual header, 2 for a column of labels, 1 for any other table, 0 for prose."""
    rows, failures = _sample_rows(sample, dialect)
    if failures > len(rows) or len(rows) < 2:  # a stray quote hid the rows
        rows, _ = _sample_rows(sample, replace(dialect, quote=None))
    split_rows = [row for row in rows if len(row) > 1]
    header = named_header(rows)
    names = [] if header is None else rows[header]
    is_prose = dialect.padded and dialect.separator in ",;"
    if rows and len(rows[0]) > 1 and tool_header(rows[:3]):
        return 4
    if len(names) > 1 and (not is_prose or header_score(names) > 1 or max(len(name.split()) for name in names) <= 2):
        return 2 + header_score(names)
    if len(split_rows) < 0.7 * len(rows) or not rows:
        return 0
    if _has_label_at_an_end(split_rows, most_words=1 if is_prose else 4):
        return 2
    evenness = Counter(map(len, split_rows)).most_common(1)[0][1] / len(rows)
    if is_prose:
        return int(suffix == ".csv" and evenness == 1 and _starts_with_id(split_rows))
    return int(dialect.separator == "\t" or evenness >= 0.8 or _starts_with_id(split_rows))


def _has_label_at_an_end(rows: list[list[str]], most_words: int) -> bool:
    for end in (0, -1):
        values = [row[end].strip() for row in rows]
        short = sum(0 < len(value) <= 40 and len(value.split()) <= most_words for value in values)
        if short >= 0.8 * len(values) and len(set(values)) <= 0.6 * len(values):
            return True
    return False


def _starts_with_id(rows: list[list[str]]) -> bool:
    return all(re.fullmatch(r"\S*\d", row[0]) for row in rows[1:])


def separator_notes(lines: list[str]) -> Iterator[str]:
    if len(lines) < 4:
        return
    fix = "If so, choose that separator."
    if _start_with_labels(lines):
        first = quoted(lines[0].split()[0])
        yield f"Each line seems to start with a label, such as {first}, and a space as its separator. {fix}"
    elif mark := _steady_mark(lines):
        yield f"The lines seem to have the separator {quoted(mark)}. {fix}"


def _steady_mark(lines: list[str]) -> str | None:
    """A run of symbols that nearly every line holds equally often."""
    runs = Counter(run for line in lines for run in set(MARKS.findall(line.strip()[1:-1])))
    for run in sorted((run for run, _ in runs.most_common(10)), key=len, reverse=True):
        count, agreeing = Counter(line.count(run) for line in lines).most_common(1)[0]
        if count and agreeing >= 0.9 * len(lines) and not PUNCTUATION.fullmatch(run):
            return run
    return None


def _start_with_labels(lines: list[str]) -> bool:
    """A few first words that, unlike "How" and "What", do not start a sentence."""
    pairs = [line.split(maxsplit=1) for line in lines if len(line.split(maxsplit=1)) == 2]
    firsts = {first for first, _ in pairs}
    if len(pairs) < 0.9 * len(lines) or not 2 <= len(firsts) <= len(pairs) / 3:
        return False
    apart = sum(not first.replace("'", "").isalpha() or not rest[0].islower() for first, rest in pairs)
    return apart >= 0.7 * len(pairs) or (len(firsts) <= len(pairs) / 6 and not any(map(str.istitle, firsts)))
