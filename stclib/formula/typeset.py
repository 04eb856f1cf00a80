"""A parsed formula as LaTeX. Only whitelisted symbols reach it, never the text that was typed."""

from stclib.formula.tree import BINDING, NEGATE, Node, bracketed

_FUNCTIONS = {
    "log10": r"\log_{10}",
    "log2": r"\log_{2}",
    "h": "h",
    "max_c": r"\max_{c}",
    "min_c": r"\min_{c}",
    "sum_c": r"\sum_{c}",
    "mean_c": r"\operatorname*{mean}_{c}",
}
_NAMES = {"Ws": "W_{s}", "mean_L": r"\overline{L}", "bm25_idf": r"\mathrm{idf}_{\mathrm{BM25}}"}
_SIGNS = {"+": " + ", "-": " - ", "*": r" \cdot "}


def latex(node: Node) -> str:
    r"""
    >>> from stclib.formula.parser import parse
    >>> print(latex(parse("sqrt(N / n)", "global")))
    \sqrt{\frac{N}{n}}
    """
    symbol, parts = node.symbol, [latex(argument) for argument in node.arguments]
    if not parts:
        return _number(symbol) if node.is_number else _name(symbol)
    match symbol:
        case "/":
            return rf"\frac{{{parts[0]}}}{{{parts[1]}}}"
        case "sqrt":
            return rf"\sqrt{{{parts[0]}}}"
        case "abs":
            return rf"\left|{parts[0]}\right|"
        case "^":
            base = node.arguments[0]
            return f"{{{_round(parts[0]) if base.arguments or 'times' in parts[0] else parts[0]}}}^{{{parts[1]}}}"
    if symbol not in BINDING:
        function = _FUNCTIONS.get(symbol, f"\\{symbol}")
        return rf"{function}\mathopen{{}}{_round(', '.join(parts))}"
    needs = zip(parts, bracketed(node), node.arguments, strict=True)
    parts = [_round(part) if needed and argument.symbol != "/" else part for part, needed, argument in needs]
    return f"-{parts[0]}" if symbol == NEGATE else _SIGNS[symbol].join(parts)


def _round(inside: str) -> str:
    return rf"\left({inside}\right)"


def _number(digits: str) -> str:
    mantissa, _, exponent = digits.partition("e")
    return rf"{mantissa} \times 10^{{{int(exponent)}}}" if exponent else mantissa


def _name(name: str) -> str:
    if name in _NAMES:
        return _NAMES[name]
    if name.endswith("_weight"):
        name = f"w_{name.removesuffix('_weight')}"
    stem, _, subscript = name.removeprefix("mean_").partition("_")
    stem = rf"\overline{{{stem}}}" if name.startswith("mean_") else _upright(stem)
    return f"{stem}_{{{_upright(subscript)}}}" if subscript else stem


def _upright(word: str) -> str:
    return word if len(word) == 1 else r"\mathrm{" + word.replace("_", r"\ ") + "}"
