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
    """Where ``compare`` and ``tune`` log, given as their ``log_to``. It needs the ``pipeline``
    extra.

    Args:
        experiment: The experiment's name. By default it is tggbench-compare or tggbench-tuning.
        folder: The folder of the store, unless ``MLFLOW_TRACKING_URI`` names another.
        upload_private: Let graphs, fitted models and the report leave this machine. They are
            private data.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> store = tggbench.MLflow("first-try")
        >>> len(tggbench.compare(real, ["copy"], metrics="temporal", controls=False, log_to=store))
        1
    """

    experiment: str | None = None
    folder: str | os.PathLike[str] = "mlruns"
    upload_private: bool = False

    def open_comparison(self) -> "Log":
        """Open the store, and create it if need be. ``compare`` calls this before its first fit.

        Returns:
            The log to which ``compare`` hands each result.

        Raises:
            InputError: MLflow is not installed, or the store cannot be opened.

        Examples:
            >>> import pathlib, tggbench
            >>> log = tggbench.MLflow().open_comparison()
            >>> pathlib.Path("mlruns").is_dir()
            True
        """
        with needing_pipeline("Logging to MLflow"):
            from tggbench.experiments.tracking.comparing import ComparisonLog

            return ComparisonLog(self.for_job("compare"))

    def for_job(self, job: str) -> "Tracking":
        """Fill in the defaults. ``compare`` and ``tune`` call this.

        Args:
            job: ``"compare"`` or ``"tuning"``, which names the default experiment.

        Returns:
            The settings, as they would stand under ``tracking`` in ``params.yaml``.

        Examples:
            >>> import tggbench
            >>> tggbench.MLflow().for_job("compare").experiment
            'tggbench-compare'
        """
        from tggbench.experiments.params import Tracking

        name = f"tggbench-{job}" if self.experiment is None else self.experiment
        given = {"folder": os.fspath(self.folder), "upload_private": self.upload_private}
        return Tracking.checked(given | {"experiment": name}, "MLflow")
