"""The maximum mean discrepancy between two graphs' windows of time, under Temp-G3NTK.

Each graph is cut into windows of four snapshots, which the kernel compares with the mean readout.
The score is the unbiased estimate of MMD^2, so a copy lies a little below 0. Lower is better.
There is no p-value: the windows of one sequence depend on each other, and a permutation test on
them rejects far too often.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from threadpoolctl import threadpool_limits

from tggbench.arrays import Floats, Ints
from tggbench.graph import TemporalGraph, require_graph
from tggbench.kernel.bags import Bags
from tggbench.kernel.features import Contacts, encode_times, unit
from tggbench.kernel.gram import Nystrom, gram, require_device
from tggbench.kernel.settings import KernelSettings
from tggbench.scores import Scores

_NAMES = ("kernel/mmd", "kernel/mmd_plain")
_WINDOW = 4
_MAX_WINDOWS = 1_000
_MAX_EXACT_ROWS = 30_000
_LANDMARKS = 1_024
_SAME_WINDOW = 1e-11
_KERNEL = KernelSettings(readout="mean")


@dataclass(frozen=True)
class _Windows:
    """A graph's windows as bags, under each score's name."""

    bags: dict[str, Bags]
    total: int
    """How many windows the graph has, of which the bags may be a selection."""

    @classmethod
    def of(cls, graph: TemporalGraph) -> Self:
        total = graph.num_snapshots // _WINDOW
        count = min(total, _MAX_WINDOWS)
        starts = np.arange(count) * total // count * _WINDOW
        spans = map(slice, graph.offsets[starts], graph.offsets[starts + _WINDOW])
        contacts = Contacts.of([graph.events[span] for span in spans], starts + _WINDOW - 1)
        plain = _when_active(contacts)
        features = zip(_NAMES, (_with_structure(plain, contacts), plain), strict=True)
        return cls(
            {name: Bags.of_graphs(rows, contacts, _KERNEL) for name, rows in features}, total
        )


class Mmd:
    """Scores any number of graphs against one original. They may differ in nodes and length."""

    def __init__(self, original: TemporalGraph, *, seed: int = 0, device: str = "auto") -> None:
        require_graph(original)
        require_device(device)
        self.original, self.seed, self.device = original, seed, device
        self._original_grams: dict[str, Floats] = {}

    def score(self, generated: TemporalGraph) -> Scores:
        require_graph(generated)
        for whose, graph in (("The original", self.original), ("The generated graph", generated)):
            if lack := _lack(graph):
                return Scores(reasons=dict.fromkeys(_NAMES, f"{whose} {lack}."))
        result = Scores()
        with threadpool_limits(1, "blas"):
            ours, theirs = self._windows, _Windows.of(generated)
            for name in _NAMES:
                first, second = ours.bags[name], theirs.bags[name]
                notes = []
                if max(ours.total, theirs.total) > _MAX_WINDOWS:
                    notes.append(f"It uses {_MAX_WINDOWS:,} evenly spaced windows of a long graph.")
                if len(first.rows) + len(second.rows) <= _MAX_EXACT_ROWS:
                    pooled = self._exact(name, first, second)
                else:
                    pooled = self._estimate(first, second)
                    notes.append(f"It is a Nystrom estimate from {_LANDMARKS:,} sampled nodes.")
                result.scores[name] = _unbiased_mmd(pooled, len(first))
                if notes:
                    result.notes[name] = " ".join(notes)
        return result

    @cached_property
    def _windows(self) -> _Windows:
        return _Windows.of(self.original)

    def _exact(self, name: str, ours: Bags, theirs: Bags) -> Floats:
        if name not in self._original_grams:
            self._original_grams[name] = gram(ours, ours, _KERNEL, self.device)
        across = gram(ours, theirs, _KERNEL, self.device)
        among_theirs = gram(theirs, theirs, _KERNEL, self.device)
        return np.block([[self._original_grams[name], across], [across.T, among_theirs]])

    def _estimate(self, ours: Bags, theirs: Bags) -> Floats:
        # Landmarks from the original alone would hide whatever is unlike it.
        nystrom = Nystrom.draw([ours, theirs], _LANDMARKS, _KERNEL, self.seed)
        points = np.vstack([nystrom.embed(bags, self.device) for bags in (ours, theirs)])
        return points @ points.T


def _lack(graph: TemporalGraph) -> str | None:
    if graph.num_snapshots < 2 * _WINDOW:
        return f"has fewer than {2 * _WINDOW} snapshots, so not two windows of {_WINDOW}"
    if not graph.num_edges:
        return "has no edges"
    if not graph.offsets[graph.num_snapshots // _WINDOW * _WINDOW]:
        return f"has no edges in a whole window of {_WINDOW} snapshots"
    return None


def _when_active(contacts: Contacts) -> Floats:
    """x_v. A window has four lags, so in a basis of their codes four numbers say all of it."""
    codes = np.linalg.qr(encode_times(np.arange(_WINDOW), _KERNEL).T).R.T
    return unit(contacts.tally(_WINDOW - 1 - contacts.times % _WINDOW, _WINDOW) @ codes)


def _with_structure(when: Floats, contacts: Contacts) -> Floats:
    """Add how many events and partners a node has, and then the same of its partners."""
    events, partners = np.bincount(contacts.nodes), contacts.links.sum(axis=1)
    own = np.hstack([when, _encode_counts(events), _encode_counts(partners)]) / np.sqrt(3)
    return np.hstack([own, unit(contacts.links @ own)])


def _encode_counts(counts: Ints) -> Floats:
    angles = np.outer(np.log1p(counts), (0.5, 1, 2))
    return unit(np.hstack([np.cos(angles), np.sin(angles)]))


def _unbiased_mmd(pooled: Floats, size: int) -> float:
    """MMD^2 between the first ``size`` windows and the rest, under exp(-E / median E).

    E is the squared distance under the pooled kernel, whose own entries are all nearly equal.
    """
    distances = pooled.diagonal()[:, None] + pooled.diagonal() - 2 * pooled
    distances[distances < _SAME_WINDOW] = 0
    pairs = distances[np.triu_indices(len(pooled), 1)]
    if not pairs.any():
        return 0.0
    # Where most windows are alike the median is 0, and that of the unlike pairs stands in.
    similarity = np.exp(-distances / (np.median(pairs) or np.median(pairs[pairs > 0])))
    within = [similarity[:size, :size], similarity[size:, size:]]
    means = [(block.sum() - len(block)) / (len(block) * (len(block) - 1)) for block in within]
    return float(sum(means) - 2 * similarity[:size, size:].mean())
