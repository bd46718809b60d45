"""The committed results of the study, and the pages that show them."""

import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tggbench
from tggbench.cli.main import main
from tggbench.experiments import layout
from tggbench.experiments.params import read_params
from tggbench.experiments.records import cells_of

PAPER = Path(__file__).parents[1] / "paper"
DATASETS = ["england_covid", "insecta", "wiki_small", "bitcoin", "twitter_tennis"]
ALWAYS = ["summary/error", "privacy/snapshot_overlap"]
FIRST_SEED = ["utility/link_auc", "privacy/nndr_dtw", "kernel/mmd"]
# The published results predate these.
NEWER_MODELS = ("likeness", "likeness-private", "etn-gen", "mtm")
NEWER_SCORES = ("privacy/copied", "privacy/verbatim_snapshots", "privacy/degree_series")


def published(name):
    records = json.loads((PAPER / f"results/{name}.json").read_text())["results"]
    return {(record["model"], record["mode"], record["seed"]): record for record in records}


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    assert ended.value.code == 0


@pytest.mark.parametrize("name", DATASETS)
def test_no_cell_is_missing_and_each_has_the_settings_of_the_profile(name):
    params, records = read_params(PAPER / "params.yaml"), published(name)
    has_rows = {model for model, _, _ in records}
    for group in (g for g in params.groups if g in has_rows or g not in NEWER_MODELS):
        for cell, contender in cells_of(params, name, group).items():
            record = records.pop((cell.model, cell.mode, cell.seed))
            assert record["settings"].items() <= contender.settings.items()
            for score in ALWAYS + FIRST_SEED * (cell.seed == 0):
                assert record["scores"][score] is not None, (cell, score)
            assert "portrait" not in record["details"]
    assert records == {}


def test_the_tables_in_the_docs_are_those_of_the_result_files():
    command = [sys.executable, PAPER / "publish.py", "--check"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize("name", ["england_covid", "wiki_small"])
@pytest.mark.parametrize("model", ["dymond", "rewire"])
def test_this_code_still_gives_the_published_scores(dataset, name, model):
    real, record = dataset(name), published(name)[model, "full", 1]
    generator = tggbench.generator(model, **record["settings"]).fit(real, seed=record["fit_seed"])
    scores = tggbench.evaluate(real, generator.sample(1), record["evaluation"]["metrics"]).scores
    assert real.fingerprint == record["data_hash"]
    older = {score: value for score, value in scores.items() if score not in NEWER_SCORES}
    assert older == pytest.approx({score: record["scores"][score] for score in older}, abs=1e-6)


def test_a_new_generator_joins_the_published_table(dataset, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    tggbench.save(tggbench.generator("markov").fit(dataset("wiki_small")).sample(7), "mine.csv")
    run("evaluate", "wiki_small", "mine.csv", "--metrics", "quality,temporal", "--json")
    Path("mine.json").write_text(capsys.readouterr().out)
    run("report", PAPER / "results/wiki_small.json", "mine.json")
    with Path("report.tables.csv").open() as table:
        lines = [line for line in csv.DictReader(table) if line["score"] == "summary/error"]
    assert {line["section"] for line in lines} == {"wiki_small"}
    assert {"mine.csv", "tigger", "d2g2", "random"} <= {line["model"] for line in lines}


def test_a_run_with_the_newer_models_is_published(tmp_path):
    paper = shutil.copytree(PAPER, tmp_path / "paper", ignore=shutil.ignore_patterns("outputs"))
    (tmp_path / "docs").mkdir()
    for page in ("README.md", "docs/results.md"):
        shutil.copy(PAPER.parent / page, tmp_path / page)
    run = tggbench.Results.load(*(PAPER / "results").glob("*.json"))
    stand_ins = [
        result.model_copy(update={"model": model, "tuned": None})
        for result in run
        for model in NEWER_MODELS
        if result.model == "dymond"
    ]
    older = [result for result in run if result.model not in NEWER_MODELS]
    tggbench.Results([*older, *stand_ins], {}, run.analyses).save(paper / layout.TIMED_RESULTS)
    subprocess.run([sys.executable, paper / "publish.py", "--collect"], check=True)

    readme = (tmp_path / "README.md").read_text()
    rows = dict(re.findall(r"^\| (DYMOND|MTM|Likeness, epsilon 3) \|(.*)", readme, re.MULTILINE))
    assert rows["MTM"] == rows["Likeness, epsilon 3"] == rows["DYMOND"]
    assert "no published results" not in readme
    assert "| MTM | counts only | 0 | not tuned |" in (tmp_path / "docs/results.md").read_text()
