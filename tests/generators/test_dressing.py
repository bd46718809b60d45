"""Dressing keeps a sample's snapshots, learns what its tables can hold, and stores nothing real."""

import json
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import ks_2samp, spearmanr

from tggbench import InputError, TemporalGraph
from tggbench.bins import Bins
from tggbench.generators.dressing import Dressing
from tggbench.generators.dressing.histogram import HALF_OCTAVES, grid_cells, histogram_of, merged
from tggbench.interactions import Interactions

from ledger import ledger
from strategies import random_graph

DAY, WEEK = 86_400, 604_800
LEDGER = ledger(8000)
SCALES = {
    "numbered snapshots": (Bins.numbered(4), 1),
    "whole days by week": (Bins(Fraction(19_000 * DAY), Fraction(WEEK), 4, dates=True), DAY),
    "months": (Bins(Fraction(648), Fraction(1), 4, dates=True, months=True), 1),
    "before 1970": (Bins(Fraction(-9 * DAY), Fraction(DAY), 4, dates=True), 60),
    "nanoseconds": (Bins(Fraction(17 * 10**8), Fraction(WEEK), 4, dates=True), Fraction(1, 10**9)),
    "equal parts": (Bins(Fraction(1, 10), Fraction(7, 3), 4, closed=True), Fraction(1, 10)),
    "dropped bins": (Bins(Fraction(0), Fraction(3600), 50, dates=True, kept=(0, 7, 8, 49)), 20),
    "bins without a tick": (Bins(Fraction(0), Fraction(DAY, 3), 4, dates=True), DAY),
}


def timed_graph(sources, targets, ticks, amounts=None, width=1000, **fields):
    bins = Bins(Fraction(0), Fraction(width), int(max(ticks)) // width + 1)
    rows = Interactions(sources, targets, ticks, amounts=amounts)
    return TemporalGraph.from_interactions(rows, bins, **fields)


def with_amounts(amounts, decimals=0):
    return LEDGER.with_interactions(LEDGER.interactions.replace(amounts=amounts, decimals=decimals))


def dressed(real, seed=0):
    return Dressing.fit(real).dress(real, seed).interactions


def reciprocity(rows):
    arcs = set(zip(rows.sources.tolist(), rows.targets.tolist(), strict=True))
    return np.mean([(v, u) in arcs for u, v in arcs if u != v])


@st.composite
def originals(draw):
    bins, step = SCALES[draw(st.sampled_from(list(SCALES)))]
    size, rng = (
        draw(st.sampled_from([1, 2, 9, 200])),
        np.random.default_rng(draw(st.integers(0, 9))),
    )
    firsts, stops = bins.tick_ranges(step)
    used = rng.choice(np.flatnonzero(firsts < stops), size)
    sources, targets = rng.integers(draw(st.sampled_from([2, 12])), size=(2, size))
    sources[0], targets[0] = 0, 1
    values = st.sampled_from([0, 1, -7, 2**63, -(2**63), 10**149]) | st.integers(-999, 999)
    amounts = draw(st.none() | st.lists(values, min_size=1, max_size=30))
    amounts = amounts and (amounts * size)[:size]
    rows = Interactions(sources, targets, rng.integers(firsts[used], stops[used]), step, amounts)
    return TemporalGraph.from_interactions(rows, bins)


@given(originals(), st.sampled_from([0, 1, 60]))
def test_any_sample_keeps_its_snapshots(real, edges):
    features = np.ones((4, 9, 1))
    sample = random_graph(
        9, 4, edges, bins=real.bins, features=features, labels="abcabcabc", info={"kept": 1}
    )
    dressing = Dressing.fit(real)
    made = dressing.dress(sample, 3)
    assert (made.data_hash, made.bins, made.info) == (sample.data_hash, sample.bins, sample.info)
    rows = made.interactions
    ticks = rows.ticks.astype(object) * rows.resolution.numerator
    snapshots = real.bins.snapshots_of(real.bins.locate(ticks, rows.resolution.denominator))
    binned = {
        (min(u, v), max(u, v), t)
        for u, v, t in zip(rows.sources, rows.targets, snapshots, strict=True)
    }
    assert binned == set(map(tuple, sample.events))
    assert ("amounts" in dressing.makes) == (rows.amounts is not None)
    assert (rows.amounts is None) == (real.interactions.amounts is None)
    assert Dressing.from_json(json.loads(json.dumps(dressing.to_json()))).dress(sample, 3) == made


def test_seeds_matter_and_ids_do_not():
    dressing = Dressing.fit(LEDGER)
    assert dressing.dress(LEDGER, 1) != dressing.dress(LEDGER, 2)
    named = LEDGER.with_fields(node_ids=[f"IBAN {n}" for n in range(LEDGER.num_nodes)])
    assert Dressing.fit(named) == dressing


def test_a_sample_without_bins_has_snapshot_numbers_for_times():
    made = Dressing.fit(LEDGER).dress(TemporalGraph([(0, 1, 0), (0, 1, 30)]), 0)
    assert (set(made.interactions.ticks), made.interactions.resolution) == ({0, 30}, 1)


def test_moving_amounts_within_their_cells_leaves_the_tables_alone():
    amounts, lines = LEDGER.interactions.amounts, np.array(HALF_OCTAVES[:100])
    cells = grid_cells(np.abs(amounts))
    moved = np.random.default_rng(0).integers(lines[cells], lines[cells + 1]) * np.sign(amounts)
    assert (moved != amounts).mean() > 0.9
    tables = Dressing.fit(LEDGER).to_json()
    assert Dressing.fit(with_amounts(moved, 2)).to_json() == tables
    assert Dressing.fit(with_amounts(2 * amounts, 2)).to_json() != tables


def test_no_time_is_stored_or_replayed():
    real = LEDGER.interactions
    bins = Bins(Fraction(19_723 * DAY), Fraction(WEEK), 52, dates=True)
    later = Bins(bins.origin + 9 * WEEK, bins.width, 52, dates=True)
    dressing = Dressing.fit(TemporalGraph.from_interactions(real, bins))
    shifted = TemporalGraph.from_interactions(real.replace(ticks=real.ticks + 9 * WEEK), later)
    assert Dressing.fit(shifted) == dressing
    made = dressing.dress(LEDGER, 0).interactions
    matches = [np.isin(made.ticks + shift, real.ticks).sum() for shift in range(-5, 6)]
    assert matches[5] <= 2 * np.mean(matches)


@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 7), st.integers(1, 15)), min_size=1))
def test_every_cell_has_enough_rows_and_senders(groups):
    cells, senders, sizes = np.array(groups).T
    cells, senders = cells.repeat(sizes), senders.repeat(sizes)
    runs = list(merged(cells, senders))
    assert [cell for run in reversed(runs) for cell in run] == list(range(cells.max() + 1))
    for run, cell in zip(runs, reversed(histogram_of(cells, senders)), strict=True):
        inside = np.isin(cells, run)
        assert len(runs) == 1 or (inside.sum() >= 20 and len(set(senders[inside])) >= 5)
        assert cell.count == inside.sum()
        assert {cell.least, cell.most + 1} <= set(HALF_OCTAVES[run.start : run.stop + 1])


def test_one_huge_or_negative_amount_does_not_show():
    amounts = np.abs(LEDGER.interactions.amounts)
    amounts[:2] = 10**15, -(10**12)
    tables = Dressing.fit(with_amounts(amounts)).amounts
    assert max(c.most for c in tables.positive.histogram + tables.negative.histogram) < 10**11


def test_a_ledger_keeps_its_amounts_hours_and_directions():
    real, made = LEDGER.interactions, dressed(LEDGER)
    assert (made.decimals, made.resolution) == (2, 1)
    assert ks_2samp(real.values, made.values).statistic < 0.01
    assert len(made) == pytest.approx(len(real), rel=0.03)
    assert reciprocity(made) == pytest.approx(reciprocity(real), abs=0.02)
    hours, weekdays = made.ticks // 3600 % 24, (made.ticks // DAY + 3) % 7
    assert ((hours >= 8) & (hours < 18) & (weekdays < 5)).mean() > 0.95

    def ties(rows):
        """Of the size of an amount to its pair's count and to its sender's mean."""
        size = np.log(np.abs(rows.values) + 1)
        arcs = list(zip(rows.sources, rows.targets, strict=True))
        means = np.bincount(rows.sources, size) / np.maximum(np.bincount(rows.sources), 1)
        traits = [*map(Counter(arcs).get, arcs)], means[rows.sources]
        return [spearmanr(size, trait).statistic for trait in traits]

    dressing = Dressing.fit(LEDGER)
    found = [ties(dressing.dress(LEDGER, seed).interactions) for seed in range(4)]
    assert np.mean(found, axis=0) == pytest.approx(ties(real), abs=0.08)
    assert min(np.abs(ties(real))) > 0.16


def test_amounts_in_wei_keep_their_size():
    amounts = LEDGER.interactions.amounts.astype(object) * 10**16
    made = dressed(with_amounts(amounts, 18))
    assert (made.decimals, made.amounts.dtype) == (18, object)
    assert ks_2samp(LEDGER.interactions.values, made.values).statistic < 0.01


def test_ratings_are_drawn_as_their_common_levels():
    shares = {-100: 0.1, 5: 0.5, 45: 0.15, 50: 0.25}
    amounts = np.random.default_rng(0).choice(list(shares), 8000, p=list(shares.values()))
    amounts[:3] = 47
    made = dressed(with_amounts(amounts, 1)).amounts
    found = {level: count / len(made) for level, count in Counter(made.tolist()).items()}
    assert found == pytest.approx(shares, abs=0.02)


def test_whole_days_stay_whole_and_off_the_weekend():
    rows = LEDGER.interactions
    made = dressed(LEDGER.with_interactions(rows.replace(ticks=rows.ticks // DAY, resolution=DAY)))
    assert (made.resolution, set((made.ticks + 3) % 7)) == (DAY, set(range(5)))


@pytest.mark.parametrize("side", [0, 1])
def test_only_the_side_that_sends_sends(side):
    users, items, ticks = np.random.default_rng(0).integers([30, 30, 5000], size=(900, 3)).T
    sides = (np.arange(60) < 30) == side
    made = dressed(timed_graph(users, items + 30, ticks, sides=sides))
    assert made.sources.max() < 30


def test_prompt_replies_are_learned():
    a, b, ticks = np.random.default_rng(0).integers([500, 500, 50_000], size=(600, 3)).T
    made = dressed(timed_graph([*a, *b], [*b, *a], [*ticks, *ticks + 3]))
    sent = set(zip(made.sources, made.targets, made.ticks, strict=True))
    assert np.mean([(v, u, t + 3) in sent or (v, u, t - 3) in sent for u, v, t in sent]) > 0.95


@pytest.mark.parametrize("bursty", ["sources", "targets", None])
def test_bursts_are_found_at_the_end_that_has_them(bursty):
    rng = np.random.default_rng(0)
    hubs, others = rng.integers(200, size=400).repeat(8), rng.integers(200, 2000, 3200)
    ticks = rng.integers(10**6, size=400).repeat(8) + rng.integers(20, size=3200)
    ends = (others, hubs) if bursty == "targets" else (hubs, others)
    real = timed_graph(*ends, ticks if bursty else rng.integers(10**6, size=3200), width=10**5)

    def share_in_bursts(rows, end):
        times = np.sort(getattr(rows, end) * 10**7 + rows.ticks)
        return (np.diff(times) < 1000).mean()

    made = dressed(real)
    for end in ("sources", "targets"):
        wanted = share_in_bursts(real.interactions, end)
        assert (wanted > 0.8) == (end == bursty)
        assert share_in_bursts(made, end) == pytest.approx(
            wanted, abs=0.25 if end == bursty else 0.05
        )


@pytest.mark.parametrize("senders", [1, 4, 5])
def test_too_few_senders_are_warned_of(senders, caplog):
    rows = np.arange(100)
    Dressing.fit(timed_graph(rows % senders, rows + 5, rows))
    assert ("will be rough" in caplog.text) == (senders < 5)


def test_tables_cannot_ask_for_more_rows_than_memory_holds():
    tables = Dressing.fit(LEDGER).to_json()
    tables["exchanges"]["rows"]["histogram"] = [{"least": 10**9, "most": 10**9, "count": 1}]
    with pytest.raises(InputError, match="Dressing would give"):
        Dressing.from_json(tables).dress(LEDGER, 0)


def test_stored_tables_still_open():
    tables = json.loads((Path(__file__).parents[1] / "samples/dressing-1.json").read_text())
    dressing = Dressing.from_json(tables)
    assert dressing.to_json() == {"local_days": False} | tables
    assert dressing.makes == ("direction", "times", "amounts")
    assert dressing.dress(LEDGER, 0).data_hash == LEDGER.data_hash


def test_mistakes():
    with pytest.raises(InputError, match="learns from interactions"):
        Dressing.fit(TemporalGraph([(0, 1, 0)]))
    with pytest.raises(InputError, match="no edges"):
        Dressing.fit(timed_graph([1], [1], [0]))
    tables = Dressing.fit(LEDGER).to_json()
    for damage, message in [
        ({"version": 2}, "another version"),
        ({"resolution": "0"}, "resolution"),
        ({"bursts": {"at_sender": {"chance": 2}}}, "at_sender.chance"),
        ({"rhythm": {"hours": [{"least": 3, "most": 24, "count": 1}]}}, "up to 23"),
    ]:
        with pytest.raises(InputError, match=message):
            Dressing.from_json(tables | damage)
