"""The checks that every generator must pass, ours and anyone else's."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

import numpy as np

from tggbench.errors import InputError
from tggbench.generators.base import CHECKPOINT, Generator
from tggbench.generators.controls.base import Control
from tggbench.generators.global_state import moved_by
from tggbench.generators.registry import Model, recipe_of
from tggbench.generators.search import Range
from tggbench.graph import TemporalGraph

log = logging.getLogger(__name__)

_AWKWARD = {
    "one edge": [(0, 1, 0)],
    "three nodes and an empty snapshot": [(0, 1, 0), (1, 2, 0), (0, 1, 2)],
    "an empty start and an unlinked node": [(0, 2, 2), (2, 3, 2), (3, 4, 3), (0, 4, 6)],
    "complete snapshots": [(u, v, t) for u, v in combinations(range(4), 2) for t in range(3)],
}


@dataclass(frozen=True)
class Outcome:
    check: str
    state: Literal["passed", "failed", "skipped"]
    reason: str | None = None

    def __str__(self) -> str:
        return f"{self.state:7} {self.check}" + (f". {self.reason}" if self.reason else "")


class _BrokenPromiseError(Exception):
    pass


class _NotApplicableError(Exception):
    pass


class Checks(list[Outcome]):
    """What ``check`` found. It is true only if nothing failed."""

    @property
    def passed(self) -> bool:
        return all(outcome.state != "failed" for outcome in self)

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return "\n".join(map(str, self))


def check(model: Model, settings: Mapping[str, Any] | None = None) -> Checks:
    """Test a generator against the contract, on small made-up graphs. Failures are also logged.

    Args:
        model: The generator: a name, ``"package.module:Class"``, a class or an instance.
        settings: Settings to test it with. They go on top of an instance's own, and those on top of
            its ``check_settings``.

    Returns:
        A list with the ``check``, ``state`` and ``reason`` of each test. The list is true, and so
        is its ``passed``, only if none failed.

    Examples:
        >>> import tggbench
        >>> tggbench.check("random").passed
        True
    """
    kind, own = recipe_of(model)
    checks = Checks(run_battery(kind, {**own, **(settings or {})}))
    if failed := [outcome.check for outcome in checks if outcome.state == "failed"]:
        log.warning("%s failed these checks: %s.", kind.name, "; ".join(failed))
    return checks


def run_battery(kind: type[Generator], settings: Mapping[str, Any]) -> Iterator[Outcome]:
    battery = _Battery(kind, {**kind.check_settings, **settings})
    battery.new()  # a mistyped setting is the user's mistake, not the generator's
    for position, (name, attempt) in enumerate(battery.checks().items()):
        try:
            with _without_notices():
                attempt()
        except _NotApplicableError as why:
            yield Outcome(name, "skipped", str(why))
        except Exception as error:
            known = isinstance(error, _BrokenPromiseError)
            yield Outcome(name, "failed", str(error) if known else _worded(error))
            if position == 0:  # the rest need a fit and a sample
                return
        else:
            yield Outcome(name, "passed")


@contextmanager
def _without_notices() -> Iterator[None]:
    """A sample's size and a spent budget mean nothing on these made-up graphs."""
    notices, nothing = logging.getLogger(Generator.__module__), logging.Filter("nothing")
    notices.addFilter(nothing)
    try:
        yield
    finally:
        notices.removeFilter(nothing)


class _Battery:
    def __init__(self, kind: type[Generator], settings: Mapping[str, Any]) -> None:
        self._kind, self._settings = kind, settings
        self._real = _test_graph()

    def checks(self) -> dict[str, Callable[[], object]]:
        return {
            "it fits and samples in every mode": lambda: self._samples,
            "the output is as declared": self._is_as_declared,
            "the output has no loops or repeats": self._is_simple,
            "equal seeds give equal graphs": self._repeats_itself,
            "different seeds give different graphs": self._varies,
            "a second fit starts afresh": self._starts_afresh,
            "the input is untouched": self._leaves_the_input,
            "global random state is untouched": self._leaves_global_state,
            "a reload changes nothing": self._reloads,
            "tiny or gappy input works or is refused clearly": self._copes,
            "the search space holds valid settings": self._can_be_tuned,
        }

    def new(self) -> Generator:
        return self._kind(**self._settings)

    @cached_property
    def _model(self) -> Generator:
        return self.new().fit(self._real, device="cpu")

    @cached_property
    def _samples(self) -> list[TemporalGraph]:
        return _draw(self._model, 1)

    def _is_as_declared(self) -> None:
        real, kind = self._real, self._kind
        for sample in self._samples:
            _require_length(sample, real)
            known = set(sample.node_ids) <= set(real.node_ids)
            _require(
                known or not kind.keeps_node_ids, "It has new ids: set keeps_node_ids = False."
            )
            has_features = sample.features is not None
            _require(has_features == kind.makes_features, f"Set makes_features = {has_features}.")

    def _is_simple(self) -> None:
        for counts in (sample.counts for sample in self._samples):
            _require(
                not (counts.self_loops or counts.merged),
                f"It gave {counts.self_loops} self loops and {counts.merged} repeated edges.",
            )

    def _repeats_itself(self) -> None:
        _draw(self._model, 2)
        same = _draw(self._model, 1) == self._samples
        _require(same, "One seed gave two graphs. Draw all randomness from the seed.")

    def _varies(self) -> None:
        if not self._kind.is_random:
            raise _NotApplicableError("It declares that it is not random.")
        if isinstance(self._model, Control) and not self._model.is_telling_for(self._real):
            raise _NotApplicableError("It shuffles what the test graph does not have.")
        differ = all(a != b for a, b in zip(_draw(self._model, 2), self._samples, strict=True))
        _require(differ, "Two seeds gave one graph. Use the seed, or set is_random = False.")

    def _starts_afresh(self) -> None:
        if self._model.guarantee:
            raise _NotApplicableError(
                "The noise of a private fit has no seed, so no two are alike."
            )
        model = self.new().fit(_test_graph(nodes=12, snapshots=4), device="cpu")
        same = _draw(model.fit(self._real, device="cpu"), 1) == self._samples
        _require(same, "Two fits with one seed differ, or the earlier fit left a trace.")

    def _leaves_the_input(self) -> None:
        real = self._real  # rebuilt, because it keeps the fingerprint that it first computed
        rebuilt = real.with_events(real.events, features=real.features, labels=real.labels)
        _require(rebuilt == _test_graph(), "It changed the graph that it was given.")

    def _leaves_global_state(self) -> None:
        def use() -> None:
            model = self.new().fit(_test_graph(nodes=12, snapshots=4), device="cpu")
            _draw(model, 1)
            with suppress(Exception):  # a reload has its own check
                self._reloaded(model)

        moved = moved_by(use)
        _require(
            not moved,
            f"It seeds or draws from the global generator of {' and '.join(moved)}, which changes "
            "its caller's numbers. Make one from the seed, as with numpy.random.default_rng(seed), "
            "or work inside torch.random.fork_rng().",
        )

    def _reloads(self) -> None:
        if not self._kind.can_be_saved():
            raise _NotApplicableError("It does not define how to be saved.")
        same = _draw(self._reloaded(self._model), 1) == self._samples
        _require(same, "The reloaded model samples differently.")

    def _reloaded(self, model: Generator) -> Generator:
        with TemporaryDirectory() as folder:
            path = Path(folder) / "model.ckpt"
            model._write_checkpoint(path)
            return self._kind._from_checkpoint(*CHECKPOINT.read_archive(path))

    def _copes(self) -> None:
        for case, events in _AWKWARD.items():
            graph = TemporalGraph(events)
            try:
                model = self.new().fit(graph, device="cpu")
            except InputError:
                continue
            except Exception as error:
                raise _BrokenPromiseError(
                    f"With {case}, fit raised {_worded(error)}. To refuse a graph, raise "
                    "tggbench.InputError."
                ) from error
            try:
                for sample in _draw(model, 0):
                    _require_length(sample, graph)
            except Exception as error:
                raise _BrokenPromiseError(f"With {case}: {_worded(error)}") from error

    def _can_be_tuned(self) -> None:
        if not self._kind.search_space:
            raise _NotApplicableError("It declares none, or is an instance.")
        for name, span in self._kind.search_space.items():
            for value in (span.low, span.high) if isinstance(span, Range) else span:
                self._kind(**{**self._required_settings(), name: value})

    def _required_settings(self) -> dict[str, Any]:
        """Not the tiny ones, with which a choice such as 8 heads need not be valid."""
        fields = self._kind.settings_type.model_fields
        return {name: value for name, value in self._settings.items() if fields[name].is_required()}


def _test_graph(nodes: int = 25, snapshots: int = 6) -> TemporalGraph:
    rng = np.random.default_rng(0)
    return TemporalGraph(
        rng.integers([nodes, nodes, snapshots], size=(8 * nodes, 3)),
        node_ids=[f"node {number}" for number in range(nodes)],
        features=rng.normal(size=(snapshots, nodes, 2)),
        labels=["abc"[number % 3] for number in range(nodes)],
    )


def _draw(model: Generator, seed: int) -> list[TemporalGraph]:
    return [model.sample(seed, mode=mode) for mode in model.modes]


def _require_length(sample: TemporalGraph, real: TemporalGraph) -> None:
    _require(
        sample.num_snapshots == real.num_snapshots,
        f"It gave {sample.num_snapshots} snapshots for {real.num_snapshots}.",
    )


def _require(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _BrokenPromiseError(otherwise)


def _worded(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"
