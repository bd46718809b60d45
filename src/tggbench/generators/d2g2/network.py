"""The model of Zhang et al., "Disentangled Dynamic Graph Deep Generation" (arXiv 2010.07276).

Four Gaussian latents, each of the whole graph, explain edges A_t and features X_t:

    static   f     one for the series   edges and features   B x F
    edge     e_t   (the paper's z)      edges only           B x L x Z
    node     n_t   (z')                 features only        B x L x Z
    joint    j_t   (z'')                both                 B x L x Z

    p(A, X | latents) = product over t of p(A_t | e_t, j_t, f) p(X_t | n_t, j_t, f)

e_t is inferred from a code a_t of the edges, n_t from a code b_t of the features, and j_t and f
from both. Without features there is no b_t and no n_t.
"""

from collections.abc import Mapping
from typing import NamedTuple, cast

import torch
from torch import Tensor, nn

from tggbench.arrays import Ints
from tggbench.generators.d2g2.batches import Observed
from tggbench.generators.d2g2.edges import DenseDecoder, SparseDecoder
from tggbench.generators.d2g2.encoders import EdgeEncoder, FeatureEncoder
from tggbench.generators.d2g2.features import FeatureDecoder
from tggbench.generators.d2g2.latents import (
    FactorisedPosterior,
    FullPosterior,
    Gaussian,
    IsotropicPrior,
    LearnedPrior,
    StaticPosterior,
    beside_each_step,
)
from tggbench.generators.d2g2.settings import D2g2Settings
from tggbench.generators.neural.features import FeatureScale


class Latents(NamedTuple):
    static: Tensor
    steps: dict[str, Tensor]

    def inputs(self, name: str) -> Tensor:
        """What the decoder of ``edge`` or ``node`` reads: a row for each slot."""
        own_and_joint = torch.cat([self.steps[name], self.steps["joint"]], dim=-1)
        return beside_each_step(own_and_joint, self.static).flatten(0, 1)


class Posterior(NamedTuple):
    static: Gaussian
    steps: dict[str, Gaussian]
    drawn: Latents


class Network(nn.Module):
    def __init__(
        self, settings: D2g2Settings, nodes: int, sides: Ints | None, scale: FeatureScale | None
    ) -> None:
        super().__init__()
        width, size, node_size = settings.width, settings.step_size, settings.node_size
        inputs = 2 * size + settings.static_size
        self.edge_encoder = EdgeEncoder(nodes, node_size, width)
        self.edge_decoder = (
            SparseDecoder(inputs, width, nodes, sides, settings.rank, node_size)
            if settings.decoder == "sparse"
            else DenseDecoder(inputs, width, nodes, sides)
        )
        self.feature_encoder: FeatureEncoder | None = None
        self.feature_decoder: FeatureDecoder | None = None
        codes = {"edge": width, "joint": width}
        if scale is not None:
            self.feature_encoder = FeatureEncoder(nodes, len(scale.centre), node_size, width)
            self.feature_decoder = FeatureDecoder(inputs, width, nodes, scale, node_size)
            codes |= {"node": width, "joint": 2 * width}

        self.static_posterior = StaticPosterior(codes["joint"], width, settings.static_size)
        # Each latent has its own heads and prior. The authors' code shares them among the three.
        self.posteriors, self.priors = nn.ModuleDict(), nn.ModuleDict()
        for name, code in codes.items():
            self.posteriors[name] = (
                FactorisedPosterior(code, width, size)
                if settings.inference == "factorised"
                else FullPosterior(code + settings.static_size, width, size)
            )
            self.priors[name] = (
                LearnedPrior(width, size) if settings.prior == "learned" else IsotropicPrior(size)
            )

    def encode(self, observed: Observed) -> dict[str, Tensor]:
        """The B x L codes from which each step latent is inferred. A hidden snapshot's are 0."""
        visible = observed.visible
        codes = {"edge": self.edge_encoder(observed.adjacency, visible.numel())}
        if self.feature_encoder is not None:
            codes["node"] = self.feature_encoder(observed.features)
        codes["joint"] = torch.cat(list(codes.values()), dim=-1)
        return {
            name: code.unflatten(0, visible.shape) * visible[..., None]
            for name, code in codes.items()
        }

    def infer(self, codes: dict[str, Tensor], visible: Tensor) -> Posterior:
        """A hidden step repeats the last visible posterior, for the priors to read past it."""
        static = self.static_posterior(codes["joint"])
        drawn_static = static.sample()
        positions = torch.arange(visible.shape[1], device=visible.device)
        last_visible = (positions * visible).cummax(dim=1).values[..., None]
        steps = {}
        for name, posterior in self.posteriors.items():
            parts = posterior(codes[name], drawn_static)
            steps[name] = Gaussian(*(part.take_along_dim(last_visible, dim=1) for part in parts))
        drawn = {name: step.sample() for name, step in steps.items()}
        return Posterior(static, steps, Latents(drawn_static, drawn))

    def step_priors(self, latents: Latents) -> dict[str, Gaussian]:
        """Each step's prior, given the latents before it."""
        return {name: prior(latents.steps[name]) for name, prior in self.priors.items()}

    def roll_out(self, static: Tensor, length: int) -> Latents:
        """One new series. Its step latents come from the priors alone."""
        priors = cast(Mapping[str, LearnedPrior | IsotropicPrior], self.priors)
        return Latents(static, {name: prior.roll_out(length) for name, prior in priors.items()})
