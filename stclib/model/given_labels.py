"""scikit-learn's `y`: a label for each text, or an indicator matrix."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import column_or_1d

from stclib.errors import StclibError
from stclib.model.classifiers import dense
from stclib.model.prediction import UNLABELLED

_NO_MATRIX = "Several labels on a text are given as a matrix of 0 and 1, such as MultiLabelBinarizer makes."


class GivenLabels(NamedTuple):
    codes: np.ndarray  # each text's place among `classes`, or texts × labels
    classes: np.ndarray
    is_labelled: np.ndarray


def given_labels(y: Any, texts: int, *, allow_unlabelled: bool) -> GivenLabels:
    if isinstance(y, list | pd.Series) and any(isinstance(row, list | tuple | set) for row in y):
        y = _as_matrix(list(y))
    is_matrix = np.ndim(y) == 2 and np.shape(y)[1] > 1
    labels = _indicators(y, allow_unlabelled) if is_matrix else _classes(y, allow_unlabelled)
    if len(labels.codes) != texts:
        raise StclibError(f"There are {texts:,} texts but {len(labels.codes):,} labels.")
    return labels


def _as_matrix(rows: list[Any]) -> np.ndarray:
    if not all(isinstance(row, list | tuple) for row in rows) or len(set(map(len, rows))) > 1:
        raise StclibError(_NO_MATRIX)
    return np.array(rows)


def _classes(y: Any, allow_unlabelled: bool) -> GivenLabels:
    """Sorted by value, as scorers assume, whatever order a Categorical has."""
    is_plain = isinstance(y, pd.Series) and not isinstance(y.dtype, pd.CategoricalDtype)
    values = y if is_plain else column_or_1d(np.asarray(y))
    is_labelled = ~np.asarray(pd.isna(values))
    if not allow_unlabelled and not is_labelled.all():
        raise StclibError(
            f"Label number {np.argmin(is_labelled)} is missing. Drop that text, label it, or set use_unlabelled."
        )
    if allow_unlabelled:
        # NumPy turns the -1 in a list of names into "-1". Beside a single other class, -1 is a class too.
        is_known = is_labelled & ~pd.Series(values, dtype=object).isin([UNLABELLED, str(UNLABELLED)]).to_numpy()
        if len(pd.unique(values[is_known])) > 1:
            is_labelled = is_known
    codes = np.full(len(values), UNLABELLED)
    codes[is_labelled], classes = pd.factorize(values[is_labelled], sort=True)
    if classes.dtype.kind == "f" and (np.asarray(classes) % 1 != 0).any():
        raise StclibError("The labels are fractions, which look like measurements. Give classes.")
    return GivenLabels(codes, np.asarray(classes), is_labelled)


def _indicators(y: Any, allow_unlabelled: bool) -> GivenLabels:
    matrix = np.asarray(dense(y))
    if matrix.dtype.kind in "fO":
        matrix = np.where(pd.isna(matrix), UNLABELLED, matrix)
    is_labelled = (matrix != UNLABELLED).any(axis=1) if allow_unlabelled else np.ones(len(matrix), bool)
    if not np.isin(matrix[is_labelled], [0, 1]).all():
        raise StclibError(_NO_MATRIX)
    names = y.columns if isinstance(y, pd.DataFrame) and y.columns.is_unique else range(matrix.shape[1])
    return GivenLabels(matrix == 1, np.asarray(names), is_labelled)
