"""BibTeX, parsed by bibtexparser, with its LaTeX turned into text by pylatexenc."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from stclib.data.formats import limits
from stclib.data.formats.decoding import EncodedText
from stclib.data.formats.files import ReadOptions
from stclib.data.formats.references import reference_table
from stclib.data.formats.table import Table
from stclib.wording import counted, listed

ENTRY = r"@[A-Za-z]+\s*[{(](?:[^\n,{}=]*,|\s*[^\s,{}=]*\s*,)?\s*[\w-]+\s*="
NO_KEY = re.compile(r"(?im)^([ \t]*+@(?!string)[a-z]+\s*\{)(?=\s*[\w-]+\s*=)")  # as EndNote writes
OPENING = re.compile(rf"(?:\s*+(?:%|@(?i:string|comment|preamble)).*\n)*+(?:\s*+.*\n){{0,8}}?\s*{ENTRY}")
# pylatexenc drops the words within some of these, and fails on a link.
STYLE = re.compile(r"\\(?:text(?:tt|sf|up|md|normal|superscript|subscript)|mbox|href\{[^{}]*\})(?=\{)")
# Exports leave these bare, where LaTeX would take the rest of an abstract for a comment or for mathematics.
BARE_SIGN = re.compile(r"(?<!\\)(?:[%&#]|\$(?=\d))")
BARE_DOLLAR = re.compile(r"(?<!\\)\$")
# Commands for which pylatexenc has no text.
SYMBOLS = {
    "textless": "<",
    "textgreater": ">",
    "textbar": "|",
    "textunderscore": "_",
    "textbackslash": "\\",
    "textdollar": "$",
    "textbraceleft": "{",
    "textbraceright": "}",
    "TeX": "TeX",
    "LaTeX": "LaTeX",
    "BibTeX": "BibTeX",
    **dict.fromkeys(("cite", "citep", "citet", "ref"), ""),  # for which it has "<cit.>" and "<ref>"
}
FIELDS = {
    "title": "title",
    "abstract": "abstract",
    "label": "label class category included groups",
    "authors": "author editor",
    "year": "year date",
    "journal": "journal journaltitle booktitle",
    "keywords": "keywords author_keywords",
    "notes": "note annote",
}


def is_bibtex(start: str, suffix: str) -> object:
    if suffix == ".bib":
        return re.search(ENTRY, start)
    return suffix not in (".csv", ".tsv") and OPENING.match(start)


def read_bibtex(text: EncodedText, options: ReadOptions) -> Table:
    import bibtexparser
    from bibtexparser import model

    text.check_rows("@")
    limits.check_parsed_whole(text.name, len(text.data))
    library = bibtexparser.parse_string(NO_KEY.sub(r"\1,", text.open().read()), parse_stack=[])
    values = _Values(options)
    entries, broken = [], []
    for block in library.blocks:
        # A repeated key or field, as merged libraries have, is still a reference.
        entry = getattr(block, "ignore_error_block", None) or block
        if isinstance(entry, model.Entry):
            entries.append(entry)
        elif isinstance(block, model.String):
            values.define(block.key, block.value)
        elif isinstance(block, model.ParsingFailedBlock):
            broken.append(f"line {(block.start_line or 0) + 1}")
    table = reference_table(text.name, map(values.of_entry, entries), options)
    if not broken:
        return table
    count = counted(len(broken), "reference")
    note = f"{count} could not be read ({listed(broken)}). Check the braces and commas there."
    return replace(table, notes=(*table.notes, note))


class _Values:
    """Turns fields as they are written into plain text."""

    def __init__(self, options: ReadOptions) -> None:
        from pylatexenc import latex2text

        self._options = options
        self._strings: dict[str, str] = {}
        context = latex2text.get_default_latex_context_db()
        if not options.verbatim:
            symbols = [latex2text.MacroTextSpec(command, text) for command, text in SYMBOLS.items()]
            context.add_context_category("symbols", macros=symbols, prepend=True)
        self._latex = latex2text.LatexNodes2Text(context)

    def define(self, name: str, value: str) -> None:
        self._strings[name.lower()] = self._joined(value)

    def of_entry(self, entry: Any) -> dict[str, str]:
        written = {field.key.lower(): str(field.value) for field in entry.fields}
        found = {"kind": entry.entry_type, "id": entry.key}
        for column, keys in FIELDS.items():
            values = (self._joined(written[key]) for key in keys.split() if key in written)
            found[column] = self._plain(next(filter(None, values), ""))
        return found

    def _joined(self, value: str) -> str:
        """A value is texts in braces or quotes, and the names of strings, with # between them."""
        pieces = list(_pieces(value))
        if self._options.verbatim and len(pieces) > 1:
            return value[1:-1] if pieces[0][:1] + pieces[-1][-1:] == "{}" else value
        texts = []
        for piece in pieces:
            is_enclosed = piece[:1] + piece[-1:] in ("{}", '""')
            texts.append(piece[1:-1] if is_enclosed else self._strings.get(piece.lower(), piece))
            self._options.budget.spend("The library", len(texts[-1]))  # a string repeats a text at no cost in the file
        return "".join(texts)

    def _plain(self, value: str) -> str:
        # pylatexenc is slow, and most values need no more than their braces dropped.
        value = STYLE.sub("", value)
        if "\\" in value:
            latex = BARE_SIGN.sub(r"\\\g<0>", value)
            if len(BARE_DOLLAR.findall(latex)) == 1 and not self._options.verbatim:  # money, and no mathematics
                latex = BARE_DOLLAR.sub(r"\\$", latex)
            with suppress(LookupError, TypeError, AttributeError):  # a command that lacks its arguments
                return " ".join(self._latex.latex_to_text(latex).split())
        return " ".join(re.sub("[{}]", "", value).split())


def _pieces(value: str) -> Iterator[str]:
    """What stands between each # that is outside all braces and quotes."""
    start = depth = 0
    is_quoted = False
    for mark in re.finditer(r'\\.|[{}"#]', value if "#" in value else ""):
        depth += (mark[0] == "{") - (mark[0] == "}")
        if mark[0] == '"' and depth == 0:
            is_quoted = not is_quoted
        elif mark[0] == "#" and depth == 0 and not is_quoted:
            yield value[start : mark.start()].strip()
            start = mark.end()
    yield value[start:].strip()
