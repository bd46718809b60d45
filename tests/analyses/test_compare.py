"""``compare``, ``check`` and ``Results``, and the command on top."""

import json
import threading

import networkx as nx
import numpy as np
import pytest
from ledgers import changed, drawn

import tggbench
from tggbench import InputError, Results

from strategies import random_graph

REAL = random_graph(20, 5, 150)
ERROR = "summary/error"


class Thin:
    def __init__(self, share=0.5):
        self.share, self.fits = share, 0

    def fit(self, graph):
        self.events, self.fits = graph.events, self.fits + 1
        assert self.fits == 1

    def sample(self, seed):
        return self.events[np.random.default_rng(seed).random(len(self.events)) < self.share]


class Secretive(Thin):
    def __init__(self, percent):
        super().__init__(percent / 100)


class Broken(Thin):
    def sample(self, seed):
        return super().sample(seed) if seed != 1 else 1 / 0


def compare(models, **options):
    return tggbench.compare(
        REAL, models, **{"controls": False, "metrics": "quality,temporal"} | options
    )


def thinned(share, seed):
    kept = np.random.default_rng(seed).random(REAL.num_edges) < share
    return REAL.with_events(REAL.events[kept])


def errors(graphs):
    return [tggbench.evaluate(REAL, graph, "quality,temporal").scores[ERROR] for graph in graphs]


def test_every_kind_of_entry_scores_as_it_does_by_hand(tmp_path):
    graphs, instance = [thinned(0.8, seed) for seed in (5, 6)], Thin(0.8)
    tggbench.save(graphs[1], tmp_path / "second.csv")
    snapshots = [nx.Graph(graphs[0].snapshot(t).tolist()) for t in range(5)]
    entries = {
        "class": Thin,
        "instance": instance,
        "hidden settings": Secretive(80),
        "name": "rewire",
        "ours": tggbench.generator("rewire", rate=0.5),
        "graph": graphs[0],
        "file": str(tmp_path / "second.csv"),
        "snapshots": snapshots,
        "seeds": [graphs[0], tmp_path / "second.csv"],
    }
    frame = compare(entries, fits=2, seed=5).to_frame()

    def rewired(rate):
        return errors(tggbench.generator("rewire", rate=rate).fit(REAL).sample(s) for s in (5, 6))

    first, second = errors(graphs)
    expected = dict.fromkeys(["instance", "hidden settings", "seeds"], (first, second)) | {
        "class": errors(thinned(0.5, seed) for seed in (5, 6)),
        "name": rewired(0.25),
        "ours": rewired(0.5),
        "graph": [first],
        "file": [second],
        "snapshots": [first],
    }
    assert list(dict.fromkeys(frame["name"])) == list(entries)
    for name, rows in frame.groupby("name"):
        assert list(rows[ERROR]) == pytest.approx(list(expected[name])), name
    assert instance.fits == 0
    assert frame["quality/features"].isna().all()


def test_fits_and_files_are_pooled_into_one_column_each():
    results = compare({"mine": Thin(0.8), "theirs": [thinned(0.8, seed) for seed in range(3)]})
    assert results[0].settings == {"share": 0.8}
    values = errors(thinned(0.8, seed) for seed in range(3))
    cell = f"{np.mean(values):.4g} ± {np.std(values, ddof=1):.2g}"
    assert "| score | mine (3 seeds) | theirs (3 seeds) |" in repr(results)
    assert f"| summary/error ↓ | {cell} | {cell} |" in repr(results)
    assert cell.replace("±", r"$\pm$") in results.to_latex()
    assert "vary the sample, and the fit" in results._repr_html_()


def test_a_control_that_is_not_random_is_scored_once():
    names = [result.name for result in compare([Thin, "random"], fits=2, controls=True)]
    assert names == [
        "Thin",
        "Thin",
        "random",
        "random",
        "copy",
        *["rewire"] * 2,
        *["configuration"] * 2,
    ]


def test_a_failure_loses_nothing_else_and_is_saved(tmp_path, capsys):
    results = compare({"broken": Broken, "fine": Thin}, fits=2)
    assert [result.state for result in results] == ["ok", "failed", "ok", "ok"]
    assert "1 / 0" in capsys.readouterr().err
    assert "broken: 1 seed of 2 failed. ZeroDivisionError" in repr(results)
    results.save(tmp_path / "results.json")
    assert list(Results.load(tmp_path / "results.json")) == list(results)


def test_a_synthetic_original_is_called_so():
    made_up = REAL.with_events(REAL.events, info={"synthetic": True})
    (result,) = tggbench.compare(made_up, [REAL], metrics="temporal", controls=False)
    assert result.dataset.startswith("synthetic data")


class Subclass(tggbench.Generator):
    def __init__(self, share=0.1):
        super().__init__()
        self.share = share

    def _fit(self, graph, seed):
        self.events = graph.events

    def _sample(self, seed, mode):
        return self.template.with_events(Thin.sample(self, seed))


def test_an_instance_of_a_subclass_keeps_what_its_settings_do_not_tell():
    changed = Subclass()
    changed.share = 1
    results = compare({"made": Subclass(1), "changed": changed}, fits=1)
    assert [result.scores[ERROR] for result in results] == [0, 0]
    assert (bool(tggbench.check(Subclass(0.5))), bool(tggbench.check(Subclass("x")))) == (
        True,
        False,
    )
    with pytest.raises(InputError, match="keeps its settings"):
        tggbench.check(Thin(0.5), {"share": 0.2})


def test_a_generator_that_ignores_its_seed_is_pointed_out(caplog):
    compare([Thin(0.5)], fits=2)
    assert "two seeds" not in caplog.text
    compare([Thin(1)], fits=2)
    assert "Thin gave one graph for two seeds" in caplog.text


def test_a_score_that_raises_later_loses_nothing_and_one_that_never_works_stops_at_once():
    class Brittle(tggbench.ScoreGroup):
        scores = (tggbench.Score("my/inverse", "Of the edges"),)

        def score(self, generated):
            return {"my/inverse": 1 / generated.num_edges}

    entries = {"fine": REAL, "empty": thinned(0, 0)}
    assert [result.state for result in compare(entries, metrics=Brittle)] == ["ok", "failed"]
    with pytest.raises(ZeroDivisionError):
        compare(dict(reversed(entries.items())), metrics=Brittle)


def test_an_audit_takes_a_plain_instance_too():
    assert tggbench.audit(REAL, Thin(1)).scores["privacy/membership_auc"] == 1


class Quitting(Thin):
    def fit(self, graph):
        raise SystemExit(0)


def locked():
    model = Thin()
    model.lock = threading.Lock()
    return model


@pytest.mark.parametrize(
    ("models", "options", "message"),
    [
        (["dymnd"], {}, "Did you mean 'dymond'"),
        (["absent.csv"], {}, "no file absent.csv"),
        ("dymond", {}, "a dict or a list"),
        ([], {}, "at least one"),
        ([Thin, Thin(0.1)], {}, "Name them"),
        ({"a": [REAL, REAL]}, {}, "one graph twice"),
        ({"a": []}, {}, "holds no graph"),
        ({"a": int}, {}, "nor a class with fit and sample"),
        ({"a": Secretive}, {}, "percent"),
        ({"a": locked()}, {}, "Give its class"),
        ({"random": Thin}, {"controls": True}, "a control has that name"),
        ([Thin], {"controls": ["dymond"]}, "Unknown control"),
        ([Thin], {"fits": 0}, "whole number from 1"),
        ([Thin], {"evaluation": {"bnd": 1}}, "Did you mean 'band'"),
    ],
)
def test_mistakes_are_refused_before_any_fit(models, options, message, monkeypatch):
    monkeypatch.setattr(Thin, "fit", lambda *_: pytest.fail("fitted"))
    with pytest.raises(InputError, match=message):
        compare(models, **options)


def test_check_takes_a_name_a_class_or_an_instance(caplog):
    assert all(tggbench.check(model) for model in ("markov", Thin, Secretive(80)))
    assert caplog.text == ""
    constant = tggbench.check(Thin(1))
    assert not constant
    assert "failed  different seeds give different graphs" in repr(constant)
    assert "Thin failed these checks" in caplog.text


@pytest.fixture
def run(command_line):
    tggbench.save(REAL, "real.csv")
    return lambda line, status=0: command_line(f"compare real.csv {line}", status)


def test_the_command_gives_what_the_call_does(run, tmp_path):
    graphs = [thinned(0.8, seed) for seed in range(2)]
    for number, graph in enumerate(graphs):
        tggbench.save(graph, f"{number}.npz")
    line = "--model dymond --set dymond.rate_scale=2 --set band=1 --fits 2 --no-controls --json"
    printed = run(f"{line} --generated x=0.npz --generated x=1.npz --report r.html").out
    entries = {"dymond": tggbench.generator("dymond", rate_scale=2), "x": graphs}
    expected = tggbench.compare(REAL, entries, fits=2, controls=False, evaluation={"band": 1})
    assert json.loads(printed)["settings"]["band"] == 1
    assert json.loads(printed)["ranking"] == expected.ranking()
    (tmp_path / "printed.json").write_text(printed)
    found = Results.load(tmp_path / "printed.json")
    assert [(r.name, r.seed, r.scores) for r in found] == [
        (r.name, r.seed, r.scores) for r in expected
    ]
    assert "dymond" in (tmp_path / "r.html").read_text()


@pytest.fixture(scope="module")
def best():
    return tggbench.compare(REAL, ["dymond"], controls=False).ranking()[0]


@pytest.mark.parametrize("columns", ["80", "45"])
def test_the_printed_ranking_keeps_its_numbers_whole(run, monkeypatch, columns, best):
    monkeypatch.setenv("COLUMNS", columns)
    expected = f"1 dymond {best['mean']:.3f} ±{best['high'] - best['mean']:.3f}"
    assert expected in " ".join(run("--model dymond").out.split())


def test_the_commands_gate_holds_for_every_fit_and_a_failure_passes_none(run):
    gate = "--metrics overlap --fits 2 --require privacy/edge_overlap<"
    assert "±" in run(f"--model markov {gate}0.9").out
    assert run(f"--model markov {gate}0.001", 1).err.count("Not met by markov") == 2
    assert "It has no value. ZeroDivisionError" in run(f"--model {__name__}:Broken {gate}2", 1).err
    run(f"--model {__name__}:Broken --fits 2 --metrics temporal", 1)


def test_an_exit_in_a_users_code_passes_no_gate(run):
    printed = run(f"--model {__name__}:Quitting --require privacy/edge_overlap<0.5", 2)
    assert "called exit(0)" in printed.err


def test_interactions_bring_their_scores_and_controls():
    real = drawn(size=200)
    usual = ["copy", "rewire", "configuration", "random"]
    for graph, more in [
        (real, ["shuffle-times", "shuffle-amounts"]),
        (changed(real, amounts=None), ["shuffle-times"]),
        (real.with_events(real.events), []),
    ]:
        found = tggbench.compare(graph, {}, fits=1, metrics="motifs")
        assert [result.name for result in found] == usual + more
    (copy,) = tggbench.compare(real, {"same": real}, controls=False)
    assert (copy.scores["summary/interaction_error"], copy.scores["privacy/replayed"]) == (0, 1)
