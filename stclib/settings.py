"""Every choice that shapes a result, in one frozen and validated record."""

import json
import math
import numbers
from collections.abc import Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import IO, Any

import Stemmer

from stclib.catalogue import CLASSIFIERS, ENTROPIES, PRESETS, SCHEMES, SELECTORS, TRANSITIONS, WEIGHTS, factors_of
from stclib.errors import StclibError
from stclib.files import read_bytes, write_atomically
from stclib.stop_lists import stop_list

FILE_FORMAT = "stclib-settings"
FILE_VERSION = 1
MAX_SETTINGS_BYTES = 5_000_000
MAX_WEIGHT = 1e9  # far past any effect, and far short of overflow
DEFAULT_KEEP = "20%"
STEMMERS = tuple(Stemmer.algorithms())


@dataclass(frozen=True)
class TextOptions:
    """The settings that an index depends on."""

    stop_words: tuple[str, ...] = ()
    stem: str | None = None
    word_pairs: bool = False
    strip_html: bool = False
    first_terms: int | None = None


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How texts are weighted and classified. docs/reference.md describes each field."""

    scheme: str = "contrast-itc"
    title_weight: float = 1.0
    abstract_weight: float = 0.5
    first_paragraph_weight: float = 0.25
    a: float = 0.5
    entropy: str = "boost"
    classifier: str = "centroid"
    subwords: bool = False
    min_confidence: float = 0.0
    select: str | None = None
    keep: int | str | None = None
    beta: float | None = None
    transition: str = "repeat"
    stop_words: tuple[str, ...] = ()
    stem: str | None = None
    word_pairs: bool = False
    min_df: int = 1
    strip_html: bool = False
    first_terms: int | None = None

    def __post_init__(self) -> None:
        check_choice("scheme", self.scheme, SCHEMES)
        check_choice("entropy", self.entropy, ENTROPIES)
        check_choice("classifier", self.classifier, CLASSIFIERS)
        check_choice("transition", self.transition, TRANSITIONS)
        tidy: dict[str, Any] = {"stop_words": stop_list(self.stop_words), "min_df": _count("min_df", self.min_df)}
        for name in (*WEIGHTS, "min_confidence"):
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
        if self.first_terms is not None:
            tidy["first_terms"] = _count("first_terms", self.first_terms)
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    @classmethod
    def preset(cls, name: str) -> "Settings":
        """`paper`, `fast` or `accurate`."""
        check_choice("preset", name, PRESETS)
        return cls.from_dict(PRESETS[name])

    def replace(self, **changes: Any) -> "Settings":
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "stop_words": list(self.stop_words)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        for name in values:
            check_choice("A setting's name", name, SETTING_NAMES)
        return cls(**values)

    def to_json(self) -> str:
        content = {"format": FILE_FORMAT, "version": FILE_VERSION, "settings": self.to_dict()}
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    def save(self, path: str | Path) -> None:
        write_atomically(path, self.to_json().encode())

    @classmethod
    def load(cls, source: str | Path | IO[bytes]) -> "Settings":
        data = read_bytes(source, MAX_SETTINGS_BYTES)
        try:
            content = json.loads(data)
        except (ValueError, RecursionError) as error:
            raise StclibError(f"This is not a settings file: it is not valid JSON ({error}).") from error
        check_format(content, FILE_FORMAT, FILE_VERSION, "settings")
        if not isinstance(content.get("settings"), dict):
            raise StclibError('This settings file is damaged: it has no "settings" object.')
        return cls.from_dict(content["settings"])


SETTING_NAMES = tuple(field.name for field in fields(Settings))


def text_options(settings: Settings) -> TextOptions:
    return TextOptions(**{field.name: getattr(settings, field.name) for field in fields(TextOptions)})


def changed_from_defaults(settings: Settings) -> dict[str, Any]:
    return {f.name: getattr(settings, f.name) for f in fields(Settings) if getattr(settings, f.name) != f.default}


def scheme_needs_labels(settings: Settings) -> bool:
    return any(factor.needs_labels for factor in factors_of(settings.scheme, settings.entropy).values())


def needs_labels(settings: Settings) -> bool:
    return scheme_needs_labels(settings) or bool(settings.select and SELECTORS[settings.select].needs_labels)


def effective(settings: Settings) -> Settings:
    """The same settings with those that cannot affect the result at their defaults: a cache key."""
    scheme = SCHEMES[settings.scheme]
    idle = [name for name in WEIGHTS if name not in scheme.weights]
    idle += [] if "E" in scheme.factors else ["entropy"]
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


def check_format(content: object, name: str, newest: int, kind: str) -> None:
    """Refuse a foreign file, or one from a later release."""
    if not isinstance(content, dict) or content.get("format") != name:
        raise StclibError(f"This is not an stclib {kind} file.")
    version = content.get("version")
    if not isinstance(version, int) or version < 1:
        raise StclibError(f"This {kind} file is damaged: its version is {version!r}.")
    if version > newest:
        raise StclibError(
            f"This {kind} file has format version {version}, newer than this stclib reads ({newest}). "
            "Upgrade stclib to open it."
        )


def _number(name: str, value: Any, highest: float) -> float:
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value < 0 or not value <= highest:
        raise StclibError(f"{name} must be a finite number from 0 to {highest:,.0f}; got {value!r}.")
    return float(value)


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
