"""For large graphs: a first matching, grown from the surest pairs of nodes outwards.

A node's candidates are a short list of real nodes that resemble it, and the real partners of its
matched partners. The node whose best candidate leads by most is always matched next.
"""

import heapq
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.candidates import Traits, neighbours, sort_keys
from tggbench.metrics.privacy.copying.search import Arcs

_ROUNDS = 5
_MAX_VOTES = 64
_MAX_LOOKS = 1_024
# In units of one shared edge: the worth of an equal colour, and the cost of an unmatched contact.
_SAME_COLOUR = 2.0
_MISMATCH = 0.35
# Where all nodes look alike, as in a ring, pieces begun apart would not fit. So extend one first.
_JOINED = 0.01
_UNRIVALLED = 1e9
# Noise takes a share of a hub's edges, so beyond this sum of lengths only their ratio counts.
_BUSY = 8.0
# A hub is judged again only once it has this many times the news, which keeps the cost linear.
_MORE_NEWS = 1.5


class _State(NamedTuple):
    matching: Ints
    is_taken: Mask
    news: Ints
    """Laid out as the generated arcs: the start and length of each span of real arcs that a
    node's matched partners point to."""
    heard: Ints
    """How many such spans each node has."""
    votes: Ints
    voted: Ints
    row: Floats
    """These three are scratch space, and ``votes`` and ``row`` are zero between uses."""


def grow(
    ours: Traits, theirs: Traits, generated: Arcs, real: Arcs, seeds: Ints | None = None
) -> Ints:
    """A matching that extends ``seeds``. Nodes whose candidates were all taken get new lists."""
    rng = np.random.default_rng(0)
    our_keys, their_keys = sort_keys(ours, rng), sort_keys(theirs, rng)
    state = _State(
        matching=np.full(generated.size, -1),
        is_taken=np.zeros(real.size, bool),
        news=np.empty((len(generated.keys), 2), np.int64),
        heard=np.zeros(generated.size, np.int64),
        votes=np.zeros(real.size, np.int64),
        voted=np.empty(real.size, np.int64),
        row=np.zeros(max(side.times.max(initial=0) for side in (ours, theirs)) + 1),
    )
    real_partners = real.keys % real.size
    if seeds is not None:
        for node in np.flatnonzero(seeds >= 0).tolist():
            _match(node, seeds[node], state, generated, real)
    for _ in range(_ROUNDS):
        nodes, free = np.flatnonzero(state.matching < 0), np.flatnonzero(~state.is_taken)
        if not len(nodes) or not len(free):
            break
        lists = free[neighbours(our_keys[:, nodes], their_keys[:, free])]
        _grow(nodes, lists, state, ours, theirs, generated, real, real_partners)
    return state.matching


@jit
def _grow(
    nodes: Ints,
    lists: Ints,
    state: _State,
    ours: Traits,
    theirs: Traits,
    generated: Arcs,
    real: Arcs,
    real_partners: Ints,
) -> None:
    """Match the nodes, each of which has a row of ``lists``, in the order of their leads."""
    place = np.empty(generated.size, np.int64)
    likeness = np.empty(lists.shape)
    # Numba takes seconds to compile an assignment to several cells at once, so there is none.
    for i, node in enumerate(nodes):
        place[node] = i
        for j, value in enumerate(_likeness(node, lists[i], ours, theirs, state.row)):
            likeness[i, j] = value
    judged_at = np.zeros(generated.size, np.int64)
    queued = np.full(generated.size, -np.inf)
    # The smallest entry is next, so leads are negated. Minus infinity asks to be judged at once.
    queue = [(-np.inf, node) for node in nodes]
    while queue:
        promised, node = heapq.heappop(queue)
        if state.matching[node] >= 0 or promised != queued[node]:
            continue
        voted = _most_voted(node, state, generated, real_partners)
        of_voted = _likeness(node, voted, ours, theirs, state.row)
        best, lead = _choose(lists[place[node]], likeness[place[node]], voted, of_voted, state)
        for candidate in voted:
            state.votes[candidate] = 0
        judged_at[node], queued[node] = state.heard[node], -lead
        if best < 0:
            continue
        if -lead > promised:
            heapq.heappush(queue, (-lead, node))
            continue
        for partner in _match(node, best, state, generated, real):
            if (
                state.heard[partner] >= _MORE_NEWS * judged_at[partner]
                and queued[partner] > -np.inf
            ):
                queued[partner] = -np.inf
                heapq.heappush(queue, (-np.inf, partner))


@jit
def _likeness(node: int, candidates: Ints, ours: Traits, theirs: Traits, row: Floats) -> Floats:
    """Less for each contact that one has at a time when the other has not; more for one colour."""
    own = range(ours.offsets[node], ours.offsets[node + 1])
    for entry in own:
        row[ours.times[entry]] = ours.roots[entry]
    found = np.empty(len(candidates))
    for i, candidate in enumerate(candidates):
        product = 0.0
        for entry in range(theirs.offsets[candidate], theirs.offsets[candidate + 1]):
            product += row[theirs.times[entry]] * theirs.roots[entry]
        a, b = ours.lengths[node], theirs.lengths[candidate]
        distance = 2 * (a * b - product) + ((a - b) * _BUSY / max(a + b, _BUSY)) ** 2
        is_twin = ours.colours[node] == theirs.colours[candidate]
        found[i] = _SAME_COLOUR * is_twin - _MISMATCH * distance
    for entry in own:
        row[ours.times[entry]] = 0
    return found


@jit
def _most_voted(node: int, state: _State, generated: Arcs, real_partners: Ints) -> Ints:
    """The free real nodes with over half of the most votes. Only they keep their ``votes``."""
    count = most = kept = 0
    for entry in range(generated.offsets[node], generated.offsets[node] + state.heard[node]):
        start, span = state.news[entry, 0], state.news[entry, 1]
        # Each of a hub's partners starts elsewhere, and looks at a few of the places still free.
        position, left = node % span, _MAX_VOTES
        for _ in range(min(span, _MAX_LOOKS)):
            position = position + 1 if position + 1 < span else 0
            candidate = real_partners[start + position]
            if state.is_taken[candidate]:
                continue
            if state.votes[candidate] == 0:
                state.voted[count] = candidate
                count += 1
            state.votes[candidate] += 1
            most, left = max(most, state.votes[candidate]), left - 1
            if not left:
                break
    for i in range(count):
        candidate = state.voted[i]
        if 2 * state.votes[candidate] > most:
            state.voted[kept] = candidate
            kept += 1
        else:
            state.votes[candidate] = 0
    return state.voted[:kept]


@jit
def _choose(
    listed: Ints, of_listed: Floats, voted: Ints, of_voted: Floats, state: _State
) -> tuple[int, float]:
    """The best free candidate or -1, and its lead. Taken ones count as rivals."""
    best, top, second = -1, -np.inf, -np.inf
    for i in range(len(voted) + len(listed)):
        candidate = voted[i] if i < len(voted) else listed[i - len(voted)]
        worth = of_voted[i] if i < len(voted) else of_listed[i - len(voted)]
        worth += state.votes[candidate]
        if candidate == best:
            continue
        if worth > top and not state.is_taken[candidate]:
            best, top, worth = candidate, worth, top
        second = max(second, worth)
    if best < 0:
        return -1, -np.inf
    return best, min(top - second, _UNRIVALLED) + _JOINED * (state.votes[best] > 0)


@jit
def _match(node: int, twin: int, state: _State, generated: Arcs, real: Arcs) -> list[int]:
    """Tell each unmatched partner whom the twin met at their time. Returns those told."""
    state.matching[node], state.is_taken[twin] = twin, True
    start = end = real.offsets[twin]
    stop, told = real.offsets[twin + 1], []
    for key in generated.keys[generated.offsets[node] : generated.offsets[node + 1]]:
        time, partner = divmod(key, generated.size)
        while start < stop and real.keys[start] < time * real.size:
            start += 1
        while end < stop and real.keys[end] < (time + 1) * real.size:
            end += 1
        if end > start and state.matching[partner] < 0:
            entry = generated.offsets[partner] + state.heard[partner]
            state.news[entry, 0], state.news[entry, 1] = start, end - start
            state.heard[partner] += 1
            told.append(partner)
    return told
