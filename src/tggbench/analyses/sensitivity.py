"""Every score against growing perturbation, as in the study's Tables 4 to 6 and 15."""

import logging
from collections.abc import Sequence
from typing import Any

from tggbench.generators.controls.randomised import Rewire
from tggbench.graph import TemporalGraph
from tggbench.metrics.catalogue import parts_of
from tggbench.metrics.evaluation import Evaluator

log = logging.getLogger(__name__)

RATES = (0, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9)


def sensitivity(
    evaluator: Evaluator, rates: Sequence[float] = RATES, device: str = "auto"
) -> list[dict[str, Any]]:
    """A result for the control ``rewire`` at each rate.

    NNDR is also given for the embedder's other inputs, with ``_both`` or ``_neither`` in place of
    ``_features``.
    """
    original, seed = evaluator.original, evaluator.settings.seed
    controls = [Rewire(rate=rate) for rate in rates]
    variants = _nndr_variants(evaluator, device)
    rows = []
    for control in controls:
        name = f"rewire {control.settings.rate * 100:g}%"
        log.info("Scoring %s.", name)
        perturbed = control.fit(original).sample(seed)
        row = {"name": name, "control": True, "mode": "full", "rate": control.settings.rate}
        row |= perturbed.info | evaluator.evaluate(perturbed).as_json()
        for inputs, variant in variants.items():
            _add_variant(row, inputs, variant, perturbed)
        rows.append(row)
    return rows


def _nndr_variants(evaluator: Evaluator, device: str) -> dict[str, Any]:
    if "nndr" not in parts_of(evaluator.metrics):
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
            device=device,
            memo=evaluator.memo,
        )
        for inputs in applicable
        if inputs != settings.nndr.inputs
    }


def _add_variant(row: dict[str, Any], inputs: str, nndr: Any, graph: TemporalGraph) -> None:
    result = nndr.score(graph, spaces=["_features"])
    found = {"scores": dict.fromkeys(result.reasons) | result.scores}
    for section, entries in (found | {"reasons": result.reasons, "notes": result.notes}).items():
        row[section] |= {n.replace("_features", f"_{inputs}"): v for n, v in entries.items()}
