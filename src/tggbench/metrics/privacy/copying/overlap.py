"""The scores of the group ``overlap``. Each is a lower bound on what was copied."""

from typing import Any

import numpy as np

from tggbench.graph import TemporalGraph
from tggbench.metrics.privacy.copying import disclosure
from tggbench.metrics.privacy.copying.alignment import Side, by_id
from tggbench.metrics.privacy.copying.strategy import (
    LARGE_NOTE,
    alignments,
    best_alignment,
    is_large,
)
from tggbench.scores import Scores

_BY_ID = ("privacy/edge_overlap", "privacy/pair_overlap")
_MATCHED = {
    "privacy/snapshot_overlap": "snapshot_overlap",
    "privacy/matched_overlap": "edge_overlap",
    "privacy/matched_pair_overlap": "pair_overlap",
}
_LUCKY_EDGES = 5


class Overlap:
    """``seed`` chooses the pairs that ``privacy/copied`` hides.

    >>> real = TemporalGraph([(0, 1, 0), (1, 2, 1), (2, 3, 1)])
    >>> swapped = TemporalGraph([(0, 1, 1), (1, 2, 0), (2, 3, 0)])
    >>> scores = Overlap(real).score(swapped).scores
    >>> scores["privacy/edge_overlap"], scores["privacy/snapshot_overlap"]
    (0.0, 1.0)
    """

    def __init__(self, original: TemporalGraph, seed: int = 0) -> None:
        self._real = Side(original)
        self._persistence = _persistence(self._real)
        sides = None if original.sides is None else original.sides[original.linked_nodes]
        self._disclosure = disclosure.Disclosure(self._real, sides, seed)

    def score(self, generated: TemporalGraph) -> Scores:
        if not generated.num_edges:
            names = (*_MATCHED, *_BY_ID, "summary/copying", *disclosure.NAMES)
            return Scores(reasons=dict.fromkeys(names, "The generated graph has no edges."))
        sample = Side(generated)
        result = self.overlaps(sample)
        result.update(self.disclosures(sample))
        return result

    def disclosures(self, sample: Side) -> Scores:
        """The scores that are read against chance."""
        return self._disclosure.score(by_id(sample, self._real))

    def overlaps(self, sample: Side) -> Scores:
        """The plain shares of edges and pairs, and ``summary/copying``."""
        found = alignments(sample, self._real)
        result = Scores({n: max(getattr(a, part) for a in found) for n, part in _MATCHED.items()})
        given = found[0]
        if (given.matching >= 0).any():
            result.scores |= zip(_BY_ID, (given.edge_overlap, given.pair_overlap), strict=True)
        else:
            result.reasons |= dict.fromkeys(_BY_ID, "The two graphs have no node id in common.")

        known = self._persistence
        if known is None:
            result.reasons["summary/copying"] = "The original has no edge after its first snapshot."
        elif known == 1:
            result.reasons["summary/copying"] = "The original never gains an edge."
        else:
            beyond = max(0.0, result.scores["privacy/snapshot_overlap"] - known)
            result.scores["summary/copying"] = beyond / (1 - known)
        if is_large(sample, self._real):
            result.notes = {name: LARGE_NOTE for name in result.scores if name not in _BY_ID}
        return result

    def most_exposed(self, generated: TemporalGraph, count: int) -> list[dict[str, Any]]:
        """The real nodes whose edges are most fully repeated. This names real ids."""
        if not generated.num_edges:
            return []
        real, best = self._real, best_alignment(Side(generated), self._real)
        edges = np.bincount(real.events[:, :2].ravel())
        repeated = np.bincount(real.events[best.repeated, :2].ravel(), minlength=real.size)
        # The constant keeps a node whose only edge was hit by luck from heading the list.
        order = np.argsort(-repeated / (edges + _LUCKY_EDGES), kind="stable")[:count]
        return [
            {"node": real.ids[node], "repeated": int(repeated[node]), "edges": int(edges[node])}
            for node in order
            if repeated[node]
        ]


def _persistence(real: Side) -> float | None:
    """The share of the edges after the first snapshot that were in the snapshot before."""
    later = real.timed_keys[real.offsets[1] :]
    return float(np.isin(later - len(real.pairs), real.timed_keys).mean()) if len(later) else None
