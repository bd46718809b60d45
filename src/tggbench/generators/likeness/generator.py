"""Likeness behind the generator contract."""

import logging
import os
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from tggbench.arrays import AnyArray, Ints
from tggbench.bins import Bins
from tggbench.errors import InputError
from tggbench.generators.base import Generator
from tggbench.generators.guarantee import Guarantee
from tggbench.generators.likeness.describing import describe
from tggbench.generators.likeness.resizing import with_length, with_nodes
from tggbench.generators.likeness.sampling import sample
from tggbench.generators.likeness.settings import LikenessSettings
from tggbench.generators.likeness.summary import Summary, readable
from tggbench.generators.new_nodes import side_sizes
from tggbench.generators.search import Range, SearchSpace
from tggbench.graph import TemporalGraph
from tggbench.io.storage.files import write_text
from tggbench.io.storage.formats import Format

log = logging.getLogger(__name__)

SUMMARY = Format("tggbench-likeness", 1)


class Likeness(Generator):
    """Keeps only totals, and builds a graph on new nodes from them. Private with ``epsilon``."""

    name = "likeness"
    settings_type = LikenessSettings
    keeps_node_ids = False
    keeps_only_totals = True
    given = ("each snapshot's degree counts and other totals (with noise, if epsilon is set)",)
    sample_sizes = ("snapshots", "nodes")
    search_space: ClassVar[SearchSpace] = {
        "communities": Range(1, 48),
        "effort": Range(0.25, 2.0, log=True),
        "heat": Range(0.0005, 0.05, log=True),
        "carry": Range(0.0, 0.6),
    }
    sampling_settings = ("effort", "heat", "carry")
    check_settings: ClassVar[Mapping[str, Any]] = {"effort": 0.05}
    settings: LikenessSettings
    summary: Summary
    """All that the fit keeps."""

    def __init__(self, /, **settings: Any) -> None:
        super().__init__(**settings)
        from tggbench.generators.likeness.module import LikenessModule  # slow, and no part of a fit

        self._module_type = LikenessModule
        if self.settings.epsilon is not None:
            if not find_spec("opendp"):
                raise InputError(
                    "epsilon needs OpenDP. Install the extra: pip install '.[private]'."
                )
            self.guarantee = Guarantee(epsilon=self.settings.epsilon, delta=self.settings.delta)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint or, if the name ends in ``.json``, the same as readable text."""
        if Path(path).suffix.lower() != ".json":
            return super().save(path)
        self._require_fitted()
        bins = self.template.bins
        content = {
            "settings": self._saved_settings(),
            **self._additions(),
            "bins": bins and bins.to_json(),
            "summary": self.summary.model_dump(mode="json"),
        }
        write_text(Path(path), readable(SUMMARY.stamped(content)) + "\n")
        return self._announce_saved(path)

    @classmethod
    def from_summary(cls, path: Path) -> Self:
        content = SUMMARY.read_json(path)
        with SUMMARY.reading(path):
            model = cls(**content["settings"])
            model.summary = summary = Summary.checked(content["summary"], str(path))
            bins = content["bins"] and Bins.from_json(content["bins"])
            model._template = _frame(summary.nodes, len(summary.snapshots), bins)
            model._restore_additions(content)
        model.data_fingerprint = model.template.fingerprint
        return model

    def _kept_of(self, graph: TemporalGraph) -> TemporalGraph:
        return _frame(side_sizes(graph).tolist(), graph.num_snapshots, graph.bins)

    def _fit(self, graph: TemporalGraph, seed: int) -> None:
        if self.guarantee and graph.labels:
            log.warning("The guarantee does not cover labels, so the samples will have none.")
        labels = None if self.guarantee else graph.labels
        nodes = graph.with_events([], sides=graph.sides, labels=labels)
        module = self._module_type(partial(self._summarise, nodes, seed))
        self.curves = module.fit(graph.events)
        self._restore(module.tables())

    def _summarise(self, nodes: TemporalGraph, seed: int, events: Ints) -> Summary:
        graph = nodes.with_events(events, sides=nodes.sides, labels=nodes.labels)
        if self.guarantee is None:
            return describe(graph, self.settings.communities, seed)
        from tggbench.generators.likeness.private.calibrating import estimate
        from tggbench.generators.likeness.private.measuring import measure

        return estimate(measure(graph, self.guarantee), seed)

    def _sample(self, seed: int, mode: str, **sizes: int) -> TemporalGraph:
        summary, bins = self.summary, self.template.bins
        if "snapshots" in sizes:
            summary = with_length(summary, sizes["snapshots"])
        if "nodes" in sizes:
            summary = with_nodes(summary, sizes["nodes"])
        return sample(summary, self.settings, seed, bins and bins.resized(len(summary.snapshots)))

    def _state(self) -> Mapping[str, AnyArray]:
        return {"summary": np.frombuffer(self.summary.model_dump_json().encode(), np.uint8)}

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        self.summary = Summary.model_validate_json(state["summary"].tobytes())


def _frame(sizes: list[int], snapshots: int, bins: Bins | None) -> TemporalGraph:
    """As many nodes on each side as the original has, and nothing of who they are."""
    sides = np.repeat([0, 1], sizes) if len(sizes) == 2 else None
    ids = list(map(str, range(sum(sizes))))
    return TemporalGraph([], node_ids=ids, num_snapshots=snapshots, sides=sides, bins=bins)
