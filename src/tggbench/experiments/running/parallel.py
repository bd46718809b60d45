"""``dvc repro`` with independent stages side by side.

DVC runs one stage at a time. So between ``plan`` and ``summary`` this asks DVC which stages are
stale, runs their commands itself, and has DVC record each one that succeeds.

It calls DVC's internals, because a `dvc` process for each stage would cost a second or more even
where nothing is stale. So pyproject.toml caps DVC's version, and a test names each call.
"""

import os
import shlex
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from threading import Event
from typing import Any, Protocol, TypeAlias

import networkx as nx
from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo

from tggbench.compiled import thread_count
from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.experiments.running.isolation import WorkFailedError
from tggbench.experiments.running.tether import POLL_SECONDS, tethered, thread_limits

Stage: TypeAlias = Any
"""DVC's own, which is untyped."""


class Runner(Protocol):
    """Somewhere to run ``slots`` shell commands at once."""

    slots: int

    def run(self, command: str, folder: Path, should_stop: Callable[[], bool]) -> int: ...


@dataclass
class LocalRunner:
    """Its commands share this machine's threads."""

    slots: int

    def run(self, command: str, folder: Path, should_stop: Callable[[], bool]) -> int:
        environment = os.environ | thread_limits(max(1, thread_count() // self.slots))
        with tethered(command, cwd=folder, env=environment) as process:
            while process.poll() is None and not should_stop():
                time.sleep(POLL_SECONDS)
        return process.returncode


def reproduce(jobs: int | None, scheduler: str | None) -> int:
    """Bring the ``dvc.yaml`` of this folder up to date. Returns the exit status."""
    if jobs is not None and jobs < 1:
        raise InputError(f"JOBS must be a whole number from 1, not {jobs}.")
    if scheduler is None:
        return _reproduce(LocalRunner(jobs or 1))
    from tggbench.experiments.running.cluster.driver import connect

    with connect(scheduler, jobs, layout.LOCKS) as cluster:
        return _reproduce(cluster)


def _reproduce(runner: Runner) -> int:
    if status := _dvc_repro("plan"):
        return status
    try:
        with Repo() as repo, lock_repo(repo):
            middle, last = _after_plan(repo)
            broken = _run_stale(middle, runner)
    except DvcException as error:
        raise InputError(f"DVC stopped: {error}") from error
    if broken:
        print(f"Error: these stages broke: {', '.join(broken)}.", file=sys.stderr)
        return 1
    # A plain `dvc repro` would run `plan` again, and so try the failed cells twice.
    return _dvc_repro("--single-item", *(stage.addressing for stage in last))


def _dvc_repro(*arguments: str) -> int:
    with tethered(shlex.join([sys.executable, "-m", "dvc", "repro", *arguments])) as process:
        return process.wait()


def _after_plan(repo: Any) -> tuple[dict[Stage, set[Stage]], list[Stage]]:
    """The stages that lead to ``summary``, each with those it needs; then the rest, in order."""
    needs, stages = repo.index.graph, repo.index.stages
    here = {s.name: s for s in stages if s.relpath == "dvc.yaml"}
    planned = {here["plan"], *nx.descendants(needs, here["plan"])}
    middle = nx.descendants(needs, here["summary"]) - planned
    wanted = {stage for end in here.values() for stage in (end, *nx.descendants(needs, end))}
    last = needs.subgraph(wanted - middle - planned).reverse(copy=False)
    return (
        {stage: set(needs[stage]) & middle for stage in stages if stage in middle},
        [*nx.lexicographical_topological_sort(last, key=stages.index)],
    )


def _run_stale(needs: dict[Stage, set[Stage]], runner: Runner) -> list[str]:
    """Returns the stages whose command broke. Those that need them are not run."""
    order, stop = TopologicalSorter(needs), Event()
    order.prepare()
    stale: set[Stage] = set()
    running: dict[Future[bool], Stage] = {}
    broken: list[str] = []
    with ThreadPoolExecutor(runner.slots) as threads:
        try:
            while True:
                stale |= _newly_stale(order)
                while stale and len(running) < runner.slots:
                    waiting = (stage for stage in needs if stage in stale)
                    stage = min(waiting, key=lambda stage: _rivals(stage, running.values()))
                    stale.remove(stage)
                    _prepare(stage)
                    running[threads.submit(_run, stage, runner, stop)] = stage
                if not running:
                    return broken
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    stage = running.pop(future)
                    if future.result():
                        _record(stage)
                        order.done(stage)
                    else:
                        broken.append(stage.addressing)
        finally:
            stop.set()


def _newly_stale(order: "TopologicalSorter[Stage]") -> set[Stage]:
    """Of the stages whose inputs are now ready. The others are passed as done."""
    stale = set()
    while ready := order.get_ready():
        stale |= {stage for stage in ready if stage.cmd and not stage.frozen and stage.changed()}
        order.done(*(stage for stage in ready if stage not in stale))
    return stale


def _rivals(stage: Stage, running: Iterable[Stage]) -> int:
    """Stages that score one dataset would wait for each other's networks, so keep them apart."""
    return sum(_scored_dataset(stage) == _scored_dataset(other) != "" for other in running)


def _scored_dataset(stage: Stage) -> str:
    match str(stage.cmd).split():
        case [_, "-m", "tggbench.experiments", "evaluate" | "sensitivity", dataset, *_]:
            return dataset
    return ""


def _prepare(stage: Stage) -> None:
    stage.remove_outs()  # all but those that persist
    stage.save_deps()  # now, so that an input edited meanwhile leaves the stage stale


def _run(stage: Stage, runner: Runner, stop: Event) -> bool:
    """Whether its command exited with 0, which it also does when a cell fails."""
    commands = stage.cmd if isinstance(stage.cmd, list) else [stage.cmd]
    script = " && ".join(f"({command})" for command in commands)
    _say(f"Running stage '{stage.name}'.")
    start = time.monotonic()
    try:
        status = runner.run(script, Path(stage.wdir), stop.is_set)
        fault = f" Its exit status was {status}." if status else ""
    except WorkFailedError as error:
        fault = f" {error}"
    if not stop.is_set():
        seconds = time.monotonic() - start
        _say(f"Stage '{stage.name}' {'broke' if fault else 'ended'} after {seconds:.0f} s.{fault}")
    return not fault


def _say(line: str) -> None:
    print(f"{line}\n", end="", flush=True)  # in one piece, since other stages print too


def _record(stage: Stage) -> None:
    stage.save_outs()
    stage.md5 = stage.compute_md5()
    stage.commit()
    stage.dump(update_pipeline=False)
