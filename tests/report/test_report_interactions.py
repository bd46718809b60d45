import base64
import re

import pytest
from ledgers import changed, drawn
from made_up import ERROR, comparisons, record

import tggbench
from tggbench import InputError
from tggbench.report import write_report
from tggbench.report.sharing import sharing
from tggbench.report.tables import tables_of

CLEAN = {"privacy/copied": 0.0, "privacy/verbatim_snapshots": 0.0}
REPLAYED = "privacy/replayed"


@pytest.mark.parametrize(
    ("scores", "label", "reason"),
    [
        ({REPLAYED: 0.3, f"{REPLAYED}_amounts": 0.3}, "Do not share", "repeats real amounts more"),
        ({REPLAYED: 0.04}, "No copying found", "privacy/replayed is 0.04"),
        ({REPLAYED: None}, "No copying found", ""),
        ({}, "Not tested", "it has no privacy/replayed"),
    ],
)
def test_clean_snapshots_do_not_clear_the_rows(scores, label, reason):
    [comparison] = comparisons([record("a", CLEAN | scores, interactions_hash="1")])
    finding = sharing(comparison, comparison.models[0])
    assert finding.label == label
    assert reason in " ".join(finding.sentences)


def test_equal_snapshots_rank_together_but_other_rows_have_their_own_lines():
    scores = {ERROR: 0.1, "timing/gaps": 0.2}
    [comparison] = comparisons(
        [
            record("a", {ERROR: 0.1}),
            record("b", scores, interactions_hash="1"),
            record("c", scores, interactions_hash="2"),
        ]
    )
    [table] = tables_of(comparison)
    assert {line.score: [bool(cell.estimate) for cell in line.cells] for line in table.lines} == {
        ERROR: [True, True, True],
        "timing/gaps": [False, True, False],
        "timing/gaps (rows 2)": [False, False, True],
    }


@pytest.fixture(scope="module")
def result():
    real = drawn(size=600)
    unsigned = changed(real, amounts=abs(real.interactions.amounts))
    found = tggbench.compare(real, {"a": unsigned}, metrics="interactions,motifs", controls=False)
    return found[0].as_json()


def test_the_figures_show_the_real_beside_the_generated(result, tmp_path):
    write_report([result], tmp_path / "r.html")
    page = (tmp_path / "r.html").read_text()
    section = page.split("Motifs, amounts and waits")[1].split("<h3>")[0]
    figures = dict(re.findall(r'<figcaption>(.*?)</figcaption>.*?base64,(.*?)"', section))
    total = int(result["values"]["motifs/volume"]["original"])
    assert list(figures) == [
        f"Real motifs, as % of {total:,}",
        f"Generated motifs, as % of {total:,}",
        "Amounts above 0",
        "Amounts below 0, by size (too few generated ones to draw)",
        "Waits between a sender&#39;s interactions",
        "Waits for a reply",
        "Time of day",
    ]
    grid = base64.b64decode(figures[f"Real motifs, as % of {total:,}"]).decode()
    counts = [count for line in result["details"]["motifs"]["original"] for count in line]
    assert re.findall(r">([\d.]+)</text>", grid) == [f"{100 * n / total:.1f}" for n in counts]


def test_a_broken_grid_is_refused(result, tmp_path):
    broken = result | {"details": {"motifs": {"original": [[1]], "generated": [[1]]}}}
    with pytest.raises(InputError, match="motifs"):
        write_report([broken], tmp_path / "r.html")
