"""The live view of a result, on Home and in the report: the score, F-scores, confusions and one class's top terms."""

import numpy as np
from markupsafe import Markup

from stclib.evaluation.experiment import Experiment
from stclib.evaluation.mistakes import confused_classes
from stclib.evaluation.result import NO_LABEL, Result
from stclib.evaluation.uncertainty import UNCLEAR, points
from stclib.explain.changes import Change
from stclib.explain.weight_tables import WeightTables
from stclib.glossary import GLOSSARY
from stclib.settings import Settings
from stclib.views.changes import change_counts
from stclib.views.chart import ACCENT, AGAINST, NEUTRAL, colours
from stclib.views.frames import Frame, bar, part
from stclib.views.scores import weakest_classes
from stclib.wording import capitalised, counted, percent, span

SHOWN_CLASSES = 8
TOP_TERMS = 14
_COUNTS = {"found": ACCENT, "missed": AGAINST, "wrongly added": AGAINST}  # for several labels
_LETTERS_ACROSS = 72  # column names longer than this in all are turned


class Overview:
    """The classes on show are chosen once, from `result`, so that they stay in place during a drag.

    `baseline` is plain TF-IDF's result, and `code` the class whose top terms are shown.
    """

    def __init__(self, experiment: Experiment, result: Result, baseline: Result, code: int) -> None:
        self._experiment = experiment
        self._result = result
        self._baseline = baseline
        self._code = code
        self._support = result.per_class["support"].to_numpy()
        self._scored = weakest_classes(result, SHOWN_CLASSES)
        self._confused = self._scored if result.has_several_labels else confused_classes(result, SHOWN_CLASSES)
        self._has_unlabelled = bool(result.unlabelled or result.settings.min_confidence)

    def frame(self, settings: Settings, reference: Result | None) -> Frame:
        """What `evaluate` gives for these settings, and how that differs from `reference`."""
        result = self._experiment.evaluate(settings)
        frame = self._headline(result) | self._f_scores(result, reference) | self._top_terms(settings)
        frame |= self._cells(result)
        frame["change"] = change_counts(Change(reference, result)) if reference else ""
        return frame

    def headline(self, frame: Frame) -> Markup:
        result = self._result
        name = result.score_name
        accuracy = "wholly right" if result.has_several_labels else "accuracy"
        return part(
            "headline",
            frame,
            score_name=capitalised(name),
            score_help=f"{GLOSSARY.get(name, '')} 95% interval: {GLOSSARY['95% interval']}",
            gain_help=f"{GLOSSARY['TF-IDF']} On whole words, with this classifier and text options, it scores "
            f"{percent(self._baseline.score)}. {GLOSSARY['points']}",
            accuracy_name=capitalised(accuracy),
            accuracy_help=f"{GLOSSARY[accuracy]} Test documents: {GLOSSARY['test documents']}",
        )

    def change_line(self, frame: Frame) -> Markup:
        """The caller fills the slot `changed`, which says what the frame is set against."""
        return part("change_line", frame)

    def f_scores(self, frame: Frame) -> Markup:
        names = [self._result.labels[code] for code in self._scored]
        note = self._some_of(self._scored, "weakest")
        return part("f_scores", frame, rows=zip(names, colours(self._scored), strict=True), note=note)

    @property
    def confusions_title(self) -> str:
        return "Found, missed and wrongly added" if self._result.has_several_labels else "Confusion matrix"

    def confusions(self, frame: Frame) -> Markup:
        """Each cell carries the codes by which `mistakes.cell_documents` lists it."""
        codes = self._confused.tolist()
        rows = [self._result.labels[code] for code in codes]
        if self._result.has_several_labels:
            columns = list(_COUNTS)
            cells = [[[code, code], [code, -1], [-1, code]] for code in codes]
            corner = "label"
            note = self._some_of(self._confused, "weakest")
        else:
            columns = [*rows, NO_LABEL] if self._has_unlabelled else rows
            cells = [[[true, predicted] for predicted in [*codes, -1]] for true in codes]
            corner = "true ↓ got →"
            note = self._some_of(self._confused, "most confused")
        is_turned = len(columns) * max(map(len, columns)) > _LETTERS_ACROSS
        return part(
            "matrix", frame, rows=rows, columns=columns, cells=cells, corner=corner, is_turned=is_turned, note=note
        )

    def top_terms(self, frame: Frame) -> Markup:
        return part("term_bars", frame, count=TOP_TERMS, colour=colours(self._code).item())

    def _some_of(self, shown: np.ndarray, which: str) -> str:
        total = len(self._result.labels)
        return f"The {len(shown)} {which} of {total:,} classes." if total > SHOWN_CLASSES else ""

    def _headline(self, result: Result) -> Frame:
        gain = result.gain_over(self._baseline)
        verdict = gain.verdict.capitalize()
        if gain.is_loss:
            verdict = "Loses, within noise" if gain.verdict == UNCLEAR else "Loses to TF-IDF"
        tested = counted(result.test, "test document")
        if result.unlabelled:
            tested += f", {result.unlabelled:,} given no label"
        macro = f"; macro-F1 {percent(result.macro_f1)}" if result.has_several_labels else ""
        return {
            "score": percent(result.score),
            "interval": f"95% interval {span(*result.interval)}{macro}",
            "gain": f"{points(gain.difference)} points",
            "verdict": f"{verdict}: {points(gain.low)} to {points(gain.high)}",
            "gain-look": f"border-color:{AGAINST}" if gain.is_loss else "",
            "accuracy": percent(result.accuracy),
            "tested": tested,
        }

    def _f_scores(self, result: Result, reference: Result | None) -> Frame:
        now = result.f_scores[self._scored]
        earlier = reference.f_scores[self._scored] if reference else now
        frame = {}
        for row, (score, difference) in enumerate(zip(now.tolist(), (now - earlier).tolist(), strict=True)):
            frame[f"f-{row}"] = percent(score)
            frame[f"f-bar-{row}"] = bar(score)
            frame[f"f-change-{row}"] = points(difference) if round(100 * difference, 1) else ""
        return frame

    def _cells(self, result: Result) -> Frame:
        classes = self._confused
        if result.has_several_labels:
            counts = result.per_class[list(_COUNTS)].to_numpy()[classes]
            tints = np.broadcast_to(list(_COUNTS.values()), counts.shape)
        else:
            counts = result.confusion[np.ix_(classes, classes)]
            if self._has_unlabelled:
                counts = np.column_stack([counts, result.per_class["unlabelled"].to_numpy()[classes]])
            tints = np.where(np.eye(*counts.shape) > 0, ACCENT, AGAINST)
        strengths = 0.15 + 0.5 * np.sqrt(np.minimum(1, counts / np.maximum(1, self._support[classes, None])))
        frame = {}
        for (row, column), count in np.ndenumerate(counts):
            frame[f"cell-{row}-{column}"] = str(count) if count else ""
            look = _shade(str(tints[row, column]), strengths[row, column]) if count else _shade(NEUTRAL, 0.08)
            frame[f"cell-look-{row}-{column}"] = look
        return frame

    def _top_terms(self, settings: Settings) -> Frame:
        tables = WeightTables(self._experiment.training_set(settings), settings)
        return term_slots(tables.top_weights(self._code, TOP_TERMS), TOP_TERMS)


def term_slots(weights: dict[str, float], count: int) -> Frame:
    """For the macro `term_bars`. Rows past the last term are hidden."""
    heaviest = max(map(abs, weights.values()), default=0) or 1
    frame = {}
    blanks = [("", 0.0)] * (count - len(weights))
    for row, (term, weight) in enumerate([*weights.items(), *blanks]):
        frame[f"term-row-{row}"] = "" if term else "display:none"
        frame[f"term-{row}"] = term
        frame[f"term-weight-{row}"] = f"{weight:.3f}" if term else ""
        frame[f"term-bar-{row}"] = bar(abs(weight) / heaviest)
    return frame


def _shade(colour: str, strength: float) -> str:
    return f"background:{colour}{round(255 * strength):02x}"
