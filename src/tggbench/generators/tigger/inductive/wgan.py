"""A Wasserstein GAN with a gradient penalty (Gulrajani et al., NeurIPS 2017) over node vectors.

    critic minimises     D(G(z)) - D(x) + 10 (|grad D(x~)| - 1)^2,  x~ between x and G(z)
    generator minimises  -D(G(z)),                                  z ~ N(0, I)

The sizes are those of TIGGER's authors.
"""

from itertools import pairwise

import torch
from torch import Tensor, nn

NOISE_SIZE = 16
_PENALTY_WEIGHT = 10
_LEAK = 0.2


def new_generator(size: int) -> nn.Sequential:
    return _perceptron(NOISE_SIZE, 32, 64, 100, size).append(nn.Tanh())


def new_critic(size: int) -> nn.Sequential:
    return _perceptron(size, 100, 64, 32, 1)


def critic_loss(critic: nn.Module, real: Tensor, fake: Tensor) -> Tensor:
    shares = torch.rand(len(real), 1, device=real.device)
    between = torch.lerp(real, fake, shares).requires_grad_()
    (slopes,) = torch.autograd.grad(critic(between).sum(), between, create_graph=True)
    of_fake, of_real = critic(torch.cat([fake, real])).chunk(2)
    penalty = (slopes.norm(dim=1) - 1).square().mean()
    loss: Tensor = (of_fake - of_real).mean() + _PENALTY_WEIGHT * penalty
    return loss


def squared_mmd(real: Tensor, fake: Tensor) -> Tensor:
    """Under a Gaussian kernel, whose width is the real vectors' mean squared distance."""
    within = torch.cdist(real, real).square()
    width = within.mean().clamp_min(1e-6)

    def similarity(squares: Tensor) -> Tensor:
        return (-squares / width).exp().mean()

    across, among_fakes = torch.cdist(real, fake).square(), torch.cdist(fake, fake).square()
    return similarity(within) + similarity(among_fakes) - 2 * similarity(across)


def _perceptron(*sizes: int) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.LeakyReLU(_LEAK)]
    return nn.Sequential(*layers[:-1])
