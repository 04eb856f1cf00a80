"""Widgets that show the project and send it changes. None holds a value of its own.

A browser reports every widget's value with every event, and may do so before it has drawn our last answer. If we set a
widget's value, such a late report would look like the user setting it back. So we never set one: a widget whose value
changed elsewhere is replaced by a new widget, and the old one's reports are recognised as nothing new.
"""

import re
import secrets
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from stclib.dashboard.internals import is_reconnection
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.wording import without_thousands

_FIRST = object()  # as a default: the first of the options


@dataclass
class _Widget:
    key: str
    value: Any  # what the browser has: the first value, and then each that it reports
    shape: object
    page: str
    apply: Callable[[Any], object]
    was_moved: bool = False


class Screen:
    """The widgets that one browser tab has been sent, by name."""

    def __init__(self) -> None:
        self.widgets: dict[str, _Widget] = {}
        # After a restart or a long outage the browser still has the last session's widgets, with their values.
        self.has_old_widgets = is_reconnection()


def current() -> Workspace:
    return st.session_state["workspace"]


def action(work: Workspace, change: Callable[..., object], *arguments: Any, **options: Any) -> Callable[[], None]:
    """A callback. It starts from the project as it is saved, and its refusal becomes a message."""

    def run() -> None:
        with work.lock:
            try:
                work.follow_file()
                change(*arguments, **options)
            except StclibError as error:
                work.say("error", str(error))
            except MemoryError:
                work.say("error", "There is not enough memory for that, so nothing has changed.")

    return run


def take_changes(work: Workspace) -> None:
    """At the start of a run. Streamlit drops the callbacks of a run that a newer one cut short."""
    for widget in list(work.state(Screen).widgets.values()):
        _take_change(work, widget)


def _take_change(work: Workspace, widget: _Widget) -> None:
    with work.lock:
        reported = st.session_state.get(widget.key, widget.value)
        if reported != widget.value:
            widget.value = reported
            widget.was_moved = True
            action(work, widget.apply, reported)()


def bound(
    work: Workspace, name: str, value: Any, apply: Callable[[Any], object], shape: object = None
) -> dict[str, Any]:
    """A widget's keyword arguments: it shows `value`, and a change goes to `apply`.

    `shape` is whatever else makes it another widget, such as a slider's range. Its key is `name` at first, and later
    starts with `name` and two dashes.
    """
    screen = work.state(Screen)
    with work.lock:
        st.session_state.get(name)  # ends a run that has been cut short, whose `value` may be out of date
        old = screen.widgets.get(name)
        is_elsewhere = old is not None and old.was_moved and old.page != work.page  # each page has its own copy
        if old is not None and (old.value, old.shape) == (value, shape) and not is_elsewhere:
            widget = old
            widget.page = work.page
            widget.apply = apply
        else:
            is_first = old is None and not screen.has_old_widgets
            key = name if is_first else f"{name}--{secrets.token_hex(4)}"
            widget = screen.widgets[name] = _Widget(key=key, value=value, shape=shape, page=work.page, apply=apply)
    return {"key": widget.key, "value": value, "on_change": lambda: _take_change(work, widget)}


def bound_among(
    work: Workspace, name: str, options: Iterable[Any], value: Any, apply: Callable[[Any], object], shape: object = None
) -> dict[str, Any]:
    """As `bound`, for a widget that takes `options` and a `default`."""
    offered = list(options)
    binding = bound(work, name, value, apply, (offered, shape))
    return {"options": offered, "default": binding.pop("value"), **binding}


def listening(work: Workspace, name: str, apply: Callable[[Any], object]) -> dict[str, Any]:
    """As `bound`, for a component that only reports, and so is never replaced. `apply` gets each new report."""
    screen = work.state(Screen)
    with work.lock:
        if name not in screen.widgets:
            key = f"{name}--{secrets.token_hex(4)}" if screen.has_old_widgets else name
            screen.widgets[name] = _Widget(key=key, value={}, shape=None, page=work.page, apply=apply)
        widget = screen.widgets[name]
    return {"key": widget.key, "on_change": lambda: _take_change(work, widget)}


def setter(work: Workspace, name: str) -> Callable[[Any], None]:
    return lambda value: work.change(**{name: value})


def setting(work: Workspace, name: str, shape: object = None) -> dict[str, Any]:
    return bound(work, name, getattr(work.settings, name), setter(work, name), shape)


def choice(
    work: Workspace, key: str, default: Any, *, within: tuple[float, float] | None = None, about: str = ""
) -> dict[str, Any]:
    """Binds a widget to one of a page's choices.

    One that the widget could not show gives way to the default, since a project file from elsewhere may hold anything.
    """
    value = work.chosen(key, default, about)
    if type(value) is not type(default) or (within and not within[0] <= value <= within[1]):
        value = default
    return bound(work, key, value, lambda chosen: work.choose(key, chosen, about), (about, within))


def choice_among(
    work: Workspace, key: str, options: Iterable[Any], default: Any = _FIRST, *, about: str = ""
) -> dict[str, Any]:
    """As `choice`, for a widget with options. If the default is a list or a tuple, several can be chosen."""
    offered = list(options)
    if default is _FIRST:
        default = offered[0]
    value = work.chosen(key, default, about)
    if isinstance(default, list | tuple):
        several = value if isinstance(value, list) else default
        value = [each for each in several if each in offered]
    else:
        value = offered[offered.index(value)] if value in offered else default  # a stored 1.0 becomes the option 1
    return bound_among(work, key, offered, value, lambda chosen: work.choose(key, chosen, about), about)


def selectbox(label: str, *, options: list[Any], default: Any, place: Any = st, **look: Any) -> Any:
    """Streamlit's, but with a `default` like its other widgets that have options."""
    return place.selectbox(label, options, index=options.index(default) if default in options else None, **look)


def optional_choice(
    work: Workspace,
    label: str,
    key: str,
    options: Sequence[str],
    value: str | None,
    apply: Callable[[Any], object],
    none: str = "none",
    **extra: Any,
) -> None:
    """A select box whose first entry stands for None."""
    binding = bound_among(work, key, ["", *options], value or "", lambda chosen: apply(chosen or None), none)
    selectbox(label, format_func=lambda option: option or none, **binding, **extra)


def optional_number(
    work: Workspace, label: str, key: str, value: float | None, apply: Callable[[Any], object], **look: Any
) -> None:
    """A box that may be left empty, for None. Streamlit's number box cannot be emptied once it starts with a value."""
    shown = "" if value is None else str(value)
    st.text_input(label, autocomplete="off", **bound(work, key, shown, lambda text: apply(_number(text))), **look)


def _number(typed: str) -> float | None:
    text = without_thousands(typed).strip()
    if not text:
        return None
    try:
        return int(text) if text.isdecimal() else float(text)
    except ValueError:
        raise StclibError(f"“{typed}” is not a number. Type one such as 1,000 or 0.25.") from None


def tabs(work: Workspace, key: str, parts: Mapping[str, Callable[[Workspace], object]], default: str = "") -> None:
    """Only the open tab is worked out. `work.choose(key, name)` opens one."""
    binding = choice_among(work, key, parts, default or _FIRST)
    for tab, draw in zip(st.tabs(binding.pop("options"), **binding), parts.values(), strict=True):
        if tab.open:
            with tab:
                draw(work)


def panel(work: Workspace, title: str, draw: Callable[[Workspace], object], *, is_open: bool = False) -> None:
    """An expander that is worked out only while it is open. `work.choose(panel_key(title), True)` opens it."""
    binding = choice(work, panel_key(title), is_open)
    with st.expander(title, expanded=binding.pop("value"), **binding) as expander:
        if expander.open:
            draw(work)


def panel_key(title: str) -> str:
    return re.sub(r"\W+", "_", title.lower())
