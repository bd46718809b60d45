"""``tggbench.MLflow``. This file imports without MLflow, which is an extra."""

import os
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tggbench.errors import needing_pipeline

if TYPE_CHECKING:
    from tggbench.analyses.compare import Log
    from tggbench.experiments.params import Tracking


@dataclass(frozen=True)
class MLflow:
    """Where ``compare`` and ``tune`` log, given as their ``log_to``.

    The ``experiment`` is by default tggbench-compare or tggbench-tuning. The store is in
    ``folder``, unless ``MLFLOW_TRACKING_URI`` names another. Graphs, fitted models and the report
    are private data, so they leave this machine only with ``upload_private``.
    """

    experiment: str | None = None
    folder: str | os.PathLike[str] = "mlruns"
    upload_private: bool = False

    def open_comparison(self) -> "Log":
        with needing_pipeline("Logging to MLflow"):
            from tggbench.experiments.tracking.comparing import ComparisonLog

            return ComparisonLog(self.for_job("compare"))

    def for_job(self, job: str) -> "Tracking":
        from tggbench.experiments.params import Tracking

        name = f"tggbench-{job}" if self.experiment is None else self.experiment
        given = {"folder": os.fspath(self.folder), "upload_private": self.upload_private}
        return Tracking.checked(given | {"experiment": name}, "MLflow")
