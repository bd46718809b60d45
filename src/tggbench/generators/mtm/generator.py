"""MTM behind the generator contract."""

import logging
from collections.abc import Mapping
from fractions import Fraction
from math import ceil
from typing import Any, ClassVar

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.bins import Bins
from tggbench.generators.base import Generator
from tggbench.generators.local_days import as_days, as_instants, day_bins
from tggbench.generators.mtm.chains import grow_chains
from tggbench.generators.mtm.cold import draw_cold
from tggbench.generators.mtm.settings import MtmSettings
from tggbench.generators.mtm.timeline import Timeline
from tggbench.generators.mtm.transitions import Transitions
from tggbench.generators.new_nodes import new_ids, sides_of
from tggbench.generators.search import Range, SearchSpace
from tggbench.graph import TemporalGraph, side_zero_first
from tggbench.interactions import Interactions
from tggbench.waits import default_delta

log = logging.getLogger(__name__)


class Mtm(Generator):
    """Short chains of directed, timed events (Liu and Sariyüce, 2023)."""

    name = "mtm"
    settings_type = MtmSettings
    makes = ("direction", "times")
    keeps_node_ids = False
    given = ("the degrees and rough times of the events that start chains",)
    search_space: ClassVar[SearchSpace] = {
        "l_max": Range(2, 8),
        "delta_scale": Range(0.1, 10.0, log=True),
        "extend": ("all", "latest"),
    }
    sampling_settings = ("blur",)
    settings: MtmSettings
    _resolution: Fraction | None
    """Of the original's interactions, if it had them."""
    _local_days: bool

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        from tggbench.generators.mtm.module import MtmModule  # slow, and no part of a fit

        self._module_type = MtmModule

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        rows = graph.interactions
        days = None if rows is None else as_days(rows, self._bins)
        rows, self._local_days = (rows, False) if days is None else (days, True)
        self._resolution = None if rows is None else rows.resolution
        if rows is None:
            log.warning(
                "mtm was made for exact times, and this graph has only snapshots. It takes each "
                "edge for one event, and gives snapshots. --interactions keeps the times."
            )
            sources, targets = side_zero_first(graph.events[:, :2], graph.sides).T
            ticks = graph.events[:, 2]
        else:
            if rows.amounts is not None:
                log.warning("mtm has no model of amounts, so its samples have none.")
            is_link = rows.sources != rows.targets
            sources, targets, ticks = (c[is_link] for c in (rows.sources, rows.targets, rows.ticks))

        linked, timeline = graph.linked_nodes, self._timeline()
        sides, number = self._sides()[linked], np.empty(graph.num_nodes, np.int64)
        number[linked[np.argsort(sides, kind="stable")]] = np.arange(len(linked))
        events = np.column_stack([number[sources], number[targets], timeline.moments(ticks)])
        self._build(np.bincount(sides, minlength=2), self._delta(events, timeline))
        self.curves = self.module.fit(events)
        if self.curves["transitions"] == [0]:
            log.warning("No event follows another within delta, so mtm only rewires. Raise delta.")

    def _sample(self, seed: int, mode: str) -> TemporalGraph:
        template, fitted = self.template, Transitions(**self.module.tables())
        rng, timeline = np.random.default_rng(seed), self._timeline()
        reach = min(ceil(self.settings.blur * int(fitted.delta)), timeline.length)
        cold = draw_cold(fitted.cold, fitted.side_sizes, reach, timeline.length, rng)
        events = grow_chains(cold, fitted, self.settings.l_max, timeline.length, rng)
        places = np.concatenate(
            [
                rng.permutation(np.flatnonzero(self._sides() == side))[:size]
                for side, size in enumerate(fitted.side_sizes)
            ]
        )
        columns = places[events[:, 0]], places[events[:, 1]], timeline.ticks(events[:, 2])
        fields: dict[str, Any] = {
            "node_ids": new_ids(template.num_nodes, template.node_ids),
            "sides": template.sides,
        }
        if self._resolution is None:
            merged = template.with_events(np.column_stack(columns))
            return template.with_events(merged.events, **fields)
        rows = Interactions(*columns, self._resolution)
        rows = as_instants(rows, self._bins) if self._local_days else rows
        return template.with_interactions(rows, **fields)

    def _state(self) -> Mapping[str, AnyArray]:
        clock = {"resolution": str(self._resolution or ""), "local_days": self._local_days}
        return self.module.tables() | {name: np.array(value) for name, value in clock.items()}

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        tables = dict(state)
        resolution = str(tables.pop("resolution"))
        self._resolution = Fraction(resolution) if resolution else None
        self._local_days = bool(tables.pop("local_days", False))
        fitted = Transitions(**tables)
        fitted.require_sound()
        self._build(fitted.side_sizes, int(fitted.delta))
        self.module.set_tables(tables)

    def _build(self, side_sizes: Ints, delta: int) -> None:
        l_max, extends_all = self.settings.l_max, self.settings.extend == "all"
        self.module = self._module_type(side_sizes, l_max, delta, extends_all)

    def _delta(self, events: Ints, timeline: Timeline) -> int:
        """In moments, and at least one."""
        if self.settings.delta is not None:
            moment = (self._resolution or Fraction(1)) * timeline.ticks_per_moment
            delta = Fraction(str(self.settings.delta)) / moment
        else:
            delta = Fraction(default_delta(*events.T) if self._resolution else 1)
        return min(max(int(delta * Fraction(str(self.settings.delta_scale))), 1), timeline.length)

    def _timeline(self) -> Timeline:
        if self._resolution is None:
            return Timeline(Bins.numbered(self.template.num_snapshots), Fraction(1))
        return Timeline(day_bins(self._bins) if self._local_days else self._bins, self._resolution)

    @property
    def _bins(self) -> Bins:
        return self.template.bins or Bins.numbered(self.template.num_snapshots)

    def _sides(self) -> Ints:
        return sides_of(self.template)
