"""``check``."""

from typing import Annotated

import typer

from tggbench.cli import options


def check(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A name, or package.module:Class.")],
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Test a generator against the contract, on small made-up graphs. Status 1 if it fails."""
    from tggbench.generators.battery import run_battery
    from tggbench.generators.registry import generator_class
    from tggbench.terminal import printable

    settings = options.parse_assignments(assignments)
    with options.prints_as_notices():
        outcomes = list(run_battery(generator_class(model), settings))
    passed = all(outcome.state != "failed" for outcome in outcomes)
    if as_json:
        options.print_json({"model": model, "passed": passed, "checks": [*map(vars, outcomes)]})
    else:
        for outcome in outcomes:
            reason = f". {outcome.reason}" if outcome.reason else ""
            print(printable(f"{outcome.state:7} {outcome.check}{reason}"))
    if not passed:
        raise typer.Exit(1)
