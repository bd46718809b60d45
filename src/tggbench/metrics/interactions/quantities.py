"""What the scores of direction, amounts and timing measure, and how two of each are compared."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

import numpy as np
from scipy.stats import spearmanr, wasserstein_distance

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.metrics.interactions.rows import Rows, common_divisor, rescaled
from tggbench.waits import pooled_waits

Quantity: TypeAlias = AnyArray | float | str
"""A sample, a histogram or a number; or else what the rows lack, to end a sentence with."""

_HOUR, _HOURS = 3600, 24
_TAIL_SHARE, _LEAST_TAIL = 100, 20
_AMOUNTS = ("values", "negative", "tail", "out_strength", "in_strength", "frequency")


def gap(real: AnyArray, generated: AnyArray) -> float:
    """A distance from 0 to 1 between samples, which keeps signs, tames tails and has no unit.

    >>> round(gap(np.array([1, 2, 3]), np.array([2, 4, 6])), 4)
    0.2367
    """
    scale = np.median(np.abs(real[real != 0])) if real.any() else 1
    # Sorted, so that rounding does not depend on the order of the nodes.
    x, y = (np.sort(np.arcsinh(sample / scale)) for sample in (real, generated))  # ties are equal
    size = np.abs(x).mean() + np.abs(y).mean()
    return min(1.0, float(wasserstein_distance(x, y) / size)) if size else 0.0


def total_variation(real: AnyArray, generated: AnyArray) -> float:
    return min(1.0, float(np.abs(real / real.sum() - generated / generated.sum()).sum() / 2))


def _difference(real: float, generated: float) -> float:
    return abs(real - generated)


def _half_difference(real: float, generated: float) -> float:
    return abs(real - generated) / 2


_NOT_BY_GAP: dict[str, Callable[[Any, Any], float]] = {
    "direction/reciprocity": _difference,
    "amounts/negative": _difference,
    "amounts/frequency": _half_difference,
    "timing/burstiness": _half_difference,
    "timing/time_of_day": total_variation,
}


def distance(name: str, real: Quantity, generated: Quantity) -> float:
    return _NOT_BY_GAP.get(name, gap)(real, generated)


def quantities(rows: Rows, are_dates: bool) -> dict[str, Quantity]:
    """By the name of its score. There must be a row."""
    size = int(max(rows.sources.max(), rows.targets.max())) + 1
    keys = np.minimum(rows.sources, rows.targets) * size + np.maximum(rows.sources, rows.targets)
    pairs = np.unique(keys, return_inverse=True)[1]
    families = {
        "direction": _direction(rows, pairs),
        "amounts": _amounts(rows, pairs),
        "timing": _timing(rows, pairs, are_dates),
    }
    return {f"{family}/{name}": q for family, parts in families.items() for name, q in parts}


def _direction(rows: Rows, pairs: Ints) -> Iterator[tuple[str, Quantity]]:
    _, arcs = np.unique(2 * pairs + (rows.sources > rows.targets), return_index=True)
    yield "reciprocity", 2 * (len(arcs) - int(pairs.max()) - 1) / len(arcs)
    size = max(rows.sources.max(), rows.targets.max()) + 1
    out, into = (np.bincount(ends[arcs], minlength=size) for ends in (rows.sources, rows.targets))
    yield "out_degree", out[out + into > 0]
    yield "in_degree", into[out + into > 0]


def _amounts(rows: Rows, pairs: Ints) -> Iterator[tuple[str, Quantity]]:
    if rows.amounts is None:
        yield from ((name, "amounts") for name in _AMOUNTS)
        return
    # Whole numbers add up exactly, so sums that cancel are 0 and equal means tie.
    divisor = common_divisor(rows.amounts)
    counts, unit = (rows.amounts // divisor).astype(np.float64), divisor / 10**rows.decimals
    yield "values", counts * unit
    yield "negative", float((counts < 0).mean())
    largest = max(_LEAST_TAIL, -(-len(counts) // _TAIL_SHARE))
    yield "tail", np.sort(np.abs(counts))[-largest:] * unit  # ties are equal
    for name, ends in (("out_strength", rows.sources), ("in_strength", rows.targets)):
        yield name, np.bincount(ends, counts)[np.bincount(ends) > 0] * unit
    frequency = np.bincount(pairs)
    means = np.bincount(pairs, counts) / frequency
    if np.ptp(frequency) and np.ptp(means):
        order = np.lexsort((means, frequency))  # so that rounding does not depend on the ids
        yield "frequency", float(spearmanr(frequency[order], means[order]).statistic)
    else:
        yield "frequency", "pairs that differ both in their count and in their mean amount"


def _timing(rows: Rows, pairs: Ints, are_dates: bool) -> Iterator[tuple[str, Quantity]]:
    if len(waits := _in_time(pooled_waits(rows.sources, rows.ticks), rows)):
        yield "gaps", waits
        yield "burstiness", float((waits.std() - waits.mean()) / (waits.std() + waits.mean()))
    else:
        yield from ((name, "sender with two times") for name in ("gaps", "burstiness"))
    if are_dates and rows.step % (_HOUR * _HOURS):
        hours = rescaled(rows.ticks, rows.step / _HOUR) % _HOURS
        yield "time_of_day", np.bincount(hours, minlength=_HOURS)
    else:
        yield "time_of_day", "dates that are finer than a day"
    replies = _in_time(_reply_waits(rows, pairs), rows)
    yield "reply", replies if len(replies) else "interaction that is followed by its reverse"


def _in_time(waits: Ints, rows: Rows) -> Floats:
    # Unsigned, since a wait between the two ends of 64 bits has wrapped round.
    return np.sort(waits.view(np.uint64)).astype(np.float64) * float(rows.step)  # ties are equal


def _reply_waits(rows: Rows, pairs: Ints) -> Ints:
    """From each time of a pair to its next, unless both hold the same single direction."""
    order = np.argsort(pairs, kind="stable")
    pairs, ticks = pairs[order], rows.ticks[order]
    moments = np.flatnonzero(np.append(True, (np.diff(pairs) != 0) | (np.diff(ticks) != 0)))
    ways = np.bitwise_or.reduceat(np.where(rows.sources < rows.targets, 1, 2)[order], moments)
    is_reply = (np.diff(pairs[moments]) == 0) & (ways[:-1] | ways[1:] == 3)
    waits: Ints = np.diff(ticks[moments])[is_reply]
    return waits
