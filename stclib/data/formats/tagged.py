"""Records with a tag on each line, in a layout that we have no reader for. As a text a line they would be nonsense."""

import re
from collections import Counter

from stclib.data.formats.names import exact_role
from stclib.data.formats.table import Record
from stclib.errors import StclibError
from stclib.wording import quoted, where

# Such as "Title: ", "TI  - ", "T1 ", "%T ", ".T" alone, "=245 " and "<1>"
_TAG = re.compile(
    r"([^\W\d][\w ./-]{0,24}?)(?:: |:$|：)|([A-Z][A-Z0-9]{1,3})(?:\s*- |\s)|([%.=#][A-Z0-9*@!]{1,3})(?:\s|$)"
)
_TITLE_TAGS = {"TI", "T1", "AB", "%T", ".T", ".W", "=245"}
_MIN_TAGGED = 0.4  # of the lines that are not indented


def refuse_tagged_records(name: str, head: list[Record]) -> None:
    """`head` is the first rows that hold anything. A label before each text is not a record's tag."""
    lines = {number: _TAG.match(cells[0]) for number, cells in head if not cells[0][:1].isspace()}
    tags = {number: "".join(found.groups("")) for number, found in lines.items() if found}
    if len(tags) < max(4, _MIN_TAGGED * len(lines)):
        return
    counts = Counter(tags.values())
    numbers = {number for number, _ in head}
    openers = Counter(tag for number, tag in tags.items() if number - 1 not in numbers)
    # One tag marks the records: it opens each block of lines, or it names a title or a text.
    marks = [tag for tag in openers if openers[tag] == counts[tag] > 1 and 2 * openers.total() <= len(tags)]
    marks += [tag for tag in counts if tag in _TITLE_TAGS or exact_role(tag) in ("title", "abstract", "body")]
    for mark in marks:
        records = counts[mark]
        companions = [tag for tag, count in counts.items() if abs(count - records) <= (records > 2) + records // 10]
        has_roles = sum(exact_role(tag) is not None for tag in companions) > 1
        is_regular = sum(counts[tag] for tag in companions) * 3 >= len(tags)
        if is_regular and (len(companions) > 2 or has_roles) and (records > 1 or len(counts) == len(tags)):
            raise StclibError(
                f"{name} holds records with a tag on each line ({quoted(*companions)}), in a layout that cannot be "
                "read. Export them as CSV or JSON, or references as RIS. If each line really is a text, choose no "
                "separator" + where("Corpus", '--separator ""') + "."
            )
