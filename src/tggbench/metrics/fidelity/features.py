"""Quantiles of the node features in each snapshot."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.graph import TemporalGraph


@dataclass(frozen=True)
class FeatureScale:
    """Each column's mean and deviation in the original. A constant column is only centred."""

    mean: Floats
    deviation: Floats


def feature_scale(graph: TemporalGraph, features: Floats, population: str) -> FeatureScale:
    values = np.concatenate([features[t, nodes] for t, nodes in _described(graph, population)])
    # Rounding gives a constant column a tiny deviation, which would blow its distances up.
    is_constant = values.min(axis=0) == values.max(axis=0)
    # Powers of two change no digit, and keep the squares of extreme values within range.
    _, exponents = np.frexp(np.abs(values).max(axis=0))
    scaled = np.ldexp(values, -exponents)
    mean, deviation = np.ldexp([scaled.mean(axis=0), scaled.std(axis=0)], exponents)
    return FeatureScale(mean, np.where(is_constant, 1.0, deviation))


def feature_quantiles(
    graph: TemporalGraph,
    features: Floats,
    scale: FeatureScale,
    quantiles: Sequence[float],
    population: str,
) -> Floats:
    """D x T x Q standardised quantiles; 0 in an empty snapshot."""
    series = np.zeros((graph.num_features, graph.num_snapshots, len(quantiles)))
    for t, nodes in _described(graph, population):
        standardised = (features[t, nodes] - scale.mean) / scale.deviation
        series[:, t] = np.quantile(standardised, quantiles, axis=0).T
    return series


def _described(graph: TemporalGraph, population: str) -> Iterator[tuple[int, Ints]]:
    for t in np.flatnonzero(graph.edges_per_snapshot).tolist():
        yield t, np.unique(graph.snapshot(t)) if population == "active" else graph.linked_nodes
