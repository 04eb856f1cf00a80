"""What to label next: the texts that the model is least sure of or, where it knows nothing, varied ones.

`suggest` lists them. `LabelQueue` offers them one at a time, mixed with the random draws that a fair score needs.
"""

import numbers
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.cache import Cache
from stclib.data.corpus import Corpus
from stclib.data.formats.label_lists import labels_in
from stclib.data.labels import label_key
from stclib.data.splitting.copies import is_first_copy, same_terms
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment, checked_corpus, checked_settings
from stclib.features.text.index import Index
from stclib.labelling.advice import advice_on, fit_adviser
from stclib.labelling.history import LABELLED, PICKED, RANDOM, SEARCHED, SKIPPED, TEST, CurrentLabels, LabelEdit, RowIds
from stclib.labelling.sides import sides_of
from stclib.model.classifiers import dense
from stclib.model.training import TrainingSet
from stclib.settings import Settings

BATCH = 20  # labels between two fits
_QUEUED = 3 * BATCH  # leaves room for skipping

# A score needs test documents, and a routing threshold needs training documents, that were drawn at random.
TEST_EVERY = 3
MOST_TESTS = 200
RANDOM_EVERY = 4
MOST_RANDOM = 100

_UNKNOWN_EVERY = 4  # texts with no known word may hold a new class, or be junk: they get one turn in so many
_VARIED_SAMPLE = 1_500
_MOST_VARIED = 100


def suggest(corpus: Corpus, settings: Settings | None = None, count: int = BATCH) -> pd.DataFrame:
    """The rows without a label that are most worth labelling, best first. With nothing to go by, varied texts.

    Parameters
    ----------
    corpus : what `read_corpus` returns. The model learns from its labelled rows, except its own test documents
    settings : how that model is fitted; the defaults if left out
    count : the most rows to give

    Returns
    -------
    A DataFrame of `row`, `suggested` (the likeliest class) and `probability` (that class's). The last two are
    empty where there is nothing to judge by. A `file` column follows if several files have the same row numbers.

    Examples
    --------
    >>> import pandas as pd, stclib
    >>> texts = ["refund me", "refund please", "late parcel", "lost parcel", "refund", "parcel refund"]
    >>> labels = ["billing", "billing", "delivery", "delivery", "", ""]
    >>> corpus = stclib.read_corpus(pd.DataFrame({"text": texts, "label": labels}))
    >>> suggest(corpus)["row"].tolist()
    [6, 5]
    """
    return suggestions_in(Experiment(checked_corpus(corpus, "suggest")), checked_settings(settings), count)


def suggestions_in(experiment: Experiment, settings: Settings, count: int) -> pd.DataFrame:
    """`suggest`, on the experiment's index."""
    if not isinstance(count, numbers.Integral) or count < 1:
        raise StclibError(f"The count must be a whole number, 1 or more; got {count!r}.")
    corpus = experiment.corpus
    index = experiment.index(settings, every_row=True)
    known = np.flatnonzero(corpus.is_labelled)
    pool = corpus.unlabelled
    training = known if corpus.is_test is None else known[~corpus.is_test[known]]
    adviser = fit_adviser(experiment, training, settings) if len(pool) else None
    advice = advice_on(adviser, index, pool)
    is_new = _are_new(same_terms(index.counts), pool, known)
    best = _most_useful(index, advice["margin"][is_new], known, count)
    best = np.append(best, pool[~is_new])[:count]  # copies come last
    found = advice.loc[best, ["suggested", "probability"]]
    found.insert(0, "row", corpus.rows[best])
    return corpus.with_file_column(found).reset_index(drop=True)


def _are_new(groups: np.ndarray, pool: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Which of the pool's texts repeat neither a known text nor an earlier one of the pool."""
    return is_first_copy(groups[np.append(known, pool)])[len(known) :]


def _most_useful(index: Index, margins: pd.Series, known: np.ndarray, count: int) -> np.ndarray:
    """Up to `count` of the rows that index `margins`, the smallest margin first."""
    unsure = margins.dropna().sort_values(kind="stable").index[:count].to_numpy()
    unjudged = margins.index.to_numpy()[margins.isna()]
    typical, others = _varied(index, unjudged, known, max(count // _UNKNOWN_EVERY, count - len(unsure)))
    # A typical text follows each run of unsure ones, and those left over come after the last run.
    ends_of_runs = np.minimum((_UNKNOWN_EVERY - 1) * np.arange(1, len(typical) + 1), len(unsure))
    return np.append(np.insert(unsure, ends_of_runs, typical), others)[:count]


def _varied(index: Index, pool: np.ndarray, known: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Texts that each stand for many others which no earlier or known one stands for; then the rest, shuffled.

    This is greedy facility location on the cosines of a sample.
    """
    random = np.random.default_rng(0)
    pool = random.permutation(pool)
    sample = pool[:_VARIED_SAMPLE]
    part = index.rows(np.append(sample, random.permutation(known)[:_VARIED_SAMPLE]))
    if not len(sample) or not len(part.tf):
        return pool[:0], pool

    plain = Settings(scheme="itc")
    vectors = TrainingSet(part, None).embedded(plain, with_evidence=False).vectors(plain).astype(np.float32)
    to_sample = dense(vectors @ vectors[: len(sample)].T)
    cosines = to_sample[: len(sample)]
    np.fill_diagonal(cosines, 0)  # a text like no other is worth nothing
    covered = to_sample[len(sample) :].max(axis=0, initial=0)  # by the known texts
    chosen: list[int] = []
    for _ in range(min(count, _MOST_VARIED)):
        gains = np.maximum(cosines - covered, 0).sum(axis=1)
        best = int(gains.argmax())
        if gains[best] <= 0:
            break
        chosen.append(best)
        covered = np.maximum(covered, cosines[best])
        covered[best] = 1
    return sample[chosen], np.delete(pool, chosen)


@dataclass(frozen=True)
class Offer:
    place: int  # the row's position in the corpus
    how: str


class LabelQueue:
    """One fit and the texts that it gives. Taking the next text fits and indexes nothing."""

    def __init__(self, experiment: Experiment, ids: RowIds, now: CurrentLabels, settings: Settings) -> None:
        corpus = experiment.corpus
        index = experiment.index(settings, every_row=True)
        self._texts = corpus.texts
        self._ids = ids
        self._start = now
        self._groups = same_terms(index.counts)
        self._searches: Cache[np.ndarray] = Cache(1)
        self._unlabelled = len(corpus.unlabelled)
        self._are_separate = corpus.has_separate_labels
        if corpus.has_labels:
            known = corpus.documents
            tests = experiment.plan.test_rows
            picked = 0 if corpus.picked is None else int(corpus.picked.sum())
            self._classes = list(corpus.labels)
            self._counts = Counter({TEST: len(tests), PICKED: picked, RANDOM: len(corpus) - len(tests) - picked})
        else:  # the corpus has no labels until a second class has one
            known = ids.positions(now.labels)
            tests = ids.positions(now.drawn_as(TEST))
            self._classes = [*corpus.labels, *self._labels_in(now.labels.values())]
            self._counts = Counter(now.drawn.values())
            self._unlabelled -= len(known)

        trained_on = np.setdiff1d(np.flatnonzero(corpus.is_labelled), tests)
        self.adviser = fit_adviser(experiment, trained_on, settings) if self._unlabelled else None

        # Each row has a fixed turn in the random draw, whatever has been labelled.
        turns = np.random.default_rng(0).permutation(len(corpus.texts))
        pool = corpus.unlabelled[np.argsort(turns[corpus.unlabelled])]
        self._pool = pool[_are_new(self._groups, pool, np.append(known, ids.positions(now.skipped)))]

        sides = sides_of(corpus, np.setdiff1d(known, tests), tests)
        self._for_testing = self._pool[sides.may_test[self._pool]]
        self._for_training = self._pool[sides.may_train[self._pool]]
        if not len(self._for_training):  # the model for use still learns from the rest, though the score's does not
            self._for_training = self._pool

        # The next random draws are kept from the model, or it would take the hard texts out of the test.
        draws_to_come = max(0, MOST_TESTS - self._counts[TEST]) + max(0, MOST_RANDOM - self._counts[RANDOM])
        free = self._for_training[min(draws_to_come, len(self._for_training) // 2) :]
        self._picks = _most_useful(index, advice_on(self.adviser, index, free)["margin"], known, _QUEUED)
        self._has_more_to_pick = len(self._picks) < len(free)

    def is_outdated(self, now: CurrentLabels) -> bool:
        """Whether it is time to refit."""
        edits = now.since(self._start)
        return (
            edits is None
            or any(edit.action not in (LABELLED, SKIPPED) for edit in edits)
            or _batch_number(len(now.drawn)) > _batch_number(len(self._start.drawn))
            or (self._has_more_to_pick and not len(self._still_open(self._picks, now)))
        )

    def counts(self, now: CurrentLabels) -> Counter[str]:
        """The labelled documents, by how they came up. The file's own count as random."""
        return self._counts + Counter(edit.how for edit in self._edits(now) if edit.action == LABELLED)

    def left(self, now: CurrentLabels) -> int:
        return self._unlabelled - (len(now.drawn) - len(self._start.drawn))

    def classes(self, now: CurrentLabels) -> list[str]:
        """Each in its first spelling."""
        names: dict[str, str] = {}
        for name in [*self._classes, *self._labels_in(cell for edit in self._edits(now) for cell in edit.labels)]:
            names.setdefault(label_key(name), name)
        return [names[key] for key in sorted(names)]

    def _labels_in(self, cells: Iterable[str]) -> list[str]:
        return [label for cell in cells for label in (labels_in(cell) if self._are_separate else [cell])]

    def found(self, now: CurrentLabels, query: str) -> np.ndarray:
        """The open rows that hold each of the query's words, in any case and also inside a longer word."""

        def search() -> np.ndarray:
            has_all = np.ones(len(self._texts), bool)
            for word in set(query.split()):
                by_field = [cells.str.contains(word, case=False, regex=False) for _, cells in self._texts.items()]
                has_all &= np.any(by_field, axis=0)
            return self._pool[has_all[self._pool]]

        return self._still_open(self._searches.get(query, search), now)

    def offer(self, now: CurrentLabels, query: str = "") -> Offer | None:
        """The next text, or None if there is none. One that was just undone comes back as it came before."""
        undone = now.undone
        if undone and undone.action in (LABELLED, SKIPPED) and (undone.how == SEARCHED) == bool(query):
            return _first(self._ids.positions(undone.rows), undone.how)
        if query:
            return _first(self.found(now, query), SEARCHED)
        how = _next_draw(self.counts(now))
        if how == TEST and (drawn := self._drawn(self._for_testing, now, TEST)):
            return drawn
        if how != RANDOM and (picked := _first(self._still_open(self._picks, now), PICKED)):
            return picked
        return (
            self._drawn(self._for_training, now, RANDOM)
            or self._drawn(self._for_testing, now, TEST)
            or self._drawn(self._pool, now, RANDOM)
        )

    def _drawn(self, rows: np.ndarray, now: CurrentLabels, how: str) -> Offer | None:
        # An edit uses up at most one row, so the next random draw is among these.
        return _first(self._still_open(rows[: len(self._edits(now)) + 1], now), how)

    def _edits(self, now: CurrentLabels) -> list[LabelEdit]:
        return now.since(self._start) or []

    def _still_open(self, rows: np.ndarray, now: CurrentLabels) -> np.ndarray:
        done = self._ids.positions(row for edit in self._edits(now) for row in edit.rows)
        return rows[~np.isin(self._groups[rows], self._groups[done])]


def _first(rows: np.ndarray, how: str) -> Offer | None:
    return Offer(int(rows[0]), how) if len(rows) else None


def _next_draw(counts: Counter[str]) -> str:
    if counts[TEST] < min(MOST_TESTS, (counts.total() + 1) // TEST_EVERY):
        return TEST
    training = counts.total() - counts[TEST]
    if counts[RANDOM] < min(MOST_RANDOM, (training + 1) // RANDOM_EVERY):
        return RANDOM
    return PICKED


def _batch_number(labels: int) -> int:
    """The first batch is cut in two, so that a model comes to help sooner."""
    return 0 if labels < BATCH // 2 else 1 + labels // BATCH
