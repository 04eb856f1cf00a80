"""Typed values as the text that a person typed or sees.

The workbook worker loads this file by itself, so it imports nothing from the package.
"""

import datetime
from typing import Any

# Between a list's items, or alone for an empty list, until `with_lists_joined` knows what they are. No text holds it.
ITEM_MARK = "\uffff"

# A letter for each kind of workbook cell that is not text. Text has a space.
_KINDS = {
    bool: "b",
    int: "n",
    float: "n",
    datetime.date: "d",
    datetime.datetime: "m",
    datetime.time: "t",
    datetime.timedelta: "e",
}


def cell_kind(value: Any) -> str:
    return _KINDS.get(type(value), " ")


def cell_value(text: str, kind: str) -> Any:
    """A workbook cell's value, from its text and its kind."""
    if not text:
        return text
    match kind:
        case "b":
            return text == "TRUE"
        case "n":
            return float(text)
        case "d":
            return datetime.date.fromisoformat(text)
        case "m":
            return datetime.datetime.fromisoformat(text)
        case "t":
            return datetime.time.fromisoformat(text)
        case "e":  # such as "2 days, 3:04:05"
            days, _, clock = text.rpartition(", ")
            hours, minutes, seconds = map(float, clock.split(":"))
            whole_days = int(days.split()[0]) if days else 0
            return datetime.timedelta(days=whole_days, hours=hours, minutes=minutes, seconds=seconds)
    return text


def cell_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        if value != value:  # NaN
            return ""
        return str(int(value)) if value.is_integer() and abs(value) < 1e16 else repr(float(value))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, list | tuple):
        return ITEM_MARK.join(map(cell_text, value)) if value else ITEM_MARK
    if isinstance(value, dict):
        return " ".join(map(cell_text, value.values())).replace(ITEM_MARK, " ")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value)
