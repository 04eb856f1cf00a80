"""Which column is the label, the title, the abstract, the body, the split, the group and the time.

The user's choices come first. `RoleGuesser` fills the other roles by the columns' names, then by their `Profile`.
"""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import numpy as np
import pandas as pd

from stclib.data.corpus import DRAW_COLUMN, NO_LABELS, TEXT_FIELDS, Columns
from stclib.data.formats import limits
from stclib.data.formats.label_lists import written_list
from stclib.data.formats.names import (
    SCREENING,
    SPLIT_PARTS,
    SURE_LABELS,
    exact_role,
    is_bookkeeping,
    is_credit,
    key_of,
    name_rank,
    words_of,
)
from stclib.data.formats.table import Table
from stclib.data.splitting.groups import guess_group_column
from stclib.data.times import guess_time_column
from stclib.errors import StclibError
from stclib.wording import quoted, where

Choice = str | int | None  # None: guess; "": there is none; otherwise a name or a 1-based number

TAG_WORDS = {"labels", "tag", "tags"}
# What survey and labelling tools record about each answer.
TOOL_FIELDS = {"finished", "progress", "distributionchannel", "userlanguage", "annotator", "collectorid"}
ANNOTATION_FIELDS = {"annotationid", "leadtime", "inputhash", "taskhash", "annotatorid", "viewid"}
TRACKER_FIELDS = {"assignee", "assignees", "reporter", "milestone", "issuekey", "issuetype", "sprint"}
# Words in a column's name that say who gave its labels.
SUGGESTION_WORDS = {"suggestion", "suggestions", "suggested"}
PREDICTION_WORDS = {"prediction", "predictions", "predicted", "pred"}
MACHINE_WORDS = {"auto", "machine", "llm", "gpt", "ai", "model"}
PERSON_WORDS = {"annotation", "human", "gold", "true", "truth", "manual", "actual", "verified"}
# In a bank's statement, the other party says more than the memo does.
PARTY_NAMES = ("payee", "payeename", "merchant", "merchantname", "counterparty", "beneficiary")
PARTY_NAMES_BESIDE_AMOUNTS = ("vendor", "supplier", "recipient", "name")
# A column with one of these names and a single value is no sign that the label was meant.
VAGUE_LABELS = {"type", "section", "tag", "tags", "target", "y", "rating", "stars", "类型", "類型"}

SAMPLE_CELLS = 1_000
MAX_MEAN_LABELS = 6  # longer lists are of words
DATE = r"\d{1,4}[-/.年]\d{1,2}[-/.月]\d{1,4}.{0,22}|\d{1,2}:\d\d.{0,9}|.{0,24}\d\d:\d\d:\d\d.{0,12}"
NOT_WORDS = rf"{DATE}|[-+$€£]?\d[\d.,: /%eE+-]*|(?:https?://|www\.)\S+|[\w.+-]+@[\w.-]+|[0-9a-fA-F-]{{16,}}"
MEASURE = rf"{DATE}|[-+]?\d*[.,]\d*[1-9]\d*"
# "Kim JH, Lee S." and "Kim, J. H.; Lee, S." and "J. Kim and S. Lee"
SURNAME, INITIALS = r"(?:\p{Ll}{2,3} )*\p{Lu}[\pL'’-]+(?: \p{Lu}\p{Ll}+)?", r"(?:\p{Lu}\.?[ -]?){1,3}"
PERSON = rf"(?:{SURNAME},? {INITIALS}|{INITIALS} {SURNAME}|\p{{Lu}}\p{{Ll}}+,? (?:{INITIALS} )?{SURNAME})"
PEOPLE = rf"{PERSON}(?:(?:[;,] ?|,? and | & ){PERSON})+(?:,? et al)?\.?"
TAGS = r"[^\s,;|.!?。，]{1,30}(?:[,;|] ?[^\s,;|.!?。，]{1,30})*"
UNSPACED_SCRIPT = "[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]"


def choose_columns(
    table: Table,
    *,
    label: Choice = None,
    title: Choice = None,
    abstract: Choice = None,
    body: Choice = None,
    split: Choice = None,
    group: Choice = "",
    time: Choice = "",
    labelled: bool = True,
    classes: Collection[str] = (),
) -> Columns:
    """Follow the user's choices, then the columns' names, then their content. The user named `classes`."""
    choices = {"label": label, "title": title, "abstract": abstract, "body": body, "split": split}
    choices |= {"group": group, "time": time}
    given = {role: _find(table, role, choice) for role, choice in choices.items() if choice is not None}
    _refuse_shared(given)
    guess = RoleGuesser(table, given)
    guess.split_column()
    guess.label_by_name(labelled)
    guess.texts_by_name()
    are_texts_open = not any(given.get(role) for role in TEXT_FIELDS)
    if are_texts_open:
        guess.party_as_title()
    if labelled:
        guess.label_by_content(classes)
    if are_texts_open:
        guess.texts_by_content()
    if not guess.text_roles():
        raise StclibError(
            f"No column of {table.name} was found to hold text; its columns are "
            f"{quoted(*table.frame.columns)}. "
            f"Name the text column{where('Corpus', '--body-column')}."
        )
    guess.time_and_group()
    return Columns(**guess.roles)


def _find(table: Table, role: str, choice: str | int) -> str | None:
    if choice == "":
        return None
    names = list(table.frame.columns)
    wanted = str(choice)
    for loosened in (str, str.casefold, key_of):  # an exact match wins over a loose one
        for name in names:
            if loosened(name) and loosened(name) == loosened(wanted.strip()):
                return name
    if wanted.strip().isdecimal() and len(wanted) < 10 and 1 <= int(wanted) <= len(names):
        return names[int(wanted) - 1]
    raise StclibError(
        f"{table.name} has no column {quoted(wanted)} to use as the {role}. Its columns are "
        f"{quoted(*names)}: give one of these names, or a number from 1 to {len(names)}."
    )


def _refuse_shared(given: dict[str, str | None]) -> None:
    for name in filter(None, given.values()):
        roles = [role for role in given if given[role] == name]
        if len(roles) > 1:
            raise StclibError(
                f"Column {quoted(name)} was chosen as both the {roles[0]} and the {roles[1]}. "
                "Give each role its own column."
            )


def rival_labels(table: Table, columns: Columns) -> list[str]:
    """The other columns with as good a claim to be the label, best first."""
    if not columns.label:
        return []
    guess = RoleGuesser(table, {role: name for role, name in columns.roles.items() if role != "label"})
    rivals = [name for name in guess.named_labels() if guess.profiles[name].is_categorical]
    is_sure = key_of(columns.label) in (*SURE_LABELS, *SCREENING) and not guess.is_sparse_tags(columns.label)
    if columns.label != table.stated_label and not is_sure:
        candidates = [name for name in guess.label_candidates() if not guess.is_tool_field(name)]
        rivals += [name for name in candidates if not guess.profiles[name].is_patchy]
    elif key_of(columns.label) in SCREENING:
        rivals = [name for name in rivals if key_of(name) in (*SURE_LABELS, *SCREENING)]
    return [name for name in dict.fromkeys(rivals) if name != columns.label]


def roles_note(roles: dict[str, str]) -> str:
    return "Columns: " + ", ".join(f"{role} is {quoted(name)}" for role, name in roles.items()) + "."


def column_notes(table: Table, columns: Columns) -> Iterator[str]:
    """Say which columns were taken unless their names make it plain, and what else could be the label."""
    guess = RoleGuesser(table, columns.roles)
    others = guess.label_candidates()
    are_plain = all(exact_role(name) == role or name == table.split_column for role, name in columns.roles.items())
    if others or not are_plain:
        yield roles_note(columns.roles)
    if others:
        yield f"{quoted(*others)} could {'also ' if columns.label else ''}be the label."
    if not columns.label and (not others or guess.one_valued_labels()):
        yield f"{NO_LABELS}: {_why_no_label(guess)}."
    if columns.label and _is_machines(columns.label):
        yield f"The labels in {quoted(columns.label)} seem to be a model's, and not a person's."
    unused = [n for n in guess.free() if guess.is_text(n) and n not in others and not is_bookkeeping(n)]
    if unused:
        yield f"The text in {quoted(*unused)} is not used."
    if not columns.time and (doubt := guess_time_column(table.frame, guess.free()).note):
        yield doubt


class RoleGuesser:
    """Fills the open roles, step by step. A role that is set to None has been settled as having no column."""

    def __init__(self, table: Table, given: Mapping[str, str | None]) -> None:
        self.table = table
        self.roles = dict(given)
        unseen = {*table.added_columns, *table.one_hot, DRAW_COLUMN} - {*given.values()}
        self.profiles = {name: Profile(table.frame[name]) for name in table.frame if name not in unseen}

    @cached_property
    def is_tracker(self) -> bool:
        return any(key_of(name.removeprefix("fields.").partition(".")[0]) in TRACKER_FIELDS for name in self.profiles)

    @cached_property
    def awaits_people(self) -> bool:
        """A column for people's answers is still empty, so whatever a model said is only a suggestion."""
        return any(_mentions(name, PERSON_WORDS) and profile.is_empty for name, profile in self.profiles.items())

    def called(self, *keys: str) -> list[str]:
        """The free columns with these names that hold words. "fields.summary", as Jira's JSON has it, counts too."""
        found = [name for key in keys for name in self.free() if key_of(name.removeprefix("fields.")) == key]
        return [name for name in found if self.profiles[name].has_words]

    def free(self) -> list[str]:
        return [name for name in self.profiles if name not in self.roles.values()]

    def named(self, role: str) -> list[str]:
        """The free columns whose names suggest an open role, best first."""
        if role in self.roles:
            return []
        ranks = {name: rank for name in self.free() if (rank := name_rank(name, role)) is not None}
        return sorted(ranks, key=ranks.__getitem__)

    def take(self, role: str, names: list[str]) -> None:
        """Gives the role to the first of these columns, if the role is still open."""
        if names and role not in self.roles:
            self.roles[role] = names[0]

    def is_text(self, name: str) -> bool:
        return self.profiles[name].is_prose and not (is_credit(name) or self.profiles[name].is_list)

    def text_roles(self) -> list[str]:
        return [role for role in TEXT_FIELDS if self.roles.get(role)]

    def split_column(self) -> None:
        if self.table.split_column and self.table.split_column not in self.roles.values():
            self.take("split", [self.table.split_column])
        for name in self.named("split"):
            profile = self.profiles[name]
            is_sure = key_of(name) in ("split", "istest", "istrain") and not profile.is_empty
            if is_sure or profile.split_parts & {"train", "test"}:
                self.take("split", [name])
        for name in self.free():
            parts = self.profiles[name].split_parts
            if None not in parts and {"train", "test"} <= parts and key_of(name) not in SURE_LABELS:
                self.take("split", [name])

    def time_and_group(self) -> None:
        label = self.roles.get("label")
        is_screening = key_of(label or "") in SCREENING  # all of a review's papers are at hand at once
        is_annotated = not ANNOTATION_FIELDS.isdisjoint(map(key_of, self.profiles))  # its times are the labels'
        if "time" not in self.roles and not (is_screening or is_annotated):
            self.roles["time"] = guess_time_column(self.table.frame, self.free()).column
        if "group" not in self.roles:
            self.roles["group"] = guess_group_column(self.table.frame, self.free(), label)

    def is_tool_field(self, name: str) -> bool:
        # In an export of Qualtrics, the status only tells previews from answers.
        is_qualtrics = "distributionchannel" in map(key_of, self.profiles)
        return key_of(name) in TOOL_FIELDS or (is_qualtrics and key_of(name) in ("status", "responsetype"))

    def is_sparse_tags(self, name: str) -> bool:
        return _mentions(name, TAG_WORDS) and self.profiles[name].filled < 0.6 * len(self.table)

    def one_valued_labels(self) -> list[str]:
        """Columns that are named like a label, in a file of one class."""
        named = [name for name in self.free() if exact_role(name) == "label" and key_of(name) not in VAGUE_LABELS]
        return [name for name in named if len(self.profiles[name].values) == 1 < self.profiles[name].filled]

    def peoples_labels(self) -> list[str]:
        """The columns named like a label. A person's come first, and a model's count only where there is no other."""
        named = self.named("label")
        machines = [name for name in self.free() if _is_machines(name)]
        peoples = [name for name in (self.free() if machines else named) if _mentions(name, PERSON_WORDS)]
        peoples = [name for name in peoples if name not in machines and self.profiles[name].could_be_label]
        others = [name for name in named if name not in machines]
        fallback = [] if self.awaits_people else [name for name in named if not _is_suggestion(name)]
        return list(dict.fromkeys(peoples + others)) or fallback

    def named_labels(self) -> list[str]:
        """Tags that few rows have, as in an issue tracker, give way to a class that all have."""
        named = self.peoples_labels()
        profiles = self.profiles
        sparse = list(filter(self.is_sparse_tags, named))
        if not sparse:
            return named
        full = [n for n in named if not profiles[n].is_patchy and profiles[n].could_be_label]
        if not full:  # but "labels" may be the start of someone's labelling
            full = [name for name in self.label_candidates() if name not in sparse]
            sparse = [n for n in sparse if self.is_tracker or profiles[n].is_list or key_of(n) not in SURE_LABELS]
        return [name for name in named if name not in sparse] if full else named

    def label_by_name(self, labelled: bool) -> None:
        stated = self.table.stated_label
        if stated is not None:
            is_usable = stated in self.free() and not self.profiles[stated].is_id
            self.roles.setdefault("label", stated if is_usable else None)
        named = self.named_labels()
        sure = [name for name in named if key_of(name) in SURE_LABELS]
        self.take("label", [n for n in named[:1] if _mentions(n, PERSON_WORDS) and not self.profiles[n].is_patchy])
        self.take("label", [name for name in sure if not self.profiles[name].is_empty])
        if any(key_of(name) in SCREENING and self.profiles[name].is_empty for name in named[:1]):
            self.roles.setdefault("label", None)
        if len(self.free()) > 1:
            self.take("label", [name for name in named if self.profiles[name].could_be_label])
        if sure or self.one_valued_labels():  # the rows have no labels yet, or only one
            self.roles.setdefault("label", None)
        if labelled and "label" not in self.roles and self.named("body"):
            # A "subject" or "title" of a word or two that keeps repeating is a class.
            titles = self.named("title")
            if len(titles) > 1 or self.label_candidates() == titles:
                terse = [name for name in titles if not self.profiles[name].is_prose]
                self.take("label", [name for name in terse if self.profiles[name].is_categorical])

    def texts_by_name(self) -> None:
        if {"TI", "AB"} <= set(self.free()):  # Web of Science's tables have its tags as their header
            self.take("title", ["TI"])
            self.take("abstract", ["AB"])
        if self.is_tracker:  # its comments were written once the ticket had been sorted, and often say how
            self.take("title", self.called("title", "subject", "summary"))
            self.take("body", self.called("body", "description"))
        for role in TEXT_FIELDS:
            named = self.named(role)
            self.take(role, [name for name in named if exact_role(name) and self.profiles[name].has_words])
            self.take(role, [name for name in self.named(role) if self.is_text(name)])
            self.take(role, [name for name in named if key_of(name) == role])
        if self.roles.get("body"):  # beside the full text, a description is a summary of it
            self.take("abstract", [name for name in self.free() if key_of(name) == "description"])

    def party_as_title(self) -> None:
        has_amounts = any(_mentions(name, {"amount", "debit"}) for name in self.profiles)
        self.take("title", self.called(*PARTY_NAMES, *(PARTY_NAMES_BESIDE_AMOUNTS if has_amounts else ())))

    def label_candidates(self) -> list[str]:
        free = self.free()
        if not self.text_roles() and free:  # the text itself may repeat
            free.remove(max(free, key=self._text_order))
        names = [name for name in free if not is_bookkeeping(name) and self.profiles[name].is_categorical]
        is_unconfirmed = _is_machines if self.awaits_people else _is_suggestion
        return sorted((name for name in names if not is_unconfirmed(name)), key=self._label_order)

    def _label_order(self, name: str) -> tuple[bool, ...]:
        """What speaks against the column as the label, the gravest first."""
        profile = self.profiles[name]
        return (
            _is_machines(name),
            self.is_tool_field(name),
            profile.is_patchy,
            len(profile.values) > 0.2 * profile.filled,
            not profile.has_words,
        )

    def _text_order(self, name: str) -> tuple[bool, bool, bool, float]:
        """What speaks for the column as a text, the strongest first."""
        profile = self.profiles[name]
        return (self.is_text(name), profile.has_words, not profile.is_categorical, profile.length * profile.filled)

    def label_by_content(self, classes: Collection[str]) -> None:
        """Where the user has named classes, a column that holds none of them is about something else."""
        if "label" in self.roles:
            return
        names = [name for name in self.label_candidates() if self.profiles[name].filled * 10 >= len(self.table)]
        if wanted := set(map(key_of, classes)):
            names = [name for name in names if not wanted.isdisjoint(map(key_of, self.profiles[name].values))]
        self.take("label", names)

    def texts_by_content(self) -> None:
        if self.text_roles() in ([], ["title"]):
            self._add_texts(sorted(self.free(), key=self._text_order, reverse=True))
        if self.text_roles() == ["abstract"] and "body" not in self.roles:
            self.roles["body"] = self.roles.pop("abstract")

    def _add_texts(self, longest_first: list[str]) -> None:
        profiles = self.profiles
        prose = [name for name in longest_first if self.is_text(name) and not is_bookkeeping(name)]
        varied = [name for name in prose if not profiles[name].is_categorical]
        if title := self.roles.get("title"):
            self.take("body", [name for name in varied if profiles[name].length > profiles[title].length])
            return
        main = prose or self.named("body") or [name for name in longest_first if profiles[name].has_letters]
        if not main:
            return
        others = [name for name in varied if name != main[0]][:2]
        names = [main[0], *reversed(others)]  # the shortest is the title
        open_roles = [role for role in ("body", "title", "abstract") if role not in self.roles]
        self.roles.update(zip(open_roles, names, strict=False))


def _mentions(name: str, words: set[str]) -> bool:
    return not words.isdisjoint(words_of(name))


def _is_machines(name: str) -> bool:
    """Such as "predicted" or "model_label", but not a printer's "model"."""
    is_named_so = _mentions(name, MACHINE_WORDS) and name_rank(name, "label") is not None
    return is_named_so or _mentions(name, PREDICTION_WORDS) or _is_suggestion(name)


def _is_suggestion(name: str) -> bool:
    return _mentions(name, SUGGESTION_WORDS) and len(words_of(name)) > 1


def _why_no_label(guess: RoleGuesser) -> str:
    reasons = []
    for name in guess.one_valued_labels() or guess.free()[:5]:
        profile = guess.profiles[name]
        if profile.is_empty:
            reasons.append(f"column {quoted(name)} is empty")
        elif _is_machines(name):
            reasons.append(f"column {quoted(name)} holds a model's suggestions")
        elif len(profile.values) == 1:
            reasons.append(f"column {quoted(name)} has only one value")
        elif not profile.is_prose and (profile.is_id or len(profile.values) == profile.filled):
            reasons.append(f"column {quoted(name)} looks like an ID")
        else:
            reasons.append(f"column {quoted(name)} does not look like classes")
    return "; ".join(reasons) or "it holds only text"


def looks_like_id(distinct: int, filled: int, examples: list[str]) -> bool:
    """Nearly every row has its own value. In a handful of rows only numbering gives that away."""
    if filled >= 10:
        return distinct > 0.9 * filled
    return distinct == filled >= 5 and all(value[-1].isdigit() for value in examples)


def _first_labels(cells: pd.Series) -> pd.Series:
    """A column of lists is judged by an item of each, since nearly every combination may be unique."""
    is_list = cells.str.startswith("[")
    if not is_list.any():
        return cells
    codes, distinct = pd.factorize(cells[is_list])
    if len(distinct) > 100 * limits.MAX_CLASSES:
        return cells
    lists = list(map(written_list, distinct))
    if None in lists or np.mean([len(items or ()) for items in lists]) > MAX_MEAN_LABELS:
        return cells
    cells = cells.copy()
    cells[is_list] = pd.array([items[0] if items else "" for items in lists], dtype="str").take(codes)
    return cells


class Profile:
    """What a column's cells look like: prose, classes, identifiers or something else."""

    def __init__(self, cells: pd.Series) -> None:
        self._cells = cells = _first_labels(cells)
        places = np.flatnonzero((cells != "").to_numpy())
        self.filled = len(places)
        spread = places[:: max(1, len(places) // SAMPLE_CELLS)]
        sample = cells.iloc[spread].str.slice(0, 2_000).str.strip()
        self._sample = sample[sample != ""]
        self._share_not_blank = len(self._sample) / max(len(sample), 1)
        self.is_empty = self._sample.empty
        self.length = 0.0 if self.is_empty else float(self._sample.str.len().mean())

    def _share(self, pattern: str) -> float:
        return 0.0 if self.is_empty else float(self._sample.str.fullmatch(pattern).mean())

    @cached_property
    def values(self) -> list[str]:
        """The distinct values, apart from case and outer spaces."""
        distinct = pd.Series(self._cells.unique(), dtype="str").str.strip().str.lower().unique()
        return [value for value in distinct.tolist() if value]

    @property
    def has_letters(self) -> bool:
        return any(character.isalpha() for cell in self._sample for character in cell)

    @cached_property
    def has_words(self) -> bool:
        return not self.is_empty and self._share(NOT_WORDS) < 0.7

    @cached_property
    def is_prose(self) -> bool:
        if not self.has_words:
            return False
        words = self._sample.str.count(r"\s+") + 1 + self._sample.str.count(UNSPACED_SCRIPT) / 2
        return bool(words.mean() >= 2.5)

    @cached_property
    def is_list(self) -> bool:
        """Of authors, or of tags that only some rows have."""
        are_tags = self.is_patchy and self._share(TAGS) > 0.8 and self._share(".*[,;|].*") > 0.3
        return are_tags or self._share(PEOPLE) > 0.5

    @property
    def is_patchy(self) -> bool:
        return self.filled * self._share_not_blank < 0.9 * len(self._cells)

    @cached_property
    def is_id(self) -> bool:
        return looks_like_id(len(self.values), self.filled, self.values)

    @cached_property
    def could_be_label(self) -> bool:
        """Enough for a column whose name already suggests a label."""
        if self.length > 100 or self._cells.head(3 * limits.MAX_CLASSES).str.lower().nunique() > 2 * limits.MAX_CLASSES:
            return False  # without counting a million texts
        return 2 <= len(self.values) <= limits.MAX_CLASSES and not self.is_id

    @cached_property
    def is_categorical(self) -> bool:
        """Enough to take a column as the label by its content alone."""
        if self.length > 60 or self._share(MEASURE) > 0.3 or not self.could_be_label:
            return False
        if self.filled < 10 and not self.is_prose:
            return len(self.values) < self.filled or self._share(r"\D+|[01]") == 1
        return len(self.values) <= 0.6 * self.filled

    @cached_property
    def split_parts(self) -> set[str | None]:
        """The parts of a split that the values name; None stands for any other value."""
        if self.length > 20 or len(self.values) > 20:
            return {None}
        return {SPLIT_PARTS.get(key_of(value)) for value in self.values}
