"""The Lightning module of a generator whose fit is counting: one batch, and no gradients."""

from collections.abc import Mapping

import torch
from pytorch_lightning import LightningModule

from tggbench.arrays import AnyArray
from tggbench.training.runtime import weights_of
from tggbench.training.trainer import log_point, run_trainer


class CountingModule(LightningModule):
    """Holds its tables in buffers, whose sizes follow the data."""

    def __init__(self) -> None:
        super().__init__()
        self.automatic_optimization = False

    def count(self, rows: AnyArray) -> tuple[Mapping[str, AnyArray], Mapping[str, float]]:
        """The tables of the whole data, and the figures to log in place of a loss."""
        raise NotImplementedError

    def configure_optimizers(self) -> None:
        return None

    def training_step(self, batch: torch.Tensor) -> None:
        tables, figures = self.count(batch.cpu().numpy())
        self.set_tables(tables)
        log_point(self, figures)

    def fit(self, rows: AnyArray) -> dict[str, list[float]]:
        """Count under a ``Trainer``, and return the curves."""
        return run_trainer(self, iter([torch.tensor(rows)]), device="cpu")

    def set_tables(self, tables: Mapping[str, AnyArray]) -> None:
        for name, table in tables.items():
            self.register_buffer(name, torch.tensor(table))

    def tables(self) -> dict[str, AnyArray]:
        return weights_of(self)
