"""Live views. A view is markup with named slots, and a frame gives each slot its text for one set of slider values.

The markup is rendered with a frame already in it, so it is complete without a script. `templates/live.js` only
copies other frames into the same slots, as text and never as markup.
"""

import json
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from importlib import resources
from typing import Any

from markupsafe import Markup

from stclib.catalogue import WEIGHTS
from stclib.evaluation.experiment import Experiment
from stclib.explain.frames import drag_stops, slider_values
from stclib.features.weighting.evaluation import NotFinite
from stclib.settings import Settings
from stclib.views.method import TEMPLATES

Frame = dict[str, str]  # by slot
Frames = dict[tuple[float, ...], Frame]  # by slider values
Steps = Iterator[Frames]  # each step of the work gives any new frames
SCRIPT, STYLE = (
    resources.files("stclib.views").joinpath("templates", name).read_text("utf-8") for name in ("live.js", "live.css")
)
SLIDER_NAMES = WEIGHTS | {"a": "Evenness a"}


def part(name: str, *arguments: Any, **values: Any) -> Markup:
    """One of the macros of `templates/live.html`."""
    return Markup(getattr(TEMPLATES.get_template("live.html").module, name)(*arguments, **values))


def following(markup: str, settings: Settings, feed: str) -> Markup:
    """Makes markup that shows `settings` follow the sliders, with the frames at the address `feed`."""
    return part("following", markup=Markup(markup), at=json.dumps(slider_values(settings)), feed=feed)


def drag_steps(experiment: Experiment, settings: Settings, frame_at: Callable[[Settings], Frame]) -> Steps:
    """The frames for dragging any one slider away from these settings, coarse to fine."""
    for moved in drag_stops(experiment, settings):
        with suppress(NotFinite):  # a formula of one's own may divide by a slider
            yield {slider_values(moved): frame_at(moved)}


def frames_json(frames: Mapping[tuple[float, ...], Frame], *, is_complete: bool = True) -> str:
    """Frames repeat most of their texts, so each is listed once. The result is safe inside a script element."""
    slots = list(dict.fromkeys(slot for frame in frames.values() for slot in frame))
    numbers: dict[str, int] = {}
    rows = [
        [values, [numbers.setdefault(frame.get(slot, ""), len(numbers)) for slot in slots]]
        for values, frame in frames.items()
    ]
    content = {"slots": slots, "texts": list(numbers), "frames": rows, "complete": is_complete}
    return json.dumps(content, separators=(",", ":")).replace("<", "\\u003c")


def bar(share: float) -> str:
    return f"width:{100 * min(1, max(0, share)):.1f}%"
