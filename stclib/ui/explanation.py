"""Why a text got its label."""

import pandas as pd
import streamlit as st

from stclib.catalogue import CLASSIFIERS
from stclib.model.model import Explanation, Model
from stclib.ui import display
from stclib.ui.text import literal, notice
from stclib.views.bars import class_bars, lead_bars, lead_colours
from stclib.views.shading import shaded_document

_WORDS = 12
_CLASSES = 8


def show_explanation(
    model: Model, why: Explanation, known_labels: tuple[str, ...], true_label: str | None = None
) -> None:
    """The winner is set against the true class if that is another, or else against the runner-up."""
    if pd.isna(why.confidence):
        notice("warning", f"No label: {why.reason}.")
        st.html(shaded_document(why.text, {}, "#000000"))
        return
    winner, runner_up = why.scores.index[:2]
    rival = true_label if true_label in model.labels and true_label != winner else runner_up
    confidence = f"Confidence {why.confidence:.3f}: its lead over the runner-up, not a probability."
    if why.predicted:
        notice("info", f"Predicted: {winner}" + (f". True class: {true_label}" if true_label else ""), confidence)
    else:
        notice("warning", f"No label: {why.reason}. The nearest class is {winner}.", confidence)
    # Colours follow the open corpus where the model shares its classes.
    labels = known_labels if set(model.labels) <= set(known_labels) else model.labels
    colours, lead = lead_colours(labels.index(winner)), why.for_against(winner, rival)
    st.html(shaded_document(why.text, lead.to_dict(), *colours))
    literal(f"Coloured words speak for {winner}; those with a dotted line speak for {rival}.", quiet=True)
    ranked, words = st.columns(2, gap="large")
    with ranked:
        st.subheader("Ranked classes")
        scores = why.scores.head(_CLASSES)
        title = f"Score ({CLASSIFIERS[model.settings.classifier].score})"
        display.chart(
            class_bars(
                "ranked-classes", title, labels, pd.Index(labels).get_indexer(scores.index), scores.to_numpy(), ".3f"
            )
        )
    with words:
        st.subheader("Word by word")
        display.chart(lead_bars(lead.head(_WORDS), *colours))
        shown, others, intercept, total = why.lead_parts(winner, rival, _WORDS)
        literal(
            f"These words {shown:+.3f}, the others {others:+.3f} and the intercept {intercept:+.3f} make up "
            f"exactly the lead of {winner} over {rival}: {total:.3f}.",
            quiet=True,
        )
