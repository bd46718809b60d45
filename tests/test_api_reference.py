"""Each public call's docstring gives its arguments, what it returns and an example."""

import ast
import doctest
import inspect
import re
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import griffe
import pytest

import tggbench
from tggbench.kernel.classification import ClassifySettings
from tggbench.kernel.forecasting import ForecastSettings
from tggbench.metrics.settings import EvaluationSettings

PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (tggbench, tggbench.datasets, tggbench.kernel, tggbench.report)
    for name in package.__all__
}
NODE_FIELDS = ["node_ids", "features", "labels", "sides"]
BEHIND_STARS = {
    "Evaluator": [*EvaluationSettings.model_fields],
    "evaluate": [*EvaluationSettings.model_fields, "device", "portraits", "memo"],
    "classify": [*ClassifySettings.model_fields],
    "forecast": [*ForecastSettings.model_fields],
    "Interactions.replace": [*inspect.signature(tggbench.Interactions).parameters],
    "TemporalGraph.from_interactions": NODE_FIELDS,
    "TemporalGraph.with_events": NODE_FIELDS,
    "TemporalGraph.with_fields": NODE_FIELDS,
    "TemporalGraph.with_interactions": NODE_FIELDS,
    "Generator.checked_sizes": ["snapshots", "nodes"],
    # These take what a subclass declares.
    "generator": [],
    "Generator": [],
}
"""The keywords that each ``**`` stands for."""


def ours(kind):
    return [base for base in kind.__mro__ if base.__module__.startswith("tggbench.")]


def members():
    for path, kind in PUBLIC.items():
        for base in ours(kind) if inspect.isclass(kind) else ():
            for name in vars(base):
                if not name.startswith("_"):
                    yield f"{path}.{name}", getattr(kind, name, None)


def is_property(member):
    return isinstance(member, property | cached_property)


# scikit-learn adds methods of its own to a subclass.
CALLS = PUBLIC | {
    path: member
    for path, member in members()
    if inspect.isroutine(member)
    and not is_property(member)
    and member.__module__.startswith("tggbench.")
}


def described_attributes(kind):
    """Those followed by a string, which the reference shows."""
    for base in ours(kind):
        for first, second in pairwise(ast.parse(inspect.getsource(base)).body[0].body):
            if isinstance(first, ast.AnnAssign) and isinstance(second, ast.Expr):
                yield first.target.id


def gaps(call):
    text = inspect.cleandoc(call.__doc__ or "")
    parsed = griffe.Docstring(text).parse("google", warnings=False)
    sections = {section.kind.value: section.value for section in parsed}
    is_class = inspect.isclass(call)
    is_plain_error = is_class and issubclass(call, Exception) and "__init__" not in vars(call)
    signature = inspect.Signature() if is_plain_error else inspect.signature(call)
    taken = {name: each for name, each in signature.parameters.items() if name != "self"}
    listed = {each.name.lstrip("*") for each in sections.get("parameters", ()) if each.description}
    known = listed | set(described_attributes(call) if is_class else ())

    yield from (f"no such argument as {name}" for name in sorted(listed - taken.keys()))
    for name, parameter in taken.items():
        # Pydantic's own, beside the fields.
        if name == "extra_data":
            continue
        if name not in known:
            yield f"argument {name}"
        if parameter.kind is parameter.VAR_KEYWORD:
            hidden = BEHIND_STARS.get(call.__qualname__, ["an entry in BEHIND_STARS"])
            named = {each.name for each in sections.get("other parameters", ())}
            yield from (f"keyword {n}" for n in hidden if n not in named and f"``{n}``" not in text)
    if not is_class and signature.return_annotation is not None and "returns" not in sections:
        yield "return"
    examples = doctest.DocTestParser().get_examples(text)
    run = [example for example in examples if not example.options.get(doctest.SKIP)]
    if "examples" not in sections or not run:
        yield "example"


@pytest.mark.parametrize("path", CALLS)
def test_a_public_call_gives_its_arguments_its_return_and_an_example(path):
    assert list(gaps(CALLS[path])) == []


def test_each_kind_of_gap_is_found():
    def call(first, second, **more) -> int:
        """Do it.

        Args:
            first: It is described.
            third: It is gone.
            **more: Whatever.

        Examples:
            >>> call(1, 2)  # doctest: +SKIP
        """

    assert list(gaps(call)) == [
        "no such argument as third",
        "argument second",
        "keyword an entry in BEHIND_STARS",
        "return",
        "example",
    ]
    assert {"tggbench.Results.load", "tggbench.Result.as_json"} < CALLS.keys()


def test_every_public_property_is_described():
    assert [path for path, each in members() if is_property(each) and not each.__doc__] == []


def test_every_public_name_stands_on_one_page():
    pages = Path(__file__).parents[1].glob("docs/api/*.md")
    shown = re.findall(r"^::: (\S+)", "".join(page.read_text() for page in pages), re.MULTILINE)
    assert sorted(shown) == sorted(PUBLIC)
