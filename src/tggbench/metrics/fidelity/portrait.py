"""What the report's figures need of one graph, as small JSON that holds no node's id."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray, Floats
from tggbench.graph import TemporalGraph

MAX_POINTS = 120
MAX_EDGES = 200
_SCALARS = ("nodes", "average_clustering", "average_path_length")
_DISTRIBUTIONS = ("degree", "closeness")
_BAND = (0.1, 0.5, 0.9)


def portrait(
    graph: TemporalGraph, series: Mapping[str, Floats] | None, quantiles: Sequence[float]
) -> dict[str, Any]:
    """A few statistics over time, and three snapshots.

    ``series`` is what ``snapshot_statistics`` gave for these ``quantiles``, if it was run. Each
    statistic has one line, or three at the ``levels`` nearest to 0.1, 0.5 and 0.9. A point is
    the mean of ``window`` snapshots, because taking every n-th would alias a daily rhythm.
    """
    length = graph.num_snapshots
    window = -(-length // MAX_POINTS)
    columns = [int(np.abs(np.subtract(quantiles, level)).argmin()) for level in _BAND]
    chosen: dict[str, AnyArray] = {"edges": graph.edges_per_snapshot[:, None]}
    if series is not None:
        chosen |= {name: series[name] for name in _SCALARS}
        chosen |= {name: series[name][:, columns] for name in _DISTRIBUTIONS}
    # The times depend on the length alone, so that graphs of one length show the same moments.
    times = sorted({length * sixths // 6 for sixths in (1, 3, 5)})
    return {
        "length": length,
        "window": window,
        "levels": [float(quantiles[column]) for column in columns],
        "lines": {
            name: [_window_means(line, window) for line in lines.T]
            for name, lines in chosen.items()
            if np.isfinite(lines).all()
        },
        "snapshots": [_sketch(graph, time) for time in times],
    }


def _window_means(line: AnyArray, window: int) -> list[float]:
    starts = np.arange(0, len(line), window)
    means = np.add.reduceat(line, starts) / np.diff(starts, append=len(line))
    return [float(f"{mean:.4g}") for mean in means.round(9)]


def _sketch(graph: TemporalGraph, time: int) -> dict[str, Any]:
    """A snapshot, or the edges among its busiest nodes. A node's number is its rank by degree."""
    edges = graph.snapshot(time)
    nodes, ends, degrees = np.unique(edges.ravel(), return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-degrees, kind="stable"))  # no ties
    ranked = np.sort(ranks[ends].reshape(-1, 2), axis=1)
    shown = ranked[np.lexsort(ranked.T)[:MAX_EDGES]]
    return {"time": time, "nodes": len(nodes), "edges": len(edges), "shown": shown.T.tolist()}
