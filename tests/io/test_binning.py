from datetime import UTC, datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tggbench


def binned(times, **options):
    """The graph, and the snapshot of each time."""
    frame = pd.DataFrame({"src": range(len(times)), "dst": "hub", "t": list(map(str, times))})
    graph = tggbench.load(frame, **options)
    return graph, [t for _, _, t in sorted(graph.events.tolist())]


@pytest.mark.parametrize(
    ("times", "options", "expected"),
    [
        ([500, 502, 503], {}, [0, 2, 3]),
        ([-2, "1.0"], {}, [0, 3]),
        ([0, 10_000], {}, [0, 10_000]),
        ([0, 1, 10_001], {}, [0, 0, 100]),
        ([0.5, 1.5, 3.5], {}, [0, 1, 3]),
        ([0.5, 0.5], {}, [0, 0]),
        ([500, 502, 503], {"drop_empty": True}, [0, 1, 2]),
        ([7, 16, 17], {"bin": 10}, [0, 0, 1]),
        ([0, 0.1, 0.3, 0.7], {"bin": 0.1}, [0, 1, 3, 7]),
        ([2**62, 2**62 + 1, 2**70], {"bin": 1, "drop_empty": True}, [0, 1, 2]),
        ([0, 24, 25, 99, 100], {"snapshots": 4}, [0, 0, 1, 3, 3]),
        ([5, 5], {"snapshots": 1}, [0, 0]),
        (["2024-03-01T23:59", "2024-03-02T00:00"], {"bin": "1d"}, [0, 1]),
        (["2024-03-02T00:30+01:00", "2024-03-01T12:00Z"], {"bin": "1d"}, [0, 0]),
        (["2024-03-03", "2024-03-04", "2024-03-10"], {"bin": "1w"}, [0, 1, 1]),
        (["2024-01-31", "2024-02-29", "2024-03-01"], {"bin": "1mo"}, [0, 1, 2]),
        (["2024-02-15", "2024-03-31", "2024-04-01"], {"bin": "3mo"}, [0, 0, 1]),
        (["1969-12-31", "1970-01-01", "1972-06-01"], {"bin": "1y"}, [0, 1, 3]),
        (["2024-01-01T10:14", "2024-01-01T10:15"], {"bin": "15min"}, [0, 1]),
        (["2024-01-01", "2024-01-02", "2024-04-01"], {}, [0, 1, 91]),
        (["2023-01-01", "2023-02-01", "2023-03-01"], {}, [0, 1, 2]),
        ([1704067199, 1704067200], {"bin": "1y"}, [0, 1]),
        ([1704067199999, 1704067200000], {"bin": "1mo"}, [0, 1]),
        ([1704067199999, 1704070799999], {"bin": "1h"}, [0, 1]),
    ],
)
def test_snapshots_by_hand(times, options, expected):
    assert binned(times, **options)[1] == expected


@given(
    st.lists(st.datetimes(datetime(1965, 1, 1), datetime(1975, 1, 1)), min_size=1, max_size=8),
    st.sampled_from([("1h", "h"), ("1d", "D"), ("1w", "W"), ("1mo", "M"), ("1y", "Y")]),
)
def test_calendar_bins_equal_pandas_periods(moments, widths):
    periods = [pd.Period(moment, widths[1]) for moment in moments]
    graph, snapshots = binned([moment.isoformat() for moment in moments], bin=widths[0])
    assert snapshots == [(period - min(periods)).n for period in periods]
    assert graph.bins.start(0) == min(periods).start_time.to_pydatetime().replace(tzinfo=UTC)


@given(st.lists(st.floats(-1e12, 1e12, allow_subnormal=False), min_size=1, max_size=5))
def test_an_automatic_width_gives_at_most_200_snapshots(times):
    assert binned([f"{time:.6f}" for time in [*times, 0.5]])[0].num_snapshots <= 200


def test_an_automatic_width_is_announced(caplog):
    binned([0, 1, 1_000_000])
    assert "--bin 10000, which gives 101 snapshots" in caplog.text


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        ([0, 10**12], {"bin": 1}, "wider --bin"),
        ([0, 1], {"bin": 0}, "positive"),
        ([0, 1], {"bin": "1m"}, "15min"),
        ([0, 1], {"bin": 1, "snapshots": 2}, "not both"),
        ([0, 1], {"snapshots": 0}, "at least 1"),
        ([3, 3], {"snapshots": 2}, "same time"),
        (["2024-01-01"], {"bin": 7}, "needs a unit"),
        ([10**30], {"bin": "1d"}, "not Unix times"),
        ([1, "2024-01-01"], {}, "row 2.*first is a number"),
        (["2024-01-01T00:00Z", "2024-01-01"], {}, "row 2.*without a zone"),
        ([1, "inf"], {}, "row 2.*'inf'"),
    ],
)
def test_unusable_times_are_refused(times, options, message):
    with pytest.raises(tggbench.InputError, match=message):
        binned(times, **options)


def test_a_self_loop_in_a_dropped_bin_adds_no_weight_to_the_next(write):
    rows = "src,dst,t,weight\na,b,0,1\na,a,1,50\na,a,2,2\na,b,2,3\n"
    flows = tggbench.load(write(rows), weights=True, drop_empty=True).flows
    assert (flows.events[:, 2].tolist(), flows.weights.tolist()) == ([0, 1, 1], [1, 2, 3])
