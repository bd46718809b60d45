"""Likeness with a guarantee: the accounting, the noise, and what is kept."""

import json
import logging
from functools import cache
from math import log, sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ledgers import drawn
from scipy.stats import norm

import tggbench
from tggbench import InputError, TemporalGraph
from tggbench.generators.guarantee import Guarantee
from tggbench.generators.likeness.private import measuring
from tggbench.generators.likeness.private.calibrating import estimate
from tggbench.generators.likeness.private.counts import Count
from tggbench.generators.likeness.sampling import sample
from tggbench.generators.likeness.settings import LikenessSettings

from contacts import contacts
from strategies import graphs

REAL = contacts()
BRIEF = LikenessSettings(effort=0.05)


def private(epsilon=3):
    return tggbench.generator("likeness", epsilon=epsilon, effort=0.05)


@pytest.fixture(autouse=True, scope="module")
def _one_search_for_each_budget():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(measuring, "rho_for", cache(measuring.rho_for))
        yield


@pytest.fixture(scope="module")
def seeded_noise():
    """Post-processing is tested under NumPy's noise, so that a failure repeats."""

    def measure(graph, epsilon, seed=0):
        rng = np.random.default_rng(seed)

        class Mechanism:
            def __init__(self, deviation):
                self.deviation = deviation

            def __call__(self, values):
                return np.rint(rng.normal(values, self.deviation))

            def map(self, sensitivity):
                return (sensitivity / self.deviation) ** 2 / 2

        guarantee = Guarantee(epsilon=epsilon, delta=1e-6)
        measuring.rho_for(guarantee)
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(measuring, "_gaussian", Mechanism)
            return measuring.measure(graph, guarantee)

    return measure


@pytest.mark.parametrize(("epsilon", "delta"), [(0.01, 1e-30), (3, 1e-6), (1000, 0.01)])
def test_the_budget_is_spent_and_not_exceeded(epsilon, delta):
    asked = measuring.measure(REAL, Guarantee(epsilon=epsilon, delta=delta)).questions
    rho = sum((question.sensitivity / question.deviation) ** 2 / 2 for question in asked)
    # The exact delta of a Gaussian mechanism with this rho (Balle and Wang, 2018).
    mu = sqrt(2 * rho)
    exact = norm.cdf(mu / 2 - epsilon / mu) - np.exp(epsilon + norm.logcdf(-mu / 2 - epsilon / mu))
    assert exact <= delta
    # Bun and Steinke's simple conversion is looser than OpenDP's, so it must give more.
    assert rho + 2 * sqrt(rho * log(1 / delta)) >= epsilon


def test_the_noise_has_the_stated_deviation():
    noisy, asked = measuring._noisy("any", Count(np.full(2000, 700), 300, unit=100), rho=0.02)
    assert asked.deviation == pytest.approx(15)
    # Each of these misses by chance less than once in a billion runs.
    assert noisy.values.mean() == pytest.approx(7, abs=2.2)
    assert noisy.values.std() == pytest.approx(15, rel=0.11)


def test_the_seed_repeats_a_sample_but_never_a_fit():
    first, second = (private().fit(REAL, seed=0) for _ in range(2))
    assert first.summary != second.summary
    assert first.sample(1) == first.sample(1)


def test_all_that_is_kept_follows_from_the_noisy_answers(monkeypatch, tmp_path, caplog):
    """Two unlike graphs are given the same answers, and then leave the same bytes everywhere."""
    answers = measuring.measure(REAL, Guarantee(epsilon=3, delta=1e-6))
    monkeypatch.setattr(measuring, "measure", lambda *_: answers)
    monkeypatch.chdir(tmp_path)
    caplog.set_level(logging.INFO)
    left = []
    for graph in (REAL, TemporalGraph([], node_ids=range(60), num_snapshots=12)):
        caplog.clear()
        model = private().fit(graph)
        model.save("model.ckpt")
        model.save("summary.json")
        tggbench.save(made := model.sample(), "fake.csv")
        files = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
        left.append((files, caplog.messages, model.curves, made.info, model.data_fingerprint))
    assert left[0] == left[1]
    assert len(left[0][0]) == 4


def test_the_notice_says_what_is_spent_and_what_is_assumed(write, tmp_path, command_line):
    tggbench.save(REAL, tmp_path / "real.csv")
    (tmp_path / "real.csv.meta.json").unlink()
    write("\n".join(["id", *REAL.node_ids, "Zq-idle-999"]), "roster.csv")
    line = "generate real.csv --model likeness --set epsilon=2 --set effort=0 -o out.csv --bin 1"
    printed = command_line(line)
    assert "spends epsilon 2" in printed.err
    assert "does not cover the list of nodes or the time span" in printed.err
    assert "the original has" not in printed.out + printed.err
    declared = f"{line} --roster roster.csv --span 0,14 --save fit.json"
    assert "does not cover" not in command_line(declared).err
    saved = json.loads((tmp_path / "fit.json").read_text())
    assert saved["guarantee"] == {"epsilon": 2, "delta": 1e-6, "read_off_the_data": []}
    assert tggbench.load(tmp_path / "out.csv").num_snapshots == 14


def test_what_the_guarantee_does_not_cover_is_dropped_or_refused(write, caplog):
    assert private().fit(REAL.with_fields(labels=["a"] * 60)).sample().labels is None
    assert "does not cover labels" in caplog.text
    with pytest.raises(InputError, match="Leave out --interactions"):
        private().fit(drawn(size=50))
    with pytest.raises(InputError, match="Leave out --drop-empty"):
        private().fit(tggbench.load(write("src,dst,t\na,b,3\na,b,9\n"), drop_empty=True))


@settings(max_examples=40)
@given(graphs(), st.sampled_from([0.01, 3, 1000]), st.booleans(), st.integers(0, 99))
def test_any_answers_give_a_graph(seeded_noise, graph, epsilon, has_sides, seed):
    if has_sides:
        sides = np.arange(graph.num_nodes) % 2
        graph = graph.with_events(graph.events[graph.events[:, :2].sum(1) % 2 == 1], sides=sides)
    summary = estimate(seeded_noise(graph, epsilon, seed), 0)
    made = sample(summary.model_validate(summary.model_dump()), BRIEF, 0)
    assert (made.num_nodes, made.num_snapshots) == (graph.num_nodes, graph.num_snapshots)
    assert made.counts.self_loops == made.counts.merged == 0


def test_more_budget_gives_a_closer_graph(seeded_noise):
    evaluator, errors = tggbench.Evaluator(REAL, "quality,temporal"), []
    for epsilon in (0.3, 100):
        made = sample(estimate(seeded_noise(REAL, epsilon), 0), BRIEF, 0)
        errors.append(evaluator.evaluate(made).scores["summary/error"])
    assert errors[1] < min(0.1, errors[0] / 1.5)


def test_return_rates_are_measured(seeded_noise):
    """Ties that fade, and then the same snapshots in random order."""
    real = contacts(nodes=150, snapshots=30, rows=5000)
    falls = []
    for graph in (real, tggbench.generator("shuffle").fit(real).sample()):
        rates = estimate(seeded_noise(graph, 10), 0).pair_rates.returning[0]
        falls.append(rates[0] / rates[3])
    assert falls[0] > 1.5 * falls[1]


def test_the_battery_skips_only_the_comparison_of_two_fits():
    outcomes = tggbench.check("likeness", {"epsilon": 30})
    assert [o.check for o in outcomes if o.state != "passed"] == ["a second fit starts afresh"]
    assert outcomes.passed
