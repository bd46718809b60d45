"""Carrying on an interrupted fit, to the same end as if it had run through.

A fit's work outside its training steps repeats exactly, so it is done again, and the batches are
drawn again and dropped. Only what the steps changed is stored. Lightning's own checkpoint is a
pickle, and holds neither the place in the batches nor the state of the random numbers.
"""

import math
import time
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from pytorch_lightning import Callback, Trainer

from tggbench.arrays import AnyArray
from tggbench.training.monitor import Monitor
from tggbench.training.options import FitOptions

_MOST_SECONDS_UNSAVED = 300
_WAIT_PER_SECOND_OF_SAVING = 10


class Batches:
    """Counts the batches, and hides their type: Lightning takes a list for several loaders."""

    def __init__(self, batches: Iterator[Any]) -> None:
        self._batches, self.drawn = batches, 0
        self.random_states: dict[int, torch.Tensor] | None = None
        """torch's before each batch that awaits its step. Lightning draws ahead of the steps."""

    def __iter__(self) -> Iterator[Any]:
        return self

    def __next__(self) -> Any:
        if self.random_states is not None:
            torch.set_rng_state(self.random_states.setdefault(self.drawn, torch.get_rng_state()))
        batch = next(self._batches)
        self.drawn += 1
        return batch

    def skip(self, count: int) -> None:
        for _ in range(count):
            next(self)


class Bookmark(Callback):
    """Of one stage. It saves after checks, and does nothing in a fit that has no store."""

    def __init__(self, options: FitOptions, module: Any, monitor: Monitor, data: Batches) -> None:
        self._store, self._finished = options.store, options.finished
        self._module, self._monitor, self._data = module, monitor, data
        self._awaited: dict[str, Any] | None = None
        self._saved_checks, self._saved_time, self._least_wait = -1, time.monotonic(), 0.0

    def catch_up(self) -> bool:
        """Restore what an earlier attempt did of this stage. True if that was all of it."""
        if self._store is None:
            return False
        stages, arrays = self._store.saved or ((), {})
        if len(stages) <= len(self._finished):
            self._data.random_states = {}
            return False
        with self._store.reading():
            stage = _unpacked(stages[len(self._finished)], arrays)
            self._module.load_state_dict(stage["weights"])
            self._module.steps_taken = stage["steps_taken"]
            vars(self._monitor).update({name: stage[name] for name in Monitor.PROGRESS})
            is_whole = "optimisers" not in stage
        self._data.skip(stage["drawn"] if is_whole else self._monitor.step)
        if is_whole:
            self._set_random_state(stage)
        else:
            self._awaited, self._data.random_states = stage, stage["batch_random_states"]
        return is_whole

    def finish(self) -> None:
        if self._store is not None:
            # A later stage may train the same weights.
            weights = {name: value.clone() for name, value in self._module.state_dict().items()}
            ending = {"weights": weights, "best_weights": None, "drawn": self._data.drawn}
            self._finished.append(self._stage() | ending)

    def on_train_batch_start(self, trainer: Trainer, *_: Any, **__: Any) -> None:
        if self._store is None:
            return
        parts: dict[str, list[Any]] = {
            "optimisers": trainer.optimizers,
            "schedulers": [config.scheduler for config in trainer.lr_scheduler_configs],
        }
        states = self._data.random_states or {}
        states.pop(self._monitor.step - 1, None)
        if (stage := self._awaited) is not None:
            with self._store.reading():
                for name, held in parts.items():
                    for part, state in zip(held, stage[name], strict=True):
                        part.load_state_dict(state)
                self._set_random_state(stage)
            self._awaited = None
        elif self._is_due():
            start = time.monotonic()
            stage = self._stage() | {"batch_random_states": states}
            stage |= {name: [part.state_dict() for part in held] for name, held in parts.items()}
            arrays: dict[str, AnyArray] = {}
            self._store.write(_packed([*self._finished, stage], arrays), arrays)
            self._least_wait = _WAIT_PER_SECOND_OF_SAVING * (time.monotonic() - start)
        else:
            return
        self._saved_checks, self._saved_time = self._monitor.checks, time.monotonic()

    def _is_due(self) -> bool:
        waited = time.monotonic() - self._saved_time
        is_wanted = self._monitor.checks > self._saved_checks or waited > _MOST_SECONDS_UNSAVED
        return is_wanted and waited >= self._least_wait

    def _stage(self) -> dict[str, Any]:
        on_gpu = self._monitor.plan.device == "cuda"
        return {name: getattr(self._monitor, name) for name in Monitor.PROGRESS} | {
            "weights": self._module.state_dict(),
            "steps_taken": self._module.steps_taken,
            "random_state": torch.get_rng_state(),
            "gpu_random_state": torch.cuda.get_rng_state() if on_gpu else None,
        }

    @staticmethod
    def _set_random_state(stage: Mapping[str, Any]) -> None:
        torch.set_rng_state(stage["random_state"])
        if stage["gpu_random_state"] is not None:
            torch.cuda.set_rng_state(stage["gpu_random_state"])


def _packed(value: Any, arrays: dict[str, AnyArray]) -> Any:
    """As JSON, with its tensors moved into ``arrays``."""
    if isinstance(value, torch.Tensor):
        arrays[key := str(len(arrays))] = value.detach().cpu().numpy()
        return {"tensor": key}
    if isinstance(value, Mapping):  # an optimiser's keys are numbers
        return {"items": [[key, _packed(item, arrays)] for key, item in value.items()]}
    if isinstance(value, list | tuple):
        return [_packed(item, arrays) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return {"float": str(value)}
    return value.item() if isinstance(value, np.generic) else value


def _unpacked(value: Any, arrays: Mapping[str, AnyArray]) -> Any:
    match value:
        case {"tensor": key}:
            return torch.tensor(arrays[key])
        case {"items": items}:
            return {key: _unpacked(item, arrays) for key, item in items}
        case {"float": text}:
            return float(text)
        case list():
            return [_unpacked(item, arrays) for item in value]
    return value
