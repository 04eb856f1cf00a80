"""How the files are read: their columns, their encoding, and what was refused."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from stclib.dashboard import display, intake
from stclib.dashboard.controls import action, bound, optional_choice
from stclib.dashboard.corpus.adding import added_files
from stclib.dashboard.corpus.split import SPLIT_ROLES
from stclib.dashboard.reading_controls import reading_controls
from stclib.dashboard.text import literal, notice
from stclib.dashboard.workspace import Workspace
from stclib.data.building import HTML_NOTE, TITLE_PATTERNS, is_full_of_html
from stclib.data.columns import rival_labels
from stclib.data.formats.label_lists import SEVERAL
from stclib.data.formats.table import Table
from stclib.data.labels import JOINED, SEPARATE
from stclib.errors import StclibError
from stclib.project.inputs import ADDED
from stclib.project.source import PLAIN_SPLIT, ROLES, Source
from stclib.wording import quoted

_PREVIEW_ROWS = 8
_MOST_RIVALS = 2
# The number makes it a new script, which runs, for each new refusal.
_INTO_VIEW = "<script>document.querySelector('.st-key-draft')?.scrollIntoView({block: 'nearest'}) /* %d */</script>"


def refused_files(work: Workspace) -> None:
    """Files that were refused have their own controls, apart from those of the open corpus."""
    waiting = work.draft
    if waiting is None:
        return
    with st.container(border=True, key="draft"):
        notice("warning" if waiting.is_readable else "error", waiting.problem, f"{work.corpus.name} stays open.")
        with st.container(horizontal=True):
            st.button("Dismiss", key="dismiss_draft", on_click=setattr, args=(work, "draft", None))
            if waiting.is_readable:
                opened = action(work, intake.start, work, waiting.source, without_labels=True)
                st.button("Open it without labels", on_click=opened)
        with st.expander("Read it another way", key="draft_reading", on_change="rerun") as panel:
            if panel.open:  # a file that fails is read again each time
                _columns(work, lambda: (work.draft or waiting).source, partial(intake.retry, work), "draft_")
        st.html(_INTO_VIEW % id(waiting), unsafe_allow_javascript=True)


def offer_todays_reading(work: Workspace) -> None:
    """A project from an earlier version is read as it was then, until the user takes today's way."""
    if work.computed.remember("plain split", lambda: work.project.is_flattered_by_plain_split):
        notice(
            "warning",
            "This project is scored as an earlier version did it, which ignores near copies, groups, dates and markers "
            "that give the label away. These texts have some, so the score may be too high.",
        )
        reread = action(work, intake.change_reading, work, **dict.fromkeys(PLAIN_SPLIT))
        st.button("Take them into account", on_click=reread)
    if work.computed.remember("joined labels", lambda: work.project.joins_many_labels):
        notice("warning", "Many texts have several labels, and this project makes each combination a class of its own.")
        reread = action(work, intake.change_reading, work, several_labels=None)
        st.button("Make each label a yes-or-no question", on_click=reread)


def columns_tab(work: Workspace) -> None:
    corpus = work.corpus
    _columns(work, lambda: work.source, partial(intake.reread, work))
    if not work.settings.strip_html and is_full_of_html(corpus.texts):
        with st.container(horizontal=True, vertical_alignment="center"):
            notice("warning", "Many texts hold HTML, so tags and entities such as div and nbsp count as words.")
            st.button("Remove the HTML", key="remove_html", on_click=action(work, work.change, strip_html=True))
    _switches(work)
    added_files(work)
    notice("info", *(note for note in corpus.notes if note != HTML_NOTE))  # that one has its own button
    if len(corpus.set_aside):
        st.subheader(f"Rows set aside: {len(corpus.set_aside):,}", anchor=False)
        display.table(corpus.set_aside, "rows-set-aside", rows=5)


def _switches(work: Workspace) -> None:
    """Each is shown only where it matters."""
    corpus, options = work.corpus, work.source.options
    reread = partial(intake.change_reading, work)

    def keeping(option: str, label: str, tip: str) -> None:
        binding = bound(work, option, bool(options.get(option)), lambda value: reread(**{option: value or None}))
        st.toggle(label, help=tip, **binding)

    if options.get("keep_markers") or corpus.cuts:
        tip = "A marker is a tag or a header line that gives the label away. A banner opens most texts."
        keeping("keep_markers", "Keep markers and banners in the texts", tip)
    if options.get("keep_placeholders") or corpus.placeholder_columns:
        tip = "Cells such as “Uncategorized” or “No abstract available” are otherwise read as empty."
        keeping("keep_placeholders", "Keep placeholders", tip)
    has_combinations = any(SEVERAL in label for label in corpus.labels)
    if corpus.has_separate_labels or has_combinations or not corpus.has_labels or "several_labels" in options:
        tip = "On, each label is a yes-or-no question. Off, each combination of labels is a class of its own."
        is_on = corpus.has_separate_labels
        binding = bound(work, "several_labels", is_on, lambda on: reread(several_labels=SEPARATE if on else JOINED))
        st.toggle("A text can have several labels", help=tip, **binding)


def _columns(work: Workspace, latest: Callable[[], Source], read: Callable[[Source], None], key: str = "") -> None:
    """Callbacks start from the `latest` source, since two of them can arrive in one run."""
    source = latest()
    table = _table(source)
    taken = intake.roles_of(source)

    def assign(role: str, name: str | None) -> None:
        read(intake.with_role(latest(), role, name))

    def change(**changes: Any) -> None:
        read(latest().changed(**changes))

    if table is not None:
        if not key and "label_column" not in source.options and not work.project.history:
            _label_question(work, table, source, partial(assign, "label"))
        names = list(table.frame)
        roles = [role for role in ROLES if role not in SPLIT_ROLES]  # those are on the Split tab
        *places, last = st.columns(len(roles) + 1)
        for role, place in zip(roles, places, strict=True):
            apply = partial(assign, role)
            optional_choice(work, role.capitalize(), f"{key}{role}_column", names, taken.get(role), apply, place=place)
        optional_choice(
            work,
            "Title from the text",
            f"{key}title_from",
            list(TITLE_PATTERNS),
            source.options.get("title_from"),
            lambda pattern: change(title_from=pattern),
            none="no",
            help="For a file with one text column.",
            place=last,
        )
    if not source.sample:
        _file_controls(source, table, change, key)
    if table is not None:
        literal(f"The first rows of {table.name}, as read", quiet=True)
        display.preview(table.frame.head(_PREVIEW_ROWS))


def _label_question(work: Workspace, table: Table, source: Source, choose: Callable[[str], None]) -> None:
    """Where the guess at the label has rivals, show the commonest values of each, and ask."""
    rivals = rival_labels(table, source.columns)
    if not rivals:
        return
    with st.container(border=True):
        st.markdown("**Which column is the label?** More than one could be. The first is used until you choose.")
        names = [str(source.columns.label), *rivals[:_MOST_RIVALS]]
        for number, (name, place) in enumerate(zip(names, st.columns(len(names)), strict=True)):
            values = table.frame[name].value_counts().drop("", errors="ignore")
            with place:
                literal(name)
                literal(f"{len(values):,} values, such as {quoted(*values.index[:3])}", quiet=True)
                label = "Use this one" if number else "Keep this one"
                st.button(label, key=f"label_is_{number}", on_click=action(work, choose, name))


def _file_controls(source: Source, table: Table | None, change: Callable[..., object], key: str) -> None:
    """An added file always has controls of its own, so that a choice for it leaves the other files alone."""
    names = [file.name for file in source.files]
    given = [file.name for file in source.files if file.part != ADDED]
    reading_controls(names, table, source.options, change, f"{key}reading", shown=given)
    for file in source.files:
        if file.part == ADDED:
            reading_controls(names, table, source.options, change, f"{key}reading_of_{file.number}", shown=[file.name])


def _table(source: Source) -> Table | None:
    try:
        return source.as_read
    except StclibError:
        return None
