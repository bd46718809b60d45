import pytest
from tiny import INTERVALS


@pytest.fixture(autouse=True)
def _frequent_checks(monkeypatch):
    for name in INTERVALS:
        monkeypatch.setattr(f"tggbench.generators.{name}", 2)
