"""Label every row of a table with a model."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stclib.corpus.columns import roles_note
from stclib.corpus.reading import Source, read_table
from stclib.formats.table import Table, unused_name
from stclib.model.inputs import table_texts, trained_columns
from stclib.model.model import Model
from stclib.threads import slices
from stclib.wording import counted, quoted

_BATCH_ROWS = 100_000


def table_for(model: Model, files: Source, **options: Any) -> Table:
    """`read_table`, except that a first row which names a training column is known to be a header."""
    table = read_table(files, **options)
    known = {name.casefold() for name in trained_columns(model.reading).values()}
    is_header = not table.has_header and known & {cell.strip().casefold() for cell in table.frame.iloc[0]}
    if is_header and "header" not in options:
        return read_table(files, header=True, **options)
    return table


def texts_for(
    model: Model, table: Table, *, title_from: str | None = None, **columns: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The table's texts, and notes unless they were read just as the training file was."""
    chosen = {flag.removesuffix("_column"): name for flag, name in columns.items() if name is not None}
    (texts, used), trained = table_texts(table, model.reading, chosen, title_from), trained_columns(model.reading)
    if used == trained:
        return texts, []
    notes = [roles_note(used)]
    if missing := [name for field, name in trained.items() if field not in used]:
        notes.append(f"The model also learnt from {quoted(*missing)}, for which no column was found.")
    return texts, notes


def labelled_rows(model: Model, table: Table, texts: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """The table in batches, with `predicted`, `confidence` and, last, the reason for any missing label."""
    frame = table.frame
    for name in ("predicted", "confidence"):
        frame = frame.rename(columns={name: unused_name(f"{name} (file)", frame)})
    for batch in slices(len(frame), _BATCH_ROWS):
        predictions = model.predict_zones(texts[batch]).rename(columns={"reason": unused_name("reason", frame)})
        yield pd.concat([frame[batch], predictions], axis=1)


class Unlabelled:
    """Gathers, over the batches of `labelled_rows`, the rows that got no label."""

    def __init__(self) -> None:
        self._rows: dict[str, list[np.ndarray]] = defaultdict(list)

    def add(self, batch: pd.DataFrame) -> None:
        reasons = batch.iloc[:, -1]
        for reason in set(reasons.unique()) - {""}:
            self._rows[reason].append(batch.index[reasons == reason].to_numpy())

    def notes(self, table: Table) -> Iterator[str]:
        for reason, parts in sorted(self._rows.items()):
            hit = np.isin(np.arange(len(table)), np.concatenate(parts))
            yield f"{counted(int(hit.sum()), 'row')} got no label ({reason}): {table.describe_rows(hit)}."
