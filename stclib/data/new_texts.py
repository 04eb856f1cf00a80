"""Texts as programs or files give them, made into a frame of title, abstract and body.

A model remembers the columns that it learnt from, so that new texts reach the same zones.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from stclib.data.building import texts_of
from stclib.data.columns import choose_columns, roles_note
from stclib.data.corpus import TEXT_FIELDS, Columns, Corpus
from stclib.data.formats.names import exact_role, key_of
from stclib.data.formats.table import Table, string_array
from stclib.data.formats.typed_columns import read_frame
from stclib.data.markers import without
from stclib.data.placeholders import without_placeholder_texts
from stclib.data.reading import Source, read_table
from stclib.errors import StclibError
from stclib.wording import quoted

Reading = Mapping[str, str]  # see `Corpus.reading`
_WANTED = "Pass a list of strings, or a DataFrame with title, abstract or body columns."


def training_texts(texts: Any) -> tuple[pd.DataFrame, dict[str, str]]:
    """The texts in the columns that `read_corpus` would take, and the reading to remember. Bare strings are bodies."""
    if isinstance(texts, Corpus):
        return texts.document_texts, texts.reading
    if not isinstance(texts, pd.DataFrame):
        return as_trained(texts, {}), {}
    table = read_frame("The DataFrame", texts)
    used = _guess(table, {}, labelled=True)
    return texts_of(table, Columns(**used)), used | {"width": str(table.frame.shape[1])}


def as_trained(texts: Any, reading: Reading) -> pd.DataFrame:
    """Texts in the zones that training gave them. Bare strings go to the last of those."""
    if isinstance(texts, Corpus):
        return without(texts.document_texts, reading)
    if isinstance(texts, pd.DataFrame):
        return _table_texts(read_frame("The DataFrame", texts), reading, {})[0]
    cells = _as_text(_bare(texts))
    table = Table("The list", pd.DataFrame({"text": cells}, copy=False), np.arange(1, len(cells) + 1))
    zones = list(trained_columns(reading)) or ["body"]
    return _read_alike(table, Columns(**{zones[-1]: "text"}), reading, reading.get("title_from"))


def _read_alike(table: Table, columns: Columns, reading: Reading, title_from: str | None) -> pd.DataFrame:
    if "placeholders" in reading:
        table = without_placeholder_texts(table, columns)[0]
    return without(texts_of(table, columns, title_from), reading)


def table_for(reading: Reading, files: Source, **choices: Any) -> Table:
    """`read_table` for texts to label. A first row that names a training column is known to be a header."""
    table = read_table(files, labelled=False, **choices)
    known = {name.casefold() for name in trained_columns(reading).values()}
    is_header = not table.has_header and known & {cell.strip().casefold() for cell in table.frame.iloc[0]}
    if is_header and choices.get("header_row") is None:
        choices["header_row"] = int(table.rows[0])
        table = read_table(files, labelled=False, **choices)
    return table


def texts_for(
    reading: Reading, table: Table, *, title_from: str | None = None, **columns: str | None
) -> tuple[pd.DataFrame, list[str]]:
    """The table's texts, and notes unless they were read just as the training file was."""
    chosen = {flag.removesuffix("_column"): name for flag, name in columns.items() if name is not None}
    texts, used = _table_texts(table, reading, chosen, title_from)
    trained = trained_columns(reading)
    if used == trained:
        return texts, []
    notes = [roles_note(used)]
    if missing := [name for field, name in trained.items() if field not in used]:
        notes.append(f"The model also learnt from {quoted(*missing)}, for which no column was found.")
    return texts, notes


def trained_columns(reading: Reading) -> dict[str, str]:
    return {field: reading[field] for field in TEXT_FIELDS if field in reading}


def _table_texts(
    table: Table, reading: Reading, chosen: Mapping[str, str], title_from: str | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The texts, and the column of each zone: the `chosen` one, else the training file's, else a guess."""
    trained = trained_columns(reading) or dict.fromkeys(TEXT_FIELDS, "")
    if len(trained) == len(chosen) == 1 and all(chosen.values()):
        chosen = dict(zip(trained, chosen.values(), strict=True))  # the only text goes to the only zone
    same = {field: name for field, name in _same_columns(table, reading).items() if name not in chosen.values()}
    given: dict[str, Any] = same | dict(chosen)
    if not chosen and len(same) == len(trained):
        used = same
    elif any(given.values()):
        used = _guess(table, {field: "" for field in TEXT_FIELDS if field not in trained} | given)
    else:
        used = _into_zones(_guess(table, given), [field for field in trained if field not in given])
    if title_from is None and (len(used) == 1 or "title" not in used):
        title_from = reading.get("title_from")
    return _read_alike(table, Columns(**used), reading, title_from), used


def _same_columns(table: Table, reading: Reading) -> dict[str, str]:
    # Numbered columns prove nothing in a file of another width: without its labels, the rest have shifted.
    if not table.has_header and str(table.frame.shape[1]) != reading.get("width"):
        return {}
    by_key = {key_of(name) or name: name for name in table.frame}
    found = {
        field: name if name in table.frame else by_key.get(key_of(name))
        for field, name in trained_columns(reading).items()
    }
    return {field: name for field, name in found.items() if name}


def _guess(table: Table, given: Mapping[str, Any], *, labelled: bool = False) -> dict[str, str]:
    names = list(table.frame)
    if not given and "body" in names and set(names) <= {*TEXT_FIELDS, "label"}:
        return {field: field for field in TEXT_FIELDS if field in names}  # without a look at the cells, for speed
    if not given and len(names) == 1 and exact_role(names[0]) not in TEXT_FIELDS:
        return {"body": names[0]}  # whatever it holds
    return choose_columns(table, **given, split=None if labelled else "", labelled=labelled).texts


def _into_zones(guessed: dict[str, str], zones: list[str]) -> dict[str, str]:
    """A column guessed to be a zone that training lacked fills one that it had, or is left out."""
    spare = [name for field, name in guessed.items() if field not in zones]
    unfilled = [field for field in zones if field not in guessed]
    placed = guessed | dict(zip(reversed(unfilled), reversed(spare), strict=False))
    return {field: placed[field] for field in zones if field in placed} or guessed


def _bare(texts: Any) -> pd.Series:
    if isinstance(texts, str | bytes | dict) or not isinstance(texts, Iterable) or getattr(texts, "ndim", 1) != 1:
        raise StclibError(_WANTED)
    series = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object)
    if len(series) and isinstance(series.iloc[0], dict | list | tuple | bytes):
        raise StclibError(f"{_WANTED} The first item here is a {type(series.iloc[0]).__name__}.")
    return series


def _as_text(cells: pd.Series) -> Any:
    if not isinstance(cells.dtype, pd.StringDtype):
        cells = pd.Series(string_array(list(map(str, cells.astype(object).where(cells.notna(), "")))), dtype="str")
    return cells.astype("str").fillna("").array
