"""Python, the command line and params.yaml take the same reading options."""

import inspect
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

import tggbench
from tggbench.cli.reading import for_generated, reads_graph
from tggbench.experiments.params import DatasetParams


def defaults(function):
    parameters = inspect.signature(function).parameters.values()
    return {p.name: p.default for p in parameters if p.kind is p.KEYWORD_ONLY}


def from_flags(*flags):
    app, seen = typer.Typer(), []
    app.command()(reads_graph(lambda reading: seen.append(reading)))
    assert CliRunner().invoke(app, flags).exit_code == 0
    return seen[0]


def test_the_routes_have_the_same_options_and_defaults_in_one_order():
    keywords = list(defaults(tggbench.load).items())
    assert list(from_flags().items()) == keywords
    assert list(DatasetParams().model_dump().items()) == [("path", None), *keywords]
    assert defaults(tggbench.load_generated) == {"times": None, **for_generated(from_flags())}


def test_the_routes_give_one_graph(write):
    path = write("a;b;c;w\nx;Я;0,5;2\nx;y;9,5;3\n".encode("cp1251"))
    given = {"columns": "a,b,c", "snapshots": 4, "weights": "w", "encoding": "cp1251"}
    flags = [f"--{name}={value}" for name, value in given.items()]
    graph = tggbench.load(source=path, drop_empty=True, **given)
    assert (graph.num_snapshots, graph.node_ids) == (2, ("x", "y", "Я"))
    assert tggbench.load(path, **from_flags("--drop-empty", *flags)) == graph
    assert DatasetParams(path=str(path), drop_empty=True, **given).load("mine") == graph


def test_load_shows_plain_types_and_refuses_other_keywords():
    assert "snapshots: int | None = None" in str(inspect.signature(tggbench.load))
    with pytest.raises(TypeError, match=r"^load\(\) got an unexpected keyword argument 'bins'"):
        tggbench.load("x.csv", bins=3)


def test_the_flags_import_nothing_heavy():
    code = "import sys, tggbench.cli.main; assert not {'numpy', 'pydantic'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
