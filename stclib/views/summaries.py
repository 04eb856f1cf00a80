"""A corpus and a set of settings, in a few words."""

from stclib.catalogue import CUSTOM
from stclib.data.corpus import Corpus
from stclib.settings import FORMULAS, Settings, changed_from_defaults, with_defaults
from stclib.studies.methods import shown
from stclib.wording import counted


def corpus_size(corpus: Corpus) -> str:
    classes = {0: "no labels", 1: "1 class"}.get(len(corpus.labels), f"{len(corpus.labels):,} classes")
    return f"{counted(len(corpus), 'document')}, {classes}"


def settings_line(settings: Settings) -> str:
    """The scheme and classifier, then whatever else differs from the defaults."""
    changed = changed_from_defaults(
        settings if settings.scheme == CUSTOM else with_defaults(settings, FORMULAS.values())
    )
    others = [f"{name} {shown(value)}" for name, value in changed.items() if name not in ("scheme", "classifier")]
    return ", ".join([settings.scheme, settings.classifier, *others])
