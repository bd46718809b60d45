"""Statistics of each snapshot, as series over time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy.linalg  # noqa: F401  (loads the BLAS that Numba calls, so that it can be limited)
from threadpoolctl import ThreadpoolController

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.graph import TemporalGraph
from tggbench.metrics.fidelity import centrality
from tggbench.metrics.fidelity.paths import distance_sums
from tggbench.metrics.fidelity.snapshots import SnapshotBatch, batch_ranges, build_batch, is_huge
from tggbench.metrics.fidelity.spectrum import laplacian_spectrum
from tggbench.metrics.fidelity.triangles import weight_among_neighbours
from tggbench.metrics.steps import map_in_steps

_THREAD_POOLS = ThreadpoolController()
_FROM_PATHS = ("closeness", "diameter", "average_path_length")


class Statistics(dict[str, Floats]):
    """Series by name: T x Q for a distribution, and T x 1 for a scalar."""

    def __init__(self, series: Mapping[str, Floats], estimated: Iterable[str]) -> None:
        super().__init__(series)
        self.estimated = frozenset(estimated)


def snapshot_statistics(
    graph: TemporalGraph, quantiles: Sequence[float], population: str, seed: int = 0
) -> Statistics:
    """The 13 structural statistics. ``seed`` matters only to those that are estimated.

    An empty snapshot gives 0 throughout. A top eigenvector that has not converged gives NaN.
    """
    describe = partial(_describe, graph, np.array(quantiles, np.float64), population, seed)
    # The threads are ours: BLAS threads on top would oversubscribe, and change the rounding.
    with _THREAD_POOLS.limit(limits=1, user_api="blas"):
        parts = map_in_steps(describe, batch_ranges(graph), "Describing snapshots", graph.num_edges)
    series = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return Statistics(series, (name for part in parts for name in part.estimated))


def _describe(
    graph: TemporalGraph, quantiles: Floats, population: str, seed: int, times: range
) -> Statistics:
    batch = build_batch(graph, times)
    csr = batch.indptr, batch.neighbours
    snapshot = batch.snapshot
    active = np.diff(batch.snapshot_starts)
    size = active if population == "active" else np.where(active, len(graph.linked_nodes), 0)
    nodes = _Population(batch, size, quantiles)

    degree = np.diff(batch.indptr)
    others = size[snapshot] - 1
    triangles = weight_among_neighbours(*csr, np.ones_like(batch.neighbours))
    neighbour_pairs = degree * (degree - 1) // 2
    clustering = _ratio(triangles, neighbour_pairs)

    distances, component_diameters, paths_are_estimated = distance_sums(batch, seed)
    component_sizes = np.diff(batch.component_starts)
    reachable = np.repeat(component_sizes - 1, component_sizes)
    diameter = np.zeros(batch.num_snapshots, np.int64)
    np.maximum.at(diameter, batch.component_snapshot, component_diameters)

    largest, projection = centrality.top_eigenspace(
        *csr, batch.component_starts, batch.snapshot_starts, centrality.MAX_BASIS
    )
    alphas = np.minimum(0.1, _ratio(np.full_like(largest, 0.9), largest))
    katz = centrality.katz_solution(*csr, batch.snapshot_starts, alphas)
    # Before scaling, an isolated node has Katz centrality 1.
    katz_scale = _ratio(np.ones_like(largest), np.sqrt(nodes.total(katz**2) + size - active))
    katz_scale[np.isinf(largest)] = np.nan

    eigenvalues, spectrum_is_estimated = laplacian_spectrum(batch, seed, is_huge(graph))
    degrees = nodes.quantiles_of(degree)
    series = {
        "spectral": nodes.quantiles_of(eigenvalues),
        "degree": degrees,
        "degree_centrality": degrees / np.maximum(size - 1, 1)[:, None],
        "local_clustering": nodes.quantiles_of(clustering),
        "closeness": nodes.quantiles_of(reachable / distances * reachable / others),
        "eigenvector": nodes.quantiles_of(
            projection / np.sqrt(nodes.total(projection**2))[snapshot]
        ),
        "katz": nodes.quantiles_of(katz, isolated=1.0) * katz_scale[:, None],
        "average_clustering": _ratio(nodes.total(clustering), size)[:, None],
        "transitivity": _ratio(nodes.total(triangles), nodes.total(neighbour_pairs))[:, None],
        "diameter": diameter[:, None].astype(np.float64),
        "average_path_length": _ratio(nodes.total(distances), nodes.total(reachable))[:, None],
        "edges": nodes.total(degree)[:, None] / 2,
        "nodes": active[:, None].astype(np.float64),
    }
    estimated = ["spectral"] if spectrum_is_estimated else []
    return Statistics(series, [*estimated, *(_FROM_PATHS if paths_are_estimated else [])])


@dataclass(frozen=True)
class _Population:
    """The nodes described in each snapshot: its vertices, and isolated nodes up to ``size``."""

    batch: SnapshotBatch
    size: Ints
    quantiles: Floats

    def total(self, values: AnyArray) -> Floats:
        sums = np.bincount(self.batch.snapshot, values, self.batch.num_snapshots)
        return sums.astype(np.float64)

    def quantiles_of(self, values: AnyArray, isolated: float = 0.0) -> Floats:
        """Linear quantiles. The isolated nodes' value is the lowest, so they need not be listed."""
        starts = self.batch.snapshot_starts[:, None]
        ordered = np.append(values[np.lexsort((values, self.batch.snapshot))], isolated)
        top_rank = self.size[:, None] - 1

        def at(rank: Ints) -> Floats:
            index = starts[1:] - 1 - (top_rank - rank)
            return ordered[np.where(index >= starts[:-1], index, -1)]

        position = self.quantiles * top_rank
        rank = np.floor(position).astype(np.int64)
        below, above = at(np.minimum(rank, top_rank)), at(np.minimum(rank + 1, top_rank))
        return np.where(top_rank >= 0, below + (position - rank) * (above - below), 0.0)


def _ratio(numerator: AnyArray, denominator: AnyArray) -> Floats:
    """Division in which 0 / 0 is 0."""
    quotient = np.zeros(len(numerator))
    np.divide(numerator, denominator, out=quotient, where=denominator != 0)
    return quotient
