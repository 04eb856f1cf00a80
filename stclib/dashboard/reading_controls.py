"""Controls that correct the reader's guesses. They keep nothing, so Corpus and Use can share them."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import pandas as pd
import streamlit as st

from stclib.dashboard import controls
from stclib.dashboard.text import literal, notice
from stclib.data.building import is_full_of_html
from stclib.data.columns import rival_labels
from stclib.data.corpus import Columns
from stclib.data.formats.table import FileReading, Table
from stclib.wording import quoted

_GUESS = "\uffff"  # stands for None, which a select box takes for no choice at all
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "shift_jis", "euc-kr", "mac-roman")
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "first space", "": "none"}
_HEADER_ROWS = {"0": "none"} | {str(row): f"row {row}" for row in range(1, 11)}
_MOST_FILES, _MOST_RIVALS = 6, 2


def reading_controls(
    names: Sequence[str],
    table: Table | None,
    choices: Mapping[str, Any],
    change: Callable[..., object],
    key: str,
    *,
    shown: Sequence[str] | None = None,
) -> None:
    """A row of controls for each file, or for each that is `shown`.

    `change` takes arguments of `read_table`, with None to guess again.
    """
    names = list(dict.fromkeys(names))
    shown = names if shown is None else shown
    readings = {reading.name: reading for reading in reversed(table.readings if table else ())}
    groups = [[name] for name in shown] if len(shown) <= _MOST_FILES else [list(shown)]
    for number, group in enumerate(groups):
        if len(names) > 1:
            literal(group[0] if len(group) == 1 else f"All {len(group)} files", quiet=True)
        reading = readings.get(group[0]) or (table.readings[0] if table and len(names) == 1 else None)
        _FileControls(names, group, choices, change, f"{key}_{number}").draw(reading)


class _FileControls:
    def __init__(
        self, names: list[str], own: list[str], choices: Mapping[str, Any], change: Callable[..., object], key: str
    ) -> None:
        self.names = names
        self.own = own
        self.choices = choices
        self.change = change
        self.key = key

    def draw(self, reading: FileReading | None) -> None:
        """A file that was refused has no reading, and any control may be what it needs."""
        used = reading or FileReading()
        places = iter(st.columns(4))
        if len(used.sheets) > 1 or self.chosen("sheet") is not None:
            with next(places):
                self.select("Sheet", "sheet", {name: name for name in used.sheets}, used.sheet)
        if not reading or used.header_row is not None:
            with next(places):
                tip = "The row that names the columns; rows above it are skipped. Type a number for a later one."
                self.select("Header row", "header_row", _HEADER_ROWS, used.header_row, tip)
        if not reading or used.separator is not None:
            with next(places):
                tip = "What stands between cells. Type any other, such as ::. With none, each line is one text."
                self.select("Separator", "separator", _SEPARATORS, used.separator, tip)
        if not reading or used.encoding:
            with next(places):
                tip = "Change it if accents or other scripts look wrong. Type any other name."
                self.select("Encoding", "encoding", {name: name for name in _ENCODINGS}, used.encoding, tip)

    def chosen(self, option: str, name: str | None = None) -> Any:
        choice = self.choices.get(option)
        return choice.get(name or self.own[0]) if isinstance(choice, Mapping) else choice

    def select(self, label: str, option: str, shown: dict[str, str], used: object, tip: str | None = None) -> None:
        chosen = self.chosen(option)
        key = f"{self.key}_{option}"
        current = _GUESS if chosen is None else str(chosen)
        guess = "guessed" if used is None or chosen is not None else f"{shown.get(str(used), used)} (guessed)"
        # The entries are the texts shown, so that the browser never keeps an old wording for a value.
        values = {text: value for value, text in ({_GUESS: guess} | shown).items()}
        entry = guess if chosen is None else shown.get(current, current)
        entries = list(values | {entry: current})

        def send(typed: str | None) -> None:
            self.send(option, values.get(typed or guess, typed or guess))

        binding = controls.bound_among(controls.current(), key, entries, entry, send)
        controls.selectbox(label, help=tip, accept_new_options=tip is not None, **binding)

    def send(self, option: str, text: str) -> None:
        value: Any = None if text == _GUESS else text
        if option == "header_row" and value and (digits := text.removeprefix("row ").strip()).isdecimal():
            value = int(digits[:10])
        self.change(**{option: self.with_choice(option, value)})

    def with_choice(self, option: str, value: Any) -> Any:
        if self.own == self.names:
            return value
        each = {name: value if name in self.own else self.chosen(option, name) for name in self.names}
        return {name: choice for name, choice in each.items() if choice is not None} or None


def label_question(table: Table, columns: Columns, choose: Callable[[str], None]) -> None:
    """Where the guess at the label has rivals, show the commonest values of each, and ask."""
    if not (rivals := rival_labels(table, columns)):
        return
    with st.container(border=True):
        st.markdown("**Which column is the label?** More than one could be. The first is used until you choose.")
        names = [str(columns.label), *rivals[:_MOST_RIVALS]]
        for number, (name, place) in enumerate(zip(names, st.columns(len(names)), strict=True)):
            values = table.frame[name].value_counts().drop("", errors="ignore")
            with place:
                literal(name)
                literal(f"{len(values):,} values, such as {quoted(*values.index[:3])}", quiet=True)
                action = "Use this one" if number else "Keep this one"
                st.button(action, key=f"label_is_{number}", on_click=choose, args=(name,))


def html_note(texts: pd.DataFrame, is_stripped: bool, strip: Callable[[], None]) -> None:
    if not is_stripped and is_full_of_html(texts):
        with st.container(horizontal=True, vertical_alignment="center"):
            notice("warning", "Many texts hold HTML, so tags and entities such as div and nbsp count as words.")
            st.button("Remove the HTML", key="remove_html", on_click=strip)
