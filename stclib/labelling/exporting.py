"""The file as it now stands. Its labels come from the file and the user alone, never from a model."""

import numpy as np
import pandas as pd

from stclib.data.corpus import DRAW_COLUMN, Columns, Corpus
from stclib.data.formats.formula_guard import LABEL_SOURCE
from stclib.data.formats.table import Table, repeated, unused_name
from stclib.data.splitting.given_split import (
    ADVISED_TEST,
    DRAWN_BY_MODEL,
    DRAWN_BY_SEARCH,
    DRAWN_TO_TEST,
    DRAWN_TO_TRAIN,
    SKIPPED_TEST,
)
from stclib.labelling.history import PICKED, RANDOM, SEARCHED, CurrentLabels, among, label_cells


def labelled_table(table: Table, columns: Columns, ids: np.ndarray, now: CurrentLabels, corpus: Corpus) -> pd.DataFrame:
    """Every row and column in order, then `drawn_as` and `label_source`. `corpus` is what this history gives."""
    cells = label_cells(table, columns, ids, now, corpus.placeholder_columns)
    if corpus.has_labels:  # merged classes under their new names
        cells.iloc[corpus.documents] = corpus.label_cells(corpus.documents)
    aside = among(ids, now.aside)
    sources = {
        "set aside": aside,
        "labelled here": among(ids, now.drawn),
        "corrected": among(ids, now.labels),
        "file": (cells.str.strip() != "").to_numpy(),
    }
    frame = table.frame.assign(**{str(cells.name): cells.mask(aside, "")})
    if now.frozen is not None:
        frame[DRAW_COLUMN] = _draws(table, ids, now)
    source = pd.array(np.select(list(sources.values()), list(sources), ""), dtype="str")
    return frame.assign(**{unused_name(LABEL_SOURCE, frame): source})


def _draws(table: Table, ids: np.ndarray, now: CurrentLabels) -> pd.Series:
    """How each row was drawn, for `with_draws` to read. What an earlier export recorded stays."""
    draws = table.frame[DRAW_COLUMN] if DRAW_COLUMN in table.frame else repeated("", len(table))
    was_advised = (draws == ADVISED_TEST).to_numpy()
    draws = draws.mask(draws == DRAWN_TO_TEST, "")  # the frozen test documents take their place
    rows_by_draw = {
        SKIPPED_TEST: now.skipped_test_rows,
        DRAWN_TO_TRAIN: now.drawn_as(RANDOM),
        DRAWN_BY_MODEL: now.drawn_as(PICKED),
        DRAWN_BY_SEARCH: now.drawn_as(SEARCHED),
        DRAWN_TO_TEST: now.test_rows,
        ADVISED_TEST: now.advised_test_rows,
    }
    for draw, rows in rows_by_draw.items():
        draws = draws.mask(among(ids, rows), draw)
    return draws.mask(was_advised, ADVISED_TEST)
