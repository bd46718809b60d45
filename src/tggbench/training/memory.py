"""Refusing work that cannot fit in memory, before any is spent."""

from contextlib import suppress
from pathlib import Path

import psutil

from tggbench.errors import TrainingError

BYTES_PER_WEIGHT = 20
"""A float32 weight, its gradient, Adam's two moments, and the copy kept by early stopping."""

_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def require_memory(needed_bytes: float, what: str, remedy: str, device: str = "cpu") -> None:
    held = _gpu_bytes() if device == "cuda" else _host_bytes()
    if needed_bytes > held:
        place = "the GPU" if device == "cuda" else "this machine"
        raise TrainingError(
            f"{what} needs about {needed_bytes / 1e9:,.1f} GB of memory, and {place} has "
            f"{held / 1e9:,.1f} GB. {remedy}"
        )


def _host_bytes() -> int:
    limits = [psutil.virtual_memory().total]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # absent, or "max"
            limits.append(int(Path(path).read_text()))
    return min(limits)


def _gpu_bytes() -> int:
    import torch

    return int(torch.cuda.mem_get_info()[1])
