"""The sentences follow the documented rules, and claim no more than the numbers do."""

import pytest
from made_up import ATTACK, ERROR, LINK, OVERLAP, comparisons, record, seeds

from tggbench.report.untested import untested
from tggbench.report.verdicts import verdict

PAIRS = "privacy/pair_overlap"
RANDOM = record("random", {ERROR: 0.4, OVERLAP: 0.2, PAIRS: 0.2, ATTACK: 0.6, LINK: 0.6})
COPY = record("copy", {ERROR: 0.0, OVERLAP: 1.0, PAIRS: 1.0, LINK: 0.8})


def findings(*records):
    [comparison] = comparisons(records)
    return {finding.aspect: finding for finding in verdict(comparison, comparison.models[0])}


@pytest.mark.parametrize(
    ("aspect", "score", "value", "position", "label"),
    [
        ("Fidelity", ERROR, 0.1, 0.75, "Close to the original"),
        ("Fidelity", ERROR, 0.2, 0.5, "Partly faithful"),
        ("Fidelity", ERROR, 0.36, 0.1, "A little better than random"),
        ("Fidelity", ERROR, 0.6, -0.5, "Near random, or worse"),
        ("Utility", LINK, 0.82, 1.1, "Close to the original"),
        ("Utility", LINK, 0.7, 0.5, "Partly useful"),
        ("Utility", LINK, 0.62, 0.1, "Adds little or nothing"),
        ("Copying", OVERLAP, 0.6, 0.5, "Largely copied"),
        ("Copying", OVERLAP, 0.28, 0.1, "More overlap than random"),
        ("Copying", OVERLAP, 0.2, 0, "Overlap near random, or below"),
    ],
)
def test_a_label_follows_the_place_between_the_controls(aspect, score, value, position, label):
    finding = findings(record("a", {score: value}), RANDOM, COPY)[aspect]
    assert (finding.position, finding.label) == (pytest.approx(position), label)


def test_a_near_copy_is_not_excused_by_nndr_or_the_tuning_score():
    flattering = {"summary/copying": 0.0, "privacy/nndr_dtw": 0.95}
    finding = findings(record("a", flattering | {OVERLAP: 0.85}), RANDOM)["Copying"]
    assert finding.label == "Largely copied"
    assert "85% of its edges match a real snapshot, against 20%" in finding.sentences[0]
    assert findings(record("a", flattering), RANDOM)["Copying"].label == "Not tested"


def test_a_low_overlap_is_no_guarantee():
    finding = findings(record("a", {OVERLAP: 0.0}), RANDOM)["Copying"]
    assert finding.tone != "good"
    assert "no guarantee" in finding.sentences[-1]


def test_the_worst_seed_decides_on_copying():
    finding = findings(*seeds("a", OVERLAP, [0.2, 0.2, 0.9]), RANDOM)["Copying"]
    assert finding.label == "Largely copied"
    assert finding.sentences[0].startswith("90% of its edges")
    assert "These are the worst of 3 seeds." in finding.sentences


@pytest.mark.parametrize(
    ("scores", "label"),
    [
        ({OVERLAP: 0.2, PAIRS: 1.0}, "Largely copied"),
        ({OVERLAP: 1.0, PAIRS: 0.2}, "Largely copied"),
        ({PAIRS: 0.21}, "Not tested"),
        ({OVERLAP: 0.2, ATTACK: 0.9}, "Membership leaks"),
        ({OVERLAP: 1.0, ATTACK: 0.9}, "Largely copied"),
        ({ATTACK: 0.62}, "Not tested"),
    ],
)
def test_other_evidence_raises_an_alarm_and_never_lifts_one(scores, label):
    assert findings(record("a", scores), RANDOM)["Copying"].label == label


def test_without_a_random_control_nothing_is_judged():
    found = findings(record("a", {ERROR: 0.01, OVERLAP: 0.01, ATTACK: 0.7, LINK: 0.9}), COPY)
    assert {finding.label for finding in found.values()} == {"No control to judge by"}


def test_controls_that_lie_together_make_no_scale():
    dense = record("random", {ERROR: 0.01, OVERLAP: 0.99, LINK: 0.85})
    found = findings(record("a", {ERROR: 0.0, OVERLAP: 0.99, LINK: 0.9}), dense, COPY)
    assert {finding.label for finding in found.values()} == {"Cannot tell"}


def test_a_coin_is_not_useful_however_bad_the_random_control():
    found = findings(record("a", {LINK: 0.5}), record("random", {LINK: 0.2}), COPY)
    assert found["Utility"].position == 0


def test_one_step_output_must_beat_the_previous_snapshot():
    model = record("a", {ERROR: 0.05}, mode="one-step")
    labels = [
        findings(model, RANDOM, record("previous", {ERROR: error}))["Fidelity"].label
        for error in (0.04, 0.06)
    ]
    assert labels == ["No better than the previous snapshot", "Close to the original"]


def test_what_is_missing_is_listed():
    partial = record("a", {"quality/features": None}, reasons={"quality/features": "None given."})
    fuller = seeds("b", OVERLAP, [0.1, 0.2], mode="one-step")
    [comparison] = comparisons([partial, *fuller, record("c", {}, state="failed")])
    items = list(untested(comparison))
    for start in [
        "Anything about c,",
        "Snapshot structure, for b (one-step).",
        "Utility.",
        "Copying, for a.",
        "Membership inference.",
        "quality/features, for a. None given.",
        "Variation between samples, for a.",
        "There is no random control",
        "There is no previous control",
    ]:
        assert sum(item.startswith(start) for item in items) == 1, start
