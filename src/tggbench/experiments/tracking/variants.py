"""Whose runs these are: the workspace's, or those of one experiment of ``dvc exp run``."""

import os
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from tggbench.experiments.tracking.views import VARIANT_TAG

COMMIT_TAG = "mlflow.source.git.commit"
BASELINE_TAG = "dvc.baseline"
_WORKSPACE = "workspace"


def dvc_experiment() -> str | None:
    return os.environ.get("DVC_EXP_NAME") or None


def variant_tags() -> dict[str, str]:
    """An experiment's name is its own only among those that began at one commit."""
    if name := dvc_experiment():
        return {VARIANT_TAG: name, BASELINE_TAG: os.environ.get("DVC_EXP_BASELINE_REV", "")}
    return {VARIANT_TAG: _WORKSPACE}


def is_of_this_variant(tags: Mapping[str, str]) -> bool:
    theirs = tags.get(VARIANT_TAG, _WORKSPACE), tags.get(BASELINE_TAG)
    return theirs == (variant_tags()[VARIANT_TAG], variant_tags().get(BASELINE_TAG))


def commit_tags() -> dict[str, str]:
    """None in an experiment, whose commit DVC makes after the last stage. See ``commits``."""
    commit = None if dvc_experiment() else git("rev-parse", "HEAD")
    return {COMMIT_TAG: commit} if commit else {}


def in_workspace(path: Path) -> Path:
    """A queued experiment runs in a copy of the project, which DVC then deletes."""
    if not (dvc_experiment() and (workspace := os.environ.get("DVC_ROOT"))):
        return path
    here = Path.cwd()
    copy = next((folder for folder in (here, *here.parents) if (folder / ".dvc").is_dir()), here)
    return workspace / here.relative_to(copy) / path


def git(*arguments: str) -> str | None:
    """None without git, or outside a repository."""
    with suppress(OSError, subprocess.CalledProcessError):
        command = ["git", "-C", str(in_workspace(Path())), *arguments]
        return subprocess.check_output(command, text=True, stderr=subprocess.DEVNULL).strip()
    return None
