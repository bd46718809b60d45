"""The error and cost of the scores that large graphs estimate, on synthetic graphs.

Errors are against the exact values of graphs that are small enough to have them, with the limits
lowered, and are the largest over three seeds. Times are CPU seconds on one thread.
"""

import os
import time
from functools import partial
from unittest.mock import patch

import networkx as nx
import numpy as np

import tggbench
from tggbench.datasets import large_shapes
from tggbench.metrics.fidelity import paths, snapshots, spectrum, temporal
from tggbench.metrics.fidelity.quality import snapshot_statistics
from tggbench.metrics.fidelity.snapshots import build_batch

DECILES = np.linspace(0, 1, 11)
SEEDS = range(3)
SHAPES = {
    "tree": lambda n: nx.barabasi_albert_graph(n, 1, seed=0),
    "hubs": lambda n: nx.powerlaw_cluster_graph(n, 2, 0.5, seed=0),
    "sparse random": lambda n: nx.gnm_random_graph(n, n, seed=0),
    "dense random": lambda n: nx.gnm_random_graph(n, 10 * n, seed=0),
    "cliques": lambda n: nx.Graph(large_shapes.cliques(n, 1, 3 * n).snapshot(0).tolist()),
    "ring with shortcuts": lambda n: nx.watts_strogatz_graph(n, 4, 0.02, seed=0),
}


def snapshot(shape, nodes):
    """The giant component alone."""
    whole = SHAPES[shape](nodes)
    edges = whole.edges(max(nx.connected_components(whole), key=len))
    return tggbench.TemporalGraph([(u, v, 0) for u, v in edges])


def exact_and_estimates(module, compute):
    with patch.object(module, "MAX_EXACT", 10**9):
        exact = compute(0)
    with patch.object(module, "MAX_EXACT", 1_100):
        return exact, [compute(seed) for seed in SEEDS]


def spectral_error(graph):
    batch = build_batch(graph, range(1))
    exact, estimates = exact_and_estimates(spectrum, partial(spectrum.laplacian_spectrum, batch))
    assert all(is_estimate for _, is_estimate in estimates)
    deciles = np.quantile([values for values, _ in [exact, *estimates]], DECILES, axis=1).T
    return np.abs(deciles[1:] - deciles[0]).max()


def errors_if_huge():
    for nodes in (1_100, 3_000):
        errors = []
        for shape in SHAPES:
            solve = partial(
                spectrum.laplacian_spectrum, build_batch(snapshot(shape, nodes), range(1))
            )
            spectra = [solve(0)[0], *(solve(seed, is_huge=True)[0] for seed in SEEDS)]
            deciles = np.quantile(spectra, DECILES, axis=1).T
            errors.append(np.abs(deciles[1:] - deciles[0]).max())
        print(f"As in a huge graph, at {nodes:,} nodes, by shape:", np.round(errors, 4))
    graph = large_shapes.cliques()
    exact = temporal.closeness(graph)
    with patch.object(snapshots, "HUGE", 0):
        error = max(abs(temporal.closeness(graph, seed) / exact - 1) for seed in SEEDS)
    print(f"As in a huge graph, temporal closeness on synthetic_imdb_shape: {error:.2%}")


def path_errors(graph):
    """Relative for closeness and the average path length, and in edges for the diameter."""
    batch = build_batch(graph, range(1))
    exact, estimates = exact_and_estimates(paths, partial(paths.distance_sums, batch))
    sums, diameters, _ = exact
    return np.max(
        [
            (
                np.abs(np.quantile(1 / found, DECILES) / np.quantile(1 / sums, DECILES) - 1).max(),
                abs(found.sum() / sums.sum() - 1),
                diameters.max() - longest.max(),
            )
            for found, longest, _ in estimates
        ],
        axis=0,
    )


def cpu_seconds(graph):
    start = time.process_time()
    snapshot_statistics(graph, DECILES, "active")
    return time.process_time() - start


def main():
    os.environ["TGGBENCH_THREADS"] = "1"
    print("Errors: of the spectrum's deciles at 3,000 nodes, and of the others at 12,000.")
    print("Seconds: all 13 statistics of one snapshot of 10,000 nodes, and of 30,000.")
    print(f"{'shape':<20}{'spectral':>9}{'closeness':>10}{'path':>7}{'diameter':>9}{'seconds':>12}")
    for shape in SHAPES:
        spectral = spectral_error(snapshot(shape, 3_000))
        closeness, length, diameter = path_errors(snapshot(shape, 12_000))
        seconds = "".join(f"{cpu_seconds(snapshot(shape, n)):6.1f}" for n in (10_000, 30_000))
        print(f"{shape:<20}{spectral:9.4f}{closeness:10.2%}{length:7.2%}{diameter:9.0f}{seconds}")
    seconds = cpu_seconds(snapshot("dense random", spectrum.MAX_EXACT))
    print(f"A snapshot at the limit of {spectrum.MAX_EXACT:,} nodes: {seconds:.1f} s")
    closeness = partial(temporal.closeness, large_shapes.cliques())
    exact, estimates = exact_and_estimates(temporal, closeness)
    error = np.abs(np.divide(estimates, exact) - 1).max()
    print(f"Error of temporal closeness on synthetic_imdb_shape: {error:.2%}")
    errors_if_huge()


if __name__ == "__main__":
    main()
