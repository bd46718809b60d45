"""The paper's theorems, and the invariances that follow from the definition."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from plain_kernel import FREQUENCIES, early_or_late, kappa, random_events

from tggbench.kernel import TempG3NTK

OPTIONS = st.fixed_dictionaries(
    {
        "dimensions": st.sampled_from([2, 3, 25]),
        "time": st.sampled_from(["relative", "absolute"]),
        "recent": st.sampled_from([None, 1, 3]),
        "normalise_nodes": st.booleans(),
        "layers": st.integers(1, 3),
        "skip": st.booleans(),
        "jumping_knowledge": st.booleans(),
        "readout": st.sampled_from(["sum", "mean"]),
        "landmarks": st.sampled_from([None, None, 10]),
        "normalise": st.booleans(),
    }
)
SEEDS = st.integers(0, 2**32)
few = settings(max_examples=25)


def some_graphs(seed, count=6):
    rng = np.random.default_rng(seed)
    return [random_events(rng, events=size) for size in rng.integers(1, 20, count)]


@few
@given(OPTIONS, SEEDS)
def test_symmetric_and_positive_semi_definite(options, seed):
    # Single edges make the graphs' kernel that of nodes, where a wrong recursion shows most.
    graphs = some_graphs(seed, 20) + [[(0, 1, 0), (0, 1, t)] for t in range(40)]
    matrix = TempG3NTK(**options).fit(graphs).transform(graphs)
    assert np.abs(matrix - matrix.T).max() <= 1e-10 * matrix.max()
    values = np.linalg.eigvalsh(matrix)
    assert values[0] >= -1e-8 * values[-1]


@few
@given(OPTIONS, SEEDS)
def test_node_names_and_the_origin_of_relative_time_do_not_matter(options, seed):
    graphs, rng = some_graphs(seed), np.random.default_rng(seed)
    shift = 1000 * (options["time"] == "relative")
    changed = [
        np.column_stack([rng.permutation(99)[rows[:, 1::-1]], rows[:, 2] + shift * number])
        for number, rows in enumerate(graphs)
    ]
    kernel = TempG3NTK(**options)
    assert np.allclose(kernel.fit_transform(changed), kernel.fit_transform(graphs), rtol=1e-8)


@few
@given(OPTIONS, SEEDS)
def test_a_disjoint_union_adds_up_at_a_fixed_time(options, seed):
    first, second, *others = some_graphs(seed)
    union = np.vstack([first, second + np.array([8, 8, 0])])
    kernel = TempG3NTK(**{**options, "readout": "sum", "normalise": False}, at=9).fit(others)
    rows = kernel.transform([first, second, union, union[union[:, 2] <= 9]])
    assert np.allclose(rows[2:], rows[0] + rows[1], rtol=1e-8)


def test_the_generalisation_bound_is_small_only_when_the_labels_fit():
    graphs, classes = early_or_late(100)
    matrix, signs = TempG3NTK().fit_transform(graphs), 2.0 * classes - 1

    def bound(kernel, labels):
        ridged = kernel + 1e-8 * kernel.diagonal().mean() * np.eye(100)
        return np.sqrt(labels @ np.linalg.solve(ridged, labels) * kernel.trace()) / 100

    fitting = bound(matrix, signs)
    assert 1 / np.sqrt(100) <= fitting < 1
    assert bound(matrix, np.random.default_rng(0).permutation(signs)) > 10 * fitting


def graphon(places, width):
    """The chance of an event for each pair of places and each of ten times."""
    first, second, time = places[:, None, None], places[:, None], np.arange(10) / 9
    return 0.5 * (1 - abs(first - second)) * np.exp(-(((time - (first + second) / 2) / width) ** 2))


def test_growing_graphs_converge_to_the_graphons_kernel():
    widths, rng = (0.3, 0.15), np.random.default_rng(0)
    codes = np.cos(np.outer(9 - np.arange(10), FREQUENCIES))
    limits = [graphon((np.arange(200) + 0.5) / 200, width).mean(axis=1) @ codes for width in widths]
    first, second = (rows / np.linalg.norm(rows, axis=1, keepdims=True) for rows in limits)
    limit = kappa(first @ second.T).mean()
    assert limit == pytest.approx(1.8751, abs=1e-4)

    def draw(nodes, width):
        chances = graphon(rng.random(nodes), width)
        events = np.argwhere(rng.random(chances.shape) < chances)
        return events[events[:, 0] < events[:, 1]]

    errors = []
    for nodes in (16, 64, 256):
        ones, others = ([draw(nodes, width) for _ in range(12)] for width in widths)
        found = TempG3NTK(readout="mean", at=9).fit(ones).transform(others)
        errors.append(np.sqrt(np.mean((found - limit) ** 2)))
    # Sixteen times the nodes must cut the error to a quarter: the rate n^(-1/2).
    assert errors[0] > errors[1] > errors[2]
    assert errors[2] < min(errors[0] / 4, 0.006)
