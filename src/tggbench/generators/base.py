"""The contract that every generator and control keeps."""

import logging
import os
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from tggbench.arrays import AnyArray
from tggbench.errors import InputError
from tggbench.generators.dressing import Dressing
from tggbench.generators.guarantee import Guarantee
from tggbench.generators.resume_file import ResumeFile
from tggbench.generators.search import SearchSpace
from tggbench.graph import MAX_SNAPSHOTS, TemporalGraph, require_graph
from tggbench.io.storage.formats import Format
from tggbench.io.storage.stored import pack, unpack
from tggbench.plugins import address_of
from tggbench.settings import Settings
from tggbench.training.devices import check_device
from tggbench.training.listening import watchers
from tggbench.training.options import FitOptions, TrainWith, applying, listed

if TYPE_CHECKING:
    from pytorch_lightning import Callback
    from pytorch_lightning.loggers import Logger

log = logging.getLogger(__name__)

CHECKPOINT = Format("tggbench-checkpoint", 2)
_UNDRESSED = Format(CHECKPOINT.name, 1)
"""Earlier releases open this one."""
_SIZE_LIMITS = {"snapshots": (1, MAX_SNAPSHOTS), "nodes": (2, 100_000_000)}
_FAR_FACTOR, _FAR_EDGES = 2, 20
"""A sample is far from the real size if it misses by this factor, and by this many edges."""


class Generator(ABC):
    """Takes settings when made, data in ``fit``, and a seed in ``sample``.

    Equal seeds give equal graphs, also after saving and loading. Sampling never changes the fit,
    and a second ``fit`` starts afresh. A subclass writes ``_fit`` and ``_sample``, and to be saved,
    ``_state`` and ``_restore``. Callers read its declarations, never its name.

    Args:
        **settings: A value for any field of the subclass's ``settings_type``. They are kept in
            ``settings``.

    Examples:
        >>> import tggbench
        >>> class Backwards(tggbench.Generator):
        ...     given, is_random = ("the edges",), False
        ...
        ...     def _fit(self, graph, seed):
        ...         self.events = graph.events
        ...
        ...     def _sample(self, seed, mode):
        ...         last = self.template.num_snapshots - 1
        ...         return self.template.with_events([(u, v, last - t) for u, v, t in self.events])
        >>> real = tggbench.TemporalGraph([(0, 1, 0), (1, 2, 1)])
        >>> Backwards().fit(real).sample().events.tolist()
        [[1, 2, 0], [0, 1, 1]]
    """

    name: ClassVar[str]
    """Stored in checkpoints. By default ``module:Class``."""
    settings_type: ClassVar[type[Settings]] = Settings
    """The class that declares and validates its settings."""
    modes: ClassVar[tuple[str, ...]] = ("full",)
    """``full`` draws a whole series, ``one-step`` each snapshot given the real one before."""
    makes_features: ClassVar[bool] = False
    """Its samples have node features."""
    makes: ClassVar[tuple[str, ...]] = ()
    """What a sample has beyond its edges. ``features`` here and ``makes_features`` say the same."""
    given: ClassVar[tuple[str, ...]] = ()
    """What a sample takes from the original as it is, and so earns no credit for."""
    keeps_node_ids: ClassVar[bool] = True
    """A generated node stands for the real node of the same id."""
    keeps_only_totals: ClassVar[bool] = False
    """A fit keeps no id, no pair and no value of one node's own."""
    uses_gpu: ClassVar[bool] = False
    """The ``device`` of ``fit`` matters to it."""
    is_control: ClassVar[bool] = False
    """It is a yardstick made from the original, and is never ranked."""
    is_random: ClassVar[bool] = True
    """Different seeds give different graphs."""
    sample_sizes: ClassVar[tuple[str, ...]] = ()
    """Which of ``snapshots`` and ``nodes`` a sample may choose. ``_sample`` gets those given."""
    has_validation_loss: ClassVar[bool] = False
    """``fit`` logs the curve ``validation/loss``, and keeps the weights of its lowest point."""
    search_space: ClassVar[SearchSpace] = {}
    """For tuning: a ``Range`` or a list of choices for each setting that may vary."""
    budget_settings: ClassVar[tuple[str, ...]] = ()
    """Those that set the length of training. Tuning never raises them."""
    sampling_settings: ClassVar[tuple[str, ...]] = ()
    """Those that ``fit`` does not read, so that tuning can vary them on one fit."""
    check_settings: ClassVar[Mapping[str, Any]] = {}
    """Tiny sizes, with which ``tggbench check`` runs in seconds."""

    guarantee: Guarantee | None = None
    """Set by the constructor where the settings make a fit differentially private."""
    fit_device: str | None = None
    """Where the last fit ran. None if that is not known."""
    _real_edges: int | None = None
    _dressing: Dressing | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "name" not in vars(cls):
            cls.name = address_of(cls)
        if "makes_features" not in vars(cls):
            cls.makes_features = "features" in cls.makes
        others = tuple(part for part in cls.makes if part != "features")
        cls.makes = ("features",) * cls.makes_features + others

    def __init__(self, /, **settings: Any) -> None:
        self.settings = self.settings_type.checked(settings, self.name)
        self.device = "auto"
        self.curves: dict[str, list[float]] = {}
        """What the last fit logged, with one value for each check of its progress."""
        self.data_fingerprint: str | None = None
        """The fingerprint of the graph that was fitted or, with a guarantee, of ``template``."""
        self._template: TemporalGraph | None = None

    def fit(
        self,
        graph: TemporalGraph,
        *,
        seed: int = 0,
        device: str = "auto",
        callbacks: "Callback | Sequence[Callback] | None" = None,
        logger: "Logger | Sequence[Logger] | None" = None,
        trainer_options: Mapping[str, Any] | None = None,
        train_with: TrainWith | None = None,
        resume: str | os.PathLike[str] | None = None,
    ) -> Self:
        """Learn from a graph.

        Args:
            graph: The original.
            seed: The seed of the training.
            device: ``"cpu"``, ``"cuda"``, or ``"auto"`` to use a GPU where there is one and it
                helps.
            callbacks: Lightning callbacks, for the ``Trainer`` of each stage of the training.
            logger: One Lightning logger or several, for the same.
            trainer_options: Further keywords for each ``Trainer``.
            train_with: A function ``(module, batches)`` that runs each stage under a ``Trainer`` of
                your own.
            resume: A file in which a neural model keeps its progress. The fit carries on from there
                if the file exists, and deletes it at the end.

        Returns:
            This generator, fitted.

        Raises:
            InputError: The generator cannot learn from this graph, as when it has no edges.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> tggbench.generator("markov").fit(real, seed=1).fit_device
            'cpu'
        """
        require_graph(graph)
        # With a guarantee, even a refusal must not depend on the edges.
        if not (self.guarantee or graph.num_edges):
            raise InputError(f"{self.name} cannot be fitted on a graph with no edges.")
        if self.guarantee and graph.interactions is not None:
            raise InputError(
                "The guarantee does not cover direction, exact times or amounts. Leave out "
                "--interactions, or epsilon."
            )
        if self.guarantee and graph.bins and graph.bins.kept is not None:
            raise InputError(
                "The snapshots would show exactly when the real rows were, which the guarantee "
                "cannot cover. Leave out --drop-empty, or epsilon."
            )
        check_device(device)
        seed = checked_seed(seed)
        if device == "cuda" and not self.uses_gpu:
            log.warning("%s has no use for a GPU, and runs on the CPU.", self.name)
        options = FitOptions(
            listed(callbacks), listed(logger), trainer_options or {}, train_with, watchers()
        )
        if options.concern_lightning or resume is not None:
            options.settings = self._saved_settings()
        used, file = self._device_for(device), None
        if resume is not None:
            fit = {"model": self.name, "settings": options.settings, "seed": seed, "device": used}
            options.store = file = ResumeFile(Path(resume), fit | {"graph": graph.fingerprint})
        self.device, self.fit_device, self.curves, self.data_fingerprint = device, used, {}, None
        self._template = self._kept_of(graph)
        if self.guarantee:
            self.guarantee = self.guarantee.on(graph)
            self.guarantee.announce()
        with applying(options):
            self._fit(graph, seed)
        if options.concern_lightning and not options.has_trained:
            log.warning(
                "%s ran no Trainer, so it had no use for what was meant for one.", self.name
            )
        self._dressing = None
        if graph.interactions is not None and "times" not in self.makes:
            self._dressing = Dressing.fit(graph)
        self._real_edges = None if self.guarantee else graph.num_edges
        self.data_fingerprint = (self.template if self.guarantee else graph).fingerprint
        if file:
            file.delete()
        return self

    def _device_for(self, asked: str) -> str | None:
        """What an outside generator makes of ``auto`` is its own affair."""
        if not self.uses_gpu:
            return "cpu"
        return None if asked == "auto" else asked

    def could_be_of(self, graph: TemporalGraph) -> bool:
        """Tell whether it was fitted on a graph, as far as what it keeps can show.

        Args:
            graph: The graph in question.

        Returns:
            True if the fingerprints agree. A private fit keeps none of the edges, so it compares
            only the rest.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> model = tggbench.generator("markov").fit(real)
            >>> model.could_be_of(real), model.could_be_of(tggbench.TemporalGraph([(0, 1, 0)]))
            (True, False)
        """
        return self.data_fingerprint in (graph.fingerprint, self._kept_of(graph).fingerprint)

    def sample(
        self,
        seed: int = 0,
        *,
        mode: str | None = None,
        snapshots: int | None = None,
        nodes: int | None = None,
    ) -> TemporalGraph:
        """Draw a graph from the fitted generator.

        Args:
            seed: Equal seeds give equal graphs.
            mode: One of ``modes``, by default the first.
            snapshots: Another length than the original's, if ``sample_sizes`` allows it.
            nodes: Another number of nodes, if ``sample_sizes`` allows it.

        Returns:
            The generated graph. If the original has interactions, it has them too.

        Raises:
            InputError: It has not been fitted, or does not offer that mode or size.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> model = tggbench.generator("random").fit(real)
            >>> model.sample(seed=0) == model.sample(seed=0), model.sample(0) == model.sample(1)
            (True, False)
        """
        self._require_fitted()
        sizes = self.checked_sizes(snapshots=snapshots, nodes=nodes)
        sample = self._sample(checked_seed(seed), self.checked_mode(mode), **sizes)
        if not isinstance(sample, TemporalGraph):
            raise InputError(
                f"{self.name} gave a {type(sample).__name__}, not a TemporalGraph. Build one with "
                "with_events, or with tggbench.load."
            )
        self._remark_on_size(sample, sizes)
        if self._dressing is None or sample.interactions is not None:
            return sample
        if sample.bins is None and self.template.bins:  # an outside generator may know of none
            sample = sample.with_fields(bins=self.template.bins.resized(sample.num_snapshots))
        told = {"dressed": f"with {', '.join(self._dressing.makes)} from aggregate tables"}
        return self._dressing.dress(sample.with_fields(info=sample.info | told), seed)

    def _remark_on_size(self, sample: TemporalGraph, sizes: Mapping[str, int]) -> None:
        expected, made = None if sizes else self._real_edges, sample.num_edges
        low, high = sorted((made, expected or made))
        if not made or (high > _FAR_FACTOR * low and high - low >= _FAR_EDGES):
            real = f", and the original has {expected:,}" if expected else ""
            log.warning(
                "%s's sample has %s edges%s. %s", self.name, f"{made:,}", real, self._why_off_size()
            )

    def _why_off_size(self) -> str:
        if self.guarantee:
            return "The noise hid them all. A larger epsilon, or more data, would show some."
        return (
            "Its size follows from what it learned, so the data may be too little or too sparse "
            "for it, or the training too short. Try wider snapshots, or other settings."
        )

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a checkpoint for ``load_generator``. Without a guarantee, it is private data.

        Args:
            path: The file to write.

        Raises:
            InputError: It has not been fitted, or cannot be saved.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> tggbench.generator("markov").fit(real).save("markov.ckpt")
            >>> tggbench.load_generator("markov.ckpt").name
            'markov'
        """
        self._write_checkpoint(Path(path))
        self._announce_saved(path)

    def _announce_saved(self, path: str | os.PathLike[str]) -> None:
        if self.guarantee:
            log.warning("%s is covered by %s. %s", path, self.guarantee, self.guarantee.gap or "")
        else:
            log.warning("%s holds private data from the original graph. Share it as such.", path)

    @classmethod
    def can_be_saved(cls) -> bool:
        """Tell whether this kind of generator can write a checkpoint.

        Returns:
            True if it defines how to store its state.

        Examples:
            >>> import tggbench
            >>> tggbench.generator("markov").can_be_saved()
            True
        """
        return cls._state is not Generator._state

    def _write_checkpoint(self, path: Path) -> None:
        self._require_fitted()
        template, template_arrays = pack(self.template)
        header = {
            "model": self.name,
            "settings": self._saved_settings(),
            "data_fingerprint": self.data_fingerprint,
            "curves": self.curves,
            "fit_device": self.fit_device,
            "template": template,
            "real_edges": self._real_edges,
            **self._additions(),
        }
        arrays = {f"template.{key}": array for key, array in template_arrays.items()}
        arrays |= {f"state.{key}": array for key, array in self._state().items()}
        (CHECKPOINT if self._dressing else _UNDRESSED).write_archive(path, header, arrays)

    @classmethod
    def checked_mode(cls, mode: str | None) -> str:
        """Validate a mode before the slow work of fitting.

        Args:
            mode: ``"full"``, ``"one-step"``, or None for the default.

        Returns:
            The mode that ``sample`` would use.

        Raises:
            InputError: It is not among ``modes``.

        Examples:
            >>> import tggbench
            >>> tggbench.generator("previous").checked_mode(None)
            'one-step'
        """
        if mode is not None and mode not in cls.modes:
            raise InputError(f"{cls.name} has no mode {mode!r}. Use: {', '.join(cls.modes)}.")
        return mode or cls.modes[0]

    @classmethod
    def checked_sizes(cls, **sizes: int | None) -> dict[str, int]:
        """Validate the size of a sample before the slow work of fitting.

        Args:
            **sizes: ``snapshots`` and ``nodes``, as ``sample`` takes them.

        Returns:
            Those that are not None.

        Raises:
            InputError: One is out of range, or not among ``sample_sizes``.

        Examples:
            >>> import tggbench
            >>> tggbench.generator("likeness").checked_sizes(snapshots=50, nodes=None)
            {'snapshots': 50}
        """
        given = {name: size for name, size in sizes.items() if size is not None}
        for name, size in given.items():
            if name not in cls.sample_sizes:
                raise InputError(f"{cls.name} can only give the original's number of {name}.")
            least, most = _SIZE_LIMITS[name]
            if not isinstance(size, Integral) or not least <= size <= most:
                raise InputError(f"A sample has {least} to {most:,} {name}, not {size!r}.")
        return {name: int(size) for name, size in given.items()}

    @property
    def template(self) -> TemporalGraph:
        """The fitted graph's nodes and snapshots. ``template.with_events`` builds a sample."""
        if self._template is None:
            raise InputError(f"Call fit before using {self.name}.")
        return self._template

    @abstractmethod
    def _fit(self, graph: TemporalGraph, seed: int) -> None: ...

    @abstractmethod
    def _sample(self, seed: int, mode: str) -> TemporalGraph: ...

    def _state(self) -> Mapping[str, AnyArray]:
        raise InputError(f"{self.name} cannot be saved: it does not define _state and _restore.")

    def _restore(self, state: Mapping[str, AnyArray]) -> None:
        raise InputError(f"{self.name} cannot be loaded: it does not define _restore.")

    def _saved_settings(self) -> dict[str, Any]:
        return self.settings.model_dump(mode="json")

    def _additions(self) -> dict[str, Any]:
        """What this class learned beside the subclass's state, as JSON."""
        parts = {"guarantee": self.guarantee, "dressing": self._dressing}
        return {name: part.model_dump(mode="json") for name, part in parts.items() if part}

    def _restore_additions(self, stored: Mapping[str, Any]) -> None:
        if self.guarantee and stored.get("guarantee"):
            self.guarantee = Guarantee.model_validate(stored["guarantee"])
        if stored.get("dressing"):
            self._dressing = Dressing.from_json(stored["dressing"])

    def _kept_of(self, graph: TemporalGraph) -> TemporalGraph:
        return graph.with_events([], sides=graph.sides)

    def _require_fitted(self) -> None:
        if self.data_fingerprint is None:
            raise InputError(f"Call fit before using {self.name}.")

    @classmethod
    def _from_checkpoint(cls, header: Mapping[str, Any], arrays: Mapping[str, AnyArray]) -> Self:
        def section(prefix: str) -> dict[str, AnyArray]:
            return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}

        model = cls(**header["settings"])
        model._template = unpack(header["template"], section("template."))
        model._restore(section("state."))
        model._restore_additions(header)
        model._real_edges, model.fit_device = header.get("real_edges"), header.get("fit_device")
        model.curves, model.data_fingerprint = header["curves"], header["data_fingerprint"]
        return model


def checked_seed(seed: object) -> int:
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"A seed is a whole number from 0, not {seed!r}.")
    return int(seed)
