"""DAMNETS (Clarkson et al., LoG 2022, arXiv 2203.15009), with the tree decoder of BiGG.

With D the pairs j < i that differ between two snapshots of N nodes,

    p(A_t | A_{t-1}) = product over rows i of p(D_i | D_0 ... D_{i-1}, A_{t-1})

    H      = GAT(node embeddings, A_{t-1})                                  N x d
    bot(v) = up(bot(left), bot(right)), or a learned leaf state             (h, c), each d
    g_i    = bot(root of row i)
    s      = CausalTransformer(g_{i-1}.h + PE(N - i))                       N x d
    top    = (MLP([s_i; H_i]), g_{i-1}.c)                                   gives the root's bit

and in each opened interval

    top                                                                     gives the left bit b
    a = left(top, Emb[b] + PE(left width))                                  is the left half's top
    m = middle(a, bot(left) + PE(right width))                              gives the right bit
    right(m)                                                                is the right half's top

Given D, all the intervals of one depth are computed together.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from tggbench.generators.damnets.batching import (
    EDGE_FEATURES,
    LEAF_STATES,
    Batch,
    Decisions,
    Head,
    Level,
    Neighbourhood,
)
from tggbench.generators.damnets.layers import (
    CausalLayer,
    Cell,
    GraphAttention,
    State,
    normalised,
    position_codes,
)
from tggbench.generators.damnets.settings import DamnetsSettings

# With half-open forget gates, what a root knows of its row would fade long before the leaves.
_DOWNWARD_MEMORY = 2.0


class Perceptron(nn.Module):
    def __init__(self, inputs: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.hidden, self.output = nn.Linear(inputs, hidden), nn.Linear(hidden, outputs)

    def forward(self, x: Tensor) -> Tensor:
        result: Tensor = self.output(functional.elu(self.hidden(x)))
        return result


class DamnetsNetwork(nn.Module):
    codes: Tensor

    def __init__(self, num_nodes: int, settings: DamnetsSettings) -> None:
        super().__init__()
        self.num_nodes, self.settings = num_nodes, settings
        width = settings.width
        self.register_buffer("codes", position_codes(num_nodes + 1, width), persistent=False)
        self.embedding = nn.Embedding(num_nodes, width)
        self.dropout = nn.Dropout(settings.dropout)
        self.encoder = nn.ModuleList(
            GraphAttention(width, settings.encoder_heads) for _ in range(settings.encoder_layers)
        )
        self.start = nn.Parameter(torch.zeros(2, width))
        self.transformer = nn.ModuleList(
            CausalLayer(width, settings.heads, settings.dropout) for _ in range(settings.layers)
        )
        self.root = Perceptron(2 * width, 4 * width, width)
        self.leaves = nn.Parameter(torch.empty(2, LEAF_STATES, width).uniform_(-1, 1))
        self.bit_embedding = nn.Embedding(2, width)
        self.up = Cell(width, states=2)
        self.left = Cell(width, states=1, inputs=1, memory=_DOWNWARD_MEMORY)
        self.middle = Cell(width, states=2, memory=_DOWNWARD_MEMORY)
        # A right half is entered only if its bit is 1, so that bit's embedding is just a bias.
        self.right = Cell(width, states=1, memory=_DOWNWARD_MEMORY)
        inputs = width + EDGE_FEATURES * settings.edge_aware
        self.heads = nn.ModuleList(Perceptron(inputs, 2 * width, 1) for _ in Head)

    def forward(self, batch: Batch) -> Tensor:
        """log p(D_i | earlier rows, A_{t-1}), shaped as ``batch.rows``, and 0 for context rows."""
        row_summaries, left_summaries = self._bottom_up(batch)
        roots = self._row_states(batch, row_summaries)
        states = self._top_down(roots.take(batch.roots.opened_left), batch.levels, left_summaries)
        decisions = batch.decisions
        logits = self._logits(torch.cat([roots.h, *states]), decisions)
        costs = functional.binary_cross_entropy_with_logits(
            logits, decisions.bits, reduction="none"
        )
        by_row = costs.new_zeros(batch.rows.numel()).index_add(0, decisions.owners, costs)
        return -by_row.view_as(batch.rows)

    def encode(self, neighbourhood: Neighbourhood) -> Tensor:
        """H, for the rows whose neighbourhood this is."""
        x: Tensor = self.dropout(self.embedding(neighbourhood.nodes))
        if self.settings.edge_aware:
            # Ours. Attention takes means, from which a degree is very slow to learn.
            x = x + self.codes[neighbourhood.degrees]
        for depth, (layer, hop) in enumerate(zip(self.encoder, neighbourhood.hops, strict=True)):
            # The skip connection is ours: a mean over many neighbours hides who the node is.
            x = x.index_select(0, hop.selves) + layer(functional.elu(x) if depth else x, hop)
        return x

    @torch.no_grad()
    def calibrate(self, decisions: Decisions) -> None:
        """Start each head at the share of its bits that are 1 (ours)."""
        for head, bits in zip(
            self.heads, torch.split(decisions.bits, decisions.counts), strict=True
        ):
            head.get_parameter("output.bias").fill_(((bits.sum() + 1) / (len(bits) + 2)).logit())

    def _bottom_up(self, batch: Batch) -> tuple[State, list[State]]:
        """g for each row, and bot(left) for each level."""
        known = leaves = State(*self.leaves)
        lefts = []
        for level in reversed(batch.levels):
            left, right = known.take(level.summaries[0]), known.take(level.summaries[1])
            known = leaves.followed_by(self.up([left, right]))
            lefts.append(left)
        return known.take(batch.roots.summaries[0]), lefts[::-1]

    def _row_states(self, batch: Batch, summaries: State) -> State:
        blocks, length = batch.rows.shape
        h, c = (
            torch.cat([start.expand(blocks, 1, -1), part.view(blocks, length, -1)[:, :-1]], dim=1)
            for start, part in zip(self.start, summaries, strict=True)
        )
        context = h + self.codes[self.num_nodes - batch.rows]
        for layer in self.transformer:
            context = layer(context)
        both = torch.cat([normalised(context).flatten(0, 1), self.encode(batch.neighbourhood)], 1)
        return State(self.root(both), c.flatten(0, 1))

    def _top_down(self, top: State, levels: list[Level], lefts: list[State]) -> list[Tensor]:
        """For each level, the h that decides its left bits, then the h for its right bits."""
        deciding = []
        for level, left in zip(levels, lefts, strict=True):
            left_code, right_code = functional.embedding(level.widths, self.codes)
            after_left = self.left([top], self.bit_embedding(level.left_changed) + left_code)
            middle = self.middle([after_left, State(left.h + right_code, left.c + right_code)])
            deciding += [top.h, middle.h]
            right_tops = self.right([middle.take(level.opened_right)])
            top = after_left.take(level.opened_left).followed_by(right_tops)
        return deciding

    def _logits(self, states: Tensor, decisions: Decisions) -> Tensor:
        inputs = states.index_select(0, decisions.states)
        if self.settings.edge_aware:
            # Ours. Without it a deletion that takes a wrong turn must end as an addition.
            inputs = torch.cat([inputs, decisions.edge_features], dim=1)
        parts = zip(self.heads, torch.split(inputs, decisions.counts), strict=True)
        return torch.cat([head(part) for head, part in parts]).squeeze(1)
