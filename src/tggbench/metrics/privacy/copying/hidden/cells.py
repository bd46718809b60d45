"""The cells that are tested: each is a hidden pair in a generated snapshot."""

from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints, Mask, offsets_of
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.hidden.folds import Fold
from tggbench.metrics.privacy.copying.hidden.overlay import Placement
from tggbench.metrics.privacy.copying.hidden.surroundings import surroundings

_DRAWS = 100_000


class Evidence(NamedTuple):
    """A row for each cell whose ends are active in both graphs. Empty ones may be a sample."""

    is_real: Mask
    is_generated: Mask
    weights: Floats
    pairs: Ints
    real_features: Floats
    generated_features: Floats
    inactive: Ints
    """One row: the real and the generated edges in all other cells, none of which is both."""


class Cells:
    """The cells between trusted nodes. Each is known by its two generated slots."""

    def __init__(self, sample: Side, real: Side, fold: Fold, placement: Placement) -> None:
        matching, times, is_trusted = placement
        self._sample, self._real, self._fold, self._times = sample, real, fold, times
        self._matching, self._tested = matching, np.where(is_trusted, matching, -1)
        self._owners = np.full(real.size, -1)
        self._owners[matching[is_trusted]] = np.flatnonzero(is_trusted)
        ours = sample.contacts
        self._twins = self._tested[ours.nodes]
        self._twin_slots = real.contacts.slots_of(self._twins, times[ours.times])
        self._is_active = self._twin_slots >= 0

    def evidence(self, sides: Ints | None) -> Evidence:
        """``sides`` is for the real nodes of a bipartite graph, whose cells run across."""
        real, generated = self._real_edges(), self._generated_edges()
        linked = np.union1d(real, generated)
        drawn, weight = self._drawn()
        empty = np.setdiff1d(drawn, linked, assume_unique=True)
        cells = np.concatenate([linked, empty])
        weights = np.repeat([1.0, weight], [len(linked), len(empty)])
        ends = np.array(np.divmod(cells, len(self._twins)))
        if sides is not None:
            is_across = np.not_equal(*sides[self._twins[ends]])
            cells, weights, ends = cells[is_across], weights[is_across], ends[:, is_across]
        is_real, is_generated = np.isin(cells, real), np.isin(cells, generated)
        low, high = np.sort(self._twins[ends], axis=0)
        is_hidden = self._fold.hides(*self._matching[self._sample.pairs].T)
        (first, second), (real_first, real_second) = ends, self._twin_slots[ends]
        return Evidence(
            is_real,
            is_generated,
            weights,
            low * self._real.size + high,
            surroundings(self._real, real_first, real_second, self._fold.is_hidden),
            surroundings(self._sample, first, second, is_hidden),
            np.array([self._edges_in_all_cells()]) - [is_real.sum(), is_generated.sum()],
        )

    def _edges_in_all_cells(self) -> tuple[int, int]:
        real, sample = self._real, self._sample
        is_tested = self._fold.is_hidden & (self._owners[real.pairs] >= 0).all(axis=1)
        uses = np.bincount(self._times, minlength=real.snapshots)
        real_edges = uses[real.events[is_tested[real.pair_of_event], 2]].sum()
        return real_edges, sample.repeats[self._fold.hides(*self._tested[sample.pairs].T)].sum()

    def _generated_edges(self) -> Ints:
        ours = self._sample.contacts
        return self._keys(np.arange(len(ours.nodes)).repeat(ours.degrees), ours.partner_slots)

    def _real_edges(self) -> Ints:
        ours, theirs = self._sample.contacts, self._real.contacts
        arc_slots = np.arange(len(theirs.nodes)).repeat(theirs.degrees)
        hidden = np.flatnonzero(self._fold.hides(theirs.nodes[arc_slots], theirs.partners))
        offsets = offsets_of(arc_slots[hidden], len(theirs.nodes))
        active = np.flatnonzero(self._is_active)
        counts = np.diff(offsets)[self._twin_slots[active]]
        shifts = offsets[self._twin_slots[active]] - (np.cumsum(counts) - counts)
        partners = theirs.partners[hidden[np.arange(counts.sum()) + shifts.repeat(counts)]]
        first = active.repeat(counts)
        return self._keys(first, ours.slots_of(self._owners[partners], ours.times[first]))

    def _drawn(self) -> tuple[Ints, float]:
        """A uniform sample of the active cells, and how many each stands for."""
        times = self._sample.contacts.times
        active = np.flatnonzero(self._is_active)
        active = active[np.argsort(times[active], kind="stable")]
        # Number the cells by their later slot, which pairs with each before it in its snapshot.
        starts = offsets_of(times[active], self._sample.snapshots)[times[active]]
        firsts = np.concatenate([[0], np.cumsum(np.arange(len(active)) - starts)])
        total = int(firsts[-1])
        picks = np.arange(min(total, _DRAWS))
        if total > _DRAWS:
            picks = np.sort(np.random.default_rng(0).choice(total, _DRAWS, replace=False))
        later = np.searchsorted(firsts, picks, side="right") - 1
        earlier = starts[later] + picks - firsts[later]
        return self._keys(active[earlier], active[later]), max(total / _DRAWS, 1)

    def _keys(self, first: Ints, second: Ints) -> Ints:
        """Those pairs of slots that are in order, active and hidden, each as one number."""
        is_kept = (first < second) & self._is_active[first] & self._is_active[second]
        first, second = first[is_kept], second[is_kept]
        is_hidden = self._fold.hides(self._twins[first], self._twins[second])
        return np.asarray(first[is_hidden] * len(self._twins) + second[is_hidden])
