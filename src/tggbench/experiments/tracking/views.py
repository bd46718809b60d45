"""The columns that MLflow's table of runs opens with, and the addresses that show them."""

import json
from dataclasses import dataclass

from tggbench.report.ranking import TERMS

CURRENT_TAG = "current"
VARIANT_TAG = "variant"
OPENING_PATH = "/tggbench"
_NAME = "tggbench"
VIEW_TAG = f"mlflow.sharedViewState.{_NAME}"
_PINNED = {"attributes.`Run Name`": 280, "runDateAndNestInfo": 135}
"""Widths in pixels. MLflow always shows these two first; the second is "Created"."""
_PIXELS_PER_LETTER, _PADDING = 6.5, 38


@dataclass(frozen=True)
class View:
    """The current runs by name. What leads, and two scores, fit a window of 1280 pixels."""

    leading: tuple[str, ...] = ("model", "dataset")
    metrics: tuple[str, ...] = (
        *TERMS,
        "summary/error",
        "utility/link_auc",
        "privacy/snapshot_overlap",
        "kernel/mmd",
    )
    has_variants: bool = False

    def as_json(self) -> str:
        params = {f"params.`{name}`": 112 for name in self.leading}
        scores = {
            f"metrics.`{name}`": round(_PADDING + _PIXELS_PER_LETTER * len(name))
            for name in self.metrics
        }
        # There is no room for both, and a run's name repeats the params.
        widths = (
            {f"tags.`{VARIANT_TAG}`": 160} | scores | params
            if self.has_variants
            else params | scores
        )
        columns = [*widths, "attributes.`Models`", "attributes.`Version`"]
        view = {
            "searchFilter": f"tags.{CURRENT_TAG} = 'true'",
            "orderByKey": "tags.`mlflow.runName`",
            "orderByAsc": True,
            "selectedColumns": columns,
            "columnOrder": [*_PINNED, *columns, "attributes.`Duration`"],
            "columnWidths": _PINNED | widths,
        }
        return json.dumps(view)


def comparison_address(server: str | None, experiment_id: str, port: int = 5000) -> str:
    """On the user's ``server``, or else where ``make ui`` serves the store."""
    if server is None:
        return f"http://127.0.0.1:{port}{OPENING_PATH}/{experiment_id}"
    return f"{server}/{runs_page(experiment_id)}&viewStateShareKey={_NAME}"


def runs_page(experiment_id: str) -> str:
    """Without ``workflowType``, a fresh browser lands on a page that shows no runs."""
    return f"#/experiments/{experiment_id}/runs?workflowType=machine_learning"
