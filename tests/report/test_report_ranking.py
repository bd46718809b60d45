"""What is pooled, what is kept apart, and what is marked best."""

import numpy as np
import pytest
from made_up import ATTACK, ERROR, LINK, OVERLAP, comparisons, record, seeds

from tggbench.report import records_of
from tggbench.report.charts import Point, pareto_front
from tggbench.report.comparisons import Estimate
from tggbench.report.tables import tables_of


def tables(records):
    return [table for comparison in comparisons(records) for table in tables_of(comparison)]


def best(records):
    return [
        row.name
        for table in tables(records)
        for line in table.lines
        for row, cell in zip(table.rows, line.cells, strict=True)
        if cell.is_best
    ]


def test_mean_and_spread_are_numpys():
    values = [0.1, 0.4, 0.35]
    [table] = tables(seeds("a", ERROR, values))
    estimate = table.lines[0].cells[0].estimate
    assert estimate.mean == pytest.approx(np.mean(values))
    assert estimate.spread == pytest.approx(np.std(values, ddof=1))


@pytest.mark.parametrize(
    ("score", "a", "b", "winner"),
    [
        (ERROR, [0.1, 0.2, 0.3], [0.31, 0.41, 0.51], ["a"]),
        (ERROR, [0.1, 0.2, 0.3], [0.29, 0.39, 0.49], []),
        (LINK, [0.5, 0.51], [0.8, 0.81], ["b"]),
        (ERROR, [0.0, 0.0], [1e-15, 1e-15], []),
        (ERROR, [0.1], [0.9, 0.91], []),
        (ERROR, [0.1, 0.11], [0.9], []),
        ("privacy/nndr_dtw_std", [0.1, 0.11], [0.9, 0.91], []),
        ("someone/elses", [0.1, 0.11], [0.9, 0.91], []),
    ],
)
def test_a_best_value_stands_clear_of_the_spread(score, a, b, winner):
    assert best(seeds("a", score, a) + seeds("b", score, b)) == winner


def test_a_noisy_third_blocks_the_mark():
    records = seeds("a", ERROR, [0.1, 0.1]) + seeds("b", ERROR, [0.2, 0.2])
    assert best(records) == ["a"]
    assert best(records + seeds("c", ERROR, [0.0, 0.6])) == []


def test_controls_neither_win_nor_compete():
    records = seeds("copy", ERROR, [0.0, 0.0]) + seeds("a", ERROR, [0.1, 0.11])
    assert best(records) == []
    assert best(records + seeds("b", ERROR, [0.5, 0.51])) == ["a"]


def test_renaming_nodes_wins_no_score_that_compares_ids():
    for score, winner in [("privacy/edge_overlap", []), (OVERLAP, ["a"])]:
        renamed = seeds("a", score, [0.0, 0.0], keeps_node_ids=False)
        assert best(renamed + seeds("b", score, [0.5, 0.5])) == winner


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"protocol": 2}, "protocol is 1 here and 2 there"),
        ({"data_hash": "xyz"}, "data hash is abc here and xyz there"),
        ({"evaluation": {"population": "all"}}, "population is active here and all there"),
        ({"evaluation": {"later": {"size": 3}}}, "later.size is unknown here and 3 there"),
    ],
)
def test_unlike_results_stand_apart_and_the_field_is_named(change, named):
    records = seeds("a", ERROR, [0.1, 0.11]) + seeds("b", ERROR, [0.5, 0.51], **change)
    assert best(records) == []
    assert comparisons(records)[0].differences == [f"Not ranked with toy #2: {named}."]


def test_the_choice_of_metrics_or_of_dtw_and_the_datas_name_change_nothing():
    evaluation = {"metrics": ["quality"], "cost": "l2", "dtw": "tslearn"}
    alike = {"dataset": "toy.csv", "evaluation": evaluation}
    assert best(seeds("a", ERROR, [0.1, 0.11]) + seeds("b", ERROR, [0.5, 0.51], **alike)) == ["a"]


def test_modes_and_measuring_models_stand_apart():
    one_step = seeds("b", LINK, [0.9, 0.91], mode="one-step")
    records = seeds("a", LINK, [0.6, 0.61]) + one_step + seeds("c", f"{LINK}_features", [0.9, 0.9])
    assert [[row.name for row in table.rows] for table in tables(records)] == [["a", "c"], ["b"]]
    assert best(records) == []


def test_a_result_given_twice_is_one_seed():
    records = [record("a", {ERROR: 0.1}), record("b", {ERROR: 0.5})]
    [table] = tables(records * 2)
    assert [len(row.samples) for row in table.rows] == [1, 1]
    assert "one seed gives no spread" in " ".join(table.remarks)


@pytest.mark.parametrize("change", [{}, {"seed": 1, "settings": {"rate": 2}}, {"seed": None}])
def test_other_runs_of_one_name_are_not_pooled(change):
    [table] = tables([record("a", {ERROR: 0.1}), record("a", {ERROR: 0.2}, **change)])
    assert [row.name for row in table.rows] == ["a", "a #2"]


def test_a_new_file_joins_published_rows_and_shares_their_controls():
    printed = {
        "protocol": 1,
        "settings": {"population": "active"},
        "data_hash": "abc",
        "results": [
            {"name": "mine.csv", "control": False, "mode": None, "scores": {ERROR: 0.2}},
            {"name": "random", "control": True, "mode": "full", "scores": {ERROR: 0.3}},
        ],
    }
    [table] = tables(seeds("random", ERROR, [0.3, 0.4]) + records_of(printed))
    assert [(row.name, len(row.samples)) for row in table.rows] == [("mine.csv", 1), ("random", 2)]


def test_a_score_that_one_seed_lacks_has_no_mean():
    records = seeds("a", ERROR, [0.1, None], reasons={ERROR: "Too large."})
    [table] = tables(records + seeds("b", ERROR, [0.3]))
    cell = table.lines[0].cells[0]
    assert (cell.estimate, cell.notes) == (None, ("Too large.",))


def test_a_failure_without_a_hash_stays_with_its_row():
    failed = record("a", {}, seed=1, state="failed", reason="Out of memory.", data_hash=None)
    [table] = tables([failed, record("a", {ERROR: 0.1})])
    assert table.failures == ["a: 1 seed of 2 failed. Out of memory."]


def test_tuning_is_declared_even_without_its_budget():
    tuned = record("a", {ERROR: 0.1}, tuned=dict.fromkeys(["trials", "objective", "seconds"]))
    [table] = tables([tuned, record("b", {ERROR: 0.2}, tuned=None)])
    assert "Tuned: a (budget not recorded). The others were not." in table.remarks


def test_an_audit_adds_its_scores_to_the_same_generator_only():
    def audit(settings):
        row = {"name": "a", "mode": "full", "settings": settings, "scores": {ATTACK: 0.7}}
        row["revisions"] = {ATTACK: 2}
        return records_of({"protocol": 1, "data_hash": "abc", "results": [row]})

    [table] = tables(seeds("a", ERROR, [0.1, 0.2]) + audit({}) + audit({"rate": 2}))
    assert [set(row.scores) for row in table.rows] == [{ERROR, ATTACK}, {ATTACK}]
    assert table.lines[1].cells[0].notes == ("From 1 seed only.",)


def test_the_pareto_front_holds_unbeaten_models_only():
    places = {"a": (0.1, 0.5), "b": (0.5, 0.1), "c": (0.5, 0.2), "d": (0.1, 0.5), "copy": (0, 0)}
    points = [
        Point(name, name == "copy", Estimate((x,)), Estimate((y,)))
        for name, (x, y) in places.items()
    ]
    assert [point.name for point in pareto_front(points)] == ["a", "d", "b"]
