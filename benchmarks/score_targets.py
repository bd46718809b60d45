"""Whether dynamics, the forecast gain and the audit meet their targets, as Markdown tables.

    python benchmarks/score_targets.py [dynamics] [cost] [forecast] [audit] [epsilon]

Exits with 1 if a target is missed.
"""

import logging
import os
import sys
import time
from functools import cache
from itertools import combinations
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

import tggbench
from tggbench.datasets.large_shapes import cliques
from tggbench.errors import require_known
from tggbench.graph import linked_part
from tggbench.metrics.fidelity.dynamics import SUMMARY, Dynamics
from tggbench.metrics.privacy.copying.membership import AUC, EPSILON
from tggbench.metrics.utility.forecast import NAME, ForecastGain, default_cut

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from disguises import backwards, control, frozen, renamed, shuffled
from processes import PROCESSES
from randomised_response import audited_bounds

DATASETS = ("england_covid", "wiki_small", "twitter_tennis", "bitcoin", "insecta")
SEEDS = range(5)
RANDOM_GRAPHS_PER_SEED = 8
AUDITS = 400
load = cache(tggbench.load)
missed = []


def header(*titles):
    print("\n| " + " | ".join(titles) + " |\n" + "|---" * len(titles) + "|")


def row(*cells):
    print("| " + " | ".join(cells) + " |", flush=True)


def span(values, least=-np.inf, most=np.inf, digits=2):
    """The lowest and the highest value, marked if one is off target."""
    low, high = min(values), max(values)
    text = " to ".join(dict.fromkeys(f"{value:.{digits}f}" for value in (low, high)))
    if low < least or high > most:
        missed.append(text)
        return f"{text} **missed**"
    return text


def dynamics():
    def gaps(name, change, seeds=(0,)):
        scorer = Dynamics(load(name))
        return [scorer.score(change(load(name), seed)).scores[SUMMARY] for seed in seeds]

    titles = "shuffled (0.10 or more)", "frozen (0.35 or more)", "reversed"
    header("dataset", *titles, "`configuration`", "`random`")
    for name in DATASETS:
        others = backwards, control("configuration"), control("random")
        row(
            f"`{name}`",
            span(gaps(name, shuffled, SEEDS), least=0.10),
            span(gaps(name, frozen), least=0.35),
            *(span(gaps(name, change)) for change in others),
        )
    header("process", "two draws (0.07 or less)")
    for name, process in PROCESSES.items():
        twins = combinations(map(process, SEEDS), 2)
        row(name, span([Dynamics(a).score(b).scores[SUMMARY] for a, b in twins], most=0.07))


def cost():
    """Each time covers describing both graphs."""

    def seconds(score, graph, repeats):
        times = []
        for _ in range(repeats):
            start = time.process_time()
            score(graph)
            times.append(time.process_time() - start)
        return min(times)

    leaves = np.arange(1, 100_001)
    spokes, rim = [0 * leaves, leaves, leaves % 50], [leaves - 1, leaves, leaves % 50 + 1]
    graphs = {f"`{name}`": load(name) for name in DATASETS} | {
        "a hub of 100,000 partners": tggbench.TemporalGraph(np.hstack([spokes, rim]).T),
        "15,000 nodes, 500,000 snapshots": cliques(15_000, 500_000, 600_000),
        "150,000 nodes, 28 snapshots": cliques(150_000, 28, 600_000),
    }
    header("graph", "`temporal`, s", "`dynamics`, s", "ratio (1 or less)", "`forecast_gain`, s")
    for name, graph in graphs.items():
        repeats = 3 if graph.num_nodes < 10_000 else 1
        old = seconds(lambda g: tggbench.evaluate(g, g, "temporal"), graph, repeats)
        new = seconds(lambda g: Dynamics(g).score(g), graph, 3)
        gain = seconds(lambda g: ForecastGain(g).score(g), graph, min(repeats, 2))
        row(name, f"{old:.3f}", f"{new:.3f}", span([new / old], most=1), f"{gain:.2f}")


def forecast():
    """Every graph is made from the snapshots before the cut alone."""
    count = len(SEEDS) * RANDOM_GRAPHS_PER_SEED
    titles = "real G", "renamed copy (0.97 or more)", f"{count} of `random` (0.05 or less)"
    header("dataset", *titles, "`shuffle`", "`configuration`", "`markov`")
    for name in DATASETS:
        real = load(name)
        early = linked_part(real, default_cut(real.num_snapshots))
        scorers = [ForecastGain(real, seed) for seed in SEEDS]
        copies = [scorer.score(renamed(early, seed)) for seed, scorer in enumerate(scorers)]
        noise = [scorers[k % len(SEEDS)].score(control("random")(early, k)) for k in range(count)]
        others = [control(model)(early, 0) for model in ("shuffle", "configuration", "markov")]
        row(
            f"`{name}`",
            span([copy.values[NAME]["original"] for copy in copies], digits=3),
            span([copy.scores[NAME] for copy in copies], least=0.97),
            span([result.scores[NAME] for result in noise], most=0.05),
            *(span([scorers[0].score(other).scores[NAME]]) for other in others),
        )


def audit():
    def scores(name, model, seeds=(0,)):
        runs = [tggbench.audit(load(name), tggbench.generator(model), seed=s) for s in seeds]
        return ([run.scores[score] for run in runs] for score in (AUC, EPSILON))

    titles = "AUC of `random`", "its ε", "ε of `copy` (4 or more)"
    header("dataset", *titles, "AUC (ε) of `relabel`", "of `configuration`")
    for name in (*DATASETS, "wiki_full"):
        aucs, bounds = scores(name, "random", SEEDS)
        _, copies = scores(name, "copy", SEEDS)
        others = (scores(name, model) for model in ("relabel", "configuration"))
        row(
            f"`{name}`",
            span(aucs, most=0.52 if name == "wiki_full" else 0.56, digits=3),
            span(bounds),
            span(copies, least=4, digits=1),
            *(f"{span(auc)} ({span(bound, digits=1)})" for auc, bound in others),
        )


def epsilon():
    header("true ε", "median bound", f"share of {AUDITS} audits above the true ε (0.05 or less)")
    for true in (0, 0.5, 1, 2):
        bounds = audited_bounds(true, AUDITS)
        above = span([np.mean(bounds > true)], most=0.05, digits=3)
        row(str(true), f"{np.median(bounds):.2f}", above)


TABLES = {table.__name__: table for table in (dynamics, cost, forecast, audit, epsilon)}

if __name__ == "__main__":
    logging.disable(logging.WARNING)  # a notice of size for each of a thousand small samples
    os.environ["TGGBENCH_THREADS"] = "1"
    try:
        for chosen in sys.argv[1:] or TABLES:
            require_known("table", chosen, TABLES)
            with threadpool_limits(1):
                TABLES[chosen]()
    except tggbench.InputError as error:
        sys.exit(f"Error: {error}")
    if missed:
        sys.exit("A target was missed.")
