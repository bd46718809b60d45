"""Downloads, from a server of our own on 127.0.0.1."""

import gzip
import hashlib
import io
import subprocess
import threading
import zipfile
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import tggbench
from tggbench import DatasetUnavailableError
from tggbench.datasets import fetching
from tggbench.datasets.catalogue import DATASETS
from tggbench.datasets.fetching import DataFile, fetch

from strategies import named_events

CONTENT = b"src,dst,t\n" + b"a,b,0\n" * 100
CHECKSUM = hashlib.sha256(CONTENT).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Answers with the next of the server's replies; the last one repeats."""

    def do_GET(self):
        server = self.server
        reply = server.replies[min(server.requests, len(server.replies) - 1)]
        server.requests += 1
        if reply == "hang":
            server.closing.wait(5)
        elif isinstance(reply, int):
            self.send_error(reply)
        else:
            self.send_response(200)
            if reply == "cut":
                self.send_header("Content-Length", str(len(CONTENT)))
                reply = CONTENT[:50]
            self.end_headers()
            self.wfile.write(reply)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TGGBENCH_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TGGBENCH_MIRROR", str(tmp_path / "mirror"))
    (tmp_path / "mirror").mkdir()
    return lambda: sorted(p.name for p in (tmp_path / "cache").rglob("*") if p.is_file())


@pytest.fixture
def server(cache, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.replies, server.requests, server.closing = [CONTENT], 0, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/file"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("TGGBENCH_OFFLINE", "0")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(fetching, "RETRY_WAITS_SECONDS", (0, 0))
        yield server
        server.closing.set()
        server.shutdown()


def test_a_download_shows_progress_and_is_cached(server, cache, capsys):
    file = DataFile("set/a.csv", server.url, CHECKSUM)
    assert fetch(file).read_bytes() == fetch(file).read_bytes() == CONTENT
    assert (server.requests, cache()) == (1, ["a.csv"])
    assert "B/s" in capsys.readouterr().err


def test_passing_faults_are_retried(server):
    server.replies = [503, "cut", CONTENT]
    assert fetch(DataFile("a.csv", server.url, CHECKSUM)).read_bytes() == CONTENT


@pytest.mark.parametrize(
    ("reply", "checksum", "requests", "message"),
    [
        (CONTENT.upper(), CHECKSUM, 3, "checksum is"),
        ("cut", CHECKSUM, 3, "cut off"),
        ("cut", None, 3, "cut off"),
        (404, CHECKSUM, 1, "404"),
        (500, CHECKSUM, 3, "500"),
    ],
    ids=["corrupt", "cut", "cut-unverified", "missing", "broken"],
)
def test_a_bad_download_leaves_nothing(server, cache, reply, checksum, requests, message):
    server.replies = [reply]
    with pytest.raises(DatasetUnavailableError, match=message):
        fetch(DataFile("a.csv", server.url, checksum))
    assert (server.requests, cache()) == (requests, [])


def test_a_silent_server_times_out(server, cache, monkeypatch):
    monkeypatch.setattr(fetching, "TIMEOUT_SECONDS", 0.1)
    server.replies = ["hang"]
    with pytest.raises(DatasetUnavailableError, match="no answer"):
        fetch(DataFile("a.csv", server.url, CHECKSUM))
    assert cache() == []


def test_offline_means_no_request(server, monkeypatch):
    monkeypatch.setenv("TGGBENCH_OFFLINE", "1")
    with pytest.raises(DatasetUnavailableError, match=r"TGGBENCH_OFFLINE.*TGGBENCH_MIRROR"):
        fetch(DataFile("a.csv", server.url, CHECKSUM))
    assert server.requests == 0


def test_the_mirror_comes_first_unless_it_is_corrupt(server, write, caplog):
    file = DataFile("a.csv", server.url, CHECKSUM, packed_path="a.csv.gz")
    packed = write(gzip.compress(CONTENT), "mirror/a.csv.gz")
    assert (fetch(file), server.requests) == (packed, 0)
    packed.write_bytes(gzip.compress(CONTENT.upper()))
    assert (fetch(file).read_bytes(), server.requests) == (CONTENT, 1)
    assert "is refused" in caplog.text


def test_the_first_download_sets_an_unknown_checksum(server, cache, caplog):
    file = DataFile("a.csv", server.url)
    fetch(file).unlink()
    assert "Recorded this download's checksum" in caplog.text
    server.replies = [CONTENT.upper()]
    with pytest.raises(DatasetUnavailableError, match=f"not {CHECKSUM}, that of the first"):
        fetch(file)
    assert cache() == ["a.csv.sha256"]


def serve_dataset(server, monkeypatch, name, content, **changes):
    server.replies = [content]
    file = replace(DATASETS[name].files[0], url=server.url, **changes)
    monkeypatch.setitem(DATASETS, name, replace(DATASETS[name], files=(file,)))


def zipped(text):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("readme.html", "About")
        archive.writestr("imdb.edges", text)
    return buffer.getvalue()


def test_reddit_is_verified_by_its_git_id_and_binned_hourly(server, monkeypatch):
    content = b",start,end,days\n0,1,3,1.0\n1,2,3,3600.9\n2,1,4,3601\n3,1,3,10801\n"
    serve_dataset(server, monkeypatch, "reddit", content)
    with pytest.raises(DatasetUnavailableError, match="not 5d792943"):
        tggbench.load("reddit")

    blob = subprocess.check_output(["git", "hash-object", "--stdin"], input=content).decode()
    serve_dataset(server, monkeypatch, "reddit", content, git_blob=blob.strip())
    graph = tggbench.load("reddit")
    assert (graph.edges_per_snapshot.tolist(), graph.sides.tolist()) == ([2, 1, 0, 1], [0, 0, 1, 1])
    assert tggbench.load("reddit", bin=0.1, drop_empty=True).num_snapshots == 4


@pytest.mark.parametrize("separator", [" ", ","])
@pytest.mark.parametrize("years", [(1980, 1981), (315532800, 347155200)])
def test_imdb_has_a_snapshot_for_each_year(server, monkeypatch, separator, years):
    text = "% sym weighted\n1 2 1 {1}\n2 1 1 {1}\n2 3 5 {0}\n".format(*years)
    serve_dataset(server, monkeypatch, "imdb", zipped(text.replace(" ", separator)))
    assert named_events(tggbench.load("imdb")) == {("2", "3", 0), ("1", "2", 1)}


def test_a_cut_off_zip_is_refused_even_with_no_checksum_or_length(server, cache, monkeypatch):
    serve_dataset(server, monkeypatch, "imdb", zipped("1 2 1 1980\n")[:-40])
    with pytest.raises(DatasetUnavailableError, match="cut off"):
        tggbench.load("imdb")
    assert cache() == []
