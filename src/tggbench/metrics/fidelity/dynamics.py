"""The dynamics scores: whether edges last, return and arise as the original's do."""

from functools import cached_property

import numpy as np

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.graph import TemporalGraph
from tggbench.metrics.history import History, waits
from tggbench.scores import Scores

PARTS = ("persistence", "runs", "returns", "novelty", "closure", "activity", "rhythm", "trend")
SUMMARY = "summary/dynamics"
NAMES = (*(f"dynamics/{part}" for part in PARTS), SUMMARY)
_OCTAVES = 64
_MAX_LAG = 24
_PERIODS = 8


class Dynamics:
    """Eight gaps from 0 to 1 and their mean, over the original's snapshots. Ids play no part.

    Here the real edge always persists, and the generated one never does:

    >>> real = TemporalGraph([(0, 1, 0), (0, 1, 1)])
    >>> scores = Dynamics(real).score(TemporalGraph([(0, 1, 0), (1, 2, 1)])).scores
    >>> scores["dynamics/persistence"], scores["dynamics/trend"]
    (1.0, 0.0)
    """

    def __init__(self, original: TemporalGraph) -> None:
        self._original, self._snapshots = original, original.num_snapshots

    def score(self, generated: TemporalGraph) -> Scores:
        snapshots = self._snapshots
        if not self._original.num_edges:
            return Scores(reasons=dict.fromkeys(NAMES, "The original has no edges."))
        if snapshots < 2:
            return Scores(reasons=dict.fromkeys(NAMES, "The original has a single snapshot."))
        events = generated.events[: generated.offsets[min(snapshots, generated.num_snapshots)]]
        gaps = [1.0] * len(PARTS)
        if len(events):
            ours, theirs = self._reference, describe(events, snapshots)
            gaps = [_gap(part, ours[part], theirs[part]) for part in PARTS]
        result = Scores(dict(zip(NAMES, [*gaps, sum(gaps) / len(gaps)], strict=True)))
        if generated.num_snapshots != snapshots:
            change = "cut" if generated.num_snapshots > snapshots else "filled with empty snapshots"
            note = f"The generated graph was {change} to the original's length, {snapshots:,}."
            result.notes = dict.fromkeys(NAMES, note)
        return result

    @cached_property
    def _reference(self) -> dict[str, AnyArray]:
        return describe(self._original.events, self._snapshots)


def describe(events: Ints, snapshots: int) -> dict[str, AnyArray]:
    """By part, a histogram of counts; for ``rhythm``, the autocorrelations."""
    history = History(events, snapshots)
    sizes = np.bincount(events[:, 2], minlength=snapshots)
    run_ends = np.flatnonzero(history.waits != 1)
    persisting = len(events) - len(run_ends)
    firsts = events[history.is_first][sizes[0] :]
    return {
        "persistence": np.array([persisting, sizes[:-1].sum() - persisting]),
        "runs": _by_octave(np.diff(run_ends, prepend=-1)),
        "returns": _by_octave((history.waits[run_ends] - 1).clip(0)),
        "novelty": np.array([len(firsts), sizes[1:].sum() - len(firsts)]),
        "closure": _closure(history, firsts),
        "activity": _activity(history),
        "rhythm": _autocorrelations(sizes),
        "trend": np.bincount(_PERIODS * events[:, 2] // snapshots, minlength=_PERIODS),
    }


def hellinger(first: AnyArray, second: AnyArray) -> float:
    """Between two histograms, each scaled to sum to 1. An empty one equals only another.

    >>> round(hellinger(np.array([3, 0]), np.array([1, 3])) ** 2, 9)
    0.5
    """
    if not (first.any() and second.any()):
        return float(first.any() or second.any())
    gaps = np.sqrt(first / first.sum()) - np.sqrt(second / second.sum())
    return min(1.0, float(np.sqrt(np.square(gaps).sum() / 2)))


def _gap(part: str, ours: AnyArray, theirs: AnyArray) -> float:
    if part == "rhythm":
        return min(1.0, float(np.sqrt(np.square(ours - theirs).mean())))
    return hellinger(ours, theirs)


def _by_octave(numbers: Ints) -> Ints:
    _, bit_lengths = np.frexp(numbers)
    return np.bincount(bit_lengths, minlength=_OCTAVES)


def _closure(history: History, firsts: Ints) -> Ints:
    """New pairs whose ends shared a partner just before, only in the union so far, or never."""
    closing = firsts[history.first_contacts.share_a_partner(firsts[:, :2], 0, firsts[:, 2])]
    times = closing[:, 2]
    recent = history.contacts.share_a_partner(closing[:, :2], times - 1, times).sum()
    return np.array([recent, len(closing) - recent, len(firsts) - len(closing)])


def _activity(history: History) -> Ints:
    nodes, times = history.contacts.nodes, history.contacts.times
    is_visit = np.append(True, (nodes[1:] != nodes[:-1]) | (times[1:] != times[:-1]))
    return _by_octave(waits(nodes[is_visit], times[is_visit]))


def _autocorrelations(sizes: Ints) -> Floats:
    swings = sizes - sizes.mean()
    lags = range(1, min(_MAX_LAG, len(sizes) // 2) + 1)
    # The edges count as noise, so that a nearly flat series has no rhythm.
    spread = swings @ swings + sizes.sum()
    return np.array([swings[lag:] @ swings[:-lag] / spread for lag in lags])
