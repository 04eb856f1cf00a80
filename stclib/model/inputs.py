"""New texts, as programs or files give them, made into a frame of title, abstract and body."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from stclib.corpus.building import texts_of
from stclib.corpus.columns import choose_columns
from stclib.corpus.corpus import TEXT_FIELDS, Columns, Corpus
from stclib.corpus.names import exact_role, key_of, name_rank
from stclib.errors import StclibError
from stclib.formats.table import Table, string_array
from stclib.formats.typed_columns import read_frame

Reading = Mapping[str, str]  # see `Corpus.reading`
_WANTED = "Pass a list of strings, or a DataFrame with title, abstract or body columns."


def text_frame(texts: Any) -> pd.DataFrame:
    """Columns go by their names alone, so that every batch is read alike. Bare strings are bodies."""
    if isinstance(texts, Corpus):
        return texts.texts
    frame = texts if isinstance(texts, pd.DataFrame) else _bare(texts).to_frame("body")
    places = {}
    for field in TEXT_FIELDS:
        ranks = {
            place: name_rank(str(name), field) or 0
            for place, name in enumerate(frame)
            if exact_role(str(name)) == field
        }
        if ranks:
            places[field] = min(ranks, key=ranks.__getitem__)
    if not places and frame.shape[1] != 1:
        raise StclibError(f"{_WANTED} This one has {list(frame)}.")
    columns = {field: _as_text(frame.iloc[:, place]) for field, place in (places or {"body": 0}).items()}
    return pd.DataFrame(dict.fromkeys(TEXT_FIELDS, "") | columns, index=pd.RangeIndex(len(frame)), dtype="str")


def as_trained(texts: Any, reading: Reading) -> pd.DataFrame:
    """Texts in the zones that training gave them. Bare strings go to the last of those."""
    if isinstance(texts, Corpus) or not trained_columns(reading):
        return text_frame(texts)
    if isinstance(texts, pd.DataFrame):
        return table_texts(read_frame("The DataFrame", texts), reading, {})[0]
    table = read_frame("The list", pd.DataFrame({"text": _as_text(_bare(texts))}))
    return texts_of(table, Columns(**{trained_columns(reading).popitem()[0]: "text"}), reading.get("title_from"))


def trained_columns(reading: Reading) -> dict[str, str]:
    return {field: reading[field] for field in TEXT_FIELDS if field in reading}


def table_texts(
    table: Table, reading: Reading, chosen: Mapping[str, str], title_from: str | None = None
) -> tuple[pd.DataFrame, dict[str, str]]:
    """The texts, and the column of each zone: the `chosen` one, else the training file's, else a guess."""
    trained = trained_columns(reading) or dict.fromkeys(TEXT_FIELDS, "")
    if len(trained) == len(chosen) == 1 and all(chosen.values()):
        chosen = dict(zip(trained, chosen.values(), strict=True))  # one text is one text, whatever its flag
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
    return texts_of(table, Columns(**used), title_from), used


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


def _guess(table: Table, given: Mapping[str, Any]) -> dict[str, str]:
    columns = choose_columns(table, **given, split="", labelled=False)
    return {field: name for field in TEXT_FIELDS if (name := getattr(columns, field))}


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
