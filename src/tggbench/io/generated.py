"""Placing the rows of a generated edge list on the original's time line."""

import logging
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from tggbench.arrays import BigInts
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.graph import MAX_SNAPSHOTS, TemporalGraph
from tggbench.io.binning import MAX_NUMBERED_SPAN
from tggbench.io.edgelist import SIDE_PREFIXES, EdgeList, has_side_prefixes

log = logging.getLogger(__name__)

_MEANINGS = {"snapshots": "snapshot numbers from 0", "original": "times on the original's scale"}


@dataclass(frozen=True)
class _Reading:
    """One way to understand the times."""

    snapshots: BigInts
    """The snapshot of each distinct time, or -1 in a bin that the original dropped."""
    overrun: int
    """By how many snapshots it goes on after the original."""


def place_generated(rows: EdgeList, original: TemporalGraph, times: str | None) -> TemporalGraph:
    """Build the graph, which ends at its last edge. ``times`` of None means: work it out."""
    if not rows:
        return TemporalGraph([])
    readings = {
        "snapshots": _as_snapshots(rows, original),
        "original": _on_original_scale(rows, original),
    }
    times = times or _only_fit(rows, readings)
    reading = readings[times]
    if reading is None:
        raise InputError(f"{rows.name}: the times cannot be {_MEANINGS[times]}.")
    snapshots = reading.snapshots.astype(np.int64)[rows.times.codes]
    if snapshots.min() < 0:
        row = int(snapshots.argmin())
        raise InputError(
            f"{rows.place(row)}: the time {rows.time_texts[row]} is in a bin that was dropped "
            "from the original as empty. Read the original with a --bin and no --drop-empty."
        )
    log.warning("%s: reading the times as %s.", rows.name, _MEANINGS[times])
    if has_side_prefixes(original) and not rows.sources[0].startswith(SIDE_PREFIXES):
        rows = rows.with_side_prefixes()
    ids = rows.node_ids()
    return TemporalGraph(rows.events(ids, snapshots), node_ids=ids)


def _as_snapshots(rows: EdgeList, original: TemporalGraph) -> _Reading | None:
    times = rows.times
    if not times.are_integers or times.first < 0 or times.last >= MAX_SNAPSHOTS:
        return None
    return _Reading(times.ticks, max(0, int(times.last) + 1 - original.num_snapshots))


def _on_original_scale(rows: EdgeList, original: TemporalGraph) -> _Reading | None:
    bins = original.bins or Bins(Fraction(0), Fraction(1), original.num_snapshots)
    if bins.dates != rows.times.dates:
        return None
    numbers = bins.locate(rows.times.ticks, rows.times.scale)
    overrun = max(0, numbers.max() + 1 - bins.count)
    if numbers.min() < 0 or bins.num_snapshots + overrun > MAX_SNAPSHOTS:
        return None
    if bins.kept is not None:
        dropped = bins.count - len(bins.kept)
        snapshot_of = {number: snapshot for snapshot, number in enumerate(bins.kept)}
        numbers = np.array(
            [snapshot_of.get(n, -1) if n < bins.count else n - dropped for n in numbers], object
        )
    return _Reading(numbers, overrun)


def _only_fit(rows: EdgeList, readings: dict[str, _Reading | None]) -> str:
    """A reading that stays within the original's time line beats one that overruns it."""
    for allowed in (0, MAX_NUMBERED_SPAN):
        fits = {name: r for name, r in readings.items() if r is not None and r.overrun <= allowed}
        if len({tuple(reading.snapshots) for reading in fits.values()}) > 1:
            raise InputError(
                f"{rows.name}: the times could be {' or '.join(_MEANINGS.values())}, and the two "
                "give different graphs. Choose with --generated-times snapshots|original."
            )
        if fits:
            return next(iter(fits))
    raise InputError(
        f"{rows.name}: the times are neither {' nor '.join(_MEANINGS.values())}. Check that the "
        "file belongs to this original, or insist with --generated-times snapshots|original."
    )
