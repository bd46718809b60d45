"""What ``mlflow.pyfunc.load_model`` runs. Each logged model names this module, so it must stay."""

from collections.abc import Mapping
from typing import Any

import pandas

from tggbench.errors import InputError
from tggbench.generators.base import Generator
from tggbench.generators.registry import load_generator
from tggbench.io.storage.writing import as_frame

OPTIONS = ("mode", "snapshots", "nodes")
"""Of ``Generator.sample``. MLflow needs a default for each: empty or 0 leaves it to the model."""


class Sampler:
    def __init__(self, generator: Generator) -> None:
        self._generator = generator

    def predict(
        self, model_input: pandas.DataFrame, params: Mapping[str, Any] | None = None
    ) -> pandas.DataFrame:
        """For each ``seed``, the rows that ``tggbench.save`` would write of that sample."""
        options = {name: (params or {}).get(name) or None for name in OPTIONS}
        if not (seeds := model_input["seed"].tolist()):
            raise InputError("Give at least one seed.")
        samples = [as_frame(self._generator.sample(seed, **options)) for seed in seeds]
        for seed, sample in zip(seeds, samples, strict=True):
            sample.insert(0, "seed", seed)
        return pandas.concat(samples, ignore_index=True)

    def get_raw_model(self) -> Generator:
        return self._generator


def _load_pyfunc(path: str, model_config: Mapping[str, str]) -> Sampler:
    return Sampler(load_generator(path, model_config["generator"]))
