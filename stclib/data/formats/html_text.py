"""HTML as the text that a reader sees."""

from collections.abc import Callable
from html.parser import HTMLParser

Attributes = list[tuple[str, str | None]]

_TAG_BREAKS = {
    **dict.fromkeys(("p", "div", "blockquote", "section", "article", "table", "ul", "ol", "pre"), "\n\n"),
    **dict.fromkeys(("h1", "h2", "h3", "h4", "h5", "h6"), "\n\n"),
    **dict.fromkeys(("br", "li", "tr", "hr"), "\n"),
    **dict.fromkeys(("td", "th", "dd", "dt", "img", "title", "option"), " "),
}


def visible_text(markup: str, leaving_out: Callable[[str, Attributes], bool] | None = None) -> str:
    """`leaving_out` is asked about each element, by its tag and attributes."""
    parser = _VisibleText(leaving_out)
    # Marked sections such as Word's <![if ...]> trip the parser; as plain declarations they vanish.
    parser.feed(markup.replace("<![CDATA[", " ").replace("<![", "<! ["))
    parser.close()
    return "".join(parser.parts)


class _VisibleText(HTMLParser):
    def __init__(self, leaving_out: Callable[[str, Attributes], bool] | None) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._leaving_out = leaving_out
        self._hidden: list[str] = []  # the open element that is left out, and those of its kind within it

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        if tag in self._hidden or (not self._hidden and self._leaving_out and self._leaving_out(tag, attrs)):
            self._hidden.append(tag)
        self.parts.append(_TAG_BREAKS.get(tag, ""))

    def handle_endtag(self, tag: str) -> None:
        if tag in self._hidden:
            self._hidden.pop()
        if tag != "br":
            self.parts.append(_TAG_BREAKS.get(tag, ""))

    def handle_data(self, data: str) -> None:
        if not self._hidden and self.cdata_elem not in ("script", "style"):
            self.parts.append(data)
