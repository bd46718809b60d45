"""The files of a release. They are made without the original, so that nothing of it can slip in."""

import csv
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from tggbench.generators.base import Generator
from tggbench.generators.guarantee import Guarantee
from tggbench.generators.registry import is_ours, keeps_only_totals
from tggbench.graph import TemporalGraph
from tggbench.io.storage.files import sha256_of, write_text
from tggbench.io.storage.formats import Format
from tggbench.io.storage.writing import save
from tggbench.metrics.conditions import Condition
from tggbench.metrics.fidelity.portrait import bin_width
from tggbench.plugins import address_of
from tggbench.report.page import template
from tggbench.results import Result
from tggbench.settings import recorded
from tggbench.versions import versions

RELEASE = Format("tggbench-release", 1)
_FIDELITY = ("summary/error", "summary/dynamics", "summary/interaction_error")
_ROWS_SHOWN = 5


@dataclass(frozen=True)
class Handover:
    FILES: ClassVar = ("graph.csv", "graph.csv.meta.json", "report.html", "release.json")

    graph: TemporalGraph
    model: Generator
    seed: int
    result: Result | None = None
    """Only a few single scores are taken from it. There is none with a guarantee."""
    conditions: Sequence[Condition] = ()

    @property
    def guarantee(self) -> Guarantee | None:
        """We vouch only for our own generators."""
        return self.model.guarantee if is_ours(type(self.model)) else None

    def write(self, folder: Path) -> None:
        table, sidecar, report, manifest = (folder / name for name in self.FILES)
        save(self.graph, table, times="original")
        facts = self._facts()
        write_text(report, self._page(facts, table))
        hashes = {file.name: sha256_of(file) for file in (table, sidecar, report)}
        RELEASE.write_json(manifest, facts | {"sha256": hashes})

    def _facts(self) -> dict[str, Any]:
        graph, model, guarantee = self.graph, self.model, self.guarantee
        scores = self.result.scores if self.result else {}
        return {
            "synthetic": True,
            "method": {
                "model": model.name if is_ours(type(model)) else _outside_name(model),
                # Someone else's settings could hold a path or an id.
                "settings": recorded(model.settings) if is_ours(type(model)) else None,
                "seed": self.seed,
                "given": [] if guarantee else list(model.given),
                "dressed": graph.interactions is not None and "times" not in model.makes,
            },
            "guarantee": guarantee and guarantee.model_dump(mode="json"),
            "graph": {
                "nodes": graph.num_nodes,
                "snapshots": graph.num_snapshots,
                "edges": graph.num_edges,
                "rows": len(graph.events if graph.interactions is None else graph.interactions),
            },
            "checks": [
                {"condition": str(c), "score": c.score, "value": scores[c.score]}
                for c in self.conditions
            ],
            "fidelity": {name: scores[name] for name in _FIDELITY if scores.get(name) is not None},
            "versions": versions() | ({"opendp": version("opendp")} if guarantee else {}),
        }

    def _page(self, facts: dict[str, Any], table: Path) -> str:
        with table.open(encoding="utf-8", newline="") as file:
            header, *rows = islice(csv.reader(file), 1 + _ROWS_SHOWN)
        return template("handover.html").render(
            facts | {"guarantee": self.guarantee},
            sections=(),
            header=header,
            rows=rows,
            step=bin_width(self.graph.bins),
            is_bipartite=self.graph.sides is not None,
            keeps_only_totals=keeps_only_totals(self.model),
            pictures=self._pictures(),
        )

    def _pictures(self) -> list[Any]:
        from tggbench.report.canvas import house_style  # Matplotlib takes a second to load
        from tggbench.report.charts import activity, spread

        graph = self.graph
        if not graph.num_edges:
            return []
        pairs, repeats = np.unique(graph.events[:, :2] @ [graph.num_nodes, 1], return_counts=True)
        partners = np.bincount(np.concatenate(np.divmod(pairs, graph.num_nodes)))
        with house_style():
            return [
                activity(graph.edges_per_snapshot, "Pairs that are linked in each time step."),
                spread(partners, ("partners", "nodes"), "How many partners a node has in all."),
                spread(
                    repeats, ("time steps", "pairs"), "In how many time steps a pair is linked."
                ),
            ]


def _outside_name(model: Generator) -> str:
    """It must not pass for one of ours."""
    return model.name if ":" in model.name else address_of(type(model))
