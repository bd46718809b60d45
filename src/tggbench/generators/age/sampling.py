"""Drawing a target row by row, from the distribution that ``network`` defines.

The encoder runs in torch, once for a snapshot. What is done for each row is in NumPy.
"""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from tggbench.arrays import AnyArray, Floats, Ints
from tggbench.generators.age.batches import copied_edges, lower_rows, source_frame, target_frame
from tggbench.generators.age.cached_decoder import CachedDecoder, DecoderWeights, Singles
from tggbench.generators.age.coins import Coins
from tggbench.generators.age.feature_head import FeatureHead
from tggbench.generators.age.heads import OptionHead
from tggbench.generators.age.network import DenseNetwork, Network, SparseNetwork
from tggbench.generators.neural.stepwise import Snapshot

_ROWS_SCORED_AT_ONCE = 64


class Sampler:
    def __init__(self, network: Network) -> None:
        self._network, self._weights = network.eval(), DecoderWeights(network.decoder)

    @torch.no_grad()
    def draw(
        self, source: Snapshot, coins: Coins, edge_limit: float = math.inf, row_offset: float = 0.0
    ) -> Snapshot:
        """Gives up, with the edges so far and no features, once they exceed ``edge_limit``.

        A sparse network adds ``row_offset`` to the logit of each row's being non-empty.
        """
        draw: _SparseDraw | _DenseDraw
        if isinstance(self._network, SparseNetwork):
            draw = _SparseDraw(self._network, self._weights, source, coins, row_offset)
        else:
            draw = _DenseDraw(self._network, self._weights, source, coins)
        rows, columns, count = [], [], 0
        for row, chosen in draw.rows():
            rows.append(row)
            columns.append(chosen)
            count += len(chosen)
            if count > edge_limit:
                break
        owners = np.repeat(np.array(rows, np.int64), [len(chosen) for chosen in columns])
        edges = np.column_stack([np.concatenate([owners[:0], *columns]), owners])
        return Snapshot(edges, None if count > edge_limit else draw.features(edges))


class _Options:
    """An ``OptionHead`` for one source."""

    def __init__(self, head: OptionHead, contexts: Tensor) -> None:
        self._keys, self._bias = _array(head.keys(contexts)), _array(head.bias + head.offsets[0])
        self._copy_weight, self._copy_bias = _array(head.copy_weight), _array(head.offsets)[1]
        self._degree_weight = _array(head.degree_weight)
        self._degrees = np.zeros(len(self._bias), np.float32)

    def count(self, row: int, columns: Ints) -> None:
        """Add a finished row to the degrees that later rows see."""
        self._degrees[columns] += 1
        self._degrees[row : row + 1] += len(columns)  # a slice, since not every row is a column

    def logits(self, query: Singles, start: int, stop: int, old: Ints) -> Singles:
        """Of the options from ``start`` to ``stop``, among which are all of ``old``."""
        logits: Singles = self._keys[start:stop] @ query + self._bias[start:stop]
        logits += np.log1p(self._degrees[start:stop]) * (query @ self._degree_weight)
        if len(old):
            logits[old - start] += query @ self._copy_weight + self._copy_bias
        return logits


class _Draw:
    """One snapshot in the making. ``rows`` must be exhausted before ``features`` is called."""

    def __init__(
        self, network: Network, weights: DecoderWeights, source: Snapshot, coins: Coins
    ) -> None:
        layout = network.layout
        self._network, self._layout, self._coins = network, layout, coins
        self._source = source_frame(source, layout)
        self._memory = network.encoder([network.source_tokens(self._source)])[0]
        self._contexts = network.contexts(self._source, self._memory)
        self._decoder = CachedDecoder(weights, self._memory, layout.nodes)
        self._edges = _Options(network.edge_head, network.column_contexts(self._contexts))
        self._limits = layout.limits(np.arange(layout.nodes))
        self._old_offsets, self._old = lower_rows(copied_edges(source, layout), layout.nodes)
        self._neighbour_embedding = _array(network.neighbour_embedding)
        self._degree_embedding = _array(network.degree_embedding)

    def _old_columns(self, row: int) -> Ints:
        return self._old[self._old_offsets[row] : self._old_offsets[row + 1]]

    def _finish_row(self, row: int, columns: Ints) -> Singles:
        """Returns the row's embedding."""
        embedded: Singles = self._neighbour_embedding[columns].sum(axis=0)
        if self._layout.variant != "plain":
            embedded += math.log1p(len(columns)) * self._degree_embedding
            self._edges.count(row, columns)
        return embedded


class _DenseDraw(_Draw):
    _network: DenseNetwork

    def rows(self) -> Iterator[tuple[int, Ints]]:
        network, previous = self._network, self._source.features
        head = network.feature_head
        feature_draw = None if head is None else _FeatureDraw(head, self._coins)
        feature_embedding = _array(network.target_feature_embedding)
        self._features = np.empty((self._layout.nodes, network.num_features))
        token = _array(network.start)
        for row, context in enumerate(_array(self._contexts)):
            state = self._decoder.step(token + context)
            logits = self._edges.logits(state, 0, self._limits[row], self._old_columns(row))
            columns = self._coins.each(logits).nonzero()[0]
            yield row, columns
            token = self._finish_row(row, columns)
            if feature_draw is not None and previous is not None:
                inputs = torch.from_numpy(np.concatenate([state, token])[None])
                self._features[row] = feature_draw(inputs, previous[row : row + 1])[0]
                token = token + self._features[row] @ feature_embedding

    def features(self, edges: Ints) -> Floats | None:
        return None if self._network.feature_head is None else self._features


class _SparseDraw(_Draw):
    _network: SparseNetwork

    def __init__(
        self,
        network: SparseNetwork,
        weights: DecoderWeights,
        source: Snapshot,
        coins: Coins,
        row_offset: float,
    ) -> None:
        super().__init__(network, weights, source, coins)
        first = self._layout.first_row
        head, was_filled = network.row_head, np.diff(self._old_offsets)[first:] > 0
        self._row_bias = _array(head.bias + head.offsets[0] + row_offset)
        self._row_bias[was_filled] += _array(head.offsets)[1]
        self._row_weight = _array(head.weight)
        self._from_contexts = _array(network.from_context(self._contexts[first:]))
        self._blocks = None
        if network.block_head is not None:
            blocks = network.block_contexts(network.column_contexts(self._contexts))
            self._blocks = _Options(network.block_head, blocks)

    def rows(self) -> Iterator[tuple[int, Ints]]:
        network, first = self._network, self._layout.first_row
        state_weight, state_bias = map(_array, network.from_state.parameters())
        query_weight, query_bias = map(_array, network.query.parameters())
        contexts, gap_embedding = _array(self._contexts), _array(network.gap_embedding)
        source_nodes = self._source.nodes.numpy()
        self._state = self._decoder.step(_array(network.start + self._memory[0]))
        latest = first - 1
        while found := self._next_row(state_weight @ self._state + state_bias, latest + 1):
            row, hidden = found
            columns = self._columns(row, query_weight @ hidden + query_bias)
            yield row, columns
            gap = math.log(row - latest) * gap_embedding
            token = self._finish_row(row, columns) + contexts[row] + gap
            self._state = self._decoder.step(token, 1 + int(source_nodes.searchsorted(row)))
            latest = row

    def features(self, edges: Ints) -> Floats | None:
        head, previous = self._network.feature_head, self._source.features
        if head is None or previous is None:
            return None
        target, state = target_frame(Snapshot(edges), self._layout), torch.from_numpy(self._state)
        inputs = self._network.node_summaries(target, previous, self._contexts, state)
        return _FeatureDraw(head, self._coins)(inputs, previous)

    def _next_row(self, from_state: Singles, start: int) -> tuple[int, Singles] | None:
        """The first non-empty row from ``start`` on, and its hidden vector."""
        first = self._layout.first_row
        for low in range(start - first, len(self._row_bias), _ROWS_SCORED_AT_ONCE):
            rows = slice(low, low + _ROWS_SCORED_AT_ONCE)
            hidden = np.maximum(self._from_contexts[rows] + from_state, 0)
            found = self._coins.first(hidden @ self._row_weight + self._row_bias[rows])
            if found is not None:
                return first + low + found, hidden[found]
        return None

    def _columns(self, row: int, query: Singles) -> Ints:
        limit, old, size = self._limits[row], self._old_columns(row), self._layout.block_size
        if self._blocks is None:
            return self._coins.at_least_one(self._edges.logits(query, 0, limit, old))
        logits = self._blocks.logits(query, 0, -(-limit // size), old // size)
        parts = []
        for block in self._coins.at_least_one(logits):
            start, stop = block * size, min((block + 1) * size, limit)
            logits = self._edges.logits(query, start, stop, old[old // size == block])
            parts.append(start + self._coins.at_least_one(logits))
        return np.concatenate(parts)


class _FeatureDraw:
    def __init__(self, head: FeatureHead, coins: Coins) -> None:
        self._head, self._coins, self._spreads = head, coins, _array(head.spreads())

    def __call__(self, inputs: Tensor, previous: Tensor) -> Floats:
        head, coins = self._head, self._coins
        values: Floats = head(inputs, previous).numpy().astype(np.float64)
        if head.continuous:
            values[:, head.continuous] = coins.normal(values[:, head.continuous], self._spreads)
        if head.binary:
            values[:, head.binary] = coins.each(values[:, head.binary])
        for columns in head.one_hot:
            values[:, columns] = coins.one_hot(values[:, columns])
        return values


def _array(tensor: Tensor) -> AnyArray:
    return tensor.detach().numpy()
