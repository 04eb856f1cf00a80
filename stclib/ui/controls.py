"""Widgets whose value lives in the workspace, where it survives a page switch."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from stclib.errors import StclibError
from stclib.ui.workspace import Workspace


def bound(
    work: Workspace, key: str, value: Any, apply: Callable[[Any], object], shape: object = None
) -> dict[str, Any]:
    """A widget's keyword arguments: it shows `value`, and a change goes to `apply`.

    On another page, or with another `shape` (a slider's range), the browser builds a new widget that must be told
    its value. Telling it on every run would undo key presses made while the run lasted.
    """
    identity = (work.page, shape)
    if key not in st.session_state or st.session_state[key] != value or work.widgets.get(key) != identity:
        st.session_state[key], work.widgets[key] = value, identity

    def changed() -> None:
        try:
            apply(st.session_state[key])
        except StclibError as error:
            work.messages.append(("error", str(error)))

    return {"key": key, "on_change": changed}


def setting(work: Workspace, name: str, shape: object = None) -> dict[str, Any]:
    return bound(work, name, getattr(work.settings, name), lambda value: work.change(**{name: value}), shape)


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
    binding = bound(work, key, value or "", lambda chosen: apply(chosen or None))
    st.selectbox(label, ["", *options], format_func=lambda option: option or none, **binding, **extra)


def tabs(key: str, names: Sequence[str], default: str | None = None) -> list[Any]:
    """Only the open tab is worked out: check `.open`."""
    return list(st.tabs(names, key=key, default=default, on_change="rerun"))
