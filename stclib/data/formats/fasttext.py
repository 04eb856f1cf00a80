"""fastText's format: a text a line, with its label marked by `__label__`."""

import re
from collections.abc import Iterator

from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.label_lists import answer_cell
from stclib.data.formats.table import Record, Table, table_from

MARK = "__label__"
# fastText's own examples put " , " between the label and the text.
LABEL = re.compile(rf"(?:^|(?<=\s)){MARK}([^\s,]+(?:,\S+)?)(?:\s*,(?=\s))?\s*")


def is_fasttext(start: str, suffix: str) -> bool:
    lines = [line for line in start.split("\n", 50)[:50] if line.strip()]
    # A table may have such labels in a column; there a separator follows them.
    marked = [bool(re.search(rf"(?:^|\s){MARK}[^\s,;|]+(?:,?\s|$)", line)) for line in lines]
    is_table = bool(lines) and not marked[0] and "\t" in lines[0]
    return sum(marked) * 2 > len(lines) and not is_table


def read_fasttext(text: EncodedText, options: ReadOptions) -> Table:
    def records() -> Iterator[Record]:
        for number, line in enumerate(text.lines(), 1):
            if not line.isspace():
                pieces = LABEL.split(line)
                labels = pieces[1::2]
                yield number, [answer_cell(labels) if labels else "", "".join(pieces[::2]).strip()]

    return table_from(text.name, ["label", "text"], records())
