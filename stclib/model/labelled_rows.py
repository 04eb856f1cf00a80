"""Label every row of a table with a model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
import pandas as pd

from stclib.data.formats.table import Table, unused_name
from stclib.model.confidence.routing import target_text
from stclib.model.confidence.unfamiliar import drift_of, unfamiliar_groups
from stclib.model.model import Model
from stclib.threads import slices
from stclib.wording import counted

PLAIN = ("predicted", "confidence")
WITH_PROBABILITIES = (*PLAIN, "probability", "familiarity")
WITH_GUESSES = (*WITH_PROBABILITIES, "first guess", "second guess", "second probability")
_BATCH_ROWS = 100_000


def labelled_rows(
    model: Model, table: Table, texts: pd.DataFrame, added: Sequence[str] = PLAIN
) -> Iterator[pd.DataFrame]:
    """The table in batches, with the `added` columns and, last, the reason for any missing label.

    With several labels on a text, each label's probability comes with that of the whole set.
    """
    frame = table.frame
    calibrated = added != PLAIN
    by_label = [f"probability of {label}" for label in model.labels] if calibrated and model.has_several_labels else []
    for name in [*added, *by_label]:
        frame = frame.rename(columns={name: unused_name(f"{name} (file)", frame)})
    for batch in slices(len(frame), _BATCH_ROWS):
        predictions = model.predict_zones(texts[batch], calibrated=calibrated)[[*added, "reason"]]
        if by_label:
            chances = model.calibration().probabilities(model.scores(texts[batch]))
            each_label = pd.DataFrame(chances, predictions.index, by_label)
            predictions = pd.concat([predictions[list(added)], each_label, predictions["reason"]], axis=1)
        yield pd.concat([frame[batch], predictions.rename(columns={"reason": unused_name("reason", frame)})], axis=1)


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


class LabelledTable:
    """A whole table, labelled and parted into the rows that go through and those for a person."""

    def __init__(self, model: Model, table: Table, texts: pd.DataFrame, notes: list[str], calibrated: bool) -> None:
        self.model = model
        self._name = table.name
        self._texts = texts
        self.rows = pd.concat(labelled_rows(model, table, texts, WITH_GUESSES if calibrated else PLAIN))
        unlabelled = Unlabelled()
        unlabelled.add(self.rows)
        self.notes = [*table.notes, *notes, *unlabelled.notes(table)]
        self._is_automatic = (self.rows.iloc[:, -1] == "").to_numpy()  # there is no reason against a label
        self.label_columns = ["predicted", "confidence"]
        self.guess_columns: list[str] = []
        self.drift = None
        if calibrated:
            self.label_columns = ["predicted", "probability"]
            self.guess_columns = ["first guess", "probability", "second guess", "second probability"]
            self.drift = drift_of(model, texts, self.rows["familiarity"].to_numpy())

    @property
    def summary(self) -> list[str]:
        rows = len(self.rows)
        automatic = int(self._is_automatic.sum())
        parted = f"{automatic:,} ({automatic / rows:.0%}) labelled automatically, {rows - automatic:,} to a person"
        said = [f"{self._name}: {counted(rows, 'row')}; {parted}."]
        promise = self.model.promise
        if promise and promise.accepted and not promise.is_biased:
            return [*said, f"The model promised about {promise.share:.0%} at {target_text(promise.target)} accuracy."]
        return [*said, promise.summary] if promise else said

    @property
    def automatic(self) -> pd.DataFrame:
        return self.rows[self._is_automatic]

    @property
    def for_a_person(self) -> pd.DataFrame:
        return self.rows[~self._is_automatic].drop(columns="predicted")

    @cached_property
    def _members(self) -> pd.Series:
        return unfamiliar_groups(self.model, self._texts, self.rows["familiarity"].to_numpy())

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Of the least familiar texts, indexed by name."""
        places = self._members.index
        texts = self._texts.iloc[places]
        members = pd.DataFrame(
            {
                "familiarity": self.rows["familiarity"].to_numpy()[places],
                "text": (texts["title"] + " " + texts["abstract"] + " " + texts["body"]).str.strip().array,
            }
        ).groupby(self._members.to_numpy(), sort=False)
        means = members["familiarity"].mean().round().astype(int)
        columns = {"Texts": members.size(), "Mean familiarity": means, "Least familiar": members["text"].first()}
        return pd.DataFrame({"Terms": means.index.to_series(), **columns})

    def group(self, name: str) -> pd.DataFrame:
        return self.rows.iloc[self._members.index[self._members == name]]
