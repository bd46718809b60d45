"""Fit time, sampling time, peak memory, fidelity and copying of each model at its defaults.

    python benchmarks/generators.py [--models age,d2g2] [--datasets bitcoin] [--set steps=0]

Each cell runs in a process of its own, on one thread. Times are CPU seconds without imports and
compilation, so that other work on the machine hardly moves them.
"""

import argparse
import json
import multiprocessing
import os
import time
from concurrent.futures import ProcessPoolExecutor

MODELS = "dymond,tigger,tigger-i,damnets,age,d2g2"
DATASETS = "england_covid,wiki_small,twitter_tennis,bitcoin,insecta"


def cpu_seconds(work):
    start = time.process_time()
    return work(), round(time.process_time() - start, 2)


def scores_of(scores):
    names = "summary/error", "privacy/copied", "privacy/snapshot_overlap", "privacy/pair_overlap"
    return {name.split("/")[1]: scores.get(name) for name in names}


def measure(name, dataset, settings):
    import tggbench
    from tggbench.experiments.running.isolation import peak_memory_mb

    real = tggbench.load(dataset)
    kind = type(tggbench.generator(name))
    tiny = tggbench.TemporalGraph([(u, (u + t + 1) % 9, t) for u in range(9) for t in range(4)])
    kind(**kind.check_settings).fit(tiny).sample()  # loads the compiled kernels

    model, fit_seconds = cpu_seconds(lambda: kind(**settings).fit(real, device="cpu"))
    samples = {mode: cpu_seconds(lambda m=mode: model.sample(0, mode=m)) for mode in model.modes}
    peak = round(peak_memory_mb())
    evaluator = tggbench.Evaluator(real, "quality,temporal,overlap")
    return [
        {
            "model": name,
            "dataset": dataset,
            "mode": mode,
            "fit_seconds": fit_seconds,
            "sample_seconds": seconds,
            "peak_mb": peak,
            "edges_to_real": round(sample.num_edges / real.num_edges, 3),
            **scores_of(evaluator.evaluate(sample).scores),
            "steps": model.curves.get("step", [None])[-1],
            "info": sample.info,
        }
        for mode, (sample, seconds) in samples.items()
    ]


def main():
    from tggbench.cli.options import parse_assignments
    from tggbench.experiments.running.tether import thread_limits

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", default=MODELS)
    parser.add_argument("--datasets", default=DATASETS)
    parser.add_argument("--set", action="append")
    arguments = parser.parse_args()
    os.environ.update(thread_limits(1))
    context = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool:
        for name in arguments.models.split(","):
            for dataset in arguments.datasets.split(","):
                cell = pool.submit(measure, name, dataset, parse_assignments(arguments.set))
                for row in cell.result():
                    print(json.dumps(row), flush=True)


if __name__ == "__main__":
    main()
