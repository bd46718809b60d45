"""Dressing, MTM and ETN-gen: their scores on interactions, and their CPU seconds on one thread.

    python benchmarks/interactions.py [scores] [speed]

Prints the tables of docs/dressing.md and docs/models/mtm.md, and the time in
docs/models/etn-gen.md. Exits with 1 if a target is missed.
"""

import logging
import sys
import time
from fractions import Fraction
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import tggbench
from tggbench.bins import Bins
from tggbench.generators.dressing import Dressing

sys.path.insert(0, str(Path(__file__).parents[1] / "tests/generators"))
from ledger import ledger

SEEDS = range(5)
MESSAGE_TARGETS = {
    "motifs/volume": 0.5,
    "motifs/mix": 0.15,
    "direction/reciprocity": 0.05,
    "timing/reply": 0.15,
    "timing/time_of_day": 0.15,
}
AMOUNTS = ("values", "negative", "tail", "out_strength", "in_strength", "frequency")
LEDGER_TARGETS = {f"amounts/{name}": 0.15 for name in AMOUNTS}
# The authors' programs took these CPU seconds on a machine of the same kind.
ETN_GEN_SECONDS, MTM_SECONDS = 20, 0.67


def dressed_samples(real):
    dressing = Dressing.fit(real)
    yield "the real snapshots, dressed", [dressing.dress(real, seed) for seed in SEEDS]
    for name in ("likeness", "etn-gen"):
        model = tggbench.generator(name).fit(real)
        yield name, [model.sample(seed) for seed in SEEDS]


def mtm_samples(real):
    for settings in ({}, {"extend": "latest"}, {"blur": 0}):
        model = tggbench.generator("mtm", **settings).fit(real)
        yield f"mtm {settings or ''}", [model.sample(seed) for seed in SEEDS]


def table(title, real, candidates, targets):
    """Means over the seeds, and the worst in brackets. Yields what dressed likeness misses."""
    evaluator = tggbench.Evaluator(real, metrics=["interactions", "motifs"])
    names = [*targets, "privacy/replayed"]
    print(f"\n{title}: {len(real.interactions):,} rows\n{'':28}{'rows':>8}", end="")
    print("".join(f"{name.partition('/')[2]:>14}" for name in names))
    for label, samples in candidates:
        results = [evaluator.evaluate(sample).scores for sample in samples]
        scores = {name: [result[name] for result in results] for name in names}
        rows = np.mean([len(sample.interactions) for sample in samples])
        cells = "".join(f"{np.mean(own):7.2f} ({max(own):.2f})" for own in scores.values())
        print(f"{label:28}{rows:8,.0f}{cells}", flush=True)
        if label == "likeness":
            yield from (f"{title}, {name}" for name in targets if max(scores[name]) > targets[name])


def scores():
    messages, payments = tggbench.load("collegemsg", interactions=True), ledger()
    candidates = [*dressed_samples(messages), *mtm_samples(messages)]
    yield from table("CollegeMsg", messages, candidates, MESSAGE_TARGETS)
    yield from table("Ledger", payments, dressed_samples(payments), LEDGER_TARGETS)


def contacts():
    """Of the size of High School 2011: 126 nodes, 908 bins of 5 minutes, about 8,150 edges."""
    rng = np.random.default_rng(0)
    school_hours = np.flatnonzero(np.arange(896) % 288 < 120)
    starts, lengths = rng.choice(school_hours, 4_400), rng.geometric(0.5, 4_400).clip(max=12)
    pairs = rng.integers(126, size=(1_700, 2))[rng.integers(1_700, size=len(starts))]
    times = np.concatenate([s + np.arange(n) for s, n in zip(starts, lengths, strict=True)])
    events = np.column_stack([pairs.repeat(lengths, axis=0), times])
    bins = Bins(Fraction(8 * 3600), Fraction(300), 908, dates=True)
    return tggbench.TemporalGraph(events, num_snapshots=908, bins=bins)


def seconds(work, runs):
    """The median."""
    found = []
    for _ in range(runs):
        start = time.process_time()
        work()
        found.append(time.process_time() - start)
    return float(np.median(found))


def fit_and_sample(name, graph):
    def work():
        fresh = graph.with_fields()  # a graph keeps its fingerprint, which a first fit pays for
        start = time.process_time()
        tggbench.generator(name).fit(fresh).sample()
        return time.process_time() - start

    work()  # imports and compiles
    return float(np.median([work() for _ in range(7)]))


def speed():
    messages, school = tggbench.load("collegemsg", interactions=True), contacts()
    large = ledger(1_000_000)
    dressing = Dressing.fit(large)
    timings = [
        ("dressing a million rows: fit", seconds(lambda: Dressing.fit(large), 3), 5),
        ("dressing a million rows: dress", seconds(lambda: dressing.dress(large, 0), 3), 5),
    ]
    timings += [
        ("the two together", timings[0][1] + timings[1][1], 5),
        ("mtm on CollegeMsg", fit_and_sample("mtm", messages), MTM_SECONDS / 5),
        (f"etn-gen on {school}", fit_and_sample("etn-gen", school), ETN_GEN_SECONDS / 50),
    ]
    print()
    for label, taken, target in timings:
        print(f"{label:70}{taken:7.3f} s, target {target:g}")
        if taken > target:
            yield label


def main():
    logging.disable(logging.WARNING)
    parts = {"scores": scores, "speed": speed}
    with threadpool_limits(1):
        missed = [miss for name in sys.argv[1:] or parts for miss in parts[name]()]
    print("".join(f"\nMissed: {miss}" for miss in missed))
    return bool(missed)


if __name__ == "__main__":
    sys.exit(main())
