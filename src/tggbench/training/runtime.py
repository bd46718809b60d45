"""Devices, seeds and weights: the state that torch keeps outside a module's mathematics."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache

import numpy as np
import torch
from torch.utils import deterministic

from tggbench.arrays import AnyArray
from tggbench.compiled import thread_count
from tggbench.errors import InputError
from tggbench.training.threads import using_threads

log = logging.getLogger(__name__)

_turn = threading.RLock()


def resolve_device(device: str) -> str:
    """Turn ``auto`` into ``cpu``, or into ``cuda`` if there is a GPU that works."""
    if device == "cpu" or (device == "auto" and not torch.cuda.is_available()):
        return "cpu"
    if not torch.cuda.is_available():
        raise InputError("PyTorch sees no CUDA GPU here. Use the device cpu or auto.")
    if (fault := _gpu_fault()) is None:
        return "cuda"
    if device == "cuda":
        raise InputError(f"The GPU fails a small test: {fault}. Use the device cpu or auto.")
    _say_that_auto_falls_back(fault)
    return "cpu"


@cache
def _gpu_fault() -> str | None:
    """PyTorch also sees a GPU that is full, or too old or too new for its kernels."""
    try:
        ones = torch.ones(2, 2, dtype=torch.float32, device="cuda")
        total = (ones @ ones).sum().item()
    except Exception as error:  # torch raises several unrelated kinds here
        return str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
    return None if total == 8 else f"it gave {total} for a sum of 8"


@cache
def _say_that_auto_falls_back(fault: str) -> None:
    log.warning("The GPU fails a small test, so the CPU is used: %s.", fault)


@contextmanager
def seeded(seed: int, device: str = "cpu") -> Iterator[None]:
    """Make torch repeatable inside the block, and leave the caller's state as it was.

    Dropout and new weights draw from one generator for the whole process, so threads take turns.
    """
    with _turn, using_threads(thread_count()), _repeatable(seed, device):
        yield


@contextmanager
def _repeatable(seed: int, device: str) -> Iterator[None]:
    mode = torch.get_deterministic_debug_mode()
    fills = deterministic.fill_uninitialized_memory  # type: ignore[attr-defined]
    # torch takes 64 bits, and a user's seed may be longer.
    short_seed = int(np.random.SeedSequence(seed).generate_state(1, np.uint64)[0])
    with torch.random.fork_rng(devices=[0] if device == "cuda" else []):
        torch.default_generator.manual_seed(short_seed)
        if device == "cuda":
            torch.cuda.manual_seed(short_seed)
        # With several threads, the gradient of an indexed read is otherwise summed in any order.
        torch.set_deterministic_debug_mode("warn")
        deterministic.fill_uninitialized_memory = False  # type: ignore[attr-defined]
        try:
            yield
        finally:
            deterministic.fill_uninitialized_memory = fills  # type: ignore[attr-defined]
            torch.set_deterministic_debug_mode(mode)


def count_weights(build: Callable[[], torch.nn.Module]) -> int:
    """How many weights a network would have, without allocating them."""
    with torch.device("meta"):
        return sum(weight.numel() for weight in build().parameters())


def weights_of(module: torch.nn.Module) -> dict[str, AnyArray]:
    """Parameters and buffers as plain arrays, which a checkpoint holds without pickling."""
    return {name: tensor.cpu().numpy() for name, tensor in module.state_dict().items()}


def set_weights(module: torch.nn.Module, arrays: Mapping[str, AnyArray]) -> None:
    """Take the module's weights from ``arrays``, which may hold other things too."""
    tensors = {name: torch.tensor(arrays[name]) for name in module.state_dict()}
    try:
        module.load_state_dict(tensors)
    except RuntimeError as error:
        raise ValueError("its weights do not fit its settings") from error
