"""Label every row of a table with a model."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from stclib.corpus import new_texts
from stclib.corpus.reading import Source
from stclib.formats.table import Table, unused_name
from stclib.model.model import Model
from stclib.threads import slices
from stclib.wording import counted

_BATCH_ROWS = 100_000


def table_for(model: Model, files: Source, **options: Any) -> Table:
    return new_texts.table_for(model.reading, files, **options)


def texts_for(model: Model, table: Table, **columns: Any) -> tuple[pd.DataFrame, list[str]]:
    return new_texts.texts_for(model.reading, table, **columns)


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
