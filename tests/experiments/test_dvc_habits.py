"""What someone who knows DVC tries first. Each test has its own copy of one finished project."""

import copy
import inspect
import json
import re
import shutil
import sys
import tomllib
from importlib.metadata import version

import pytest
from packaging.requirements import Requirement

import tggbench
from tggbench.experiments.tuned import Tuned, record_tuned
from tggbench.io.storage.files import sha256_of

from project import ROOT, Project, read_yaml, wait_until

_SAVABLE = """
import os
from pathlib import Path
import tggbench
from tggbench.settings import Settings

class Step(Settings):
    step: int = 2

class Thinning(tggbench.Generator):
    settings_type = Step

    def _fit(self, graph, seed):
        self.events = graph.events[int(os.environ.get("LUCK", 0)) :: self.settings.step]

    def _sample(self, seed, mode):
        if seed == 1 and Path("behaviour").read_text() == "raise":
            raise RuntimeError("no luck")
        return self.template.with_events(self.events[seed:])

    def _state(self):
        return {"events": self.events}

    def _restore(self, state):
        self.events = state["events"]
"""
MAKE = ("make", "-f", ROOT / "Makefile", f"VENV={sys.prefix}", "-o", f"{sys.prefix}/installed")
ALWAYS = {name: ["always changed"] for name in ("plan", "summary", "track", "finish")}
CHECKPOINT = "outputs/models/example/thin/fit-0.npz"


class Checkout(Project):
    """Once it is in git, only DVC rewrites its params.yaml."""

    def write_params(self):
        if not (self.folder / "params.yaml").exists():
            super().write_params()

    def at(self, folder):
        other = copy.copy(self)
        other.folder = folder
        other.environment = self.environment | {"DVC_SITE_CACHE_DIR": str(folder / ".dvc/tmp/site")}
        return other

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "commit", "-qm", "Run")

    def clone(self):
        self.run("git", "clone", "-q", ".", "../clone")
        return self.at(self.folder.with_name("clone"))

    def read(self, path):
        return json.loads((self.folder / path).read_text())


@pytest.fixture(scope="module")
def finished(tmp_path_factory, empty_store):
    project = Checkout(tmp_path_factory.mktemp("finished"))
    shutil.copytree(empty_store, project.folder / "mlruns")
    (project.folder / "thinning.py").write_text(_SAVABLE)
    project.params |= {"models": {"thin": {"generator": "thinning:Thinning", "step": 2}}}
    project.params["controls"] = {}
    project.params["evaluation"]["metrics"] = ["quality", "temporal", "dynamics", "overlap"]
    for role in ("AUTHOR", "COMMITTER"):
        project.environment |= {f"GIT_{role}_NAME": "A", f"GIT_{role}_EMAIL": "a@example.org"}
    project.init_dvc()
    shutil.copy(ROOT / ".dvc/.gitignore", project.folder / ".dvc")
    ours = shutil.ignore_patterns("outputs", "studies", "results", "cache", "tmp", "*.py*")
    shutil.copytree(ROOT / "paper", project.folder / "paper", ignore=ours)
    project.printed = project.run("dvc", "repro")
    project.commit()
    return project


@pytest.fixture
def project(finished, tmp_path):
    return finished.at(shutil.copytree(finished.folder, tmp_path / "project"))


def work_in(printed):
    return re.findall(r"^(Fitting|Scoring) ", printed, re.MULTILINE)


def test_a_run_ends_with_the_models_in_order_and_the_report(finished):
    ending = finished.printed.partition("Running stage 'finish'")[2]
    results = finished.results().values()
    error, copied = (
        sum(result["scores"][term] for result in results) / 2
        for term in ("summary/fidelity_error", "privacy/copied")
    )
    sentence = f"{error + copied:.3f} Fidelity error {error:.2f} and copied {copied:.2f}: do not"
    assert sentence in " ".join(ending.split())
    assert "A rank takes 3 fits, not 1." in ending
    assert str(finished.folder / "outputs/report/report.html") in ending
    assert "quality/" not in ending
    score = pytest.approx(error + copied)
    assert finished.read("outputs/headline.json") == {"example": {"thin": {"score": score}}}


def test_a_clone_pulls_everything_and_misses_nothing_of_the_study(project, monkeypatch):
    project.run("dvc", "remote", "add", "--default", "store", "../remote")
    project.run("dvc", "push")
    project.commit()
    clone = project.clone()
    clone.run("dvc", "pull")
    clone.run("dvc", "checkout")
    assert json.loads(clone.run("dvc", "status", "--json")) == ALWAYS
    assert clone.run("git", "status", "--short") == ""

    monkeypatch.syspath_prepend(clone.folder)
    monkeypatch.chdir(clone.folder)
    result = tggbench.Results.load(clone.folder / "outputs/summary/results.json")[1]
    assert (result.checkpoint, result.seed) == (CHECKPOINT, 1)
    assert result.checkpoint_sha256 == sha256_of(clone.folder / CHECKPOINT)
    model = tggbench.load_generator(clone.folder / CHECKPOINT, result.generator)
    assert model.sample(1) == tggbench.load(clone.folder / result.graph)


def test_one_forced_stage_computes_again_and_leaves_git_clean(project):
    assert work_in(project.run("dvc", "repro", "-sf", "generate@example-thin")) == ["Fitting"]
    assert project.run("git", "status", "--short") == ""


@pytest.mark.slow
def test_so_does_a_forced_run_but_not_one_that_has_only_lost_its_lock(project):
    before = project.results()
    assert work_in(project.run("dvc", "repro", "--force")) == ["Fitting", "Scoring", "Scoring"]
    assert project.run("git", "status", "--short") == ""
    for cell, result in project.results().items():
        assert result["cost"]["fit_seconds"] != before[cell]["cost"]["fit_seconds"]
        assert result["cost"]["score_seconds"] != before[cell]["cost"]["score_seconds"]
    (project.folder / "dvc.lock").unlink()
    assert work_in(project.run("dvc", "repro", "summary")) == []


@pytest.mark.slow
def test_a_clone_that_computes_everything_leaves_git_clean(project):
    clone = project.clone()
    assert work_in(clone.run("dvc", "repro")) == ["Fitting", "Scoring", "Scoring"]
    assert clone.run("git", "status", "--short") == ""


@pytest.mark.slow
def test_both_projects_are_clean_after_the_study_too(project):
    study = project.at(project.folder / "paper")
    for name in ("params.yaml", "tuned.yaml"):
        (study.folder / name).unlink()
    study.params = project.params | {"models": {}, "controls": {"copy": {}}}
    study.params["datasets"] = {"example": {"path": "../data/example.csv", "bin": "1d"}}
    study.params["analyses"] = {
        kind: [] for kind in ("audit", "sensitivity", "classify", "forecast")
    }
    study.params["tracking"] = {"experiment": "study", "folder": "../mlruns"}
    study.run("dvc", "repro")
    for each in (project, study):
        each.run("dvc", "remote", "add", "--default", "store", project.folder.with_name("remote"))
        each.run("dvc", "push")
    project.commit()
    clone = project.clone()
    for each in (clone, clone.at(clone.folder / "paper")):
        each.run("dvc", "pull")
        each.run("dvc", "checkout")
        assert json.loads(each.run("dvc", "status", "--json")) == ALWAYS
    assert work_in(clone.run("dvc", "repro")) == []
    assert clone.run("git", "status", "--short") == ""


@pytest.mark.slow
def test_a_resumed_fit_that_differs_samples_every_seed_again(project):
    project.behave("raise")
    project.run("dvc", "repro", "-sf", "generate@example-thin")
    project.behave("work")
    project.environment["LUCK"] = "1"
    project.run("dvc", "repro", "summary")
    hashes = {result["checkpoint_sha256"] for result in project.results().values()}
    assert hashes == {sha256_of(project.folder / CHECKPOINT)}


@pytest.mark.slow
def test_experiments_use_the_users_value_in_the_workspace_and_in_the_queue(project):
    def step():
        return project.results()["example", "thin", 0]["settings"]["step"]

    record_tuned(project.folder, "example", "thin", Tuned(settings={"step": 3}))
    assert "models.thin on example: step is 3, not 2." in project.run("dvc", "repro")
    assert step() == 3
    project.commit()
    project.run("dvc", "exp", "run", "--name", "here", "-S", "models.thin.step=4")
    assert step() == 4

    project.run("git", "checkout", ".")
    project.run("dvc", "checkout")
    project.run("dvc", "exp", "run", "--queue", "--name", "queued", "-S", "models.thin.step=5")
    project.run("dvc", "exp", "run", "--run-all")
    wait_until(lambda: "0 active, 0 idle" in project.run("dvc", "queue", "status"))
    table = project.run(*MAKE, "experiments")
    assert "Experiment State example.thin.score models.thin.step ─" in " ".join(table.split())
    rows = re.findall(r"(workspace|here|queued)\b.* (0\.\d+) +(\d) *$", table, re.MULTILINE)
    assert {name: step for name, _, step in rows} == {"workspace": "2", "here": "4", "queued": "5"}
    assert len({score for _, score, _ in rows}) == 3
    project.run("dvc", "exp", "apply", "queued")
    assert project.read("outputs/summary/results.json")["results"][0]["settings"] == {"step": 5}


@pytest.mark.slow
def test_an_experiment_stops_at_an_older_tuned_entry_that_might_hide_its_value(project):
    older = {"version": 1, "datasets": {"example": {"thin": {"settings": {"step": 3}}}}}
    (project.folder / "tuned.yaml").write_text(json.dumps(older))
    assert "step is 3, not 2." in project.run("dvc", "repro", "plan")
    printed = project.run("dvc", "exp", "run", "-S", "models.thin.step=4", succeeds=False)
    assert "step is 3, not 4. Its entry does not record" in printed


@pytest.mark.slow
def test_an_experiment_stops_where_its_value_would_be_lost(project):
    record_tuned(project.folder, "example", "thin", Tuned(settings={"step": 3}))
    printed = project.run("dvc", "exp", "run", "-S", "models.thin.step=2", succeeds=False)
    assert "step is 3, not 2. To use the value from -S" in printed

    shutil.copy(ROOT / "params.yaml", project.folder)
    shutil.copy(ROOT / "tuned.yaml", project.folder)
    one, other = (f"-S+{place}.collegemsg.snapshots=9" for place in ("datasets", "grid.datasets"))
    assert "unless -S sets both" in project.run("dvc", "exp", "run", "plan", one, succeeds=False)
    project.run("dvc", "exp", "run", "plan", one, other)
    assert read_yaml(project.folder / "params.yaml")["datasets"]["collegemsg"] == {"snapshots": 9}


def test_a_stored_tuned_entry_gives_way_to_later_values_alone():
    stored = read_yaml(ROOT / "tests/samples/tuned-2.yaml")["datasets"]["d"]["dymond"]
    given = {"rate_scale": 1.0, "arrivals": "exponential", "spend_roles": True}
    expected = {"rate_scale": 4.5, "arrivals": "exponential", "spend_roles": True}
    assert Tuned(**stored).laid_over(given) == expected


def test_the_internals_that_the_driver_calls_are_where_the_capped_version_has_them():
    from dvc.repo import Repo, lock_repo
    from dvc.repo.index import Index
    from dvc.stage import PipelineStage

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"][
        "optional-dependencies"
    ]
    (allowed,) = (r.specifier for r in map(Requirement, extras["pipeline"]) if r.name == "dvc")
    major, minor, *_ = map(int, version("dvc").split("."))
    assert version("dvc") in allowed
    assert f"{major}.{minor + 1}" not in allowed
    for method in ("changed", "remove_outs", "save_deps", "save_outs", "compute_md5", "commit"):
        inspect.signature(getattr(PipelineStage, method)).bind("stage")
    inspect.signature(PipelineStage.dump).bind("stage", update_pipeline=False)
    inspect.signature(lock_repo).bind("repo")
    assert {"index", "graph", "addressing", "relpath"} <= {
        name for kind in (Repo, Index, PipelineStage) for name in dir(kind)
    }
