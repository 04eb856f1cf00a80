"""How a model sorts the unlabelled texts: each class's most typical ones, and those that fit none."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from stclib.evaluation.experiment import Experiment
from stclib.evaluation.mistakes import document_table
from stclib.model.classifiers import centroid
from stclib.model.unlabelled.pool import drawn_rows
from stclib.settings import Settings

MOST_TEXTS = 5_000


@dataclass(frozen=True, eq=False)
class Sorting:
    experiment: Experiment
    rows: np.ndarray  # unlabelled ones: all of them, or a random `MOST_TEXTS`
    is_in_class: np.ndarray  # rows × the corpus's classes
    leads: np.ndarray  # likewise: how far the class's score stands above the text's mean
    likeness: np.ndarray  # each row's cosine to the nearest class centroid

    @classmethod
    def of(cls, experiment: Experiment, settings: Settings) -> "Sorting":
        corpus = experiment.corpus
        rows = drawn_rows(corpus.unlabelled, len(corpus.texts))[:MOST_TEXTS]
        training = experiment.learner_for_use(settings).training(settings)
        embedded = training.embedded(settings)
        index = experiment.index(settings.replace(use_unlabelled=True))
        texts = embedded.space.embed(index.rows(rows)).weighted(settings)
        scores = training.scores_for(np.arange(len(corpus.labels)), training.classifier(settings), texts).values
        is_chosen = scores > 0
        if not training.has_several_labels:
            is_chosen = scores.argmax(axis=1)[:, None] == np.arange(scores.shape[1])
        centroids = centroid(embedded.compact_vectors(settings), training.classes(), training.weights)
        return cls(
            experiment=experiment,
            rows=rows,
            is_in_class=is_chosen & texts.has_evidence[:, None],
            leads=scores - scores.mean(axis=1, keepdims=True),
            likeness=np.where(texts.has_evidence, centroids.highest_scores(texts.vectors), 0),
        )

    @property
    def sizes(self) -> np.ndarray:
        return self.is_in_class.sum(axis=0)

    def typical(self, code: int, count: int) -> pd.DataFrame:
        members = np.flatnonzero(self.is_in_class[:, code])
        return self._texts(members[np.argsort(-self.leads[members, code], kind="stable")[:count]])

    def misfits(self, count: int) -> pd.DataFrame:
        return self._texts(np.argsort(self.likeness, kind="stable")[:count])

    def _texts(self, places: np.ndarray) -> pd.DataFrame:
        corpus = self.experiment.corpus
        return document_table(corpus, self.rows[places])[["row", *corpus.filled_fields]]


def classes_never_mentioned(experiment: Experiment, settings: Settings) -> list[str]:
    """The named classes without labelled rows, none of whose own words is in any unlabelled text."""
    pool = experiment.pool(settings.replace(use_unlabelled=True))
    if pool is None:
        return []
    corpus = experiment.corpus
    is_used = np.bincount(pool.index.term_ids, minlength=len(pool.index.vocabulary)) > 0
    is_mentioned = pool.class_texts.counts @ is_used > 0
    return [corpus.labels[code] for code in pool.class_codes[~is_mentioned] if not corpus.class_sizes[code]]
