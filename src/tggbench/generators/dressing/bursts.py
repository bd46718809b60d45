"""Placing exchanges in time, so that those of one node come in bursts.

Each exchange has an anchor: a row of its busiest spell. The exchanges of a snapshot are taken from
the longest down. Each anchor either gets a time of its own, or joins an earlier one at its sender
or its receiver. The other rows follow from their waits, and wrap round within the bin.
"""

from typing import Self

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.generators.dressing.clock import Clock
from tggbench.generators.dressing.exchanges import Rows, starts_a_run
from tggbench.generators.dressing.histogram import (
    Histogram,
    grid_cells,
    histogram_of,
    rising_draws,
)
from tggbench.generators.dressing.leaning import Share
from tggbench.settings import Settings
from tggbench.waits import default_delta

_TRIAL_ROWS = 60_000
_STRENGTHS = (0.35, 0.6, 0.8, 1.0)


class Joining(Settings):
    chance: Share = 0
    """That an anchor joins an earlier one at this end."""
    lags: Histogram = ()
    """Ticks from a row to the one before it at this end, if that is recent and of another pair."""


class Bursts(Settings):
    at_sender: Joining = Joining()
    at_receiver: Joining = Joining()

    @classmethod
    def fit(cls, real: Rows, ticks: Ints, drawn: Rows, clock: Clock) -> Self:
        """Find the chances at which rows ``drawn`` for the real snapshots crowd as the real do."""
        is_tried = _some_snapshots(real.snapshots)
        ticks = ticks[is_tried[real.snapshots]]
        real, drawn = (rows.take(is_tried[rows.snapshots]) for rows in (real, drawn))
        window = default_delta(real.sources, real.targets, ticks)
        lags = _lags(real, ticks, window)
        trial = Placing(drawn, lags, clock, np.random.default_rng(0))
        wanted = _crowding(real, ticks, window)
        by_chance = _crowding(drawn, trial.ticks(np.zeros(2)), window)
        excess = np.maximum(wanted - by_chance, 0)
        if not any(lags) or wanted.sum() <= by_chance.sum():
            return cls()
        balance = excess / excess.max()
        strengths, reached = [0.0], [by_chance.sum()]
        for strength in _STRENGTHS:
            crowding = _crowding(drawn, trial.ticks(strength * balance), window).sum()
            if crowding > reached[-1]:
                strengths.append(strength)
                reached.append(crowding)
            if crowding >= wanted.sum():
                break
        strength = float(np.interp(np.log1p(wanted.sum()), np.log1p(reached), strengths))
        sender, receiver = (
            Joining(chance=round(strength * share, 2), lags=own)
            for share, own in zip(balance, lags, strict=True)
        )
        return cls(at_sender=sender, at_receiver=receiver)

    def ticks(self, rows: Rows, clock: Clock, rng: np.random.Generator) -> Ints:
        ends = self.at_sender, self.at_receiver
        placing = Placing(rows, [end.lags for end in ends], clock, rng)
        return placing.ticks(np.array([end.chance for end in ends]))


class Placing:
    """All that is random in a placing, so that it can be tried with other chances of joining."""

    def __init__(
        self, rows: Rows, lags: list[Histogram], clock: Clock, rng: np.random.Generator
    ) -> None:
        self._rows, self._clock = rows, clock
        self._exchange = np.cumsum(rows.opens) - 1
        longest = max((cell.most for own in lags for cell in own), default=0)
        self._anchors = _anchors(rows, longest, rng)
        size = len(self._anchors)
        elapsed = np.cumsum(rows.waits)  # it may wrap round, which the difference undoes
        self._from_anchor = elapsed - elapsed[self._anchors][self._exchange]
        self._earlier = self._earlier_exchanges(rng)
        self._lots, self._side = rng.random((2, size)), rng.integers(2, size=size)
        drawn = np.minimum([rising_draws(own, size, rng) for own in lags], 2**62).astype(np.int64)
        self._lags = drawn[:, rng.permutation(size)] * rng.choice([-1, 1], size)
        self._own_shares = rng.random(size)

    def _earlier_exchanges(self, rng: np.random.Generator) -> Ints:
        """At each anchor's sender and receiver: one placed before it, drawn by its rows, or -1."""
        rows, counts = self._rows, np.bincount(self._exchange)
        turn = np.argsort(rng.random(len(counts)) - counts)  # no ties
        anchors = self._anchors[turn]
        ends = np.column_stack([rows.sources[anchors], rows.targets[anchors]])
        visits = (ends * len(self._clock.spans) + rows.snapshots[anchors, None]).ravel()
        order = np.argsort(visits, kind="stable")
        exchange, is_first = turn[order // 2], starts_a_run(visits[order])
        before = np.cumsum(counts[exchange]) - counts[exchange]
        floor = np.maximum.accumulate(before * is_first)
        picked = floor + (rng.random(len(floor)) * (before - floor)).astype(np.int64)
        earlier = np.empty((2, len(counts)), np.int64)
        earlier[order % 2, exchange] = np.where(
            is_first, -1, exchange.repeat(counts[exchange])[picked]
        )
        return earlier

    def ticks(self, chances: Floats) -> Ints:
        """``chances`` are those of joining at the sender and at the receiver."""
        rows, clock, exchange = self._rows, self._clock, self._exchange
        joins = (self._lots < chances[:, None]) & (self._earlier >= 0)
        side = np.where(joins.all(axis=0), self._side, joins[1])
        has_joined = joins.any(axis=0)
        joined = np.where(has_joined, np.choose(side, self._earlier), np.arange(len(side)))
        lags = np.choose(side, self._lags) * has_joined
        founder, from_founder = _to_roots(joined, lags)
        elapsed = from_founder[exchange] + self._from_anchor

        # Short waits are kept to the tick, and long ones pass at the pace of the day and the week.
        # So one row of each stretch of short waits, its head, is set by the clock.
        opens_stretch = rows.opens | (rows.waits >= clock.long_wait)
        stretch = np.cumsum(opens_stretch) - 1
        heads = np.flatnonzero(opens_stretch) + np.bincount(stretch) // 2
        heads[stretch[self._anchors]] = self._anchors
        follows, is_close = np.arange(len(heads)), np.abs(lags) < clock.long_wait
        follows[stretch[self._anchors[is_close]]] = stretch[self._anchors[joined[is_close]]]
        heads = heads[_to_roots(follows, np.zeros_like(follows))[0]]
        snapshots = rows.snapshots[heads]
        shares = (
            self._own_shares[founder[exchange[heads]]] + elapsed[heads] / clock.spans[snapshots]
        )
        shifts = clock.offsets(snapshots, shares % 1) - elapsed[heads]
        offsets = (shifts[stretch] + elapsed) % clock.spans[rows.snapshots]
        ticks: Ints = clock.firsts[rows.snapshots] + offsets
        return ticks


def _anchors(rows: Rows, longest_lag: int, rng: np.random.Generator) -> Ints:
    """For each exchange, a random row of its longest run without a wait above that."""
    spell = np.cumsum(rows.opens | (rows.waits > longest_lag)) - 1
    size = len(spell)
    merit = np.bincount(spell)[spell] * size + (lots := rng.permutation(size))
    holder = np.empty(size, np.int64)
    holder[lots] = np.arange(size)
    anchors: Ints = holder[np.maximum.reduceat(merit, np.flatnonzero(rows.opens)) % size]
    return anchors


def _to_roots(parents: Ints, steps: Ints) -> tuple[Ints, Ints]:
    """Each item's root, which is its own parent, and the sum of the steps on the way there.

    >>> [found.tolist() for found in _to_roots(np.array([0, 0, 1, 3]), np.array([0, 5, 2, 0]))]
    [[0, 0, 0, 3], [0, 5, 7, 0]]
    """
    parents, steps = parents.copy(), steps.copy()
    climbing = np.arange(len(parents))
    while len(climbing := climbing[parents[parents[climbing]] != parents[climbing]]):
        steps[climbing] += steps[parents[climbing]]
        parents[climbing] = parents[parents[climbing]]
    return parents, steps


def _some_snapshots(snapshots: Ints) -> Mask:
    """Runs of snapshots from all over the series, with about as many rows as a trial needs."""
    sizes = np.bincount(snapshots)
    stride = -(-len(snapshots) // _TRIAL_ROWS)
    is_tried: Mask = (np.cumsum(sizes) - sizes) // (_TRIAL_ROWS // 8) % stride == 0
    return is_tried


def _lags(real: Rows, ticks: Ints, window: int) -> list[Histogram]:
    """At the rows' senders, and at their receivers."""
    nodes = np.concatenate([real.sources, real.targets])
    order = np.lexsort((np.tile(ticks, 2), nodes))
    end, row = np.divmod(order, len(ticks))
    lags = np.diff(ticks[row])
    is_lag = (np.diff(nodes[order]) == 0) & (np.diff(real.pairs[row]) != 0) & (lags <= window)
    at_ends = (is_lag & (end[1:] == side) for side in (0, 1))
    return [histogram_of(grid_cells(lags[own]), real.sources[row[1:][own]]) for own in at_ends]


def _crowding(rows: Rows, ticks: Ints, window: int) -> Floats:
    """At senders and at receivers: over rows, the pair's rows nearby times the node's other ones.

    It grows as the star motifs do. Nearby is within the window.
    """
    order = np.argsort(ticks, kind="stable")
    times = (ticks[order] - ticks.min()).astype(float)
    low, high = times.searchsorted(times - window), times.searchsorted(times + window, "right")

    def nearby(*columns: Ints) -> Ints:
        owners = np.concatenate([column[order] for column in columns]) * (len(times) + 1)
        ranks = np.tile(np.arange(len(times)), len(columns))
        by_owner = np.argsort(owners + ranks)  # no ties
        owners, ranks = owners[by_owner], ranks[by_owner]
        keys, counts = owners + ranks, np.empty_like(owners)
        counts[by_owner] = keys.searchsorted(owners + high[ranks]) - keys.searchsorted(
            owners + low[ranks]
        )
        return counts.reshape(len(columns), -1)

    own = nearby(rows.pairs).astype(float)
    crowding: Floats = (own * (nearby(rows.sources, rows.targets) - own)).sum(axis=1)
    return crowding
