"""Drawing the next snapshot: the encoder in torch, and the decoder in ``kernels``."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

from tggbench.arrays import AnyArray, Ints, offsets_of
from tggbench.generators.damnets.batching import lower_keys, matrix_keys, neighbourhood
from tggbench.generators.damnets.blocks import row_blocks
from tggbench.generators.damnets.kernels import RowWeights, TreeWeights, draw_changes
from tggbench.generators.damnets.network import DamnetsNetwork

_LOOKAHEAD = 32


class Sampler:
    """Copies the decoder's weights, so make it after training. ``network`` is in eval mode."""

    def __init__(self, network: DamnetsNetwork, lookahead: int = _LOOKAHEAD) -> None:
        self._network, self._lookahead = network, lookahead
        self._blocks = row_blocks(network.num_nodes, network.settings.window)
        self._rows = RowWeights(
            project=_stacked(network.transformer, "project"),
            merge=_stacked(network.transformer, "merge"),
            expand=_stacked(network.transformer, "expand"),
            contract=_stacked(network.transformer, "contract"),
            root_hidden=_matrix(network.root, "hidden"),
            root_output=_matrix(network.root, "output"),
            start=_array(network.start),
            heads=network.settings.heads,
        )
        self._tree = TreeWeights(
            up=_matrix(network.up, "gates"),
            left=_matrix(network.left, "gates"),
            middle=_matrix(network.middle, "gates"),
            right=_matrix(network.right, "gates"),
            head_hidden=_stacked(network.heads, "hidden"),
            head_output=_stacked(network.heads, "output"),
            leaves=_array(network.leaves.transpose(0, 1)),
            bit_embedding=_array(network.bit_embedding.weight),
            codes=_array(network.codes),
        )

    @torch.no_grad()
    def draw(self, edges: Ints, rng: np.random.Generator, edge_limit: int) -> tuple[Ints, float]:
        """The successor's edges and their log-probability.

        One that is sure to pass ``edge_limit`` is left unfinished, with more edges than that.
        """
        network, size = self._network, self._network.num_nodes
        keys = matrix_keys(edges, size)
        around = neighbourhood(keys, np.arange(size), size, network.settings.encoder_layers)
        changes, log_probability = draw_changes(
            self._rows,
            self._tree,
            _array(network.encode(around)),
            offsets_of(keys // size, size),
            keys % size,
            (self._blocks.starts, self._blocks.firsts, self._blocks.length),
            self._lookahead,
            edge_limit + len(edges),  # each old edge can make one change a deletion
            rng,
        )
        successor = np.setxor1d(lower_keys(edges, size), changes, assume_unique=True)
        return np.column_stack([successor % size, successor // size]), log_probability


def _array(tensor: Tensor) -> AnyArray:
    return np.ascontiguousarray(tensor.detach().numpy())


def _matrix(module: nn.Module, name: str) -> AnyArray:
    weight, bias = (module.get_parameter(f"{name}.{part}") for part in ("weight", "bias"))
    return _array(torch.vstack([weight.T, bias]))


def _stacked(modules: Iterable[nn.Module], name: str) -> AnyArray:
    return np.stack([_matrix(module, name) for module in modules])
