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
from stclib.formats.stacked_header import marked_stack

SEPARATORS = "\t,;|"
NO_SEPARATOR = "\uffff"  # not a character, so no text holds it
SAMPLE_ROWS = 300
SEPARATOR_EVIDENCE, QUOTE_EVIDENCE = 2**13, 2**18  # characters, since CleverCSV is slow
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
    """CleverCSV finds a table in any prose with commas, so whether there is one is judged here."""
    if separator == " " or len(separator or "") > 1:
        return Dialect(str(separator), None if separator == " " else '"')
    if separator:
        return _candidates(sample, [separator])[0]
    first = next(filter(str.strip, io.StringIO(sample)), "")
    is_one_named_column = header_score([first]) > 0 and not set(first) & {*SEPARATORS}
    candidates = _candidates(sample, [mark for mark in SEPARATORS if mark in sample and separator is None])
    evidence = {dialect: _evidence(sample, dialect, suffix) for dialect in candidates}
    if max(evidence.values(), default=0) > (2 if is_one_named_column else 0):
        return max(evidence, key=evidence.__getitem__)
    # In a plain list of texts, quotes are part of the text.
    return Dialect(NO_SEPARATOR, '"' if is_one_named_column or suffix in (".csv", ".tsv", "") else None)


def _candidates(sample: str, separators: list[str]) -> list[Dialect]:
    """A dialect for each separator, the likeliest first."""
    lines = list(islice(io.StringIO(sample), SAMPLE_ROWS))
    head = "".join(lines)
    dialects = [Dialect(mark, _usual_quote(head, mark), padded=_is_padded(lines, mark)) for mark in separators]
    has_odd_quotes = '\\"' in head or any(each.quote == "'" for each in dialects)
    named = [each for each in dialects if header_score(head.partition("\n")[0].split(each.separator)) > 1]
    if not dialects or (named and not has_odd_quotes):  # nothing is in doubt, and importing takes 0.3 s
        return dialects
    from clevercsv import Detector

    head = head[: QUOTE_EVIDENCE if has_odd_quotes else SEPARATOR_EVIDENCE]
    found = Detector().detect(head.replace("\0", ""), delimiters=separators)
    if not found or found.delimiter not in separators:  # it gives up on a tie
        return dialects
    # It also offers ~ as a quote and any punctuation as an escape, which no program writes.
    quote, escape = "'" if found.quotechar == "'" else '"', "\\" if found.escapechar == "\\" else None
    return [replace(dialects.pop(separators.index(found.delimiter)), quote=quote, escape=escape), *dialects]


def _usual_quote(head: str, separator: str) -> str:
    return max("\"'", key=lambda quote: len(re.findall(f"(?m)(?:^|{re.escape(separator)} ?){quote}", head)))


def _is_padded(lines: list[str], separator: str) -> bool:
    spaced = [line.partition(separator)[2].startswith(" ") for line in lines if separator in line]
    return separator != "\t" and sum(spaced) >= 0.8 * len(spaced) > 0


def _evidence(sample: str, dialect: Dialect, suffix: str) -> int:
    """Above 2 for a usual header, 2 for a column of labels, 1 for any other table, 0 for prose."""
    rows, failures = sample_rows(sample, dialect)
    if failures > len(rows) or len(rows) < 2:  # a stray quote hid the rows
        rows, _ = sample_rows(sample, replace(dialect, quote=None))
    split_rows = [row for row in rows if len(row) > 1]
    names = [] if (header := named_header(rows)) is None else rows[header]
    is_prose = dialect.padded and dialect.separator in ",;"
    if len(rows[0] if rows else ()) > 1 and marked_stack(rows[:3]):
        return 4
    if len(names) > 1 and (not is_prose or header_score(names) > 1 or max(len(name.split()) for name in names) <= 2):
        return 2 + header_score(names)
    if len(split_rows) < 0.7 * len(rows) or not rows:
        return 0
    if _has_label_at_an_end(split_rows, most_words=1 if is_prose else 4):
        return 2
    evenness = Counter(map(len, split_rows)).most_common(1)[0][1] / len(rows)
    if is_prose:
        return suffix == ".csv" and evenness == 1 and _starts_with_id(split_rows)
    return dialect.separator == "\t" or evenness >= 0.8 or _starts_with_id(split_rows)


def _has_label_at_an_end(rows: list[list[str]], most_words: int) -> bool:
    for end in (0, -1):
        values = [row[end].strip() for row in rows]
        short = sum(0 < len(value) <= 40 and len(value.split()) <= most_words for value in values)
        if short >= 0.8 * len(values) and len(set(values)) <= 0.6 * len(values):
            return True
    return False


def _starts_with_id(rows: list[list[str]]) -> bool:
    return all(re.fullmatch(r"\S*\d", row[0]) for row in rows[1:])
