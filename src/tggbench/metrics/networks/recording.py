"""Training on a few nodes of a very large graph, as in GNNAutoScale (Fey et al., 2021).

Given the messages that it receives, a node's recurrence needs no other node. So one pass without
gradients records every message, and several steps then rerun only the nodes that they ask about.
The result is an estimate: messages age, and no gradient passes through them.
"""

import torch
from torch import Tensor

from tggbench.metrics.networks.cells import State, spread
from tggbench.metrics.networks.encoder import Encoder
from tggbench.metrics.networks.focus import Focus
from tggbench.metrics.networks.series import Laplacian, Window


class Recording:
    """One window as the encoder reads it now, from the state ``before``."""

    def __init__(self, encoder: Encoder, window: Window, before: State | None) -> None:
        self._encoder, self._before = encoder, before
        self._messages: list[Tensor] = []
        """For each snapshot in turn: L X, L H and L (R * H)."""
        self.after = before
        with torch.no_grad():
            for snapshot in window.singly():
                focus = Focus(snapshot, snapshot.union.rows)
                _, self.after = encoder.focused(focus, self.after, spread=self._record)

    def replay(self, focus: Focus) -> Tensor:
        """The hidden states of ``focus.nodes``, by the encoder's present weights."""
        snapshots = focus.whole.snapshots
        kept = [focus.kept(sent, snapshots[n // 3]) for n, sent in enumerate(self._messages)]
        # The cell asks for L X of the whole window at once.
        due = iter([torch.cat(kept[::3]), *(sent for n, sent in enumerate(kept) if n % 3)])
        state = self._before and (self._before[0][focus.nodes],)
        hidden: Tensor = self._encoder(focus.window, state, spread=lambda *_: next(due))[0]
        return hidden

    def _record(self, values: Tensor, laplacian: Laplacian) -> Tensor:
        self._messages.append(spread(values, laplacian))
        return self._messages[-1]
