"""Label every row of a table with a model."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import pandas as pd

from stclib.corpus.building import texts_of
from stclib.corpus.columns import choose_columns
from stclib.corpus.corpus import TEXT_FIELDS
from stclib.corpus.table import Table, unused_name
from stclib.corpus.wording import counted, quoted
from stclib.model.model import Model
from stclib.threads import slices

_BATCH_ROWS = 100_000


def texts_for(
    model: Model,
    table: Table,
    *,
    title_column: str | None = None,
    abstract_column: str | None = None,
    body_column: str | None = None,
    title_from: str | None = None,
) -> tuple[pd.DataFrame, list[str]]:
    """The table's texts, read as the training file was unless told otherwise, and a note if that took a guess."""
    chosen = [title_column, abstract_column, body_column]
    trained_on = [model.reading.get(field, "") for field in TEXT_FIELDS]
    # Numbered columns prove nothing: a headerless file without its label column has shifted.
    found = [name in table.frame and table.has_header for name in trained_on if name]
    is_alike = bool(found) and all(found) and chosen == [None] * 3
    title, abstract, body = trained_on if is_alike else chosen
    label = "" if is_alike else None  # otherwise a label column is recognised, so as not to be read as text
    columns = choose_columns(table, label=label, title=title, abstract=abstract, body=body, split="", labelled=False)
    used = {field: getattr(columns, field) for field in TEXT_FIELDS if getattr(columns, field)}
    if title_from is None and (len(used) == 1 or "title" not in used):
        title_from = model.reading.get("title_from")
    texts = texts_of(table, columns, title_from)
    zones = [field for field, name in zip(TEXT_FIELDS, trained_on, strict=True) if name]
    if len(zones) == len(used) == 1 and chosen == [None] * 3 and not title_from:
        # One text is one text, whatever its column is called.
        texts = texts.rename(columns={zones[0]: next(iter(used)), next(iter(used)): zones[0]})
        used = dict(zip(zones, used.values(), strict=True))
    how = "Columns: " + ", ".join(f"{field} is {quoted(name)}" for field, name in used.items()) + "."
    return texts, [] if is_alike else [how]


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
