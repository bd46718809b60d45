"""Which items get the high values of a quantity: a Gaussian copula with no real id in it.

An item's score is the sum of an effect for each of its traits, a random term for each group that
it is in, and noise. Values drawn from a histogram are dealt out in the order of the scores.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import NormalDist
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from tggbench.arrays import AnyArray, Floats, Ints, Mask
from tggbench.generators.dressing.histogram import (
    MIN_OWNERS,
    MIN_ROWS,
    Histogram,
    grid_cells,
    histogram_of,
    merged,
    rising_draws,
)
from tggbench.settings import Settings

Share = Annotated[float, Field(ge=0, le=1)]
_PASSES = 3
_LEAST_NOISE = 0.01


@dataclass(frozen=True)
class Items:
    """What is known of each item, in the original and in a sample alike."""

    traits: Mapping[str, tuple[Ints, Ints]]
    """A count or a wait, and the node that it speaks of."""
    groups: Mapping[str, Ints]
    """Numbers that items share. The last kind of group lies within all the others."""

    def take(self, rows: Ints | Mask) -> "Items":
        traits = {name: (of[rows], who[rows]) for name, (of, who) in self.traits.items()}
        return Items(traits, {name: group[rows] for name, group in self.groups.items()})


class Step(Settings):
    """The effect of a trait from ``least`` up to the next step, in standard deviations."""

    least: int = Field(ge=0, lt=2**63)
    effect: float = Field(ge=-1e6, le=1e6)


class Leaning(Settings):
    effects: dict[str, tuple[Step, ...]] = Field(default_factory=dict)
    shared: dict[str, Share] = Field(default_factory=dict)
    """The variance of each kind of group's term."""
    noise: Share = 1

    @classmethod
    def fit(cls, levels: Ints, items: Items) -> Self:
        """``levels`` are grid cells or 0 and 1, so that no exact value is read."""
        if len(levels) < MIN_ROWS or levels.min() == levels.max():
            return cls()
        scores = _normal_scores(levels)
        classes = {name: _classes(*trait) for name, trait in items.traits.items()}
        sizes = {name: np.bincount(member) for name, (_, member) in classes.items()}
        effects = {name: np.zeros(len(size)) for name, size in sizes.items()}
        left = scores.copy()
        for _ in range(_PASSES):
            for name, (_, member) in classes.items():
                change = np.bincount(member, left) / sizes[name]
                effects[name] += change
                left -= change[member]
        explained = min(float(np.var(scores - left)), 1)
        shared = _shared_variances(left, items.groups)
        scale = min((1 - explained) / max(sum(shared.values()), 1e-9), 1)
        shared = {name: round(scale * variance, 2) for name, variance in shared.items()}
        return cls(
            effects={
                name: tuple(
                    Step(least=least, effect=round(effect, 2) + 0)
                    for least, effect in zip(starts, effects[name].tolist(), strict=True)
                )
                for name, (starts, _) in classes.items()
                if len(starts) > 1
            },
            shared=shared,
            noise=round(max(1 - explained - sum(shared.values()), _LEAST_NOISE), 2),
        )

    def scores(self, items: Items, rng: np.random.Generator) -> Floats:
        size = len(next(iter(items.groups.values())))
        scores = rng.normal(0, self.noise**0.5, size)
        for name, (values, _) in items.traits.items():
            if steps := self.effects.get(name):
                member = np.searchsorted([step.least for step in steps[1:]], values, side="right")
                scores += np.array([step.effect for step in steps])[member]
        for name, group in items.groups.items():
            if variance := self.shared.get(name):
                scores += rng.normal(0, variance**0.5, group.max(initial=0) + 1)[group]
        return scores


class Quantity(Settings):
    """A whole number for each item."""

    histogram: Histogram
    leaning: Leaning

    @classmethod
    def fit(cls, values: AnyArray, senders: Ints, items: Items) -> Self:
        cells = grid_cells(values)
        return cls(histogram=histogram_of(cells, senders), leaning=Leaning.fit(cells, items))

    def draw(self, items: Items, rng: np.random.Generator) -> AnyArray:
        order = np.argsort(self.leaning.scores(items, rng))  # normal draws have no ties
        rising = rising_draws(self.histogram, len(order), rng)
        values = np.empty_like(rising)
        values[order] = rising
        return values


class Choice(Settings):
    """Yes or no for each item."""

    share: Share
    leaning: Leaning

    @classmethod
    def fit(cls, chosen: Mask, items: Items) -> Self:
        yes = int(chosen.sum())
        is_common = min(yes, len(chosen) - yes) >= MIN_ROWS
        leaning = Leaning.fit(chosen.astype(np.int64), items) if is_common else Leaning()
        return cls(share=float(f"{yes / max(len(chosen), 1):.3g}"), leaning=leaning)

    def draw(self, items: Items, rng: np.random.Generator) -> Mask:
        scores = self.leaning.scores(items, rng)
        others = len(scores) - int(self.share * len(scores) + rng.random())
        if others >= len(scores):
            return np.zeros(len(scores), bool)
        chosen: Mask = scores >= np.partition(scores, others)[others]
        return chosen


def _normal_scores(levels: Ints) -> Floats:
    """The mean of a normal variable within each level, over the variance of those means.

    Coarse levels weaken every effect by about that variance, which the division undoes.
    """
    normal, counts = NormalDist(), np.bincount(levels)
    shares = counts / len(levels)
    below = np.cumsum(counts)[:-1] / len(levels)
    heights = [0, *(normal.pdf(normal.inv_cdf(p)) if p else 0 for p in below), 0]
    means = -np.diff(heights) / np.where(counts, shares, 1)
    scores: Floats = (means / (shares @ means**2))[levels]
    return scores


def _classes(values: Ints, owners: Ints) -> tuple[list[int], Ints]:
    """Octaves, merged where they are thin: the least value of each, and each item's class."""
    octaves = np.frexp(values)[1].astype(np.int64)
    starts = sorted(run.start for run in merged(octaves, owners))
    member = np.searchsorted(starts, np.arange(octaves.max() + 1), side="right") - 1
    return [min(2**start // 2, 2**62) for start in starts], member[octaves]


def _shared_variances(left: Floats, groups: Mapping[str, Ints]) -> dict[str, float]:
    *outer, inner = groups
    sizes = np.bincount(groups[inner])
    used = np.flatnonzero(sizes)
    means = np.bincount(groups[inner], left)[used] / sizes[used]
    found = {}
    for name in outer:  # from the inner groups' means, so that their own term is left out
        group = np.zeros(len(sizes), np.int64)
        group[groups[inner]] = groups[name]
        found[name] = _covariance_within(means, group[used])
    found[inner] = max(_covariance_within(left, groups[inner]) - sum(found.values()), 0)
    return found


def _covariance_within(values: Floats, group: Ints) -> float:
    sizes = np.bincount(group)
    several = sizes > 1
    if several.sum() < MIN_OWNERS:
        return 0
    products = np.bincount(group, values) ** 2 - np.bincount(group, values**2)
    return max(float((products[several] / (sizes[several] - 1)).sum() / sizes[several].sum()), 0)
