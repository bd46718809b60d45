"""Transitions as tensors of indices. Their size is linear in the nodes and edges."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import Ints, adjacency, offsets_of
from tggbench.generators.age.layout import Layout
from tggbench.generators.neural.stepwise import Snapshot


class Frame(NamedTuple):
    """The rows of one snapshot that get a token, in CSR form, and all nodes' features."""

    nodes: Tensor
    offsets: Tensor
    columns: Tensor
    features: Tensor | None


class Choices(NamedTuple):
    """A table in which each line chooses some of its options, such as a row its columns."""

    owners: Tensor
    """For each line, the target's token that it belongs to."""
    limits: Tensor
    """For each line, how many options it has."""
    chosen: Tensor
    """The cells that the target holds, as positions in the flattened table."""
    old: Tensor
    """Those that the source held."""
    groups: list[int]
    """How many consecutive lines choose within each block of the options."""
    head_start: Tensor | None = None
    """For each column, the size of its own row, which was written before any that can choose it."""


class Pair(NamedTuple):
    source: Frame
    target: Frame
    anchors: Tensor
    """For each of the target's tokens, the nearest of the source's."""
    choices: dict[str, Choices]
    """``edges``; in the sparse variants also ``rows``; in the block variant also ``blocks``."""


def lower_rows(edges: Ints, nodes: int) -> tuple[Ints, Ints]:
    """The strictly lower triangle in CSR form: offsets and columns."""
    return offsets_of(edges[:, 1], nodes), edges[np.lexsort(edges.T), 0]


def copied_edges(source: Snapshot, layout: Layout) -> Ints:
    """The edges that get the copy term."""
    return source.edges[:0] if layout.variant == "plain" else source.edges


def source_frame(snapshot: Snapshot, layout: Layout) -> Frame:
    if layout.variant == "plain":
        return target_frame(snapshot, layout)
    offsets, columns, _ = adjacency(snapshot.edges[:, 0], snapshot.edges[:, 1], layout.nodes)
    return _frame(offsets, columns, snapshot, layout)


def target_frame(snapshot: Snapshot, layout: Layout) -> Frame:
    return _frame(*lower_rows(snapshot.edges, layout.nodes), snapshot, layout)


def make_pair(source: Snapshot, target: Snapshot, layout: Layout) -> Pair:
    before, after = source_frame(source, layout), target_frame(target, layout)
    rows, new, old = after.nodes.numpy(), target.edges, copied_edges(source, layout)
    choices = {"edges": _edge_choices(rows, new, old, layout)}
    if layout.is_sparse:
        choices["rows"] = _row_choices(rows, old, layout)
    if layout.variant == "block":
        choices["blocks"] = _block_choices(rows, new, old, layout)
    anchors = np.append(0, 1 + np.searchsorted(before.nodes.numpy(), rows))
    return Pair(before, after, torch.from_numpy(anchors), choices)


def endless_batches(
    pairs: Sequence[Pair], size: int, rng: np.random.Generator
) -> Iterator[list[Pair]]:
    """Full batches from one shuffle after another, so that every pair counts equally."""
    size = min(size, len(pairs))
    waiting: list[int] = []
    while True:
        if len(waiting) < size:
            waiting += rng.permutation(len(pairs)).tolist()
        yield [pairs[waiting.pop(0)] for _ in range(size)]


def _frame(offsets: Ints, columns: Ints, snapshot: Snapshot, layout: Layout) -> Frame:
    nodes = np.flatnonzero(np.diff(offsets)) if layout.is_sparse else np.arange(layout.nodes)
    features = snapshot.features
    return Frame(
        torch.from_numpy(nodes),
        torch.from_numpy(np.append(offsets[nodes], len(columns))),
        torch.from_numpy(columns),
        None if features is None else torch.tensor(features, dtype=torch.float32),
    )


def _row_choices(rows: Ints, old: Ints, layout: Layout) -> Choices:
    """One line, whose options are the rows."""
    first = layout.first_row
    limits = torch.tensor([layout.nodes - first])
    cells = (torch.from_numpy(np.unique(held) - first) for held in (rows, old[:, 1]))
    return Choices(torch.tensor([0]), limits, next(cells), next(cells), [1])


def _block_choices(rows: Ints, new: Ints, old: Ints, layout: Layout) -> Choices:
    """A line for each row, whose options are the blocks."""
    size = layout.block_size

    def cells(edges: Ints) -> Tensor:
        return _cells(rows, edges[:, 1], edges[:, 0] // size, layout.blocks)

    limits = torch.from_numpy(-(-layout.limits(rows) // size))
    return Choices(torch.arange(len(rows)), limits, cells(new), cells(old), [len(rows)])


def _edge_choices(rows: Ints, new: Ints, old: Ints, layout: Layout) -> Choices:
    """A line for each block of a row (if sparse, each non-empty one), with columns as options."""
    size, options = layout.block_size, layout.blocks * layout.block_size

    def line_of(edges: Ints) -> Ints:
        return edges[:, 0] // size * layout.nodes + edges[:, 1]

    def cells(edges: Ints) -> Tensor:
        return _cells(lines, line_of(edges), edges[:, 0] % size, size)

    lines = np.unique(line_of(new)) if layout.is_sparse else rows
    own_rows = np.bincount(new[:, 1], minlength=options)[:options]
    block, row = np.divmod(lines, layout.nodes)
    return Choices(
        torch.from_numpy(np.searchsorted(rows, row)),
        torch.from_numpy(np.minimum(layout.limits(row) - block * size, size)),
        cells(new),
        cells(old),
        np.bincount(block, minlength=layout.blocks).tolist(),
        None if layout.variant == "plain" else torch.from_numpy(own_rows.astype(np.float32)),
    )


def _cells(lines: Ints, line: Ints, option: Ints, width: int) -> Tensor:
    """The distinct positions of ``(line, option)`` in a table that has only ``lines``."""
    positions = np.searchsorted(lines, line) * width + option
    return torch.from_numpy(np.unique(positions[np.isin(line, lines)]))
