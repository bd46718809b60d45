"""``check``."""

from typing import Annotated

import typer

import tggbench
from tggbench.cli import options


def check(
    model: Annotated[str, typer.Argument(metavar="MODEL", help="A name, or package.module:Class.")],
    assignments: options.Assignments = None,
    as_json: options.Json = False,
) -> None:
    """Test a generator against the contract, on small made-up graphs. Status 1 if it fails."""
    from tggbench.terminal import printable

    with options.prints_as_notices():
        checks = tggbench.check(model, options.parse_assignments(assignments))
    if as_json:
        options.print_json(
            {"model": model, "passed": checks.passed, "checks": [*map(vars, checks)]}
        )
    else:
        print(*(printable(str(outcome)) for outcome in checks), sep="\n")
    if not checks.passed:
        raise typer.Exit(1)
