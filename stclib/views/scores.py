"""How well a model did on the test documents: by class, as a confusion matrix, and as a map."""

from copy import deepcopy
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from stclib.data.corpus import Corpus
from stclib.evaluation.description import document_names
from stclib.evaluation.mistakes import confused_classes, label_names, most_confused
from stclib.evaluation.result import Result
from stclib.features.weighting.statistics import inverse
from stclib.views.chart import ACCENT, AGAINST, INK, NEUTRAL, Chart, base, built_once, click, colours
from stclib.views.label_outcomes import outcome_bars
from stclib.views.shapes import DENSEST, bar_chart, heat_map_spec
from stclib.wording import percent, span

_LETTERS_ACROSS = 48  # column names longer than this in all are turned
_NAMED_CLASSES = 20


def weakest_classes(result: Result, limit: int) -> np.ndarray:
    """Every tested class or, past `limit`, the weakest."""
    codes = np.flatnonzero(result.per_class["support"])
    if len(codes) <= limit:
        return codes
    return codes[np.argsort(result.f_scores[codes], kind="stable")[:limit]]


def f_score_bars(result: Result, limit: int) -> Chart:
    codes = weakest_classes(result, limit)
    names = label_names(result, codes).tolist()
    f1 = result.f_scores[codes]
    is_cut = np.count_nonzero(result.per_class["support"]) > limit
    note = f"The {limit} weakest of {len(result.labels):,} classes." if is_cut else ""
    return bar_chart(
        "f-scores",
        "F-score",
        names,
        f1,
        colour=colours(codes),
        figures=list(map(percent, f1)),
        is_percent=True,
        note=note,
    )


def confusion_matrix(result: Result, limit: int, *, shares: bool = False, clickable: bool = False) -> Chart:
    """Past `limit` classes, the most confused. `order` and `column` are the true and predicted codes.

    With several labels on a text, `outcome_bars` takes its place.
    """
    if result.has_several_labels:
        return outcome_bars(result, limit, shares=shares, clickable=clickable)
    classes = confused_classes(result, limit)
    columns = classes
    counts = result.confusion[np.ix_(classes, classes)]
    scores = result.per_class.iloc[classes]
    if scores["unlabelled"].any():
        columns = np.append(classes, len(result.labels))
        counts = np.column_stack([counts, scores["unlabelled"]])
    fractions = (counts * inverse(scores["support"].to_numpy())[:, None]).ravel()
    counts = counts.ravel()
    true = np.repeat(classes, len(columns))
    predicted = np.tile(columns, len(classes))
    down = label_names(result, true)
    across = label_names(result, predicted)

    small = len(classes) > 30
    if shares:
        sign = "" if small else "%"
        figures = [f"{100 * fraction:.0f}{sign}" if fraction else "" for fraction in fractions]
    else:
        figures = [str(count) if count else "" for count in counts]
    data = {
        "down": down,
        "across": across,
        "order": true,
        "column": predicted,
        "colour": np.where(counts == 0, NEUTRAL, np.where(true == predicted, ACCENT, AGAINST)),
        "shade": np.where(counts == 0, 0.08, 0.15 + (DENSEST - 0.15) * np.sqrt(fractions)),
        "figure": figures,
        "description": [
            f"True {row}, predicted {column}: {count}" for row, column, count in zip(down, across, counts, strict=True)
        ],
    }
    turned = len(columns) * max(map(len, across)) > _LETTERS_ACROSS
    spec = heat_map_spec("Predicted class", "True class", turned=turned, small=small, clickable=clickable)
    row_height = 12 if small else max(26, min(48, 300 // len(classes)))
    width = 10 * len(columns) if small else None
    note = ""
    if len(classes) < len(result.labels):
        note = f"The {len(classes)} most confused of {len(result.labels):,} classes."
    return Chart("confusion-matrix", data, spec, row_height * len(classes), width, note)


@built_once
def _map_spec() -> alt.TopLevelMixin:
    picked = click("document")
    is_mistake = alt.datum.kind == "mistake"
    look: dict[str, Any] = {"title": None, "symbolOpacity": 1, "symbolStrokeWidth": 0}
    classes = alt.Legend(
        columns=alt.ExprRef("max(2, floor(width / 150))"), symbolLimit=_NAMED_CLASSES, orient="bottom", **look
    )
    return (
        base()
        .mark_point(filled=True, stroke=INK, cursor="pointer")
        .encode(
            x=alt.X("x:Q", axis=None, scale=alt.Scale(zero=False, nice=False, padding=12)),
            y=alt.Y("y:Q", axis=None, scale=alt.Scale(zero=False, nice=False, padding=12)),
            fill=alt.Fill("name:N", legend=classes),
            shape=alt.Shape(
                "kind:N",
                scale=alt.Scale(domain=["right", "mistake"], range=["circle", "cross"]),
                legend=alt.Legend(symbolFillColor=INK, orient="top", **look),
            ),
            size=alt.when(is_mistake).then(alt.value(130)).otherwise(alt.value(60)),
            opacity=alt.when(is_mistake).then(alt.value(1)).otherwise(alt.value(0.7)),
            strokeWidth=alt.when(picked, empty=False)
            .then(alt.value(3))
            .when(is_mistake)
            .then(alt.value(0.6))
            .otherwise(alt.value(0)),
            tooltip="description:N",
        )
        .add_params(picked)
    )


def map_chart(corpus: Corpus, places: pd.DataFrame) -> Chart:
    names = document_names(corpus, places["document"].to_numpy())
    is_wrong = places["true"] != places["predicted"]
    true, predicted = (label_names(corpus, places[column].to_numpy()) for column in ("true", "predicted"))
    data = places[["document", "x", "y"]].assign(
        name=true,
        kind=np.where(is_wrong, "mistake", "right"),
        description=[
            f"{names[document]} · taken for {guess}" if wrong else names[document]
            for document, guess, wrong in zip(places["document"], predicted, is_wrong, strict=True)
        ],
    )
    codes = np.unique(places["true"])
    spec = deepcopy(_map_spec())
    spec["encoding"]["fill"]["scale"] = {
        "domain": label_names(corpus, codes).tolist(),
        "range": colours(codes).tolist(),
    }
    return Chart("document-map", data.iloc[np.argsort(is_wrong, kind="stable")], spec, 400)  # mistakes on top


def score_lines(result: Result, majority: Result) -> list[str]:
    macro = f"Macro-F1 {result.macro_f1:.1%} (95% interval {span(*result.macro_f1_interval)})"
    if not result.has_several_labels:
        return [macro, f"Accuracy {result.accuracy:.1%} (majority class {majority.accuracy:.1%})"]
    micro = f"Micro-F1 {result.micro_f1:.1%} (95% interval {span(*result.micro_f1_interval)})"
    return [micro, macro, f"Wholly right {result.accuracy:.1%}"]


def per_class_table(result: Result) -> pd.DataFrame:
    scores = result.per_class
    table = pd.DataFrame({"Class": scores.index})
    for title, name in {"Precision": "precision", "Recall": "recall", "F": "f1"}.items():
        table[title] = scores[name].map(percent).where(scores["support"] > 0, "–").to_numpy()
    table["Support"] = scores["support"].to_numpy()
    if result.has_several_labels:
        table["Missed"] = scores["missed"].to_numpy()
        table["Wrongly added"] = scores["wrongly added"].to_numpy()
    elif result.unlabelled:
        table["Given no label"] = scores["unlabelled"].to_numpy()
    return table


def confusion_table(result: Result) -> pd.DataFrame:
    table = pd.DataFrame(result.confusion, columns=list(result.labels))
    table.insert(0, "true \\ predicted", list(result.labels), allow_duplicates=True)
    return table


def most_confused_table(result: Result, limit: int) -> pd.DataFrame:
    """Which classes or labels are taken for which, the commonest first."""
    cells = most_confused(result, limit)
    titles = ["True", "Predicted", "Documents", "Of the class"]
    shares = cells["share"]
    if result.has_several_labels:
        titles = ["Missed", "Added instead", "Documents", "Of its misses"]
        shares = cells["count"] / result.per_class["missed"].to_numpy()[cells["true"]]
    true = label_names(result, cells["true"].to_numpy()).tolist()
    predicted = label_names(result, cells["predicted"].to_numpy()).tolist()
    return pd.DataFrame(dict(zip(titles, [true, predicted, cells["count"], shares.map(percent)], strict=True)))
