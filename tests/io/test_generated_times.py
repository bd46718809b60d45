import pandas as pd
import pytest

import tggbench

from strategies import named_events


def rows(times):
    return pd.DataFrame({"src": "a", "dst": "b", "t": list(times)})


def placed(original, generated, times=None, **options):
    real = tggbench.load(rows(original), **options)
    return tggbench.load_generated(rows(generated), real, times=times).edges_per_snapshot.tolist()


@pytest.mark.parametrize(
    ("original", "generated", "options", "expected", "assumed"),
    [
        ([500, 503], [1, 2], {}, [0, 1, 1], "snapshot numbers"),
        ([500, 503], [501, 502], {}, [0, 1, 1], "original's scale"),
        ([1, 4], [1, 4], {}, [1, 0, 0, 1], "original's scale"),
        ([1, 4], [0, 5], {}, [1, 0, 0, 0, 0, 1], "snapshot numbers"),
        ([0, 3], [1, 2], {}, [0, 1, 1], "snapshot numbers"),
        ([100, 139], [119.5, 145], {"bin": 10}, [0, 1, 0, 0, 1], "original's scale"),
        ([500, 505, 509], [505], {"drop_empty": True}, [0, 1], "original's scale"),
        (["2024-01-01", "2024-01-20"], ["2024-01-14"], {"bin": "1w"}, [0, 1], "original's scale"),
        (["2024-01-01", "2024-01-20"], [2], {"bin": "1w"}, [0, 0, 1], "snapshot numbers"),
    ],
)
def test_the_scale_that_fits_is_taken_and_named(
    caplog, original, generated, options, expected, assumed
):
    assert placed(original, generated, **options) == expected
    assert assumed in caplog.text


def test_two_different_readings_need_a_choice():
    with pytest.raises(tggbench.InputError, match="could be"):
        placed([1, 4], [1, 3])
    for last in (19, 20, 45):
        with pytest.raises(tggbench.InputError, match="could be"):
            placed([0, 99], [0, last], bin=5)
    assert placed([1, 4], [1, 3], "snapshots") == [0, 1, 0, 1]
    assert placed([1, 4], [1, 3], "original") == [1, 0, 1]


@pytest.mark.parametrize(
    ("generated", "times", "message"),
    [
        ([0.5], None, "neither"),
        ([499, 505], None, "neither"),
        ([3], "original", "cannot be values on the original"),
        ([-1], "snapshots", "cannot be snapshot numbers"),
        ([500, 502], None, "row 2.*dropped"),
    ],
)
def test_times_that_do_not_fit_are_refused(generated, times, message):
    with pytest.raises(tggbench.InputError, match=message):
        placed([500, 505], generated, times, drop_empty=True)


def test_a_sidecar_settles_the_scale_and_the_length(tmp_path):
    real = tggbench.load(rows([1, 4]))
    tggbench.save(real.with_events([(0, 1, 1)]), tmp_path / "g.csv")
    graph = tggbench.load_generated(tmp_path / "g.csv", real)
    assert graph.edges_per_snapshot.tolist() == [0, 1, 0, 0]


def test_separate_id_spaces_carry_over(write):
    real = tggbench.load(write("1,1,0\n1,2,1\n"), bipartite=True)
    graph = tggbench.load_generated(write("1,1,1\n", "fake.csv"), real)
    assert named_events(graph) == {("dst:1", "src:1", 1)}


@pytest.mark.parametrize(
    ("columns", "generated"),
    [
        ("2,3,1", "src,dst,t\n5,6,1\n"),
        ("i,j,when", "src,dst,t\n5,6,1\n"),
        ("2,3,1", "1 5 6\n"),
        ("src,dst,when", "src,dst,t,when\n5,6,0,1\n"),
    ],
)
def test_the_originals_columns_yield_to_a_usual_header(write, columns, generated):
    graph = tggbench.load_generated(write(generated), tggbench.load(rows([0, 9])), columns=columns)
    assert named_events(graph) == {("5", "6", 1)}


def test_a_file_with_other_bins_is_flagged_or_rebinned(tmp_path, caplog):
    path, real = tmp_path / "g.csv", tggbench.load(rows(range(10)), bin=5)
    tggbench.save(tggbench.load(rows(range(10))), path, times="original")
    assert tggbench.load_generated(path, real).num_snapshots == 10
    assert "not cut into snapshots in the same way" in caplog.text
    assert tggbench.load_generated(path, real, times="original") == real
    with pytest.raises(tggbench.InputError, match="written with --times original"):
        tggbench.load_generated(path, real, times="snapshots")


def test_spreadsheet_dates_in_a_generated_file_get_their_option(write):
    real = tggbench.load(write("src,dst,t\na,b,2024-01-31\n"), bin="1d")
    fake = write("src,dst,t\na,b,45322.5\n", "fake.csv")
    with pytest.raises(tggbench.InputError, match="--time-format serial"):
        tggbench.load_generated(fake, real)
    assert tggbench.load_generated(fake, real, time_format="serial").num_edges == 1
