"""Times and memory. They differ from run to run, so they lie outside all that DVC hashes.

Each is filed under the key of the work that it measured, and so outlasts a ``dvc checkout``.
"""

from contextlib import suppress
from pathlib import Path

from tggbench.errors import InputError
from tggbench.experiments import layout
from tggbench.io.storage.results import CELL
from tggbench.results import Result


def write_cell(path: Path, record: Result) -> None:
    """The record goes to ``path``, and its cost apart."""
    if record.cost:
        CELL.write(layout.cost(record.key), Result(cost=record.cost))
    CELL.write(path, Result(**record.model_dump(exclude_unset=True, exclude={"cost"})))


def cost_of(*records: Result) -> dict[str, float | None]:
    """Work that was done elsewhere, and came by ``dvc pull``, has none."""
    cost: dict[str, float | None] = {}
    for record in records:
        with suppress(InputError):
            cost |= CELL.read(layout.cost(record.key)).cost
    return cost
