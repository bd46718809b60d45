"""Overwriting keeps who may read a file, and what cannot be written is refused first."""

import os
import stat
import struct
import tempfile
from contextlib import contextmanager
from pathlib import Path

import numba
import pytest

import tggbench
from tggbench import InputError, compiled
from tggbench.io.storage.files import atomic_path, require_writable, write_text

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs modes and links")

GRAPH = tggbench.TemporalGraph([(0, 1, 0), (1, 2, 1)])
NOBODY = 65534
WRITERS = {
    "graph.npz": lambda path: tggbench.save(GRAPH, path),
    "graph.csv": lambda path: tggbench.save(GRAPH, path),
    "graph.parquet": lambda path: tggbench.save(GRAPH, path),
    "fit.ckpt": lambda path: tggbench.generator("random").fit(GRAPH).save(path),
    "results.json": lambda path: tggbench.Results().save(path),
}


def mode_of(path):
    return stat.S_IMODE(path.stat().st_mode)


def older(path, mode):
    path.write_text("older")
    path.chmod(mode)
    return path


@contextmanager
def ordinary_user():
    """The superuser may write anywhere."""
    if os.getuid():
        yield
        return
    os.setresuid(NOBODY, NOBODY, 0)
    try:
        yield
    finally:
        os.setresuid(0, 0, 0)


@pytest.fixture
def open_folder():
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        yield Path(folder)


@pytest.mark.parametrize("name", WRITERS)
def test_overwriting_keeps_the_mode_and_the_link(name, tmp_path):
    (tmp_path / "safe").mkdir()
    target, link = older(tmp_path / "safe" / "data", 0o600), tmp_path / name
    link.symlink_to("safe/data")
    WRITERS[name](link)
    assert link.readlink() == Path("safe/data")
    assert target.read_bytes() != b"older"
    assert mode_of(target) == 0o600
    assert [*target.parent.iterdir()] == [target]


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666, 0o750])
def test_the_temporary_file_is_never_more_readable_than_the_target(mode, tmp_path):
    path = older(tmp_path / "data", mode)
    with atomic_path(path) as temporary:
        assert not mode_of(temporary) & ~mode
        write_text(temporary, "newer")
        assert not mode_of(temporary) & ~mode
    assert (path.read_text(), mode_of(path)) == ("newer", mode)


def test_a_new_file_follows_the_umask_or_the_file_that_it_accompanies(tmp_path):
    (tmp_path / "usual").touch()
    with atomic_path(tmp_path / "new", like=tmp_path / "absent"):
        pass
    with atomic_path(tmp_path / "beside", like=older(tmp_path / "data", 0o640)):
        pass
    assert mode_of(tmp_path / "new") == mode_of(tmp_path / "usual")
    assert mode_of(tmp_path / "beside") == 0o640


def test_a_new_sidecar_is_as_private_as_its_table(tmp_path):
    tggbench.save(GRAPH, older(tmp_path / "graph.csv", 0o600))
    assert mode_of(tmp_path / "graph.csv.meta.json") == 0o600


def test_a_link_to_a_file_that_does_not_exist_yet_is_followed(tmp_path):
    (tmp_path / "link").symlink_to("later/data")
    write_text(tmp_path / "link", "newer")
    assert (tmp_path / "later" / "data").read_text() == "newer"


def test_an_access_list_is_kept(tmp_path):
    """Without its list, this file's mode of 640 would let the whole group read."""
    entries = [(1, 6, -1), (2, 4, NOBODY), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    listed = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
    path = older(tmp_path / "data", 0o600)
    try:
        os.setxattr(path, "system.posix_acl_access", listed)
    except (OSError, AttributeError):
        pytest.skip("needs a file system with access lists")
    write_text(path, "newer")
    assert os.getxattr(path, "system.posix_acl_access") == listed


@pytest.mark.skipif(os.name != "posix" or os.getuid() != 0, reason="needs the superuser")
def test_the_group_is_kept_or_else_loses_its_right_to_read(open_folder):
    path = older(open_folder / "data", 0o640)
    os.chown(path, NOBODY, 4321)
    write_text(path, "newer")
    assert (path.stat().st_uid, path.stat().st_gid, mode_of(path)) == (NOBODY, 4321, 0o640)
    with ordinary_user():
        write_text(path, "newest")
    assert (path.stat().st_gid, mode_of(path)) == (os.getgid(), 0o600)


@pytest.mark.parametrize("attempt", [require_writable, lambda path: write_text(path, "newer")])
@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("closed", "it is a folder"),
        ("closed/new/data", "Permission denied"),
        ("into_closed", "Permission denied"),
        ("kept", "it is read-only"),
        ("kept/data", "kept is a file"),
        ("pipe", "not an ordinary file"),
        ("loop", "symbolic links"),
        pytest.param("new/" + "long" * 99, "too long", id="long"),
    ],
)
def test_what_cannot_be_written_is_refused_with_the_cause(attempt, name, cause, open_folder):
    (open_folder / "closed").mkdir(0o555)
    (open_folder / "into_closed").symlink_to("closed/data")
    (open_folder / "loop").symlink_to("loop")
    os.mkfifo(open_folder / "pipe")
    kept = older(open_folder / "kept", 0o444)
    with ordinary_user(), pytest.raises(InputError, match=f"Cannot write .*{name}: .*{cause}"):
        attempt(open_folder / name)
    assert kept.read_text() == "older"


def test_checking_a_destination_leaves_nothing(tmp_path):
    require_writable(tmp_path / "new" / "deeper" / "data")
    assert not [*tmp_path.iterdir()]


def test_kernels_run_without_a_cache_and_say_once_how_to_name_one(tmp_path, monkeypatch, caplog):
    (tmp_path / "__pycache__").touch()  # a file in the way stops the superuser too
    for name in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "__pycache__"))
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    source, defined = tmp_path / "kernels.py", {"__name__": "kernels"}
    source.write_text("def double(x):\n    return 2 * x\n")
    exec(compile(source.read_text(), source, "exec"), defined)
    compiled._say_that_there_is_no_cache.cache_clear()
    first, _ = compiled.jit(defined["double"]), compiled.jit(defined["double"])
    assert first(21) == 42
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1
