"""The parts of TIGGER that learn nothing: training walks, their batches, and assembly."""

from collections import Counter
from itertools import islice, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tggbench import TemporalGraph
from tggbench.generators.tigger.assembly import Crossings, assemble
from tggbench.generators.tigger.batching import Epochs, packed
from tggbench.generators.tigger.settings import TiggerSettings
from tggbench.generators.tigger.walks import END, WalkIndex, Walks

from strategies import graphs, random_graph


def arcs_of(graph):
    return [arc for u, v, t in graph.events.tolist() for arc in ((u, v, t), (v, u, t))]


def second_steps(events, window, draws=50_000):
    """How often each (node, time) follows the arc from node 0, which has only one."""
    index = WalkIndex(TemporalGraph(events).events, window)
    walks = index.walks(np.zeros(draws, np.int64), 2, np.random.default_rng(0))
    counts = Counter(zip(walks.nodes[:, 2].tolist(), walks.times[:, 2].tolist(), strict=True))
    return {step: count / draws for step, count in counts.items()}


@given(graphs(), st.integers(1, 4), st.integers(1, 4))
def test_walks_follow_real_events_forward_in_time(graph, window, length):
    arcs = arcs_of(graph)
    index = WalkIndex(graph.events, window)
    walks = index.walks(np.arange(index.num_arcs), length, np.random.default_rng(0))

    def times_of(node):
        return sorted(t for u, _, t in arcs if u == node)

    for nodes, times, steps in zip(*(part.tolist() for part in walks), strict=True):
        edges = sum(node != END for node in nodes) - 1
        earlier = [t for t in times_of(nodes[0]) if t < times[1]]
        assert times[0] == max(earlier, default=times[1] - 1)
        for i in range(edges):
            assert (nodes[i], nodes[i + 1], times[i + 1]) in arcs
            assert times[i + 1] in [t for t in times_of(nodes[i]) if t > times[i]][:window]
        if edges < length:
            assert times_of(nodes[edges])[-1] == times[edges]
        assert steps == min(edges + 1, length)

    first_arcs = np.column_stack([walks.nodes[:, :2], walks.times[:, 1]])
    assert sorted(map(tuple, first_arcs.tolist())) == sorted(arcs)
    starts = Counter(zip(walks.nodes[:, 0], walks.times[:, 0], strict=True))
    assert starts == {(v, t): count for v, t, count in zip(*index.seeds, strict=True)}


@pytest.mark.parametrize("unit", [1, 7])
def test_sooner_successors_are_likelier_in_any_unit_of_time(unit):
    events = [(0, 1, 0), *((1, 1 + gap, gap * unit) for gap in (1, 2, 3, 4))]
    expected = {(2, unit): 0.725, (3, 2 * unit): 0.213, (4, 3 * unit): 0.063}
    assert second_steps(events, window=3) == pytest.approx(expected, abs=0.01)


def test_tied_successors_beyond_the_window_are_reached_equally():
    events = [(0, 1, 0), *((1, node, 1) for node in range(2, 12)), (1, 12, 2)]
    expected = {(node, 1): 0.1 for node in range(2, 12)}
    assert second_steps(events, window=2) == pytest.approx(expected, abs=0.01)


def test_a_batch_holds_steps_by_position_and_no_gap_for_the_end():
    nodes = np.array([[7, 8, END, END], [1, 2, 3, 4]])
    times = np.array([[-1, 0, 0, 0], [0, 2, 5, 9]])
    batch = packed(Walks(nodes, times, np.array([2, 3])))
    assert batch.sizes == (2, 2, 1)
    assert batch.nodes.tolist() == [1, 7, 2, 8, 3]
    assert batch.times.tolist() == [0, -1, 2, 0, 5]
    assert batch.next_nodes.tolist() == [2, 8, 3, END, 4]
    assert (batch.moves.tolist(), batch.gaps.tolist()) == ([0, 1, 2, 4], [2, 1, 3, 4])


@pytest.mark.parametrize("cap", [None, 333])
def test_an_epoch_starts_from_distinct_arcs_up_to_the_cap(cap):
    graph = random_graph(30, 5, 400)
    settings = TiggerSettings(walks_per_epoch=cap, walk_length=1, batch_size=16)
    epochs = Epochs(WalkIndex(graph.events, 6), settings, np.random.default_rng(0))
    batches = list(islice(epochs, epochs.batches_per_epoch))
    arcs = [
        arc
        for b in batches
        for arc in np.column_stack([b.nodes, b.next_nodes, b.times + b.gaps]).tolist()
    ]
    assert len(arcs) == len(set(map(tuple, arcs))) == (cap or 2 * graph.num_edges)
    assert max(batch.sizes[0] for batch in batches) <= 16


def test_top_keeps_the_most_crossed_pairs_of_each_snapshot():
    rows = np.array(
        [
            (0, 1, 0, 2),
            (1, 0, 0, 2),  # with the row above, 4
            (2, 2, 0, 9),
            (1, 2, 0, 3),
            (0, 2, 1, 5),
            (3, 0, 3, 1),
        ]
    )
    crossings, quotas = Crossings(rows[:, :3], rows[:, 3]), np.array([1, 0, 4, 2])
    kept = assemble(crossings, quotas, "top", np.random.default_rng(0))
    assert kept.tolist() == [[0, 1, 0], [0, 3, 3]]


@pytest.mark.parametrize(("choice", "counts"), [("sample", (6, 3, 1)), ("top", (2, 2, 2))])
def test_pairs_are_drawn_without_replacement_and_ties_fairly(choice, counts):
    snapshots = 20_000
    events = np.array([(0, v + 1, t) for t in range(snapshots) for v in range(3)])
    crossings = Crossings(events, np.tile(counts, snapshots))
    kept = assemble(crossings, np.full(snapshots, 2), choice, np.random.default_rng(0))
    expected, total = np.zeros(3), sum(counts)
    for first, second in permutations(range(3), 2):
        expected[[first, second]] += (
            counts[first] / total * counts[second] / (total - counts[first])
        )
    assert np.bincount(kept[:, 1] - 1) / snapshots == pytest.approx(expected, abs=0.01)
