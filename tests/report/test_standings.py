"""The ranking by fidelity error plus copying."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_up import ATTACK, comparisons, record, seeds
from scipy import stats

from tggbench import InputError, Result, Results
from tggbench.report.glance import rankings_of
from tggbench.report.ranking import COPIED, FIDELITY, VERBATIM
from tggbench.report.tables import tables_of


def fits(model, errors, copied=0.0, **fields):
    return [
        record(
            model, {FIDELITY: error, COPIED: copied, VERBATIM: 0.0}, seed=n, fit_seed=n, **fields
        )
        for n, error in enumerate(errors)
    ]


def results(*records):
    return Results(Result(**fields) for part in records for fields in part)


def ranks(*records):
    return [(each["name"], each["rank"]) for each in results(*records).ranking()]


def shown(*records):
    [comparison] = comparisons([fields for part in records for fields in part])
    return next(rankings_of(comparison))


@given(st.lists(st.lists(st.integers(0, 100), min_size=3, max_size=5), min_size=1, max_size=5))
def test_intervals_are_students_and_a_rank_counts_those_wholly_below(models):
    errors = {str(n): [value / 100 for value in values] for n, values in enumerate(models)}
    ranking = results(*(fits(name, values, 0.25) for name, values in errors.items())).ranking()
    for entry in ranking:
        totals = [value + 0.25 for value in errors[entry["name"]]]
        if len(set(totals)) > 1:
            interval = stats.ttest_1samp(totals, 0).confidence_interval()
            assert (entry["low"], entry["high"]) == pytest.approx(interval)
        assert entry["rank"] == 1 + sum(other["high"] < entry["low"] for other in ranking)
    assert [entry["mean"] for entry in ranking] == sorted(entry["mean"] for entry in ranking)


def test_a_copier_loses_and_what_cannot_be_ranked_comes_last():
    assert ranks(
        fits("random", [0.0] * 3),
        fits("copier", [0.01, 0.02, 0.03], copied=0.8),
        fits("twice", [0.05, 0.06]),
        fits("unknown", [0.0] * 3, copied=None),
        fits("honest", [0.2, 0.21, 0.22]),
        fits("close", [0.21, 0.22, 0.23]),
        [record("broken", {}, state="failed")],
    ) == [
        ("honest", 1),
        ("close", 1),
        ("copier", 3),
        *((name, None) for name in ("twice", "unknown", "broken", "random")),
    ]


def test_samples_of_one_fit_count_once():
    one_fit = [each | {"fit_seed": 0} for each in fits("a", [0.1, 0.2, 0.6])]
    assert results(one_fit).ranking() == [
        {"name": "a", "rank": None, "mean": pytest.approx(0.3), "low": None, "high": None}
    ]
    more = [each | {"seed": 10 + each["seed"]} for each in fits("a", [0, 0.6, 0.9])[1:]]
    assert results(one_fit, more).ranking()[0]["mean"] == pytest.approx(0.6)


def test_modes_and_holdouts_are_never_ranked_together():
    both = results(fits("a", [0.3] * 3), fits("b", [0.1] * 3, mode="one-step"))
    assert [[e["name"] for e in both.ranking(mode)] for mode in ("full", "one-step")] == [
        ["a"],
        ["b"],
    ]
    with pytest.raises(InputError, match="differ in their data or settings"):
        ranks(fits("a", [0.3] * 3), fits("b", [0.1] * 3, evaluation={"holdout": 0.2}))


@pytest.mark.parametrize(
    ("other", "count", "headline"),
    [
        (0.5, 3, "a is the best."),
        (0.11, 3, "a has the best score, but is not clearly ahead of b."),
        (0.5, 1, "a has the best score, but it takes 3 fits to rule out luck."),
    ],
)
def test_the_headline_claims_no_more_than_the_intervals(other, count, headline):
    spread = [0, 0.01, 0.02][:count]
    ranking = shown(fits("b", [other + s for s in spread]), fits("a", [0.1 + s for s in spread]))
    assert ranking.headline == headline


def test_a_verbatim_snapshot_and_a_quick_budget_are_marked():
    quick = fits("age", [0.1] * 3, settings={"steps": 7})
    quick[1]["scores"][VERBATIM] = 1.0
    ranking = shown(quick, fits("d2g2", [0.2] * 3, settings={"steps": 10**6}))
    assert [line.title for line in ranking.lines] == ["age *", "d2g2"]
    assert ranking.remarks[-1].endswith("understates a model: age (7 steps of 400).")


def test_old_audits_are_noted_and_never_ranked_with_new_ones():
    old = seeds("a", ATTACK, [0.5, 0.51])
    new = seeds("b", ATTACK, [0.8, 0.81], revisions={ATTACK: 2})
    [alone], [mixed] = (tables_of(comparisons(records)[0]) for records in (old, old + new))
    assert "earlier definition" in alone.lines[0].cells[0].notes[0]
    values = {line.score: [cell.text[0] for cell in line.cells] for line in mixed.lines}
    assert values == {ATTACK: ["-", "0.805"], f"{ATTACK} (revision 1)": ["0.505", "-"]}
    assert not any(cell.is_best for line in mixed.lines for cell in line.cells)
