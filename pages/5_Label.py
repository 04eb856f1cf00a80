"""Which labels should I add or mend?"""

import streamlit as st

from stclib.dashboard import naming
from stclib.dashboard.controls import tabs
from stclib.dashboard.label import checking, edits, export, next_text, worth
from stclib.dashboard.page import page
from stclib.labelling.history import current_labels

TABS = {
    "Label next": next_text.label_next,
    "Describe the classes": naming.describe_classes,
    "Check labels": checking.check_labels,
    "Is more labelling worth it?": worth.is_it_worth_it,
    "Export labels": export.export_labels,
}

with page("Label") as work:
    is_labelling = len(work.corpus.unlabelled) or current_labels(work.project.history).drawn
    tabs(work, "label_tab", TABS, default="Label next" if is_labelling else "Check labels")
    st.html(edits.keys_html(), unsafe_allow_javascript=True)
