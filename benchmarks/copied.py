"""What privacy/copied and privacy/degree_series catch, and their cost, on one thread.

    python benchmarks/copied.py [GRAPH...]

A graph is a dataset or a made-up process. Exits with 1 if a target is missed.
"""

import os
import sys
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

import tggbench
from tggbench.datasets.large_shapes import cliques
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.overlap import Overlap

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from disguises import SINGLE, STACKED, control, renamed, stacked
from processes import PROCESSES

REAL = ("england_covid", "wiki_small", "twitter_tennis", "bitcoin", "insecta")
LARGE = "synthetic_imdb_shape"
COPIED, VERBATIM, DEGREES = "privacy/copied", "privacy/verbatim_snapshots", "privacy/degree_series"
TWIN, NOISY = "independent draw", "renamed, 25% replaced"
ROWS = {
    **SINGLE,
    **STACKED,
    NOISY: stacked(control("rewire"), renamed),
    "configuration": control("configuration"),
    "random": control("random"),
}
LARGE_ROWS = ("renamed", NOISY, "random")
# The older overlaps take minutes on a padded Insecta, so only some rows are timed.
TIMED = ("renamed", "renamed, padded", "random")
TARGETS = dict.fromkeys(SINGLE, (0.95, 1)) | {
    "renamed, padded": (0.7, 1),
    "random": (0, 0.05),
    TWIN: (0, 0.05),
}
SEED = 1


def candidates(name, real):
    for row in LARGE_ROWS if name == LARGE else ROWS:
        yield row, ROWS[row](real, SEED)
    if name in PROCESSES:
        yield TWIN, PROCESSES[name](SEED)
        yield "draw with the same layout", PROCESSES[name](SEED, layout=0)


def clocked(method, real, fake):
    """From scratch, so that the cost includes describing both graphs."""
    start = time.process_time()
    return method(Overlap(real), Side(fake)).scores, time.process_time() - start


def measure(name):
    real = PROCESSES[name](0) if name in PROCESSES else tggbench.load(name)
    scores, costs = {}, {}
    for row, fake in candidates(name, real):
        scores[row], seconds = clocked(Overlap.disclosures, real, fake)
        if row in TIMED:
            older = clocked(Overlap.overlaps, real, fake)[1]
            costs[row] = f"{seconds / older:.1f} ({seconds:.1f} s)"
        print(name, row, scores[row], costs.get(row, f"{seconds:.1f} s"), file=sys.stderr)
    return scores, costs


def print_table(title, columns):
    rows = dict.fromkeys(row for column in columns.values() for row in column)
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in rows:
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns.values())} |")


def shown(scores, name):
    if name not in scores:
        return "null"
    verbatim = f" ({scores[VERBATIM]:.0f})" if name == COPIED and scores[VERBATIM] else ""
    return f"{scores[name]:.2f}{verbatim}"


def main(names):
    os.environ["TGGBENCH_THREADS"] = "1"
    for small in cliques(300, 12, 2_000), cliques(6_001, 4, 12_000):
        Overlap(small).score(ROWS["random"](small, SEED))  # compiles, off the clock
    found = {name: measure(name) for name in names}
    for score in COPIED, DEGREES:
        columns = {
            name: {row: shown(values, score) for row, values in scores.items()}
            for name, (scores, _) in found.items()
        }
        print_table(f"`{score}`", columns)
    print_table("CPU time over the overlaps'", {name: costs for name, (_, costs) in found.items()})
    missed = [
        f"{row} on {name}"
        for name, (scores, _) in found.items()
        for row, (low, high) in TARGETS.items()
        if row in scores and not low <= scores[row].get(COPIED, -1) <= high
    ]
    if missed:
        sys.exit(f"Missed: {'; '.join(missed)}.")


if __name__ == "__main__":
    try:
        with threadpool_limits(1):
            main(sys.argv[1:] or (*REAL, *PROCESSES, LARGE))
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
