"""What a release's folder holds, and when there is none."""

import csv
import hashlib
import json
import re
from datetime import date, timedelta
from decimal import Decimal

import numpy as np
import pytest

import tggbench
from tggbench import InputError, ReleaseRefusedError, TemporalGraph
from tggbench.generators.likeness.generator import Likeness
from tggbench.generators.likeness.private import measuring
from tggbench.report import handover

from contacts import contacts

REAL = contacts()
FILES = {"graph.csv", "graph.csv.meta.json", "report.html", "release.json"}
QUICK = "--set effort=0.05"


def brief(**settings):
    return tggbench.generator("likeness", effort=0.05, **settings)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture
def dated(write):
    days = [date(2026, 3, 2) + timedelta(days=t) for t in range(REAL.num_snapshots)]
    rows = (f"{REAL.node_ids[u]},{REAL.node_ids[v]},{days[t]}\n" for u, v, t in REAL.events)
    return write("src,dst,t\n" + "".join(rows), "ward-nine.csv")


@pytest.mark.parametrize("how", [QUICK, f"{QUICK} --epsilon 3", "--model random"])
def test_no_byte_names_a_node_or_the_input(how, dated, tmp_path, command_line):
    printed = command_line(f"release {dated} --bin 1d -o share {how}")
    files = contents(tmp_path / "share")
    real = tggbench.load(dated, bin="1d")
    secrets = ["Zq-", "Öl", "ward-nine", str(tmp_path), real.fingerprint[:8]]
    secrets.append(hashlib.sha256(dated.read_bytes()).hexdigest()[:8])
    assert files.keys() == FILES
    assert [s for s in secrets if s.encode() in b"".join(files.values())] == []

    manifest = json.loads(files.pop("release.json"))
    assert manifest["sha256"] == {n: hashlib.sha256(b).hexdigest() for n, b in files.items()}
    shared = tggbench.load(tmp_path / "share/graph.csv")
    assert (shared.node_ids, shared.bins) == (tuple(map(str, range(60))), real.bins)
    assert manifest["graph"]["edges"] == shared.num_edges

    page, is_private = files["report.html"].decode(), "epsilon" in how
    assert ("It has no privacy guarantee" in page) != is_private
    assert bool(manifest["checks"]) == bool(manifest["fidelity"]) != is_private
    assert ("read off the data" in page) == is_private
    report = tmp_path / "share.private.html"
    assert ("This page is private" in report.read_text(), report.stat().st_mode & 0o77) == (True, 0)
    assert "privacy/copied" in printed.out


@pytest.mark.parametrize(
    ("model", "cause"),
    [("relabel", "privacy/copied"), ("configuration", "privacy/degree_series")],
)
def test_a_copy_is_refused(model, cause, dated, tmp_path, command_line):
    printed = command_line(f"release {dated} --bin 1d -o share --model {model} --json", status=1)
    assert (cause in printed.err, json.loads(printed.out)["folder"]) == (True, None)
    assert not (tmp_path / "share").exists()
    assert "The release was refused" in (tmp_path / "share.private.html").read_text()


def test_a_check_with_no_value_refuses(tmp_path):
    with pytest.raises(ReleaseRefusedError, match="It has no value"):
        tggbench.release(contacts(6, 3, 20), tmp_path / "share", "random")
    short = contacts(snapshots=4, rows=500)
    with pytest.raises(ReleaseRefusedError, match=r"degree_series < 0\.5\. It has no value"):
        tggbench.release(short, tmp_path / "share", "configuration")
    assert not (tmp_path / "share").exists()
    assert tggbench.release(short, tmp_path / "share", brief()).folder == tmp_path / "share"


class Impostor(Likeness):
    name = "likeness"

    def _sample(self, seed, mode):
        return REAL


def test_a_class_that_takes_our_name_gets_none_of_our_trust(tmp_path):
    with pytest.raises(InputError, match="gives no guarantee"):
        tggbench.release(REAL, tmp_path / "share", Impostor, epsilon=3)
    with pytest.raises(ReleaseRefusedError, match="privacy/copied"):
        tggbench.release(REAL, tmp_path / "share", Impostor(epsilon=3))


def test_conditions_of_ones_own_add_to_the_checks(tmp_path):
    with pytest.raises(ReleaseRefusedError, match="summary/error < 0") as refused:
        tggbench.release(REAL, tmp_path / "share", brief(), require="summary/error<0")
    assert refused.value.release.result.scores["privacy/copied"] < 0.1
    with pytest.raises(ReleaseRefusedError, match="verbatim"):
        tggbench.release(REAL, tmp_path / "share", "copy", require=["privacy/copied<2"])


def test_with_a_guarantee_the_folder_follows_from_the_noisy_answers(monkeypatch, tmp_path):
    """One graph fails a check, and the other is empty and cannot be scored at all."""
    answers = measuring.measure(REAL, brief(epsilon=3).guarantee)
    monkeypatch.setattr(measuring, "measure", lambda *_: answers)
    empty = TemporalGraph([], node_ids=range(60), num_snapshots=12)
    first, second = (
        tggbench.release(graph, tmp_path / name, brief(), epsilon=3, require="summary/error<0")
        for name, graph in (("a", REAL), ("b", empty))
    )
    assert (len(first.failures), second.result) == (1, None)
    assert contents(first.folder) == contents(second.folder)


def test_a_bank_export_comes_out_as_a_ledger(write, tmp_path, command_line):
    rng = np.random.default_rng(0)
    ibans = [f"DE{rng.integers(10, 99)} 3704 0044 {rng.integers(1000, 9999)}" for _ in range(60)]
    cents = (rng.lognormal(8, 1.5, REAL.num_edges) * rng.choice([1, 1, -1], REAL.num_edges)).round()
    lines = ["Umsätze 2026", "Buchungstag;Auftraggeber;Empfänger;Betrag"]
    for (u, v, t), amount in zip(REAL.events.tolist(), cents, strict=True):
        day = date(2026, 3, 2) + timedelta(days=7 * t + int(rng.integers(5)))
        euros = f"{amount / 100:,.2f}".translate(str.maketrans(",.", ".,"))
        lines.append(f"{day:%d.%m.%Y};{ibans[u]};{ibans[v]};{euros}")
    write("\r\n".join(lines).encode("cp1252"), "export.csv")
    reading = "--columns 2,3,1 --weights Betrag --interactions --bin 1w"
    command_line(f"release export.csv {reading} -o share {QUICK}")

    header, *rows = csv.reader((tmp_path / "share/graph.csv").read_text().splitlines())
    assert header == ["src", "dst", "time", "amount"]
    assert len(rows) == pytest.approx(REAL.num_edges, rel=0.1)
    assert {date.fromisoformat(row[2]).weekday() for row in rows} == {0, 1, 2, 3, 4}
    assert all(re.fullmatch(r"-?\d+\.\d\d", row[3]) for row in rows)
    assert np.mean([Decimal(row[3]) < 0 for row in rows]) == pytest.approx(1 / 3, abs=0.06)
    files = contents(tmp_path / "share")
    assert b"3704 0044" not in b"".join(files.values())
    assert "privacy/replayed" in [c["score"] for c in json.loads(files["release.json"])["checks"]]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"folder": "used"}, "not an empty folder"),
        ({"folder": "used/notes.html"}, "not an empty folder"),
        ({"private_report": "share/scores.html"}, "must lie outside"),
        ({"private_report": "used/notes.html"}, "would replace"),
        ({"model": "random", "epsilon": 3}, "gives no guarantee"),
        ({"epsilon": 0}, "epsilon"),
        ({"require": "privacy/copid<1"}, "Did you mean"),
        ({"require": "privacy/epsilon_lower<1"}, "Only `audit`"),
    ],
)
def test_mistakes_are_found_before_the_graph_is_read(mistake, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "used").mkdir()
    (tmp_path / "used/notes.html").write_text("mine")
    with pytest.raises(InputError, match=message):
        tggbench.release("no-such-file.csv", **{"folder": "share"} | mistake)
    assert [path.name for path in tmp_path.rglob("*")] == ["used", "notes.html"]


def test_a_failed_write_leaves_no_half_release(tmp_path, monkeypatch):
    def full_disk(*_):
        raise InputError("No space left.")

    monkeypatch.setattr(handover, "write_text", full_disk)
    with pytest.raises(InputError, match="No space"):
        tggbench.release(REAL, tmp_path / "share", brief(), epsilon=3)
    assert not (tmp_path / "share").exists()


def test_new_ids_cannot_be_undone_with_the_seed(tmp_path, command_line):
    """One shape under two sets of ids is numbered in two ways."""
    made = []
    for name, ids in ("a", REAL.node_ids), ("b", [f"Zq-{node:03}" for node in range(60)]):
        tggbench.save(REAL.with_events(REAL.events, node_ids=ids), tmp_path / f"{name}.npz")
        command_line(f"generate {name}.npz --model copy --new-ids -o {name}.csv")
        assert b"Zq-" not in b"".join(path.read_bytes() for path in tmp_path.glob("*.csv*"))
        made.append(tggbench.load(tmp_path / f"{name}.csv"))
    assert made[0] != made[1]
    degrees = [np.sort(np.bincount(g.events[:, :2].ravel())).tolist() for g in (*made, REAL)]
    assert degrees[0] == degrees[1] == degrees[2]
