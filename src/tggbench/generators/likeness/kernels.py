"""The totals of a snapshot, and swaps of edges that keep them up to date.

They share a file because both must count alike, and Numba's cache sees one file only.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tggbench.arrays import Floats, Ints
from tggbench.compiled import jit

# Positions in a vector of totals, in the order of summary.TOTALS.
KEPT, RETURNING, NEW, BRIDGING, CLOSING, CLOSING_NOW, CIRCLE = range(7)
HABIT, STREAK, ABSENCE, LOYALTY = range(7, 11)
LEAVES, HUBS, COMMUNITY_FIT, LABEL_FIT, SPAN, TRIANGLES, CLUSTERING, CLOSED_STUBS = range(11, 19)
LOCAL = 19
"""The totals before this one change only near a swap."""
# Columns of a table of sightings. A pair's key is 0 in a free row.
LAST, COUNT, RUN, KEY = range(4)
RECENT = 32
"""The latest partners that a node remembers."""
# Where the proposals of an old pair, a partner's partner and a node nearby end. Any node is next.
_OLD, _CLOSING, _NEARBY = 0.4, 0.65, 0.8
_LONGEST_WALK = 512


class Stubs(NamedTuple):
    """A snapshot. Node ``a`` owns the stubs ``starts[a]:starts[a + 1]``, which swaps never move."""

    starts: Ints
    far: Ints
    """The node that each stub leads to."""
    twin: Ints
    """The stub at the other end of its edge."""
    row: Ints
    """Each node's row of ``linked``. Those with few partners share row 0, as scratch."""
    linked: NDArray[np.uint8]
    worth: Floats
    """What a triangle at each node adds to ``clustering`` and to ``closed_stubs``."""


class Context(NamedTuple):
    """All that an edge is judged by. The first five have an entry for each node of the snapshot."""

    ids: Ints
    before: Floats
    """The degree in the last snapshot."""
    places: Floats
    kinds: Ints
    """Community, label and side."""
    met: Ints
    """The number of past partners."""
    partners: NDArray[np.int32]
    pairs: Ints
    mixing: Floats
    t: int


@jit
def _row_of(u: int, v: int, pairs: Ints) -> int:
    """Where a hash table with linear probing holds this pair, or would."""
    key, mask = min(u, v) << 32 | max(u, v), len(pairs) - 1
    row = (key * 0x61C8864680B583EB >> 29) & mask
    while pairs[row, KEY] != 0 and pairs[row, KEY] != key:
        row = (row + 1) & mask
    return row


@jit
def register(edges: Ints, pairs: Ints, partners: NDArray[np.int32], met: Ints) -> Ints:
    """The row of each edge's pair. A new pair is entered, and its ends remember each other."""
    rows = np.empty(len(edges), np.int64)
    for i in range(len(edges)):
        u, v = edges[i, 0], edges[i, 1]
        rows[i] = row = _row_of(u, v, pairs)
        if pairs[row, KEY] == 0:
            pairs[row, KEY] = min(u, v) << 32 | max(u, v)
            partners[u, met[u] % RECENT], partners[v, met[v] % RECENT] = v, u
            met[u] += 1
            met[v] += 1
    return rows


@jit
def _add_edge(totals: Floats, sign: float, a: int, b: int, starts: Ints, at: Context) -> None:
    ids, before, places, kinds, met, partners, pairs, mixing, t = at
    da, db = starts[a + 1] - starts[a], starts[b + 1] - starts[b]
    totals[LEAVES] += sign / (da * db)
    totals[HUBS] += sign * np.sqrt((da - 1) * (db - 1))
    totals[COMMUNITY_FIT] += sign * mixing[0, kinds[a, 0], kinds[b, 0]]
    totals[LABEL_FIT] += sign * mixing[1, kinds[a, 1], kinds[b, 1]]
    totals[SPAN] += sign * np.sqrt(abs(places[a] - places[b]))
    pair = _row_of(ids[a], ids[b], pairs)
    if pairs[pair, COUNT]:
        totals[HABIT] += sign * np.sqrt(pairs[pair, COUNT])
        if pairs[pair, LAST] == t - 1:
            totals[KEPT] += sign
            totals[STREAK] += sign * (np.sqrt(pairs[pair, RUN]) - 1)
            totals[LOYALTY] += sign * ((da * before[a]) ** -0.5 + (db * before[b]) ** -0.5)
        else:
            totals[RETURNING] += sign
            totals[ABSENCE] += sign * np.log(t - pairs[pair, LAST])
        return
    if met[a] > met[b] or (met[a] == met[b] and a > b):
        a, b = b, a
    meetings, just_now = 0, False
    for i in range(min(met[a], RECENT)):
        between: Any = np.int64(partners[ids[a], i])
        leg = _row_of(between, ids[b], pairs)
        meetings += pairs[leg, COUNT]
        if pairs[leg, COUNT] and pairs[leg, LAST] == t - 1 and not just_now:
            just_now = pairs[_row_of(between, ids[a], pairs), LAST] == t - 1
    totals[NEW] += sign
    totals[BRIDGING] += sign * (met[a] > 0)
    totals[CLOSING] += sign * (meetings > 0)
    totals[CLOSING_NOW] += sign * just_now
    totals[CIRCLE] += sign * meetings / (met[a] + 1) ** 2


@jit
def _add_triangles(
    totals: Floats, sign: float, a: int, b: int, skipped: tuple[int, int], graph: Stubs
) -> None:
    """Those on the pair a-b, but not through a skipped node. It walks the end with fewer stubs."""
    starts, far, _, rows, linked, worth = graph
    if starts[a + 1] - starts[a] > starts[b + 1] - starts[b]:
        a, b = b, a
    row = rows[b]
    scratch = range(starts[b], starts[b + 1] if row == 0 else 0)
    for stub in scratch:
        linked[0, far[stub]] = 1
    found, clustering, closed = 0, 0.0, 0.0
    for stub in range(starts[a], starts[a + 1]):
        w = far[stub]
        shared = linked[row, w] * (w != skipped[0]) * (w != skipped[1])
        found += shared
        clustering += shared * worth[w, 0]
        closed += shared * worth[w, 1]
    for stub in scratch:
        linked[0, far[stub]] = 0
    totals[TRIANGLES] += sign * found
    totals[CLUSTERING] += sign * (clustering + found * (worth[a, 0] + worth[b, 0]))
    totals[CLOSED_STUBS] += sign * (closed + found * (worth[a, 1] + worth[b, 1]))


@jit
def local_totals(graph: Stubs, at: Context, triangles: Floats) -> Floats:
    """Also fills ``triangles`` with the number at each node."""
    totals = np.zeros(LOCAL)
    for stub in range(len(graph.far)):
        a, b = graph.far[graph.twin[stub]], graph.far[stub]
        if a < b:
            _add_edge(totals, 1.0, a, b, graph.starts, at)
            earlier = totals[TRIANGLES]
            _add_triangles(totals, 1.0, a, b, (a, b), graph)
            triangles[a] += (totals[TRIANGLES] - earlier) / 2
            triangles[b] += (totals[TRIANGLES] - earlier) / 2
    for k in range(TRIANGLES, LOCAL):
        totals[k] /= 3
    return totals


@jit
def _are_linked(a: int, b: int, graph: Stubs) -> bool:
    starts, far, _, rows, linked, _ = graph
    if starts[a + 1] - starts[a] > starts[b + 1] - starts[b]:
        a, b = b, a
    if rows[b]:
        return bool(linked[rows[b], a])
    found = False
    for stub in range(starts[a], starts[a + 1]):
        found |= far[stub] == b
    return found


@jit
def _any_stub(a: int, starts: Ints, chance: float) -> int:
    return int(starts[a] + chance * (starts[a + 1] - starts[a]))


@jit
def swap(
    graph: Stubs,
    at: Context,
    misses: Floats,
    weights: Floats,
    old: Ints,
    bipartite: bool,
    heat: float,
    chances: Floats,
) -> None:
    """Turn a-b and c-d into a-c and b-d wherever that lowers the weighted, squared ``misses``.

    ``old`` are past pairs to propose. Each row of six uniform ``chances`` makes one try.
    """
    starts, far, twin, rows, linked, _ = graph
    size, change = len(starts) - 1, np.zeros(LOCAL)
    for i in range(len(chances)):
        how, first, second, at_a, at_c, luck = chances[i]
        a = far[int(first * len(far))]
        if how < _OLD and len(old):
            a, c = old[int(first * len(old)), 0], old[int(first * len(old)), 1]
        elif how < _CLOSING and not bipartite:
            between = far[_any_stub(a, starts, second)]
            c = far[_any_stub(between, starts, how * 1e6 % 1)]
        elif how < _NEARBY:  # Nodes are in order of place.
            c = a + int(size ** abs(2 * second - 1)) * (1 if second < 0.5 else -1)
        else:
            c = far[int(second * len(far))]
        if c < 0 or c >= size or a == c or (bipartite and at.kinds[a, 2] == at.kinds[c, 2]):
            continue
        ab, cd = _any_stub(a, starts, at_a), _any_stub(c, starts, at_c)
        if how < _OLD and misses[NEW] > 0:  # There are too many new pairs, so look for one to end.
            for _ in range(min(starts[a + 1] - starts[a] - 1, 8)):
                if at.pairs[_row_of(at.ids[a], at.ids[far[ab]], at.pairs), COUNT]:
                    ab = ab + 1 if ab + 1 < starts[a + 1] else starts[a]
                if at.pairs[_row_of(at.ids[c], at.ids[far[cd]], at.pairs), COUNT]:
                    cd = cd + 1 if cd + 1 < starts[c + 1] else starts[c]
        b, d = far[ab], far[cd]
        if b == d or _are_linked(a, c, graph) or _are_linked(b, d, graph):
            continue
        edges = (a, b, a, b), (c, d, c, d), (a, c, b, d), (b, d, a, c)
        walk = 0
        for u, v, _, _ in edges:
            walk += min(starts[u + 1] - starts[u], starts[v + 1] - starts[v])
        if walk * (how * 1e9 % 1) > _LONGEST_WALK:  # Between hubs a try is dear, and so is rare.
            continue

        for k in range(LOCAL):
            change[k] = 0
        for k in range(4):
            u, v, x, y = edges[k]
            _add_edge(change, -1.0 if k < 2 else 1.0, u, v, starts, at)
            if not bipartite:
                _add_triangles(change, -1.0 if k < 2 else 1.0, u, v, (x, y), graph)
        rise = 0.0
        for k in range(LOCAL):
            rise += weights[k] * change[k] * (change[k] + 2 * misses[k])
        if rise > -heat * np.log(1 - luck):
            continue

        for k in range(LOCAL):
            misses[k] += change[k]
        ba, dc = twin[ab], twin[cd]
        for node, stub, to, end in (a, ab, c, cd), (c, cd, a, ab), (b, ba, d, dc), (d, dc, b, ba):
            if rows[node]:
                linked[rows[node], far[stub]], linked[rows[node], to] = 0, 1
            far[stub], twin[stub] = to, end
