"""Node classification: train on a graph, and test on the original's held-out nodes."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.metrics import roc_auc_score

from tggbench.arrays import Floats, Ints
from tggbench.graph import TemporalGraph
from tggbench.metrics.networks.encoder_inputs import Inputs, NotScored, Reader, encodable_part
from tggbench.metrics.networks.node import NodeClassifier, split_classes
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.training.runtime import seeded

SMALLEST_CLASS = 5
_TRAINING_SHARE = 0.6
# Trained for too long on labels that mean nothing, a classifier scores well under 0.5.
_HOLDOUT = 0.2
_SCORE = "utility/node_auc"


class NodeClassification:
    """The split of one original's nodes. Raises ``NotScored`` if it has too few labels."""

    names = (_SCORE,)
    baseline_name = "neighbour_vote"

    def __init__(self, original: TemporalGraph, seed: int) -> None:
        self._graph = graph = encodable_part(original, "The original")
        self._seed, self._class_names = seed, class_names(graph)
        self._classes = classes_of(graph, self._class_names)
        self._label_of = dict(zip(original.node_ids, original.labels or (), strict=True))
        self.known = self._training_share(self._classes)
        """The class of each training node, and -1 for the others."""
        self.held_out = np.flatnonzero(self.known != self._classes)
        self.reasons: dict[str, str] = {}
        self.notes: dict[str, str] = {}
        if left_out := np.count_nonzero(self._classes < 0):
            unlabelled = (graph.labels or ()).count(None)
            self.notes[_SCORE] = (
                f"Of the original's {graph.num_nodes:,} nodes, {unlabelled:,} without a label and "
                f"{left_out - unlabelled:,} in classes under {SMALLEST_CLASS} members are left out."
            )

    def baseline(self) -> dict[str, float]:
        """Each class's share of a node's edges to training nodes, over all snapshots."""
        edges = self._graph.events[:, :2]
        node, voter = np.vstack([edges, edges[:, ::-1]]).T
        counts = self.known[voter] >= 0
        votes = np.zeros((self._graph.num_nodes, len(self._class_names)))
        np.add.at(votes, (node[counts], self.known[voter[counts]]), 1)
        return {_SCORE: self._macro_auc(votes / np.maximum(votes.sum(axis=1, keepdims=True), 1))}

    def measure(
        self,
        graph: TemporalGraph,
        name: str,
        inputs: Inputs,
        settings: EncoderSettings,
        device: str,
    ) -> dict[str, float]:
        """The AUC of a classifier trained on ``graph``, whose ``name`` starts any reason."""
        graph = encodable_part(graph, name)
        classes = self.training_classes(graph)
        if len(np.unique(classes[classes >= 0])) < 2:
            raise NotScored(
                f"{name} has linked nodes of fewer than two of the original's classes. It needs "
                "the original's node ids and no labels, or labels with the original's names."
            )
        reader = Reader(inputs, graph)
        series = reader.series(graph)
        with seeded(self._seed, device):
            classifier = NodeClassifier(series.num_inputs, len(self._class_names), settings)
            classifier.fit(
                series, classes, np.random.default_rng([self._seed, 1]), device, _HOLDOUT
            )
            scores = classifier.to(device).classify(reader.series(self._graph), self.known)
        return {_SCORE: self._macro_auc(scores)}

    def training_classes(self, graph: TemporalGraph) -> Ints:
        """The class of each node of ``graph`` that may be learned from, and -1 for the others.

        Labels that only repeat the original's go by id too, so held-out nodes stay unseen.
        """
        brought = zip(graph.node_ids, graph.labels or (), strict=False)
        if any(label is not None and label != self._label_of.get(node) for node, label in brought):
            return self._training_share(classes_of(graph, self._class_names))
        known = dict(zip(self._graph.node_ids, self.known.tolist(), strict=True))
        return np.array([known.get(node, -1) for node in graph.node_ids])

    def _training_share(self, classes: Ints) -> Ints:
        return split_classes(classes, _TRAINING_SHARE, np.random.default_rng([self._seed, 0]))[0]

    def _macro_auc(self, scores: Floats) -> float:
        truth = self._classes[self.held_out, None] == np.arange(len(self._class_names))
        return float(roc_auc_score(truth, scores[self.held_out], average="macro"))


def class_names(original: TemporalGraph) -> list[str]:
    """The classes that are large enough to use."""
    sizes = Counter(label for label in original.labels or () if label is not None)
    if not sizes:
        raise NotScored("The original has no node labels.")
    names = sorted(name for name, size in sizes.items() if size >= SMALLEST_CLASS)
    if len(names) < 2:
        raise NotScored(
            f"The original has fewer than two classes with at least {SMALLEST_CLASS} linked nodes."
        )
    return names


def classes_of(graph: TemporalGraph, names: Sequence[str]) -> Ints:
    """The position of each node's label among ``names``, or -1."""
    number: dict[str | None, int] = {name: place for place, name in enumerate(names)}
    return np.array([number.get(label, -1) for label in graph.labels or ()])
