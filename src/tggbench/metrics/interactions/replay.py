"""The replay scores: real rows, exact times and rare amounts that a generated graph repeats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import TypeAlias

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.bins import Bins
from tggbench.graph import TemporalGraph
from tggbench.interactions import Interactions
from tggbench.metrics.interactions.groups import REPLAY_PARTS, REPLAYED
from tggbench.metrics.interactions.matching import (
    Keys,
    as_keys,
    beyond_chance,
    commonest,
    distinct,
    hashed,
    likeliest_shift,
)
from tggbench.metrics.interactions.rows import common_divisor, rescaled, step_of, widened
from tggbench.scores import Scores

_ROWS, _TIMES, _AMOUNTS = REPLAY_PARTS
_RARE = 3
"""What more rows share, or for an amount more arcs, points at nobody."""
_LEAST_HISTORY = 4
_DAY = 86_400
_ROUND_TIMES = (60, 900, 3_600, _DAY, 7 * _DAY, 31 * _DAY, 365 * _DAY)
_Decoys: TypeAlias = Callable[[Ints], Iterator[Ints]]
"""From the real ticks, others that an honest generator is as likely to hit."""


@dataclass(frozen=True)
class _Stamps:
    """Times, each with a hash of what else must agree for a match."""

    ticks: Ints
    context: Keys

    def keys(self, ticks: Ints | None = None) -> Keys:
        # A sum keeps its order when the times move, and sorted keys are searched much faster.
        return self.context + as_keys(self.ticks if ticks is None else ticks)

    def rare(self) -> "_Stamps":
        _, firsts, counts = np.unique(self.keys(), return_index=True, return_counts=True)
        return _Stamps(self.ticks[firsts[counts <= _RARE]], self.context[firsts[counts <= _RARE]])


class _Side:
    """One graph's rows, loops too, in the units in which it is compared with the other."""

    def __init__(self, rows: Interactions, step: Fraction, decimals: int | None) -> None:
        self.rows, self.ticks = rows, rescaled(rows.ticks, rows.resolution / step)
        self.sizes = None if decimals is None else _sizes(rows, decimals)

    def times(self) -> _Stamps:
        return _Stamps(self.ticks, np.zeros(len(self.ticks), np.uint64))

    def times_with_counts(self) -> _Stamps:
        """These tell a copy where every tick is taken."""
        ticks, counts = np.unique(self.ticks, return_counts=True)
        return _Stamps(ticks, hashed(counts))

    def rows_by_id(self, ids: Ints) -> _Stamps:
        return _Stamps(self.ticks, hashed(ids[self.rows.sources], ids[self.rows.targets]))

    def rows_by_history(self, least: int) -> _Stamps:
        """Under any ids: each end is known by when it sends and receives, from its first time."""
        ticks, context, lengths = self._histories
        return _Stamps(ticks[lengths >= least], context[lengths >= least])

    @cached_property
    def _histories(self) -> tuple[Ints, Keys, Ints]:
        is_link = self.rows.sources != self.rows.targets
        ticks = self.ticks[is_link]
        ends = np.column_stack([self.rows.sources, self.rows.targets])[is_link].ravel()
        lengths = np.bincount(ends)
        starts = np.full(len(lengths), np.iinfo(np.int64).max)
        np.minimum.at(starts, ends, ticks.repeat(2))
        ages = ticks.repeat(2) - starts[ends]
        histories = np.zeros(len(lengths), np.uint64)
        np.add.at(histories, ends, hashed(ages, np.arange(len(ends)) % 2))
        context = hashed(*hashed(histories[ends], ages).reshape(-1, 2).T)
        return ticks, context, np.maximum(lengths[ends[::2]], lengths[ends[1::2]])


class Replay:
    def __init__(self, original: TemporalGraph, rows: Interactions) -> None:
        self._rows, self._bins = rows, original.bins or Bins.numbered(original.num_snapshots)
        self._position_of = {node: position for position, node in enumerate(original.node_ids)}

    def score(self, generated: TemporalGraph) -> Scores:
        if (rows := generated.interactions) is None:
            why = "The generated graph has no interactions."
            return Scores(reasons=dict.fromkeys([REPLAYED, *REPLAY_PARTS], why))
        parts = dict.fromkeys(REPLAY_PARTS, 0.0)
        if len(rows):
            ids = np.array([self._position_of.get(node, -1) for node in generated.node_ids])
            parts |= self._parts(rows, ids)
        result = Scores(parts | {REPLAYED: max(parts.values())})
        if self._rows.amounts is None:
            del result.scores[_AMOUNTS]
            result.reasons[_AMOUNTS] = "The original has no amounts."
        return result

    def _parts(self, rows: Interactions, ids: Ints) -> dict[str, float]:
        # In the coarser units, so that neither rounding nor further digits hide a copy.
        step = max(step_of(self._rows), step_of(rows))
        used = [_decimals_used(r.amounts, r.decimals) for r in (self._rows, rows)]
        decimals = None if None in used else min(digits or 0 for digits in used)
        real, made = _Side(self._rows, step, decimals), _Side(rows, step, decimals)
        clock = _Clock(real.ticks, made.ticks, self._bins, step)
        nearby = [clock.moved, clock.turned]

        histories = real.rows_by_history(_LEAST_HISTORY), made.rows_by_history(_LEAST_HISTORY)
        named = real.rows_by_id(np.arange(len(self._position_of))), made.rows_by_id(ids)
        same_rows = [
            float(_is_copy(real, made)),
            clock.replayed(*histories, [clock.moved]),
            clock.replayed(*named, [*nearby, _dealt_out]),
        ]
        same_times = [
            clock.replayed(real.times(), made.times(), nearby),
            clock.replayed(real.times_with_counts(), made.times_with_counts(), nearby),
        ]
        parts = {_TIMES: max(same_times)}
        if real.sizes is not None and made.sizes is not None:
            priced = (
                _Stamps(real.ticks, hashed(real.sizes)),
                _Stamps(made.ticks, hashed(made.sizes)),
            )
            same_rows.append(clock.replayed(*priced, [*nearby, _dealt_out]))
            parts[_AMOUNTS] = _replayed_amounts(self._rows, real.sizes, made.sizes)
        return parts | {_ROWS: max(same_rows)}


class _Clock:
    """How the real times may have been shifted, and how to move them to see what chance does."""

    def __init__(self, real: Ints, generated: Ints, bins: Bins, step: Fraction) -> None:
        self._shifts = dict.fromkeys([0, likeliest_shift(real, generated)])
        self._firsts, self._stops = bins.tick_ranges(step)
        # Times heap on round values and follow the clock, so some moves must keep to both.
        waits, span = np.diff(real), int(real[-1]) - int(real[0])
        round_moves = (int(time / step) for time in _ROUND_TIMES if time % step == 0)
        moves = {1, 2, *commonest(waits[waits > 0], 3), *(m for m in round_moves if m <= span)}
        self._moves = [sign * move for move in sorted(moves) for sign in (1, -1)]

    def replayed(self, real: _Stamps, generated: _Stamps, decoys: Sequence[_Decoys]) -> float:
        rare, keys = real.rare(), distinct(generated.keys())
        return max(
            beyond_chance(
                rare.keys(rare.ticks + shift),
                (rare.keys(ticks + shift) for kind in decoys for ticks in kind(rare.ticks)),
                keys,
            )
            for shift in self._shifts
        )

    def moved(self, ticks: Ints) -> Iterator[Ints]:
        return (ticks + move for move in self._moves)

    def turned(self, ticks: Ints) -> Iterator[Ints]:
        """Wrapped round in their snapshots, since generators are told how busy each one is."""
        snapshots = np.searchsorted(self._stops[:-1], ticks, side="right")
        firsts = self._firsts[snapshots]
        widths = np.maximum(self._stops[snapshots] - firsts, 1)
        for move in self._moves:
            # A whole turn would move nothing, which is right only where nothing can move.
            if abs(move) == 1 or abs(move) < widths.min():
                yield firsts + (ticks - firsts + move) % widths


def _dealt_out(ticks: Ints) -> Iterator[Ints]:
    """Among the rows, since a generator may know the busy days, such as each month's first."""
    yield np.random.default_rng(0).permutation(ticks)


def _is_copy(real: _Side, generated: _Side) -> bool:
    """Up to ids and a shift. It needs no estimate of chance, so it holds for the fewest rows."""
    both = [side.rows_by_history(0) for side in (real, generated)]
    if len(both[0].ticks) != len(both[1].ticks):
        return False
    keys = [np.sort(each.keys(each.ticks - each.ticks[:1])) for each in both]  # ties are equal
    return np.array_equal(keys[0], keys[1])


def _replayed_amounts(rows: Interactions, real: AnyArray, generated: AnyArray) -> float:
    keys = as_keys(real)
    _, uses = np.unique(hashed(keys, rows.sources, rows.targets), return_index=True)
    _, firsts, arcs = np.unique(keys[uses], return_index=True, return_counts=True)
    rare = widened(real[uses[firsts[arcs <= _RARE]]], 100)
    rare = rare[rare != 0]
    return beyond_chance(as_keys(rare), _near_amounts(rare), distinct(as_keys(generated)))


def _near_amounts(amounts: AnyArray) -> Iterator[Keys]:
    """Amounts that are as round: for 2,500 these are 2,400 and 2,600, then 1,500 and 3,500."""
    steps = np.ones_like(amounts)
    while (is_rounder := amounts % (10 * steps) == 0).any():
        steps[is_rounder] *= 10
    for _ in range(3):  # the third keeps endings such as .99
        yield from (as_keys(amounts + steps), as_keys(amounts - steps))
        steps = np.where(20 * steps <= amounts, 10 * steps, steps)


def _decimals_used(amounts: AnyArray | None, decimals: int) -> int | None:
    if amounts is None:
        return None
    divisor = common_divisor(amounts)
    return next(used for used in range(decimals + 1) if divisor % 10 ** (decimals - used) == 0)


def _sizes(rows: Interactions, decimals: int) -> AnyArray:
    """The absolute amounts, rounded to fewer decimals."""
    assert rows.amounts is not None
    unit = 10 ** (rows.decimals - decimals)
    sizes: AnyArray = (np.abs(widened(rows.amounts, 2 * unit)) + unit // 2) // unit
    return sizes
