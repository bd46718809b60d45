"""D2G2's weights, step time, sampling time and peak memory on uniformly random synthetic graphs.

Every step encodes all the snapshots. Times are CPU seconds, so run it with TGGBENCH_THREADS=1.
"""

import time

import numpy as np

import tggbench
from tggbench.experiments.isolation import peak_memory_mb

SNAPSHOTS = 28
EDGES_PER_NODE = 0.14
STEPS = 3
LIMIT_MB = 3000


def main():
    print(f"{'nodes':>8}{'edges':>9}{'sampled':>9}{'weights':>11}", end="")
    print(f"{'s a step':>10}{'sample s':>10}{'peak MB':>9}")
    for nodes in (75_000, 150_000):
        rng = np.random.default_rng(0)
        size = round(EDGES_PER_NODE * nodes * SNAPSHOTS)
        graph = tggbench.TemporalGraph(rng.integers([nodes, nodes, SNAPSHOTS], size=(size, 3)))
        model = tggbench.generator("d2g2", steps=STEPS)
        start = time.process_time()
        model.fit(graph, device="cpu")
        fitted = time.process_time()
        sample = model.sample()
        step_seconds, sample_seconds = (fitted - start) / STEPS, time.process_time() - fitted
        weights = sum(weight.numel() for weight in model.network.parameters())
        print(
            f"{nodes:>8}{graph.num_edges:>9}{sample.num_edges:>9}{weights:>11}"
            f"{step_seconds:>10.2f}{sample_seconds:>10.2f}{peak_memory_mb():>9.0f}"
        )
    print("A step's time includes its share of the set-up and of one validation.")
    if peak_memory_mb() > LIMIT_MB:
        raise SystemExit(f"The peak is over {LIMIT_MB} MB.")


if __name__ == "__main__":
    main()
