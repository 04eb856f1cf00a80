"""The corpora and methods of a comparison, as users give them, each under a name of its own."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from stclib.catalogue import CUSTOM, PRESETS, SCHEMES
from stclib.errors import StclibError
from stclib.evaluation.folds import MAJORITY, SCIKIT_LEARN, Pipeline
from stclib.evaluation.sweep import AnyMethod
from stclib.settings import Settings, changed_from_defaults, check_choice, effective, scheme_of, with_defaults
from stclib.stop_lists import list_name
from stclib.wording import listed

Value = TypeVar("Value")
BASELINES = {"scikit-learn": SCIKIT_LEARN, "majority": MAJORITY}


def method_named(name: str, start: Settings) -> AnyMethod:
    """A scheme or a preset is laid over `start`."""
    if name in BASELINES.values():
        return name
    check_choice("A method's name", name, [*SCHEMES, CUSTOM, *PRESETS, *BASELINES])
    if name == CUSTOM and not (start.local_formula or start.global_formula):
        raise StclibError("The custom scheme needs a formula: give local_formula, global_formula or both.")
    if name in PRESETS:
        set_by_any_preset = set().union(*PRESETS.values())
        return with_defaults(start, set_by_any_preset).replace(**PRESETS[name])
    return BASELINES.get(name) or start.replace(scheme=name)


def named_methods(methods: Any) -> dict[str, AnyMethod]:
    if isinstance(methods, str | Settings) or hasattr(methods, "fit") or not isinstance(methods, Iterable):
        methods = [methods]
    if isinstance(methods, Mapping):
        named = distinct((str(name), _method(each)) for name, each in methods.items())
    else:
        pairs = [(each, _method(each)) for each in methods]
        named = distinct((each if isinstance(each, str) else name_of(method), method) for each, method in pairs)
    if not named:
        raise StclibError("There is no method to compare. Give at least one.")
    return named


def _method(given: Any) -> AnyMethod:
    if isinstance(given, str):
        return method_named(given, Settings())
    if isinstance(given, Settings | Pipeline):
        return given
    if isinstance(given, type) or not (hasattr(given, "fit") and hasattr(given, "predict")):
        raise StclibError(
            "A method is a Settings, a scheme's name, or an object with fit and predict, such as a scikit-learn "
            f"pipeline that ends in a classifier; got {type(given).__name__}."
        )
    return Pipeline(given)


def name_of(method: AnyMethod) -> str:
    """For settings, the scheme and then whatever else differs from the defaults."""
    if not isinstance(method, Settings):
        return method if isinstance(method, str) else method.name
    parts = [scheme_of(method).formula if method.scheme == CUSTOM else method.scheme]
    for name, value in changed_from_defaults(effective(method)).items():
        if name == "classifier":
            parts.append(value)
        elif value is True:
            parts.append(name)
        elif name not in ("scheme", "local_formula", "global_formula"):
            parts.append(f"{name} {shown(value)}")
    return ", ".join(parts)


def shown(value: object) -> str:
    """A setting's value in words."""
    if isinstance(value, tuple) and value and isinstance(value[0], tuple):
        return listed([f"{term} ×{factor:g}" for term, factor in value])
    if isinstance(value, tuple) and value:
        return list_name(value) or f"({len(value)} words)"
    if value is None:
        return "not set"
    if isinstance(value, bool | tuple):
        return "on" if value else "off"
    return f"{value:g}" if isinstance(value, float) else str(value)


def named_corpora(corpora: Any) -> dict[str, Any]:
    """Nothing is read yet. A file goes by its name, or by its path if another has that name too."""
    if isinstance(corpora, Mapping):
        named = distinct((str(name), source) for name, source in corpora.items())
    else:
        if isinstance(corpora, str | pd.DataFrame) or hasattr(corpora, "read") or not isinstance(corpora, Iterable):
            corpora = [corpora]
        sources = list(corpora)
        paths = [_path_of(source) or f"corpus {number}" for number, source in enumerate(sources, 1)]
        uses = Counter(Path(path).name for path in set(paths))
        names = [(Path(path).name or path) if uses[Path(path).name] == 1 else path for path in paths]
        named = distinct(zip(names, sources, strict=True))
    if not named:
        raise StclibError("There is no corpus to compare on. Give at least one.")
    return named


def _path_of(source: Any) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    return "" if isinstance(source, pd.DataFrame) else str(getattr(source, "name", ""))


def distinct(pairs: Iterable[tuple[str, Value]]) -> dict[str, Value]:
    """A name that is taken gets a number."""
    named: dict[str, Value] = {}
    for name, value in pairs:
        free = name
        number = 1
        while free in named:
            number += 1
            free = f"{name} ({number})"
        named[free] = value
    return named
