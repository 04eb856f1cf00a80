"""With several labels on a text: for each label, what was found, missed and wrongly added."""

import altair as alt
import numpy as np

from stclib.evaluation.result import Result
from stclib.views.chart import ACCENT, AGAINST, NEUTRAL, Chart, base, built_once, click, names_axis, percent_axis

_KINDS = {"found": ACCENT, "missed": NEUTRAL, "wrongly added": AGAINST}
_ROW_HEIGHT = 18


@built_once
def _spec(*, shares: bool, clickable: bool) -> alt.TopLevelMixin:
    axis = percent_axis() if shares else alt.Axis(tickMinStep=1, tickCount=5, format=",d")
    bars = (
        base()
        .mark_bar(cursor="pointer" if clickable else "default")
        .encode(
            y=names_axis("name", order="rank"),
            x=alt.X("start:Q", title="Of the label's test documents" if shares else None, axis=axis),
            x2="stop:Q",
            color=alt.Color(
                "kind:N",
                scale=alt.Scale(domain=list(_KINDS), range=list(_KINDS.values())),
                legend=alt.Legend(title=None, orient="top", offset=2),
            ),
            tooltip="description:N",
        )
    )
    if not clickable:
        return bars
    picked = click("order", "column")
    return bars.encode(opacity=alt.when(picked).then(alt.value(1)).otherwise(alt.value(0.6))).add_params(picked)


def outcome_bars(result: Result, limit: int, *, shares: bool = False, clickable: bool = False) -> Chart:
    """The labels with the most mistakes first. `order` and `column` name a cell, as `mistakes.picked_cell` reads it."""
    table = result.per_class
    counts = table[list(_KINDS)].to_numpy()
    codes = np.argsort(-counts[:, 1:].sum(axis=1), kind="stable")[:limit]
    counts = counts[codes]
    lengths = counts / np.maximum(1, table["support"].to_numpy()[codes, None]) if shares else counts
    stops = lengths.cumsum(axis=1)
    names = np.array(result.labels, dtype=object)[codes].repeat(len(_KINDS))
    kinds = np.tile(np.array(list(_KINDS), dtype=object), len(codes))
    none = np.full(len(codes), -1)
    data = {
        "name": names,
        "kind": kinds,
        "rank": np.arange(len(codes)).repeat(len(_KINDS)),
        "start": (stops - lengths).ravel(),
        "stop": stops.ravel(),
        "order": np.column_stack([codes, codes, none]).ravel(),
        "column": np.column_stack([codes, none, codes]).ravel(),
        "description": [
            f"{name}, {kind}: {count}" for name, kind, count in zip(names, kinds, counts.ravel(), strict=True)
        ],
    }
    note = f"The {len(codes)} of {len(table):,} labels with most mistakes." if len(codes) < len(table) else ""
    spec = _spec(shares=shares, clickable=clickable)
    return Chart("label-outcomes", data, spec, _ROW_HEIGHT * max(len(codes), 3), note=note)
