"""What a run holds, in a real MLflow store, on a server, and in a browser."""

import json
import logging
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import zipfile
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas
import pytest
import requests

import tggbench
from tggbench.cli.main import main
from tggbench.experiments import layout
from tggbench.experiments.params import Tracking, read_params
from tggbench.experiments.stages import datasets, generation, reporting, scoring, summary
from tggbench.experiments.stages.track import track
from tggbench.experiments.tracking.cells import cell_run
from tggbench.experiments.tracking.commits import fill_in_commits
from tggbench.experiments.tracking.mirror import mirror
from tggbench.experiments.tracking.store import open_experiment
from tggbench.experiments.tracking.views import View
from tggbench.experiments.tuned import Tuned, record_tuned
from tggbench.io.storage.results import STATUS

from project import ROOT, Project, wait_until

# It keeps a share of the edges. While the file `hold` exists, its fit waits at its first check.
_THINNER = """
import time
from pathlib import Path
import numpy as np, tggbench
from tggbench.training.listening import watchers

class Sizes(tggbench.Settings):
    share: float = 0.5

class Thinner(tggbench.Generator):
    settings_type = Sizes
    search_space = {"share": tggbench.Range(0.1, 0.9)}

    def _fit(self, graph, seed):
        self.curves = {"step": [25.0, 50.0], "train/loss": [3.0, 2.0]}
        for step, loss in zip(*self.curves.values()):
            for watcher in watchers():
                watcher({"train/loss": loss}, int(step))
            if self.settings.share > 1:
                raise RuntimeError("too much")
            while Path("hold").exists():
                time.sleep(0.05)
        self.events = graph.events[seed % 2 :]

    def _sample(self, seed, mode):
        draws = np.random.default_rng(seed).random(len(self.events))
        return self.template.with_events(self.events[draws < self.settings.share])

    def _state(self):
        return {"events": self.events}

    def _restore(self, state):
        self.events = state["events"]
"""
_LOAD = """
import sys, mlflow, pandas
model = mlflow.pyfunc.load_model(sys.argv[1])
model.predict(pandas.DataFrame({"seed": [3, 2]})).to_csv("drawn.csv", index=False)
"""
THINNER = "thinner:Thinner"
QUICK = {"metrics": "overlap", "controls": False}


def new_project(folder):
    project = Project(folder)
    (folder / "thinner.py").write_text(_THINNER)
    project.params |= {"models": {"thin": {"generator": THINNER}}, "controls": {}}
    project.params["evaluation"]["metrics"] = ["overlap"]
    return project


def params_of(project):
    project.write_params()
    return read_params()


def compute(params):
    STATUS.write(layout.status("fetch", "example"), datasets.fetch(params, "example"))
    STATUS.write(layout.status("prepare", "example"), datasets.prepare(params, "example"))
    for group in params.groups:
        generation.generate(params, "example", group)
        scoring.evaluate(params, "example", group)
    summary.summarise(params)
    reporting.report()


@pytest.fixture(scope="module")
def computed(tmp_path_factory):
    """Two fits with two samples each, a tuned model and one that fails. Nothing is logged yet."""
    project = new_project(tmp_path_factory.mktemp("computed"))
    project.params["grid"]["fit_seeds"] = [0, 1]
    project.params["models"]["broken"] = {"generator": THINNER, "share": 2}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project.folder)
        patch.syspath_prepend(project.folder)
        project.write_params()
        tuned = Tuned(settings={"share": 0.75}, trials=4, objective="summary/error", seconds=1)
        record_tuned(project.folder, "example", "thin", tuned)
        compute(params_of(project))
    return project


@pytest.fixture
def project(computed, tmp_path, monkeypatch, empty_store):
    """A copy, with a store of its own."""
    (folder := tmp_path / "my project").mkdir()
    project = new_project(folder)
    project.params = json.loads(json.dumps(computed.params))
    shutil.copytree(computed.folder, folder, dirs_exist_ok=True)
    shutil.copytree(empty_store, folder / "mlruns")
    monkeypatch.chdir(folder)
    monkeypatch.syspath_prepend(folder)
    return project


@pytest.fixture
def real(project):
    return tggbench.load("data/example.csv", bin="1d")


def logged(experiment="tggbench", condition="tags.current = 'true'"):
    """The client, and the runs by name."""
    with open_experiment(Tracking(experiment=experiment, folder="mlruns")) as opened:
        runs = opened.client.search_runs([opened.id], condition)
    assert len({run.info.run_name for run in runs}) == len(runs)
    return opened.client, {run.info.run_name: run for run in runs}


def thin_results():
    return [each for each in tggbench.Results.load(layout.TIMED_RESULTS) if each.name == "thin"]


def download(client, run_id, name):
    return Path(client.download_artifacts(run_id, name, str(Path.cwd())))


def model_folder(client, run):
    (output,) = client.get_run(run.info.run_id).outputs.model_outputs
    place = client.get_logged_model(output.model_id).artifact_location
    return Path(requests.utils.unquote(place.removeprefix("file://")))


def curve(client, run, name="fit/train/loss"):
    return sorted((m.step, m.value) for m in client.get_metric_history(run.info.run_id, name))


def edges_of(graph):
    return {(graph.node_ids[u], graph.node_ids[v], t) for u, v, t in graph.events.tolist()}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(project, *command):
    """The command gets a port, and is ended with all that it started."""
    port = free_port()
    process = project.start(sys.executable, "-m", *command, f"--port={port}")

    def is_up():
        try:
            return requests.get(f"http://127.0.0.1:{port}/health", timeout=60).ok
        except requests.ConnectionError:
            return False

    try:
        wait_until(is_up, process)
        yield f"http://127.0.0.1:{port}", process
    finally:
        os.killpg(process.pid, 9)
        process.communicate()


def test_a_run_leads_to_its_graph_its_dataset_its_model_and_the_report(project, real):
    track(params := params_of(project))
    track(params)
    client, runs = logged()
    assert len(runs) == 8
    run, result = runs["example/thin/full/3"], thin_results()[3]
    assert tggbench.load(download(client, run.info.run_id, "graph.npz")) == tggbench.load(
        result.graph
    )
    preview = pandas.read_csv(download(client, run.info.run_id, "graph-first-1000-rows.csv"))
    assert {
        *preview.astype({"src": str, "dst": str}).itertuples(index=False, name=None)
    } == edges_of(tggbench.load(result.graph))
    (used,) = run.inputs.dataset_inputs
    assert (used.dataset.name, used.dataset.digest) == ("example", real.data_hash[:32])
    as_the_ui_asks = f"dataset.name IN ('example') AND dataset.digest IN ('{used.dataset.digest}')"
    assert "example/thin/full/3" in logged(condition=as_the_ui_asks)[1]

    report_run, page = run.data.tags["report"].removeprefix("runs:/").split("/")
    assert download(client, report_run, page).read_bytes() == layout.REPORT.read_bytes()
    assert f"/runs/{report_run}/artifacts/{page})" in run.data.tags["mlflow.note.content"]

    assert (run.data.params["tuned"], run.data.params["settings.share"]) == ("true", "0.75")
    assert curve(client, run) == [(25, 3), (50, 2)]
    lasted = sum(result.cost[f"{part}_seconds"] for part in ("fit", "sample", "score"))
    assert run.info.end_time - run.info.start_time == round(1000 * lasted) > 0

    models = [runs[f"example/thin/full/{seed}"].data.tags["model_uri"] for seed in range(4)]
    assert models[0] == models[1] != models[2] == models[3]
    assert len(client.search_logged_models([run.info.experiment_id])) == 2
    files = [file for file in model_folder(client, run).rglob("*") if file.is_file()]
    assert {file.suffix for file in files} == {"", ".yaml", ".txt", ".npz"}
    assert "pickle" not in (model_folder(client, run) / "MLmodel").read_text()

    failed = runs["example/broken/full/0"]
    assert (failed.info.status, failed.data.tags["reason"]) == ("FAILED", "RuntimeError: too much")
    assert client.list_artifacts(failed.info.run_id) == []


def test_a_registered_model_samples_in_another_process_after_the_folder_moved(
    project, real, monkeypatch
):
    import mlflow

    track(params_of(project))
    uri = logged()[1]["example/thin/full/2"].data.tags["model_uri"]
    with monkeypatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", f"sqlite:///{Path('mlruns/mlflow.db').resolve()}")
        assert int(mlflow.register_model(uri, "thin").version) == 1
    expected = tggbench.generator(THINNER, share=0.75).fit(real, seed=1)

    old, project.folder = project.folder, project.folder.rename(project.folder.with_name("moved"))
    monkeypatch.chdir(project.folder)
    track(params_of(project))
    shutil.rmtree("outputs")
    client, runs = logged()
    stored = download(client, runs["example/thin/full/2"].info.run_id, "graph.npz")
    assert edges_of(tggbench.load(stored)) == edges_of(expected.sample(2))
    project.environment["MLFLOW_TRACKING_URI"] = "sqlite:///mlruns/mlflow.db"
    project.run(sys.executable, "-c", _LOAD, "models:/thin/1")
    drawn = pandas.read_csv("drawn.csv", dtype={"src": str, "dst": str})
    for seed, rows in drawn.groupby("seed"):
        assert {*zip(rows.src, rows.dst, rows.t, strict=True)} == edges_of(expected.sample(seed))
    assert list(drawn.seed.unique()) == [3, 2]
    assert not old.exists()


@pytest.mark.slow
def test_a_superseded_run_keeps_its_own_graph_and_report(project):
    track(params_of(project))
    before = logged()[1]["example/thin/full/0"]
    graph = tggbench.load(before.data.tags["graph"])
    logged()[0].set_tag(
        logged()[1]["example/broken/full/0"].info.run_id, "mlflow.note.content", "Mine."
    )
    layout.TUNED.write_text(layout.TUNED.read_text().replace("0.75", "0.25"))
    project.params["grid"] |= {"fit_seeds": [0], "seeds": [0]}
    compute(params := params_of(project))
    track(params)
    client, runs = logged()
    assert runs.keys() == {"example/thin/full/0", "example/broken/full/0"}
    after, before = runs["example/thin/full/0"], client.get_run(before.info.run_id)
    assert (before.data.tags["current"], after.data.params["settings.share"]) == ("false", "0.25")
    assert tggbench.load(download(client, before.info.run_id, "graph.npz")) == graph
    assert all(before.data.tags[tag] != after.data.tags[tag] for tag in ("report", "model_uri"))
    notes = runs["example/broken/full/0"].data.tags["mlflow.note.content"]
    assert re.fullmatch(r"\[Open the report\]\(.*\)\n\nMine\.", notes)


def test_a_file_that_is_not_the_results_own_is_not_logged_until_it_is(project):
    path = Path(thin_results()[0].graph)
    own = path.read_bytes()
    shutil.copy(thin_results()[1].graph, path)
    track(params_of(project))
    client, runs = logged()
    run_id = runs["example/thin/full/0"].info.run_id
    assert client.list_artifacts(run_id) == []
    path.write_bytes(own)
    track(params_of(project))
    assert download(client, run_id, "graph.npz").read_bytes() == own


@contextmanager
def held_until_seen(experiment, name, monkeypatch):
    """Holds a fit at its first check until MLflow shows that check, and the machine's load."""
    monkeypatch.setenv("MLFLOW_SYSTEM_METRICS_SAMPLING_INTERVAL", "0.05")
    Path("hold").touch()
    client, seen = logged(experiment)[0], []
    number = client.get_experiment_by_name(experiment).experiment_id

    def is_shown():
        runs = client.search_runs([number], f"attributes.run_name LIKE '%{name}'")
        wanted = {"fit/train/loss", "system/cpu_utilization_percentage"}
        seen[:] = [run for run in runs if wanted <= run.data.metrics.keys()]
        return seen

    def watch():
        try:
            wait_until(is_shown, seconds=60)
        finally:
            Path("hold").unlink()

    (watcher := threading.Thread(target=watch)).start()
    yield
    watcher.join()
    (during,) = seen
    assert (during.info.status, during.data.metrics["fit/train/loss"]) == ("RUNNING", 3)
    after = client.get_run(during.info.run_id)
    assert (after.info.status, curve(client, after)) == ("FINISHED", [(25, 3), (50, 2)])
    assert "privacy/edge_overlap" in after.data.metrics


@pytest.mark.slow
def test_curves_appear_during_a_fit_and_that_run_becomes_the_cells(project, monkeypatch):
    project.params["grid"] |= {"fit_seeds": [5], "seeds": [0]}
    project.params["tracking"]["live_after_seconds"] = 0
    with held_until_seen("tggbench", "thin/full/0", monkeypatch):
        compute(params := params_of(project))
        track(params)
    client, runs = logged(condition="")
    failed = runs["example/broken/full/0"]
    assert (failed.info.status, curve(client, failed)) == ("FAILED", [(25, 3)])
    assert failed.info.end_time > failed.info.start_time

    generation.generate(params, "example", "broken")  # it fails again, and is no news
    cut_off = client.create_run(failed.info.experiment_id, None, {"fit_hash": "unfinished"}, "cut")
    client.set_tag(cut_off.info.run_id, "current", "true")
    track(params)
    assert logged()[1].keys() == runs.keys()
    assert client.get_run(cut_off.info.run_id).info.status == "KILLED"


def test_a_store_that_cannot_be_opened_does_not_fail_a_fit(project, caplog):
    project.params["grid"] |= {"fit_seeds": [5], "seeds": [0]}
    project.params["tracking"] |= {"live_after_seconds": 0, "folder": "thinner.py"}
    assert generation.generate(params_of(project), "example", "thin").is_ok
    assert "cannot be followed in MLflow" in caplog.text


def test_compare_logs_when_asked(project, real, monkeypatch):
    models = {"thin": THINNER, "broken": tggbench.generator(THINNER, share=2), "same": real}
    shutil.move("mlruns", "elsewhere")
    plain = tggbench.compare(real, models, fits=2, name="example", **QUICK)
    assert not Path("mlruns").exists()
    shutil.move("elsewhere", "mlruns")
    with held_until_seen("mine", "thin/full/0", monkeypatch):
        results = tggbench.compare(
            real, models, fits=2, name="example", log_to=tggbench.MLflow("mine"), **QUICK
        )
    assert [r.scores for r in results] == [r.scores for r in plain]
    client, runs = logged("mine")
    assert {name: run.info.status for name, run in runs.items()} == {
        **dict.fromkeys(["example/thin/full/0", "example/thin/full/1", "example/same"], "FINISHED"),
        **dict.fromkeys(["example/broken/full/0", "example/broken/full/1"], "FAILED"),
    }
    run = runs["example/thin/full/1"]
    assert run.data.metrics["privacy/edge_overlap"] == results[1].scores["privacy/edge_overlap"]
    model = tggbench.load_generator(next(model_folder(client, run).rglob("*.npz")), THINNER)
    assert model.sample(1) == tggbench.load(download(client, run.info.run_id, "graph.npz"))
    report_run, page = run.data.tags["report"].removeprefix("runs:/").split("/")
    assert "thin" in download(client, report_run, page).read_text()


def test_a_store_that_fails_during_compare_loses_no_result(project, real, monkeypatch, caplog):
    monkeypatch.setattr(type(logged()[0]), "log_artifacts", lambda *_: 1 / 0)
    results = tggbench.compare(real, [THINNER], fits=2, log_to=tggbench.MLflow(), **QUICK)
    assert [result.is_ok for result in results] == [True, True]
    assert caplog.text.count("Logging to MLflow stops here") == 1
    with pytest.raises(tggbench.InputError, match=r"takes a tggbench\.MLflow"):
        tggbench.compare(real, [THINNER], log_to=True)


def test_tune_logs_where_it_is_asked_or_nowhere(project, real, monkeypatch):
    options = {"objective": "privacy/edge_overlap", "trials": 1}
    with held_until_seen("mine", "trial 0", monkeypatch):
        tggbench.tune(real, THINNER, log_to=tggbench.MLflow("mine"), **options)
    shutil.rmtree("mlruns")
    best = tggbench.tune(real, THINNER, log_to=False, **options | {"trials": 2})
    assert len(best.study.trials) == 2
    assert not Path("mlruns").exists()


def test_the_command_compare_logs_to_the_profiles_store(project, capsys):
    project.params["tracking"]["experiment"] = "ours"
    project.write_params()
    line = "compare example --model thin --fits 1 --metrics overlap --no-controls --profile ."
    with pytest.raises(SystemExit):
        main([*line.split(), "--mlflow", "--json"])
    assert json.loads(capsys.readouterr().out)
    (run,) = logged("ours-compare")[1].values()
    assert (run.data.params["settings.share"], run.data.tags["files"]) == ("0.75", "logged")


def test_a_model_that_an_earlier_release_logged_still_samples():
    import mlflow

    model = mlflow.pyfunc.load_model(str(ROOT / "tests/samples/mlflow-model-1"), True)
    drawn = model.predict({"seed": [4]})
    expected = tggbench.load_generator(ROOT / "tests/samples/dymond-1.ckpt").sample(4)
    assert {(frozenset(row[1:3]), row[3]) for row in drawn.itertuples(index=False)} == {
        (frozenset(edge[:2]), edge[2]) for edge in edges_of(expected)
    }


def test_an_experiment_that_is_run_again_never_has_its_earlier_commit(project, monkeypatch):
    """As ``dvc exp run --force`` does. The sweep below is DVC's own, and slow."""
    git = ["git", "-c", "user.name=a", "-c", "user.email=a@example.org"]
    project.run(*git, "init", "-q")

    def commit(ref="HEAD"):
        made = project.run(*git, "commit-tree", project.run(*git, "write-tree").strip(), "-m", ref)
        project.run(*git, "update-ref", ref, made.strip())
        return made.strip()

    def commits(variant):
        client, runs = logged(condition=f"tags.current = 'true' and tags.variant = '{variant}'")
        fill_in_commits(client)
        tags = [client.get_run(run.info.run_id).data.tags for run in runs.values()]
        return {each.get("mlflow.source.git.commit") for each in tags}

    baseline, results = commit(), thin_results()
    params = params_of(project)
    mirror(params.tracking, results[:1], cell_run, View())
    monkeypatch.setenv("DVC_EXP_NAME", "other")
    monkeypatch.setenv("DVC_EXP_BASELINE_REV", baseline)
    for attempt in ("first", "second"):
        mirror(params.tracking, results[1:2], cell_run, View())
        assert commits("other") == {None}
        git[2] = f"user.name={attempt}"
        own = commit(f"refs/exps/{baseline[:2]}/{baseline[2:]}/other")
        assert (commits("other"), commits("workspace")) == ({own}, {baseline})


def notices(caplog):
    return [r.message for r in caplog.records if "spends" in r.message and r.levelname == "WARNING"]


def test_compare_and_tune_say_once_and_first_what_private_fits_will_spend(project, real, caplog):
    Path("private.py").write_text(
        "import logging, thinner\n"
        "from tggbench.generators.guarantee import Guarantee\n"
        "class Private(thinner.Thinner):\n"
        "    guarantee = Guarantee(epsilon=0.5, delta=1e-6)\n"
        "    def _fit(self, graph, seed):\n"
        "        logging.getLogger('tggbench').warning('Fitted.')\n"
        "        super()._fit(graph, seed)\n"
    )

    def said():
        (notice,) = notices(caplog)
        assert caplog.messages.index(notice) < caplog.messages.index("Fitted.")
        fits = caplog.messages.count("Fitted.")
        caplog.clear()
        return notice, fits

    caplog.set_level(logging.WARNING)
    tggbench.compare(real, {"a": "private:Private", "b": THINNER, "c": "private:Private"}, **QUICK)
    notice, fits = said()
    assert "3 fits of a, at epsilon 0.5 and delta 1e-06 each, and 3 fits of c" in notice
    assert (fits, "again: at most epsilon 3 and delta 6e-06 in all" in notice) == (6, True)

    for trials, objective, expected in [
        (2, "privacy/edge_overlap", 2),
        (5, "privacy/edge_overlap", 3),
        (2, "privacy/membership_auc", 4),
    ]:
        restart = "membership" in objective
        tggbench.tune(real, "private:Private", trials=trials, objective=objective, restart=restart)
        notice, fits = said()
        assert (fits, f"up to {expected} fits" in notice) == (expected, True)
        assert f"again: at most epsilon {expected / 2:g} and" in notice
        assert "Settings chosen on the real data are outside the guarantee" in notice
    for run in logged("tggbench-tuning")[1].values():
        assert (run.data.tags["epsilon"], run.data.tags["delta"]) == ("0.5", "1e-06")
        assert "tuned on the original" in run.data.tags["not_covered"]

    tggbench.compare(real, [THINNER], fits=1, **QUICK)
    assert notices(caplog) == []
    tggbench.generator("private:Private").fit(real)
    assert len(notices(caplog)) == 1


def test_a_private_models_run_says_what_is_not_covered_and_its_model_holds_nothing_exact(
    project, monkeypatch
):
    """With the noisy answers held fixed, two originals must give the same logged model."""
    from tggbench.generators.likeness.private import measuring

    rng = np.random.default_rng(0)
    originals = [
        tggbench.TemporalGraph(
            np.column_stack([rng.integers(30, size=(edges, 2)), rng.integers(4, size=edges)]),
            node_ids=[f"{name}{n}" for n in range(30)],
        )
        for name, edges in (("ann", 300), ("bob", 200))
    ]
    private = tggbench.generator("likeness", epsilon=8, effort=0.05)
    answers = measuring.measure(originals[0], private.guarantee)
    monkeypatch.setattr(measuring, "measure", lambda *_: answers)

    def logged_model(original, model, experiment):
        log_to = tggbench.MLflow(experiment)
        tggbench.compare(original, [model], fits=1, name="ward", log_to=log_to, **QUICK)
        client, runs = logged(experiment)
        (run,) = runs.values()
        entry = client.get_logged_model(run.data.tags["model_uri"].removeprefix("models:/"))
        held = {"tags": entry.tags, "params": entry.params, "metrics": entry.metrics}
        for file in (file for file in model_folder(client, run).rglob("*") if file.is_file()):
            if file.suffix == ".npz":
                with zipfile.ZipFile(file) as archive:
                    held |= {name: archive.read(name) for name in archive.namelist()}
            else:
                own = r"(?m)^(model_id|model_uuid|run_id|utc_time_created):.*"
                held[file.name] = re.sub(own, "", file.read_text())
        return run, held

    (run, first), (_, second) = (logged_model(g, private, f"e{n}") for n, g in enumerate(originals))
    assert first == second
    assert "MLmodel" in first
    assert not any(secret in str(first) for secret in ("ann1", originals[0].fingerprint))
    assert run.data.tags["epsilon"] == first["tags"]["epsilon"] == "8.0"
    assert float(run.data.tags["delta"]) == private.guarantee.delta
    assert re.search(
        "scores.* data hash are measured on the original", run.data.tags["not_covered"]
    )

    exact = tggbench.generator("likeness", effort=0.05)  # so the comparison above can fail
    (run, first), (_, second) = (logged_model(g, exact, f"x{n}") for n, g in enumerate(originals))
    assert first != second
    assert "epsilon" not in run.data.tags


def test_a_server_gets_private_files_only_if_params_say_so(project, monkeypatch, capsys):
    shutil.move("mlruns", "server")
    project.environment["MLFLOW_SERVER_ENABLE_JOB_EXECUTION"] = "false"
    options = ["--backend-store-uri=sqlite:///server/mlflow.db", "--workers=1", "--host=127.0.0.1"]
    options += ["--artifacts-destination=server/files", "--uvicorn-opts=--no-access-log"]
    with serving(project, "mlflow", "server", *options) as (address, _):
        monkeypatch.setenv("MLFLOW_TRACKING_URI", address)
        monkeypatch.delenv("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", raising=False)
        track(params_of(project))
        client, runs = logged()
        run = runs["example/thin/full/0"]
        assert run.data.tags["files"].startswith("withheld")
        assert "privacy/edge_overlap" in run.data.metrics
        assert list(client.search_logged_models([run.info.experiment_id])) == []
        assert [
            file for file in Path("server").rglob("*.*") if file.suffix in (".npz", ".html")
        ] == []

        project.params["tracking"]["upload_private"] = True
        track(params_of(project))
        tags = client.get_run(run.info.run_id).data.tags
        sent = download(client, run.info.run_id, "graph.npz")
        assert sent.read_bytes() == Path(tags["graph"]).read_bytes()
        assert len([*Path("server/files").rglob("report.html")]) == 1
        import mlflow

        drawn = mlflow.pyfunc.load_model(tags["model_uri"]).predict({"seed": [0]})
        assert {*zip(drawn.src, drawn.dst, drawn.t, strict=True)} == edges_of(tggbench.load(sent))

        capsys.readouterr()
        line = "tune example --model thin --trials 1 --objective privacy/edge_overlap --json"
        with pytest.raises(SystemExit):
            main(line.split())
        assert json.loads(capsys.readouterr().out)["mlflow"].startswith(address)
        assert len(logged("tggbench-tuning")[1]) == 2
    assert not Path("mlruns/mlflow.db").exists()


@pytest.mark.slow
def test_a_sweep_keeps_the_baseline_and_gives_each_variant_its_commit(tmp_path, monkeypatch):
    project = new_project(tmp_path)
    project.params["models"]["thin"]["share"] = 0.5
    project.params["grid"]["seeds"] = [0]
    for role in ("AUTHOR", "COMMITTER"):
        project.environment |= {f"GIT_{role}_NAME": "a", f"GIT_{role}_EMAIL": "a@example.org"}
    project.init_dvc()
    monkeypatch.chdir(tmp_path)

    def commit():
        project.run("git", "add", "-A")
        project.run("git", "commit", "-qm", "Any")
        return project.run("git", "rev-parse", "HEAD").strip()

    def variants():
        with open_experiment(Tracking(experiment="tggbench", folder="mlruns")) as opened:
            runs = opened.client.search_runs([opened.id], "tags.current = 'true'")
        return {run.data.tags["variant"]: run.data for run in runs}

    commits = {"workspace": commit()}
    project.run("dvc", "repro")
    baseline = commit()
    for name, share, *queue in (("low", 0.2, "--queue"), ("high", 0.8)):
        project.run("dvc", "exp", "run", *queue, "-n", name, "-S", f"models.thin.share={share}")
        if queue:
            project.run("dvc", "exp", "run", "--run-all")
        ref = f"refs/exps/{baseline[:2]}/{baseline[2:]}/{name}"
        commits[name] = subprocess.check_output(["git", "rev-parse", ref], text=True).strip()
        wait_until(lambda name=name: "mlflow.source.git.commit" in variants()[name].tags)
    found = variants()
    assert {name: data.tags["mlflow.source.git.commit"] for name, data in found.items()} == commits
    assert len({*commits.values()}) == 3
    shares = {name: data.params["settings.share"] for name, data in found.items()}
    assert shares == {"workspace": "0.5", "low": "0.2", "high": "0.8"}
    assert all("model_uri" in data.tags for data in found.values())


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_view_outlasts_a_reload_in_a_browser(project):
    track(params_of(project))

    def columns(address, profile):
        options = ["--headless", "--no-sandbox", "--disable-background-networking", "--dump-dom"]
        options += ["--window-size=1280,800", "--virtual-time-budget=20000"]
        command = ["chromium", *options, f"--user-data-dir={Path(profile).resolve()}", address]
        page = subprocess.run(command, capture_output=True, text=True, check=True).stdout
        assert "example/thin/full/0" in page
        return re.findall(r'col-id="(?:params|metrics)\.`(.*?)`"', page)

    with serving(project, "tggbench.experiments", "ui") as (server, process):
        address = next(line.strip() for line in process.stdout if "http" in line)
        assert {"model", "dataset"} <= {*columns(address, "visited")}
        # As MLflow rewrites the address, which is what a reload or Back then opens.
        rewritten = f"{server}/#/experiments/{address.rpartition('/')[2]}/runs"
        rewritten += "?workflowType=machine_learning&orderByAsc=true"
        assert {"model", "dataset"} <= {*columns(rewritten, "visited")}
        assert columns(rewritten, "fresh") == []
