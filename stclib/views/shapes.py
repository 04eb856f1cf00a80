"""The charts that several subjects share: bars, a histogram, a heat map and a line with its interval."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from stclib.views.chart import (
    ACCENT,
    AGAINST,
    INK,
    LABEL_LIMIT,
    NEUTRAL,
    Chart,
    Spec,
    base,
    built_once,
    by_order,
    click,
    colours,
    names_axis,
    own_colour,
    percent_axis,
    zoomed_percent_axis,
)

ROW_HEIGHT = 24
DENSEST = 0.72  # a cell's opacity, at which both themes' text still reads on it
ZOOMED = alt.Scale(zero=False)


@built_once
def _bars(title: str, *, is_percent: bool, has_ticks: bool) -> alt.TopLevelMixin:
    # Vega's stacking breaks on a name such as "constructor", and nothing here is stacked.
    if is_percent:
        x = alt.X("value:Q", title=title, stack=None, axis=percent_axis(), scale=alt.Scale(domain=[0, 1]))
    else:
        x = alt.X("value:Q", title=title, stack=None, axis=alt.Axis(tickCount=5))
    rows = base().encode(y=names_axis("name"), x=x)
    bars = rows.mark_bar(cornerRadiusEnd=2).encode(color=own_colour(), tooltip="description:N")
    if has_ticks:
        return alt.layer(bars, rows.mark_tick(color=INK, thickness=2, aria=False).encode(x="tick:Q"))
    return alt.layer(bars, figures_beside(rows))


def figures_beside(rows: alt.Chart) -> alt.Chart:
    """Writes each row's `figure` to the right of its `end`."""
    return rows.mark_text(align="left", dx=4, color=INK, fontSize=11, aria=False).encode(x="end:Q", text="figure:N")


def bar_chart(
    name: str,
    title: str,
    names: Sequence[str],
    values: np.ndarray,
    *,
    colour: np.ndarray | str,
    figures: Sequence[str],
    ticks: np.ndarray | None = None,
    is_percent: bool = False,
    note: str = "",
) -> Chart:
    """A bar for each name, in order. Beside it stands its figure or, given `ticks`, a tick to compare it with."""
    columns = {
        "name": np.array(names, dtype=object),
        "value": values,
        "end": np.maximum(values, 0),
        "order": np.arange(len(names)),
        "colour": np.broadcast_to(colour, len(names)).tolist(),
        "figure": list(figures),
        "description": [f"{each}: {figure}" for each, figure in zip(names, figures, strict=True)],
    }
    if ticks is not None:
        columns["tick"] = ticks
    spec = _bars(title, is_percent=is_percent, has_ticks=ticks is not None)
    return Chart(name, columns, spec, ROW_HEIGHT * max(len(names), 2), note=note)


def class_bars(name: str, title: str, labels: Sequence[str], codes: np.ndarray, values: np.ndarray, form: str) -> Chart:
    names = [labels[code] for code in codes]
    figures = [format(value, form) for value in values]
    note = f"{len(codes)} of {len(labels):,} classes." if len(codes) < len(labels) else ""
    return bar_chart(name, title, names, values, colour=colours(codes), figures=figures, note=note)


@built_once
def _histogram(title: str, count_title: str, marked: bool) -> alt.TopLevelMixin:
    scale = alt.Scale()
    ticks = alt.Axis(tickMinStep=1)
    if marked:
        scale = alt.Scale(type="symlog")
        ticks = alt.Axis(values=[10**power for power in range(10)], labelExpr="format(datum.value, '~s')")
    x = alt.X("start:Q", title=title)
    y = alt.Y("count:Q", title=count_title, scale=scale, axis=ticks)
    bars = base().mark_rect(color=NEUTRAL).encode(x=x, x2="stop:Q", y=y, y2=alt.datum(0), tooltip="description:N")
    rule = alt.Chart().mark_rule(color=AGAINST, strokeWidth=2).encode(x="max(mark):Q")
    return alt.layer(bars, rule) if marked else alt.layer(bars)


def histogram(
    name: str, counts: np.ndarray, edges: np.ndarray, title: str, count_title: str, mark: float | None = None
) -> Chart:
    """With a mark, the counts go on a logarithmic axis, since the marked tail is tiny."""
    data = pd.DataFrame({"start": edges[:-1], "stop": edges[1:], "count": counts, "mark": mark})
    data["description"] = [f"{start:g} to {stop:g}: {count:,.0f}" for start, stop, count, _ in data.to_numpy()]
    return Chart(name, data[data["count"] > 0], _histogram(title, count_title, mark is not None), 200)


@built_once
def heat_map_spec(
    across: str, down: str, *, turned: bool = False, small: bool = False, clickable: bool = False, marked: bool = False
) -> alt.TopLevelMixin:
    """`turned` slants the columns' names, `small` suits many cells, and `marked` draws each cell's `ring`."""
    font: Spec = {"labelFontSize": 10} if small else {}
    x_axis = alt.Axis(
        labelAngle=(-90 if small else -40) if turned else 0,
        labelLimit=LABEL_LIMIT,
        labelOverlap=False,
        labelFlush=False,
        maxExtent=LABEL_LIMIT,
        **font,
    )
    y = names_axis("down", down)
    y["axis"] = alt.Axis(**y["axis"].to_dict(), **font)
    cells = base().encode(x=alt.X("across:N", title=across, sort=by_order("column"), axis=x_axis), y=y)
    boxes = cells.mark_rect(cursor="pointer" if clickable else "default", cornerRadius=2).encode(
        color=own_colour(), fillOpacity=alt.FillOpacity("shade:Q", scale=None), tooltip="description:N"
    )
    if clickable:
        pick = click("order", "column")
        outline = alt.when(pick, empty=False).then(alt.value(INK)).otherwise(alt.value(None))
        boxes = boxes.add_params(pick).encode(stroke=outline, opacity=alt.value(1))
    figures = cells.mark_text(color=INK, fontSize=8 if small else 12, aria=False).encode(text="figure:N")
    layers = [boxes, figures.transform_filter("datum.figure != ''")]
    if marked:
        ring = cells.mark_rect(filled=False, strokeWidth=2.5, cornerRadius=2, aria=False)
        layers.append(ring.encode(color=alt.Color("ring:N", scale=None)).transform_filter("datum.ring != ''"))
    return alt.layer(*layers).configure_scale(rectBandPaddingInner=0.06)


def dots(chart: alt.Chart) -> alt.Chart:
    """Larger and in another colour where `current` is set."""
    current = alt.when("datum.current")
    return chart.mark_circle(opacity=1).encode(
        color=current.then(alt.value(AGAINST)).otherwise(alt.value(ACCENT)),
        size=current.then(alt.value(150)).otherwise(alt.value(55)),
        tooltip="description:N",
    )


@built_once
def banded_spec(title: str) -> alt.TopLevelMixin:
    """`score` against `value`, in a band from `low` to `high`."""
    along = base().encode(x=alt.X("value:Q", title=title))
    y = alt.Y("low:Q", title="Score", scale=ZOOMED, axis=zoomed_percent_axis())
    band = along.mark_area(color=ACCENT, opacity=0.16, aria=False).encode(y=y, y2="high:Q")
    line = along.encode(y="score:Q")
    return alt.layer(band, line.mark_line(color=ACCENT, aria=False), dots(line))
