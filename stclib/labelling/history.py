"""What was done to the labels, as plain records that are only ever appended, and where that leaves each row."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from stclib.errors import StclibError

RowId: TypeAlias = int | str

LABELLED, CORRECTED, KEPT, SET_ASIDE, SKIPPED = "labelled", "corrected", "kept", "set aside", "skipped"
FROZEN, UNDO = "frozen", "undo"  # the first names the documents that were the test part before any label changed
# How a text came to be labelled. The last two were drawn at random, for training and for testing.
PICKED, SEARCHED, RANDOM, TEST = "picked", "searched", "random", "test"
ADVISED = "advised"  # a change that the model's doubt prompted
CHANGES = (LABELLED, CORRECTED, SET_ASIDE)
_HOWS = dict.fromkeys((KEPT, SKIPPED, FROZEN, UNDO), ("",)) | {
    LABELLED: (PICKED, SEARCHED, RANDOM, TEST),
    CORRECTED: (ADVISED, ""),
    SET_ASIDE: (ADVISED, ""),
}


@dataclass(frozen=True)
class Step:
    """One thing that the user did, to one row or many. An undo takes back the last step that still stands."""

    action: str
    rows: tuple[RowId, ...] = ()
    labels: tuple[str, ...] = ()  # one for each row that is labelled or corrected
    how: str = ""

    def __post_init__(self) -> None:
        named = len(self.rows) if self.action in (LABELLED, CORRECTED) else 0
        if not (
            isinstance(self.action, str)
            and self.how in _HOWS.get(self.action, ())
            and all(type(row) is str or (type(row) is int and abs(row) < 2**63) for row in self.rows)
            and len(self.labels) == named
            and all(isinstance(label, str) and label.strip() for label in self.labels)
        ):
            raise _damaged()

    def to_dict(self) -> dict[str, Any]:
        return {"action": self.action, "rows": list(self.rows), "labels": list(self.labels), "how": self.how}

    @classmethod
    def from_dict(cls, record: Any) -> "Step":
        match record:
            case {"action": action, "rows": [*rows], "labels": [*labels], "how": how}:
                return cls(action, tuple(rows), tuple(labels), how)
        raise _damaged()


def _damaged() -> StclibError:
    return StclibError("The label history is damaged: it holds a step that stclib does not write.")


@dataclass(eq=False)
class Standing:
    steps: list[Step] = field(default_factory=list)  # those not undone, in order
    frozen: Step | None = None  # None until a label changes
    labels: dict[RowId, str] = field(default_factory=dict)  # in place of the file's
    drawn: dict[RowId, str] = field(default_factory=dict)  # the rows labelled here, and how each came up
    kept: set[RowId] = field(default_factory=set)
    aside: set[RowId] = field(default_factory=set)
    skipped: set[RowId] = field(default_factory=set)
    advised: set[RowId] = field(default_factory=set)

    def drawn_as(self, *hows: str) -> list[RowId]:
        return [row for row, how in self.drawn.items() if how in hows]

    @property
    def test_rows(self) -> list[RowId]:
        return [*(self.frozen.rows if self.frozen else ()), *self.drawn_as(TEST)]


def standing(history: Iterable[Step]) -> Standing:
    """Where the history leaves things. Undoing every change thaws the split again."""
    steps: list[Step] = []
    frozen = None
    for step in history:
        if step.action == UNDO:
            del steps[-1:]
        elif step.action == FROZEN:
            frozen = step
        else:
            steps.append(step)
    return replay(steps, frozen)


def replay(steps: Sequence[Step], frozen: Step | None) -> Standing:
    changed = any(step.action in CHANGES for step in steps)
    now = Standing(list(steps), (frozen or Step(FROZEN)) if changed else None)
    marks = {KEPT: now.kept, SET_ASIDE: now.aside, SKIPPED: now.skipped}
    for step in steps:
        if step.action in marks:
            marks[step.action].update(step.rows)
        else:
            now.labels.update(zip(step.rows, step.labels, strict=True))
            now.aside.difference_update(step.rows)
        if step.action == LABELLED:
            now.drawn.update(dict.fromkeys(step.rows, step.how))
        elif step.how == ADVISED:
            now.advised.update(step.rows)
    return now
