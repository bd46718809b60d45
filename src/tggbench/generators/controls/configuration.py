"""The control that keeps every degree and nothing else."""

import numpy as np
from pydantic import Field

from tggbench.arrays import Ints, Mask, timed
from tggbench.compiled import jit
from tggbench.generators.controls.base import Control
from tggbench.generators.controls.rows import with_edges_moved
from tggbench.graph import TemporalGraph, side_zero_first
from tggbench.settings import Settings

_ATTEMPTS_AT_ONCE = 2**20


class ConfigurationSettings(Settings):
    attempts_per_edge: int = Field(default=30, ge=1)


class Configuration(Control):
    """Random edges that keep each node's real degree in each snapshot."""

    name = "configuration"
    makes = ("direction", "times", "amounts")
    given = ("each node's degree in each snapshot",)
    settings_type = ConfigurationSettings
    settings: ConfigurationSettings

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        real, rng = self.template, np.random.default_rng(seed)
        snapshots = []
        for t in range(real.num_snapshots):
            edges = side_zero_first(real.snapshot(t), real.sides)
            # Counting attempts rather than successes makes every outcome equally likely.
            attempts = self.settings.attempts_per_edge * len(edges) if len(edges) > 1 else 0
            for done in range(0, attempts, _ATTEMPTS_AT_ONCE):
                picks = rng.integers(len(edges), size=(min(_ATTEMPTS_AT_ONCE, attempts - done), 2))
                flips = (rng.random(len(picks)) < 0.5) & (real.sides is None)
                _swap(edges, picks, flips, real.num_nodes)
            snapshots.append(edges)
        before = side_zero_first(real.events[:, :2], real.sides)
        events = np.column_stack([before, real.events[:, 2]])
        return with_edges_moved(real, events, timed(snapshots), sides=real.sides)


@jit
def _key(u: int, v: int, size: int) -> int:
    return min(u, v) * size + max(u, v)


@jit
def _swap(edges: Ints, picks: Ints, flips: Mask, size: int) -> None:
    """Turn a-b and c-d into a-d and c-b, unless that makes a loop or a repeat."""
    present = {_key(edges[i, 0], edges[i, 1], size): True for i in range(len(edges))}
    for attempt in range(len(picks)):
        first, second = picks[attempt, 0], picks[attempt, 1]
        a, b, c, d = edges[first, 0], edges[first, 1], edges[second, 0], edges[second, 1]
        if flips[attempt]:
            c, d = d, c
        if a == d or c == b or _key(a, d, size) in present or _key(c, b, size) in present:
            continue
        del present[_key(a, b, size)], present[_key(c, d, size)]
        present[_key(a, d, size)] = present[_key(c, b, size)] = True
        edges[first, 1], edges[second, 0], edges[second, 1] = d, c, b
