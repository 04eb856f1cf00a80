"""Label new texts, and see why."""

import streamlit as st

from stclib.ui import classifying
from stclib.ui.controls import tabs
from stclib.ui.explanation import show_explanation
from stclib.ui.page import page

with page("Classify", needs_labels=False) as work:
    st.title("Classify")
    model = classifying.model_in_use(work)
    typed, file, threshold = tabs("classify_tab", ["One text", "A file", "Confidence threshold"])

    if typed.open:
        with typed:
            parts = classifying.text_boxes(model)
            if any(text.strip() for text in parts.values()):
                why = model.explain(**parts)
                show_explanation(model, why, work.corpus.labels)
    if file.open:
        with file:
            classifying.label_file(work, model)
    if threshold.open:
        with threshold:
            classifying.choose_threshold(work)
