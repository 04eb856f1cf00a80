"""Formulas and their arithmetic as escaped HTML tables, which wrap where a grid would cut."""

from collections.abc import Iterable, Mapping, Sequence
from html import escape

import pandas as pd

from stclib.explain.arithmetic import Quantity, figure
from stclib.formula.names import CLASS_NAMES, GLOBAL_NAMES, LOCAL_NAMES, Name
from stclib.glossary import GLOSSARY
from stclib.wording import listed

_SHOWN_CLASSES = 100
_EXPLAINED = {
    **{name: record.meaning for name, record in (LOCAL_NAMES | GLOBAL_NAMES).items()},
    **GLOSSARY,
    "local": "The part of a weight that comes from this document.",
    "global": "The part of a weight that is learnt from the training documents. It is the same in every text.",
    "product": "The weight before the document is scaled.",
    "length": GLOSSARY["unit length"],
}
_TOTALS = ("local", "global", "weight")


def steps_table(quantities: Iterable[Quantity]) -> str:
    rows = []
    for quantity in quantities:
        kind = "total" if quantity.name in _TOTALS else ""
        working = f"= {quantity.working}" if quantity.working else ""
        heading = _heading(quantity.name)
        if "(" in quantity.name:  # a sum over the classes, which is named in full and may be long
            heading = f'<th style="white-space:normal">{escape(quantity.name)}</th>'
        rows.append(
            f'<tr class="{kind}">{heading}<td class="figure">{quantity.value}</td>'
            f'<td>{escape(quantity.formula)} <span class="working">{escape(working)}</span></td></tr>'
        )
    return f'<table class="sums arithmetic">{"".join(rows)}</table>'


def class_table(table: pd.DataFrame, labels: Sequence[str]) -> str:
    """`table` is `Arithmetic.by_class`."""
    rows = [f"<th>Class</th>{''.join(map(_heading, table.columns))}"]
    for code, *values in table.head(_SHOWN_CLASSES).itertuples():
        figures = "".join(f'<td class="figure">{figure(value)}</td>' for value in values)
        rows.append(f'<td dir="auto">{escape(labels[code])}</td>{figures}')
    notes = [f"{name} = {record.formula}" for name, record in CLASS_NAMES.items() if record.formula and name in table]
    if any("h(" in title for title in table.columns):
        notes.append("h(p) = |p · log2(p)|")
    if len(table) > _SHOWN_CLASSES:
        notes.append(f"the first {_SHOWN_CLASSES} of {len(table):,} classes")
    return (
        f'<div class="by-class" tabindex="0"><table class="sums"><tr>{"</tr><tr>".join(rows)}</tr></table></div>'
        f'<p class="legend">{escape("; ".join(notes))}</p>'
    )


def legend(colour: str, dropped: Sequence[str], *, has_unseen: bool, has_negative: bool) -> str:
    """Under a shaded document: what the shades mean, and why some words have none."""
    parts = [f'<span class="word" style="background:{colour}66">Deeper</span> is heavier; click a word for its sums.']
    if has_negative:
        parts.append("Grey with a dotted line is below 0.")
    if has_unseen:
        parts.append('<span class="word unseen">Boxed</span> words are unseen in training, and have no weight.')
    if dropped:
        parts.append(f"Left out by min_df or the selector: {escape(listed(dropped))}.")
    return f'<p class="legend">{" ".join(parts)}</p>'


def names_table(names: Mapping[str, Name]) -> str:
    rows = []
    for name, record in names.items():
        definition = _code(f"= {record.formula}") if record.formula else ""
        rows.append(f"<tr><th>{name}</th><td>{escape(record.meaning)} {definition}</td></tr>")
    return f'<table class="sums names">{"".join(rows)}</table>'


def kept_table(formulas: Mapping[str, Sequence[str]]) -> str:
    rows = (
        f'<tr><th dir="auto">{escape(name)}</th><td>{_code(local)}<br>{_code(learnt)}</td></tr>'
        for name, (local, learnt) in formulas.items()
    )
    return f'<table class="sums kept">{"".join(rows)}</table>'


def marked_formula(text: str, start: int, stop: int) -> str:
    """A formula as typed, with the place of an error marked."""
    before, fault, after = (escape(part) for part in (text[:start], text[start:stop] or " ", text[stop:]))
    return f'<p class="typed">{before}<mark>{fault}</mark>{after}</p>'


def _code(formula: str) -> str:
    return f"<code>{escape(formula)}</code>"


def _heading(name: str) -> str:
    if name in _EXPLAINED:
        return f'<th><abbr title="{escape(_EXPLAINED[name])}">{escape(name)}</abbr></th>'
    return f"<th>{escape(name)}</th>"
