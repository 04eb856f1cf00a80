"""How many texts can go through unread at a target accuracy, judged from held-out documents."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from stclib.wording import counted, quoted

BIASED = (
    "Too few of these documents were drawn at random, so the promise also rests on those that the model picked "
    "for labelling, and is biased."
)
DRIFT = (
    "The texts are changing over time: the model does clearly worse on the latest training texts than on earlier "
    "ones, so it promises only what it surely reaches on those."
)
_CURVE_POINTS = 60


def exact_interval(right: np.ndarray | float, count: np.ndarray | int) -> tuple[np.ndarray, np.ndarray]:
    """Clopper and Pearson's 95% interval for a share."""
    low = betaincinv(right, count - right + 1, 0.025)
    high = betaincinv(right + 1, count - right, 0.975)
    return np.where(right > 0, low, 0.0), np.where(right < count, high, 1.0)


def target_text(target: float) -> str:
    return f"{100 * target:.10g}%"


class Found(NamedTuple):
    """Of a rare class's documents, those that are not lost: they get the right label, or go to a person."""

    label: str
    documents: int
    found: int


@dataclass(frozen=True)
class Tally:
    """Of some documents, how many got a label, and how many of those the right one."""

    documents: int
    accepted: int
    right: int
    rare: tuple[Found, ...] = field(default=(), kw_only=True)

    def found_text(self, kind: str) -> str:
        """A sentence on the rare classes, or ""."""
        present = [each for each in self.rare if each.documents]
        parts = [f"{found:,} of the {counted(count, kind)} of {quoted(label)}" for label, count, found in present]
        return f"Found, by the right label or by a person: {'; '.join(parts)}." if parts else ""

    @property
    def share(self) -> float:
        return self.accepted / self.documents if self.documents else 0.0

    @property
    def accuracy(self) -> float:
        return self.right / self.accepted if self.accepted else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        low, high = exact_interval(self.right, self.accepted)
        return float(low), float(high)


@dataclass(frozen=True)
class Promise(Tally):
    target: float
    threshold: float  # the least probability that gets a label; infinite when none does
    fallback: "Promise | None" = None  # when none does, the highest target that can be met
    is_biased: bool = False
    spares_rare: bool = False  # a rare class has raised the threshold
    follows_drift: bool = False  # the latest documents have raised it

    @property
    def needed(self) -> int:
        """The fewest documents, all of them right, that could show the target."""
        return math.ceil(round(self.target / (1 - self.target), 6))

    @property
    def split_text(self) -> str:
        automatic = round(100 * self.share)
        return f"about {automatic}% labelled automatically, {100 - automatic}% to a person"

    @property
    def summary(self) -> str:
        target = target_text(self.target)
        scarcest = min(self.rare, key=lambda found: found.documents, default=None)
        if self.accepted:
            said = f"{self.found_text('held-out text')} At {target} accuracy: {self.split_text}.".lstrip()
            if self.spares_rare:
                said += f" More go to a person than accuracy alone needs, so that {target} of a rare class are found."
        elif self.target < 1 and scarcest and scarcest.documents < self.needed:
            said = (
                f"There are too few texts of the rare class {quoted(scarcest.label)} to promise that {target} of them "
                f"are found: it takes at least {self.needed:,} that can be held out, and there are "
                f"{scarcest.documents:,}. No text gets a label."
            )
        elif self.spares_rare:
            said = f"{target} accuracy can only be reached by losing a rare class's texts. No text gets a label."
        elif self.target < 1 and self.documents < self.needed:
            said = (
                f"There are too few documents to tell whether {target} accuracy can be reached: it takes at least "
                f"{self.needed:,} that can be held out, and there are {self.documents:,}. No text gets a label."
            )
        else:
            said = (
                f"{target} accuracy cannot be reached, judging by {counted(self.documents, 'held-out document')}. "
                "No text gets a label."
            )
        if self.fallback:
            said += f" What can be reached is {target_text(self.fallback.target)}: {self.fallback.split_text}."
        if self.follows_drift:
            said += f" {DRIFT}"
        return f"{said} {BIASED}" if self.is_biased else said


@dataclass(frozen=True, eq=False)
class Ranked:
    """Documents in order of how sure a model was of them: by probability, or by confidence."""

    sureness: np.ndarray  # NaN for a document that gets no label at any threshold
    right: np.ndarray
    is_biased: bool = False
    rare: Mapping[str, np.ndarray] = field(default_factory=dict)  # a mask of each rare class's documents
    is_latest: np.ndarray | None = None  # if the documents have times, a mask of the last period

    @cached_property
    def _cuts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each distinct threshold, falling, with the number that it accepts and the number of those right."""
        known = ~np.isnan(self.sureness)
        negated, places, sizes = np.unique(-self.sureness[known], return_inverse=True, return_counts=True)
        return -negated, np.cumsum(sizes), np.cumsum(np.bincount(places, self.right[known], len(sizes))).astype(int)

    def at(self, threshold: float) -> Tally:
        accepted = self.sureness >= threshold
        is_lost = accepted & (self.right == 0)
        rare = tuple(Found(label, int(own.sum()), int((own & ~is_lost).sum())) for label, own in self.rare.items())
        return Tally(len(accepted), int(accepted.sum()), int(self.right[accepted].sum()), rare=rare)

    def _assured_found(self, own: np.ndarray, thresholds: np.ndarray) -> np.ndarray:
        """found / (documents + 1) for one class, at each threshold."""
        mistakes = np.sort(self.sureness[own & (self.right == 0) & ~np.isnan(self.sureness)])
        lost = len(mistakes) - np.searchsorted(mistakes, thresholds)
        return (own.sum() - lost) / (own.sum() + 1)

    def _assured_latest(self, thresholds: np.ndarray) -> np.ndarray:
        """1, unless the latest documents fare clearly worse. Then, the low end of their accuracy's interval."""
        is_latest = self.is_latest
        if is_latest is None or is_latest.all() or not is_latest.any():
            return np.ones(len(thresholds))
        if exact_interval(self.right[is_latest].sum(), is_latest.sum())[1] >= self.right[~is_latest].mean():
            return np.ones(len(thresholds))
        cuts, accepted, right = Ranked(self.sureness[is_latest], self.right[is_latest])._cuts
        lows = np.append(0, exact_interval(right, accepted)[0])
        return lows[np.searchsorted(-cuts, -thresholds, side="right")]

    def promise(self, target: float) -> Promise:
        """The lowest threshold at which right / (accepted + 1) reaches the target: the next text may be wrong.

        The share of each rare class that is found must reach it too, or the cheapest way would be to lose the class.
        If the latest documents fare clearly worse, tomorrow's may be worse still, so those must surely reach it.
        """
        thresholds, accepted, right = self._cuts
        overall = right / (accepted + 1)
        with_rare = np.min([overall, *(self._assured_found(own, thresholds) for own in self.rare.values())], axis=0)
        assured = np.minimum(with_rare, self._assured_latest(thresholds))

        def most_accepted(shares: np.ndarray) -> int:
            return int(accepted[shares >= target].max(initial=0))

        promise = partial(
            Promise,
            target=target,
            is_biased=self.is_biased,
            spares_rare=most_accepted(with_rare) < most_accepted(overall),
            follows_drift=most_accepted(assured) < most_accepted(with_rare),
        )
        reaching = np.flatnonzero(assured >= target)
        if len(reaching):
            threshold = float(thresholds[reaching[-1]])
            return promise(**vars(self.at(threshold)), threshold=threshold)
        best = math.floor(100 * assured.max(initial=0)) / 100
        fallback = self.promise(best) if 0 < best < target else None
        return promise(**vars(self.at(math.inf)), threshold=math.inf, fallback=fallback)

    def curve(self, thresholds: np.ndarray | None = None) -> pd.DataFrame:
        """Share and accuracy, with its interval, at these thresholds or at some that spread the share evenly."""
        cuts, accepted, right = self._cuts
        if thresholds is None:
            evenly = np.linspace(0, accepted.max(initial=0), _CURVE_POINTS + 1)[1:]
            thresholds = cuts[np.unique(np.searchsorted(accepted, evenly))] if len(cuts) else cuts
        thresholds = thresholds[thresholds <= cuts.max(initial=-np.inf)]  # a higher one accepts nothing
        places = np.searchsorted(-cuts, -thresholds, side="right") - 1
        accepted = accepted[places]
        right = right[places]
        low, high = exact_interval(right, accepted)
        shares = {"share": accepted / len(self.right), "accuracy": right / accepted, "low": low, "high": high}
        return pd.DataFrame({"threshold": thresholds, **shares})
