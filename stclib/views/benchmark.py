"""Methods compared over many corpora, for the page, the terminal and the files."""

import re
from collections.abc import Iterable
from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd

from stclib.evaluation.uncertainty import BETTER, WORSE, points
from stclib.studies.benchmarking import ALL_TERMS, Benchmark
from stclib.studies.ranks import Ranking
from stclib.views.chart import ACCENT, INK, NEUTRAL, Chart, base, built_once, shortened
from stclib.views.latex import Table
from stclib.views.selection import size_lines
from stclib.views.write_up import WriteUp, data_sentence, methods_sentence, software_sentence, with_references
from stclib.wording import p_value

_ROW, _BAR_ROW = 22, 10  # pixels
_NAME_LETTERS = 34
_RECORD = ["Wins / ties / losses", "Difference", "p (Holm)", "Verdict"]


@built_once
def _diagram(methods: int, height: int) -> alt.TopLevelMixin:
    axis = alt.Axis(orient="top", domain=True, ticks=True, grid=False, tickMinStep=1, format="d")
    x = alt.X(
        "rank:Q", title="Mean rank (1 is best)", axis=axis, scale=alt.Scale(domain=[1, max(2, methods)], nice=False)
    )
    y = alt.Y("depth:Q", axis=None, scale=alt.Scale(domain=[height, 0], nice=False))
    marks = base().encode(x=x, y=y)
    named = marks.transform_filter("datum.end == null")
    lines = named.mark_rule(color=NEUTRAL, strokeWidth=1.3, aria=False)
    bars = marks.transform_filter("datum.end != null").mark_rule(color=INK, strokeWidth=4, strokeCap="round")
    return alt.layer(
        lines.encode(y2=alt.value(0)),
        lines.encode(x2=alt.value(-8)),
        named.mark_text(align="right", color=INK, fontSize=12, aria=False).encode(x=alt.value(-12), text="figure:N"),
        named.mark_circle(color=ACCENT, size=45, opacity=1).encode(tooltip="description:N"),
        bars.encode(x2="end:Q", tooltip="description:N"),
    )


def critical_difference(ranking: Ranking) -> Chart:
    ranks = ranking.mean_ranks
    top = _BAR_ROW * (len(ranking.groups) + 1)
    short = dict(zip(ranks, shortened(list(ranks), _NAME_LETTERS), strict=True))
    methods = [
        (rank, None, top + _ROW * (row + 0.5), f"{short[name]} ({rank:.2f})", f"{name}: mean rank {rank:.2f}")
        for row, (name, rank) in enumerate(ranks.items())
    ]
    bars = [
        (ranks[first], ranks[last], _BAR_ROW * row, "", f"No clear difference from {first} to {last}")
        for row, (first, last) in enumerate(ranking.groups, 1)
    ]
    data = pd.DataFrame(methods + bars, columns=["rank", "end", "depth", "figure", "description"])
    height = top + _ROW * len(ranks)
    note = f"A bar joins methods with no clear difference (Wilcoxon, Holm, 5%). Corpora: {ranking.corpora}"
    note += ", too few to tell any pair apart." if ranking.too_few else "."
    return Chart("critical-difference", data.astype({"end": float}), _diagram(len(ranks), height), height, note=note)


def size_curves(found: Benchmark) -> Chart:
    chart = size_lines(found.mean_curves.rename("f").reset_index(), found.mean_references, found.measure)
    return replace(chart, note=f"The mean over the corpora ({len(found.complete)}).")


def short_names(names: Iterable[str]) -> list[str]:
    """Without the files' endings, if they still differ."""
    names = list(names)
    short = [re.sub(r"(?<=.)\.[A-Za-z]\w{1,6}(\.(gz|bz2|xz|zst|zip))?$", "", name) for name in names]
    return short if len(set(short)) == len(names) else names


def _with_names(title: str, names: Iterable[str], table: pd.DataFrame) -> pd.DataFrame:
    table = table.reset_index(drop=True)
    table.insert(0, f"{title} name" if title in table.columns else title, list(names))
    return table


def _in_percent(score: float, spread: float = np.nan) -> str:
    if np.isnan(score):
        return "–"
    if np.isnan(spread):
        return f"{100 * score:.1f}"
    return f"{100 * score:.1f} ± {100 * spread:.1f}"


def _cells_to_bold(is_best: pd.DataFrame) -> set[tuple[int, int]]:
    """Their places once a column of names stands before them."""
    return {(row, column + 1) for row, column in np.argwhere(is_best).tolist()}


def scores_table(found: Benchmark) -> Table:
    table = found.table
    names = table.columns
    means = found.complete.mean().reindex(names)
    ranks = pd.Series(found.mean_ranks).reindex(names)
    rows = [list(map(_in_percent, *pair)) for pair in zip(table.to_numpy(), found.spread.to_numpy(), strict=True)]
    rows += [list(map(_in_percent, means)), ["–" if np.isnan(rank) else f"{rank:.2f}" for rank in ranks]]
    shown = _with_names("Corpus", [*short_names(table.index), "Mean", "Mean rank"], pd.DataFrame(rows, columns=names))
    # Ranks are negated, since the lowest is the best.
    rounded = pd.concat([table.round(3), means.round(3).to_frame().T, -ranks.to_frame().T])
    bold = _cells_to_bold(rounded.eq(rounded.max(axis=1), axis=0))
    spread = ", with the standard deviation over the runs" if found.spread.notna().any(axis=None) else ""
    sizes = " A selector's score is its mean over the vocabulary sizes." if found.lineup.sizes else ""
    caption = f"{found.measure} in percent{spread}: {found.protocol.summary}.{sizes}"
    numbers = _with_names("Corpus", table.index, pd.concat([table, found.spread.add_suffix(" (sd)")], axis=1))
    return Table(shown, caption, "Scores", numbers=numbers, bold=bold, summaries=2)


def ranks_table(found: Benchmark) -> Table:
    """Each row is its own method's record, against the best ranked."""
    leader = next(iter(found.mean_ranks))
    rows: list[tuple[str, ...]] = [(leader, f"{found.mean_ranks[leader]:.2f}", "", "", "", "", "")]
    for pair in found.pairs:
        if pair["method"] == leader:
            rival = pair["rival"]
            rows.append((rival, f"{found.mean_ranks[rival]:.2f}", leader, *_record(_from_the_rivals_side(pair))))
    shown = pd.DataFrame(rows, columns=["Method", "Mean rank", "Against", *_RECORD])
    caption = f"Mean ranks, and each method's record against {leader}. {found.ranking.conclusion}"
    numbers = pd.DataFrame(found.mean_ranks.items(), columns=["Method", "Mean rank"])
    return Table(shown, caption, "Ranks", numbers=numbers)


def _from_the_rivals_side(pair: dict) -> dict:
    opposite = {BETTER: WORSE, WORSE: BETTER}.get(pair["verdict"], pair["verdict"])
    return pair | {
        "wins": pair["losses"],
        "losses": pair["wins"],
        "difference": -pair["difference"],
        "verdict": opposite,
    }


def _record(pair: dict) -> tuple[str, ...]:
    tally = f"{pair['wins']} / {pair['ties']} / {pair['losses']}"
    return tally, points(pair["difference"]), p_value(pair["p_value"]), pair["verdict"]


def pairs_table(found: Benchmark) -> Table:
    rows = [(pair["method"], pair["rival"], *_record(pair)) for pair in found.pairs]
    caption = "Each pair over the corpora: the mean difference in points, and Wilcoxon's test with Holm's correction."
    return Table(
        pd.DataFrame(rows, columns=["Method", "Against", *_RECORD]), caption, "Pairs", pd.DataFrame(found.pairs)
    )


def sizes_table(found: Benchmark) -> Table:
    means = found.mean_curves.unstack(sort=False)
    shown = _with_names("Selector", means.index, means.map(_in_percent).rename(columns="{:,}".format))
    bold = _cells_to_bold(means.round(3).eq(means.round(3).max()))
    references = "; ".join(f"{name}: {_in_percent(score)}" for name, score in found.mean_references.items())
    caption = f"{found.measure} in percent by the number of terms kept, as a mean over the corpora ({references})."
    return Table(shown, caption, "Vocabulary size", numbers=found.curves, bold=bold)


def benchmark_paragraphs(found: Benchmark) -> list[str]:
    lineup = found.lineup
    methods = {entry.name: entry.method for entry in lineup.entries}
    sentences = [
        f"Every method was scored by {found.measure[0].lower()}{found.measure[1:]} under {found.protocol.summary}."
    ]
    if lineup.sizes:
        methods = {"the weighting": methods[ALL_TERMS]}
        selectors = ", ".join(name for name in lineup.names if name not in lineup.references)
        sentences.append(
            f"The selectors {selectors} each kept {', '.join(map(str, lineup.sizes))} terms, and are ranked by "
            "their mean over those sizes (after Pinto et al., 2006)."
        )
    if not found.protocol.clustering:
        sentences.append("All methods had the same splits, and were fitted on the training part alone.")
    tests = "Friedman's test (Demšar, 2006), then " if found.friedman_p is not None else ""
    sentences += [
        methods_sentence(methods),
        f"Methods were compared over the corpora by {tests}Wilcoxon's signed-rank test with Holm's correction, at "
        "the 5% level (Benavoli et al., 2016).",
        data_sentence(found.data),
        software_sentence(),
    ]
    return with_references(sentences, [*found.warnings, *lineup.notes])


def benchmark_tables(found: Benchmark) -> list[Table]:
    tables = [sizes_table(found)] if len(found.curves) else []
    tables.append(scores_table(found))
    if found.pairs:
        tables += [ranks_table(found), pairs_table(found)]
    return tables


def benchmark_write_up(found: Benchmark) -> WriteUp:
    figure = size_curves(found) if len(found.curves) else critical_difference(found.ranking)
    return WriteUp(benchmark_tables(found), figure, benchmark_paragraphs(found))
