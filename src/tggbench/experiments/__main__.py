"""``python -m tggbench.experiments STAGE [DATASET [MODEL]]``, run beside a ``params.yaml``."""

import argparse
import atexit
import gc
import sys
from pkgutil import resolve_name
from typing import Any

from filelock import FileLock

from tggbench.errors import InputError, require_known
from tggbench.experiments import layout
from tggbench.experiments.params import Params, read_params
from tggbench.experiments.running.isolation import show_notices
from tggbench.experiments.tuned import read_yaml
from tggbench.io.storage.files import require_writable_folder
from tggbench.io.storage.results import STATUS
from tggbench.results import FAILED, UNOBTAINABLE
from tggbench.stopping import ending_on_signals

# Named and not imported, so that a stage loads only what it uses.
_FROM_RESULTS = {"report": "reporting:report", "finish": "reporting:finish"}
_WHOLE_RUN = {"plan": "plan:plan", "summary": "summary:summarise", "track": "track:track"}
# These record a failure in their status and exit with 0, so that DVC goes on with the rest.
_FALLIBLE = {
    "fetch": "datasets:fetch",
    "prepare": "datasets:prepare",
    "generate": "generation:generate",
    "evaluate": "scoring:evaluate",
    "audit": "audit:audit",
    "sensitivity": "sensitivity:sensitivity",
    "classify": "kernel:classify",
    "forecast": "kernel:forecast",
}


def main() -> Any:
    """Returns the exit status, or None for 0."""
    parser = argparse.ArgumentParser("python -m tggbench.experiments", description=__doc__)
    stages = ["check", *_WHOLE_RUN, *_FALLIBLE, *_FROM_RESULTS, "repro", "ui"]
    parser.add_argument("stage", choices=stages)
    parser.add_argument("target", nargs="*")
    parser.add_argument("--port", type=int, default=5000, help="for ui")
    parser.add_argument("--jobs", type=int, help="for repro: how many stages at once")
    parser.add_argument("--scheduler", metavar="tcp://HOST:PORT", help="for repro: a Dask cluster")
    arguments = parser.parse_args()
    stage, target = arguments.stage, arguments.target
    show_notices()
    if stage == "repro":
        return _call("running.parallel:reproduce", arguments.jobs, arguments.scheduler)
    if stage in _FROM_RESULTS:
        return _call(f"stages.{_FROM_RESULTS[stage]}")
    params = _without_generators() if stage in ("fetch", "prepare") else read_params()
    if stage == "check":
        require_writable_folder(layout.OUTPUTS)
        return _call("tracking.store:require_writable_store", params.tracking)
    if stage == "ui":
        return _call("tracking.ui:serve", params.tracking, arguments.port)
    if stage in _WHOLE_RUN:
        return _call(f"stages.{_WHOLE_RUN[stage]}", params)

    wanted = {"dataset": dict(params.analyses).get(stage, [*params.datasets])}
    if stage in ("generate", "evaluate", "audit"):
        wanted["model"] = params.groups
    if len(target) != len(wanted):
        parser.error(f"{stage} takes a {' and a '.join(wanted)}")
    for name, (kind, known) in zip(target, wanted.items(), strict=True):
        require_known(kind, name, known)
    return run_fallible(stage, params, target)


def _call(function: str, *arguments: Any) -> Any:
    return resolve_name(f"tggbench.experiments.{function}")(*arguments)


def _without_generators() -> Params:
    """Checking a generator or a score imports it, and Numba with it. ``plan`` has checked them."""
    values = read_yaml(layout.PARAMS)
    if isinstance(values, dict):
        values |= {"models": {}, "controls": {}, "evaluation": {}}
        if isinstance(grid := values.get("grid"), dict):
            grid.pop("left_out", None)  # it names models
    return Params.checked(values, str(layout.PARAMS))


def run_fallible(stage: str, params: Params, target: list[str]) -> int:
    # If DVC alone was killed, its stage may still be running. Wait, and reuse what it made.
    lock = layout.lock(stage, *target)
    lock.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(lock):
        status = _call(f"stages.{_FALLIBLE[stage]}", params, *target)
        STATUS.write(layout.status(stage, *target), status)
    if status.state in (FAILED, UNOBTAINABLE):
        print(f"{status.state.capitalize()}: {status.reason}", file=sys.stderr)
    return 0


if __name__ == "__main__":
    # A stage is short, and would spend a third of its time searching its imports for garbage.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    try:
        with ending_on_signals():
            sys.exit(main())
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
