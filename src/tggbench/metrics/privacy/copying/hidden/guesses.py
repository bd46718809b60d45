"""First guesses at a matching of nodes, or of snapshots, that withstand padding."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.metrics.privacy.copying import signatures
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.alike import match_signatures
from tggbench.metrics.privacy.copying.candidates import Traits
from tggbench.metrics.privacy.copying.growth import grow
from tggbench.metrics.privacy.copying.hidden.folds import FIFTHS
from tggbench.metrics.privacy.copying.hidden.overlay import own_times
from tggbench.metrics.privacy.copying.search import Arcs

_HUBS = 400
_MAX_COLUMNS = 256
# A plain copy has 1.25 times the shown edges.
_PADDED = 1.6
_LAYER_REPEATS = np.array([1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64, 128, 256, 512])


def layered(side: Side, repeats: Ints) -> Side:
    """The graph without its times: each later snapshot holds the pairs with more ``repeats``."""
    layers, pairs = np.nonzero(_LAYER_REPEATS[:, None] <= repeats)
    return side.with_events(np.column_stack([side.pairs[pairs], layers]), len(_LAYER_REPEATS))


def unpadded_repeats(sample: Side, shown: Side) -> Ints:
    """The generated pairs' repeats, lowered to the real ones of the same rank if they are more.

    Padding lifts all pairs alike, so it leaves their order much as it was.
    """
    if len(sample.events) / sample.snapshots < _PADDED * len(shown.events) / shown.snapshots:
        return sample.repeats
    ranks = np.searchsorted(np.sort(-sample.repeats), -sample.repeats)
    real = np.append(-np.sort(-shown.repeats), 0)
    return np.asarray(real[(ranks * (FIFTHS - 1) // FIFTHS).clip(max=len(real) - 1)])


def by_rhythm(sample: Side, shown: Side, times: Ints) -> Ints:
    """Match the hubs by the ups and downs of their degrees, which padding only blurs."""
    real_times, own = np.unique(times, return_index=True)
    (ours, our_series), (theirs, their_series) = _rhythms(sample, own), _rhythms(shown, real_times)
    return _among(sample.size, ours, theirs, our_series, their_series)


def by_profile(sample: Side, shown: Side) -> Ints:
    """Match the hubs by how busy they and their partners are, whatever the times."""
    ours, theirs = _hubs(sample), _hubs(shown)
    profiles = [sample.node_profile[ours], shown.node_profile[theirs]]
    return _among(sample.size, ours, theirs, *(p - p.mean(axis=0) for p in profiles))


def by_growth(sample: Side, shown: Side, times: Ints) -> Ints:
    """Spread from the surest nodes. This needs no hubs, and reaches small components."""
    moved = np.column_stack([sample.events[:, :2], times[sample.events[:, 2]]])
    _, once = np.unique(times, return_index=True)
    ours = Traits.of(moved[np.isin(sample.events[:, 2], once)], sample.size)
    theirs = Traits.of(shown.events[np.isin(shown.events[:, 2], times)], shown.size)
    return grow(ours, theirs, Arcs.of(moved, sample.size), shown.timed_arcs)


def likely_times(sample: Side, real: Side) -> list[Ints]:
    """Guesses at the real snapshot behind each generated one, the likeliest first.

    They compare whole snapshots by their counts, so they cannot tell which nodes are linked.
    """
    sizes, real_sizes = np.diff(sample.offsets), np.diff(real.offsets)
    delay = signatures.likeliest_delay(sizes, real_sizes)
    ranks = np.searchsorted(np.sort(sizes), sizes) * real.snapshots // sample.snapshots
    guesses = [
        own_times(sample, real),
        signatures.nearest_snapshots(_recurrence(sample), _recurrence(real)),
        (np.arange(sample.snapshots) - delay).clip(0, real.snapshots - 1),
        np.argsort(real_sizes, kind="stable")[ranks],
        signatures.nearest_snapshots(sample.snapshot_profiles[0], real.snapshot_profiles[0]),
    ]
    return list({times.tobytes(): times for times in guesses}.values())


def _recurrence(side: Side) -> Floats:
    """Each snapshot's edges whose pairs recur at least so often, which padding seldom does."""
    width = len(_LAYER_REPEATS)
    layers = np.searchsorted(_LAYER_REPEATS, side.repeats, side="right") - 1
    cells = side.events[:, 2] * width + layers[side.pair_of_event]
    counts = np.bincount(cells, minlength=side.snapshots * width).reshape(-1, width)
    roots = np.sqrt(counts[:, ::-1].cumsum(axis=1))
    return np.asarray((roots - roots.mean(axis=0)) / (roots.std(axis=0) + 1e-9))


def _hubs(side: Side) -> Ints:
    edges = side.contacts.edges_per_node
    return np.argsort(-edges, kind="stable")[: min(_HUBS, np.count_nonzero(edges))]


def _rhythms(side: Side, times: Ints) -> tuple[Ints, Floats]:
    """The hubs, and their series over these times as unit vectors. A long one wraps round."""
    hubs, contacts, width = _hubs(side), side.contacts, min(len(times), _MAX_COLUMNS)
    row_of, column_of = np.full(side.size, -1), np.full(side.snapshots, -1)
    row_of[hubs], column_of[times] = np.arange(len(hubs)), np.arange(len(times)) % width
    rows, columns = row_of[contacts.nodes], column_of[contacts.times]
    is_kept = (rows >= 0) & (columns >= 0)
    cells = (rows * width + columns)[is_kept]
    degrees = np.bincount(cells, contacts.degrees[is_kept], len(hubs) * width).reshape(-1, width)
    degrees = degrees - degrees.mean(axis=0)
    level = degrees.mean(axis=1, keepdims=True)
    series = np.hstack([degrees - level, np.diff(degrees), level])
    return hubs, series / np.linalg.norm(series, axis=1, keepdims=True).clip(min=1e-6)


def _among(size: int, ours: Ints, theirs: Ints, our_rows: Floats, their_rows: Floats) -> Ints:
    found, matching = match_signatures(our_rows, their_rows), np.full(size, -1)
    matching[ours[found >= 0]] = theirs[found[found >= 0]]
    return matching
