"""Users' text as LaTeX: escaped, in a font that has its letters, and measured."""

import math
import unicodedata
from itertools import groupby
from operator import itemgetter

import regex

_ESCAPES = (
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "`": r"\`{}"}
    | {"±": r"$\pm$", "×": r"$\times$", "·": r"$\cdot$", "−": "$-$", "…": r"\ldots{}"}
)
_ANY_ENGINE = regex.compile(r"[ -~±×·−…–—‘’“”À-ÏÑ-ÖØ-Ýß-ïñ-öø-ýÿŒœŠšŽžČč]*")
_MAIN_FONT = regex.compile(r"[ -~±×·−…–—‘’“”¡-¬®-ĥĨ-ķĹ-ňŊ-ťŨ-žƠơƯưȘ-țẠ-ỹ€„]")
_WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Bopomofo}\u3000-\u33ff\uff00-\uffef]")
_EMOJI = regex.compile(r"[\U0001f000-\U0001faff]|\p{Emoji_Presentation}")
_BREAK = r"\penalty500{}"  # allowed, but only if nothing else will do
_WIDTHS = {
    letter: ems
    for ems, letters in {
        0.36: " ijlf.,:;'!|[]-",
        0.43: "rst()I",
        0.54: "acegoz0123456789/*$?",
        0.6: "bdhknpquvxy",
        0.9: "m%#",
        1.1: "MW",
    }.items()
    for letter in letters
}

# The first that is installed is used.
FONTS = {
    "CJK": ("Noto Serif CJK SC", "Noto Sans CJK SC", "Songti SC", "SimSun", "FandolSong-Regular.otf"),
    "Greek": ("Noto Serif", "Liberation Serif", "Times New Roman", "DejaVu Serif"),  # and Cyrillic
    "Symbols": ("DejaVu Sans", "Arial Unicode MS", "Segoe UI Symbol"),
}


def tidy(value: object) -> str:
    """On one line, with nothing that has no glyph. No engine sets colour emoji, so each becomes its name."""
    text = regex.sub(r"[\s\p{Cc}]+", " ", unicodedata.normalize("NFC", str(value)))
    text = regex.sub(r"[\p{Cf}\p{Cs}\p{Co}\p{Cn}\p{Variation_Selector}]", "", text)
    return _EMOJI.sub(lambda match: f"[{unicodedata.name(match.group(), 'emoji').lower()}]", text).strip()


def needs_unicode_engine(text: str) -> bool:
    return not _ANY_ENGINE.fullmatch(text)


def script_of(letter: str) -> str:
    """The name of the font command for a letter, or "" for the document's own font."""
    if _MAIN_FONT.match(letter):
        return ""
    if _WIDE.match(letter):
        return "CJK"
    if regex.match(r"[\p{Greek}\p{Cyrillic}\p{Latin}]", letter):
        return "Greek"
    script = unicodedata.name(letter[0], "").partition(" ")[0]
    return (
        script.title()
        if letter[0].isalpha() and script.isalpha() and not regex.match(r"\p{Common}", letter)
        else "Symbols"
    )


def fonts_for(text: str) -> dict[str, tuple[str, ...]]:
    scripts = sorted(set(map(script_of, _letters(text))) - {""})
    return {name: FONTS.get(name) or (f"Noto Serif {name}", f"Noto Sans {name}", *FONTS["Symbols"]) for name in scripts}


def width(text: str) -> float:
    """In ems, erring on the wide side."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter.isascii():
        return _WIDTHS.get(letter, 0.84)
    return 0.84 if letter in "±×−" else 1.0 if not letter.islower() else 0.75 if script_of(letter) else 0.6


def longest_word(text: str) -> float:
    """XeLaTeX breaks a line between any two Han characters."""
    return max(map(width, regex.split(r" |(?<=[a-z]-)(?=[A-Za-z])|(?<=\p{Han})(?=\p{Han})", text)))


def escaped(text: str, line: float = math.inf) -> str:
    """A word that is wider than `line`, in ems, may break after every few letters."""
    pieces: list[tuple[str, str]] = []  # a script and a letter
    for word in regex.findall(r"\S+ ?| ", text):
        is_long = line < math.inf and longest_word(word) > line
        for place, letter in enumerate(_letters(word), 1):
            script = pieces[-1][0] if letter == " " and pieces else script_of(letter)
            pieces.append(
                (script, "".join(_ESCAPES.get(part, part) for part in letter) + _BREAK * (is_long and place % 3 == 0))
            )
    runs = ((script, "".join(letter for _, letter in run)) for script, run in groupby(pieces, itemgetter(0)))
    joined = "".join(rf"{{\stclib{script} {run}}}" if script else run for script, run in runs)
    return regex.sub(r"(?<=([-',]))(?=\1)", "{}", joined)  # -- and '' are ligatures


def _letters(text: str) -> list[str]:
    return regex.findall(r"\X", text)
