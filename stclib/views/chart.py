"""A chart is a table and a data-free Vega-Lite spec.

Specs are built once, since Altair takes tens of milliseconds over each. Users' strings are only ever values
in columns with fixed names; order and colour travel in the table too.
"""

import base64
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, wraps
from typing import Any, ParamSpec

import altair as alt
import numpy as np
import pandas as pd
import pyarrow as pa
from rich.cells import cell_len, set_cell_size

from stclib.errors import StclibError

Spec = dict[str, Any]
Columns = dict[str, Any]  # arrays or lists of one length; names go in arrays of objects
Parameters = ParamSpec("Parameters")

# Okabe and Ito's and Paul Tol's colour-blind safe colours, those that show on both light and dark.
PALETTE = ("#2a85c4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#999933", "#aa4499", "#44aa99", "#8c8c8c")
ACCENT, AGAINST, NEUTRAL = "#2a85c4", "#e07b28", "#8c93a0"
INK = "currentColor"  # follows the page's text colour
LABEL_LIMIT = 480  # pixels; `_labelled_spec` shortens names well before it
PICK = "pick"  # the name of a clickable chart's selection
_UNLABELLED = ("description", "figure", "colour")  # columns that are never on an axis
_FILE_WIDTH = 620
_AXIS_PADDING = {"titlePadding": 8, "labelPadding": 7}

ROOMY, TIGHT = 44, 20  # letters; a Chinese character counts as two
_NARROW_PIXELS = 420
_PLACE = "indexof(long_names, datum.value)"
_LABEL = f"{_PLACE} < 0 ? datum.label : (containerSize()[0] < {_NARROW_PIXELS} ? tight_names : roomy_names)[{_PLACE}]"

_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_WORKER = """
import base64, json, sys, vl_convert
convert = getattr(vl_convert, "vegalite_to_" + sys.argv[1])
options = {"scale": 2} if sys.argv[1] == "png" else {}
for spec in json.load(sys.stdin):
    picture = convert(spec, allowed_base_urls=[], **options)
    print(base64.b64encode(picture.encode() if isinstance(picture, str) else picture).decode())
"""


@dataclass(frozen=True, eq=False)
class Chart:
    name: str
    columns: Columns | pd.DataFrame  # plain columns spare a small chart the time that pandas takes
    spec: Spec
    height: int  # of the plot, without its axes
    width: int | None = None  # None fills the space there is
    note: str = ""  # under the heading of a saved figure, such as which classes it shows

    @property
    def data(self) -> pd.DataFrame:
        return pd.DataFrame(self.columns)

    @property
    def table(self) -> pa.Table | pd.DataFrame:
        """What is quickest to send to the browser."""
        return pa.table(self.columns) if isinstance(self.columns, dict) else self.columns

    def sized_spec(self) -> Spec:
        # Vega guesses the width of text, so the outermost labels need some slack.
        padding = {"left": 4, "right": 12, "top": 2, "bottom": 2}
        spec = self._labelled_spec() | {"height": self.height, "padding": padding}
        if self.width:
            return spec | {"width": self.width, "autosize": {"type": "pad"}}
        return spec | {"autosize": {"type": "fit-x", "contains": "padding"}}

    def svg(self) -> str:
        return pictures([self], "svg")[0].decode()

    def png(self) -> bytes:
        return pictures([self], "png")[0]

    def pdf(self) -> bytes:
        return pictures([self], "pdf")[0]

    def standalone_spec(self) -> Spec:
        """With its data, a fixed width and a plain look, for a file."""
        size: Spec = {"height": self.height, "width": self.width or _FILE_WIDTH, "padding": 12}
        spec = self._labelled_spec() | size
        spec["data"] = {"values": json.loads(self.data.to_json(orient="records"))}
        axis = _AXIS_PADDING | {"gridColor": "#e6e8ec", "domain": False, "ticks": False}
        spec["config"] = spec["config"] | {"view": {"stroke": None}, "axis": axis}
        if self.note:
            spec["title"] = {"text": self.note, "fontSize": 11, "fontWeight": "normal", "anchor": "start"}
        return spec

    def _labelled_spec(self) -> Spec:
        """The data keep the whole names, for clicks and tooltips. The short ones travel as values, never as code."""
        columns = (np.asarray(self.columns[name]) for name in self.columns if name not in _UNLABELLED)
        cells = {cell for column in columns if column.dtype.kind == "O" for cell in column.tolist()}
        long = sorted(cell for cell in cells if isinstance(cell, str) and cell_len(cell) > TIGHT)
        if not long:
            return self.spec
        lists = {"long_names": long, "tight_names": shortened(long, TIGHT), "roomy_names": shortened(long, ROOMY)}
        params = [*self.spec.get("params", ()), *({"name": name, "value": value} for name, value in lists.items())]
        return self.spec | {"params": params, "config": self.spec["config"] | {"axisDiscrete": {"labelExpr": _LABEL}}}


def pictures(charts: Sequence[Chart], kind: str) -> list[bytes]:
    """Each chart as an svg, png or pdf file. Several at once take hardly longer than one."""
    return render([chart.standalone_spec() for chart in charts], kind)


def built_once(build: Callable[Parameters, Any]) -> Callable[Parameters, Spec]:
    """Turns a function that builds an Altair chart into one that gives its spec, cached and without data."""

    @wraps(build)
    def spec(*args: Parameters.args, **kwargs: Parameters.kwargs) -> Spec:
        built = build(*args, **kwargs).to_dict()
        for part in (built, *built.get("layer", ())):  # Altair gives each an empty data set of its own
            part.pop("data", None)
            part.pop("datasets", None)
        return built | {"config": built["config"] | {"axis": _AXIS_PADDING, "axisXBand": _AXIS_PADDING}}

    return cache(spec)  # type: ignore[return-value]


def base() -> alt.Chart:
    return alt.Chart().encode(description="description:N")


def colours(codes: Any) -> np.ndarray:
    """A class keeps its colour on every page."""
    return np.take(PALETTE, np.asarray(codes, int), mode="wrap")


def own_colour() -> alt.Color:
    return alt.Color("colour:N", scale=None)


def by_order(field: str = "order") -> alt.EncodingSortField:
    return alt.EncodingSortField(field, op="min")


def names_axis(field: str, title: str | None = None, order: str = "order") -> alt.Y:
    axis = alt.Axis(labelLimit=LABEL_LIMIT, labelOverlap=False, labelFlush=False, maxExtent=LABEL_LIMIT, grid=False)
    return alt.Y(f"{field}:N", title=title, sort=by_order(order), axis=axis)


def percent_axis() -> alt.Axis:
    return alt.Axis(format=".0%", tickCount=5)


def zoomed_percent_axis() -> alt.Axis:
    return alt.Axis(format=".1~%", tickCount=5)


def click(*fields: str) -> alt.Parameter:
    return alt.selection_point(name=PICK, fields=list(fields), toggle=False)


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


def render(specs: list[Spec], kind: str) -> list[bytes]:
    """In a process of its own: when vl-convert fails, it aborts its process."""
    command = [sys.executable, "-P", "-c", _WORKER, kind]
    worker = subprocess.run(command, input=json.dumps(_drawable(specs)).encode(), capture_output=True, check=False)
    if worker.returncode:
        raise StclibError(
            f"The chart could not be drawn: the renderer stopped with status {worker.returncode}. "
            "It cannot run under a limit on virtual memory (ulimit -v)."
        )
    return [base64.b64decode(line) for line in worker.stdout.split()]


def escape_controls(text: str) -> str:
    """XML cannot hold control characters. As escapes, they still keep two names apart that differ only there."""
    return _NOT_IN_XML.sub(lambda match: match.group().encode("unicode_escape").decode(), text)


def _drawable(value: Any) -> Any:
    if isinstance(value, str):
        return escape_controls(value)
    if isinstance(value, dict):
        return {key: _drawable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_drawable(item) for item in value]
    return value
