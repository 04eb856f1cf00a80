"""Cells that only say that there is nothing to say, such as "Uncategorized" or "No abstract available"."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from stclib.data.corpus import Columns
from stclib.data.formats.formula_guard import LABEL_SOURCE
from stclib.data.formats.names import SCREENING, key_of
from stclib.data.formats.table import Table
from stclib.data.splitting.given_split import are_test_rows
from stclib.data.strings import arrow_strings, string_buffers
from stclib.wording import counted, quoted, where

# What programs write for a missing value. "NA", "None" and "null" are as often real names.
_MISSING = r"#N/A|[Nn]/[Aa]|NULL|nan|NaN|<NA>|\\N|\?+|-+|[–—]|(?i:[(\[<](?:none|blank|empty|null|not set)[)\]>])"
_NO_LABEL = (
    rf"{_MISSING}|(?i:[(\[<]?(?:(?:un|not (?:yet )?|to be )(?:categori[sz]ed|label+ed|classified|assigned|tagged|coded)"
    r"|no[ _-](?:category|label|class|tags?)|tbd|tbc|sin (?:categoría|clasificar)|sem categoria"
    r"|non (?:classé|catégorisé)e?|(?:nicht |un)kategorisiert|ohne kategorie|senza categoria|geen categorie"
    r"|без (?:категории|рубрики)|未分类|未分類|未标注|미분류)[)\]>]?)"
)
_PART = "abstract|summary|description|subject|title|text|content|body"
_NO_TEXT = (
    rf"(?i:[(\[<_*]*(?:no (?:{_PART}) (?:is |was )?(?:available|provided|given|found)|no abstract"
    rf"|(?:{_PART}) (?:is )?(?:not available|not provided|unavailable)|无摘要|暂无(?:摘要|简介|描述))\.?[)\]>_*]*\.?"
    rf"|[(\[<_](?:no (?:{_PART}|response)|deleted|removed)[)\]>_])"
)
_LONGEST_BYTES = 40

# Labels that only say "not known yet", as those of a competition's test file do
_ALWAYS_WITHHELD = {"-1", "−1", "-1.0", "?"}
_WITHHELD = _ALWAYS_WITHHELD | {"-", "unknown", "unlabeled", "unlabelled", "n/a", "na", "nan", "none", "null"}


def placeholder_note(found: pd.Series) -> str:
    """`found` holds the placeholders of one column."""
    return (
        f"In the column {quoted(str(found.name))}, {quoted(*found.str.strip().unique())} was read as an empty cell "
        f"({counted(len(found), 'row')}). You can keep such placeholders{where('Corpus', '--keep-placeholders')}."
    )


def without_placeholder_texts(table: Table, columns: Columns) -> tuple[Table, dict[str, str]]:
    """The table with those of its text columns emptied, and a note for each column that had any.

    A bare mark such as "N/A" counts only beside another text: alone, it is what someone answered.
    """
    sizes = {name: np.diff(string_buffers(arrow_strings(table.frame[name]))[0]) for name in columns.texts.values()}
    total = np.sum(list(sizes.values()), axis=0)
    emptied, notes = {}, {}
    for name, size in sizes.items():
        cells = table.frame[name]
        found = cells[(size > 0) & (size <= _LONGEST_BYTES)]
        # Through Arrow, since pandas would match this pattern a cell at a time.
        matches = pc.match_substring_regex(arrow_strings(found), rf"^[\s\pZ]*(?:{_NO_TEXT}|{_MISSING})[\s\pZ]*$")
        found = found[matches.to_numpy(zero_copy_only=False)]
        is_alone = total[found.index] == size[found.index]
        found = found[~(found.str.strip().str.fullmatch(_MISSING) & is_alone)]
        if len(found):
            emptied[name] = cells.mask(cells.index.isin(found.index), "")
            notes[name] = placeholder_note(found)
    return replace(table, frame=table.frame.assign(**emptied)), notes


def placeholder_labels(table: Table, column: str) -> np.ndarray:
    """A mask of the rows. Beside a single other value, or a plus, such a word is a class like any other."""
    codes, distinct = pd.factorize(table.frame[column])
    values = pd.Series(distinct).str.strip()
    is_marked = values.str.fullmatch(_NO_LABEL) & ~(values.str.fullmatch("-+") & (values == "+").any())
    is_the_other_class = values[~is_marked & (values != "") & (values != column)].nunique() == 1
    # In our own export, any such label is one that the user gave.
    return is_marked.to_numpy()[codes] & (not is_the_other_class and LABEL_SOURCE not in table.frame)


def withheld_labels(table: Table, columns: Columns, is_data: np.ndarray) -> np.ndarray:
    """A placeholder fills a whole test set or file, and no row elsewhere: beside 0 and 1, -1 may be a class."""
    codes, distinct = pd.factorize(table.frame[columns.label])
    values = pd.Series(distinct).str.strip().str.lower()
    if not values.isin(_WITHHELD).any():
        return np.zeros(len(table), dtype=bool)
    is_filled = (values != "").to_numpy()[codes] & is_data
    marked = values.isin(_WITHHELD).to_numpy()[codes] & is_data
    sure = values.isin(_ALWAYS_WITHHELD).to_numpy()[codes] & is_data
    if key_of(str(columns.label)) in SCREENING and {"0", "1"} <= set(values):  # ASReview's "not seen"
        return sure
    if columns.split:
        is_test = are_test_rows(table, columns.split)
        tested = np.unique(codes[is_test & is_filled])
        if len(tested) and marked[is_test & is_filled].all() and not np.isin(codes[~is_test], tested).any():
            return marked & is_test
    # A file of -1 beside a file of 1 is a class, so the others must have two classes of their own, or no label.
    others = len(np.unique(codes[is_filled & ~sure]))
    files = pd.factorize(table.frame[table.file_column])[0] if table.file_column else np.zeros(len(table), int)
    is_apart = not np.isin(files[sure], files[is_filled & ~sure]).any()
    is_mixed = pd.Series(codes[is_filled]).groupby(files[is_filled]).nunique().max() > 1
    if is_apart and (others == 0 or is_mixed):
        return sure
    return np.zeros(len(table), dtype=bool)
