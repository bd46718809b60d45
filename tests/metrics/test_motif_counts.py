from itertools import permutations
from math import comb

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.fetching import fetch
from tggbench.errors import InputError
from tggbench.metrics.interactions.motif_counts import count_motifs
from tggbench.waits import default_delta

COLLEGEMSG_AT_ONE_HOUR = [
    [119472, 70934, 2551, 1930, 126636, 178803],
    [87047, 60111, 2179, 1571, 106804, 120650],
    [77524, 80118, 129168, 153386, 1855, 2379],
    [152798, 74978, 269237, 132459, 2434, 2327],
    [162911, 145258, 107623, 127225, 108206, 127604],
    [269370, 151460, 237063, 125745, 128499, 182895],
]


def columns(rows):
    return np.array(rows, np.int64).reshape(-1, 3).T


def every_triple(rows, delta):
    grid = np.zeros((6, 6), int)
    for (a, b, t1), (*second, t2), (*third, t3) in permutations(rows, 3):
        others = {*second, *third} - {a, b}
        is_loop = a == b or second[0] == second[1] or third[0] == third[1]
        if t1 < t2 < t3 <= t1 + delta and len(others) <= 1 and not is_loop:
            c = min(others, default=None)
            row = [[c, b], [b, c], [c, a], [a, c], [b, a], [a, b]].index(second)
            grid[row, [[a, b], [b, a], [a, c], [c, a], [b, c], [c, b]].index(third)] += 1
    return grid


@given(st.integers(0, 10**6), st.integers(2, 6), st.integers(0, 24), st.integers(0, 14))
def test_counts_equal_a_loop_over_every_triple(seed, nodes, size, delta):
    rows = np.random.default_rng(seed).integers([0, 0, -6], [nodes, nodes, 6], (size, 3)).tolist()
    assert count_motifs(*columns(rows), delta).tolist() == every_triple(rows, delta).tolist()


def test_an_example_worked_by_hand():
    grid = count_motifs(*columns([(0, 1, 1), (1, 0, 2), (0, 1, 3), (1, 2, 3), (2, 0, 4)]), 3)
    cells = [[2, 4], [4, 6], [5, 1], [5, 4], [5, 5], [5, 6], [6, 4]]
    assert (np.argwhere(grid) + 1).tolist() == cells
    assert grid.sum() == 7


def test_collegemsg_has_the_published_hour_and_its_grid():
    table = pd.read_csv(fetch(DATASETS["collegemsg"].files[0]))
    times = pd.to_datetime(table.iloc[:, 2], format="%m/%d/%y %I:%M %p")
    rows = (*table.iloc[:, :2].to_numpy().T, times.to_numpy("datetime64[s]").astype(np.int64))
    assert default_delta(*rows) == 3600
    assert count_motifs(*rows, 3600).tolist() == COLLEGEMSG_AT_ONE_HOUR


def test_every_three_events_of_a_pair_count_even_at_the_ends_of_64_bits():
    ticks = np.iinfo(np.int64).max - np.arange(5000)
    grid = count_motifs(np.zeros(5000, int), np.ones(5000, int), ticks, 10**30)
    assert grid[5, 0] == grid.sum() == comb(5000, 3)


def test_times_too_far_apart_for_64_bits_are_refused():
    with pytest.raises(InputError, match="Round them"):
        count_motifs(*columns([(0, 1, -(2**62)), (0, 1, 0), (0, 1, 2**62)]), 5)


@pytest.mark.slow
def test_a_count_beyond_64_bits_is_refused():
    size = 4_000_000
    with pytest.raises(InputError, match="shorter delta"):
        count_motifs(np.zeros(size, int), np.ones(size, int), np.arange(size), size)


def test_the_default_delta_leaves_out_loops_and_ties():
    rows = [(0, 1, 0), (0, 1, 0), (0, 0, 1), (0, 2, 3), (0, 3, 7), (4, 4, 0), (4, 4, 90)]
    assert default_delta(*columns(rows)) == 14  # the waits are 3 and 4
    assert default_delta(*columns([(0, 1, 5), (2, 3, 9)])) == 0
