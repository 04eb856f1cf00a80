"""Label new texts, see why, and choose how many go through unread."""

import streamlit as st

from stclib.ui.classifying import label_text, model_in_use
from stclib.ui.controls import tabs
from stclib.ui.file_labelling import label_file
from stclib.ui.page import page
from stclib.ui.thresholds import choose_confidence, choose_target

PARTS = {
    "One text": label_text,
    "A file": label_file,
    "Target accuracy": choose_target,
    "Confidence threshold": choose_confidence,
}

with page("Classify", needs_labels=False) as work:
    st.title("Classify")
    model = model_in_use(work)
    for tab, show in zip(tabs("classify_tab", list(PARTS)), PARTS.values(), strict=True):
        if tab.open:
            with tab:
                show(work, model)
