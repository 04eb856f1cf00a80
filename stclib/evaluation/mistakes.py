"""Which documents went wrong, and which classes are confused."""

import numpy as np
import pandas as pd

from stclib.data.corpus import Corpus
from stclib.evaluation.metrics import label_marks
from stclib.evaluation.result import NO_LABEL, Result
from stclib.features.weighting.statistics import inverse


def document_table(corpus: Corpus, documents: np.ndarray, **columns: object) -> pd.DataFrame:
    """Row number, label, the given columns, the texts and the file's other columns; indexed by document."""
    table = pd.DataFrame({"row": corpus.rows[documents]}, index=documents)
    if corpus.has_labels:
        table["label"] = corpus.label_names(documents)
    fields = list(corpus.filled_fields)
    table = table.assign(**columns)
    extra = corpus.extra.iloc[documents].set_axis(documents)
    taken = {*table.columns, *fields}
    extra = extra.rename(columns=lambda name: f"{name} (file)" if name in taken else name)
    # Short columns such as an ID go before the texts, where they stay in sight.
    return pd.concat([table, extra.iloc[:, :2], corpus.texts[fields].iloc[documents], extra.iloc[:, 2:]], axis=1)


def label_names(owner: Corpus | Result, codes: np.ndarray | tuple[int, int]) -> np.ndarray:
    return np.array([*owner.labels, NO_LABEL], dtype=object).take(codes)


def picked_cell(result: Result, row: int, column: int) -> tuple[int, int]:
    """The (true, predicted) codes of a cell of the drawn matrix, whose last column is the unlabelled."""
    return row, column if column < len(result.labels) else -1


def cell_documents(corpus: Corpus, result: Result, cell: tuple[int, int] | None) -> pd.DataFrame:
    """The test documents of one (true, predicted) cell; with no cell, every mistake."""
    wanted = ~result.is_right if cell is None else _in_cell(result, *cell)
    return document_table(corpus, result.tested[wanted], predicted=result.predicted_names[wanted]).sort_index()


def _in_cell(result: Result, true: int, predicted: int) -> np.ndarray:
    """With several labels, (a, a) is a found, (a, -1) a missed, (-1, b) b wrongly added, and (a, b) both of those."""
    if not result.has_several_labels:
        return (result.true == true) & (result.predicted == predicted)
    found, given, belongs = label_marks(result.true, result.predicted)
    if true == predicted:
        return found[:, true]
    wanted = np.ones(result.test, bool)
    if true >= 0:
        wanted &= belongs[:, true] & ~found[:, true]
    if predicted >= 0:
        wanted &= given[:, predicted] & ~found[:, predicted]
    return wanted


def most_confused(result: Result, limit: int) -> pd.DataFrame:
    """The fullest cells off the diagonal. Predicted -1 is the unlabelled column.

    With several labels, a cell counts the documents in which one was missed and the other wrongly added.
    """
    mistakes = _mistakes(result)
    true, column = _fullest_cells(mistakes, limit)
    counts = mistakes[true, column]
    predicted = np.where(column < len(result.labels), column, -1)
    shares = counts * inverse(result.per_class["support"].to_numpy())[true]
    return pd.DataFrame({"true": true, "predicted": predicted, "count": counts, "share": shares})


def cell_in_words(result: Result, cell: tuple[int, int]) -> str:
    true, predicted = label_names(result, cell)
    if not result.has_several_labels:
        return f"True {true}, predicted {predicted}"
    if cell[0] == cell[1]:
        return f"{true} found"
    parts = [f"{true} missed"] * (cell[0] >= 0) + [f"{predicted} wrongly added"] * (cell[1] >= 0)
    return " and ".join(parts)


def confused_classes(result: Result, limit: int) -> np.ndarray:
    """Every class or, if there are more than `limit`, those in the largest confusions."""
    everything = np.arange(len(result.labels))
    if len(everything) <= limit:
        return everything
    involved = np.column_stack(_fullest_cells(_mistakes(result), limit * limit)).ravel()
    return np.sort(pd.unique(np.concatenate([involved[involved < len(everything)], everything]))[:limit])


def _mistakes(result: Result) -> np.ndarray:
    """The confusion matrix with an empty diagonal, and one more column for the unlabelled."""
    unlabelled = result.per_class.get("unlabelled", np.zeros(len(result.labels), int))
    mistakes = np.column_stack([result.confusion, unlabelled])
    np.fill_diagonal(mistakes, 0)
    return mistakes


def _fullest_cells(counts: np.ndarray, limit: int) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = np.nonzero(counts)
    fullest = np.argsort(-counts[rows, columns], kind="stable")[:limit]
    return rows[fullest], columns[fullest]
