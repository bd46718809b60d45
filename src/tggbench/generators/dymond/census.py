"""Counting the triples of each type, without visiting those that only ever show one edge.

A hub of d partners is the centre of d (d - 1) / 2 triples. Those that never show two edges at once
are counted by sorting, and those that do by ``stars``. Only two kinds are visited: those with a
third pair, and those with an edge that at some time stands alone.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, adjacency
from tggbench.compiled import jit
from tggbench.generators.dymond.effort import Count
from tggbench.generators.dymond.stars import Meetings

_NEVER = 2**62
_BY_SINGLES, _BY_WEDGES = range(2)


class Histories(NamedTuple):
    """Pair p joins the nodes ``ends[:, p]``, and has the events ``starts[p]:starts[p + 1]``."""

    ends: Ints
    starts: Ints
    times: Ints
    visits: Ints
    """2 x events: a number for each end in that snapshot."""
    wedge_share: Floats
    single_share: Floats


class Census(NamedTuple):
    triples: Ints
    """N_1, N_2 and N_3."""
    forfeited: Floats
    """The single-edge shares, and the wedge shares, that fell to triples of a richer type."""


def take_census(pairs: Histories, arrivals: Ints, other_nodes: Ints) -> Census:
    """``other_nodes`` counts, for each event, the third nodes that have arrived by then."""
    census, last = Census(np.zeros(3, np.int64), np.zeros(2)), pairs.starts[1:] - 1
    collapsed = adjacency(pairs.ends[0], pairs.ends[1], len(arrivals))
    pair_of = np.repeat(np.arange(len(last)), np.diff(pairs.starts))
    offsets, _, events = adjacency(pairs.visits[0], pairs.visits[1], int(pairs.visits.max()) + 1)
    degrees = np.diff(offsets)[pairs.visits]

    # Numbered by hub, so that the rays which share a word also share their visits.
    _, rays = np.unique(pairs.ends * len(arrivals) + pairs.ends[::-1], return_inverse=True)
    meetings = Meetings(rays.reshape(2, -1)[:, pair_of][degrees > 1], pairs.visits[degrees > 1])
    lone = np.unique(pair_of[pairs.single_share > 0])
    beside = offsets, events, pair_of, np.append(0, np.cumsum(pairs.single_share))
    indptr, neighbours, _ = collapsed
    for count in (
        meetings.count,
        Count(
            "triangles",
            np.diff(indptr)[pairs.ends].min(axis=0),
            partial(_add_closed_triples, census, pairs, arrivals, *collapsed),
        ),
        Count(
            "the wedges of lone edges",
            np.add.reduceat(degrees.sum(axis=0), pairs.starts[:-1])[lone],
            partial(_add_forfeits, census, pairs, arrivals, indptr, neighbours, *beside, lone),
        ),
    ):
        count.run()
    singles = int(other_nodes[last].sum()) - _repeats(pairs.times[last], arrivals, *collapsed)
    census.triples[:2] += singles - meetings.total, meetings.total
    return census


def _repeats(last: Ints, arrivals: Ints, indptr: Ints, neighbours: Ints, pair_of: Ints) -> int:
    """How often (pair, third node that arrived by its ``last`` snapshot) names a triple again.

    Every two partners of a node are taken for an open triple, which should count once.
    """
    degrees = np.diff(indptr)
    centres = np.repeat(np.arange(len(degrees)), degrees)
    span = int(last.max()) + 1
    partners = np.sort(centres * span + arrivals[neighbours])
    in_time = np.searchsorted(partners, centres * span + last[pair_of], side="right")
    return int((in_time - indptr[centres] - 1).sum() - (degrees * (degrees - 1) // 2).sum())


def have_common_neighbour(indptr: Ints, neighbours: Ints, ends: Ints) -> Mask:
    found = np.zeros(ends.shape[1], np.bool_)
    steps = np.diff(indptr)[ends].min(axis=0)
    Count("the edges in triangles", steps, partial(_mark, found, indptr, neighbours, ends)).run()
    return found


@jit
def _mark(found: Mask, indptr: Ints, neighbours: Ints, ends: Ints, start: int, stop: int) -> None:
    for edge in range(start, stop):
        few, many = _by_degree(indptr, ends[0, edge], ends[1, edge])
        for third in neighbours[indptr[few] : indptr[few + 1]]:
            if _find(neighbours, indptr[many], indptr[many + 1], third) >= 0:
                found[edge] = True
                break


@jit
def _add_closed_triples(
    census: Census,
    pairs: Histories,
    arrivals: Ints,
    indptr: Ints,
    neighbours: Ints,
    pair_of: Ints,
    start: int,
    stop: int,
) -> None:
    """The triangles of the time-collapsed graph."""
    triples, forfeited = census
    for pair in range(start, stop):
        few, many = _by_degree(indptr, pairs.ends[0, pair], pairs.ends[1, pair])
        for entry in range(indptr[few], indptr[few + 1]):
            third = neighbours[entry]
            if third <= pairs.ends[1, pair]:
                continue  # a triple is taken at its two lowest nodes
            closing = _find(neighbours, indptr[many], indptr[many + 1], third)
            if closing < 0:
                continue
            three = pair, pair_of[entry], pair_of[closing]
            complete = max(arrivals[few], arrivals[many], arrivals[third])
            # ``_repeats`` took it for three open triples. Each pair that was over before the last
            # node arrived has left N_1 one too high.
            for one in three:
                triples[0] -= pairs.times[pairs.starts[one + 1] - 1] < complete
            richest, hubs, as_wedge, as_single = _follow(pairs, three, complete)
            triples[richest - 1] += 1
            # ``Meetings`` took it for an open wedge at each node that is ever its hub.
            triples[0] += hubs
            triples[1] -= hubs
            forfeited[_BY_WEDGES] += as_wedge if richest > 2 else 0.0
            forfeited[_BY_SINGLES] += as_single if richest > 1 else 0.0


@jit
def _add_forfeits(
    census: Census,
    pairs: Histories,
    arrivals: Ints,
    indptr: Ints,
    neighbours: Ints,
    offsets: Ints,
    events: Ints,
    pair_of: Ints,
    singles_before: Floats,
    lone: Ints,
    start: int,
    stop: int,
) -> None:
    """What ``lone`` pairs paid to triples that show a wedge, and whose third pair is never linked.

    Visit i has the ``events[offsets[i]:offsets[i + 1]]``.
    """
    ends, starts, times, visits, _, _ = pairs
    met_by, forfeited = np.full(len(arrivals), -1), 0.0
    for pair in lone[start:stop]:
        for event in range(starts[pair], starts[pair + 1]):
            for end in range(2):
                hub, spoke, visit = ends[end, pair], ends[1 - end, pair], visits[end, event]
                for beside in events[offsets[visit] : offsets[visit + 1]]:
                    third = ends[0, pair_of[beside]] + ends[1, pair_of[beside]] - hub
                    if third == spoke or met_by[third] == pair:
                        continue
                    met_by[third] = pair
                    if _find(neighbours, indptr[spoke], indptr[spoke + 1], third) < 0:
                        since = _first_from(times, starts[pair], starts[pair + 1], arrivals[third])
                        forfeited += singles_before[starts[pair + 1]] - singles_before[since]
    census.forfeited[_BY_SINGLES] += forfeited


@jit
def _follow(
    pairs: Histories, three: tuple[int, int, int], complete: int
) -> tuple[int, int, float, float]:
    """The most edges that a triple shows from ``complete`` on, how many of its nodes ever have
    both of theirs at once, and its earnings with two edges and with one.

    The node that arrived at ``complete`` has an edge here then or later, so it shows at least one.
    """
    starts, times = pairs.starts, pairs.times
    a, a_end = starts[three[0]], starts[three[0] + 1]
    b, b_end = starts[three[1]], starts[three[1] + 1]
    c, c_end = starts[three[2]], starts[three[2] + 1]
    richest, as_wedge, as_single = 0, 0.0, 0.0
    ab = ac = bc = False
    while a < a_end or b < b_end or c < c_end:
        at_a = times[a] if a < a_end else _NEVER
        at_b = times[b] if b < b_end else _NEVER
        at_c = times[c] if c < c_end else _NEVER
        now = min(at_a, at_b, at_c)
        edges, wedge_pay, single_pay = 0, 0.0, 0.0
        for event, time in ((a, at_a), (b, at_b), (c, at_c)):
            if time == now:
                edges += 1
                wedge_pay += pairs.wedge_share[event]
                single_pay += pairs.single_share[event]
        a, b, c = a + (at_a == now), b + (at_b == now), c + (at_c == now)
        ab, ac, bc = (
            ab | (at_a == now == at_b),
            ac | (at_a == now == at_c),
            bc | (at_b == now == at_c),
        )
        if now >= complete:
            richest = max(richest, edges)
            as_wedge += wedge_pay / 2 if edges == 2 else 0.0
            as_single += single_pay if edges == 1 else 0.0
    return richest, int(ab) + int(ac) + int(bc), as_wedge, as_single


@jit
def _by_degree(indptr: Ints, u: int, v: int) -> tuple[int, int]:
    return (u, v) if indptr[u + 1] - indptr[u] <= indptr[v + 1] - indptr[v] else (v, u)


@jit
def _find(neighbours: Ints, start: int, stop: int, node: int) -> int:
    """The entry of ``node`` in a sorted row, or -1."""
    entry = _first_from(neighbours, start, stop, node)
    return entry if entry < stop and neighbours[entry] == node else -1


@jit
def _first_from(values: Ints, start: int, stop: int, least: int) -> int:
    """Where the sorted ``values[start:stop]`` reach ``least``."""
    while start < stop:
        middle = (start + stop) // 2
        if values[middle] < least:
            start = middle + 1
        else:
            stop = middle
    return start
