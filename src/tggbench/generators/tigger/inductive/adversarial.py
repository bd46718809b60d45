"""Training the WGAN, and keeping the generator whose vectors are closest to the real ones."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, cast

import numpy as np
import torch
from torch import Tensor, nn
from torch.optim import Adam, Optimizer

from tggbench.generators.tigger.inductive import wgan
from tggbench.generators.tigger.settings import InductiveSettings
from tggbench.training.learner import Learner, train

_CRITIC_STEPS = 4
_BATCH_SIZE = 256
_BETAS = (0.5, 0.9)
_MMD_SIZE = 500
_CHECK_EVERY = 25


class VectorBatch(NamedTuple):
    real: Tensor
    noise: Tensor


class WganLearner(Learner):
    def __init__(self, generator: nn.Module, critic: nn.Module, learning_rate: float) -> None:
        super().__init__()
        self.generator, self.critic, self._learning_rate = generator, critic, learning_rate
        self.automatic_optimization = False

    def training_step(self, batch: VectorBatch) -> dict[str, Tensor]:
        """The batch has real vectors for each step of the critic, and noise for one step more."""
        for_generator, for_critic = cast(list[Optimizer], self.optimizers())
        with torch.no_grad():
            fakes = self.generator(batch.noise[1:])
        for real, fake in zip(batch.real, fakes, strict=True):
            loss = wgan.critic_loss(self.critic, real, fake)
            self._descend(for_critic, loss, self.critic)
        doubt = -self.critic(self.generator(batch.noise[0])).mean()
        self._descend(for_generator, doubt, self.generator)
        return {"loss": loss.detach()}

    def validation_losses(self, batch: VectorBatch) -> Mapping[str, Tensor]:
        return {"loss": wgan.squared_mmd(batch.real, self.generator(batch.noise))}

    def configure_optimizers(self) -> list[Optimizer]:
        networks = self.generator, self.critic
        return [Adam(net.parameters(), self._learning_rate, _BETAS, fused=True) for net in networks]

    def _descend(self, optimizer: Optimizer, loss: Tensor, network: nn.Module) -> None:
        optimizer.zero_grad()
        self.manual_backward(loss, inputs=list(network.parameters()))
        optimizer.step()


def train_wgan(
    generator: nn.Module,
    vectors: Tensor,
    settings: InductiveSettings,
    rng: np.random.Generator,
    device: str,
) -> dict[str, list[float]]:
    critic = wgan.new_critic(settings.embedding_size)
    learner = WganLearner(generator, critic, settings.wgan_learning_rate)
    judged = torch.from_numpy(rng.permutation(len(vectors))[:_MMD_SIZE])
    return train(
        learner,
        _batches(vectors),
        steps=settings.wgan_steps,
        check_every=_CHECK_EVERY,
        device=device,
        label="tigger-i: WGAN",
        validation=[VectorBatch(vectors[judged], torch.randn(_MMD_SIZE, wgan.NOISE_SIZE))],
        # The MMD is on training data, so it is no validation loss, and tuning must not hear of it.
        rename=lambda name: f"wgan/{name.replace('validation/loss', 'mmd')}",
    )


def _batches(vectors: Tensor) -> Iterator[VectorBatch]:
    while True:
        real = vectors[torch.randint(len(vectors), (_CRITIC_STEPS, _BATCH_SIZE))]
        yield VectorBatch(real, torch.randn(_CRITIC_STEPS + 1, _BATCH_SIZE, wgan.NOISE_SIZE))
