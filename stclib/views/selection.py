"""Term selection and clustering: the score against the vocabulary's size, the transition point, the clusters."""

from collections.abc import Mapping

import altair as alt
import pandas as pd

from stclib.catalogue import SELECTORS
from stclib.studies.clustering import Clustering
from stclib.studies.vocabulary_size import SizeCurves
from stclib.views.chart import ACCENT, AGAINST, INK, NEUTRAL, PALETTE, Chart, base, built_once, zoomed_percent_axis
from stclib.views.shapes import ZOOMED, dots
from stclib.wording import capitalised, counted, percent, span

_SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down")
_ROUND_SIZES = [step * 10**power for power in range(8) for step in (1, 2, 5)]


@built_once
def _by_size(title: str, selectors: tuple[str, ...]) -> alt.TopLevelMixin:
    places = [list(SELECTORS).index(name) for name in selectors]
    colour = alt.Scale(domain=list(selectors), range=[PALETTE[place % len(PALETTE)] for place in places])
    shape = alt.Scale(domain=list(selectors), range=[_SHAPES[place % len(_SHAPES)] for place in places])
    lines = (
        base()
        .transform_filter("datum.reference == ''")
        .encode(
            x=alt.X(
                "terms:Q",
                title="Terms kept (log scale)",
                scale=alt.Scale(type="log", nice=False, padding=12),
                axis=alt.Axis(grid=False, labelOverlap=True, values=_ROUND_SIZES),
            ),
            y=alt.Y("f:Q", title=title, scale=ZOOMED, axis=zoomed_percent_axis()),
            color=alt.Color("selector:N", title=None, scale=colour, legend=alt.Legend(orient="top", columns=3)),
        )
    )
    points = lines.mark_point(filled=True, size=70, opacity=1).encode(
        shape=alt.Shape("selector:N", title=None, scale=shape), tooltip="description:N"
    )
    # Faint by a field, since the legend would take on the mark's own opacity.
    bands = lines.transform_calculate(shade="0.09").mark_area(opacity=1, aria=False)
    bands = bands.encode(y=alt.Y("low:Q", title=title), y2="high:Q", fillOpacity=alt.FillOpacity("shade:Q", scale=None))
    ring = lines.transform_filter("datum.smallest").mark_point(size=420, aria=False).encode(color=alt.value(INK))
    references = base().transform_filter("datum.reference != ''").encode(y="f:Q")
    names = references.mark_text(align="left", dx=4, dy=-8, color=INK, aria=False).encode(
        x=alt.value(0), text="description:N"
    )
    return alt.layer(
        bands,
        references.mark_rule(color=NEUTRAL, strokeDash=[5, 4], strokeWidth=1.5),
        names,
        lines.mark_line(aria=False),
        points,
        ring,
    )


def size_lines(points: pd.DataFrame, references: Mapping[str, float], title: str) -> Chart:
    """`points` has selector, terms and f; `low` and `high` add bands, and `smallest` a ring. References are dashed."""
    data = points.assign(reference="", smallest=points.get("smallest", False))
    data = data.assign(low=points.get("low", points["f"]), high=points.get("high", points["f"]))
    data["description"] = data["selector"] + data["terms"].map(", {:,} terms: ".format) + data["f"].map(percent)
    levels = pd.DataFrame(
        {"reference": name, "f": f, "description": f"{name}: {percent(f)}", "smallest": False, "selector": ""}
        for name, f in references.items()
    )
    spec = _by_size(title, tuple(data["selector"].unique()))
    return Chart("vocabulary-size", pd.concat([data, levels], ignore_index=True), spec, 260)


def size_chart(curves: SizeCurves) -> Chart:
    smallest = curves.smallest
    points = curves.points.assign(smallest=smallest is not None and curves.points.index == smallest.name)
    levels = {f"all {curves.vocabulary:,} terms": curves.all_terms}
    if curves.one_cluster is None:
        return size_lines(points, levels, capitalised(curves.score_name))
    return size_lines(points, levels | {"one cluster": curves.one_cluster}, "Clustering F")


@built_once
def _by_rank() -> alt.TopLevelMixin:
    line = base().encode(
        x=alt.X("rank:Q", title="Rank", axis=alt.Axis(tickMinStep=1)),
        y=alt.Y("tf:Q", title="Frequency", axis=alt.Axis(tickMinStep=1)),
    )
    level = alt.Chart().transform_filter("datum.rank == 1").encode(y="point:Q")
    name = level.mark_text(align="right", dy=-8, color=INK).encode(x=alt.value("width"), text="note:N")
    rule = level.mark_rule(color=AGAINST, strokeDash=[5, 4], strokeWidth=2)
    return alt.layer(rule, name, line.mark_line(color=ACCENT, aria=False), dots(line))


def frequency_chart(table: pd.DataFrame, point: float) -> Chart:
    data = table.assign(point=point, note=f"transition point {point:.3g}", current=table["tf"] == point)
    data["description"] = data["term"] + data["tf"].map(": tf {}".format) + data["idtp"].map(", idtp {:.2f}".format)
    return Chart("frequency-by-rank", data, _by_rank(), 280)


def size_advice(curves: SizeCurves) -> str:
    """It speaks of the point that the chart rings."""
    whole = f"{percent(curves.all_terms)} with all {curves.vocabulary:,}"
    smallest = curves.smallest
    if smallest is None and not curves.beats_one_cluster.any():
        return "No vocabulary here clusters clearly better than one cluster that holds everything."
    if smallest is None:
        return f"Keep every term: no curve here stays within one point of the {whole}."
    found = f"{smallest['terms']:,} terms by {smallest['selector']} score {percent(smallest['f'])}, against {whole}."
    if curves.peak is None:
        return f"Smallest that stays within one point of all terms: {found}"
    return f"Fewer terms do better here, though the best of many is partly luck. Smallest within a point of it: {found}"


def size_table(curves: SizeCurves) -> pd.DataFrame:
    """A row for each size and a column for each selector: the score, with its 95% interval."""
    points = curves.points
    cells = [f"{percent(row.f)} ({span(row.low, row.high)})" for row in points.itertuples()]
    table = points.assign(cell=cells).pivot(index="terms", columns="selector", values="cell")
    return table[points["selector"].unique()].rename_axis(index="Terms", columns=None).reset_index()


def clusters_table(found: Clustering) -> pd.DataFrame:
    table = found.clusters
    return pd.DataFrame(
        {"Cluster": table["cluster"], "Size": table["size"], "Top terms": table["terms"].map(", ".join)}
    )


def clustering_line(found: Clustering) -> str:
    line = f"{counted(len(found.assignments), 'document')} in {counted(len(found.clusters), 'cluster')}."
    if not found.scores:
        return line
    f, baseline, nmi = found.scores["f"], found.scores["baseline_f"], found.scores["nmi"]
    return f"{line} Clustering F {f:.1%} (one cluster would give {baseline:.1%}), NMI {nmi:.3f}."
