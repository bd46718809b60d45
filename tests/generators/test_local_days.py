"""Dates without a time of day stay so in any time zone, whatever summer time does."""

from datetime import datetime, time
from zoneinfo import ZoneInfo

import numpy as np
import pytest

import tggbench
from tggbench.generators.local_days import as_days


def export(path, zone, clock=""):
    rng = np.random.default_rng(0)
    days = np.datetime64("2022-01-03") + 7 * rng.integers(52, size=600) + rng.integers(5, size=600)
    lines = (f"a{rng.integers(30)},b{rng.integers(30)},{day}{clock}\n" for day in days)
    path.write_text("src,dst,date\n" + "".join(lines))
    return tggbench.load(path, interactions=True, time_zone=zone, bin="1w")


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/New_York", "Asia/Kathmandu"])
@pytest.mark.parametrize("name", ["etn-gen", "mtm"])
def test_generated_rows_are_at_local_midnights(name, zone, tmp_path):
    model = tggbench.generator(name).fit(export(tmp_path / "rows.csv", zone))
    rows = model.sample().interactions
    moments = [
        datetime.fromtimestamp(int(tick * rows.resolution), ZoneInfo(zone))
        for tick in rows.ticks.tolist()
    ]
    assert {moment.time() for moment in moments} == {time(0)}
    assert len({moment.month for moment in moments}) == 12
    assert name == "mtm" or {moment.weekday() for moment in moments} == set(range(5))
    model.save(tmp_path / "model.ckpt")
    assert tggbench.load_generator(tmp_path / "model.ckpt").sample() == model.sample()


def test_times_of_day_are_not_taken_for_dates(tmp_path):
    real = export(tmp_path / "rows.csv", "Europe/Berlin", " 01:00")
    assert as_days(real.interactions, real.bins) is None
