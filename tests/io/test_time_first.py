"""Three bare columns, in the shapes of real datasets: `t i j` is never read as `u v t` unsaid."""

import numpy as np
import pytest

import tggbench
from tggbench import InputError

ROWS = 1500


def with_hubs(rng, nodes):
    shares = rng.permutation(1 / np.arange(1, nodes + 1))
    return rng.choice(nodes, ROWS, p=shares / shares.sum())


def edits(rng, pages_from=1000, times=(1, 31)):
    """Two sides, as editors and pages."""
    return with_hubs(rng, 400), pages_from + with_hubs(rng, 150), rng.integers(*times, ROWS)


def mentions(rng):
    """One side with hubs, and about as many self loops as chance gives."""
    return rng.integers(200, size=ROWS), with_hubs(rng, 200), rng.integers(24, size=ROWS)


def journeys(rng):
    """No hubs, and many trips that end where they began."""
    starts, ends = rng.integers(40, size=(2, ROWS))
    return starts, np.where(rng.random(ROWS) < 0.2, starts, ends), rng.integers(30, size=ROWS)


def purchases(rng, shops_from, times):
    """Two sides and no hubs."""
    return rng.integers(60, size=ROWS), shops_from + rng.integers(40, size=ROWS), times


SHAPES = {
    "edits": edits,
    "edits, both sides from 0": lambda rng: edits(rng, pages_from=0),
    "edits by the second": lambda rng: edits(rng, times=(0, 10**5)),
    "mentions": mentions,
    "journeys": journeys,
    "sides in one run": lambda rng: purchases(rng, 60, rng.integers(9, size=ROWS)),
    "Unix times": lambda rng: purchases(rng, 500, 1_600_000_000 + rng.integers(10**6, size=ROWS)),
    "fractions": lambda rng: purchases(rng, 500, rng.integers(999, size=ROWS) / 8),
}
ORDERS = {
    "by time": lambda u, v, t: np.argsort(t, kind="stable"),
    "by source": lambda u, v, t: np.lexsort((t, v, u)),
    "shuffled": lambda u, v, t: np.arange(len(t)),
}


def lines(*columns):
    return "".join(" ".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize("order", ORDERS)
@pytest.mark.parametrize("shape", SHAPES)
def test_the_time_first_is_refused_and_the_time_last_is_read(write, shape, order):
    columns = SHAPES[shape](np.random.default_rng(0))
    u, v, t = (column[ORDERS[order](*columns)].tolist() for column in columns)
    right = tggbench.load(write("src dst t\n" + lines(u, v, t)))
    assert tggbench.load(write(lines(u, v, t))) == right
    path = write(lines(t, u, v))
    with pytest.raises(InputError, match=r"has no header, and .* --columns 2,3,1"):
        tggbench.load(path)
    assert tggbench.load(path, columns="2,3,1") == right


@pytest.mark.parametrize(
    "rows_a_day",
    [
        [60, 60, 60, 60, 60, 4, 4] * 5,  # quiet weekends
        [900] + [20] * 30,  # the first snapshot holds all that came before
        [round(1.15**day) for day in range(40)],
    ],
)
def test_uneven_days_are_not_taken_for_hubs(write, rows_a_day):
    rng = np.random.default_rng(0)
    days = rng.permutation(np.repeat(np.arange(len(rows_a_day)), rows_a_day))
    tills, goods = rng.integers(12, size=len(days)), 100 + rng.integers(300, size=len(days))
    graph = tggbench.load(write(lines(tills, goods, days)))
    assert graph.num_snapshots == len(rows_a_day)


def test_where_nothing_tells_the_columns_apart_the_assumption_is_stated(write, caplog):
    rng = np.random.default_rng(0)
    path = write(lines(*purchases(rng, 500, 100 + rng.integers(50, size=ROWS))))
    graph = tggbench.load(path)
    assert "as source, target, time. That order is assumed" in caplog.text
    assert "give --columns 2,3,1" in caplog.text
    caplog.clear()
    assert tggbench.load(path, columns="1,2,3") == graph
    assert "assumed" not in caplog.text
