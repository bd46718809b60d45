"""``params.yaml``, validated in full before any stage does work."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tggbench.datasets.catalogue import DATASETS
from tggbench.errors import InputError, require_known
from tggbench.generators.base import Generator
from tggbench.generators.registry import generator_class
from tggbench.io.binning import Binning
from tggbench.metrics.catalogue import EvaluationSettings, metric_groups
from tggbench.settings import Settings

CONTROLS = "controls"
"""The group of all controls, which share their stages. Each model is a group of its own."""


def _safe_name(name: str) -> str:
    # Names become folders, stage names and words of a shell command.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]*", name):
        raise ValueError(f"The name {name!r} may hold only letters, digits, _ and -.")
    return name


def _distinct(values: list[Any]) -> list[Any]:
    if len(set(values)) < len(values):
        raise ValueError(f"{values} lists something twice.")
    return values


Name = Annotated[str, AfterValidator(_safe_name)]
_EMPTY_IF_BLANK = BeforeValidator(lambda value: {} if value is None else value)
Entries = dict[Name, Annotated[dict[str, Any], _EMPTY_IF_BLANK]]


class DatasetParams(Settings):
    path: str | None = None
    columns: str | list[str | int] | None = None
    bin: int | float | str | None = None
    snapshots: int | None = None
    drop_empty: bool = False
    bipartite: bool = False

    @property
    def binning(self) -> Binning:
        return Binning(None if self.bin is None else str(self.bin), self.snapshots, self.drop_empty)

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self.binning
        if self.path is None and (self.columns or self.bipartite):
            raise ValueError("columns and bipartite go with a path.")
        return self


class Grid(Settings):
    datasets: Annotated[list[str], AfterValidator(_distinct), Field(min_length=1)]
    seeds: Annotated[
        list[Annotated[int, Field(ge=0)]], AfterValidator(_distinct), Field(min_length=1)
    ]
    fit_seed: int = Field(ge=0)


class EvaluationParams(EvaluationSettings):
    metrics: Annotated[tuple[str, ...], AfterValidator(metric_groups)] = metric_groups(None)


class Limits(Settings):
    minutes: float = Field(gt=0)
    memory_gb: float = Field(gt=0)


class Tracking(Settings):
    experiment: str = Field(min_length=1)
    folder: str


@dataclass(frozen=True)
class Contender:
    """One entry of ``models`` or ``controls``."""

    label: str
    generator: str
    kind: type[Generator]
    settings: dict[str, Any]
    """With the defaults filled in."""


class Params(Settings):
    datasets: dict[Name, Annotated[DatasetParams, _EMPTY_IF_BLANK]]
    grid: Grid
    models: Entries
    controls: Entries
    evaluation: EvaluationParams
    limits: Limits
    tracking: Tracking

    @property
    def groups(self) -> list[str]:
        return [*self.models, CONTROLS]

    def contenders(self, group: str) -> list[Contender]:
        entries = self.controls if group == CONTROLS else {group: self.models[group]}
        contenders = []
        for label, entry in entries.items():
            given = dict(entry)
            name = str(given.pop("generator", label))
            kind = generator_class(name)
            owner = f"{CONTROLS if group == CONTROLS else 'models'}.{label}"
            settings = kind.settings_type.checked(given, owner).model_dump(mode="json")
            contenders.append(Contender(label, name, kind, settings))
        return contenders

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name, dataset in self.datasets.items():
            if dataset.path is None:
                require_known("dataset", name, DATASETS)
            elif name in DATASETS:
                raise ValueError(f"{name} is a named dataset. Give your own file another name.")
        for name in self.grid.datasets:
            require_known("dataset of the grid", name, self.datasets)
        if taken := self.models.keys() & {CONTROLS, *self.controls}:
            raise ValueError(f"A model cannot be called {min(taken)!r}: a control has that name.")
        _distinct([f"{name}-{group}" for name in self.grid.datasets for group in self.groups])
        for group in self.groups:
            self.contenders(group)
        return self


def read_params(path: Path = Path("params.yaml")) -> Params:
    try:
        # YAML 1.2, as DVC reads it: PyYAML would take 1e-3 for text.
        content = YAML(typ="safe", pure=True).load(path.read_bytes())
    except (OSError, YAMLError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    return Params.checked(content, str(path))
