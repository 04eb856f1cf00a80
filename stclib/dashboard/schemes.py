"""The schemes on offer: the built-in ones, the project's named formulas, and the one that has no name yet."""

from contextlib import suppress

from stclib.catalogue import CUSTOM, SCHEMES
from stclib.dashboard.controls import bound_among, selectbox
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.glossary import GLOSSARY
from stclib.project.formulas import formulas_of, with_formulas
from stclib.settings import Settings, scheme_of

DRAFT = "formula_draft"  # formulas that hold an error, as they were typed
UNNAMED = "formula_unnamed"  # the last without a name, which stay on offer after another scheme is chosen
COMPARED = "compare_schemes"  # the names that are ticked on Compare


def schemes_on_offer(work: Workspace, settings: Settings | None = None) -> dict[str, Settings]:
    """By name: `settings`, or else those in force, with each scheme."""
    settings = settings or work.settings
    offered = {name: settings.replace(scheme=name, local_formula=None, global_formula=None) for name in SCHEMES}
    for name, formulas in work.project.formulas.items():
        offered[name] = with_formulas(settings, formulas)
    unnamed = formulas_of(work.settings) if scheme_name(work) == CUSTOM else work.chosen(UNNAMED)
    with suppress(StclibError):  # there may be none
        custom = with_formulas(settings, unnamed)
        if custom not in offered.values():
            offered[CUSTOM] = custom
    return offered


def scheme_name(work: Workspace) -> str:
    """The name in `schemes_on_offer` of the scheme in use."""
    if work.settings.scheme != CUSTOM:
        return work.settings.scheme
    for name, formulas in work.project.formulas.items():
        if formulas == formulas_of(work.settings):
            return name
    return CUSTOM


def scheme_picker(work: Workspace) -> None:
    def pick(name: str) -> None:
        if scheme_name(work) == CUSTOM:
            work.choose(UNNAMED, list(formulas_of(work.settings)))
        work.choose(DRAFT, None)
        work.use(schemes_on_offer(work).get(name, work.settings))

    tip = f"{GLOSSARY['scheme']} {scheme_of(work.settings).summary}"
    selectbox("Scheme", help=tip, **bound_among(work, "scheme", schemes_on_offer(work), scheme_name(work), pick))
