import networkx as nx
import numpy as np
import pytest

import tggbench
from tggbench.datasets import large_shapes
from tggbench.errors import InputError


@pytest.mark.parametrize(
    ("name", "counts"),
    [
        ("synthetic_imdb_shape", (150_544, 28, 296_000)),
        ("synthetic_reddit_shape", (10_984, 744, 672_000)),
    ],
)
def test_a_shape_has_the_counts_of_the_study_and_says_that_it_is_synthetic(name, counts):
    graph = tggbench.load(name)
    assert (len(graph.linked_nodes), graph.num_snapshots, graph.num_edges) == counts
    assert graph.info == {"synthetic": True}


def test_cliques_are_clustered_and_a_few_nodes_are_very_busy():
    graph = large_shapes.cliques(1500, 4, 3000)
    degrees = np.bincount(graph.events[:, :2].ravel())
    assert nx.average_clustering(nx.Graph(graph.snapshot(3).tolist())) > 0.6
    assert degrees.max() > 20 * np.median(degrees)
    assert (
        graph == large_shapes.cliques(1500, 4, 3000) != large_shapes.cliques(1500, 4, 3000, seed=1)
    )


def test_visits_join_a_user_to_an_item_and_come_back():
    graph = large_shapes.visits(100, 20, 48, 2000)
    users, items, _ = graph.events.T
    assert users.max() < 100 <= items.min()
    assert len(set(zip(users, items, strict=True))) <= 250


def test_counts_that_cannot_be_met_are_refused():
    with pytest.raises(InputError, match="cannot link 1,000 nodes"):
        large_shapes.cliques(1000, 3, 100)
    with pytest.raises(InputError, match="do not suit"):
        large_shapes.visits(3, 3, 2, 100)
