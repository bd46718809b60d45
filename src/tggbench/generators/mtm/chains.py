"""Growing a chain from each cold event."""

from math import log, log1p
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit
from tggbench.generators.mtm.transitions import Transitions

_TRIES = 8


class _Tree(NamedTuple):
    states: Ints
    counts: Ints
    waits: Floats
    first_child: Ints
    past_children: Ints


class _Neighbours(NamedTuple):
    """List ``2 * node`` has those that it sent to, and the next those that sent to it."""

    starts: Ints
    """Of each list in ``pool``, and last where the unused part begins."""
    sizes: Ints
    pool: Ints
    arcs: Ints
    """A hash table, with -1 where it is empty."""


def grow_chains(
    cold: Ints, fitted: Transitions, l_max: int, length: int, rng: np.random.Generator
) -> Ints:
    """The cold events and the hot ones that follow them within ``length`` moments."""
    states, size, most = fitted.states, int(fitted.side_sizes.sum()), len(cold) * l_max
    parents = np.append(0, states[1:] // 100)  # rising, as the states are
    children = parents.searchsorted(states), parents.searchsorted(states, "right")
    neighbours = _Neighbours(
        np.zeros(2 * size + 1, np.int64),
        np.zeros(2 * size, np.int64),
        np.empty(8 * most, np.int64),  # two lists for each arc, and the room that doubling wastes
        np.full(most + most // 2 + 1, -1),
    )
    tree = _Tree(states, fitted.counts, fitted.waits, *children)
    split, chance = int(fitted.side_sizes[0]), float(fitted.new_pair_chance)
    return _grow(cold, tree, neighbours, split, chance, l_max, length, rng)


@jit
def _add_arc(neighbours: _Neighbours, source: int, target: int) -> None:
    starts, sizes, pool, arcs = neighbours
    arc = source * len(sizes) + target
    slot = (arc * 0x2545F4914F6CDD1D >> 20) % len(arcs)
    while arcs[slot] >= 0:
        if arcs[slot] == arc:
            return
        slot = (slot + 1) % len(arcs)
    arcs[slot] = arc
    for own, other in ((2 * source, target), (2 * target + 1, source)):
        size = sizes[own]
        if size & (size - 1) == 0:  # it is full, and moves to twice the room
            for place in range(size):
                pool[starts[-1] + place] = pool[starts[own] + place]
            starts[own] = starts[-1]
            starts[-1] += max(2 * size, 1)
        pool[starts[own] + size], sizes[own] = other, size + 1


@jit
def _is_among(node: int, members: Ints) -> bool:
    found = False
    for member in members:
        found |= member == node
    return found


@jit
def _stranger(low: int, high: int, members: Ints, rng: np.random.Generator) -> int:
    """A uniform node of that range that is no member, or -1."""
    inside = 0
    for member in members:
        inside += low <= member < high
    while inside < high - low:
        node = low + int(rng.random() * (high - low))
        if not _is_among(node, members):
            return node
    return -1


@jit
def _grow(
    cold: Ints,
    tree: _Tree,
    neighbours: _Neighbours,
    split: int,
    new_pair_chance: float,
    l_max: int,
    length: int,
    rng: np.random.Generator,
) -> Ints:
    size = len(neighbours.sizes) // 2
    events, count = np.empty((len(cold) * l_max, 3), np.int64), 0
    members = np.empty(l_max + 1, np.int64)
    for row in range(len(cold)):
        _add_arc(neighbours, cold[row, 0], cold[row, 1])

    for row in range(len(cold)):
        members[0], members[1], now = cold[row, 0], cold[row, 1], cold[row, 2]
        state, source, target, num_members = 0, 0, 1, 2
        for step in range(1, l_max + 1):
            events[count, 0], events[count, 1] = members[source], members[target]
            events[count, 2] = now
            count += 1

            lot, child = int(rng.random() * tree.counts[state]), tree.first_child[state]
            while child < tree.past_children[state] and lot >= tree.counts[child]:
                lot, child = lot - tree.counts[child], child + 1
            if child == tree.past_children[state] or step == l_max:
                break
            state, mean = child, tree.waits[child]
            # Geometric: the exponential law in whole moments from 1, with exactly that mean.
            wait = log(1 - rng.random()) / log1p(-1 / mean) if mean > 1 else 0.0
            now += 1 + int(min(wait, length))
            if now >= length:
                break

            source, target = divmod(tree.states[state] % 100, 10)
            if max(source, target) < num_members:
                _add_arc(neighbours, members[source], members[target])
                continue
            known, joining = members[min(source, target)], -1
            own = 2 * known + (target < source)
            if neighbours.sizes[own] and rng.random() >= new_pair_chance:
                for _ in range(_TRIES):
                    place = neighbours.starts[own] + int(rng.random() * neighbours.sizes[own])
                    if not _is_among(neighbours.pool[place], members[:num_members]):
                        joining = neighbours.pool[place]
                        break
            if joining < 0:
                low, high = (split, size) if known < split < size else (0, split)
                joining = _stranger(low, high, members[:num_members], rng)
                if joining < 0:
                    break
                members[num_members] = joining
                _add_arc(neighbours, members[source], members[target])
            members[num_members] = joining
            num_members += 1
    return events[:count]
