"""Node classification, from each node's hidden state averaged over all snapshots."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tggbench.arrays import Floats, Ints
from tggbench.metrics.networks.cells import State
from tggbench.metrics.networks.encoder import EncoderLearner
from tggbench.metrics.networks.series import Series, Window
from tggbench.metrics.networks.settings import EncoderSettings

_SHOWN_SHARE = 0.4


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
        # Validation runs in the middle of a pass, so each mode carries a state of its own.
        self._carried: dict[bool, tuple[State, Tensor]] = {}

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        """The loss of the mean state so far. The gradient stops at the window's start."""
        window = batch.window
        state, total = self._carried[self.training] if window.start else (None, 0.0)
        hidden, state = self.encoder(window, state, batch.shown)
        total = total + hidden.sum(dim=0)
        self._carried[self.training] = state, total.detach()
        logits = self.decoder(total[batch.asked] / window.stop)
        loss = nn.functional.cross_entropy(logits, batch.answers)
        return self._with_reconstruction(loss, hidden, window)

    def fit(
        self,
        series: Series,
        classes: Ints,
        rng: np.random.Generator,
        device: str,
        holdout: float = 0.0,
    ) -> dict[str, list[float]]:
        """Learn from the nodes whose class is not -1, and return the curves.

        A ``holdout`` share of each class is kept back to decide when to stop.
        """
        batches, validation = self.batches(series, classes, rng, holdout)
        return self._train(series, batches, validation, device, "The node classifier")

    def batches(
        self, series: Series, classes: Ints, rng: np.random.Generator, holdout: float = 0.0
    ) -> tuple[Iterator[Batch], list[Batch]]:
        """Endless passes, and the validation batches.

        The labels shown change only between passes, because the state remembers them.
        """
        windows = series.windows(self.settings.truncation)

        def one_pass(shown: Ints, asked: Ints) -> list[Batch]:
            nodes = np.flatnonzero(asked >= 0)
            question = self._one_hot(shown), torch.tensor(nodes), torch.tensor(asked[nodes])
            return [Batch(window, *question) for window in windows]

        def passes() -> Iterator[Batch]:
            while True:
                yield from one_pass(*split_classes(learned, share, rng))

        share = _SHOWN_SHARE if self._reads_labels else 0.0
        held, learned = split_classes(classes, holdout, rng)
        return passes(), one_pass(learned, held) if (held >= 0).any() else []

    @torch.no_grad()
    def classify(self, series: Series, classes: Ints) -> Floats:
        """N x C log probabilities, given the labels of all nodes whose class is not -1."""
        windows = self.encoder.unroll(series, fixed=self._one_hot(classes))
        total = sum(hidden.sum(dim=0) for _, hidden in windows)
        logits: Tensor = self.decoder(total / series.graph.num_snapshots)
        return logits.double().log_softmax(dim=1).cpu().numpy()

    def _one_hot(self, classes: Ints) -> Tensor | None:
        if not self._reads_labels:
            return None
        labels = classes[:, None] == np.arange(self.decoder.out_features)
        # As in dropout, fewer labels count for more, so that showing all keeps the scale.
        return torch.tensor(labels * (len(classes) / max(labels.sum(), 1)), dtype=torch.float32)


def split_classes(classes: Ints, share: float, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """A random ``share`` of each class, never all of it, and the rest. Other nodes get -1."""
    chosen = np.zeros(len(classes), bool)
    for number in np.unique(classes[classes >= 0]):
        members = rng.permutation(np.flatnonzero(classes == number))
        chosen[members[: min(round(share * len(members)), len(members) - 1)]] = True
    return np.where(chosen, classes, -1), np.where(chosen, -1, classes)
