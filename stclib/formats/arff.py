"""Weka's ARFF, parsed by liac-arff."""

import re
from collections.abc import Iterator

import arff

from stclib.errors import StclibError
from stclib.formats.cells import cell_text
from stclib.formats.decoding import EncodedText
from stclib.formats.files import ReadOptions
from stclib.formats.table import Table, collect, column_names, frame_of

OPENING = re.compile(r"(?:\s*+%.*\n)*+\s*@relation\s", re.IGNORECASE)
DATE_TYPE = re.compile(r"""(?i)^(@attribute (?:'[^']*'|"[^"]*"|\S+))\s+date\b.*""")


def is_arff(start: str, suffix: str) -> object:
    return OPENING.match(start)


def read_arff(text: EncodedText, options: ReadOptions) -> Table:
    """Rows are numbered from 1. As in Weka, the last attribute is the class."""
    try:
        found = arff.load(_lines(text), return_type=arff.DENSE_GEN)
        records = ((number, list(map(cell_text, row))) for number, row in enumerate(found["data"], 1))
        rows, columns = collect(text.name, records)
    except arff.ArffException as error:
        cause = str(error).replace(" at line -1", "").replace(" in line -1", "")[:200].rstrip(".")
        raise StclibError(
            f"{text.name} is not valid ARFF: {cause!r}. Correct it, or save it again from Weka."
        ) from None
    names, last = column_names([name for name, _ in found["attributes"]]), found["attributes"][-1][1]
    is_class = isinstance(last, list) and set(last) != {"0", "1"}  # which may be one of several one-hot columns
    return Table(
        text.name, frame_of(names[: len(columns)], columns), rows, stated_label=names[-1] if is_class else None
    )


def _lines(text: EncodedText) -> Iterator[str]:
    """liac-arff knows no dates, and wants a space after each keyword."""
    for line in text.lines():
        yield (
            DATE_TYPE.sub(r"\1 string", " ".join(line.split(maxsplit=1)).strip())
            if line.lstrip().startswith("@")
            else line
        )
