"""The part of a report that follows its sliders, and the user's texts that it shows."""

import base64
import hashlib
import json
from collections.abc import Callable
from contextlib import suppress
from math import prod

from markupsafe import Markup

from stclib.data.corpus import Corpus
from stclib.errors import StclibError
from stclib.evaluation.experiment import Experiment
from stclib.evaluation.sweep import Sweep
from stclib.explain.changes import Change, turns
from stclib.explain.frames import grid_stops, report_grid, slider_values
from stclib.features.weighting.evaluation import NotFinite
from stclib.settings import Settings, effective, without_position
from stclib.studies.compare import plain_tfidf
from stclib.studies.guide import Guide, guide, guide_points, position_worth
from stclib.studies.tune import GRID, idle_weights
from stclib.threads import Progress
from stclib.views.changes import change_in_full, label_slots, turned_documents
from stclib.views.frames import SCRIPT, SLIDER_NAMES, Frame, Frames, frames_json
from stclib.views.guides import Grid, guide_frame, sliders_markup
from stclib.views.overview import Overview
from stclib.wording import counted

_GUIDE_EFFORT = 200_000_000
_SCRIPT = f"{SCRIPT}\nstartReport();\n"


def position_change(experiment: Experiment, settings: Settings) -> Change | None:
    """From no position weights to these. None if that is no change, or if a formula cannot do without them."""
    flat = without_position(settings)
    if effective(flat) == effective(settings):
        return None
    try:
        return Change(experiment.evaluate(flat), experiment.evaluate(settings))
    except NotFinite:
        return None


def example_documents(experiment: Experiment, settings: Settings, examples: int) -> list[int]:
    """The only documents whose text goes into a report."""
    change = position_change(experiment, settings) if examples else None
    return change.after.tested[change.examples(examples)].tolist() if change else []


def texts_note(corpus: Corpus, documents: list[int]) -> str:
    """What a report gives away to whoever it is sent to."""
    held = "none of the corpus's texts"
    if documents:
        rows = ", ".join(map(str, corpus.rows[documents]))
        held = f"{len(documents):,} of the corpus's texts (row{'s' * (len(documents) > 1)} {rows})"
    return f"The report holds {held}. It names the file, the classes, their top terms, and any words in the settings."


class LiveReport:
    """`sweep` cross-validates the training documents, if there are enough of them.

    A part that the report lacks is empty: `sliders` if none can move, and `change` if `position_change` is None.
    """

    script = Markup(_SCRIPT)
    script_hash = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()

    def __init__(
        self, experiment: Experiment, settings: Settings, examples: int, sweep: Sweep | None, progress: Progress
    ) -> None:
        result = experiment.evaluate(settings)
        self.overview = Overview(experiment, result, experiment.evaluate(plain_tfidf(settings)), code=0)
        change = position_change(experiment, settings)
        places = change.examples(examples) if change else []

        def frame_at(moved: Settings) -> Frame:
            frame = self.overview.frame(moved, change.before if change else result)
            frame["changed"] = "Against no position weights:" if change else "Against the author's weights:"
            return frame | label_slots(experiment.evaluate(moved), places)

        self.at = json.dumps(slider_values(settings))
        self.frame = frame_at(settings)
        self.change = change_in_full(change) if change else ""
        self.texts_note = texts_note(experiment.corpus, result.tested[places].tolist())
        self.examples = Markup()
        if change and places:
            self.examples = turned_documents(experiment.corpus, change, turns(experiment, change, places), self.frame)

        grid = report_grid(experiment, settings)
        self.frames = Markup(frames_json(_frames(grid_stops(settings, grid), frame_at, progress)))
        movable = {name: values for name, values in grid.items() if len(values) > 1}
        idle = idle_weights(settings.replace(a=1), experiment.index(settings).zone_lengths)
        self.guides, self.worth = _guides(sweep, settings, movable)
        curves = guide_frame(settings, self.guides, grid=grid)
        self.sliders = sliders_markup(settings, idle, curves, grid) if movable else Markup()
        self.grid_note = _grid_note(movable, idle)


def _frames(stops: list[Settings], frame_at: Callable[[Settings], Frame], progress: Progress) -> Frames:
    frames = {}
    for done, moved in enumerate(stops, 1):
        with suppress(NotFinite):  # a formula of one's own may divide by a slider
            frames[slider_values(moved)] = frame_at(moved)
        progress(done / len(stops))
    return frames


def _guides(sweep: Sweep | None, settings: Settings, movable: Grid) -> tuple[dict[str, Guide], str]:
    """Each slider's curve, and what position is worth; unless they would take long."""
    points = [point for name, values in movable.items() for point in guide_points(settings, name, values)]
    if sweep and movable and sweep.effort(sweep.pending(points)) < _GUIDE_EFFORT:
        with suppress(StclibError):  # a fold may be too small for these settings
            guides = {name: guide(sweep, settings, name, values) for name, values in movable.items()}
            return guides, position_worth(sweep, settings)
    return {}, ""


def _grid_note(movable: Grid, idle: dict[str, str]) -> str:
    sentences = list(dict.fromkeys(idle.values()))
    if movable:
        stops = [f"{SLIDER_NAMES[name]} {', '.join(f'{x:g}' for x in values)}" for name, values in movable.items()]
        combinations = counted(prod(map(len, movable.values())), "combination")
        sentences.append(f"A model was fitted and tested at each of {combinations} of these stops: {'; '.join(stops)}.")
        if max(map(len, movable.values())) < len(GRID):
            sentences.append("More stops would have taken too long to fit.")
    elif len(idle) < len(SLIDER_NAMES):
        sentences.append("One fit takes so long here that this report has no sliders.")
    return " ".join(sentences)
