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
from tggbench.experiments.params import read_params
from tggbench.experiments.records import cells_of

PAPER = Path(__file__).parents[1] / "paper"
PARAMS = read_params(PAPER / "params.yaml")
ALWAYS = ["summary/error", "summary/fidelity_error", "privacy/copied", "privacy/snapshot_overlap"]
FIRST_FIT = ["utility/link_auc", "privacy/nndr_dtw", "kernel/mmd"]


def published(name):
    records = json.loads((PAPER / f"results/{name}.json").read_text())["results"]
    return {(record["model"], record["mode"], record["seed"]): record for record in records}


def run(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(list(map(str, arguments)))
    assert ended.value.code == 0


@pytest.mark.parametrize("name", PARAMS.grid.datasets)
def test_no_cell_is_missing_and_each_has_the_settings_of_the_profile(name):
    records = published(name)
    for group in PARAMS.groups:
        for cell, contender in cells_of(PARAMS, name, group).items():
            record = records.pop((cell.model, cell.mode, cell.seed))
            assert record["settings"].items() <= contender.settings.items()
            if record["state"] != "ok":
                assert record["reason"] in (PAPER.parent / "docs/results/budgets.md").read_text()
                continue
            for score in ALWAYS + FIRST_FIT * (cell.fit_seed == 0):
                assert record["scores"][score] is not None, (cell, score)
            assert "portrait" not in record["details"]
    assert records == {}


def test_the_tables_in_the_docs_are_those_of_the_result_files():
    command = [sys.executable, PAPER / "publish.py", "--check"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr


@pytest.mark.parametrize("name", ["england_covid", "wiki_small"])
@pytest.mark.parametrize("model", ["dymond", "likeness", "rewire"])
def test_this_code_still_gives_the_published_scores(dataset, name, model):
    real, record = dataset(name), published(name)[model, "full", 1]
    generator = tggbench.generator(model, **record["settings"]).fit(real, seed=record["fit_seed"])
    evaluator = tggbench.Evaluator(real, record["evaluation"]["metrics"])
    scores = evaluator.result(generator.sample(1), fit=1).scores
    assert real.fingerprint == record["data_hash"]
    assert scores == pytest.approx(record["scores"], abs=1e-6)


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


def test_a_changed_result_puts_the_tables_and_the_figure_out_of_date(tmp_path):
    paper = shutil.copytree(PAPER, tmp_path / "paper", ignore=shutil.ignore_patterns("outputs"))
    shutil.copytree(PAPER.parent / "docs", tmp_path / "docs")
    shutil.copy(PAPER.parent / "README.md", tmp_path)
    content = json.loads((paper / "results/bitcoin.json").read_text())
    for record in content["results"]:
        if record["model"] == "likeness":
            record["scores"]["privacy/copied"] = 1.0
    (paper / "results/bitcoin.json").write_text(json.dumps(content))

    command = [sys.executable, paper / "publish.py", "--check"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 1
    for stale in ("README.md", "bitcoin.md", "headline.svg"):
        assert stale in ended.stderr
    assert "insecta.md" not in ended.stderr


def test_the_headline_is_the_mean_of_the_records():
    datasets = ["england_covid", "insecta", "wiki_small", "bitcoin", "twitter_tennis"]
    scores = [
        published(name)["tigger", "full", fit]["scores"] for name in datasets for fit in range(3)
    ]
    mean = sum(s["summary/fidelity_error"] + s["privacy/copied"] for s in scores) / len(scores)
    (row,) = re.findall(r"\| TIGGER \|.*", (PAPER.parent / "README.md").read_text())
    assert f"| {mean:.3f} ±" in row
