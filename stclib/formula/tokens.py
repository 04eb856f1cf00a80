"""A formula as people type or paste it, cut into numbers, names and signs."""

import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

END = ""
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_INVISIBLE = "\u200b\u2060\u2061\ufeff"
_SPELLINGS = {
    **dict.fromkeys(["**"], "^"),
    **dict.fromkeys("·⋅∙•×✕∗", "*"),
    **dict.fromkeys("−–—‐", "-"),
    **dict.fromkeys("÷∕", "/"),
    **dict.fromkeys(["Σ", "Σ_c", "∑", "∑_c"], "sum_c"),
    "log": "ln",
    "log_2": "log2",
    "log_10": "log10",
}
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)|[Σ∑](?:_c)?|(?P<word>[^\W\d]\w*)|\*\*|\S"
)


class Token(NamedTuple):
    symbol: str
    kind: str  # number, word or sign
    start: int
    stop: int


def tokens(text: str) -> Iterator[Token]:
    """Ends with `END`. Anything unknown comes out as a sign, for the parser to refuse."""
    folded = [(letter, place) for place in range(len(text)) for letter in _folded(text, place)]
    for match in _TOKEN.finditer("".join(letter for letter, _ in folded)):
        symbol, kind = _SPELLINGS.get(match[0], match[0]), match.lastgroup or "sign"
        if kind == "number":
            symbol = symbol.replace("−", "-")
        yield Token(
            symbol, "word" if symbol == "sum_c" else kind, folded[match.start()][1], folded[match.end() - 1][1] + 1
        )
    yield Token(END, "sign", len(text.rstrip()), len(text.rstrip()))


def _folded(text: str, place: int) -> str:
    """Full-width, italic and subscript forms become plain ones, and a run of superscripts a power."""
    if text[place] in _INVISIBLE:
        return " "
    plain = unicodedata.normalize("NFKC", text[place])
    if text[place] not in _SUPERSCRIPTS:
        return plain
    first, last = (not 0 <= near < len(text) or text[near] not in _SUPERSCRIPTS for near in (place - 1, place + 1))
    return "^" * first + plain + " " * last
