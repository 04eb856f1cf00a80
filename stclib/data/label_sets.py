"""A text's several labels as one string: to show, or for a file that is read back the same."""

from collections.abc import Callable, Sequence

import numpy as np

from stclib.data.corpus import NONE_APPLIES
from stclib.data.formats.label_lists import SEVERAL, labels_cell


def shown_sets(labels: Sequence[str], matrix: np.ndarray, *, no_answer: str = "") -> np.ndarray:
    """A string for each row of a texts × labels matrix. A row of -1 has `no_answer`."""
    return _named(labels, matrix, lambda names: SEVERAL.join(names) or NONE_APPLIES, no_answer)


def written_sets(labels: Sequence[str], matrix: np.ndarray) -> np.ndarray:
    """JSON lists, which hold any name. `[]` says that no label applies, and an empty cell that there is no answer."""
    return _named(labels, matrix, labels_cell, "")


def _named(labels: Sequence[str], matrix: np.ndarray, name: Callable[[list[str]], str], no_answer: str) -> np.ndarray:
    """Each distinct set is named once."""
    firsts, places = distinct_rows(matrix > 0)
    names = [name([labels[code] for code in np.flatnonzero(matrix[row] > 0).tolist()]) for row in firsts]
    return np.array([*names, no_answer], dtype=object)[np.where(matrix[:, 0] < 0, -1, places)]


def distinct_rows(marks: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Of a boolean matrix: the first row of each distinct kind, and each row's place among those."""
    packed = np.ascontiguousarray(np.packbits(marks, axis=1))  # as one value a row, which sorts far more quickly
    _, firsts, places = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return firsts, places
