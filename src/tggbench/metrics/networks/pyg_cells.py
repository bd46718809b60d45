"""PyG Temporal's cells. Nothing else imports it, and it is loaded on first use."""

import importlib
import sys
import warnings
from functools import cache
from importlib.util import find_spec
from types import ModuleType

import torch
from torch import Tensor

from tggbench.errors import InputError
from tggbench.metrics.networks.cells import Cell, State
from tggbench.metrics.networks.series import Laplacian, Window

_INSTALL = "pip install torch-geometric && pip install --no-deps torch-geometric-temporal==0.56.2"


def is_installed() -> bool:
    return all(find_spec(name) for name in ("torch_geometric", "torch_geometric_temporal"))


def library() -> ModuleType:
    """``torch_geometric_temporal``, imported even where torch-sparse is absent."""
    if not is_installed():
        raise InputError(
            "PyG Temporal is not installed, and its cells and signals need it (the cell "
            f"'builtin' does not). Run: {_INSTALL}"
        )
    return _import()


@cache
def _import() -> ModuleType:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*torch.jit.script")
        # PyG comes first, so that it does not take the stand-in for the real package.
        typing = importlib.import_module("torch_geometric.typing")
        if find_spec("torch_sparse"):
            return importlib.import_module("torch_geometric_temporal")
        # PyG Temporal wants one name from a package that takes a quarter of an hour to compile.
        stand_in = sys.modules["torch_sparse"] = ModuleType("torch_sparse")
        vars(stand_in)["SparseTensor"] = typing.SparseTensor
        try:
            return importlib.import_module("torch_geometric_temporal")
        finally:
            del sys.modules["torch_sparse"]


class LibraryCell(Cell):
    """PyG Temporal's ``GConvGRU``, ``TGCN`` or ``GConvLSTM``, called a snapshot at a time."""

    def __init__(self, name: str, num_inputs: int, width: int) -> None:
        super().__init__()
        # With K = 1 a Chebyshev cell would ignore the graph.
        order = {} if name == "TGCN" else {"K": 2}
        self.step = getattr(library(), name)(num_inputs, width, **order)
        self.state_size = 2 if name == "GConvLSTM" else 1

    def forward(self, inputs: Tensor, window: Window, state: State) -> list[State]:
        states = []
        for given, laplacian in zip(inputs, window.snapshots, strict=True):
            result = self.step(given, _edge_index(laplacian), None, *state)
            state = result if isinstance(result, tuple) else (result,)
            states.append(state)
        return states


def _edge_index(laplacian: Laplacian) -> Tensor:
    rows = laplacian.rows
    return torch.stack([rows[laplacian.columns], rows.repeat_interleave(laplacian.indptr.diff())])
