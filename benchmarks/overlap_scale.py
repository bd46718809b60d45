"""What the overlaps and the audit catch on large graphs, and at what cost, on one thread.

    python benchmarks/overlap_scale.py [GRAPH...]

Every copy has its nodes renamed. Exits with 1 if one that is otherwise exact is missed.
"""

import os
import sys
import time

from threadpoolctl import threadpool_limits

import tggbench
from tggbench.datasets.large_shapes import cliques
from tggbench.experiments.running.isolation import peak_memory_mb
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.overlap import Overlap

GRAPHS = ("wiki_full", "synthetic_reddit_shape", "synthetic_imdb_shape")
HEADLINE = "privacy/snapshot_overlap"


def control(name, graph, **settings):
    return tggbench.generator(name, **settings).fit(graph).sample(0)


def candidates(real):
    yield "copy", control("relabel", real)
    for rate in (0.1, 0.25):
        noisy = control("relabel", control("rewire", real, rate=rate))
        yield f"{rate:.0%} replaced", noisy
    yield "25% replaced, reordered", control("shuffle", noisy)
    yield "random", control("random", real)


def shown(label, score, function, *arguments):
    start = time.process_time()
    value = function(*arguments).scores[score]
    print(f"  {label:<26}{score:<26}{value:>7.3f}{time.process_time() - start:>7.1f} CPU s")
    return value


def main(names):
    os.environ["TGGBENCH_THREADS"] = "1"
    smallest = cliques(6_001, 4, 12_000)
    tggbench.evaluate(smallest, control("random", smallest), "overlap")  # compiles, off the clock
    for name in names:
        real = tggbench.load(name)
        print(name)
        plain = Overlap(real).overlaps  # copied.py times the rest of the group
        found = {label: shown(label, HEADLINE, plain, Side(g)) for label, g in candidates(real)}
        for model in ("relabel", "random"):
            shown(model, "privacy/membership_auc", tggbench.audit, real, tggbench.generator(model))
        print(f"  peak memory so far: {peak_memory_mb():.0f} MB")
        if found["copy"] < 0.99:
            sys.exit("A renamed copy was missed.")


if __name__ == "__main__":
    try:
        with threadpool_limits(1):
            main(sys.argv[1:] or GRAPHS)
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
