"""Term weights as charts: in a class, in a document, and across the schemes."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from stclib.views.chart import Chart, colours
from stclib.views.shapes import DENSEST, bar_chart, heat_map_spec


def term_bars(terms: pd.DataFrame, code: int) -> Chart:
    weights = terms["weight"].to_numpy()
    figures = [f"{weight:.3f}" for weight in weights]
    title = "Mean weight in the class"
    return bar_chart("top-terms", title, terms["term"].tolist(), weights, colour=colours(code), figures=figures)


def document_bars(table: pd.DataFrame, code: int) -> Chart:
    """Bars for `weight`, ticks for `flat`: the weight with every position weight at 0."""
    weights = table["weight"].to_numpy()
    flat = table["flat"].to_numpy()
    figures = [
        f"{now:.3f}" if np.isnan(at_zero) else f"{now:.3f} ({at_zero:.3f} at 0)"  # a formula may divide by a slider
        for now, at_zero in zip(weights, flat, strict=True)
    ]
    terms = table["term"].tolist()
    return bar_chart("document-weights", "Weight", terms, weights, colour=colours(code), figures=figures, ticks=flat)


def term_map(table: pd.DataFrame, labels: Sequence[str], limit: int) -> Chart:
    """Classes × schemes; past `limit` classes, those in which the term weighs most."""
    table = table.assign(size=table["weight"].abs())  # a formula's weights may be negative
    table = table[table["code"].isin(table.groupby("code")["size"].sum().nlargest(limit).index)]
    data = pd.DataFrame(
        {
            "across": table["scheme"],
            "down": [labels[code] for code in table["code"]],
            "column": pd.factorize(table["scheme"])[0],
            "order": table["code"],
            "colour": colours(table["code"]),
            "shade": 0.06 + (DENSEST - 0.06) * table["size"] / (table["size"].max() or 1),
            "figure": table["weight"].map("{:.4f}".format),
        }
    )
    data["description"] = data["down"] + ", " + data["across"] + ": " + data["figure"]
    shown = data["down"].nunique()
    note = f"The {shown} of {len(labels):,} classes in which the term weighs most." if shown < len(labels) else ""
    return Chart("term-across-schemes", data, heat_map_spec("Scheme", "Class"), 34 * shown, note=note)
