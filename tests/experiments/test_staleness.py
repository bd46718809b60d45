"""Which edits make which stages stale."""

import ast
import json
import re
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest

import tggbench
from tggbench.experiments import layout, provenance, tracking
from tggbench.experiments.params import read_params
from tggbench.experiments.stages import plan
from tggbench.generators.registry import generator_class
from tggbench.metrics.groups import Catalogue

from project import Project

PACKAGE = Path(tggbench.__file__).parent
MODELS = ["tigger", "dymond", "damnets", "age", "d2g2"]
GENERATION = {f"models/{name}" for name in [*MODELS, "controls"]}
# Loads a stage as its command does, and then all that its work imports on the way.
_RUN = """
import json, sys
from tggbench.experiments import __main__, layout, tracking
from tggbench.experiments.params import read_params
from tggbench.experiments.stages import audit, datasets
params = read_params()
datasets._build("example", params.datasets["example"], [])
audit._audit(params, "example", "dymond")
print(json.dumps([m.__file__ for name, m in sys.modules.items() if name.startswith("tggbench")]))
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    project = Project(tmp_path)
    project.params["models"] = {name: {} for name in MODELS}
    project.params["evaluation"]["metrics"] = list(Catalogue().names)
    project.write_params()
    monkeypatch.chdir(tmp_path)
    return project


@pytest.fixture
def stale_after(project, monkeypatch):
    """The stamps that change when files of ours get other hashes."""
    params, hash_of = read_params(), cache(provenance.sha256_of)

    def stamps(edited):
        written = {}
        monkeypatch.setattr(provenance, "sha256_of", lambda f: hash_of(f) + "!" * (f in edited))
        monkeypatch.setattr(plan, "write_text", written.__setitem__)
        plan.plan(params)
        return {(path.relative_to(layout.PLAN).as_posix(), text) for path, text in written.items()}

    before = stamps([])
    return lambda *files: {name for name, _ in stamps([PACKAGE / f for f in files]) - before}


def imported_by(module):
    """By reading the import statements, in functions too."""
    found, waiting = set(), [module]
    while waiting:
        path = PACKAGE.parent.joinpath(*(name := waiting.pop()).split("."))
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        # Logging to MLflow cannot change a result, so a change there must not rerun a fit.
        counts = name.startswith("tggbench") and not name.startswith(tracking.__name__)
        if file.is_file() and file not in found and counts:
            found.add(file)
            waiting.append(name.rpartition(".")[0] or name)
            for node in imports_in(file):
                waiting += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
    return found


@cache
def imports_in(file):
    tree = ast.parse(file.read_text())
    tree.body = [
        node
        for node in tree.body
        if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING")
    ]
    return [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)]


@pytest.mark.parametrize(
    "stage", ["datasets", "generation", "scoring", "audit", "sensitivity", "kernel", "reporting"]
)
def test_a_stage_depends_on_every_module_that_it_imports(stage):
    assert set(provenance.stage_files(stage)) >= imported_by(f"tggbench.experiments.stages.{stage}")


@pytest.mark.slow
def test_and_on_all_that_a_real_audit_loads(project):
    project.params["models"] = {"dymond": {}}
    project.params["controls"] = {}
    project.write_params()
    loaded = {*map(Path, json.loads(subprocess.check_output([sys.executable, "-c", _RUN])))}
    kinds = [read_params().contenders("dymond")[0].kind, *provenance.scorers_of(None)]
    hashed = {*provenance.stage_files("audit", kinds), *provenance.stage_files("datasets")}
    assert loaded - hashed == set()


def test_no_import_below_the_command_line_hides_behind_a_lazy_name():
    lazy = re.compile(
        r"^ *(import tggbench$|from tggbench import|from tggbench.kernel import (.*))", re.MULTILINE
    )
    for file in set(PACKAGE.rglob("*.py")) - set(PACKAGE.glob("cli/*.py")):
        for _, names in lazy.findall(file.read_text()):
            assert names, file
            assert {*names.split(", ")}.isdisjoint(tggbench.kernel.__all__), file


@pytest.mark.parametrize("model", MODELS)
def test_editing_one_model_reruns_that_model_alone(stale_after, model):
    files = {*(PACKAGE / "generators" / model).rglob("*.py")}
    assert stale_after(*files) == {f"models/{model}"}
    assert files <= {*provenance.stage_files("generation", [generator_class(model)])}


@pytest.mark.parametrize(
    ("file", "stale"),
    [
        ("io/parsing/binning.py", {"analyses", "scoring", "datasets/example", *GENERATION}),
        ("io/readers/text.py", {"analyses", "scoring", "datasets/example", *GENERATION}),
        ("metrics/fidelity/spectrum.py", {"analyses", "scoring"}),
        ("metrics/privacy/copying/search.py", {"analyses", "scoring"}),
        ("metrics/networks/cells.py", {"analyses", "scoring"}),
        ("kernel/classification.py", {"analyses"}),
        ("report/templates/style.css", {"analyses"}),
        ("generators/neural/stepwise.py", {"models/age", "models/damnets"}),
        ("cli/evaluate.py", set()),
    ],
)
def test_other_edits(stale_after, file, stale):
    assert stale_after(file) - {"report"} == stale


def test_the_report_follows_its_templates(stale_after):
    assert "report" in stale_after("report/templates/parts.html")
