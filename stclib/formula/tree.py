"""A parsed formula, and the same as plain text or as LaTeX. Only whitelisted symbols reach either."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from stclib.formula.names import CLASS_NAMES, REDUCERS

NEGATE = "negate"
BINDING = {"+": 1, "-": 1, "*": 2, "/": 2, NEGATE: 3, "^": 4}
TIGHTEST = 5  # a name, a number or a call
_SIGNS = {"+": " + ", "-": " − ", "*": " · ", "/": " / ", "^": "^"}

_LATEX_FUNCTIONS = {
    "log10": r"\log_{10}",
    "log2": r"\log_{2}",
    "h": "h",
    "max_c": r"\max_{c}",
    "min_c": r"\min_{c}",
    "sum_c": r"\sum_{c}",
    "mean_c": r"\operatorname*{mean}_{c}",
}
_LATEX_NAMES = {"Ws": "W_{s}", "mean_L": r"\overline{L}", "bm25_idf": r"\mathrm{idf}_{\mathrm{BM25}}"}
_LATEX_SIGNS = {"+": " + ", "-": " - ", "*": r" \cdot "}


@dataclass(frozen=True)
class Node:
    """A number or a name, or with `arguments` an operator or a function."""

    symbol: str
    arguments: tuple["Node", ...] = ()
    start: int = field(default=0, compare=False)  # in the text that was typed

    @property
    def is_number(self) -> bool:
        return self.symbol[0].isdigit()

    @property
    def binding(self) -> int:
        return BINDING.get(self.symbol, TIGHTEST)

    @cached_property
    def depth(self) -> int:
        return 1 + max((argument.depth for argument in self.arguments), default=0)

    @cached_property
    def names(self) -> frozenset[str]:
        return frozenset(node.symbol for node in self.walk() if not node.arguments and not node.is_number)

    @cached_property
    def by_class(self) -> "Node | None":
        """The first name in it that still has a value for each class."""
        if self.symbol in CLASS_NAMES:
            return self
        if self.symbol in REDUCERS:
            return None
        return next((argument.by_class for argument in self.arguments if argument.by_class), None)

    @cached_property
    def text(self) -> str:
        return written(self, {})

    def walk(self) -> Iterator["Node"]:
        """Each part before the whole."""
        for argument in self.arguments:
            yield from argument.walk()
        yield self


ONE = Node("1")


def written(node: Node, instead: Mapping[str, str]) -> str:
    """With only the brackets that it needs. Parts whose text is in `instead` are replaced, as by their values."""
    if instead and node.text in instead:
        return instead[node.text]
    parts = [written(argument, instead) for argument in node.arguments]
    if node.symbol not in BINDING:
        return f"{node.symbol}({', '.join(parts)})" if parts else node.symbol
    parts = [f"({part})" if needed else part for part, needed in zip(parts, bracketed(node), strict=True)]
    return f"−{parts[0]}" if node.symbol == NEGATE else _SIGNS[node.symbol].join(parts)


def bracketed(node: Node) -> list[bool]:
    """Which of an operator's arguments need brackets."""
    first, last = node.arguments[0], node.arguments[-1]
    if node.symbol == NEGATE:
        return [first.binding <= node.binding]
    if node.symbol == "^":
        return [first.binding <= node.binding, last.binding < node.binding]
    return [first.binding < node.binding, last.binding <= node.binding or last.symbol == NEGATE]


def factors(node: Node, divides: bool = False) -> list[tuple[Node, bool]]:
    """The node as a product: each factor, and whether it divides."""
    if node.symbol not in ("*", "/"):
        return [(node, divides)]
    left, right = node.arguments
    return factors(left, divides) + factors(right, divides != (node.symbol == "/"))


def product(parts: list[tuple[Node, bool]]) -> Node:
    """The reverse of `factors`."""
    whole = ONE
    for part, divides in parts:
        if part != ONE:
            whole = part if whole is ONE and not divides else Node("/" if divides else "*", (whole, part))
    return whole


def latex(node: Node) -> str:
    r"""
    >>> from stclib.formula.parser import parse
    >>> print(latex(parse("sqrt(N / n)", "global")))
    \sqrt{\frac{N}{n}}
    """
    symbol = node.symbol
    parts = [latex(argument) for argument in node.arguments]
    if not parts:
        return _latex_number(symbol) if node.is_number else _latex_name(symbol)
    match symbol:
        case "/":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "sqrt":
            return rf"\sqrt{{{parts[0]}}}"
        case "abs":
            return rf"\left|{parts[0]}\right|"
        case "^":
            base, power = parts
            if node.arguments[0].arguments or "times" in base:
                base = _in_brackets(base)
            return f"{{{base}}}^{{{power}}}"
    if symbol not in BINDING:
        function = _LATEX_FUNCTIONS.get(symbol, f"\\{symbol}")
        return rf"{function}\mathopen{{}}{_in_brackets(', '.join(parts))}"
    needs = zip(parts, bracketed(node), node.arguments, strict=True)
    parts = [_in_brackets(part) if needed and argument.symbol != "/" else part for part, needed, argument in needs]
    return f"-{parts[0]}" if symbol == NEGATE else _LATEX_SIGNS[symbol].join(parts)


def _in_brackets(inside: str) -> str:
    return rf"\left({inside}\right)"


def _latex_number(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _latex_name(name: str) -> str:
    if name in _LATEX_NAMES:
        return _LATEX_NAMES[name]
    if name.endswith("_weight"):
        name = f"w_{name.removesuffix('_weight')}"
    stem, _, subscript = name.removeprefix("mean_").partition("_")
    stem = rf"\overline{{{stem}}}" if name.startswith("mean_") else _upright(stem)
    return f"{stem}_{{{_upright(subscript)}}}" if subscript else stem


def _upright(word: str) -> str:
    return word if len(word) == 1 else r"\mathrm{" + word.replace("_", r"\ ") + "}"
