"""The sentences follow the documented rules, and claim no more than the numbers do."""

import pytest
from false_alarms import is_false_alarm, verdicts_on_random_graphs
from made_up import ATTACK, ERROR, LINK, OVERLAP, comparisons, record, seeds

from tggbench.report.untested import untested
from tggbench.report.verdicts import verdict

PAIRS = "privacy/pair_overlap"
COPIED, VERBATIM = "privacy/copied", "privacy/verbatim_snapshots"
GAIN, EPSILON = "utility/forecast_gain", "privacy/epsilon_lower"
CLEAN = {COPIED: 0.0, VERBATIM: 0.0}
COPY = record("copy", {ERROR: 0.0, OVERLAP: 1.0, PAIRS: 1.0, LINK: 0.8})


def random(scores=None, spread=0.0):
    """Three draws, with this mean and sample deviation."""
    means = {ERROR: 0.4, OVERLAP: 0.2, PAIRS: 0.2, ATTACK: 0.6, LINK: 0.6} | (scores or {})
    return [
        record(
            "random", {name: mean + side * spread for name, mean in means.items()}, seed=side + 1
        )
        for side in (-1, 0, 1)
    ]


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
        ("Utility", GAIN, 0.8, 0.8, "Close to the original"),
        ("Utility", GAIN, 0.0, 0, "Adds little or nothing"),
    ],
)
def test_a_label_follows_the_place_between_the_controls(aspect, score, value, position, label):
    finding = findings(record("a", {score: value}), *random(), COPY)[aspect]
    assert (finding.position, finding.label) == (pytest.approx(position), label)


def test_the_forecast_gain_outweighs_a_lucky_auc():
    finding = findings(record("a", {GAIN: 0.0, LINK: 0.82}), *random(), COPY)["Utility"]
    assert finding.label == "Adds little or nothing"
    assert "AUC 0.82" in finding.sentences[1]


@pytest.mark.parametrize(
    ("scores", "label", "reason"),
    [
        (CLEAN | {OVERLAP: 0.2}, "No copying found", "No real snapshot of 10 or more edges"),
        (CLEAN | {COPIED: 0.099}, "No copying found", "privacy/copied is 0.10"),
        (CLEAN | {COPIED: 0.1}, "Do not share", "privacy/copied is 0.1,"),
        (CLEAN | {VERBATIM: 1.0}, "Do not share", "1 real snapshot verbatim"),
        (CLEAN | {"privacy/degree_series": 0.9}, "Do not share", "how many partners"),
        (CLEAN | {EPSILON: 2.0, ATTACK: 0.7}, "Do not share", "which real pairs"),
        (CLEAN | {EPSILON: 0.1, ATTACK: 0.7}, "No copying found", "No real snapshot"),
        (CLEAN | {ATTACK: 0.9}, "Do not share", "AUC 0.90, against 0.60"),
        (CLEAN | {OVERLAP: 0.66}, "No copying found, but much overlap", "66% of its edges"),
        (CLEAN | {OVERLAP: 0.95}, "Do not share", "95% of its edges"),
        (CLEAN | {PAIRS: 0.66}, "Do not share", "under their own ids"),
        ({OVERLAP: 0.85, "summary/copying": 0.0}, "Do not share", "85% of its edges"),
        ({OVERLAP: 0.45}, "Cannot tell, but much overlap", "against 20% for a random graph"),
        ({OVERLAP: 0.0}, "Cannot tell", "no privacy/copied"),
        ({COPIED: None, VERBATIM: 0.0}, "Cannot tell", "no privacy/copied"),
        ({COPIED: 0.0, VERBATIM: None}, "Cannot tell", "no privacy/verbatim_snapshots"),
        ({COPIED: None, VERBATIM: 2.0}, "Do not share", "2 real snapshots"),
        ({"privacy/nndr_dtw": 0.95}, "Not tested", "Nothing here supports sharing"),
    ],
)
def test_the_answer_on_sharing_opens_with_its_reason(scores, label, reason):
    finding = findings(record("a", scores), *random())["Copying"]
    assert (finding.label, reason in finding.sentences[0]) == (label, True)
    assert finding.tone != "good"
    assert ("does not prove it safe" in "".join(finding.sentences[:2])) == ("found" in label)


def test_what_a_generator_is_given_is_told_even_where_no_test_finds_it():
    sentences = findings(record("damnets", CLEAN))["Copying"].sentences
    assert "Its generator copies the first snapshot from the original." in sentences


@pytest.mark.parametrize("values", [[0.0, 0.0, 0.2], [None, 0.2, 0.0]])
def test_the_worst_sample_decides_on_sharing(values):
    finding = findings(*seeds("a", COPIED, values))["Copying"]
    assert finding.label == "Do not share"
    assert "These are the worst of 3 samples." in finding.sentences


def test_what_a_random_graph_can_reach_by_luck_earns_nothing():
    # With three draws, one more stays within t(2) * sqrt(1 + 1/3) = 4.97 deviations.
    def labels(spread):
        scores = CLEAN | {OVERLAP: 0.44, LINK: 0.7, ERROR: 0.28}
        return [
            f.label for f in findings(record("a", scores), *random(None, spread), COPY).values()
        ]

    assert labels(0.02) == [
        "No copying found, but much overlap",
        "Partly faithful",
        "Partly useful",
    ]
    assert labels(0.025)[1:] == ["Near random, or worse", "Adds little or nothing"]
    assert labels(0.09) == ["No copying found", "Cannot tell", "Cannot tell"]


def test_one_random_graph_is_no_floor_for_an_auc():
    finding = findings(record("a", {LINK: 0.8}), random()[0], COPY)["Utility"]
    assert (finding.label, "takes 3 random graphs" in finding.sentences[1]) == ("Cannot tell", True)


def test_an_original_near_a_coin_makes_no_scale():
    coin = record("copy", {LINK: 0.53})
    found = findings(record("a", {LINK: 0.53}), *random({LINK: 0.45}), coin)
    assert found["Utility"].label == "Cannot tell"


def test_without_a_random_control_nothing_is_praised():
    found = findings(record("a", {ERROR: 0.01, OVERLAP: 0.01, ATTACK: 0.7, LINK: 0.9}), COPY)
    assert [f.label for f in found.values()] == ["Cannot tell", *["No control to judge by"] * 2]


def test_controls_that_lie_together_make_no_scale():
    dense = random({ERROR: 0.01, OVERLAP: 0.99, LINK: 0.85})
    found = findings(record("a", {ERROR: 0.0, OVERLAP: 0.99, LINK: 0.9}), *dense, COPY)
    assert {finding.label for finding in found.values()} == {"Cannot tell"}


def test_a_coin_is_not_useful_however_bad_the_random_control():
    found = findings(record("a", {LINK: 0.5}), *random({LINK: 0.2}), COPY)
    assert found["Utility"].position == 0


@pytest.mark.parametrize("metrics", ["forecast", pytest.param("utility", marks=pytest.mark.slow)])
def test_random_graphs_for_the_example_raise_no_alarm_and_earn_no_praise(metrics):
    verdicts = verdicts_on_random_graphs(f"overlap,{metrics}")
    assert len(verdicts) == 20
    assert sum(map(is_false_alarm, verdicts)) <= 1


def test_one_step_output_must_beat_the_previous_snapshot():
    model = record("a", {ERROR: 0.05}, mode="one-step")
    labels = [
        findings(model, *random(), record("previous", {ERROR: error}))["Fidelity"].label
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
