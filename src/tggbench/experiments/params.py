"""``params.yaml``, validated in full before any stage does work."""

import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, PrivateAttr, model_validator

from tggbench.datasets.catalogue import DATASETS
from tggbench.errors import require_known
from tggbench.experiments import layout
from tggbench.experiments.tuned import EMPTY_IF_BLANK, Tuned, TunedEntries, read_tuned, read_yaml
from tggbench.generators.contender import Contender
from tggbench.generators.registry import generator_class
from tggbench.graph import TemporalGraph
from tggbench.io.parsing.binning import Binning
from tggbench.io.reading_options import OPTIONS
from tggbench.loading import load, source_files
from tggbench.metrics.groups import Catalogue
from tggbench.metrics.settings import EvaluationSettings
from tggbench.settings import Settings

CONTROLS = "controls"
"""The group of all controls, which share their stages. Each model is a group of its own."""
ON_CLUSTER = "TGGBENCH_ON_CLUSTER"
"""Set for a stage that a Dask worker runs."""
_PATHS = ("path", "features", "labels", "roster")
_FOR_NAMED = ("bin", "snapshots", "drop_empty", "interactions", "time_zone")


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
_Names = Annotated[
    list[Name],
    BeforeValidator(lambda names: list(names) if isinstance(names, dict) else names),
    AfterValidator(_distinct),
]
_Seeds = Annotated[
    list[Annotated[int, Field(ge=0)]], AfterValidator(_distinct), Field(min_length=1)
]
Entries = dict[Name, Annotated[dict[str, Any], EMPTY_IF_BLANK]]


_FIELDS: dict[str, Any] = {o.name: (o.metadata["yaml"] or o.type, o.default) for o in OPTIONS}
_Keys: Any = pydantic.create_model("Keys", __base__=Settings, path=(str | None, None), **_FIELDS)


class DatasetParams(_Keys):  # type: ignore[misc]
    """A ``path``, and the keywords of ``tggbench.load``."""

    @property
    def binning(self) -> Binning:
        return Binning.of(self)

    def load(self, name: str, folder: Path = Path(), *, weighted: bool = False) -> TemporalGraph:
        """``folder`` is that of the params.yaml, which paths count from."""
        options = self.model_dump()
        options |= {key: folder / options[key] for key in _PATHS if options[key]}
        options["weights"] = self.weights or weighted
        return load(options.pop("path") or name, **options)

    def files(self) -> list[Path]:
        """The user's files that the graph is read from."""
        path = self.path and Path(self.path)
        return source_files(path, **{key: getattr(self, key) for key in _PATHS[1:]}) if path else []

    @model_validator(mode="after")
    def _check(self) -> Self:
        _ = self.binning
        for key, value in self:
            if self.path is None and value and key not in _FOR_NAMED:
                raise ValueError(f"{key} goes with a path.")
        return self


class LeftOut(Settings):
    """Cells that are recorded as skipped, with this reason. Naming no dataset means all."""

    models: _Names
    datasets: _Names | None = None
    mode: Literal["full", "one-step"] | None = None
    reason: str = Field(min_length=1)


class Grid(Settings):
    datasets: Annotated[_Names, Field(min_length=1)]
    seeds: _Seeds
    fit_seed: int = Field(ge=0)
    fit_seeds: _Seeds | None = None
    """Several fits, in place of the one with ``fit_seed``."""
    random_draws: int = Field(default=1, ge=1, le=100)
    """The least number of samples of the control ``random``, whose spread the verdicts need."""
    left_out: list[LeftOut] = Field(default_factory=list)

    def why_left_out(self, dataset: str, model: str, mode: str) -> str | None:
        for rule in self.left_out:
            is_here = rule.datasets is None or dataset in rule.datasets
            if model in rule.models and is_here and rule.mode in (None, mode):
                return rule.reason
        return None

    def draws(self, generator: object = None) -> list[tuple[int, int]]:
        """Each sample's fit seed and own seed. No two share the second, or two fits could agree.

        >>> Grid(datasets=["a"], seeds=[0, 2], fit_seed=0, fit_seeds=[7, 8]).draws()
        [(7, 0), (7, 2), (8, 3), (8, 5)]
        """
        fits, stride = self.fit_seeds or [self.fit_seed], max(self.seeds) + 1
        draws = [(fit, n * stride + seed) for n, fit in enumerate(fits) for seed in self.seeds]
        lacking = self.random_draws - len(draws) if generator == "random" else 0
        return draws + [(fits[0], len(fits) * stride + n) for n in range(lacking)]


class EvaluationParams(EvaluationSettings):
    metrics: Annotated[tuple[str, ...], AfterValidator(lambda m: Catalogue(m).names)] = (
        Catalogue().names
    )
    first_seed_only: tuple[str, ...] = Field(default=(), exclude=True)
    """Groups too dear to compute for every sample. Each result lists the metrics that it has."""

    def for_later_seeds(self) -> Self:
        if not self.first_seed_only:
            return self
        left = Catalogue(self.metrics).chosen - Catalogue(self.first_seed_only).chosen
        if not left:
            raise ValueError("first_seed_only leaves no metric for the other seeds.")
        return self.model_copy(update={"metrics": Catalogue(sorted(left)).names})

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.for_later_seeds()
        return self


class Limits(Settings):
    minutes: float = Field(gt=0)
    memory_gb: float = Field(gt=0)


class Tracking(Settings):
    experiment: str = Field(min_length=1)
    folder: str
    upload_private: bool = False
    """Send graphs, checkpoints and the report to a store that is not on this machine."""
    live_after_seconds: float | None = Field(default=10, ge=0)
    """A shorter fit is not worth the seconds that importing MLflow takes. None is never."""

    def beside(self, topic: str) -> "Tracking":
        """Another experiment in the same store, for runs that are not cells."""
        return self.model_copy(update={"experiment": f"{self.experiment}-{topic}"})


class Analyses(Settings):
    """The datasets that each analysis runs on."""

    audit: _Names = Field(default_factory=list)
    sensitivity: _Names = Field(default_factory=list)
    classify: _Names = Field(default_factory=list)
    forecast: _Names = Field(default_factory=list)


@dataclass(frozen=True)
class Entry(Contender):
    """One of ``models`` or ``controls``. Any tuned settings are among those given."""

    tuned: Tuned | None


class Params(Settings):
    datasets: dict[Name, Annotated[DatasetParams, EMPTY_IF_BLANK]]
    grid: Grid
    models: Entries
    controls: Entries
    evaluation: EvaluationParams
    limits: Limits
    tracking: Tracking
    analyses: Analyses = Analyses()
    _tuned: TunedEntries = PrivateAttr(default_factory=dict)

    @property
    def groups(self) -> list[str]:
        return [*self.models, CONTROLS]

    def contenders(self, group: str, dataset: str | None = None) -> list[Entry]:
        """With a dataset, what was tuned on it applies."""
        entries = self.controls if group == CONTROLS else {group: self.models[group]}
        contenders = []
        for label, entry in entries.items():
            given = dict(entry)
            name = str(given.pop("generator", label))
            kind = generator_class(name)
            owner = f"{CONTROLS if group == CONTROLS else 'models'}.{label}"
            tuned = None if group == CONTROLS else self._tuned.get(dataset or "", {}).get(label)
            if tuned:
                given, owner = tuned.laid_over(given), f"{layout.TUNED}: {dataset}.{label}"
            kind.settings_type.checked(given, owner)
            contenders.append(Entry(label, name, given, tuned))
        return contenders

    @model_validator(mode="before")
    @classmethod
    def _refuse_shadowed_entries(cls, values: Any) -> Any:
        """YAML lets an entry of ``datasets`` silently replace one merged in from the grid."""
        with suppress(LookupError, TypeError, AttributeError):  # left for the fields to explain
            for name, entry in values["grid"]["datasets"].items():
                if (entry or {}) != (values["datasets"][name] or {}):
                    raise ValueError(
                        f"{name} has other options under datasets than under grid.datasets. "
                        "Remove it from datasets."
                    )
        return values

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        for name, dataset in self.datasets.items():
            if dataset.path is None:
                require_known("dataset", name, DATASETS)
            elif name in DATASETS:
                raise ValueError(f"{name} is a named dataset. Give your own file another name.")
        for name in self.grid.datasets:
            require_known("dataset of the grid", name, self.datasets)
        for rule in self.grid.left_out:
            for name in rule.models:
                require_known("model to leave out,", name, [*self.models, *self.controls])
            for name in rule.datasets or ():
                require_known("dataset to leave out,", name, self.datasets)
        for name in self.analyses.audit:
            require_known("dataset of the grid to audit,", name, self.grid.datasets)
        for name in self.analyses.sensitivity:
            require_known("dataset for sensitivity,", name, self.datasets)
        if taken := self.models.keys() & {CONTROLS, *self.controls}:
            raise ValueError(f"A model cannot be called {min(taken)!r}: a control has that name.")
        _distinct([f"{name}-{group}" for name in self.grid.datasets for group in self.groups])
        for group in self.groups:
            self.contenders(group)
        return self


def read_params(path: Path = layout.PARAMS) -> Params:
    """With the ``tuned.yaml`` beside it."""
    params = Params.checked(read_yaml(path), str(path))
    params._tuned = read_tuned(path.parent)
    for dataset, model in product(params.grid.datasets, params.models):
        params.contenders(model, dataset)
    return params
