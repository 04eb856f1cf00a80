"""Bytes to text: the encoding that the user names, or the one that chardet detects."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

import chardet

from stclib.data.formats import limits
from stclib.data.formats.files import File
from stclib.errors import StclibError

BLOCK_CHARACTERS = 2**16


@dataclass(frozen=True)
class EncodedText(File):
    """Text that stays bytes until it is read: as one Python string it could take four times the memory."""

    encoding: str
    notes: tuple[str, ...] = ()

    def open(self) -> io.TextIOWrapper:
        """A stream that starts after any BOM and gives every line end as a line feed."""
        stream = io.TextIOWrapper(io.BytesIO(self.data), self.encoding, errors="replace")
        if stream.read(1) != "\ufeff":
            stream.seek(0)
        return stream

    def start(self, characters: int) -> str:
        return self.open().read(characters)

    def blocks(self) -> Iterator[str]:
        """Each ends with a line, unless that line is too long for a row."""
        stream = self.open()
        while block := stream.read(BLOCK_CHARACTERS) + stream.readline(limits.MAX_ROW_CHARACTERS):
            yield block

    def check_rows(self, opening: str) -> None:
        """Refuses too many lines that start with this pattern, before a slow parser reads them."""
        rows = 0
        for block in self.blocks():
            rows += len(re.findall(f"\n{opening}", f"\n{block}"))
            limits.check_shape(self.name, rows, 1)

    def lines(self) -> Iterator[str]:
        """Refuses an endless line before it is in memory."""
        number = 0
        for block in self.blocks():
            lines = io.StringIO(block).readlines()
            number += len(lines)
            if len(lines[-1]) >= limits.MAX_ROW_CHARACTERS:
                raise limits.text_too_long(self.name, f"line {number}")
            yield from lines


class NotTextError(StclibError):
    """The bytes are in no text encoding at all."""


def decode(name: str, data: bytes, encoding: str | None) -> EncodedText:
    chosen = encoding or chardet.detect(data, max_bytes=max(len(data), 1))["encoding"]
    if chosen is None:
        raise NotTextError(
            f"{name} is not text, a workbook, Parquet, zip or gzip. Save it as CSV. If it is text, choose its encoding."
        )
    try:
        "a".encode(chosen)
    except LookupError:
        raise StclibError(
            f'"{chosen}" is not a known text encoding. Use a name such as utf-8, gb18030 or cp1252.'
        ) from None
    is_sure = encoding or chosen.lower().startswith(("utf-8", "utf-16", "utf-32", "ascii"))
    notes = [] if is_sure else [f"The encoding was detected as {chosen}. If the text looks wrong, choose another."]
    text = EncodedText(name, data, chosen)
    if replaced := sum(block.count("\ufffd") for block in text.blocks()):
        notes.append(f"Characters that are not valid {chosen} were replaced by \ufffd: {replaced:,}.")
    return replace(text, notes=tuple(notes))
