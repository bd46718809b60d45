"""Names and versions for what we store, and the pickle-free archive that holds arrays."""

import json
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tggbench.arrays import AnyArray
from tggbench.errors import InputError
from tggbench.io.storage.files import atomic_path, write_json

_DAMAGE = (
    ValueError,
    TypeError,
    LookupError,
    ArithmeticError,
    AttributeError,
    EOFError,
    MemoryError,
    RuntimeError,
    zipfile.BadZipFile,
    zlib.error,
)


def parse_json(content: bytes) -> Any:
    """As ``json.loads``, but an error shows what stands at its place."""
    try:
        return json.loads(content)
    except json.JSONDecodeError as error:
        if not error.doc.strip():
            raise ValueError("it is empty") from error
        rest = error.doc[error.pos :].partition("\n")[0][:20]
        raise ValueError(f"{error}, at {repr(rest) if rest else 'its end'}") from error


@dataclass(frozen=True)
class Format:
    """A stored format. Its files carry ``name`` and ``version``, and later versions are refused."""

    name: str
    version: int

    def write_json(self, path: Path, content: Mapping[str, Any]) -> None:
        write_json(path, self.stamped(content))

    def read_json(self, path: Path) -> dict[str, Any]:
        with self.reading(path):
            return self._accepted(parse_json(path.read_bytes()))

    def write_archive(
        self, path: Path, header: Mapping[str, Any], arrays: Mapping[str, AnyArray]
    ) -> None:
        """Write an ``.npz`` whose ``header`` member is JSON. Equal content gives equal bytes."""
        text = json.dumps(self.stamped(header), allow_nan=False).encode()
        members = {"header": np.frombuffer(text, np.uint8), **arrays}
        with atomic_path(path) as temporary, temporary.open("wb") as file:
            np.savez_compressed(file, allow_pickle=False, **members)

    def read_archive(self, path: Path) -> tuple[dict[str, Any], dict[str, AnyArray]]:
        with self.reading(path), path.open("rb") as file:
            if not zipfile.is_zipfile(file):
                raise ValueError("it is cut off, or is no .npz archive")
            file.seek(0)
            with np.load(file, allow_pickle=False) as archive:
                if "header" not in archive:
                    raise ValueError("it has no header, so tggbench did not write it")
                header = self._accepted(json.loads(archive["header"].tobytes()))
                return header, {name: archive[name] for name in archive if name != "header"}

    @contextmanager
    def reading(self, path: Path) -> Iterator[None]:
        """Turn whatever a damaged file raises into one clear error."""
        try:
            yield
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
        except _DAMAGE as error:
            cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
            raise InputError(f"Cannot read {path} as a {self.name} file: {cause}.") from error

    def stamped(self, content: Mapping[str, Any]) -> dict[str, Any]:
        return {"format": self.name, "version": self.version, **content}

    def _accepted(self, content: dict[str, Any]) -> dict[str, Any]:
        if content["format"] != self.name:
            raise ValueError(f"it is a {content['format']} file")
        if not isinstance(content["version"], int | float):
            raise ValueError(f"its version must be a number, not {content['version']!r}")
        if content["version"] > self.version:
            raise ValueError(
                f"it has version {content['version']}, and this release reads up to "
                f"{self.version}. Upgrade tggbench"
            )
        return {key: value for key, value in content.items() if key not in ("format", "version")}
