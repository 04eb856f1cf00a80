"""What was done to the labels, as plain records that are only ever appended, and where that leaves each row."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from stclib.errors import StclibError

RowId: TypeAlias = int | str

LABELLED, CORRECTED, KEPT, SET_ASIDE, SKIPPED = "labelled", "corrected", "kept", "set aside", "skipped"
RESTORED = "restored"  # no longer skipped or set aside
FROZEN = "frozen"  # names the documents that were the test part before any label changed
UNDO = "undo"
# How a text came to be labelled. The last two were drawn at random, for training and for testing.
PICKED, SEARCHED, RANDOM, TEST = "picked", "searched", "random", "test"
ADVISED = "advised"  # a change that the model's doubt prompted
CHANGES = (LABELLED, CORRECTED, SET_ASIDE)
_HOWS: dict[str, tuple[str, ...]] = {
    **dict.fromkeys((KEPT, RESTORED, FROZEN, UNDO), ("",)),
    **dict.fromkeys((LABELLED, SKIPPED), (PICKED, SEARCHED, RANDOM, TEST)),
    **dict.fromkeys((CORRECTED, SET_ASIDE), (ADVISED, "")),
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
    undone: Step | None = None  # what the latest step took back, if that was an undo
    frozen: Step | None = None  # None until a label changes
    labels: dict[RowId, str] = field(default_factory=dict)  # in place of the file's
    drawn: dict[RowId, str] = field(default_factory=dict)  # the rows labelled here, and how each came up
    settled: set[RowId] = field(default_factory=set)  # kept or corrected
    aside: set[RowId] = field(default_factory=set)
    skipped: set[RowId] = field(default_factory=set)
    _advised: dict[str, set[RowId]] = field(default_factory=lambda: {CORRECTED: set(), SET_ASIDE: set()})

    def drawn_as(self, *hows: str) -> list[RowId]:
        return [row for row, how in self.drawn.items() if how in hows]

    def since(self, earlier: "Standing") -> list[Step] | None:
        """The steps taken since then, or None if one that stood then has been undone."""
        count = len(earlier.steps)
        return self.steps[count:] if self.steps[:count] == earlier.steps else None

    @property
    def test_rows(self) -> list[RowId]:
        return [*(self.frozen.rows if self.frozen else ()), *self.drawn_as(TEST)]

    @property
    def advised(self) -> set[RowId]:
        return self._advised[CORRECTED] | self._advised[SET_ASIDE]

    def _take(self, step: Step) -> None:
        if step.labels:
            self.labels.update(zip(step.rows, step.labels, strict=True))
        if step.how == ADVISED:
            self._advised[step.action].update(step.rows)
        if step.action == LABELLED:
            self.drawn.update(dict.fromkeys(step.rows, step.how))
        elif step.action == RESTORED:
            for rows in (self.aside, self.skipped, self._advised[SET_ASIDE]):
                rows.difference_update(step.rows)
        else:
            {SET_ASIDE: self.aside, SKIPPED: self.skipped}.get(step.action, self.settled).update(step.rows)


def standing(history: Iterable[Step]) -> Standing:
    """Where the history leaves things. Undoing every change thaws the split again."""
    now, frozen = Standing(), Step(FROZEN)
    for step in history:
        now.undone = now.steps.pop() if step.action == UNDO and now.steps else None
        if step.action == FROZEN:
            frozen = step
        elif step.action != UNDO:
            now.steps.append(step)
    for step in now.steps:
        now._take(step)
    now.frozen = frozen if any(step.action in CHANGES for step in now.steps) else None
    return now
