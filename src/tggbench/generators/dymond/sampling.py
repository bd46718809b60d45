"""Drawing a graph from a fitted DYMOND model."""

from dataclasses import dataclass
from math import comb

import numpy as np

from tggbench.arrays import Floats, Ints, offsets_of
from tggbench.errors import InputError
from tggbench.generators.dymond.fitting import EQUAL2, EQUAL3, HUB, OUTLIER, SPOKE, MotifModel
from tggbench.generators.dymond.settings import DymondSettings
from tggbench.generators.dymond.skipping import LargeSample
from tggbench.generators.dymond.triples import Taken, TriplePool
from tggbench.generators.dymond.volume import Volume
from tggbench.progress import progress

MAX_MOTIFS_AT_ONCE = 50_000_000
# Motifs that never appear are skipped only when they are many and nearly all.
_SKIP_ABOVE_MOTIFS = 5000
_SKIP_BELOW_VISIBLE = 0.02
# Wedges and triangles are drawn exactly while that takes a few seconds in all.
_LIST_UP_TO_MOTIFS = 1_000_000


@dataclass(frozen=True)
class _Shape:
    """Slot 0 of a motif is its centre, and slots 1 and 2 are its sides."""

    name: str
    centre_role: int
    side_role: int
    edges: tuple[tuple[int, int], ...]


_RICHEST_FIRST = (
    _Shape("triangles", EQUAL3, EQUAL3, ((0, 1), (0, 2), (1, 2))),
    _Shape("wedges", HUB, SPOKE, ((0, 1), (0, 2))),
    _Shape("single_edges", OUTLIER, EQUAL2, ((1, 2),)),
)


class MotifSampler:
    """One draw. It spends a copy of the role counts, so the fitted model never changes."""

    def __init__(
        self, model: MotifModel, num_snapshots: int, settings: DymondSettings, seed: int
    ) -> None:
        self._model, self._num_snapshots, self._settings = model, num_snapshots, settings
        self._rng = np.random.default_rng(seed)
        if settings.arrivals == "shuffled":
            self.arrivals = self._rng.permutation(model.arrivals)
        else:
            waits = self._rng.exponential(model.arrivals.mean(), len(model.arrivals))
            self.arrivals = np.floor(waits).astype(np.int64)
        # Nodes are numbered by arrival below, so that those present are always a prefix.
        self._order = np.argsort(self.arrivals, kind="stable")
        self._fitted_roles = model.roles[self._order]
        self._roles = self._fitted_roles.copy()
        self.report = {
            f"{what}/{shape.name}": 0
            for what in ("motifs", "shortfall")
            for shape in _RICHEST_FIRST
        }
        """The motifs drawn of each shape, and how many more were wanted but had no weight."""
        scaled = sum(self._fitted(s) * self._edges_each(s, num_snapshots) for s in _RICHEST_FIRST)
        self.volume = Volume(fitted=scaled / settings.rate_scale, scaled=scaled)

    def events(self) -> Ints:
        """Rows (u, v, t), with repeats where motifs share an edge."""
        present = offsets_of(self.arrivals, self._num_snapshots).tolist()
        all_triples = comb(len(self.arrivals), 3)
        parts = [np.empty((0, 3), np.int64)]
        with progress("dymond: drawing", self._num_snapshots) as show:
            for t in range(self._num_snapshots):
                old, arrived = present[t], present[t + 1]
                offered, taken = comb(arrived, 3) - comb(old, 3), Taken()
                for shape in _RICHEST_FIRST if offered else ():
                    due = self._fitted(shape) * offered / all_triples
                    self.volume.arrived += due * self._edges_each(shape, self._num_snapshots)
                    self.volume.lived += due * self._edges_each(shape, self._remaining(t))
                    if wanted := round(due):
                        pool = self._pool(shape, old, arrived)
                        taken, events = self._add_motifs(shape, pool, wanted, taken, t)
                        parts += events
                show(t + 1, "")
        rows = np.concatenate(parts)
        rows[:, :2] = self._order[rows[:, :2]]
        self.volume.appeared = len(rows)
        return rows

    def _fitted(self, shape: _Shape) -> int:
        return int(self._model.triples[len(shape.edges) - 1])

    def _rate(self, shape: _Shape) -> float:
        return float(self._model.rates[len(shape.edges) - 1]) * self._settings.rate_scale

    def _remaining(self, t: int) -> int:
        """The authors' code rounds each wait up, so that nothing appears at its own t."""
        return self._num_snapshots - t - (not self._settings.appear_on_arrival)

    def _edges_each(self, shape: _Shape, snapshots: int) -> float:
        return len(shape.edges) * self._rate(shape) * snapshots

    def _pool(self, shape: _Shape, old: int, arrived: int) -> TriplePool:
        # Normalising would turn the rounding error of a spent count into a certainty.
        counts = np.where(self._roles[:arrived] > 1e-9, self._roles[:arrived], 0)
        totals = counts.sum(axis=1, keepdims=True)
        chances = counts / np.where(totals > 0, totals, 1)
        own_roles = sorted({shape.centre_role, shape.side_role})
        activity = self._fitted_roles[:arrived, own_roles].sum(axis=1)
        if not self._settings.activity_weight:
            activity = np.ones(arrived)
        return TriplePool(chances[:, shape.centre_role], chances[:, shape.side_role], activity, old)

    def _add_motifs(
        self, shape: _Shape, pool: TriplePool, wanted: int, taken: Taken, t: int
    ) -> tuple[Taken, list[Ints]]:
        """Draw one shape's motifs among the arrivals at ``t``: all now taken, and their events."""
        rng, rate, remaining = self._rng, self._rate(shape), self._remaining(t)
        available = pool.available(taken, rng)
        count = min(wanted, available)
        self.report[f"motifs/{shape.name}"] += count
        self.report[f"shortfall/{shape.name}"] += wanted - count
        self.volume.wanted += wanted * self._edges_each(shape, remaining)
        self.volume.drawn += count * self._edges_each(shape, remaining)
        self.volume.expected += count * self._edges_each(shape, remaining) / (1 + rate)

        visible_share = rate * remaining / (1 + rate * remaining)
        visible, taken = self._draw(shape, pool, count, available, visible_share, taken)
        if not len(visible):
            return taken, []
        slots = _centre_first(pool.nodes(visible), pool.centre, rng)
        motif, offset = appearances(len(visible), rate, remaining, rng)
        if self._settings.spend_roles:
            np.subtract.at(self._roles[:, shape.centre_role], slots[0, motif], 1)
            np.subtract.at(self._roles[:, shape.side_role], slots[1:, motif].ravel(), 1)
        times = self._num_snapshots - remaining + offset
        return taken, [
            np.column_stack([slots[a, motif], slots[b, motif], times]) for a, b in shape.edges
        ]

    def _draw(
        self,
        shape: _Shape,
        pool: TriplePool,
        count: int,
        available: int,
        visible_share: float,
        taken: Taken,
    ) -> tuple[Ints, Taken]:
        """Of ``count`` motifs, those that ever appear; and ``taken`` with them all."""
        rng, is_poorest = self._rng, shape is _RICHEST_FIRST[-1]
        few = int(rng.binomial(count, visible_share))
        may_skip = is_poorest or self._fitted(shape) > _LIST_UP_TO_MOTIFS
        if may_skip and count > _SKIP_ABOVE_MOTIFS and visible_share < _SKIP_BELOW_VISIBLE:
            if is_poorest and not few:
                return np.empty(0, np.int64), taken
            manner = {"is_whole_pool": count == available, "by_centre": not is_poorest}
            large = LargeSample(pool, count, few, taken, rng, **manner)
            rest = [] if is_poorest else [large.hidden_rest()]
            return large.visible, taken.plus(large.visible, *rest)
        if count > MAX_MOTIFS_AT_ONCE:
            raise InputError(
                f"DYMOND would have to hold {count:,} {shape.name} at once, and the limit is "
                f"{MAX_MOTIFS_AT_ONCE:,}. Narrower bins give fewer."
            )
        drawn = pool.draw(count, taken, rng)
        return rng.choice(drawn, min(few, len(drawn)), replace=False), taken.plus(drawn)


def _centre_first(nodes: Ints, chances: Floats, rng: np.random.Generator) -> Ints:
    """Pick each triple's centre by its chance of that role, which is positive for one at least."""
    sums = np.cumsum(chances[nodes], axis=0)
    centre = (rng.random(nodes.shape[1]) * sums[2] >= sums[:2]).sum(axis=0)
    return np.take_along_axis(nodes, (centre + np.arange(3)[:, None]) % 3, axis=0)


def appearances(
    motifs: int, rate: float, remaining: int, rng: np.random.Generator
) -> tuple[Ints, Ints]:
    """(motif, snapshot below ``remaining``) for motifs that are known to appear at least once.

    With its own rate exponential of mean mu, a motif's chance per snapshot is Beta(1, 1 / mu). It
    first appears before j with probability mu j / (1 + mu j), and having first appeared at j its
    chance is Beta(2, 1 / mu + j).
    """
    share = rng.random(motifs)
    first = share * remaining / (1 + rate * remaining * (1 - share))
    motif, offset = np.arange(motifs), np.minimum(first.astype(np.int64), remaining - 1)
    chance = np.maximum(rng.beta(2, 1 / rate + offset), 1e-300)
    found = []
    while len(motif):
        found.append(np.stack([motif, offset]))
        offset = offset + np.minimum(rng.geometric(chance[motif]), remaining)
        motif, offset = motif[offset < remaining], offset[offset < remaining]
    motif, offset = np.concatenate(found, axis=1)
    return motif, offset
