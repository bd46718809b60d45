"""The documentation's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest
from ruamel.yaml import YAML

import tggbench
from tggbench.cli.main import main
from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.collections import COLLECTIONS
from tggbench.metrics.groups import Catalogue

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md"))]
# By test_python_route.py and test_tutorials.py.
RUN_ELSEWHERE = [ROOT / "docs/python.md", *ROOT.glob("docs/tutorials/*.md")]
BRIEF_TRAINING = ["--set", "encoder.steps=2"]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    blocks = "".join(re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL))
    return re.findall(r"^tggbench (.*)", blocks, re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.*)", prose, re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page",
    [p for p in PAGES if (python_blocks(p) or commands(p)) and p not in RUN_ELSEWHERE],
    ids=lambda page: page.name,
)
def test_examples_run(page, tmp_path, monkeypatch, capsys):
    (tmp_path / "data").mkdir()
    shutil.copy(ROOT / "data/example.csv", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    for block in python_blocks(page):
        exec(block, {"__name__": "__main__"})
        assert capsys.readouterr().out
    for command in commands(page):
        with pytest.raises(SystemExit) as ended:
            main(shlex.split(command) + BRIEF_TRAINING * command.startswith("evaluate"))
        assert ended.value.code == 0, capsys.readouterr().err


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_every_dataset_and_public_name_is_listed():
    packages = (tggbench, tggbench.datasets, tggbench.kernel, tggbench.report)
    public = [name for package in packages for name in package.__all__]
    for page, names in (("datasets", [*DATASETS, *COLLECTIONS]), ("api/index", public)):
        text = (ROOT / f"docs/{page}.md").read_text()
        assert [name for name in names if not re.search(f"[`.]{name}`", text)] == []


def test_every_version_of_a_stored_format_is_listed_with_a_sample():
    source = "".join(path.read_text() for path in ROOT.glob("src/**/*.py"))
    formats = re.findall(r'Format\("([\w-]+)", (\d+)\)', source)
    page = (ROOT / "docs/compatibility.md").read_text()
    rows = dict(re.findall(r"^\| `(tggbench-\w+)` (.*)", page, re.MULTILINE))
    assert formats
    for name, latest in formats:
        assert all(f"[{v}](../tests/samples/" in rows[name] for v in range(1, int(latest) + 1))


def test_the_citation_names_this_release():
    citation = YAML(typ="safe").load(ROOT / "CITATION.cff")
    assert citation["version"] == tggbench.__version__


def test_every_score_is_defined():
    pages = ("scores", "utility", "privacy", "copying", "nndr", "kernel", "interactions")
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    names = {name.replace("_features", "").replace("_std", "") for name in Catalogue().scores}
    written = set(re.findall(r"`([\w/]+)`", text))
    assert [name for name in names if written.isdisjoint({name, name.partition("/")[2]})] == []


def test_the_worked_generator_passes_the_battery_and_is_audited(tmp_path, monkeypatch, capsys):
    (code,) = python_blocks(ROOT / "docs/your-generator.md")
    (tmp_path / "sticky.py").write_text(code)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    for command in ("check sticky:Sticky", "audit collegemsg --model sticky:Sticky"):
        with pytest.raises(SystemExit) as ended:
            main(command.split())
        assert ended.value.code == 0
    printed = capsys.readouterr().out
    assert (printed.count("passed"), "membership_auc" in printed) == (11, True)
