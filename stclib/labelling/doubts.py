"""Which labels look wrong: every labelled document, judged by a model that was fitted without it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from stclib.cache import Cache
from stclib.data.cautions import conflicting_rows
from stclib.data.corpus import Corpus
from stclib.data.label_sets import shown_sets, written_sets
from stclib.data.splitting.copies import same_terms
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment, checked_corpus, checked_settings
from stclib.labelling.advice import advice_from, advice_on, fit_adviser
from stclib.labelling.history import CHANGES, RESTORED, CurrentLabels, RowIds
from stclib.labelling.suggesting import BATCH
from stclib.model.confidence.calibration import OutOfFold, out_of_fold
from stclib.model.model import Model
from stclib.settings import Settings
from stclib.threads import Progress

_EXPLAINING_FITS = 20


def doubts(corpus: Corpus, settings: Settings | None = None, *, progress: Progress | None = None) -> pd.DataFrame:
    """Every labelled document, the one whose label is least probable first.

    Labels that were kept or corrected in a project are left out.

    Parameters
    ----------
    corpus : what `read_corpus` returns; it needs labels
    settings : how the model that judges the labels is fitted; the defaults if left out
    progress : called after each of up to ten fits with the share that is done, from 0 to 1

    Returns
    -------
    A DataFrame of `row`, `label`, `suggested` (the likeliest class by a model fitted without the document) and
    `probability` (that class's). The last two are empty where there is nothing to judge by. A `file` column
    follows if several files have the same row numbers. With several labels on a text, `doubt` names the one that
    seems missing or wrong, `suggested` has that mended, and `probability` is that of the mending.

    Examples
    --------
    >>> import pandas as pd, stclib
    >>> texts = [f"{word} {n}" for word in ("refund my invoice", "parcel is late") for n in range(8)]
    >>> labels = ["billing"] * 8 + ["delivery"] * 7 + ["billing"]
    >>> corpus = stclib.read_corpus(pd.DataFrame({"text": texts, "label": labels}))
    >>> doubts(corpus).head(1)[["row", "label", "suggested"]].to_numpy().tolist()
    [[16, 'billing', 'delivery']]
    """
    return doubts_in(Experiment(checked_corpus(corpus, "doubts")), checked_settings(settings), progress)


def doubts_in(experiment: Experiment, settings: Settings, progress: Progress | None = None) -> pd.DataFrame:
    """`doubts`, on the experiment's index."""
    corpus = experiment.corpus
    corpus.require_labels("Checking labels")
    if not corpus.has_separate_labels and np.count_nonzero(corpus.class_sizes) < 2:
        raise StclibError("Checking labels needs labelled texts of two classes or more.")
    found = _ranked_doubts(experiment, settings, progress).drop(columns=["own", "doubted", "cell"], errors="ignore")
    if corpus.settled is not None:
        found = found[~corpus.settled[found.index]]
    return corpus.with_file_column(found).reset_index(drop=True)


def _ranked_doubts(experiment: Experiment, settings: Settings, progress: Progress | None) -> pd.DataFrame:
    """Indexed by position. `own` is the probability of the document's label; those without one come last."""
    corpus = experiment.corpus
    documents = corpus.documents
    learner = experiment.learner_of(documents, settings)
    learner.given.frequent(settings)  # refuses settings that leave no term
    data = learner.data_for_folds(settings)
    held = out_of_fold(replace(data, splitter=data.splitter.testing_every_row()), settings, progress=progress)
    judged = documents[held.documents]
    labels = tuple(corpus.labels[code] for code in data.classes)
    table = pd.DataFrame({"row": corpus.rows[documents], "label": corpus.label_names(documents)}, index=documents)
    if corpus.has_separate_labels:
        return _least_probable_first(table.join(_doubted_labels(held, labels).set_axis(pd.Index(judged))))
    advice = advice_from(held.guesses, labels).set_axis(pd.Index(judged))
    advice["own"] = held.probabilities[np.arange(len(judged)), held.true]

    # A class of one text, often a misspelt label, is in no test fold. A model of the other classes judges it.
    alone = np.setdiff1d(documents, judged)
    if len(alone):
        rest = advice_on(fit_adviser(experiment, judged, settings), experiment.index(settings), alone)
        advice = pd.concat([advice, rest.assign(own=1 - rest["probability"])])
    return _least_probable_first(table.join(advice[["suggested", "probability", "own"]]))


def _least_probable_first(table: pd.DataFrame) -> pd.DataFrame:
    table = table.fillna({"suggested": ""})
    return table.assign(own=table["own"].where(table["suggested"] != "")).sort_values("own", kind="stable")


def _doubted_labels(held: OutOfFold, labels: tuple[str, ...]) -> pd.DataFrame:
    """Of a text's labels, the one whose yes or no is least probable. `suggested` turns it, if it is unlikely."""
    rows = np.arange(len(held.true))
    has_evidence = held.scores.has_evidence
    chances = np.where(held.true, held.probabilities, 1 - held.probabilities)
    doubted = chances.argmin(axis=1)
    own = chances[rows, doubted]
    is_disputed = (own < 0.5) & has_evidence
    mended = held.true.copy()
    mended[rows, doubted] ^= is_disputed
    names = np.array(labels, dtype=object)[doubted]
    faults = np.where(held.true[rows, doubted], " seems wrong", " seems missing")
    return pd.DataFrame(
        {
            "suggested": np.where(has_evidence, shown_sets(labels, mended), ""),
            "probability": np.where(has_evidence, np.maximum(own, 1 - own), np.nan),
            "doubt": np.where(is_disputed, names + faults, ""),
            "own": own,
            "doubted": names,
            "cell": written_sets(labels, mended),
        }
    )


def conflicts(corpus: Corpus) -> list[np.ndarray]:
    """The documents of each text that stands under two labels, unless the user has settled all of them."""
    rows = conflicting_rows(corpus)
    texts = [rows[places] for places in pd.Series(rows).groupby(corpus.text_groups[rows]).indices.values()]
    return [copies for copies in texts if corpus.settled is None or not corpus.settled[copies].all()]


class LabelReview:
    """One check of every label. Dealing with a doubt strikes it off, and leaves the others in their order."""

    def __init__(
        self,
        experiment: Experiment,
        ids: RowIds,
        now: CurrentLabels,
        settings: Settings,
        progress: Progress | None = None,
    ) -> None:
        self.corpus = experiment.corpus
        self._experiment = experiment
        self._ids = ids
        self._start = now
        self._settings = settings
        self._ranked = _ranked_doubts(experiment, settings, progress)
        self._index = experiment.index(settings)
        self._advisers: Cache[Model | None] = Cache(1)

    def is_outdated(self, now: CurrentLabels) -> bool:
        edits = now.since(self._start)
        return (
            edits is None
            or len(now.drawn) != len(self._start.drawn)
            or any(edit.action == RESTORED for edit in edits)
            or sum(len(edit.rows) for edit in edits if edit.action in CHANGES) >= BATCH
        )

    def doubts(self, now: CurrentLabels) -> pd.DataFrame:
        """Those still open for which the model prefers another class, indexed by position."""
        ranked = self._ranked
        is_disputed = (ranked["suggested"] != "") & (ranked["suggested"] != ranked["label"])
        is_closed = ranked.index.isin(self._ids.positions([*now.settled, *now.aside]))
        return ranked[is_disputed & ~is_closed]

    def adviser_without(self, document: int) -> Model | None:
        """Fitted without this document and its neighbours in the ranking, so that one fit explains many."""
        size = max(1, len(self._ranked) // _EXPLAINING_FITS)
        rank = int(np.flatnonzero(self._ranked.index == document)[0])
        first = rank - rank % size

        def fit() -> Model | None:
            groups = same_terms(self._index.counts)
            left_out = groups[self._ranked.index[first : first + size]]
            others = np.flatnonzero(self.corpus.is_labelled & ~np.isin(groups, left_out))
            return fit_adviser(self._experiment, others, self._settings)

        return self._advisers.get(first, fit)
