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


def window_starts(centres: Tensor, keys: int, window: int) -> Tensor:
    """The first of the ``window`` keys nearest each centre, not counting key 0."""
    return (centres - window // 2).clamp(1, max(keys - window, 1))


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
        if self.window is None or keys <= self.window + 1:
            return functional.scaled_dot_product_attention
        starts = window_starts(centres, keys, self.window)
        return _Windows(starts, starts + self.window, self.window)


class _Windows:
    """Each query attends to key 0 and to the keys from its start to its stop, which never fall."""

    def __init__(self, starts: Tensor, stops: Tensor, window: int) -> None:
        self._chunk = -(-window // 2)
        self._masks, spans = [], []
        chunks = (torch.split(ends[:, None], self._chunk) for ends in (starts, stops))
        for start, stop in zip(*chunks, strict=True):
            span = torch.arange(int(start[0]) - 1, int(stop[-1]), device=starts.device)
            span[0] = 0
            is_seen = (span == 0) | ((start <= span) & (span < stop))
            self._masks.append(torch.where(is_seen, 0.0, -torch.inf))
            spans.append(span)
        self._keys, self._sizes = torch.cat(spans), [len(span) for span in spans]

    def __call__(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        # One read for all chunks: the gradient of each slice would be as large as the whole.
        spans = (torch.split(x.index_select(2, self._keys), self._sizes, 2) for x in (keys, values))
        chunks = zip(torch.split(queries, self._chunk, 2), *spans, self._masks, strict=True)
        return torch.cat([functional.scaled_dot_product_attention(*chunk) for chunk in chunks], 2)
