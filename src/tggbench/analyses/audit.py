"""Membership inference against a generator."""

from tggbench.generators.base import Generator, checked_seed
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.catalogue import EvaluationSettings
from tggbench.metrics.evaluation import Evaluation, as_evaluation
from tggbench.metrics.privacy.copying.membership import Membership


class Audit:
    """Fits ``model`` afresh, on the original without a random fifth of its pairs."""

    def __init__(
        self, original: TemporalGraph, model: Generator, *, seed: int = 0, device: str = "auto"
    ) -> None:
        require_graph(original)
        self._settings = EvaluationSettings(seed=checked_seed(seed))
        self._membership = Membership(original, seed)
        self.model = model.fit(self._membership.training, seed=seed, device=device)

    def score(self, sample: TemporalGraph) -> Evaluation:
        """Attack a sample of ``model``."""
        return as_evaluation(self._membership.score(sample), self._settings)


def audit(
    original: TemporalGraph,
    model: Generator,
    *,
    seed: int = 0,
    mode: str | None = None,
    device: str = "auto",
) -> Evaluation:
    """Whether a sample tells which pairs ``model`` was trained on. This replaces its fit."""
    mode = model.checked_mode(mode)
    return Audit(original, model, seed=seed, device=device).score(model.sample(seed, mode=mode))
