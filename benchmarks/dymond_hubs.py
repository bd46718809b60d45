"""DYMOND's cost on made-up graphs with a hub, in CPU seconds on one thread.

    python benchmarks/dymond_hubs.py

Prints the table of docs/models/dymond.md, and exits with 1 if a graph takes over a minute.
"""

import logging
import os
import sys
import time

import numpy as np

import tggbench

SIZES = (10_000, 100_000)
SNAPSHOTS = 50
MOST_SECONDS = 60


def star(partners, times, hub=0):
    """``times`` has a row for each partner."""
    leaves = np.arange(2, partners + 2).repeat(times.shape[1])
    return np.column_stack([np.full_like(leaves, hub), leaves, times.ravel()])


def graphs(partners):
    rng = np.random.default_rng(0)

    def at_random(count):
        return rng.integers(SNAPSHOTS, size=(partners, count))

    yield "a star in one snapshot", star(partners, np.zeros((partners, 1), int))
    yield "the same star in 10 snapshots", star(partners, np.tile(np.arange(10), (partners, 1)))
    yield "each partner once in 50 snapshots", star(partners, at_random(1))
    yield "each partner at 10 random times", star(partners, at_random(10))
    trade = rng.integers([partners + 2, partners + 2, SNAPSHOTS], size=(2 * partners, 3))
    hubs = [star(partners, at_random(3)), star(partners // 10, at_random(3)[::10], hub=1)]
    yield "two hubs, and partners who also meet", np.vstack([*hubs, trade])


def clocked(events):
    real, start = tggbench.TemporalGraph(events), time.process_time()
    model = tggbench.generator("dymond").fit(real)
    fitted = time.process_time()
    slowest = 0.0
    for seed in range(3):  # a hub that arrives late, or never, makes a sample cheap
        before = time.process_time()
        model.sample(seed)
        slowest = max(slowest, time.process_time() - before)
    return fitted - start, slowest


def main():
    os.environ["TGGBENCH_THREADS"] = "1"
    logging.disable(logging.WARNING)
    for _, events in graphs(100):
        clocked(events)  # compiles, off the clock
    rows = {}
    for size in SIZES:
        for name, events in graphs(size):
            rows.setdefault(name, []).append(clocked(events))
    print(f"| fit + sample | {' | '.join(f'{size:,} partners' for size in SIZES)} |")
    print(f"|---|{'--:|' * len(SIZES)}")
    for name, costs in rows.items():
        print(f"| {name} | {' | '.join(f'{fit:.1f} + {sample:.1f}' for fit, sample in costs)} |")
    if slow := [name for name, costs in rows.items() if max(map(sum, costs)) > MOST_SECONDS]:
        sys.exit(f"Over a minute: {'; '.join(slow)}.")


if __name__ == "__main__":
    main()
