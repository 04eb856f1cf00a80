"""What moving a slider does: to the cross-validated score, to one document's class scores, and to its class."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from stclib.catalogue import WEIGHTS
from stclib.data.corpus import Corpus
from stclib.evaluation.mistakes import label_names
from stclib.explain.flips import SLIDERS, Flips, ScoreCurves
from stclib.studies.tune import Tuned
from stclib.views.chart import ACCENT, AGAINST, INK, NEUTRAL, Chart, base, built_once, colours
from stclib.views.shapes import DENSEST, banded_spec, heat_map_spec
from stclib.views.summaries import settings_line
from stclib.wording import counted, percent, span

SHOWN_CLASSES = 8


def landscape_map(table: pd.DataFrame, across: str, down: str) -> Chart:
    """`column` and `order` are the cell's two weights, the second negated so that it rises upwards."""
    scores = table["score"]
    # At least two points of range, so that noise does not look like relief.
    shade = 1 - (scores.max() - scores) / max(scores.max() - scores.min(), 0.02)
    marks = np.where(table["best"], " ★", "") + np.where(table["current"], " ●", "")
    data = pd.DataFrame(
        {
            "across": table[across].map("{:g}".format),
            "down": table[down].map("{:g}".format),
            "column": table[across],
            "order": 0 - table[down],
            "colour": ACCENT,
            "shade": 0.05 + (DENSEST - 0.05) * shade,
            "figure": (100 * scores).map("{:.1f}".format) + marks,
            "ring": np.where(table["current"], INK, np.where(table["best"], AGAINST, "")),
        }
    )
    data["description"] = (
        f"{WEIGHTS[across]} " + data["across"] + f", {WEIGHTS[down]} " + data["down"] + ": " + scores.map(percent)
    )
    spec = heat_map_spec(WEIGHTS[across], WEIGHTS[down], clickable=True, marked=True)
    return Chart("tuning-heat-map", data, spec, 38 * data["down"].nunique())


def weight_curve(table: pd.DataFrame, name: str) -> Chart:
    data = table[["score", "low", "high", "current"]].assign(value=table[name])
    data["description"] = f"{WEIGHTS[name]} " + data["value"].map("{:g}: ".format) + data["score"].map(percent)
    return Chart(f"curve-{name}", data, banded_spec(WEIGHTS[name]), 150)


def tuning_table(tuned: Tuned) -> pd.DataFrame:
    results = {"chosen": tuned.test, "defaults": tuned.default_test}
    if tuned.start_test.settings != tuned.default_test.settings:
        results["where the search began"] = tuned.start_test
    rows = [
        (name, percent(result.score), span(*result.interval), settings_line(result.settings))
        for name, result in results.items()
    ]
    return pd.DataFrame(rows, columns=["Settings", f"Test {tuned.test.score_name}", "95% interval", "Values"])


@built_once
def _lines(across: str, up: str) -> alt.TopLevelMixin:
    x = alt.X("value:Q", title=across, scale=alt.Scale(nice=False), axis=alt.Axis(tickCount=5, grid=False))
    y = alt.Y("score:Q", title=up, scale=alt.Scale(zero=False, padding=14), axis=alt.Axis(tickCount=5))
    stops, crossings, now = (base().transform_filter(f"datum.kind == '{kind}'") for kind in ("stop", "cross", "now"))
    legend = alt.Legend(orient="top", columns=3, symbolType="stroke", symbolStrokeWidth=3, labelLimit=130)
    tints = alt.Scale(range={"field": "colour"})
    lines = stops.mark_line(aria=False).encode(
        x=x,
        y=y,
        color=alt.Color("name:N", title=None, scale=tints, legend=legend, sort=None),
        strokeWidth=alt.StrokeWidth("width:Q", scale=None),
    )
    return alt.layer(
        now.mark_rule(color=NEUTRAL, strokeDash=[4, 4], strokeWidth=1.5).encode(x=x),
        now.mark_text(color=INK, align="left", dx=4, dy=6, aria=False).encode(x=x, y=alt.value(0), text="name:N"),
        lines,
        stops.mark_circle(size=90, opacity=0, aria=False).encode(x=x, y=y, tooltip="description:N"),
        crossings.mark_point(color=INK, size=170, strokeWidth=2, opacity=1).encode(x=x, y=y, tooltip="description:N"),
    )


def score_chart(curves: ScoreCurves, labels: Sequence[str], present: float, score: str, height: int = 190) -> Chart:
    """Of many classes, those that come nearest to winning. The lines of those that win somewhere are thick."""
    scores = curves.scores
    slider = SLIDERS[curves.slider]
    nearness = scores.sub(scores.max(axis=1), axis=0).max()
    shown = nearness.nlargest(max(SHOWN_CLASSES, int((nearness == 0).sum()))).sort_index().index
    stops = scores[shown].rename_axis("value").reset_index().melt("value", var_name="code", value_name="score")
    codes = stops.pop("code").to_numpy(int)
    stops = stops.assign(kind="stop", name=[labels[code] for code in codes], colour=colours(codes))
    stops["width"] = np.where(nearness[codes] == 0, 3, 1.2)
    stops["description"] = [f"{row.name} at {slider} {row.value:g}: {row.score:.3f}" for row in stops.itertuples()]
    marks = [{"kind": "now", "value": present, "name": "now", "description": f"{slider} is now {present:g}"}]
    marks += [
        {
            "kind": "cross",
            "value": each.value,
            "score": each.score,
            "description": f"{labels[each.after]} overtakes {labels[each.before]} at {slider} {each.value:.2f}",
        }
        for each in curves.crossings
    ]
    data = pd.concat([stops, pd.DataFrame(marks)], ignore_index=True)
    note = f"The {len(shown)} nearest of {scores.shape[1]:,} classes." if len(shown) < scores.shape[1] else ""
    return Chart(f"scores-over-{curves.slider}", data, _lines(slider, score), height, note=note)


def crossing_line(curves: ScoreCurves, labels: Sequence[str]) -> str:
    slider = SLIDERS[curves.slider]
    first = labels[curves.scores.iloc[0].idxmax()]
    if not curves.crossings:
        return f"{slider} never flips it: {first} wins from {curves.scores.index[0]:g} to {curves.scores.index[-1]:g}."
    changes = ", then ".join(f"{labels[each.after]} from {each.value:.2f}" for each in curves.crossings)
    return f"{slider} flips it: {first} wins at first, then {changes}."


def flips_line(flips: Flips, slider: str, present: float) -> str:
    moving = f"Moving {SLIDERS[slider]} up or down from {present:g}"
    count = len(flips.table)
    if not count:
        return f"{moving} flips none of {counted(flips.examined, 'document')}."
    return (
        f"{moving} flips {count:,} of {counted(flips.examined, 'document')}: {flips.mended:,} to the right class, "
        f"{flips.spoilt:,} away from it, and {count - flips.mended - flips.spoilt:,} from one wrong class to another."
    )


def flips_table(flips: Flips, corpus: Corpus) -> pd.DataFrame:
    table = flips.table
    texts = corpus.texts.iloc[table.index]
    columns = {
        "Row": corpus.rows[table.index],
        "Text": (texts["title"] + " " + texts["abstract"] + " " + texts["body"]).str.strip().to_numpy(),
        "Label": label_names(corpus, table["true"]),
        "Class now": label_names(corpus, table["now"]),
        "At": table["value"].map("{:g}".format),
        "Becomes": label_names(corpus, table["then"]),
    }
    return pd.DataFrame(columns, table.index)
