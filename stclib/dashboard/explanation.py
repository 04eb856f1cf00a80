"""Why a text got its label, and how probable that label is."""

import pandas as pd
import streamlit as st

from stclib.catalogue import CLASSIFIERS
from stclib.dashboard import display
from stclib.dashboard.controls import choice_among, selectbox
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import progress
from stclib.dashboard.workspace import Workspace
from stclib.data.corpus import NONE_APPLIES
from stclib.data.formats.label_lists import SEVERAL
from stclib.explain.changes import is_tested, model_for
from stclib.features.text.zones import mark_terms
from stclib.features.weighting.space import BETWEEN_WORDS
from stclib.model.explanation import Explanation, counted_unseen, nearest_words
from stclib.model.model import Model
from stclib.settings import text_options
from stclib.views.chart import ACCENT, NEUTRAL
from stclib.views.explanation import block_bars, lead_bars, lead_colours, legend, ranked_classes, shaded_document

_WORDS = 12
_CLASSES = 8
_UNSEEN = 6
_UNASKED_EFFORT = 1_500_000  # a few seconds of calibrating
_SUBWORD_EFFORT = 8  # features for each term
_MEANING_EFFORT = 384  # features for each text
_NO_EVIDENCE = "Function words such as “the”, and strings that only share a few letters with known words, do not count."


def plain_document(work: Workspace, document: int) -> None:
    """No word is shaded, but each can be clicked."""
    text = mark_terms(work.corpus.texts.iloc[[document]], text_options(work.settings))
    st.html(shaded_document(text, {}, ACCENT))


def shading_key(favoured: str, rival: str | None) -> str:
    against = f"for {rival}" if rival else "against it"
    return f"Blue words speak for {favoured}; those with a dotted line {against}."


def explain_document(work: Workspace, document: int, about: str | None = None) -> None:
    """One of the corpus's own documents, by the model that was scored on it if there is one."""
    experiment, corpus = work.experiment, work.corpus
    with st.spinner("Explaining…"):
        model = model_for(experiment, work.settings, document)
    if not is_tested(experiment, document):
        st.caption("This is a training document, so the model has seen its label.")
    title, abstract, body = corpus.texts.iloc[document]
    why = model.explain(body, title=title, abstract=abstract)
    numbers, label_sets = corpus.label_sets
    show_explanation(work, model, why, label_sets[numbers[document]], about)


def show_explanation(
    work: Workspace, model: Model, why: Explanation, true: tuple[str, ...] | None = None, about: str | None = None
) -> None:
    """`true` holds the text's own labels, if it has any. Of several labels, the one to open with is `about`."""
    if pd.isna(why.confidence):
        lines = [f"No label: {why.reason}."]
        if why.text.spans:
            lines.append(_NO_EVIDENCE)
        notice("warning", *lines)
        st.html(shaded_document(why.text, {}, NEUTRAL, unseen=why.unseen) + legend(unseen=bool(why.unseen)))
        return
    has_chances = calibrated(work, model, "explanation") and model.calibration().is_checked
    chances = model.probabilities_of(why.scores) if has_chances else None
    if model.has_several_labels:
        winner, rival = _one_of_several(work, why, true, about), None
    else:
        winner, rival = _winner_and_rival(why, true[0] if true else None, chances)
    # Colours follow the open corpus where the model shares its classes.
    labels = work.corpus.labels if set(model.labels) <= set(work.corpus.labels) else model.labels
    colours = lead_colours(labels.index(winner))
    leads = why.by_block(winner, rival)
    _shaded(work, why, leads, {winner: colours[0], rival or f"leaving out {winner}": colours[1]})
    ranked, words = st.columns(2, gap="large")
    with ranked:
        st.subheader("Ranked classes")
        title = f"Score ({CLASSIFIERS[model.settings.classifier].score})" if chances is None else "Probability"
        values = why.scores if chances is None else chances
        display.chart(ranked_classes(values.head(_CLASSES), labels, title, shares=chances is not None))
        if len(values) > _CLASSES:
            st.caption(f"The first {_CLASSES} of {len(values):,} classes.")
    with words:
        st.subheader("Word by word")
        shown = leads.head(_WORDS)
        has_blocks = len(why.parts) > 1 and len(shown)
        display.chart(block_bars(shown) if has_blocks else lead_bars(shown.sum(axis=1), *colours))
        _sums(why, leads, winner, rival)
    if len(why.parts) > 1 and (unseen := counted_unseen(why, winner, rival)[:_UNSEEN]):
        st.subheader("Unseen words, and the training words nearest to them")
        nearest = nearest_words(model, unseen).map(lambda words: ", ".join(words) or "–").add_prefix("nearest in ")
        st.dataframe(nearest.reset_index(names="word"), hide_index=True)


def _winner_and_rival(why: Explanation, true: str | None, chances: pd.Series | None) -> tuple[str, str]:
    """The winner is set against the true class if that is another, or else against the runner-up."""
    winner, runner_up = why.scores.index[:2]
    lead = f"Confidence {why.confidence:.3f}: its lead over the runner-up, not a probability."
    if chances is not None:
        lead = f"Probability {chances[winner]:.1%}. Confidence, its score's lead over the next: {why.confidence:.3f}."
    if why.predicted:
        notice("info", f"Predicted: {winner}" + (f". True class: {true}" if true else ""), lead)
    else:
        notice("warning", f"No label: {why.reason}. The nearest class is {winner}.", lead)
    return winner, true if true and true in why.scores.index and true != winner else runner_up


def _one_of_several(work: Workspace, why: Explanation, true: tuple[str, ...] | None, about: str | None) -> str:
    """Each label is a question of its own, so the user picks one. A mistaken one is offered first."""
    answer = f"Predicted: {SEVERAL.join(why.labels) or NONE_APPLIES}" if why.predicted else f"No label: {why.reason}"
    truth = "" if true is None else f". True labels: {SEVERAL.join(true) or NONE_APPLIES}"
    notice("info" if why.predicted else "warning", answer + truth)
    labels = why.scores.index.tolist()
    mistaken = [label for label in labels if true is not None and (label in true) != (label in why.labels)]
    first = about if about in labels else [*mistaken, *labels][0]
    binding = choice_among(work, "explained_label", labels, first, about=str(hash((*why.text.zones, about))))
    return selectbox("The words for and against", width=320, **binding)


def _shaded(work: Workspace, why: Explanation, leads: pd.DataFrame, colours: dict[str, str]) -> None:
    """`colours` holds the winner's, and then the rival's."""
    part = "all"
    if len(why.parts) > 1:
        binding = choice_among(work, "shaded_part", ["all", *why.parts])
        part = st.segmented_control("Shade the words by", required=True, **binding)
    values = leads.sum(axis=1) if part == "all" else leads[part]
    details = leads if len(why.parts) > 1 else None
    document = shaded_document(why.text, values.to_dict(), *colours.values(), unseen=why.unseen, parts=details)
    st.html(document + legend(colours, bool(why.unseen), counted=len(why.parts) > 1))


def _sums(why: Explanation, leads: pd.DataFrame, winner: str, rival: str | None) -> None:
    shown, others, intercept, total = why.lead_parts(winner, rival, _WORDS)
    whole = f"the lead of {winner} over {rival}" if rival else f"the score of {winner}, which means yes above 0"
    text = (
        f"These words {shown:+.3f}, the others {others:+.3f} and the intercept {intercept:+.3f} make up "
        f"exactly {whole}: {total:.3f}."
    )
    if len(why.parts) > 1:
        text += f" By part: {', '.join(f'{name} {part:+.3f}' for name, part in leads.sum().items())} and the intercept."
    literal(text, quiet=True)
    if "meaning" in why.parts:
        text = "A word's meaning depends on its neighbours, so deleting it changes more than its own share."
        if BETWEEN_WORDS in leads.index[:_WORDS]:
            text += f" “{BETWEEN_WORDS}” is punctuation, stop words and the encoder's start and end marks."
        literal(text, quiet=True)


def calibrated(work: Workspace, model: Model, key: str, *, is_wanted: bool = False) -> bool:
    """Whether the model has probabilities now. Unless `is_wanted`, long work waits for a click too."""
    if model.calibration.is_done:
        return True
    if not model.calibration.is_possible:
        literal("This model's file is of version 1. For probabilities, it must be trained again.", quiet=True)
        return False
    key = f"calibrate_{key}"
    if not st.session_state.get(key) and (work.settings_moved or not (is_wanted or _is_quick(work, model))):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button("Work out probabilities", key=key, icon=":material/play_arrow:")
            st.caption("It takes up to ten fits, so it waits while you change settings.")
        return False
    with progress("Calibrating…") as step:
        model.calibration(step)
    return True


def _is_quick(work: Workspace, model: Model) -> bool:
    settings = model.settings
    index = work.experiment.index(settings)
    effort: float = len(index.tf)
    if settings.subwords:
        effort *= _SUBWORD_EFFORT
    if settings.meaning:
        effort += len(index) * _MEANING_EFFORT
    if settings.classifier != "centroid" or model.has_several_labels:
        effort *= len(model.labels) / 2
    return effort < _UNASKED_EFFORT
