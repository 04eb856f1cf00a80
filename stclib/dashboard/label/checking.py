"""Check labels: the doubtful ones, texts under two labels, and rows that were set aside."""

import numpy as np
import pandas as pd
import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.explanation import plain_document, shading_key
from stclib.dashboard.label.edits import (
    another_class,
    class_label,
    last_step,
    recording,
    session_of,
    step_button,
    undo_button,
)
from stclib.dashboard.scores import score_line
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import progress
from stclib.dashboard.workspace import Workspace
from stclib.data.formats.label_lists import labels_cell
from stclib.labelling.advice import KEYS, explained
from stclib.labelling.doubts import LabelReview, conflicts
from stclib.labelling.history import ADVISED, CORRECTED, KEPT, RESTORED, SET_ASIDE, CurrentLabels, LabelEdit, RowId
from stclib.labelling.session import LabelSession, has_score
from stclib.views.chart import ACCENT, AGAINST
from stclib.views.explanation import shaded_document
from stclib.wording import counted, quoted, row_list

_SHOWN = 500


def check_labels(work: Workspace) -> None:
    session, now = session_of(work)
    if not work.corpus.has_labels:
        notice("info", "There is nothing to check until two classes have labels.")
        undo_button(work, now)
    else:
        if has_score(work.experiment):
            score_line(work)
        if session.review is None:
            with progress("Checking every label…") as step:
                session.review = LabelReview(work.experiment, session.ids, now, work.settings, step)
        _doubts(work, session, session.review, now)
        _conflicts(work, session)
    if now.aside:
        _set_aside(work, session, now)


def _doubts(work: Workspace, session: LabelSession, checks: LabelReview, now: CurrentLabels) -> None:
    found = checks.doubts(now)
    if found.empty:
        notice("success", "No label is in doubt: fitted without each document, the model prefers no other class.")
        undo_button(work, now)
        literal(last_step(work, session, now), quiet=True)
        return
    st.caption(
        f"For {counted(len(found), 'document')}, a model fitted without them prefers another answer; the least "
        "probable label is first. Further down, it is more often the model that is wrong. Tick rows to act on several."
    )
    found = found.head(_SHOWN)
    places = found.index.to_numpy()
    chances = {"probability": 100 * found["probability"], "of the label": 100 * found["own"]}
    are_separate = work.corpus.has_separate_labels
    listed = found[["row", "label", "doubt" if are_separate else "suggested"]].assign(**chances)
    listed["part"] = np.where(np.isin(places, work.experiment.plan.test_rows), "test", "training")
    ticked = _ticked(work, "doubts", listed, places) or [0]
    first = int(places[ticked[0]])
    rows = session.ids.at(places[ticked])
    suggested = tuple(found["cell" if are_separate else "suggested"].iloc[ticked])
    many = f" {len(rows):,}" if len(rows) > 1 else ""
    with st.container(horizontal=True, vertical_alignment="center"):
        accepted = LabelEdit(CORRECTED, rows, suggested, ADVISED)
        step_button(work, f"Accept{many}", "accept", accepted, "A", type="primary")
        step_button(work, f"Keep{many}", "keep", LabelEdit(KEPT, rows), "K")
        step_button(work, f"Set aside{many}", "aside", LabelEdit(SET_ASIDE, rows, how=ADVISED), "X")
        _another_answer(work, rows, first)
        undo_button(work, now)
        literal(last_step(work, session, now), quiet=True)
    _why(work, checks, found.iloc[ticked[0]], first)


def _another_answer(work: Workspace, rows: tuple[RowId, ...], first: int) -> None:
    corpus = work.corpus
    key = f"label_other_{len(work.project.history)}_{first}"

    def corrected(cell: str) -> LabelEdit:
        return LabelEdit(CORRECTED, rows, (cell,) * len(rows), ADVISED)

    if not corpus.has_separate_labels:
        another_class(work, corpus.labels, key, corrected, width=220)
        return
    numbers, label_sets = corpus.label_sets
    with st.popover("Other labels", key=f"{key}_box"), st.form(f"{key}_form", border=False):
        st.multiselect("Labels", corpus.labels, label_sets[numbers[first]], key=key, width=360)
        give = recording(work, lambda: corrected(labels_cell(st.session_state[key])))
        st.form_submit_button("Give these", on_click=give)


def _ticked(work: Workspace, name: str, listed: pd.DataFrame, places: np.ndarray) -> list[int]:
    """Shows the rows with their texts. The ticks belong to these very rows, and go when they change."""
    texts = work.corpus.texts.iloc[places].set_axis(listed.index)
    shown = pd.concat([listed, texts.loc[:, (texts != "").any()]], axis=1)
    share = st.column_config.NumberColumn(format="%.1f%%", alignment="left")
    formats = {"probability": share, "of the label": share}
    key = f"label_{name}_{len(work.project.history)}_{hash(places.tobytes())}"
    return sorted(display.ticked_rows(shown, key, rows=6, height=235, formats=formats))


def _why(work: Workspace, checks: LabelReview, doubt: pd.Series, place: int) -> None:
    label, suggested = doubt["label"], doubt["suggested"]
    verdict = doubt.get("doubt") or f"the model suggests {quoted(suggested)}"
    literal(f"Row {doubt['row']} is labelled {quoted(label)}, and {verdict}.")
    favoured, rival = (doubt["doubted"], None) if "doubted" in doubt else (suggested, label)
    with progress("Explaining…"):
        why = explained(checks.adviser_without(place), work.corpus.texts.iloc[place])
    if why and {favoured, rival or favoured} <= set(why.scores.index):
        st.html(shaded_document(why.text, why.for_against(favoured, rival).to_dict(), ACCENT, AGAINST))
        literal(shading_key(favoured, rival), quiet=True)
    else:
        plain_document(work, place)


def _conflicts(work: Workspace, session: LabelSession) -> None:
    corpus = work.corpus
    found = work.computed.remember("conflicts", lambda: conflicts(corpus))
    if not found:
        return
    documents = found[0]
    names = corpus.label_names(documents)
    st.subheader("One text, two labels")
    literal(
        f"{counted(len(found), 'text')} left to settle. This one is in {row_list(corpus.rows[documents], [])}. "
        "Choose the label for all its copies."
    )
    plain_document(work, documents[0])
    with st.container(horizontal=True, key="label_copies"):
        for number, (name, count) in enumerate(pd.Series(names).value_counts().head(KEYS).items(), 1):
            others = session.ids.at(documents[names != name])
            step = LabelEdit(CORRECTED, others, (corpus.label_cells(documents[names == name])[0],) * len(others))
            label = f"{class_label(str(name))} ({counted(count, 'row')})"
            step_button(work, label, f"copies{number}", step, str(number))
        step_button(work, "Keep as they are", "keep_copies", LabelEdit(KEPT, session.ids.at(documents)))
        step_button(work, "Set all aside", "copies_aside", LabelEdit(SET_ASIDE, session.ids.at(documents)))


def _set_aside(work: Workspace, session: LabelSession, now: CurrentLabels) -> None:
    places = np.sort(session.ids.positions(list(now.aside)))
    st.subheader(f"{counted(len(places), 'row')} set aside")
    shown = places[: display.SHOWN_ROWS]
    ticked = _ticked(work, "set_aside", pd.DataFrame({"row": work.corpus.rows[shown]}), shown)
    label = f"Bring back {len(ticked):,}" if ticked else "Bring back all"
    step_button(work, label, "restore", LabelEdit(RESTORED, session.ids.at(places[ticked] if ticked else places)))
