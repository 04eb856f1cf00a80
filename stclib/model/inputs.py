"""Kept until its callers use `stclib.corpus.new_texts`."""

from typing import Any

import pandas as pd

from stclib.corpus.new_texts import Reading, as_trained, trained_columns

__all__ = ["Reading", "as_trained", "text_frame", "trained_columns"]


def text_frame(texts: Any) -> pd.DataFrame:
    return as_trained(texts, {})
