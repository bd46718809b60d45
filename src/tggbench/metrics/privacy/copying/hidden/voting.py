"""Rematching all nodes at once: each goes where the twins of its partners point.

A generated node gets a vote for a real node for each edge that the two would share.
"""

import math
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.contacts import Contacts
from tggbench.metrics.privacy.copying.search import greedy
from tggbench.metrics.privacy.copying.strategy import is_large

_CHOICES = 6
# A partner this busy tells next to nothing, and would make the cost quadratic.
_MOST_VOTES, _MOST_HASTY_VOTES = 512, 32
_SURE_EDGES = 10
_SETTLED = 0.01
_INCUMBENCY = 1 + 1e-9
_ROUNDS, _HASTY_ROUNDS = 5, 2
# Where nodes have this many edges, votes can find a copy from almost nothing, but start slowly.
_DENSE, _DENSE_ROUNDS = 100, 10


class _Habits(NamedTuple):
    """Each node's partners at any time, in CSR form, and how often it meets each."""

    offsets: Ints
    partners: Ints
    repeats: Ints

    @classmethod
    def of(cls, side: Side) -> "_Habits":
        offsets, partners, pairs = side.partners
        return cls(offsets, partners, side.repeats[pairs])


class _Handicap(NamedTuple):
    """What is taken off each node's votes, and the factor on the rest."""

    luck: Floats
    scales: Floats


def rematch(
    sample: Side, shown: Side, matching: Ints, times: Ints, *, by_timing: bool = False
) -> Ints:
    """Vote until few nodes move, or the rounds run out.

    ``by_timing`` discounts the votes that the same pairs would give at random times. That parts
    close neighbours, who have the same partners but meet them at other times.
    """
    ours, theirs = sample.contacts, shown.contacts
    habits = _Habits.of(sample), _Habits.of(shown)
    discount = by_timing / shown.snapshots
    handicaps = _handicaps(sample, shown, times, discount)
    is_hasty = is_large(sample, shown)
    most = _MOST_HASTY_VOTES if is_hasty else _MOST_VOTES
    rounds = _DENSE_ROUNDS if len(theirs.partners) >= _DENSE * shown.size else _ROUNDS
    for _ in range(_HASTY_ROUNDS if is_hasty else rounds):
        twins = _twin_slots(matching, times, ours, theirs, most)
        choices, worths = _choices(
            matching, twins, ours, theirs, *habits, *handicaps, discount, most
        )
        voted = np.flatnonzero(worths > 0)
        voted = voted[np.argsort(-worths.ravel()[voted], kind="stable")]
        # A node that wins nothing keeps its place, if that is still free.
        placed = np.flatnonzero(matching >= 0)
        nodes = np.concatenate([voted // _CHOICES, placed])
        places = np.concatenate([choices.ravel()[voted], matching[placed]])
        before, matching = matching, greedy(nodes, places, sample.size, shown.size)
        if np.sum(before != matching) <= _SETTLED * len(placed):
            break
    return matching


def anchored(sample: Side, shown: Side, matching: Ints, times: Ints) -> Mask:
    """Generated nodes that repeat ten of their twin's edges, or more than any other node does."""
    twins = _twin_slots(matching, times, sample.contacts, shown.contacts, _MOST_VOTES)
    own, rivals = _support(matching, twins, sample.contacts, shown.contacts)
    return np.asarray((matching >= 0) & ((own > rivals[matching]) | (own >= _SURE_EDGES)))


def _handicaps(
    sample: Side, shown: Side, times: Ints, discount: float
) -> tuple[_Handicap, _Handicap]:
    """A node's luck is its mean vote under a random matching, which matters in a dense graph."""
    ends, real_ends = 2 * np.diff(sample.offsets), 2 * np.diff(shown.offsets)
    our_rates = (real_ends[times] - discount * real_ends.sum()) / shown.size**2
    their_rates = (
        np.bincount(times, ends, shown.snapshots) - discount * ends.sum()
    ) / sample.size**2
    handicaps = []
    for side, rates in (sample, our_rates), (shown, their_rates):
        slots = side.contacts
        luck = np.bincount(slots.nodes, slots.degrees * rates[slots.times], side.size)
        # Unscaled, hubs would win every vote. Scaled in full, quiet nodes drown out the timing.
        scales = 1 / np.sqrt(slots.edges_per_node.clip(min=1))
        # Both sides' luck holds the mean of all votes, which must be taken off only once.
        centred = np.asarray(luck - math.fsum(luck) / side.size / 2, np.float64)
        handicaps.append(_Handicap(centred, np.sqrt(scales) if discount else scales))
    return handicaps[0], handicaps[1]


@jit
def _twin_slots(matching: Ints, times: Ints, ours: Contacts, theirs: Contacts, most: int) -> Ints:
    """The real slot under each generated one, or -1 if it has none or too many partners."""
    twins = np.full(len(ours.nodes), -1)
    slot_at = np.full(theirs.snapshots, -1)
    for node, twin in enumerate(matching):
        if twin < 0:
            continue
        first, stop = theirs.first_slots[twin], theirs.first_slots[twin + 1]
        for slot in range(first, stop):
            if theirs.degrees[slot] <= most:
                slot_at[theirs.times[slot]] = slot
        for slot in range(ours.first_slots[node], ours.first_slots[node + 1]):
            twins[slot] = slot_at[times[ours.times[slot]]]
        for slot in range(first, stop):
            slot_at[theirs.times[slot]] = -1
    return twins


@jit
def _poll(
    node: int, twins: Ints, ours: Contacts, theirs: Contacts, votes: Floats, voted: Ints
) -> int:
    """Add the node's votes to the zeros in ``votes``. Returns how many real nodes got any."""
    count, first_arcs, partners = 0, theirs.first_arcs, theirs.partners
    start, stop = ours.first_slots[node], ours.first_slots[node + 1]
    for slot in ours.partner_slots[ours.first_arcs[start] : ours.first_arcs[stop]]:
        if twins[slot] >= 0:
            # Unsigned, or Numba would test each index for being negative.
            first, last = first_arcs[twins[slot]], first_arcs[twins[slot] + 1]
            for arc in range(np.uint64(first), np.uint64(last)):
                candidate = np.uint64(partners[arc])
                voted[np.uint64(count)] = candidate
                count += votes[candidate] == 0
                votes[candidate] += 1
    return count


@jit
def _choices(
    matching: Ints,
    twins: Ints,
    ours: Contacts,
    theirs: Contacts,
    our_habits: _Habits,
    their_habits: _Habits,
    our_handicap: _Handicap,
    their_handicap: _Handicap,
    discount: float,
    most: int,
) -> tuple[Ints, Floats]:
    """Each generated node's best real nodes, and their scaled votes."""
    choices = np.zeros((len(matching), _CHOICES), np.int64)
    worths = np.zeros((len(matching), _CHOICES))
    (our_luck, our_scales), (their_luck, their_scales) = our_handicap, their_handicap
    votes, voted = np.zeros(len(their_scales)), np.empty(len(their_scales) + 1, np.int64)
    offsets, partners, repeats = their_habits
    for node in range(len(matching)):
        count = _poll(node, twins, ours, theirs, votes, voted)
        for entry in range(our_habits.offsets[node], our_habits.offsets[node + 1]):
            twin, rate = matching[our_habits.partners[entry]], discount * our_habits.repeats[entry]
            if rate and twin >= 0 and offsets[twin + 1] - offsets[twin] <= most:
                for other in range(offsets[twin], offsets[twin + 1]):
                    votes[partners[other]] -= rate * repeats[other] * (votes[partners[other]] != 0)
        for candidate in voted[:count]:
            worth = votes[candidate] - our_luck[node] - their_luck[candidate]
            worth *= our_scales[node] * their_scales[candidate]
            worth *= _INCUMBENCY if candidate == matching[node] else 1
            votes[candidate] = 0
            if worth > worths[node, -1]:
                place = _CHOICES - 1
                while place and worth > worths[node, place - 1]:
                    worths[node, place] = worths[node, place - 1]
                    choices[node, place] = choices[node, place - 1]
                    place -= 1
                worths[node, place], choices[node, place] = worth, candidate
    return choices, worths


@jit
def _support(
    matching: Ints, twins: Ints, ours: Contacts, theirs: Contacts
) -> tuple[Floats, Floats]:
    """Each generated node's votes for its twin, and each real node's most from another node."""
    size = len(theirs.first_slots) - 1
    own, rivals = np.zeros(len(matching)), np.zeros(size)
    votes, voted = np.zeros(size), np.empty(size + 1, np.int64)
    for node in range(len(matching)):
        for candidate in voted[: _poll(node, twins, ours, theirs, votes, voted)]:
            if candidate == matching[node]:
                own[node] = votes[candidate]
            else:
                rivals[candidate] = max(rivals[candidate], votes[candidate])
            votes[candidate] = 0
    return own, rivals
