"""Link forecasting: the states after snapshot t score the pairs of snapshot t + 1."""

from collections.abc import Iterator
from itertools import cycle
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from tggbench.arrays import Floats, Ints
from tggbench.metrics.networks.cells import State
from tggbench.metrics.networks.encoder import EncoderLearner
from tggbench.metrics.networks.focus import Focus
from tggbench.metrics.networks.negatives import NonEdges
from tggbench.metrics.networks.recording import Recording
from tggbench.metrics.networks.series import Series, Window
from tggbench.metrics.networks.settings import EncoderSettings

_PAIRS_AT_ONCE = 1 << 16
_NODES_TO_RECONSTRUCT = 1024


class Batch(NamedTuple):
    lead_in: list[Window]
    """Windows that only advance the state, since the last batch or from the first snapshot."""
    window: Window
    rows: Tensor
    """P x 2 rows of the window's states: edges, then as many non-edges."""


class _Lesson(NamedTuple):
    lead_in: list[Window]
    window: Window
    edges: Ints
    """The events that the window's states forecast."""


class LinkPredictor(EncoderLearner):
    """If it ``replays``, it learns from recordings, each renewed after ``check_every`` steps."""

    def __init__(
        self,
        num_inputs: int,
        settings: EncoderSettings,
        reconstruction: float = 0.0,
        replays: bool = False,
    ) -> None:
        super().__init__(num_inputs, settings, reconstruction)
        width = settings.width
        self.decoder = nn.Sequential(nn.Linear(3 * width, width), nn.ReLU(), nn.Linear(width, 1))
        # Validation runs in the middle of a pass, so each mode carries a state of its own.
        self._carried: dict[bool, State | None] = {}
        self._replays = replays
        self._recordings: dict[int, tuple[int, Recording]] = {}
        """By the start of its window: the step at which it was made, and the recording."""

    def logits(self, hidden: Tensor, rows: Tensor) -> Tensor:
        """A score for each pair of rows, whichever end comes first."""
        u, v = hidden.flatten(0, 1).index_select(0, rows.T.flatten()).chunk(2)
        scores: Tensor = self.decoder(torch.cat([u * v, (u - v).abs(), u + v], dim=1))
        return scores.squeeze(1)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        state = self._carried[self.training] if (*batch.lead_in, batch.window)[0].start else None
        with torch.no_grad():
            for window in batch.lead_in:
                _, state = self.encoder(window, state)
        hidden, focus = self._read(batch, state)
        rows = focus.rows(batch.rows) if focus else batch.rows
        logits = self.logits(hidden, rows)
        is_edge = torch.arange(len(logits), device=logits.device) < len(logits) // 2
        loss = nn.functional.binary_cross_entropy_with_logits(logits, is_edge.to(logits.dtype))
        return self._with_reconstruction(loss, hidden, focus or batch.window)

    def _read(self, batch: Batch, state: State | None) -> tuple[Tensor, Focus | None]:
        """The window's hidden states, of all nodes unless there is a focus."""
        window, sample = batch.window, _NODES_TO_RECONSTRUCT if self.input_decoder else 0
        focus = None
        if self._replays and self.training:
            focus, recording = Focus(window, batch.rows, sample), self._recording(window, state)
            hidden, state = recording.replay(focus), recording.after
        elif self.encoder.gains_by_focus(window.num_nodes):
            focus = Focus(window, torch.cat([window.union.rows, batch.rows.flatten()]), sample)
            hidden, state = self.encoder.focused(focus, state)
        else:
            hidden, state = self.encoder(window, state)
        self._carried[self.training] = state
        return hidden, focus

    def _recording(self, window: Window, state: State | None) -> Recording:
        expired = self.global_step - self.settings.check_every
        self._recordings = {at: kept for at, kept in self._recordings.items() if kept[0] > expired}
        if window.start not in self._recordings:
            self._recordings[window.start] = (
                self.global_step,
                Recording(self.encoder, window, state),
            )
        return self._recordings[window.start][1]

    def batch_weight(self, batch: Batch) -> float:
        return len(batch.rows)

    def fit(
        self, series: Series, rng: np.random.Generator, device: str, holdout: float = 0.0
    ) -> dict[str, list[float]]:
        """Learn from the ``forecastable`` edges, and return the curves.

        The last ``holdout`` share of the snapshots that have any decides when to stop.
        """
        batches, validation = self.batches(series, rng, holdout)
        # All recordings together take about the memory of a step over one snapshot.
        held = 1 if self._replays else None
        return self._train(series, batches, validation, device, "The link predictor", held)

    def batches(
        self, series: Series, rng: np.random.Generator, holdout: float = 0.0
    ) -> tuple[Iterator[Batch], list[Batch]]:
        """Endless passes through the series with fresh negatives, and the validation batches."""
        negatives = NonEdges(series.graph, series.vertices)
        edges = forecastable(series)
        times = series.graph.events[edges, 2]
        targets = np.unique(times)
        split = int(targets[-1 - round(holdout * (len(targets) - 1))])
        early = series.windows(self.settings.truncation, stop=split)
        late = series.windows(self.settings.truncation, split, int(targets[-1]))

        def draw(lesson: _Lesson) -> Batch:
            chosen = rng.permutation(lesson.edges)[: self.settings.batch_size]
            pairs = np.vstack([series.graph.events[chosen], negatives.draw(chosen, rng)])
            return Batch(lesson.lead_in, lesson.window, _rows(pairs, lesson.window))

        validation = [draw(lesson) for lesson in _lessons(early, late, edges, times)]
        return map(draw, cycle(_lessons([], early, edges, times))), validation

    @torch.no_grad()
    def forecast(self, series: Series, pairs: Ints) -> Floats:
        """The logit of each row ``(u, v, t)``, from the snapshots before ``t`` alone."""
        order = np.argsort(pairs[:, 2], kind="stable")
        times = pairs[order, 2]
        logits = np.full(len(pairs), np.nan)
        for window, hidden in self.encoder.unroll(series, stop=int(times.max(initial=0))):
            due = order[_forecast_by(window, times)]
            for start in range(0, len(due), _PAIRS_AT_ONCE):
                part = due[start : start + _PAIRS_AT_ONCE]
                rows = _rows(pairs[part], window).to(hidden.device)
                logits[part] = self.logits(hidden, rows).cpu().numpy()
        return logits


def forecastable(series: Series) -> Ints:
    """The events after the first snapshot that can be set against a non-edge."""
    has_negative = NonEdges(series.graph, series.vertices).exists
    return np.flatnonzero(has_negative & (series.graph.events[:, 2] > 0))


def _lessons(
    before: list[Window], windows: list[Window], edges: Ints, times: Ints
) -> list[_Lesson]:
    """A window with nothing to forecast leads in to the next, so that it uses up no step."""
    lessons, lead_in = [], list(before)
    for window in windows:
        due = edges[_forecast_by(window, times)]
        if len(due):
            lessons.append(_Lesson(lead_in, window, due))
            lead_in = []
        else:
            lead_in.append(window)
    return lessons


def _forecast_by(window: Window, times: Ints) -> slice:
    """The part of the sorted ``times`` that comes one after a snapshot of the window."""
    return slice(*np.searchsorted(times, [window.start + 1, window.stop + 1]))


def _rows(pairs: Ints, window: Window) -> Tensor:
    """Where the ends of each ``(u, v, t)`` are among the window's states, at ``t - 1``."""
    return torch.from_numpy((pairs[:, 2:] - 1 - window.start) * window.num_nodes + pairs[:, :2])
