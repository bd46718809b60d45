import json

import numpy as np
import pytest

import tggbench
from tggbench import TemporalGraph
from tggbench.analyses.sensitivity import perturbed_results
from tggbench.metrics.evaluation import Evaluator
from tggbench.metrics.groups import Catalogue
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.metrics.privacy import embedder
from tggbench.metrics.privacy.nndr import Nndr

from strategies import random_graph

SMALL = EncoderSettings(width=8, truncation=3, steps=4)
NAMES = {name for name in Catalogue().scores if name.startswith("privacy/nndr")}
PLAIN = {name for name in NAMES if "_features" not in name}
FEATURES = np.random.default_rng(0).normal(size=(6, 40, 2))
REAL = random_graph(40, 6, 400, features=FEATURES, labels=["a", "b"] * 20)
OTHER = random_graph(50, 9, 500, seed=1)


def control(name, graph, **settings):
    return tggbench.generator(name, **settings).fit(graph).sample(seed=0)


def means(result):
    return {k: v for k, v in result.scores.items() if "ties" not in k and "_std" not in k}


@pytest.fixture(scope="module")
def nndr():
    return Nndr(REAL, SMALL, NndrSettings())


@pytest.mark.parametrize(
    "settings", [{}, {"inputs": "both", "task": "node"}, {"inputs": "neither", "reconstruction": 0}]
)
def test_copies_score_exactly_zero_and_perturbed_ones_do_not(settings):
    nndr = Nndr(REAL, SMALL, NndrSettings(**settings))
    for name in "copy", "relabel":
        result = nndr.score(control(name, REAL))
        assert result.scores == dict.fromkeys(NAMES, 0)
        assert result.details["privacy/nndr_dtw_features"] == {"histogram": [40] + [0] * 19}
    near, far = (means(nndr.score(control("rewire", REAL, rate=rate))) for rate in (0.02, 0.9))
    assert all(0 < near[name] < far[name] <= 1 for name in near)


def test_twins_are_counted_as_ties():
    pairs = [(0, 1, 0), (0, 1, 1), (0, 1, 2)]
    graph = TemporalGraph([*pairs, (2, 3, 0), (3, 4, 1), (2, 3, 2), (2, 4, 2)])
    result = Nndr(graph, SMALL, NndrSettings()).score(graph)
    assert (result.scores["privacy/nndr_dtw"], result.scores["privacy/nndr_ties"]) == (0, 2 / 5)
    assert result.values["privacy/nndr_l2"] == {"ties": 2 / 5}


def test_plain_names_read_no_features(nndr):
    bare = Nndr(REAL.with_events(REAL.events), SMALL, NndrSettings()).score(OTHER)
    assert (set(bare.scores), bare.reasons) == (PLAIN, {})
    result = nndr.score(OTHER)
    assert result.scores == bare.scores
    assert result.reasons == dict.fromkeys(
        NAMES - PLAIN, "The generated graph has no node features."
    )
    narrow = nndr.score(REAL.with_events(REAL.events, features=FEATURES[:, :, :1]))
    assert "has 1 features, not 2" in narrow.reasons["privacy/nndr_l1_features_std"]


def test_the_features_embedder_sees_a_change_of_features_alone(nndr):
    scores = nndr.score(REAL.with_events(REAL.events, features=FEATURES + 1e300)).scores
    assert scores["privacy/nndr_dtw"] == 0
    assert 0.5 < scores["privacy/nndr_dtw_features"] <= 1


def test_the_constant_embedder_needs_no_features_and_can_be_chosen_alone():
    nndr = Nndr(OTHER, SMALL, NndrSettings(inputs="neither"))
    assert set(nndr.score(OTHER, spaces=["_features"]).scores) == NAMES - PLAIN


def test_unlinked_nodes_are_left_out_and_counted(nndr):
    padded = TemporalGraph(OTHER.events, node_ids=[*OTHER.node_ids, "x", "y"])
    result = nndr.score(padded)
    assert result.scores == nndr.score(OTHER).scores
    assert result.notes["privacy/nndr_dtw"].endswith("no edge: 2.")
    json.dumps(vars(result), allow_nan=False)


def test_a_single_snapshot_is_scored_and_an_empty_graph_is_not(nndr):
    assert set(nndr.score(TemporalGraph([(0, 1, 0)])).scores) == PLAIN
    empty = nndr.score(REAL.with_events([], features=FEATURES))
    assert empty.reasons == dict.fromkeys(NAMES, "The generated graph has no edges.")


@pytest.mark.parametrize(
    ("events", "task", "reason"),
    [
        ([(0, 1, 0), (1, 2, 0)], "link", "no edges after the first snapshot"),
        ([(0, 1, 0), (0, 1, 1)], "link", "No negative exists"),
        ([(0, 1, 0), (1, 2, 1)], "node", "no node labels"),
    ],
)
def test_an_original_that_cannot_train_the_embedder_gives_the_reason(events, task, reason):
    result = Nndr(TemporalGraph(events), SMALL, NndrSettings(task=task)).score(OTHER)
    assert (result.scores, set(result.reasons)) == ({}, PLAIN)
    assert reason in result.reasons["privacy/nndr_dtw"]


def test_large_graphs_are_sampled_and_say_so(nndr, monkeypatch):
    def score(**settings):
        return Nndr(REAL.with_events(REAL.events), SMALL, NndrSettings(**settings)).score(OTHER)

    whole, cells = nndr.score(OTHER), 9 * 6 * (40 + 16)
    sampled = score(max_nodes=45, max_cells=35 * cells)
    assert whole.notes == {}
    assert "sample of 45 of 50" in sampled.notes["privacy/nndr_l1"]
    assert "sample of 35 of 50" in sampled.notes["privacy/nndr_dtw"]
    assert sum(sampled.details["privacy/nndr_dtw"]["histogram"]) == 35
    assert sampled.scores == pytest.approx(whole.scores, abs=0.03)

    by_dtw = {"privacy/nndr_dtw", "privacy/nndr_dtw_std", "privacy/nndr_ties"}
    starved = score(max_cells=29 * cells)
    monkeypatch.setattr(embedder, "MAX_VALUES", 1000)
    for result, cause in (starved, "max_cells"), (score(), "too large"):
        assert result.scores == {name: whole.scores[name] for name in PLAIN - by_dtw}
        assert {name for name, reason in result.reasons.items() if cause in reason} == by_dtw


def test_a_memo_spares_the_training_and_changes_nothing(nndr, tmp_path, monkeypatch):
    def memo(name, compute):
        path = tmp_path / f"{name}.npz"
        if not path.exists():
            np.savez(path, **compute())
        return dict(np.load(path))

    generated = control("rewire", REAL)
    expected, first = nndr.score(generated), Nndr(REAL, SMALL, NndrSettings(), memo=memo)
    assert list(tmp_path.iterdir()) == []
    assert first.score(generated) == expected
    assert Nndr(REAL, SMALL, NndrSettings(), seed=1).score(generated) != expected
    monkeypatch.delattr(embedder, "_trained_weights")
    assert Nndr(REAL, SMALL, NndrSettings(), memo=memo).score(generated) == expected


def test_every_embedder_of_a_sensitivity_analysis_has_its_own_memo():
    names = []

    def memo(name, compute):
        names.append(name)
        return compute()

    perturbed_results(Evaluator(REAL, "nndr", memo=memo, encoder=SMALL.model_dump()), rates=[0.5])
    assert len(names) == len(set(names)) == 4


@pytest.mark.slow
@pytest.mark.parametrize("name", ["england_covid", "twitter_tennis"])
def test_real_copies_score_zero_and_the_score_rises_with_perturbation(dataset, name):
    real = dataset(name)
    nndr = Nndr(real, EncoderSettings(), NndrSettings(max_nodes=128))  # all of England Covid's
    for copy in "copy", "relabel":
        assert set(means(nndr.score(control(copy, real))).values()) == {0}
    perturbed = (control("rewire", real, rate=rate) for rate in (0.05, 0.1, 0.25, 0.5, 0.9))
    rising = [nndr.score(g, ["_features"]).scores["privacy/nndr_dtw_features"] for g in perturbed]
    assert (np.diff(rising) > 0).all()
    assert rising[-1] >= 0.75
    assert rising[0] <= 0.55 or name != "england_covid"
