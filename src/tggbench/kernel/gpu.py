"""The tiles of ``gram`` in torch. They are in float64, so TF32 never applies."""

import numpy as np
import torch
from scipy import sparse

from tggbench.arrays import Floats
from tggbench.kernel.bags import Bags
from tggbench.kernel.recursion import ALIGNED
from tggbench.kernel.settings import NodeSettings
from tggbench.training.runtime import resolve_device

_TILE = 4096


def is_available(device: str) -> bool:
    """Whether ``auto`` finds a GPU. For ``cuda`` it is an error to find none."""
    return resolve_device(device) == "cuda"


def sum_tiles(first: Bags, second: Bags, settings: NodeSettings, device: str) -> Floats:
    """The Gram matrix; or, if the bags are one object, a half that its transpose completes."""
    first_tiles = _tiles(first, device)
    second_tiles = first_tiles if first is second else _tiles(second, device)
    sums = torch.zeros((len(first), len(second)), dtype=torch.float64, device=device)
    for number, (columns, first_counts) in enumerate(first_tiles):
        strip = sums.new_zeros((len(second), len(columns)))
        for rows, counts in second_tiles[number if first is second else 0 :]:
            strip += torch.sparse.mm(counts, _kappa(rows @ columns.T, settings))
            if rows is columns:
                strip /= 2
        sums += torch.sparse.mm(first_counts, strip.T)
    return sums.cpu().numpy()


def _tiles(bags: Bags, device: str) -> list[tuple[torch.Tensor, torch.Tensor]]:
    parts = [slice(start, start + _TILE) for start in range(0, len(bags.rows), _TILE)]
    return [
        (torch.tensor(bags.rows[part], device=device), _tensor(bags.counts[part].T).to(device))
        for part in parts
    ]


def _tensor(matrix: sparse.csc_array) -> torch.Tensor:
    entries = matrix.tocoo()
    places = torch.tensor(np.array(entries.coords, dtype=np.int64))
    values = torch.tensor(entries.data)
    return torch.sparse_coo_tensor(places, values, entries.shape, check_invariants=True).coalesce()


def _kappa(cosines: torch.Tensor, settings: NodeSettings) -> torch.Tensor:
    covariance = tangent = total = cosines
    for _ in range(settings.layers):
        r = torch.where(covariance.abs() > ALIGNED, covariance.sign(), covariance)
        derivative = 1 - r.arccos() / torch.pi
        covariance = r * derivative + ((1 - r) * (1 + r)).sqrt() / torch.pi
        tangent = tangent * (derivative + float(settings.skip)) + covariance
        total = total + tangent
    return total if settings.jumping_knowledge else tangent
