"""Every choice that shapes a result, in one frozen and validated record, and the file that holds it."""

import inspect
import json
import math
import numbers
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from enum import Flag, auto
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

import Stemmer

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
from stclib.files import check_format, read_bytes, write_atomically
from stclib.formula.names import GLOBAL, LOCAL
from stclib.formula.parser import parse
from stclib.stop_lists import STOP_LISTS, stop_list
from stclib.term_edits import term_edits
from stclib.wording import without_thousands

MAX_WEIGHT = 1e9  # far past any effect, and far short of overflow
DEFAULT_KEEP = "20%"
FORMULAS = {LOCAL: "local_formula", GLOBAL: "global_formula"}
STEMMERS = tuple(Stemmer.algorithms())

FILE_FORMAT = "stclib-settings"
FILE_VERSION = 3
MAX_SETTINGS_BYTES = 5_000_000
SPLIT_OPTIONS = ("test_share", "folds", "seed")
_FILE_KEYS = ("format", "version", "settings", "split")


class Stage(Flag):
    """The steps from texts to labels. Each setting names the first one that it affects."""

    INDEX = auto()  # texts to terms and their positions
    POOL = auto()  # what is learnt from beside the labelled rows
    SCHEME = auto()  # the weighting formulas
    POSITION = auto()  # the position weights that go into them
    RANKING = auto()  # the selector's order of the terms
    SPACE = auto()  # the features that are kept, and their learnt weights
    CLASSIFIER = auto()
    DECISION = auto()  # scores to labels
    ROUTING = auto()  # which labels go to a person; it changes no score


@dataclass(frozen=True)
class TextOptions:
    """The settings that an index depends on."""

    stop_words: tuple[str, ...] = ()
    stem: str | None = None
    word_pairs: bool = False
    strip_html: bool = False
    first_terms: int | None = None
    meaning: str | None = None
    tokeniser: int = 2  # a saved model names its own


def _setting(
    default: Any, stage: Stage, description: str, *, applies: Callable[["Settings"], Any] | None = None
) -> Any:
    """The one declaration of a setting. Its flag, its estimator parameter and the cache keys are made from it.

    `applies` says whether it has any effect beside the other settings; by default it always has.
    """
    return field(default=default, metadata={"help": description, "stage": stage, "applies": applies})


def _position_weight(name: str, default: float, description: str) -> Any:
    return _setting(default, Stage.POSITION, description, applies=lambda settings: name in live_weights(settings))


def _is_custom(settings: "Settings") -> bool:
    return settings.scheme == CUSTOM


def _one_of(choices: Iterable[str]) -> str:
    return f"One of {', '.join(choices)}."


@dataclass(frozen=True, kw_only=True)
class Settings:
    """How texts are weighted and classified.

    A value that cannot be used raises `StclibError` at once.

    {parameters}

    Examples
    --------
    >>> Settings(title_weight=2).title_weight
    2.0
    >>> Settings(scheme="custom", local_formula="sqrt(tf) * P", global_formula="idf").scheme
    'custom'
    """

    scheme: str = _setting("contrast-itc", Stage.SCHEME, f"How terms are weighted. {_one_of([*SCHEMES, CUSTOM])}")
    local_formula: str | None = _setting(
        None, Stage.SCHEME, "For the custom scheme: the text's own part, such as log10(1 + tf) * P.", applies=_is_custom
    )
    global_formula: str | None = _setting(
        None, Stage.SCHEME, "For the custom scheme: the learnt part, such as sqrt(idf * K).", applies=_is_custom
    )
    title_weight: float = _position_weight("title_weight", 1.0, "Added to P for a term in the title.")
    abstract_weight: float = _position_weight("abstract_weight", 0.5, "Added to P for a term in the abstract.")
    first_paragraph_weight: float = _position_weight(
        "first_paragraph_weight", 0.25, "Added to P for a term in the first paragraph."
    )
    a: float = _position_weight("a", 0.5, "How much an even spread through the text adds to P.")
    entropy: str = _setting(
        "boost",
        Stage.SCHEME,
        f"E in improved-itc. {_one_of(ENTROPIES)}",
        applies=lambda settings: "E" in scheme_of(settings).factors,
    )
    term_edits: tuple[tuple[str, float], ...] = _setting(
        (), Stage.SCHEME, "Factors by which chosen terms count, such as refund=2,hello=0. A factor of 0 ignores one."
    )
    classifier: str = _setting("centroid", Stage.CLASSIFIER, f"How classes are learnt. {_one_of(CLASSIFIERS)}")
    subwords: bool = _setting(False, Stage.SPACE, "Weight pieces of words too.")
    meaning: str | None = _setting(None, Stage.INDEX, "A sentence encoder: a Hugging Face model's name, or a folder.")
    meaning_weight: float = _setting(
        1.0, Stage.CLASSIFIER, "How much meaning counts beside the words.", applies=lambda settings: settings.meaning
    )
    use_unlabelled: bool = _setting(False, Stage.POOL, "Learn from the rows that have no label too.")
    rare_shift: bool = _setting(True, Stage.CLASSIFIER, "Predict a rare class about as often as it occurs.")
    min_confidence: float = _setting(0.0, Stage.DECISION, "Leave a text unlabelled if the winner leads by less.")
    target_accuracy: float | None = _setting(
        None, Stage.ROUTING, "Label only texts sure enough to be this accurate, such as 0.95."
    )
    select: str | None = _setting(None, Stage.RANKING, f"A term selector. {_one_of(SELECTORS)}")
    keep: int | str | None = _setting(
        None,
        Stage.SPACE,
        f"Terms to keep: a count or a percentage. Default: {DEFAULT_KEEP}.",
        applies=lambda settings: settings.select,
    )
    beta: float | None = _setting(
        None,
        Stage.RANKING,
        "Term Strength's threshold. Default: about ten neighbours a document.",
        applies=lambda settings: settings.select == "ts",
    )
    transition: str = _setting(
        "repeat",
        Stage.RANKING,
        f"How the transition point is found. {_one_of(TRANSITIONS)}",
        applies=lambda settings: settings.select in ("tp", "tp-per-text"),
    )
    stop_words: tuple[str, ...] = _setting(
        (),
        Stage.INDEX,
        f"Words to leave out, or the name of a list: {', '.join(STOP_LISTS)}. The flag also takes a file.",
    )
    stem: str | None = _setting(None, Stage.INDEX, "Snowball stemming for a language, such as english.")
    word_pairs: bool = _setting(False, Stage.INDEX, "Count pairs of neighbouring words as terms too.")
    min_df: int = _setting(1, Stage.SPACE, "Ignore terms in fewer training documents than this.")
    strip_html: bool = _setting(False, Stage.INDEX, "Remove tags and decode entities.")
    first_terms: int | None = _setting(None, Stage.INDEX, "Keep only the first N terms of each text.")

    def __post_init__(self) -> None:
        check_choice("scheme", self.scheme, [*SCHEMES, CUSTOM])
        check_choice("entropy", self.entropy, ENTROPIES)
        check_choice("classifier", self.classifier, CLASSIFIERS)
        check_choice("transition", self.transition, TRANSITIONS)
        tidy: dict[str, Any] = {"stop_words": stop_list(self.stop_words), "min_df": _count("min_df", self.min_df)}
        for name in (*WEIGHTS, "meaning_weight", "min_confidence"):
            tidy[name] = _number(name, getattr(self, name), MAX_WEIGHT)
        for name in _SWITCHES:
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
        tidy["term_edits"] = term_edits(self.term_edits)
        tidy["meaning"] = _text("meaning", self.meaning)
        for side, name in FORMULAS.items():
            tidy[name] = _formula(side, getattr(self, name))
        if self.scheme == CUSTOM and not (tidy["local_formula"] or tidy["global_formula"]):
            raise StclibError(
                "The custom scheme needs local_formula, global_formula or both, such as log10(1 + tf) * P and "
                "sqrt(idf * K)."
            )
        if self.first_terms is not None:
            tidy["first_terms"] = _count("first_terms", self.first_terms)
        for name, value in tidy.items():
            object.__setattr__(self, name, value)

    @classmethod
    def preset(cls, name: str) -> "Settings":
        """The preset of this `name`: `paper`, `fast`, `accurate` or `meaning`.

        >>> Settings.preset("paper").scheme
        'improved-itc'
        """
        check_choice("preset", name, PRESETS)
        return cls.from_dict(PRESETS[name])

    def replace(self, **changes: Any) -> "Settings":
        """A copy in which the settings named in `changes` have new values.

        >>> Settings.preset("accurate").replace(a=0).classifier
        'blend'
        """
        return replace(self, **changes)

    def to_dict(self) -> dict[str, Any]:
        """Every setting by name, in types that JSON holds.

        >>> Settings(**Settings(min_df=2).to_dict()).min_df
        2
        """
        return {**asdict(self), "stop_words": list(self.stop_words), "term_edits": dict(self.term_edits)}

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Settings":
        for name in values:
            check_choice("A setting's name", name, SETTING_NAMES)
        return cls(**values)

    def to_json(self, split: Mapping[str, Any] | None = None) -> str:
        content = {"format": FILE_FORMAT, "version": FILE_VERSION, "settings": self.to_dict()}
        if split:
            content["split"] = split
        return json.dumps(content, indent=2, ensure_ascii=False) + "\n"

    def save(self, path: str | Path) -> None:
        """Write a settings file at `path`, which `load`, `--settings` and the dashboard read.

        >>> import tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Settings(subwords=True).save(f"{folder}/settings.json")
        ...     Settings.load(f"{folder}/settings.json").subwords
        True
        """
        write_atomically(path, self.to_json().encode())

    @classmethod
    def load(cls, source: str | Path | IO[bytes]) -> "Settings":
        """Read `source`: a settings file's path, or the file opened in binary. A missing setting takes its default.

        >>> import io
        >>> Settings.load(io.BytesIO(b'{"format": "stclib-settings", "version": 1, "settings": {"a": 2}}')).a
        2.0
        """
        return load_settings_file(source)[0]


SETTING_NAMES = tuple(each.name for each in fields(Settings))
_SWITCHES = tuple(each.name for each in fields(Settings) if each.type is bool)


def describe_parameters(documented: type) -> None:
    """Replace `{parameters}` in a class's docstring with a line for each setting."""
    lines = ["Parameters", "----------"]
    for setting in fields(Settings):
        lines += [f"{setting.name} : default {setting.default!r}", f"    {setting.metadata['help']}"]
    docstring = inspect.cleandoc(documented.__doc__ or "")
    documented.__doc__ = docstring.replace("{parameters}", "\n".join(lines))


describe_parameters(Settings)


def load_settings_file(source: str | Path | IO[bytes]) -> tuple[Settings, dict[str, Any]]:
    """The settings, and the arguments of `Experiment` that the file carries. Version 1 carries none."""
    data = read_bytes(source, MAX_SETTINGS_BYTES)
    try:
        content = json.loads(data)
    except RecursionError as error:
        raise StclibError("This is not a settings file: its JSON is nested too deeply.") from error
    except ValueError as error:
        raise StclibError(f"This is not a settings file: it is not valid JSON ({error}).") from error
    check_format(content, FILE_FORMAT, FILE_VERSION, "settings")
    values = content.get("settings")
    if not isinstance(values, dict):
        raise StclibError('This settings file is damaged: it has no "settings" object.')
    for key in content:
        if key in SETTING_NAMES or key in SPLIT_OPTIONS:
            place = "settings" if key in SETTING_NAMES else "split"
            raise StclibError(f'This settings file has "{key}" at its top level. Move it inside "{place}".')
        check_choice("A key at the top level of a settings file", key, _FILE_KEYS)
    split = content.get("split", {})
    if not isinstance(split, dict) or split.keys() - set(SPLIT_OPTIONS):
        raise StclibError(f'This settings file is damaged: its "split" may hold only {", ".join(SPLIT_OPTIONS)}.')
    if content["version"] < 3:
        values = from_version_2(values)
    return Settings.from_dict(values), {name: value for name, value in split.items() if value is not None}


def from_version_2(values: dict[str, Any]) -> dict[str, Any]:
    """Settings from before `rare_shift`. The paper's method keeps the plain cosine, and any other gets the shift."""
    is_paper = values.get("scheme") == "improved-itc" and values.get("classifier", "centroid") == "centroid"
    return {"rare_shift": not is_paper} | values


def scheme_of(settings: Settings) -> Scheme:
    """A formula that is left out is 1."""
    return SCHEMES.get(settings.scheme) or _own_scheme(settings.local_formula or "1", settings.global_formula or "1")


_own_scheme = lru_cache(maxsize=64)(Scheme)  # a scheme remembers what it has read from its trees


def text_options(settings: Settings) -> TextOptions:
    return TextOptions(**dict(stage_key(settings, Stage.INDEX)))


def changed_from_defaults(settings: Settings) -> dict[str, Any]:
    return {f.name: getattr(settings, f.name) for f in fields(Settings) if getattr(settings, f.name) != f.default}


def scheme_needs_labels(settings: Settings) -> bool:
    return scheme_of(settings).needs_labels(settings.entropy)


def needs_labels(settings: Settings) -> bool:
    return scheme_needs_labels(settings) or bool(settings.select and SELECTORS[settings.select].needs_labels)


def live_weights(settings: Settings) -> tuple[str, ...]:
    """The position weights that the scheme reads. Meaning reads the zones' under any scheme."""
    read = set(scheme_of(settings).weights)
    if settings.meaning:
        read.update(ZONE_WEIGHTS)
    return tuple(name for name in WEIGHTS if name in read)


def stage_key(settings: Settings, stage: Stage) -> tuple[tuple[str, Any], ...]:
    """A cache key: the name and value of each setting that this stage's outcome depends on."""
    stages = _with_inputs(stage, ranks_by_weight=settings.select == "weight")
    key = []
    for setting in fields(Settings):
        applies = setting.metadata["applies"]
        if setting.metadata["stage"] in stages and (applies is None or applies(settings)):
            key.append((setting.name, getattr(settings, setting.name)))
    return tuple(key)


@lru_cache
def _with_inputs(stages: Stage, *, ranks_by_weight: bool) -> Stage:
    """These stages, and those that they are worked out from."""
    if Stage.ROUTING in stages:
        stages |= Stage.DECISION
    if Stage.DECISION in stages:
        stages |= Stage.CLASSIFIER
    if Stage.CLASSIFIER in stages:
        stages |= Stage.SPACE | Stage.POSITION
    if Stage.SPACE in stages:
        stages |= Stage.RANKING | Stage.SCHEME
    if Stage.RANKING in stages and ranks_by_weight:
        stages |= Stage.SCHEME | Stage.POSITION
    if stages != Stage.INDEX:
        stages |= Stage.POOL
    return stages | Stage.INDEX


def effective(settings: Settings) -> Settings:
    """The same settings, with those that cannot affect a score at their defaults."""
    return Settings(**dict(stage_key(settings, Stage.DECISION)))


def with_defaults(settings: Settings, names: Iterable[str]) -> Settings:
    return settings.replace(**{name: getattr(Settings, name) for name in names})


def without_position(settings: Settings) -> Settings:
    return settings.replace(**dict.fromkeys(WEIGHTS, 0))


def with_term_edit(settings: Settings, term: str, factor: float) -> Settings:
    """A factor of 1 takes the term's edit away."""
    return settings.replace(term_edits=[*settings.term_edits, (term, factor)])


def kept_count(keep: int | str | None, available: int) -> int:
    keep = DEFAULT_KEEP if keep is None else keep
    if isinstance(keep, int):
        return min(keep, available)
    return max(1, round(available * float(keep[:-1]) / 100))


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not isinstance(value, str) or value not in choices:
        raise StclibError(f"{name} must be one of {', '.join(choices)}; got {value!r}.")


def _is_number(value: object) -> bool:
    return isinstance(value, numbers.Real) and not isinstance(value, bool)


def _number(name: str, value: Any, highest: float) -> float:
    if not (_is_number(value) and 0 <= value <= highest):
        raise StclibError(f"{name} must be a finite number from 0 to {highest:,.0f}; got {value!r}.")
    return float(value)


def _share(name: str, value: Any) -> float:
    if not (_is_number(value) and 0 < value <= 1):
        raise StclibError(f"{name} must be a fraction above 0 and up to 1, such as 0.95 for 95%; got {value!r}.")
    return float(value)


def _text(name: str, value: Any) -> str | None:
    if not isinstance(value, str | os.PathLike | None):
        raise StclibError(f"{name} must be text; got {value!r}.")
    return str(os.fspath(value or "")).strip() or None


def _formula(side: str, value: Any) -> str | None:
    if _is_number(value):  # as a link or a JSON file may give "1"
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
    text = without_thousands(str(value).strip())
    if text.isdecimal() and int(text) > 0:
        return int(text)
    try:
        share = float(text[:-1]) if text.endswith("%") else math.nan
    except ValueError:
        share = math.nan
    if not 0 < share <= 100:
        raise StclibError(f"keep must be a count such as 500, or a percentage such as 10%; got {value!r}.")
    return f"{share:g}%"
