"""Why a text got its label: each class's score split exactly by word, and the known words like an unseen one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from stclib.data.formats.label_lists import labels_in
from stclib.features.meaning.encoding import zone_sums
from stclib.features.text.index import Vocabulary
from stclib.features.text.zones import MarkedText
from stclib.features.weighting.space import Embedded, trained_encoder
from stclib.features.weighting.statistics import inverse

if TYPE_CHECKING:
    from stclib.model.model import Model

_CANDIDATES = 2_000  # each has to be encoded, so only the words that sway the model most
_NEIGHBOURS = 4
_LOWEST_COSINE = 0.3


@dataclass(frozen=True, eq=False)
class Explanation:
    """For each class, its column of `contributions` and its intercept sum to its score."""

    text: MarkedText
    contributions: pd.DataFrame  # terms × classes
    intercepts: pd.Series
    scores: pd.Series  # highest first
    predicted: str  # empty when the text gets no label
    labels: tuple[str, ...]  # the same: one label, several, or none
    confidence: float
    reason: str
    parts: dict[str, pd.DataFrame]  # "words", and "subwords" and "meaning" if used: they sum to `contributions`
    unseen: frozenset[str]  # the words that no training text has

    def for_against(self, label: str, rival: str | None = None) -> pd.Series:
        """What each term adds to one class's lead over another, the largest first.

        With no `rival`, what it adds to the label's own score: with several labels on a text, 0 or more means yes.
        """
        lead = _lead(self.contributions, label, rival)
        return lead[lead != 0].sort_values(key=np.abs, ascending=False, kind="stable")

    def by_block(self, label: str, rival: str | None = None) -> pd.DataFrame:
        """`for_against`, with a column for each of `parts`."""
        leads = {name: _lead(part, label, rival) for name, part in self.parts.items()}
        return pd.DataFrame(leads).loc[self.for_against(label, rival).index]

    def lead_parts(self, label: str, rival: str | None, leading: int) -> tuple[float, float, float, float]:
        """From the `leading` terms, from the others, from the intercepts, and the lead that they add up to."""
        terms = self.for_against(label, rival).to_numpy()
        intercept = _lead(self.intercepts, label, rival)
        return terms[:leading].sum(), terms[leading:].sum(), intercept, _lead(self.scores, label, rival)


def _lead(by_class: Any, label: str, rival: str | None) -> Any:
    return by_class[label] if rival is None else by_class[label] - by_class[rival]


def explain(
    model: "Model", text: MarkedText, document: Embedded, *, predicted: str, confidence: float, reason: str
) -> Explanation:
    text = model.space.accents.restored_text(text)
    linear = model.linear
    labels = list(model.labels)
    settings = model.settings
    parts = {}
    for block, (terms, rows) in document.vector_by_term(text, settings).items():
        products = pd.DataFrame(linear.products(rows), index=pd.Index(terms, dtype="str"), columns=labels)
        parts[block] = products.groupby(level=0).sum()
    contributions = pd.concat(parts.values()).groupby(level=0).sum()
    scores = pd.Series(linear.scores(document.vectors(settings))[0], labels)
    words = Vocabulary.of([span.term for span in text.spans])
    given = []
    if predicted:
        given = labels_in(predicted) if model.has_several_labels else [predicted]
    return Explanation(
        text=text,
        contributions=contributions,
        intercepts=pd.Series(linear.intercepts, labels),
        scores=scores.sort_values(ascending=False, kind="stable"),
        predicted=predicted,
        labels=tuple(given),
        confidence=confidence,
        reason=reason,
        parts={name: part.reindex(contributions.index, fill_value=0.0) for name, part in parts.items()},
        unseen=frozenset(words.subset(~document.space.has_seen(words)).names()),
    )


def nearest_words(model: "Model", words: list[str]) -> pd.DataFrame:
    """A row for each word, and a list of training words for each block through which an unseen word counts."""
    found = {}
    if model.space.subwords is not None:
        found["spelling"] = _by_spelling(model.space.vocabulary, words)
    if model.space.meaning is not None:
        found["meaning"] = _by_meaning(model, model.space.meaning.digest, words)
    return pd.DataFrame(found, index=words)


def counted_unseen(why: Explanation, label: str, rival: str | None) -> list[str]:
    """The unseen words that move one class's lead over another, the strongest first."""
    return [term for term in why.for_against(label, rival).index if term in why.unseen]


def _by_spelling(known: Vocabulary, words: list[str]) -> list[list[str]]:
    pieces, to_pieces = known.pieces
    own, to_own = Vocabulary.of(words).pieces
    columns = pieces.find(own)
    shared = (to_own[:, columns >= 0] @ to_pieces[:, columns[columns >= 0]].T).toarray()
    return _nearest(shared * inverse(np.sqrt(np.outer(np.diff(to_own.indptr), np.diff(to_pieces.indptr)))), known)


def _by_meaning(model: "Model", digest: str, words: list[str]) -> list[list[str]]:
    known = model.space.vocabulary
    sway = (model.linear.coefficients[: len(known)] ** 2).sum(axis=1) * known.is_word
    count = min(_CANDIDATES, known.is_word.sum())
    candidates = Vocabulary(known.terms.take(np.argsort(-sway, kind="stable")[:count]))
    alone = [(word, "", "", "") for word in (*words, *candidates.names())]
    sums, slots = zone_sums(trained_encoder(model.settings.meaning, digest), alone)
    vectors = sums[slots[:, 0]]
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return _nearest(vectors[: len(words)] @ vectors[len(words) :].T, candidates)


def _nearest(cosines: np.ndarray, known: Vocabulary) -> list[list[str]]:
    order = np.argsort(-cosines, axis=1, kind="stable")[:, :_NEIGHBOURS]
    return [known.names(best[row[best] >= _LOWEST_COSINE]) for row, best in zip(cosines, order, strict=True)]
