"""With a holdout, a generator sees the earlier snapshots, and only the forecast the later."""

import numpy as np
import pytest

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.graph import without_last
from tggbench.metrics.privacy.copying.overlap import Overlap
from tggbench.metrics.utility.forecast import ForecastGain

from strategies import random_graph

REAL = (
    tggbench.generator("markov")
    .fit(TemporalGraph([(u, u + 1 + (u + t) // 4 % 9, t) for u in range(60) for t in range(20)]))
    .sample(0)
)
GAIN = "utility/forecast_gain"


class Copier:
    is_random = False

    def fit(self, graph):
        self.graph = graph

    def sample(self, seed):
        return self.graph


def test_only_the_forecast_looks_at_the_later_snapshots():
    early = TemporalGraph(REAL.events[REAL.events[:, 2] < 15], node_ids=REAL.node_ids)
    rewired = tggbench.generator("rewire", rate=0.5).fit(early).sample(0)
    entries = {"copier": Copier, "given": rewired}
    copier, given = tggbench.compare(REAL, entries, fits=1, holdout=0.25, controls=False)
    assert (copier.info["edges"], copier.scores["summary/fidelity_error"]) == (early.num_edges, 0)
    expected = tggbench.evaluate(early, rewired, "quality,temporal,dynamics,overlap").scores
    assert given.scores == expected | ForecastGain(REAL, cut=15).score(rewired).scores
    assert (given.evaluation["holdout"], given.data_hash) == (0.25, REAL.fingerprint)
    assert "5 test snapshots were held out" in copier.notes[GAIN]
    assert "not held out" in tggbench.evaluate(REAL, REAL, "forecast").notes[GAIN]


def test_a_graph_that_reaches_into_the_holdout_is_refused():
    later = REAL.with_events(REAL.events[REAL.events[:, 2] >= 16])
    with pytest.raises(InputError, match="first 16 snapshots"):
        tggbench.compare(REAL, {"the rest, copied": later}, holdout=0.2)


@pytest.mark.parametrize(("share", "message"), [(1, "less than 1"), (0.99, "leaves no edge")])
def test_too_much_cannot_be_held_out(share, message):
    with pytest.raises(InputError, match=message):
        tggbench.compare(REAL, ["dymond"], holdout=share)


@pytest.mark.parametrize(
    ("share", "snapshots", "kept"), [(0.2, 53, 42), (0.9, 10, 1), (0.3, 90, 63)]
)
def test_the_cut_is_exact_where_floats_are_not(share, snapshots, kept):
    graph = random_graph(9, snapshots, 900, features=np.zeros((snapshots, 9, 1)))
    early = without_last(graph, share)
    assert (early.num_snapshots, len(early.features), early.node_ids) == (
        kept,
        kept,
        graph.node_ids,
    )


def test_weights_and_bins_are_cut_too(write):
    path = write("src,dst,t,weight\na,b,10,2\nb,a,30,3\na,c,40,4\nc,b,90,5\n")
    early = without_last(tggbench.load(path, bin=10, drop_empty=True, weights=True), 0.5)
    assert early.flows.weights.tolist() == [2, 3]
    assert [early.bins.start(t) for t in range(early.bins.num_snapshots)] == [10, 30]


def test_each_fit_hides_other_pairs():
    half = tggbench.generator("rewire", rate=0.5).fit(REAL).sample(0)
    constant = type("Constant", (Copier,), {"sample": lambda self, seed: half})
    found = tggbench.compare(REAL, [constant], seed=4, metrics="overlap", controls=False)
    expected = [Overlap(REAL, seed).score(half).scores["privacy/copied"] for seed in (4, 5, 6)]
    assert [result.scores["privacy/copied"] for result in found] == expected
    assert len(set(expected)) == 3
