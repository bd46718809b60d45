import json
import subprocess
import sys
from itertools import combinations, pairwise, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from plain_kernel import FREQUENCIES, kappa

import tggbench
from tggbench import TemporalGraph
from tggbench.datasets.large_shapes import visits
from tggbench.metrics.fidelity import mmd
from tggbench.metrics.fidelity.mmd import Mmd

from strategies import graphs, random_graph

NAMES = ("kernel/mmd", "kernel/mmd_plain")
MID_SIZED = ("twitter_tennis", "wiki_full")


def unit(vector):
    return vector / np.linalg.norm(vector)


def plain_window(graph, start, extended):
    window = nx.MultiGraph()
    for u, v, t in graph.events.tolist():
        if start <= t < start + 4:
            window.add_edge(u, v, code=np.cos((start + 3 - t) * FREQUENCIES))
    own = {v: unit(sum(code for *_, code in window.edges(v, data="code"))) for v in window}
    if not extended:
        return np.array(list(own.values()))
    for v in window:
        angles = [np.log(1 + c) * np.array([0.5, 1, 2]) for c in (window.degree(v), len(window[v]))]
        counts = [unit(np.append(np.cos(angle), np.sin(angle))) for angle in angles]
        own[v] = np.concatenate([own[v], *counts]) / np.sqrt(3)
    return np.array([unit(np.append(own[v], unit(sum(own[u] for u in window[v])))) for v in window])


def plain_mmd(real, fake, extended):
    windows = [
        plain_window(graph, start, extended)
        for graph in (real, fake)
        for start in range(0, graph.num_snapshots - 3, 4)
    ]
    means = np.array([[kappa(a @ b.T).mean() for a in windows] for b in windows])
    everyone, size = range(len(windows)), real.num_snapshots // 4

    def distances(pairs):
        return np.array([means[i, i] + means[j, j] - 2 * means[i, j] for i, j in pairs])

    def similarity(pairs):
        return np.exp(-distances(pairs) / np.median(distances(combinations(everyone, 2)))).mean()

    ours, theirs = everyone[:size], everyone[size:]
    within = similarity(permutations(ours, 2)) + similarity(permutations(theirs, 2))
    return within - 2 * similarity(product(ours, theirs))


def control(name, graph, **options):
    return tggbench.generator(name, **options).fit(graph).sample(0)


def test_it_equals_loops_over_the_definition_for_graphs_of_other_sizes():
    real = random_graph(12, 14, 150)
    scorer = Mmd(real)
    for fake in (random_graph(20, 17, 120, seed=1), real):
        expected = [plain_mmd(real, fake, extended) for extended in (True, False)]
        result = scorer.score(fake)
        assert [result.scores[name] for name in NAMES] == pytest.approx(expected, abs=1e-5)
        assert not result.notes
        assert not result.reasons


@settings(max_examples=30)
@given(graphs(max_snapshots=13), graphs(max_snapshots=13))
def test_awkward_graphs_get_a_symmetric_score_or_a_reason(first, second):
    first, second = (
        graph.with_events(graph.events * [1, 1, 3], num_snapshots=3 * graph.num_snapshots)
        for graph in (first, second)
    )
    result = Mmd(first).score(second)
    assert sorted([*result.scores, *result.reasons]) == list(NAMES)
    assert result.scores == pytest.approx(Mmd(second).score(first).scores, abs=1e-6)
    json.dumps(vars(result), allow_nan=False)


def test_graphs_that_never_change():
    path = TemporalGraph([(u, u + 1, t) for u in range(3) for t in range(40)])
    star = TemporalGraph([(0, u + 1, t) for u in range(3) for t in range(8)])
    assert Mmd(path).score(path).scores == dict.fromkeys(NAMES, 0)
    expected = dict(zip(NAMES, (2 - 2 / np.e, 0), strict=True))
    assert Mmd(path).score(star).scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("graph", "reason"),
    [
        (random_graph(9, 7, 50), "fewer than 8 snapshots"),
        (TemporalGraph([], num_snapshots=8), "has no edges."),
        (TemporalGraph([(0, 1, 9)]), "no edges in a whole window"),
    ],
)
def test_reasons(graph, reason):
    good = random_graph(9, 8, 50)
    for whose, result in (("original", Mmd(graph).score(good)), ("gen", Mmd(good).score(graph))):
        assert not result.scores
        assert all(reason in result.reasons[n] and whose in result.reasons[n] for n in NAMES)


def test_an_estimate_is_close_marked_and_blind_to_node_names(monkeypatch):
    real = random_graph(80, 24, 2000)
    fake = random_graph(80, 24, 1700, seed=1)
    exact = Mmd(real).score(fake)
    monkeypatch.setattr(mmd, "_MAX_EXACT_ROWS", 0)
    monkeypatch.setattr(mmd, "_LANDMARKS", 256)
    estimate = Mmd(real).score(fake)
    assert estimate.scores == pytest.approx(exact.scores, abs=0.02)
    assert all("Nystrom" in estimate.notes[name] for name in NAMES)
    assert Mmd(real).score(control("relabel", fake)).scores == pytest.approx(estimate.scores)
    assert Mmd(real, seed=1).score(fake).scores != estimate.scores


@pytest.mark.parametrize(
    "name", ["collegemsg", *(pytest.param(n, marks=pytest.mark.slow) for n in MID_SIZED)]
)
def test_the_error_of_the_estimate_on_a_mid_sized_graph(dataset, monkeypatch, name):
    real = dataset(name)
    fake = control("rewire", real, rate=0.1)
    exact = Mmd(real).score(fake)
    monkeypatch.setattr(mmd, "_MAX_EXACT_ROWS", 0)
    estimate = Mmd(real).score(fake)
    print(name, exact.scores, estimate.scores)
    assert not exact.notes
    assert estimate.scores == pytest.approx(exact.scores, abs=0.01)


@pytest.mark.slow
def test_the_error_of_leaving_out_windows(monkeypatch):
    real = visits(30, 8, 8_000, 6_000)
    fake = control("rewire", real, rate=0.5)
    estimate = Mmd(real).score(fake)
    monkeypatch.setattr(mmd, "_MAX_WINDOWS", 2_000)
    exact = Mmd(real).score(fake)
    print(exact.scores, estimate.scores)
    assert (len(estimate.notes), len(exact.notes)) == (2, 0)
    assert estimate.scores == pytest.approx(exact.scores, abs=0.01)


def test_a_long_graph_is_scored_on_evenly_spaced_windows(monkeypatch):
    real, long = random_graph(12, 12, 99), random_graph(12, 24, 300)
    kept = long.events[long.events[:, 2] % 8 < 4]
    short = TemporalGraph(kept - np.outer(kept[:, 2] // 8, [0, 0, 4]))
    monkeypatch.setattr(mmd, "_MAX_WINDOWS", 3)
    result = Mmd(real).score(long)
    assert result.scores == pytest.approx(Mmd(real).score(short).scores)
    assert "3 evenly spaced windows" in result.notes["kernel/mmd"]


@pytest.mark.parametrize(
    "name", ["england_covid", pytest.param("twitter_tennis", marks=pytest.mark.slow)]
)
def test_it_grows_with_rewiring_and_tells_configuration_from_copy(dataset, name):
    real = dataset(name)
    scorer = Mmd(real)
    copy, swapped = (scorer.score(control(kind, real)).scores for kind in ("copy", "configuration"))
    rewired = [scorer.score(control("rewire", real, rate=r)).scores for r in (0.1, 0.25, 0.5, 1)]
    print(name, copy, swapped, rewired)
    assert all(a["kernel/mmd"] < b["kernel/mmd"] for a, b in pairwise([copy, *rewired]))
    assert copy["kernel/mmd"] < 0 < swapped["kernel/mmd"]
    assert swapped["kernel/mmd_plain"] == pytest.approx(copy["kernel/mmd_plain"])


def test_scoring_imports_neither_torch_nor_scikit_learn():
    code = (
        "import sys, tggbench; from tggbench.metrics.fidelity.mmd import Mmd;"
        "graph = tggbench.TemporalGraph([(0, t % 3 + 1, t) for t in range(8)]);"
        "print(len(Mmd(graph).score(graph).scores), {'torch', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "2 set()\n"
