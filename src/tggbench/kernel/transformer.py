"""Temp-G3NTK as a scikit-learn transformer."""

from collections.abc import Iterable
from contextlib import suppress
from numbers import Integral
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tggbench.arrays import AnyArray, Floats
from tggbench.errors import InputError
from tggbench.graph import TemporalGraph
from tggbench.kernel.bags import Bags
from tggbench.kernel.features import Contacts, time_features
from tggbench.kernel.gram import Nystrom, gram, normalised, require_device
from tggbench.kernel.settings import KernelSettings

Graphs: TypeAlias = Iterable[TemporalGraph | ArrayLike]


class TempG3NTK(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Turns graphs into their kernel with the fitted graphs, for ``SVC(kernel="precomputed")``.

    It is a scikit-learn transformer. A graph is a ``TemporalGraph`` or an array of rows
    ``(u, v, t)``. In an array, self loops and repeats count, and any further columns are edge
    features.

    Args:
        dimensions: The size of a time's encoding.
        alpha: With ``beta``, it sets the encoding's frequencies to ``alpha ** (-i / beta)``. The
            default is the square root of ``dimensions``.
        beta: See ``alpha``. It has the same default.
        time: ``"relative"`` encodes the time from an event to the graph's last, and ``"absolute"``
            the event's own.
        recent: How many of a node's latest events count. The default is all.
        normalise_nodes: Scale each node's features to length 1.
        layers: The depth of the network whose kernel this is.
        skip: Add a skip connection to each layer.
        jumping_knowledge: Sum the kernels of all the layers, and not just take the last.
        readout: Take the ``"sum"`` or the ``"mean"`` over the pairs of nodes.
        landmarks: Estimate the kernel from this many nodes, by Nystrom's method. By default it is
            exact.
        at: Evaluate each graph at this time, and ignore later events. The default is its last
            event.
        normalise: Divide by ``sqrt(K(G, G) K(G', G'))``.
        seed: The seed that draws the landmarks.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.

    Examples:
        Two single events have four pairs of nodes, each aligned and so worth ``layers + 1``:

        >>> from tggbench.kernel import TempG3NTK
        >>> TempG3NTK().fit([[(0, 1, 5)]]).transform([[(7, 8, 0)]]).round(9).tolist()
        [[8.0]]
    """

    def __init__(
        self,
        *,
        dimensions: int = 25,
        alpha: float | None = None,
        beta: float | None = None,
        time: str = "relative",
        recent: int | None = None,
        normalise_nodes: bool = True,
        layers: int = 1,
        skip: bool = False,
        jumping_knowledge: bool = False,
        readout: str = "sum",
        landmarks: int | None = None,
        at: int | None = None,
        normalise: bool = False,
        seed: int = 0,
        device: str = "auto",
    ) -> None:
        self.dimensions = dimensions
        self.alpha = alpha
        self.beta = beta
        self.time = time
        self.recent = recent
        self.normalise_nodes = normalise_nodes
        self.layers = layers
        self.skip = skip
        self.jumping_knowledge = jumping_knowledge
        self.readout = readout
        self.landmarks = landmarks
        self.at = at
        self.normalise = normalise
        self.seed = seed
        self.device = device

    def fit(self, graphs: Graphs, y: object = None) -> Self:
        """Describe the graphs that later ones are compared with.

        Args:
            graphs: A list of graphs, even if there is only one.
            y: Ignored. It is there for scikit-learn's pipelines.

        Returns:
            This transformer, fitted.

        Examples:
            >>> from tggbench.kernel import TempG3NTK
            >>> TempG3NTK(layers=2).fit([[(0, 1, 5)], [(0, 1, 0), (1, 2, 3)]])
            TempG3NTK(layers=2)
        """
        given = {name: getattr(self, name) for name in KernelSettings.model_fields}
        self.settings_ = KernelSettings.checked(given, "TempG3NTK")
        if not isinstance(self.at, Integral | None):
            raise InputError(f"TempG3NTK: at must be a whole number, not {self.at!r}.")
        require_device(self.device)
        self.bags_ = self._bags(graphs)
        self.nystrom_ = None
        if self.landmarks is not None:
            self.nystrom_ = Nystrom.draw([self.bags_], self.landmarks, self.settings_, self.seed)
            self.points_ = self.nystrom_.embed(self.bags_, self.device)
        return self

    def transform(self, graphs: Graphs) -> Floats:
        """Compute the kernel between these graphs and the fitted ones.

        Args:
            graphs: A list of graphs, with as many edge features as the fitted ones.

        Returns:
            A matrix with a row for each of these graphs, and a column for each fitted one.

        Examples:
            >>> from tggbench.kernel import TempG3NTK
            >>> kernel = TempG3NTK().fit([[(0, 1, 5)], [(0, 1, 0), (1, 2, 3)]])
            >>> kernel.transform([[(4, 5, 1)]]).shape
            (1, 2)
        """
        check_is_fitted(self, "bags_")
        bags = self._bags(graphs)
        if bags.rows.shape[1] != self.bags_.rows.shape[1]:
            raise InputError("These graphs need as many edge features as the fitted ones have.")
        return self._kernel(bags)

    def fit_transform(self, graphs: Graphs, y: object = None) -> Floats:
        """Fit and compute the Gram matrix, at half the cost of ``fit`` and then ``transform``.

        Args:
            graphs: A list of graphs.
            y: Ignored. It is there for scikit-learn's pipelines.

        Returns:
            The square matrix of the kernel between each two of the graphs.

        Examples:
            >>> from tggbench.kernel import TempG3NTK
            >>> graphs = [[(0, 1, 5)], [(0, 1, 0), (1, 2, 3)]]
            >>> TempG3NTK(normalise=True).fit_transform(graphs).diagonal().round(9).tolist()
            [1.0, 1.0]
        """
        return self.fit(graphs)._kernel(self.bags_)

    def _kernel(self, bags: Bags) -> Floats:
        if self.nystrom_ is not None:
            points = self.points_ if bags is self.bags_ else self.nystrom_.embed(bags, self.device)
            norms = (points**2).sum(axis=1), (self.points_**2).sum(axis=1)
            matrix: Floats = points @ self.points_.T
            return normalised(matrix, *norms) if self.normalise else matrix
        matrix = gram(bags, self.bags_, self.settings_, self.device)
        if not self.normalise:
            return matrix
        if bags is self.bags_:
            return normalised(matrix, matrix.diagonal(), matrix.diagonal())
        return normalised(matrix, self._self_kernels(bags), self._self_kernels(self.bags_))

    def _self_kernels(self, bags: Bags) -> Floats:
        return np.array([gram(bag, bag, self.settings_, self.device)[0, 0] for bag in bags.each()])

    def _bags(self, graphs: Graphs) -> Bags:
        tables = _tables(graphs)
        now = None
        if self.at is not None:
            tables = [rows[rows[:, 2] <= self.at] for rows in tables]
            now = np.full(len(tables), self.at)
        contacts = Contacts.of([rows[:, :3].astype(np.int64) for rows in tables], now)
        edge_features = np.concatenate([rows[:, 3:] for rows in tables], dtype=np.float64)
        features = time_features(contacts, self.settings_, edge_features)
        return Bags.of_graphs(features, contacts, self.settings_)


def _tables(graphs: Graphs) -> list[AnyArray]:
    if not isinstance(graphs, Iterable):
        raise InputError("Give a list of graphs, even if there is only one.")
    tables = [_table(graph, number) for number, graph in enumerate(graphs)]
    if not tables:
        raise InputError("Give at least one graph.")
    widths = {rows.shape[1] for rows in tables if rows.size} or {3}
    if len(widths) > 1:
        raise InputError("All the graphs need the same number of edge features.")
    return [rows.reshape(-1, *widths) for rows in tables]


def _table(graph: TemporalGraph | ArrayLike, number: int) -> AnyArray:
    if isinstance(graph, TemporalGraph):
        return graph.events
    with suppress(ValueError):  # rows of unequal length
        rows = np.asarray(graph)
        if not rows.size or _are_events(rows):
            return rows
    raise InputError(
        f"Graph {number} must be a TemporalGraph, or rows (u, v, t) of whole numbers with any "
        "finite edge features after them."
    )


def _are_events(rows: AnyArray) -> bool:
    if rows.ndim != 2 or rows.shape[1] < 3 or rows.dtype.kind not in "iuf":
        return False
    return bool(np.isfinite(rows).all() and not (rows[:, :3] % 1).any())
