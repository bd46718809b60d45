"""From a private graph to a folder that may be handed to others."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from tggbench.analyses.vetting import Vetting, metrics_for, vet
from tggbench.errors import InputError, reason_for
from tggbench.generators.base import Generator, checked_seed
from tggbench.generators.new_nodes import under_new_ids
from tggbench.generators.registry import Model, is_ours, keeps_only_totals, recipe_of
from tggbench.graph import TemporalGraph
from tggbench.io.storage.files import require_writable, require_writable_folder
from tggbench.loading import load
from tggbench.metrics.conditions import Condition, conditions_on
from tggbench.report.handover import Handover
from tggbench.report.page import is_private_report, require_page_name, write_private_report
from tggbench.results import Result

log = logging.getLogger(__name__)

_MAY_REMEMBER = (
    "%s may remember real pairs, and the checks miss some disguised copies. likeness keeps none."
)


@dataclass(frozen=True)
class Release:
    """What became of a release. All but ``folder`` is private.

    Examples:
        >>> import tggbench
        >>> outcome = tggbench.release(tggbench.datasets.community_decay(), "handed-over")
        >>> outcome.folder.name, outcome.private_report.name, list(outcome.failures)
        ('handed-over', 'handed-over.private.html', [])
    """

    folder: Path | None
    """The folder to share, or None if it was refused."""
    result: Result | None = None
    """The scores against the original. With a guarantee, None if there could be none."""
    failures: Sequence[str] = ()
    """The checks that were not met."""
    private_report: Path | None = None
    """The page with the scores, if one was written."""


class ReleaseRefusedError(Exception):
    """A check failed or had no value, so nothing was written to the folder.

    Args:
        release: The scores and the failed checks. It is kept as ``release``.

    Examples:
        >>> import tggbench
        >>> try:
        ...     tggbench.release(tggbench.datasets.community_decay(), "leak", "copy")
        ... except tggbench.ReleaseRefusedError as error:
        ...     print(error.release.folder, len(error.release.failures) > 0)
        None True
    """

    def __init__(self, release: Release) -> None:
        super().__init__(release)
        self.release = release

    def __str__(self) -> str:
        return " ".join(f"Not met: {failure}" for failure in self.release.failures)


def release(
    original: TemporalGraph | str | os.PathLike[str],
    folder: str | os.PathLike[str],
    model: Model = "likeness",
    *,
    epsilon: float | None = None,
    require: str | Sequence[str] = (),
    private_report: str | os.PathLike[str] | None = None,
    seed: int = 0,
    device: str = "auto",
) -> Release:
    """Write a synthetic graph under new ids, its report and ``release.json`` to a new folder.

    The graph is first checked for copying. Passing the checks does not prove it safe to share.

    Args:
        original: The private graph, or a dataset's name or a file for ``load``.
        folder: A folder that is empty or does not exist yet.
        model: The generator: a name, ``"package.module:Class"``, a class or an instance.
        epsilon: The budget of differential privacy, for ``likeness``. The folder then holds only
            what the guarantee covers, and is written whatever the checks say: they only inform you.
        require: Further conditions that the graph must meet, such as ``"summary/error<0.1"``.
        private_report: The page for the scores, which must lie outside the folder. By default it is
            ``FOLDER.private.html``.
        seed: The seed of the fit, the sample, the new ids and the checks.
        device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it helps.

    Returns:
        The folder, the scores and the private report.

    Raises:
        ReleaseRefusedError: Without a guarantee, a check failed or had no value.
        InputError: The folder is not empty, or the model cannot give the guarantee.

    Examples:
        >>> import tggbench
        >>> outcome = tggbench.release(tggbench.datasets.community_decay(), "share")
        >>> (outcome.folder / "release.json").exists()
        True
    """
    generator, seed = _generator(model, epsilon), checked_seed(seed)
    texts = [require] if isinstance(require, str) else list(require)
    asked = conditions_on(metrics_for([*map(Condition.parse, texts)]), texts)
    folder = Path(folder)
    report = checked_destinations(folder, private_report)
    real = load(original)

    sample = generator.fit(real, seed=seed, device=device).sample(seed)
    if parts := [n for n in ("labels", "features") if getattr(real, n) is not None]:
        log.warning(
            "The node %s stay out of a release: no check examines them.", " and ".join(parts)
        )
    if real.flows is not None and real.interactions is None:
        log.warning("The weights stay out of a release. --interactions makes amounts.")
    if not keeps_only_totals(generator):
        log.warning(_MAY_REMEMBER, generator.name)
    shared = under_new_ids(_rows_alone(sample), seed)
    handover = Handover(shared, generator, seed)
    if handover.guarantee is None:
        vetting = vet(real, sample, generator, asked, seed)
        outcome = _told(vetting, report, "was refused" if vetting.failures else "was written")
        if vetting.failures:
            raise ReleaseRefusedError(outcome)
        _write(replace(handover, result=outcome.result, conditions=vetting.conditions), folder)
        return replace(outcome, folder=folder)

    # The folder comes first, so that not even a failure of the checks can decide on it.
    _write(handover, folder)
    try:
        vetting = vet(real, sample, generator, asked, seed)
        return replace(_told(vetting, report, "was written whatever they say"), folder=folder)
    except Exception as error:
        log.warning("The release is written, but could not be scored. %s", reason_for(error))
        return Release(folder)


def checked_destinations(folder: Path, report: str | os.PathLike[str] | None) -> Path:
    """Refuse a bad folder or private report, and give the report's path."""
    real = Path(os.path.realpath(folder))
    # A stranger's file in it would leave with the release, and an older release would be lost.
    if real.exists() and (not real.is_dir() or any(real.iterdir())):
        raise InputError(f"{folder} exists and is not an empty folder. Choose a new one.")
    beside = folder if folder.name not in ("", "..") else real
    path = Path(report) if report else beside.with_name(f"{beside.name}.private.html")
    if Path(os.path.realpath(path)).is_relative_to(real):
        raise InputError(f"The private report must lie outside {folder}, which is to be shared.")
    require_page_name(path)
    require_writable_folder(folder)
    require_writable(path)
    if path.exists() and not is_private_report(path):
        raise InputError(f"The private report would replace {path}. Move that, or name another.")
    return path


def _generator(model: Model, epsilon: float | None) -> Generator:
    kind, settings = recipe_of(model)
    if epsilon is not None:
        if not (is_ours(kind) and "epsilon" in kind.settings_type.model_fields):
            raise InputError(f"{kind.name} gives no guarantee. Use likeness, or leave out epsilon.")
        if settings.get("epsilon") not in (None, epsilon):
            raise InputError(f"epsilon is given as both {settings['epsilon']} and {epsilon}.")
        settings = settings | {"epsilon": epsilon}
    return kind(**settings)


def _rows_alone(sample: TemporalGraph) -> TemporalGraph:
    if sample.interactions is None:
        return sample.with_events(sample.events, sides=sample.sides)
    return sample.with_interactions(sample.interactions, features=None, labels=None)


def _told(vetting: Vetting, report: Path, fate: str) -> Release:
    remarks = [f"Not met: {failure}" for failure in vetting.failures] or ["All checks were met."]
    write_private_report(vetting.results, report, [*remarks, f"The release {fate}."])
    return Release(None, vetting.results[0], vetting.failures, report)


def _write(handover: Handover, folder: Path) -> None:
    """All of the folder's files or none. It is whole once it holds ``release.json``."""
    was_there = folder.exists()
    try:
        handover.write(folder)
    except BaseException:
        with suppress(OSError):
            for name in Handover.FILES:
                (folder / name).unlink(missing_ok=True)
            if not was_there:
                folder.rmdir()
        raise
