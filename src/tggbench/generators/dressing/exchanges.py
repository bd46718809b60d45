"""The rows of each edge: how many, in which direction, and how far apart."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from pydantic import model_validator

from tggbench.arrays import Ints, Mask, pair_keys
from tggbench.errors import InputError
from tggbench.generators.dressing.leaning import Choice, Items, Quantity
from tggbench.graph import TemporalGraph, side_zero_first
from tggbench.settings import Settings

_MOST_ROWS = 200_000_000


@dataclass(frozen=True)
class Rows:
    """Rows in the order of pair and time. Those of one edge of one snapshot are an exchange."""

    sources: Ints
    targets: Ints
    pairs: Ints
    snapshots: Ints
    opens: Mask
    """It is the first of its exchange."""
    waits: Ints
    """Ticks since the row before, or 0 for one that opens."""

    def take(self, rows: Mask) -> "Rows":
        return Rows(**{name: column[rows] for name, column in vars(self).items()})


class Edges:
    """A graph's edges in the order of pair and snapshot, with all that a sample can know of them.

    A pair's first end is the one on side 0 or, without sides, the one with more edges.
    """

    def __init__(self, graph: TemporalGraph) -> None:
        keys = pair_keys(graph.events[:, 0], graph.events[:, 1], graph.num_nodes)
        order = np.argsort(keys, kind="stable")
        ends = side_zero_first(graph.events[order, :2], graph.sides)
        self.node_edges = np.bincount(ends.ravel(), minlength=graph.num_nodes)
        if graph.sides is None:
            is_turned = self.node_edges[ends[:, 0]] < self.node_edges[ends[:, 1]]
            ends[is_turned] = ends[is_turned, ::-1]
        self.first, self.second = ends.T.copy()
        self.snapshots = graph.events[order, 2]
        is_new = starts_a_run(keys[order])
        self.pairs, self.pair_starts = np.cumsum(is_new) - 1, np.flatnonzero(is_new)

    def items(self) -> Items:
        traits = {"pair's snapshots": (np.bincount(self.pairs)[self.pairs], self.first)}
        groups = {"first end": self.first, "second end": self.second, "pair": self.pairs}
        return Items(traits | self._end_traits(self.first, self.second), groups)

    def pair_items(self, counts: Ints) -> Items:
        first, second = self.first[self.pair_starts], self.second[self.pair_starts]
        traits = {"pair's rows": (np.add.reduceat(counts, self.pair_starts), first)}
        groups = {"first end": first, "second end": second, "pair": np.arange(len(first))}
        return Items(traits | self._end_traits(first, second), groups)

    def wait_items(self, counts: Ints, is_mutual: Mask, edge: Ints) -> Items:
        """Of the rows, with these edges, that do not open an exchange."""
        first, both_ways = self.first[edge], is_mutual[self.pairs[edge]].astype(np.int64)
        traits = {"exchange's rows": (counts[edge], first), "two-way": (both_ways, first)}
        return Items(traits, {"exchange": edge})

    def turn_items(self, counts: Ints, waits: Ints, opens: Mask, edge: Ints) -> Items:
        """Of the rows that follow another in a two-way pair."""
        first, pairs = self.first[edge], self.pairs[edge]
        traits = {
            "pair's rows": (np.add.reduceat(counts, self.pair_starts)[pairs], first),
            "opens an exchange": (opens.astype(np.int64), first),
            "wait": (waits, first),
        }
        return Items(traits, {"pair": pairs})

    def _end_traits(self, first: Ints, second: Ints) -> dict[str, tuple[Ints, Ints]]:
        return {
            "first end's edges": (self.node_edges[first], first),
            "second end's edges": (self.node_edges[second], second),
        }


class Exchanges(Settings):
    rows: Quantity
    """Of each exchange."""
    first_end_starts: Choice
    """For each pair: the sender of its earliest row."""
    two_way: Choice
    """For each pair with several rows: both ends send."""
    waits: Quantity
    """In ticks, between the rows of an exchange."""
    turns: Choice
    """For each later row of a two-way pair: it goes against the one before."""

    @model_validator(mode="after")
    def _require_countable_rows(self) -> Self:
        if any(cell.most >= 2**40 for cell in self.rows.histogram):
            raise ValueError("No exchange can have so many rows.")
        return self

    @classmethod
    def fit(cls, edges: Edges, real: Rows) -> Self:
        edge = np.cumsum(real.opens) - 1
        counts, follows = np.bincount(edge), ~starts_a_run(real.pairs)
        turns = follows & starts_a_run(real.sources)
        is_mutual = np.bincount(real.pairs, turns) > 0
        pairs, several = edges.pair_items(counts), np.bincount(real.pairs) > 1
        later, may_turn = ~real.opens, follows & is_mutual[real.pairs]
        turning = real.waits[may_turn], real.opens[may_turn], edge[may_turn]
        return cls(
            rows=Quantity.fit(counts, real.sources[real.opens], edges.items()),
            first_end_starts=Choice.fit(
                real.sources[~follows] == edges.first[edges.pair_starts], pairs
            ),
            two_way=Choice.fit(is_mutual[several], pairs.take(several)),
            waits=Quantity.fit(
                real.waits[later],
                real.sources[later],
                edges.wait_items(counts, is_mutual, edge[later]),
            ),
            turns=Choice.fit(turns[may_turn], edges.turn_items(counts, *turning)),
        )

    def draw(self, edges: Edges, rng: np.random.Generator) -> Rows:
        counts = np.maximum(self.rows.draw(edges.items(), rng), 1)
        if (total := counts.sum(dtype=float)) > _MOST_ROWS:
            raise InputError(
                f"Dressing would give {total:,.0f} rows, and can give {_MOST_ROWS:,}. "
                "Draw a smaller sample."
            )
        edge = np.repeat(np.arange(len(counts)), counts)
        pair, opens = edges.pairs[edge], starts_a_run(edge)
        follows, pairs = ~starts_a_run(pair), edges.pair_items(counts)
        starts, sizes = np.flatnonzero(~follows), np.bincount(pair)
        is_mutual = sizes > 1
        is_mutual[sizes > 1] = self.two_way.draw(pairs.take(sizes > 1), rng)

        waits = np.zeros(len(edge), np.int64)
        drawn = self.waits.draw(edges.wait_items(counts, is_mutual, edge[~opens]), rng)
        waits[~opens] = np.minimum(drawn, 2**62)
        turns = follows & is_mutual[pair]
        turning = waits[turns], opens[turns], edge[turns]
        turns[turns.copy()] = self.turns.draw(edges.turn_items(counts, *turning), rng)
        unanswered = is_mutual & (np.add.reduceat(turns, starts, dtype=np.int64) == 0)
        turns[starts[unanswered] + rng.integers(1, sizes[unanswered])] = True

        turned = np.cumsum(turns)
        as_first_row = (turned - turned[starts][pair]) % 2 == 0
        first_sends = as_first_row == self.first_end_starts.draw(pairs, rng)[pair]
        first, second = edges.first[edge], edges.second[edge]
        sources = np.where(first_sends, first, second)
        return Rows(sources, first + second - sources, pair, edges.snapshots[edge], opens, waits)


def starts_a_run(values: Ints) -> Mask:
    is_first = np.ones(len(values), bool)
    is_first[1:] = values[1:] != values[:-1]
    return is_first
