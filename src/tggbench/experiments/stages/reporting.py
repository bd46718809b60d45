"""The stages ``report`` and ``finish``, which show what ``summary`` gathered."""

import sys

from tggbench.experiments import layout
from tggbench.report.comparisons import comparisons_by_dataset
from tggbench.report.printing import print_in_order
from tggbench.report.results import Results
from tggbench.results import FAILED, UNOBTAINABLE
from tggbench.terminal import printable


def report() -> None:
    Results.load(layout.RESULTS).write_report(layout.REPORT)


def finish() -> int:
    """Print the models in order, and what went wrong. Returns the exit status of the whole run."""
    results = Results.load(layout.RESULTS)
    outcomes = [*results.datasets.items()]
    outcomes += [(f"{each.analysis}/{each.dataset}", each) for each in results.analyses]
    outcomes += [(layout.run_name(result), result) for result in results]
    for name, ended in outcomes:
        if ended.state == UNOBTAINABLE:
            _complain(f"Warning: no {name}. {ended.reason}")

    comparisons = [c for c in comparisons_by_dataset(results) if any(r.samples for r in c.rows)]
    print_in_order(comparisons)
    print(f"\nTo compare runs: make ui\nThe report, with every score: {layout.REPORT.absolute()}")

    failures = [(name, ended) for name, ended in outcomes if ended.state == FAILED]
    for name, failure in failures:
        _complain(f"Failed: {name}. {failure.reason}")
    return 1 if failures else 0


def _complain(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)
