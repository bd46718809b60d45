"""``tuned.yaml``: the best settings that tuning found, for each dataset and model of a profile."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

from filelock import FileLock
from pydantic import BeforeValidator, Field
from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.io.storage.files import require_writable, write_text
from tggbench.settings import Settings

_HEADER = """\
# `make tune` writes the best settings here. They override what params.yaml held then (`over`),
# but not a value that you give it later. To go back to params.yaml, replace an entry by {}.
"""


class Tuned(Settings):
    settings: dict[str, Any]
    trials: int | None = None
    objective: str | None = None
    seconds: float | None = None
    data_hash: str | None = None
    over: dict[str, Any] | None = None
    """The model's entry in params.yaml when it was tuned. Version 1 did not record it."""

    def laid_over(self, given: dict[str, Any]) -> dict[str, Any]:
        """What the user has changed since tuning wins.

        >>> Tuned(settings={"a": 5, "b": 6}, over={"a": 1, "b": 2}).laid_over({"a": 1, "b": 3})
        {'a': 5, 'b': 3}
        """
        before = given if self.over is None else self.over
        changed = {key: value for key, value in given.items() if (key, value) not in before.items()}
        return given | self.settings | changed


EMPTY_IF_BLANK = BeforeValidator(lambda value: {} if value is None else value)
_Entry = Annotated[Tuned | None, BeforeValidator(lambda value: value or None)]
TunedEntries = dict[str, Annotated[dict[str, _Entry], EMPTY_IF_BLANK]]


class _TunedFile(Settings):
    format: Literal["tggbench-tuned"] = "tggbench-tuned"
    version: int = Field(default=2, le=2)
    datasets: Annotated[TunedEntries, EMPTY_IF_BLANK] = Field(default_factory=dict)


def read_yaml(path: Path) -> Any:
    try:
        # YAML 1.2, as DVC reads it: PyYAML would take 1e-3 for text.
        return YAML(typ="safe", pure=True).load(path.read_bytes())
    except (OSError, YAMLError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def read_tuned(folder: Path) -> TunedEntries:
    path = folder / layout.TUNED
    return _TunedFile.checked(read_yaml(path) or {}, str(path)).datasets if path.exists() else {}


def require_recordable(folder: Path) -> None:
    """Refuse now what ``record_tuned`` would after a whole study."""
    for path in (layout.TUNED, layout.lock("tuned")):
        require_writable(folder / path)


def record_tuned(folder: Path, dataset: str, model: str, entry: Tuned) -> None:
    with _lock(folder):
        entries = read_tuned(folder)
        given = read_yaml(folder / layout.PARAMS)["models"].get(model) or {}
        entries.setdefault(dataset, {})[model] = entry.model_copy(update={"over": given})
        _write(folder, entries)


def add_missing_keys(folder: Path, cells: Iterable[tuple[str, str]]) -> None:
    """DVC stops at a stage that depends on a key which is not there."""
    with _lock(folder):
        entries = read_tuned(folder)
        missing = [(d, model) for d, model in cells if model not in entries.get(d, {})]
        for dataset, model in missing:
            entries.setdefault(dataset, {})[model] = None
        if missing:
            _write(folder, entries)


def _lock(folder: Path) -> FileLock:
    path = folder / layout.lock("tuned")
    path.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(path)


def _write(folder: Path, entries: TunedEntries) -> None:
    datasets = {
        dataset: {model: entry.model_dump() if entry else {} for model, entry in models.items()}
        for dataset, models in entries.items()
    }
    text = io.StringIO()
    YAML().dump(_TunedFile().model_dump() | {"datasets": datasets}, text)
    write_text(folder / layout.TUNED, _HEADER + text.getvalue())
