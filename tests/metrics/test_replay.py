from fractions import Fraction

import numpy as np
import pytest
from ledgers import DAY, MONDAY, PROCESSES, changed, disguised, drawn, graph_of, mixed, redrawn

import tggbench
from tggbench.interactions import Interactions
from tggbench.metrics.interactions.groups import REPLAY_LIMIT
from tggbench.metrics.interactions.replay import Replay

REAL, OTHER = drawn(seed=0), drawn(seed=1)
ROWS = REAL.interactions


def replayed(real, generated, part=""):
    return Replay(real, real.interactions).score(generated).scores[f"privacy/replayed{part}"]


def shuffled(column, real):
    return tggbench.generator(f"shuffle-{column}").fit(real).sample()


@pytest.mark.parametrize("process", PROCESSES)
def test_copies_in_disguise_have_1_and_independent_draws_pass(process):
    real = drawn(process, 3_000)
    copies = [real, shuffled("times", real), shuffled("amounts", real)]
    assert [replayed(real, disguised(copy)) for copy in copies] == [1, 1, 1]
    assert replayed(real, drawn(process, 3_000, seed=1)) < REPLAY_LIMIT / 2


@pytest.mark.parametrize("process", ["minutes, one day", "bursts of minutes", "bank days, by week"])
def test_new_times_in_the_real_snapshots_pass(process):
    real = drawn(process, 5_000)
    assert replayed(real, redrawn(real)) < REPLAY_LIMIT / 2


def test_the_real_number_of_rows_in_each_snapshot_is_no_replay():
    real, other = (drawn("bank days, by day", 5_000, seed) for seed in (0, 1))
    assert replayed(real, changed(other, ticks=real.interactions.ticks)) == 0


def test_each_part_names_what_was_repeated():
    parts = ("_rows", "_times", "_amounts")
    for column, expected in [("ticks", [0, 1, 0]), ("amounts", [0, 0, 1])]:
        generated = changed(OTHER, **{column: getattr(ROWS, column)})
        assert [replayed(REAL, generated, part) for part in parts] == expected


def test_it_follows_the_share_that_is_real():
    assert replayed(REAL, disguised(mixed(REAL, OTHER, 0.3))) == pytest.approx(0.3, abs=0.04)


def test_neither_a_small_part_nor_padding_hides_a_copy():
    part = REAL.with_interactions(ROWS.take(slice(None, None, 20)))
    assert replayed(REAL, disguised(part)) == 1
    assert replayed(part, disguised(REAL)) == 1


@pytest.mark.parametrize("size", [1, 2, 5])
def test_a_copy_of_very_few_rows_is_found(size):
    real = REAL.with_interactions(ROWS.take(slice(size)))
    assert replayed(real, disguised(real)) == 1


def test_other_units_hide_nothing():
    rng = np.random.default_rng(0)
    finer = {
        "ticks": ROWS.ticks * 1000 + rng.integers(1000, size=len(ROWS)),
        "resolution": Fraction(1, 1000),
        "amounts": -(ROWS.amounts.astype(object) * 10**18 + 7),
        "decimals": 20,
    }
    coarser = {"ticks": ROWS.ticks // 60, "resolution": 60, "amounts": None}
    for part in ("_times", "_amounts"):
        assert replayed(REAL, changed(REAL, **finer), part) == 1
    assert replayed(REAL, changed(REAL, **coarser), "_times") == 1


def test_amounts_beyond_64_bits():
    real, other = (
        changed(graph, amounts=graph.interactions.amounts.astype(object) * 10**16)
        for graph in (REAL, OTHER)
    )
    assert (replayed(real, shuffled("times", real), "_amounts"), replayed(real, other)) == (1, 0)


def test_repeated_loops_count():
    assert replayed(REAL, changed(REAL, targets=ROWS.sources)) == 1


def test_there_is_a_value_whenever_both_graphs_have_interactions():
    assert replayed(REAL, REAL.with_interactions(ROWS.take(slice(0)))) == 0
    assert replayed(REAL, graph_of(Interactions([0], [1], [MONDAY + 1]), DAY, 1)) == 0
    found = tggbench.evaluate(REAL, REAL.with_events(REAL.events), "interactions")
    assert found.reasons["privacy/replayed"] == "The generated graph has no interactions."
