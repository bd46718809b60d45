"""The real dvc.yaml under the real DVC. One story, because each run costs seconds."""

import json
import os
import re
import shutil
import signal

from tggbench.experiments.tuned import Tuned, record_tuned

from project import ROOT, Project, read_yaml, wait_until


def work_in(printed):
    return sorted(re.findall(r"^(?:Fitting \w+|Scoring \w+/\w+/full/\d)", printed, re.MULTILINE))


def test_from_a_killed_first_run_to_a_changed_setting(tmp_path, empty_store):
    project = Project(tmp_path)
    shutil.copytree(empty_store, tmp_path / "mlruns")
    project.params["datasets"]["reddit"] = {}
    project.params["grid"]["datasets"].append("reddit")
    project.init_dvc()

    # Killed in mid-stage, after the first of two samples.
    project.behave("hang")
    process = project.start("dvc", "repro")
    wait_until((tmp_path / "hanging").exists, process)
    os.killpg(process.pid, signal.SIGKILL)
    process.communicate()
    first_sample = tmp_path / "outputs/generated/example/flaky/flaky.full.0.json"
    record = first_sample.read_text()

    # A failed cell: the rest goes on, the summary is written, and the run ends non-zero.
    project.behave("raise")
    printed = project.run("dvc", "repro", succeeds=False)
    assert "Failed: example/flaky/full/1. RuntimeError: no luck" in printed
    states = [result["state"] for result in project.results().values()]
    assert states == ["ok", "failed", *["ok"] * 4, *["skipped"] * 6]
    assert sorted(run.info.status for run in project.runs()) == ["FAILED", *["FINISHED"] * 5]

    # It alone is tried again. The dataset that cannot be had only warns.
    project.behave("work")
    printed = project.run("dvc", "repro")
    assert work_in(printed) == ["Fitting flaky", "Scoring example/flaky/full/1"]
    assert "Warning: no reddit" in printed
    assert first_sample.read_text() == record
    current = project.runs("tags.current = 'true'")
    assert [run.info.status for run in current] == ["FINISHED"] * 6

    # Nothing has changed but that the store is gone.
    shutil.rmtree(tmp_path / "mlruns")
    printed = project.run("dvc", "repro")
    ran = set(re.findall(r"Running stage '(.*)'", printed))
    assert ran == {"plan", "fetch@reddit", "summary", "track", "finish"}
    assert len(project.runs()) == 6

    project.params["controls"]["rewire"]["rate"] = 0.5
    printed = project.run("dvc", "repro", "evaluate", "evaluate-controls")
    assert work_in(printed) == [
        "Fitting rewire",
        *(f"Scoring example/rewire/full/{s}" for s in "01"),
    ]
    assert "Running stage 'generate@" not in printed

    # Tuned settings rerun that model on that dataset, and its row says so.
    entry = Tuned(settings={}, trials=3, objective="summary/error", seconds=9)
    record_tuned(tmp_path, "example", "flaky", entry)
    printed = project.run("dvc", "repro")
    assert re.findall(r"Running stage '(generate.*)'", printed) == ["generate@example-flaky"]
    assert "flaky, tuned" in printed
    assert (len(project.runs()), len(project.runs("tags.current = 'true'"))) == (10, 6)
    assert len(project.runs("tags.current = 'true' and params.`tuned.trials` = '3'")) == 2
    assert "flaky" in (tmp_path / "outputs/report/report.html").read_text()

    shown = json.loads(project.run("dvc", "metrics", "show", "--json", "outputs/metrics"))[""][
        "data"
    ]
    errors = [project.results()["example", "rewire", s]["scores"]["summary/error"] for s in (0, 1)]
    mean = shown["outputs/metrics/example/rewire.full.json"]["data"]["summary/error"]
    assert mean == sum(errors) / 2
    assert str(mean) in project.run("dvc", "plots", "show", "--json")


def test_the_paper_runs_the_same_stages():
    quick, paper = (read_yaml(ROOT / folder / "dvc.yaml")["stages"] for folder in (".", "paper"))
    quick["plan"]["deps"] = ["../data"]
    assert quick == {name: paper[name] for name in quick}
