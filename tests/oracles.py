"""The scores written straight from their definitions, with NetworkX and plain loops."""

from itertools import combinations, pairwise, permutations
from statistics import mean, pstdev

import networkx as nx
import numpy as np

DECILES = np.linspace(0, 1, 11)
DISTRIBUTIONS = [
    "spectral",
    "degree",
    "degree_centrality",
    "local_clustering",
    "closeness",
    "eigenvector",
    "katz",
]
SCALARS = [
    "average_clustering",
    "transitivity",
    "diameter",
    "average_path_length",
    "edges",
    "nodes",
]


def networkx_snapshots(graph, population="active"):
    snapshots = [nx.Graph(graph.snapshot(t).tolist()) for t in range(graph.num_snapshots)]
    if population == "all":
        linked = set().union(*snapshots)
        for snapshot in snapshots:
            snapshot.add_nodes_from(linked)
    return snapshots


def snapshot_statistics(snapshots, quantiles=DECILES):
    rows = [_statistics(snapshot, quantiles) for snapshot in snapshots]
    return {name: np.array([row[name] for row in rows], float) for name in rows[0]}


def _statistics(snapshot, quantiles):
    if not snapshot.number_of_edges():
        zeros = np.zeros(len(quantiles))
        return dict.fromkeys(DISTRIBUTIONS, zeros) | {name: [0] for name in SCALARS}
    values, vectors = np.linalg.eigh(nx.to_numpy_array(snapshot))
    top = vectors[:, values >= values[-1] - 1e-9]
    projection = top @ top.sum(axis=0)
    clustering = nx.clustering(snapshot)
    lengths = [d for _, row in nx.all_pairs_shortest_path_length(snapshot) for d in row.values()]
    lengths = [length for length in lengths if length]
    distributions = {
        "spectral": nx.normalized_laplacian_spectrum(snapshot),
        "degree": dict(snapshot.degree).values(),
        "degree_centrality": nx.degree_centrality(snapshot).values(),
        "local_clustering": clustering.values(),
        "closeness": nx.closeness_centrality(snapshot).values(),
        "eigenvector": projection / np.linalg.norm(projection),
        "katz": nx.katz_centrality_numpy(snapshot, min(0.1, 0.9 / values[-1])).values(),
    }
    return {name: np.quantile(list(found), quantiles) for name, found in distributions.items()} | {
        "average_clustering": [sum(clustering.values()) / len(clustering)],
        "transitivity": [nx.transitivity(snapshot)],
        "diameter": [max(lengths)],
        "average_path_length": [sum(lengths) / len(lengths)],
        "edges": [snapshot.number_of_edges()],
        "nodes": [len(snapshot) - nx.number_of_isolates(snapshot)],
    }


def correlation(graph):
    overlaps = []
    for now, later in pairwise(networkx_snapshots(graph, "all")):
        for node in now:
            sizes = len(now[node]) * len(later[node])
            overlaps.append(len(set(now[node]) & set(later[node])) / sizes**0.5 if sizes else 0)
    return mean(overlaps) if overlaps else None


def closeness(graph):
    snapshots = networkx_snapshots(graph, "all")
    arrival = {}
    for source in snapshots[0]:
        reached = {source}
        for number, snapshot in enumerate(snapshots, start=1):
            fresh = {other for node in reached for other in snapshot[node]} - reached
            arrival |= {(source, node): number for node in fresh}
            reached |= fresh
    pairs = list(permutations(snapshots[0], 2))
    return sum(1 / arrival[pair] for pair in pairs if pair in arrival) / len(pairs)


def clustering(graph):
    snapshots = networkx_snapshots(graph, "all")
    collapsed = nx.compose_all(snapshots)
    densities = []
    for node in collapsed:
        present = [
            s.has_edge(*pair) for pair in combinations(collapsed[node], 2) for s in snapshots
        ]
        densities.append(mean(present) if present else 0)
    return mean(densities)


def burstiness(graph):
    snapshots = networkx_snapshots(graph)
    gaps = [
        later - earlier
        for node in set().union(*snapshots)
        for earlier, later in pairwise(t for t, s in enumerate(snapshots) if node in s)
    ]
    return (pstdev(gaps) - mean(gaps)) / (pstdev(gaps) + mean(gaps)) if gaps else None


def recurrence(graph):
    seen, shares = set(), []
    for snapshot in networkx_snapshots(graph):
        edges = set(map(frozenset, snapshot.edges))
        shares.append([len(edges & seen) / len(edges) if edges else 0])
        seen |= edges
    return shares
