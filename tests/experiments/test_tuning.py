"""Real studies, in worker processes, against a real MLflow store."""

import json
import os
import shutil
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import pytest
from loopback import dask_cluster

import tggbench
from tggbench.cli.main import main
from tggbench.experiments.params import Tracking, read_params
from tggbench.experiments.tracking.store import open_experiment
from tggbench.experiments.tuned import read_tuned
from tggbench.experiments.tuning.command import Request, Run, tune
from tggbench.experiments.tuning.study import Study
from tggbench.experiments.tuning.task import Objective, Task
from tggbench.experiments.tuning.trial import TrialResult, TrialRunner
from tggbench.generators.registry import control_names, generator_class, registered

from project import ROOT, Project, read_yaml, wait_until
from strategies import OWN_SCORES

MODELS = [name for name in registered() if name not in control_names()]
# Its nth fit does what the file `plan` says for n. Its validation loss is `level`.
_TOY = """
import os, signal, time
from pathlib import Path
import numpy as np
import tggbench
from tggbench.training.listening import announce

class Toy:
    has_validation_loss = True
    search_space = {"level": tggbench.Range(0.0, 1.0), "steps": tggbench.Range(1, 100)}
    budget_settings = ("steps",)

    def __init__(self, level=0.5, steps=50, dtype=np.float32, cap=np.inf):
        self.level = float(dtype(min(level, cap)))

    def fit(self, graph, seed):
        with open("fits", "a") as file:
            print(seed, os.getpid(), file=file)
        plan = Path("plan").read_text().split()
        action = dict(enumerate(plan, 1)).get(len(Path("fits").read_text().splitlines()))
        print("noise on stdout")
        if action == "raise":
            raise RuntimeError("no luck")
        if action == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        hoard = b"x" * 1_200_000_000 if action == "hoard" else None
        if action in ("hang", "hoard"):
            Path("hanging").touch()
            time.sleep(100)
        self.events, self.curves = graph.events, {"validation/loss": [self.level] * 4}
        for check in range(4):
            announce(check, 9 if action == "lag" else 1)

    def sample(self, seed):
        return self.events[np.random.default_rng(seed).random(len(self.events)) < self.level]

class Switch(Toy):
    search_space = {"level": (0.25, 0.5)}
"""


@pytest.fixture
def project(tmp_path, monkeypatch, empty_store):
    project = Project(tmp_path)
    (tmp_path / "toy.py").write_text(_TOY)
    (tmp_path / "plan").touch()
    (tmp_path / "tuned.yaml").touch()
    project.params["models"] = {"toy": {"generator": "toy:Toy", "steps": 10}}
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "toy", raising=False)
    shutil.copytree(empty_store, tmp_path / "mlruns")
    return project


@pytest.fixture
def run(project, capfd):
    def run(line, status=0):
        project.write_params()
        with pytest.raises(SystemExit) as ended:
            main(line.split())
        printed = capfd.readouterr()
        assert ended.value.code == status, printed.err
        return json.loads(printed.out) if "--json" in line else printed.out + printed.err

    return run


def tuning_runs():
    """The client, the study's run, and the trials' runs in order."""
    tracking = Tracking(experiment="tggbench-tuning", folder="mlruns")
    with open_experiment(tracking) as opened:
        client, experiment = opened.client, opened.id
        runs = client.search_runs([experiment], "tags.current = 'true'")
    parent, *trials = sorted(runs, key=lambda run: int(run.data.tags.get("trial", -1)))
    assert {run.data.tags["mlflow.parentRunId"] for run in trials} == {parent.info.run_id}
    return client, parent, trials


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.usefixtures("without_figures")
def test_a_tiny_study_of_every_model(project, run, name, request):
    if name != "d2g2":  # one is enough to pay for importing Lightning in a worker
        request.getfixturevalue("in_one_process")
    kind = generator_class(name)
    project.params["models"] = {name: dict(kind.check_settings)}
    result = run(f"tune example --model {name} --trials 2 --json")
    assert [trial["state"] for trial in result["history"]] == ["complete"] * 2
    default, other = result["history"]
    baseline = kind(**kind.check_settings).settings.model_dump()
    assert default["settings"] == {key: baseline[key] for key in kind.search_space}
    assert other["settings"] != default["settings"]
    for trial, logged in zip(result["history"], tuning_runs()[2], strict=True):
        error, copying = map(logged.data.metrics.get, ["summary/fidelity_error", "privacy/copied"])
        assert logged.data.metrics["objective"] == trial["value"] == error + copying
        assert any(metric.startswith("fit/") for metric in logged.data.metrics)


def test_failures_and_pruning_are_logged_and_the_best_reaches_the_profile(project, run):
    Path("plan").write_text("ok raise ok die ok hoard lag")
    project.params["limits"]["memory_gb"] = 1
    result = run("tune example --model toy --trials 5 --objective validation/loss --json")
    states = "complete failed complete failed complete failed pruned complete"
    assert [trial["state"] for trial in result["history"]] == states.split()
    complete = [trial for trial in result["history"] if trial["state"] == "complete"]
    assert result["best"] == min(complete, key=lambda trial: trial["settings"]["level"])
    assert max(trial["settings"]["steps"] for trial in result["history"]) == 10
    seeds = {int(line.split()[0]) for line in Path("fits").read_text().splitlines()}
    assert seeds.isdisjoint(project.params["grid"]["seeds"])

    client, parent, trials = tuning_runs()
    assert [run.data.tags["state"] for run in trials] == states.split()
    reasons = [run.data.tags["reason"][:13] for run in trials if run.info.status == "FAILED"]
    assert reasons == ["RuntimeError:", "Killed by the", "Out of memory"]
    curve = client.get_metric_history(trials[6].info.run_id, "fit/validation/loss")
    assert [point.value for point in curve] == [9, 9, 9]
    assert parent.info.status == "FINISHED"
    assert parent.data.metrics["history/best"] == result["best"]["value"]
    assert sum(parent.data.metrics[f"importance/{n}"] for n in ("level", "steps")) == pytest.approx(
        1
    )
    pictures = {Path(file.path).stem for file in client.list_artifacts(parent.info.run_id)}
    assert pictures == {"history", "importance", "error_against_copying"}

    (tuned,) = read_params().contenders("toy", "example")
    assert (tuned.given, tuned.tuned.trials) == (result["best"]["settings"], 5)
    made = run("generate example --model toy --profile . --set steps=77 -o g.csv --json")
    assert made["settings"].items() >= (result["best"]["settings"] | {"steps": 77}).items()

    # Nothing is left to do, so nothing may change: DVC would rerun the model.
    written = Path("tuned.yaml").read_text()
    printed = run("tune example --model toy --trials 5 --objective validation/loss")
    assert all(word in printed for word in ("default", "level", "tuned.yaml", "127.0.0.1"))
    assert Path("tuned.yaml").read_text() == written


def test_a_killed_study_resumes_with_two_workers(project, run):
    Path("plan").write_text("ok ok hang")
    command = "tune example --model toy --trials 8"
    process = project.start("tggbench", *command.split())
    wait_until(Path("hanging").exists, process)
    os.kill(process.pid, signal.SIGKILL)
    process.communicate(timeout=60)
    assert [run.info.status for run in tuning_runs()[2]] == ["FINISHED", "FINISHED", "RUNNING"]

    history = run(f"{command} --jobs 2 --json")["history"]
    assert [t["state"] for t in history] == [*["complete"] * 2, "interrupted", *["complete"] * 6]
    assert len({trial["settings"]["level"] for trial in history}) == 9
    fits = Path("fits").read_text().splitlines()
    assert (len(fits), len({line.split()[1] for line in fits[3:]})) == (9, 2)
    _, parent, trials = tuning_runs()
    assert sorted(run.info.status for run in [parent, *trials]) == [*["FINISHED"] * 9, "KILLED"]


@pytest.mark.slow
def test_a_study_on_a_cluster_that_loses_a_worker_ends_as_it_does_here(project, run):
    def study(plan, options):
        Path("plan").write_text(plan)
        Path("fits").write_text("")
        history = run(f"tune example --model toy --trials 4 --set steps=3 --json {options}")
        logged = [(r.info.status, r.data.params, r.data.tags["state"]) for r in tuning_runs()[2]]
        return history["history"], logged

    def kill_the_worker():
        wait_until(Path("hanging").exists)
        cluster.kill_worker_of(int(Path("fits").read_text().split()[-1]))

    expected = study("ok ok ok lag", "")
    assert [trial["state"] for trial in expected[0]] == [*["complete"] * 3, "pruned"]
    assert {trial["settings"]["steps"] for trial in expected[0]} == {3}
    with dask_cluster() as cluster, ThreadPoolExecutor() as threads:
        killed = threads.submit(kill_the_worker)
        options = f"--restart --jobs 1 --scheduler {cluster.address}"
        assert study("ok hang ok ok lag", options) == expected
        killed.result()


@pytest.mark.usefixtures("without_figures")
def test_a_timeout_cuts_a_trial_short_and_counts_earlier_runs(project, run, monkeypatch):
    Path("plan").write_text("ok hang")
    clock = time.monotonic
    monkeypatch.setattr(time, "monotonic", lambda: clock() + 200 * Path("hanging").exists())
    for _ in range(2):
        history = run("tune example --model toy --timeout 150 --json")["history"]
        assert [trial["state"] for trial in history] == ["complete", "interrupted"]


@pytest.mark.usefixtures("without_figures")
def test_a_budget_in_cpu_seconds_stops_a_fit_in_this_process(project, monkeypatch):
    project.write_params()
    Path("fits").touch()
    monkeypatch.setattr(time, "process_time", lambda: 100 * Path("fits").read_text().count("\n"))
    request = Request("example", "toy", {}, {}, "summary/error", None, None, 0)
    run = Run(None, 250, None, None, "cpu", False, log_to=False, in_cpu_seconds=True)
    _, result = tune(request, Path(), run)
    assert [trial["state"] for trial in result["history"]] == ["complete"] * 2 + ["interrupted"]
    assert (result["trials"], result["seconds"]) == (2, 300)


@pytest.mark.usefixtures("in_one_process", "without_figures")
def test_a_study_resumes_only_as_it_began(project, run):
    command = "tune example --model toy:Switch --trials 5"
    assert run(f"{command} --json")["trials"] == 2  # there are only two settings to try
    assert "different objective" in run(f"{command} --objective quality/degree", 2)
    assert "steps: 50 then, 3 now" in run(f"{command} --set steps=3", 2)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(generator_class("toy:Switch"), "search_space", {"level": (0.5, 1)})
        assert "different search space" in run(command, 2)
    Path("toy.py").write_text(f"{_TOY}\n# edited")
    assert "different code" in run(command, 2)
    project.params["datasets"]["example"]["bin"] = "2d"
    refusal = run(command, 2)
    assert ("different data" in refusal, "--restart" in refusal) == (True, True)

    assert "--set level=" in run(f"{command} --restart")
    assert len(list(Path("studies").glob("*/journal.log"))) == 2
    assert len(tuning_runs()[2]) == 2


@pytest.mark.usefixtures("without_figures")
def test_a_users_score_is_an_objective_and_an_edit_to_it_stops_a_resume(run, monkeypatch):
    Path("sizes.py").write_text(OWN_SCORES)
    monkeypatch.delitem(sys.modules, "sizes", raising=False)
    command = "tune example --model toy:Switch --metrics sizes:Sizes --objective privacy/volume"
    result = run(f"{command} --json")
    assert (result["direction"], result["best"]["settings"]) == ("higher", {"level": 0.5})
    Path("sizes.py").write_text(f"{OWN_SCORES}# edited")
    assert "different code" in run(command, 2)


def test_an_instance_is_tuned_in_this_process_and_never_resumed(project):
    class Local:
        search_space: ClassVar = {"share": (0.2, 1.0)}

        def __init__(self, share=0.2, stop=None):
            self.share, self.stop = share, stop

        def fit(self, graph):
            self.events = graph.events
            if self.share == self.stop:
                raise KeyboardInterrupt

        def sample(self, seed):
            return self.events[: int(self.share * len(self.events))]

    real = tggbench.load("data/example.csv", bin="1d")
    with pytest.raises(KeyboardInterrupt):
        tggbench.tune(real, Local(0.6, stop=0.6))
    assert [run.info.status for run in tuning_runs()[2]] == ["KILLED"]
    settings, study = tggbench.tune(real, Local(0.6), objective="summary/error")
    assert settings == {"share": 1.0, "stop": None}
    assert [len(study.trials), study.trials[0].params, study.best_value] == [3, {"share": 0.6}, 0]
    assert Path("tuned.yaml").read_text() == ""
    tggbench.tune(real, Local, trials=1)
    assert len(study.trials) == 3
    changed = Local()
    changed.extra = 1
    with pytest.raises(tggbench.InputError, match="trials would be of another model"):
        tggbench.tune(real, changed)
    with pytest.raises(tggbench.InputError, match="Put it in a module"):
        tggbench.tune(real, Local, jobs=2)


@pytest.mark.usefixtures("in_one_process", "without_figures")
def test_a_stored_study_keeps_its_objective_and_a_new_one_takes_the_rankings(project, run, write):
    command, old = "tune example --model toy:Switch --json", "summary/error + summary/copying"
    run(f"{command} --trials 1 --objective summary/error+summary/copying")
    resumed = run(command)
    assert (resumed["objective"], resumed["trials"]) == (old, 2)
    assert (
        run(f"{command} --restart --trials 1")["objective"]
        == "summary/fidelity_error + privacy/copied"
    )
    write("src,dst,t\na,b,0\nb,c,0\na,c,1\nc,d,1\na,d,2\n", "tiny.csv")
    assert run("tune tiny.csv --model toy:Switch --json --trials 1")["objective"] == old


def test_a_study_of_the_earlier_audit_is_not_resumed(tmp_path):
    task = dymond_task("privacy/membership_auc")
    Study(tmp_path / "study", task)
    stored = json.loads((tmp_path / "study/study.json").read_text())
    del stored["definition"]["revisions of its scores"]
    (tmp_path / "study/study.json").write_text(json.dumps(stored))
    with pytest.raises(tggbench.InputError, match="different revisions of its scores"):
        Study(tmp_path / "study", task)


@pytest.mark.usefixtures("in_one_process")
def test_a_study_that_only_fails_ends_and_tries_its_default_again(run):
    Path("plan").write_text("raise " * 50)
    assert "No trial has been completed. RuntimeError: no luck" in run(
        "tune example --model toy", 2
    )
    Path("plan").write_text("")
    assert run("tune example --model toy --trials 1 --json")["default"]["number"] == 6


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--model tiger", f"'tigger'? Choose from: {', '.join(MODELS)}, toy."),
        ("--model flaky:Flaky", "no search_space"),
        ("--model toy --objective sumary/error", "Did you mean 'summary/error'"),
        ("--model toy --objective summary/error+utility/link_auc", "better high"),
        ("--model dymond --objective validation/loss", "no validation loss"),
        ("--model toy --set level=1 --set steps=1", "Leave one free"),
    ],
)
def test_mistakes(run, options, message):
    assert message in run(f"tune example {options}", 2)


@pytest.mark.parametrize("folder", ["studies", "mlruns", "outputs"])
def test_what_a_study_could_not_write_is_refused_before_any_trial(run, folder):
    shutil.rmtree(folder, ignore_errors=True)
    Path(folder).touch()
    assert f"Cannot write {folder}" in run("tune example --model toy", 2)
    assert not Path("fits").exists()


def dymond_task(objective="summary/error"):
    kind, graph = generator_class("dymond"), tggbench.load(ROOT / "tests/samples/graph-1.npz")
    return Task("d", "m", "dymond", graph, "full", Objective.parse(objective, kind), {}, {}, {}, 0)


def test_two_studies_on_one_journal_share_the_work(tmp_path):
    first, second = (Study(tmp_path / "study", dymond_task("utility/link_auc")) for _ in range(2))
    trials = [first.begin(3), second.begin(3), first.begin(3)]
    assert second.begin(3) is None
    assert len({json.dumps(trial.params) for trial in trials}) == 3
    second.finish(trials[1], "complete", TrialResult(value=0.75))
    assert [trial.state for trial in first.trials()] == ["running", "complete", "running"]
    assert first.in_memory().best_value == -0.75
    with pytest.raises(tggbench.InputError, match="is running"):
        Study(tmp_path / "study", dymond_task(), restart=True)


def test_dymond_is_fitted_once_for_all_trials(monkeypatch):
    monkeypatch.setenv("TGGBENCH_THREADS", "1")
    task = replace(dymond_task(), graph=tggbench.load(ROOT / "data/example.csv", bin="1d"))
    runner = TrialRunner(task, "cpu", 1)
    runner({})
    expected = TrialRunner(task, "cpu", 1)({"rate_scale": 3}).scores
    monkeypatch.setattr(task.kind, "_fit", lambda *_: pytest.fail("fitted again"))
    assert runner({"rate_scale": 3}).scores == expected != runner({}).scores


@pytest.mark.parametrize("folder", [".", "paper"])
def test_every_stage_has_its_key_in_the_shipped_tuned_file(folder):
    params = read_params(ROOT / folder / "params.yaml")
    keys = read_yaml(ROOT / folder / "tuned.yaml")["datasets"]
    assert all(params.models.keys() <= keys[name].keys() for name in params.grid.datasets)


def test_a_stored_study_resumes_and_its_tuned_file_opens(tmp_path):
    shutil.copytree(ROOT / "tests/samples/study-1", tmp_path / "study")
    shutil.copy(ROOT / "tests/samples/tuned-1.yaml", tmp_path / "tuned.yaml")
    study = Study(tmp_path / "study", dymond_task())
    default, other = study.trials()
    assert (default.default, other.value) == (True, other.scores["summary/error"])
    assert study.begin(3).number == 2
    entries = read_tuned(tmp_path)["d"]
    assert (entries["dymond"].settings, entries["age"]) == (other.settings, None)
