"""Classify one text that the user types."""

from typing import Any

import streamlit as st

from stclib.dashboard.explanation import calibrated, show_explanation
from stclib.dashboard.text import notice
from stclib.dashboard.use.model import model_in_use
from stclib.dashboard.workspace import Workspace
from stclib.data.corpus import TEXT_FIELDS
from stclib.data.new_texts import trained_columns
from stclib.model.model import Model


def text_tab(work: Workspace) -> None:
    model = model_in_use(work)
    parts = _text_boxes(model)
    if not any(text.strip() for text in parts.values()):
        return
    has_target = model.settings.target_accuracy is not None
    if has_target and not work.settings_moved:
        calibrated(work, model, "text", is_wanted=True)
    if has_target and not model.calibration.is_done:
        notice("warning", "The target accuracy is not applied until the probabilities are worked out.")
        model = model.with_thresholds(model.settings.min_confidence, None)
    show_explanation(work, model, model.explain(**parts))


def _text_boxes(model: Model) -> dict[str, str]:
    """A form, so that one click sends every box. There is a box for each column that the model learnt from."""
    kept: dict[str, Any] = {"persist_state": "session"}
    zones = list(trained_columns(model.reading) or TEXT_FIELDS)
    parts = {}
    with st.form("typed", border=False):
        if len(zones) > 1:
            short = [field for field in zones if field != "body"]
            for field, place in zip(short, st.columns(len(short)), strict=True):
                parts[field] = place.text_input(field.capitalize(), key=f"typed_{field}", **kept)
        if len(zones) == 1 or "body" in zones:
            hint = "Type or paste a text. Any box may stay empty." if parts else "Type or paste a text."
            parts["text"] = st.text_area("Text", key="typed_body", placeholder=hint, **kept)
        st.form_submit_button("Classify", type="primary")
    return parts
