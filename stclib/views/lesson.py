"""The lesson's steps: for each a plain sentence, a picture, a table, and one word's sums as they would go on paper."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from html import escape

import altair as alt
import numpy as np
import pandas as pd

from stclib.explain.arithmetic import spacing
from stclib.explain.lesson import Lesson
from stclib.features.weighting.evaluation import h
from stclib.views.chart import (
    ACCENT,
    AGAINST,
    INK,
    NEUTRAL,
    Chart,
    base,
    built_once,
    by_order,
    colours,
    names_axis,
    own_colour,
)
from stclib.views.shapes import ROW_HEIGHT, bar_chart
from stclib.views.sliders import score_chart

_HEIGHT = 170
_NAMED = 3  # words beside one dot

_CELL = f"padding:2px 8px;text-align:left;border-bottom:1px solid {NEUTRAL}44"
_WORKING = f"margin-top:0.7rem;padding:0.4rem 0.7rem;border-radius:0.35rem;background:{ACCENT}1c;overflow-wrap:anywhere"


def _word_bars(name: str, title: str, values: pd.Series, form: str) -> Chart:
    figures = [format(value, form) for value in values]
    return bar_chart(name, title, values.index.tolist(), values.to_numpy(), colour=ACCENT, figures=figures)


def count_bars(lesson: Lesson) -> Chart:
    return _word_bars("counts", "Times in the text", lesson.words["tf"], "g")


def share_bars(lesson: Lesson) -> Chart:
    return _word_bars("shares", "Weight squared: the word's share of the text", lesson.words["share"], ".2f")


def cosine_curves(lesson: Lesson) -> Chart:
    return score_chart(lesson.title_curves, lesson.labels, lesson.title_weight, "Cosine", height=130)


@built_once
def _dot_grid(title: str) -> alt.TopLevelMixin:
    across = alt.X("across:N", title=title, sort=by_order("column"), axis=alt.Axis(labelAngle=0, labelOverlap=True))
    held = alt.when("datum.held")
    return (
        base()
        .mark_circle()
        .encode(
            x=across,
            y=names_axis("name"),
            color=own_colour(),
            size=held.then(alt.value(170)).otherwise(alt.value(14)),
            opacity=held.then(alt.value(1)).otherwise(alt.value(0.5)),
            tooltip="description:N",
        )
    )


def _dots(name: str, title: str, held: pd.DataFrame, tints: np.ndarray, place: str) -> Chart:
    """`held` is words × places, with a colour for each place."""
    order, column = (numbers.ravel() for numbers in np.indices(held.shape))
    data = pd.DataFrame({"name": held.index[order], "across": held.columns[column].map(str), "order": order})
    data = data.assign(column=column, held=held.to_numpy().ravel(), colour=tints[column])
    data["description"] = data["name"] + np.where(data["held"], " is ", " is not ") + f"{place} " + data["across"]
    return Chart(name, data, _dot_grid(title), ROW_HEIGHT * max(2, len(held)))


def holders_grid(lesson: Lesson) -> Chart:
    title = "The labelled texts that hold the word"
    return _dots("rarity", title, lesson.holders, colours(lesson.training.classes()), "in text")


def position_strip(lesson: Lesson) -> Chart:
    spans = lesson.marked.spans
    terms = lesson.words.index
    held = pd.DataFrame([[span.term == term for span in spans] for term in terms], terms, range(1, len(spans) + 1))
    tints = np.array([ACCENT if span.zone else AGAINST for span in spans])
    return _dots("positions", "Place in the text (the title's are orange)", held, tints, "at")


@built_once
def _function(across: str, up: str, *, whole: bool) -> alt.TopLevelMixin:
    axis = alt.Axis(tickMinStep=1, format="d") if whole else alt.Axis(format=".0%", tickCount=5)
    plot = base().encode(x=alt.X("x:Q", title=across, axis=axis), y=alt.Y("y:Q", title=up, axis=alt.Axis(tickCount=4)))
    line = plot.transform_filter("datum.names == ''").mark_line(color=NEUTRAL, aria=False)
    words = plot.transform_filter("datum.names != ''")
    side = alt.expr("datum.late ? 'right' : 'left'")  # near the right edge, a name stands to the left of its dot
    across_by = alt.expr("datum.late ? -10 : 9")
    names = words.mark_text(color=INK, align=side, dx=across_by, dy=10 if whole else -8, aria=False).encode(
        text="names:N"
    )
    return alt.layer(line, words.mark_circle(color=ACCENT, size=110, opacity=1).encode(tooltip="description:N"), names)


def _on_curve(x: np.ndarray, y: np.ndarray, at: pd.Series, values: pd.Series) -> pd.DataFrame:
    """A line, and on it a dot for each group of words with one value."""
    dots = pd.DataFrame(
        {
            "x": place,
            "y": group.iloc[0],
            "names": ", ".join(group.index[:_NAMED]) + ("…" if len(group) > _NAMED else ""),
            "description": f"{', '.join(group.index)}: {group.iloc[0]:.4f}",
        }
        for place, group in values.groupby(at)
    )
    data = pd.concat([pd.DataFrame({"x": x, "y": y, "names": "", "description": ""}), dots], ignore_index=True)
    return data.assign(late=data["x"] > 0.8 * x.max())


def log_curve(lesson: Lesson) -> Chart:
    counts = np.linspace(0, max(6, lesson.words["tf"].max()), 49)
    data = _on_curve(counts, np.log10(1 + counts), lesson.words["tf"], lesson.words["local"])
    return Chart("the-log", data, _function("Times in the text", "log10(1 + tf)", whole=True), _HEIGHT)


def entropy_curve(lesson: Lesson) -> Chart:
    shares = np.linspace(0, 1, 101)
    terms = lesson.words.index
    # Of the classes that hold the word, the one that decides its E.
    deciding = lesson.entropies.where(lesson.shares > 0).loc[terms].idxmax(axis=1)
    at = pd.Series([lesson.shares.at[term, code] for term, code in deciding.items()], terms)
    data = _on_curve(shares, h(shares), at, lesson.entropies.loc[terms].max(axis=1))
    return Chart(
        "entropy", data, _function("p: the share of a class's texts that hold it", "h(p)", whole=False), _HEIGHT
    )


@dataclass(frozen=True)
class LessonStep:
    sentence: str  # Markdown, so never a user's words
    formula: str
    column: str  # of `Lesson.words`: the weight so far
    picture: Callable[[Lesson], Chart]
    table: Callable[[Lesson], pd.DataFrame]
    working: Callable[[Lesson, str], list[str]]


def _columns(**titles: str) -> Callable[[Lesson], pd.DataFrame]:
    def table(lesson: Lesson) -> pd.DataFrame:
        words = lesson.words.assign(
            shares=[", ".join(_shares(lesson, term)) for term in lesson.words.index],
            places=[_joined(lesson.positions(term)) for term in lesson.words.index],
        )
        return words[list(titles)].rename(columns=titles).reset_index(names="Word")

    return table


def _joined(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers))


def _shares(lesson: Lesson, term: str) -> list[str]:
    sizes = lesson.training.stats.class_sizes
    return [f"{count}/{size}" for count, size in zip(lesson.counts.loc[term], sizes, strict=True)]


def _count(lesson: Lesson, term: str) -> list[str]:
    return [f"It stands at {_joined(lesson.positions(term))}.", f"tf = {lesson.words.at[term, 'tf']}"]


def _rarity(lesson: Lesson, term: str) -> list[str]:
    word = lesson.words.loc[term]
    texts = len(lesson.training_texts)
    return [
        f"It is in {word.n:g} of the {texts} labelled texts.",
        f"idf = log10({texts}/{word.n:g} + 0.01) = {word.idf:.4f}",
        f"TF-IDF = {word.tf:g} × {word.idf:.4f} = {word.tfidf:.4f}",
    ]


def _log(lesson: Lesson, term: str) -> list[str]:
    word = lesson.words.loc[term]
    return [
        f"log = log10(1 + {word.tf:g}) = {word.local:.4f}",
        f"ITC = {word.local:.4f} × {word.idf:.4f} = {word.itc:.4f}",
    ]


def _entropy(lesson: Lesson, term: str) -> list[str]:
    word = lesson.words.loc[term]
    lines = []
    for label, share, entropy in zip(lesson.labels, _shares(lesson, term), lesson.entropies.loc[term], strict=True):
        lines.append(f"{label}: h({share}) = " + (f"−{share} × log2({share}) = {entropy:.4f}" if entropy else "0"))
    return [
        *lines,
        f"E = 1 + {lesson.entropies.loc[term].max():.4f} = {word.E:.4f}",
        f"ITC × E = {word.itc:.4f} × {word.E:.4f} = {word.with_entropy:.4f}",
    ]


def _position(lesson: Lesson, term: str) -> list[str]:
    word = lesson.words.loc[term]
    places = lesson.positions(term)
    length = len(lesson.marked.spans)
    gaps, even, deviation = spacing(places, length)
    return [
        f"It stands at {_joined(places)} of {length}: the gaps from 0 to {length + 1} are {_joined(gaps)}.",
        f"an even gap, g = ({length} + 1) / ({word.tf:g} + 1) = {even:.5g}",
        f"unevenness, D = {' + '.join(f'|{gap} − {even:.5g}|' for gap in gaps)} = {deviation:.5g}",
        f"U = 1 − {deviation:.5g} / (2 × {word.tf:g} × {even:.5g}) = {word.U:z.4f}",
        f"P = 1 + {word.Ws:g} + {lesson.a:g} × {word.U:z.4f} = {word.P:.4f}",
        f"Improved ITC = {word.with_entropy:.4f} × {word.P:.4f} = {word.raw_weight:.4f}",
    ]


def _unit_length(lesson: Lesson, term: str) -> list[str]:
    word = lesson.words.loc[term]
    squares = " + ".join(map("{:.4f}".format, lesson.words["square"]))
    return [
        f"length = sqrt({squares}) = {lesson.length:.4f}",
        f"weight = {word.raw_weight:.4f} / {lesson.length:.4f} = {word.weight:.4f}",
    ]


def _cosine(lesson: Lesson, term: str) -> list[str]:
    lines = []
    for code, label in enumerate(lesson.labels):
        weights = lesson.vectors.loc[term][lesson.training.classes() == code]
        mean = f"({' + '.join(f'{weight:.4f}' if weight else '0' for weight in weights)}) / {len(weights)}"
        length = lesson.mean_lengths[code]
        scaled = lesson.centroids.at[term, code]
        products = lesson.products[code]
        total = " + ".join(f"{each:.4f}" for each in products if each) or "0"
        lines += [
            f"in {label}: mean / class length = {mean} / {length:.4f} = {scaled:.4f}",
            f"product = {lesson.words.at[term, 'weight']:.4f} × {scaled:.4f} = {products[term]:.4f}",
            f"cosine to {label} = {total} = {lesson.cosines[code]:.4f}",
        ]
    return lines


def _cosine_table(lesson: Lesson) -> pd.DataFrame:
    table = _columns(weight="Weight")(lesson)
    for code, label in enumerate(lesson.labels):
        table[f"In {label}"] = lesson.centroids.loc[lesson.words.index, code].to_numpy()
        table[f"Product, {label}"] = lesson.products[code].to_numpy()
    return table


def verdict(lesson: Lesson) -> str:
    first, second = (-lesson.cosines).argsort(kind="stable")[:2]
    winner, runner_up = lesson.labels[first], lesson.labels[second]
    if lesson.cosines[first] - lesson.cosines[second] < 1e-9:
        return f"{winner} and {runner_up} tie at {lesson.cosines[first]:.4f}. A tie goes to the first by alphabet."
    return f"{winner} wins: {lesson.cosines[first]:.4f}, against {lesson.cosines[second]:.4f} for {runner_up}."


def average_texts(lesson: Lesson) -> pd.DataFrame:
    """Each class's words: their weights in its texts, the mean, and the mean at length 1."""
    tables = []
    for code, label in enumerate(lesson.labels):
        held = lesson.means[code] > 0
        weights = lesson.vectors.loc[held, lesson.training.classes() == code]
        columns = {
            "Class": label,
            "Word": weights.index,
            "In each of its texts": [
                ", ".join(f"{each:.4f}" if each else "0" for each in row) for row in weights.values
            ],
            "Mean": lesson.means[code][held],
            "At length 1": lesson.centroids[code][held],
        }
        tables.append(pd.DataFrame(columns).sort_values("Mean", ascending=False, kind="stable"))
    return pd.concat(tables, ignore_index=True)


STEPS = {
    "Count": LessonStep(
        sentence="**A word that a text repeats is probably what it is about.** So the first weight is just the count. "
        "Its flaw: little words such as “the” count as much as any.",
        formula="weight = tf, the term frequency",
        column="tf",
        picture=count_bars,
        table=_columns(tf="tf"),
        working=_count,
    ),
    "Rarity": LessonStep(
        sentence="**A word that is in every text cannot tell them apart.** So the count is multiplied by "
        "the word's rarity, idf, which is almost 0 for such a word. This is **TF-IDF**.",
        formula="weight = tf × idf, where idf = log10(N/n + 0.01) and n of the N labelled texts hold the word",
        column="tfidf",
        picture=holders_grid,
        table=_columns(tf="tf", n="n", idf="idf", tfidf="TF-IDF"),
        working=_rarity,
    ),
    "The log": LessonStep(
        sentence="**Saying a word three times does not make it three times as important.** A logarithm flattens the "
        "count, so three times weighs only twice as much as once. This is **ITC**.",
        formula="weight = log10(1 + tf) × idf",
        column="itc",
        picture=log_curve,
        table=_columns(tf="tf", local="log10(1 + tf)", idf="idf", itc="ITC"),
        working=_log,
    ),
    "Class entropy": LessonStep(
        sentence="**A word gains if it is in some of a class's texts, but not in all.** Entropy, h, measures that "
        "uncertainty: 0 for none or all, and highest near a third. This step and the next come from Li and Qu's "
        "paper. We had its prose and not its equations, so E and P are reconstructed.",
        formula="weight = ITC × E, where E = 1 + the highest h(p), and p is the share of a class's texts that hold "
        "the word",
        column="with_entropy",
        picture=entropy_curve,
        table=_columns(itc="ITC", shares="p in each class", E="E", with_entropy="ITC × E"),
        working=_entropy,
    ),
    "Position": LessonStep(
        sentence="**A word counts more in the title, and when it is spread evenly through the text.** A word that "
        "occurs once cannot be spread: its evenness, U, only says how near the middle it stands. "
        "This is **Improved ITC**.",
        formula="weight = ITC × E × P, where P = 1 + Title (if the word is in the title) + a × U",
        column="raw_weight",
        picture=position_strip,
        table=_columns(with_entropy="ITC × E", places="Stands at", U="U", P="P", raw_weight="Improved ITC"),
        working=_position,
    ),
    "Unit length": LessonStep(
        sentence="**A long text should not win by having more words.** So its weights are scaled until their squares "
        "add up to 1. They now share a fixed total: when Title raises some, the others fall.",
        formula="weight = Improved ITC / length, where length = sqrt(the sum of the squares)",
        column="weight",
        picture=share_bars,
        table=_columns(raw_weight="Improved ITC", square="Its square", weight="Weight"),
        working=_unit_length,
    ),
    "Cosine": LessonStep(
        sentence="**The text goes to the class that it is most like.** A class is the average of its texts, "
        "at length 1. The cosine measures the likeness: 0 for no word in common, 1 for the same weights. "
        "Move Title to see it change.",
        formula="cosine = the sum, over the words, of its weight in the text × its weight in the class",
        column="weight",
        picture=cosine_curves,
        table=_cosine_table,
        working=_cosine,
    ),
}


def on_paper(table: pd.DataFrame, chosen: str, working: Sequence[str]) -> str:
    """The row that starts with `chosen` is tinted, as the working is."""
    head = "".join(f'<th scope="col" style="{_CELL}">{escape(title)}</th>' for title in table.columns)
    rows = "".join(
        f'<tr style="background:{f"{ACCENT}1c" if row[0] == chosen else "none"}">{"".join(map(_cell, row))}</tr>'
        for row in table.itertuples(index=False)
    )
    lines = "".join(f"<div>{escape(line)}</div>" for line in working)
    return (
        '<div class="paper" style="font-size:0.92rem;font-variant-numeric:tabular-nums">'
        '<div style="max-height:22rem;overflow:auto" tabindex="0">'
        f'<table style="width:100%;border-collapse:collapse"><tr>{head}</tr>{rows}</table></div>'
        f'<div class="working" style="{_WORKING}">{lines}</div></div>'
    )


def _cell(value: object) -> str:
    shown = f"{value:z.4f}" if isinstance(value, float) else str(value)
    return f'<td style="{_CELL}">{escape(shown)}</td>'
