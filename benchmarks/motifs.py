"""CPU seconds to count the 36 temporal motifs, beside raphtory if it is installed.

raphtory is under the GPL, so nothing depends on it. Its time leaves out loading, and ours includes
sorting. It orders tied events by row, so the totals are compared on distinct times.
"""

import os
import time

import numpy as np

import tggbench
from tggbench.metrics.interactions.motif_counts import count_motifs
from tggbench.waits import default_delta

SIZE = 1_000_000
os.environ["RAYON_NUM_THREADS"] = "1"


def cases():
    rows = tggbench.load("collegemsg", interactions=True).interactions
    yield "CollegeMsg", rows.sources, rows.targets, rows.ticks
    copies = np.repeat(np.arange(17) * 2_000, len(rows))
    sources, targets = (np.tile(ends, 17) + copies for ends in (rows.sources, rows.targets))
    yield "17 copies of it", sources, targets, np.tile(rows.ticks, 17)

    rng = np.random.default_rng(0)
    ticks = rng.permutation(SIZE)
    sources, targets = rng.integers(1, 50_000, (2, SIZE))
    for ends, share in ((sources, 0.3), (targets, 0.6)):
        ends[rng.random(SIZE) < share] = 0
    targets[sources == targets] = 50_000
    yield "one hub in 72% of events", sources, targets, ticks
    sources, targets = (20_000 * rng.random((2, SIZE)) ** 3).astype(np.int64)
    targets[sources == targets] = 20_000
    yield "heavy-tailed degrees", sources, targets, ticks


def timed(function, *arguments, **keywords):
    start = time.process_time()
    return function(*arguments, **keywords), time.process_time() - start


def by_raphtory(sources, targets, ticks, delta):
    try:
        import raphtory
    except ImportError:
        return None, np.nan
    graph = raphtory.Graph()
    for row in zip(ticks.tolist(), sources.tolist(), targets.tolist(), strict=True):
        graph.add_edge(*row)
    count = raphtory.algorithms.global_temporal_three_node_motif
    counts, seconds = timed(count, graph, delta, threads=1)
    return sum(counts) - sum(counts[24:32]) // 2, seconds  # it gives the two-node motifs twice


def main():
    count_motifs(np.array([0, 1, 0]), np.array([1, 0, 1]), np.arange(3), 2)  # compiles
    print(f"{'':26}{'events':>10}{'motifs':>18}{'ours':>7}{'raphtory':>10}  same total")
    for name, sources, targets, ticks in cases():
        delta = default_delta(sources, targets, ticks)
        grid, ours = timed(count_motifs, sources, targets, ticks, delta)
        total, theirs = by_raphtory(sources, targets, ticks, delta)
        same = "" if total is None or len(set(ticks)) < len(ticks) else total == grid.sum()
        line = f"{name:26}{len(ticks):10,}{grid.sum():18,}{ours:7.2f}{theirs:10.2f}  {same}"
        print(line, flush=True)


if __name__ == "__main__":
    main()
