"""One term's weight in one document, step by step."""

import pandas as pd

from stclib.catalogue import ZONES
from stclib.settings import Settings, scheme_of
from stclib.text.spans import MarkedText

_SHOWN_POSITIONS = 30


def arithmetic(entry: pd.Series, text: MarkedText, settings: Settings) -> pd.DataFrame:
    """`entry` is a row of `WeightTables.of_documents`."""
    scheme, spans = scheme_of(settings), text.spans_of(entry["term"])
    positions = ", ".join(str(span + 1) for span in spans[:_SHOWN_POSITIONS]) + " …" * (len(spans) > _SHOWN_POSITIONS)
    zones = " and ".join(ZONES[zone] for zone in sorted({text.spans[span].zone for span in spans}))
    steps = [("tf", f"{entry['tf']}", "times in this document"), ("positions", positions, f"of L = {len(text.spans)}")]

    def add(step: str, column: str, how: str) -> None:
        steps.append((step, f"{entry[column]:.4f}", how))

    if "x" in entry:
        add("x", "x", "Σ over zones of (1 + zone weight) · count / length norm")
    add("local", "local", (scheme.count_part if scheme.positions else scheme.local_tree).text)
    for name, factor in scheme.factor_records(settings.entropy).items():
        add(name, name, factor.formula)
    if scheme.positions:
        add("Ws", "Ws", f"it occurs in: {zones}")
        add("U", "U", "how evenly its positions are spread")
        add("P", "position_factor", f"1 + Ws + a·U, with a = {settings.a:g}")
    add("product", "raw_weight", scheme.formula)
    add("weight", "weight", "after the document is scaled to length 1")
    return pd.DataFrame(steps, columns=["Step", "Value", "From"])
