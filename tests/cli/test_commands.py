import json
import subprocess
import sys

import numpy as np
import pytest

import tggbench
from tggbench.generators.registry import control_names
from tggbench.metrics.groups import Catalogue

from strategies import random_graph

MEMBERSHIP = list(Catalogue().known["membership"].scores)
CONTROLS = [name for name in control_names() if not name.startswith("shuffle-")]
BY_DEFAULT = {name for group in Catalogue().computed for name in group.scores}
QUICK = "--metrics quality,temporal,overlap"


@pytest.fixture
def run(command_line, tmp_path, monkeypatch):
    """Runs a command line in a folder that holds real.csv; returns stdout and stderr."""
    monkeypatch.setenv("COLUMNS", "80")
    rows = [*random_graph(20, 5, 150).events.tolist(), (3, 3, 0)]
    lines = ["src,dst,t", *(f"n{u},n{v},{t + 500}" for u, v, t in rows)]
    (tmp_path / "real.csv").write_text("\n".join(lines))
    return command_line


def test_describe(run, write):
    write("src,dst,t\n0,1,500\n1,0,500\n0,1,502\n2,2,503\n")
    assert json.loads(run("describe graph.csv --json").out) == {
        "nodes": 3,
        "linked_nodes": 2,
        "snapshots": 4,
        "edges": 2,
        "edges_per_snapshot": [1, 0, 1, 0],
        "features": 0,
        "classes": 0,
        "bipartite": False,
        "rows": 4,
        "self_loops": 1,
        "merged": 1,
    }
    assert "0 to 1, mean 0.50" in run("describe graph.csv").out


def test_a_synthetic_original_is_called_so_under_any_name(run):
    assert "is synthetic" in run("convert synthetic_community_decay -o made.npz").err
    for line in (
        "describe made.npz",
        "generate made.npz --model random -o fake.npz",
        "evaluate made.npz fake.npz --metrics temporal",
    ):
        assert "made.npz is synthetic" in run(line).err
    assert "synthetic" not in run("describe real.csv").err
    listed = json.loads(run("datasets --json").out)
    assert all(entry["synthetic"] == entry["name"].startswith("synthetic_") for entry in listed)


def test_the_public_packages_need_no_import_of_their_own():
    code = "import tggbench as t; t.datasets.community_decay, t.kernel.__all__, t.report.records_of"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_convert_through_every_format(run, write):
    original = write("src,dst,t\n0,1,10\n0,1,11\n1,2,11\n1,2,12\n")
    run("convert graph.csv -o a.npz")
    run("convert a.npz -o b.parquet")
    assert json.loads(run("convert b.parquet -o c.csv --times original --json").out)["edges"] == 4
    assert original.with_name("c.csv").read_text() == original.read_text()


def test_generate_save_load_and_evaluate(run):
    first = run(
        "generate real.csv --model dymond -o a.csv --seed 3 --set rate_scale=2 --save m --json"
    )
    assert json.loads(first.out)["settings"]["rate_scale"] == 2
    assert "Fitting" not in run("generate real.csv --load m -o b.npz --seed 3").err
    assert tggbench.load("a.csv") == tggbench.load("b.npz")

    report = json.loads(
        run(f"evaluate real.csv b.npz real.csv --controls --population all {QUICK} --json").out
    )
    assert (report["protocol"], report["settings"]["population"]) == (1, "all")
    assert [row["name"] for row in report["results"]] == ["b.npz", "real.csv", *CONTROLS]
    expected = tggbench.evaluate(
        tggbench.load("real.csv"), tggbench.load("a.csv"), QUICK.split()[1], population="all"
    )
    assert report["results"][0]["scores"] == expected.scores
    assert report["results"][1]["self_loops"] == 1
    assert report["results"][1]["scores"]["summary/error"] == 0
    assert "other data" in run("generate real.csv --bin 2 --load m -o c.csv", 2).err


def test_the_table_keeps_names_as_text_and_fits_the_terminal(run):
    run("generate real.csv --model random -o [bold]x.npz")
    printed = run(f"evaluate real.csv [bold]x.npz --controls --set quantiles=0.25,0.75 {QUICK}").out
    assert all(name in printed for name in ["[bold]x.npz", *CONTROLS])
    assert printed.index("real previous snapshot") > printed.index("markov")
    assert "…" not in printed
    assert "No quality/features: The original has no node features." in printed


def test_every_group_is_scored_by_default(run):
    (row,) = json.loads(run("evaluate real.csv real.csv --set encoder.steps=2 --json").out)[
        "results"
    ]
    expected = [
        name for name in Catalogue().scores if "_features" not in name and name in BY_DEFAULT
    ]
    assert list(row["scores"]) == expected
    assert (row["scores"]["privacy/nndr_dtw"], row["scores"]["privacy/snapshot_overlap"]) == (0, 1)
    assert {name for name, value in row["scores"].items() if value is None} == set(row["reasons"])


def test_a_release_is_gated_on_its_scores(run):
    run("generate real.csv --model random -o fake.csv")
    gate = f"--require privacy/snapshot_overlap<0.9 --controls {QUICK} --json"
    run(f"evaluate real.csv fake.csv {gate}")
    printed = run(f"evaluate real.csv fake.csv real.csv {gate}", 1)
    assert len(json.loads(printed.out)["results"]) == 10
    assert printed.err.endswith("Not met by real.csv: privacy/snapshot_overlap < 0.9; it is 1.0.\n")
    unmeasured = run(f"evaluate real.csv fake.csv {QUICK} --require quality/features<9", 1)
    assert "It has no value. The original has no node features." in unmeasured.err


def test_real_ids_are_named_on_request_only_and_never_in_a_report(run, tmp_path):
    text = (tmp_path / "real.csv").read_text()
    (tmp_path / "real.csv").write_text(text.replace("n1", "secret"))
    command = "evaluate real.csv real.csv --metrics overlap --json"
    assert "secret" not in run(command).out
    result = json.loads(run(f"{command} --exposed 20 --report r.html").out)
    assert {"secret", "n2"} <= {entry["node"] for entry in result["results"][0]["exposed"]}
    assert [row["name"] for row in result["results"][1:]] == CONTROLS
    assert "secret" not in (tmp_path / "r.html").read_text()


def test_audit(run):
    printed = run("audit real.csv --model copy --json --require privacy/membership_auc<0.9", 1)
    copy, random = json.loads(printed.out)["results"]
    assert (copy["name"], random["name"]) == ("copy", "random")
    auc, tpr, epsilon = (copy["scores"][name] for name in MEMBERSHIP)
    assert (auc, tpr, epsilon > 0) == (1, 1, True)
    assert "edges repeated" in run("audit real.csv --model rewire --exposed 3").out


def test_sensitivity_covers_each_input_of_the_embedder(run, tmp_path):
    features = np.random.default_rng(0).normal(size=(5, 20, 2))
    tggbench.save(random_graph(20, 5, 150, features=features), "real.npz")
    command = "sensitivity real.npz --rates 0,0.5 --metrics privacy --set encoder.steps=2"
    same, half = json.loads(run(f"{command} --json --figure s.svg").out)["results"]
    for inputs in ("", "_features", "_both", "_neither"):
        name = f"privacy/nndr_dtw{inputs}"
        assert same["scores"][name] == 0 < half["scores"][name]
        assert name in (tmp_path / "s.svg").read_text()
    assert half["scores"]["privacy/edge_overlap"] == pytest.approx(1 - half["rate_achieved"])


def test_check_finds_a_module_in_the_current_folder(run, write, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    write("class Lazy:\n  def fit(self, g): print('hi')\n  def sample(self): pass", "lazy_one.py")
    result = json.loads(run("check lazy_one:Lazy --json", 1).out)
    assert "gave a NoneType" in result["checks"][0]["reason"]
    assert "passed  a reload changes nothing" in run("check random").out


def test_listings(run):
    datasets = {entry["name"]: entry for entry in json.loads(run("datasets --json").out)}
    assert sum(entry["in_study"] for entry in datasets.values()) == 7
    assert datasets["collegemsg"]["is_local"]
    assert sum(entry["collection"] for entry in datasets.values()) == 6
    models = {entry["name"]: entry for entry in json.loads(run("models --json").out)}
    assert (models["dymond"]["control"], models["rewire"]["settings"]) == (False, {"rate": 0.25})
    assert "CC BY-NC-SA" in " ".join(run("datasets").out.split())
    assert "rate=0.25" in run("models").out
    assert run("--version").out == f"tggbench {tggbench.__version__}\n"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("describe englandcovid", "Did you mean 'england_covid'"),
        ("describe mit_ct1", "kernel classify"),
        ("describe collegemsg --bipartite", "for files"),
        ("convert real.csv -o out.txt", ".npz, .csv or .parquet"),
        ("convert real.csv -o ./real.csv", "would replace"),
        ("convert real.csv -o real.csv/x.csv", "Cannot write"),
        ("generate real.csv -o g.csv", "--model"),
        ("generate real.csv --model dymnd -o g.csv", "Did you mean 'dymond'"),
        ("generate real.csv --model copy --mode one-step -o g.csv", "Use: full"),
        ("generate real.csv --model rewire --set rate -o g.csv", "KEY=VALUE"),
        ("generate real.csv --model copy --save real.csv -o g.csv", "would replace"),
        ("generate real.csv --load real.csv -o g.csv", "tggbench-checkpoint"),
        ("generate real.csv --model copy --save . -o g.csv", "folder"),
        ("generate real.csv --model dymond --set self=1 -o g.csv", "Unknown setting"),
        ("generate real.csv --model dymond --length 3 -o g.csv", "number of snapshots"),
        ("evaluate real.csv", "--controls"),
        ("evaluate real.csv real.csv --require summary/error=1", "one of < <= > >="),
        ("evaluate real.csv real.csv --require summary/eror<1", "Did you mean"),
        ("evaluate real.csv real.csv --require kernel/mmd<1 --metrics quality", "Add kernel"),
        ("evaluate real.csv real.csv --require privacy/membership_auc<1", "Only `audit`"),
        ("evaluate real.csv real.csv --set encoder.cel=TGCN", "Did you mean 'cell'"),
        ("sensitivity real.csv --rates 0,lots", "numbers from 0 to 1"),
        ("sensitivity real.csv --rates 5", "rate"),
        ("sensitivity real.csv --figure s.txt", ".png, .svg or .pdf"),
        ("evaluate real.csv real.csv --metrics speed", "quality, temporal"),
        ("evaluate real.csv real.csv --set original=1", "Unknown setting"),
        ("evaluate real.csv real.csv --generated-times hours", "snapshots, original"),
    ],
)
def test_a_mistake_gives_status_2_and_one_message(run, line, message):
    printed = run(line, 2)
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", {"numpy", "torch"}),
        ("describe real.csv", {"torch", "numba", "pandas"}),
        ("models", {"torch"}),
        ("evaluate real.csv real.csv --metrics quality,temporal --controls", {"torch", "pandas"}),
        ("generate real.csv --model dymond -o g.csv", {"mlflow", "dvc", "optuna"}),
    ],
)
def test_commands_import_only_what_they_need(run, line, unwanted):
    script = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
        "from tggbench.cli.main import main; main()"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, *line.split()], text=True)
    modules = set(printed.splitlines()[-1].split())
    assert "typer" in modules
    assert not modules & unwanted
