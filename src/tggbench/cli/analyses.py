"""``audit`` and ``sensitivity``."""

import logging
from pathlib import Path
from typing import Annotated

import typer

import tggbench
from tggbench.cli import options, results
from tggbench.cli.choosing import Choice
from tggbench.cli.reading import Reading, input_files, reads_graph
from tggbench.errors import InputError

log = logging.getLogger(__name__)


@reads_graph
def audit(
    graph: options.Graph,
    model: options.Model,
    mode: options.Mode = None,
    requirements: results.Requirements = None,
    exposed: results.Exposed = 0,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    profile: options.Profile = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Test whether a generator's output tells which pairs it was trained on, beside `random`."""
    from tggbench.analyses.audit import Audit
    from tggbench.analyses.evaluate import most_exposed
    from tggbench.metrics.conditions import Condition
    from tggbench.metrics.groups import Catalogue
    from tggbench.report.printing import print_each, print_remarks
    from tggbench.settings import recorded

    conditions = [Condition.parse(text) for text in requirements or []]
    for score in (condition.score for condition in conditions):
        if not Catalogue().group_of(score).needs_refit:
            raise InputError(f"An audit gives no {score}. Give `evaluate` the --require.")
    choice = Choice(graph, reading, profile)
    audited = choice.generator(model, assignments)
    contenders = [(model, audited, audited.checked_mode(mode))]
    if audited.name != "random":
        contenders.append(("random", tggbench.generator("random"), "full"))
    real = choice.graph()

    found = []
    for name, generator, its_mode in contenders:
        log.info("Fitting %s without a fifth of the pairs.", name)
        with options.prints_as_notices():
            attack = Audit(real, generator, seed=seed, device=device)
            sample = generator.sample(seed, mode=its_mode)
        about = {"dataset": graph, "model": name, "control": generator.is_control, "mode": its_mode}
        result = tggbench.Result.model_validate(about | {"settings": recorded(generator.settings)})
        result |= most_exposed(real, sample, exposed if generator is audited else 0)
        found.append(result | attack.score(sample))

    if as_json:
        results.print_document(found)
    else:
        print_each(f"Membership inference on {graph}", found)
        print_remarks(found)
        print("A stronger attack may find more: a low value is no guarantee.")
    results.enforce(conditions, found[:1])


@reads_graph
def sensitivity(
    graph: options.Graph,
    rates: Annotated[
        str | None, typer.Option(metavar="0,0.05,...", help="Shares of the edges to replace.")
    ] = None,
    figure: Annotated[
        Path | None,
        typer.Option("--figure", "--output", "-o", metavar="FILE", help="A .png, .svg or .pdf."),
    ] = None,
    metrics: results.Metrics = None,
    population: results.Population = None,
    seed: options.Seed = 0,
    device: options.Device = "auto",
    assignments: options.Assignments = None,
    as_json: options.Json = False,
    *,
    reading: Reading,
) -> None:
    """Show how every score moves as more of the graph is replaced at random."""
    from tggbench.analyses.sensitivity import RATES
    from tggbench.report.printing import print_each, print_remarks

    shares = RATES if rates is None else _numbers(rates)
    settings = results.evaluation_settings(options.parse_assignments(assignments), population, seed)
    if figure:
        from tggbench.report.saving import figure_format

        figure_format(figure)
        options.refuse_overwriting_inputs(figure, *input_files(graph, reading))
    real = tggbench.load(graph, **reading)
    with options.prints_as_notices():
        found = tggbench.sensitivity(
            real, rates=shares, metrics=metrics, device=device, evaluation=settings, name=graph
        )
    if as_json:
        results.print_document(found)
    else:
        short = [each | tggbench.Result(model=each.name.removeprefix("rewire ")) for each in found]
        print_each(f"{graph} with a share of its edges and feature values replaced", short)
        print_remarks(short)
    if figure:
        from tggbench.report.sensitivity import draw_sensitivity

        draw_sensitivity(found, graph, figure)
        log.info("Wrote the figure to %s.", figure)


def _numbers(text: str) -> list[float]:
    try:
        return [float(part) for part in text.split(",")]
    except ValueError:
        raise InputError(f"--rates takes numbers from 0 to 1 and commas, not {text!r}.") from None
