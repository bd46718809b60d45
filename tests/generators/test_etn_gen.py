"""ETN-gen, against a plain loop over egos and against processes that it can represent."""

from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tggbench import InputError, TemporalGraph
from tggbench.bins import Bins
from tggbench.generators.etn_gen.cycle import slots_of
from tggbench.generators.etn_gen.generator import EtnGen
from tggbench.generators.etn_gen.outcomes import Outcomes
from tggbench.generators.etn_gen.sampling import Sampler
from tggbench.generators.etn_gen.settings import EtnGenSettings
from tggbench.generators.etn_gen.signatures import context_of, count_signatures

from strategies import graphs, random_graph


def fitted(graph, k, slots=None, num_slots=1, sides=None):
    slots = np.zeros(graph.num_snapshots, int) if slots is None else slots
    sides = np.zeros(graph.num_nodes, int) if sides is None else sides
    return count_signatures(graph.events, sides, slots, num_slots, k)


def as_codes(signatures, context):
    """How often each sorted list of codes was seen, the last bit being the outcome."""
    found = Counter()
    for row in np.flatnonzero(signatures.contexts == context):
        codes = [1] * signatures.stubs[row]
        for _, code, neighbours, linked in signatures.entries[signatures.entries[:, 0] == row]:
            codes += [2 * code] * (neighbours - linked) + [2 * code + 1] * linked
        found[tuple(sorted(codes))] += signatures.counts[row]
    return found


def by_loop(graph, k, egos, windows):
    found = Counter()
    for last in windows:
        for ego in egos:
            codes = defaultdict(int)
            for age in range(k + 1):
                for u, v in graph.snapshot(last - age).tolist():
                    if ego in (u, v):
                        codes[u + v - ego] += 2**age
            found[tuple(sorted(codes.values()))] += 1
    return found


def sampler_of(graph, k, **options):
    sizes = np.array([graph.num_nodes, 0])
    return Sampler(Outcomes(fitted(graph, k), 1, k), sizes, EtnGenSettings(**options), 0)


def test_signatures_by_hand():
    events = [(0, 1, 0), (0, 1, 1), (0, 1, 2), (0, 2, 1), (0, 3, 2)]
    found = as_codes(fitted(TemporalGraph(events, node_ids="abcde"), 2), context_of(2, 0, 1))
    assert found == dict.fromkeys([(0b001, 0b010, 0b111), (0b111,), (0b010,), (0b001,), ()], 1)


@settings(max_examples=40)
@given(graphs(max_snapshots=6), st.integers(1, 3), st.integers(1, 3))
def test_signatures_equal_a_loop_over_egos(graph, k, period):
    snapshots, sides = graph.num_snapshots, np.arange(graph.num_nodes) % 2
    if snapshots <= k:
        return
    signatures = fitted(graph, k, np.arange(snapshots) % period, period, sides)
    for order in range(1, k + 1):
        windows = [[t for t in range(order, snapshots) if t % period == s] for s in range(period)]
        windows.append([] if all(windows) else range(order, snapshots))
        for slot, own in enumerate(windows):
            for side in (0, 1):
                found = as_codes(signatures, context_of(order, slot, period) + side)
                assert found == by_loop(graph, order, np.flatnonzero(sides == side), own)


def test_one_of_two_alike_neighbours_is_asked_for():
    sampler = sampler_of(TemporalGraph([(0, 1, 0), (0, 2, 0), (0, 1, 1)]), 1)
    asked = np.array(
        [sampler.requests(np.array([1, 2]), np.ones(2, int), 0)[0] for _ in range(400)]
    )
    assert (asked[:, 0].sum(axis=1) == 1).all()
    assert asked[:, 0, 0].mean() == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("alpha", [0, 0.3, 1])
def test_alpha_is_the_share_of_one_sided_requests_kept(alpha):
    sampler = sampler_of(TemporalGraph([(0, 1, 0), (0, 1, 1)]), 1, alpha=alpha)
    asked = np.tile([[True, True, False, False], [True, False, True, False]], 2000)
    shares = sampler.validated(asked).reshape(-1, 4).mean(axis=0)
    assert shares == pytest.approx([1, alpha, alpha, 0], abs=0.03 * (0 < alpha < 1))


@pytest.mark.parametrize(("unseen", "asks"), [("rates", {3: 3, 4: 4}), ("drop", {3: 2, 4: 0})])
def test_an_unseen_past(unseen, asks):
    """In the original every tie lasts, and nobody has over two."""
    path = [(u, u + 1, t) for u in range(4) for t in range(2)]
    sampler = sampler_of(TemporalGraph(path), 1, unseen=unseen)
    for degree, expected in asks.items():
        asked, _, stubs = sampler.requests(np.arange(degree) + 1, np.ones(degree, int), 0)
        assert (asked[0].sum(), asked[1].all(), stubs.any()) == (expected, True, False)
    assert (sampler.unseen_pasts, sampler.pasts) == (2, 9)


def test_a_matching_is_kept_for_ever():
    real = TemporalGraph([(2 * i, 2 * i + 1, t) for i in range(20) for t in range(5)])
    sample = EtnGen(k=3).fit(real).sample(snapshots=30)
    assert sorted(sample.snapshot(0).ravel()) == list(range(40))
    assert all(np.array_equal(sample.snapshot(t), sample.snapshot(0)) for t in range(30))
    assert sample.info == {"unseen_pasts": 0}


def test_nights_stay_empty():
    bins = Bins(Fraction(9 * 3600), Fraction(1800), 144, dates=True)
    events = random_graph(30, 144, 3000).events
    real = TemporalGraph(events[events[:, 2] % 48 < 16], num_snapshots=144, bins=bins)
    for model in (EtnGen(), EtnGen(period=48, slot=2)):
        sample = model.fit(real).sample(snapshots=200)
        assert np.array_equal(sample.edges_per_snapshot > 0, np.arange(200) % 48 < 16)
        assert sample.bins.start(192).hour == 9
    assert EtnGen(period=1).fit(real).sample().edges_per_snapshot[20:40].any()


def test_dropped_bins_keep_their_hours():
    bins = Bins(Fraction(22 * 3600), Fraction(3600), 30, dates=True, kept=(0, 3, 29))
    assert slots_of(bins.resized(5), EtnGenSettings())[0].tolist() == [22, 1, 3, 4, 5]


def test_a_slot_that_was_never_seen_takes_after_all():
    real = TemporalGraph([(0, 1, t) for t in range(4)])
    assert EtnGen(period=10).fit(real).sample(snapshots=12).edges_per_snapshot.all()


def test_no_real_snapshot_is_replayed():
    real = TemporalGraph([(2 * i, 2 * i + 1, t) for i in range(200) for t in range(3)])
    sample = EtnGen().fit(real).sample()
    assert not set(sample.node_ids) & set(real.node_ids)
    u, v = sample.snapshot(0).T
    assert (u // 2 == v // 2).sum() <= 3  # 0.5 by chance


def test_it_learns_volume_and_persistence_at_any_size():
    rng = np.random.default_rng(0)
    births = rng.integers([300, 300, 40], size=(3000, 3))
    real = TemporalGraph(np.vstack([births, births + np.array([0, 0, 1])]))
    model = EtnGen().fit(real)
    for nodes in (300, 900):
        sample = model.sample(nodes=nodes)
        assert sample.num_edges == pytest.approx(real.num_edges * nodes / 300, rel=0.1)
        _, lives = np.unique(sample.events[:, :2], axis=0, return_counts=True)
        assert (lives == 2).mean() > 0.85


def test_sides_are_kept_apart_with_their_own_degrees():
    rows = np.random.default_rng(0).integers([10, 200, 20], size=(1200, 3)) + np.array([0, 10, 0])
    real = TemporalGraph(rows, sides=np.arange(210) < 10)
    model = EtnGen().fit(real)
    sample = model.sample()  # a graph refuses an edge within a side
    assert sample.sides.sum() == 10
    assert sample.num_edges == pytest.approx(real.num_edges, rel=0.2)
    assert model.sample(nodes=2).sides.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: EtnGen().fit(TemporalGraph([(0, 1, 0)])), "at least two"),
        (lambda: EtnGen(slot=3), "give period"),
        (lambda: EtnGen(period=10**6), "Raise slot"),
    ],
)
def test_mistakes(mistake, message):
    with pytest.raises(InputError, match=message):
        mistake()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "rates", "drop", "unseen"),
    [
        ("high_school", 19_957, 19_985, 0.02),
        ("collegemsg", 13_279, 12_937, 0.03),
        ("england_covid", 32_185, 21_398, 0.05),
        ("insecta", 167_201, 14_635, 0.95),
    ],
)
def test_its_sizes_on_real_data_under_either_rule_for_unseen_pasts(
    dataset, name, rates, drop, unseen
):
    sample = EtnGen().fit(dataset(name)).sample()
    assert (sample.num_edges, round(sample.info["unseen_pasts"], 2)) == (rates, unseen)
    assert EtnGen(unseen="drop").fit(dataset(name)).sample().num_edges == drop
