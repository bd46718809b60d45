"""The reading options as flags, for every command that takes a graph."""

import functools
import logging
from collections.abc import Callable
from dataclasses import Field
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

from tggbench.io.reading_options import OPTIONS, SHARED

if TYPE_CHECKING:
    from tggbench.graph import TemporalGraph

log = logging.getLogger(__name__)

Reading: TypeAlias = dict[str, Any]
"""The keyword arguments of ``tggbench.load``."""


def _parameter(option: Field[Any]) -> Parameter:
    name, about = option.name, option.metadata
    flag = typer.Option(f"--{name.replace('_', '-')}", metavar=about["metavar"], help=about["help"])
    kind = option.type if option.type in (bool, int | None) else str | None  # `load` parses text
    shown: Any = Annotated[kind, flag]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=option.default, annotation=shown)


def reads_graph(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the reading options in place of the command's parameter ``reading``."""

    @functools.wraps(command)
    def with_reading(**given: Any) -> None:
        reading = {option.name: given.pop(option.name) for option in OPTIONS}
        command(reading=reading, **given)

    own = [p for p in signature(command).parameters.values() if p.name != "reading"]
    shown = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *map(_parameter, OPTIONS))]
    vars(with_reading)["__signature__"] = Signature(shown)
    with_reading.__annotations__ = {p.name: p.annotation for p in shown}
    return with_reading


def for_generated(reading: Reading) -> Any:
    """Those of the original's options that ``tggbench.load_generated`` takes."""
    return {option.name: reading[option.name] for option in SHARED}


def announce_dropped(reading: Reading, sample: "TemporalGraph", model: str) -> None:
    """Say which of the things that the user asked to have read are not in a sample."""
    parts = {
        "interactions": ("direction or exact times", sample.interactions),
        "weights": ("amounts" if reading["interactions"] else "weights", sample.flows),
        "features": ("node features", sample.features),
        "labels": ("node labels", sample.labels),
    }
    if lost := [what for option, (what, held) in parts.items() if reading[option] and held is None]:
        log.warning("The sample of %s has no %s.", model, ", and no ".join(lost))


def input_files(graph: str, reading: Reading) -> list[Path]:
    """What an output must not replace."""
    from tggbench.loading import source_files

    return source_files(graph, **{side: reading[side] for side in ("features", "labels", "roster")})
