"""MTM, against a scan of every chain and against processes that it can represent."""

from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.bins import Bins
from tggbench.generators.base import CHECKPOINT
from tggbench.generators.mtm.chains import grow_chains
from tggbench.generators.mtm.cold import draw_cold
from tggbench.generators.mtm.generator import Mtm
from tggbench.generators.mtm.transitions import count_transitions
from tggbench.interactions import Interactions

from ledger import ledger

BY_HAND = [(0, 1, 0), (2, 3, 1), (1, 0, 2), (1, 2, 4), (0, 1, 20)]
NODES = st.integers(0, 5)
EVENTS = st.lists(
    st.tuples(NODES, NODES, st.integers(0, 14)).filter(lambda row: row[0] != row[1]),
    min_size=1,
    max_size=40,
)


def counted(events, l_max, delta, extends_all=True, sides=None):
    events = np.array(events)
    sides = np.array(sides or [events[:, :2].max() + 1, 0])
    return count_transitions(events, sides, l_max, delta, extends_all)


def table(fitted):
    columns = fitted.states.tolist(), fitted.counts.tolist(), fitted.waits.tolist()
    return {f"0{state}": (count, wait) for state, count, wait in zip(*columns, strict=True)}


def state_of(chain):
    ends = [node for row in chain for node in row[:2]]
    return "".join(str(list(dict.fromkeys(ends)).index(node)) for node in ends)


def by_scan(events, l_max, delta, extends_all):
    chains, waits = [], defaultdict(list)
    for u, v, t in sorted(set(events), key=lambda row: (row[2], row)):
        is_open = [c for c in chains if len(c) < l_max and 0 < t - c[-1][2] <= delta]
        touched = [c for c in is_open if any({u, v} & {*row[:2]} for row in c)]
        if not touched:
            chains.append([(u, v, t)])
            waits["01"].append(0)
        for chain in touched if extends_all else sorted(touched, key=lambda c: c[-1][2])[-1:]:
            chain.append((u, v, t))
            waits[state_of(chain)].append(t - chain[-2][2])
    found = {state: (len(own), pytest.approx(np.mean(own))) for state, own in waits.items()}
    return [list(chain[0]) for chain in chains], found


def timed_graph(sources, targets, ticks, bins=None, **fields):
    bins = bins or Bins(Fraction(0), Fraction(int(max(ticks)) // 10 + 1), 10)
    return TemporalGraph.from_interactions(Interactions(sources, targets, ticks), bins, **fields)


def test_by_hand():
    fitted = counted(BY_HAND, 3, 5)
    assert fitted.cold.tolist() == [[0, 1, 0], [2, 3, 1], [0, 1, 20]]
    assert table(fitted) == {"01": (3, 0), "0110": (1, 2), "0120": (1, 3), "011012": (1, 2)}
    assert fitted.new_pair_chance == 0.5
    assert "0120" not in table(counted(BY_HAND, 3, 5, extends_all=False))


@settings(max_examples=150)
@given(EVENTS, st.integers(2, 9), st.integers(1, 6), st.booleans())
def test_the_fit_equals_a_scan_of_all_chains(events, l_max, delta, extends_all):
    fitted = counted(events, l_max, delta, extends_all)
    assert (fitted.cold.tolist(), table(fitted)) == by_scan(events, l_max, delta, extends_all)
    fitted.require_sound()


def test_grown_chains_have_the_fitted_states_and_waits():
    rng = np.random.default_rng(0)
    rows = rng.integers([30, 30, 3000], size=(2000, 3))
    fitted = counted(rows[rows[:, 0] != rows[:, 1]], 3, 12)
    # Starts so far apart that the chains can be told from each other.
    cold = fitted.cold[rng.integers(len(fitted.cold), size=20_000)]
    cold[:, 2] = 1000 * np.arange(len(cold))
    grown = grow_chains(cold, fitted, 3, 10**9, rng)
    waits = defaultdict(list)
    for chain in np.split(grown, np.flatnonzero(grown[:, 2] % 1000 == 0)[1:]):
        for size in range(2, len(chain) + 1):
            waits[state_of(chain[:size].tolist())].append(chain[size - 1, 2] - chain[size - 2, 2])
    real = table(fitted)
    assert set(waits) == set(real) - {"01"}
    for state, own in waits.items():
        count, wait = real[state]
        expected = count * len(cold) / len(fitted.cold)
        assert len(own) == pytest.approx(expected, abs=4.5 * expected**0.5)
        assert np.mean(own) == pytest.approx(wait, abs=4.5 * wait / len(own) ** 0.5)


@pytest.mark.parametrize("is_new", [False, True])
def test_a_joining_node_is_a_neighbour_unless_real_ones_were_new(is_new):
    # Each sender writes to two receivers in a row. The second is one that it also starts with.
    senders = np.arange(200)
    rows = [(u, 200 + u, 0) for u in senders] + [(u, 400 + u, 1) for u in senders]
    rows += [(u, 600 + u if is_new else 400 + u, 50) for u in senders]
    fitted = counted(rows, 2, 5)
    grown = grow_chains(fitted.cold, fitted, 2, 99, np.random.default_rng(0))
    cold_arcs = {(u, v) for u, v, _ in fitted.cold.tolist()}
    known = [(u, v) in cold_arcs for u, v, t in grown.tolist() if t % 50]
    assert (fitted.new_pair_chance, len(known) > 150) == (is_new, True)
    assert np.mean(known) == pytest.approx(1 - is_new, abs=0.03)


@given(EVENTS)
def test_rewiring_keeps_the_degrees_and_without_blur_the_times(events):
    real = counted(events, 2, 1).cold
    firsts = {frozenset(row[:2]): row for row in real.tolist()[::-1]}
    real = np.array(sorted(firsts.values(), key=lambda row: row[2]))
    cold = draw_cold(real, np.array([6, 0]), 0, 15, np.random.default_rng(0))
    assert np.array_equal(np.sort(cold, axis=0), np.sort(real, axis=0))
    assert (cold[:, 0] != cold[:, 1]).all()


def test_both_directions_of_a_pair_move_together():
    pairs = np.arange(200).reshape(-1, 2)
    real = np.column_stack([[*pairs, *pairs[:, ::-1]], np.repeat([0, 9], 100)])
    cold = draw_cold(real, np.array([200, 0]), 0, 10, np.random.default_rng(0))
    assert np.array_equal(cold[:100, :2], cold[100:, 1::-1])
    assert (cold[:100, 1] == pairs[:, 1]).sum() < 5


def test_answered_messages_give_answered_messages():
    a, starts = 2 * np.arange(1000), 1000 * np.arange(1000)
    real = timed_graph([*a, *a + 1], [*a + 1, *a], [*starts, *starts + 20])
    made = Mtm().fit(real).sample().interactions
    sent = dict(zip(zip(made.sources, made.targets, strict=True), made.ticks, strict=True))
    delays = [abs(tick - sent[v, u]) for (u, v), tick in sent.items()]
    assert (len(made), np.mean(delays)) == (2000, pytest.approx(20, rel=0.1))


def test_times_are_replayed_only_without_blur(caplog):
    real = ledger(3000)
    model = Mtm().fit(real)
    assert "no model of amounts" in caplog.text
    cold = model.curves["cold_events"][0]
    replayed = Mtm(blur=0).fit(real).sample().interactions
    assert np.isin(replayed.ticks, real.interactions.ticks).sum() >= cold > 500
    sample = model.sample()
    assert np.isin(sample.interactions.ticks, real.interactions.ticks).sum() < 5
    assert (sample.bins, sample.interactions.amounts) == (real.bins, None)
    assert not set(sample.node_ids) & set(real.node_ids)


@pytest.mark.parametrize(
    "bins",
    [
        Bins(Fraction(-50), Fraction(7), 90, kept=(0, 1, 40, 89)),
        Bins(Fraction(0), Fraction(2, 3), 12, closed=True),
        Bins(Fraction(-(2**63) + 9), Fraction(2**62 - 5), 4),
    ],
    ids=["dropped bins", "bins without a tick", "all 64 bits"],
)
@pytest.mark.parametrize("blur", [1, 1e6])
def test_any_bins_and_sides_are_kept(bins, blur, tmp_path):
    rng = np.random.default_rng(0)
    firsts, stops = bins.tick_ranges(1)
    used = rng.choice(np.flatnonzero(firsts < stops), 300)
    evens, odds = rng.permuted(2 * rng.integers(20, size=(300, 2)) + [0, 1], axis=1).T
    fields = {"sides": np.arange(44) % 2, "node_ids": list(map(str, range(44)))}
    real = timed_graph(evens, odds, rng.integers(firsts[used], stops[used]), bins, **fields)
    model = Mtm(extend="latest", blur=blur).fit(real)
    sample = model.sample(1)  # a graph refuses a time outside its bins, and an edge within a side
    assert (sample.bins, sample.counts.self_loops) == (bins, 0)
    assert np.array_equal(sample.sides, real.sides)
    assert 200 < len(sample.interactions) < 340
    model.save(tmp_path / "mtm.ckpt")
    assert tggbench.load_generator(tmp_path / "mtm.ckpt").sample(1) == sample


def test_delta_is_in_the_unit_of_the_times(caplog):
    rows = Interactions([0, 1], [1, 0], [0, 5], resolution=60)
    real = TemporalGraph.from_interactions(rows, Bins(Fraction(0), Fraction(600), 1))
    for options in ({}, {"delta": 300}, {"delta": 100, "delta_scale": 3}):
        assert Mtm(**options).fit(real).curves["transitions"] == [1]
    assert not caplog.text
    assert Mtm(delta=299).fit(real).curves["transitions"] == [0]
    assert "only rewires" in caplog.text


def test_snapshots_alone_give_snapshots_and_a_warning(caplog):
    real = TemporalGraph([(2 * n, 2 * n + 1, n % 20 + t) for n in range(200) for t in (0, 1)])
    sample = Mtm().fit(real).sample()
    assert ("only snapshots" in caplog.text, sample.interactions) == (True, None)
    lives = Counter(Counter(map(tuple, sample.events[:, :2].tolist())).values())
    assert set(lives) <= {1, 2}
    assert lives[2] > 180


@pytest.mark.parametrize("name", ["cold", "states"])
def test_damaged_tables_are_refused(name, tmp_path):
    Mtm().fit(timed_graph(*zip(*BY_HAND, strict=True))).save(path := tmp_path / "mtm.ckpt")
    header, arrays = CHECKPOINT.read_archive(path)
    CHECKPOINT.write_archive(path, header, {**arrays, f"state.{name}": arrays[f"state.{name}"] + 7})
    with pytest.raises(InputError, match="do not fit together"):
        tggbench.load_generator(path)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("extend", "cold", "transitions"), [("all", 26_312, 45_520), ("latest", 23_732, 34_868)]
)
def test_collegemsg_gives_the_counts_of_another_implementation(extend, cold, transitions):
    curves = Mtm(extend=extend).fit(tggbench.load("collegemsg", interactions=True)).curves
    assert (curves["cold_events"], curves["transitions"]) == ([cold], [transitions])
