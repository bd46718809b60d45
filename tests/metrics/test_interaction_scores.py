from collections import defaultdict
from fractions import Fraction
from itertools import pairwise
from math import asinh
from statistics import fmean, median, pstdev

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ledgers import DAY, HOUR, MONDAY, changed, drawn, graph_of

import tggbench
from tggbench.graph import renamed
from tggbench.interactions import Interactions
from tggbench.metrics.conditions import conditions_on
from tggbench.metrics.interactions.groups import FAMILIES
from tggbench.metrics.interactions.quantities import gap

REAL, OTHER = drawn(seed=0), drawn(seed=1)
ROWS = REAL.interactions
GAPS = [name for names in FAMILIES.values() for name in names]
ERROR = "summary/interaction_error"


def evaluated(generated, real=REAL, **settings):
    return tggbench.evaluate(real, generated, "interactions,motifs", **settings)


def gaps(generated, real=REAL):
    scores = evaluated(generated, real).scores
    return {name: scores[name] for name in GAPS}


def plain_gap(x, y):
    scale = median([abs(v) for v in x if v] or [1])
    x, y = (sorted(asinh(v / scale) for v in sample) for sample in (x, y))
    # Repeated to one length, the best transport pairs them off in order.
    moved = np.abs(np.repeat(x, len(y)) - np.repeat(y, len(x))).mean()
    return moved and moved / (fmean(map(abs, x)) + fmean(map(abs, y)))


def plain_quantities(rows):
    rows = [row for row in rows if row[0] != row[1]]
    arcs = {(u, v) for u, v, _, _ in rows}
    nodes = {node for arc in arcs for node in arc}
    sent, received, paid, times = (defaultdict(list) for _ in range(4))
    ways = defaultdict(lambda: defaultdict(set))
    for u, v, t, amount in rows:
        for table, key in [(sent, u), (received, v), (paid, frozenset([u, v]))]:
            table[key].append(amount)
        times[u].append(t)
        ways[frozenset([u, v])][t].add((u, v))
    waits = [b - a for own in times.values() for a, b in pairwise(sorted(set(own)))]
    amounts = [row[3] for row in rows]
    ranks = pd.DataFrame([(len(own), sum(own) / len(own)) for own in paid.values()]).rank()
    return {
        "direction/reciprocity": fmean((v, u) in arcs for u, v in arcs),
        "direction/out_degree": [sum(u == node for u, _ in arcs) for node in nodes],
        "direction/in_degree": [sum(v == node for _, v in arcs) for node in nodes],
        "amounts/values": amounts,
        "amounts/negative": fmean(amount < 0 for amount in amounts),
        "amounts/tail": sorted(map(abs, amounts))[-20:],
        "amounts/out_strength": [*map(sum, sent.values())],
        "amounts/in_strength": [*map(sum, received.values())],
        "amounts/frequency": ranks[0].corr(ranks[1]) / 2,
        "timing/gaps": waits,
        "timing/burstiness": (pstdev(waits) - fmean(waits)) / (pstdev(waits) + fmean(waits)) / 2,
        "timing/time_of_day": np.bincount([row[2] % 24 for row in rows], None, 24) / len(rows),
        "timing/reply": [
            b - a
            for at in ways.values()
            for a, b in pairwise(sorted(at))
            if any((v, u) in at[b] for u, v in at[a])
        ],
    }


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_scores_equal_plain_loops(seed):
    rng = np.random.default_rng(seed)
    tables = [rng.integers([0, 0, 0, -3], [8, 9, 40, 9], (size, 4)) for size in (90, 70)]
    real, made = (
        graph_of(Interactions(*t.T[:3], HOUR, t[:, 3], 1), DAY, 2, origin=0) for t in tables
    )
    scores = tggbench.evaluate(real, made, "interactions").scores
    ours, theirs = (plain_quantities(table.tolist()) for table in tables)
    for name, x in ours.items():
        y = theirs[name]
        expected = plain_gap(x, y) if isinstance(x, list) else np.abs(x - y).sum()
        assert scores[name] == pytest.approx(expected / (1 + (name == "timing/time_of_day"))), name


def test_the_gap_by_hand():
    x = np.array([1.0, 2, 3])
    assert (round(gap(x, 2 * x), 4), gap(x, -x), gap(0 * x, 0 * x)) == (0.2367, pytest.approx(1), 0)


def test_a_copy_has_0_under_any_ids_and_in_any_units():
    units = {"ticks": ROWS.ticks * 1000 + 999, "resolution": Fraction(1, 1000)}
    units |= {"amounts": ROWS.amounts.astype(object) * 10**18, "decimals": 20}
    for copy in (REAL, renamed(REAL, np.random.default_rng(0)), changed(REAL, **units)):
        assert gaps(copy) == dict.fromkeys(GAPS, 0)
    assert evaluated(REAL).scores[ERROR] == 0


def test_scaling_both_sets_of_amounts_changes_nothing():
    real, other = (
        changed(g, amounts=g.interactions.amounts * 7, decimals=0) for g in (REAL, OTHER)
    )
    assert gaps(other, real) == pytest.approx(gaps(OTHER))


def spoiled(how):
    rng = np.random.default_rng(0)
    if how.startswith("shuffle"):
        return tggbench.generator(how).fit(REAL).sample()
    lower, higher = np.sort([ROWS.sources, ROWS.targets], axis=0)
    columns = {
        "one way": {"sources": lower, "targets": higher},
        "smaller and unsigned": {"amounts": np.abs(ROWS.amounts) // 10},
        "any hour": {"ticks": ROWS.ticks // DAY * DAY + rng.integers(DAY, size=len(ROWS))},
    }
    return changed(REAL, **columns[how])


@pytest.mark.parametrize(
    ("how", "risen", "untouched"),
    [
        ("shuffle-times", "gaps burstiness reply mix volume", "direction amounts"),
        ("shuffle-amounts", "frequency out_strength in_strength", "direction timing motifs"),
        ("one way", "reciprocity out_degree in_degree reply mix", ""),
        ("smaller and unsigned", "values negative tail", "direction timing motifs"),
        ("any hour", "time_of_day", "direction amounts"),
    ],
)
def test_a_score_rises_when_what_it_measures_is_destroyed(how, risen, untouched):
    found = gaps(spoiled(how))
    by_part = {name.partition("/")[2]: value for name, value in found.items()}
    assert {part: by_part[part] for part in risen.split() if by_part[part] < 0.01} == {}
    assert not any(found[name] for family in untouched.split() for name in FAMILIES[family])


def test_collegemsg_has_the_values_of_a_separate_implementation():
    real = tggbench.load("collegemsg", interactions=True)
    found = evaluated(tggbench.generator("shuffle-times").fit(real).sample(), real)
    originals = [
        found.values[n]["original"] for n in ("direction/reciprocity", "timing/burstiness")
    ]
    assert originals == pytest.approx([0.6364, 0.6647], abs=5e-5)
    assert found.values["motifs/volume"]["original"] == 3_831_210
    assert found.values["motifs/volume"]["delta"] == 3600
    names = ("timing/gaps", "timing/reply", "motifs/mix", "motifs/volume")
    assert [found.scores[n] for n in names] == pytest.approx([0.30, 0.50, 0.22, 0.997], abs=0.02)


def test_what_only_the_generated_graph_lacks_is_1():
    bare = evaluated(REAL.with_events(REAL.events))
    assert [bare.scores[name] for name in [*GAPS, ERROR]] == [1] * (len(GAPS) + 1)
    found = evaluated(changed(REAL, amounts=None))
    assert [name for name in GAPS if found.scores[name]] == FAMILIES["amounts"]
    assert found.notes["amounts/tail"] == "It is 1 because the generated graph has no amounts."
    assert found.scores[ERROR] == 1 / 4


def test_what_the_original_lacks_has_a_reason():
    real = graph_of(Interactions([0, 2], [1, 3], [MONDAY // DAY, MONDAY // DAY + 1], DAY), DAY, 2)
    found = evaluated(REAL, real)
    assert [name for name in GAPS if found.scores[name] is not None] == FAMILIES["direction"]
    assert found.scores[ERROR] == fmean(found.scores[name] for name in FAMILIES["direction"])
    assert "finer than a day" in found.reasons["timing/time_of_day"]
    none = evaluated(REAL, REAL.with_events(REAL.events))
    assert set(none.reasons.values()) == {
        "The original has no interactions. Read it with --interactions."
    }
    assert set(none.scores.values()) == {None}


def test_delta_can_be_set_in_the_unit_of_the_times():
    rows = Interactions([0, 1, 0], [1, 0, 1], [1, 2, 4], resolution="0.1")
    real = graph_of(rows, 1, 1, origin=0, dates=False)
    found = evaluated(real, real, delta=0.3)
    assert found.values["motifs/volume"] == {"original": 1, "generated": 1, "delta": 0.3}
    assert (
        "no motif within a delta of 0.2" in evaluated(real, real, delta=0.29).reasons["motifs/mix"]
    )


def test_the_groups_join_the_defaults_where_they_apply_and_change_nothing_else():
    bare = REAL.with_events(REAL.events)
    assert {*tggbench.Evaluator(REAL).metrics} - {*tggbench.Evaluator(bare).metrics} == {
        "interactions",
        "motifs",
    }
    assert conditions_on(None, ["privacy/replayed<0.05"])
    with_rows, without = (tggbench.Evaluator(g, "dynamics").result(OTHER) for g in (REAL, bare))
    assert (with_rows.scores, with_rows.data_hash) == (without.scores, without.data_hash)
