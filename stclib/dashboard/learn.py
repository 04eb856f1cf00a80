"""The Learn page: a lesson on texts that the reader edits, the evidence for it, and the whole method."""

from dataclasses import replace
from functools import partial
from typing import Literal

import streamlit as st

from stclib.dashboard import display
from stclib.dashboard.controls import action, bound, choice, choice_among, selectbox
from stclib.dashboard.navigation import link
from stclib.dashboard.scores import evaluated
from stclib.dashboard.text import literal, notice
from stclib.dashboard.waiting import may_sweep, progress
from stclib.dashboard.workspace import Workspace
from stclib.errors import StclibError
from stclib.evaluation.uncertainty import points
from stclib.explain.flips import SLIDERS
from stclib.explain.frames import STEP
from stclib.explain.lesson import EXAMPLE, FLIPPING, MOST_CHARACTERS, MOST_TEXTS, Lesson, Text
from stclib.glossary import GLOSSARY, explained
from stclib.project.project import Project
from stclib.settings import Settings
from stclib.studies import tune
from stclib.studies.tune import GRID
from stclib.views.chart import ACCENT
from stclib.views.explanation import shaded_document
from stclib.views.lesson import STEPS, average_texts, on_paper, verdict
from stclib.views.method import method_markdown
from stclib.views.sliders import crossing_line, weight_curve
from stclib.wording import capitalised, percent, quoted, span

TEXTS = "Texts"
EVIDENCE = "Does it work?"
METHOD = "The whole method"
_ORDER = [TEXTS, *STEPS, EVIDENCE, METHOD]
_STEP = "learn_step"
_SHOWN = "learn_shown"
_FOLLOWED = "learn_followed"
_FLIPPING = "An example that flips"
_OTHER_ZONES = "The abstract and the first paragraph have weights too, which this lesson leaves at 0."
_SLIDERS = {"title_weight": ("Title", f"{GLOSSARY['zone weight']} {_OTHER_ZONES}"), "a": ("Evenness, a", GLOSSARY["a"])}
_WIDTHS: dict[str, int | Literal["stretch"]] = {"label": 110, "title": 160, "body": "stretch"}
_SCHEMES = {"tfidf": "TF-IDF", "itc": "ITC", "improved-itc": "Improved ITC", "contrast-itc": "Contrast ITC"}
_FINDINGS = {
    "title_weight": "**A little Title helps some corpora a little; a lot hurts.** Its few words drown out the rest.",
    "a": "**Evenness gains almost nothing.** Most words occur once, so a only favours the middle of the text.",
}


def pick_step(work: Workspace) -> str:
    binding = choice_among(work, _STEP, _ORDER)
    place = _ORDER.index(binding["default"])

    def go(steps: int) -> None:
        work.choose(_STEP, _ORDER[place + steps])

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.title("Learn", anchor=False, width="stretch")
        st.button(
            "Load an example that flips", icon=":material/swap_vert:", on_click=action(work, _show_flipping, work)
        )
        with st.container(horizontal=True, width="content", gap="xsmall"):
            st.button("Back", disabled=place == 0, on_click=action(work, go, -1))
            st.button("Next", type="primary", disabled=place == len(_ORDER) - 1, on_click=action(work, go, 1))
    return st.pills("Step", required=True, label_visibility="collapsed", **binding)


def lesson_step(work: Workspace, step: str) -> None:
    with st.container():
        if step == TEXTS:
            st.markdown(
                "**Which class does the new text belong to?** A computer decides by giving each word a weight, "
                "and comparing those weights with the numbered texts, whose classes it knows. The next seven steps "
                "build that weight. Edit any text, now or later, and every number follows."
            )
        else:
            try:
                show_step(work, step)
            except StclibError as error:  # the editor must stay, to mend it
                notice("warning", str(error))
            st.subheader("The texts", anchor=False)
    _editor(work)


def method() -> None:
    with st.expander("The terms in plain words"):
        st.markdown(explained(*sorted(GLOSSARY, key=str.lower)), width=900)
    st.markdown(method_markdown(), width=900)


def _on_offer(work: Workspace) -> dict[str, tuple[Text, ...]]:
    own = {f"My texts {number}": texts for number, texts in enumerate(work.project.lessons, 1)}
    return {"The example": EXAMPLE, _FLIPPING: FLIPPING} | own


def _shown_name(work: Workspace) -> str:
    names = list(_on_offer(work))
    chosen = work.chosen(_SHOWN)
    return chosen if chosen in names else names[0]


def texts_of(work: Workspace) -> tuple[Text, ...]:
    return _on_offer(work)[_shown_name(work)]


def _store(work: Workspace, texts: tuple[Text, ...]) -> None:
    """An edited example becomes a new set of the reader's own, so that no earlier set is overwritten."""
    place = list(_on_offer(work)).index(_shown_name(work)) - 2

    def change(project: Project) -> Project:
        lessons = list(project.lessons)
        if place < 0:
            lessons.append(texts)
            project = project.choosing(_SHOWN, f"My texts {len(lessons)}")
        else:
            lessons[place] = texts
        return replace(project, lessons=tuple(lessons))

    work.apply(change)


def _show_flipping(work: Workspace) -> None:
    choices = {_SHOWN: _FLIPPING, _FOLLOWED: 0, _STEP: "Cosine", "learn_title_weight": 0.0, "learn_a": Lesson.a}
    for key, value in choices.items():
        work.choose(key, value)


def _editor(work: Workspace) -> None:
    texts = texts_of(work)

    def edit(number: int, field: str, typed: str) -> None:
        now = list(texts_of(work))
        if number < len(now):  # a shorter set may have been chosen meanwhile
            now[number] = now[number]._replace(**{field: typed})
            _store(work, tuple(now))

    with st.container(gap="xsmall", key="lesson_texts"):
        for number, text in enumerate(texts):
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                st.caption(str(number or "New"), width=32)
                for field, width in _WIDTHS.items():
                    name = field.replace("label", "class")
                    is_asked = number == 0 and field == "label"
                    st.text_input(
                        f"{_name(number)}: {name}",
                        max_chars=MOST_CHARACTERS,
                        placeholder="which class?" if is_asked else name,
                        disabled=is_asked,
                        label_visibility="collapsed",
                        width=width,
                        **bound(work, f"learn_{field}_{number}", getattr(text, field), partial(edit, number, field)),
                    )
    with st.container(horizontal=True, vertical_alignment="center"):
        add = action(work, lambda: _store(work, (*texts_of(work), Text("", "", ""))))
        st.button("Add a text", icon=":material/add:", disabled=len(texts) >= MOST_TEXTS, on_click=add)
        binding = choice_among(work, _SHOWN, _on_offer(work))
        selectbox("Texts to learn from", label_visibility="collapsed", width=220, **binding)
        st.caption("A class, a title and a body. A text with no class, or no words, is left out.")


def _name(number: int) -> str:
    return f"Text {number}" if number else "The new text"


def show_step(work: Workspace, name: str) -> None:
    step = STEPS[name]
    texts = texts_of(work)
    st.markdown(f"{step.sentence}  \n`{step.formula}`")
    document, controls = st.columns([2, 3], gap="large")
    with controls, st.container(horizontal=True):
        word_box = st.container(width=115)
        followed = selectbox("In", format_func=_name, width=140, **choice_among(work, _FOLLOWED, range(len(texts))))
        has_sliders = list(STEPS).index(name) >= list(STEPS).index("Position")
        lesson = Lesson(texts, followed, **{slider: _slider(work, slider) for slider in _SLIDERS if has_sliders})
    term = selectbox("Work out", place=word_box, **choice_among(work, "learn_word", lesson.words.index))
    document.html(shaded_document(lesson.marked, lesson.words[step.column].to_dict(), ACCENT, chosen=term))
    picture, numbers = st.columns([2, 3], gap="large")
    with picture:
        if name == "Cosine":
            notice("success", verdict(lesson), crossing_line(lesson.title_curves, lesson.labels))
        display.chart(step.picture(lesson))
    with numbers:
        st.html(on_paper(step.table(lesson), term, step.working(lesson, term)))
        if lesson.unknown:
            literal(f"In no labelled text, and so without a weight: {quoted(*lesson.unknown)}.", quiet=True)
    if name == "Cosine":
        _averages(work, lesson)


def _slider(work: Workspace, name: str) -> float:
    """The lesson's own, so that learning changes no setting of the user's work."""
    binding = choice(work, f"learn_{name}", getattr(Lesson, name), within=(0, GRID[-1]))
    label, explanation = _SLIDERS[name]
    return st.slider(label, 0.0, GRID[-1], step=STEP, help=explanation, width=135, **binding)


def _averages(work: Workspace, lesson: Lesson) -> None:
    if st.toggle("Show each class's average text", **choice(work, "learn_averages", False)):
        st.caption("A class's length is the square root of the sum of its means' squares.")
        display.table(average_texts(lesson), "average-texts")


def evidence(work: Workspace) -> None:
    st.markdown(
        "**On the real corpora that we measured, Improved ITC is on average no better than TF-IDF.** That is our "
        "reconstruction of E and P, not the authors' code. E never compares one class with another. The default "
        "here, **Contrast ITC**, rewards a word for belonging to one class, and does a little better on average. "
        "No scheme wins everywhere.",
        help=GLOSSARY["K"],
    )
    has_labels = work.corpus.has_labels
    if has_labels:
        _schemes(work)
    else:
        literal(f"{work.corpus.name} has no labels. Open a corpus with labels to see this measured on it.")
    for place, (slider, finding) in zip(st.columns(2, gap="large"), _FINDINGS.items(), strict=True):
        with place:
            st.markdown(finding)
            if has_labels:
                _worth(work, slider)
    if has_labels:
        st.caption(
            "The bold findings are averages over real corpora, and this corpus may disagree. Its curves are "
            "cross-validated on the training documents, so they differ from the test scores above.",
            help=GLOSSARY["cross-validation"],
        )
    link("Compare", "Compare the schemes properly")


def _schemes(work: Workspace) -> None:
    results = {scheme: evaluated(work, Settings(scheme=scheme)) for scheme in _SCHEMES}
    measure = capitalised(work.experiment.score_name)
    literal(f"{measure} on {work.corpus.name}, at the default settings: {work.experiment.split_summary}.", quiet=True)
    for place, (scheme, name) in zip(st.columns(len(_SCHEMES), border=True), _SCHEMES.items(), strict=True):
        result = results[scheme]
        place.metric(name, percent(result.score), help=GLOSSARY[result.score_name])
        if scheme == "tfidf":
            place.caption(f"95% interval {span(*result.interval)}")
        else:
            gain = result.gain_over(results["tfidf"])
            place.caption(f"{points(gain.difference)} points: {gain.verdict}")


def _worth(work: Workspace, slider: str) -> None:
    settings = Settings()
    if why := tune.idle_weights(settings, work.experiment.index(settings).zone_lengths).get(slider):
        st.caption(why)
        return
    sweep = work.computed.sweep(settings)
    stops = tune.grid_points(settings, [slider])
    if may_sweep(sweep, stops, f"Measure {SLIDERS[slider]} here"):
        with progress("Cross-validating…") as step:
            sweep.scores(stops, step)
        display.chart(weight_curve(tune.landscape(sweep, settings, [slider]), slider))
