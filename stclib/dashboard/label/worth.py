"""Is more labelling worth it?"""

from functools import partial

import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.label.edits import session_of
from stclib.dashboard.scores import score_line
from stclib.dashboard.text import notice
from stclib.dashboard.waiting import remembered
from stclib.dashboard.workspace import Workspace
from stclib.labelling import learning_curves
from stclib.labelling.history import labelled_corpus
from stclib.labelling.session import has_score
from stclib.views.labelling import batch_chart, learning_chart


def is_it_worth_it(work: Workspace) -> None:
    session, now = session_of(work)
    project = work.project
    settings = work.settings
    if not has_score(work.experiment):
        notice("info", "Too early to tell: a score needs two classes to train on and a test document. Keep labelling.")
        return
    score_line(work)
    fit = partial(learning_curves.learning_curve, work.experiment, settings)
    curve = remembered(work, ("curve", settings), "Fitting on fewer labels…", fit)
    notice("info", curve.sentence)
    left, right = st.columns(2, gap="large")
    with left:
        st.subheader("Learning curve")
        display.chart(learning_chart(curve.points))
        pooled = " This uses one training and one test part, not the folds." if work.experiment.folds else ""
        st.caption(f"Random parts of today's training labels, with the 95% interval of each score.{pooled}")
    with right:
        st.subheader("After each batch")
        if now.frozen is None:
            st.caption("No label has changed yet. The first change freezes the test documents, for every page.")
            return
        read = partial(labelled_corpus, project.table, project.columns, project.row_ids, **work.source.corpus_options)
        score = partial(learning_curves.batch_scores, work.experiment, session.ids, now, read, settings)
        display.chart(batch_chart(remembered(work, ("batches", settings), "Scoring the earlier batches…", score)))
        st.caption("The training labels as they stood then, each scored on today's test documents and their labels.")
