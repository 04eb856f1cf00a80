"""Every choice that shapes a result, in one frozen and validated record."""

import math
import numbers
import os
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import Stemmer

from stclib import settings_file
from stclib.catalogue import (
    CLASSIFIERS,
    CUSTOM,
    ENTROPIES,
    PRESETS,
    SCHEMES,
    SELECTORS,
    TRANSITIONS,
    WEIGHTS,
    ZONE_WEIGHTS,
    Scheme,
)
from stclib.errors import StclibError
from stclib.files import write_atomically
from stclib.formula.names import GLOBAL, LOCAL
from stclib.formula.parser import parse
from stclib.stop_lists import STOP_LISTS, stop_list

MAX_WEIGHT = 1e9  # far past any effect, and far short of overflow
DEFAULT_KEEP = "20%"
FORMULAS = {LOCAL: "local_formula", GLOBAL: "global_formula"}
STEMMERS = tuple(Stemmer.algorithms())


@dataclass(frozen=True)
class TextOptions:
    """The settings that an index depends on."""

    stop_words: tuple[str, ...] = ()
    stem: str | None = None
    word_pairs: bool = False
    strip_html: bool = False
    first_terms: int | None = None
    meaning: str | None = None
    tokeniser: int = 2  # 1 in models of format version 1


def _setting(default: Any, text: str) -> Any:
    """The one declaration of a setting: its flag and its estimator parameter are made from it."""
    return field(default=default, metadata={"help": text})


def _one_of(choices: Iterable[str]) -> str:
    return f"One of {', '.join(choices)}."


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How texts are weighted and classified. docs/reference.md describes each field.

    A value that cannot be used raises `StclibError` at once.

    >>> Settings(title_weight=2).title_weight
    2.0
    >>> Settings(scheme="custom", local_formula="sqrt(tf) * P", global_formula="idf").scheme
    'custom'
    """

    scheme: str = _setting("contrast-itc", _one_of([*SCHEMES, CUSTOM]))
    local_formula: str | None = _setting(None, "For the custom scheme: the text's own part, such as log10(1 + tf) * P.")
    global_formula: str | None = _setting(None, "For the custom scheme: the learnt part, such as sqrt(idf * K).")
    title_weight: float = _setting(1.0, "Added to P for a term in the title.")
    abstract_weight: float = _setting(0.5, "The same for the abstract.")
    first_paragraph_weight: float = _setting(0.25, "The same for the first paragraph.")
    a: float = _setting(0.5, "How much an even spread adds to P.")
    entropy: str = _setting("boost", f"E in improved-itc. {_one_of(ENTROPIES)}")
    classifier: str = _setting("centroid", _one_of(CLASSIFIERS))
    subwords: bool = _setting(False, "Weight pieces of words too.")
    meaning: str | None = _setting(None, "A sentence encoder: a Hugging Face model's name, or a folder.")
    meaning_weight: float = _setting(1.0, "How much meaning counts beside the words.")
    min_confidence: float = _setting(0.0, "Leave a text unlabelled if the winner leads by less.")
    target_accuracy: float | None = _setting(None, "Label only texts sure enough to be this accurate, such as 0.95.")
    select: str | None = _setting(None, f"A term selector. {_one_of(SELECTORS)}")
    keep: int | str | None = _setting(None, f"Terms to keep: a count or a percentage. Default: {DEFAULT_KEEP}.")
    beta: float | None = _setting(None, "Term Strength's threshold. Default: about ten neighbours a document.")
    transition: str = _setting("repeat", f"How the transition point is found. {_one_of(TRANSITIONS)}")
    stop_words: tuple[str, ...] = _setting((), f"A list ({', '.join(STOP_LISTS)}), a file, or words with commas.")
    stem: str | None = _setting(None, "Snowball stemming for a language, such as english.")
    word_pairs: bool = _setting(False, "Count pairs of neighbouring words as terms too.")
    min_df: int = _setting(1, "Ignore terms in fewer training documents than this.")
    strip_html: bool = _setting(False, "Remove tags and decode entities.")
    first_terms: int | None = _setting(None, "Keep only the first N terms of each text.")

    def __post_init__(self) -> None:
        check_choice("scheme", self.scheme, [*SCHEMES, CUSTOM])
        check_choice("entropy", self.entropy, ENTROPIES)
        check_choice("classifier", self.classifier, CLASSIFIERS)
        check_choice("transition", self.transition, TRANSITIONS)
        tidy: dict[str, Any] = {"stop_words": stop_list(self.stop_words), "min_df": _count("min_df", self.min_df)}
        for name in (*WEIGHTS, "meaning_weight", "min_confidence"):
            tidy[name] = _number(name, getattr(self, name), MAX_WEIGHT)
        for name in ("subwords", "word_pairs", "strip_html"):
            if getattr(self, name) not in (True, False):
                raise StclibError(f"{name} must be true or false, not {getattr(self, name)!r}.")
            tidy[name] = bool(getattr(self, name))
        if self.select is not None:
            check_choice("select", self.select, SELECTORS)
        if self.stem is not None:
            check_choice("stem", self.stem, STEMMERS)
        if self.keep is not None:
            tidy["keep"] = _keep(self.keep)
        if self.beta is not None:
            tidy["beta"] = _number("beta", self.beta, 1)
        if self.target_accuracy is not None:
            tidy["target_accuracy"] = _share("target_accuracy", self.target_accuracy)
        tidy["meaning"] = _text("meaning", self.meaning)
        formulas = {name: _formula(side, getattr(self, name)) for side, name in FORMULAS.items()}
        if self.scheme == CUSTOM and not any(formulas.values()):
            raise StclibError(
                "The custom scheme needs local_formula, global_formula or both, such as log10(1 + tf) * P and "
                "sqrt(idf * K)."
            )
        tidy |= formulas
        if self.first_terms is not None:
            tidy["first_terms"] = _count("first_terms", self.first_terms)
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    @classmethod
    def preset(cls, name: str) -> "Settings":
        """`paper`, `fast`, `accurate` or `meaning`.

        >>> Settings.preset("paper").scheme
        'improved-itc'
        """
        check_choice("preset", name, PRESETS)
        return cls.from_dict(PRESETS[name])

    def replace(self, **changes: Any) -> "Settings":
        """A copy with these changes.

        >>> Settings.preset("accurate").replace(a=0).classifier
        'blend'
        """
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Every setting by name, in types that JSON holds.

        >>> Settings(**Settings(min_df=2).to_dict()).min_df
        2
        """
        return {**asdict(self), "stop_words": list(self.stop_words)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        for name in values:
            check_choice("A setting's name", name, SETTING_NAMES)
        return cls(**values)

    def to_json(self, split: Mapping[str, Any] | None = None) -> str:
        return settings_file.dumps(self.to_dict(), split or {})

    def save(self, path: str | Path) -> None:
        """Write a settings file, which `load`, `--settings` and the dashboard read.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Settings(subwords=True).save(f"{folder}/settings.json")
        ...     Settings.load(f"{folder}/settings.json").subwords
        True
        """
        write_atomically(path, self.to_json().encode())

    @classmethod
    def load(cls, source: str | Path | IO[bytes]) -> "Settings":
        """Read a settings file, from its path or opened in binary. A setting that it lacks takes its default.

        >>> import io
        >>> Settings.load(io.BytesIO(b'{"format": "stclib-settings", "version": 1, "settings": {"a": 2}}')).a
        2.0
        """
        return load_settings_file(source)[0]


SETTING_NAMES = tuple(each.name for each in fields(Settings))


def load_settings_file(source: str | Path | IO[bytes]) -> tuple[Settings, dict[str, Any]]:
    """The settings, and the arguments of `Experiment` that the file carries."""
    values, split = settings_file.read(source)
    return Settings.from_dict(values), split


def scheme_of(settings: Settings) -> Scheme:
    """A formula that is left out is 1."""
    return SCHEMES.get(settings.scheme) or _own_scheme(settings.local_formula or "1", settings.global_formula or "1")


_own_scheme = lru_cache(maxsize=64)(Scheme)  # a scheme remembers what it has read from its trees


def text_options(settings: Settings) -> TextOptions:
    return TextOptions(**{f.name: getattr(settings, f.name) for f in fields(TextOptions) if f.name in SETTING_NAMES})


def changed_from_defaults(settings: Settings) -> dict[str, Any]:
    return {f.name: getattr(settings, f.name) for f in fields(Settings) if getattr(settings, f.name) != f.default}


def scheme_needs_labels(settings: Settings) -> bool:
    return scheme_of(settings).needs_labels(settings.entropy)


def needs_labels(settings: Settings) -> bool:
    return scheme_needs_labels(settings) or bool(settings.select and SELECTORS[settings.select].needs_labels)


def live_weights(settings: Settings) -> tuple[str, ...]:
    """The position sliders that the scheme reads. Meaning reads the zones' under any scheme."""
    read = {*scheme_of(settings).weights, *(ZONE_WEIGHTS if settings.meaning else ())}
    return tuple(name for name in WEIGHTS if name in read)


def effective(settings: Settings) -> Settings:
    """The same settings with those that cannot affect the result at their defaults: a cache key."""
    scheme, live = scheme_of(settings), live_weights(settings)
    idle = [name for name in WEIGHTS if name not in live]
    idle += [] if settings.scheme == CUSTOM else FORMULAS.values()
    idle += [] if "E" in scheme.factors else ["entropy"]
    idle += ["target_accuracy"] + ([] if settings.meaning else ["meaning_weight"])
    idle += [] if settings.select else ["keep"]
    idle += [] if settings.select == "ts" else ["beta"]
    idle += [] if settings.select in ("tp", "tp-per-text") else ["transition"]
    return with_defaults(settings, idle)


def with_defaults(settings: Settings, names: Iterable[str]) -> Settings:
    return settings.replace(**{name: getattr(Settings, name) for name in names})


def kept_count(keep: int | str | None, available: int) -> int:
    keep = DEFAULT_KEEP if keep is None else keep
    if isinstance(keep, int):
        return min(keep, available)
    return max(1, round(available * float(keep[:-1]) / 100))


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise StclibError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def _number(name: str, value: Any, highest: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value < 0 or not value <= highest:
        raise StclibError(f"{name} must be a finite number from 0 to {highest:,.0f}; got {value!r}.")
    return float(value)


def _share(name: str, value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value <= 0 or not value <= 1:
        raise StclibError(f"{name} must be a fraction above 0 and up to 1, such as 0.95 for 95%; got {value!r}.")
    return float(value)


def _text(name: str, value: Any) -> str | None:
    if not isinstance(value, str | os.PathLike | None):
        raise StclibError(f"{name} must be text; got {value!r}.")
    return str(os.fspath(value or "")).strip() or None


def _formula(side: str, value: Any) -> str | None:
    if isinstance(value, numbers.Real) and not isinstance(value, bool):  # as a link or a JSON file may give "1"
        value = str(value)
    if not isinstance(value, str | None):
        raise StclibError(f"{FORMULAS[side]} must be text; got {value!r}.")
    if not value or value.isspace():
        return None
    parse(value, side)
    return " ".join(value.split())


def _count(name: str, value: Any) -> int:
    if isinstance(value, bool) or not isinstance(value, numbers.Integral) or int(value) < 1:
        raise StclibError(f"{name} must be a whole number, 1 or more; got {value!r}.")
    return int(value)


def _keep(value: Any) -> int | str:
    text = str(value).strip()
    if text.isdecimal() and int(text) > 0:
        return int(text)
    try:
        share = float(text[:-1]) if text.endswith("%") else math.nan
    except ValueError:
        share = math.nan
    if not 0 < share <= 100:
        raise StclibError(f"keep must be a count such as 500, or a percentage such as 10%; got {value!r}.")
    return f"{share:g}%"
