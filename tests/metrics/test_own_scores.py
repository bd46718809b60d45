"""A user's group of scores, through the commands. The pipeline's part is in test_stages.py."""

import json
import math
import sys
from pathlib import Path

import numpy as np
import pytest

import tggbench
from tggbench import InputError, Score

from strategies import OWN_SCORES, random_graph

REAL = random_graph(20, 5, 150)
HALF = REAL.with_events(REAL.events[::2])
KEPT = HALF.num_edges / REAL.num_edges


@pytest.fixture
def run(command_line, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.delitem(sys.modules, "sizes", raising=False)
    Path("sizes.py").write_text(OWN_SCORES)
    tggbench.save(REAL, "real.npz")
    tggbench.save(HALF, "half.npz")
    return command_line


def test_it_reaches_the_table_the_gate_and_sensitivity(run):
    line = "evaluate real.npz half.npz --metrics sizes:Sizes --require privacy/volume"
    assert f"privacy/volume ↑ {KEPT:.4g}" in " ".join(run(f"{line}>0.4").out.split())
    assert "Not met by half.npz: privacy/volume > 0.6" in run(f"{line}>0.6", 1).err
    assert "Unknown score" in run("evaluate real.npz half.npz --require privacy/volume>0", 2).err
    printed = run("sensitivity real.npz --metrics sizes:Sizes --rates 0,0.5 --json -o f.png").out
    assert [row["scores"] for row in json.loads(printed)["results"]] == [{"privacy/volume": 1}] * 2


def test_a_report_needs_none_of_its_code(run):
    Path("r.json").write_text(run("evaluate real.npz half.npz --metrics sizes:Sizes --json").out)
    Path("sizes.py").unlink()
    del sys.modules["sizes"]
    run("report r.json")
    page = Path("report.html").read_text()
    assert all(part in page for part in ("<th>Sizes</th>", "volume&nbsp;↑", "Edges &lt;kept&gt;"))


def test_an_installed_group_has_a_name_and_changes_no_default(run, tmp_path, monkeypatch):
    (metadata := tmp_path / "sizes-1.dist-info").mkdir()
    (metadata / "METADATA").write_text("Name: sizes\nVersion: 1\n")
    points = "[tggbench.scores]\nsizes = sizes:Sizes\noverlap = sizes:Sizes\n"
    (metadata / "entry_points.txt").write_text(points)
    before = tggbench.Evaluator(REAL).metrics
    monkeypatch.syspath_prepend(tmp_path)
    assert tggbench.Evaluator(REAL).metrics == before
    assert tggbench.evaluate(REAL, HALF, "sizes").scores == {"privacy/volume": KEPT}
    assert "privacy/volume" not in tggbench.evaluate(REAL, HALF, "overlap").scores
    gate = "evaluate real.npz half.npz --metrics overlap --require privacy/volume>0"
    assert "Add sizes to --metrics" in run(gate, 2).err


def giving(returned, *declared):
    class Given(tggbench.ScoreGroup):
        scores = declared or (Score("my/share", "A share", range=(0, 1)),)

        def score(self, generated):
            return returned

    return Given


@pytest.mark.parametrize("value", [np.float32(0.5), np.array(0.5), 1, True])
def test_any_kind_of_number_is_stored_as_a_float(value):
    (found,) = tggbench.evaluate(REAL, HALF, giving({"my/share": value})).scores.values()
    assert (type(found), found) == (float, value)


@pytest.mark.parametrize(
    ("value", "reason"),
    [
        ("Too small.", "Too small."),
        (-0.5, "outside its range of 0 to 1"),
        *((v, "no finite number") for v in (math.nan, -math.inf, None, [0.5], np.ones(2), 1j)),
    ],
)
def test_what_is_no_valid_number_has_no_value(value, reason):
    found = tggbench.evaluate(REAL, HALF, giving({"my/share": value}))
    assert found.scores == {"my/share": None}
    assert reason in found.reasons["my/share"]


def test_a_score_that_is_left_out_has_no_value():
    assert tggbench.evaluate(REAL, HALF, giving({})).scores == {"my/share": None}


def test_a_score_whose_need_is_not_met_is_null_and_its_scorer_is_spared():
    labelled = random_graph(20, 5, 150, labels=["a"] * 20)
    needy = Score("my/labels", "Of labels", needs=("labels",))
    crashing = giving(None, needy)
    for original, whose in [(REAL, "The original"), (labelled, "The generated graph")]:
        reasons = tggbench.evaluate(original, HALF, crashing).reasons
        assert reasons == {"my/labels": f"{whose} has no node labels."}
    both = giving({"my/labels": 1, "my/other": 2}, needy, Score("my/other", "Another"))
    assert tggbench.evaluate(REAL, HALF, both).scores == {"my/labels": None, "my/other": 2}
    assert tggbench.evaluate(labelled, labelled, both).scores["my/labels"] == 1


def test_a_group_may_build_on_ours_and_is_given_what_it_names():
    class Twice:
        scores = (Score("my/twice", "Twice a gap, and the seed"),)
        derived_from = ("temporal",)

        def __init__(self, original, seed):
            self.seed = seed

        def score(self, generated, earlier):
            return {"my/twice": 2 * earlier.scores["temporal/closeness"] + self.seed}

    scores = tggbench.evaluate(REAL, HALF, Twice, seed=7).scores
    assert scores["my/twice"] == 2 * scores["temporal/closeness"] + 7 > 7


@pytest.mark.parametrize(
    ("group", "message"),
    [
        (lambda: giving({"my/shar": 0}), "Did you mean 'my/share'"),
        (lambda: giving(0.5), "gave a float, not a dict"),
        (lambda: giving({}, "my/share"), "not a group of scores"),
        (lambda: [giving({})(REAL)], "not a group of scores"),
        (lambda: giving({}, Score("privacy/snapshot_overlap", "Mine")), "another group has"),
        (lambda: giving({}, Score("a<b", "")), "a name such as"),
        (lambda: giving({}, Score("a/b", "", better="low")), "Did you mean 'lower'"),
        (lambda: giving({}, Score("a/b", "", needs=("feature",))), "Did you mean 'features'"),
        (lambda: "nowhere:Hubs", "Cannot import nowhere:Hubs"),
        (lambda: "membership", "Unknown group"),
    ],
)
def test_a_faulty_group_is_refused(group, message):
    with pytest.raises(InputError, match=message):
        tggbench.evaluate(REAL, HALF, group())
