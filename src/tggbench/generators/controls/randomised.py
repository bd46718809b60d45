"""Controls that replace some or all edges by uniformly random ones."""

from itertools import pairwise

import numpy as np
from pydantic import Field

from tggbench.arrays import Floats
from tggbench.generators.controls.base import KEEPS_ALL, Control
from tggbench.generators.controls.pairs import PairSpace
from tggbench.generators.controls.rows import with_edges_moved, with_random_rows
from tggbench.graph import TemporalGraph
from tggbench.settings import Settings


class Random(Control):
    """Uniformly random edges, as many as each snapshot has."""

    name = "random"
    makes = ("direction", "times")
    given = ("the edge count of each snapshot",)

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        pairs = PairSpace(real)
        snapshots = [pairs.draw(count, rng) for count in real.edges_per_snapshot.tolist()]
        return with_random_rows(real, pairs.events(snapshots), rng, sides=real.sides)


class RewireSettings(Settings):
    rate: float = Field(default=0.25, ge=0, le=1)


class Rewire(Control):
    """The original with a share of its edges and feature values replaced at random."""

    name = "rewire"
    settings_type = RewireSettings
    makes = KEEPS_ALL
    settings: RewireSettings

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        pairs = PairSpace(real)
        # Rounding the running total keeps the rate right when snapshots have an edge or two.
        wanted = np.diff(np.round(self.settings.rate * real.offsets)).astype(np.int64)
        replaced = np.minimum(wanted, pairs.size - real.edges_per_snapshot)
        before, after = [], []
        for edges, count in zip(pairs.real_snapshots(), replaced.tolist(), strict=True):
            before.append(rng.permutation(edges))
            after.append(np.append(pairs.draw(count, rng, avoiding=edges), before[-1][count:]))
        return with_edges_moved(
            real,
            pairs.events(before),
            pairs.events(after),
            features=None if real.features is None else self._redraw(real.features, rng),
            labels=real.labels,
            sides=real.sides,
            info={"rate_achieved": int(replaced.sum()) / real.num_edges},
        )

    def _redraw(self, features: Floats, rng: np.random.Generator) -> Floats:
        linked = self.template.linked_nodes
        values = features[:, linked].reshape(-1, features.shape[2])
        for column in values.T:
            chosen = rng.choice(len(column), round(self.settings.rate * len(column)), replace=False)
            column[chosen] = rng.choice(column, len(chosen))
        redrawn = features.copy()
        redrawn[:, linked] = values.reshape(len(features), len(linked), -1)
        return redrawn


class Markov(Control):
    """Random edges that last and arise at the real rates, alike for every pair."""

    name = "markov"
    makes = ("direction", "times")
    given = ("the edge count of the first snapshot",)

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        pairs = PairSpace(real)
        observed = pairs.real_snapshots()
        kept = sum(len(np.intersect1d(*step, assume_unique=True)) for step in pairwise(observed))
        before, after = real.num_edges - len(observed[-1]), real.num_edges - len(observed[0])
        absent = pairs.size * (real.num_snapshots - 1) - before
        keep_rate, add_rate = kept / max(before, 1), (after - kept) / max(absent, 1)

        # A random start of the real size, so that no real edge is given away.
        snapshots = [np.sort(pairs.draw(len(observed[0]), rng))]
        for _ in observed[1:]:
            last = snapshots[-1]
            added = pairs.draw(rng.binomial(pairs.size - len(last), add_rate), rng, avoiding=last)
            snapshots.append(np.union1d(last[rng.random(len(last)) < keep_rate], added))
        rates = {"keep_rate": keep_rate, "add_rate": add_rate}
        return with_random_rows(real, pairs.events(snapshots), rng, sides=real.sides, info=rates)
