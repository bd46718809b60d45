"""Compiled kernels and the threads that run them."""

import logging
import os
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar, cast

import numba
from numba.core.event import install_timer

from tggbench.errors import InputError

log = logging.getLogger(__name__)

Function = TypeVar("Function", bound=Callable[..., object])
Item = TypeVar("Item")
Result = TypeVar("Result")


def jit(function: Function) -> Function:
    """Compile with Numba, cached on disk and free of the GIL.

    The cache notices edits to the kernel's own file only, so a kernel must not call one from
    another file.
    """
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # Numba found no folder that it may write to
        _say_that_there_is_no_cache()
        return cast(Function, numba.njit(nogil=True)(function))


@cache
def _say_that_there_is_no_cache() -> None:
    log.warning(
        "No folder for compiled code can be written, so every run compiles it again. "
        "Set NUMBA_CACHE_DIR to a writable folder to keep it."
    )


def time_call(function: Callable[[], Result]) -> tuple[Result, float]:
    """The result and its seconds, less the one-off cost of compiling or loading kernels."""
    compiling: list[float] = []
    start = time.perf_counter()
    with install_timer("numba:compiler_lock", compiling.append):
        result = function()
    return result, time.perf_counter() - start - sum(compiling)


def thread_count() -> int:
    """``TGGBENCH_THREADS``, or else the cores that this process may use."""
    wanted = os.environ.get("TGGBENCH_THREADS")
    if wanted:
        if not wanted.isdecimal() or int(wanted) < 1:
            raise InputError(f"TGGBENCH_THREADS must be a whole number from 1, not {wanted!r}.")
        return int(wanted)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def map_in_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """Apply ``function`` to each item, keeping their order."""
    threads = min(thread_count(), len(items))
    if threads <= 1:
        return [function(item) for item in items]
    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(function, items))
