"""All of a dressing's tables: fitting them, storing them and drawing from them."""

import logging
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field

from tggbench.arrays import Ints, pair_keys
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.generators.dressing.amounts import Amounts
from tggbench.generators.dressing.bursts import Bursts
from tggbench.generators.dressing.clock import Clock, Rhythm
from tggbench.generators.dressing.exchanges import Edges, Exchanges, Rows, starts_a_run
from tggbench.generators.dressing.histogram import MIN_OWNERS
from tggbench.generators.local_days import as_days, as_instants, day_bins
from tggbench.graph import TemporalGraph, require_graph
from tggbench.interactions import Interactions
from tggbench.settings import Settings

log = logging.getLogger(__name__)

_LEAST_FROM_OTHERS = 0.05
_STREAM = 0xD7E55
"""Keeps these draws apart from those that made the sample with the same seed."""


class Dressing(Settings):
    """Aggregate tables that give any snapshots direction, exact times and amounts.

    >>> rows = Interactions([0, 1, 0], [1, 0, 2], [3, 4, 17], amounts=[250, 80, 99], decimals=2)
    >>> real = TemporalGraph.from_interactions(rows, Bins(Fraction(0), Fraction(10), 2))
    >>> dressed = Dressing.fit(real).dress(real.with_events([(1, 2, 0)]), seed=0)
    >>> dressed.events.tolist(), dressed.interactions.decimals
    ([[1, 2, 0]], 2)
    """

    version: Literal[1] = 1
    resolution: str = Field(pattern=r"^[1-9][0-9]{0,199}(/[1-9][0-9]{0,199})?$")
    """One tick, in the unit of the original's times."""
    local_days: bool = False
    """Ticks number the days of the bins' time zone."""
    exchanges: Exchanges
    rhythm: Rhythm
    bursts: Bursts
    amounts: Amounts | None

    @classmethod
    def fit(cls, graph: TemporalGraph) -> Self:
        require_graph(graph)
        given, bins = graph.interactions, graph.bins
        if given is None or bins is None:
            raise InputError("Dressing learns from interactions. Read the graph with them.")
        if not graph.num_edges:
            raise InputError("Dressing cannot be fitted on a graph with no edges.")
        if (days := as_days(given, bins)) is not None:
            given, bins = days, day_bins(bins)
        order, real = _rows_of(given, bins, graph.num_nodes)
        _warn_of_few_senders(real.sources)
        ticks, step = given.ticks[order], given.resolution
        rhythm = Rhythm.fit(ticks, step, real.sources) if bins.dates else Rhythm()
        amounts = None
        if given.amounts is not None:
            amounts = Amounts.fit(real, given.amounts[order], given.decimals)
        edges = Edges(graph)
        exchanges = Exchanges.fit(edges, real)
        drawn = exchanges.draw(edges, np.random.default_rng(0))
        return cls(
            resolution=str(step),
            local_days=days is not None,
            exchanges=exchanges,
            rhythm=rhythm,
            bursts=Bursts.fit(real, ticks, drawn, Clock(bins, step, rhythm)),
            amounts=amounts,
        )

    @classmethod
    def from_json(cls, tables: Mapping[str, Any]) -> Self:
        if isinstance(tables, Mapping) and tables.get("version", 1) != 1:
            raise InputError("The dressing's tables are of another version. Upgrade tggbench.")
        return cls.checked(tables, "The dressing's tables")

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @property
    def makes(self) -> tuple[str, ...]:
        return ("direction", "times") + ("amounts",) * (self.amounts is not None)

    def dress(self, sample: TemporalGraph, seed: int) -> TemporalGraph:
        """The same graph with rows behind its edges. Without bins, times are snapshot numbers."""
        require_graph(sample)
        rng = np.random.default_rng([seed, _STREAM])
        bins = sample.bins or Bins.numbered(sample.num_snapshots)
        bins = day_bins(bins) if self.local_days else bins
        step = Fraction(self.resolution if sample.bins else 1)
        if sample.num_edges:
            rows, clock = self.exchanges.draw(Edges(sample), rng), Clock(bins, step, self.rhythm)
            ticks = self.bursts.ticks(rows, clock, rng)
            ticks, step = _within_narrow_bins(ticks, step, rows.snapshots, bins, clock)
            columns = rows.sources, rows.targets, ticks
            amounts = self.amounts.draw(rows, rng) if self.amounts else None
        else:
            none = np.empty(0, np.int64)
            columns, amounts = (none, none, none), none if self.amounts else None
        made = Interactions(*columns, step, amounts, self.amounts.decimals if self.amounts else 0)
        if self.local_days and sample.bins:
            made = as_instants(made, sample.bins)
        return sample.with_interactions(made, info=sample.info)


def _warn_of_few_senders(senders: Ints) -> None:
    others = np.sort(np.bincount(senders))[: 1 - MIN_OWNERS]  # ties are equal
    if others.sum() < _LEAST_FROM_OTHERS * len(senders):
        log.warning(
            "Nearly all rows come from fewer than %d senders. Dressing keeps only what that many "
            "share, so its times and amounts will be rough, and still describe those few.",
            MIN_OWNERS,
        )


def _rows_of(given: Interactions, bins: Bins, size: int) -> tuple[Ints, Rows]:
    """The rows that are not loops, and where each stands in ``given``."""
    links = np.flatnonzero(given.sources != given.targets)
    keys = pair_keys(given.sources[links], given.targets[links], size)
    by_pair = np.argsort(keys, kind="stable")
    order, is_new = links[by_pair], starts_a_run(keys[by_pair])
    snapshots = np.searchsorted(bins.tick_ranges(given.resolution)[1], given.ticks, "right")[order]
    opens = is_new | starts_a_run(snapshots)
    waits = np.diff(given.ticks[order], prepend=0) * ~opens
    ends = given.sources[order], given.targets[order]
    return order, Rows(*ends, np.cumsum(is_new) - 1, snapshots, opens, waits)


def _within_narrow_bins(
    ticks: Ints, step: Fraction, snapshots: Ints, bins: Bins, clock: Clock
) -> tuple[Ints, Fraction]:
    """A sample may use a bin that no real time could lie in. Its times then need finer ticks."""
    is_homeless = ~clock.has_tick[snapshots]
    finer = 1
    while is_homeless.any():
        finer *= 10
        if max(abs(int(ticks.min())), int(ticks.max()), 1) * finer >= 2**63:
            raise InputError("These bins are too narrow to hold the times. Use wider ones.")
        firsts, stops = bins.tick_ranges(step / finer)
        if (firsts < stops)[snapshots].all():
            return np.where(is_homeless, firsts[snapshots], ticks * finer), step / finer
    return ticks, step
