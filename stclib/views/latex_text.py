"""Users' text as LaTeX: escaped, in a font that has its letters, and measured."""

import unicodedata
from itertools import groupby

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
    if letter in " iljtf.,:;'!|()[]-":
        return 0.36
    if letter in "mwMW%@&±+<>=#…—" or _WIDE.match(letter):
        return 1.0
    return 0.8 if letter.isupper() else 0.53 if letter.isascii() else 0.7


def longest_word(text: str) -> float:
    return max(map(width, regex.split(r" |(?<=-)", _WIDE.sub(r" \g<0> ", text))))


def escaped(text: str, line: float | None = None) -> str:
    """With `line`, a width in ems, a word that might not fit may break anywhere."""
    return " ".join(_word(word, line is not None and longest_word(word) > 0.85 * line) for word in text.split(" "))


def _word(word: str, breakable: bool) -> str:
    runs = []
    for script, letters in groupby(_letters(word), script_of):
        between = _BREAK if breakable else r"\allowbreak{}" if script == "CJK" else ""
        run = between.join("".join(_ESCAPES.get(part, part) for part in letter) for letter in letters)
        run = regex.sub(r"(?<=([-',]))(?=\1)", "{}", run)  # -- and '' are ligatures
        runs.append(rf"{{\stclib{script} {run}}}" if script else run)
    return _BREAK.join(runs)


def _letters(text: str) -> list[str]:
    return regex.findall(r"\X", text)
