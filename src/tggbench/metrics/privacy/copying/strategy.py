"""Which matchings are tried: the searches, their starting points and their order."""

import numpy as np

from tggbench.arrays import Ints
from tggbench.metrics.privacy.copying import signatures
from tggbench.metrics.privacy.copying.alignment import Alignment, Side, by_id
from tggbench.metrics.privacy.copying.alike import match_signatures
from tggbench.metrics.privacy.copying.candidates import Traits
from tggbench.metrics.privacy.copying.growth import grow
from tggbench.metrics.privacy.copying.search import Arcs, improve

_MAX_COMPARED_IN_FULL = 6_000
_BUSIEST = 1_000
LARGE_NOTE = (
    f"With over {_MAX_COMPARED_IN_FULL:,} nodes, the matching tries only some candidates for "
    "each. It may understate a disguised copy, and chance scores more: read it beside random."
)


def is_large(generated: Side, real: Side) -> bool:
    return max(generated.size, real.size) > _MAX_COMPARED_IN_FULL


def best_alignment(generated: Side, real: Side) -> Alignment:
    return max(alignments(generated, real), key=lambda alignment: alignment.snapshot_overlap)


def alignments(generated: Side, real: Side) -> list[Alignment]:
    """The given ids first, then what each search found."""
    given = by_id(generated, real)
    if given.edge_overlap == 1:
        return [given]
    searches = _Searches(given)
    found, own_times = searches.found, np.arange(generated.snapshots)
    searches.at_times(own_times, given.matching)
    if max(alignment.edge_overlap for alignment in found) == 1:
        return found
    if delay := signatures.likeliest_delay(np.diff(generated.offsets), np.diff(real.offsets)):
        searches.at_times(np.clip(own_times - delay, 0, real.snapshots - 1))
    profiles = zip(generated.snapshot_profiles, real.snapshot_profiles, strict=True)
    for times in np.unique([signatures.nearest_snapshots(*pair) for pair in profiles], axis=0):
        searches.at_times(times)
    searches.on_pairs(searches.timeless_guess())

    # A fair matching of nodes tells which snapshots correspond, and that improves the matching.
    best = max(found, key=lambda alignment: alignment.snapshot_overlap)
    searches.at_times(best.closest_snapshots, best.matching)
    searches.on_pairs(max(found, key=lambda alignment: alignment.pair_overlap).matching)
    return found


class _Searches:
    """Each search improves a first guess, and adds the result to ``found``."""

    def __init__(self, given: Alignment) -> None:
        self.found = [given]
        self._generated, self._real = given.generated, given.real
        self._is_large = is_large(given.generated, given.real)
        self._times_tried: set[bytes] = set()

    def at_times(self, times: Ints, start: Ints | None = None) -> None:
        """Match on timed edges, after moving each generated snapshot to the given time."""
        generated = self._generated
        is_new = times.tobytes() not in self._times_tried
        if not is_new and start is None:
            return
        self._times_tried.add(times.tobytes())
        events = np.column_stack([generated.events[:, :2], times[generated.events[:, 2]]])
        arcs = Arcs.of(events, generated.size)
        if is_new:
            self._improve(self._timed_guess(times, events, arcs), arcs, self._real.timed_arcs)
        if start is not None:
            self._improve(start, arcs, self._real.timed_arcs)

    def on_pairs(self, start: Ints) -> None:
        self._improve(start, self._generated.pair_arcs, self._real.pair_arcs)

    def timeless_guess(self) -> Ints:
        generated, real = self._generated, self._real
        if not self._is_large:
            return match_signatures(generated.node_profile, real.node_profile)
        # Without times a node's own traits say little, so the hubs are compared in full.
        ours, theirs = (
            np.argsort(-side.node_profile[:, 0], kind="stable")[:_BUSIEST]
            for side in (generated, real)
        )
        hubs = match_signatures(generated.node_profile[ours], real.node_profile[theirs])
        seeds = np.full(generated.size, -1)
        seeds[ours[hubs >= 0]] = theirs[hubs[hubs >= 0]]
        our_traits, their_traits = (Traits.of(s.pair_events, s.size) for s in (generated, real))
        return grow(our_traits, their_traits, generated.pair_arcs, real.pair_arcs, seeds)

    def _timed_guess(self, times: Ints, moved: Ints, arcs: Arcs) -> Ints:
        generated, real = self._generated, self._real
        # A copy may repeat some snapshots and lack others, so compare each shared time once.
        _, firsts = np.unique(times, return_index=True)
        ours = moved[np.isin(generated.events[:, 2], firsts)], generated.size
        theirs = real.events[np.isin(real.events[:, 2], times)], real.size
        if self._is_large:
            return grow(Traits.of(*ours), Traits.of(*theirs), arcs, real.timed_arcs)
        activities = (signatures.activity_series(*part, real.snapshots) for part in (ours, theirs))
        return match_signatures(*activities)

    def _improve(self, start: Ints, ours: Arcs, theirs: Arcs) -> None:
        matching = improve(start, ours, theirs, hasty=self._is_large)
        self.found.append(Alignment(self._generated, self._real, matching))
