"""Training D2G2. With one reparameterised draw, and per visible snapshot,

    loss = sum_t [ -log p(A_t) - log p(X_t) + KL(e_t) + KL(n_t) + KL(j_t) ] + w_f KL(f)

where w_f is 1 (the true bound, and the authors' code) or T (the paper).
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any

import torch
from torch import Tensor

from tggbench.generators.d2g2.batches import Batch
from tggbench.generators.d2g2.latents import standard_normal
from tggbench.generators.d2g2.network import Latents, Network
from tggbench.generators.d2g2.settings import D2g2Settings
from tggbench.training.learner import Learner, train
from tggbench.training.runtime import seeded

_CHECKS = 40
_LEAST_STEPS_BETWEEN_CHECKS = 10
_MAX_GRADIENT_NORM = 100.0
_VALIDATION_DRAWS = 8
_PRIOR_SPEED = 3  # the priors chase latents that are themselves moving
# Below this size the sampler can afford to visit every pair, so a high rate does no harm.
_LARGE_GRAPH_NODES = 5000
_EXCESS_RATE_PENALTY = 0.01


class D2g2Module(Learner):
    def __init__(self, network: Network, settings: D2g2Settings) -> None:
        super().__init__()
        self.network, self.settings = network, settings
        is_large = len(network.edge_encoder.embedding) >= _LARGE_GRAPH_NODES
        self._penalty = _EXCESS_RATE_PENALTY if is_large else 0.0

    def learn(
        self, batches: Iterator[Batch], validation: Sequence[Batch], device: str
    ) -> dict[str, list[float]]:
        """Train in two legs, of which only the second can supply the weights that are kept.

        On sparse data the validation loss is lowest early, before the node tables overfit. But the
        priors are still catching up with the latents then, and a roll-out drifts far off.
        """
        steps = self.settings.steps
        first_leg = int(max(self.settings.warmup, self.settings.validate_from) * steps)
        run = partial(
            train,
            self,
            batches,
            check_every=max(steps // _CHECKS, _LEAST_STEPS_BETWEEN_CHECKS),
            device=device,
            clip=_MAX_GRADIENT_NORM,
        )
        early = run(steps=first_leg, label="d2g2 (part 1 of 2)", rename=_as_early)
        curves = run(
            steps=steps - first_leg,
            label="d2g2 (part 2 of 2)",
            validation=validation,
            patience=self.settings.patience,
        )
        return curves | early

    def losses(self, batch: Batch) -> Mapping[str, Tensor]:
        visible = batch.observed.visible
        posterior = self.network.infer(self.network.encode(batch.observed), visible)
        priors = self.network.step_priors(posterior.drawn)
        static_kl = posterior.static.kl(standard_normal(posterior.static.mean))
        if self.settings.static_from == "prior":
            static_kl = static_kl * visible.sum(dim=1)
        kl = {f"kl_{name}": q.kl(priors[name]) * visible for name, q in posterior.steps.items()}
        kl = {
            name: part.sum() / visible.sum()
            for name, part in (kl | {"kl_static": static_kl}).items()
        }

        nll, excess_rate = self._decode(posterior.drawn, batch)
        nll = {name: part.mean() for name, part in nll.items()}  # unbiased for all the snapshots
        loss = sum(nll.values()) + self.kl_weight * sum(kl.values())
        return {"loss": loss + self._penalty * excess_rate.mean(), **nll, **kl}

    def validation_losses(self, batch: Batch) -> Mapping[str, Tensor]:
        """-log p(hidden snapshot), with its latents drawn from the priors given the past."""
        visible = batch.observed.visible.expand(_VALIDATION_DRAWS, -1)
        codes = self.network.encode(batch.observed)
        codes = {name: code.expand(_VALIDATION_DRAWS, -1, -1) for name, code in codes.items()}
        with seeded(0, self.device.type):  # the same noise at each check
            past = self.network.infer(codes, visible).drawn
            steps = {name: p.sample() for name, p in self.network.step_priors(past).items()}
        draws = [
            self._decode(Latents(past.static[[n]], {k: z[[n]] for k, z in steps.items()}), batch)[0]
            for n in range(_VALIDATION_DRAWS)
        ]
        parts = {name: torch.stack([nll[name] for nll in draws]) for name in draws[0]}
        parts["loss"] = torch.stack(list(parts.values())).sum(dim=0)
        return {name: _mixed(nll).mean() for name, nll in parts.items()}

    def batch_weight(self, batch: Batch) -> float:
        return len(batch.slots)

    @property
    def kl_weight(self) -> float:
        warmup_steps = max(self.settings.warmup * self.settings.steps, 1)
        return self.settings.kl_weight * min((self.steps_taken + 1) / warmup_steps, 1)

    def configure_optimizers(self) -> torch.optim.Optimizer:
        return self._adam

    def on_train_batch_end(self, *_: Any, **__: Any) -> None:
        super().on_train_batch_end()
        share = (1 + math.cos(math.pi * self.steps_taken / self.settings.steps)) / 2
        for group in self._adam.param_groups:
            group["lr"] = share * group["first_lr"]

    @cached_property
    def _adam(self) -> torch.optim.Optimizer:
        """Made once, so that its moments outlast the first leg."""
        by_rate = defaultdict(list)
        for name, weight in self.network.named_parameters():
            by_rate[self._first_rate(name)].append(weight)
        groups = [{"params": ws, "lr": rate, "first_lr": rate} for rate, ws in by_rate.items()]
        return torch.optim.Adam(groups, fused=True)

    def _first_rate(self, name: str) -> float:
        if name.endswith(".table"):
            return self.settings.table_learning_rate
        return self.settings.learning_rate * (_PRIOR_SPEED if name.startswith("priors.") else 1)

    def _decode(self, latents: Latents, batch: Batch) -> tuple[dict[str, Tensor], Tensor]:
        """Each decoded snapshot's negative log-likelihoods, and its excess rate."""
        edges = self.network.edge_decoder(latents.inputs("edge")[batch.slots], batch.edges)
        nll = {"edges": edges.nll}
        if self.network.feature_decoder is not None:
            inputs = latents.inputs("node")[batch.slots]
            nll["features"] = self.network.feature_decoder(inputs, batch.features)
        return nll, edges.excess_rate


def _as_early(name: str) -> str:
    return f"early/{name.removeprefix('train/')}"


def _mixed(nll: Tensor) -> Tensor:
    """-log of the mean likelihood over the draws, which are the first axis."""
    return math.log(len(nll)) - (-nll).logsumexp(dim=0)
