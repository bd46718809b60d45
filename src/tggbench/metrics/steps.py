"""Progress for scores that are instant on most graphs, and take minutes on large ones."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import count

from tggbench.compiled import Item, Result, map_in_threads
from tggbench.progress import Show, progress

_LEAST_EDGES = 20_000
"""On fewer, a bar would only flicker."""


def steps(label: str, total: int, edges: int) -> AbstractContextManager[Show]:
    return progress(label, total) if edges >= _LEAST_EDGES else nullcontext(lambda *_: None)


def map_in_steps(
    function: Callable[[Item], Result], items: Sequence[Item], label: str, edges: int
) -> list[Result]:
    """``map_in_threads``, with a step for each item."""
    done = count(1)

    def step(item: Item) -> Result:
        result = function(item)
        show(next(done), "")
        return result

    with steps(label, len(items), edges) as show:
        return map_in_threads(step, items)
