"""A profile as the commands use it: a folder with ``params.yaml`` and ``tuned.yaml``."""

from dataclasses import dataclass
from pathlib import Path

from tggbench.errors import require_known
from tggbench.experiments import layout
from tggbench.experiments.params import Entry, Params, read_params
from tggbench.graph import TemporalGraph


@dataclass(frozen=True)
class Profile:
    folder: Path
    params: Params

    @classmethod
    def open(cls, folder: Path) -> "Profile":
        return cls(folder, read_params(folder / layout.PARAMS))

    def graph(self, dataset: str) -> TemporalGraph:
        require_known(f"dataset of {self.folder / layout.PARAMS},", dataset, self.params.datasets)
        return self.params.datasets[dataset].load(dataset, self.folder)

    def find(self, model: str, dataset: str | None = None) -> Entry | None:
        """The entry of ``models`` with this label, or else the first with this generator."""
        entries = [self.params.contenders(label, dataset)[0] for label in self.params.models]
        found = [e for e in entries if e.label == model] + [
            e for e in entries if e.generator == model
        ]
        return found[0] if found else None
