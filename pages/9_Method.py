"""The formulas in plain words, with their sources."""

import streamlit as st

from stclib.ui.page import page
from stclib.views.method import method_markdown

with page("Method", needs_labels=False):
    st.title("Method")
    st.markdown(method_markdown(), width=900)
