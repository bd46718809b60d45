"""DYMOND's time and peak memory on uniformly random synthetic graphs of two sizes."""

from functools import partial

import numpy as np

import tggbench
from tggbench.compiled import time_call
from tggbench.experiments.isolation import peak_memory_mb

SNAPSHOTS = 50
EVENTS_PER_NODE = 2


def main():
    print(f"{'nodes':>8}{'events':>9}{'sampled':>9}{'fit s':>8}{'sample s':>10}{'peak MB':>9}")
    totals = []
    for nodes in (10_000, 100_000):
        rng = np.random.default_rng(0)
        events = rng.integers([nodes, nodes, SNAPSHOTS], size=(EVENTS_PER_NODE * nodes, 3))
        graph = tggbench.TemporalGraph(events)
        model, fit_seconds = time_call(partial(tggbench.generator("dymond").fit, graph))
        sample, sample_seconds = time_call(model.sample)
        totals.append(fit_seconds + sample_seconds)
        print(
            f"{nodes:>8}{graph.num_edges:>9}{sample.num_edges:>9}"
            f"{fit_seconds:>8.2f}{sample_seconds:>10.2f}{peak_memory_mb():>9.0f}"
        )
    print(f"Ten times the size takes {totals[1] / totals[0]:.1f} times as long.")


if __name__ == "__main__":
    main()
