"""The live view of one document: its heaviest terms, and each class's score."""

import numpy as np
from markupsafe import Markup

from stclib.catalogue import CLASSIFIERS
from stclib.evaluation.experiment import Experiment
from stclib.explain.changes import model_for, training_behind
from stclib.explain.weight_tables import document_weights
from stclib.model.prediction import score
from stclib.settings import Settings
from stclib.views.chart import ACCENT, colours
from stclib.views.frames import Frame, bar, part
from stclib.views.overview import term_slots
from stclib.wording import listed

TERMS = 6
CLASSES = 5


class DocumentView:
    """The classes on show are chosen once, under `settings`, so that they stay in place during a drag."""

    def __init__(self, experiment: Experiment, settings: Settings, document: int) -> None:
        self._experiment = experiment
        self._document = document
        self._score_name = CLASSIFIERS[settings.classifier].score
        self._labels, scores, _ = self._scores(settings)
        self._shown = np.argsort(-scores, kind="stable")[:CLASSES]

    def frame(self, settings: Settings) -> Frame:
        training = training_behind(self._experiment, settings, self._document)
        row = self._experiment.index(settings).rows(np.array([self._document]))
        heaviest = document_weights(training, settings, row).head(TERMS)
        frame = term_slots(heaviest["weight"].to_dict(), TERMS)
        _, scores, answer = self._scores(settings)
        lowest = min(0, scores[self._shown].min())
        extent = (scores.max() - lowest) or 1
        for place, value in enumerate(scores[self._shown].tolist()):
            frame[f"class-{place}"] = f"{value:z.3f}"
            frame[f"class-bar-{place}"] = bar((value - lowest) / extent)
        return frame | {"winner": answer}

    def terms(self, frame: Frame) -> Markup:
        return part("term_bars", frame, count=TERMS, colour=ACCENT)

    def class_scores(self, frame: Frame) -> Markup:
        names = [self._labels[column] for column in self._shown]
        tints = colours([self._experiment.corpus.labels.index(name) for name in names])
        return part("class_scores", frame, rows=zip(names, tints, strict=True), score_name=self._score_name)

    def _scores(self, settings: Settings) -> tuple[tuple[str, ...], np.ndarray, str]:
        """The model's classes, their scores, and its answer in words."""
        model = model_for(self._experiment, settings, self._document)
        embedded = model.space.embed(self._experiment.index(settings).rows(np.array([self._document])))
        best = model.decide(model.guesses_for(embedded, calibrated=False)).classes[0]
        if model.has_several_labels:
            given = [model.labels[column] for column in np.flatnonzero(best > 0)]
        else:
            given = [model.labels[best]] if best >= 0 else []
        answer = listed(given) or "no label"
        return model.labels, score(model.linear, embedded.weighted(settings)).values[0], f"It gets {answer}."
