"""The sidebar: the open corpus and, on each page, the settings that affect it."""

import io
from collections.abc import Callable, Iterable
from functools import partial

import streamlit as st

from stclib.catalogue import CLASSIFIERS, ENTROPIES, PRESETS, SELECTORS, TRANSITIONS
from stclib.dashboard import controls, intake
from stclib.dashboard.controls import action, bound, bound_among, optional_choice, optional_number, setter, setting
from stclib.dashboard.live.sliders import sliders
from stclib.dashboard.meaning import meaning_controls
from stclib.dashboard.samples import SAMPLE_NOTE, SAMPLES, sample_source
from stclib.dashboard.schemes import scheme_picker
from stclib.dashboard.server import START
from stclib.dashboard.text import literal
from stclib.dashboard.transfers import download, uploader
from stclib.dashboard.word_edits import edits_list
from stclib.dashboard.workspace import Workspace
from stclib.data.formats.table import unused_name
from stclib.glossary import GLOSSARY
from stclib.model.rare_classes import rare_classes
from stclib.project.project import Project
from stclib.project.store import ABSENT_HOURS, Folder
from stclib.settings import DEFAULT_KEEP, STEMMERS, Settings, load_settings_file, scheme_of
from stclib.stop_lists import STOP_LISTS, list_name, typed_words
from stclib.views.summaries import corpus_size

_GIVEN = "given"
_LATEST = 6
_PRESET_HELP = (
    "Each sets the method, and keeps your stop list, word edits and target accuracy. paper: Improved ITC. fast: the "
    "defaults. accurate: pieces of words and unlabelled rows count too. meaning: a sentence encoder counts too, which "
    "needs a download."
)


def sidebar(work: Workspace) -> None:
    parts: list[Callable[[Workspace], None]] = [_corpus_picker]
    text_options = _panel("Text options", _text_options)
    if work.page == "Corpus":
        parts.append(text_options)
    elif work.page != "Learn":  # whose lesson has sliders of its own
        parts += [_preset_picker, scheme_picker, _entropy, sliders, meaning_controls, _classifier, _learning]
        parts += [_panel("Word edits", edits_list), text_options, _panel("Term selection", _term_selection)]
        parts += [_panel("Settings file", _settings_file), _reset]
    for draw in parts:
        # Each in a container of its own, so that one which grows does not shift, and so rebuild, the others.
        with st.container():
            draw(work)


def _panel(title: str, draw: Callable[[Workspace], None]) -> Callable[[Workspace], None]:
    return partial(controls.panel, title=title, draw=draw)


def _select(work: Workspace, label: str, name: str, options: Iterable[str], tip: str) -> None:
    binding = bound_among(work, name, options, getattr(work.settings, name), setter(work, name))
    controls.selectbox(label, help=tip, **binding)


def _preset_picker(work: Workspace) -> None:
    preset = bound_among(work, "preset", PRESETS, work.preset, lambda name: work.use_preset(name) if name else None)
    st.segmented_control("Preset", width="stretch", help=_PRESET_HELP, **preset)


def _entropy(work: Workspace) -> None:
    if "E" in scheme_of(work.settings).factors:
        tip = f"{GLOSSARY['E']} Here: {ENTROPIES[work.settings.entropy].meaning}."
        _select(work, "Entropy reading", "entropy", ENTROPIES, tip)


def _classifier(work: Workspace) -> None:
    tip = f"{GLOSSARY['classifier']} {CLASSIFIERS[work.settings.classifier].summary}"
    _select(work, "Classifier", "classifier", CLASSIFIERS, tip)


def _learning(work: Workspace) -> None:
    """Switches that matter only for some corpora."""
    corpus = work.corpus
    if corpus.has_labels and len(corpus.unlabelled):
        st.toggle("Learn from unlabelled rows", help=GLOSSARY["unlabelled rows"], **setting(work, "use_unlabelled"))
    if not corpus.has_separate_labels and rare_classes(corpus.class_sizes).any():
        st.toggle("Give a rare class its share", help=GLOSSARY["rare class"], **setting(work, "rare_shift"))


def _reset(work: Workspace) -> None:
    reset = action(work, work.use, Settings())
    st.button("Reset settings", key="reset", icon=":material/restart_alt:", width="stretch", on_click=reset)


def _corpus_picker(work: Workspace) -> None:
    open_key = work.file.key if work.file else work.source.sample or _GIVEN
    names = dict(SAMPLES)
    if START.given and not START.given.path:
        names = {_GIVEN: START.given.project.title} | names
    own = {listed.key: listed.name for listed in work.listing[:_LATEST]}
    if work.file or open_key not in names:
        own[open_key] = work.project.title
    for project_key, name in reversed(own.items()):
        names = {project_key: unused_name(name, names.values())} | names

    def choose(name: str) -> None:
        if name in SAMPLES:
            intake.start(work, sample_source(name))
        elif name == _GIVEN and START.given:
            work.look_at(START.given.project.using(work.settings))
        else:
            work.reopen(name)

    binding = bound_among(work, "corpus", names, open_key, choose, names)
    controls.selectbox("Corpus", format_func=names.__getitem__, **binding)
    summary = SAMPLE_NOTE if work.source.sample else f"{corpus_size(work.corpus)}."
    literal(f"{summary} {_where_kept(work)}", quiet=True)
    if work.earlier:
        reopen = action(work, work.reopen, work.earlier.key)
        st.button("Go on with your work on it", key="go_on", icon=":material/history:", on_click=reopen)


def _where_kept(work: Workspace) -> str:
    if not isinstance(work.store, Folder) and not work.is_hosted:
        return "Nothing is written to disk, so a restart ends this visit."
    if work.file is None:
        return ""
    if not isinstance(work.store, Folder):
        return f"Held in the server's memory for this browser, up to {ABSENT_HOURS} hours after you leave."
    if work.is_hosted:
        return "Saved on the server as you work, for this browser."
    if work.file.path.parent == work.store.path:
        return "Saved as you work, in your projects folder."
    return "Saved as you work, in its own file."


def _text_options(work: Workspace) -> None:
    settings = work.settings
    words = settings.stop_words
    named = list_name(words) or ("edited" if words else None)
    lists = [*STOP_LISTS, "edited"] if named == "edited" else list(STOP_LISTS)
    tip = GLOSSARY["stop words"]
    optional_choice(work, "Stop list", "stop_list", lists, named, setter(work, "stop_words"), help=tip)
    typed = bound(work, "stop_words", " ".join(words), lambda text: work.change(stop_words=typed_words(text)))
    st.text_area("Stop words", placeholder="Words to ignore, with spaces or commas between", **typed)
    optional_choice(work, "Stemming", "stem", STEMMERS, settings.stem, setter(work, "stem"), help=GLOSSARY["stemming"])
    st.toggle("Subwords", help=GLOSSARY["subwords"], **setting(work, "subwords"))
    st.toggle("Word pairs", help="Two neighbouring words also count as one term.", **setting(work, "word_pairs"))
    st.toggle("Strip HTML", help="Removes tags such as <p>, and decodes entities.", **setting(work, "strip_html"))
    tip = "Terms in fewer training documents than this are ignored."
    st.number_input("Minimum document frequency", min_value=1, help=tip, **setting(work, "min_df"))
    label = "Only the first N terms"
    tip = "The paper's texts had under 200."
    apply = setter(work, "first_terms")
    optional_number(work, label, "first_terms", settings.first_terms, apply, placeholder="all", help=tip)


def _term_selection(work: Workspace) -> None:
    select = work.settings.select

    def choose(name: str | None) -> None:
        work.change(select=name, keep=work.settings.keep if name else None)

    optional_choice(
        work, "Selector", "select", list(SELECTORS), select, choose, none="all terms", help=GLOSSARY["term selection"]
    )
    keep = bound(work, "keep", str(work.settings.keep or ""), lambda text: work.change(keep=text.strip() or None))
    text = "A count, or a percentage." if select else "Choose a selector first."
    st.text_input("Terms to keep", placeholder=DEFAULT_KEEP, disabled=not select, help=text, **keep)
    if select == "ts":
        beta_input(work, "beta")
    if select in ("tp", "tp-per-text"):
        _select(work, "Transition point", "transition", TRANSITIONS, TRANSITIONS[work.settings.transition])


def beta_input(work: Workspace, key: str) -> None:
    optional_number(work, "β", key, work.settings.beta, setter(work, "beta"), placeholder="about ten neighbours")


def _settings_file(work: Workspace) -> None:
    save_settings(work, work.settings, "save_settings")
    uploader(work, "Load settings", "settings_upload", lambda files: load_settings(work, files[0]), type="json")


def save_settings(work: Workspace, settings: Settings, key: str) -> None:
    """The seed is always written, so that the default split comes back too."""
    split = {"seed": 0} | work.split
    download("Save settings", lambda: settings.to_json(split), "settings.json", "application/json", key=key)


def load_settings(work: Workspace, file: io.BytesIO) -> None:
    settings, split = load_settings_file(file)
    before = work.split
    takes_split = bool(split) and not work.project.documents.is_frozen

    def change(project: Project) -> Project:
        return (project.resplit(split) if takes_split else project).using(settings)

    work.apply(change)
    if not work.corpus.has_labels:
        return
    if work.split != before:
        work.say("info", f"The file's split is now in use too: {work.experiment.split_summary}.")
    elif not takes_split:
        cause = "The test documents are frozen" if split else "The file names no split"
        work.say("info", f"{cause}, so the split stays as it was: {work.experiment.split_summary}.")
