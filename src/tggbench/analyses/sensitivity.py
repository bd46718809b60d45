"""Every score against growing perturbation, as in the study's Tables 4 to 6 and 15."""

import logging
import os
from collections.abc import Mapping, Sequence
from typing import Any

from tggbench.generators.controls.randomised import Rewire
from tggbench.graph import TemporalGraph
from tggbench.loading import load, name_of
from tggbench.metrics.evaluation import Evaluator
from tggbench.metrics.groups import Metrics
from tggbench.progress import progress
from tggbench.report.results import Results
from tggbench.results import Result

log = logging.getLogger(__name__)

RATES = (0, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9)


def sensitivity(
    original: TemporalGraph | str | os.PathLike[str],
    *,
    rates: Sequence[float] = RATES,
    metrics: Metrics = None,
    seed: int = 0,
    device: str = "auto",
    evaluation: Mapping[str, Any] | None = None,
    name: str | None = None,
) -> Results:
    """Show how each score moves as more and more of the original's edges are replaced.

    NNDR is also given for the embedder's other inputs, with ``_both`` or ``_neither`` in place of
    ``_features`` in its name.

    Args:
        original: The real graph, or a dataset's name or a file for ``load``.
        rates: The shares of edges that the control ``rewire`` replaces.
        metrics: The groups of scores, as for ``Evaluator``. The default is all that apply.
        seed: The seed of the rewiring and of the scores.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.
        evaluation: The settings of the scores, as ``Evaluator`` lists them.
        name: What the tables call the original.

    Returns:
        A result for each rate, which holds it as ``rate``.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> results = tggbench.sensitivity(real, rates=[0, 0.5], metrics="quality,temporal")
        >>> [(result.name, result.scores["summary/error"] > 0) for result in results]
        [('rewire 0%', False), ('rewire 50%', True)]
    """
    real = load(original)
    evaluator = Evaluator(real, metrics, device=device, **{"seed": seed, **(evaluation or {})})
    dataset = Result(dataset=name or name_of(original, real))
    return Results(dataset | result for result in perturbed_results(evaluator, rates))


def perturbed_results(evaluator: Evaluator, rates: Sequence[float] = RATES) -> list[Result]:
    controls, variants = [Rewire(rate=rate) for rate in rates], _nndr_variants(evaluator)
    results: list[Result] = []
    with progress("Perturbing", len(controls)) as show:
        for control in controls:
            rate = control.settings.rate
            about = Result(model=f"rewire {rate * 100:g}%", control=True, mode="full", rate=rate)
            show(len(results), about.name)
            log.info("Scoring %s.", about.name)
            perturbed = control.fit(evaluator.original).sample(evaluator.settings.seed)
            results.append(about | Result(**perturbed.info) | evaluator.result(perturbed))
            for inputs, variant in variants.items():
                _add_variant(results[-1], inputs, variant, perturbed)
    return results


def _nndr_variants(evaluator: Evaluator) -> dict[str, Any]:
    if "nndr" not in evaluator.catalogue.chosen:
        return {}
    from tggbench.metrics.privacy.nndr import Nndr

    original, settings = evaluator.original, evaluator.settings
    applicable = ["neither"] if original.features is None else ["features", "both", "neither"]
    return {
        inputs: Nndr(
            original,
            settings.encoder,
            settings.nndr.model_copy(update={"inputs": inputs}),
            seed=settings.seed,
            device=evaluator.device,
            memo=evaluator.memo,
        )
        for inputs in applicable
        if inputs != settings.nndr.inputs
    }


def _add_variant(result: Result, inputs: str, nndr: Any, graph: TemporalGraph) -> None:
    found = nndr.score(graph, spaces=["_features"])
    scores = dict.fromkeys(found.reasons) | found.scores
    for part, entries in [("scores", scores), ("reasons", found.reasons), ("notes", found.notes)]:
        for name, entry in entries.items():
            getattr(result, part)[name.replace("_features", f"_{inputs}")] = entry
