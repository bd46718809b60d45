"""Likeness without a guarantee."""

import json
from functools import cache
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ledgers import drawn

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.likeness.describing import describe
from tggbench.generators.likeness.kernels import LOCAL
from tggbench.generators.likeness.past import Past
from tggbench.generators.likeness.resizing import with_length, with_nodes
from tggbench.generators.likeness.rewiring import rewire
from tggbench.generators.likeness.sampling import sample
from tggbench.generators.likeness.settings import LikenessSettings
from tggbench.generators.likeness.summary import TOTALS
from tggbench.generators.likeness.totals import measure, stubs_of
from tggbench.graph import renamed

from contacts import contacts
from strategies import graphs

REAL = contacts(labels=["abcd"[node % 4] for node in range(60)])
BRIEF = LikenessSettings(effort=0.1)


@cache
def fitted():
    return tggbench.generator("likeness", effort=0.3).fit(REAL)


def remade(graph):
    return sample(describe(graph, 24, 0), BRIEF, 0)


def snapshots_of(graph):
    return [nx.Graph(graph.snapshot(t).tolist()) for t in range(graph.num_snapshots)]


def total(graph, name):
    return sum(row.totals.get(name, 0) for row in describe(graph, 1, 0).snapshots)


def test_the_totals_equal_those_of_networkx():
    snapshots, earlier = snapshots_of(REAL), nx.Graph()
    for t, row in enumerate(fitted().summary.snapshots):
        g, last = snapshots[t], snapshots[t - 1] if t else nx.Graph()
        new = [edge for edge in g.edges if not earlier.has_edge(*edge)]
        lengths = [n for _, far in nx.shortest_path_length(g) for n in far.values() if n]
        expected = {
            "kept": sum(last.has_edge(*edge) for edge in g.edges),
            "new": len(new),
            "bridging": sum(u in earlier and v in earlier for u, v in new),
            "closing": sum(
                u in earlier and v in earlier and bool({*earlier[u]} & {*earlier[v]})
                for u, v in new
            ),
            "triangles": sum(nx.triangles(g).values()) / 3,
            "clustering": sum(nx.clustering(g).values()),
            "closed_stubs": sum(c * g.degree[n] for n, c in nx.clustering(g).items()),
            "leaves": sum(1 / (g.degree[u] * g.degree[v]) for u, v in g.edges),
            "distance": np.mean(lengths),
            "diameter": max(lengths),
        }
        assert {name: row.totals[name] for name in expected} == pytest.approx(expected, rel=1e-3)
        assert (row.arrived, row.stayed) == ([len({*g} - {*earlier})], [len({*g} & {*last})])
        earlier.update(g)


@pytest.mark.parametrize("seed", range(3))
def test_swaps_keep_the_totals_that_a_recount_gives(seed):
    rng, nodes = np.random.default_rng(seed), np.arange(20)
    first, second = (np.array(nx.barabasi_albert_graph(20, 4, seed + n).edges) for n in (0, 9))
    past = Past(np.zeros((20, 3), np.int64), np.zeros((2, 1, 1)), 200)
    past.record(past.enter(first), nodes, np.bincount(first.ravel()), 0)
    at, aims = past.context(nodes, rng.random(20), 1), {"kept": 50, "triangles": 10}
    edges, totals = rewire(second, aims, first, at, bipartite=False, rounds=5, heat=0.01, rng=rng)
    assert totals[:LOCAL] == pytest.approx(measure(stubs_of(edges, 20), at, nodes)[0][:LOCAL])
    assert totals[TOTALS.index("kept")] > measure(stubs_of(second, 20), at, nodes)[0][0]
    assert np.array_equal(np.bincount(edges.ravel()), np.bincount(second.ravel()))


@settings(max_examples=40)
@given(graphs())
def test_snapshots_are_simple_and_never_too_large(graph):
    made = remade(graph)
    assert made.counts.self_loops == made.counts.merged == 0
    assert (made.num_nodes, made.num_snapshots) == (graph.num_nodes, graph.num_snapshots)
    assert np.all(made.edges_per_snapshot <= graph.edges_per_snapshot)
    assert np.all(made.edges_per_snapshot >= 0.75 * graph.edges_per_snapshot)


@settings(max_examples=40)
@given(graphs(), st.integers(1, 12), st.integers(2, 40))
def test_any_summary_can_be_resized(graph, length, nodes):
    summary = with_nodes(with_length(describe(graph, 24, 0), length), nodes)
    made = sample(summary.model_validate(summary.model_dump()), BRIEF, 0)
    assert (made.num_snapshots, made.num_nodes) == (length, nodes)
    assert made.counts.self_loops == made.counts.merged == 0


def test_another_size_keeps_the_degrees_and_the_persistence():
    made = fitted().sample(snapshots=24, nodes=180)
    assert made.edges_per_snapshot[:12] == pytest.approx(3 * REAL.edges_per_snapshot, rel=0.03)
    shares = [total(graph, "kept") / graph.num_edges for graph in (REAL, made)]
    assert shares[1] == pytest.approx(shares[0], abs=0.05)


@pytest.mark.parametrize("shape", [nx.path_graph(2), nx.star_graph(30), nx.complete_graph(9)])
def test_a_shape_that_its_degrees_fix_comes_back_whole(shape):
    made = remade(TemporalGraph([(u, v, t) for u, v in shape.edges for t in (0, 2)]))
    first, empty, last = snapshots_of(made)
    assert (nx.is_isomorphic(first, shape), len(empty), {*last}) == (True, 0, {*first})


def test_sides_stay_apart_at_any_size():
    events = np.random.default_rng(0).integers([0, 20, 0], [20, 28, 6], (200, 3))
    model = tggbench.generator("likeness").fit(TemporalGraph(events, sides=[0] * 20 + [1] * 8))
    assert np.bincount(model.sample().sides).tolist() == [20, 8]
    assert np.bincount(model.sample(nodes=56).sides).tolist() == [40, 16]


def test_samples_follow_the_order_of_time_and_not_only_the_snapshots():
    shuffled = tggbench.generator("shuffle").fit(REAL).sample()
    real = [total(graph, "kept") for graph in (REAL, shuffled)]
    assert real[0] > 1.4 * real[1]
    assert [total(remade(g), "kept") for g in (REAL, shuffled)] == pytest.approx(real, rel=0.1)


def test_labels_keep_their_sizes_and_their_mixing():
    def share_within(graph):
        ends = np.array(graph.labels)[graph.events[:, :2]]
        return np.mean(ends[:, 0] == ends[:, 1])

    made = fitted().sample()
    assert sorted(made.labels) == sorted(REAL.labels)
    assert share_within(made) == pytest.approx(share_within(REAL), abs=0.05)


def test_a_rare_label_is_not_kept():
    labels = ["Ann Lee", *["staff"] * 59]
    assert describe(REAL.with_fields(labels=labels), 24, 0).labels == ["staff", None]


def test_communities_are_kept_and_none_are_found_in_noise():
    def modularity(graph):
        union = nx.Graph(graph.events[:, :2].tolist())
        return nx.community.modularity(union, nx.community.louvain_communities(union, seed=0))

    plain = REAL.with_fields(labels=None)
    made = sample(describe(plain, 24, 0), LikenessSettings(), 0)
    assert modularity(made) == pytest.approx(modularity(plain), abs=0.08)
    noise = tggbench.generator("random").fit(plain).sample()
    assert modularity(noise) < modularity(plain) / 2
    assert describe(noise, 24, 0).community_mixing == [[0]]


def test_small_cliques_are_kept():
    rng = np.random.default_rng(0)
    casts = [(rng.choice(900, rng.integers(3, 7), replace=False), n % 4) for n in range(200)]
    real = TemporalGraph([(u, v, t) for cast, t in casts for u, v in combinations(cast, 2)])
    assert total(remade(real), "triangles") == pytest.approx(total(real, "triangles"), rel=0.1)


def test_renaming_the_nodes_leaves_the_exact_parts_of_the_summary():
    def exact(graph):
        rows = describe(graph, 1, 0).snapshots
        return [
            (r.degrees, r.arrived, r.cliques, r.totals["kept"], r.totals["triangles"]) for r in rows
        ]

    assert exact(renamed(REAL, np.random.default_rng(0))) == exact(REAL)


@pytest.mark.parametrize("name", ["summary.json", "model.ckpt"])
def test_a_saved_fit_names_no_node_and_needs_nothing_else(name, tmp_path, command_line):
    fitted().save(tmp_path / name)
    stored = (tmp_path / name).read_bytes()
    if name.endswith("ckpt"):
        stored = b"".join(array.tobytes() for array in np.load(tmp_path / name).values())
    assert b"kept" in stored
    assert b"Zq-" not in stored
    command_line(f"generate --load {name} --seed 3 -o out.npz")
    assert tggbench.load(tmp_path / "out.npz") == fitted().sample(3)


def test_the_summary_holds_the_dressing(tmp_path):
    model = tggbench.generator("likeness", effort=0.05).fit(drawn(size=300))
    model.save(tmp_path / "summary.json")
    again = tggbench.load_generator(tmp_path / "summary.json").sample(1)
    assert again == model.sample(1)
    assert again.interactions.amounts is not None
    assert again.info["dressed"] == "with direction, times, amounts from aggregate tables"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s["snapshots"][0].update(degrees=[[[1, 61]]]), "more nodes than are linked"),
        (lambda s: s["snapshots"][0].update(degrees=[[[10**9, 2]]]), "over 200,000,000"),
        (lambda s: s["snapshots"][0].update(cliques=[[3, 4, 1]]), "clique"),
        (lambda s: s["snapshots"][0].update(arrived=[1, 1]), "one entry for each side"),
        (lambda s: s["groups"][0].update(community=99), "community_mixing"),
        (lambda s: s.pop("popularity"), "popularity"),
    ],
)
def test_an_edited_summary_is_refused_with_the_cause(change, message, tmp_path):
    fitted().save(path := tmp_path / "summary.json")
    content = json.loads(path.read_text())
    change(content["summary"])
    path.write_text(json.dumps(content))
    with pytest.raises(InputError, match=message):
        tggbench.load_generator(path)


def test_england_covid_is_matched(dataset):
    real = dataset("england_covid")
    made = sample(describe(real, 24, 0), LikenessSettings(), 0)
    found = tggbench.evaluate(real, made, "quality,temporal").scores
    assert found["summary/error"] < 0.044
    assert found["temporal/correlation"] < 0.03
    assert total(made, "new") == pytest.approx(total(real, "new"), rel=0.15)
