"""The first stage of the DTW search in plain torch, for a GPU. In float64, TF32 never applies."""

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import Floats
from tggbench.metrics.privacy.nearest.bounds import Terms

_CELLS_AT_ONCE = 1 << 23
"""One row of the tables of a batch of pairs. A batch holds about 200 bytes for each."""
_ROWS_AT_ONCE = 8
_ROUNDING = 2.0**-50


def warp_all(queries: Terms, candidates: Terms, device: str) -> Floats:
    """Q x C: DTW over terms, of every query with every candidate."""
    ours, heights = _on(device, queries)
    theirs, lengths = _on(device, candidates)
    at_once = max(1, _CELLS_AT_ONCE // (len(ours) * theirs.shape[1]))
    batches = torch.split(theirs, at_once), torch.split(lengths, at_once)
    parts = [
        _warp(ours, heights, part[:, : int(ends.max())], ends.expand(len(ours), -1))
        for part, ends in zip(*batches, strict=True)
    ]
    return torch.cat(parts, dim=1).cpu().numpy()


def warp_each(queries: Terms, candidates: Terms, device: str) -> Floats:
    """Q x K: the same, where the candidates are K for each query in turn."""
    ours, heights = _on(device, queries)
    theirs, lengths = (torch.unflatten(p, 0, (len(ours), -1)) for p in _on(device, candidates))
    return _warp(ours, heights, theirs, lengths).cpu().numpy()


def _on(device: str, terms: Terms) -> tuple[Tensor, Tensor]:
    values, lengths = (torch.from_numpy(np.asarray(part)).to(device) for part in terms)
    return values, lengths


def _warp(queries: Tensor, heights: Tensor, candidates: Tensor, lengths: Tensor) -> Tensor:
    """A row of every table at a time. ``candidates`` may have a first axis for the queries.

    A path enters a row at some column k and runs along it. With S the running sum of the row's
    costs, D[j] = S[j] + the least over k <= j of (entry[k] - S[k - 1]): two scans, and no loop.
    """
    columns = candidates.shape[-2]
    right = candidates.flatten(-3, -2).mT.double()
    # Column 0 stands before the table, and is open only above its first row.
    row = right.new_full((*lengths.shape, columns + 1), torch.inf)
    row[..., 0] = 0
    totals, summed = right.new_zeros(lengths.shape), right.new_zeros(lengths.shape)
    for top in range(0, queries.shape[1], _ROWS_AT_ONCE):
        products = queries[:, top : top + _ROWS_AT_ONCE].double() @ right
        tables = torch.unflatten(products, 2, (-1, columns))
        for height, costs in enumerate(tables.unbind(1), top + 1):
            sums = costs.cumsum(dim=2)
            entries = torch.minimum(row[..., :-1], row[..., 1:]).sub_(sums).add_(costs)
            row[..., 1:] = entries.cummin(dim=2).values.add_(sums)
            row[..., 0] = torch.inf
            summed += sums[..., -1].abs()
            ends = row.gather(2, lengths.unsqueeze(2)).squeeze(2)
            totals = torch.where(heights.unsqueeze(1) == height, ends, totals)
    # Less what the differences of running sums may have added, so that it stays a lower bound.
    return totals - summed * columns * _ROUNDING
