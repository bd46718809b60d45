from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tggbench

FIRST, SECOND = datetime(2024, 1, 31, 14, 0, tzinfo=UTC), datetime(2024, 2, 1, 0, 30, tzinfo=UTC)


def starts(path, times, heading="t", **options):
    """The start of each row's bin."""
    rows = [f"{i}\thub\t{time}\n" for i, time in enumerate(times)]
    path.write_text(f"src\tdst\t{heading}\n" + "".join(rows), encoding="utf-8")
    graph = tggbench.load(path, drop_empty=True, **options)
    return [graph.bins.start(t) for _, _, t in sorted(graph.events.tolist())]


@pytest.mark.parametrize(
    ("times", "options"),
    [
        (["2024-01-31T14:00", "2024-02-01 00:30:00"], {}),
        (["2024-01-31T15:00+01:00", "2024-02-01T00:30Z"], {}),
        (["2024-01-31 14:00:00 UTC", "2024-01-31 19:30:00 -0500"], {}),
        (["31/01/2024 14:00", "01/02/2024 00:30"], {}),
        (["31.01.24 14:00:00", "01.02.24 00:30:00"], {}),
        (["1/31/2024 2:00 PM", "2/1/2024 12:30\u202fAM"], {}),
        (["2024/01/31 14:00", "2024/2/1 0:30"], {}),
        (["31 Jan 2024 14:00", "01-Feb-24 00:30"], {}),
        (["January 31, 2024, 2:00 pm", "Thu, 1 Feb 2024 00:30:00"], {}),
        (["202401311400", "202402010030"], {}),
        (["45322.583333333", "45323.020833333"], {"heading": "Date"}),
        (["45322,583333333", "45323,020833333"], {"time_format": "serial"}),
        (["1706709600", "1706747400"], {"time_format": "seconds"}),
        (["1706709600000", "1.7067474e12"], {"time_format": "milliseconds"}),
        (["14h00 31|01|2024", "00h30 01|02|2024"], {"time_format": "%Hh%M %d|%m|%Y"}),
    ],
)
def test_spellings_of_two_moments(tmp_path, times, options):
    assert starts(tmp_path / "g.tsv", times, bin="1s", **options) == [FIRST, SECOND]


@given(
    st.lists(st.datetimes(datetime(1970, 1, 1), datetime(2060, 1, 1)), min_size=1, max_size=4),
    st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%y", "%y/%m/%d", "%d %b %Y"]),
)
def test_dates_read_back_from_strftime(tmp_path_factory, moments, day):
    order = {"d": "day-first", "m": "month-first", "y": "year-first"}[day[1]]
    texts = [moment.strftime(f"{day} %H:%M:%S") for moment in moments]
    path = tmp_path_factory.getbasetemp() / "dates.tsv"
    expected = [moment.replace(microsecond=0, tzinfo=UTC) for moment in moments]
    assert starts(path, texts, bin="1s", time_format=order) == expected


@pytest.mark.parametrize(
    ("times", "options", "expected"),
    [
        (["0,5", "1,25", "2"], {}, ["0.5", "1.25", "2"]),
        (["1,500", "0,25"], {}, ["1.5", "0.25"]),
        (["1,500", "2,000.25"], {}, ["1500", "2000.25"]),
        (["1.500,5", "2\u00a0000"], {}, ["1500.5", "2000"]),
        (["1,500", "2"], {"decimal": "comma"}, ["1.5", "2"]),
        (["1,500", "2"], {"decimal": "point"}, ["1500", "2"]),
        (["20240131", "20240201"], {"time_format": "number"}, ["20240131", "20240201"]),
        (["202401", "202412"], {}, ["202401", "202412"]),
        (["45322", "45323"], {}, ["45322", "45323"]),
    ],
)
def test_numbers(tmp_path, times, options, expected):
    found = starts(tmp_path / "g.tsv", times, bin="0.25", **options)
    assert list(map(Fraction, found)) == list(map(Fraction, expected))


@pytest.mark.parametrize(
    ("times", "heading", "days"),
    [
        (["20200131", "20200201"], "t", 1),
        (["201912", "202001"], "t", 31),
        (["2019-12", "Jan 2020"], "t", 31),
        (["43861", "43862"], "date", 1),
        (["24/01/31", "24/02/01"], "t", None),
    ],
)
def test_dates_in_disguise_are_not_snapshot_numbers(tmp_path, times, heading, days):
    if days is None:
        with pytest.raises(tggbench.InputError, match="day-first or year-first"):
            starts(tmp_path / "g.tsv", times, heading)
        return
    first, second = starts(tmp_path / "g.tsv", times, heading)
    assert (second - first, second.year) == (timedelta(days), 2020)


@pytest.mark.parametrize(
    ("times", "options", "message"),
    [
        (["01/01/2024", "01/02/2024"], {}, "line 3.*--time-format day-first\\|month-first"),
        (["13/01/2024", "01/13/2024"], {}, "line 3.*not a day-first date"),
        (["13/01/2024", "2024-02-01"], {}, "line 3.*like the others"),
        (["30/02/2024"], {}, "line 2"),
        (["13/01/2024"], {"time_format": "month-first"}, "line 2.*does not fit"),
        (["Jan-24"], {}, "line 2"),
        (["2", "1,500"], {}, "line 3.*--decimal"),
        (["0.5", "1,5"], {}, "line 3.*decimal point"),
        (["45322", "45400"], {"bin": "1w"}, "--time-format serial"),
        (["1706709600000"], {"time_format": "seconds"}, "line 2.*does not fit"),
        (["1"], {"time_format": "dayfirst"}, "Did you mean 'day-first'"),
    ],
)
def test_doubtful_times_are_refused(tmp_path, times, options, message):
    with pytest.raises(tggbench.InputError, match=message):
        starts(tmp_path / "g.tsv", times, **options)


@pytest.mark.parametrize("time", ["45323", "2024-02-01", "1"])
def test_a_generated_file_may_share_the_originals_format_or_not(write, time):
    real = tggbench.load(write("a,b,45322\na,b,45324\n"), time_format="serial", bin="1d")
    fake = tggbench.load_generated(write(f"a,b,{time}\n", "f.csv"), real, time_format="serial")
    assert fake.edges_per_snapshot.tolist() == [0, 1]
