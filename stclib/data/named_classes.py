"""Classes that the user names, with or without rows that have them."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from stclib.data.corpus import Corpus, LabelClass
from stclib.data.formats.limits import MAX_CLASSES
from stclib.data.labels import label_key
from stclib.errors import StclibError
from stclib.wording import quoted

ClassNames: TypeAlias = Iterable[str] | Mapping[str, Any]
MAX_NAME_CHARACTERS = 200
MAX_TEXT_CHARACTERS = 5_000
_USAGE = 'Give the classes as a list of names, or as a dict from each name to its description, such as {"billing": ""}.'


def named_classes(given: ClassNames | None) -> list[LabelClass]:
    """A dict's value is a description, or a dict of `description` and `keywords`."""
    if given is None:
        return []
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise StclibError(_USAGE)
    pairs = given.items() if isinstance(given, Mapping) else [(name, "") for name in given]
    classes: dict[str, LabelClass] = {}
    for name, about in pairs:
        each = _named_class(name, about)
        if classes.setdefault(label_key(each.name), each) is not each:
            raise StclibError(f"The class {quoted(each.name)} is named twice. Give each class once.")
    if len(classes) > MAX_CLASSES:
        raise StclibError(f"{len(classes):,} classes are named; the limit is {MAX_CLASSES:,}.")
    return list(classes.values())


def _named_class(name: Any, about: Any) -> LabelClass:
    about = about if isinstance(about, Mapping) else {"description": about}
    description, keywords = about.get("description") or "", about.get("keywords") or ()
    keywords = keywords.split(",") if isinstance(keywords, str) else keywords
    is_sound = isinstance(keywords, list | tuple) and about.keys() <= {"description", "keywords"}
    if not is_sound or not all(isinstance(text, str) for text in (name, description, *keywords)):
        raise StclibError(_USAGE)
    words = tuple(filter(None, map(str.strip, keywords)))
    named = LabelClass(" ".join(name.split()), description.strip(), words, is_named=True)
    if not 0 < len(named.name) <= MAX_NAME_CHARACTERS:
        raise StclibError(f"A class needs a name, of at most {MAX_NAME_CHARACTERS} characters.")
    if len(named.text) > MAX_TEXT_CHARACTERS:
        raise StclibError(f"The description of {quoted(named.name)} is over {MAX_TEXT_CHARACTERS:,} characters long.")
    return named


def as_option(classes: Iterable[LabelClass]) -> dict[str, Any]:
    """In the form that `named_classes` reads, and JSON holds."""
    return {each.name: {"description": each.description, "keywords": list(each.keywords)} for each in classes}


def with_named_classes(
    corpus: Corpus, named: Iterable[LabelClass], merge: Mapping[str, str], leave_out: Iterable[str]
) -> Corpus:
    """A name that the labels spell otherwise takes their spelling, and follows its class into a merge."""
    renamed = {label_key(old): new.strip() for old, new in merge.items()}
    unwanted = set(map(label_key, leave_out))
    spellings = {label_key(label): label for label in corpus.labels}
    members: dict[str, list[LabelClass]] = {}
    for each in named:
        name = renamed.get(label_key(each.name), each.name)
        if unwanted.isdisjoint({label_key(each.name), label_key(name)}):
            spelling = spellings.setdefault(label_key(name), name)
            members.setdefault(spelling, []).append(each)
    classes = [_merged_class(name, parts) for name, parts in members.items()]
    return corpus.with_classes(classes) if classes else corpus


def _merged_class(name: str, classes: list[LabelClass]) -> LabelClass:
    description = " ".join(each.description for each in classes if each.description)
    keywords = tuple(keyword for each in classes for keyword in each.keywords)
    return LabelClass(name, description, keywords, is_named=True)
