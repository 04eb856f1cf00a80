"""Text to tree, by precedence climbing. Every refusal says where, and what was probably meant."""

import difflib
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from stclib.errors import StclibError
from stclib.formula.names import EXTREMES, FUNCTIONS, GLOBAL, LOCAL, NAMES, REDUCERS, USUAL_NAMES, described
from stclib.formula.tree import BINDING, NEGATE, Node

END = ""
_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
_INVISIBLE = "\u200b\u2060\u2061\ufeff"
_SPELLINGS = {
    "**": "^",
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

MAX_LENGTH = 1_000
MAX_DEPTH = 50
MAX_OPERATIONS = 150
_CLOSERS = {"(": ")", "[": "]", "{": "}", "|": "|"}
_OPERATORS = ("+", "-", "*", "/", "^")
_OTHER_SIDE = {LOCAL: GLOBAL, GLOBAL: LOCAL}
_HINTS = {
    "=": "Write only what follows the = sign.",
    "\\": "Write it without LaTeX, as in sqrt(idf) * N / n.",
    ",": "A decimal takes a point, as in 0.5.",
}


class Token(NamedTuple):
    symbol: str
    kind: str  # number, word or sign
    start: int
    stop: int


def tokens(text: str) -> Iterator[Token]:
    """Ends with `END`. Anything unknown comes out as a sign, for the parser to refuse."""
    folded = [(letter, place) for place in range(len(text)) for letter in _folded(text, place)]
    for match in _TOKEN.finditer("".join(letter for letter, _ in folded)):
        symbol = _SPELLINGS.get(match[0], match[0])
        kind = "word" if symbol == "sum_c" else match.lastgroup or "sign"
        if kind == "number":
            symbol = symbol.replace("−", "-")
        yield Token(symbol, kind, start=folded[match.start()][1], stop=folded[match.end() - 1][1] + 1)
    yield Token(END, "sign", len(text.rstrip()), len(text.rstrip()))


def _folded(text: str, place: int) -> str:
    """Full-width, italic and subscript forms become plain ones, and a run of superscripts a power."""
    if text[place] in _INVISIBLE:
        return " "
    plain = unicodedata.normalize("NFKC", text[place])
    if text[place] not in _SUPERSCRIPTS:
        return plain
    if place == 0 or text[place - 1] not in _SUPERSCRIPTS:
        plain = f"^{plain}"
    if place == len(text) - 1 or text[place + 1] not in _SUPERSCRIPTS:
        plain += " "
    return plain


class FormulaError(StclibError):
    """`start` and `stop` mark the place in the formula's text."""

    problem = ""
    start = stop = 0


@lru_cache(maxsize=256)
def parse(text: str, side: str) -> Node:
    """`side` is local or global, and says which names may be used.

    >>> parse("log₂(1+tf)**2 × P", "local").text
    'log2(1 + tf)^2 · P'
    """
    return _Parser(text, side).formula()


@cache
def definition(formula: str) -> Node:
    """The tree of a name's own formula, which may have a value for each class."""
    side = LOCAL if any(formula == name.formula for name in NAMES[LOCAL].values()) else GLOBAL
    return _Parser(formula, side).whole()


def ingredients(tree: Node, entropy: str) -> Iterator[Node]:
    """The names and reductions that a formula rests on, each after those that it is made from."""
    for node in tree.walk():
        if node.symbol in tree.names and (formula := described(node.symbol, entropy).formula):
            yield from ingredients(definition(formula), entropy)
        if node.symbol in tree.names or node.symbol in REDUCERS:
            yield node


class _Parser:
    def __init__(self, text: str, side: str) -> None:
        self._text = text
        self._side = side
        self._operations = 0
        if len(text) > MAX_LENGTH:
            problem = f"A formula may have {MAX_LENGTH:,} characters, and this has {len(text):,}."
            raise self._error(Token("", "sign", MAX_LENGTH, len(text)), problem)
        self._ahead = list(tokens(text))[::-1]  # reversed, so that `pop` gives the next

    def whole(self) -> Node:
        if self._next.symbol == END:
            raise self._error(self._next, "The formula is empty. Write 1 for a factor that changes nothing.")
        tree = self._expression(0, 0)
        self._close(END, self._next)
        return tree

    def formula(self) -> Node:
        tree = self.whole()
        if name := tree.by_class:
            problem = f"{name.symbol} has a value for each class. Put it inside max_c(…), sum_c(…) or mean_c(…)."
            raise self._error(Token(name.symbol, "word", name.start, name.start + len(name.symbol)), problem)
        return tree

    @property
    def _next(self) -> Token:
        return self._ahead[-1]

    def _expression(self, looser: int, nesting: int) -> Node:
        """Reads on while the operators bind more tightly than `looser`."""
        left = self._operand(nesting + 1)
        while self._next.symbol in _OPERATORS and BINDING[self._next.symbol] > looser:
            sign = self._ahead.pop()
            binding = BINDING[sign.symbol]
            if sign.symbol == "^":
                binding -= 1  # 2^3^2 is 2^(3^2)
            right = self._expression(binding, nesting + 1)
            left = self._operation(sign, sign.symbol, left, right)
        return left

    def _operand(self, nesting: int) -> Node:
        token = self._ahead.pop()
        self._check_depth(token, nesting)
        if token.kind == "number":
            if not math.isfinite(float(token.symbol)):
                raise self._error(token, "This number is too large.")
            return Node(repr(float(token.symbol)).removesuffix(".0"), (), token.start)
        if token.kind == "word":
            return self._call(token, nesting) if token.symbol in FUNCTIONS else self._name(token)
        if token.symbol in ("+", "-"):
            operand = self._expression(BINDING[NEGATE], nesting)
            return operand if token.symbol == "+" else self._operation(token, NEGATE, operand)
        if token.symbol == "√":
            return self._operation(token, "sqrt", self._operand(nesting + 1))
        if token.symbol in _CLOSERS:
            inside = self._expression(0, nesting)
            self._close(_CLOSERS[token.symbol], token)
            return self._operation(token, "abs", inside) if token.symbol == "|" else inside
        if token.symbol == END:
            raise self._error(token, "The formula ends where a name or a number should follow.")
        if token.symbol in (*_OPERATORS, *_CLOSERS.values(), ","):
            raise self._error(token, f"A name or a number should come before this {token.symbol}")
        raise self._stray(token)

    def _name(self, token: Token) -> Node:
        name = token.symbol
        other = _OTHER_SIDE[self._side]
        if name in NAMES[self._side]:
            return Node(name, (), token.start)
        if name in NAMES[other]:
            counts = " Here, tf_all and tf_c count the term." if name == "tf" else ""
            raise self._error(token, f"{name} is a {other} name: use it in the {other} formula.{counts}")
        kind = "function" if self._next.symbol == "(" else "name"
        raise self._error(token, f"There is no {kind} {name[:30]}. {_suggestion(name, self._side, kind)}")

    def _call(self, token: Token, nesting: int) -> Node:
        name = token.symbol
        if name in REDUCERS and self._side == LOCAL:
            raise self._error(token, f"{name} runs over the classes: use it in the global formula.")
        if name in REDUCERS and self._next.symbol in FUNCTIONS:  # as papers print it: max_c h(n_c / N_c)
            arguments = [self._operand(nesting + 1)]
        elif self._next.symbol in ("(", "[", "{"):
            opener = self._ahead.pop()
            arguments = [self._expression(0, nesting)]
            while self._next.symbol == ",":
                self._ahead.pop()
                arguments.append(self._expression(0, nesting))
            self._close(_CLOSERS[opener.symbol], opener)
        else:
            raise self._error(token, f"{self._typed(token)} needs brackets: {self._typed(token)}(…).")
        if name in EXTREMES and len(arguments) == 1:
            meant = f" Did you mean {name}_c?" if arguments[0].by_class else ""
            raise self._error(token, f"{name} compares two or more values, as in {name}(1, …).{meant}")
        if name not in EXTREMES and len(arguments) > 1:
            hint = "For another base use log2 or log10." if name == "ln" else _HINTS[","]
            raise self._error(token, f"{self._typed(token)} takes one value, not {len(arguments)}. {hint}")
        if name in REDUCERS and not arguments[0].by_class:
            raise self._error(token, f"{name} needs something that differs by class, such as n_c, N_c or tf_c.")
        return self._operation(token, name, *arguments)

    def _close(self, closer: str, opener: Token) -> None:
        token = self._ahead.pop()
        if token.symbol == closer:
            return
        if token.symbol == END:
            raise self._error(opener, f"This {opener.symbol} is never closed.")
        if token.kind != "sign" or token.symbol in (*_CLOSERS, "√"):
            raise self._error(token, f"An operator is missing before {self._typed(token)}. To multiply, write *.")
        if token.symbol in _CLOSERS.values():
            due = f": {closer} is due" if closer else ""
            raise self._error(token, f"This {token.symbol} closes nothing{due}.")
        raise self._stray(token)

    def _operation(self, token: Token, symbol: str, *arguments: Node) -> Node:
        self._operations += max(1, len(arguments) - 1)
        if self._operations > MAX_OPERATIONS:
            raise self._error(token, f"A formula may have {MAX_OPERATIONS} operations, and this has more.")
        node = Node(symbol, arguments, token.start)
        self._check_depth(token, node.depth)
        return node

    def _check_depth(self, token: Token, depth: int) -> None:
        if depth > MAX_DEPTH:
            raise self._error(token, f"A formula may go {MAX_DEPTH} brackets or operations deep, and this goes deeper.")

    def _typed(self, token: Token) -> str:
        return self._text[token.start : token.stop][:30]

    def _stray(self, token: Token) -> FormulaError:
        hint = _HINTS.get(token.symbol, "The operators are + - * / and ^.")
        return self._error(token, f"{self._typed(token)!r} has no meaning here. {hint}")

    def _error(self, token: Token, problem: str) -> FormulaError:
        before = " ".join(self._text[: token.start].split())
        if len(before) > 24:
            before = f"…{before[-24:]}"
        after = f", after {before!r}" if before else ""
        error = FormulaError(f"{self._side}_formula, at character {token.start + 1}{after}: {problem}")
        error.problem, error.start, error.stop = problem, token.start, token.stop
        return error


def _suggestion(typed: str, side: str, kind: str) -> str:
    allowed = list(FUNCTIONS if kind == "function" else NAMES[side])
    meant = next(_likely_meanings(typed, side, allowed), None)
    if meant is None:
        return f"The {kind}s include {', '.join(allowed[:12])}."
    if meant in NAMES[_OTHER_SIDE[side]]:
        return f"Did you mean {meant}, in the {_OTHER_SIDE[side]} formula?"
    return f"Did you mean {meant}?"


def _likely_meanings(typed: str, side: str, allowed: list[str]) -> Iterator[str]:
    """The likeliest first: another spelling, another paper's name, swapped letters, a missing *, a near miss."""
    known = [*allowed, *NAMES[side], *NAMES[_OTHER_SIDE[side]], *FUNCTIONS]
    respelt = [name for name in known if name.lower().replace("_", "") == typed.lower().replace("_", "")]
    yield from sorted(respelt, key=lambda name: name[0] != typed[0])
    if typed.lower() in USUAL_NAMES:
        yield USUAL_NAMES[typed.lower()]
    yield from (name for name in allowed if sorted(name) == sorted(typed))
    for cut in range(len(typed)):
        if typed[:cut] in NAMES[side] and typed[cut:] in NAMES[side]:
            yield f"{typed[:cut]} * {typed[cut:]}"
    lowered = {name.lower(): name for name in reversed(known)}
    close = [lowered[name] for name in difflib.get_close_matches(typed.lower(), lowered, 3)]
    yield from sorted(close, key=lambda name: name not in allowed)
