"""A corpus: one table of every row that was read, with its labels."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from stclib.data.formats.label_lists import SEVERAL, labels_cell
from stclib.data.splitting.copies import linked, same_text
from stclib.data.splitting.near_copies import near_copies
from stclib.errors import StclibError
from stclib.wording import where

TEXT_FIELDS = ("title", "abstract", "body")
NO_LABEL = -1
NO_LABELS = "The corpus has no labels"  # starts the note that says why
NONE_APPLIES = "(none)"  # shown for a labelled row that has none of the separate labels
DRAW_COLUMN = "drawn_as"  # in an export of the Label page: how each row came to be labelled


@dataclass(frozen=True)
class Columns:
    """The column of the table that plays each role, or None."""

    label: str | None = None
    title: str | None = None
    abstract: str | None = None
    body: str | None = None
    split: str | None = None
    group: str | None = None
    time: str | None = None

    @property
    def roles(self) -> dict[str, str]:
        """The column of each role that has one."""
        return {role: name for role, name in vars(self).items() if name}

    @property
    def texts(self) -> dict[str, str]:
        """The column of each of TEXT_FIELDS that has one."""
        return {role: name for role, name in self.roles.items() if role in TEXT_FIELDS}

    @property
    def used_up(self) -> list[str]:
        """The group and the time are not among these, since they also stay among a corpus's other columns."""
        return [name for name in (self.label, self.title, self.abstract, self.body, self.split) if name]


@dataclass(frozen=True)
class LabelClass:
    """A class. It can exist before any row has it."""

    name: str
    description: str = ""
    keywords: tuple[str, ...] = ()
    is_named: bool = False  # by the user, and not only found in the labels: its `text` then counts as a labelled one

    @property
    def text(self) -> str:
        """The name in plain words, the description and the keywords."""
        return ", ".join(filter(None, [re.sub(r"[_/|]+", " ", self.name), self.description, *self.keywords]))


def _no_rows() -> np.ndarray:
    return np.zeros(0, int)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Corpus:
    """Each row of the table is labelled, unlabelled or set aside, and keeps its position when that changes.

    Every array and frame here has an entry for each row, unless its comment says otherwise. The *documents*,
    which `len` counts, are the labelled rows or, in a corpus without labels, the unlabelled ones.
    """

    name: str
    texts: pd.DataFrame  # TEXT_FIELDS as Arrow-backed strings, "" where empty
    rows: np.ndarray  # each row's number, as a spreadsheet shows it
    extra: pd.DataFrame  # the file's other columns
    classes: tuple[LabelClass, ...]  # sorted by name
    label_matrix: sparse.csr_array  # rows × classes, True where the row has the class
    is_labelled: np.ndarray  # with separate labels, a labelled row may have none of them
    has_separate_labels: bool = False  # each label is a yes-or-no question, so a row can have any number
    unlabelled: np.ndarray  # the positions of the rows that have a text and await a label
    is_test: np.ndarray | None = None  # the corpus's own split
    unlabelled_tests: np.ndarray = field(default_factory=_no_rows)  # positions: it marks them as test, with no label
    group_codes: np.ndarray | None = None  # a number for each value of the group column; a blank cell has its own
    times: np.ndarray | None = None  # the time column, in seconds since 1970; NaN where a row has none
    near_copies: bool = True  # whether they stay on one side of a split, as exact copies do
    cuts: dict[str, str] = field(default_factory=dict)  # the markers and banners left out of `texts`, as patterns
    columns: Columns = field(default_factory=Columns)
    title_from: str | None = None
    placeholder_columns: tuple[str, ...] = ()  # in which cells such as "Uncategorized" were read as empty
    set_aside: pd.DataFrame = field(default_factory=pd.DataFrame)  # all but the documents: row, reason, the cells
    notes: tuple[str, ...] = ()

    # What labelling has left behind:
    frozen: bool = False  # `is_test` is not the file's, but was drawn at random on the Label page
    picked: np.ndarray | None = None  # chosen by the model or by a search, so no random sample
    settled: np.ndarray | None = None  # the user kept or corrected the label, so it is not doubted again
    # These two hold positions:
    advised: np.ndarray = field(default_factory=_no_rows)  # test rows changed or set aside on the model's advice
    skipped_tests: np.ndarray = field(default_factory=_no_rows)  # drawn to test on, but left without a label

    def __len__(self) -> int:
        return len(self.documents)

    def __repr__(self) -> str:
        return f"<Corpus {self.name!r}: {len(self):,} documents, {len(self.labels):,} classes>"

    @cached_property
    def documents(self) -> np.ndarray:
        """The positions of the documents."""
        return np.flatnonzero(self.is_labelled) if self.has_labels else self.unlabelled

    @property
    def document_texts(self) -> pd.DataFrame:
        """Numbered from 0."""
        if len(self) == len(self.texts):
            return self.texts
        return self.texts.iloc[self.documents].reset_index(drop=True)

    @cached_property
    def has_labels(self) -> bool:
        return bool(self.is_labelled.any())

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes."""
        return tuple(each.name for each in self.classes)

    @cached_property
    def named_classes(self) -> dict[int, LabelClass]:
        """Those that the user named, by their codes."""
        return {code: each for code, each in enumerate(self.classes) if each.is_named}

    @cached_property
    def class_sizes(self) -> np.ndarray:
        return np.bincount(self.label_matrix.indices, minlength=len(self.classes))

    def classes_of(self, rows: np.ndarray) -> np.ndarray:
        """A mask of the classes that any of these rows has."""
        return np.bincount(self.label_matrix[rows].indices, minlength=len(self.classes)) > 0

    def label_names(self, rows: np.ndarray) -> np.ndarray:
        """Each row's labels as they are shown, or "" if it is not labelled."""
        return self._spelt(rows, lambda labels: SEVERAL.join(labels) or NONE_APPLIES)

    def label_cells(self, rows: np.ndarray) -> np.ndarray:
        """Each row's labels as a file holds them, so that they read back the same; "" if it is not labelled."""
        return self._spelt(rows, labels_cell) if self.has_separate_labels else self.label_names(rows)

    def _spelt(self, rows: np.ndarray, spell: Callable[[tuple[str, ...]], str]) -> np.ndarray:
        numbers, label_sets = self.label_sets
        return np.array([*map(spell, label_sets), ""], dtype=object)[numbers[rows]]

    @cached_property
    def label_sets(self) -> tuple[np.ndarray, list[tuple[str, ...]]]:
        """The distinct sets of labels come second. First, each row's place among them, or NO_LABEL."""
        numbers = np.full(len(self.texts), NO_LABEL)
        if not self.has_separate_labels:
            numbers[self.is_labelled] = self.label_matrix.indices
            return numbers, [(label,) for label in self.labels]
        places: dict[tuple[int, ...], int] = {}
        codes, starts = self.label_matrix.indices.tolist(), self.label_matrix.indptr.tolist()
        for row in np.flatnonzero(self.is_labelled).tolist():
            numbers[row] = places.setdefault(tuple(codes[starts[row] : starts[row + 1]]), len(places))
        return numbers, [tuple(self.labels[code] for code in codes) for codes in places]

    @cached_property
    def codes(self) -> np.ndarray | None:
        """For work that needs one label a row: its place in `classes`, or NO_LABEL.

        None if no row has a label, or if labels are separate.
        """
        return self.label_sets[0] if self.has_labels and not self.has_separate_labels else None

    @cached_property
    def targets(self) -> np.ndarray:
        """What a model learns: `codes` or, for separate labels, rows × labels, True where the row has the label."""
        self.require_labels()
        return self.label_matrix.toarray() if self.has_separate_labels else self.required_codes()

    def require_labels(self, purpose: str = "Classifying") -> None:
        if not self.has_labels:
            why = "".join(note.removeprefix(NO_LABELS)[:-1] for note in self.notes if note.startswith(NO_LABELS))
            raise StclibError(
                f"{purpose} needs labels, and {self.name} has no label column{why}. "
                f"Name one{where('Corpus', '--label-column')}, or label some texts{where('Label')}."
            )

    def required_codes(self, purpose: str = "Classifying") -> np.ndarray:
        self.require_labels(purpose)
        if self.codes is None:
            raise StclibError(f"{purpose} needs one label on each text, and those of {self.name} can have several.")
        return self.codes

    def with_classes(self, classes: Iterable[LabelClass]) -> "Corpus":
        """Adds classes that no row has yet. One with a known name takes the place of that class's record."""
        by_name = {each.name: each for each in (*self.classes, *classes)}
        names = sorted(by_name)
        new_columns = pd.Index(names).get_indexer(pd.Index(self.labels))
        old = self.label_matrix
        matrix = sparse.csr_array((old.data, new_columns[old.indices], old.indptr), shape=(old.shape[0], len(names)))
        return replace(self, classes=tuple(by_name[name] for name in names), label_matrix=matrix)

    def with_file_column(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Adds each row's file to a frame indexed by position, if a row's number alone could mean several."""
        if not self.file_column or pd.Index(self.rows).is_unique:
            return frame
        return frame.assign(file=self.extra[self.file_column].iloc[frame.index].to_numpy())

    @property
    def file_column(self) -> str | None:
        """The column of `extra` that names each row's file. The reader's comes after any that the files had."""
        names = [name for name in self.extra if re.fullmatch(r"file( \(\d+\))?", name)]
        return names[-1] if names else None

    @property
    def reading(self) -> dict[str, str]:
        """The text columns, `title_from`, the file's width and the `cuts`, for a model to read new files alike."""
        reading = self.columns.texts
        if self.title_from:
            reading["title_from"] = self.title_from
        if any(name in self.placeholder_columns for name in self.columns.texts.values()):
            reading["placeholders"] = "empty"
        reading["width"] = str(len(self.columns.used_up) + self.extra.shape[1])
        return reading | self.cuts

    @cached_property
    def filled_fields(self) -> tuple[str, ...]:
        return tuple(name for name in TEXT_FIELDS if (self.texts[name] != "").to_numpy()[self.documents].any())

    @cached_property
    def text_groups(self) -> np.ndarray:
        """A number that each document shares with its exact copies; -1 for the other rows."""
        rows = self.documents
        keys = -1 - np.arange(len(rows))
        may_repeat = np.ones(len(rows), bool)
        if self.has_labels and self.near_copies:  # which are needed anyway, and rule most texts out
            near = self.copies[rows]
            may_repeat = np.bincount(near)[near] > 1
        keys[may_repeat] = same_text(self.texts, rows[may_repeat])
        return self._numbered(rows, keys)

    @cached_property
    def copies(self) -> np.ndarray:
        """A number that each row, labelled or not, shares with its copies and, if they count, its near copies."""
        rows = self._usable_rows
        return self._numbered(rows, near_copies(self.texts)[rows] if self.near_copies else same_text(self.texts, rows))

    @cached_property
    def template_classes(self) -> np.ndarray:
        """The classes that could not be tested, since all their different texts are near copies of one."""
        if self.codes is None or not self.near_copies:
            return _no_rows()
        codes, copies = self.codes[self.documents], self.copies[self.documents]
        alike = pd.Series(copies).groupby(codes).agg(["min", "max"]).query("min == max").index
        rows = self.documents[np.isin(codes, alike)]
        texts = pd.Series(same_text(self.texts, rows)).groupby(self.codes[rows]).nunique()
        return texts.index[texts > 1].to_numpy()

    @cached_property
    def groups(self) -> np.ndarray:
        """A number shared by the rows that stay on one side of any split: copies, and those of one group."""
        rows = self._usable_rows
        keys = self.copies[rows]
        if len(self.template_classes):
            is_template = np.isin(keys, self.copies[np.isin(self.required_codes(), self.template_classes)])
            keys[is_template] = len(rows) + same_text(self.texts, rows[is_template])
        if self.group_codes is not None:
            keys = linked(self.group_codes[rows], keys)
        return self._numbered(rows, keys)

    @cached_property
    def pool(self) -> np.ndarray:
        """The unlabelled rows to learn from: none that the corpus's own split marks as test, nor their groups."""
        if not len(self.unlabelled_tests):
            return self.unlabelled
        return self.unlabelled[~np.isin(self.groups[self.unlabelled], self.groups[self.unlabelled_tests])]

    @property
    def _usable_rows(self) -> np.ndarray:
        """The documents come first, so that unlabelled rows change none of their numbers, and so no split."""
        return np.append(self.documents, self.unlabelled) if self.has_labels else self.documents

    def _numbered(self, rows: np.ndarray, keys: np.ndarray) -> np.ndarray:
        """These rows' keys as numbers from 0, and -1 for the other rows."""
        numbers = np.full(len(self.texts), -1)
        numbers[rows] = pd.factorize(keys)[0]
        return numbers
