"""The file in which a fit keeps its progress."""

import json
import logging
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from tggbench.arrays import AnyArray
from tggbench.errors import InputError
from tggbench.io.storage.files import require_writable
from tggbench.io.storage.formats import Format
from tggbench.versions import versions

log = logging.getLogger(__name__)

PROGRESS = Format("tggbench-progress", 1)
_RELEASES = ("tggbench", "torch")
"""Part of a fit is done again, which another release of these might do differently."""


class ResumeFile:
    """It refuses a file of any other fit, and so never overwrites or deletes one."""

    def __init__(self, path: Path, fit: Mapping[str, Any]) -> None:
        releases = {f"{name}'s version": versions()[name] for name in _RELEASES}
        self._path, self._fit = path, json.loads(json.dumps({**fit, **releases}))
        self.saved: tuple[Any, Mapping[str, AnyArray]] | None = None
        require_writable(path)
        if not path.exists():
            return
        header, arrays = PROGRESS.read_archive(path)
        with self.reading():
            others = [name for name, value in self._fit.items() if header["fit"][name] != value]
            self.saved = list(header["stages"]), arrays
        if others:
            raise InputError(
                f"{path} is of another fit, which differs in: {', '.join(others)}. Repeat that "
                "fit as it was, or name another file to start afresh."
            )
        log.info("Resuming from %s.", path)

    def write(self, content: Any, arrays: Mapping[str, AnyArray]) -> None:
        PROGRESS.write_archive(self._path, {"fit": self._fit, "stages": content}, arrays)

    def reading(self) -> AbstractContextManager[None]:
        return PROGRESS.reading(self._path)

    def delete(self) -> None:
        self._path.unlink(missing_ok=True)
