"""``Results``: a list of results, with each way of looking at them."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from tggbench.errors import InputError
from tggbench.io.storage.results import RESULTS
from tggbench.report import exports, grid_latex, page
from tggbench.report.comparisons import Comparison, comparisons_of
from tggbench.report.glance import rankings_of
from tggbench.report.grid import Choice, Given, grid_of
from tggbench.report.ranking import standings
from tggbench.report.records import checked_results, read_checked
from tggbench.report.tables import Table, tables_of
from tggbench.results import Analysis, Outcome, Result

if TYPE_CHECKING:
    import pandas

_COLUMNS = ("mode", "control", "seed", "fit_seed", "dataset", "state", "reason")
_WIDTH = 8
"""The columns of values that fit across a page with two columns of text."""


class Results(Sequence[Result]):
    """A sequence with a ``Result`` for each scored graph. It prints as a table.

    Add two to have them in one table, and slice one to keep a part.

    Args:
        results: The results.
        datasets: From the pipeline, what became of each dataset.
        analyses: From the pipeline, its audits, sensitivity analyses and kernel tasks.

    Examples:
        >>> import tggbench
        >>> real = tggbench.datasets.community_decay(block=5, steps=3)
        >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
        >>> kept = tggbench.Results(result for result in results if result.seed < 2)
        >>> len(results), len(kept), len(kept + results[2:])
        (3, 2, 3)
    """

    def __init__(
        self,
        results: Iterable[Result] = (),
        datasets: Mapping[str, Outcome] | None = None,
        analyses: Sequence[Analysis] = (),
    ) -> None:
        self._results, self.datasets, self.analyses = list(results), dict(datasets or {}), analyses

    @staticmethod
    def load(*paths: str | os.PathLike[str]) -> "Results":
        """Read results that this or an earlier release wrote.

        Args:
            *paths: Files from ``save``, the pipeline's ``results.json``, or what a command printed
                with ``--json``.

        Returns:
            The results of all the files, in order.

        Raises:
            InputError: A file is missing or damaged, or comes from a later release.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
            >>> results[:1].save("first.json")
            >>> results[1:].save("rest.json")
            >>> [result.seed for result in tggbench.Results.load("first.json", "rest.json")]
            [0, 1, 2]
        """
        results = Results()
        for path in map(Path, paths):
            stored = read_checked(path)
            with RESULTS.reading(path):
                results += Results(
                    map(Result.model_validate, stored["results"]),
                    {name: Outcome(**fields) for name, fields in stored["datasets"].items()},
                    [*map(Analysis.model_validate, stored["analyses"])],
                )
        return results

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON that ``load`` and ``tggbench report`` read. It may sketch real snapshots.

        Args:
            path: The file to write.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
            >>> results.save("results.json")
            >>> tggbench.Results.load("results.json")[0].scores == results[0].scores
            True
        """
        content = {
            "datasets": {name: outcome.as_json() for name, outcome in self.datasets.items()},
            "results": [result.as_json() for result in self],
            "analyses": [analysis.as_json() for analysis in self.analyses],
        }
        RESULTS.write_json(Path(path), content)

    def to_frame(self) -> "pandas.DataFrame":
        """Lay the results out for pandas.

        Returns:
            A DataFrame with a row for each result. Its columns are ``name``, ``mode``, ``control``,
            ``seed``, ``fit_seed``, ``dataset``, ``state``, ``reason`` and each score, which is NaN
            where it does not apply.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
            >>> results.to_frame()[["name", "seed", "state"]]
                 name  seed state
            0  random     0    ok
            1  random     1    ok
            2  random     2    ok
        """
        import pandas

        about = [
            {"name": r.name} | {column: getattr(r, column) for column in _COLUMNS} for r in self
        ]
        scores = pandas.DataFrame([result.scores for result in self], dtype=float)
        return pandas.DataFrame(about, columns=["name", *_COLUMNS]).join(scores)

    def ranking(self, mode: str | None = None) -> list[dict[str, Any]]:
        """Rank the models by ``summary/fidelity_error + privacy/copied``, lowest first.

        Models share a rank unless their intervals are apart. Controls, and models with fewer than
        three fits or no value, come last with no rank.

        Args:
            mode: ``"full"`` or ``"one-step"``, which are ranked apart. The default is full series
                if there are any.

        Returns:
            A dict for each model, with its ``name``, its ``rank``, the ``mean`` of the sum over the
            fits, and the ``low`` and ``high`` ends of its 95% interval. What it lacks is None.

        Raises:
            InputError: The results differ in their data or settings.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=20, steps=3, inside=0.3)
            >>> results = tggbench.compare(real, ["dymond"], controls=["copy"])
            >>> [(line["name"], line["rank"]) for line in results.ranking()]
            [('dymond', 1), ('copy', None)]
        """
        if len(comparisons := self._pooled()) > 1:
            raise InputError("These results differ in their data or settings. Rank each part.")
        chosen = ((found, mode or [*found.modes, "full"][0]) for found in comparisons)
        return [each.as_json() for found, its_mode in chosen for each in standings(found, its_mode)]

    def to_latex(
        self,
        scores: Choice | None = None,
        *,
        models: Choice | None = None,
        datasets: Choice | None = None,
        mode: str | None = None,
        given: Given | None = None,
        columns: int | None = None,
        decimals: int | None = None,
        label: str | None = None,
    ) -> str:
        r"""Typeset a table for a paper, with a line for each model and a column for each dataset.

        A cell holds the mean and the standard deviation over the fits. A model is bold if it
        leads every other shown by more than their two deviations together, and a control never
        is. Letters mark what a model is given and does not learn. Results that differ in their
        data, protocol or settings get separate columns. The table needs only booktabs.

        With no argument at all, this gives the report's tables instead: every score, for one
        dataset at a time. Those need booktabs and adjustbox.

        Args:
            scores: The scores to show, as a name, a list, or a dict from each name to its title.
                ``"ranking"``, the default, is ``summary/fidelity_error + privacy/copied``.
            models: The models and controls, in the same forms. The default is all of them.
            datasets: The datasets, in the same forms. The default is all that have a result.
            mode: ``"full"`` or ``"one-step"``. The default is full series if there are any.
            given: For a model's name, phrases for what it takes from the original, such as
                ``{"mine": ["the real degrees"]}``. They add to what a built-in generator declares.
                Any other model is marked as unknown until it is listed, if only with ``[]``.
            columns: The most columns of values in one table, 8 by default. The rest go into
                further tables.
            decimals: The decimal places. By default they suit each column's values.
            label: The LaTeX label of the first table. Further ones add ``-2``, ``-3`` and so on.

        Returns:
            LaTeX source, with a ``table*`` environment for each table.

        Raises:
            InputError: A name is not among the results. The message lists those that are.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> results = tggbench.compare(real, ["markov"], metrics="quality,temporal")
            >>> latex = results.to_latex({"summary/error": "Error"}, models=["markov", "copy"])
            >>> print(next(line for line in latex.splitlines() if "copy" in line))
            \textit{copy}\textsuperscript{b} & 0.000 &  \\
        """
        if all(
            a is None for a in (scores, models, datasets, mode, given, columns, decimals, label)
        ):
            return exports.as_latex(self._tables())
        grid = grid_of(self._pooled(), scores, models, datasets, mode, given)
        return grid_latex.as_latex(grid, _WIDTH if columns is None else columns, decimals, label)

    def write_report(self, path: str | os.PathLike[str]) -> list[Path]:
        """Write the report as one HTML page, with its tables beside it.

        Args:
            path: The page, whose name must end in ``.html``.

        Returns:
            Four paths: the page, and its tables as CSV, Markdown and LaTeX.

        Examples:
            >>> import tggbench
            >>> real = tggbench.datasets.community_decay(block=5, steps=3)
            >>> results = tggbench.compare(real, ["random"], metrics="temporal", controls=False)
            >>> [path.name for path in results.write_report("report.html")]
            ['report.html', 'report.tables.csv', 'report.tables.md', 'report.tables.tex']
        """
        return page.write_report(self, path, datasets=self.datasets)

    def _pooled(self) -> list[Comparison]:
        return comparisons_of(checked_results(self))

    def _tables(self) -> list[Table]:
        return [table for comparison in self._pooled() for table in tables_of(comparison)]

    def __len__(self) -> int:
        return len(self._results)

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> "Results": ...
    def __getitem__(self, index: Any) -> Any:
        return Results(self._results[index]) if isinstance(index, slice) else self._results[index]

    def __add__(self, other: "Results") -> "Results":
        datasets, analyses = self.datasets | other.datasets, [*self.analyses, *other.analyses]
        return Results([*self, *other], datasets, analyses)

    def __repr__(self) -> str:
        return exports.as_markdown(self._tables()) or "Results()"

    def _repr_html_(self) -> str:
        return page.template("notebook.html").render(
            rankings=[each for found in self._pooled() for each in rankings_of(found)],
            tables=self._tables(),
        )
