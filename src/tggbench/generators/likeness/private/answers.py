"""All that may leave ``measuring``: public sizes, the plan of the questions, and noisy counts."""

from dataclasses import dataclass, field
from math import sqrt
from typing import NamedTuple

import numpy as np

from tggbench.arrays import Floats, Ints
from tggbench.generators.likeness.summary import Question

MARKS = np.array([1, 2, 5, 17, 65])
"""The numbers of edges so far at which a pair's, or a node's, next wait is counted."""
_BAND_GROWTH = 1.5


class Public(NamedTuple):
    nodes: tuple[int, ...]
    """On each side."""
    snapshots: int


class Plan(NamedTuple):
    """It is chosen from earlier noisy answers alone."""

    limit: int
    """The most edges of one pair that a count of time takes in."""
    shape_limit: int
    """The same for a count of shape, which suffers less from lost edges and more from noise."""
    group: Ints
    """Of each snapshot. Those of like size are pooled, so that their sum stands above the noise."""

    @property
    def groups(self) -> int:
        return int(self.group.max()) + 1

    def spread(self, edges: int) -> float:
        """The longest that so many edges of a pair can be, as a vector of counts by group.

        >>> Plan(4, 4, np.array([0, 1, 1, 1, 1, 2, 2, 2])).spread(7)
        5.0
        """
        sizes = -np.sort(-np.bincount(self.group))
        filled = np.diff(np.minimum(np.cumsum(sizes), edges), prepend=0)
        return sqrt(filled @ filled)


class Noisy(NamedTuple):
    values: Floats
    deviation: float


@dataclass
class Answers:
    public: Public
    plan: Plan
    noisy: dict[str, Noisy] = field(default_factory=dict)
    questions: list[Question] = field(default_factory=list)

    def __getitem__(self, name: str) -> Noisy:
        return self.noisy[name]


def band_cuts(public: Public) -> Ints:
    """
    >>> band_cuts(Public((11,), 1)).tolist()
    [0, 1, 2, 3, 5, 8, 10]
    """
    most, cuts = max(public.nodes) - (len(public.nodes) == 1), [0, 1]
    while cuts[-1] < most:
        cuts.append(min(int(np.ceil(_BAND_GROWTH * cuts[-1])), most))
    return np.array(cuts)
