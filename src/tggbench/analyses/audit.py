"""Membership inference against a generator."""

from tggbench.generators.base import Generator, checked_seed
from tggbench.generators.registry import Model, recipe_of
from tggbench.graph import TemporalGraph, require_graph
from tggbench.metrics.evaluation import Evaluation, result_of, terms_of
from tggbench.metrics.groups import Catalogue
from tggbench.metrics.privacy.copying.membership import Membership
from tggbench.metrics.settings import EvaluationSettings
from tggbench.results import Result


class Audit:
    """Fits ``model`` afresh, on the original without a random fifth of its pairs."""

    def __init__(
        self, original: TemporalGraph, model: Generator, *, seed: int = 0, device: str = "auto"
    ) -> None:
        require_graph(original)
        self._terms = terms_of(original, EvaluationSettings(seed=checked_seed(seed)))
        self._membership = Membership(original, seed)
        self.model = model.fit(self._membership.training, seed=seed, device=device)

    def score(self, sample: TemporalGraph) -> Result:
        """Attack a sample of ``model``."""
        places = Result(fit_device=self.model.fit_device, scoring_device="cpu")
        return self._terms | result_of(self._membership.score(sample), Catalogue()) | places


def audit(
    original: TemporalGraph,
    model: Model,
    *,
    seed: int = 0,
    mode: str | None = None,
    device: str = "auto",
) -> Evaluation:
    """Test whether a sample tells which pairs of nodes a generator was trained on.

    The generator is fitted on the original without a random fifth of its pairs. An attack then
    tries to tell those from the rest, with only a sample to go by.

    Args:
        original: The real graph.
        model: The generator: a name, ``"package.module:Class"``, a class or an instance. An
            instance of ``Generator`` loses its fit to the audit's.
        seed: The seed of the hidden pairs, the fit and the sample.
        mode: The mode of the sample, by default the generator's first.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.

    Returns:
        The attack's scores. ``privacy/membership_auc`` is 0.5 for a guess, and 1 if every pair is
        given away.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay()
        >>> tggbench.audit(real, "copy").scores["privacy/membership_auc"] > 0.9
        True
    """
    if not isinstance(model, Generator):
        kind, settings = recipe_of(model)
        model = kind(**settings)
    mode = model.checked_mode(mode)
    attack = Audit(original, model, seed=seed, device=device)
    return Evaluation.of(attack.score(model.sample(seed, mode=mode)))
