"""What annotators and screeners answered, as one label a row.

Only a person's answer counts, a rejected one is no label, and where people disagree the majority decides.
"""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stclib.data.formats.cells import cell_text
from stclib.data.formats.label_lists import answer_cell, written_list
from stclib.data.formats.names import SCREENING, SURE_LABELS, key_of, name_rank
from stclib.data.formats.nested import UNSUBMITTED, VOTES
from stclib.data.formats.table import Table, unused_name
from stclib.wording import counted, quoted, row_list

_PRODIGY_ANSWERS = ("accept", "reject", "ignore", "")
# The screening decisions that ASReview and Rayyan write among a reference's notes.
_ASREVIEW = re.compile(r"ASReview_(?:ir)?relevant")
_RAYYAN = re.compile(r"RAYYAN-INCLUSION: ([^}|]*)")
_RAYYAN_VOTE = re.compile(r'=>\s*"(Included|Excluded|Maybe)"')


class Majority:
    """Settles each row's votes, and remembers where they differed. A tie is no answer."""

    def __init__(self) -> None:
        self._disputed: list[int] = []
        self._ties = 0

    def of(self, row: int, votes: Iterable[str]) -> str:
        counts = Counter(filter(None, votes)).most_common(2)
        if len(counts) > 1:
            self._disputed.append(row)
            if counts[0][1] == counts[1][1]:
                self._ties += 1
                return ""
        return counts[0][0] if counts else ""

    def notes(self) -> tuple[str, ...]:
        if not self._disputed:
            return ()
        ties = f", and {counted(self._ties, 'tie')} got no label" if self._ties else ""
        return (
            f"The answers conflict on {counted(len(self._disputed), 'text')} ({row_list(self._disputed)}). "
            f"The majority's was taken{ties}.",
        )


def with_answers(table: Table) -> Table:
    """The table with its label column, if it is an export of Argilla or Prodigy."""
    if table.stated_label is not None:
        return table
    frame = table.frame
    if any(name.endswith(VOTES) for name in frame):
        return _with_responses(table)
    if "answer" in frame and ("label" in frame or "accept" in frame) and frame["answer"].isin(_PRODIGY_ANSWERS).all():
        return _with_accepted(table)
    if "annotation" in frame and "status" in frame and (frame["status"] == "Discarded").any():  # Argilla 1
        kept = frame["annotation"].mask(frame["status"] == "Discarded", "")
        return replace(table, frame=frame.assign(annotation=kept))
    return table


def _with_responses(table: Table) -> Table:
    """A column for each question. The label is the one named as such, or else the one with the shortest answers."""
    frame = table.frame
    notes: dict[str, tuple[str, ...]] = {}
    for column in [name for name in frame if name.endswith(VOTES)]:
        majority = Majority()
        statuses = frame.get(f"{column}.status", [""] * len(frame))
        answers = [
            majority.of(row, _submitted(votes, status))
            for row, votes, status in zip(table.rows.tolist(), frame[column], statuses, strict=True)
        ]
        frame = frame[[name for name in frame if not name.startswith(column)]]
        name = unused_name(column.removesuffix(VOTES), [name for name in frame if (frame[name] != "").any()])
        frame = frame.assign(**{name: pd.array(answers, dtype="str")})
        notes[name] = majority.notes()

    def order(name: str) -> tuple[bool, bool, float]:
        answers = frame[name][frame[name] != ""]
        return answers.empty, name_rank(name, "label") is None, answers.nunique() / max(len(answers), 1)

    label = min(notes, key=order)
    note = f"The annotators' responses are in the column {quoted(label)}. Suggestions are not used."
    return replace(table, frame=frame, stated_label=label, notes=(*table.notes, note, *notes[label]))


def _submitted(votes: str, statuses: str) -> list[str]:
    skipped = {place for place, status in enumerate(_items(statuses)) if status in UNSUBMITTED}
    return [
        answer_cell(list(map(cell_text, vote))) if isinstance(vote, list) else cell_text(vote)
        for place, vote in enumerate(_items(votes))
        if place not in skipped
    ]


def _items(cell: str) -> list[Any]:
    """The list in a cell, as JSON, NumPy or Python wrote it. Any other cell is its only item."""
    if cell.startswith("["):
        for parse in (json.loads, written_list, ast.literal_eval):
            with suppress(ValueError, SyntaxError, RecursionError):
                if isinstance(items := parse(cell), list):
                    return items
    return [cell]


def _with_accepted(table: Table) -> Table:
    """Prodigy has a row for each time that a text was shown. They become one, under the first row's number."""
    frame = table.frame
    texts = [name for name in ("_input_hash", "text") if name in frame]
    groups = frame.groupby(texts, sort=False).ngroup().to_numpy() if texts else np.arange(len(frame))
    firsts = np.unique(groups, return_index=True)[1]
    shown: list[list[tuple[str, str, str]]] = [[] for _ in firsts]
    blank = [""] * len(frame)
    proposed = frame.get("label", blank)
    for group, answer, label, chosen in zip(groups, frame["answer"], proposed, frame.get("accept", blank), strict=True):
        shown[group].append((answer, label, chosen))
    asked = set(proposed) - {""}
    majority = Majority()
    rows = table.rows[firsts]
    labels = [_accepted(row, tasks, majority, len(asked) == 1) for row, tasks in zip(rows.tolist(), shown, strict=True)]

    notes = list(table.notes)
    if refused := int(frame["answer"].isin(["reject", "ignore"]).sum()):
        notes.append(f"{counted(refused, 'annotation')} had been rejected or ignored, so did not give that label.")
    if len(firsts) < len(frame):
        notes.append(f"The {len(frame):,} annotations are of {counted(len(firsts), 'text')}, each of which is one row.")
    frame = frame.iloc[firsts].drop(columns=["answer", "accept", "options"], errors="ignore").reset_index(drop=True)
    frame = frame.assign(label=pd.array(labels, dtype="str"))
    return replace(table, frame=frame, rows=rows, stated_label="label", notes=(*notes, *majority.notes()))


def _accepted(row: int, tasks: list[tuple[str, str, str]], majority: Majority, is_one_question: bool) -> str:
    """Each task is an answer, the label that was proposed, and the options that were chosen."""
    if choices := [chosen for answer, _, chosen in tasks if answer == "accept" and chosen]:
        return majority.of(row, choices)
    verdicts: dict[str, list[str]] = {}
    for answer, label, chosen in tasks:
        if label and not chosen and answer in ("accept", "reject"):
            verdicts.setdefault(label, []).append(answer)
    settled = {label: majority.of(row, answers) for label, answers in verdicts.items()}
    if accepted := [label for label, answer in settled.items() if answer == "accept"]:
        return answer_cell(accepted)
    # Where every text was asked the same yes-or-no question, no is the other class.
    return next((f"not {label}" for label, answer in settled.items() if answer and is_one_question), "")


def screening_decisions(table: Table, column: str, *, verbatim: bool) -> tuple[pd.Series, tuple[str, ...]]:
    """ASReview's or Rayyan's decision in each of the column's cells, and a note on conflicts."""
    majority = Majority()

    def decision(row: int, notes: str) -> str:
        if found := _ASREVIEW.search(notes):
            return found[0]
        votes = _RAYYAN_VOTE.findall("".join(_RAYYAN.findall(notes)))
        return majority.of(row, votes[:1] if verbatim else votes)

    decisions = pd.Series(list(map(decision, table.rows.tolist(), table.frame[column])), dtype="str")
    return decisions, majority.notes()


def with_decisions(table: Table, *, verbatim: bool) -> Table:
    """Rayyan's CSV has no column for its decisions."""
    names = {key_of(name): name for name in table.frame}
    if table.stated_label is not None or "notes" not in names or names.keys() & {*SURE_LABELS, *SCREENING}:
        return table
    if not table.frame[names["notes"]].str.contains("RAYYAN-INCLUSION: ", regex=False).any():
        return table
    decisions, conflicts = screening_decisions(table, names["notes"], verbatim=verbatim)
    note = f'The screening decisions in {quoted(names["notes"])} were put in the column "decision".'
    return replace(table, frame=table.frame.assign(decision=decisions), notes=(*table.notes, note, *conflicts))
