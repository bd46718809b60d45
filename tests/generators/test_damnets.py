"""DAMNETS is a distribution, its two decoders agree, and its parts match the libraries'."""

import math
from collections import Counter
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from tggbench import InputError, TemporalGraph, load_generator
from tggbench.generators.damnets.batching import Examples, Head, matrix_keys, neighbourhood
from tggbench.generators.damnets.blocks import row_blocks
from tggbench.generators.damnets.generator import Damnets
from tggbench.generators.damnets.layers import Cell, GraphAttention, State
from tggbench.generators.damnets.network import DamnetsNetwork
from tggbench.generators.damnets.ordering import node_order
from tggbench.generators.damnets.sampling import Sampler
from tggbench.generators.damnets.settings import DamnetsSettings
from tggbench.generators.damnets.trees import tiers
from tggbench.generators.neural.stepwise import Snapshot, Transition, held_out
from tggbench.generators.search import Range
from tggbench.training.runtime import seeded

from strategies import random_graph

NO_LIMIT = 10**6
REAL = random_graph(25, 8, 200)


def random_network(nodes, **settings):
    """With weights large enough that every part moves the result."""
    with seeded(nodes), torch.no_grad():
        network = DamnetsNetwork(nodes, DamnetsSettings(width=8, **settings)).eval()
        for weight in network.parameters():
            weight += 0.2 * torch.randn_like(weight)
    return network


def random_edges(nodes, count, seed=0):
    pairs = np.column_stack(np.triu_indices(nodes, 1))
    return np.random.default_rng(seed).permutation(pairs)[:count]


def every_graph(nodes):
    pairs = np.array(list(combinations(range(nodes), 2)))
    return [pairs[list(kept)] for kept in product([False, True], repeat=len(pairs))]


def whole_batch(source, targets, nodes, settings):
    transitions = [Transition(Snapshot(source), Snapshot(target)) for target in targets]
    examples = Examples(transitions, nodes, settings)
    return examples.batch(np.arange(len(examples.work)))


@torch.no_grad()
def row_terms(network, source, targets):
    batch = whole_batch(source, targets, network.num_nodes, network.settings)
    return network(batch).double().view(len(targets), -1).numpy()


def tiny(**settings):
    return Damnets(**{**Damnets.check_settings, **settings})


@pytest.mark.parametrize(("edge_aware", "old_edges"), [(True, 0), (True, 4), (False, 6)])
def test_the_probabilities_of_all_next_graphs_sum_to_one(edge_aware, old_edges):
    network = random_network(5, edge_aware=edge_aware)
    terms = row_terms(network, random_edges(5, old_edges), every_graph(5))
    assert len(terms) == 1024
    assert np.exp(terms.sum(axis=1)).sum() == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("lookahead", [1, 32])
@pytest.mark.parametrize(
    ("nodes", "settings"),
    [
        (2, {}),
        (3, {}),
        (37, {"edge_aware": False, "heads": 4}),
        (37, {"window": 8, "encoder_layers": 3, "encoder_heads": 2}),
        (300, {}),
        (300, {"window": None, "layers": 3}),
    ],
)
def test_sampler_and_trainer_agree(nodes, settings, lookahead):
    network = random_network(nodes, **settings)
    if nodes == 300:  # long runs of unchanged rows, for the sampler to skip
        network.heads[Head.ROOT].output.bias.data -= 3
    sampler, source = Sampler(network, lookahead), random_edges(nodes, 2 * nodes)
    rng = np.random.default_rng(0)
    targets, logged = zip(*(sampler.draw(source, rng, NO_LIMIT) for _ in range(4)), strict=True)
    assert {frozenset(map(tuple, target)) for target in targets} != {frozenset(map(tuple, source))}
    assert logged == pytest.approx(row_terms(network, source, targets).sum(axis=1), abs=1e-4)


def test_graphs_are_drawn_as_often_as_their_probability_says():
    network, source, graphs = random_network(3), random_edges(3, 1), every_graph(3)
    sampler, rng = Sampler(network), np.random.default_rng(0)
    drawn = Counter(
        frozenset(map(tuple, sampler.draw(source, rng, NO_LIMIT)[0])) for _ in range(600)
    )
    chances = np.exp(row_terms(network, source, graphs).sum(axis=1))
    observed = [drawn[frozenset(map(tuple, graph))] for graph in graphs]
    assert chisquare(observed, 600 * chances / chances.sum()).pvalue > 0.01


def test_a_row_depends_on_earlier_rows_and_not_on_later_ones():
    first, other = random_edges(37, 90, seed=1), random_edges(37, 90, seed=2)
    late = np.concatenate([first[first[:, 1] < 20], other[other[:, 1] >= 20]])
    terms = row_terms(random_network(37), random_edges(37, 60), [first, late, other])
    assert terms[1, :20] == pytest.approx(terms[0, :20], abs=1e-5)
    assert np.abs(terms[1, 21:] - terms[2, 21:]).max() > 1e-3


def opened_by_recursion(columns, first, end):
    if end - first < 2 or not any(first <= column < end for column in columns):
        return []
    middle = first + (end - first) // 2
    halves = opened_by_recursion(columns, first, middle) + opened_by_recursion(columns, middle, end)
    return [(first, middle, end), *halves]


@given(st.integers(2, 70), st.integers(0, 50), st.integers(0, 99))
def test_tiers_hold_the_intervals_that_recursion_opens(nodes, changes, seed):
    columns, rows = random_edges(nodes, changes, seed).T
    _, *found = tiers(np.arange(nodes), rows, columns, nodes)
    ours = [tuple(item) for tier in found for item in np.vstack([tier.owners, tier.cuts]).T]
    assert sorted(ours) == sorted(
        (row, *cuts)
        for row in range(nodes)
        for cuts in opened_by_recursion(columns[rows == row], 0, row)
    )


@pytest.mark.parametrize("nodes", [37, 300, 150_000])
def test_fifty_changes_open_few_intervals(nodes):
    rng = np.random.default_rng(0)
    pairs = np.unique(np.sort([rng.choice(nodes, 2, replace=False) for _ in range(50)]), axis=0)
    batch = whole_batch(pairs[:20], [pairs[20:]], nodes, DamnetsSettings(window=None))
    opened = sum(len(level.left_changed) for level in batch.levels)
    assert 50 <= opened <= 50 * math.ceil(math.log2(nodes))
    leaves = torch.cat([level.summaries.ravel() for level in [batch.roots, *batch.levels]])
    assert [int((leaves == kind).sum()) for kind in (1, 2)] == [len(pairs) - 20, 20]


@given(st.integers(2, 2000), st.integers(8, 300))
def test_blocks_decide_each_row_once_and_have_context(nodes, window):
    starts, firsts, length = row_blocks(nodes, window)
    decided = [range(first, start + length) for start, first in zip(starts, firsts, strict=True)]
    assert [row for rows in decided for row in rows] == list(range(nodes))
    assert all(decided)
    assert length <= window
    assert (firsts - starts)[1:].min(initial=window) >= window // 8
    assert (len(starts) == 1) == (nodes <= window)


def test_graph_attention_equals_pytorch_geometric():
    library = pytest.importorskip("torch_geometric.nn")
    edges = random_edges(12, 15)
    with seeded(0):
        ours, theirs, x = GraphAttention(8, 2), library.GATConv(8, 4, heads=2), torch.randn(12, 8)
        ours.bias.data.normal_()
    weights = {"lin.weight": ours.project.weight, "bias": ours.bias}
    theirs.load_state_dict(weights | {"att_src": ours.send[None], "att_dst": ours.receive[None]})
    expected = theirs(x, torch.from_numpy(np.hstack([edges.T, edges.T[::-1]])))
    rows = np.array([7, 2, 3, 7])
    around = neighbourhood(matrix_keys(edges, 12), rows, 12, hops=1)
    torch.testing.assert_close(ours(x[around.nodes], around.hops[0]), expected[rows])


def test_the_cell_of_one_state_equals_torchs_lstm():
    with seeded(0):
        ours, theirs = Cell(4, states=1, inputs=1), torch.nn.LSTMCell(4, 4)
        x, h, c = torch.randn(3, 5, 4)
    order = [0, 3, 2, 1]  # torch's gates are input, forget, candidate, output
    weight = torch.cat([theirs.weight_hh, theirs.weight_ih], dim=1).view(4, 4, 8)[order]
    bias = (theirs.bias_hh + theirs.bias_ih).view(4, 4)[order]
    ours.gates.load_state_dict({"weight": weight.flatten(0, 1), "bias": bias.flatten()})
    torch.testing.assert_close(tuple(ours([State(h, c)], x)), theirs(x, (h, c)))


def held_out_loss(model):
    """For a fit with seed 0, from the network's own terms."""
    real = model.template
    held = held_out(real.num_snapshots - 1, model.settings.holdout, np.random.default_rng(0))
    terms = [row_terms(model.network, real.snapshot(t), [real.snapshot(t + 1)]) for t in held]
    return -np.sum(terms) / len(held) / real.num_nodes


def test_the_validation_curve_is_the_held_out_likelihood_of_the_kept_weights():
    model = tiny(steps=6, check_every=2, window=10, holdout=0.3, batch_size=1).fit(REAL)
    assert min(model.curves["validation/loss"]) == pytest.approx(held_out_loss(model), rel=1e-5)
    assert model.curves["step"] == [2, 4, 6]
    assert model.sample().info["row_blocks"] == 3


def test_a_stored_checkpoint_still_gives_the_loss_that_it_recorded():
    model = load_generator(Path(__file__).parents[1] / "samples" / "damnets-1.ckpt")
    assert min(model.curves["validation/loss"]) == pytest.approx(held_out_loss(model), rel=1e-5)
    assert model.sample(0) != model.sample(1)


def test_an_order_by_neighbours_lays_a_scrambled_path_straight():
    path = np.random.default_rng(0).permutation(12)
    edges = np.sort(np.column_stack([path[:-1], path[1:]]), axis=1)
    order = node_order("neighbours", [edges[:5], edges[5:]], 12).tolist()
    assert order in (path.tolist(), path[::-1].tolist())


@pytest.mark.parametrize("order", ["given", "degree", "neighbours"])
def test_it_learns_to_alternate_between_two_graphs(order, tmp_path):
    pair = [[(0, 1), (2, 3), (1, 4)], [(0, 1), (0, 4), (2, 4)]]
    real = TemporalGraph([(u, v, t) for t in range(6) for u, v in pair[t % 2]])
    model = tiny(steps=70, learning_rate=0.05, dropout=0, holdout=0, node_order=order).fit(real)
    assert model.sample() == model.sample(mode="one-step") == real
    model.save(tmp_path / "model.npz")
    assert load_generator(tmp_path / "model.npz").sample() == real
    assert tiny(steps=0).fit(real).sample() != real


@pytest.mark.parametrize(
    "events",
    [
        [(0, 1, 1)],
        [(0, 1, 0), (0, 1, 1), (0, 1, 2)],
        [(0, 1, 0), (1, 2, 4)],
        [(u, v, t) for u, v in combinations(range(5), 2) for t in (0, 1, 3)],
    ],
    ids=["two nodes", "no change", "empty snapshots", "complete snapshots"],
)
def test_awkward_series(events):
    real = TemporalGraph(events)
    sample = tiny().fit(real).sample(snapshots=9)
    assert np.array_equal(sample.snapshot(0), real.snapshot(0))
    assert (sample.num_snapshots, sample.counts.rows) == (9, sample.num_edges)


def test_a_runaway_snapshot_is_given_up_beyond_the_limit():
    network = random_network(300)
    for head in network.heads:
        head.output.bias.data += 30
    edges, _ = Sampler(network).draw(random_edges(300, 50), np.random.default_rng(0), 1000)
    assert 1000 < len(edges) < 1000 + 300 + 2 * 50


def test_a_model_too_large_for_memory_is_refused_before_training():
    with pytest.raises(InputError, match=r"needs about .* GB.*Lower width"):
        tiny(width=2**16).fit(REAL)


def test_settings():
    authors = DamnetsSettings(preset="authors", layers=3)
    assert (authors.width, authors.layers, authors.edge_aware) == (256, 3, False)
    with pytest.raises(InputError, match=r"width \(32\) must be a multiple of encoder_heads"):
        Damnets(encoder_heads=3)
    corners = {}
    for name, space in Damnets.search_space.items():
        default = getattr(DamnetsSettings(), name)
        is_range = isinstance(space, Range)
        assert space.low <= default <= space.high if is_range else default in space
        corners[name] = (space.low, space.high) if is_range else space
    for values in product(*corners.values()):
        DamnetsSettings(**dict(zip(corners, values, strict=True)))
