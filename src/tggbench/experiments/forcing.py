"""Whether DVC was given ``--force``, which it does not tell a stage.

Our outputs persist, so that a stage can resume. Without this, a forced stage would keep them all.
"""

import re
from contextlib import suppress
from pathlib import Path

import psutil

_FORCE = re.compile(r"--force(-downstream)?|-[sipPRqv]*f[sipPRqv]*")


def forced_at() -> float | None:
    """When the DVC that runs this stage started, if it was told to force."""
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            words = process.cmdline()
            if _is_dvc(words):
                return process.create_time() if any(map(_FORCE.fullmatch, words)) else None
    return None


def _is_dvc(words: list[str]) -> bool:
    """
    >>> [_is_dvc(line.split()) for line in ("python -m dvc repro", "make -f dvc/Makefile repro")]
    [True, False]
    """
    names = [Path(word).name.removesuffix(".exe") for word in words]
    return "dvc" in names[:3] and not {"repro", "exp", "experiments"}.isdisjoint(words)
