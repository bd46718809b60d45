"""What the report's figures need of one graph, as small JSON that holds no node's id."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray, Floats
from tggbench.bins import Bins
from tggbench.graph import TemporalGraph

MAX_POINTS = 120
MAX_EDGES = 200
_SCALARS = ("nodes", "average_clustering", "average_path_length")
_DISTRIBUTIONS = ("degree", "closeness")
_SECONDS = {"day": 86_400, "hour": 3_600, "minute": 60, "second": 1}
_BAND = (0.1, 0.5, 0.9)


def portrait(
    graph: TemporalGraph,
    series: Mapping[str, Floats] | None,
    quantiles: Sequence[float],
    like: TemporalGraph | None = None,
) -> dict[str, Any]:
    """A few statistics over time, and three snapshots.

    ``series`` is what ``snapshot_statistics`` gave for these ``quantiles``, if it was run. Each
    statistic has one line, or three at the ``levels`` nearest to 0.1, 0.5 and 0.9. A point is
    the mean of ``window`` snapshots, because taking every n-th would alias a daily rhythm.
    The snapshots are those with edges that lie nearest in time to the ones shown of ``like``.
    """
    length = graph.num_snapshots
    window = -(-length // MAX_POINTS)
    columns = [int(np.abs(np.subtract(quantiles, level)).argmin()) for level in _BAND]
    chosen: dict[str, AnyArray] = {"edges": graph.edges_per_snapshot[:, None]}
    if series is not None:
        chosen |= {name: series[name] for name in _SCALARS}
        chosen |= {name: series[name][:, columns] for name in _DISTRIBUTIONS}
    times = _moments(graph, like or graph)
    return {
        "length": length,
        "window": window,
        "bin": bin_width(graph.bins),
        "levels": [float(quantiles[column]) for column in columns],
        "lines": {
            name: [_stored_means(line, window) for line in lines.T]
            for name, lines in chosen.items()
            if np.isfinite(lines).all()
        },
        "snapshots": [_sketch(graph, time) for time in times],
    }


def _moments(graph: TemporalGraph, like: TemporalGraph) -> list[int]:
    """Near the times by which ``like`` has had 1/6, 1/2 and 5/6 of its edges."""
    if not (graph.num_edges and like.num_edges):
        return []
    linked = np.flatnonzero(graph.edges_per_snapshot)
    wanted = like.events[like.num_edges * np.array([1, 3, 5]) // 6, 2]
    return sorted({int(linked[np.abs(linked - time).argmin()]) for time in wanted})


def bin_width(bins: Bins | None) -> dict[str, Any] | None:
    """In the largest unit that fits. The dates themselves stay out of a report."""
    if bins is None:
        return None
    size, unit = bins.width, "month" if bins.months else "time unit"
    if bins.dates and not bins.months:
        unit = next((name for name, seconds in _SECONDS.items() if size >= seconds), "second")
        size /= _SECONDS[unit]
    return {"size": float(size), "unit": unit, "evenly": bins.num_snapshots == bins.count}


def window_means(line: AnyArray, window: int) -> AnyArray:
    starts = np.arange(0, len(line), window)
    return np.asarray(np.add.reduceat(line, starts) / np.diff(starts, append=len(line)))


def _stored_means(line: AnyArray, window: int) -> list[float]:
    return [float(f"{mean:.4g}") for mean in window_means(line, window).round(9)]


def _sketch(graph: TemporalGraph, time: int) -> dict[str, Any]:
    """A snapshot, or the edges among its busiest nodes. A node's number is its rank by degree."""
    edges = graph.snapshot(time)
    nodes, ends, degrees = np.unique(edges.ravel(), return_inverse=True, return_counts=True)
    ranks = np.argsort(np.argsort(-degrees, kind="stable"))  # no ties
    ranked = np.sort(ranks[ends].reshape(-1, 2), axis=1)
    shown = ranked[np.lexsort(ranked.T)[:MAX_EDGES]]
    return {"time": time, "nodes": len(nodes), "edges": len(edges), "shown": shown.T.tolist()}
