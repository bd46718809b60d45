"""The graph and the generator that a command line names, with or without a profile."""

from pathlib import Path

import tggbench
from tggbench.cli import options
from tggbench.cli.reading import Reading
from tggbench.errors import InputError, needing_pipeline


class Choice:
    """Settings are the defaults, then the profile's, then its tuned ones, then ``--set``."""

    def __init__(self, graph: str, reading: Reading, profile: Path | None) -> None:
        self._graph, self._reading, self._profile = graph, reading, None
        if profile is not None:
            if options.given(reading):
                raise InputError("With --profile, the reading options are those of params.yaml.")
            with needing_pipeline("--profile"):
                from tggbench.experiments.profiles import Profile
            self._profile = Profile.open(profile)

    def graph(self) -> "tggbench.TemporalGraph":
        if self._profile:
            return self._profile.graph(self._graph)
        return tggbench.load(self._graph, **self._reading)

    def generator(self, model: str, assignments: list[str] | None) -> "tggbench.Generator":
        settings = options.parse_assignments(assignments)
        if entry := self._profile and self._profile.find(model, self._graph):
            return entry.kind(**{**entry.given, **settings})
        return tggbench.generator(model, **settings)
