"""The recurrent graph encoder, and what the networks built on it share.

No weight belongs to a node, so a network trained on one graph runs on any other.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import torch
from pytorch_lightning.utilities import move_data_to_device
from torch import Tensor, nn

from tggbench.metrics.networks.cells import Cell, GConvGRU, Spread, State
from tggbench.metrics.networks.focus import Focus
from tggbench.metrics.networks.pyg_cells import LibraryCell
from tggbench.metrics.networks.series import Series, Window
from tggbench.metrics.networks.settings import EncoderSettings
from tggbench.training.learner import Learner, train
from tggbench.training.memory import require_memory

# For each unit of width: about eight float32 values that a step keeps, and their gradients.
_BYTES_PER_STATE = 64
_NODES_FOR_A_FOCUS = 5000


class Encoder(nn.Module):
    def __init__(self, num_inputs: int, settings: EncoderSettings) -> None:
        super().__init__()
        self.num_inputs, self.width = num_inputs, settings.width
        self._truncation = settings.truncation
        self.cell: Cell = (
            GConvGRU(num_inputs, self.width)
            if settings.cell == "builtin"
            else LibraryCell(settings.cell, num_inputs, self.width)
        )

    def forward(
        self,
        window: Window,
        state: State | None = None,
        fixed: Tensor | None = None,
        spread: Spread | None = None,
    ) -> tuple[Tensor, State]:
        """The L x N x W hidden states, and the state to go on from, cut off from the gradient.

        ``fixed`` holds N x C further inputs that are the same in every snapshot. Only the built-in
        cell takes a ``spread``.
        """
        inputs = self._joined(window.inputs(), fixed)
        state = state or self._first_state(inputs)
        states = self.cell(inputs, window, state, *([spread] if spread else []))
        return torch.stack([each[0] for each in states]), tuple(s.detach() for s in states[-1])

    def gains_by_focus(self, num_nodes: int) -> bool:
        return isinstance(self.cell, GConvGRU) and num_nodes > _NODES_FOR_A_FOCUS

    def focused(
        self,
        focus: Focus,
        state: State | None,
        fixed: Tensor | None = None,
        spread: Spread | None = None,
    ) -> tuple[Tensor, State]:
        """As ``forward``, but the hidden states are of ``focus.nodes`` alone.

        Those must include the linked nodes. The others send no message, so need no gradient.
        """
        assert isinstance(self.cell, GConvGRU)
        inputs, nodes = self._joined(focus.whole.features, fixed), focus.nodes
        (before,) = state or self._first_state(inputs)
        kept = None if fixed is None else fixed[nodes]
        hidden, (last,) = self(focus.window, (before[nodes],), kept, spread)
        return hidden, (self.cell.isolated(inputs, before).index_copy_(0, nodes, last),)

    @torch.no_grad()
    def unroll(
        self, series: Series, stop: int | None = None, fixed: Tensor | None = None
    ) -> Iterator[tuple[Window, Tensor]]:
        """Each window before ``stop`` in turn, and its hidden states, on the encoder's device."""
        device = next(self.parameters()).device
        focuses = self.gains_by_focus(series.graph.num_nodes)
        state, fixed = None, move_data_to_device(fixed, device)
        for window in series.windows(1 if focuses else self._truncation, stop=stop):
            moved = window if device.type == "cpu" else move_data_to_device(window, device)
            if focuses:
                _, state = self.focused(Focus(moved, moved.union.rows), state, fixed)
                hidden = state[0].unsqueeze(0)
            else:
                hidden, state = self(moved, state, fixed)
            yield window, hidden

    def _joined(self, inputs: Tensor, fixed: Tensor | None) -> Tensor:
        inputs = inputs.to(next(self.parameters()).dtype)
        if fixed is None:
            return inputs
        return torch.cat([inputs, fixed.expand(len(inputs), -1, -1)], dim=2)

    def _first_state(self, inputs: Tensor) -> State:
        return (inputs.new_zeros(inputs.shape[1], self.width),) * self.cell.state_size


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
        self, loss: Tensor, hidden: Tensor, read: Window | Focus
    ) -> dict[str, Tensor]:
        """An embedder must keep its inputs, even those that its task has no use for."""
        if self.input_decoder is None:
            return {"loss": loss}
        recovered = self.input_decoder(hidden)
        if isinstance(read, Focus):
            error = (recovered - read.window.inputs()).square().mean(dim=(0, 2)) @ read.shares
        else:
            error = nn.functional.mse_loss(recovered, read.inputs())
        return {"loss": loss + self._reconstruction * error, "reconstruction": error}

    def _train(
        self,
        series: Series,
        batches: Iterable[Any],
        validation: Sequence[Any],
        device: str,
        label: str,
        snapshots_held: int | None = None,
    ) -> dict[str, list[float]]:
        settings, graph = self.settings, series.graph
        states = graph.num_nodes * (snapshots_held or min(settings.truncation, graph.num_snapshots))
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
