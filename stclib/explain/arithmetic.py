"""One term's weight in one document, with every number that is needed to redo it on paper."""

from collections import Counter
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from stclib.catalogue import WEIGHTS, ZONES
from stclib.features.text.index import Index, Vocabulary
from stclib.features.text.zones import MarkedText
from stclib.features.weighting.edits import edit_factors
from stclib.features.weighting.factors import Terms
from stclib.features.weighting.local import local_values, zone_weights
from stclib.formula.names import CLASS_NAMES, REDUCERS, described
from stclib.formula.parser import definition, ingredients
from stclib.formula.tree import Node, written
from stclib.model.training import TrainingSet
from stclib.settings import Settings, scheme_of
from stclib.wording import counted

_LISTED = 12  # positions, gaps or classes
_WITHIN_SHARES = {node for name in CLASS_NAMES.values() if name.formula for node in definition(name.formula).walk()}


class Quantity(NamedTuple):
    """One line of the arithmetic."""

    name: str
    value: str
    formula: str  # or what the value is, in words
    working: str = ""  # the formula with its numbers put in


def figure(value: float) -> str:
    """Four decimals, and never fewer than three significant digits.

    >>> [figure(value) for value in (12.0, 0.25, 1.23456, -0.0000123456)]
    ['12', '0.25', '1.2346', '−1.235e-05']
    """
    digits = f"{abs(value):.4f}".rstrip("0").removesuffix(".") if 0.01 <= abs(value) < 1e9 else f"{abs(value):.4g}"
    return f"−{digits}" if value < 0 else digits


def spacing(positions: list[int], length: int) -> tuple[list[int], float, float]:
    """What evenness is made from: the gaps from 0 to length + 1, an even gap g, and their total distance from g."""
    gaps = [after - before for before, after in pairwise([0, *positions, length + 1])]
    even = (length + 1) / len(gaps)
    return gaps, even, sum(abs(gap - even) for gap in gaps)


class Arithmetic:
    """`row` is the document's own index, and `term` one of its terms that the space keeps."""

    def __init__(self, training: TrainingSet, settings: Settings, row: Index, text: MarkedText, term: str) -> None:
        self._settings = training.weighting(settings)
        self._scheme = scheme_of(self._settings)
        self._codes = training.codes
        self._space = training.embedded(settings).space
        self._words = row.within(self._space.vocabulary)
        wanted = Vocabulary.of([term])
        self._entry = int(np.argmax(self._words.term_ids == self._space.vocabulary.find(wanted)[0]))
        self._global = Terms(training.stats, settings.entropy).of_one(training.index.vocabulary.find(wanted)[0])
        self._positions = [span + 1 for span in text.spans_of(term)]

    def steps(self) -> list[Quantity]:
        local = self._scheme.local_tree
        learnt = self._scheme.global_tree
        tf, length = (figure(self._local(Node(name))[0]) for name in ("tf", "L"))
        n, total, classes = (figure(self._global(Node(name))[0]) for name in ("n", "N", "C"))
        places = "position" if len(self._positions) == 1 else "positions"
        return [
            Quantity("tf", tf, f"in this document of L = {length} terms: {places} {_listed(self._positions, ', ')}"),
            *self._parts(local, self._local),
            self._worked("local", local, self._local),
            Quantity("n", n, f"of the N = {total} training documents, in C = {classes} classes, hold the term"),
            *self._parts(learnt, self._global),
            self._worked("global", learnt, self._global),
            *self._scaled(),
        ]

    def by_class(self) -> pd.DataFrame:
        """By class code, most holders first: n_c, N_c and whatever else the formula sums or compares."""
        parts = [Node("n_c"), Node("N_c")]
        for node in ingredients(self._scheme.global_tree, self._settings.entropy):
            if node.symbol in CLASS_NAMES:
                parts.append(node)
            elif node.symbol in REDUCERS and node not in _WITHIN_SHARES:
                parts += node.arguments
        table = pd.DataFrame({part.text: self._global(part) for part in parts}, self._codes)
        return table.sort_values("n_c", ascending=False, kind="stable")

    def _local(self, node: Node) -> np.ndarray:
        return local_values(node, self._words, self._settings, self._space.mean_zone_lengths)[[self._entry]]

    def _parts(self, tree: Node, value_of: Callable[[Node], np.ndarray]) -> Iterator[Quantity]:
        for node in dict.fromkeys(ingredients(tree, self._settings.entropy)):
            name = node.symbol
            if node.by_class or name in ("tf", "L", "n", "N", "C", *WEIGHTS):
                continue
            value = figure(value_of(node)[0])
            if name in REDUCERS:
                yield Quantity(node.text, value, REDUCERS[name], self._reduction(node))
            elif name in _BY_HAND:
                yield Quantity(name, value, *_BY_HAND[name](self))
            else:
                record = described(name, self._settings.entropy)
                if record.formula:
                    yield self._worked(name, definition(record.formula), value_of)._replace(value=value)
                else:
                    yield Quantity(name, value, record.meaning)

    def _reduction(self, node: Node) -> str:
        """Equal values are gathered, since most classes of a large corpus lack the term alike."""
        order = np.argsort(-self._global(Node("n_c")), kind="stable")
        counts = Counter(_operand(value) for value in self._global(node.arguments[0])[order])
        if node.symbol in ("max_c", "min_c"):
            return f"{node.symbol[:3]}({_listed(list(counts), ', ')})" if len(counts) > 1 else ""
        total = _listed([f"{count} · {value}" if count > 1 else value for value, count in counts.items()], " + ")
        return total if node.symbol == "sum_c" else f"({total}) / {len(order)}"

    def _worked(self, name: str, tree: Node, value_of: Callable[[Node], np.ndarray]) -> Quantity:
        known = [node for node in tree.walk() if node.symbol in (*tree.names, *REDUCERS) and not node.by_class]
        working = written(tree, {node.text: _operand(value_of(node)[0]) for node in known})
        plain = tree in known or tree.is_number
        return Quantity(name, figure(value_of(tree)[0]), tree.text, "" if plain else working)

    def _scaled(self) -> Iterator[Quantity]:
        local = local_values(self._scheme.local_tree, self._words, self._settings, self._space.mean_zone_lengths)
        learnt = self._space.weights[self._words.term_ids]
        edits = edit_factors(self._words.vocabulary, self._settings)[self._words.term_ids]
        products = local * learnt * edits
        own = products[self._entry]
        squares = np.square(products).sum()
        factors = {"local": local[self._entry], "global": learnt[self._entry]}
        if edits[self._entry] != 1:
            factors["edit"] = edits[self._entry]
            yield Quantity("edit", figure(factors["edit"]), "the factor that you gave this term")
        yield Quantity("product", figure(own), " · ".join(factors), " · ".join(map(_operand, factors.values())))
        summed = f"sqrt(Σ product² over its {counted(len(products), 'known term')})"
        length = np.sqrt(squares)
        yield Quantity("length", figure(length), summed, f"sqrt({figure(squares)})")
        if length:
            yield Quantity("weight", figure(own / length), "product / length", f"{_operand(own)} / {figure(length)}")
        else:
            yield Quantity("weight", "0", "no term of this document carries weight")

    def _zones(self) -> list[tuple[int, int, float]]:
        """The zones that hold the term: each one's number, count and weight."""
        counts = self._words.zone_counts[self._entry]
        weights = [*zone_weights(self._settings), 0]  # the rest of the text has no weight
        return [(zone, counts[zone], weights[zone]) for zone in np.flatnonzero(counts).tolist()]

    def _zone_sum(self) -> tuple[str, str]:
        zones = self._zones()
        names = " + ".join(ZONES[zone] for zone, *_ in zones)
        return f"the weights of its zones: {names}", " + ".join(figure(weight) for *_, weight in zones)

    def _evenness(self) -> tuple[str, str]:
        gaps, even, distance = spacing(self._positions, int(self._words.zone_lengths.sum()))
        working = (
            f"1 − {figure(distance)} / (2 · {len(self._positions)} · {figure(even)}), where "
            f"g = (L + 1) / (tf + 1), and D sums how far the gaps {_listed(gaps, ', ')} are from g"
        )
        return "1 − D / (2 · tf · g)", working

    def _weighted_count(self) -> tuple[str, str]:
        lengths = self._words.zone_lengths[0]
        means = self._space.mean_zone_lengths
        working = " + ".join(
            f"(1 + {figure(weight)}) · {count} / (0.25 + 0.75 · {lengths[zone]} / {figure(means[zone])})"
            for zone, count, weight in self._zones()
            if means[zone]
        )
        return "Σ over zones of (1 + weight) · count / (0.25 + 0.75 · length / mean length)", working


_BY_HAND = {"Ws": Arithmetic._zone_sum, "U": Arithmetic._evenness, "x": Arithmetic._weighted_count}


def _operand(value: float) -> str:
    return f"({figure(value)})" if value < 0 else figure(value)


def _listed(items: list[int] | list[str], between: str) -> str:
    shown = [str(item) for item in items[:_LISTED]]
    if len(items) > _LISTED:
        shown.append("…")
    return between.join(shown)
