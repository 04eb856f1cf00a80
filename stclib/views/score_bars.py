"""An explanation's two charts: the classes in order, and what each word adds to the lead."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from stclib.views.bars import ROW_HEIGHT
from stclib.views.chart import INK, PALETTE, Chart, base, built_once, colours, names_axis, own_colour

_BLOCK_COLOURS = {"words": "#6f7785", "subwords": "#b9c0cc", "meaning": PALETTE[7]}


@built_once
def _spans(title: str, form: str, blocks: tuple[str, ...] = ()) -> alt.TopLevelMixin:
    x = alt.X("start:Q", title=title, scale=alt.Scale(zero=False, nice=False), axis=alt.Axis(tickCount=5, format=form))
    rows, legend = base().encode(y=names_axis("name")), alt.Legend(title=None, orient="top")
    scale = alt.Scale(domain=blocks, range=[_BLOCK_COLOURS[name] for name in blocks])
    colour = alt.Color("block:N", scale=scale, legend=legend) if blocks else own_colour()
    bars = rows.mark_bar().encode(x=x, x2="stop:Q", color=colour, tooltip="description:N")
    figures = rows.mark_text(align="left", dx=4, color=INK, fontSize=11, aria=False).encode(x="end:Q", text="figure:N")
    return alt.layer(bars, figures)


def ranked_classes(values: pd.Series, labels: Sequence[str], title: str, *, shares: bool = False) -> Chart:
    """Highest first. Below 0 the bars start left of the lowest, so that the winner's is always the longest."""
    lowest = values.min()
    figures = [f"{value:.1%}" if shares else f"{round(value, 3) + 0:.3f}" for value in values]
    data = pd.DataFrame(
        {
            "name": values.index,
            "start": 0 if lowest >= 0 else lowest - (0.1 * (values.max() - lowest) or 0.1),
            "stop": values.to_numpy(),
            "end": values.to_numpy(),
            "order": np.arange(len(values)),
            "colour": colours(pd.Index(labels).get_indexer(values.index)),
            "figure": figures,
            "description": [f"{name}: {figure}" for name, figure in zip(values.index, figures, strict=True)],
        }
    )
    return Chart("ranked-classes", data, _spans(title, ".0%" if shares else "~g"), ROW_HEIGHT * len(values))


def block_bars(leads: pd.DataFrame) -> Chart:
    """Terms × blocks. A word's parts for the lead run right from 0, and those against it left."""
    leads = leads.loc[leads.sum(axis=1).sort_values(ascending=False).index]
    values, terms, blocks = leads.to_numpy(), leads.index, leads.columns
    gains, losses = np.maximum(values, 0).cumsum(axis=1), np.minimum(values, 0).cumsum(axis=1)
    stops = np.where(values >= 0, gains, losses)
    rows, columns = np.divmod(np.arange(values.size), len(blocks))
    data = pd.DataFrame(
        {
            "name": terms[rows],
            "block": blocks[columns],
            "start": (stops - values).ravel(),
            "stop": stops.ravel(),
            "end": gains[rows, -1],
            "order": rows,
            "figure": np.where(columns == 0, [f"{total:+.3f}" for total in values.sum(axis=1)[rows]], ""),
            "description": [f"{term}, {block}: {value:+.3f}" for (term, block), value in leads.stack().items()],
        }
    )
    return Chart(
        "explanation", data, _spans("What the word adds to the lead", "~g", tuple(blocks)), ROW_HEIGHT * len(leads) + 24
    )
