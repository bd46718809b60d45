"""Ways to hide a copy of a graph. Each takes the graph and a seed, so that they can be stacked."""

from collections.abc import Callable

import numpy as np

import tggbench
from tggbench import TemporalGraph
from tggbench.arrays import Ints, timed

Disguise = Callable[[TemporalGraph, int], TemporalGraph]

PADDING = 4
DELAY = 3


def control(name: str) -> Disguise:
    return lambda graph, seed: tggbench.generator(name).fit(graph).sample(seed)


def stacked(*steps: Disguise) -> Disguise:
    def disguise(graph: TemporalGraph, seed: int) -> TemporalGraph:
        for number, step in enumerate(steps):
            graph = step(graph, seed * len(steps) + number)
        return graph

    return disguise


def padded(graph: TemporalGraph, seed: int) -> TemporalGraph:
    """Four random edges are drawn for each real one."""
    noise = tggbench.generator("random").fit(graph)
    layers = [noise.sample(1_000 + PADDING * seed + layer).events for layer in range(PADDING)]
    return graph.with_events(np.vstack([graph.events, *layers]), sides=graph.sides)


def delayed(graph: TemporalGraph, seed: int) -> TemporalGraph:
    return _replayed(graph, (np.arange(graph.num_snapshots) - DELAY).clip(min=0))


def backwards(graph: TemporalGraph, seed: int) -> TemporalGraph:
    return _replayed(graph, np.flip(np.arange(graph.num_snapshots)))


def frozen(graph: TemporalGraph, seed: int) -> TemporalGraph:
    """The middle one of the snapshots that have an edge, at every time."""
    times = np.flatnonzero(graph.edges_per_snapshot)
    return _replayed(graph, np.full(graph.num_snapshots, times[len(times) // 2]))


def memorised(graph: TemporalGraph, seed: int) -> TemporalGraph:
    """Each real pair as often as in the original, but at random times."""
    rng = np.random.default_rng(seed)
    pairs, repeats = np.unique(graph.events[:, :2], axis=0, return_counts=True)
    times = [rng.choice(graph.num_snapshots, count, replace=False) for count in repeats]
    events = np.column_stack([pairs.repeat(repeats, axis=0), np.concatenate(times)])
    return graph.with_events(events, sides=graph.sides)


def nicked(graph: TemporalGraph, seed: int) -> TemporalGraph:
    """Each snapshot loses one edge, which is enough to defeat any test of equality."""
    sizes = graph.edges_per_snapshot
    lost = graph.offsets[:-1] + np.random.default_rng(seed).integers(sizes.clip(min=1))
    return graph.with_events(np.delete(graph.events, lost[sizes > 0], axis=0), sides=graph.sides)


def _replayed(graph: TemporalGraph, order: Ints) -> TemporalGraph:
    return graph.with_events(timed([graph.snapshot(t) for t in order]), sides=graph.sides)


renamed, shuffled = control("relabel"), control("shuffle")

SINGLE: dict[str, Disguise] = {
    "renamed": renamed,
    "padded": padded,
    "delayed": delayed,
    "reversed": backwards,
    "shuffled": shuffled,
    "frozen": frozen,
    "memorised": memorised,
}
STACKED: dict[str, Disguise] = {
    "renamed, padded": stacked(padded, renamed),
    "renamed, padded, shuffled": stacked(padded, shuffled, renamed),
    "renamed, memorised": stacked(memorised, renamed),
    "renamed, memorised, nicked": stacked(memorised, nicked, renamed),
    "renamed, shuffled, nicked": stacked(nicked, shuffled, renamed),
    "renamed, frozen": stacked(frozen, renamed),
}
