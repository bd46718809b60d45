"""Gram matrices between bags of nodes, exact in tiles or estimated from landmarks."""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Self

import numpy as np
from threadpoolctl import ThreadpoolController

from tggbench.arrays import Floats
from tggbench.compiled import map_in_threads, thread_count
from tggbench.kernel.bags import Bags
from tggbench.kernel.recursion import add_tile
from tggbench.kernel.settings import KernelSettings, NodeSettings
from tggbench.training.devices import check_device, note_device

_TILE = 256
# About a millisecond on one core. Less work would not pay for the trip to a GPU and back.
_PAIRS_FOR_A_GPU = 2e5
# About ten seconds. Less would not pay for importing torch, only to look for a GPU.
_PAIRS_FOR_TORCH = 2e9
_SMALLEST_EIGENVALUE = 1e-7


def require_device(device: str) -> None:
    """Refuse an unknown or absent device before any long work."""
    check_device(device)
    if device == "cuda":
        _finds_gpu(device)


def gram(first: Bags, second: Bags, settings: NodeSettings, device: str = "cpu") -> Floats:
    """The exact kernel between each bag of ``first`` and each of ``second``.

    If they are one object, only half of the pairs of rows are computed.
    """
    pairs = len(first.rows) * len(second.rows) / (2 if first is second else 1)
    if _uses_gpu(device, pairs):
        from tggbench.kernel.gpu import sum_tiles

        note_device("cuda")
        sums = sum_tiles(first, second, settings, "cuda")
    else:
        sums = _sum_tiles(first, second, settings)
    return sums + sums.T if first is second else sums


def full_gram(bags: Bags, settings: KernelSettings, seed: int, device: str) -> Floats:
    """The kernel between all the bags, estimated if the settings give a number of landmarks."""
    if settings.landmarks is None:
        return gram(bags, bags, settings, device)
    points = Nystrom.draw([bags], settings.landmarks, settings, seed).embed(bags, device)
    return points @ points.T


def normalised(matrix: Floats, row_norms: Floats, column_norms: Floats) -> Floats:
    """K(G, G') / sqrt(K(G, G) K(G', G')), given those two. A graph with no events gives 0."""
    scale = np.sqrt(np.outer(row_norms, column_norms))
    return matrix / np.where(scale > 0, scale, 1)


@dataclass(frozen=True)
class Nystrom:
    """Maps bags to points whose inner products estimate the kernel, at a cost linear in rows."""

    landmarks: Bags
    whitening: Floats
    settings: NodeSettings

    @classmethod
    def draw(cls, sources: Sequence[Bags], count: int, settings: NodeSettings, seed: int) -> Self:
        """Take an equal share of the landmarks from each source, favouring its heavy rows."""
        rng = np.random.default_rng(seed)
        chosen = []
        for bags in sources:
            # The first to ring among exponential clocks are a weighted draw without replacement.
            rings = rng.exponential(size=len(bags.rows)) / bags.counts.sum(axis=1)
            chosen.append(bags.rows[np.argsort(rings, kind="stable")[: count // len(sources)]])
        landmarks = Bags.of_nodes(np.concatenate(chosen))
        values, vectors = np.linalg.eigh(gram(landmarks, landmarks, settings))
        kept = values > _SMALLEST_EIGENVALUE * values.max(initial=0)
        return cls(landmarks, vectors[:, kept] / np.sqrt(values[kept]), settings)

    def embed(self, bags: Bags, device: str = "cpu") -> Floats:
        return gram(self.landmarks, bags, self.settings, device).T @ self.whitening


def _uses_gpu(device: str, pairs: float) -> bool:
    least = _PAIRS_FOR_A_GPU if device == "cuda" or "torch" in sys.modules else _PAIRS_FOR_TORCH
    return device != "cpu" and pairs >= least and _finds_gpu(device)


def _finds_gpu(device: str) -> bool:
    from tggbench.kernel.gpu import is_available

    return is_available(device)


def _sum_tiles(first: Bags, second: Bags, settings: NodeSettings) -> Floats:
    sums = np.zeros((len(first), len(second)))
    starts, threads = range(0, len(first.rows), _TILE), thread_count()
    with _libraries().limit(limits=1, user_api="blas"):
        # A few strips at a time bound the memory, and adding them in order fixes the rounding.
        for done in range(0, len(starts), threads):
            batch = starts[done : done + threads]
            strips = map_in_threads(partial(_strip, first, second, settings), batch)
            for start, strip in zip(batch, strips, strict=True):
                sums += first.counts[start : start + _TILE].T @ strip.T
    return sums


def _strip(first: Bags, second: Bags, settings: NodeSettings, start: int) -> Floats:
    """The kernel between each bag of ``second`` and one tile's rows of ``first``."""
    columns = np.ascontiguousarray(first.rows[start : start + _TILE].T)
    strip = np.zeros((len(second), columns.shape[1]))
    offsets, bags, counts = second.counts.indptr, second.counts.indices, second.counts.data
    options = settings.layers, float(settings.skip), settings.jumping_knowledge
    for top in range(start if first is second else 0, len(second.rows), _TILE):
        cosines = second.rows[top : top + _TILE] @ columns
        add_tile(cosines, offsets[top:], bags, counts, strip, *options)
        if first is second and top == start:
            strip /= 2  # the transpose brings this tile a second time
    return strip


@cache
def _libraries() -> ThreadpoolController:
    """Finding the loaded libraries takes longer than a small Gram matrix."""
    return ThreadpoolController()
