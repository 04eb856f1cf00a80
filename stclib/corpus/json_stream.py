"""A JSON file's values one at a time, so that a long array or JSON Lines is never all in memory."""

import json
import re
from collections.abc import Iterator
from typing import Any

from stclib.errors import StclibError
from stclib.formats import limits
from stclib.formats.decoding import EncodedText

CHUNK_CHARACTERS = 2**20
# Parsed whole, a value takes around ten times the memory of its text.
MAX_VALUE_CHARACTERS = 2**27
MAX_VALUE_ITEMS = 10_000_000
GAP = re.compile(r"(?:[\s,\ufeff]+|(?://|```)[^\n]*\n?)*")
# Numbers stay as typed; `strict=False` lets a text hold a raw tab or line end.
DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
ARRAY_PER_LINE = re.compile(r"\[[^\n]*\][ \t]*\n\s*\[")


class JsonStream:
    """Yields an array's elements with their places, or else the top-level values with their lines."""

    def __init__(self, text: EncodedText) -> None:
        self._name, self._stream = text.name, text.open()
        self._buffer, self._at, self._line = "", 0, 1
        self.is_array = self._peek() == "[" and not self._is_array_per_line()

    def _is_array_per_line(self) -> bool:
        if not (match := ARRAY_PER_LINE.match(self._buffer, self._at)):
            return False
        try:
            row = DECODER.decode(match[0][:-1])
        except json.JSONDecodeError:
            return False
        return not any(isinstance(value, dict | list) for value in row)

    def __iter__(self) -> Iterator[tuple[int, Any]]:
        if not self.is_array:
            while self._peek():
                yield self._line, self._value()
            return
        place = 0
        while self._peek() == "[":
            self._at += 1
            while self._peek() != "]":
                place += 1
                yield place, self._value()
            self._at += 1
        if self._peek():
            raise self._invalid("more follows the end of the list", self._at)

    def _advance(self, end: int) -> None:
        self._line += self._buffer.count("\n", self._at, end)
        self._at = end

    def _extend(self) -> bool:
        rest = self._buffer[self._at :]
        more = self._stream.read(max(CHUNK_CHARACTERS, min(3 * len(rest), MAX_VALUE_CHARACTERS // 2)))
        if not more:
            return False
        self._buffer, self._at = rest + more, 0
        marks = sum(map(self._buffer.count, ",[{"))
        if len(rest) > MAX_VALUE_CHARACTERS or marks > MAX_VALUE_ITEMS:
            raise StclibError(
                f"{self._name} holds a single JSON value too large to read at once, from line {self._line}. "
                "Save it as JSON Lines, a document a line, each under "
                f"{limits.MAX_TEXT_CHARACTERS:,} characters."
            )
        return True

    def _peek(self) -> str:
        """The first character of the next value, or "" at the end."""
        while True:
            gap = GAP.match(self._buffer, self._at)
            self._advance(gap.end() if gap else self._at)
            if self._at < len(self._buffer) or not self._extend():
                return self._buffer[self._at : self._at + 1]

    def _value(self) -> Any:
        while True:
            try:
                value, end = DECODER.raw_decode(self._buffer, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = error.msg.startswith("Unterminated") or error.pos > len(self._buffer) - 16
                if not (may_be_cut and self._extend()):
                    raise self._invalid(error.msg.removesuffix(" at").lower(), error.pos) from None
            else:
                if end < len(self._buffer) or not self._extend():
                    self._advance(end)
                    return value

    def _invalid(self, cause: str, position: int) -> StclibError:
        line = self._line + self._buffer.count("\n", self._at, position)
        start = f", in the value that starts on line {self._line}" if line != self._line else ""
        return StclibError(
            f"{self._name} is not valid JSON on line {line}{start} ({cause}). Correct it there, or export "
            "the file again."
        )
