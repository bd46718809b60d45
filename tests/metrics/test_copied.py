"""``privacy/copied`` and ``privacy/verbatim_snapshots``: what they catch, and what they leave."""

from pathlib import Path

import networkx as nx
import numpy as np
import pytest
from disguises import SINGLE, STACKED, control, nicked, renamed
from hypothesis import given, settings
from processes import PROCESSES

import tggbench
from tggbench import TemporalGraph
from tggbench.arrays import timed
from tggbench.datasets import large_shapes
from tggbench.metrics.privacy.copying.alignment import Side
from tggbench.metrics.privacy.copying.disclosure import COPIED, NAMES, VERBATIM
from tggbench.metrics.privacy.copying.overlap import Overlap

from strategies import graphs, named_events, random_graph


def slow(*values):
    return [pytest.param(value, marks=pytest.mark.slow) for value in values]


DEAR = slow("twitter_tennis", "bitcoin", "insecta")


def disclosures(real, fake, seed=0):
    return Overlap(real, seed).disclosures(Side(fake))


def copied(real, fake, seed=0):
    return disclosures(real, fake, seed).scores[COPIED]


@pytest.fixture(scope="module")
def example():
    return tggbench.load(Path(__file__).parents[2] / "data/example.csv")


@pytest.mark.parametrize("name", ["england_covid", "wiki_small", *DEAR])
def test_a_copy_is_caught_under_any_one_disguise_and_random_is_not(dataset, name):
    real = dataset(name)
    found = {row: copied(real, disguise(real, 1)) for row, disguise in SINGLE.items()}
    assert min(found.values()) >= 0.95, found
    uniform = disclosures(real, control("random")(real, 1)).scores
    assert uniform[COPIED] <= 0.05
    assert uniform[VERBATIM] == 0


@pytest.mark.parametrize("name", ["wiki_small", *slow("england_covid"), *DEAR])
def test_a_renamed_and_padded_copy_is_caught(dataset, name):
    real = dataset(name)
    assert copied(real, STACKED["renamed, padded"](real, 1)) >= 0.7


@pytest.mark.parametrize("name", ["wiki_small", *slow("england_covid")])
@pytest.mark.parametrize(
    ("row", "least"),
    [
        ("renamed, padded, shuffled", 0.7),
        ("renamed, memorised", 1),
        ("renamed, memorised, nicked", 0.1),
        ("renamed, shuffled, nicked", 0.9),
    ],
)
def test_stacked_disguises_fail_the_gate(dataset, name, row, least):
    real = dataset(name)
    assert copied(real, STACKED[row](real, 1)) >= least


@pytest.mark.parametrize("seed", [1, *slow(*range(2, 7))])
@pytest.mark.parametrize("name", PROCESSES)
def test_independent_draws_of_a_process_are_no_copies(name, seed):
    scores = disclosures(PROCESSES[name](0), PROCESSES[name](seed)).scores
    assert max(scores.values()) <= 0.05, scores


@pytest.mark.parametrize(
    ("rate", "prototype"), [(0.5, 0.65), pytest.param(0.75, 0.29, marks=pytest.mark.slow)]
)
def test_partial_copies_score_as_in_a_dense_implementation(dataset, rate, prototype):
    real = dataset("england_covid")
    fake = tggbench.generator("rewire", rate=rate).fit(real).sample(1)
    assert copied(real, fake) == pytest.approx(prototype, abs=0.1)


def test_random_graphs_seldom_raise_an_alarm_on_a_small_graph(example):
    found = [disclosures(example, control("random")(example, s), s).scores for s in range(20)]
    assert sum(max(scores.values()) >= 0.1 for scores in found) <= 1


@pytest.mark.parametrize("row", ["renamed", "padded", "delayed", "reversed", "shuffled"])
def test_copies_of_a_small_graph_fail_the_gate(example, row):
    assert copied(example, SINGLE[row](example, 0)) >= 0.5


def test_the_seed_chooses_the_hidden_pairs():
    real = random_graph(60, 4, 700)
    fake = control("rewire")(real, 0)
    first, again, other = (
        tggbench.evaluate(real, fake, "overlap", seed=seed).scores for seed in (0, 0, 1)
    )
    assert first == again
    assert [name for name in first if first[name] != other[name]] == [COPIED]


@settings(max_examples=25)
@given(graphs(), graphs())
def test_a_copy_never_passes_the_gate_and_any_graph_gets_a_value_or_a_reason(real, fake):
    assert disclosures(real, real).scores.get(COPIED, 1) == 1
    result = disclosures(real, fake)
    assert sorted([*result.scores, *result.reasons]) == sorted(NAMES)
    assert 0 <= result.scores.get(COPIED, 0) <= 1


@pytest.mark.parametrize(
    ("real", "reason"),
    [
        (TemporalGraph([(u, u + 1, 0) for u in range(19)]), "fewer than 20"),
        (TemporalGraph([(u, v, 0) for u in range(12) for v in range(u)]), "too regular"),
    ],
)
def test_an_original_that_cannot_be_tested_gives_a_reason(real, reason):
    result = disclosures(real, nicked(real, 0))
    assert COPIED not in result.scores
    assert reason in result.reasons[COPIED]


def test_an_empty_generated_graph_gives_reasons():
    real = random_graph(60, 12, 700)
    result = Overlap(real).score(real.with_events([]))
    assert not result.scores
    assert set(NAMES) <= set(result.reasons)


@pytest.mark.slow
def test_a_noisy_renamed_copy_of_150_000_nodes_fails_the_gate():
    real = large_shapes.cliques()
    result = disclosures(real, renamed(control("rewire")(real, 0), 0))
    assert result.scores[COPIED] >= 0.1
    assert "large" in result.notes[COPIED]


@given(graphs(), graphs())
def test_small_snapshots_are_verbatim_if_their_sets_of_edges_are_equal(real, other):
    snapshots = [other.snapshot(0), real.snapshot(-1), real.snapshot(0)[1:], real.snapshot(0)]
    # The same ids stand at other positions.
    ids = [str(node) for node in reversed(range(15))]
    fake = TemporalGraph(timed([*(14 - edges for edges in snapshots), [[0, 1]]]), node_ids=ids)
    ours, theirs = (
        [{e[:2] for e in named_events(graph) if e[2] == t} for t in range(graph.num_snapshots)]
        for graph in (fake, real)
    )
    expected = sum(len(edges) >= 10 and edges in theirs for edges in ours)
    assert disclosures(real, fake).scores[VERBATIM] == expected


def test_renamed_snapshots_are_verbatim_if_networkx_finds_them_isomorphic():
    real = random_graph(40, 4, 500)
    parts = [real, nicked(real, 0), control("configuration")(real, 0), real]
    fake = renamed(real.with_events(timed([part.snapshot(1) for part in parts])), 0)
    original = nx.Graph(real.snapshot(1).tolist())
    snapshots = [nx.Graph(fake.snapshot(t).tolist()) for t in range(4)]
    is_same = [nx.vf2pp_is_isomorphic(snapshot, original) for snapshot in snapshots]
    assert disclosures(real, fake).scores[VERBATIM] == sum(is_same) == 2


def test_a_plain_shape_is_verbatim_only_by_id():
    star = TemporalGraph([(0, leaf, 0) for leaf in range(1, 50)])
    other = TemporalGraph([(50, leaf, 0) for leaf in range(1, 50)])
    assert [disclosures(star, fake).scores[VERBATIM] for fake in (star, other)] == [1, 0]


def test_one_real_snapshot_among_random_ones_counts_for_its_share():
    real = random_graph(60, 20, 2_000)
    noise = control("random")(real, 0).events
    fake = real.with_events(
        np.vstack([noise[noise[:, 2] != 7], real.events[real.events[:, 2] == 7]])
    )
    scores = disclosures(real, fake).scores
    assert scores[VERBATIM] == 1
    assert real.edges_per_snapshot[7] / real.num_edges <= scores[COPIED] < 0.1
