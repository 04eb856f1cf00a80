"""Texts as programs pass them, made into a frame of title, abstract and body."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from stclib.corpus.corpus import TEXT_FIELDS, Corpus
from stclib.errors import StclibError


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
