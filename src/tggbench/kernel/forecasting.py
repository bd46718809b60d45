"""Node property prediction: rank where each node's outflow will go in a step."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from pydantic import Field
from scipy import sparse

from tggbench.arrays import Floats, Ints
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph, require_graph
from tggbench.kernel.bags import Bags
from tggbench.kernel.features import Contacts, time_features
from tggbench.kernel.gram import gram, require_device
from tggbench.kernel.ranking import ndcg
from tggbench.kernel.settings import NodeSettings
from tggbench.training.devices import adding_device

_SPLIT_QUANTILES = (0.7, 0.85)
_GRID: dict[str, tuple[Any, ...]] = {
    "recent": (5, 10, 15, 20, 30, 40, 50),
    "layers": (1, 2, 3),
    "ridge": (1e-4, 1e-3, 1e-2, 1e-1, 1.0),
}
_MAX_STEPS = 1_000
_MAX_CELLS = 4_000_000


class ForecastSettings(NodeSettings):
    """``recent``, ``layers`` and ``ridge`` are tuned on the validation steps unless given."""

    dimensions: int = Field(default=20, ge=1, le=4096)
    ridge: float = Field(default=1.0, ge=1e-10)
    """As a share of the mean of the kernel's diagonal."""
    self_loops: bool = False
    """Count what a node sends to itself."""

    def grid(self, name: str) -> tuple[Any, ...]:
        return (getattr(self, name),) if name in self.model_fields_set else _GRID[name]


@dataclass(frozen=True)
class Outflows:
    """Positive flows, each as its share of what its source sends in that step."""

    events: Ints
    """Sorted by time and then by share, so that ``recent`` keeps a step's largest."""
    shares: Floats
    num_nodes: int

    @classmethod
    def of(cls, graph: TemporalGraph, *, self_loops: bool) -> Self:
        if graph.flows is None:
            raise InputError(
                "Forecasting needs edge weights. Give --weights COLUMN, or load(..., weights=...)."
            )
        events, weights = graph.flows.events, graph.flows.weights
        if (weights < 0).any():
            raise InputError("Weights are shares of an outflow here, so none may be negative.")
        kept = (weights > 0) & (self_loops | (events[:, 0] != events[:, 1]))
        events, weights = events[kept], weights[kept]
        _, senders = np.unique(events[:, 2] * graph.num_nodes + events[:, 0], return_inverse=True)
        shares = weights / np.bincount(senders, weights)[senders]
        order = np.lexsort((shares, events[:, 2]))
        return cls(events[order], shares[order], graph.num_nodes)

    def senders(self, step: int) -> Ints:
        return np.unique(self.events[self._span(step), 0])

    def targets(self, step: int, nodes: Ints | None = None) -> Floats:
        """The shares that the nodes, by default the step's senders, send to every node."""
        span = self._span(step)
        places = tuple(self.events[span, :2].T)
        matrix = sparse.csr_array((self.shares[span], places), shape=(self.num_nodes,) * 2)
        dense: Floats = matrix[self.senders(step) if nodes is None else nodes].toarray()
        return dense

    def bags(self, step: int, settings: NodeSettings) -> Bags:
        """A bag for each of the step's senders, made from strictly earlier steps."""
        past = slice(self._span(step).start)
        contacts = Contacts.of([self.events[past]])
        features = np.zeros((self.num_nodes, settings.dimensions + 1))
        features[contacts.id_of] = time_features(contacts, settings, self.shares[past, None])
        return Bags.of_nodes(features[self.senders(step)], normalise=settings.normalise_nodes)

    def _span(self, step: int) -> slice:
        return slice(*np.searchsorted(self.events[:, 2], [step, step + 1]))


@adding_device
def forecast(graph: TemporalGraph, *, device: str = "auto", **settings: Any) -> dict[str, Any]:
    """Rank where each node's outflow will go in a snapshot, with Temp-G3NTK.

    The flows are split 70/15/15 by time into training, validation and test steps. Kernel ridge
    regression is fitted on the last training step. Nothing is drawn at random.

    Args:
        graph: A graph with weights, none of them negative.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.
        **settings: Those listed below. Also the kernel's ``alpha``, ``beta``, ``time``,
            ``normalise_nodes``, ``skip`` and ``jumping_knowledge``, as for ``TempG3NTK``.

    Other Parameters:
        recent (int): How many of a node's latest events count. It is tuned on the validation steps
            unless given.
        layers (int): The kernel's depth. It is tuned unless given.
        ridge (float): The penalty, as a share of the mean of the kernel's diagonal. It is tuned
            unless given.
        dimensions (int): The size of a time's encoding, 20 by default.
        self_loops (bool): Count what a node sends to itself. By default that is left out.

    Returns:
        A dict with the mean ``ndcg`` (NDCG@10) of the test steps and its ``ndcg_std`` over them.
        The same stand under each of the ``baselines``. It also has the ``settings`` and the
        ``steps`` that were used.

    Raises:
        InputError: The graph has no weights, too few steps, or is too large.

    Examples:
        >>> import tggbench
        >>> ring = [(node, (node + 1) % 4, t) for node in range(4) for t in range(10)]
        >>> graph = tggbench.TemporalGraph(ring, weights=[1] * len(ring))
        >>> found = tggbench.kernel.forecast(graph, recent=5, layers=1)
        >>> found["steps"]["test"], found["baselines"]["repeat_last_step"]["ndcg"]
        ([9], 1.0)
    """
    require_graph(graph)
    given = ForecastSettings.checked(settings, "forecast")
    require_device(device)
    flows = Outflows.of(graph, self_loops=given.self_loops)
    steps = np.unique(flows.events[:, 2]).tolist()
    fitted, validation, test = _split(flows, steps)
    _require_small(flows, steps, fitted)

    tried = _trials(flows, fitted, validation, given, device)
    best, _ = max(tried, key=lambda trial: round(float(np.mean(trial[1])), 12))
    scored = validation + test
    ((_, scores),) = _trials(flows, fitted, scored, best, device)
    before = dict(zip(steps[1:], steps, strict=False))
    shared = flows.targets(fitted).mean(axis=0)
    repeated, unvaried = [], []
    for step in scored:
        truth = flows.targets(step)
        repeated.append(ndcg(truth, flows.targets(before[step], flows.senders(step))))
        unvaried.append(ndcg(truth, np.broadcast_to(shared, truth.shape)))
    return {
        "data_hash": graph.fingerprint,
        "settings": best.model_dump(mode="json"),
        "steps": {"fit": fitted, "validation": validation, "test": test},
        **_summary(scores, len(validation)),
        "baselines": {
            "repeat_last_step": _summary(repeated, len(validation)),
            "shared_ranking": _summary(unvaried, len(validation)),
        },
    }


def _split(flows: Outflows, steps: list[int]) -> tuple[int, list[int], list[int]]:
    """The last training step, the validation steps and the test steps."""
    cuts = np.quantile(flows.events[:, 2], _SPLIT_QUANTILES) if steps else (0, 0)
    first, second = np.searchsorted(steps, cuts, side="right")
    if not 2 <= first < second < len(steps):
        raise InputError(
            f"Splitting the flows 70/15/15 by time gives {first}, {second - first} and "
            f"{len(steps) - second} steps, and 2, 1 and 1 are needed. Choose a narrower --bin."
        )
    return steps[first - 1], steps[first:second], steps[second:]


def _require_small(flows: Outflows, steps: list[int], fitted: int) -> None:
    if len(steps) > _MAX_STEPS:
        raise InputError(
            f"There are {len(steps):,} steps with flows, and forecasting takes up to "
            f"{_MAX_STEPS:,}. Choose a wider --bin."
        )
    senders = max(len(flows.senders(step)) for step in steps if step >= fitted)
    if senders * flows.num_nodes > _MAX_CELLS:
        raise InputError(
            f"In one step {senders:,} nodes would each rank {flows.num_nodes:,}, and forecasting "
            f"takes up to {_MAX_CELLS:,} such pairs. Keep fewer nodes, or choose a narrower --bin."
        )


def _trials(
    flows: Outflows, fitted: int, steps: Sequence[int], given: ForecastSettings, device: str
) -> Iterator[tuple[ForecastSettings, list[float]]]:
    """Each setting of the grid, with its NDCG in each step."""
    known, ridges = flows.targets(fitted), given.grid("ridge")
    mean = known.mean(axis=0)
    for recent in given.grid("recent"):
        settings = given.model_copy(update={"recent": recent})
        train, *queries = (flows.bags(step, settings) for step in (fitted, *steps))
        for layers in given.grid("layers"):
            settings = settings.model_copy(update={"layers": layers})
            kernel = gram(train, train, settings, device)
            penalty = (kernel.diagonal().mean() or 1) * np.eye(len(kernel))
            duals = [np.linalg.solve(kernel + ridge * penalty, known - mean) for ridge in ridges]
            scores = []
            for step, query in zip(steps, queries, strict=True):
                truth, similarity = flows.targets(step), gram(query, train, settings, device)
                scores.append([ndcg(truth, mean + similarity @ dual) for dual in duals])
            for ridge, column in zip(ridges, np.transpose(scores).tolist(), strict=True):
                yield settings.model_copy(update={"ridge": ridge}), column


def _summary(scores: list[float], validation_steps: int) -> dict[str, float]:
    return {
        "ndcg": float(np.mean(scores[validation_steps:])),
        "ndcg_std": float(np.std(scores[validation_steps:])),
        "validation_ndcg": float(np.mean(scores[:validation_steps])),
    }
