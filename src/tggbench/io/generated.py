"""Placing the rows of a generated edge list on the original's time line."""

import logging
from fractions import Fraction

import numpy as np

from tggbench.arrays import BigInts
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.graph import MAX_SNAPSHOTS, TemporalGraph
from tggbench.io.binning import MAX_NUMBERED_SPAN
from tggbench.io.edgelist import SIDE_PREFIXES, EdgeList, has_side_prefixes

log = logging.getLogger(__name__)

_MEANINGS = {"snapshots": "snapshot numbers from 0", "original": "values on the original's scale"}


def place_generated(rows: EdgeList, original: TemporalGraph, times: str | None) -> TemporalGraph:
    """Build the graph, which ends at its last edge. ``times`` of None means: work it out."""
    if not rows:
        return TemporalGraph([])
    readings = {
        "snapshots": _as_snapshots(rows),
        "original": _on_original_scale(rows, original),
    }
    times = times or _only_fit(rows, readings, original.num_snapshots)
    reading = readings[times]
    if reading is None:
        raise InputError(f"{rows.name}: the times cannot be {_MEANINGS[times]}.")
    snapshots = reading.astype(np.int64)[rows.times.codes]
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


def _as_snapshots(rows: EdgeList) -> BigInts | None:
    times = rows.times
    if not times.are_integers or times.first < 0 or times.last >= MAX_SNAPSHOTS:
        return None
    return times.ticks


def _on_original_scale(rows: EdgeList, original: TemporalGraph) -> BigInts | None:
    """The snapshot of each distinct time, or -1 in a bin that the original dropped."""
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
    return numbers


def _only_fit(rows: EdgeList, readings: dict[str, BigInts | None], length: int) -> str:
    """A reading fits if it begins within the original's ``length`` snapshots. It may overrun."""
    fits = {
        name: snapshots
        for name, snapshots in readings.items()
        if snapshots is not None
        and snapshots.min() < length
        and snapshots.max() < length + MAX_NUMBERED_SPAN
    }
    if not fits:
        raise InputError(
            f"{rows.name}: the times are neither {' nor '.join(_MEANINGS.values())}: they begin "
            "outside its time span, or go on far beyond it. Remove such rows, or insist with "
            "--generated-times snapshots|original."
        )
    # A reading that ends just where the original does beats one that overruns it. Otherwise not
    # even an original numbered from 1 could be compared with itself.
    earliest_end = min(fits, key=lambda name: fits[name].max())
    ends = sorted(snapshots.max() for snapshots in fits.values())
    if len({tuple(s) for s in fits.values()}) == 1 or ends[0] == length - 1 < ends[1]:
        return earliest_end
    raise InputError(
        f"{rows.name}: the times could be {' or '.join(_MEANINGS.values())}, and the two give "
        "different graphs. Choose with --generated-times snapshots|original."
    )
