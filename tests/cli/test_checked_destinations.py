"""Every command refuses what it could not write before it does its slow work."""

import os
import shutil
from pathlib import Path

import pytest

import tggbench

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs named pipes")

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize(
    ("line", "blocked"),
    [
        ("convert real.csv -o out.npz", "out.npz"),
        ("convert real.csv -o out.csv", "out.csv.meta.json"),
        ("generate real.csv --model random -o out.parquet", "out.parquet"),
        ("generate real.csv --model random -o out.npz --save fit.ckpt", "fit.ckpt"),
        ("evaluate real.csv real.csv --report page.html", "page.html"),
        ("compare real.csv --model dymond --report page.html", "page.tables.tex"),
        ("sensitivity real.csv --figure plot.png", "plot.png"),
        ("report results.json", "report.tables.csv"),
    ],
)
def test_nothing_is_read_before_a_destination_is_refused(line, blocked, command_line, monkeypatch):
    shutil.copy(ROOT / "data/example.csv", "real.csv")
    monkeypatch.setattr(tggbench, "load", lambda *_, **__: pytest.fail("The graph was read."))
    os.mkfifo(blocked)  # unlike a mode, this stops the superuser too
    assert f"Cannot write {blocked}" in command_line(line, 2).err
    assert {path.name for path in Path().iterdir()} == {"real.csv", blocked}
