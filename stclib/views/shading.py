"""A document as escaped HTML, with its zones marked and its words shaded."""

from collections.abc import Mapping
from html import escape
from itertools import pairwise

from stclib.catalogue import ZONES
from stclib.text.spans import MarkedText

SHOWN_CHARACTERS = 5_000  # of each zone
_STRONGEST = 170  # of 255: the text stays readable on it in both themes


def shaded_document(
    text: MarkedText, values: Mapping[str, float], colour: str, against: str = "", chosen: str = ""
) -> str:
    """Positive values take `colour` and negative ones `against`; the `chosen` term is outlined."""
    shown = [values.get(span.term, 0.0) for span in text.spans]
    for number, (first, second) in enumerate(pairwise(text.spans)):
        if first.zone == second.zone:  # a word pair's value is shared by its words
            half = values.get(f"{first.term} {second.term}", 0.0) / 2
            shown[number] += half
            shown[number + 1] += half
    strongest = max(map(abs, shown), default=0) or 1
    outlined = {start + word for start in text.spans_of(chosen) for word in range(chosen.count(" ") + 1)}
    parts: list[list[str]] = [[] for _ in ZONES]
    cursors = [0] * len(ZONES)
    for number, (span, value) in enumerate(zip(text.spans, shown, strict=True)):
        source, cursor = text.zones[span.zone], cursors[span.zone]
        if cursor < span.stop <= SHOWN_CHARACTERS:
            start = max(span.start, cursor)  # character pairs overlap
            shade = f"{colour if value >= 0 else against}{round(_STRONGEST * abs(value) / strongest):02x}"
            kind = " ".join(["word", *["against"] * (value < 0), *["chosen"] * (number in outlined)])
            parts[span.zone].append(
                f'{escape(source[cursor:start])}<span class="{kind}" style="background:{shade}" '
                f'title="{escape(span.term)}: {value:.4f}">{escape(source[start : span.stop])}</span>'
            )
            cursors[span.zone] = span.stop
    rows = [
        f'<div class="zone"><div class="zone-name">{name}</div><div class="zone-text" dir="auto">{"".join(marked)}'
        f"{escape(source[cursor:SHOWN_CHARACTERS])}"
        f"{' … (cut short here only)' * (len(source) > SHOWN_CHARACTERS)}</div></div>"
        for name, source, marked, cursor in zip(ZONES, text.zones, parts, cursors, strict=True)
        if source
    ]
    return f'<div class="document">{"".join(rows)}</div>'
