"""The dynamics scores, against exact cases, plain loops and their targets."""

import json
from collections import Counter
from itertools import combinations
from math import sqrt
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from disguises import frozen, renamed, shuffled
from hypothesis import given
from processes import PROCESSES

from tggbench import TemporalGraph
from tggbench.metrics.fidelity.dynamics import NAMES, SUMMARY, Dynamics, describe

from strategies import graphs, random_graph

CASES = json.loads(Path(__file__).with_name("dynamics-values.json").read_text())["cases"]


def from_snapshots(snapshots):
    events = [(u, v, t) for t, edges in enumerate(snapshots) for u, v in edges]
    return TemporalGraph(events, num_snapshots=len(snapshots))


def share_a_partner(graph, u, v):
    return u in graph and v in graph and bool(set(graph[u]) & set(graph[v]))


def plain_description(graph, length):
    series = [nx.Graph() for _ in range(length)]
    for u, v, t in graph.events.tolist():
        if t < length:
            series[t].add_edge(u, v)
    parts = ("persistence", "runs", "returns", "novelty", "closure", "activity", "trend")
    found, union = {part: Counter() for part in parts}, nx.Graph()
    for t, snapshot in enumerate(series):
        for node in snapshot:
            later = [s - t for s in range(t + 1, length) if node in series[s]]
            found["activity"][min(later, default=0).bit_length()] += 1
        for pair in snapshot.edges:
            marks = "".join("x" if other.has_edge(*pair) else "." for other in series)
            found["trend"][8 * t // length] += 1
            if t < length - 1:
                found["persistence"][marks[t + 1]] += 1
            if t == 0 or marks[t - 1] == ".":
                rest = marks[t:].lstrip("x")
                found["runs"][(length - t - len(rest)).bit_length()] += 1
                found["returns"][max(rest.find("x"), 0).bit_length()] += 1
            if t > 0:
                found["novelty"]["x" in marks[:t]] += 1
            if t > 0 and "x" not in marks[:t]:
                kind = share_a_partner(series[t - 1], *pair), share_a_partner(union, *pair)
                found["closure"][kind] += 1
        union.update(snapshot)
    sizes = [snapshot.number_of_edges() for snapshot in series]
    x = [size - sum(sizes) / length for size in sizes]
    rhythm = [
        sum(x[t] * x[t + k] for t in range(length - k)) / (sum(y * y for y in x) + sum(sizes))
        for k in range(1, min(24, length // 2) + 1)
    ]
    return found, rhythm


def plain_scores(real, fake):
    (ours, our_rhythm), (theirs, their_rhythm) = (
        plain_description(graph, real.num_snapshots) for graph in (real, fake)
    )
    squares = [(a - b) ** 2 for a, b in zip(our_rhythm, their_rhythm, strict=True)]
    scores = {"dynamics/rhythm": min(1, sqrt(sum(squares) / len(squares)))}
    for part, p in ours.items():
        q = theirs[part]
        if p and q:
            affinity = sum(sqrt(p[key] * q[key] / p.total() / q.total()) for key in p)
            scores[f"dynamics/{part}"] = sqrt(max(0, 1 - affinity))
        else:
            scores[f"dynamics/{part}"] = float(p != q)
    return scores | {SUMMARY: sum(scores.values()) / 8}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_the_exact_cases(case):
    result = Dynamics(from_snapshots(case["real"])).score(from_snapshots(case["fake"]))
    assert result.scores == pytest.approx(case["scores"], abs=1e-9)


@given(graphs(max_snapshots=8), graphs(max_snapshots=8))
def test_awkward_graphs_score_as_by_plain_loops(real, fake):
    result = Dynamics(real).score(fake)
    if real.num_snapshots == 1:
        assert (result.scores, set(result.reasons)) == ({}, set(NAMES))
    elif fake.events[0, 2] >= real.num_snapshots:
        assert result.scores == dict.fromkeys(NAMES, 1)
    else:
        assert result.scores == pytest.approx(plain_scores(real, fake), abs=1e-7)
        assert bool(result.notes) == (real.num_snapshots != fake.num_snapshots)


def test_long_series_score_as_by_plain_loops():
    real, fake = random_graph(6, 70, 900), random_graph(25, 90, 400)
    assert Dynamics(real).score(fake).scores == pytest.approx(plain_scores(real, fake), abs=1e-7)


@given(graphs().filter(lambda graph: graph.num_snapshots > 1))
def test_a_renamed_copy_scores_0(real):
    assert Dynamics(real).score(renamed(real, 0)).scores == dict.fromkeys(NAMES, 0)


def test_a_graph_without_edges():
    real = random_graph(9, 4, 30)
    empty = real.with_events([])
    assert Dynamics(real).score(empty).scores == dict.fromkeys(NAMES, 1)
    result = Dynamics(empty).score(real)
    assert (result.scores, set(result.reasons.values())) == ({}, {"The original has no edges."})


def test_a_hub_of_100_000_partners_over_500_000_snapshots():
    """The hub meets a leaf at every fifth time, and that leaf then meets the one before it."""
    leaves = np.arange(1, 100_001)
    spokes = np.column_stack([0 * leaves, leaves, 5 * leaves - 5])
    rim = np.column_stack([leaves - 1, leaves, 5 * leaves - 4])[1:]
    graph = TemporalGraph(np.vstack([spokes, rim]), num_snapshots=500_000)
    found = describe(graph.events, graph.num_snapshots)
    assert found["closure"].tolist() == [0, 99_999, 99_999]
    # A leaf waits 1 for its rim edge and 5 for the next leaf's; the first leaf waits 6.
    assert found["activity"][:4].tolist() == [100_001, 99_999, 0, 199_998]


@pytest.mark.parametrize(
    "name",
    [
        "england_covid",
        "wiki_small",
        "twitter_tennis",
        "bitcoin",
        pytest.param("insecta", marks=pytest.mark.slow),
    ],
)
def test_shuffled_and_frozen_snapshots_are_seen(dataset, name):
    real = dataset(name)
    dynamics = Dynamics(real)
    assert dynamics.score(shuffled(real, 0)).scores[SUMMARY] >= 0.10
    assert dynamics.score(frozen(real, 0)).scores[SUMMARY] >= 0.35


@pytest.mark.parametrize("process", PROCESSES)
def test_two_draws_of_one_process_are_close(process):
    for first, second in combinations(map(PROCESSES[process], range(3)), 2):
        assert Dynamics(first).score(second).scores[SUMMARY] <= 0.07
