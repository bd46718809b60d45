"""The documentation's examples run, and its links lead somewhere."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

from tggbench.cli.main import main
from tggbench.metrics.catalogue import DIRECTIONS

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BRIEF_TRAINING = ["--set", "encoder.steps=2"]


def python_blocks(page):
    return re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL)


def commands(page):
    return re.findall(r"^tggbench (.*)", page.read_text(), re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if python_blocks(p) or commands(p)], ids=lambda page: page.name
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


def test_links_lead_to_files_and_headings():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / file if file else page
            assert target.is_file(), (page, file)
            if anchor:
                assert f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower(), anchor


def test_every_score_is_defined():
    pages = ("scores", "utility", "privacy", "nndr", "kernel")
    text = "".join((ROOT / f"docs/{page}.md").read_text() for page in pages)
    names = {
        name.partition("/")[2].replace("_features", "").replace("_std", "") for name in DIRECTIONS
    }
    assert [name for name in names if f"{name}`" not in text] == []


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
    assert (printed.count("passed"), "membership_auc" in printed) == (10, True)
