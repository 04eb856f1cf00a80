"""Texts as programs pass them, made into a frame of title, abstract and body."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from stclib.corpus.corpus import TEXT_FIELDS, Corpus
from stclib.corpus.titles import split_off_titles
from stclib.errors import StclibError


def as_trained(texts: Any, reading: dict[str, str]) -> pd.DataFrame:
    """Bare strings, and a frame with the training file's columns, go to the zones that training gave them."""
    columns = {field: reading[field] for field in TEXT_FIELDS if field in reading}
    names = set(texts.columns) if isinstance(texts, pd.DataFrame) else set()
    if columns and names >= set(columns.values()) and not names >= set(TEXT_FIELDS):
        texts = pd.DataFrame({field: texts[name] for field, name in columns.items()})
    frame = text_frame(texts)
    filled = [field for field in TEXT_FIELDS if (frame[field] != "").any()]
    if isinstance(texts, Corpus) or len(filled) != 1:
        return frame
    text, empty = frame[filled[0]], frame.assign(**{filled[0]: ""})
    if "title_from" in reading:
        titles, rest = split_off_titles(text, reading["title_from"])
        return empty.assign(**{"title": titles, "abstract" if list(columns) == ["abstract"] else "body": rest})
    return empty.assign(**dict.fromkeys(columns, text)) if len(columns) == 1 else frame


def text_frame(texts: Any) -> pd.DataFrame:
    if isinstance(texts, Corpus):
        return texts.texts
    if isinstance(texts, pd.DataFrame):
        given = {str(name).strip().lower(): column for name, column in texts.items()}
        if not given.keys() & set(TEXT_FIELDS):
            if len(given) != 1:
                raise StclibError(f"The DataFrame needs a title, abstract or body column; it has {list(given)}.")
            given = {"body": texts.iloc[:, 0]}
    elif isinstance(texts, str | bytes | dict) or not isinstance(texts, Iterable) or getattr(texts, "ndim", 1) != 1:
        raise StclibError("Pass a list of strings, or a DataFrame with title, abstract or body columns.")
    else:
        texts = texts if isinstance(texts, pd.Series) else pd.Series(list(texts), dtype=object)
        given = {"body": texts}
    columns = {name: given[name].astype("str").fillna("").array if name in given else "" for name in TEXT_FIELDS}
    return pd.DataFrame(columns, index=pd.RangeIndex(len(texts)), dtype="str")
