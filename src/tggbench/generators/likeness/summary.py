"""All that a fit keeps: totals, with no node id, no pair and no value of one node's own."""

import json
from typing import Annotated, Any, Literal, Self, TypeAlias, get_args

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from tggbench.arrays import Ints
from tggbench.settings import Settings

Total: TypeAlias = Literal[
    # Sums over edges, given the past.
    "kept", "returning", "new", "bridging", "closing", "closing_now", "circle",
    "habit", "streak", "absence", "loyalty",
    # Other sums over edges. `span` only steers the sampler.
    "leaves", "hubs", "community_fit", "label_fit", "span",
    # Sums over triangles.
    "triangles", "clustering", "closed_stubs",
    # What breadth-first search finds.
    "distance", "diameter", "reach",
]  # fmt: skip
TOTALS: tuple[Total, ...] = get_args(Total)
OCTAVES = 10
"""Counts and times are classed as 1, 2, 3-4, 5-8 and so on. The last class has no end."""
_LARGEST = 200_000_000
_LINE = 100

_Chances: TypeAlias = Annotated[
    list[
        Annotated[
            list[Annotated[float, Field(ge=0, le=1)]], Field(min_length=OCTAVES, max_length=OCTAVES)
        ]
    ],
    Field(min_length=OCTAVES, max_length=OCTAVES),
]


class Rates(Settings):
    """The chance that a pair, or a node, is active. Rows are octaves of its edges so far."""

    staying: _Chances
    """If it was active in the last snapshot, by the octave of its unbroken run."""
    returning: _Chances
    """Otherwise, by the octave of the snapshots that it has missed."""


class Popularity(Settings):
    """How a node's level, its log degree less the snapshot's mean, follows its running mean."""

    slope: float
    spread: float = Field(ge=0)
    newcomer_level: float
    newcomer_spread: float = Field(ge=0)


class Group(Settings):
    """The nodes that share a side, a community and a label."""

    side: Literal[0, 1] = 0
    community: NonNegativeInt = 0
    label: NonNegativeInt = 0
    nodes: PositiveInt = 1
    level: float = 0


class Snapshot(Settings):
    """The first three have an entry for each side."""

    degrees: list[list[tuple[PositiveInt, PositiveInt]]]
    """Rows of a degree, and the nodes that have it."""
    arrived: list[NonNegativeInt]
    """Nodes that were never seen before."""
    stayed: list[NonNegativeInt]
    """Nodes that were in the snapshot before."""
    cliques: list[tuple[PositiveInt, PositiveInt, PositiveInt]] = Field(default_factory=list)
    """Rows of a size, the members that have no other edge, and how many such cliques there are."""
    totals: dict[Total, float] = Field(default_factory=dict)
    """The sampler aims at those that are here."""

    @property
    def active(self) -> list[int]:
        return [sum(nodes for _, nodes in side) for side in self.degrees]

    @property
    def edges(self) -> int:
        return sum(degree * nodes for side in self.degrees for degree, nodes in side) // 2


class Question(Settings):
    """One count that was given noise. The ``rho`` of all of them add up to the budget."""

    name: str
    sensitivity: float
    deviation: float
    rho: float


class Summary(Settings):
    linked: list[NonNegativeInt] = Field(min_length=1, max_length=2)
    """For each side, the nodes that have an edge somewhere."""
    unlinked: list[NonNegativeInt]
    pair_rates: Rates
    node_rates: Rates
    popularity: Popularity
    groups: list[Group]
    labels: list[str | None] = Field(default_factory=list)
    """The name of each label. None stands for the nodes that have none, or a rare one."""
    community_mixing: list[list[float]] = Field(default=[[0.0]])
    """For two communities, the log of their edges over what their degrees alone would give."""
    label_mixing: list[list[float]] = Field(default=[[0.0]])
    snapshots: list[Snapshot] = Field(min_length=1)
    questions: list[Question] = Field(default_factory=list)
    """Of a private summary: all that was asked of the graph."""

    @property
    def sides(self) -> int:
        return len(self.linked)

    @property
    def bipartite(self) -> bool:
        return self.sides == 2

    @property
    def nodes(self) -> list[int]:
        return [sum(side) for side in zip(self.linked, self.unlinked, strict=True)]

    @model_validator(mode="after")
    def _parts_agree(self) -> Self:
        """A summary may come from anyone, and compiled code trusts these."""
        if max(*self.nodes, sum(row.edges for row in self.snapshots)) > _LARGEST:
            raise ValueError(f"it describes over {_LARGEST:,} nodes or edges.")
        for row in self.snapshots:
            if {len(row.degrees), len(row.arrived), len(row.stayed)} != {self.sides}:
                raise ValueError("degrees, arrived and stayed need one entry for each side.")
            if any(a > b for a, b in zip(row.active, self.linked, strict=True)):
                raise ValueError("a snapshot has more nodes than are linked.")
            if any(
                not inside <= size <= sum(row.active) or size < 3 for size, inside, _ in row.cliques
            ):
                raise ValueError("a clique does not fit its snapshot.")
            if min(row.totals.get("kept", 0), row.totals.get("returning", 0)) < 0:
                raise ValueError("kept and returning cannot be negative.")
        if {group.side for group in self.groups} != set(range(self.sides)):
            raise ValueError("each side needs a group.")
        for part, mixing in ("community", self.community_mixing), ("label", self.label_mixing):
            needed = max(getattr(group, part) for group in self.groups) + 1
            if len(mixing) < needed or {len(row) for row in mixing} != {len(mixing)}:
                raise ValueError(f"{part}_mixing needs a row and a column for each {part}.")
        if self.labels and len(self.labels) != len(self.label_mixing):
            raise ValueError("label_mixing needs a row for each label.")
        return self


def rounded(value: float) -> float:
    """Short enough to read. Counts stay exact.

    >>> rounded(123456.0), rounded(2 / 3)
    (123456, 0.6667)
    """
    return round(value) if abs(value - round(value)) < 1e-6 else float(f"{value:.4g}")


def octaves(values: Any) -> Any:
    """
    >>> octaves(np.array([1, 2, 3, 4, 5, 1000])).tolist()
    [0, 1, 2, 2, 3, 10]
    """
    return np.frexp(values - 1)[1]


def histogram(degrees: Ints) -> list[tuple[int, int]]:
    values, counts = np.unique(degrees, return_counts=True)
    return list(zip(values.tolist(), counts.tolist(), strict=True))


def readable(value: Any, indent: str = "") -> str:
    """JSON in which a short part, or a list of numbers, keeps to one line.

    >>> readable({"degrees": [[1, 4], [2, 1]]})
    '{"degrees": [[1, 4], [2, 1]]}'
    """
    line, deeper = json.dumps(value, ensure_ascii=False, allow_nan=False), indent + "  "
    if len(line) <= _LINE or not isinstance(value, dict | list):
        return line
    if isinstance(value, dict):
        parts = [f"{json.dumps(key)}: {readable(part, deeper)}" for key, part in value.items()]
    elif all(not isinstance(part, dict) and len(str(part)) < _LINE // 4 for part in value):
        return line
    else:
        parts = [readable(part, deeper) for part in value]
    inside = ",".join(f"\n{deeper}{part}" for part in parts)
    return f"{line[0]}{inside}\n{indent}{line[-1]}"
