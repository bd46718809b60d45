"""``python -m tggbench.experiments STAGE [DATASET [MODEL]]``, run beside a ``params.yaml``."""

import argparse
import sys
from collections.abc import Callable
from contextlib import closing

from filelock import FileLock

from tggbench.errors import InputError, require_known
from tggbench.experiments import (
    analyses,
    datasets,
    generation,
    layout,
    scoring,
    store,
    summary,
    tracking,
)
from tggbench.experiments.isolation import show_notices
from tggbench.experiments.params import Params, read_params
from tggbench.experiments.plan import plan
from tggbench.experiments.records import FAILED, STATUS, UNOBTAINABLE, Record

_WHOLE_RUN: dict[str, Callable[[Params], int | None]] = {
    "check": lambda params: None,
    "plan": plan,
    "summary": summary.summarise,
    "track": tracking.track,
    "report": lambda params: summary.report(),
    "finish": lambda params: summary.finish(),
}
# These record a failure in their status and exit with 0, so that DVC goes on with the rest.
_FALLIBLE: dict[str, Callable[..., Record]] = {
    "fetch": datasets.fetch,
    "prepare": datasets.prepare,
    "generate": generation.generate,
    "evaluate": scoring.evaluate,
    "audit": analyses.audit,
    "sensitivity": analyses.sensitivity,
    "classify": analyses.classify,
    "forecast": analyses.forecast,
}


def main() -> int | None:
    parser = argparse.ArgumentParser("python -m tggbench.experiments", description=__doc__)
    parser.add_argument("stage", choices=[*_WHOLE_RUN, *_FALLIBLE, "repro", "ui"])
    parser.add_argument("target", nargs="*")
    parser.add_argument("--port", type=int, default=5000, help="for ui")
    parser.add_argument("--jobs", type=int, default=1, help="for repro: stages at once")
    arguments = parser.parse_args()
    stage, target = arguments.stage, arguments.target
    show_notices()
    params = read_params()
    if stage in _WHOLE_RUN:
        return _WHOLE_RUN[stage](params)
    if stage == "repro":
        return _reproduce(arguments.jobs)
    if stage == "ui":
        store.serve(params.tracking, arguments.port)
        return 0

    wanted = {"dataset": dict(params.analyses).get(stage, [*params.datasets])}
    if stage in ("generate", "evaluate", "audit"):
        wanted["model"] = params.groups
    if len(target) != len(wanted):
        parser.error(f"{stage} takes a {' and a '.join(wanted)}")
    for name, (kind, known) in zip(target, wanted.items(), strict=True):
        require_known(kind, name, known)

    # If DVC alone was killed, its stage may still be running. Wait, and reuse what it made.
    lock = layout.lock(stage, *target)
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        status = _FALLIBLE[stage](params, *target)
        STATUS.write_json(layout.status(stage, *target), status)
    if status["state"] in (FAILED, UNOBTAINABLE):
        print(f"{status['state'].capitalize()}: {status['reason']}", file=sys.stderr)
    return 0


def _reproduce(jobs: int) -> int:
    from tggbench.experiments.parallel import LocalPool, reproduce

    if jobs < 1:
        raise InputError(f"JOBS must be a whole number from 1, not {jobs}.")
    with closing(LocalPool(jobs)) as pool:
        return reproduce(pool)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        print("Interrupted. Finished cells are kept for the next run.", file=sys.stderr)
        sys.exit(130)
