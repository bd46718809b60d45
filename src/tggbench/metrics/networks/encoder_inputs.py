"""What the measuring networks read. The inputs for a snapshot come from that snapshot alone."""

from dataclasses import dataclass

import numpy as np

from tggbench.arrays import Floats
from tggbench.graph import TemporalGraph, linked_part
from tggbench.metrics.fidelity.features import feature_scale
from tggbench.metrics.fidelity.triangles import weight_among_neighbours
from tggbench.metrics.networks.series import Series, Vertices

MAX_STATES = 10**8
# A snapshot takes about as long to set up as this many nodes take to update.
_LEAST_NODES = 1000
# Keeps a graph of nearly equal nodes from magnifying the differences of another.
_LEAST_DEVIATION = 0.1
# Standardised values beyond this saturate every gate anyway, and could overflow float32.
_LARGEST_FEATURE = 1e6


class NotScored(Exception):
    """A score does not apply. The message is the reason."""


@dataclass(frozen=True)
class Inputs:
    """What a network reads of each node. With neither part, it reads the constant 1."""

    structure: bool
    features: bool

    def require_in(self, generated: TemporalGraph, original: TemporalGraph) -> None:
        if not self.features or generated.num_features == original.num_features:
            return
        if generated.features is None:
            raise NotScored("The generated graph has no node features.")
        raise NotScored(
            f"The generated graph has {generated.num_features} features, "
            f"not {original.num_features}."
        )


STRUCTURE = Inputs(structure=True, features=False)


class Reader:
    """Turns graphs into series, standardised on the one that a network is trained on."""

    def __init__(self, inputs: Inputs, training: TemporalGraph) -> None:
        self._structure_scale = self._feature_scale = None
        if inputs.structure:
            values = structural_features(Vertices.of(training))
            self._structure_scale = values.mean(axis=0), values.std(axis=0).clip(_LEAST_DEVIATION)
        if inputs.features and training.features is not None:
            self._feature_scale = feature_scale(training, training.features, "all")

    def series(self, graph: TemporalGraph) -> Series:
        vertices = Vertices.of(graph)
        structure = np.empty((len(vertices.keys), 0))
        if self._structure_scale is not None:
            mean, deviation = self._structure_scale
            values = (structural_features(vertices) - mean) / deviation
            # An isolated node reads 0 throughout, so the ones tell it from an average node.
            structure = np.column_stack([np.ones(len(values)), values])
        if self._feature_scale is not None and graph.features is not None:
            values = (graph.features - self._feature_scale.mean) / self._feature_scale.deviation
            features = values.clip(-_LARGEST_FEATURE, _LARGEST_FEATURE).astype(np.float32)
        else:
            shape = graph.num_snapshots, graph.num_nodes, int(self._structure_scale is None)
            features = np.ones(shape, np.float32)
        return Series(graph, vertices, structure, features)


def structural_features(vertices: Vertices) -> Floats:
    """Log degree, clustering, and the log chance that a random walk is back after two steps."""
    degrees, neighbours = vertices.degrees, vertices.neighbours
    triangles = weight_among_neighbours(vertices.indptr, neighbours, np.ones_like(neighbours))
    clustering = 2 * triangles / np.maximum(degrees * (degrees - 1), 1)
    returns = np.bincount(vertices.owners, 1 / degrees[neighbours]) / degrees
    return np.column_stack([np.log(degrees), clustering, np.log(returns)])


def encodable_part(graph: TemporalGraph, name: str, stop: int | None = None) -> TemporalGraph:
    """Its ``linked_part``, if the encoder can read that. ``name`` starts the reason if not."""
    part = linked_part(graph, stop)
    if not part.num_edges:
        raise NotScored(f"{name} has no edges.")
    if part.num_snapshots * max(part.num_nodes, _LEAST_NODES) > MAX_STATES:
        raise NotScored(
            f"{name} has {part.num_nodes:,} nodes in {part.num_snapshots:,} snapshots, which is "
            "too much for the encoder. Make fewer snapshots with --bin or --snapshots."
        )
    return part
