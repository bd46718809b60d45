"""Transitions as the index tensors with which the network runs level by level.

A *line* is one row of one transition, ``t * N + row``. An entry's key is ``line * N + column``.
"""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import AnyArray, Ints, Mask, offsets_of
from tggbench.generators.damnets.blocks import row_blocks
from tggbench.generators.damnets.settings import DamnetsSettings
from tggbench.generators.damnets.trees import Tier, tiers
from tggbench.generators.neural.stepwise import Transition

EDGE_FEATURES = 6
LEAF_STATES = 3
"""The learned summaries: no change, an added pair and a deleted pair."""


class Head(IntEnum):
    ROOT = 0
    LEFT = 1
    RIGHT = 2
    ADD = 3
    DELETE = 4


class Hop(NamedTuple):
    """One round of messages, as positions among its senders and among its receivers."""

    senders: Tensor
    receivers: Tensor
    selves: Tensor
    """Each receiver's own position among the senders."""


class Neighbourhood(NamedTuple):
    nodes: Tensor
    """The first hop's senders. Each hop's receivers send in the next."""
    degrees: Tensor
    hops: list[Hop]


class Level(NamedTuple):
    """A ``Tier`` of n intervals, for the network."""

    summaries: Tensor
    """2 x n: each half's position in [the leaf states; the next level]."""
    widths: Tensor
    """2 x n."""
    left_changed: Tensor
    opened_left: Tensor
    """The intervals whose left half is in the next level."""
    opened_right: Tensor


class Decisions(NamedTuple):
    """The bits that are not forced, sorted by head."""

    states: Tensor
    """Positions in [the roots; then for each level, its left halves and its right halves]."""
    edge_features: Tensor
    bits: Tensor
    owners: Tensor
    """Positions in the flattened ``rows``."""
    counts: list[int]
    """For each head."""


class Batch(NamedTuple):
    rows: Tensor
    """Blocks x length."""
    decided_rows: int
    neighbourhood: Neighbourhood
    roots: Level
    levels: list[Level]
    decisions: Decisions


class Examples:
    """Every block of every transition, numbered in that order."""

    def __init__(
        self, transitions: Sequence[Transition], num_nodes: int, settings: DamnetsSettings
    ) -> None:
        self._size, self._hops = num_nodes, settings.encoder_layers
        self._blocks = row_blocks(num_nodes, settings.window)
        self.per_transition = len(self._blocks.starts)
        old, changes, work = [], [], []
        for t, (source, target) in enumerate(transitions):
            flipped = changes_between(source.edges, target.edges, num_nodes)
            old.append(t * num_nodes**2 + matrix_keys(source.edges, num_nodes))
            changes.append(t * num_nodes**2 + flipped)
            work.append(self._work_of(flipped))
        self._old, self._changes = np.concatenate(old), np.concatenate(changes)
        self.work: Ints = np.concatenate(work)
        """Each example's rows plus opened intervals."""

    def batch(self, numbers: Ints) -> Batch:
        size = self._size
        times, blocks = np.divmod(numbers, self.per_transition)
        rows = self._blocks.starts[blocks, None] + np.arange(self._blocks.length)
        decided = (rows >= self._blocks.firsts[blocks, None]).ravel()
        lines = (times[:, None] * size + rows).ravel()
        found = list(tiers(rows.ravel(), *_entries(self._changes, lines, size), size))
        owners, columns = _entries(self._old, lines, size)
        old = owners * size + columns
        old_counts = [np.diff(old.searchsorted(t.owners * size + t.cuts), axis=0) for t in found]
        roots, *levels = map(_level, found, old_counts)
        around = neighbourhood(self._old, lines, size, self._hops)
        decisions = _decisions(found, old_counts, decided)
        return Batch(_tensor(rows), int(decided.sum()), around, roots, levels, decisions)

    def _work_of(self, changes: Ints) -> Ints:
        size, (starts, _, length) = self._size, self._blocks
        found = tiers(np.arange(size), changes // size, changes % size, size)
        before = offsets_of(np.concatenate([tier.owners for tier in found]), size)
        return before[starts + length] - before[starts]


def lower_keys(edges: Ints, size: int) -> Ints:
    """``row * size + column`` for each edge, below the diagonal."""
    return edges[:, 1] * size + edges[:, 0]


def matrix_keys(edges: Ints, size: int) -> Ints:
    """The sorted keys of both directions."""
    return np.sort(np.concatenate([lower_keys(edges, size), lower_keys(edges[:, ::-1], size)]))


def changes_between(source: Ints, target: Ints, size: int) -> Ints:
    return np.setxor1d(lower_keys(source, size), lower_keys(target, size), assume_unique=True)


def neighbourhood(keys: Ints, lines: Ints, size: int, hops: int) -> Neighbourhood:
    """Only the messages that reach ``lines``, so that a block never costs a whole snapshot."""
    rounds = []
    for _ in range(hops):
        receivers, columns = _entries(keys, lines, size)
        count, neighbours = len(lines), lines[receivers] // size * size + columns
        lines, senders = np.unique(np.concatenate([lines, neighbours]), return_inverse=True)
        receivers = np.concatenate([np.arange(count), receivers])  # self loops come first
        rounds.append(Hop(_tensor(senders), _tensor(receivers), _tensor(senders[:count])))
    return Neighbourhood(_tensor(lines % size), _tensor(_spans(keys, lines, size)[1]), rounds[::-1])


def _spans(keys: Ints, lines: Ints, size: int) -> tuple[Ints, Ints]:
    """Where each line starts among the sorted keys, and how many entries it has."""
    first = keys.searchsorted(lines * size)
    return first, keys.searchsorted((lines + 1) * size) - first


def _entries(keys: Ints, lines: Ints, size: int) -> tuple[Ints, Ints]:
    """The entries of ``lines`` among the sorted keys: a position in ``lines``, and a column."""
    first, counts = _spans(keys, lines, size)
    owners = np.repeat(np.arange(len(lines)), counts)
    places = np.arange(len(owners)) + (first - np.cumsum(counts) + counts)[owners]
    return owners, keys[places] % size


def _level(tier: Tier, old: Ints) -> Level:
    opened = tier.opened
    summaries = np.where(opened, LEAF_STATES + tier.next_positions, tier.changed * (1 + old))
    left, right = np.flatnonzero(opened[0]), np.flatnonzero(opened[1])
    return Level(*map(_tensor, (summaries, tier.widths, tier.changed[0].astype(int), left, right)))


def _decisions(found: Sequence[Tier], old_counts: Sequence[Ints], decided: Mask) -> Decisions:
    parts = []
    for depth, (tier, old) in enumerate(zip(found, old_counts, strict=True)):
        widths = tier.widths
        counts = np.stack([np.log1p(old), old > 0, np.log1p(widths - old)], axis=-1)
        for half, head in enumerate([Head.LEFT, Head.RIGHT] if depth else [Head.ROOT]):
            # An opened interval holds a change, so a right half after an unchanged left is forced.
            free = decided[tier.owners] & (tier.changed[0] if half else widths[0] > 0)
            heads = np.where(widths[half] == 1, Head.ADD + old[half], head)
            features = np.hstack([counts[half], counts[1 - half]])
            parts.append((free, heads, features, tier.changed[half], tier.owners))
    free, heads, features, bits, owners = map(np.concatenate, zip(*parts, strict=True))
    states = np.flatnonzero(free)
    states = states[np.argsort(heads[states], kind="stable")]
    return Decisions(
        _tensor(states),
        _tensor(features[states]).float(),
        _tensor(bits[states]).float(),
        _tensor(owners[states]),
        np.bincount(heads[states], minlength=len(Head)).tolist(),
    )


def _tensor(array: AnyArray) -> Tensor:
    return torch.from_numpy(array)
