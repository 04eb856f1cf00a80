"""The one sidebar: the corpus, the scheme, the sliders and the rarer settings."""

import streamlit as st

from stclib.catalogue import CLASSIFIERS, ENTROPIES, PRESETS, SCHEMES, SELECTORS, TRANSITIONS, WEIGHTS
from stclib.experiment.landscape import GRID, idle_weights
from stclib.settings import DEFAULT_KEEP, STEMMERS, Settings, scheme_of
from stclib.stop_lists import STOP_LISTS, list_name, typed_words
from stclib.ui.controls import bound, optional_choice, setting
from stclib.ui.corpus_picker import corpus_picker
from stclib.ui.settings_file import settings_file_panel
from stclib.ui.workspace import Workspace

_WEIGHT_HELP = "Added to the position factor of a term that appears there."
_A_HELP = "How much a term gains by being spread evenly through the text."
_PRESET_HELP = "paper: Improved ITC. fast: the defaults. accurate: subwords, and the centroid blended with an SVM."


def sidebar(work: Workspace) -> None:
    corpus_picker(work, "corpus")
    preset = bound(work, "preset", work.preset, lambda name: work.use(Settings.preset(name) if name else work.settings))
    st.segmented_control("Preset", list(PRESETS), width="stretch", help=_PRESET_HELP, **preset)
    scheme = scheme_of(work.settings)
    st.selectbox("Scheme", list(SCHEMES), help=scheme.summary, **setting(work, "scheme"))
    with st.container():
        if "E" in scheme.factors:
            meaning = ENTROPIES[work.settings.entropy].meaning
            st.selectbox("Entropy reading", list(ENTROPIES), help=f"Here: {meaning}.", **setting(work, "entropy"))
    _sliders(work)
    summary = CLASSIFIERS[work.settings.classifier].summary
    st.selectbox("Classifier", list(CLASSIFIERS), help=summary, **setting(work, "classifier"))
    if work.settings.min_confidence:
        st.caption(f"Confidence threshold {work.settings.min_confidence:g}, set on Classify.")
    st.button(
        "Reset settings",
        key="reset",
        icon=":material/restart_alt:",
        width="stretch",
        on_click=work.use,
        args=(Settings(),),
    )
    for title, fill in {
        "Text options": _text_options,
        "Term selection": _selection,
        "Settings file": settings_file_panel,
    }.items():
        # Closed panels are not built, which keeps a slider move quick.
        with st.expander(title, key=title.lower().replace(" ", "_"), on_change="rerun") as panel:
            if panel.open:
                fill(work)


def _sliders(work: Workspace) -> None:
    with st.container():
        with st.spinner("Indexing…"):
            idle = idle_weights(work.settings, work.experiment.index(work.settings).zone_lengths)
        for name, label in WEIGHTS.items():
            highest = max(GRID[-1], getattr(work.settings, name))
            text = idle.get(name) or (_A_HELP if name == "a" else _WEIGHT_HELP)
            st.slider(label, 0.0, highest, step=0.25, disabled=name in idle, help=text, **setting(work, name, highest))
        if idle:
            st.caption(" ".join(dict.fromkeys(idle.values())))


def _text_options(work: Workspace) -> None:
    words = work.settings.stop_words
    named = list_name(words) or ("edited" if words else None)
    lists = [*STOP_LISTS, "edited"] if named == "edited" else list(STOP_LISTS)
    optional_choice(work, "Stop list", "stop_list", lists, named, lambda name: work.change(stop_words=name))
    typed = bound(work, "stop_words", " ".join(words), lambda text: work.change(stop_words=typed_words(text)))
    st.text_area("Stop words", placeholder="Words to ignore, with spaces or commas between", **typed)
    optional_choice(work, "Stemming", "stem", STEMMERS, work.settings.stem, lambda name: work.change(stem=name))
    st.toggle(
        "Subwords", help="Pieces of words count too. Slower, and often more accurate.", **setting(work, "subwords")
    )
    st.toggle("Word pairs", **setting(work, "word_pairs"))
    st.toggle("Strip HTML", **setting(work, "strip_html"))
    st.number_input("Minimum document frequency", min_value=1, **setting(work, "min_df"))
    st.number_input(
        "Only the first N terms",
        min_value=1,
        value=None,
        step=50,
        placeholder="all",
        help="The paper's texts had under 200.",
        **setting(work, "first_terms"),
    )


def _selection(work: Workspace) -> None:
    select = work.settings.select

    def choose(name: str | None) -> None:
        work.change(select=name, keep=work.settings.keep if name else None)

    optional_choice(work, "Selector", "select", list(SELECTORS), select, choose, none="all terms")
    keep = bound(work, "keep", str(work.settings.keep or ""), lambda text: work.change(keep=text.strip() or None))
    text = "A count, or a percentage." if select else "Choose a selector first."
    st.text_input("Terms to keep", placeholder=DEFAULT_KEEP, disabled=not select, help=text, **keep)
    if select == "ts":
        beta_input(work, "beta")
    if select in ("tp", "tp-per-text"):
        st.selectbox(
            "Transition point",
            list(TRANSITIONS),
            help=TRANSITIONS[work.settings.transition],
            **setting(work, "transition"),
        )


def beta_input(work: Workspace, key: str) -> None:
    binding = bound(work, key, work.settings.beta, lambda beta: work.change(beta=beta))
    st.number_input("β", 0.0, 1.0, value=None, step=0.01, format="%.3f", placeholder="about ten neighbours", **binding)
