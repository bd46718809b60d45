"""The decoder of ``transformer``, one token at a time, with cached keys and values.

It is compiled because in torch the calls for one token would cost more than their arithmetic.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from tggbench.compiled import jit
from tggbench.generators.age.transformer import Stack

Singles: TypeAlias = NDArray[np.float32]

_NORM_EPSILON = 1e-5  # torch's


class DecoderWeights:
    """Each kind of linear map as layers x (inputs + 1) x outputs, with its bias last."""

    def __init__(self, decoder: Stack) -> None:
        self.decoder = decoder
        own, cross = list(decoder.own), list(decoder.cross)
        self.maps = (
            _stacked(layer.get_submodule("query") for layer in own),
            _stacked(layer.get_submodule("key_value") for layer in own),
            _stacked(layer.get_submodule("output") for layer in own),
            _stacked(layer.get_submodule("query") for layer in cross),
            _stacked(layer.get_submodule("output") for layer in cross),
            _stacked(decoder.widen),
            _stacked(decoder.narrow),
        )


class CachedDecoder:
    """Decodes one target of at most ``capacity`` tokens from one source's ``memory``."""

    def __init__(self, weights: DecoderWeights, memory: Tensor, capacity: int) -> None:
        decoder = weights.decoder
        projected = [layer.get_submodule("key_value")(memory) for layer in decoder.cross]
        keys, values = torch.stack(projected).chunk(2, 2)
        layers, self._sources, width = keys.shape
        self._arguments = (
            decoder.heads,
            np.empty((layers, width, capacity), np.float32),
            np.empty((layers, capacity, width), np.float32),
            np.ascontiguousarray(keys.transpose(1, 2).numpy()),
            np.ascontiguousarray(values.numpy()),
            *weights.maps,
        )
        self._window = decoder.window or max(capacity, self._sources)
        self._position = 0

    def step(self, token: Singles, anchor: int = 0) -> Singles:
        """The state after one more token, whose window on the source is centred on ``anchor``."""
        window, position = self._window, self._position
        self._position += 1
        start = max(min(anchor - window // 2, self._sources - window), 1)
        stop, own_start = min(start + window, self._sources), max(position + 1 - window, 1)
        token = token.astype(np.float32)  # a copy, which the kernel overwrites
        return _step(token, own_start, position + 1, start, stop, *self._arguments)


def _stacked(maps: Iterable[nn.Module]) -> Singles:
    weights = (linear.state_dict() for linear in maps)
    stacked = torch.stack([torch.cat([each["weight"].T, each["bias"][None]]) for each in weights])
    return np.ascontiguousarray(stacked.numpy())


@jit
def _step(
    token: Singles,
    own_start: int,
    own_stop: int,
    source_start: int,
    source_stop: int,
    heads: int,
    own_keys: Singles,
    own_values: Singles,
    source_keys: Singles,
    source_values: Singles,
    own_query: Singles,
    own_key_value: Singles,
    own_output: Singles,
    cross_query: Singles,
    cross_output: Singles,
    widen: Singles,
    narrow: Singles,
) -> Singles:
    width = len(token)
    for layer in range(len(widen)):
        normal = _normalise(token)
        key_value = _linear(normal, own_key_value[layer])
        keys, values = own_keys[layer], own_values[layer]
        for i in range(width):
            keys[i, own_stop - 1], values[own_stop - 1, i] = key_value[i], key_value[width + i]
        read = _attend(_linear(normal, own_query[layer]), keys, values, own_start, own_stop, heads)
        _add(token, _linear(read, own_output[layer]), np.float32(1))

        query = _linear(_normalise(token), cross_query[layer])
        keys, values = source_keys[layer], source_values[layer]
        read = _attend(query, keys, values, source_start, source_stop, heads)
        _add(token, _linear(read, cross_output[layer]), np.float32(1))

        hidden = _linear(_normalise(token), widen[layer])
        for i in range(len(hidden)):
            hidden[i] = max(hidden[i], np.float32(0))
        _add(token, _linear(hidden, narrow[layer]), np.float32(1))
    return _normalise(token)


@jit
def _attend(
    query: Singles, keys: Singles, values: Singles, start: int, stop: int, heads: int
) -> Singles:
    """Over token 0 and those from ``start`` to ``stop``. The keys are width x tokens."""
    size = len(query) // heads
    read = np.zeros(len(query), np.float32)
    for low in range(0, len(query), size):
        scores = np.zeros(1 + stop - start, np.float32)
        for i in range(low, low + size):
            factor = np.float32(query[i] / np.sqrt(size))
            scores[0] += factor * keys[i, 0]
            _add(scores[1:], keys[i, start:stop], factor)
        highest, total = scores.max(), 0.0
        for k in range(len(scores)):
            weight = np.exp(scores[k] - highest)
            total += weight
            row = values[start + k - 1 if k else 0]
            for i in range(low, low + size):
                read[np.uint64(i)] += weight * row[np.uint64(i)]  # unsigned, so that it vectorises
        for i in range(low, low + size):
            read[i] /= total
    return read


@jit
def _linear(inputs: Singles, weights: Singles) -> Singles:
    outputs: Singles = weights[len(inputs)].copy()
    for i in range(len(inputs)):
        factor = inputs[i]
        if factor != 0:
            for j in range(len(outputs)):
                outputs[j] += factor * weights[i, j]
    return outputs


@jit
def _add(total: Singles, term: Singles, factor: np.float32) -> None:
    for i in range(len(total)):
        total[i] += factor * term[i]


@jit
def _normalise(token: Singles) -> Singles:
    mean, variance = 0.0, 0.0
    for value in token:
        mean += value / len(token)
    for value in token:
        variance += (value - mean) ** 2 / len(token)
    normal, factor = token.copy(), 1 / np.sqrt(variance + _NORM_EPSILON)
    for i in range(len(token)):
        normal[i] = (token[i] - mean) * factor
    return normal
