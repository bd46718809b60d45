import copy
import pickle
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tggbench import InputError, Interactions, TemporalGraph
from tggbench.bins import Bins
from tggbench.graph import renamed, without_last

TENS = Bins(Fraction(0), Fraction(10), 3)
AMOUNTS = st.integers(-2, 2) | st.sampled_from([2**63, -(10**24)])
ROWS = st.lists(st.tuples(st.integers(0, 29), st.integers(0, 3), st.integers(0, 3), AMOUNTS))
STEPS = st.fractions(Fraction(1, 4), 5, max_denominator=4)


def interactions_of(rows, **units):
    ticks, sources, targets, amounts = ([row[i] for row in rows] for i in range(4))
    return Interactions(sources, targets, ticks, amounts=amounts, **units)


def rows_of(held):
    columns = (held.ticks, held.sources, held.targets, held.amounts)
    return list(zip(*(column.tolist() for column in columns), strict=True))


@given(ROWS)
def test_rows_are_sorted_and_make_the_snapshots_and_flows_of_a_weighted_graph(rows):
    graph = TemporalGraph.from_interactions(interactions_of(rows, decimals=2), TENS)
    assert rows_of(graph.interactions) == sorted(rows)
    events = [(u, v, tick // 10) for tick, u, v, _ in rows]
    weighted = TemporalGraph(events, num_snapshots=3, weights=[row[3] / 100 for row in rows])
    assert (graph.events.tolist(), graph.counts) == (weighted.events.tolist(), weighted.counts)
    assert graph.flows.events.tolist() == weighted.flows.events.tolist()
    assert graph.flows.weights.tolist() == weighted.flows.weights.tolist()
    assert graph.data_hash == weighted.data_hash == weighted.with_events(events).fingerprint


@given(st.fractions(-9, 9, max_denominator=5), STEPS, STEPS, st.booleans())
def test_tick_ranges_hold_the_ticks_that_are_located_in_each_bin(origin, width, step, closed):
    bins, ticks = Bins(origin, width, 3, closed=closed), np.arange(-99, 199)
    numbers = bins.locate(ticks.astype(object) * step.numerator, step.denominator)
    ranges = [list(range(*ends)) for ends in zip(*bins.tick_ranges(step), strict=True)]
    assert ranges == [ticks[numbers == k].tolist() for k in range(3)]


def test_tick_ranges_follow_months_and_skip_dropped_bins():
    bins = Bins(Fraction(0), Fraction(1), 3, dates=True, months=True, kept=(0, 2))
    assert np.array(bins.tick_ranges(86_400)).tolist() == [[0, 59], [31, 90]]


def test_equality_sees_direction_time_and_amount_but_not_their_units():
    def graph(rows, **units):
        return TemporalGraph.from_interactions(interactions_of(rows, **units), TENS)

    one = graph([(4, 0, 1, 15)], decimals=1)
    assert one == graph([(2, 0, 1, 15 * 10**23)], resolution=2, decimals=24)
    for row in [(5, 0, 1, 15), (4, 1, 0, 15), (4, 0, 1, -15)]:
        assert one != graph([row], decimals=1)
    assert one.with_fields(labels="ab").interactions == one.interactions
    assert one.with_events(one.events).interactions is None


def test_holding_out_keeps_the_earlier_rows():
    rows = [(0, 0, 1, 1), (19, 1, 0, 2), (20, 1, 2, 3)]
    graph = TemporalGraph.from_interactions(interactions_of(rows), TENS, labels="abc")
    earlier = without_last(graph, 0.3)
    assert (rows_of(earlier.interactions), earlier.labels) == (rows[:2], graph.labels)


@pytest.mark.parametrize("has_rows", [True, False])
def test_renaming_moves_every_part_with_its_node(has_rows):
    rows = interactions_of([(0, 0, 1, 5), (0, 0, 1, 5), (12, 3, 0, 6), (25, 2, 3, 7)])
    fields = {"labels": "abcde", "sides": [0, 1, 0, 1, 1], "info": {"a": 1}, "node_ids": "vwxyz"}
    graph = TemporalGraph.from_interactions(rows, TENS, features=np.eye(3, 5)[..., None], **fields)
    if not has_rows:
        kept = fields | {"weights": graph.flows.weights, "features": graph.features}
        graph = graph.with_events(graph.flows.events, **kept)
    new = renamed(graph, np.random.default_rng(0))
    old = np.array(["abcde".index(label) for label in new.labels])
    assert old.tolist() != sorted(old)
    assert (new.node_ids, new.info, new.bins) == (tuple("01234"), {}, TENS)
    assert (new.sides == graph.sides[old]).all()
    assert (new.features == graph.features[:, old]).all()
    flows = zip(new.flows.events, new.flows.weights, strict=True)
    assert {(old[u], old[v], t, w) for (u, v, t), w in flows} == {
        (0, 1, 0, 10),
        (3, 0, 1, 6),
        (2, 3, 2, 7),
    }
    assert (new.interactions is not None) == has_rows


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_is_as_immutable_as_its_original(duplicate):
    rows = interactions_of([(0, 0, 1, 5)])
    graph = TemporalGraph.from_interactions(rows, TENS, sides=[0, 1], features=np.ones((3, 2, 1)))

    def arrays(of):
        held = of.interactions
        own = [of.events, of.sides, of.features, of.offsets, of.linked_nodes]
        return [*own, of.flows.events, of.flows.weights, held.ticks, held.amounts, held.values]

    assert not any(array.flags.writeable for array in arrays(graph) + arrays(duplicate(graph)))
    assert duplicate(graph) == graph


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"ticks": [0.5]}, "whole numbers"),
        ({"ticks": [2**63]}, "64 bits"),
        ({"ticks": [30]}, "time 30 is in no snapshot"),
        ({"ticks": [-1]}, "no snapshot"),
        ({"sources": [-1]}, "from 0"),
        ({"amounts": [1, 2]}, "one length"),
        ({"amounts": [1.5]}, "whole numbers"),
        ({"amounts": [10**400]}, "digits"),
        ({"resolution": 0}, "positive"),
        ({"decimals": -1}, "decimals"),
    ],
)
def test_bad_rows_are_refused(fields, message):
    with pytest.raises(InputError, match=message):
        TemporalGraph.from_interactions(Interactions([0], [1], [0]).replace(**fields), TENS)
