"""Parts of a generated graph that equal a part of the original, by id or under other names."""

from functools import cached_property

import numpy as np

from tggbench.arrays import Ints, Mask
from tggbench.metrics.privacy.copying.alignment import Alignment, Side
from tggbench.metrics.privacy.copying.candidates import Codes, mixed

LEAST_EDGES = 10
# Plainer shapes, such as a few stars, come about by chance.
_LEAST_COLOURS = 32
_ROUNDS = 4


class Verbatim:
    """Snapshots are compared by 64-bit sums of hashes, which no order of the edges changes."""

    def __init__(self, real: Side) -> None:
        self._real = real

    def snapshots(self, given: Alignment) -> Mask:
        """Which generated snapshots equal a real one. ``given`` is the matching by id."""
        sample, real = given.generated, self._real
        # A pair that is not real is -1, which no real snapshot holds.
        ours = _sums(given.real_pairs[sample.pair_of_event], sample.events[:, 2], sample.snapshots)
        theirs = _sums(real.pair_of_event, real.events[:, 2], real.snapshots)
        is_equal = np.isin(ours, theirs) | _has_shape_among(sample, self._shapes)
        return np.asarray(is_equal & (np.diff(sample.offsets) >= LEAST_EDGES))

    def has_the_real_pairs(self, sample: Side) -> bool:
        """Whether the two are one graph under other names, once times are ignored."""
        if len(sample.pairs) != len(self._real.pairs):
            return False
        return bool(_has_shape_among(sample.collapsed, _shapes(self._real.collapsed)[0])[0])

    @cached_property
    def _shapes(self) -> Codes:
        return _shapes(self._real)[0]


def _has_shape_among(side: Side, known: Codes) -> Mask:
    shapes, colours = _shapes(side)
    return np.asarray(np.isin(shapes, known) & (colours >= _LEAST_COLOURS))


def _shapes(side: Side) -> tuple[Codes, Ints]:
    """For each snapshot, a hash of its Weisfeiler-Lehman colours, and how many differ."""
    contacts = side.contacts
    colours = np.zeros(len(contacts.nodes), np.uint64)
    for _ in range(_ROUNDS):
        heard = np.add.reduceat(mixed(colours)[contacts.partner_slots], contacts.first_arcs[:-1])
        colours = mixed(~colours) + heard
    _, distinct = np.unique(mixed(colours) + contacts.times.astype(np.uint64), return_index=True)
    counts = np.bincount(contacts.times[distinct], minlength=side.snapshots)
    return _sums(colours, contacts.times, side.snapshots), counts


def _sums(items: Ints | Codes, times: Ints, snapshots: int) -> Codes:
    sums = np.zeros(snapshots, np.uint64)
    np.add.at(sums, times, mixed(items.astype(np.uint64)))
    return sums
