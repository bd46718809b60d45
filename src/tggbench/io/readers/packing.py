"""Files that may lie in a gzip, a zip or a folder, and the limit on what they unpack to."""

import copy
import gzip
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from io import BytesIO
from pathlib import Path, PurePath
from typing import IO, Any

from tggbench.errors import InputError

MAX_UNPACKED = 4 * 2**30
MAX_RATIO = 200
ALWAYS_UNPACKED = 16 * 2**20
CHUNK = 2**20
ZIP, GZIP = b"PK\x03\x04", b"\x1f\x8b"
_DAMAGE = (OSError, EOFError, zlib.error, zipfile.BadZipFile, NotImplementedError, UnicodeError)
_NOT_DATA = re.compile(
    r"(\.|~\$).*|(readme|licen[cs]e|citation|meta)(\..*)?|.*\.(meta\.json|md|html|pdf)|"
    r"__macosx|_success|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class File:
    name: str
    """As messages give it."""
    member: str
    """Its own name within its folder or archive."""
    opener: Callable[[], AbstractContextManager[Any]]
    is_unpacked: bool = False
    size: int = 0
    """In bytes, as it lies on the disk."""

    @property
    def suffix(self) -> str:
        return PurePath(self.member).suffix.lower()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), self.opener() as stream:
            yield stream

    def head(self, size: int = 512) -> bytes:
        with self.open() as stream:
            return stream.read(size)


def file_at(path: Path) -> File:
    """The file, or what it holds if it is gzipped."""
    file = File(str(path), path.name, partial(path.open, "rb"))
    if path.is_fifo():  # a pipe can be read only once
        with file.open() as stream:
            return File(file.name, file.member, partial(BytesIO, stream.read()), is_unpacked=True)
    is_packed = file.head().startswith(GZIP)
    file = replace(file, size=path.stat().st_size)
    if not is_packed:
        return file
    member = re.sub(r"(?i)\.gz$", "", path.name)
    file = replace(file, member=member, opener=partial(gzip.open, path), is_unpacked=True)
    _measure(file.name, [file], file.size)
    return file


def data_files(folder: Path) -> list[Path]:
    with _reading(str(folder)):
        return sorted(p for p in folder.iterdir() if p.is_file() and _is_data(p.name))


@contextmanager
def files_in_zip(path: Path) -> Iterator[list[File]]:
    """The members that may hold data, once the archive is known to keep within the limit."""
    with _reading(str(path)), _open_zip(path) as archive:
        members = [info for info in archive.infolist() if not info.filename.endswith("/")]
        check_size(str(path), sum(info.file_size for info in members), path.stat().st_size)
        # The stated sizes may be false, and the library would stop at them only after unpacking.
        unbounded = [_member(path, archive, _without_size(info)) for info in members]
        _measure(str(path), unbounded, path.stat().st_size)
        files = [_member(path, archive, info) for info in members]
        yield [file for file in files if all(map(_is_data, PurePath(file.member).parts))]


def check_stored_size(path: Path) -> None:
    """For ``.npz``, which has no limit on the ratio, because features may be nearly all zero."""
    if zipfile.is_zipfile(path):
        with _reading(str(path)), _open_zip(path) as archive:
            check_size(str(path), sum(info.file_size for info in archive.infolist()), MAX_UNPACKED)


def check_size(name: str, unpacked: int, packed: int) -> None:
    limit = min(MAX_UNPACKED, max(ALWAYS_UNPACKED, MAX_RATIO * packed))
    if unpacked > limit:
        raise InputError(
            f"{name} would unpack to more than {limit:,} bytes, the limit for a file of its size. "
            "If you trust it, unpack it or save it as plain CSV yourself."
        )


def _is_data(name: str) -> bool:
    return not _NOT_DATA.fullmatch(name)


def _open_zip(path: Path) -> zipfile.ZipFile:
    archive = zipfile.ZipFile(path)
    for info in archive.infolist():
        # The library cannot unpack the other methods in bounded steps.
        if info.flag_bits & 1 or info.compress_type not in (0, zipfile.ZIP_DEFLATED):
            archive.close()
            raise InputError(f"{path} has a password or an unusual packing. Unpack it first.")
    return archive


def _member(path: Path, archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> File:
    opener = partial(archive.open, info)
    return File(f"{path}: {info.filename}", info.filename, opener, True, info.compress_size)


def _without_size(info: zipfile.ZipInfo) -> zipfile.ZipInfo:
    info = copy.copy(info)
    info.file_size = 2 * MAX_UNPACKED
    return info


def _measure(name: str, files: Iterable[File], packed: int) -> None:
    """Unpack without keeping anything."""
    size = 0
    for file in files:
        with file.open() as stream:
            while chunk := stream.read(CHUNK):
                size += len(chunk)
                check_size(name, size, packed)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = str(getattr(error, "strerror", None) or error).rstrip(".")
        raise InputError(f"Cannot read {name}: {cause or 'it is cut off'}.") from error
