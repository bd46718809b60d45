"""Atomic writes and checksums."""

import hashlib
import json
import os
import stat
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tggbench.errors import InputError

_PRIVATE, _AS_UMASK_ALLOWS = 0o600, 0o666
_ACCESS_LIST = "system.posix_acl_access"


def require_writable(path: Path) -> None:
    """Refuse a file that ``atomic_path`` could not write. Call it before slow work.

    It leaves nothing behind. It tries the folder, since permission bits do not tell what the
    superuser or a read-only disk allows.
    """
    with _writing(path):
        _try_to_create(path)


def require_writable_folder(folder: Path) -> None:
    """The same for a folder that files will be added to. It need not exist yet."""
    with _writing(folder):
        _try_to_create(folder / "any")


@contextmanager
def atomic_path(path: Path, *, like: Path | None = None) -> Iterator[Path]:
    """Yield a temporary path that replaces ``path`` only if the block succeeds.

    A symbolic link stays, and the file that it names is replaced. That file's permissions stay
    too. A new file takes those of ``like``, if that exists: the file whose data it accompanies.
    """
    with _writing(path):
        target = _replaceable(path)
        older = next((file for file in (target, like) if file and file.is_file()), None)
        target.parent.mkdir(parents=True, exist_ok=True)
        temporary = _new_temporary(target.parent, _PRIVATE if older else _AS_UMASK_ALLOWS)
        try:
            yield temporary
            with temporary.open("rb+") as written:
                os.fsync(written.fileno())
            if older and older.exists():
                _copy_permissions(older, temporary)
            temporary.replace(target)
        finally:
            with suppress(OSError):
                temporary.unlink()


def write_text(path: Path, text: str) -> None:
    with atomic_path(path) as temporary:
        temporary.write_text(text, encoding="utf-8")


def write_json(path: Path, content: Any) -> None:
    write_text(path, json.dumps(content, indent=1, allow_nan=False) + "\n")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _replaceable(path: Path) -> Path:
    """The file behind any links. A rename would also replace a device or a read-only file."""
    target = Path(os.path.realpath(path))
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return target
    except NotADirectoryError:
        blocking = next(each for each in (*path.parents, *target.parents) if each.is_file())
        raise OSError(f"{blocking} is a file") from None
    if not stat.S_ISREG(mode):
        raise OSError("it is a folder" if stat.S_ISDIR(mode) else "it is not an ordinary file")
    if not os.access(path, os.W_OK):
        raise OSError("it is read-only")
    return target


def _try_to_create(path: Path) -> None:
    target = _replaceable(path)
    folder = next(parent for parent in target.parents if parent.exists())
    for name in target.relative_to(folder).parts:
        with suppress(FileNotFoundError):
            (folder / name).lstat()  # fails on a name that is too long
    _new_temporary(folder, _PRIVATE).unlink()


def _new_temporary(folder: Path, mode: int) -> Path:
    temporary = folder / f".{uuid.uuid4().hex}.part"
    temporary.touch(mode, exist_ok=False)
    return temporary


def _copy_permissions(older: Path, newer: Path) -> None:
    """Owner, group, access list and mode, so that ``newer`` has no reader whom ``older`` lacked."""
    wanted = older.stat()
    if hasattr(os, "chown"):
        for owner, group in ((-1, wanted.st_gid), (wanted.st_uid, -1)):
            with suppress(OSError):
                os.chown(newer, owner, group)
    mode = stat.S_IMODE(wanted.st_mode) & 0o777
    if hasattr(os, "setxattr"):
        with suppress(OSError):
            os.removexattr(newer, _ACCESS_LIST)  # inherited from the folder
        with suppress(OSError):
            os.setxattr(newer, _ACCESS_LIST, os.getxattr(older, _ACCESS_LIST))
    if newer.stat().st_gid != wanted.st_gid:
        mode &= ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3  # another group gets what anyone had
    with suppress(OSError):  # some file systems have no modes
        newer.chmod(mode)
