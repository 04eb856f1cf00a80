"""A source with what the user did to its labels and classes, as a corpus."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, groupby
from typing import Any

import numpy as np

from stclib.data.corpus import Corpus
from stclib.data.labels import label_key
from stclib.errors import StclibError
from stclib.labelling.history import CHANGES, CORRECTED, FROZEN, UNDO, LabelEdit, RowId, current_labels, labelled_corpus
from stclib.project.source import CLASS_OPTIONS, Source
from stclib.wording import quoted


def subject_under_sheets(column: str, sheets: Sequence[str]) -> str:
    """The subject of steps that hold only while exactly these sheets are read, as a migrated history may."""
    return json.dumps([column, *sheets])


@dataclass(frozen=True, eq=False)
class Documents:
    source: Source
    # Each with its `subject`. An undo names the rows of what it took back.
    steps: tuple[tuple[str, LabelEdit], ...] = ()

    @property
    def subject(self) -> str:
        """The name of the label column, or "". Each such column has its own history."""
        return self.source.columns.label or ""

    @property
    def history(self) -> tuple[LabelEdit, ...]:
        """The steps about this label column and the rows that are here."""
        return self._replayed[0]

    @cached_property
    def _replayed(self) -> tuple[tuple[LabelEdit, ...], list[LabelEdit]]:
        """The history, and those of its steps that have not been undone, as they were recorded."""
        subjects = self.subject, subject_under_sheets(self.subject, self.source.sheet_names)
        history: list[LabelEdit | None] = []
        done: list[tuple[int, LabelEdit]] = []  # each with its place in the history
        for subject, step in self.steps:
            if subject not in subjects:
                continue
            if step.action == UNDO:
                undone = next((entry for entry in reversed(done) if entry[1].rows == step.rows), None)
                if undone is None:
                    continue
                if undone is done[-1]:
                    done.pop()
                    history.append(LabelEdit(UNDO))
                else:  # the steps after it were about rows that were away at the time
                    done.remove(undone)
                    history[undone[0]] = None
            elif step.action == FROZEN:
                # A second freezing was made while the rows that had changed were away. The first still holds.
                if not any(earlier.action in CHANGES for _, earlier in done):
                    history.append(self._on_present_rows(step))
            elif present := self._on_present_rows(step):
                done.append((len(history), step))
                history.append(present)
        return tuple(step for step in history if step), [step for _, step in done]

    def _on_present_rows(self, step: LabelEdit) -> LabelEdit | None:
        """The step without its rows that are not here, or None if that is all of them."""
        rows = self.source.present(step.rows)
        if rows is step.rows:
            return step
        kept = [place for place, row in enumerate(rows) if row is not None]
        if not kept:
            return None
        labels = tuple(step.labels[place] for place in kept) if step.labels else ()
        return replace(step, rows=tuple(rows[place] for place in kept), labels=labels)

    @cached_property
    def _freezing(self) -> LabelEdit | None:
        return current_labels(self.history).frozen

    @property
    def is_frozen(self) -> bool:
        """Whether the labels have changed, after which the test documents stay the same."""
        return self._freezing is not None

    @cached_property
    def corpus(self) -> Corpus:
        source = self.source
        return labelled_corpus(source.table, source.columns, source.row_ids, self.history, **source.corpus_options)

    def recording(self, steps: Sequence[LabelEdit]) -> "Documents":
        documents = self
        for is_undo, run in groupby(steps, key=lambda step: step.action == UNDO):
            new = list(run)
            if is_undo:
                latest_first = documents._replayed[1][::-1]
                new = [LabelEdit(UNDO, undone.rows) for undone in latest_first[: len(new)]]
            documents = replace(documents, steps=(*documents.steps, *((self.subject, step) for step in new)))
        return documents

    def reread(self, source: Source) -> "Documents":
        """Other files, or the same ones read another way. Labels and class edits follow their column."""
        source = source.settled()
        is_read_anew = source.as_read is not self.source.as_read
        renamed = self._renamed_subjects(source) if is_read_anew else {}
        steps = self.steps  # the same tuple if it can be, so that saving need not compare the steps
        if any(renamed.get(subject, subject) != subject for subject, _ in steps):
            steps = tuple((renamed.get(subject, subject), step) for subject, step in steps)
        documents = Documents(source, steps)
        has_same_files = len(source.files) == len(self.source.files) and documents.subject == self.subject
        if has_same_files and self._has_frozen_tests and documents.is_frozen and not documents._has_frozen_tests:
            raise StclibError("That would leave none of the frozen test documents. Upload it as a new corpus.")
        if not source.options.keys() & set(CLASS_OPTIONS):
            return documents
        if documents.subject != renamed.get(self.subject, self.subject):
            return documents.restored()
        return documents._respelt(self.source) if is_read_anew else documents

    @property
    def _has_frozen_tests(self) -> bool:
        return bool(self._freezing and self._freezing.rows)

    def _renamed_subjects(self, source: Source) -> dict[str, str]:
        if renamed := source.renamed_columns(self.source):
            return renamed
        # Another file or sheet can bring the label column, take it away or give it another name.
        if self.subject not in source.as_read.frame and np.isin(self.source.row_ids, source.row_ids).any():
            return {self.subject: source.columns.label or ""}
        return {}

    @property
    def _merge(self) -> dict[str, str]:
        return self.source.options.get("merge", {})

    @property
    def _left_out(self) -> Sequence[str]:
        return self.source.options.get("leave_out", ())

    def merging(self, classes: Sequence[str], name: str) -> "Documents":
        """`classes` are as the corpus now names them, so some may be merged ones."""
        chosen = _keys(classes)
        if label_key(name) in _keys(self.corpus.labels) - chosen:
            raise StclibError(
                f"There is a class {quoted(name)} already. Choose it too if it is to be merged, or give another name."
            )
        if label_key(name) in _keys(self._left_out):
            raise StclibError(
                f"The class {quoted(name)} is left out, so these rows would be too. Choose another name, or restore it."
            )
        originals = (self.restored() if self._merge else self).corpus.labels
        renamed = {label_key(old): new for old, new in self._merge.items()}
        moved = [old for old in originals if label_key(renamed.get(label_key(old), old)) in chosen]
        others = {old: new for old, new in self._merge.items() if label_key(new) not in chosen}
        return self.edited(merge=others | dict.fromkeys(moved, name))

    def leaving_out(self, classes: Sequence[str]) -> "Documents":
        return self.edited(leave_out=[*self._left_out, *classes])

    def restored(self) -> "Documents":
        return self.edited(merge=None, leave_out=None)

    def rows_in_merged_classes(self) -> dict[RowId, str]:
        """The rows that the user gave a class which only a merge made, each with that class. Restoring strands them."""
        made = _keys(self._merge.values()) - _keys(self._merge)
        if made and self.subject:
            made -= _keys(self.source.table.frame[self.subject].unique())
        labels = current_labels(self.history).labels
        rows = [row for row, label in labels.items() if label_key(label) in made]
        return {row: labels[row] for row in compress(rows, np.isin(rows, self.source.row_ids))}

    def restored_with(self, labels: Mapping[RowId, str]) -> "Documents":
        """All classes restored, with a label for each row of `rows_in_merged_classes`. It may be the one it has."""
        stranded = self.rows_in_merged_classes()
        if stranded.keys() - labels.keys():
            raise StclibError("Choose a class for each of those rows first.")
        changed = {row: labels[row] for row, label in stranded.items() if labels[row] != label}
        steps = [LabelEdit(CORRECTED, tuple(changed), tuple(changed.values()))] if changed else []
        return self.recording(steps).restored()

    def merged_into(self, name: str) -> list[str]:
        return [old for old, new in self._merge.items() if label_key(new) == label_key(name)]

    def edited(self, **edits: Any) -> "Documents":
        return replace(self, source=self.source.changed(**edits))

    def _respelt(self, before: Source) -> "Documents":
        """Another encoding spells the classes anew, and another header or other files can take one away."""
        old, new = _labels_as_read(before), _labels_as_read(self.source)
        spelt = dict({(old[row], new[row]) for row in old.keys() & new.keys() if old[row] != new[row]})
        known = _keys(self.restored().corpus.labels)
        merge = {spelt.get(name, name): to for name, to in self._merge.items()}
        merge = {name: spelt.get(to, to) for name, to in merge.items() if label_key(name) in known}
        known |= _keys(merge.values())
        left_out = [spelt.get(name, name) for name in self._left_out]
        return self.edited(merge=merge, leave_out=[name for name in left_out if label_key(name) in known])


def _keys(labels: Iterable[str]) -> set[str]:
    return set(map(label_key, labels))


def _labels_as_read(source: Source) -> dict[RowId, str]:
    if not source.columns.label:
        return {}
    return dict(zip(source.ids_as_read.tolist(), source.as_read.frame[source.columns.label].tolist(), strict=True))
