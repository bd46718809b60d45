"""The scorers of the groups ``interactions`` and ``motifs``."""

from fractions import Fraction

import numpy as np

from tggbench.arrays import Ints
from tggbench.graph import TemporalGraph
from tggbench.interactions import Interactions
from tggbench.metrics.interactions.histograms import histograms
from tggbench.metrics.interactions.motif_counts import count_motifs
from tggbench.metrics.interactions.quantities import distance, quantities, total_variation
from tggbench.metrics.interactions.replay import Replay
from tggbench.metrics.interactions.rows import Rows, step_of
from tggbench.scores import Scores
from tggbench.waits import default_delta

_MIX, _VOLUME = "motifs/mix", "motifs/volume"


class InteractionScorer:
    def __init__(self, original: TemporalGraph, given: Interactions, portraits: bool) -> None:
        self._step, self._portraits = step_of(given), portraits
        self._are_dates = bool(original.bins and original.bins.dates)
        self._real = quantities(Rows.of(given, self._step), self._are_dates)
        self._replay = Replay(original, given)

    def score(self, generated: TemporalGraph) -> Scores:
        rows, result = _rows_of(generated, self._step), self._replay.score(generated)
        found = quantities(rows, self._are_dates) if rows else {}
        for name, ours in self._real.items():
            theirs = found.get(name, "interactions")
            if isinstance(ours, str):
                result.reasons[name] = f"The original has no {ours}."
            elif isinstance(theirs, str):
                result.update(_lacking([name], theirs))
            else:
                result.scores[name] = distance(name, ours, theirs)
                if isinstance(ours, float) and isinstance(theirs, float):
                    result.values[name] = {"original": ours, "generated": theirs}
        if self._portraits and found:
            graphs = {"original": self._real, "generated": found}
            drawn = {whose: histograms(q, self._are_dates) for whose, q in graphs.items()}
            result.details["interactions"] = drawn
        return result


class MotifScorer:
    def __init__(self, given: Interactions, delta: float | None) -> None:
        self._step = step_of(given)
        rows = Rows.of(given, self._step)
        self._delta = (
            default_delta(rows.sources, rows.targets, rows.ticks)
            if delta is None
            else Fraction(str(delta)) // self._step
        )
        self._real = self._count(rows)

    def score(self, generated: TemporalGraph) -> Scores:
        delta = float(self._delta * self._step)
        if not self._real.any():
            why = f"The original has no motif within a delta of {delta:g}. Try --set delta=."
            return Scores(reasons=dict.fromkeys((_MIX, _VOLUME), why))
        rows = _rows_of(generated, self._step)
        grid = self._count(rows) if rows else np.zeros_like(self._real)
        ours, theirs = int(self._real.sum()), int(grid.sum())
        if theirs:
            volume = abs(ours - theirs) / (ours + theirs)
            result = Scores({_MIX: total_variation(self._real, grid), _VOLUME: volume})
        else:
            result = _lacking([_MIX, _VOLUME], "motif" if rows else "interactions")
        result.values[_VOLUME] = {"original": ours, "generated": theirs, "delta": delta}
        if rows:
            result.details["motifs"] = {"original": self._real.tolist(), "generated": grid.tolist()}
        return result

    def _count(self, rows: Rows) -> Ints:
        return count_motifs(rows.sources, rows.targets, rows.ticks, self._delta)


def _rows_of(graph: TemporalGraph, step: Fraction) -> Rows | None:
    if graph.interactions is None or not graph.num_edges:
        return None
    return Rows.of(graph.interactions, step)


def _lacking(names: list[str], what: str) -> Scores:
    note = f"It is 1 because the generated graph has no {what}."
    return Scores(dict.fromkeys(names, 1.0), notes=dict.fromkeys(names, note))
