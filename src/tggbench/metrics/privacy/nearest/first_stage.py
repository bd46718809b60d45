"""DTW over the terms of ``Bounds``: in SIMD lanes, or else on the given device of torch's."""

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.metrics.privacy.nearest.bounds import Bounds, Singles, Terms
from tggbench.metrics.privacy.nearest.lanes import LANES, in_lanes, warp_lanes


class FirstStage:
    """Holds the terms of the chosen ``nodes``, which are best sorted by their cut lengths."""

    def __init__(self, series: Singles, nodes: Ints, bounds: Bounds, device: str | None) -> None:
        self._bounds, self._device = bounds, device
        self._parts = (
            [bounds.candidate_terms(series[nodes])] if device else _blocks(series, nodes, bounds)
        )

    def warp(self, queries: Singles) -> Floats:
        """Q x C: each query with every candidate."""
        terms = self._bounds.query_terms(queries)
        if not self._device:
            return warp_lanes(terms, self._parts)
        from tggbench.metrics.privacy.nearest.first_stage_gpu import warp_all

        return warp_all(terms, self._parts[0], self._device)


def warp_chosen(
    queries: Singles, series: Singles, chosen: Ints, bounds: Bounds, device: str | None
) -> Floats:
    """Q x K: each query with the series in its own row of ``chosen``."""
    if not device:
        return np.vstack(
            [
                FirstStage(series, nodes, bounds, None).warp(query[None])
                for query, nodes in zip(queries, chosen, strict=True)
            ]
        )
    from tggbench.metrics.privacy.nearest.first_stage_gpu import warp_each

    candidates = bounds.candidate_terms(series[chosen.ravel()])
    return warp_each(bounds.query_terms(queries), candidates, device)


def _blocks(series: Singles, nodes: Ints, bounds: Bounds) -> list[Terms]:
    starts = range(0, len(nodes), LANES)
    return [in_lanes(bounds.candidate_terms(series[nodes[at : at + LANES]])) for at in starts]
