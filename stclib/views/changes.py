"""A change of settings in words, and the documents that it turned."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from markupsafe import Markup

from stclib.data.corpus import Corpus
from stclib.evaluation.mistakes import document_table
from stclib.evaluation.result import Result
from stclib.evaluation.uncertainty import UNCLEAR, points
from stclib.explain.changes import Change, Turn
from stclib.features.weighting.space import BETWEEN_WORDS
from stclib.settings import SETTING_NAMES, Settings
from stclib.studies.methods import shown
from stclib.views.chart import ACCENT, AGAINST
from stclib.views.explanation import shaded_document
from stclib.views.frames import SLIDER_NAMES, Frame, part
from stclib.wording import counted, listed, percent

EXCERPT_CHARACTERS = 400  # of each zone


def what_was_changed(before: Settings, after: Settings) -> str:
    """
    >>> what_was_changed(Settings(), Settings(title_weight=2, term_edits={"said": 0}))
    'Title 1 → 2 and “said” ignored'
    """
    changes = []
    for name in SETTING_NAMES:
        old, new = getattr(before, name), getattr(after, name)
        if name == "term_edits":
            terms = sorted({term for term, _ in set(old) ^ set(new)})
            changes += [f"“{term}” {edit_in_words(dict(new).get(term, 1))}" for term in terms]
        elif old != new:
            changes.append(f"{SLIDER_NAMES.get(name, name.replace('_', ' '))} {shown(old)} → {shown(new)}")
    return listed(changes)


def edit_in_words(factor: float) -> str:
    return {0.0: "ignored", 1.0: "back to normal"}.get(factor, f"×{factor:g}")


def change_counts(change: Change) -> str:
    gain = change.gain
    counts = f"{len(change.fixed):,} fixed, {len(change.broken):,} broken"
    if not (len(change.fixed) or len(change.broken) or gain.difference):
        return f"{counts}: no difference."
    chance = "could be chance" if gain.verdict == UNCLEAR else "more than chance"
    return f"{counts}, {points(gain.difference)} points: {chance}."


def change_in_full(change: Change) -> str:
    gain = change.gain
    chance = "could be chance" if gain.verdict == UNCLEAR else "is more than chance"
    return (
        f"Of {counted(change.after.test, 'test document')}, that fixes {len(change.fixed):,} and breaks "
        f"{len(change.broken):,}, and {change.after.score_name} goes from "
        f"{percent(change.before.score)} to {percent(change.after.score)}. The 95% interval of the difference is "
        f"{points(gain.low)} to {points(gain.high)} points, so it {chance}."
    )


def turned_documents(corpus: Corpus, change: Change, turns: Sequence[Turn], frame: Frame | None = None) -> Markup:
    """A card for each. With `frame`, from `label_slots`, a card also shows its label under the sliders."""
    cards = []
    for turn in turns:
        place = turn.place
        is_fixed = bool(change.after.is_right[place])
        words = turn.words.drop(BETWEEN_WORDS, errors="ignore")
        text = shaded_document(
            turn.why.text, words.to_dict(), ACCENT if is_fixed else AGAINST, characters=EXCERPT_CHARACTERS
        )
        cards.append(
            {
                "place": place,
                "row": corpus.rows[change.after.tested[place]],
                "is_fixed": is_fixed,
                "before": change.before.predicted_names[place],
                "after": change.after.predicted_names[place],
                "words": words.index.tolist(),
                "text": Markup(text),
            }
        )
    return part("turned", frame, cards=cards)


def label_slots(result: Result, places: Sequence[int]) -> Frame:
    """The labels that these test documents were given."""
    if not places:
        return {}
    chosen = result.subset(np.array(places))
    frame = {}
    for place, name, is_right in zip(places, chosen.predicted_names, chosen.is_right, strict=True):
        frame[f"label-{place}"] = f"{name} ({'right' if is_right else 'wrong'})"
        frame[f"label-look-{place}"] = f"background:{ACCENT if is_right else AGAINST}44"
    return frame


def changed_table(corpus: Corpus, change: Change) -> pd.DataFrame:
    """Every document that was fixed or broken."""
    places = np.concatenate([change.fixed, change.broken])
    return document_table(
        corpus,
        change.after.tested[places],
        change=np.where(change.after.is_right[places], "fixed", "broken"),
        before=change.before.predicted_names[places],
        now=change.after.predicted_names[places],
    )
