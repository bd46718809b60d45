"""What is estimated for a large original, and what runs on a GPU."""

import numpy as np
import pytest
import torch

import tggbench
from tggbench.datasets.large_shapes import visits
from tggbench.metrics.networks import encoder, shortcuts
from tggbench.metrics.networks.encoder_inputs import STRUCTURE
from tggbench.metrics.networks.settings import EncoderSettings, NndrSettings
from tggbench.metrics.privacy.nndr import Nndr
from tggbench.metrics.utility.link_forecasting import LinkForecasting
from tggbench.metrics.utility.scorer import Utility

from strategies import random_graph

SMALL = EncoderSettings(width=8, truncation=4, steps=4)
DTW, LINKS = "privacy/nndr_dtw", ("utility/link_auc", "utility/link_auc_historical")


def control(name, graph, **settings):
    return tggbench.generator(name, **settings).fit(graph).sample(seed=0)


def treat_all_as_large(monkeypatch):
    monkeypatch.setattr(shortcuts, "LARGE_STATES", 0)
    monkeypatch.setattr(shortcuts, "MANY_NODES", 0)
    monkeypatch.setattr(encoder, "_NODES_FOR_A_FOCUS", 0)


def test_the_largest_graph_of_the_study_takes_no_shortcut():
    bitcoin = random_graph(3783, 190, 10)
    assert not shortcuts.is_large(bitcoin)
    assert not shortcuts.replays(bitcoin, EncoderSettings())
    assert not encoder.Encoder(4, SMALL).gains_by_focus(bitcoin.num_nodes)


def test_estimates_are_marked_and_a_copy_still_scores_as_one(monkeypatch):
    treat_all_as_large(monkeypatch)
    real = visits(90, 10, 70, 800)
    utility = Utility(real, SMALL).score(real)
    for name in LINKS:
        assert "recorded messages" in utility.notes[name]
        assert "without early stopping" in utility.notes[name]
        assert utility.scores[name] == utility.values[name]["original"]
    nndr = Nndr(real, SMALL, NndrSettings()).score(control("relabel", real))
    assert "shortlist of 64" in nndr.notes[DTW]
    for name in DTW, "privacy/nndr_l1", "privacy/nndr_l2":
        assert "recorded messages" in nndr.notes[name]
        assert nndr.scores[name] == 0


def test_a_shortlist_is_searched_where_the_exact_search_is_too_dear():
    real = random_graph(400, 70, 30_000)
    other = control("rewire", real)

    def score(max_cells):
        return Nndr(real, SMALL, NndrSettings(max_nodes=30, max_cells=max_cells)).score(other)

    every_pair = 30 * 400 * 70**2
    exact, estimated = score(2 * every_pair), score(every_pair / 2)
    assert "shortlist" not in exact.notes[DTW]
    assert "shortlist" in estimated.notes[DTW]
    assert estimated.scores[DTW] == pytest.approx(exact.scores[DTW], abs=0.02)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
@pytest.mark.parametrize("is_large", [False, True])
def test_a_gpu_gives_the_scores_of_the_cpu(is_large, monkeypatch):
    if is_large:
        treat_all_as_large(monkeypatch)
    real = visits(90, 10, 70, 2000).with_fields(labels=["a", "b"] * 50)
    generated = control("rewire", real)

    def scores(device):
        result = Utility(real, SMALL, device=device).score(generated)
        result.update(Nndr(real, SMALL, NndrSettings(), device=device).score(generated))
        return result.scores

    assert scores("cuda") == pytest.approx(scores("cpu"), abs=0.02)
    nndr = Nndr(real, SMALL, NndrSettings(), device="cuda")
    assert nndr.score(control("relabel", real)).scores[DTW] == 0


@pytest.mark.slow
def test_a_shortlist_and_a_sample_stay_near_the_exact_nndr(monkeypatch):
    real, kept = visits(900, 100, 160, 14_000), {}
    graphs = [control("rewire", real, rate=0.05), control("random", real)]

    def memo(name, compute):
        return kept[name] if name in kept else kept.setdefault(name, compute())

    def scores(**settings):
        nndr = Nndr(real, EncoderSettings(), NndrSettings(**settings), memo=memo)
        return np.array([nndr.score(graph).scores[DTW] for graph in graphs])

    exact, sampled = scores(max_cells=1e12), scores(max_nodes=100)
    monkeypatch.setattr(shortcuts, "LARGE_STATES", 0)
    estimated = scores(max_nodes=100)
    print(f"exact {exact}, sampled {sampled}, sampled and shortlisted {estimated}")
    assert estimated == pytest.approx(sampled, abs=0.005)
    assert estimated == pytest.approx(exact, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["collegemsg", "bitcoin"])
def test_the_shortcuts_stay_near_the_exact_utility(dataset, name, monkeypatch):
    def scores():
        return LinkForecasting(real, 0).measure(real, "It", STRUCTURE, EncoderSettings(), "cpu")

    real = dataset(name)
    exact = scores()
    treat_all_as_large(monkeypatch)
    estimated = scores()
    print(f"{name}: exact {exact}, estimated {estimated}")
    assert estimated == pytest.approx(exact, abs=0.02)
