"""Networks trained on an original, kept on disk so that each stage need not train them again."""

import shutil
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from tggbench.errors import InputError
from tggbench.experiments.dvc_options import forced_at
from tggbench.experiments.records import digest
from tggbench.io.storage.formats import Format
from tggbench.scores import Arrays

MEMO = Format("tggbench-memo", 1)


@dataclass(frozen=True)
class FolderMemo:
    folder: Path

    def __call__(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        path = self.folder / f"{digest(name)[:16]}.npz"
        self.folder.mkdir(parents=True, exist_ok=True)
        # A stage beside this one may be training the same network.
        with FileLock(path.with_suffix(".lock")):
            with suppress(InputError, FileNotFoundError):  # damaged or absent
                if path.stat().st_mtime >= (forced_at() or 0):
                    return MEMO.read_archive(path)[1]
            arrays = compute()
            MEMO.write_archive(path, {"name": name}, arrays)
            return arrays


def folder_memo(parent: Path, *inputs: object) -> FolderMemo:
    """The memo for these inputs. Those for other inputs are out of date, and are removed."""
    folder = parent / digest(inputs)[:16]
    for other in set(parent.glob("*")) - {folder}:
        shutil.rmtree(other, ignore_errors=True)
    return FolderMemo(folder)
