"""What DVC was given on its command line, which it does not tell a stage."""

import re
from contextlib import suppress
from pathlib import Path

import psutil

_FORCE = re.compile(r"--force(-downstream)?|-[sipPRqv]*f[sipPRqv]*")
_SET_PARAM = re.compile(r" (?:-S|--set-param)[ =]?(?:params\.yaml:)?\+*([\w.-]+)=")


def forced_at() -> float | None:
    """When the DVC that runs this stage started, if it was told to force.

    Our outputs persist, so that a stage can resume. A forced stage must not keep them.
    """
    words, started = _dvc_command()
    return started if any(map(_FORCE.fullmatch, words)) else None


def keys_set() -> set[str]:
    """Those of ``dvc exp run -S``. A queued experiment shows none."""
    return {*_SET_PARAM.findall(" ".join(_dvc_command()[0]))}


def _dvc_command() -> tuple[list[str], float]:
    for process in psutil.Process().parents():
        with suppress(psutil.Error):
            if _is_dvc(words := process.cmdline()):
                return words, process.create_time()
    return [], 0


def _is_dvc(words: list[str]) -> bool:
    """
    >>> [_is_dvc(line.split()) for line in ("python -m dvc repro", "make -f dvc/Makefile repro")]
    [True, False]
    """
    names = [Path(word).name.removesuffix(".exe") for word in words]
    return "dvc" in names[:3] and not {"repro", "exp", "experiments"}.isdisjoint(words)
