"""What any generator says of its samples, and adds to them."""

import json

import numpy as np
import pytest
from ledgers import drawn

import tggbench

from strategies import random_graph

REAL = random_graph(25, 6, 200)


class Thinned:
    def __init__(self, edges=10**6):
        self.edges = edges

    def fit(self, graph):
        self.events = graph.events[: self.edges]

    def sample(self, seed):
        return self.events


@pytest.mark.parametrize(("edges", "is_told"), [(0, True), (40, True), (150, False)])
def test_a_sample_far_from_the_real_size_says_so(edges, is_told, caplog):
    tggbench.generator(f"{__name__}:Thinned", edges=edges).fit(REAL).sample()
    told = f"has {edges} edges, and the original has {REAL.num_edges}. Its size follows"
    assert (told in caplog.text) == is_told


def test_anyones_snapshots_are_dressed_where_the_original_has_interactions():
    real = drawn(size=300)
    made = tggbench.generator(f"{__name__}:Thinned").fit(real).sample()
    assert np.array_equal(made.events, real.events)
    assert made.interactions.amounts is not None
    assert made.interactions != real.interactions


def test_a_checkpoint_has_version_2_only_with_a_dressing(tmp_path):
    for graph, version in (REAL, 1), (drawn(size=300), 2):
        (model := tggbench.generator("etn-gen").fit(graph)).save(path := tmp_path / "model.ckpt")
        assert json.loads(np.load(path)["header"].tobytes())["version"] == version
        assert tggbench.load_generator(path).sample(1) == model.sample(1)
