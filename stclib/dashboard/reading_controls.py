"""Controls that correct the reader's guesses. They keep nothing, so Corpus and Use can share them."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from stclib.dashboard import controls
from stclib.dashboard.text import literal
from stclib.data.formats.table import FileReading, Table

_GUESS = "\uffff"  # stands for None, which a select box takes for no choice at all
_ENCODINGS = ("utf-8", "utf-16", "cp1252", "cp1250", "cp1251", "gb18030", "big5", "shift_jis", "euc-kr", "mac-roman")
_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "first space", "": "none"}
_HEADER_ROWS = {"0": "none"} | {str(row): f"row {row}" for row in range(1, 11)}
_LABELS = {"sheet": "Sheet", "header_row": "Header row", "separator": "Separator", "encoding": "Encoding"}
_MOST_FILES = 6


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


@dataclass
class _FileControls:
    names: list[str]  # of every file
    own: list[str]  # the names of those that these controls are for
    choices: Mapping[str, Any]
    change: Callable[..., object]
    key: str

    def draw(self, reading: FileReading | None) -> None:
        """A file that was refused has no reading, and any control may be what it needs."""
        used = reading or FileReading()
        places = iter(st.columns(4))
        if len(used.sheets) > 1 or self.chosen("sheet") is not None:
            self.select(next(places), "sheet", {name: name for name in used.sheets}, used.sheet)
        if not reading or used.header_row is not None:
            tip = "The row that names the columns; rows above it are skipped. Type a number for a later one."
            self.select(next(places), "header_row", _HEADER_ROWS, used.header_row, tip)
        if not reading or used.separator is not None:
            tip = "What stands between cells. Type any other, such as ::. With none, each line is one text."
            self.select(next(places), "separator", _SEPARATORS, used.separator, tip)
        if not reading or used.encoding:
            tip = "Change it if accents or other scripts look wrong. Type any other name."
            self.select(next(places), "encoding", {name: name for name in _ENCODINGS}, used.encoding, tip)

    def chosen(self, option: str, name: str | None = None) -> Any:
        choice = self.choices.get(option)
        return choice.get(name or self.own[0]) if isinstance(choice, Mapping) else choice

    def select(self, place: Any, option: str, shown: dict[str, str], used: object, tip: str | None = None) -> None:
        chosen = self.chosen(option)
        current = _GUESS if chosen is None else str(chosen)
        guess = "guessed" if used is None or chosen is not None else f"{shown.get(str(used), used)} (guessed)"
        # The entries are the texts shown, so that the browser never keeps an old wording for a value.
        values = {text: value for value, text in ({_GUESS: guess} | shown).items()}
        entry = guess if chosen is None else shown.get(current, current)

        def send(typed: str | None) -> None:
            self.send(option, values.get(typed or guess, typed or guess))

        entries = values | {entry: current}
        binding = controls.bound_among(controls.current(), f"{self.key}_{option}", entries, entry, send)
        controls.selectbox(_LABELS[option], place=place, help=tip, accept_new_options=tip is not None, **binding)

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
