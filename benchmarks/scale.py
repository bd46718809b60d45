"""Time and memory on large graphs: reading, each generator and each group of scores.

    python benchmarks/scale.py [--graphs wiki_full] [--work read,tigger,overlap] [--afresh]

Each measurement runs in a process of its own, on one thread, and is kept in outputs/scale, so a
second run resumes. Times are CPU seconds without imports and compilation. A graph whose name ends
in _tenth has a tenth of the nodes and edges, in as many snapshots. scale.yaml has the budgets.
"""

import argparse
import json
import multiprocessing
import os
import shutil
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import tggbench
from tggbench.datasets import large_shapes
from tggbench.experiments.running.isolation import peak_memory_mb
from tggbench.experiments.running.tether import thread_limits
from tggbench.experiments.tuned import read_yaml
from tggbench.io.storage.files import write_json

FOLDER = Path(__file__).parents[1] / "outputs/scale"
BUDGETS = read_yaml(Path(__file__).with_suffix(".yaml"))
IMDB, REDDIT, WIKI = "synthetic_imdb_shape", "synthetic_reddit_shape", "wiki_full"
TENTHS = {
    f"{IMDB}_tenth": lambda: large_shapes.cliques(15_054, 28, 29_600),
    f"{REDDIT}_tenth": lambda: large_shapes.visits(1_000, 98, 744, 67_200),
}
GROUPS = ("quality", "temporal", "overlap", "kernel", "utility", "nndr")
TINY = tggbench.TemporalGraph([(u, (u + t % 3 + 1) % 9, t) for u in range(9) for t in range(12)])


def timed(work):
    start = time.process_time()
    return work(), round(time.process_time() - start, 2)


def original(graph):
    path = FOLDER / graph / "original.npz"
    if not path.exists():
        tggbench.save(TENTHS[graph]() if graph in TENTHS else tggbench.load(graph), path)
    return tggbench.load(path)


def write_table(graph):
    tggbench.save(original(graph), FOLDER / graph / "original.csv")


def read(graph):
    tggbench.save(TINY, FOLDER / graph / "tiny.csv")
    tggbench.load(FOLDER / graph / "tiny.csv")
    loaded, seconds = timed(lambda: tggbench.load(FOLDER / graph / "original.csv"))
    return {"seconds": seconds, "edges": loaded.num_edges}


def generate(graph, name):
    real, kind = original(graph), type(tggbench.generator(name))
    kind(**kind.check_settings).fit(TINY).sample()  # loads the compiled kernels
    settings = BUDGETS[name].get("all", {}) | BUDGETS[name].get(graph.removesuffix("_tenth"), {})
    model, fit_seconds = timed(lambda: kind(**settings).fit(real, device="cpu"))
    sample, sample_seconds = timed(model.sample)
    tggbench.save(sample, FOLDER / graph / f"{name}.npz")
    return {
        "settings": settings,
        "fit_seconds": fit_seconds,
        "sample_seconds": sample_seconds,
        "edges_to_real": round(sample.num_edges / real.num_edges, 3),
    }


def score(graph, group, names):
    """Several samples in one process, as the original is described only once."""
    tggbench.evaluate(TINY, TINY, group, device="cpu", encoder={"steps": 1})
    evaluator = tggbench.Evaluator(original(graph), group, device="cpu")
    for name in names:
        sample = tggbench.load(FOLDER / graph / f"{name}.npz")
        result, seconds = timed(lambda s=sample: evaluator.evaluate(s))
        keep(graph, f"{name}.{group}", {"seconds": seconds, **result.as_json()})


def keep(graph, name, measured):
    measured |= {"peak_mb": round(peak_memory_mb())}
    write_json(FOLDER / graph / f"{name}.json", measured)


def kept(graph, name):
    path = FOLDER / graph / f"{name}.json"
    return json.loads(path.read_text()) if path.exists() else None


def measure(graph, work):
    keep(graph, work, read(graph) if work == "read" else generate(graph, work))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--graphs", default=",".join([IMDB, REDDIT, WIKI, *TENTHS]))
    parser.add_argument("--work", default=",".join(["read", *BUDGETS, *GROUPS]))
    parser.add_argument("--afresh", action="store_true", help="forget these graphs' measurements")
    arguments = parser.parse_args()
    os.environ.update(thread_limits(1))
    with ProcessPoolExecutor(
        1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
    ) as pool:
        for graph in arguments.graphs.split(","):
            if arguments.afresh:
                shutil.rmtree(FOLDER / graph, ignore_errors=True)
            (FOLDER / graph).mkdir(parents=True, exist_ok=True)
            for work in arguments.work.split(","):
                if work in GROUPS:
                    made = [name for name in BUDGETS if kept(graph, name)]
                    if todo := [name for name in made if not kept(graph, f"{name}.{work}")]:
                        pool.submit(score, graph, work, todo).result()
                elif not kept(graph, work):
                    if work == "read":
                        pool.submit(write_table, graph).result()
                    pool.submit(measure, graph, work).result()
            print_table(graph)


def print_table(graph):
    print(f"\n{graph}. Reading it as CSV: {kept(graph, 'read')}")
    print("model", "fit", "sample", "edges/real", *GROUPS, "total s", "peak MB", sep="\t")
    for name in BUDGETS:
        if made := kept(graph, name):
            scored = [kept(graph, f"{name}.{group}") or {} for group in GROUPS]
            making = [made["fit_seconds"], made["sample_seconds"]]
            scoring = [part.get("seconds", float("nan")) for part in scored]
            peak = max(part.get("peak_mb", 0) for part in [made, *scored])
            total = f"{sum(making + scoring):.0f}"
            print(name, *making, made["edges_to_real"], *scoring, total, peak, sep="\t")
            reasons = {r for part in scored for r in part.get("reasons", {}).values()}
            if reasons:
                print("\tWithout a value:", *sorted(reasons))


if __name__ == "__main__":
    main()
