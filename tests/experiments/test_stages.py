"""The stages called as functions."""

import json
import math
import shutil
import sys
import time

import numpy as np
import psutil
import pytest
from loopback import wait_for_the_end_of

import tggbench
from tggbench.datasets.catalogue import DATASETS
from tggbench.experiments import __main__ as program
from tggbench.experiments import layout
from tggbench.experiments.costs import cost_of
from tggbench.experiments.params import read_params
from tggbench.experiments.stages import (
    audit,
    datasets,
    generation,
    kernel,
    reporting,
    scoring,
    sensitivity,
    summary,
)
from tggbench.experiments.stages import track as tracking
from tggbench.experiments.stages.memo import folder_memo
from tggbench.experiments.stages.plan import plan
from tggbench.experiments.tracking.runs import remarks_of
from tggbench.experiments.tracking.store import open_experiment
from tggbench.io.storage.results import CELL, STATUS

from project import ROOT, Project
from strategies import OWN_SCORES


@pytest.fixture
def project(tmp_path, monkeypatch, empty_store):
    project = Project(tmp_path)
    shutil.copytree(empty_store, tmp_path / "mlruns")
    project.params["controls"] = {}
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "flaky", raising=False)
    return project


def params_of(project):
    project.write_params()
    return read_params()


def prepare(params):
    for name in params.datasets:
        STATUS.write(layout.status("fetch", name), datasets.fetch(params, name))
        STATUS.write(layout.status("prepare", name), datasets.prepare(params, name))


def leaving_out(**rule):
    rules = [{"reason": "Too slow.", **rule}]
    return {"datasets": ["example"], "seeds": [0], "fit_seed": 0, "left_out": rules}


def run_to_summary(params):
    prepare(params)
    for group in params.groups:
        generation.generate(params, "example", group)
        scoring.evaluate(params, "example", group)
    summary.summarise(params)


@pytest.mark.parametrize("folder", [".", "paper"])
def test_the_shipped_params_are_valid_and_hold_the_study(folder):
    study = {name for name, dataset in DATASETS.items() if dataset.in_study}
    assert study <= read_params(ROOT / folder / "params.yaml").datasets.keys()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"modles": {}}, "Did you mean 'models'"),
        ({"models": {"dymnd": {}}}, "Did you mean 'dymond'"),
        ({"models": {"dymond": {"rate_scal": 1}}}, "models.dymond.*Did you mean 'rate_scale'"),
        ({"controls": {"rewire": {"rate": 2}}}, "controls.rewire: rate"),
        ({"limits": {"minute": 1, "memory_gb": 1}}, "limits.*Did you mean 'minutes'"),
        ({"evaluation": {"metrics": ["qality"]}}, "Did you mean 'quality'"),
        ({"evaluation": {"first_seed_only": ["kernal"]}}, "Did you mean 'kernel'"),
        ({"evaluation": {"metrics": ["nndr"], "first_seed_only": ["privacy"]}}, "no metric"),
        ({"datasets": {"bitcon": {}}}, "Did you mean 'bitcoin'"),
        ({"datasets": {"exampel": {"path": "x.csv"}}}, "Did you mean 'exampel'"),
        ({"datasets": {"example": {"path": "x.csv", "bin": "daily"}}}, "duration"),
        ({"datasets": {"bitcoin": {"path": "x.csv"}}}, "another name"),
        ({"grid": {"datasets": {"example": {"bin": 7}}, "seeds": [0], "fit_seed": 0}}, "Remove it"),
        ({"models": {"a; b": {"generator": "copy"}}}, "only letters"),
        ({"models": {"controls": {"generator": "copy"}}}, "cannot be called"),
        ({"grid": {"datasets": ["example"], "seeds": [1, 1], "fit_seed": 0}}, "twice"),
        ({"grid": leaving_out(models=["flakey"])}, "Did you mean 'flaky'"),
        ({"grid": leaving_out(models=["flaky"], datasets=["exampel"])}, "Did you mean 'example'"),
    ],
)
def test_bad_params_are_refused_with_a_hint(project, change, message):
    project.params |= change
    with pytest.raises(tggbench.InputError, match=message):
        params_of(project)


@pytest.mark.usefixtures("in_one_process")
def test_a_cell_that_is_left_out_is_skipped_with_the_reason_until_it_is_put_back(project):
    def states(grid):
        project.params["grid"] = grid
        plan(params := params_of(project))
        run_to_summary(params)
        cells = {model: (r["state"], r["reason"]) for (_, model, _), r in project.results().items()}
        return cells, (layout.PLAN / "models/controls").read_text()

    project.params["controls"] = {"copy": {}, "previous": {}}
    whole, stamp = states(leaving_out(models=[]))
    assert set(whole.values()) == {("ok", None)}
    part, other_stamp = states(leaving_out(models=["copy", "previous"], mode="one-step"))
    assert part == whole | {"previous": ("skipped", "Too slow.")}
    assert other_stamp != stamp
    assert states(leaving_out(models=["copy", "previous"], datasets=[]))[0] == whole


@pytest.mark.parametrize("folder", [".", "paper"])
def test_the_stages_that_load_no_generator_accept_the_shipped_params(project, folder, monkeypatch):
    shutil.copy(ROOT / folder / "params.yaml", project.folder)
    monkeypatch.setattr(program, "show_notices", lambda: None)
    for stage in ("fetch", "prepare"):
        monkeypatch.setattr(sys, "argv", ["experiments", stage, "collegemsg"])
        assert program.main() == 0
    assert layout.prepared("collegemsg").exists()


@pytest.mark.parametrize("folder", ["outputs", "mlruns"])
def test_the_check_before_a_run_refuses_what_it_could_not_write(project, folder, monkeypatch):
    project.write_params()
    monkeypatch.setattr(sys, "argv", ["experiments", "check"])
    monkeypatch.setattr(program, "show_notices", lambda: None)
    assert program.main() is None
    shutil.rmtree(folder, ignore_errors=True)
    (project.folder / folder).touch()
    with pytest.raises(tggbench.InputError, match=f"Cannot write {folder}"):
        program.main()


@pytest.mark.parametrize(
    ("edited", "stale"),
    [
        ("flaky.py", "models/flaky"),
        ("helper.py", "models/flaky"),
        ("data/example.csv", "datasets/example"),
    ],
)
def test_an_edit_changes_only_its_own_stamp(project, edited, stale):
    def stamps():
        plan(params_of(project))
        return {(path, path.read_text()) for path in layout.PLAN.rglob("*") if path.is_file()}

    before = stamps()
    with (project.folder / edited).open("a") as file:
        file.write("\n")
    assert [path for path, _ in stamps() - before] == [layout.PLAN / stale]


@pytest.mark.parametrize(
    ("behaviour", "limits", "reason"),
    [
        ("hang", {"minutes": 0.001}, "Out of time"),
        ("hoard", {"memory_gb": 0.5}, "Out of memory"),
        ("die", {}, "Killed by the system"),
    ],
)
def test_a_cell_beyond_its_limits_is_recorded(project, behaviour, limits, reason):
    prepare(params_of(project))
    project.behave(behaviour)
    project.params["limits"] |= limits
    status = generation.generate(params_of(project), "example", "flaky")
    record = CELL.read(layout.generated("example", "flaky") / "flaky.full.1.json")
    assert status.state == record.state == "failed"
    assert record.reason.startswith(reason)


@pytest.mark.skipif(sys.platform != "linux", reason="concerns Linux's accounting")
def test_a_cells_peak_memory_is_not_inherited_from_its_launcher(project):
    prepare(params_of(project))
    ballast = b"x" * 600_000_000
    generation.generate(params_of(project), "example", "flaky")
    record = CELL.read(layout.generated("example", "flaky") / "flaky.full.0.json")
    assert 0 < cost_of(record)["peak_memory_mb"] < len(ballast) / 1e6


@pytest.mark.usefixtures("in_one_process")
def test_dear_groups_can_be_kept_to_the_first_seed(project):
    project.params["grid"]["seeds"] = [4, 2]
    project.params["evaluation"] |= {"metrics": ["quality", "temporal", "overlap"]}
    run_to_summary(params_of(project))
    whole = json.loads(layout.TIMED_RESULTS.read_text())["results"]
    project.params["evaluation"]["first_seed_only"] = ["privacy"]
    run_to_summary(params_of(project))
    first, later = json.loads(layout.TIMED_RESULTS.read_text())["results"]
    assert first == whole[0]  # with its times, so it was not scored again
    assert later["evaluation"] == first["evaluation"] | {"metrics": ["quality", "temporal"]}
    overlaps = ("privacy/", "summary/copying")
    assert later["scores"] == {
        name: value for name, value in whole[1]["scores"].items() if not name.startswith(overlaps)
    }


def test_a_killed_stage_takes_its_worker_along(project):
    prepare(params_of(project))
    project.behave("hang")
    stage = project.start(
        sys.executable, "-m", "tggbench.experiments", "generate", "example", "flaky"
    )
    marker = project.folder / "hanging"
    while not (marker.exists() and marker.read_text()):
        assert stage.poll() is None, stage.stdout.read()
        time.sleep(0.05)
    worker = psutil.Process(int(marker.read_text()))
    stage.kill()
    # The worker shares the stage's output, which would stay open for as long as it hangs.
    stage.communicate(timeout=60)
    wait_for_the_end_of([worker])


def test_a_broken_file_fails_the_run(project, capsys):
    (project.folder / "data/example.csv").write_text("src,dst,t\na,b\n")
    run_to_summary(params_of(project))
    assert reporting.finish() == 1
    assert "Failed: example. data/example.csv, line 2" in capsys.readouterr().err


@pytest.mark.usefixtures("in_one_process")
def test_a_dataset_that_turns_up_is_fetched_and_then_kept(project, monkeypatch):
    shipped = tggbench.load("collegemsg")
    project.params["datasets"] |= {"collegemsg": {}}
    params = params_of(project)
    with monkeypatch.context() as patch:
        patch.setattr("tggbench.datasets.fetching.local_copies", lambda file: [])
        prepare(params)
        assert STATUS.read(layout.status("fetch", "collegemsg")).state == "unobtainable"
    plan(params)
    assert not layout.status("fetch", "collegemsg").exists()
    prepare(params)
    monkeypatch.setattr("tggbench.datasets.fetching.local_copies", lambda file: [])
    prepare(params)
    assert tggbench.load(layout.prepared("collegemsg")) == shipped


@pytest.mark.usefixtures("in_one_process")
def test_mlflow_holds_each_cell_once_and_whole_even_after_an_interruption(project, monkeypatch):
    params = params_of(project)
    run_to_summary(params)
    with open_experiment(params.tracking) as opened:
        client, experiment = opened.client, opened.id
    with monkeypatch.context() as patch:
        patch.setattr(type(client), "set_terminated", lambda *arguments: sys.exit(9))
        with pytest.raises(SystemExit):
            tracking.track(params)
    tracking.track(params)
    tracking.track(params)
    runs = sorted(client.search_runs([experiment]), key=lambda run: run.info.run_name)
    assert [(run.info.run_name, run.info.status) for run in runs] == [
        ("example/flaky/full/0", "FINISHED"),
        ("example/flaky/full/1", "FINISHED"),
    ]

    data, result = runs[0].data, project.results()["example", "flaky", 0]
    real, fake = tggbench.load("data/example.csv", bin="1d"), tggbench.load(data.tags["graph"])
    scores = tggbench.evaluate(real, fake, "quality,temporal").scores
    expected = {name: math.nan if score is None else score for name, score in scores.items()}
    expected |= {f"cost/{name}": value for name, value in result["cost"].items()}
    assert {name: data.metrics[name] for name in expected} == pytest.approx(expected, nan_ok=True)
    curve = client.get_metric_history(runs[0].info.run_id, "fit/hits_10")
    assert [point.value for point in curve] == pytest.approx([3, 2, math.nan], nan_ok=True)
    assert (data.params["seed"], data.params["evaluation.population"]) == ("0", "active")
    assert data.params["reading.bin"] == "1d"
    assert data.tags["data_hash"] == real.fingerprint
    assert data.tags["version.tggbench"] == tggbench.__version__

    view = client.get_experiment(experiment).tags["mlflow.sharedViewState.tggbench"]
    assert len(client.search_runs([experiment], json.loads(view)["searchFilter"])) == 2

    client.delete_experiment(experiment)
    tracking.track(params)
    assert len(client.search_runs([experiment])) == 2


def test_a_users_score_reaches_the_tables_the_report_and_mlflow(project, monkeypatch, capsys):
    (project.folder / "sizes.py").write_text(OWN_SCORES)
    monkeypatch.delitem(sys.modules, "sizes", raising=False)
    project.params["evaluation"]["metrics"] = ["sizes:Sizes"]
    plan(params := params_of(project))
    run_to_summary(params)
    tracking.track(params)
    reporting.report()
    assert reporting.finish() == 0
    assert "privacy/volume ↑" in capsys.readouterr().out
    assert "Edges &lt;kept&gt;" in layout.REPORT.read_text()
    assert "privacy/volume" in layout.SCORES_CSV.read_text()
    edges = tggbench.load("data/example.csv", bin="1d").num_edges
    logged = sorted(run.data.metrics["privacy/volume"] for run in project.runs())
    assert logged == [edges // 2 / edges, -(-edges // 2) / edges]

    before = (layout.PLAN / "scoring").read_text()
    (project.folder / "sizes.py").write_text(OWN_SCORES.replace("/ self", "* 2 / self"))
    plan(params)
    assert (layout.PLAN / "scoring").read_text() != before
    scoring.evaluate(params, "example", "flaky")
    again = CELL.read(layout.scores("example", "flaky") / "flaky.full.1.json")
    assert again.scores == {"privacy/volume": 2 * logged[0]}


@pytest.mark.usefixtures("in_one_process")
def test_several_fits_with_a_holdout_are_ranked_as_compare_ranks_them(project, capsys):
    metrics = ["quality", "temporal", "dynamics", "overlap"]
    project.params |= {"models": {"dymond": {}}, "controls": {"random": {}}}
    project.params["evaluation"]["metrics"] = metrics
    stamps = set()
    for section, change in [
        ("grid", {"seeds": [0]}),
        ("grid", {"fit_seeds": [0, 1, 2], "random_draws": 4}),
        ("evaluation", {"holdout": 0.2}),
    ]:
        project.params[section] |= change
        plan(params := params_of(project))
        stamps.add((layout.PLAN / "models/dymond").read_text())
    assert len(stamps) == 3  # since dvc.yaml does not name these keys
    run_to_summary(params)
    tracking.track(params)
    assert reporting.finish() == 0
    assert "1 dymond" in capsys.readouterr().out

    cells = [(r.name, r.fit_seed, r.seed) for r in tggbench.Results.load(layout.RESULTS)]
    assert cells == [(m, n, n) for m in ("dymond", "random") for n in range(3)] + [("random", 0, 3)]
    real = tggbench.load("data/example.csv", bin="1d")
    (expected,) = tggbench.compare(
        real, ["dymond"], metrics=metrics, holdout=0.2, controls=False
    ).ranking()
    assert json.loads(layout.RANKING.read_text())["example"]["full"][0] == expected
    with open_experiment(params.tracking.beside("ranking")) as opened:
        client, experiment = opened.client, opened.id
        runs = {run.info.run_name: run.data for run in client.search_runs([experiment])}
    logged = runs["example/dymond/full"].metrics
    assert {key: logged.get(f"ranking/{key}", "dymond") for key in expected} == expected
    assert runs["example/random/full"].tags["unranked"] == "It is a control."


def test_one_entry_adds_a_file_to_the_shipped_profile(tmp_path):
    text = (ROOT / "params.yaml").read_text().replace("# example: {path", "example: {path")
    (tmp_path / "params.yaml").write_text(text)
    params = read_params(tmp_path / "params.yaml")
    assert params.grid.datasets[-1] == "example"
    assert params.datasets["example"].path == "data/example.csv"


@pytest.mark.usefixtures("in_one_process")
def test_the_analyses_reach_the_summary_and_mlflow(project, capsys):
    project.params |= {"models": {}, "controls": {"copy": {}}}
    project.params["evaluation"]["metrics"] = ["overlap"]
    targets = {
        "audit": ["example", "controls"],
        "sensitivity": ["example"],
        "forecast": ["example"],
    }
    targets["classify"] = ["dblp_ct1"]
    project.params["analyses"] = {kind: target[:1] for kind, target in targets.items()}
    (project.folder / "data/flows.csv").write_text(
        "src,dst,t,weight\n"
        + "".join(
            f"{u},{(u + k) % 9},{t},{k}\n" for t in range(12) for u in range(9) for k in (1, 2)
        )
    )
    project.params["datasets"]["example"] = {"path": "data/flows.csv"}
    params = params_of(project)
    prepare(params)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TGGBENCH_MIRROR", str(project.folder / "mirror"))
        patch.setenv("TGGBENCH_CACHE", str(project.folder / "mirror"))
        stages = audit.audit, sensitivity.sensitivity, kernel.forecast, kernel.classify
        states = [run(params, *t).state for run, t in zip(stages, targets.values(), strict=True)]
    assert states == ["ok", "ok", "ok", "unobtainable"]
    run_to_summary(params)
    tracking.track(params)
    assert reporting.finish() == 0
    assert "Warning: no classify/dblp_ct1" in capsys.readouterr().err

    assert [run.data.metrics["privacy/membership_auc"] for run in project.runs()] == [1, 1]
    with open_experiment(params.tracking.beside("analyses")) as opened:
        client, experiment = opened.client, opened.id
        runs = {run.data.params["analysis"]: run for run in client.search_runs([experiment])}
    assert runs.keys() == {"sensitivity", "forecast"}
    assert runs["forecast"].data.metrics["repeat_last_step/ndcg"] == pytest.approx(1)
    curve = client.get_metric_history(runs["sensitivity"].info.run_id, "privacy/edge_overlap")
    assert [point.step for point in curve] == [0, 5, 10, 25, 50, 75, 90]
    assert all(point.value == pytest.approx(1 - point.step / 100, abs=0.01) for point in curve)
    files = {file.path for file in client.list_artifacts(runs["sensitivity"].info.run_id)}
    assert files == {"sensitivity.csv", "sensitivity.png"}


def test_a_memo_computes_once_for_the_same_inputs(tmp_path):
    def remembered(value, *inputs):
        return folder_memo(tmp_path, *inputs)("weights", lambda: {"w": np.array(value)})["w"]

    assert [remembered(1, "a"), remembered(2, "a"), remembered(3, "b")] == [1, 1, 3]
    (stored,) = tmp_path.glob("*/*.npz")
    stored.write_bytes(b"damaged")
    assert remembered(4, "b") == 4


def test_an_id_in_a_failure_reaches_neither_the_report_nor_mlflow(project, capsys):
    (project.folder / "data/example.csv").write_text("src,dst,t\na,b,1\na,2,secret\n")
    run_to_summary(params_of(project))
    reporting.report()
    reporting.finish()
    assert "secret" in capsys.readouterr().err
    published = [path.read_text() for path in layout.REPORT.parent.iterdir()]
    published.append(remarks_of(tggbench.Results.load(layout.RESULTS)[0])["reason"])
    assert all("secret" not in text for text in published)
    assert "line 3" in layout.REPORT.read_text()
