"""Long names on an axis: shortened to suit the chart's width, and never two to the same string."""

import os
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from rich.cells import cell_len, set_cell_size

ROOMY, TIGHT = 44, 20  # letters; a Chinese character counts as two
_NARROW_PIXELS = 420
_PLACE = "indexof(long_names, datum.value)"
_LABEL = f"{_PLACE} < 0 ? datum.label : (containerSize()[0] < {_NARROW_PIXELS} ? tight_names : roomy_names)[{_PLACE}]"


def with_short_labels(spec: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """The data keep the whole names, for clicks and tooltips. The short ones travel as values, never as code."""
    long = [name for name in names if cell_len(name) > TIGHT]
    if not long:
        return spec
    lists = {"long_names": long, "tight_names": shortened(long, TIGHT), "roomy_names": shortened(long, ROOMY)}
    params = [*spec.get("params", ()), *({"name": name, "value": value} for name, value in lists.items())]
    return spec | {"params": params, "config": spec["config"] | {"axisDiscrete": {"labelExpr": _LABEL}}}


def shortened(names: Sequence[str], width: int) -> list[str]:
    """The start and the end of each name; where two would then be alike, the start and the place where they part."""
    short = {name: _ends(name, width) for name in names}
    for alike in _clashes(short):
        shared = len(os.path.commonprefix(alike))  # noqa: RUF071 (these are not paths)
        parting = max(0, shared - 2)
        short |= {name: f"{_start(name, width // 3)}…{_start(name[parting:], width // 2)}…" for name in alike}
    for alike in _clashes(short):
        short |= {name: f"{_start(short[name], width - 4)} #{number}" for number, name in enumerate(alike, 1)}
    return [short[name] for name in names]


def _clashes(short: dict[str, str]) -> list[list[str]]:
    groups = defaultdict(list)
    for name, label in short.items():
        groups[label].append(name)
    return [alike for alike in groups.values() if len(alike) > 1]


def _ends(name: str, width: int) -> str:
    if cell_len(name) <= width:
        return name
    return f"{_start(name, width // 2)}…{_start(name[::-1], (width - 1) // 2)[::-1]}"


def _start(text: str, width: int) -> str:
    return set_cell_size(text, width).rstrip()
