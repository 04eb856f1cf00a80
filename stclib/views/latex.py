"""LaTeX tables that stay on the page: long text wraps, and a table too wide or too long goes on in another block."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter

import pandas as pd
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

# In ems of \footnotesize, on the narrow page of LaTeX's article class. A narrower one scales the block down.
_LINE = 41.3
_GAP = 1.0  # between columns
_NAMES = 9.0  # kept for the first column
_LONGEST_WORD = 7.5  # a longer one may be broken
_LINES_ON_A_PAGE = 44
_FIGURES = re.compile(r"(?:[^A-Za-z\u0100-\U0010ffff]|–| to ){0,24}")

_OPENING = r"""\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\stclibStart{}\def\stclibEnd{}%%
\else
  \def\stclibStart{\documentclass{article}\usepackage{%s}\begin{document}}\def\stclibEnd{\end{document}}%%
\fi
\stclibStart
\begingroup
\providecommand{\toprule}{\hline}\providecommand{\midrule}{\hline}\providecommand{\bottomrule}{\hline}
\long\def\stclibFit#1{\sbox0{\footnotesize\setlength{\tabcolsep}{4pt}#1}%%
  \ifdefined\resizebox
    \ifdim\wd0>\linewidth \sbox0{\resizebox{\linewidth}{!}{\usebox0}}\fi
    \ifdim\dimexpr\ht0+\dp0>.85\textheight \sbox0{\resizebox*{!}{.85\textheight}{\usebox0}}\fi
  \fi\usebox0}"""
# The empty rule lets a page end before a block that does not fit under a float.
_IN_PLACE = r"""
\par\medskip\setbox2\hbox{\begin{minipage}[b]{\linewidth}\centering
%s
\end{minipage}}%%
\ifdim\dimexpr\pagetotal+\ht2+\dp2\relax>\pagegoal \newpage\fi \hrule height 0pt\penalty0 \box2 \bigskip"""
_XELATEX = r"""\ifdefined\setfontfamily\else\errmessage{This table needs XeLaTeX and the package fontspec}\fi
\XeTeXlinebreaklocale "zh" \XeTeXlinebreakskip=0pt plus 1pt"""


def tidy(value: object) -> str:
    """On one line, with nothing that has no glyph. No engine sets colour emoji, so each becomes its name."""
    text = regex.sub(r"[\s\p{Cc}]+", " ", unicodedata.normalize("NFC", str(value)))
    text = regex.sub(r"[\p{Cf}\p{Cs}\p{Co}\p{Cn}\p{Variation_Selector}]", "", text)
    return _EMOJI.sub(lambda match: f"[{unicodedata.name(match.group(), 'emoji').lower()}]", text).strip()


def script_of(letter: str) -> str:
    """The name of the font command for a letter, or "" for the document's own font."""
    if _MAIN_FONT.match(letter):
        return ""
    if _WIDE.match(letter):
        return "CJK"
    if regex.match(r"[\p{Greek}\p{Cyrillic}\p{Latin}]", letter):
        return "Greek"
    script = unicodedata.name(letter[0], "").partition(" ")[0]
    if letter[0].isalpha() and script.isalpha() and not regex.match(r"\p{Common}", letter):
        return script.title()
    return "Symbols"


def fonts_for(text: str) -> dict[str, tuple[str, ...]]:
    scripts = sorted(set(map(script_of, _letters(text))) - {""})
    return {name: FONTS.get(name) or (f"Noto Serif {name}", f"Noto Sans {name}", *FONTS["Symbols"]) for name in scripts}


def width(text: str) -> float:
    """In ems, erring on the wide side."""
    return sum(map(_letter_width, text))


def _letter_width(letter: str) -> float:
    if letter.isascii():
        return _WIDTHS.get(letter, 0.84)
    if letter in "±×−":
        return 0.84
    if not letter.islower():
        return 1.0
    return 0.75 if script_of(letter) else 0.6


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
            code = "".join(_ESCAPES.get(part, part) for part in letter)
            if is_long and place % 3 == 0:
                code += _BREAK
            pieces.append((script, code))
    runs = ((script, "".join(letter for _, letter in run)) for script, run in groupby(pieces, itemgetter(0)))
    joined = "".join(rf"{{\stclib{script} {run}}}" if script else run for script, run in runs)
    return regex.sub(r"(?<=([-',]))(?=\1)", "{}", joined)  # -- and '' are ligatures


def _letters(text: str) -> list[str]:
    return regex.findall(r"\X", text)


@dataclass(frozen=True, eq=False)
class Table:
    shown: pd.DataFrame
    caption: str = ""
    name: str = "Table"  # of its sheet in a workbook
    numbers: pd.DataFrame | None = None  # unrounded, for a spreadsheet
    bold: Collection[tuple[int, int]] = ()  # rows and columns
    summaries: int = 0  # how many of the last rows stand under a rule


def latex(tables: pd.DataFrame | Sequence[Table], paragraphs: Sequence[str] = ()) -> str:
    """A file that compiles as it is, and that a paper can also `\\input`. Its first line names the engine."""
    tables = [Table(tables)] if isinstance(tables, pd.DataFrame) else tables
    grids = [[list(map(tidy, row)) for row in [each.shown.columns, *each.shown.to_numpy(object)]] for each in tables]
    paragraphs = list(map(tidy, paragraphs))
    cells = {cell for grid in grids for row in grid for cell in row}
    text = " ".join([*cells, *(tidy(table.caption) for table in tables), *paragraphs])
    is_unicode = not _ANY_ENGINE.fullmatch(text)
    fonts = fonts_for(text)
    packages = "booktabs,graphicx,fontspec" if is_unicode else "booktabs,graphicx"
    blocks = [list(_blocks(grid, table)) for table, grid in zip(tables, grids, strict=True)]
    floats = all(len(each) == 1 for each in blocks)  # LaTeX holds only so many floats, and they would get out of order
    lines = [
        f"% !TEX program = {'xelatex' if is_unicode else 'pdflatex'}",
        "% Needs XeLaTeX: pdfLaTeX lacks some of its letters." if is_unicode else "% pdfLaTeX is enough.",
        *(f"% Needs one of these fonts: {', '.join(names)}." for names in fonts.values()),
        f"% Compile it as it is, or \\input it in a paper that has \\usepackage{{{packages}}}.",
        _OPENING % packages,
        *([_XELATEX] if is_unicode else []),
        *(_font_command(script, names) for script, names in fonts.items()),
        *(_table(table, its_blocks, floats) for table, its_blocks in zip(tables, blocks, strict=True)),
        *(f"\n{{\\small\\raggedright {escaped(paragraph, _LINE / 3)}\\par\\smallskip}}" for paragraph in paragraphs),
    ]
    return "\n".join([*lines, r"\endgroup", r"\stclibEnd", ""])


def _font_command(script: str, names: Sequence[str]) -> str:
    choice = rf"\setfontfamily\stclib{script}{{{names[0]}}}"  # with none installed, the error names this one
    for name in reversed(names):
        choice = rf"\IfFontExistsTF{{{name}}}{{\setfontfamily\stclib{script}{{{name}}}}}{{%" + f"\n  {choice}}}"
    return choice


def _table(table: Table, blocks: list[str], floats: bool) -> str:
    first, *rest = (f"\\stclibFit{{{block}}}" for block in blocks)
    caption = f"\\caption{{{escaped(tidy(table.caption), _LINE / 3)}}}\\smallskip\n" if table.caption else ""
    if floats:
        return f"\n\\begin{{table}}[htbp]\\centering\n{caption}{first}\n\\end{{table}}"
    parts = [rf"\expandafter\def\csname @captype\endcsname{{table}}{caption}{first}", *rest]
    return "".join(_IN_PLACE % part for part in parts)


def _blocks(grid: list[list[str]], table: Table) -> Iterator[str]:
    """Each block repeats the header and the first column."""
    columns = list(zip(*grid, strict=True))
    is_text = [not all(map(_FIGURES.fullmatch, cells[1:])) for cells in columns]
    unwrapped = [max(map(width, cells)) for cells in columns]
    unwrapped_bodies = [max(map(width, cells[1:]), default=0) for cells in columns]
    least = list(map(_least_width, columns, is_text))
    least[0] = max(least[0], min(unwrapped[0], _NAMES))
    for group in _column_groups(least):
        widths = _widened({column: least[column] for column in group}, unwrapped_bodies, unwrapped)
        lines = []
        for row, cells in enumerate(grid, -1):  # the header is row -1
            shown = [_cell(cells[c], widths[c], is_text[c], row < 0, (row, c) in table.bold) for c in group]
            lines.append(" & ".join(shown) + r" \\")
        header, *rows = lines
        if table.summaries:
            rows[-table.summaries] = f"\\midrule {rows[-table.summaries]}"
        heights = [max(_lines(cells[column], widths[column]) for column in group) for cells in grid]
        layout = "".join("l" if is_text[column] or not column else "r" for column in group)
        for page in _runs(heights[1:], _LINES_ON_A_PAGE - heights[0]):
            body = [r"\toprule", header, r"\midrule", *(rows[row] for row in page), r"\bottomrule"]
            yield "\n".join([rf"\begin{{tabular}}{{@{{}}{layout}@{{}}}}", *body, r"\end{tabular}"])


def _least_width(cells: Sequence[str], is_text: bool) -> float:
    """A heading and text may wrap, and a figure may not."""
    wrapping = cells if is_text else cells[:1]
    figures = cells[len(wrapping) :]
    return max([min(max(map(longest_word, wrapping)), _LONGEST_WORD), *map(width, figures)])


def _widened(widths: dict[int, float], *goals: list[float]) -> dict[int, float]:
    """Spare room goes to each goal in turn, to the columns that can reach it, and the rest to the neediest."""
    spare = max(0, _LINE - sum(widths.values()) - _GAP * len(widths))
    for goal in goals:
        needs = sorted((max(0, goal[column] - now), column) for column, now in widths.items())
        for need, column in needs:
            if need <= spare or column == needs[-1][1]:
                widths[column] += min(need, spare)
                spare -= min(need, spare)
    return {column: each + 0.01 for column, each in widths.items()}


def _column_groups(widths: list[float]) -> list[list[int]]:
    """As few as fit, and of about equal width."""
    sizes = [each + _GAP for each in widths[1:]]
    room = _LINE - widths[0] - _GAP
    while len(_runs(sizes, room - 1)) == len(_runs(sizes, room)) > 1 and room > max(sizes):
        room -= 1
    return [[0, *(column + 1 for column in run)] for run in _runs(sizes, room)]


def _runs(sizes: Sequence[float], room: float) -> list[list[int]]:
    """The places of the sizes, in order, cut into runs that each fit the room."""
    runs: list[list[int]] = [[]]
    used = 0.0
    for place, size in enumerate(sizes):
        if runs[-1] and used + size > room:
            runs.append([])
            used = 0
        runs[-1].append(place)
        used += size
    return runs


def _lines(text: str, line: float) -> int:
    return 1 if width(text) <= line else math.ceil(1.25 * width(text) / line)


def _cell(text: str, line: float, is_text: bool, is_header: bool, is_bold: bool) -> str:
    if width(text) > line:
        place = "b" if is_header else "t"
        side = "right" if is_text else "left"
        return rf"\parbox[{place}]{{{line:.1f}em}}{{\ragged{side}\strut{{}}{escaped(text, line)}\strut}}"
    content = escaped(text if is_text else re.sub(r"(?<!\S)-(?=\d)", "−", text))
    return rf"\textbf{{{content}}}" if is_bold else content
