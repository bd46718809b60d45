"""Counts of the 36 three-edge temporal motifs of Paranjape, Benson and Leskovec (WSDM 2017).

No triple is listed. Take an event x from one list and a later y from another, at most delta
apart. The events of a third list that complete them, before, between or after, number a rank that
depends on x alone less one that depends on y alone. So each x is visited once and weighted by how
many y it has, and each y likewise. The lists are the events of a pair, or of a node.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import permutations, product
from typing import TypeAlias

import numpy as np

from tggbench.arrays import AnyArray, Ints, offsets_of
from tggbench.compiled import jit
from tggbench.errors import InputError
from tggbench.metrics.interactions.groups import SECOND, THIRD

# The lists of x, y and z in each tally. A pair is (lower, higher), and a node's list is
# (the node, anyone): an event that is "turned" goes from the second to the first.
_PAIR, _ANYONE = (0, 1), 2
_TRIANGLE = ((0, 1), (0, 2), (1, 2))
_TALLIES = (
    (_PAIR, _PAIR, _PAIR),
    (_PAIR, _PAIR, (0, _ANYONE)),
    (_PAIR, _PAIR, (1, _ANYONE)),
    *sorted(permutations(_TRIANGLE), key=lambda lists: (lists[2], lists[0])),
)
_SHAPE = (len(_TALLIES), 2, 2, 2, 3)
"""The tally; whether x, y and z are turned; and whether z comes first, second or third."""
_LARGEST = 2**63 - 1
_Lists: TypeAlias = tuple[Ints, Ints, Ints, Ints, Ints, Ints, Ints]


def count_motifs(sources: Ints, targets: Ints, ticks: Ints, delta: int) -> Ints:
    """The 6 x 6 counts of three events on at most three nodes with t1 < t2 < t3 <= t1 + delta.

    Loops are left out. Events at one time never share an instance, so row order does not matter.

    >>> grid = count_motifs(np.array([0, 1, 2]), np.array([1, 2, 0]), np.array([1, 2, 4]), 3)
    >>> [(SECOND[row], THIRD[column]) for row, column in np.argwhere(grid)]
    [('bc', 'ca')]
    """
    rows = np.flatnonzero(sources != targets)
    rows = rows[np.argsort(ticks[rows], kind="stable")]
    span = int(ticks[rows[-1]]) - int(ticks[rows[0]]) if len(rows) else 0
    if min(delta, span) < 2:
        return np.zeros((6, 6), np.int64)
    if span >= _LARGEST:
        raise InputError("These times span more steps than 64 bits hold. Round them.")
    delta = min(int(delta), span)
    lists = _lists(sources[rows], targets[rows], ticks[rows], delta)

    def counted(kind: type) -> AnyArray:
        tallies: AnyArray = np.zeros(_SHAPE, kind)
        _tally_all(*lists, delta, tallies)
        grid: AnyArray = _to_cells() @ tallies.ravel()
        return grid.reshape(6, 6)

    # Sums may wrap round on the way, which does no harm while the counts themselves fit.
    busiest = int(np.diff(lists[2]).max())
    if 2 * len(rows) * busiest**2 > _LARGEST and counted(np.float64).sum() > _LARGEST / 2:
        raise InputError("There are more motifs than 64 bits can count. Choose a shorter delta.")
    return counted(np.int64)


def _lists(sources: Ints, targets: Ints, ticks: Ints, delta: int) -> _Lists:
    """Each node's events and then each pair's, in order of time, as ``_tally_all`` takes them."""
    ends = np.column_stack([sources, targets])
    activity = np.bincount(ends.ravel())
    size = len(activity)
    # With the busiest nodes last, none has more than about sqrt(2 m) higher partners.
    ends = np.argsort(np.argsort(activity, kind="stable"), kind="stable")[ends]
    by_node = np.argsort(ends.ravel(), kind="stable")
    keys = np.minimum(*ends.T) * size + np.maximum(*ends.T)
    by_pair = np.argsort(keys, kind="stable")
    keys = keys[by_pair]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    lower, higher = np.divmod(keys[firsts], size)
    # An instance lies in two successive spells of delta, so its events all mark the later one.
    spells = ticks[by_pair] // delta
    marked = 1 << spells % 64 | 1 << (spells + 1) % 64
    return (
        np.concatenate([ticks[by_node // 2], ticks[by_pair]]),
        np.cumsum(np.concatenate([[0], by_node % 2, (ends[:, 0] > ends[:, 1])[by_pair]])),
        offsets_of(ends.ravel(), size),
        np.append(firsts, len(keys)) + len(by_node),
        offsets_of(lower, size),
        higher,
        np.bitwise_or.reduceat(marked, firsts),
    )


@jit
def _tally_all(
    times: Ints,
    turned: Ints,
    of_node: Ints,
    of_pair: Ints,
    pairs_of: Ints,
    higher: Ints,
    spells: Ints,
    delta: int,
    tallies: AnyArray,
) -> None:
    """``turned`` is a running count. ``pairs_of`` a node are those with its ``higher`` partners."""
    pair_with = np.full(len(of_node), -1)
    for u in range(len(of_node) - 1):
        for uv in range(pairs_of[u], pairs_of[u + 1]):
            pair_with[higher[uv]] = uv
        for uv in range(pairs_of[u], pairs_of[u + 1]):
            v, pair = higher[uv], (of_pair[uv], of_pair[uv + 1])
            if pair[1] - pair[0] > 1:
                thirds = (pair, (of_node[u], of_node[u + 1]), (of_node[v], of_node[v + 1]))
                for tally in range(3):
                    _tally(times, turned, pair, pair, thirds[tally], delta, tallies, tally)
            for vw in range(pairs_of[v], pairs_of[v + 1]):
                uw = pair_with[higher[vw]]
                # There may be no such pair, or only an earlier node's; or no time in common.
                if uw < pairs_of[u] or not spells[uv] & spells[uw] & spells[vw]:
                    continue
                sides = (pair, (of_pair[uw], of_pair[uw + 1]), (of_pair[vw], of_pair[vw + 1]))
                busiest = 0  # is searched, and never walked through
                for side in range(1, 3):
                    if sides[side][1] - sides[side][0] > sides[busiest][1] - sides[busiest][0]:
                        busiest = side
                x, y = sides[1 if busiest == 0 else 0], sides[1 if busiest == 2 else 2]
                _tally(times, turned, x, y, sides[busiest], delta, tallies, 3 + 2 * busiest)
                _tally(times, turned, y, x, sides[busiest], delta, tallies, 4 + 2 * busiest)


@jit
def _tally(
    times: Ints,
    turned: Ints,
    xs: tuple[int, int],
    ys: tuple[int, int],
    zs: tuple[int, int],
    delta: int,
    tallies: AnyArray,
    tally: int,
) -> None:
    """Add the triples with x before y. Each list is a range of ``times``."""
    for is_x in (True, False):
        own, others = (xs, ys) if is_x else (ys, xs)
        # Relative to an event: where its partners lie, and where its three ranks are taken.
        soonest, too_late = (1, delta + 1) if is_x else (-delta, 0)
        marks = (0, 1, delta + 1) if is_x else (-delta, 0, 1)
        start = stop = others[0]
        has_partners = False
        for event in range(own[0], own[1]):
            now = times[event]
            while start < others[1] and times[start] - now < soonest:
                start += 1
            while stop < others[1] and times[stop] - now < too_late:
                stop += 1
            if start == stop:
                continue
            has_partners = True
            way, partners_turned = turned[event + 1] - turned[event], turned[stop] - turned[start]
            partners = (stop - start - partners_turned, partners_turned)
            rank = zs[0]
            for place in range(3):
                high = zs[1]
                while rank < high:
                    middle = (rank + high) // 2
                    if times[middle] - now < marks[place]:
                        rank = middle + 1
                    else:
                        high = middle
                sign = 1 if is_x != (place == 1) else -1
                ranks_turned = turned[rank] - turned[zs[0]]
                for other in range(2):
                    x, y = (way, other) if is_x else (other, way)
                    weight = sign * partners[other]
                    tallies[tally, x, y, 0, place] += weight * (rank - zs[0] - ranks_turned)
                    tallies[tally, x, y, 1, place] += weight * ranks_turned
        if not has_partners:
            return


@cache
def _to_cells() -> Ints:
    """The matrix that turns the tallies into the 36 counts."""
    matrix = np.zeros((36, *_SHAPE), np.int64)
    for tally, lists in enumerate(_TALLIES):
        for x, y, z, place in product(*map(range, _SHAPE[1:])):
            arcs = [*_arcs(lists, (x, y, z))]
            cell = _cell([*arcs[:2][:place], arcs[2], *arcs[:2][place:]])
            if tally == 0:
                matrix[cell, 0, x, y, z, place] += place == 2  # the other places repeat these
                continue
            matrix[cell, tally, x, y, z, place] += 1
            if lists[0] == lists[1]:
                # A node's list holds the pair's own events too, which make no star.
                matrix[cell, 0, x, y, z ^ lists[2][0], place] -= 1
    return matrix.reshape(36, -1)


def _arcs(lists: Sequence[tuple[int, int]], turns: Sequence[int]) -> Iterator[tuple[int, int]]:
    for (one, other), is_turned in zip(lists, turns, strict=True):
        yield (other, one) if is_turned else (one, other)


def _cell(arcs: Sequence[tuple[int, int]]) -> int:
    letters = dict(zip(arcs[0], "ab", strict=True))
    second, third = ("".join(letters.get(node, "c") for node in arc) for arc in arcs[1:])
    return 6 * SECOND.index(second) + THIRD.index(third)
