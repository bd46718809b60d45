"""Any two graphs give, for every score that trains nothing, a value or a reason, and a table."""

from hypothesis import example, given, settings

import tggbench
from tggbench import TemporalGraph
from tggbench.report.comparisons import comparisons_by_dataset
from tggbench.report.verdicts import verdict

from strategies import graphs


@settings(max_examples=30)
@given(graphs(), graphs())
@example(TemporalGraph([(0, 1, 0), (1, 2, 3)]), TemporalGraph([], node_ids=["0", "1"]))
def test_every_score_has_a_value_or_a_reason(real, fake):
    results = tggbench.compare(real, {"fake": fake, "same": real}, fits=1, controls=["random"])
    for result in results:
        assert result.is_ok, result.reason
        assert {name for name, value in result.scores.items() if value is None} == {*result.reasons}
        assert not any("Its scorer" in reason for reason in result.reasons.values())
    assert "same" in results._repr_html_()
    (comparison,) = comparisons_by_dataset(results)
    assert verdict(comparison, comparison.models[1])[0].label != "No copying found"
