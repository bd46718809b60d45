"""Finding a dataset's files: the mirror, then the cache, then a checked download."""

import gzip
import hashlib
import logging
import os
import time
import zipfile
import zlib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from tggbench.errors import DatasetUnavailableError, InputError
from tggbench.io.storage.files import atomic_path, sha256_of, write_text

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 30.0
RETRY_WAITS_SECONDS = (1.0, 3.0)


class _DownloadError(Exception):
    def __init__(self, cause: str, *, may_pass: bool = True) -> None:
        super().__init__(cause)
        self.may_pass = may_pass


@dataclass(frozen=True)
class DataFile:
    """One file of a dataset. With no checksum of either kind, the first download's is recorded."""

    path: str
    """Its place in a mirror and in the cache."""
    url: str | None = None
    sha256: str | None = None
    git_blob: str | None = None
    packed_path: str | None = None
    """Where a mirror may hold it gzipped. The checksum is still that of the plain file."""
    package_path: str | None = None
    """Its place inside an installed package, whose name comes first."""

    @property
    def has_checksum(self) -> bool:
        return bool(self.sha256 or self.git_blob)


def cache_folder() -> Path:
    if chosen := os.environ.get("TGGBENCH_CACHE"):
        return Path(chosen).expanduser()
    import pooch

    return Path(pooch.os_cache("tggbench"))


def local_copies(file: DataFile) -> list[Path]:
    """The copies on this machine, unchecked, in the order in which they are tried."""
    places = []
    if mirror := os.environ.get("TGGBENCH_MIRROR"):
        places += [Path(mirror).expanduser() / p for p in (file.path, file.packed_path) if p]
    if file.package_path:
        package, _, inside = file.package_path.partition("/")
        # Importing the package would load pandas and SciPy for the sake of one path.
        if (spec := find_spec(package)) and spec.origin:
            places.append(Path(spec.origin).parent / inside)
    places.append(cache_folder() / file.path)
    return [place for place in places if place.is_file()]


def fetch(file: DataFile) -> Path:
    """The path of a verified copy. Raises DatasetUnavailableError with every reason."""
    problems = []
    for copy in local_copies(file):
        problem = fault_of(file, copy)
        if problem is None:
            return copy
        problems.append(f"{copy} is refused: {problem}")
        log.warning("%s.", problems[-1])
    if os.environ.get("TGGBENCH_OFFLINE", "").lower() not in ("", "0", "false", "no"):
        problems.append("TGGBENCH_OFFLINE forbids downloading")
    elif file.url:
        try:
            return _download_with_retries(file, file.url)
        except _DownloadError as error:
            problems.append(f"downloading {file.url} failed: {error}")
    raise DatasetUnavailableError(
        f"Cannot get {file.path}: {'; '.join(problems) or 'it is not installed'}. "
        "Put it in a folder under that name and point TGGBENCH_MIRROR at the folder."
    )


def fault_of(file: DataFile, copy: Path) -> str | None:
    """Why a copy cannot be trusted, or None if it can."""
    is_packed = file.packed_path is not None and copy.suffix == ".gz"
    try:
        content = gzip.decompress(copy.read_bytes()) if is_packed else copy.read_bytes()
        if file.path.endswith(".zip"):
            with zipfile.ZipFile(copy) as archive:
                if damaged := archive.testzip():
                    return f"its member {damaged} is damaged"
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile) as error:
        return f"it is cut off or unreadable ({error})"

    if file.git_blob:
        found = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False)
    else:
        found = hashlib.sha256(content)
    expected = file.git_blob or file.sha256
    remedy = ""
    if not expected and (record := _checksum_record(file)).is_file():
        expected = record.read_text().strip()
        remedy = f", that of the first download (delete {record} to accept a new edition)"
    if expected and found.hexdigest() != expected:
        return f"its checksum is {found.hexdigest()}, not {expected}{remedy}"
    if not expected:
        log.warning("No checksum is known for %s, so it cannot be verified.", file.path)
    return None


def _checksum_record(file: DataFile) -> Path:
    return cache_folder() / f"{file.path}.sha256"


def _download_with_retries(file: DataFile, url: str) -> Path:
    for wait in RETRY_WAITS_SECONDS:
        try:
            return _download(file, url)
        except _DownloadError as error:
            if not error.may_pass:
                raise
            log.info("Downloading %s failed (%s); trying again.", file.path, error)
            time.sleep(wait)
    return _download(file, url)


def _download(file: DataFile, url: str) -> Path:
    import pooch
    import requests

    destination = cache_folder() / file.path
    log.info("Downloading %s", url)
    downloader = pooch.HTTPDownloader(progressbar=True, chunk_size=2**16, timeout=TIMEOUT_SECONDS)
    try:
        with atomic_path(destination) as temporary:
            try:
                downloader(url, str(temporary), None)
            except requests.HTTPError as error:
                status = error.response.status_code
                may_pass = status >= 500 or status in (408, 429)
                raise _DownloadError(f"HTTP status {status}", may_pass=may_pass) from error
            except requests.Timeout as error:
                raise _DownloadError(f"no answer in {TIMEOUT_SECONDS:g} s") from error
            except requests.RequestException as error:
                # The full text holds memory addresses, and would differ on every run.
                cause = f"the connection failed or was cut off ({type(error).__name__})"
                raise _DownloadError(cause) from error
            if problem := fault_of(file, temporary):
                raise _DownloadError(problem)
    except InputError as error:
        raise _DownloadError(str(error).rstrip("."), may_pass=False) from error
    if not file.has_checksum and not _checksum_record(file).exists():
        write_text(_checksum_record(file), sha256_of(destination) + "\n")
        log.warning("Recorded this download's checksum in %s.", _checksum_record(file))
    return destination
