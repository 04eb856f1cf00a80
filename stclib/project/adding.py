"""A file that is added later: how to read it, and which of its rows the project already has."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from stclib.data.building import texts_of
from stclib.data.columns import Profile
from stclib.data.corpus import Columns
from stclib.data.formats.names import CODE_WORDS, words_of
from stclib.data.formats.table import FileReading, Table
from stclib.data.labels import label_key
from stclib.data.reading import read_table
from stclib.errors import StclibError
from stclib.project.inputs import Input
from stclib.wording import counted

_NEW = -1  # in place of the earlier row, for a row that repeats none
_SAME_WORDS = 0.7  # the share of the shorter text's words that a reworded text keeps
_SAMPLE_ROWS = 500


def reading_like(file: Input, first: FileReading, chosen: Mapping[str, Any], wanted: Sequence[str]) -> dict[str, Any]:
    """The choices that read `file` as the first file was read, as far as they fit it.

    `chosen` holds the user's choices for the first file, and `wanted` the names of the columns in use.
    """
    sheets: list[str | int | None] = [None]
    if first.sheet and "sheet" in chosen:
        sheets = [first.sheet, first.sheets.index(first.sheet) + 1, None]
    elif len(first.sheets) > 1:
        sheets = [first.sheet, None]
    layout = {name: value for name, value in chosen.items() if name not in ("sheet", "encoding")}
    encoding = _shared_encoding(file, chosen)
    best, best_score = encoding, -1
    for sheet in sheets:
        for choices in [{}, layout] if layout else [{}]:
            try:
                table = read_table(file.opened(), sheet=sheet, **encoding, **choices)
            except StclibError:
                continue
            score = sum(name in table.frame for name in wanted)
            if score > best_score or (score == best_score and choices):
                best, best_score = encoding | choices, score
                if sheet is not None and table.sheet:
                    best["sheet"] = table.sheet
            if table.has_header and score == len(wanted):
                return best
    return best


def _shared_encoding(file: Input, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """A file in Unicode is known for certain. Any other is taken to be in the encoding chosen for the first."""
    if "encoding" not in chosen:
        return {}
    try:
        found = read_table(file.opened()).encoding or "utf-8"
    except StclibError:
        found = ""
    return {} if found.lower().startswith("utf") else {"encoding": chosen["encoding"]}


class RowMatcher:
    """Pairs the `own` rows of an added file with the `earlier` rows that they repeat. Both are places in the table."""

    def __init__(self, table: Table, columns: Columns, earlier: np.ndarray, own: np.ndarray) -> None:
        self.table, self.columns, self.earlier, self.own = table, columns, earlier, own
        texts = texts_of(table, columns)
        self._texts = texts.apply(lambda cells: cells.str.replace(r"\s+", " ", regex=True).str.strip())

    def id_columns(self) -> list[str]:
        """The columns that name each row, and share some names between the two sides. The likeliest come first."""
        used = {*self.columns.roles.values(), *self.table.added_columns}
        found = []
        for name, cells in self.table.frame.items():
            if name in used:
                continue
            profile = Profile(cells.iloc[self.earlier])
            if profile.length <= 200 and not profile.is_prose and profile.is_id and len(self._same_id(str(name))[0]):
                found.append(str(name))
        return sorted(found, key=lambda name: CODE_WORDS.isdisjoint(words_of(name)))

    def likely_id_column(self) -> str:
        """A column under which the same name goes with much the same text, or "". Mere row numbers fail this."""
        for name in self.id_columns():
            own, earlier = self._same_id(name)
            step = max(1, len(own) // _SAMPLE_ROWS)
            own, earlier = own[::step], earlier[::step]
            alike = self._likeness(own, earlier)
            # Texts from one template are all alike, so a row must be more like its namesake than like another.
            by_chance = self._likeness(own, np.roll(earlier, 1)) if len(own) > 1 else 0
            if np.mean((alike >= _SAME_WORDS) & (alike > by_chance)) > 0.5:
                return name
        return ""

    def pairs(self, id_column: str) -> tuple[np.ndarray, np.ndarray]:
        """The own rows that are repeats, and the earlier row of each. No earlier row is paired twice."""
        text_keys = self._texts.groupby(list(self._texts), sort=False).ngroup().to_numpy()
        twins = np.full(len(self.table), _NEW)

        def pair_the_rest(keys: np.ndarray) -> None:
            own, earlier = _paired(keys, self.own[twins[self.own] == _NEW], self.earlier[~np.isin(self.earlier, twins)])
            twins[own] = earlier

        if id_column in self.table.frame:
            own, earlier = self._same_id(id_column)
            is_alike = text_keys[own] == text_keys[earlier]
            changed = np.flatnonzero(~is_alike)
            is_alike[changed] = self._likeness(own[changed], earlier[changed]) >= _SAME_WORDS
            twins[own[is_alike]] = earlier[is_alike]
            # A row that was renumbered is known by its text, before its number is taken to be another row's.
            pair_the_rest(text_keys)
            pair_the_rest(self._id_keys(id_column))
        else:
            pair_the_rest(text_keys)
        repeats = np.flatnonzero(twins != _NEW)
        return repeats, twins[repeats]

    def _same_id(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return _paired(self._id_keys(name), self.own, self.earlier)

    def _id_keys(self, name: str) -> np.ndarray:
        """A number for each ID. An empty cell equals no other."""
        cells = self.table.frame[name].str.strip()
        return np.where(cells == "", -1 - np.arange(len(cells)), pd.factorize(cells)[0])

    def _likeness(self, rows: np.ndarray, others: np.ndarray) -> np.ndarray:
        def words(places: np.ndarray) -> list[set[str]]:
            texts = self._texts.iloc[places].itertuples(index=False)
            # Scripts without spaces are compared character by character.
            return [set(re.findall(r"[\u0e00-\u9fff]|[^\W\u0e00-\u9fff]+", " ".join(text).lower())) for text in texts]

        pairs = zip(words(rows), words(others), strict=True)
        return np.array([len(one & other) / max(1, min(len(one), len(other))) for one, other in pairs])


def _paired(keys: np.ndarray, own: np.ndarray, earlier: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Rows with equal keys, copy for copy: a third copy is paired only if there were three before."""

    def copies(rows: np.ndarray) -> pd.MultiIndex:
        return pd.MultiIndex.from_arrays([keys[rows], pd.Series(keys[rows]).groupby(keys[rows]).cumcount()])

    found = copies(earlier).get_indexer(copies(own))
    return own[found >= 0], earlier[found[found >= 0]]


def fill_labels(labels: pd.Series, repeats: np.ndarray, earlier: np.ndarray) -> list[str]:
    """An earlier label stays, and a row that had none takes the later file's. Returns sentences that count both."""
    old, new = (labels.iloc[rows].map(label_key).to_numpy(dtype=object) for rows in (earlier, repeats))
    filled = (old == "") & (new != "")
    differing = (old != "") & (new != "") & (old != new)
    labels.iloc[earlier[filled]] = labels.iloc[repeats[filled]].to_numpy()
    sentences = []
    if filled.any():
        sentences.append(f"Of those, {filled.sum():,} had no label before this file.")
    if differing.any():
        sentences.append(f"It gives {counted(int(differing.sum()), 'row')} another label; the earlier one stays.")
    return sentences
