"""The Makefile's install, with stand-ins for Python, and imports on other systems."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
# It acts out a Python of the given version. A file `damaged` in its venv breaks every import.
_PYTHON = """#!/bin/sh
here=$(dirname "$0")
case "$*" in
  --version) echo Python 3.{minor} ;;
  *version_info*) exec "{real}" -S -c "import sys; sys.version_info = 3, {minor}; $2" ;;
  "-m venv --clear "*) rm -rf "$4"; mkdir -p "$4/bin"; cp "$0" "$4/bin/python" ;;
  "-m pip install "*)
    [ ! -e offline ] || exit 1
    echo "$*" >>pip.log; printf '#!/bin/sh\\n' >"$here/dvc"; chmod +x "$here/dvc" ;;
  "-c import "*) [ ! -e "$here/../damaged" ] ;;
esac
"""
# Our modules get no Unix library, and an os and a signal without what Windows lacks.
_AS_ON_WINDOWS = """
import builtins, importlib, pkgutil, types
import tggbench

UNIX = {"resource", "fcntl", "pwd", "grp", "termios", "tty", "pty"}
LACKING = {
    "os": "sysconf sched_getaffinity fork killpg getuid geteuid chown setxattr getloadavg uname",
    "signal": "SIGKILL SIGHUP SIGPIPE SIGALRM SIGUSR1 alarm pthread_kill",
}
usual = builtins.__import__

def as_on_windows(name, scope=None, *rest, **options):
    is_ours = (scope or {}).get("__name__", "").startswith("tggbench")
    if is_ours and name in UNIX:
        raise ModuleNotFoundError(name)
    module = usual(name, scope, *rest, **options)
    if is_ours and name in LACKING:
        kept = {k: v for k, v in vars(module).items() if k not in LACKING[name].split()}
        return types.SimpleNamespace(**kept)
    return module

builtins.__import__ = as_on_windows
for found in pkgutil.walk_packages(tggbench.__path__, "tggbench."):
    if found.name != "tggbench.__main__":
        importlib.import_module(found.name)
from tggbench.cli.main import main
main(["generate", *__import__("sys").argv[1:]])
"""


@pytest.fixture
def make(tmp_path):
    for name in ("Makefile", "install.sh", "pyproject.toml", "constraints.txt"):
        shutil.copy(ROOT / name, tmp_path)
    for name, minor in (("old", 9), ("new", 11)):
        (tmp_path / name).write_text(_PYTHON.format(minor=minor, real=sys.executable))
        (tmp_path / name).chmod(0o755)

    def make(python, venv=".venv", succeeds=True):
        command = ["make", "install", f"PYTHON=./{python}", f"VENV={venv}"]
        ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert (ended.returncode == 0) == succeeds == (tmp_path / venv / "installed").exists()
        return ended.stdout + ended.stderr

    return make


def test_an_old_python_is_refused_before_anything_is_made(make, tmp_path):
    assert "3.11 or later, and ./old is Python 3.9" in make("old", succeeds=False)
    assert not (tmp_path / ".venv").exists()


def test_a_venv_of_an_old_python_is_made_again_unless_it_is_the_users_own(make, tmp_path):
    for venv in (".venv", "mine"):
        subprocess.run(["./old", "-m", "venv", "--clear", venv], cwd=tmp_path, check=True)
    assert "Making it again" in make("new")
    assert "3.11" in (tmp_path / ".venv/bin/python").read_text()
    assert "Delete it, or name another" in make("new", "mine", succeeds=False)
    assert "3.9" in (tmp_path / "mine/bin/python").read_text()


def test_an_install_that_stopped_goes_on_and_a_finished_one_is_left(make, tmp_path):
    (tmp_path / "offline").touch()
    make("new", succeeds=False)
    (tmp_path / "offline").unlink()
    assert "Making it again" not in make("new")
    assert "Installing" not in make("old")
    assert len((tmp_path / "pip.log").read_text().splitlines()) == 2


def test_a_venv_that_has_stopped_working_is_made_again(make, tmp_path):
    make("new")
    (tmp_path / ".venv/bin/dvc").unlink()
    (tmp_path / ".venv/damaged").touch()
    assert "Making it again" in make("new")
    assert not (tmp_path / ".venv/damaged").exists()


def test_every_module_imports_and_a_command_runs_without_what_only_unix_has(tmp_path):
    arguments = [ROOT / "data/example.csv", "--model", "random", "-o", tmp_path / "fake.csv"]
    command = [sys.executable, "-c", _AS_ON_WINDOWS, *arguments]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    assert (tmp_path / "fake.csv").exists()
