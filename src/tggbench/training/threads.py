"""torch's threads, on a machine that has other work too.

A thread of OpenMP spins while it waits for its partners. If another program has a partner's core,
each small operation then costs a whole time slice. Fewer threads would change the results, and
``OMP_WAIT_POLICY`` is read only as torch is imported, which the caller may have done already.
But GNU OpenMP, by its manual on ``GOMP_SPINCOUNT``, hardly spins while it has more threads than
there are cores. So we give it a team that sleeps.
"""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import torch

_USERS_CHOICES = ("OMP_WAIT_POLICY", "GOMP_SPINCOUNT")
_VALUES_FOR_A_TEAM = 100_000  # torch leaves up to 32,768 to one thread


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Inside the block torch has ``count`` threads, which give up their cores while they wait."""
    with ExitStack() as stack:
        stack.callback(torch.set_num_threads, torch.get_num_threads())
        is_linux = hasattr(os, "sched_getaffinity")
        if count > 1 and is_linux and not any(name in os.environ for name in _USERS_CHOICES):
            # A team lasts as long as the thread that leads it.
            leader = stack.enter_context(ThreadPoolExecutor(1))
            leader.submit(_gather_team, len(os.sched_getaffinity(0)) + 1).result()
        torch.set_num_threads(count)
        yield


def _gather_team(size: int) -> None:
    torch.get_num_threads()  # a new thread's first call to torch resets its count
    torch.set_num_threads(size)
    torch.ones(_VALUES_FOR_A_TEAM, device="cpu")
