"""Charts and tables of probabilities and routing."""

from typing import NamedTuple

import altair as alt
import numpy as np
import pandas as pd

from stclib.evaluation.experiment import Experiment
from stclib.evaluation.routed import HoldoutGuesses, Routed
from stclib.model.confidence.routing import Ranked, Tally, target_text
from stclib.settings import Settings
from stclib.threads import Progress
from stclib.views.chart import ACCENT, AGAINST, INK, NEUTRAL, Chart, base, built_once, click, percent_axis
from stclib.wording import counted, percent, span

USUAL_TARGET = 0.95
PROMISED, DELIVERED = "Promised (training)", "Delivered (test)"
_WHOLE = alt.Scale(domain=[0, 1])
_ROOM_BELOW = 0.04


@built_once
def _against_share(series: tuple[str, ...], clickable: bool) -> alt.TopLevelMixin:
    scale = alt.Scale(domain=list(series), range=[ACCENT, AGAINST][: len(series)])
    legend = alt.Legend(orient="top") if len(series) > 1 else None
    along = base().encode(
        x=alt.X("share:Q", title="Share of texts labelled automatically", scale=_WHOLE, axis=percent_axis()),
        color=alt.Color("series:N", title=None, scale=scale, legend=legend),
    )
    y = alt.Y("accuracy:Q", title="Accuracy on those", scale=alt.Scale(zero=False, nice=False), axis=percent_axis())
    line = along.encode(y=y)
    band = along.transform_filter("isValid(datum.low)").mark_area(opacity=0.16, aria=False)
    size = alt.when("datum.current").then(alt.value(220)).otherwise(alt.value(45 if clickable else 14))
    dots = line.mark_circle(opacity=1).encode(size=size, tooltip="description:N")
    target = alt.Chart().transform_filter("isValid(datum.target)").encode(y="target:Q")
    return alt.layer(
        band.encode(y=alt.Y("low:Q", stack=None), y2="high:Q", color=alt.value(ACCENT)),
        target.mark_rule(color=NEUTRAL, strokeDash=[5, 4], strokeWidth=1.5, aria=False),
        target.mark_text(align="right", dy=-8, color=INK).encode(x=alt.value("width"), text="note:N"),
        line.mark_line(aria=False),
        dots.add_params(click("threshold")) if clickable else dots,
    )


def _points(ranked: Ranked, thresholds: np.ndarray, current: float, series: str) -> pd.DataFrame:
    points = ranked.curve(np.union1d(thresholds, [current]))
    points["description"] = [
        f"{series}: {percent(row.accuracy)} right on {percent(row.share)} of texts, from {row.threshold:.3g}"
        for row in points.itertuples()
    ]
    return points.assign(series=series, current=points["threshold"] == current)


def _curve_chart(name: str, parts: list[pd.DataFrame], target: float | None, *, clickable: bool = False) -> Chart:
    data = pd.concat(parts, ignore_index=True)
    # The interval of the few surest texts would otherwise set the scale.
    data["low"] = data["low"].clip(lower=max(0, min(data["accuracy"].min(), target or 1) - _ROOM_BELOW))
    data["target"] = np.where(data.index == 0, target or np.nan, np.nan)  # on one row, so that it is drawn once
    data["note"] = "target"
    return Chart(name, data, _against_share((PROMISED, DELIVERED)[: len(parts)], clickable), 250)


def routing_chart(promised: Ranked, target: float, delivered: Ranked | None = None) -> Chart:
    """The band is the promise's 95% interval, and the large dots are at the threshold."""
    threshold = promised.promise(target).threshold
    parts = [_points(promised, promised.curve()["threshold"].to_numpy(), threshold, PROMISED)]
    if delivered:
        points = _points(delivered, delivered.curve()["threshold"].to_numpy(), threshold, DELIVERED)
        parts.append(points.assign(low=np.nan))
    return _curve_chart("accuracy-against-share", parts, target)


def confidence_chart(ranked: Ranked, threshold: float) -> Chart:
    # Rounded down to thresholds that can be typed.
    typeable = np.floor(1000 * ranked.curve()["threshold"].to_numpy()[::2]) / 1000
    points = _points(ranked, np.append(typeable, 0), threshold, PROMISED)
    return _curve_chart("accuracy-against-coverage", [points], None, clickable=True)


@built_once
def _reliability() -> alt.TopLevelMixin:
    bins = base().encode(x=alt.X("probability:Q", title="Probability given", scale=_WHOLE, axis=percent_axis()))
    right = bins.encode(y=alt.Y("accuracy:Q", title="Share that was right", scale=_WHOLE, axis=percent_axis()))
    size = alt.Size("documents:Q", legend=None, scale=alt.Scale(range=[25, 320]))
    diagonal = alt.Chart().transform_aggregate(bins="count()").mark_rule(color=NEUTRAL, strokeDash=[5, 4], aria=False)
    return alt.layer(
        diagonal.encode(x=alt.datum(0), y=alt.datum(0), x2=alt.datum(1), y2=alt.datum(1)),
        bins.mark_rule(color=ACCENT, opacity=0.5, strokeWidth=2, aria=False).encode(y="low:Q", y2="high:Q"),
        right.mark_circle(color=ACCENT, opacity=1).encode(size=size, tooltip="description:N"),
    )


def reliability_chart(tested: HoldoutGuesses) -> Chart:
    data = tested.reliability.copy()
    data["description"] = [
        f"{counted(row.documents, 'document')} at about {row.probability:.0%}: {row.accuracy:.0%} right"
        for row in data.itertuples()
    ]
    return Chart("reliability", data, _reliability(), 300)


def reliability_text(tested: HoldoutGuesses) -> str:
    if tested.reliability.empty:
        return "No test document holds a known term, so none has a probability."
    documents = counted(int(tested.reliability["documents"].sum()), "test document")
    return (
        f"On {documents}, the winner's probability is {100 * tested.calibration_error:.1f} points from its accuracy "
        "on average (the expected calibration error; with few documents, much of it is chance). Dots on the diagonal "
        "are as sure as they should be, and those below it too sure. Lines are 95% intervals."
    )


def promise_table(routed: Routed) -> pd.DataFrame:
    def row(name: str, tally: Tally) -> tuple[str, int, str, str, str]:
        interval = span(*tally.interval) if tally.accepted else "–"
        return name, tally.documents, percent(tally.share), _share(tally.accuracy), interval

    rows = [row(PROMISED, routed.promise), row(DELIVERED, routed.delivered)]
    return pd.DataFrame(rows, columns=["Figures", "Documents", "Labelled", "Right", "95% interval"])


def class_table(routed: Routed) -> pd.DataFrame:
    """The least accurate first. The target holds overall, and need not for each class."""
    classes = routed.per_class.sort_values("accuracy", kind="stable").reset_index()
    shown = classes.assign(share=classes["share"].map(_share), accuracy=classes["accuracy"].map(_share))
    return shown.set_axis(["Class", "Test documents", "Labelled", "Times given", "Right when given"], axis=1)


def _share(value: float) -> str:
    return "–" if np.isnan(value) else percent(value)


class RoutingReport(NamedTuple):
    heading: str
    sentences: list[str]
    totals: pd.DataFrame
    per_class: pd.DataFrame
    curve: Chart
    reliability: Chart
    reliability_text: str


def routing_report(experiment: Experiment, settings: Settings, progress: Progress | None = None) -> RoutingReport:
    """At the settings' target or, without one, at the usual."""
    target = settings.target_accuracy or USUAL_TARGET
    routed = experiment.routing(settings.replace(target_accuracy=target), progress=progress)
    return RoutingReport(
        heading=f"Routing at {target_text(target)} accuracy",
        sentences=[routed.promise.summary, routed.delivery, threshold_source(experiment)],
        totals=promise_table(routed),
        per_class=class_table(routed),
        curve=routing_chart(routed.model.ranked, target, routed.ranked),
        reliability=reliability_chart(routed.tested),
        reliability_text=reliability_text(routed.tested),
    )


def threshold_source(experiment: Experiment) -> str:
    said = (
        f"The threshold comes from cross-validation on the {len(experiment.holdout.train):,} training documents alone"
    )
    said += "; that takes one training and one test part, under k-fold too." if experiment.folds else "."
    if experiment.plan.trains_on_all:
        said += (
            f" The model for new texts is fitted on {experiment.training_summary}, and finds its own threshold "
            "in the same way, so its share may differ."
        )
    return said
