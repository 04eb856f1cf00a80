"""The Classify page's parts."""

import io
from typing import Any

import pandas as pd
import streamlit as st

from stclib.corpus.corpus import TEXT_FIELDS
from stclib.model.inputs import trained_columns
from stclib.model.labelling import Unlabelled, labelled_rows, table_for, texts_for
from stclib.model.model import Model
from stclib.model.storage import load_model
from stclib.ui import display
from stclib.ui.controls import setting
from stclib.ui.text import literal, notice
from stclib.ui.uploads import uploader
from stclib.ui.waiting import held_out
from stclib.ui.workspace import Workspace
from stclib.views.chart import percent
from stclib.views.curves import coverage_chart
from stclib.views.tables import settings_line


def model_in_use(work: Workspace) -> Model:
    """A loaded model if there is one, or else the corpus's with the sidebar's settings."""
    with st.container(horizontal=True, vertical_alignment="center"):
        description = st.empty()
        with st.popover("Load a model"):
            uploader(work, "Model file", "model_upload", lambda files: setattr(work, "model", load_model(files[0])))
        if work.model:
            st.button("Unload it", on_click=setattr, args=(work, "model", None))
    with description:
        if work.model:
            literal(
                f"Using a loaded model ({settings_line(work.model.settings)}). The sidebar does not affect it.",
                quiet=True,
            )
            return work.model
        with st.spinner("Training…", show_time=True):
            model = work.experiment.train(work.settings)
        fitted_on = f"{work.experiment.training_summary} of {work.corpus.name}"
        literal(f"Fitted on {fitted_on} ({settings_line(work.settings)}).", quiet=True)
        return model


def text_boxes(model: Model) -> dict[str, str]:
    """A form, so that one click sends every box. There is a box for each column that the model learnt from."""
    kept: dict[str, Any] = {"persist_state": "session"}
    with st.form("typed", border=False):
        zones, parts = list(trained_columns(model.reading) or TEXT_FIELDS), {}
        if len(zones) > 1:
            short = [field for field in zones if field != "body"]
            for field, place in zip(short, st.columns(len(short)), strict=True):
                parts[field] = place.text_input(field.capitalize(), key=f"typed_{field}", **kept)
        if len(zones) == 1 or "body" in zones:
            hint = "Type or paste a text." + " Any box may stay empty." * bool(parts)
            parts["text"] = st.text_area("Text", key="typed_body", placeholder=hint, **kept)
        st.form_submit_button("Classify", type="primary")
    return parts


def label_file(work: Workspace, model: Model) -> None:
    def take(files: tuple[io.BytesIO, ...]) -> None:
        work.to_label = table_for(model, files)

    uploader(work, "Texts to label, in any format that the Corpus page reads", "texts_upload", take)
    if (table := work.to_label) is None:
        return
    with st.expander("Choose the text columns yourself"):
        chosen = {
            f"{field}_column": place.selectbox(
                field.capitalize(), list(table.frame), None, placeholder="guessed", key=f"to_label_{field}"
            )
            for field, place in zip(TEXT_FIELDS, st.columns(3), strict=True)
        }

    def label() -> tuple[pd.DataFrame, list[str]]:
        texts, how = texts_for(model, table, **chosen)
        labelled, unlabelled = pd.concat(labelled_rows(model, table, texts)), Unlabelled()
        unlabelled.add(labelled)
        return labelled, [*table.notes, *how, *unlabelled.notes(table)]

    with st.spinner("Labelling…", show_time=True):
        labelled, notes = work.labelled.get((model, table, *chosen.values()), label)
    notice(
        "success", f"{table.name}: {len(table):,} rows. Confidence is the lead over the runner-up, not a probability."
    )
    display.table(labelled, "predictions", first=["predicted", "confidence"])
    notice("info", *notes)


def choose_threshold(work: Workspace) -> None:
    if work.model:
        notice(
            "info",
            "A loaded model keeps the threshold that it was saved with. Unload it to choose one for this corpus.",
        )
        return
    predictions, threshold = held_out(work), work.settings.min_confidence
    st.caption(
        "A higher threshold leaves unsure texts unlabelled, so the rest are more often right. The curve is from "
        "cross-validation on the training documents. Click a point to use its threshold; "
        "choose again if you change classifier."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.number_input(
            "Confidence threshold", 0.0, step=0.01, format="%.3f", width=220, **setting(work, "min_confidence")
        )
        curve = predictions.coverage_curve(threshold)
        now = curve.set_index("threshold").loc[threshold]
        literal(f"It labels {percent(now['coverage'])} of texts, and {percent(now['accuracy'])} of those rightly.")
    display.chart(
        coverage_chart(curve, threshold),
        key=f"coverage_{abs(hash(work.settings))}",
        on_click=lambda point: work.change(min_confidence=point["threshold"]),
    )
