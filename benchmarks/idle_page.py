"""The peer for Home: one slider, one metric and three cached charts, computing nothing."""

from typing import Any

import altair as alt
import pandas as pd
import streamlit as st


@st.cache_resource
def charts() -> list[tuple[pd.DataFrame, dict[str, Any]]]:
    spec = alt.Chart().mark_bar().encode(x="value:Q", y="name:N").properties(height=160).to_dict()
    data_free = {key: value for key, value in spec.items() if key not in ("data", "datasets")}
    return [(pd.DataFrame({"name": list("abcde"), "value": range(start, start + 5)}), data_free) for start in range(3)]


st.metric("Title", st.slider("Title", 0.0, 5.0, 1.0, 0.25, key="title_weight"))
for data, spec in charts():
    st.vega_lite_chart(data, spec)
