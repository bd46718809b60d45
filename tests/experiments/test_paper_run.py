"""The study's driver, on a tiny grid."""

import json
import shutil
import sys

import pytest

from tggbench.experiments.tuned import read_tuned

from project import ROOT, Project

RUN = sys.executable, str(ROOT / "paper/run.py"), "--tuning-seconds", "2"


@pytest.fixture(scope="module")
def study(tmp_path_factory, empty_store):
    study = Project(tmp_path_factory.mktemp("study"))
    shutil.copytree(empty_store, study.folder / "mlruns")
    study.params["models"] = {"mtm": {}, "slow": {"generator": "mtm"}, **study.params["models"]}
    study.params["controls"] = {"copy": {}}
    study.params["datasets"]["bitcoin"] = {}
    study.params["grid"]["datasets"].append("bitcoin")
    study.params["grid"]["left_out"] = [{"models": ["slow"], "reason": "Too slow."}]
    study.params["analyses"] = {"audit": [], "sensitivity": [], "classify": [], "forecast": []}
    study.behave("raise")
    study.run(*RUN)
    return study


def published(study):
    records = json.loads((study.folder / "results/example.json").read_text())["results"]
    return {(record["model"], record["seed"]): record for record in records}


def test_it_tunes_and_publishes_each_dataset_that_it_can_get(study):
    records = published(study)
    assert {key: r["reason"] for key, r in records.items() if r["state"] != "ok"} == {
        ("slow", 0): "Too slow.",
        ("slow", 1): "Too slow.",
        ("flaky", 1): "RuntimeError: no luck",
    }
    assert records["copy", 0]["scores"]["summary/error"] == 0
    assert "portrait" not in records["copy", 0]["details"]
    assert [name for name, entry in read_tuned(study.folder)["example"].items() if entry] == ["mtm"]
    assert records["mtm", 0]["tuned"]["trials"] >= 1
    assert [path.name for path in (study.folder / "results").iterdir()] == ["example.json"]


def test_the_stages_of_dvc_find_its_cells_done(study):
    for stage in ("generate", "evaluate"):
        assert (
            study.run(sys.executable, "-m", "tggbench.experiments", stage, "example", "mtm") == ""
        )
