"""Reference libraries with a tag on each line: RIS, PubMed, Web of Science and EndNote."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from stclib.data.formats import limits
from stclib.data.formats.answers import screening_decisions
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.table import Table, table_from
from stclib.errors import StclibError

COLUMNS = ("title", "abstract", "label", "authors", "year", "journal", "keywords", "kind", "notes", "id")
LISTS = ("authors", "keywords", "kind", "notes")
SCREENED = "ASReview_|RAYYAN-INCLUSION"
END_TAG = "ER"
Line = tuple[str, str]  # a tag and its value; "" for the tag of a line that continues the one before


def reference_table(name: str, references: Iterable[dict[str, str]], options: ReadOptions) -> Table:
    """A library's kind or journal is seldom what its owner wants to predict, so neither is guessed as the label."""
    cells = ([reference.get(column, "") for column in COLUMNS] for reference in references)
    table = table_from(name, COLUMNS, enumerate(cells, 1))
    if not len(table):
        raise StclibError(f"{name} holds no references. Check that the export worked.")
    frame = table.frame
    notes: tuple[str, ...] = ()
    is_screened = frame["notes"].str.contains(SCREENED).any()
    if is_screened:  # then the label field is something else, such as a citation key
        decisions, notes = screening_decisions(table, "notes", verbatim=options.verbatim)
        frame["label"] = decisions.mask(decisions == "", frame["label"]) if options.verbatim else decisions
    used = [column for column in frame if column in ("title", "abstract") or (frame[column] != "").any()]
    fewest_classes = 1 if is_screened or options.verbatim else 2
    has_classes = frame["label"][frame["label"] != ""].nunique() >= fewest_classes
    return replace(table, frame=frame[used], notes=notes, stated_label="label" if has_classes else "")


@dataclass(frozen=True)
class TaggedFormat:
    opening: str  # the pattern of the file's start
    line: str  # the pattern of a line's start, with its tag as the group
    first_tag: str  # every reference has it once
    tags: dict[str, str]  # each column's tags, of which the first that a reference has is taken
    earlier_tag: str | None = None  # may stand before the first, after a blank line

    def recognises(self, start: str, suffix: str) -> object:
        return re.match(self.opening, start)

    def read(self, text: EncodedText, options: ReadOptions) -> Table:
        text.check_rows(rf"{self.first_tag}[ \t-]")
        return reference_table(text.name, map(self._fields, self._references(text)), options)

    def _references(self, text: EncodedText) -> Iterator[list[Line]]:
        """Cut where each starts, since many lack an end tag. What stands above the first is dropped."""
        tagged = re.compile(self.line)
        lines: list[Line] = []
        has_first_tag = is_after_blank = True
        for line in text.lines():
            line = line.lstrip("\ufeff")  # of files joined end to end
            found = tagged.match(line)
            tag, value = (found[1], line[found.end() :].strip()) if found else ("", line.rstrip())
            if (tag == self.first_tag and has_first_tag) or (tag == self.earlier_tag and is_after_blank):
                if lines:
                    yield lines
                lines, has_first_tag = [(tag, value)], False
            elif (tag and lines) or (value and len(lines) > 1):  # the opening line is never continued
                lines.append((tag, value))
                limits.check_shape(text.name, len(lines), 1)
            has_first_tag = has_first_tag or tag == self.first_tag
            is_after_blank = not (tag or value)
        if lines:
            yield lines

    def _fields(self, lines: list[Line]) -> dict[str, str]:
        values: dict[str, list[str]] = {}
        current = ""
        for tag, value in lines:
            if (tag or value) == END_TAG:  # its dash may be missing, but an indented ER is a word
                break
            current = tag or current
            if value:
                values.setdefault(current, []).append(value.strip())
        fields = {}
        for column, tags in self.tags.items():
            found = next((values[tag] for tag in tags.split() if tag in values), [])
            fields[column] = ("; " if column in LISTS else " ").join(found)
        return fields


RIS = TaggedFormat(
    # Some databases write a few lines about the export above its first reference.
    opening=r"(?:\s*+[^\n]*\n){0,12}?\s*TY[ \t]*-.*\n\s*[A-Z][A-Z0-9][ \t]*-",
    line=r"([A-Z][A-Z0-9])[ \t]{0,4}-(?=\s|$)",
    first_tag="TY",
    tags={
        "title": "TI T1 CT BT",
        "abstract": "AB N2",
        "label": "LB",
        "authors": "AU A1",
        "year": "PY Y1",
        "journal": "JF JO T2 JA",
        "keywords": "KW",
        "kind": "TY",
        "notes": "N1",
        "id": "DO AN ID",
    },
)
PUBMED = TaggedFormat(
    opening=r"\s*(?:PMID- ?\d+|PMC - PMC\d+)\s*\n",
    line=r"(?=.{4}-)([A-Z]{2,4}) *-",
    first_tag="PMID",
    earlier_tag="PMC",  # as PubMed Central has it
    tags={
        "title": "TI TT BTI",
        "abstract": "AB OAB",
        "authors": "AU FAU",
        "year": "DP",
        "journal": "JT TA",
        "keywords": "MH OT",
        "kind": "PT",
        "id": "PMID",
    },
)
WEB_OF_SCIENCE = TaggedFormat(
    opening=r"\s*(?:FN .*\s+VR \d|PT [A-Z][ \t]*\n\s*[A-Z][A-Z0-9] )",
    line=r"([A-Z][A-Z0-9])(?: |$)",
    first_tag="PT",
    tags={
        "title": "TI",
        "abstract": "AB",
        "authors": "AU AF",
        "year": "PY",
        "journal": "SO",
        "keywords": "DE ID",
        "kind": "DT PT",
        "id": "DI UT",
    },
)
ENDNOTE = TaggedFormat(
    opening=r"\s*%0\s+\S.*\n\s*%\S\s",
    line=r"(%\S)(?=\s|$)",
    first_tag="%0",
    tags={
        "title": "%T",
        "abstract": "%X",
        "label": "%F",
        "authors": "%A %E",
        "year": "%D",
        "journal": "%J %B",
        "keywords": "%K",
        "kind": "%0",
        "notes": "%Z %<",
        "id": "%R %M",
    },
)

# For `ReadOptions.verbatim`
VERBATIM_RIS = replace(
    RIS,
    opening=r"(?:\s*+[^\n]*\n){0,12}?\s*TY {1,2}-.*\n\s*[A-Z][A-Z0-9] {1,2}-",
    line=r"([A-Z][A-Z0-9]) {1,2}-(?=\s|$)",
)
VERBATIM_PUBMED = replace(PUBMED, opening=r"\s*PMID- ?\d+\s*\n", earlier_tag=None)
