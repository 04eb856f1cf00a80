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
STRAY_BACKSLASH = re.compile(r"""(\\[\\'"tnrbf%u0-9])|\\""")
ROW_WEIGHT = re.compile(r",\s*\{[\d.]+\}\s*$")


def is_arff(start: str, suffix: str) -> object:
    return OPENING.match(start)


def read_arff(text: EncodedText, options: ReadOptions) -> Table:
    """Rows are numbered from 1. As in Weka, the last attribute is the class."""
    line_number = 0

    def lines() -> Iterator[str]:
        nonlocal line_number
        for line in text.lines():
            line_number += 1
            yield _simplified(line)

    try:
        found = arff.load(lines(), return_type=arff.DENSE_GEN)
        records = ((number, list(map(cell_text, row))) for number, row in enumerate(found["data"], 1))
        rows, columns = collect(text.name, records)
    except (arff.ArffException, ValueError) as error:
        if isinstance(error, StclibError):
            raise
        raise StclibError(
            f"{text.name} is not valid ARFF on line {line_number}. A row needs a value for each attribute, with "
            "texts in quotes, and only the classes that the header lists."
        ) from None
    names, last = column_names([name for name, _ in found["attributes"]]), found["attributes"][-1][1]
    is_class = isinstance(last, list) and set(last) != {"0", "1"}  # which may be one of several one-hot columns
    return Table(
        text.name, frame_of(names[: len(columns)], columns), rows, stated_label=names[-1] if is_class else None
    )


def _simplified(line: str) -> str:
    """liac-arff wants a space after a keyword, and knows no dates, row weights or backslashes that escape nothing."""
    if line.lstrip().startswith("@"):
        return DATE_TYPE.sub(r"\1 string", " ".join(line.split(maxsplit=1)).strip())
    return STRAY_BACKSLASH.sub(lambda match: match[1] or "\\\\", ROW_WEIGHT.sub("", line))
