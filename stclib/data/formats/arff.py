"""Weka's ARFF, parsed by liac-arff."""

import re
from collections.abc import Iterator

import arff

from stclib.data.formats.cells import cell_text
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.names import key_of
from stclib.data.formats.table import Table, column_names, table_from
from stclib.errors import StclibError

OPENING = re.compile(r"(?:\s*+%.*\n)*+\s*@relation\s", re.IGNORECASE)
QUOTED = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
COMMENT = re.compile(rf"({QUOTED})|\s%.*")
GAP = re.compile(rf"({QUOTED})|(?<=[^\s,])\s++(?=[^\s,])")
ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({QUOTED}|[^\s{{]+)\s*(.*)")
STRAY_BACKSLASH = re.compile(r"""(\\[\\'"tnrbf%u0-9])|\\""")
ROW_WEIGHT = re.compile(r",\s*\{[\d.]+\}\s*$")


def is_arff(start: str, suffix: str) -> object:
    return OPENING.match(start)


def read_arff(text: EncodedText, options: ReadOptions) -> Table:
    """Rows are numbered from 1. As in Weka, the last attribute is the class, unless another is named so."""
    text.check_rows(r"[ \t]*+[^\s%@]")
    line_number = 0

    def lines() -> Iterator[str]:
        nonlocal line_number
        for line in text.lines():
            line_number += 1
            yield _simplified(line)

    try:
        found = arff.load(lines(), return_type=arff.DENSE_GEN)
        names = column_names([name for name, _ in found["attributes"]])
        last_type = found["attributes"][-1][1]
        is_nominal = isinstance(last_type, list) and set(last_type) != {"0", "1"}  # 0 and 1 may be a one-hot column
        label = names[-1] if is_nominal and "class" not in map(key_of, names[:-1]) else None
        rows = (list(map(cell_text, row)) for row in found["data"])
        return table_from(text.name, names, enumerate(rows, 1), stated_label=label)
    except StclibError:
        raise
    except (arff.ArffException, ValueError):
        raise StclibError(
            f"{text.name} is not valid ARFF on line {line_number}. A row needs a value for each attribute, with "
            "texts in quotes, and only the classes that the header lists."
        ) from None


def _simplified(line: str) -> str:
    """Weka allows what liac-arff does not: dates, row weights, comments after values, and spaces for commas."""
    line = COMMENT.sub(r"\1", line).strip()
    if attribute := ATTRIBUTE.match(line):
        return f"@attribute {attribute[1]} {'string' if attribute[2].lower().startswith('date') else attribute[2]}"
    if line.startswith(("@", "%")):
        return "@relation any" if line.lower().startswith("@relation") else line
    line = STRAY_BACKSLASH.sub(lambda match: match[1] or "\\\\", ROW_WEIGHT.sub("", line))
    return line if line.startswith("{") else GAP.sub(lambda match: match[1] or ",", line)
