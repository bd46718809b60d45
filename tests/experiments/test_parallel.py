"""The real Makefile with JOBS and with a real cluster, against the real serial DVC."""

import json
import os
import shutil
import signal
import socket
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import dask
import numpy as np
import psutil
import pytest
from loopback import dask_cluster, wait_for_the_end_of

from tggbench import InputError
from tggbench.experiments.params import Limits
from tggbench.experiments.running.cluster import driver
from tggbench.experiments.running.isolation import WorkFailedError, ask_parent
from tggbench.experiments.running.parallel import LocalRunner, reproduce
from tggbench.experiments.stages.memo import folder_memo

from project import ROOT, Project, read_yaml, wait_until

MAKE = ("make", "-f", ROOT / "Makefile", f"VENV={sys.prefix}", "-o", f"{sys.prefix}/installed")
FIRST_SAMPLE = "outputs/generated/example/flaky/flaky.full.0.json"


def small_project(folder, empty_store):
    project = Project(folder)
    shutil.copytree(empty_store, folder / "mlruns")
    del project.params["controls"]["copy"]
    project.params["evaluation"]["metrics"] = ["temporal"]
    project.init_dvc()
    return project


def end_state(project):
    """Of the results, DVC and MLflow, less the times."""
    stages = read_yaml(project.folder / "dvc.lock")["stages"]
    outputs = project.folder / "outputs"
    return {
        "results": {cell: result | {"cost": None} for cell, result in project.results().items()},
        "files": sorted(
            path.relative_to(outputs) for path in outputs.rglob("*") if path.suffix != ".lock"
        ),
        "lock": stages,
        "stale": json.loads(project.run("dvc", "status", "--json")),
        "runs": sorted(
            (run.info.run_name, run.info.status, run.data.tags["result_hash"])
            for run in project.runs()
        ),
    }


@pytest.fixture(scope="module")
def serial_state(tmp_path_factory, empty_store):
    """Of a run in which one cell fails."""
    project = small_project(tmp_path_factory.mktemp("serial"), empty_store)
    project.behave("raise")
    project.run("dvc", "repro", succeeds=False)
    state = end_state(project)
    assert [status for _, status, _ in state["runs"]] == ["FINISHED", "FAILED", *["FINISHED"] * 2]
    assert state["stale"].keys() == {"plan", "summary", "track", "finish"}
    return state


@pytest.fixture(scope="module")
def cluster():
    with dask_cluster() as cluster:
        yield cluster


def process_named_in(path, parent=None):
    wait_until(lambda: path.exists() and path.read_text(), parent)
    return psutil.Process(int(path.read_text()))


@pytest.mark.slow
def test_two_jobs_resume_after_a_kill_and_end_as_one_does(tmp_path, empty_store, serial_state):
    project = small_project(tmp_path, empty_store)
    project.behave("hang")
    process = project.start(*MAKE, "JOBS=2")
    cell = process_named_in(tmp_path / "hanging", process)
    wait_until((tmp_path / "outputs/status/generate/example/controls.json").exists, process)
    os.killpg(process.pid, signal.SIGKILL)  # which holds make and the driver, and no stage
    wait_for_the_end_of([cell])
    process.communicate()
    record = (tmp_path / FIRST_SAMPLE).read_text()

    project.behave("raise")
    printed = project.run(*MAKE, "JOBS=2", succeeds=False)
    assert (printed.count("Fitting flaky"), printed.count("Fitting rewire")) == (1, 0)
    assert "Stage 'evaluate@example-flaky' ended after" in printed
    assert "prepare@" not in printed
    assert (tmp_path / FIRST_SAMPLE).read_text() == record
    assert end_state(project) == serial_state


@pytest.mark.slow
def test_a_cluster_that_loses_a_worker_in_mid_cell_ends_as_one_job_does(
    tmp_path, empty_store, serial_state, cluster
):
    project = small_project(tmp_path, empty_store)
    project.behave("hang")
    process = project.start(*MAKE, f"SCHEDULER={cluster.address}")
    cell = process_named_in(tmp_path / "hanging", process)
    record = (tmp_path / FIRST_SAMPLE).read_text()
    project.behave("raise")
    cluster.kill_worker_of(cell.pid)

    printed, _ = process.communicate()
    assert "Failed: example/flaky/full/1. RuntimeError: no luck" in printed
    assert "2 at a time" in printed
    assert (printed.count("Fitting flaky"), printed.count("Scoring example/")) == (2, 3)
    assert (tmp_path / FIRST_SAMPLE).read_text() == record
    assert end_state(project) == serial_state


def test_a_broken_stage_stops_only_those_that_need_it(tmp_path, monkeypatch, capfd):
    project = Project(tmp_path)
    project.init_dvc()
    stages = {
        "plan": {"cmd": "touch plan", "outs": ["plan"]},
        "bad": {"cmd": ["touch bad", "exit 3"], "deps": ["plan"], "outs": ["bad"]},
        "after": {"cmd": "touch after", "deps": ["bad"], "outs": ["after"]},
        "good": {
            "cmd": "cp behaviour good; echo >behaviour",
            "deps": ["behaviour"],
            "outs": ["good"],
        },
        "summary": {"cmd": "touch summary", "deps": ["after", "good"], "outs": ["summary"]},
    }
    (tmp_path / "dvc.yaml").write_text(json.dumps({"stages": stages}))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", project.environment["DVC_SITE_CACHE_DIR"])
    assert reproduce(2, None) == 1
    assert "these stages broke: bad." in capfd.readouterr().err
    recorded = read_yaml(tmp_path / "dvc.lock")["stages"]
    assert recorded.keys() == {"plan", "good"}
    # Its input changed as it ran, and the record is of the one that it read.
    assert recorded["good"]["deps"][0]["md5"] == recorded["good"]["outs"][0]["md5"]


@pytest.mark.parametrize(("jobs", "share"), [(2, "3"), (8, "1")])
def test_jobs_share_the_threads(tmp_path, monkeypatch, capfd, jobs, share):
    monkeypatch.setenv("TGGBENCH_THREADS", "7")
    command = "echo $TGGBENCH_THREADS $OMP_NUM_THREADS $OPENBLAS_NUM_THREADS"
    LocalRunner(jobs).run(command, tmp_path, lambda: False)
    assert capfd.readouterr().out.split() == [share] * 3


@pytest.mark.parametrize("on_cluster", [False, True])
def test_a_command_gives_its_status_and_leaves_nothing_when_stopped(tmp_path, cluster, on_cluster):
    with driver.connect(cluster.address, None, tmp_path) as remote:
        runner = remote if on_cluster else LocalRunner(2)
        assert runner.run("exit 3", tmp_path, lambda: False) == 3
        stop = Event()
        with ThreadPoolExecutor() as threads:
            stopped = threads.submit(
                runner.run, "sleep 300 & echo $! >pid; wait", tmp_path, stop.is_set
            )
            grandchild = process_named_in(tmp_path / "pid")
            stop.set()
        assert isinstance(stopped.exception(), WorkFailedError) or stopped.result() < 0
        wait_for_the_end_of([grandchild])


def test_a_call_on_the_cluster_is_answered_and_kept_within_limits(tmp_path, cluster):
    options = {"answer": lambda question: question + 1, "should_stop": lambda: False}
    with driver.connect(cluster.address, None, tmp_path) as remote:
        asking = driver.ClusterWorker(remote, ask_parent, Limits(minutes=10, memory_gb=1))
        assert asking.call(5, **options) == 6
        sleeping = driver.ClusterWorker(remote, time.sleep, Limits(minutes=1e-3, memory_gb=1))
        with pytest.raises(WorkFailedError, match="Out of time"):
            sleeping.call(600, **options)


def test_workers_take_our_variables_and_must_see_our_folder_and_code(
    tmp_path, cluster, monkeypatch, capsys
):
    monkeypatch.setenv("TGGBENCH_THREADS", "5")
    with driver.connect(cluster.address, None, tmp_path) as remote:
        remote.run("echo threads: $MKL_NUM_THREADS", tmp_path, lambda: False)
        assert "threads: 5" in capsys.readouterr().err
        next(tmp_path.glob("cluster-*")).unlink()  # as if theirs were another folder of this name
        with pytest.raises(InputError, match="does not see"):
            remote.run("touch ran", tmp_path, lambda: False)
    monkeypatch.setattr(driver, "package_code", lambda: "another")
    with (
        pytest.raises(InputError, match="other code"),
        driver.connect(cluster.address, None, tmp_path),
    ):
        pass
    assert list(tmp_path.iterdir()) == []


def test_a_cluster_that_cannot_be_had_is_explained(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="JOBS must be"):
        reproduce(0, None)
    with pytest.raises(InputError, match="not a scheduler's address"):
        reproduce(None, "slurm")
    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            reproduce(None, address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        monkeypatch.delitem(sys.modules, driver.__name__)
        with pytest.raises(InputError, match=r"needs Dask.*\[dask\]"):
            reproduce(None, address)
    assert list(Path().iterdir()) == []


def test_stages_side_by_side_train_a_network_once(tmp_path):
    trained, second_has_come = [], Event()

    def train():
        trained.append(1)
        second_has_come.wait()
        return {"w": np.array(7)}

    def second_stage():
        memo = folder_memo(tmp_path, "inputs")
        second_has_come.set()
        return memo("weights", train)

    with ThreadPoolExecutor() as threads:
        first = threads.submit(folder_memo(tmp_path, "inputs"), "weights", train)
        wait_until(lambda: trained)
        second = threads.submit(second_stage)
    assert (first.result()["w"], second.result()["w"], trained) == (7, 7, [1])
