"""``generate``."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import tggbench
from tggbench.cli import options
from tggbench.cli.choosing import Choice
from tggbench.cli.reading import Reading, announce_dropped, input_files, reads_graph
from tggbench.errors import InputError

log = logging.getLogger(__name__)


@reads_graph
def generate(
    output: options.Output,
    graph: Annotated[
        str | None,
        typer.Argument(metavar="GRAPH", help="A file or a dataset name. Optional with --load."),
    ] = None,
    model: Annotated[str | None, typer.Option(metavar="NAME", help="See `models`.")] = None,
    mode: options.Mode = None,
    seed: options.Seed = 0,
    length: Annotated[
        int | None, typer.Option(help="Snapshots to draw, if not as many as the original has.")
    ] = None,
    nodes: Annotated[
        int | None, typer.Option(help="Nodes to draw, if not as many as the original has.")
    ] = None,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    profile: options.Profile = None,
    save: Annotated[Path | None, typer.Option(metavar="CKPT", help="Keep the fit.")] = None,
    load: Annotated[Path | None, typer.Option(metavar="CKPT", help="Use a kept fit.")] = None,
    resume: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Keep a neural fit's progress here, and carry on from it."
        ),
    ] = None,
    new_ids: Annotated[
        bool, typer.Option("--new-ids", help="Number the nodes afresh, in random order.")
    ] = False,
    times: options.Times = "snapshots",
    spreadsheet_safe: options.SpreadsheetSafe = False,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Fit a generator on a graph, and write a sample."""
    from tggbench.generators.new_nodes import under_new_ids
    from tggbench.io.storage.files import require_writable
    from tggbench.io.storage.writing import check_destination
    from tggbench.settings import recorded

    check_destination(output, times, spreadsheet_safe=spreadsheet_safe)
    if graph is None and load is None:
        raise InputError("Give a graph to fit on, or --load a kept fit.")
    if load and resume:
        raise InputError("--load fits nothing, so there is nothing to --resume.")
    if graph is None and (profile or options.given(reading)):
        raise InputError("--profile and the reading options are for a graph. Give that too.")
    inputs = input_files(graph, reading) if graph else []
    options.refuse_overwriting_inputs(output, *inputs, load, save, resume)
    if save:
        require_writable(save)
        options.refuse_overwriting_inputs(save, *inputs, resume)
    choice = Choice(graph or "", reading, profile)
    generator = _generator(choice, model, assignments, load)
    mode = generator.checked_mode(mode)
    sizes = generator.checked_sizes(snapshots=length, nodes=nodes)
    real = None if graph is None else choice.graph()
    if real and load is None:
        log.info("Fitting %s on %s.", generator.name, graph)
        with options.prints_as_notices():
            generator.fit(real, seed=seed, device=device, resume=resume)
    elif real and not generator.could_be_of(real):
        raise InputError(
            f"{load} was fitted on other data than {graph}. Give the same graph and reading "
            "options, or leave out --load."
        )
    if save:
        generator.save(save)
    with options.prints_as_notices():
        sample = generator.sample(seed, mode=mode, **sizes)
    announce_dropped(reading, sample, generator.name)
    info, sample = sample.info, under_new_ids(sample, seed) if new_ids else sample
    tggbench.save(sample, output, times=times, spreadsheet_safe=spreadsheet_safe)

    if as_json:
        settings = recorded(generator.settings)
        run = {"model": generator.name, "mode": mode, "seed": seed, "settings": settings}
        run["fit_device"] = generator.fit_device
        options.print_json({"output": str(output), **run, **sample.describe(), "info": info})
        return
    beside = f" (the original has {real.num_edges})" if real and not generator.guarantee else ""
    print(f"Wrote {output}: {sample.num_edges} edges in {sample.num_snapshots} snapshots{beside}.")
    for name, value in info.items():
        print(f"  {name}: {value}")


def _generator(
    choice: Choice, model: str | None, assignments: list[str] | None, checkpoint: Path | None
) -> "tggbench.Generator":
    if checkpoint is not None:
        if assignments:
            raise InputError("A checkpoint has its own settings. Leave out --set or --load.")
        return tggbench.load_generator(checkpoint, model)
    if model is None:
        raise InputError("Choose a generator with --model NAME; `tggbench models` lists them.")
    return choice.generator(model, assignments)
