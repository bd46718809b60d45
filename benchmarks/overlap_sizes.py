"""The cost of the plain overlaps on either side of 6,000 nodes, in CPU seconds on one thread.

    python benchmarks/overlap_sizes.py

They score `random`, on which no search ends early. docs/performance.md quotes the second row.
It exits with 1 if ten times the nodes cost over 25 times as much.
"""

import os
import sys
import time

from threadpoolctl import threadpool_limits

import tggbench
from tggbench.datasets.large_shapes import cliques, visits
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.overlap import Overlap

SIZES = (600, 2_000, 6_000, 20_000)
MOST_GROWTH = 25
SHAPES = {
    "cliques, 2 edges a node, 28 snapshots": lambda n: cliques(n, 28, 2 * n),
    "cliques, 10 edges a node, 100 snapshots": lambda n: cliques(n, 100, 10 * n),
    "visits, 10 edges a node, 200 snapshots": lambda n: visits(n - n // 10, n // 10, 200, 10 * n),
}


def seconds(real):
    """The better of two, since the first may compile."""
    fake, found = tggbench.generator("random").fit(real).sample(0), []
    for _ in range(2):
        start = time.process_time()
        Overlap(real).overlaps(Side(fake))
        found.append(time.process_time() - start)
    return min(found)


def main():
    os.environ["TGGBENCH_THREADS"] = "1"
    print(f"| nodes | {' | '.join(f'{size:,}' for size in SIZES)} |\n|---|{'--:|' * len(SIZES)}")
    growth = {}
    for name, shape in SHAPES.items():
        costs = {size: seconds(shape(size)) for size in SIZES}
        print(f"| {name} | {' | '.join(f'{cost:.2f}' for cost in costs.values())} |")
        growth[name] = max(costs[10 * size] / costs[size] for size in SIZES if 10 * size in costs)
    if steep := [name for name, factor in growth.items() if factor > MOST_GROWTH]:
        sys.exit(f"Far from linear: {'; '.join(steep)}.")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
