"""DYMOND as a Lightning module: one epoch of one batch, with no gradients and no optimiser."""

from collections.abc import Mapping
from dataclasses import fields

import torch
from pytorch_lightning import LightningModule
from torch.utils.data import DataLoader, TensorDataset

from tggbench.arrays import AnyArray, Ints
from tggbench.generators.dymond.fitting import ROLES, MotifModel, fit_motifs
from tggbench.training.trainer import log_point


class DymondModule(LightningModule):
    """Holds the fitted values in buffers, named as in ``MotifModel``."""

    def __init__(self, num_nodes: int, num_snapshots: int) -> None:
        super().__init__()
        self.automatic_optimization = False
        self.num_snapshots = num_snapshots
        self.register_buffer("arrivals", torch.zeros(num_nodes, dtype=torch.int64))
        self.register_buffer("triples", torch.zeros(3, dtype=torch.int64))
        self.register_buffer("rates", torch.zeros(3, dtype=torch.float64))
        self.register_buffer("roles", torch.zeros(num_nodes, len(ROLES), dtype=torch.float64))

    def configure_optimizers(self) -> None:
        return None

    @staticmethod
    def batches(events: Ints) -> DataLoader[tuple[torch.Tensor, ...]]:
        """The one batch, which is the whole edge list."""
        return DataLoader(TensorDataset(torch.from_numpy(events)[None]), batch_size=None)

    def training_step(self, batch: tuple[torch.Tensor]) -> None:
        (events,) = batch
        model = fit_motifs(events.cpu().numpy(), self.num_snapshots)
        self.set_fitted(vars(model))
        fitted = {"mean_arrival": model.arrivals.mean()}
        for position, shape in enumerate(("single_edges", "wedges", "triangles")):
            fitted[f"triples/{shape}"] = model.triples[position]
            fitted[f"rate/{shape}"] = model.rates[position]
        log_point(self, fitted)

    def set_fitted(self, arrays: Mapping[str, AnyArray]) -> None:
        self.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})

    def fitted(self) -> MotifModel:
        return MotifModel(*(self.get_buffer(f.name).cpu().numpy() for f in fields(MotifModel)))
