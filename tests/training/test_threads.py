"""benchmarks/busy_machine.py has the times."""

import os

import psutil
import pytest
import torch

from tggbench.training.runtime import seeded

pytestmark = pytest.mark.skipif(
    not hasattr(os, "sched_getaffinity") or len(os.sched_getaffinity(0)) < 2,
    reason="needs Linux and two cores",
)


def thread_ids():
    return {thread.id for thread in psutil.Process().threads()}


@pytest.mark.parametrize(
    ("threads", "variable", "is_outnumbered"),
    [(2, None, True), (1, None, False), (2, "OMP_WAIT_POLICY", False)],
)
def test_threads_outnumber_the_cores_so_that_none_spins(
    threads, variable, is_outnumbered, monkeypatch
):
    monkeypatch.setenv("TGGBENCH_THREADS", str(threads))
    for name in ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT"):
        monkeypatch.delenv(name, raising=False)
    if variable:
        monkeypatch.setenv(variable, "ACTIVE")
    count, before = torch.get_num_threads(), thread_ids()
    with seeded(0):
        assert torch.get_num_threads() == threads
        assert (len(thread_ids() - before) > len(os.sched_getaffinity(0))) == is_outnumbered
    assert torch.get_num_threads() == count
