"""Gaussian latents, and the networks that give their priors and posteriors.

Shapes: B series, L steps, and Z for the size of a latent.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

_LOG_VARIANCE_LIMIT = 10.0
# Posteriors start narrow, or their noise would drown the little that they say at first.
_FIRST_POSTERIOR_LOG_VARIANCE = -4.0


class Gaussian(NamedTuple):
    """Independent along the last axis."""

    mean: Tensor
    log_variance: Tensor

    def sample(self) -> Tensor:
        return self.mean + torch.randn_like(self.mean) * (self.log_variance / 2).exp()

    def kl(self, prior: "Gaussian") -> Tensor:
        log_ratio = self.log_variance - prior.log_variance
        distance = (self.mean - prior.mean).square() * (-prior.log_variance).exp()
        return (log_ratio.exp() - log_ratio + distance - 1).sum(-1) / 2


def standard_normal(like: Tensor) -> Gaussian:
    return Gaussian(torch.zeros_like(like), torch.zeros_like(like))


def mlp(inputs: int, width: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, width), nn.LeakyReLU(), nn.Linear(width, outputs))


class GaussianHead(nn.Module):
    def __init__(self, inputs: int, size: int, first_log_variance: float) -> None:
        super().__init__()
        self.layer = nn.Linear(inputs, 2 * size)
        nn.init.constant_(self.layer.bias[size:], first_log_variance)

    def forward(self, hidden: Tensor) -> Gaussian:
        mean, log_variance = self.layer(hidden).chunk(2, dim=-1)
        return Gaussian(mean, _LOG_VARIANCE_LIMIT * (log_variance / _LOG_VARIANCE_LIMIT).tanh())


class StaticPosterior(nn.Module):
    """q(f | the series), from the final states of a bidirectional LSTM."""

    def __init__(self, inputs: int, width: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, width, batch_first=True, bidirectional=True)
        self.head = GaussianHead(2 * width, size, _FIRST_POSTERIOR_LOG_VARIANCE)

    def forward(self, codes: Tensor) -> Gaussian:
        _, (final, _) = self.lstm(codes)
        return self.head.forward(torch.cat([final[0], final[1]], dim=-1))


class FactorisedPosterior(nn.Module):
    """q(z_t | snapshot t)."""

    def __init__(self, inputs: int, width: int, size: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(nn.Linear(inputs, width), nn.LeakyReLU())
        self.head = GaussianHead(width, size, _FIRST_POSTERIOR_LOG_VARIANCE)

    def forward(self, codes: Tensor, static: Tensor) -> Gaussian:
        return self.head.forward(self.hidden(codes))


class FullPosterior(nn.Module):
    """q(z_t | the series, f)."""

    def __init__(self, inputs: int, width: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs, width, batch_first=True, bidirectional=True)
        self.head = GaussianHead(2 * width, size, _FIRST_POSTERIOR_LOG_VARIANCE)

    def forward(self, codes: Tensor, static: Tensor) -> Gaussian:
        return self.head.forward(self.lstm(beside_each_step(codes, static))[0])


class LearnedPrior(nn.Module):
    """p(z_t | z_1 ... z_t-1): an LSTM that reads the previous latent, and zeros at first."""

    def __init__(self, width: int, size: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(size, width, batch_first=True)
        self.head = GaussianHead(width, size, 0.0)

    def forward(self, latents: Tensor) -> Gaussian:
        previous = torch.cat([torch.zeros_like(latents[:, :1]), latents[:, :-1]], dim=1)
        return self.head.forward(self.lstm(previous)[0])

    def roll_out(self, length: int) -> Tensor:
        latents = torch.zeros(1, length + 1, self.lstm.input_size)
        state = None
        for t in range(length):
            hidden, state = self.lstm(latents[:, t : t + 1], state)
            latents[:, t + 1 : t + 2] = self.head(hidden).sample()
        return latents[:, 1:]


class IsotropicPrior(nn.Module):
    """p(z_t) = N(0, I)."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.size = size

    def forward(self, latents: Tensor) -> Gaussian:
        return standard_normal(latents)

    def roll_out(self, length: int) -> Tensor:
        return torch.randn(1, length, self.size)


def beside_each_step(steps: Tensor, static: Tensor) -> Tensor:
    """Join B x L x Z and B x F into B x L x (Z + F)."""
    return torch.cat([steps, static[:, None].expand(-1, steps.shape[1], -1)], dim=-1)
