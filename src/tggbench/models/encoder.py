"""The recurrent graph encoder, and what the networks built on it share.

No weight belongs to a node, so a network trained on one graph runs on any other.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import Tensor, nn

from tggbench.models.cells import Cell, GConvGRU, State
from tggbench.models.pyg_temporal import LibraryCell
from tggbench.models.series import Series, Window
from tggbench.models.settings import EncoderSettings
from tggbench.training.learner import Learner, train
from tggbench.training.memory import require_memory

# For each unit of width: about eight float32 values that a step keeps, and their gradients.
_BYTES_PER_STATE = 64


class Encoder(nn.Module):
    def __init__(self, num_inputs: int, settings: EncoderSettings) -> None:
        super().__init__()
        self.num_inputs, self.width = num_inputs, settings.width
        self.cell: Cell = (
            GConvGRU(num_inputs, self.width)
            if settings.cell == "builtin"
            else LibraryCell(settings.cell, num_inputs, self.width)
        )

    def forward(
        self, window: Window, state: State | None = None, fixed: Tensor | None = None
    ) -> tuple[Tensor, State]:
        """The L x N x W hidden states, and the state to go on from, cut off from the gradient.

        ``fixed`` holds N x C further inputs that are the same in every snapshot.
        """
        inputs = window.inputs().to(next(self.parameters()).dtype)
        if fixed is not None:
            inputs = torch.cat([inputs, fixed.expand(len(inputs), -1, -1)], dim=2)
        if state is None:
            state = (inputs.new_zeros(inputs.shape[1], self.width),) * self.cell.state_size
        states = self.cell(inputs, window, state)
        return torch.stack([each[0] for each in states]), tuple(s.detach() for s in states[-1])

    @torch.no_grad()
    def unroll(self, windows: Iterable[Window], fixed: Tensor | None = None) -> Iterator[Tensor]:
        """The hidden states of each window of a series in turn."""
        state = None
        for window in windows:
            hidden, state = self(window, state, fixed)
            yield hidden


class EncoderLearner(Learner):
    """Trains an encoder a window at a time, so that memory does not grow with T."""

    def __init__(
        self, num_inputs: int, settings: EncoderSettings, reconstruction: float, num_fixed: int = 0
    ) -> None:
        super().__init__()
        self.settings, self._reconstruction = settings, reconstruction
        self.encoder = Encoder(num_inputs + num_fixed, settings)
        self.input_decoder = nn.Linear(settings.width, num_inputs) if reconstruction else None

    def configure_optimizers(self) -> Any:
        optimiser = torch.optim.Adam(self.parameters(), self.settings.learning_rate, fused=True)
        # The last third of the steps shrink, so that the result owes little to the last window.
        steps = self.settings.steps
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimiser, lambda step: min(1.0, 3 * (1 - step / steps))
        )
        return [optimiser], [{"scheduler": schedule, "interval": "step"}]

    def _with_reconstruction(
        self, loss: Tensor, hidden: Tensor, window: Window
    ) -> dict[str, Tensor]:
        """An embedder must keep its inputs, even those that its task has no use for."""
        if self.input_decoder is None:
            return {"loss": loss}
        error = nn.functional.mse_loss(self.input_decoder(hidden), window.inputs())
        return {"loss": loss + self._reconstruction * error, "reconstruction": error}

    def _train(
        self,
        series: Series,
        batches: Iterable[Any],
        validation: Sequence[Any],
        device: str,
        label: str,
    ) -> dict[str, list[float]]:
        settings, graph = self.settings, series.graph
        states = graph.num_nodes * min(settings.truncation, graph.num_snapshots)
        require_memory(
            states * (settings.width + self.encoder.num_inputs) * _BYTES_PER_STATE,
            f"{label}, on {graph.num_nodes:,} nodes,",
            "Lower the encoder's truncation or width.",
            device,
        )
        return train(
            self,
            batches,
            steps=settings.steps,
            check_every=settings.check_every,
            device=device,
            label=label,
            validation=validation,
            patience=settings.patience,
            clip=1.0,
        )
