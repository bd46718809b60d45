"""A pre-norm Transformer (Vaswani et al., NeurIPS 2017) over sequences of unequal length.

torch's own would pad them to the longest, and cannot attend within a window in linear memory.
Here a batch's tokens lie end to end, and only attention takes the sequences one by one. Layer norms
have no gain or bias, since the linear map after each would absorb them.
"""

from collections.abc import Callable, Sequence
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

Attend = Callable[[Tensor, Tensor, Tensor], Tensor]
"""Queries, keys and values, each 1 x heads x tokens x size, to what each query gathers."""


def normalise(tokens: Tensor) -> Tensor:
    return functional.layer_norm(tokens, tokens.shape[-1:])


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query = nn.Linear(width, width)
        self.key_value = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(
        self,
        asking: Tensor,
        asked: Tensor,
        sizes: tuple[list[int], list[int]],
        patterns: Sequence[Attend],
    ) -> Tensor:
        queries = self._by_head(self.query(asking), sizes[0])
        keys, values = (self._by_head(half, sizes[1]) for half in self.key_value(asked).chunk(2, 1))
        gathered = [
            attend(query, key, value).transpose(1, 2)
            for attend, query, key, value in zip(patterns, queries, keys, values, strict=True)
        ]
        mixed: Tensor = self.output(torch.cat(gathered, 1).view(asking.shape))
        return mixed

    def _by_head(self, tokens: Tensor, sizes: list[int]) -> list[Tensor]:
        parts = torch.split(tokens.view(1, len(tokens), self.heads, -1), sizes, 1)
        return [part.transpose(1, 2) for part in parts]


class Stack(nn.Module):
    """The encoder, or with ``is_decoder`` causal and also attending to the encoder's output.

    With a ``window``, a token attends to that many near it and to the first of the sequence.
    """

    def __init__(
        self,
        width: int,
        layers: int,
        heads: int,
        dropout: float,
        window: int | None,
        *,
        is_decoder: bool,
    ) -> None:
        super().__init__()
        self.heads, self.window, self._is_decoder = heads, window, is_decoder
        self.own = nn.ModuleList(Attention(width, heads) for _ in range(layers))
        self.cross = nn.ModuleList(Attention(width, heads) for _ in range(layers * is_decoder))
        self.widen = nn.ModuleList(nn.Linear(width, 4 * width) for _ in range(layers))
        self.narrow = nn.ModuleList(nn.Linear(4 * width, width) for _ in range(layers))
        self.dropout = nn.Dropout(dropout)

    def forward(
        self,
        sequences: list[Tensor],
        memories: Sequence[Tensor] = (),
        anchors: Sequence[Tensor] = (),
    ) -> list[Tensor]:
        """``anchors`` centre each token's window on its sequence's memory."""
        sizes, memory_sizes = [len(s) for s in sequences], [len(m) for m in memories]
        own = [self._own_pattern(sequence) for sequence in sequences]
        cross = [self._near(*both) for both in zip(anchors, memory_sizes, strict=True)]
        memory = torch.cat(list(memories)) if memories else None
        tokens = torch.cat(sequences)
        for layer, attention in enumerate(self.own):
            normal = normalise(tokens)
            tokens = tokens + self.dropout(attention(normal, normal, (sizes, sizes), own))
            if self._is_decoder:
                read = self.cross[layer](normalise(tokens), memory, (sizes, memory_sizes), cross)
                tokens = tokens + self.dropout(read)
            hidden = self.widen[layer](normalise(tokens)).relu_()
            tokens = tokens + self.dropout(self.narrow[layer](hidden))
        return list(torch.split(normalise(tokens), sizes))

    def _own_pattern(self, sequence: Tensor) -> Attend:
        positions = torch.arange(len(sequence), device=sequence.device)
        if not self._is_decoder:
            return self._near(positions, len(sequence))
        if self.window is None or len(sequence) <= self.window + 1:
            return partial(functional.scaled_dot_product_attention, is_causal=True)
        return _Windows((positions + 1 - self.window).clamp(min=1), positions + 1, self.window)

    def _near(self, centres: Tensor, keys: int) -> Attend:
        """Attention to key 0, and to the ``window`` other keys nearest each centre."""
        if self.window is None or keys <= self.window + 1:
            return functional.scaled_dot_product_attention
        starts = (centres - self.window // 2).clamp(1, keys - self.window)
        return _Windows(starts, starts + self.window, self.window)


class _Windows:
    """Each query attends to key 0 and to at most ``window`` keys, from its start to its stop.

    Starts never fall. The keys are cut into stretches of half a window, and a tile seats up to that
    many queries whose starts are in one stretch. Tiles have one shape, so one call serves them all.
    """

    def __init__(self, starts: Tensor, stops: Tensor, window: int) -> None:
        size = -(-window // 2)
        queries = torch.arange(len(starts), device=starts.device)
        stretches = (starts - 1) // size
        seats = (queries - torch.searchsorted(stretches, stretches)) % size
        opens_tile = seats == 0
        reach = torch.arange(size + window, device=starts.device)
        spans = size * stretches[opens_tile, None] + reach
        spans[:, 0] = 0
        self._places = size * (opens_tile.cumsum(0) - 1) + seats
        # Query 0 fills the spare seats, whose results are not read.
        seated = queries.new_zeros(len(spans) * size).index_copy(0, self._places, queries)
        self._queries, self._keys = seated.view(-1, size), spans.clamp(max=stops[-1] - 1)
        start, stop = (ends[self._queries][:, None, :, None] for ends in (starts, stops))
        keys = spans[:, None, None]
        self._mask = torch.where((keys == 0) | ((start <= keys) & (keys < stop)), 0.0, -torch.inf)

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        tiled = _tiled(queries, self._queries), _tiled(keys, self._keys), _tiled(values, self._keys)
        gathered = functional.scaled_dot_product_attention(*tiled, self._mask)
        by_token = gathered.transpose(1, 2).flatten(0, 1).index_select(0, self._places)
        return by_token.transpose(0, 1)[None]


def _tiled(tokens: Tensor, positions: Tensor) -> Tensor:
    """From 1 x heads x tokens x size to tiles x heads x the tile's ``positions`` x size."""
    chosen = tokens[0].transpose(0, 1).index_select(0, positions.flatten())
    return torch.unflatten(chosen, 0, positions.shape).transpose(1, 2)
