"""AGE's likelihood (Fan and Huang, "Attention-Based Graph Evolution", PAKDD 2020).

An encoder reads the rows of the source snapshot, one token each. A causal decoder then writes the
target's lower triangle row by row:

    p(A_t, X_t | A_{t-1}, X_{t-1}) = prod_i p(row i | rows before i, source) p(X_t | ...)

With N nodes and width d:

    token       d       the sum of a row's neighbour embeddings, which is a linear map of the row
    memory      S x d   the encoder's output for the source's S tokens
    contexts    N x d   c_i = e_i + u_i: a node's embedding, plus what the encoder made of it
    states      R x d   the decoder's output for the target's R tokens

The ``plain`` variant is the baseline of the DAMNETS authors, and has no contexts and no copy term.
Those, the sparse variants and the features' distribution are ours.
"""

from abc import abstractmethod
from collections.abc import Sequence
from math import log1p
from statistics import fmean
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.generators.age.batches import Frame, Pair
from tggbench.generators.age.feature_head import FeatureHead
from tggbench.generators.age.heads import Flips, Head, OptionHead, RowHead
from tggbench.generators.age.layout import Layout
from tggbench.generators.age.settings import AgeSettings
from tggbench.generators.age.transformer import Stack
from tggbench.generators.neural.features import FeatureScale
from tggbench.generators.neural.stepwise import Transition


class Prediction(NamedTuple):
    """The distribution of one target, under teacher forcing."""

    flips: dict[str, Flips]
    feature_log_probability: Tensor

    @property
    def edge_log_probability(self) -> Tensor:
        return torch.stack([flips.log_probability() for flips in self.flips.values()]).sum()


class Network(nn.Module):
    def __init__(self, layout: Layout, settings: AgeSettings, scale: FeatureScale | None) -> None:
        super().__init__()
        self.layout, self.width = layout, settings.width
        self.num_features = 0 if scale is None else int((~scale.is_constant).sum())
        width, layers, dropout = settings.width, settings.layers, settings.dropout
        window = settings.window if layout.variant == "block" else None
        decoder_heads = settings.decoder_heads or settings.heads
        self.encoder = Stack(width, layers, settings.heads, dropout, window, is_decoder=False)
        self.decoder = Stack(width, layers, decoder_heads, dropout, window, is_decoder=True)
        self.neighbour_embedding = _embedding(layout.nodes, width)
        self.node_embedding = _embedding(layout.nodes, width)
        self.degree_embedding = _embedding(width)
        self.source_feature_embedding = _embedding(self.num_features, width)
        self.start = _embedding(width)
        padded_columns = layout.blocks * layout.block_size
        self.edge_head = OptionHead(padded_columns, width, at_least_one=layout.is_sparse)
        self.feature_head = None
        if scale is not None and self.num_features:
            self.feature_head = FeatureHead(scale, self._feature_input_size(), width)

    def forward(self, pairs: Sequence[Pair]) -> list[Prediction]:
        memories = self.encoder([self.source_tokens(pair.source) for pair in pairs])
        contexts = [self.contexts(p.source, m) for p, m in zip(pairs, memories, strict=True)]
        rows = [self.embed_rows(pair.target) for pair in pairs]
        tokens = list(map(self._target_tokens, pairs, rows, contexts, memories))
        states = self.decoder(tokens, memories, [pair.anchors for pair in pairs])
        return list(map(self._predict, pairs, rows, contexts, states))

    def start_from(self, transitions: Sequence[Transition]) -> None:
        """Set what is read off the training data, not learned by gradient."""
        if self.feature_head is not None:
            sources, targets = (
                np.concatenate([s.features for s in side if s.features is not None])
                for side in zip(*transitions, strict=True)
            )
            self.feature_head.start_from(sources, targets)

    def heads(self) -> dict[str, Head]:
        """By the names that a pair's choices have."""
        return {"edges": self.edge_head}

    def embed_rows(self, frame: Frame) -> Tensor:
        starts, degrees = frame.offsets[:-1], frame.offsets.diff()[:, None]
        rows = functional.embedding_bag(frame.columns, self.neighbour_embedding, starts, mode="sum")
        if self.layout.variant == "plain":
            return rows
        return rows + degrees.log1p() * self.degree_embedding

    def source_tokens(self, source: Frame) -> Tensor:
        tokens = self.embed_rows(source)
        if self.layout.variant != "plain":
            tokens = tokens + self.node_embedding.index_select(0, source.nodes)
        if source.features is not None:
            tokens = tokens + source.features[source.nodes] @ self.source_feature_embedding
        return tokens

    def column_contexts(self, contexts: Tensor) -> Tensor:
        """Those of the nodes that are columns, with zeros to fill the last block."""
        columns = contexts[: self.layout.columns]
        missing = len(self.edge_head.bias) - len(columns)
        return functional.pad(columns, (0, 0, 0, missing)) if missing else columns

    @abstractmethod
    def contexts(self, source: Frame, memory: Tensor) -> Tensor: ...

    @abstractmethod
    def _target_tokens(
        self, pair: Pair, rows: Tensor, contexts: Tensor, memory: Tensor
    ) -> Tensor: ...

    @abstractmethod
    def _flips(self, pair: Pair, contexts: Tensor, states: Tensor) -> dict[str, Flips]: ...

    @abstractmethod
    def _feature_input_size(self) -> int: ...

    @abstractmethod
    def _feature_inputs(
        self, pair: Pair, rows: Tensor, contexts: Tensor, states: Tensor
    ) -> Tensor: ...

    def _predict(self, pair: Pair, rows: Tensor, contexts: Tensor, states: Tensor) -> Prediction:
        flips = self._flips(pair, contexts, states)
        head, features = self.feature_head, pair.target.features
        if head is None or features is None:
            return Prediction(flips, states.new_zeros(()))
        outputs = head(self._feature_inputs(pair, rows, contexts, states), pair.source.features)
        return Prediction(flips, head.log_probability(outputs, features))


class DenseNetwork(Network):
    """Every node has a token. State i gives row i, and with that row, node i's features."""

    def __init__(self, layout: Layout, settings: AgeSettings, scale: FeatureScale | None) -> None:
        super().__init__(layout, settings, scale)
        self.target_feature_embedding = _embedding(self.num_features, self.width)

    def contexts(self, source: Frame, memory: Tensor) -> Tensor:
        if self.layout.variant == "plain":
            return torch.zeros_like(memory)
        return self.node_embedding + memory

    def _target_tokens(self, pair: Pair, rows: Tensor, contexts: Tensor, memory: Tensor) -> Tensor:
        if pair.target.features is not None:
            rows = rows + pair.target.features @ self.target_feature_embedding
        return torch.cat([self.start[None], rows[:-1]]) + contexts

    def _flips(self, pair: Pair, contexts: Tensor, states: Tensor) -> dict[str, Flips]:
        columns = self.column_contexts(contexts)
        return {"edges": self.edge_head(states, columns, pair.choices["edges"])}

    def _feature_input_size(self) -> int:
        return 2 * self.width

    def _feature_inputs(self, pair: Pair, rows: Tensor, contexts: Tensor, states: Tensor) -> Tensor:
        return torch.cat([states, rows], 1)


class SparseNetwork(Network):
    """Only non-empty rows have a token, after a first one that sums up the source.

    With s the state after the latest non-empty row, h_i = relu(W s + V c_i) says whether row i is
    non-empty, and if it is, a linear map of h_i chooses at least one column. The block variant
    chooses at least one block, and then at least one column in each. Features come last.
    """

    usual_log_size: Tensor

    def __init__(self, layout: Layout, settings: AgeSettings, scale: FeatureScale | None) -> None:
        super().__init__(layout, settings, scale)
        width = self.width
        self.summary, self.size_embedding = _embedding(width), _embedding(width, spread=1.0)
        self.register_buffer("usual_log_size", torch.zeros(()))
        self.absent, self.gap_embedding = _embedding(width), _embedding(width)
        self.from_state = nn.Linear(width, width)
        self.from_context = nn.Linear(width, width, bias=False)
        self.query = nn.Linear(width, width)
        self.row_head = RowHead(layout.nodes - layout.first_row, width)
        self.block_head = None
        if layout.variant == "block":
            self.block_head = OptionHead(layout.blocks, width, at_least_one=True)

    def start_from(self, transitions: Sequence[Transition]) -> None:
        super().start_from(transitions)
        self.usual_log_size.fill_(fmean(log1p(len(source.edges)) for source, _ in transitions))

    def heads(self) -> dict[str, Head]:
        heads = super().heads() | {"rows": self.row_head}
        return heads if self.block_head is None else heads | {"blocks": self.block_head}

    def source_tokens(self, source: Frame) -> Tensor:
        summary = self.summary + self._size(source)
        return torch.cat([summary[None], super().source_tokens(source)])

    def contexts(self, source: Frame, memory: Tensor) -> Tensor:
        contexts = self.node_embedding + (self.absent + self._size(source))
        if source.features is not None:  # or the features of a node with no token would go unread
            contexts = torch.addmm(contexts, source.features, self.source_feature_embedding)
        return contexts.index_add(0, source.nodes, memory[1:] - self.absent)

    def block_contexts(self, columns: Tensor) -> Tensor:
        return columns.view(self.layout.blocks, self.layout.block_size, -1).mean(1)

    def node_summaries(
        self, target: Frame, previous: Tensor, contexts: Tensor, state: Tensor
    ) -> Tensor:
        """The feature head's input: context, new neighbours' mean, new degree and last state."""
        rows = target.nodes.repeat_interleave(target.offsets.diff())
        ends, others = torch.cat([rows, target.columns]), torch.cat([target.columns, rows])
        degrees = torch.bincount(ends, minlength=len(previous))[:, None]
        means = torch.zeros_like(previous).index_add(0, ends, previous[others]) / degrees.clamp(1)
        return torch.cat([contexts, means, degrees.log1p(), state.expand_as(contexts)], 1)

    def _size(self, source: Frame) -> Tensor:
        return ((source.offsets[-1] / 2).log1p() - self.usual_log_size) * self.size_embedding

    def _target_tokens(self, pair: Pair, rows: Tensor, contexts: Tensor, memory: Tensor) -> Tensor:
        nodes = pair.target.nodes
        # The gaps between rows tell the decoder how full this snapshot is turning out.
        gaps = nodes.diff(prepend=nodes.new_tensor([self.layout.first_row - 1]))[:, None]
        tokens = rows + contexts.index_select(0, nodes) + gaps.log() * self.gap_embedding
        return torch.cat([self.start + memory[:1], tokens])

    def _flips(self, pair: Pair, contexts: Tensor, states: Tensor) -> dict[str, Flips]:
        first, nodes = self.layout.first_row, pair.target.nodes
        candidates = torch.arange(first, self.layout.nodes, device=nodes.device)
        latest = self.from_state(states).index_select(0, torch.searchsorted(nodes, candidates))
        hidden = (latest + self.from_context(contexts[first:])).relu_()
        queries = self.query(hidden.index_select(0, nodes - first))
        columns = self.column_contexts(contexts)
        flips = {
            "rows": self.row_head(hidden, pair.choices["rows"]),
            "edges": self.edge_head(queries, columns, pair.choices["edges"]),
        }
        if self.block_head is not None:
            blocks = self.block_contexts(columns)
            flips["blocks"] = self.block_head(queries, blocks, pair.choices["blocks"])
        return flips

    def _feature_input_size(self) -> int:
        return 2 * self.width + self.num_features + 1

    def _feature_inputs(self, pair: Pair, rows: Tensor, contexts: Tensor, states: Tensor) -> Tensor:
        assert pair.source.features is not None
        return self.node_summaries(pair.target, pair.source.features, contexts, states[-1])


def build_network(layout: Layout, settings: AgeSettings, scale: FeatureScale | None) -> Network:
    if layout.is_sparse:
        return SparseNetwork(layout, settings, scale)
    return DenseNetwork(layout, settings, scale)


def _embedding(*shape: int, spread: float = 0.1) -> nn.Parameter:
    return nn.Parameter(nn.init.normal_(torch.empty(shape), std=spread))
