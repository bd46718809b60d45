"""The figures of docs/models/likeness.md and docs/guarantee.md, but for the ranking.

    python benchmarks/likeness.py private|audit|structure|speed [DATASET ...]

Times are CPU seconds on one thread, without importing and compiling.
"""

import logging
import os
import resource
import sys
import time

import networkx as nx
import numpy as np

import tggbench

# Bitcoin and the schools drop their empty snapshots, which a private fit refuses.
STUDY = ("england_covid", "insecta", "wiki_small", "twitter_tennis")
UNSEEN = ("collegemsg",)
FITS = 3


def private(datasets=STUDY + UNSEEN):
    """The error over fits. The noise has no seed, so no two runs agree exactly."""
    for name in datasets:
        real = tggbench.load(name)
        evaluator = tggbench.Evaluator(real, "quality,temporal,dynamics")
        for epsilon in (1, 3, 10):
            model = tggbench.generator("likeness", epsilon=epsilon)
            samples = (model.fit(real, seed=seed).sample(seed) for seed in range(FITS))
            scores = [evaluator.evaluate(sample).scores for sample in samples]
            errors, dynamics = ([s[f"summary/{n}"] for s in scores] for n in ("error", "dynamics"))
            spread = f"{np.mean(errors):.3f} ({min(errors):.3f} to {max(errors):.3f})"
            print(f"{name}, epsilon {epsilon}: error {spread}, dynamics {np.mean(dynamics):.3f}")


def audit(datasets=STUDY):
    for name in datasets:
        for epsilon in (None, 1, 3):
            scores = tggbench.audit(tggbench.load(name), _model(epsilon)).scores
            auc, bound = scores["privacy/membership_auc"], scores["privacy/epsilon_lower"]
            print(f"{name}, epsilon {epsilon}: AUC {auc:.3f}, {bound:.2f}")


def structure(datasets=("blocks", "synthetic_imdb_shape", "high_school", "primary_school")):
    """Communities, cliques and labels: the original's value, and then a sample's."""
    for name in datasets:
        real = _blocks() if name == "blocks" else tggbench.load(name)
        both = [_structure_of(graph) for graph in (real, _model(None).fit(real).sample())]
        print(name, *(f"{key} {both[0][key]:.3g} / {both[1][key]:.3g};" for key in both[0]))


def speed(_=None):
    _model(None).fit(_ledger(2000, 0)).sample()
    for hub_share in (0, 0.1):
        seconds = []
        for edges in (100_000, 1_000_000):
            real, start = _ledger(edges, int(hub_share * edges)), time.process_time()
            sample = _model(None).fit(real).sample()
            seconds.append(time.process_time() - start)
            print(f"{real}, hub of {int(hub_share * edges):,}: {seconds[-1]:.1f} s, gave {sample}")
        print(f"Ten times the edges cost {seconds[1] / seconds[0]:.1f} times as much.")
    print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GB")


def _model(epsilon):
    return tggbench.generator("likeness", epsilon=epsilon)


def _ledger(edges, hub, snapshots=50):
    """Heavy-tailed activity, a third of the pairs repeated, and one hub in one snapshot."""
    rng, nodes, plain = np.random.default_rng(0), edges * 15 // 100, edges - hub
    activity = rng.pareto(2.0, nodes) + 1
    pairs = rng.choice(nodes, (plain, 2), p=activity / activity.sum())
    times = rng.integers(snapshots, size=plain)
    again = rng.integers(plain, size=plain // 3)
    pairs[: len(again)] = pairs[again]
    times[: len(again)] = (times[again] + rng.geometric(0.4, len(again))) % snapshots
    star = np.column_stack([np.zeros(hub, int), 1 + np.arange(hub), np.full(hub, snapshots // 2)])
    return tggbench.TemporalGraph(np.vstack([np.column_stack([pairs, times]), star]))


def _blocks(blocks=10, size=50, snapshots=20):
    chances = np.full((blocks, blocks), 0.0005) + 0.08 * np.eye(blocks)
    events = [
        (u, v, t)
        for t in range(snapshots)
        for u, v in nx.stochastic_block_model([size] * blocks, chances.tolist(), seed=t).edges
    ]
    return tggbench.TemporalGraph(events)


def _structure_of(graph):
    rng, found = np.random.default_rng(0), {}
    snapshots = [nx.Graph(graph.snapshot(t).tolist()) for t in range(graph.num_snapshots)]
    found["triangles"] = sum(sum(nx.triangles(each).values()) / 3 for each in snapshots)
    searches = [
        (len(each), nx.single_source_shortest_path_length(each, source))
        for each in snapshots
        for source in rng.permutation(list(each))[:30]
    ]
    reached = sum(len(lengths) - 1 for _, lengths in searches)
    found["distance"] = sum(sum(lengths.values()) for _, lengths in searches) / reached
    found["reach"] = reached / sum(size - 1 for size, _ in searches)
    if graph.num_nodes < 5000:
        union = nx.Graph(nx.MultiGraph(graph.events[:, :2].tolist()))
        pairs, repeats = np.unique(graph.events[:, :2], axis=0, return_counts=True)
        union.add_weighted_edges_from(np.column_stack([pairs, repeats]).tolist())
        parts = nx.community.louvain_communities(union, seed=0)
        found["modularity"] = nx.community.modularity(union, parts)
    if graph.labels:
        labels = np.array(graph.labels, dtype=object)[graph.events[:, :2]]
        found["edges within a label"] = np.mean(labels[:, 0] == labels[:, 1])
    return found


if __name__ == "__main__":
    os.environ["TGGBENCH_THREADS"] = "1"
    logging.disable(logging.WARNING)
    sys.stdout.reconfigure(line_buffering=True)
    part = {each.__name__: each for each in (private, audit, structure, speed)}[sys.argv[1]]
    part(*[sys.argv[2:]] * (len(sys.argv) > 2))
