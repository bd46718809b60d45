"""Time the 13 snapshot statistics against plain NetworkX, in one process on one thread.

Both sides compute the same values, which is checked. NetworkX's graphs are built off the clock;
our CSR snapshots are built on it. Exits with 1 if a ratio is under the target.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import tggbench
from tggbench.metrics.quality import snapshot_statistics

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import oracles

DATASETS = ("england_covid", "twitter_tennis", "bitcoin")
TARGET = 10
REPEATS = 3


def fastest(work):
    """The best time of a few, which leaves out compiling and cold caches, and the result."""
    seconds = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def main():
    os.environ["TGGBENCH_THREADS"] = "1"
    print(f"{'dataset':<16}{'NetworkX s':>12}{'tggbench s':>12}{'ratio':>8}{'largest gap':>14}")
    ratios = []
    for name in sys.argv[1:] or DATASETS:
        graph = tggbench.load(name)
        snapshots = oracles.networkx_snapshots(graph)
        with threadpool_limits(1):
            theirs, expected = fastest(partial(oracles.snapshot_statistics, snapshots))
            ours, found = fastest(partial(snapshot_statistics, graph, oracles.DECILES, "active"))
        gap = np.max([np.abs(found[key] - expected[key]).max() for key in expected])
        if not gap < 1e-8:
            sys.exit(f"{name}: the values differ from NetworkX's by {gap}.")
        ratios.append(theirs / ours)
        print(f"{name:<16}{theirs:>12.2f}{ours:>12.3f}{ratios[-1]:>8.1f}{gap:>14.1e}")
    if min(ratios) < TARGET:
        sys.exit(f"A ratio is under the target of {TARGET}.")


if __name__ == "__main__":
    try:
        main()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
