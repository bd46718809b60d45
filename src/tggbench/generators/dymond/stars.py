"""How many two partners of a hub are ever linked to it at once, without listing them.

A *ray* is a hub with one of its partners, and a *visit* a hub in one snapshot. Rays with the same
visits meet the same rays, so one of them asks for all, and it asks about 64 rays at a time. The
cost is linear while few histories differ. No linear way is known where all do.
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from tggbench.arrays import Ints
from tggbench.compiled import jit
from tggbench.generators.dymond.effort import Count

Words: TypeAlias = NDArray[np.uint64]

_WORD = 64


class Meetings:
    """Ray ``rays[i]`` is in visit ``visits[i]``. Run ``count``, then read ``total``.

    >>> meetings = Meetings(np.array([0, 1, 2, 0, 1, 3, 4]), np.array([0, 0, 0, 1, 1, 1, 2]))
    >>> meetings.count.run()
    >>> meetings.total  # of the six pairs of rays 0 to 3, all but (2, 3)
    5
    """

    def __init__(self, rays: Ints, visits: Ints) -> None:
        by_ray = _incidence(rays, visits)
        histories = _histories(*_parts(by_ray.tocsc()), by_ray.shape[0])
        _, asking, sizes = np.unique(histories, return_index=True, return_counts=True)
        members, askers = _parts(by_ray), _parts(by_ray[asking].tocsc())
        self._met, self._rays = np.zeros(1, np.int64), np.count_nonzero(np.diff(members[0]))

        scratch = np.zeros(by_ray.shape[1], np.uint64), np.zeros(len(sizes), np.uint64)
        self.count = Count(
            "the wedges of hubs",
            _incidence(rays // _WORD, visits) @ np.diff(askers[0]),
            lambda start, stop: _meet(start, stop, members, askers, sizes, *scratch, self._met),
        )

    @property
    def total(self) -> int:
        """Each ray has met itself, and each other from both sides."""
        return int(self._met[0] - self._rays) // 2


def _incidence(rows: Ints, columns: Ints) -> sparse.csr_array:
    shape = rows.max(initial=0) + 1, columns.max(initial=0) + 1
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=shape)


def _parts(matrix: sparse.csr_array | sparse.csc_array) -> tuple[Ints, Ints]:
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int64)


@jit
def _histories(offsets: Ints, rays: Ints, num_rays: int) -> Ints:
    """A number for each ray, equal where the visits are: each visit splits the groups so far."""
    groups, count = np.zeros(num_rays, np.int64), 1
    split_by, split_off = np.full(len(rays) + 1, -1), np.empty(len(rays) + 1, np.int64)
    for visit in range(len(offsets) - 1):
        for entry in range(offsets[visit], offsets[visit + 1]):
            group = groups[rays[entry]]
            if split_by[group] != visit:
                split_by[group], split_off[group] = visit, count
                count += 1
            groups[rays[entry]] = split_off[group]
    return groups


@jit
def _meet(
    start: int,
    stop: int,
    members: tuple[Ints, Ints],
    askers: tuple[Ints, Ints],
    sizes: Ints,
    present: Words,
    seen: Words,
    met: Ints,
) -> None:
    """For each word of rays, a bit each: those ``present`` in a visit are ``seen`` by its askers.

    Both are zero between words.
    """
    (ray_starts, visits), (visit_starts, asking) = members, askers
    reached = np.empty(len(sizes) + 1, np.int64)
    for word in range(start, stop):
        first, last = word * _WORD, min((word + 1) * _WORD, len(ray_starts) - 1)
        for ray in range(first, last):
            for entry in range(ray_starts[ray], ray_starts[ray + 1]):
                present[visits[entry]] |= np.uint64(1) << np.uint64(ray - first)
        count = 0
        for entry in range(ray_starts[first], ray_starts[last]):
            visit = visits[entry]
            bits, present[visit] = present[visit], 0
            if bits:
                for place in range(visit_starts[visit], visit_starts[visit + 1]):
                    asker = reached[count] = asking[place]
                    count += seen[asker] == 0
                    seen[asker] |= bits
        for place in range(count):
            bits, ones = seen[reached[place]], 0
            while bits:  # the compiler makes this one instruction
                bits &= bits - np.uint64(1)
                ones += 1
            met[0] += ones * sizes[reached[place]]
            seen[reached[place]] = 0
