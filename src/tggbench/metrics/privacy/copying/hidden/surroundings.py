"""What the rest of a graph says about whether two of its nodes are linked in a snapshot."""

import numpy as np

from tggbench.arrays import Floats, Ints, Mask
from tggbench.compiled import jit
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.search import positions

# A walk through a busier node tells next to nothing, and would make the cost quadratic.
_MOST_PARTNERS = 1_000


def surroundings(side: Side, first: Ints, second: Ints, is_hidden: Mask) -> Floats:
    """A row of features for each two slots of one snapshot. ``is_hidden`` is for each pair."""
    contacts = side.contacts
    busier, quieter = _busier_first(first, second, contacts.degrees)
    order, common = np.argsort(busier, kind="stable"), np.empty(len(first))
    common[order] = _common_partners(
        busier[order], quieter[order], contacts.first_arcs, contacts.partner_slots
    )
    low, high = contacts.degrees[quieter], contacts.degrees[busier]
    edges = np.diff(side.offsets)[contacts.times[first]]
    now = [*np.log([low, high, edges, 1 + common]), common / low, common / high]
    cosine, walks = _over_all_time(side, contacts.nodes[first], contacts.nodes[second], is_hidden)
    return np.column_stack([*now, cosine, np.sqrt(cosine), np.log1p(walks), np.sqrt(walks)])


def _busier_first(first: Ints, second: Ints, degrees: Ints) -> tuple[Ints, Ints]:
    """The kernels go over a hub's partners once, and over the other end's for each question."""
    is_turned = degrees[first] < degrees[second]
    return np.where(is_turned, second, first), np.where(is_turned, first, second)


def _over_all_time(side: Side, first: Ints, second: Ints, is_hidden: Mask) -> tuple[Floats, Floats]:
    """The cosine of the ends' partners, and their walks over three shown pairs.

    A pair weighs the root of its repeats.
    """
    offsets, partners, pair_of_arc = side.partners
    first, second = _busier_first(first, second, np.diff(offsets))
    keys, asked = np.unique(first * side.size + second, return_inverse=True)
    u, v = np.divmod(keys, side.size)
    repeats, shown = side.repeats, side.repeats * ~is_hidden
    totals, shown_totals = (
        np.bincount(side.pairs.ravel(), counts.repeat(2), side.size) for counts in (repeats, shown)
    )
    weights = np.sqrt(repeats)[pair_of_arc], np.sqrt(shown)[pair_of_arc]
    shared, walks = _walks(u, v, offsets, partners, *weights, shown_totals.clip(min=1))
    pair = positions(np.minimum(u, v) * side.size + np.maximum(u, v), side.pair_keys)
    # The pair's own edges would blur the cosine. But in a lone snapshot the totals are the
    # degrees, so leaving them out would give away whether the pair is linked.
    own = np.where((pair >= 0) & (side.snapshots > 1), repeats[pair], 0)
    cosine = shared / np.sqrt(((totals[u] - own) * (totals[v] - own)).clip(min=1))
    return cosine[asked], walks[asked]


@jit
def _common_partners(first: Ints, second: Ints, offsets: Ints, partners: Ints) -> Floats:
    counts = np.zeros(len(first))
    marked_by = np.full(len(offsets), -1)
    for i, slot in enumerate(first):
        if i == 0 or slot != first[i - 1]:
            for arc in range(offsets[slot], offsets[slot + 1]):
                marked_by[partners[arc]] = slot
        count = 0
        for arc in range(offsets[second[i]], offsets[second[i] + 1]):
            count += marked_by[partners[arc]] == slot
        counts[i] = count
    return counts


@jit
def _walks(
    first: Ints,
    second: Ints,
    offsets: Ints,
    partners: Ints,
    weights: Floats,
    shown: Floats,
    totals: Floats,
) -> tuple[Floats, Floats]:
    """Weighted walks of two pairs, and of three shown ones. ``first`` is sorted.

    A walk u-a-b-v counts 1 / (√total(u) total(b)) + 1 / (√total(v) total(a)) times its weights.
    """
    two, three = np.zeros(len(first)), np.zeros(len(first))
    # The walks of two pairs from u: all, the shown, and the shown over their middle's total.
    reach, reached_from = np.zeros((len(totals), 3)), np.full(len(totals), -1)
    for i, u in enumerate(first):
        if i == 0 or u != first[i - 1]:
            for arc in range(offsets[u], offsets[u + 1]):
                a = partners[arc]
                if offsets[a + 1] - offsets[a] > _MOST_PARTNERS:
                    continue
                damped = shown[arc] / totals[a]
                for onward in range(offsets[a], offsets[a + 1]):
                    b = partners[onward]
                    if reached_from[b] != u:
                        reached_from[b] = u
                        reach[b, 0] = reach[b, 1] = reach[b, 2] = 0
                    reach[b, 0] += weights[arc] * weights[onward]
                    reach[b, 1] += shown[arc] * shown[onward]
                    reach[b, 2] += damped * shown[onward]
        v, out, back = second[i], 0.0, 0.0
        if reached_from[v] == u:
            two[i] = reach[v, 0]
        for arc in range(offsets[v], offsets[v + 1]):
            b = partners[arc]
            if reached_from[b] == u:
                out += shown[arc] * reach[b, 1] / totals[b]
                back += shown[arc] * reach[b, 2]
        three[i] = out / np.sqrt(totals[u]) + back / np.sqrt(totals[v])
    return two, three
