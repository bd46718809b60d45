"""An estimate of the two nearest by DTW, for series too long to compare every pair.

Two short outlines of each series rank the candidates, and the best of either ranking are searched
exactly. Means over time find series that are busy at like times. States at even steps along the
path find those that pass through like states, however long they rest in between.
"""

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.compiled import jit
from tggbench.metrics.privacy.nearest.bounds import Bounds, Singles
from tggbench.metrics.privacy.nearest.first_stage import FirstStage, warp_chosen
from tggbench.metrics.privacy.nearest.search import SeriesIndex

SHORTLIST = 64
_LONG_SERIES = 64
_SHORTER_BY = 16
_SHORTEST_OUTLINE = 16


def gains_by_shortlist(series: Singles) -> bool:
    return len(series) > SHORTLIST and series.shape[1] > _LONG_SERIES


class ShortlistIndex(SeriesIndex):
    """A distance that it gives is a true one, but a nearer candidate may have been missed."""

    def cells_per_query(self, queries: Singles) -> float:
        outlines = len(self._nodes) * _outline_length(queries) * _outline_length(self._series)
        return self._cells_against(queries, SHORTLIST * self._lengths.mean()) + 2 * outlines

    def _prepare(self) -> None:
        means, steps = _outlines(self._series)
        self._signatures = _signatures(means)[self._nodes]
        self._outlined = [
            FirstStage(outlines, self._nodes, Bounds(outlines), self._device)
            for outlines in (means, steps)
        ]

    def _warp(self, queries: Singles) -> Floats:
        chosen = self._shortlists(queries)
        found = warp_chosen(queries, self._series, self._nodes[chosen], self._bounds, self._device)
        squares = np.full((len(queries), len(self._nodes)), np.inf)
        np.put_along_axis(squares, chosen, found, axis=1)
        return squares

    def _shortlists(self, queries: Singles) -> Ints:
        outlines = _outlines(queries)
        by_means, by_steps = (
            stage.warp(outline).argsort(kind="stable").argsort(kind="stable")
            for stage, outline in zip(self._outlined, outlines, strict=True)
        )
        ranks = np.minimum(by_means, by_steps)
        # Among many near twins, rounding in the rankings could lose a query's exact copy.
        gaps = np.abs(_signatures(outlines[0])[:, None] - self._signatures)
        np.put_along_axis(ranks, gaps.argsort(kind="stable")[:, :2], -1, axis=1)
        return np.sort(ranks.argsort(kind="stable")[:, :SHORTLIST])


def _outline_length(series: AnyArray) -> int:
    length: int = series.shape[1]
    return min(length, max(_SHORTEST_OUTLINE, length // _SHORTER_BY))


def _outlines(series: Singles) -> tuple[Singles, Singles]:
    length = _outline_length(series)
    return _means(series, length), _even_steps(series, length)


def _signatures(outlines: Singles) -> Floats:
    """A number for each, by which equal outlines are found."""
    flat = outlines.reshape(len(outlines), -1)
    return np.asarray(np.einsum("ij,j->i", flat, np.sin(np.arange(1, flat.shape[1] + 1))))


@jit
def _means(series: Singles, length: int) -> Singles:
    count, snapshots, width = series.shape
    means = np.zeros((count, length, width), np.float32)
    for node in range(count):
        for part in range(length):
            start, stop = part * snapshots // length, (part + 1) * snapshots // length
            share = np.float32(1 / (stop - start))
            for t in range(start, stop):
                for column in range(width):
                    means[node, part, column] += share * series[node, t, column]
    return means


@jit
def _even_steps(series: Singles, length: int) -> Singles:
    count, snapshots, width = series.shape
    steps, travelled = np.empty((count, length, width), np.float32), np.zeros(snapshots)
    for node in range(count):
        for t in range(1, snapshots):
            square = np.float32(0)
            for column in range(width):
                square += (series[node, t, column] - series[node, t - 1, column]) ** 2
            travelled[t] = travelled[t - 1] + np.sqrt(square)
        t = 0
        for step in range(length):
            while t + 1 < snapshots and travelled[t] * (length - 1) < travelled[-1] * step:
                t += 1
            for column in range(width):
                steps[node, step, column] = series[node, t, column]
    return steps
