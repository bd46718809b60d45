"""``dvc repro`` with independent stages side by side.

DVC runs one stage at a time. So between ``plan`` and ``summary`` this asks DVC which stages are
stale, runs their commands itself, and has DVC record each one that succeeds.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from graphlib import TopologicalSorter
from pathlib import Path
from threading import Event
from typing import Any, TypeAlias

import networkx as nx
from dvc.exceptions import DvcException
from dvc.repo import Repo, lock_repo

from tggbench.compiled import thread_count
from tggbench.errors import InputError
from tggbench.experiments.tether import tethered, thread_limits

Stage: TypeAlias = Any
"""DVC's, which has no annotations to speak of."""

_POLL_SECONDS = 0.1


class LocalPool:
    """Runs ``slots`` commands at once, which share this machine's threads."""

    def __init__(self, slots: int) -> None:
        self.slots, self._threads, self._closing = slots, ThreadPoolExecutor(slots), Event()
        self._environment = os.environ | thread_limits(max(1, thread_count() // slots))

    def submit(self, command: str, folder: Path) -> Future[int]:
        return self._threads.submit(self._run, command, folder)

    def close(self) -> None:
        self._closing.set()
        self._threads.shutdown()

    def _run(self, command: str, folder: Path) -> int:
        with tethered(command, folder, self._environment) as process:
            while process.poll() is None and not self._closing.wait(_POLL_SECONDS):
                pass
        return process.returncode


def reproduce(pool: LocalPool) -> int:
    """Bring the ``dvc.yaml`` of this folder up to date. Returns the exit status."""
    if status := _dvc_repro("plan"):
        return status
    try:
        with Repo() as repo, lock_repo(repo):
            middle, last = _after_plan(repo)
            broken = _run_stale(middle, pool)
            last_names = [stage.addressing for stage in last]
    except DvcException as error:
        raise InputError(f"DVC stopped: {error}") from error
    if broken:
        print(f"Error: these stages did not finish: {', '.join(broken)}.", file=sys.stderr)
        return 1
    # A plain `dvc repro` would run `plan` again, and so try the failed cells twice.
    return _dvc_repro("--single-item", *last_names)


def _dvc_repro(*arguments: str) -> int:
    return subprocess.call([sys.executable, "-m", "dvc", "repro", *arguments])


def _after_plan(repo: Any) -> tuple[dict[Stage, set[Stage]], list[Stage]]:
    """The stages that lead to ``summary``, each with those it needs; then the rest, in order."""
    needs = repo.index.graph
    here = {s.name: s for s in repo.index.stages if s.relpath == "dvc.yaml"}
    planned = {here["plan"], *nx.descendants(needs, here["plan"])}
    middle = nx.descendants(needs, here["summary"]) - planned
    wanted = {stage for end in here.values() for stage in (end, *nx.descendants(needs, end))}
    last = needs.subgraph(wanted - middle - planned)
    return (
        {stage: set(needs[stage]) & middle for stage in repo.index.stages if stage in middle},
        [*nx.dfs_postorder_nodes(last)],
    )


def _run_stale(needs: dict[Stage, set[Stage]], pool: LocalPool) -> list[str]:
    """Returns the stages whose command broke. Those that need them are not run."""
    order, place = TopologicalSorter(needs), {stage: i for i, stage in enumerate(needs)}
    order.prepare()
    stale: list[Stage] = []
    running: dict[Future[int], tuple[Stage, float]] = {}
    broken = []
    while True:
        while ready := order.get_ready():
            for stage in ready:
                if _is_stale(stage):
                    stale.append(stage)
                else:
                    order.done(stage)
        while stale and len(running) < pool.slots:
            busy = [stage for stage, _ in running.values()]
            stage = min(stale, key=lambda s: (_rivals(s, busy), place[s]))
            stale.remove(stage)
            running[_start(stage, pool)] = stage, time.monotonic()
        if not running:
            return broken
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            stage, start = running.pop(future)
            status, seconds = future.result(), time.monotonic() - start
            if status:
                broken.append(stage.addressing)
            else:
                _record(stage)
                order.done(stage)
            ending = f"broke, with status {status}," if status else "ended"
            print(f"Stage '{stage.addressing}' {ending} after {seconds:.0f} s.", flush=True)


def _is_stale(stage: Stage) -> bool:
    return bool(stage.cmd and not stage.frozen and stage.changed())


def _rivals(stage: Stage, running: list[Stage]) -> int:
    """Stages that score one dataset would wait for each other's networks, so keep them apart."""
    return sum(_scored_dataset(stage) == _scored_dataset(other) != "" for other in running)


def _scored_dataset(stage: Stage) -> str:
    match str(stage.cmd).split():
        case [_, "-m", "tggbench.experiments", "evaluate" | "sensitivity", dataset, *_]:
            return dataset
    return ""


def _start(stage: Stage, pool: LocalPool) -> Future[int]:
    print(f"Running stage '{stage.addressing}'.", flush=True)
    stage.remove_outs()  # all but those that persist
    stage.save_deps()  # now, so that an input edited meanwhile leaves the stage stale
    commands = stage.cmd if isinstance(stage.cmd, list) else [stage.cmd]
    return pool.submit(" && ".join(f"({command})" for command in commands), Path(stage.wdir))


def _record(stage: Stage) -> None:
    stage.save_outs()
    stage.md5 = stage.compute_md5()
    stage.commit()
    stage.dump(update_pipeline=False)
