"""Methods across corpora, after Demšar: mean ranks, Friedman's test, then Wilcoxon's with Holm's correction."""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from stclib.evaluation.uncertainty import LEVEL, UNCLEAR, holm, verdict
from stclib.wording import counted, listed

_EXACT_CORPORA = 50
_DIGITS = 12  # scores that differ only by rounding error are tied


@dataclass(frozen=True, eq=False)
class Ranking:
    corpora: int
    mean_ranks: dict[str, float]  # best first
    friedman_p: float | None  # it needs three methods and two corpora
    pairs: list[dict[str, Any]]  # the better ranked method of each comes first

    @property
    def groups(self) -> list[tuple[str, str]]:
        """The ends of each longest run of methods, in rank order, among which no difference is clear."""
        names = list(self.mean_ranks)
        clear = {(pair["method"], pair["rival"]) for pair in self.pairs if pair["verdict"] != UNCLEAR}
        groups = []
        reached = 0
        for first in range(len(names)):
            last = first
            while last + 1 < len(names) and clear.isdisjoint(combinations(names[first : last + 2], 2)):
                last += 1
            if last > max(first, reached):
                groups.append((names[first], names[last]))
                reached = last
        return groups

    @property
    def too_few(self) -> str:
        """Why nothing can be concluded whatever the scores, or ""."""
        methods = len(self.mean_ranks)
        needed = corpora_needed(methods)
        if methods < 2 or self.corpora >= needed:
            return ""
        most = max((count for count in range(2, methods) if corpora_needed(count) <= self.corpora), default=0)
        return (
            f"Too few corpora to conclude anything about a pair: among {methods} methods, even one that won "
            f"everywhere would need {needed} corpora to pass the test, and this has {self.corpora}. Add corpora"
            + (f", or plan a comparison of at most {most} methods." if most else ".")
        )

    @property
    def conclusion(self) -> str:
        if len(self.mean_ranks) < 2:
            return "One method has no rival to be ranked against."
        best = min(self.mean_ranks.values())
        leaders = [name for name, rank in self.mean_ranks.items() if rank == best]
        lines = [f"Best mean rank: {listed(leaders)} ({best:.2f})."]
        if self.friedman_p is not None:
            finds = "finds" if self.friedman_p < LEVEL else "finds no clear sign"
            rough = ", a rough figure with so few corpora" if self.corpora < corpora_needed(2) else ""
            lines.append(f"Friedman's test {finds} that the methods differ ({_p_statement(self.friedman_p)}{rough}).")
        clear = sum(pair["verdict"] != UNCLEAR for pair in self.pairs)
        if not self.too_few:
            lines.append(f"The difference is clear for {clear} of {counted(len(self.pairs), 'pair')}.")
        return " ".join(lines)


def _p_statement(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def corpora_needed(methods: int) -> int:
    """Winning on all of n corpora gives Wilcoxon's p = 2 / 2ⁿ, which Holm multiplies by the number of pairs."""
    return math.floor(math.log2(2 * max(1, math.comb(methods, 2)) / LEVEL)) + 1


def rank(scores: pd.DataFrame) -> Ranking:
    """`scores` is corpora × methods, with no gap."""
    ranks = scores.round(_DIGITS).rank(axis=1, ascending=False)
    mean_ranks = ranks.mean().sort_values(kind="stable")
    friedman_p = _friedman(ranks) if len(mean_ranks) >= 3 and len(scores) >= 2 else None
    names = list(combinations(mean_ranks.index, 2))
    gains = [(scores[method] - scores[rival]).round(_DIGITS).to_numpy() for method, rival in names]
    raw = np.array([_wilcoxon(gain[gain != 0]) for gain in gains])
    methods_differ = friedman_p is None or friedman_p < LEVEL
    pairs = [
        {
            "method": method,
            "rival": rival,
            "wins": int((gain > 0).sum()),
            "ties": int((gain == 0).sum()),
            "losses": int((gain < 0).sum()),
            "difference": float(gain.mean()),
            "wilcoxon_p": float(p),
            "p_value": float(adjusted),
            "verdict": verdict(_signed_ranks(gain).sum(), clear=methods_differ and adjusted < LEVEL),
        }
        for (method, rival), gain, p, adjusted in zip(names, gains, raw, holm(raw), strict=True)
    ]
    return Ranking(len(scores), mean_ranks.to_dict(), friedman_p, pairs)


def _friedman(ranks: pd.DataFrame) -> float:
    """The p-value, corrected for ties. It is SciPy's, but importing `scipy.stats` takes over half a second."""
    corpora, methods = ranks.shape
    tie_sizes = np.concatenate([np.unique(row, return_counts=True)[1] for row in ranks.to_numpy()])
    correction = 1 - (tie_sizes**3 - tie_sizes).sum() / (corpora * (methods**3 - methods))
    if correction == 0:  # every method ties on every corpus
        return 1.0
    squared_sums = np.square(ranks.sum()).sum()
    statistic = 12 / (corpora * methods * (methods + 1)) * squared_sums - 3 * corpora * (methods + 1)
    return float(chdtrc(methods - 1, max(0, statistic) / correction))


def _signed_ranks(gains: np.ndarray) -> np.ndarray:
    return np.sign(gains) * pd.Series(np.abs(gains)).rank().to_numpy()


def _wilcoxon(gains: np.ndarray) -> float:
    """The two-sided p-value for gains that are not 0. With ties, SciPy's is either slow or approximate."""
    if len(gains) > _EXACT_CORPORA:
        from scipy.stats import wilcoxon

        return float(wilcoxon(gains).pvalue)
    ranks = np.rint(2 * np.abs(_signed_ranks(gains))).astype(int)  # doubled, since tied gains share halves
    # The chance of each sum of the positive gains' ranks, if every sign were a coin's toss.
    chances = np.zeros(ranks.sum() + 1)
    chances[0] = 1
    for doubled_rank in ranks:
        chances = (chances + np.roll(chances, doubled_rank)) / 2
    smaller_sum = min(ranks[gains > 0].sum(), ranks[gains < 0].sum())
    return min(1.0, 2 * float(chances[: smaller_sum + 1].sum()))
