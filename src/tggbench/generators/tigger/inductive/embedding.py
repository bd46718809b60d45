"""Training GraphSAGE to tell linked pairs from others."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import softplus

from tggbench.arrays import Ints
from tggbench.generators.tigger.inductive.sage import GraphSage
from tggbench.generators.tigger.settings import InductiveSettings
from tggbench.graph import TemporalGraph
from tggbench.training.learner import Learner, train
from tggbench.training.memory import require_memory

_LEARNING_RATE = 1e-2
_LINKS_PER_BATCH = (256, 16_384)
_CANDIDATES_PER_LINK = 4
_CHECK_EVERY = 25
_BYTES_PER_VALUE = 100  # two weights with Adam's state, and the activations of a node


class PairBatch(NamedTuple):
    links: Tensor
    others: Tensor
    """Random pairs with no edge. A complete graph has none."""


class SageLearner(Learner):
    def __init__(self, sage: GraphSage) -> None:
        super().__init__()
        self.sage = sage

    def losses(self, batch: PairBatch) -> Mapping[str, Tensor]:
        vectors, count = self.sage(), len(batch.links)
        # Ours: hard negatives are mined in every step, not added in rounds.
        with torch.no_grad():
            logits = self.sage.link_logits(vectors, batch.others)
            hardest = logits.argsort(descending=True, stable=True)
        negatives = torch.cat([batch.others[: count // 2], batch.others[hardest[: count // 2]]])
        logits = self.sage.link_logits(vectors, torch.cat([batch.links, negatives]))
        return {"loss": softplus(torch.cat([-logits[:count], logits[count:]])).mean()}

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return torch.optim.Adam(self.parameters(), _LEARNING_RATE, fused=True)


def embed_nodes(
    graph: TemporalGraph, settings: InductiveSettings, rng: np.random.Generator, device: str
) -> tuple[Tensor, dict[str, list[float]]]:
    """A vector for each node, and the curves of the training."""
    nodes = graph.num_nodes
    require_memory(
        _BYTES_PER_VALUE * nodes * settings.embedding_size,
        f"Embedding {nodes:,} nodes",
        "Lower embedding_size.",
        device,
    )
    keys = np.unique(graph.events[:, 0] * nodes + graph.events[:, 1])
    pairs = np.column_stack(np.divmod(keys, nodes))
    sides = np.zeros(nodes, np.int64) if graph.sides is None else graph.sides
    sage = GraphSage(pairs, sides, settings.embedding_size)
    curves = train(
        SageLearner(sage),
        pair_batches(pairs, nodes, rng),
        steps=settings.embedding_steps,
        check_every=_CHECK_EVERY,
        device=device,
        label="tigger-i: GraphSAGE",
        rename=lambda name: f"sage/{name}",
    )
    with torch.no_grad():
        return sage(), curves


def pair_batches(pairs: Ints, nodes: int, rng: np.random.Generator) -> Iterator[PairBatch]:
    """``pairs`` are sorted rows ``(u, v)`` with ``u < v``."""
    keys = pairs[:, 0] * nodes + pairs[:, 1]
    count = int(np.clip(len(pairs) // 8, *_LINKS_PER_BATCH))
    while True:
        drawn = np.sort(rng.integers(nodes, size=(_CANDIDATES_PER_LINK * count, 2)), axis=1)
        wanted = drawn[:, 0] * nodes + drawn[:, 1]
        is_link = keys[np.searchsorted(keys, wanted) % len(keys)] == wanted
        others = drawn[~is_link & (drawn[:, 0] != drawn[:, 1])]
        yield PairBatch(torch.from_numpy(rng.choice(pairs, count)), torch.from_numpy(others))
