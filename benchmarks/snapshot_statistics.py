"""Time the 13 snapshot statistics against plain NetworkX, and against igraph with LAPACK.

All three compute the same values, which is checked. The baselines' graphs are built off the clock;
our CSR snapshots are built on it. Ratios are of CPU time on one thread, and the last two columns
are our wall times. Exits with 1 if a ratio is under its target.
"""

import os
import sys
import time
from functools import partial
from pathlib import Path

import igraph_statistics
import numpy as np
from threadpoolctl import threadpool_limits

import tggbench
from tggbench.metrics.fidelity.quality import snapshot_statistics

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import oracles

DATASETS = ("england_covid", "twitter_tennis", "bitcoin")
# Each baseline's graphs, its statistics, how often to time it, and the ratio that we must reach.
BASELINES = {
    "NetworkX": (oracles.networkx_snapshots, oracles.snapshot_statistics, 1, 15),
    "igraph": (igraph_statistics.igraph_snapshots, igraph_statistics.snapshot_statistics, 3, 1.5),
}
REPEATS = 4


def fastest(work, repeats):
    """The best CPU and wall times, which leave out compiling and cold caches, and the result."""
    seconds = []
    for _ in range(repeats):
        cpu, wall = time.process_time(), time.perf_counter()
        result = work()
        seconds.append((time.process_time() - cpu, time.perf_counter() - wall))
    return *np.min(seconds, axis=0), result


def time_ours(graph, threads):
    os.environ["TGGBENCH_THREADS"] = str(threads)
    return fastest(partial(snapshot_statistics, graph, oracles.DECILES, "active"), REPEATS)


def compare(name):
    """Print a row, and return the targets that it misses."""
    graph = tggbench.load(name)
    (ours, one_thread, found), (_, two_threads, _) = time_ours(graph, 1), time_ours(graph, 2)
    cells, missed = [f"{ours:.3f}"], []
    for baseline, (convert, statistics, repeats, target) in BASELINES.items():
        theirs, _, expected = fastest(partial(statistics, convert(graph), oracles.DECILES), repeats)
        gap = np.max([np.abs(found[key] - expected[key]).max() for key in found])
        if not gap < 1e-8:
            sys.exit(f"{name}: the values differ from {baseline}'s by {gap}.")
        if theirs / ours < target:
            missed.append(f"{name} is under {target} times faster than {baseline}.")
        cells += [f"{theirs:.2f}", f"{theirs / ours:.1f}", f"{gap:.0e}"]
    print_row(name, [*cells, f"{one_thread:.3f}", f"{two_threads:.3f}"])
    return missed


def print_row(name, cells):
    print(f"{name:<15}", *(f"{cell:>10}" for cell in cells), flush=True)


def main():
    columns = [title for name in BASELINES for title in (f"{name} s", "ratio", "gap")]
    print_row("dataset", ["tggbench s", *columns, "1 thread", "2 threads"])
    with threadpool_limits(1):
        missed = [line for name in sys.argv[1:] or DATASETS for line in compare(name)]
    if missed:
        sys.exit("\n".join(missed))


if __name__ == "__main__":
    try:
        main()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
