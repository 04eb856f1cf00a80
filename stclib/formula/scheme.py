"""A scheme is two formulas: weight = local × global. All else about it is read from their trees."""

from dataclasses import dataclass
from functools import cached_property

from stclib.formula.names import FACTORS, GLOBAL, LOCAL, LOCAL_NAMES, SLIDERS, Name, described
from stclib.formula.parser import ingredients, parse
from stclib.formula.tree import NEGATE, ONE, Node, factors, product

_EVEN = {"U", "P"}
_POSITION = {"Ws", *_EVEN}


@dataclass(frozen=True)
class Scheme:
    """
    >>> scheme = Scheme("P * sqrt(tf)", "idf^2")
    >>> scheme.formula, scheme.count_part.text, scheme.position_part.text
    ('P · sqrt(tf) · idf^2', 'sqrt(tf)', 'P')
    """

    local_formula: str
    global_formula: str
    summary: str = "Your own formula."
    source: str = "your own"

    @cached_property
    def local_tree(self) -> Node:
        return parse(self.local_formula, LOCAL)

    @cached_property
    def global_tree(self) -> Node:
        return parse(self.global_formula, GLOBAL)

    @cached_property
    def tree(self) -> Node:
        """The whole weight, for show."""
        return product([(self.local_tree, False), *factors(self.global_tree)])

    @property
    def formula(self) -> str:
        return self.tree.text

    @cached_property
    def factors(self) -> tuple[str, ...]:
        """The ready-made global factors that it reads, in its own order."""
        return tuple(dict.fromkeys(node.symbol for node in self.global_tree.walk() if node.symbol in FACTORS))

    @cached_property
    def weights(self) -> tuple[str, ...]:
        """The sliders that it reads."""
        return _sliders(self.local_tree)

    def factor_records(self, entropy: str) -> dict[str, Name]:
        """The global names that have a formula of their own, each after those that it uses."""
        names = (node.symbol for node in ingredients(self.global_tree, entropy) if not node.arguments)
        return {name: described(name, entropy) for name in names if described(name, entropy).formula}

    def needs_labels(self, entropy: str) -> bool:
        return any(described(name, entropy).needs_labels for name in self.global_tree.names)

    @cached_property
    def position_part(self) -> Node:
        """The factors that sliders move, if they come to (a number for each set of zones) + (a number) × U; else 1.

        Such a formula can be scored again after a slider move without rebuilding any vector.
        """
        moving = product([(part, divides) for part, divides in factors(self.local_tree) if _sliders(part)])
        return moving if moving.names <= {*_POSITION, *SLIDERS} and _linear_in_evenness(moving) else ONE

    @cached_property
    def count_part(self) -> Node:
        """The local formula without `position_part`."""
        if self.position_part == ONE:
            return self.local_tree
        return product([(part, divides) for part, divides in factors(self.local_tree) if not _sliders(part)])

    @property
    def positions(self) -> bool:
        """Whether the local formula is P times something that no slider moves."""
        return self.position_part.symbol == "P"


def _sliders(tree: Node) -> tuple[str, ...]:
    return tuple(slider for slider in SLIDERS if any(slider in LOCAL_NAMES[name].sliders for name in tree.names))


def _linear_in_evenness(node: Node) -> bool:
    if not node.arguments or not node.names & _EVEN:
        return True
    if node.symbol in ("+", "-", NEGATE):
        return all(map(_linear_in_evenness, node.arguments))
    placed = [(part, divides) for part, divides in factors(node) if part.names & _POSITION]
    if node.symbol not in ("*", "/") or len(placed) != 1:
        return False
    [(part, divides)] = placed
    return not divides and _linear_in_evenness(part)
