"""Placing the rows of a generated edge list on the original's time line."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.bins import Bins, scaled
from tggbench.errors import InputError
from tggbench.graph import MAX_SNAPSHOTS, TemporalGraph
from tggbench.io.parsing.binning import MAX_NUMBERED_SPAN
from tggbench.io.parsing.edgelist import EdgeList
from tggbench.io.parsing.spellings import Spellings, respelled_rows
from tggbench.io.parsing.ticks import ticks_of
from tggbench.io.parsing.times import Spelling, Times, parse_times

log = logging.getLogger(__name__)

_ROWS_LOOKED_AT, _FEW_ROWS = 10_000, 10
_MEANINGS = {"snapshots": "snapshot numbers from 0", "original": "values on the original's scale"}


def place_generated(rows: EdgeList, original: TemporalGraph, times: str | None) -> TemporalGraph:
    """Build the graph, which ends at its last edge. ``times`` of None means: work it out."""
    if not rows:
        return TemporalGraph([])
    bins = original.bins or Bins.numbered(original.num_snapshots)
    parsed, numbers = parse_either_way(rows.all_time_texts, rows.place, rows.spelling, bins)
    readings = {"snapshots": _as_snapshots(numbers), "original": _in_bins(parsed, bins)}
    is_free = times is None
    is_whole = len(rows.moments) == original.num_snapshots and not parsed.dates
    if is_free and is_whole and len(set(np.diff(np.sort(parsed.ticks)))) <= 1:
        # A folder with a file for each snapshot needs no scale, however its files are numbered.
        times = "snapshots"
        readings[times] = parsed.ticks.argsort(kind="stable").argsort(kind="stable")
    times = times or _only_fit(rows, readings, original.num_snapshots, parsed.note)
    held = original.interactions
    if held is not None and is_free and _are_equal(*readings.values()):
        times = "original"
    reading = readings[times]
    if reading is None:
        raise InputError(f"{rows.name}: the times cannot be {_MEANINGS[times]}.")
    snapshots = reading.astype(np.int64)[(numbers if times == "snapshots" else parsed).codes]
    if snapshots.min() < 0:
        row = int(snapshots.argmin())
        raise InputError(
            f"{rows.place(row)}: the time {rows.all_time_texts[row]} is in a bin that was dropped "
            "from the original as empty. Read the original with a --bin and no --drop-empty."
        )
    if not (rows.has_header or rows.moments):
        _refuse_other_order(rows, original, int(snapshots.max()) + 1)
    is_timed = times == "original" and not rows.has_spells
    rows.announce(parsed if times == "original" else None, keep_rows=is_timed and held is not None)
    log.warning("%s: reading the times as %s.", rows.name, _MEANINGS[times])
    if times == "original":
        rows.announce_touching_ends(parsed, bins)
    rows = respelled_rows(rows, original).with_tidy_ids(original.node_ids)
    rows.check_lookalike_ids()
    ids, length = rows.node_ids(), int(snapshots.max()) + 1
    events = rows.events(ids, snapshots)
    if held is None or not is_timed:
        if held is not None:
            log.warning("%s has no exact times, so it has no interactions to score.", rows.name)
        return TemporalGraph(events, node_ids=ids, num_snapshots=length)
    if held.amounts is not None and rows.weights is None:
        if rows.unread:
            raise InputError(
                f"{rows.name}: real amounts could hide in {list(rows.unread[:5])}. Name the column "
                "of amounts 'amount', or if there is none, remove those."
            )
        log.warning("%s has no amounts to score.", rows.name)
    bins = bins.resized(length)
    ticks = ticks_of(rows.name, parsed, events[:, 2], bins, held.resolution)
    own = rows.interactions(events[:, 0], events[:, 1], *ticks)
    return TemporalGraph.from_interactions(own, bins, node_ids=ids)


def _refuse_other_order(rows: EdgeList, original: TemporalGraph, length: int) -> None:
    """With no header, and its times taken for nodes, a copy would look like new data."""
    columns = [list(part[:_ROWS_LOOKED_AT]) for part in (*rows.ends, rows.time_texts)]
    spellings, bins = Spellings(original), original.bins or Bins.numbered(original.num_snapshots)

    def real_rows(one: int, other: int) -> int:
        return int(spellings.are_pairs(columns[one], columns[other]).sum())

    def has_real_times(column: Sequence[str]) -> bool:
        try:
            parsed, numbers = parse_either_way(column, rows.place, rows.spelling, bins)
        except InputError:
            return False
        readings = (_as_snapshots(numbers), _in_bins(parsed, bins))
        return any(r is not None and r.max() < bins.num_snapshots for r in readings)

    enough = max(2 * real_rows(0, 1), len(columns[0]) // 2, _FEW_ROWS)
    # Under new ids, the only sign is that node numbers make far too many snapshots.
    is_overlong = (
        length > 2 * original.num_snapshots and _FEW_ROWS < len({*columns[2]}) <= original.num_nodes
    )
    for time, node in ((0, 1), (1, 0)):
        if (is_overlong or real_rows(node, 2) > enough) and has_real_times(rows.ends[time]):
            raise InputError(
                f"{rows.name} has no header, and fits the original better with its times where "
                f"the {('sources', 'targets')[time]} were read. Give it a header, such as "
                "src,dst,t or t,src,dst."
            )


def in_bins_of(original: TemporalGraph, graph: TemporalGraph, name: str) -> TemporalGraph:
    """A graph that has its own snapshots. If it has exact times, they are cut as the original's."""
    ours, theirs, rows = original.bins, graph.bins, graph.interactions
    if ours is None or theirs is None:
        return graph
    if replace(ours.resized(theirs.num_snapshots), closed=theirs.closed) == theirs:
        return graph
    if rows and graph.features is None:
        step = rows.resolution
        ticks = scaled(rows.ticks, step.numerator)
        snapshots = _in_bins(
            Times(np.arange(len(rows)), ticks, step.denominator, theirs.dates), ours
        )
        if snapshots is not None and 0 <= snapshots.min() < ours.num_snapshots:
            log.warning("%s: its interactions are cut into the original's snapshots.", name)
            bins = ours.resized(int(snapshots.max()) + 1)
            return graph.with_interactions(rows, bins=bins, info=graph.info)
    if _cut(ours) != _cut(theirs):
        log.warning("%s was not cut into snapshots in the same way as the original.", name)
    return graph


def _cut(bins: Bins) -> tuple[object, ...]:
    return bins.width, bins.months, bins.num_snapshots < bins.count, bins.zone


def parse_either_way(
    texts: Sequence[str], place: Callable[[int], str], spelling: Spelling, bins: Bins
) -> tuple[Times, Times]:
    """The times in the kind that ``bins`` has, and as plain numbers, as far as they can be.

    The original's time format is tried first, but another program may have used another.
    """
    parses, refusals = [], []
    spelling = replace(spelling, zone=spelling.zone or bins.zone)
    for time_format in dict.fromkeys([spelling.time_format, None, "number"]):
        try:
            parses.append(parse_times(texts, place, replace(spelling, time_format=time_format)))
        except InputError as error:
            refusals.append(error)
    if not parses:
        raise refusals[0]
    alike = next((times for times in parses if times.dates == bins.dates), parses[0])
    return alike, next((times for times in parses if not times.dates), alike)


def _are_equal(one: AnyArray | None, other: AnyArray | None) -> bool:
    return one is not None and other is not None and np.array_equal(one, other)


def _as_snapshots(times: Times) -> AnyArray | None:
    if not times.are_integers or times.first < 0 or times.last >= MAX_SNAPSHOTS:
        return None
    return times.ticks


def _in_bins(times: Times, bins: Bins) -> AnyArray | None:
    """The snapshot of each distinct time, or -1 in a bin that the original dropped."""
    if times.dates != bins.dates:
        return None
    numbers = bins.locate(times.ticks, times.scale)
    overrun = max(0, int(numbers.max()) + 1 - bins.count)
    if numbers.min() < 0 or bins.num_snapshots + overrun > MAX_SNAPSHOTS:
        return None
    return bins.snapshots_of(numbers)


def _only_fit(rows: EdgeList, readings: dict[str, AnyArray | None], length: int, note: str) -> str:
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
            f"--generated-times snapshots|original. {note}".rstrip()
        )
    # A reading that ends just where the original does beats one that overruns it. Otherwise not
    # even an original numbered from 1 could be compared with itself.
    earliest_end = min(fits, key=lambda name: fits[name].max())
    ends = sorted(snapshots.max() for snapshots in fits.values())
    if len(fits) == 1 or _are_equal(*fits.values()) or ends[0] == length - 1 < ends[1]:
        return earliest_end
    raise InputError(
        f"{rows.name}: the times could be {' or '.join(_MEANINGS.values())}, and the two give "
        "different graphs. Choose with --generated-times snapshots|original."
    )
