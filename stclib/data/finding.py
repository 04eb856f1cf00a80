"""Find a document by its row number or its words."""

import re

import numpy as np

from stclib.data.corpus import Corpus

_ROWS = re.compile(r"(?:rows?|#)?[\s,]*((?:\d{1,9}\b[\s,]*)+)", re.IGNORECASE)
_THOUSANDS = re.compile(r"\d{1,3}(?:,\d{3})+")
_MOST_WORDS = 30


def matching_documents(corpus: Corpus, wanted: str) -> np.ndarray:
    """Those in the rows named, then those that hold the phrase, then those with all its words, in any zone."""
    wanted = " ".join(wanted.split())
    if not wanted:
        return corpus.documents
    named = _ROWS.fullmatch(wanted)
    numbers = re.findall(r"\d+", _THOUSANDS.sub(lambda found: found[0].replace(",", ""), named[1])) if named else []
    in_rows = np.isin(corpus.rows, [int(number) for number in numbers])
    holders = corpus.documents
    for word in wanted.split()[:_MOST_WORDS]:
        holders = holders[_hold(corpus, holders, word.strip('"“”,') or word)]
    holders = holders[~in_rows[holders]]
    has_phrase = _hold(corpus, holders, wanted.strip('"“”'))
    return np.concatenate([corpus.documents[in_rows[corpus.documents]], holders[has_phrase], holders[~has_phrase]])


def _hold(corpus: Corpus, documents: np.ndarray, text: str) -> np.ndarray:
    zones = corpus.texts.iloc[documents]
    return np.any([zones[name].str.contains(text, case=False, regex=False).to_numpy(bool) for name in zones], axis=0)
