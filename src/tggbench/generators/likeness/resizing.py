"""A summary of another length, or on another number of nodes."""

import numpy as np

from tggbench.arrays import Ints, apportion
from tggbench.generators.likeness.summary import Snapshot, Summary, histogram

_PATHS = ("distance", "diameter", "reach")


def with_length(summary: Summary, snapshots: int) -> Summary:
    """The first snapshots; or all, and then the later half over again among the same nodes."""
    rows = summary.snapshots
    later = [r.model_copy(update={"arrived": [0] * summary.sides}) for r in rows[len(rows) // 2 :]]
    extra = [later[t % len(later)] for t in range(snapshots - len(rows))]
    return summary.model_copy(update={"snapshots": rows[:snapshots] + extra})


def with_nodes(summary: Summary, nodes: int) -> Summary:
    """Each snapshot has nodes and edges in proportion, with the same degrees where they fit."""
    real = np.array([summary.linked, summary.unlinked])
    if nodes == real.sum():
        return summary
    # An edge needs two nodes, one on each side if there are two.
    least = np.array([[2 // summary.sides] * summary.sides, [0] * summary.sides])
    spare = np.maximum(real * nodes / real.sum() - least, 1e-9 * real)
    linked, unlinked = least + apportion(nodes - 2, spare.ravel()).reshape(real.shape)
    factors = linked / np.maximum(real[0], 1)
    arrived = np.cumsum([row.arrived for row in summary.snapshots], axis=0) * factors
    arrived = np.diff(np.rint(arrived), axis=0, prepend=0).astype(np.int64)
    rows = [_scaled(row, factors, new) for row, new in zip(summary.snapshots, arrived, strict=True)]
    sizes = {"linked": linked.tolist(), "unlinked": unlinked.tolist()}
    return summary.model_copy(update={"snapshots": rows, **sizes})


def _scaled(row: Snapshot, factors: np.ndarray, arrived: Ints) -> Snapshot:
    if not all(row.active):
        return row
    active = np.maximum(np.rint(row.active * factors), 2 // len(factors)).astype(np.int64)
    most = active[::-1] - (len(active) == 1)
    degrees = []
    for real, count, cap in zip(row.degrees, active, most, strict=True):
        listed = np.sort(np.repeat(*np.array(real).T))
        evenly = (2 * np.arange(count) + 1) * len(listed) // (2 * count)
        degrees.append(histogram(np.minimum(listed[evenly], cap)))
    arrived = np.minimum(arrived, active)
    stayed = np.minimum(np.rint(row.stayed * factors).astype(np.int64), active - arrived)
    scaled = Snapshot(degrees=degrees, arrived=arrived.tolist(), stayed=stayed.tolist())
    growth = scaled.edges / max(row.edges, 1)
    totals = {name: total * growth for name, total in row.totals.items() if name not in _PATHS}
    cliques = [(size, inside, round(count * growth)) for size, inside, count in row.cliques]
    cliques = [clique for clique in cliques if clique[2] and clique[0] <= active.sum()]
    return scaled.model_copy(update={"totals": totals, "cliques": cliques})
