"""The 13 snapshot statistics as a careful user of igraph and LAPACK would write them.

Components of equal size go to LAPACK in one call, path lengths reuse the closeness, and only the
components that could hold the top eigenvalue go to ARPACK.
"""

import igraph
import numpy as np


def igraph_snapshots(graph):
    """Each snapshot over the nodes that it links, with its edges as an array."""
    snapshots = []
    for t in range(graph.num_snapshots):
        nodes, ends = np.unique(graph.snapshot(t).ravel(), return_inverse=True)
        edges = ends.reshape(-1, 2)
        snapshots.append((igraph.Graph(len(nodes), edges.tolist()), edges))
    return snapshots


def snapshot_statistics(snapshots, quantiles):
    """For snapshots that are not empty."""
    rows = [_statistics(snapshot, edges, quantiles) for snapshot, edges in snapshots]
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _statistics(snapshot, edges, quantiles):
    size = snapshot.vcount()
    degree = np.array(snapshot.degree())
    clustering = np.array(snapshot.transitivity_local_undirected(mode="zero"))
    pairs = degree * (degree - 1)
    component = np.array(snapshot.connected_components().membership)
    reachable = np.bincount(component)[component] - 1
    closeness = np.array(snapshot.closeness())
    largest, eigenvector = _top_eigenspace(snapshot, edges, component, degree)
    spectrum, katz = _dense_parts(edges, component, reachable + 1, degree, min(0.1, 0.9 / largest))
    distributions = {
        "spectral": spectrum,
        "degree": degree,
        "degree_centrality": degree / (size - 1),
        "local_clustering": clustering,
        "closeness": closeness * reachable / (size - 1),
        "eigenvector": eigenvector / np.linalg.norm(eigenvector),
        "katz": katz / np.linalg.norm(katz),
    }
    reduced = np.quantile(list(distributions.values()), quantiles, axis=1).T
    return dict(zip(distributions, reduced, strict=True)) | {
        "average_clustering": [clustering.mean()],
        "transitivity": [clustering @ pairs / max(pairs.sum(), 1)],
        "diameter": [snapshot.diameter()],
        "average_path_length": [(reachable / closeness).sum() / reachable.sum()],
        "edges": [len(edges)],
        "nodes": [size],
    }


def _top_eigenspace(snapshot, edges, component, degree):
    walks = np.bincount(edges.ravel(), degree[edges[:, ::-1].ravel()])
    found = []
    for candidate in set(component[walks >= degree.max()].tolist()):
        nodes = np.flatnonzero(component == candidate)
        part = snapshot.induced_subgraph(nodes.tolist(), implementation="copy_and_delete")
        vector, value = part.eigenvector_centrality(return_eigenvalue=True)
        found.append((value, nodes, np.array(vector)))
    largest, projection = max(value for value, _, _ in found), np.zeros(len(degree))
    for value, nodes, vector in found:
        if value >= largest - 1e-9:
            projection[nodes] = vector * vector.sum() / (vector @ vector)
    return largest, projection


def _dense_parts(edges, component, sizes, degree, alpha):
    """The spectrum and the unscaled Katz centralities, in no particular order."""
    order = np.argsort(component, kind="stable")
    place = np.empty_like(order)
    spectrum, katz = [], []
    for size in set(sizes.tolist()):
        nodes = order[sizes[order] == size]
        place[nodes] = np.arange(len(nodes))
        u, v = place[edges[sizes[edges[:, 0]] == size]].T
        blocks = np.zeros((len(nodes) // size, size, size))
        blocks[u // size, u % size, v % size] = blocks[u // size, v % size, u % size] = 1
        scale = degree[nodes].reshape(-1, size, 1) ** -0.5
        spectrum.append(1 - np.linalg.eigvalsh(scale * blocks * scale.mT).ravel())
        katz.append(np.linalg.solve(np.eye(size) - alpha * blocks, np.ones(size)).ravel())
    return np.concatenate(spectrum), np.concatenate(katz)
