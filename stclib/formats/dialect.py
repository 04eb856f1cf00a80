"""Which separator and quotes a delimited file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from stclib.formats.header import filled, named_header
from stclib.formats.names import header_score

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\uffff"  # not a character, so no text holds it
SAMPLE_ROWS = 300
FIRST_SPACE = re.compile(r"[^\S\n]+")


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


def sample_rows(sample: str, dialect: Dialect) -> tuple[list[list[str]], int]:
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
    """`csv.Sniffer` takes letters and apostrophes in prose for separators and quotes, so try each in turn."""
    if separator == " " or (separator == "" and suffix != ".csv"):
        return Dialect(separator or NO_SEPARATOR, None)
    if separator == "":
        return Dialect(NO_SEPARATOR)
    if separator:
        return _with_quotes(sample, separator)
    candidates = [_with_quotes(sample, separator) for separator in SEPARATORS if separator in sample]
    scores = [_score(sample, dialect, suffix) for dialect in candidates]
    lines = [[line] for line in islice(filter(str.strip, io.StringIO(sample)), SAMPLE_ROWS)]
    is_one_named_column = bool(lines) and header_score(lines[0]) > 0 and not set(lines[0][0]) & {*SEPARATORS}
    if scores and max(scores) > (2 if is_one_named_column else 0):
        return candidates[scores.index(max(scores))]
    # In a plain list of texts, quotes are part of the text.
    return Dialect(NO_SEPARATOR, '"' if is_one_named_column or suffix in (".csv", ".tsv", "") else None)


def _with_quotes(sample: str, separator: str) -> Dialect:
    lines = [line for line in islice(io.StringIO(sample), SAMPLE_ROWS) if separator in line]
    spaced = sum(line.partition(separator)[2].startswith(" ") for line in lines)
    plain = Dialect(separator, padded=separator != "\t" and spaced >= 0.8 * len(lines) > 0)
    options = [plain]
    if '\\"' in sample:
        options.append(replace(plain, escape="\\"))
    edge = re.escape(separator)
    single, double = (len(re.findall(f"(?m)(?:^|{edge} ?){mark}", sample)) for mark in "'\"")
    if single > double:
        options.append(replace(plain, quote="'"))
        if single >= len(lines):  # every row is quoted, though no cell may need it
            options.reverse()
    return min(options, key=lambda dialect: _faults(sample, dialect))


def _faults(sample: str, dialect: Dialect) -> int:
    rows, failures = sample_rows(sample, dialect)
    widths = Counter(map(len, rows))
    return failures + len(rows) - max(widths.values(), default=0)


def _score(sample: str, dialect: Dialect, suffix: str) -> float:
    """Above 2 if the separator gives a usual header, above 0 if it gives a table, else 0."""
    rows, failures = sample_rows(sample, dialect)
    if failures > len(rows) or len(rows) < 2:  # a stray quote hid the rows
        rows, _ = sample_rows(sample, replace(dialect, quote=None))
    if not rows:
        return 0
    width, count = Counter(map(len, rows)).most_common(1)[0]
    evenness = count / len(rows) if width > 1 else 0
    split_rows = [row for row in rows if len(row) > 1]
    header = named_header(rows)
    is_prose = dialect.padded and dialect.separator in ",;"
    if header is not None and len(rows[header]) > 1:
        names = rows[header]
        if not is_prose or header_score(names) > 1 or max(len(name.split()) for name in names) <= 2:
            return 2 + header_score(names) + evenness
    if len(split_rows) < 0.7 * len(rows):
        return 0
    if _has_label_at_an_end(split_rows, most_words=1 if is_prose else 4):
        return 1 + evenness
    if dialect.separator == "\t":
        return 0.5 + evenness
    if is_prose:
        return evenness if suffix == ".csv" and evenness == 1 and _starts_with_id(split_rows) else 0
    return evenness if evenness >= 0.8 or _starts_with_id(split_rows) else 0


def _has_label_at_an_end(rows: list[list[str]], most_words: int) -> bool:
    for end in (0, -1):
        values = [row[end].strip() for row in rows]
        short = sum(0 < len(value) <= 40 and len(value.split()) <= most_words for value in values)
        if short >= 0.8 * len(values) and len(set(values)) <= 0.6 * len(values):
            return True
    return False


def _starts_with_id(rows: list[list[str]]) -> bool:
    return all(re.fullmatch(r"\S*\d", row[0]) for row in rows[1:])
