"""Node classification, from each node's hidden state averaged over all snapshots."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tggbench.arrays import Floats, Ints
from tggbench.models.cells import State
from tggbench.models.encoder import EncoderLearner
from tggbench.models.series import Series, Window
from tggbench.models.settings import EncoderSettings

_SHOWN_SHARE = 0.6


class Batch(NamedTuple):
    window: Window
    shown: Tensor | None
    """N x C: the labels that are an input, one-hot."""
    asked: Tensor
    """The nodes to classify. Their own labels are not shown."""
    answers: Tensor


class NodeClassifier(EncoderLearner):
    """Structure cannot tell two like communities apart, so known labels are an input.

    An embedder has ``reads_labels`` off: its states must not depend on who is labelled.
    """

    def __init__(
        self,
        num_inputs: int,
        num_classes: int,
        settings: EncoderSettings,
        reconstruction: float = 0.0,
        reads_labels: bool = True,
    ) -> None:
        super().__init__(num_inputs, settings, reconstruction, num_classes if reads_labels else 0)
        self.decoder = nn.Linear(settings.width, num_classes)
        self._reads_labels = reads_labels
        self._carried: tuple[State | None, Tensor | float] = None, 0.0

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The loss of the mean state so far. The gradient stops at the window's start."""
        window = batch.window
        state, total = self._carried if window.start else (None, 0.0)
        hidden, state = self.encoder(window, state, batch.shown)
        total = total + hidden.sum(dim=0)
        self._carried = state, total.detach()
        logits = self.decoder(total[batch.asked] / window.stop)
        loss = nn.functional.cross_entropy(logits, batch.answers)
        return self._with_reconstruction(loss, hidden, window)

    def fit(
        self, series: Series, classes: Ints, rng: np.random.Generator, device: str
    ) -> dict[str, list[float]]:
        """``classes`` has -1 for each node that is not to be learned from. Returns the curves."""
        batches = self.batches(series, classes, rng)
        return self._train(series, batches, (), device, "The node classifier")

    def batches(self, series: Series, classes: Ints, rng: np.random.Generator) -> Iterator[Batch]:
        """Endless passes. The labels shown change only between passes, as the state holds them."""
        windows = series.windows(self.settings.truncation)
        known = np.flatnonzero(classes >= 0)
        count = int(_SHOWN_SHARE * len(known)) if self._reads_labels else 0
        while True:
            shown, asked = np.split(rng.permutation(known), [count])
            labels = self._one_hot(classes, shown)
            for window in windows:
                yield Batch(window, labels, torch.tensor(asked), torch.tensor(classes[asked]))

    @torch.no_grad()
    def classify(self, series: Series, classes: Ints) -> Floats:
        """N x C log probabilities, given the labels of all nodes whose class is not -1."""
        labels = self._one_hot(classes, np.flatnonzero(classes >= 0))
        windows = series.windows(self.settings.truncation)
        total = sum(hidden.sum(dim=0) for hidden in self.encoder.unroll(windows, labels))
        logits: Tensor = self.decoder(total / series.graph.num_snapshots)
        return logits.double().log_softmax(dim=1).numpy()

    def _one_hot(self, classes: Ints, shown: Ints) -> Tensor | None:
        if not self._reads_labels:
            return None
        labels = np.zeros((len(classes), self.decoder.out_features), np.float32)
        # As in dropout, fewer labels count for more, so that showing all keeps the scale.
        labels[shown, classes[shown]] = np.count_nonzero(classes >= 0) / max(len(shown), 1)
        return torch.from_numpy(labels)
