"""The overlap scores, against sets and brute force."""

from itertools import combinations, permutations
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given

import tggbench
from tggbench import TemporalGraph
from tggbench.arrays import timed
from tggbench.datasets.large_shapes import cliques
from tggbench.metrics.privacy.copying import search, strategy
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.membership import Membership
from tggbench.metrics.privacy.copying.overlap import Overlap
from tggbench.metrics.privacy.copying.strategy import alignments

from strategies import graphs, named_events, random_graph

STUDY = ["england_covid", "twitter_tennis", "wiki_small"]


def overlaps(real, fake):
    found = Overlap(real).overlaps(Side(fake))
    scores = dict.fromkeys(found.reasons) | found.scores
    return {name.partition("/")[2]: value for name, value in scores.items()}


def control(name, real, **settings):
    return tggbench.generator(name, **settings).fit(real).sample(0)


def disguised(graph, times=None):
    """Under ids that the original never uses, in another order, and perhaps at other times."""
    order = np.random.default_rng(1).permutation(graph.num_nodes)
    when = graph.events[:, 2] if times is None else times[graph.events[:, 2]]
    ids = [f"new {number}" for number in range(graph.num_nodes)]
    return TemporalGraph(np.column_stack([order[graph.events[:, :2]], when]), node_ids=ids)


def by_sets(real, fake):
    """Edge, pair and snapshot overlap of two collections of (u, v, t)."""
    real, fake = ([(frozenset(e[:2]), e[2]) for e in events] for events in (real, fake))
    pairs = {pair for pair, _ in fake}
    shared = [
        max(sum((pair, s) in real for pair, own in fake if own == t) for s in {s for _, s in real})
        for t in {t for _, t in fake}
    ]
    return (
        sum(event in real for event in fake) / len(fake),
        len(pairs & {pair for pair, _ in real}) / len(pairs),
        sum(shared) / len(fake),
    )


def under(matching, side):
    """An unmatched node gets a negative number of its own."""
    names = [int(real) if real >= 0 else -1 - node for node, real in enumerate(matching)]
    return [(names[u], names[v], t) for u, v, t in side.events.tolist()]


def as_if_large(is_large=True):
    return patch.object(strategy, "_MAX_COMPARED_IN_FULL", 0 if is_large else np.inf)


@pytest.mark.parametrize("is_large", [False, True])
@given(graphs(), graphs())
def test_every_matching_is_one_to_one_and_scored_as_by_sets(is_large, real, fake):
    ours, theirs = Side(fake), Side(real)
    with as_if_large(is_large):
        found = alignments(ours, theirs)
    for alignment in found:
        placed = alignment.matching[alignment.matching >= 0]
        assert len(set(placed)) == len(placed)
        measured = alignment.edge_overlap, alignment.pair_overlap, alignment.snapshot_overlap
        assert measured == pytest.approx(by_sets(theirs.events, under(alignment.matching, ours)))
    scores = overlaps(real, fake)
    edges, pairs, snapshots = by_sets(named_events(real), named_events(fake))
    assert (scores["edge_overlap"] or 0, scores["pair_overlap"] or 0) == pytest.approx(
        (edges, pairs)
    )
    assert scores["snapshot_overlap"] >= max(snapshots, scores["matched_overlap"])


def test_the_search_comes_close_to_the_best_of_all_matchings():
    found, possible = [], []
    for seed in range(8):
        real = random_graph(6, 3, 16, seed)
        fake = disguised(control("rewire", real, rate=0.3))
        side, events = Side(fake), Side(real).events.tolist()
        possible.append(max(by_sets(events, under(m, side))[0] for m in permutations(range(6))))
        found.append(overlaps(real, fake)["matched_overlap"])
    assert all(np.less_equal(found, possible))
    assert np.mean(found) > 0.9 * np.mean(possible)


def test_copying_by_hand():
    # Of the 4 edges after the first snapshot, one was in the snapshot before.
    real = TemporalGraph([(0, 1, 0), (0, 1, 1), (1, 2, 1), (0, 2, 2), (2, 3, 2)])
    # No real snapshot has over 2 edges, so 2 of these 4 is the most that any matching gives.
    fake = TemporalGraph([(0, 1, 0), (1, 2, 0), (2, 3, 0), (0, 3, 0)])
    scores = overlaps(real, fake)
    assert (scores["edge_overlap"], scores["pair_overlap"]) == (1 / 4, 3 / 4)
    assert scores["snapshot_overlap"] == 1 / 2
    assert scores["copying"] == pytest.approx((1 / 2 - 1 / 4) / (1 - 1 / 4))


@pytest.mark.parametrize(
    ("real", "fake", "score", "reason"),
    [
        ([(0, 1, 0)], [], "privacy/snapshot_overlap", "no edges"),
        ([(0, 1, 0)], [(0, 1, 0)], "summary/copying", "no edge after its first"),
        ([(0, 1, 0), (0, 1, 1)], [(0, 1, 0)], "summary/copying", "never gains"),
        ([(0, 1, 0)], [(2, 3, 0)], "privacy/edge_overlap", "no node id in common"),
    ],
)
def test_what_cannot_be_measured_is_not_called_zero(real, fake, score, reason):
    result = tggbench.evaluate(TemporalGraph(real), TemporalGraph(fake), "overlap")
    assert result.scores[score] is None
    assert reason in result.reasons[score]


@pytest.mark.parametrize("name", STUDY)
def test_a_renamed_and_perturbed_copy_is_recovered(dataset, name):
    real = dataset(name)
    for rate in (0, 0.1, 0.25):
        scores = overlaps(real, disguised(control("rewire", real, rate=rate)))
        assert scores["matched_overlap"] == pytest.approx(1 - rate, abs=0.1)
    assert overlaps(real, control("random", real))["matched_overlap"] < 0.15


@pytest.mark.parametrize("name", [*STUDY, "collegemsg"])
def test_a_renamed_copy_is_caught_when_delayed_or_reordered(dataset, name):
    real = dataset(name)
    length = real.num_snapshots
    for times in (np.arange(length) + 3, np.random.default_rng(0).permutation(length)):
        scores = overlaps(real, disguised(real, times))
        assert min(scores["matched_pair_overlap"], scores["snapshot_overlap"]) >= 0.9


@pytest.mark.parametrize("name", [*STUDY, "collegemsg"])
def test_a_renamed_copy_of_some_snapshots_is_caught(dataset, name):
    real, rng = dataset(name), np.random.default_rng(0)
    length = real.num_snapshots
    for chosen in (rng.permutation(length)[: length // 2], rng.integers(length, size=length)):
        part = TemporalGraph(timed([real.snapshot(t) for t in chosen]), node_ids=real.node_ids)
        assert overlaps(real, disguised(part))["snapshot_overlap"] >= 0.9


def test_a_large_graph_is_matched_and_its_scores_say_how():
    real = cliques(6_001, 28, 11_800)
    assert overlaps(real, disguised(real))["matched_overlap"] > 0.999
    assert overlaps(real, disguised(control("rewire", real)))["matched_overlap"] > 0.68
    result = tggbench.evaluate(real, control("random", real), "overlap")
    assert result.scores["privacy/snapshot_overlap"] < 0.25
    assert set(result.scores) - set(result.notes) == {
        "privacy/edge_overlap",
        "privacy/pair_overlap",
        "privacy/verbatim_snapshots",
        "privacy/degree_series",
    }
    small = cliques(6_000, 28, 11_800)
    assert not tggbench.evaluate(small, small, "overlap").notes


def test_an_audit_of_a_large_graph_sees_through_new_names():
    attack = Membership(cliques(7_000, 28, 14_000), seed=0)
    result = attack.score(disguised(attack.training))
    # Not 1: the members of a small clique look alike, so which of its pairs is missing is unclear.
    assert result.scores["privacy/membership_auc"] > 0.8
    assert all(strategy.LARGE_NOTE in result.notes[name] for name in result.scores)


@pytest.mark.parametrize(
    "events",
    [
        [(u, (u + 1) % 7_000, 0) for u in range(7_000)],
        [(0, u + 1, 0) for u in range(7_000)],
        [(u + a, u + b, 0) for u in range(0, 7_000, 3) for a, b in combinations(range(3), 2)],
    ],
    ids=["ring", "star", "triangles"],
)
def test_a_large_copy_is_caught_when_its_nodes_look_alike(events):
    real = TemporalGraph(events)
    assert overlaps(real, disguised(real))["matched_overlap"] > 0.99


@pytest.mark.parametrize("name", ["wiki_small", pytest.param("collegemsg", marks=pytest.mark.slow)])
def test_the_route_for_large_graphs_finds_about_as_much_as_the_full_one(dataset, name):
    real, rng = dataset(name), np.random.default_rng(0)
    events = control("rewire", real, rate=0.1).events
    fakes = [
        disguised(control("rewire", real, rate=0.5)),
        disguised(control("rewire", real, rate=0.25), rng.permutation(real.num_snapshots)),
        disguised(real.with_events(real.events[rng.random(real.num_edges) < 0.5])),
        disguised(
            real.with_events(np.column_stack([events[:, :2], rng.permutation(events[:, 2])]))
        ),
    ]
    for fake in fakes:
        full = overlaps(real, fake)
        with as_if_large():
            large = overlaps(real, fake)
        for score in ("snapshot_overlap", "matched_pair_overlap"):
            print(name, score, full[score], large[score])
            assert large[score] > full[score] - 0.05


def test_the_most_exposed_node_is_the_one_whose_edges_were_kept():
    real = random_graph(60, 8, 900)
    kept = real.events[(real.events[:, :2] == 7).any(axis=1)]
    first, *others = Overlap(real).most_exposed(real.with_events(kept), 3)
    assert first == {"node": "7", "repeated": len(kept), "edges": len(kept)}
    assert [other["repeated"] < other["edges"] for other in others] == [True, True]


@pytest.mark.parametrize("hasty", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_the_tables_of_a_dense_graph_give_what_the_binary_searches_do(seed, hasty):
    real = random_graph(30, 6, 500, seed=seed)
    longer = TemporalGraph([*control("rewire", real, rate=0.4).events.tolist(), (0, 33, 8)])
    sides = Side(longer), Side(real)
    start = np.random.default_rng(seed).permutation(sides[0].size) - 1
    arcs, found = [side.timed_arcs for side in sides], []
    for cells_per_arc in (0, 100):
        with patch.object(search, "_CELLS_PER_ARC", cells_per_arc):
            assert len(search._Tables.of(*arcs).marks) == bool(cells_per_arc) * 30 * 9
            found.append(search.improve(start, *arcs, hasty=hasty).tolist())
    assert found[0] == found[1] != start.tolist()
