"""The page and its tables as written, and the command."""

import base64
import csv
import json
import re
from contextlib import suppress
from copy import deepcopy
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
import typer
from hypothesis import given, settings
from hypothesis import strategies as st
from made_up import ERROR, LINK, OVERLAP, record, seeds
from markdown_it import MarkdownIt
from typer.testing import CliRunner

from tggbench import InputError
from tggbench.cli.report import report
from tggbench.metrics.fidelity.portrait import portrait
from tggbench.report import read_results, records_of, write_report

from strategies import random_graph

SAMPLE = Path(__file__).parents[1] / "samples/results-1.json"
AWKWARD = r"=1+1 <i>x</i> | *a* _b_ `c` [d](e) $\frac$ & 50% #{}~^ 漢"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(html)
        self.text = " ".join("".join(self.texts).split())

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def written(records, folder, **options):
    paths = write_report(records, folder / "report.html", **options)
    return {path.suffix: path.read_text(encoding="utf-8") for path in paths}


def run(*arguments):
    app = typer.Typer()
    app.command()(report)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def awkward(tmp_path_factory):
    """Every figure, with a user's text wherever it can stand."""
    pictured = portrait(random_graph(8, 3, 20), None, [0.5])
    details = {
        "portrait": {"original": pictured, "generated": pictured},
        "privacy/nndr_dtw": {"histogram": list(range(20))},
    }
    texts = {
        "dataset": AWKWARD,
        "settings": {AWKWARD: AWKWARD},
        "notes": {ERROR: AWKWARD + "\n\ud800"},
        "tuned": {"trials": 20, "objective": AWKWARD, "seconds": 61.2},
    }
    records = [
        record(AWKWARD, {ERROR: 0.1, OVERLAP: 0.5, AWKWARD: -1.0}, details=details, **texts),
        record("random", {ERROR: 0.3, OVERLAP: 0.1}),
        record("b", {}, state="failed", reason=AWKWARD),
    ]
    datasets = {AWKWARD + "2": {"state": "unobtainable", "reason": AWKWARD}}
    return written(records, tmp_path_factory.mktemp("awkward"), datasets=datasets)


def test_the_page_keeps_text_as_text_and_needs_nothing_else(awkward):
    page = Page(awkward[".html"])
    assert "<i>x</i>" not in awkward[".html"]
    assert f"b: 1 seed of 1 failed. {AWKWARD}" in page.text
    assert f"{AWKWARD}2 (unobtainable)" in page.text
    assert f"Tuned: {AWKWARD} (20 trials, 61 s, on {AWKWARD})" in page.text
    assert "Guard this page" in page.text
    assert not {"script", "link", "iframe"} & {tag for tag, _ in page.tags}
    assert not re.search(r"https?:|url\(|@import", awkward[".html"])

    sources = [attributes["src"] for _, attributes in page.tags if "src" in attributes]
    assert len(sources) == 3 + 2 * 3
    drawn = [ElementTree.fromstring(base64.b64decode(s.partition(",")[2])) for s in sources]
    assert sum(AWKWARD[-20:] in "".join(svg.itertext()) for svg in drawn) == 2


def test_no_csv_cell_is_a_formula_and_numbers_stay_numbers(awkward):
    rows = list(csv.DictReader(awkward[".csv"].splitlines()))
    assert not [cell for row in rows for cell in row.values() if cell.startswith("=")]
    [row] = [row for row in rows if row["score"] == row["model"] == "'" + AWKWARD]
    assert row["mean"] == "-1.0"


def test_markdown_renders_to_the_same_text(awkward):
    page = Page(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(awkward[".md"]))
    assert {tag for tag, _ in page.tags} == {"h2", "table", "thead", "tbody", "tr", "th", "td", "p"}
    assert f"{AWKWARD} (tuned, 1 seed)" in page.texts
    assert sum(tag == "th" for tag, _ in page.tags) == 5


def test_latex_is_escaped(awkward):
    assert (
        r"score & =1+1 \textless{}i\textgreater{}x\textless{}/i\textgreater{} \textbar{} {*}a{*} "
        r"\_b\_ `c` {[}d{]}(e) \$\textbackslash{}frac\$ \& 50\% "
        r"\#\{\}\textasciitilde{}\textasciicircum{} 漢 & b & random & beside \\"
    ) in awkward[".tex"]
    assert r"\frac" not in awkward[".tex"]


def test_each_format_has_the_same_numbers_and_mark(tmp_path):
    values = {LINK: {"original": 0.95, "generated": 0.8, "edgebank": 0.75}}
    files = written(
        seeds("a", LINK, [0.7, 0.8, 0.9], values=values) + seeds("b", LINK, [0.5] * 3), tmp_path
    )
    assert "<strong>0.8</strong><small>±0.1</small>" in files[".html"]
    assert "↑ | **0.8 ± 0.1** | 0.5 ± 0 | original 0.95, EdgeBank 0.75 |" in files[".md"]
    assert r"$\uparrow$ & \textbf{0.8 $\pm$ 0.1} & 0.5 $\pm$ 0 & original 0.95" in files[".tex"]
    first, second = csv.DictReader(files[".csv"].splitlines())
    assert (float(first["mean"]), float(first["spread"])) == pytest.approx((0.8, 0.1))
    assert (first["best"], second["best"], first["seeds"]) == ("True", "False", "3")


def test_the_page_opens_with_the_files_name_the_best_model_and_whether_it_copies(tmp_path):
    def fits(model, error, copied):
        scores = {"summary/fidelity_error": error, "privacy/copied": copied}
        scores["privacy/verbatim_snapshots"] = 0.0
        path = "/home/ann/calls.csv"
        return [record(model, scores, seed=n, fit_seed=n, dataset=path) for n in range(3)]

    records = fits("copier", 0.0, 0.9) + fits("honest", 0.2, 0.0) + fits("random", 0.5, 0.0)
    write_report(records, tmp_path / "a #1.html")
    page = Page((tmp_path / "a #1.html").read_text())
    opening = page.text.partition("tggbench report ")[2].partition("In detail")[0]
    assert opening.startswith(
        "calls.csv honest is the best. May I share the output of honest? No copying found."
    )
    assert re.search(
        r"1 ?honest .* 2 ?copier .* Do not share .*\(random\) .* Uniformly random", opening
    )
    assert "/home/ann" not in page.text
    links = [unquote(attributes["href"]) for tag, attributes in page.tags if tag == "a"]
    assert [(tmp_path / link).is_file() for link in links] == [True] * 3


def test_a_synthetic_dataset_is_labelled_and_a_file_of_that_name_is_not(tmp_path):
    name = "synthetic_community_decay"
    for reading, expected in [({}, True), ({"path": "mine.csv"}, False)]:
        files = written([record("a", {ERROR: 0.1}, dataset=name, reading=reading)], tmp_path)
        assert {"(synthetic)" in text for text in files.values()} == {expected}


def test_the_command_reads_the_pipelines_results_and_spares_other_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("outputs/summary").mkdir(parents=True)
    Path("outputs/summary/results.json").write_bytes(SAMPLE.read_bytes())
    Path("report.csv").write_text("mine")
    printed = json.loads(run("--json").stdout)
    assert all(Path(path).is_file() for path in printed["tables"])
    assert Path("report.csv").read_text() == "mine"
    text = Page(Path(printed["report"]).read_text(encoding="utf-8")).text
    for fact in ["0.1288", "870d36d8d439", "numba 0.68.1", "rate 0.25", "has no node features"]:
        assert fact in text
    assert "encoder.width" not in text  # a setting that is newer than the sample


def test_an_input_is_never_replaced(write):
    source = write(SAMPLE.read_bytes(), "r.tables.csv")
    with pytest.raises(InputError, match="would replace"):
        run(source, "-o", source.with_name("r.html"))
    with pytest.raises(InputError, match=r"must end in \.html"):
        run(SAMPLE, "-o", source)
    assert source.read_bytes() == SAMPLE.read_bytes()


def test_an_old_page_survives_a_bad_record(write):
    page = write("old", "report.html")
    for records in [[], [record("a", {ERROR: float("nan")})]]:
        with pytest.raises(InputError):
            write_report(records, page)
    assert page.read_text() == "old"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "as JSON"),
        (b"\xff\x00\xfe", "as JSON"),
        ("[" * 100_000, "as JSON"),
        ("[]", "no list of results"),
        ('{"results": [1]}', "At results.0"),
        ('{"results": [{"name": "a", "scores": {"x": "0.1"}}]}', "At results.0.scores.x"),
        ('{"results": [{"name": "a", "scores": {"x": 0.1}}]}', "data_hash and protocol"),
        ('{"format": "tggbench-results", "version": 2, "results": []}', "Upgrade"),
        ('{"results": [], "datasets": 3}', "At datasets"),
    ],
    ids=range(9),
)
def test_a_malformed_file_is_named_with_the_cause(write, text, cause):
    with pytest.raises(InputError, match=rf"bad\.json.*{cause}"):
        read_results([write(text, "bad.json")])


def test_a_file_that_powershell_redirected_is_read(write):
    records, _ = read_results([write(SAMPLE.read_text().encode("utf-16"), "results.json")])
    assert records == json.loads(SAMPLE.read_text())["results"]


@settings(max_examples=25)
@given(st.data())
def test_a_mangled_record_gives_a_page_or_a_clear_error(tmp_path_factory, data):
    document = json.loads(SAMPLE.read_text())
    document["results"].append(part := deepcopy(document["results"][0]) | {"control": False})
    key = data.draw(st.sampled_from(sorted(part)))
    while isinstance(part[key], dict) and part[key] and data.draw(st.booleans()):
        part, key = part[key], data.draw(st.sampled_from(sorted(part[key])))
    part[key] = data.draw(st.sampled_from([None, "x", -1, 1e308, True, [], {}, {"a": [1]}]))
    with suppress(InputError):
        assert "0.1288" in written(records_of(document), tmp_path_factory.mktemp("m"))[".html"]
