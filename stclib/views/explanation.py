"""Why a text got its class: the classes in order, what each word adds, and the text with its words shaded."""

from collections.abc import Container, Mapping, Sequence
from html import escape
from itertools import pairwise

import altair as alt
import numpy as np
import pandas as pd

from stclib.catalogue import ZONES
from stclib.features.text.zones import MarkedText
from stclib.views.chart import AGAINST, NEUTRAL, PALETTE, Chart, base, built_once, colours, names_axis, own_colour
from stclib.views.shapes import ROW_HEIGHT, bar_chart, figures_beside
from stclib.wording import percent

_LEAD = "What the word adds to the lead"
_BLOCK_COLOURS = {"words": "#6f7785", "subwords": "#b9c0cc", "meaning": PALETTE[7]}

SHOWN_CHARACTERS = 5_000  # of each zone
_STRONGEST = 170  # of 255: the text stays readable on it in both themes
_UNSEEN_LOOK = "font-style:italic;border:1px dashed #8c93a0"


def lead_colours(winner: int) -> tuple[str, str]:
    """The winner's own colour against grey: two classes' colours, once paled, can look alike."""
    colour = colours(winner).item()
    return colour, AGAINST if colour == PALETTE[-1] else NEUTRAL


def lead_bars(lead: pd.Series, for_colour: str, against_colour: str) -> Chart:
    lead = lead.sort_values(ascending=False)
    colour = np.where(lead > 0, for_colour, against_colour)
    figures = [f"{value:+.3f}" for value in lead]
    return bar_chart("explanation", _LEAD, lead.index.tolist(), lead.to_numpy(), colour=colour, figures=figures)


@built_once
def _spans(title: str, form: str, blocks: tuple[str, ...] = ()) -> alt.TopLevelMixin:
    """Bars from `start` to `stop`, coloured by their block if `blocks` are named."""
    colour = own_colour()
    if blocks:
        scale = alt.Scale(domain=blocks, range=[_BLOCK_COLOURS[name] for name in blocks])
        colour = alt.Color("block:N", scale=scale, legend=alt.Legend(title=None, orient="top"))
    x = alt.X("start:Q", title=title, scale=alt.Scale(zero=False, nice=False), axis=alt.Axis(tickCount=5, format=form))
    rows = base().encode(y=names_axis("name"))
    bars = rows.mark_bar().encode(x=x, x2="stop:Q", color=colour, tooltip="description:N")
    return alt.layer(bars, figures_beside(rows))


def ranked_classes(values: pd.Series, labels: Sequence[str], title: str, *, shares: bool = False) -> Chart:
    """Highest first. Below 0 the bars start left of the lowest, so that the winner's is always the longest."""
    lowest = values.min()
    figures = [percent(value) if shares else f"{value:z.3f}" for value in values]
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
    values = leads.to_numpy()
    gains = np.maximum(values, 0).cumsum(axis=1)
    losses = np.minimum(values, 0).cumsum(axis=1)
    stops = np.where(values >= 0, gains, losses)
    rows, columns = np.divmod(np.arange(values.size), len(leads.columns))
    data = pd.DataFrame(
        {
            "name": leads.index[rows],
            "block": leads.columns[columns],
            "start": (stops - values).ravel(),
            "stop": stops.ravel(),
            "end": gains[rows, -1],
            "order": rows,
            "figure": np.where(columns == 0, [f"{total:+.3f}" for total in values.sum(axis=1)[rows]], ""),
            "description": [f"{term}, {block}: {value:+.3f}" for (term, block), value in leads.stack().items()],
        }
    )
    return Chart("explanation", data, _spans(_LEAD, "~g", tuple(leads.columns)), ROW_HEIGHT * len(leads) + 24)


def shaded_document(
    text: MarkedText,
    values: Mapping[str, float],
    colour: str,
    against: str = "",
    chosen: str = "",
    *,
    unseen: Container[str] = (),
    parts: pd.DataFrame | None = None,
    characters: int = SHOWN_CHARACTERS,
) -> str:
    """Positive values take `colour` and negative ones `against`; the `chosen` term is outlined.

    `parts`, terms × blocks, are listed in each word's tooltip. Each zone is cut short after `characters`.
    """
    parts_by_term = {} if parts is None else parts.to_dict("index")
    shown = _span_values(text, values)
    strongest = max(map(abs, shown), default=0) or 1
    outlined = {start + word for start in text.spans_of(chosen) for word in range(chosen.count(" ") + 1)}

    def shaded_word(number: int, letters: str) -> str:
        term = text.spans[number].term
        value = shown[number]
        kind = "word against" if value < 0 else "word"
        if number in outlined:
            kind += " chosen"
        look = f"background:{against if value < 0 else colour}{round(_STRONGEST * abs(value) / strongest):02x}"
        if term in unseen:
            look += f";{_UNSEEN_LOOK}"
        detail = "".join(f"; {name} {part:.4f}" for name, part in parts_by_term.get(term, {}).items())
        return (
            f'<span class="{kind}" style="{look}" data-term="{escape(term)}" '
            f'title="{escape(term)}: {value:.4f}{detail}">{escape(letters)}</span>'
        )

    rows = []
    for zone, source in enumerate(text.zones):
        if not source:
            continue
        pieces = []
        cursor = 0
        for number, span in enumerate(text.spans):
            if span.zone == zone and cursor < span.stop <= characters:
                start = max(span.start, cursor)  # character pairs overlap
                pieces += [escape(source[cursor:start]), shaded_word(number, source[start : span.stop])]
                cursor = span.stop
        pieces.append(escape(source[cursor:characters]))
        if len(source) > characters:
            pieces.append(" … (cut short here only)")
        rows.append(
            f'<div class="zone"><div class="zone-name">{ZONES[zone]}</div>'
            f'<div class="zone-text" dir="auto">{"".join(pieces)}</div></div>'
        )
    return f'<div class="document">{"".join(rows)}</div>'


def _span_values(text: MarkedText, values: Mapping[str, float]) -> list[float]:
    """A word pair's value is shared by its words."""
    shown = [values.get(span.term, 0.0) for span in text.spans]
    for number, (first, second) in enumerate(pairwise(text.spans)):
        if first.zone == second.zone:
            half = values.get(f"{first.term} {second.term}", 0.0) / 2
            shown[number] += half
            shown[number + 1] += half
    return shown


def legend(colours: Mapping[str, str] | None = None, unseen: bool = False, *, counted: bool = False) -> str:
    """`colours` names the class that a word speaks for, then the rival. `counted`: unseen words have a weight."""
    keys = [
        f'<span class="word {kind}" style="background:{colour}80">&nbsp;word&nbsp;</span> speaks for {escape(name)}'
        for (name, colour), kind in zip((colours or {}).items(), ("", "against"), strict=False)
    ]
    if unseen:
        effect = "but still counts" if counted else "so it has no weight of its own"
        keys.append(f'<span class="word" style="{_UNSEEN_LOOK}">&nbsp;word&nbsp;</span> unseen in training, {effect}')
    return f'<p class="literal quiet" style="margin-top:0.4rem">{" &emsp; ".join(keys)}</p>'
