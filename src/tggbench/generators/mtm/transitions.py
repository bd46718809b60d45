"""Fitting: one pass over the events, which splits them into chains and counts their states."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints, Mask
from tggbench.compiled import jit

FIRST_STATE = 1


@dataclass(frozen=True)
class Transitions:
    cold: Ints
    """Rows ``(source, target, moment)`` in the order of time."""
    states: Ints
    """Sorted, from ``FIRST_STATE``."""
    counts: Ints
    """How many chains reached each."""
    waits: Floats
    """The mean number of moments before each state's last event."""
    new_pair_chance: AnyArray
    """That a node which joins a chain is no neighbour yet."""
    side_sizes: Ints
    """Side 0 has the lower node numbers. Without sides, all are on it."""
    delta: AnyArray
    """In moments."""

    def require_sound(self) -> None:
        """Compiled code checks no bounds, so stored tables are checked before it reads them."""
        ends, states = self.cold[:, :2], self.states.tolist()
        sizes = {FIRST_STATE: 2}
        for state in states[1:]:
            digits, known = divmod(state % 100, 10), sizes.get(state // 100, 0)
            if min(digits) < known >= max(digits):
                sizes[state] = max(known, max(digits) + 1)
        if not (
            self.cold.shape[1:] == (3,)
            and 0 <= self.cold.min() <= ends.max() < self.side_sizes.sum()
            and (ends[:, 0] != ends[:, 1]).all()
            and self.side_sizes.min() >= 0
            and states == sorted(sizes)
            and self.counts.shape == self.waits.shape == self.states.shape
        ):
            raise ValueError("its tables do not fit together")


def count_transitions(
    events: Ints, side_sizes: Ints, l_max: int, delta: int, extends_all: bool
) -> Transitions:
    """``events`` are rows ``(source, target, moment)`` without loops. Repeats count once."""
    size = int(side_sizes.sum())
    events = _distinct_in_order(events, size)
    is_cold, reached, waits, joins = _scan(events, size, l_max, delta, extends_all)
    states, state, counts = np.unique(reached, return_inverse=True, return_counts=True)
    pairs = pair_numbers(events, size)
    hot_pairs = _count_distinct(pairs) - _count_distinct(pairs[is_cold])
    return Transitions(
        cold=events[is_cold],
        states=np.append(FIRST_STATE, states),
        counts=np.append(is_cold.sum(), counts),
        waits=np.append(0.0, np.bincount(state, waits) / counts),
        new_pair_chance=np.array(min(hot_pairs / max(joins, 1), 1.0)),
        side_sizes=side_sizes,
        delta=np.array(delta),
    )


def pair_numbers(events: Ints, size: int) -> Ints:
    """One for each unordered pair."""
    sources, targets = events[:, 0], events[:, 1]
    numbers: Ints = np.minimum(sources, targets) * size + np.maximum(sources, targets)
    return numbers


def _count_distinct(numbers: Ints) -> int:
    return 1 + int(np.count_nonzero(np.diff(np.sort(numbers))))  # ties are equal


def _distinct_in_order(events: Ints, size: int) -> Ints:
    arcs, moments = events[:, 0] * size + events[:, 1], events[:, 2]
    order = np.lexsort((arcs, moments))
    is_new = (np.diff(arcs[order]) != 0) | (np.diff(moments[order]) != 0)
    distinct: Ints = events[order[np.append(True, is_new)]]
    return distinct


@jit
def _scan(
    events: Ints, size: int, l_max: int, delta: int, extends_all: bool
) -> tuple[Mask, Ints, Ints, int]:
    """Which events are cold; each transition's state and wait; and how many bring in a node.

    Each node has a stack of the chains that it is in, the latest on top. A chain is stacked only
    once time has moved on from its last event, and an entry is void once its chain has grown. So
    no entry is read twice in vain, however many events a hub has at one time.
    """
    total = len(events)
    most = total * (l_max - 1) if extends_all else total
    is_cold = np.empty(total, np.bool_)
    reached, waits = np.empty(most, np.int64), np.empty(most, np.int64)
    nodes, num_nodes = np.empty((total, l_max + 1), np.int64), np.empty(total, np.int64)
    state, length = np.empty(total, np.int64), np.empty(total, np.int64)
    last, grown = np.empty(total, np.int64), np.empty(total, np.int64)
    top = np.full(size, -1)
    # A chain, its length, and the entry below. Pages that stay unused cost nothing.
    entries = np.empty((total * l_max * (l_max + 1) // 2, 3), np.int64)
    chains = steps = joins = num_grown = num_entries = 0

    for row in range(total):
        now = events[row, 2]
        if row and now > events[row - 1, 2]:
            if not extends_all:
                grown[:num_grown].sort()  # so that the newest wins a tie
            for chain in grown[:num_grown]:
                for node in nodes[chain, : num_nodes[chain] * (length[chain] < l_max)]:
                    entry, num_entries = num_entries, num_entries + 1
                    entries[entry, 0], entries[entry, 1] = chain, length[chain]
                    entries[entry, 2], top[node] = top[node], entry
            num_grown = 0

        is_cold[row] = True
        while is_cold[row] or extends_all:
            chain = -1
            for node in events[row, :2]:
                while top[node] >= 0:
                    entry = top[node]
                    found = entries[entry, 0]
                    if length[found] == entries[entry, 1] and now - last[found] <= delta:
                        if chain < 0 or (last[found], found) > (last[chain], chain):
                            chain = found
                        break
                    top[node] = entries[entry, 2]
            if chain < 0:
                break
            for node in events[row, :2]:
                digit = 0
                while digit < num_nodes[chain] and nodes[chain, digit] != node:
                    digit += 1
                if digit == num_nodes[chain]:
                    nodes[chain, digit], num_nodes[chain] = node, digit + 1
                    joins += 1
                state[chain] = 10 * state[chain] + digit
            reached[steps], waits[steps] = state[chain], now - last[chain]
            length[chain], last[chain], grown[num_grown] = length[chain] + 1, now, chain
            steps, num_grown, is_cold[row] = steps + 1, num_grown + 1, False

        if is_cold[row]:
            nodes[chains, 0], nodes[chains, 1] = events[row, 0], events[row, 1]
            state[chains], length[chains], num_nodes[chains] = FIRST_STATE, 1, 2
            last[chains], grown[num_grown] = now, chains
            chains, num_grown = chains + 1, num_grown + 1
    return is_cold, reached[:steps], waits[:steps], joins
