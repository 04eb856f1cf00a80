"""Bytes to text: the encoding that the user names, or the one that chardet detects."""

import io
from collections.abc import Iterator
from dataclasses import dataclass

import chardet

from stclib.errors import StclibError

ENCODING_FIX = "Choose the encoding on the Corpus page or with --encoding, or save the file as UTF-8."
CHUNK_CHARACTERS = 2**20


@dataclass(frozen=True)
class EncodedText:
    """Text that stays bytes until it is read: as one Python string it could take four times the memory."""

    name: str
    data: bytes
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


class NotTextError(StclibError):
    """The bytes are in no text encoding at all."""


def decode(name: str, data: bytes, encoding: str | None) -> EncodedText:
    if not data:
        return EncodedText(name, data, "utf-8")
    chosen = encoding or chardet.detect(data, max_bytes=len(data))["encoding"]
    if chosen is None:
        raise NotTextError(
            f"{name} is not text, a workbook, Parquet, zip or gzip. Save it as CSV. If it is text, "
            "choose its encoding on the Corpus page or with --encoding."
        )
    text = EncodedText(name, data, chosen)
    try:
        unreadable = _unreadable_characters(text)
    except LookupError:
        raise StclibError(
            f'"{chosen}" is not a known text encoding. Use a name such as utf-8, gb18030 or cp1252.'
        ) from None
    except UnicodeError:
        raise StclibError(f"{name} is not {chosen} text. {ENCODING_FIX}") from None
    # A few broken characters are damage to the file; more mean that the encoding is wrong.
    if unreadable and unreadable * 10 > sum(len(c) - len(c.encode("ascii", "ignore")) for c in _chunks(text)):
        raise StclibError(f"{name} is not {chosen} text. {ENCODING_FIX}")
    notes = []
    if not encoding and not chosen.lower().startswith(("utf-8", "utf-16", "utf-32", "ascii")):
        notes.append(f"The encoding was detected as {chosen}. If the text looks wrong, choose another.")
    if unreadable:
        notes.append(f"Characters that are not valid {chosen} were replaced by \ufffd: {unreadable:,}.")
    return EncodedText(name, data, chosen, tuple(notes))


def _chunks(text: EncodedText, errors: str = "replace") -> Iterator[str]:
    stream = io.TextIOWrapper(io.BytesIO(text.data), text.encoding, errors, newline="")
    while chunk := stream.read(CHUNK_CHARACTERS):
        yield chunk


def _unreadable_characters(text: EncodedText) -> int:
    replaced = sum(chunk.count("\ufffd") for chunk in _chunks(text))
    # The file may hold replacement characters of its own.
    return replaced and replaced - sum(chunk.count("\ufffd") for chunk in _chunks(text, "ignore"))
