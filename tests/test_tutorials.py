"""The tutorials' own code and commands run, and print what the pages show."""

import io
import json
import logging
import os
import re
import runpy
import shlex
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

import pytest
from experiments.conftest import in_one_process, without_figures  # noqa: F401
from jupyter_client.manager import run_kernel

from tggbench.cli.main import main
from tggbench.experiments.__main__ import main as run_stage

ROOT = Path(__file__).parents[1]
TUTORIALS = ROOT / "docs/tutorials"
PUBLISHED = ROOT / "paper/results/collegemsg.json"
_REBUILD = runpy.run_path(str(TUTORIALS / "rebuild.py"))
steps = _REBUILD["steps"]
_DECIMAL = r"\d+\.\d+"


def assert_shows(printed, shown, tolerance=0.001):
    """`...` stands for anything. Spacing and durations may differ, and decimals a little."""

    def plain(text):
        return re.sub(r"\b[\d.]+ s\b", "a while", " ".join(re.sub("─+", "─", text).split()))

    parts = [re.split(_DECIMAL, part.strip()) for part in plain(shown).split("...")]
    pattern = ".*?".join(r"(\d+(?:\.\d+)?)".join(map(re.escape, part)) for part in parts)
    found = re.fullmatch(pattern, plain(printed))
    assert found, printed
    expected = [*map(float, re.findall(_DECIMAL, plain(shown)))]
    assert [*map(float, found.groups())] == pytest.approx(expected, abs=tolerance), printed


@pytest.mark.parametrize(
    "printed", ["a 0.6 b 3 c", "a 0.5 b 4 c", "a 0.5 B 3 c", "b 3 a 0.5 c", "a 0.5 b 3 c d"]
)
def test_other_output_is_noticed(printed):
    assert_shows("a  0.5004 and\nb 3 c", "a 0.5 ... b 3 c")
    with pytest.raises(AssertionError):
        assert_shows(printed, "a 0.5 ... b 3 c")


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@contextmanager
def terminal():
    """Both streams, in the order of writing."""
    with redirect_stdout(screen := io.StringIO()), redirect_stderr(screen):
        yield screen


def lines_of(step):
    return [shlex.split(line) for line in step.code.replace("\\\n", "").splitlines()]


def run_program(words):
    ended = subprocess.run(words, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(ended.stdout)
    return ended.returncode


def run_here(words):
    """Our own commands run in this process, to save starting Python."""
    if words[0] != "tggbench":
        return run_program(words)
    with pytest.raises(SystemExit) as ended:
        main(words[1:])
    return ended.value.code


def run_with_one_fit(step, names, capsys):
    exec(step.code.replace("fits=3", "fits=1"), names)
    return capsys.readouterr().out


def test_compare_with_one_fit(capsys):
    names = {"__name__": "__main__"}
    for step in steps("compare.md")[:-1]:
        printed = run_with_one_fit(step, names, capsys)
        if "ranking()" in step.code:  # one fit gives an order, but no ranks
            assert re.findall(r"(?m)^\d +(\S+)", printed) == re.findall(
                r"(?m)^\d +(\S+)", step.shown
            )
        else:
            assert_shows(printed, step.shown or "", tolerance=0.025)
    assert "cheater" in Path("report.html").read_text()


def test_compare_joins_the_published_results(capsys):
    shutil.copy(PUBLISHED, ".")
    load, define, *_, join = steps("compare.md")
    names = {"__name__": "__main__"}
    for step in (load, define, join):
        run_with_one_fit(step, names, capsys)
    ranking = {row["name"]: row for row in names["everything"].ranking()}
    assert ranking["tigger"]["rank"]
    assert 0 < ranking["chatter"]["mean"] < ranking["random"]["mean"]
    assert "chatter" in Path("everything.html").read_text()


def test_the_notebook_is_the_page():
    stored = json.loads((TUTORIALS / "compare.ipynb").read_text())
    assert stored == _REBUILD["notebook"](), "Run: python docs/tutorials/rebuild.py compare.ipynb"
    code = ["".join(c["source"]) + "\n" for c in stored["cells"] if c["cell_type"] == "code"]
    page = (TUTORIALS / "compare.md").read_text()
    assert code == re.findall(r"```python\n(.*?)```", page, re.DOTALL)


@pytest.mark.slow
def test_the_notebook_in_a_jupyter_kernel(tmp_path, monkeypatch):
    for variable in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / "jupyter"))
    cells = json.loads((TUTORIALS / "compare.ipynb").read_text())["cells"]
    with run_kernel(cwd=tmp_path) as kernel:
        for cell in (cell for cell in cells if cell["cell_type"] == "code"):
            code, messages = "".join(cell["source"]), []
            if PUBLISHED.name in code:
                shutil.copy(PUBLISHED, ".")
            reply = kernel.execute_interactive(code, output_hook=messages.append)["content"]
            assert reply["status"] == "ok", reply["traceback"]
            streams = [m["content"] for m in messages if m["content"].get("name") == "stdout"]
            printed = "".join(stream["text"] for stream in streams)
            for shown in cell["outputs"]:
                assert_shows(printed, shown["text"])
    assert re.search(r"chatter +\d", printed), "It has no rank among the published models."


def test_share():
    Path("docs").symlink_to(ROOT / "docs")
    for step in steps("share.md"):
        with terminal() as screen:
            status = max(map(run_here, lines_of(step)))
        assert status == ("Refused" in step.shown), screen.getvalue()
        # The noise of a private fit takes no seed.
        assert_shows(screen.getvalue(), step.shown, 0.2 if "--epsilon" in step.code else 0.001)
    assert not Path("renamed").exists()
    report = Path("share/report.html").read_text()
    assert "no privacy guarantee" in report
    assert "What it reveals of the real data" in report
    assert json.loads(Path("guaranteed/release.json").read_text())["guarantee"]["epsilon"] == 3


@pytest.fixture
def clone(tmp_path, monkeypatch):
    for name in ("Makefile", "dvc.yaml", "dvc.lock", "tuned.yaml", "data.dvc", ".gitignore"):
        shutil.copy(ROOT / name, ".")
    shutil.copytree(ROOT / "data", "data")
    Path(".dvc").mkdir()
    shutil.copy(ROOT / ".dvc/config", ".dvc")
    subprocess.run(["git", "init", "-q"], check=True)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / ".dvc/tmp/site"))
    # It takes this environment as installed.
    monkeypatch.setenv("MAKEFLAGS", f"--no-print-directory INSTALLED= VENV={sys.prefix}")


def follow_track(run):
    params = Path("params.yaml")
    for step in steps("track.md"):
        if step.language == "yaml":
            params.write_text(step.code)
        elif step.language == "diff":
            old, new = (line[1:] for line in step.code.splitlines())
            params.write_text(params.read_text().replace(old, new))
        else:
            with terminal() as screen:
                status = max(map(run, lines_of(step)))
            assert status == 0, screen.getvalue()
            # The test serves on a free port, and its store may hold another experiment.
            printed = re.sub(r":\d+/tggbench/\d", ":5000/tggbench/1", screen.getvalue())
            assert_shows(printed, step.shown)


@pytest.mark.filterwarnings("ignore:_NoneStep.value")
@pytest.mark.usefixtures("clone", "in_one_process", "without_figures")
def test_track_in_one_process(monkeypatch, empty_store):
    """The real DVC decides what to run. `make` is replaced by what it would call."""
    from dvc.repo import Repo

    def stage(*words):
        with monkeypatch.context() as patch:  # DVC knows its own locks by sys.argv
            patch.setattr(sys, "argv", ["stage", *words])
            return run_stage() or 0

    def command_of_dvc(_shell, command, **_):
        assert stage(*command.removeprefix("python -m tggbench.experiments").split()) == 0

    def run(words):
        for name in ("dvc", "tggbench"):
            handlers = [logging.StreamHandler(sys.stdout)] * (name == "dvc")
            monkeypatch.setattr(logging.getLogger(name), "handlers", handlers)
        match words:
            case ["make"]:
                with Repo() as repo:
                    repo.reproduce("dvc.yaml")
                return 0
            case ["make", "tune", *variables]:
                line = "tggbench tune {DATASET} --model {MODEL} --trials {TRIALS} --profile ."
                return run_here(line.format_map(dict(v.split("=") for v in variables)).split())
            case ["make", "ui"]:
                return stage("ui", "--port", "0")
        return run_program(words)

    shutil.copytree(empty_store, "mlruns")
    monkeypatch.setattr("dvc.stage.run._run", command_of_dvc)
    monkeypatch.setattr("tggbench.experiments.__main__.show_notices", lambda: None)
    monkeypatch.setattr("tggbench.experiments.tracking.ui._run_server", lambda *a: a[-1].close())
    follow_track(run)


@pytest.mark.slow
@pytest.mark.usefixtures("clone")
def test_track_as_written():
    follow_track(lambda words: visit(words) if words == ["make", "ui"] else run_program(words))


def visit(command):
    """Open the first address that the server prints, and stop it."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with subprocess.Popen(
        [*command, f"PORT={port}"], text=True, stdout=subprocess.PIPE, start_new_session=True
    ) as server:
        try:
            print(opening := "".join(server.stdout.readline() for _ in range(3)))
            with build_opener(ProxyHandler({})).open(opening.split()[-1], timeout=300) as page:
                assert "privacy/copied" in page.read().decode()
        finally:
            os.killpg(server.pid, signal.SIGTERM)
    return 0
