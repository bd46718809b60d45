"""The study, one dataset after another: tune, fit and score, then write results/DATASET.json.

It calls the stages of dvc.yaml from a few lasting workers, since a process for each would spend
over an hour importing torch. `dvc repro` then finds their cells done, and only records them.
Run it in this folder. Run again, it resumes.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path
from queue import SimpleQueue
from threading import Event

from collect import collect_analyses, collect_dataset

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.experiments.__main__ import run_fallible
from tggbench.experiments.params import CONTROLS, Entry, Params, read_params
from tggbench.experiments.running.isolation import Worker, WorkFailedError, show_notices
from tggbench.experiments.running.tether import thread_limits
from tggbench.experiments.stages.plan import plan
from tggbench.experiments.tuning import command
from tggbench.io.storage.results import STATUS
from tggbench.stopping import ending_on_signals

TUNING_SECONDS = 40
# A trial with a larger network would not end within so short a budget.
SIZES = {"width", "layers", "encoder_layers", "batch_size", "batch_work", "rank", "node_size"}

Job = list[tuple[str, ...]]
"""Stages with their targets, which one worker runs in order."""


def is_tuned(entry: Entry) -> bool:
    """Tuning on the real data would void a guarantee, and an untrained row is a yardstick."""
    is_untrained = any(entry.settings.get(name) == 0 for name in entry.kind.budget_settings)
    return bool(entry.kind.search_space) and not (is_untrained or entry.settings.get("epsilon"))


def tune(params: Params, dataset: str, model: str, seconds: float, restart: bool) -> None:
    (entry,) = params.contenders(model)
    is_done = params.contenders(model, dataset)[0].tuned and not restart
    if is_done or not is_tuned(entry) or params.grid.why_left_out(dataset, model, "full"):
        return
    if not STATUS.read(layout.status("prepare", dataset)).is_ok:
        return
    held = {name: entry.settings[name] for name in entry.kind.search_space if name in SIZES}
    request = command.Request(dataset, model, {}, held, None, None, None, seed=0)
    run = command.Run(None, seconds, None, None, "auto", restart, in_cpu_seconds=True)
    try:
        command.tune(request, Path(), run)
    except InputError as error:
        print(f"{model} keeps its defaults on {dataset}. {error}", file=sys.stderr)


def work(job: Job, seconds: float, restart: bool) -> None:
    for stage, *target in job:
        params = read_params()  # anew, since tuning changes it
        if stage == "tune":
            tune(params, *target, seconds, restart)
        else:
            run_fallible(stage, params, target)


def jobs_of(params: Params, dataset: str, stages: tuple[str, ...]) -> Iterator[Job]:
    for group in params.groups:
        is_skipped = {"tune": group == CONTROLS, "audit": dataset not in params.analyses.audit}
        yield [(stage, dataset, group) for stage in stages if not is_skipped.get(stage)]


def study(jobs: int, seconds: float, restart: bool, only_tune: bool) -> None:
    params, idle, stop = read_params(), SimpleQueue[Worker](), Event()
    plan(params)
    os.environ.update(thread_limits(1))  # or a CPU second would buy less on more threads

    def run(job: Job) -> None:
        worker = idle.get()
        try:
            worker.call(job, seconds, restart, should_stop=stop.is_set)
        except WorkFailedError as error:
            raise InputError(f"{' '.join(job[0][1:])} broke. {error}") from error
        finally:
            idle.put(worker)

    with ExitStack() as stack:
        for _ in range(jobs):
            idle.put(stack.enter_context(closing(Worker(work, params.limits))))
        pool = ThreadPoolExecutor(jobs)
        stack.callback(pool.shutdown, cancel_futures=True)
        stack.callback(stop.set)

        list(pool.map(run, ([("fetch", name), ("prepare", name)] for name in params.datasets)))
        stages = ("tune",) if only_tune else ("tune", "generate", "evaluate", "audit")
        # All are queued at once, so that no worker waits for the last job of a dataset.
        queued = {d: pool.map(run, [*jobs_of(params, d, stages)]) for d in params.grid.datasets}
        kinds = [] if only_tune else [each for each in params.analyses if each[0] != "audit"]
        analyses = pool.map(run, [[(kind, name)] for kind, names in kinds for name in names])
        for dataset, ends in queued.items():
            list(ends)
            if not only_tune:
                collect_dataset(read_params(), dataset)
            print(f"Finished {dataset}.", flush=True)
        if list(analyses):
            collect_analyses(params)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=1, help="workers, each with one thread")
    parser.add_argument(
        "--tuning-seconds",
        type=float,
        default=TUNING_SECONDS,
        help="CPU seconds for each model on each dataset that has no entry in tuned.yaml",
    )
    parser.add_argument("--restart", action="store_true", help="tune those that have one too")
    parser.add_argument("--only-tune", action="store_true", help="leave the cells to `dvc repro`")
    given = parser.parse_args()
    if given.jobs < 1:
        parser.error("--jobs is a whole number from 1")
    show_notices()
    study(given.jobs, given.tuning_seconds, given.restart, given.only_tune)


if __name__ == "__main__":
    try:
        with ending_on_signals():
            main()
    except InputError as error:
        sys.exit(f"Error: {error}")
