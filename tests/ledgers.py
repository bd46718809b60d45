"""Made-up interactions, and copies of them in disguise.

Two seeds of one process share its trend, its holidays and its habits, and nothing else.
"""

from fractions import Fraction

import numpy as np

from tggbench import TemporalGraph
from tggbench.bins import Bins
from tggbench.graph import renamed
from tggbench.interactions import Interactions

MINUTE, HOUR, DAY, WEEK = 60, 3_600, 86_400, 604_800
MONDAY = 1_704_067_200
"""1 January 2024."""


def graph_of(rows, width, count, origin=MONDAY, dates=True):
    bins = Bins(Fraction(origin), Fraction(width), count, dates=dates)
    return TemporalGraph.from_interactions(rows, bins)


def _days(rng, size, days, weekend=0.4):
    world = np.random.default_rng(days)
    rate = np.exp(world.normal(0, 0.5, days // 7 + 1)).repeat(7)[:days]
    rate *= np.where(np.arange(days) % 7 > 4, weekend, 1) * (world.random(days) > 0.04)
    return rng.choice(days, size, p=rate / rate.sum())


def _seconds(rng, size, days):
    return _days(rng, size, days) * DAY + (rng.normal(14, 4, size) * HOUR).astype(int) % DAY


def _bursts(rng, size):
    starts = _seconds(rng, size // 4 + 1, 140)
    return (rng.choice(starts, size) + rng.lognormal(4, 1.5, size).astype(int)) % (140 * DAY)


def _heaps(rng, size):
    unit = rng.choice([1, MINUTE, 15 * MINUTE, HOUR, DAY], size)
    return _seconds(rng, size, 140) // unit * unit


def _bank_days(rng, size):
    firsts = np.arange("2024-01", "2025-12", dtype="M8[M]").astype("M8[D]").astype(int)
    is_monthly = rng.random(size) < 0.2
    return np.where(is_monthly, rng.choice(firsts, size) - firsts[0], _days(rng, size, 728, 0))


def _prices(rng, size):
    cents = rng.lognormal(8.5, 1.6, size).astype(int) + 1
    unit = rng.choice([1, 1, 100, 500, 5_000], size)
    rounded = -(-cents // unit) * unit - (rng.random(size) < 0.3) * (unit == 100)
    return rounded * rng.choice([1, -1], size, p=[0.85, 0.15])


def _ratings(rng, size):
    return 100 * rng.choice([-10, -5, -1, 1, 1, 1, 1, 2, 2, 3, 5, 10], size)


# The ticks, their step, the width and number of the snapshots, and the amounts.
PROCESSES = {
    "minutes, one week": (lambda r, n: _seconds(r, n, 7) // MINUTE, MINUTE, DAY, 7, None),
    "minutes, one day": (lambda r, n: r.integers(1_440, size=n), MINUTE, HOUR, 24, _ratings),
    "bursts of seconds": (_bursts, 1, WEEK, 20, _prices),
    "bursts of minutes": (lambda r, n: _bursts(r, n) // MINUTE, MINUTE, WEEK, 20, None),
    "heaps on round times": (_heaps, 1, WEEK, 20, _prices),
    "office hours": (
        lambda r, n: _days(r, n, 140, 0) * 24 + r.integers(9, 17, n),
        *(HOUR, WEEK, 20, None),
    ),
    "bank days, by week": (_bank_days, DAY, WEEK, 104, _prices),
    "bank days, by day": (_bank_days, DAY, DAY, 728, _prices),
    "rated days, by week": (lambda r, n: _days(r, n, 728), DAY, WEEK, 104, _ratings),
}


def drawn(process="bursts of seconds", size=2_000, seed=0):
    """Some rows answer or repeat the one before, and pairs that seldom meet pay more."""
    ticks_of, step, width, count, amounts_of = PROCESSES[process]
    rng, nodes = np.random.default_rng(seed), 10 + size // 20
    sources = (nodes * rng.random(size) ** 2).astype(int)
    targets = (sources + 1 + ((nodes - 1) * rng.random(size) ** 4).astype(int)) % nodes
    ticks = np.sort(ticks_of(rng, size))
    replies = np.flatnonzero(rng.random(size - 1) < 0.3) + 1
    sources[replies], targets[replies] = targets[replies - 1], sources[replies - 1]
    again = np.flatnonzero(rng.random(size - 1) < 0.3) + 1
    sources[again], targets[again] = sources[again - 1], targets[again - 1]
    amounts = amounts_of and amounts_of(rng, size)
    if amounts_of is _prices:
        amounts[(targets - sources) % nodes > 2] *= 10
    rows = Interactions(sources, targets, ticks + MONDAY // step, step, amounts, decimals=2)
    return graph_of(rows, width, count)


def changed(graph, **columns):
    return graph.with_interactions(graph.interactions.replace(**columns))


def disguised(graph, seed=0, ticks_later=12_345):
    """Under new ids, and later."""
    graph, bins = renamed(graph, np.random.default_rng(seed)), graph.bins
    rows = graph.interactions.replace(ticks=graph.interactions.ticks + ticks_later)
    return graph_of(rows, bins.width, bins.count, bins.origin + ticks_later * rows.resolution)


def redrawn(graph, seed=0):
    """The same pairs in the same snapshots, at new times and with amounts of the same size."""
    rows, rng = graph.interactions, np.random.default_rng(seed)
    firsts, stops = graph.bins.tick_ranges(rows.resolution)
    snapshots = np.searchsorted(stops, rows.ticks, side="right")
    columns = {"ticks": rng.integers(firsts[snapshots], stops[snapshots])}
    if rows.amounts is not None:
        columns["amounts"] = (rows.amounts * rng.uniform(0.8, 1.25, len(rows))).astype(int)
    return changed(graph, **columns)


def mixed(real, other, share, seed=0):
    """That share of the real rows, and the rest of the other's."""
    rng = np.random.default_rng(seed)
    ours, theirs = real.interactions, other.interactions
    parts = ours.take(rng.random(len(ours)) < share), theirs.take(rng.random(len(theirs)) >= share)
    names = ["sources", "targets", "ticks", *["amounts"] * (ours.amounts is not None)]
    columns = {name: np.concatenate([getattr(part, name) for part in parts]) for name in names}
    return graph_of(ours.replace(**columns), real.bins.width, real.bins.count)
